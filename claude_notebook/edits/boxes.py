"""Ticking and reopening todos, and naming them by their words."""

import re
from datetime import date, timedelta
from itertools import takewhile

from ..text.diff import Patch, changed_lines, patched
from ..text.outline import DONE, OPEN, Line, Outline, outline, read_line
from ..text.plans import Plan
from ..text.repeats import LAST, occurrences
from ..text.strings import UNSPACED, fold
from .places import key

# A number such as -50, 1,500 or 2027-02-03; a word such as C++; or an emoji or a lone character
_WORD = (
    rf"(?<!\w)-?\d++(?:[-.,:/]\d++)*+(?![^\W{UNSPACED}])|[^\W{UNSPACED}]+(?:\+\+|#)?|[^\0-\x7f’]"
)


def ticked(note: Outline, todos: list[Line], done: bool, today: date) -> str:
    """The text with these todos ticked or reopened. A repeating one moves on, and stays open."""
    texts = [line.text for line in note.lines]
    # From the bottom up, so that a parent that comes round again has the last word.
    for todo in sorted(todos, key=lambda todo: -todo.number):
        if not done:
            texts[todo.number : todo.end] = moved_by(note, todo, timedelta())
        elif todo.due and (day := next_day(todo.due, today)):
            days = day - date.fromisoformat(todo.due.first)
            texts[todo.number : todo.end] = moved_by(note, todo, days)
        else:
            texts[todo.number] = todo.text.replace(todo.box, "[x]", 1)
    return "\n".join(texts)


def done_lines(note: Outline) -> list[Line]:
    """The done todos, and whatever stands under them."""
    lines: list[Line] = []
    for todo in note.todos:
        if todo.state == DONE and not (lines and todo.number <= lines[-1].number):
            lines += [todo, *note.under(todo)]
    return lines


def next_day(due: Plan, today: date) -> date | None:
    """Where a tick moves a repeat: to its first day that is after both its own and today."""
    if not due.repeat:
        return None
    first = today if due.repeat.when_done else date.fromisoformat(due.first)
    return next(occurrences(first, due.repeat, max(first, today) + timedelta(1)), None)


def days_passed_over(due: Plan, today: date) -> list[str]:
    later = due.spans_from(date.fromisoformat(due.last) + timedelta(1))
    return list(takewhile(lambda day: day <= str(today), (first for first, _ in later)))


def moved_by(note: Outline, todo: Line, days: timedelta) -> list[str]:
    """The lines of a todo and of its children, open again and so many days later."""
    texts = []
    for line in [todo, *note.under(todo)]:
        text = _with_days_moved(line, days) if days and line.due else line.text
        texts.append(text.replace(line.box, "[ ]", 1) if line.state == DONE else text)
    return texts


def _with_days_moved(todo: Line, days: timedelta) -> str:
    """Its due day moves, and with it the days on which it is scheduled or may be started."""
    due = todo.due
    moving = [plan for plan in todo.plans if plan is due or plan.mark in ("scheduled", "start")]
    patches = [
        Patch(typed.start, typed.end, str(date.fromisoformat(day) + days))
        for plan in moving
        for typed, day in zip(plan.dates, (plan.first, plan.last), strict=False)
    ]
    text = patched(todo.text, patches)
    if not (due and (repeat := due.repeat) and repeat.unit in ("month", "year")):
        return text
    was = date.fromisoformat(due.first)
    is_cut_short = (was + days).day < was.day and (was + days + timedelta(1)).day == 1
    if not is_cut_short or repeat.month_days or repeat.nth or repeat.when_done:
        return text
    # A short month has moved its day. Unless the rule says so, that would be for good.
    on_its_day = f" on the {was.day}{'st' if was.day == LAST else 'th'}"
    every, unit, _ = re.split(rf"(?i)({repeat.unit}s?)", repeat.said, maxsplit=1)
    return text.replace(every + unit, every + unit + on_its_day, 1)


def has_moved_on(old: Line, new: Line) -> bool:
    """Of two states of one todo, whether it repeats and the second is due on a later day of it."""
    if not (old.due and old.due.repeat and new.due and new.due.first > old.due.first):
        return False
    first, later = date.fromisoformat(old.due.first), date.fromisoformat(new.due.first)
    return (
        old.due.repeat.when_done or next(occurrences(first, old.due.repeat, later), None) == later
    )


def is_ticked_since(old: Line, new: Line) -> bool:
    return old.state == OPEN and (new.state == DONE or has_moved_on(old, new))


def ticks_between(old: str, new: str, repeats_too: bool) -> tuple[list[str], list[str]]:
    """The todos that were ticked, and those that were unticked, each in its words and place.

    A repeat that has moved on may only have been put off, so the caller says whether it counts.
    """
    ticks, unticks = [], []
    for number, was, now in changed_lines(old, new) if "[" in old else ():
        before, after = read_line(was or ""), read_line(now or "")
        if not (before.state and key(before) == key(after)):
            continue
        has_moved = before.due and after.due and before.due.first != after.due.first
        if before.state == OPEN and (after.state == DONE or (repeats_too and has_moved)):
            ticks.append((number, before.words))
        elif is_ticked_since(after, before):
            unticks.append((number, after.words))
    lines = outline(new).lines if ticks or unticks else []
    ticked, unticked = (
        [lines[number].with_place(words) for number, words in found] for found in (ticks, unticks)
    )
    return ticked, unticked


# Naming a todo


def _words(text: str) -> list[str]:
    """A text that has none, such as `---`, is one itself."""
    return re.findall(_WORD, fold(text)) or text.split()


def has_words(text: str, wanted: str) -> bool:
    """Whether a text has each of the wanted words, whole and in any order, and each lone sign."""
    has = f" {' '.join(_words(text))} "
    parts = [part for part in wanted.split() if part.strip("-,.&")] or [wanted]
    return all(f" {' '.join(_words(part))} " in has or part in text.split() for part in parts)


def is_whole(wanted: str, todo: Line) -> bool:
    """Whether the words are all of a todo, but for its tags, its days and what follows those."""
    undated = todo.words
    if todo.plans and (start := todo.text.find(todo.words)) >= 0:
        undated = todo.text[start : todo.plans[0].dates[0].start]
    undated = re.sub(r"(?:\b(?:due|by|on):?|[📅📆🗓⏳🛫🔁].*) *$", "", undated)
    untagged = re.sub(r"(?<!\S)#\S+", " ", undated)
    return _words(wanted) in (_words(todo.words), _words(undated), _words(untagged))
