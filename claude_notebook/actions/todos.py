"""Listing the open todos."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Label, Snapshot
from ..text import labels
from ..text.dates import Filter
from ..text.markup import tags_in
from ..text.note import Note
from ..text.strings import line_at, shorten
from ..text.titles import MAX_TITLE
from ..text.todos import Todo, todos_in
from .replies import WIDTH


class Listed(NamedTuple):
    """A todo, and the note that it is in."""

    note: Note
    todo: Todo


class Todos(NamedTuple):
    page: list[Listed]
    total: int


@retried
def open_todos(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Todos:
    """Those with a due day first, by that day; then the others, newest note first."""
    with notebook.reading() as tx:
        return find_open(tx.snapshot, only, limit, offset)


def find_open(snapshot: Snapshot, only: Filter, limit: int, offset: int = 0) -> Todos:
    """A period admits the todos that are due in it."""
    if only.tag:
        found = _tagged(snapshot, only)
        return Todos(found[offset : offset + limit], len(found))
    first, last = only.first_day, only.last_day
    dues = snapshot.labelled(labels.DUE, first or str(date.min), last, offset + limit)
    if not only.has_period:
        dues += snapshot.last_labels(labels.DUE, "", offset + limit - len(dues))
    on_page, to_skip = _labels_on_page(dues, limit, offset)
    page = list(_due_on(snapshot, on_page))[to_skip : to_skip + limit]
    return Todos(page, snapshot.total(labels.DUE, first, last))


def _labels_on_page(dues: list[Label], limit: int, offset: int) -> tuple[list[Label], int]:
    """Each label counts a note's todos of one day, so only the notes on one page need be read.

    Also returns how many todos of the first label are on earlier pages.
    """
    on_page: list[Label] = []
    passed = to_skip = 0
    for label in dues:
        if passed + label.times > offset and passed < offset + limit:
            if not on_page:
                to_skip = offset - passed
            on_page.append(label)
        passed += label.times
    return on_page, to_skip


def _due_on(snapshot: Snapshot, dues: list[Label]) -> Iterator[Listed]:
    """For each label, the open todos of its note that are due on its day."""
    by_group: dict[tuple[str, int], list[Listed]] = {}
    for note in snapshot.at({label.position for label in dues}):
        for todo in todos_in(note.text):
            if not todo.done:
                by_group.setdefault((todo.due, note.position), []).append(Listed(note, todo))
    for label in dues:
        yield from by_group[label.value, label.position]


def _tagged(snapshot: Snapshot, only: Filter) -> list[Listed]:
    with_tag = snapshot.tagged(only.tag)
    found = []
    for note in snapshot.at(p for p in snapshot.last_labelled(labels.DUE) if p in with_tag):
        general = labels.general_tags(note.text)
        for todo in todos_in(note.text):
            if (
                not todo.done
                and only.admits_day(todo.due)
                and only.admits_tags(general | tags_in(todo.words))
            ):
                found.append(Listed(note, todo))
    return sorted(found, key=lambda listed: listed.todo.due or str(date.max))


def todo_lines(page: list[Listed]) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    today, previous = str(date.today()), None
    for note, todo in page:
        line = shorten(todo.item, WIDTH)
        if todo.due and todo.due < today:
            line += "  (overdue)"
        if note is previous:
            yield f"  {line}"
        elif todos_in(first_line := line_at(note.text, 0)):  # That is no heading.
            yield f"{short_heading(note)}{line}"
        else:
            yield f"{short_heading(note)}{shorten(first_line, MAX_TITLE)}\n  {line}"
        previous = note


def short_heading(note: Note) -> str:
    return f"[{note.id}] {note.day or 'undated'}  "
