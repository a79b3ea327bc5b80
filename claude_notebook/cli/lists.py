"""The commands that list todos, the agenda, titles, tags and changes."""

import time
from collections.abc import Iterable

from ..actions import agenda as agendas
from ..actions import changes as history
from ..actions import reading
from ..actions.todos import Listed, open_todos
from ..errors import check_at_least
from ..replies import lists
from ..replies.pages import scope
from ..storage.history import OUTSIDE
from ..text.dates import Filter
from ..text.strings import readable
from .output import dump, notebook, show, warn

EVERYTHING = 10**9
MOST_DAYS = 10_000  # lines of an agenda, since a repeat has no end


def todos(since: str, until: str, tag: str, json: bool) -> None:
    only = Filter.of(since, until, tag)
    found = open_todos(notebook(), only, EVERYTHING).page
    if json:
        return dump(list(map(_todo, found)))
    return _show(lists.todo_lines(found), f"No open todos{scope(only)}.")


def agenda(since: str, until: str, tag: str, json: bool) -> None:
    found = agendas.agenda(notebook(), Filter.of(since, until, tag), MOST_DAYS, EVERYTHING)
    if json:
        lines = [
            {
                "day": day,
                "id": note.id,
                "title": readable(note.title) or None,
                "text": readable(text),
            }
            for day, note, text in found.lines
        ]
        dump({"overdue": list(map(_todo, found.overdue.page)), "days": lines})
    else:
        overdue, days = lists.overdue_lines(found), lists.day_lines(found)
        show("\n".join([*overdue, lists.agenda_heading(found), *days]))
    if found.has_more:
        warn(f"(the first {MOST_DAYS:,} lines; a later --since shows more)")


def titles(since: str, until: str, tag: str, json: bool) -> None:
    only = Filter.of(since, until, tag)
    found = reading.with_titles(notebook(), only, EVERYTHING).notes
    if json:
        return dump(
            [{"id": n.id, "date": n.date or None, "title": readable(n.title)} for n in found]
        )
    return _show(map(lists.title_line, found), f"No titles{scope(only)}.")


def tags(since: str, until: str, tag: str, json: bool) -> None:
    only = Filter.of(since, until, tag)
    found = reading.tags(notebook(), only)
    if json:
        return dump([{"tag": each.name, "count": each.notes} for each in found])
    return _show(map(lists.tag_line, found), f"No tags{scope(only)}.")


def changes(last: int, since: str, until: str, json: bool) -> None:
    check_at_least("last", last, 1)
    only = Filter.of(since, until)
    found = history.changes(notebook(), only, last).page
    if json:
        return dump(list(map(_change, found)))
    return _show(map(lists.change_lines, found), f"No changes{scope(only)}.")


def _show(lines: Iterable[str], if_none: str) -> None:
    if text := "\n".join(lines):
        show(text)
    else:
        warn(if_none)


def _todo(listed: Listed) -> dict[str, object]:
    fields: dict[str, object] = {"id": listed.note.id, "text": readable(listed.todo.words).strip()}
    if listed.todo.due:
        fields["due"] = listed.todo.due
    return fields


def _change(listed: history.ListedChange) -> dict[str, object]:
    change = listed.change
    return {
        "change": change.number,
        "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(change.at)),
        "summary": change.summary,
        "outside": change.action in OUTSIDE,
        "undone_by": listed.undone_by or None,
    }
