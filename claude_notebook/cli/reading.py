"""The commands that show notes."""

from ..actions import reading
from ..errors import NotebookError
from ..replies.notes import EMPTY, encoding_remarks, linked_from, within
from ..replies.pages import scope
from ..text.dates import Filter
from ..text.entries import dated_entries, written_entries
from ..text.listing import heading, listed
from ..text.note import Note
from ..text.strings import readable
from .output import as_json, dump, notebook, show, warn


def list_notes(last: int, since: str, until: str, tag: str, json: bool) -> None:
    only = Filter.of(since, until, tag)
    found, total = reading.recent(notebook(), last, only)
    if json:
        dump([_with_entries(note, only) for note in reversed(found)])
    elif found:
        show("\n".join(listed(note, _text(note, only)) for note in reversed(found)))
    else:
        warn(f"There are no notes{scope(only)}.")
    if total and total > len(found):
        warn(f"(the last {len(found):,} of {total:,}{scope(only)}; --last shows more)")
    warn(*encoding_remarks(notebook(), found))


def show_note(name: str, since: str, until: str, json: bool) -> None:
    only = Filter.of(since, until)
    found = look_up(name, only)
    if json:
        dump(_with_entries(found.note, only))
    elif text := _text(found.note, only):
        show(heading(found.note) + text)
    else:
        warn(f"That note has no entries{scope(only)}.")
    warn(*linked_from(found), *encoding_remarks(notebook(), [found.note]))


def look_up(name: str, only: Filter) -> reading.Reading:
    """By title or id; with no name, the newest."""
    title, id = reading.title_and_id(notebook(), name)
    if not (found := reading.read(notebook(), title, id, only)):
        raise NotebookError(f"There are no notes{scope(only)}." if only.is_set else EMPTY)
    return found


def _text(note: Note, only: Filter) -> str:
    return within(note, only) if only.has_period else note.text


def _with_entries(note: Note, only: Filter) -> dict[str, object]:
    """For a period, a log also lists the entries that fall in it."""
    if not (only.has_period and dated_entries(note.text)):
        return as_json(note)
    entries = [
        {"date": entry.day, "text": readable(note.text[entry.start : entry.end])}
        for entry in written_entries(note)
        if only.admits_day(entry.day)
    ]
    return as_json(note) | {"entries": entries}
