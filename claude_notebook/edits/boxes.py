"""Ticking, reopening and clearing todos."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from ..text.diff import changed_lines
from ..text.outline import DONE, OPEN, Line, Outline, outline, read_line
from .days import moved_by, next_day
from .identity import key


def ticked(note: Outline, todos: list[Line], done: bool, on: date) -> str:
    """The text with these todos ticked or reopened. A repeating one moves on, and stays open."""
    texts = [line.text for line in note.lines]
    # From the bottom up, so that a parent that comes round again has the last word.
    for todo in sorted(todos, key=lambda todo: -todo.number):
        if not done:
            texts[todo.number : todo.end] = moved_by(note, todo, timedelta())
        elif todo.due and (day := next_day(todo.due, on)):
            days = day - date.fromisoformat(todo.due.first)
            texts[todo.number : todo.end] = moved_by(note, todo, days)
        else:
            texts[todo.number] = todo.text.replace(todo.box, "[x]", 1)
    return "\n".join(texts)


class Clearing(NamedTuple):
    removed: list[Line]  # done todos, and whatever stands under them
    kept: list[Line]  # done todos that must stay


def clearing(note: Outline, hidden: Iterable[Line] = ()) -> Clearing:
    """An open todo stays, as does a `hidden` line, and so does all that they stand under."""
    staying = [*hidden, *(todo for todo in note.todos if todo.state == OPEN)]
    must_stay = {each for line in staying for each in [*line.place, line]}
    found = Clearing([], [])
    for todo in note.todos:
        has_gone_with_its_parent = found.removed and todo.number <= found.removed[-1].number
        if todo.state != DONE or has_gone_with_its_parent:
            continue
        if todo in must_stay:
            found.kept.append(todo)
        else:
            found.removed.extend([todo, *note.under(todo)])
    return found


class Boxes(NamedTuple):
    """The todos whose box a change has turned, as they are after it."""

    ticked: list[Line]
    reopened: list[Line]


def boxes_turned(old: str, new: str) -> Boxes:
    found = Boxes([], [])
    numbers = []
    for number, was, now in changed_lines(old, new) if "[" in old else ():
        if was and now:
            before, after = read_line(was), read_line(now)
            if {before.state, after.state} == {OPEN, DONE} and key(before) == key(after):
                numbers.append(number)
    lines = outline(new).lines if numbers else []
    for todo in (lines[number] for number in numbers if lines[number].is_todo):
        (found.ticked if todo.state == DONE else found.reopened).append(todo)
    return found
