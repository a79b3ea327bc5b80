"""The replies of browse_notes: todos, the agenda, titles, tags and changes."""

from collections.abc import Iterable, Iterator
from datetime import date

from ..actions import agenda as agendas
from ..actions import changes, reading, todos
from ..errors import NotebookError, check_at_least
from ..storage.notebook import Notebook
from ..text.dates import Filter
from ..text.listing import PAGE, indented
from ..text.note import Note
from ..text.strings import line_at, quoted, shorten
from ..text.titles import MAX_TITLE
from ..text.todos import todos_in
from .pages import arguments_for, call, fitting, scope

MOST_LINES = 100
MOST_CHANGES = 20
MOST_OVERDUE = 10  # in the agenda, so that what is coming up stays in view
WIDTH = 500  # characters of one line


def browse(notebook: Notebook, show: str, offset: int, only: Filter) -> str:
    check_at_least("offset", offset, 0)
    lines: Iterable[str]
    if show == "agenda":
        return agenda(notebook, only, offset)
    if show == "todos":
        page, total = todos.open_todos(notebook, only, MOST_LINES, offset)
        lines = todo_lines(page)
    elif show == "titles":
        notes, count = reading.with_titles(notebook, only, MOST_LINES, offset)
        lines, total = map(title_line, notes), count or 0
    elif show == "tags":
        tags = reading.tags(notebook, only)
        lines, total = map(tag_line, tags[offset : offset + MOST_LINES]), len(tags)
    elif show == "changes":
        made, total = changes.changes(notebook, only, MOST_CHANGES, offset)
        lines = map(change_lines, made)
    else:
        raise NotebookError("show must be todos, agenda, titles, tags or changes.")

    name = ("open todos" if show == "todos" else show) + scope(only)
    if not (shown := fitting(lines)):
        return f"There are only {total} {name}. Use a smaller offset." if total else f"No {name}."
    if (end := offset + len(shown)) < total:
        go_on = call("browse_notes", show=show, offset=end, **arguments_for(only))
        shown.append(f"({total - end:,} more: {go_on})")
    return "\n".join(shown)


def agenda(notebook: Notebook, only: Filter, offset: int, room: int = PAGE) -> str:
    found = agendas.agenda(notebook, only, MOST_LINES, 0 if offset else MOST_OVERDUE, offset)
    if offset and not found.lines:
        return f"The agenda{scope(found.period)} is not that long. Use a smaller offset."
    lines = overdue_lines(found)
    if 0 < len(found.overdue.page) < found.overdue.total:
        older = found.overdue.total - len(found.overdue.page)
        all_todos = call("browse_notes", show="todos", tag=only.tag)
        lines.append(f"  ({older:,} more are overdue: {all_todos})")
    shown = fitting(day_lines(found), room - sum(map(len, lines)))
    lines += [agenda_heading(found), *shown]
    if found.has_more or len(shown) < len(found.lines):
        rest = {"offset": offset + len(shown), **arguments_for(found.period)}
        lines.append(f"(More: {call('browse_notes', show='agenda', **rest)})")
    return "\n".join(lines)


def agenda_heading(found: agendas.Agenda) -> str:
    period = scope(found.period)
    return f"Agenda{period}:" if found.lines else f"Nothing is planned{period}."


def overdue_lines(found: agendas.Agenda) -> list[str]:
    lines = [_with_its_note(todo.item, note) for note, todo in found.overdue.page]
    return ["Overdue:", *lines] if lines else []


def day_lines(found: agendas.Agenda) -> Iterator[str]:
    """One for each line of the agenda. The first of each day has that day above it."""
    previous = ""
    for day, note, text in found.lines:
        line = _with_its_note(text, note)
        if day != previous:
            line = f"{day_heading(day)}\n{line}"
        previous = day
        yield line


def day_heading(day: str) -> str:
    heading = f"{date.fromisoformat(day):%A} {day}"
    return f"{heading} (today)" if day == str(date.today()) else heading


def _with_its_note(line: str, note: Note) -> str:
    where = f" in {quoted(note.title)}" if note.title else ""
    return f"  {shorten(line, 200)}  [{note.id}]{where}"


def todo_lines(page: list[todos.Listed]) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    today, previous = str(date.today()), None
    for note, todo in page:
        line = shorten(todo.item, WIDTH)
        if todo.due and todo.due < today:
            line += "  (overdue)"
        if note is previous:
            yield f"  {line}"
        elif todos_in(first_line := line_at(note.text, 0)):  # That is no heading.
            yield f"{_start(note)}{line}"
        else:
            yield f"{_start(note)}{shorten(first_line, MAX_TITLE)}\n  {line}"
        previous = note


def title_line(note: Note) -> str:
    return _start(note) + shorten(note.title, WIDTH)


def _start(note: Note) -> str:
    return f"[{note.id}] {note.day or 'undated'}  "


def tag_line(tag: reading.Tag) -> str:
    return f"#{tag.name} ({tag.notes})"


def change_lines(made: changes.ListedChange) -> str:
    return indented(f"{made}\n{made.change.lines}".rstrip())
