"""The reply of show_todos: all that its view shows, as text, for hosts that draw no view."""

from collections.abc import Iterator

from ..actions import overview
from ..actions.overview import Row, Section
from ..storage.notebook import Notebook
from ..text.strings import plural, quoted
from ..text.titles import quoted_title
from .lists import day_heading
from .pages import call, fitting


def todos(notebook: Notebook, title: str) -> str:
    found = overview.of_list(notebook, title) if title.strip() else overview.of_all(notebook)
    lines = [line for section in found.sections for line in _lines(section)]
    shown = fitting(lines)
    if found.has_more_ahead:
        shown.append(f"(More is planned: {call('browse_notes', show='agenda')})")
    is_cut = len(shown) < len(lines) or any(section.more for section in found.sections)
    if is_cut or found.left_out:
        rest = call("browse_notes", show="todos")
        if title.strip():
            rest = call("read_note", title=title)
        shown.append(f"(Not all are shown: {rest})")
    return "\n".join([f"{plural(found.open_todos, 'open todo')}.", *shown])


def _lines(section: Section) -> Iterator[str]:
    if section.kind == "overdue":
        yield "Overdue:"
    elif section.kind == "day":
        yield f"{day_heading(section.name)}:"
    else:
        yield f"List {quoted_title(section.name)}:" if section.name else "Not in a list:"
    for row in section.rows:
        yield _line(row, section)
    if section.more:
        yield f"  (and {section.more:,} more)"


def _line(row: Row, section: Section) -> str:
    line = f"  - [ ] {row.words}" if row.place else f"  {row.words}"
    if section.kind == "list":
        return f"{line}  (overdue)" if row.is_overdue else line
    return f"{line}  (in {quoted(row.note.title)})" if row.note.title else line
