"""Listing the open todos."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found
from ..text.dates import Filter
from ..text.outline import Line
from ..text.strings import line_at, shorten
from ..text.titles import MAX_TITLE
from .replies import WIDTH, short_heading, with_when_changed


class Todos(NamedTuple):
    page: list[Found]
    total: int


@retried
def open_todos(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Todos:
    """Those with a due day first, by that day; then the others, newest note first."""
    with notebook.reading() as tx:
        return Todos(
            tx.snapshot.open_todos(only, limit, offset), tx.snapshot.count_open_todos(only)
        )


def todo_lines(page: list[Found]) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    today, previous = str(date.today()), None
    for note, parsed, todo in page:
        line = shown_line(todo, WIDTH)
        if todo.due and todo.due.last < today:
            line += "  (overdue)"
        if note is previous:
            yield f"  {line}"
        elif parsed.lines[0].box:  # That is no heading.
            yield short_heading(note) + with_when_changed(line, note, "  ")
        else:
            first_line = with_when_changed(shorten(line_at(note.text, 0), MAX_TITLE), note, "  ")
            yield f"{short_heading(note)}{first_line}\n  {line}"
        previous = note


def shown_line(line: Line, width: int = 200) -> str:
    """Away from its note, a line needs its place."""
    return line.with_place(shorten(line.text.removeprefix(line.indent).strip(), width))
