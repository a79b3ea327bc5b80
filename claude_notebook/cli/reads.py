"""The commands that show notes, todos, the agenda, titles, tags and changes."""

import time
from collections.abc import Iterable

from ..actions import agenda as agendas
from ..actions import lists
from ..actions.done import TICKED
from ..actions.notes import (
    Reading,
    beside_the_note,
    encoding_remarks,
    linked_from,
    no_notes,
    read,
    recent,
    title_and_id,
    within,
)
from ..actions.replies import heading, listed, scope, with_when_changed
from ..actions.todos import open_todos, todo_lines
from ..errors import NotebookError, check_at_least
from ..storage.snapshot import Found
from ..text.dates import Filter
from ..text.note import Note
from ..text.outline import is_log, written_in
from ..text.strings import readable
from .output import as_json, dump, notebook, show, warn


def list_notes(last: int, only: Filter, json: bool) -> None:
    found, total, of_the_period = recent(notebook(), last, only)
    if json:
        dump([_with_entries(note, only) for note in reversed(found)])
    elif found:
        show("\n".join(with_when_changed(listed(n, _text(n, only)), n) for n in reversed(found)))
    elif TICKED not in of_the_period:
        warn(no_notes(only))
    if of_the_period and not json:
        show("\n".join(of_the_period))
    if total and total > len(found):
        warn(f"(the last {len(found):,} of {total:,}{scope(only)}; --last shows more)")
    warn(*encoding_remarks(notebook(), found))


def show_note(name: str, only: Filter, json: bool) -> None:
    found = look_up(name, only)
    beside = [] if json else beside_the_note(found, only, EVERYTHING)
    if json:
        dump(_with_entries(found.note, only))
    elif text := _text(found.note, only):
        show(heading(found.note) + text)
        warn(*filter(None, [with_when_changed("", found.note, "")]))
    elif not beside:
        warn(f"That note has no entries{scope(only)}.")
    warn(*beside)  # As remarks, so that what a script reads from the output is only the note
    warn(*found.remarks, *linked_from(found), *encoding_remarks(notebook(), [found.note]))


def look_up(name: str, only: Filter) -> Reading:
    """By title or id; with no name, the newest."""
    title, id = title_and_id(notebook(), name)
    if not (found := read(notebook(), title, id, only)):
        raise NotebookError(no_notes(only))
    return found


def _text(note: Note, only: Filter) -> str:
    return within(note, only) if only.has_period else note.text


def _with_entries(note: Note, only: Filter) -> dict[str, object]:
    """For a period, a log also lists the entries that fall in it."""
    if not (only.has_period and is_log(note)):
        return as_json(note)
    entries = [
        {"date": day, "text": readable(text)}
        for day, text in written_in(note, only.first_day, only.last_day)
    ]
    return as_json(note) | {"entries": entries}


EVERYTHING = 10**9
MOST_DAYS = 10_000  # lines of an agenda, since a repeat has no end


def todos(only: Filter, json: bool) -> None:
    found = open_todos(notebook(), only, EVERYTHING).page
    if json:
        return dump(list(map(_todo, found)))
    return _show(todo_lines(found), f"No open todos{scope(only)}.")


def agenda(only: Filter, json: bool) -> None:
    found = agendas.agenda(notebook(), only, MOST_DAYS, EVERYTHING, every_time=json)
    if json:
        lines = [
            {
                "day": each.day,
                "id": each.found.note.id,
                "title": readable(each.found.note.title) or None,
                "text": readable(
                    each.found.line.text.strip() if each.found.line.plans else each.text
                ),
            }
            | ({"until": each.last} if each.last > each.day else {})
            for each in found.planned
        ]
        dump({"overdue": list(map(_todo, found.overdue.page)), "days": lines})
    else:
        overdue, days = agendas.overdue_lines(found), agendas.day_lines(found.planned)
        show("\n".join([*overdue, agendas.agenda_heading(found), *days]))
    warn(*found.remarks)
    if found.has_more:
        warn(f"(the first {MOST_DAYS:,} lines; a later --since shows more)")


def titles(only: Filter, json: bool) -> None:
    found = lists.with_titles(notebook(), only).notes
    if json:
        return dump(
            [{"id": n.id, "date": n.date or None, "title": readable(n.title)} for n in found]
        )
    return _show(map(lists.title_line, found), f"No titles{scope(only)}.")


def tags(only: Filter, json: bool) -> None:
    found = lists.tags(notebook(), only)
    if json:
        return dump([{"tag": each.name, "count": each.notes} for each in found])
    return _show(map(lists.tag_line, found), f"No tags{scope(only)}.")


def changes(last: int, only: Filter, json: bool) -> None:
    check_at_least("last", last, 1)
    found = lists.changes(notebook(), only, last).page
    if json:
        return dump(list(map(_change, found)))
    return _show(map(lists.change_lines, found), f"No changes{scope(only)}.")


def _show(lines: Iterable[str], if_none: str) -> None:
    if text := "\n".join(lines):
        show(text)
    else:
        warn(if_none)


def _todo(found: Found) -> dict[str, object]:
    note, _, todo = found
    fields: dict[str, object] = {"id": note.id, "text": readable(todo.words)}
    if todo.due:
        fields["due"] = todo.due.last
    if todo.parent:
        fields["place"] = [readable(line.name) for line in todo.place]
    return fields


def _change(listed: lists.ListedChange) -> dict[str, object]:
    change = listed.change
    return {
        "change": change.number,
        "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(change.at)),
        "summary": change.summary,
        "outside": change.is_outside,
        "undone_by": listed.undone_by or None,
    }
