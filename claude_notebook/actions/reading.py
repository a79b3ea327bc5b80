"""Reading notes, and listing their titles and tags."""

from typing import NamedTuple

from ..errors import check_at_least
from ..storage.notebook import Notebook, retried
from ..storage.snapshot import Snapshot
from ..text import labels
from ..text.dates import Filter
from ..text.format import broken_lines
from ..text.note import Note, clean_id
from ..text.strings import readable
from ..text.titles import links_to, title_key
from .naming import named, titles_containing

MOST_LINKS = 10


class Page(NamedTuple):
    notes: list[Note]  # newest first
    total: int | None  # None if there are more, and they were not counted


class Reading(NamedTuple):
    note: Note
    linked_from: list[Note]  # the newest few
    links: int  # how many notes link to it in all


class Tag(NamedTuple):
    name: str
    notes: int


@retried
def read(notebook: Notebook, title: str, id: str, only: Filter) -> Reading | None:
    """The named note or, with no name, the newest that the filter admits."""
    with notebook.reading() as tx:
        if title.strip() or id.strip():
            note = named(tx, title, id)
        elif newest := tx.snapshot.at(tx.snapshot.newest(only, 1)):
            note = newest[0]
        else:
            return None
        linking = _linking_to(note, tx.snapshot) if note.title else []
        return Reading(note, tx.snapshot.at(linking[:MOST_LINKS]), len(linking))


def _linking_to(note: Note, snapshot: Snapshot) -> list[int]:
    """The positions of the other notes that do, from the bottom up."""
    key = title_key(note.title)
    linking = snapshot.positions(labels.LINK, key)
    if linking and len(snapshot.positions(labels.TITLE, key)) > 1:  # `🏠 Jobs` and `💼 Jobs`
        others = snapshot.at(linking)
        linking = [other.position for other in others if links_to(other.text, note.title)]
    return [position for position in reversed(linking) if position != note.position]


@retried
def title_and_id(notebook: Notebook, name: str) -> tuple[str, str]:
    """A name that may be either, as the one that it is and ""."""
    if id := clean_id(name):
        with notebook.reading() as tx:
            if tx.snapshot.by_id(id) or tx.history.last_replaced(id):
                return "", id
    return name, ""


@retried
def recent(
    notebook: Notebook, last: int, only: Filter, offset: int = 0, count: bool = False
) -> Page:
    check_at_least("last", last, 1)
    check_at_least("offset", offset, 0)
    with notebook.reading() as tx:
        positions = tx.snapshot.newest(only, offset + last + 1)
        notes = tx.snapshot.at(positions[offset : offset + last])
        if len(positions) <= offset + last:
            return Page(notes, len(positions))
        return Page(notes, tx.snapshot.count(only) if count or only.is_set else None)


@retried
def with_titles(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Page:
    """The notes that have a title, from the bottom of the file up."""
    with notebook.reading() as tx:
        positions = tx.snapshot.last_labelled(labels.TITLE)
        if only.is_set:
            admitted = set(tx.snapshot.newest(only))
            positions = [position for position in positions if position in admitted]
        return Page(tx.snapshot.at(positions[offset : offset + limit]), len(positions))


@retried
def completions(notebook: Notebook, typed: str) -> list[str]:
    with notebook.reading() as tx:
        return [readable(title) for title in titles_containing(tx.snapshot, typed, 100)]


@retried
def tags(notebook: Notebook, only: Filter) -> list[Tag]:
    """The most used first."""
    with notebook.reading() as tx:
        counts = tx.snapshot.tag_counts(tx.snapshot.newest(only) if only.is_set else None)
    return sorted(map(Tag._make, counts.items()), key=lambda tag: -tag.notes)


@retried
def unreadable_lines(notebook: Notebook, notes: list[Note]) -> list[int]:
    """The numbers, in the file, of these notes' lines that are not UTF-8."""
    numbers = []
    for note in notes:
        with notebook.snapshot() as snapshot:
            above = snapshot.bytes_above(note.position) + note.gap
        first = len((above + b".").splitlines())
        numbers += [first + index for index in broken_lines(note.raw)]
    return sorted(numbers)
