"""Adds text to a titled note. Its lines land together, and gain at most a date or a box."""

import itertools
from collections.abc import Hashable
from datetime import timedelta
from typing import NamedTuple

from ..text.note import Note
from ..text.outline import DONE, OPEN, Line, Outline, as_a_body, outline
from ..text.strings import fold
from .days import moved_by
from .entries import with_entry
from .headings import path_of, with_heading
from .lists import BOX, has_only_todos, is_checklist, next_bullets
from .places import as_text, pair_up, put_in


class Addition(NamedTuple):
    text: str  # of the whole note
    already_open: tuple[Line, ...] = ()  # the note's todos that the text had too
    reopened: tuple[Line, ...] = ()


def add_by_form(note: Note, text: str, now: str, takes_todos: bool) -> Addition:
    """Where the caller has not said what the text is: todos, a table's rows, or else an entry."""
    present = outline(note.text)
    if takes_todos:
        text = _boxed(text, present.body)
    if not are_todos(text):
        return Addition(_with_rows(present, text) or with_entry(note, text, now, is_newest=True))
    heading = _heading_of_open_todos(present)
    known = [todo for todo in present.todos if todo.parent is heading]
    if is_checklist(present.body):  # Then `milk` is the list's milk, under whichever heading.
        known += [todo for todo in present.todos if todo.parent is not heading]
    return with_todos(present, text, heading, known)


def add_under(note: Note, text: str, under: str, as_is: bool, takes_todos: bool) -> Addition:
    """At the end of a heading's part. An empty part `takes_todos` if its note does."""
    present = outline(note.text)
    present, heading = with_heading(present, path_of(under, present))
    part = present.under(heading)
    if not as_is and has_only_todos(part, if_empty=takes_todos):
        text = _boxed(text, part)
    if as_is or not are_todos(text):
        return Addition(present.with_text_above(heading.end, text))
    return with_todos(present, text, heading, [line for line in part if line.parent is heading])


# Todos


def _boxed(text: str, checklist: list[Line]) -> str:
    """Plain lines as todos. A text with a blank line, heading, indent, code or table stays."""
    lines, bullets = outline(f"\n{text}").lines[1:], next_bullets(checklist)  # with no title
    if any(n.is_heading or n.indent or n.is_row or not n.words.strip("-=") for n in lines):
        return text
    return "\n".join(
        n.text if n.box else (n.bullet or next(bullets)) + BOX + n.text.removeprefix(n.bullet)
        for n in lines
    )


def are_todos(text: str) -> bool:
    """With whatever is indented under them."""
    return all(line.box and not line.date for line in as_a_body(text) if not line.parent)


def _heading_of_open_todos(note: Outline) -> Line | None:
    """That over the last open todo; or else the first empty one, or the last of all."""
    still_open = [todo for todo in note.todos if todo.state == OPEN]
    empty = [line for line in note.body if line.is_heading and line.end == line.number + 1]
    last = (still_open[-1:] or empty or note.content[-1:])[0]
    return next((line for line in reversed([*last.place, last]) if line.is_heading), None)


def with_todos(
    note: Outline, text: str, heading: Line | None, known: list[Line], may_reopen: bool = True
) -> Addition:
    """Right under the heading, or under none. A todo that is among the `known` is not doubled:
    what stands under it joins the note's own, in the same way.
    """
    above = [note.lines[0], *([*heading.place, heading] if heading else [])]
    new = outline("\n".join([*(line.text for line in above), text]))
    same, children = dict(zip(new.content, above, strict=False)), note.children() | new.children()
    clues = [_name_if_open, _name] if may_reopen else [_name_if_open]
    waiting = [([line for line in new.todos if not line.parent or line.parent in same], known)]
    while waiting:
        added, had = waiting.pop()
        pairs = pair_up([line for line in added if line.state == OPEN], had, clues)
        same |= pairs
        waiting += [(children.get(a, []), children.get(b, [])) for a, b in pairs.items()]

    already_open = tuple(line for line in same.values() if line.state == OPEN)
    reopened = tuple(line for line in same.values() if line.state == DONE)
    texts: dict[Line, str | None] = {}
    for todo in reopened:
        texts.update(zip([todo, *note.under(todo)], moved_by(note, todo, timedelta()), strict=True))
    wanted = [line for line in new.body if line not in same]
    merged = put_in(new, wanted, note, same, texts, at_the_end=True)
    return Addition(as_text(merged), already_open, reopened)


def _name(line: Line) -> Hashable:
    return (line.folded, bool(line.indent)) if line.is_todo else None


def _name_if_open(line: Line) -> Hashable:
    return _name(line) if line.state == OPEN else None


# Rows


def _with_rows(note: Outline, text: str) -> str:
    """Rows join the note's last table, unless they have another header. Otherwise ""."""
    new = outline(text).lines
    table = [row for row in note.content if row.is_row] if all(n.is_row for n in new) else []
    if not table:
        return ""
    if any(not line.text.strip("|-: ") for line in new[1:2]):  # as `|---|`
        *_, header = itertools.takewhile(lambda n: n.is_row, note.lines[table[-1].number :: -1])
        if not new[2:] or _cells(new[0]) != _cells(header):
            return ""
        text = text[new[2].start :]
    return note.with_text_above(table[-1].number + 1, text)


def _cells(row: Line) -> list[str]:
    return [fold(cell) for cell in row.text.strip("| ").split("|")]
