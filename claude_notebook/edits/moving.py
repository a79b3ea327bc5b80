"""Moving a note's lines to another day, and its lines or all of it to another note."""

from collections.abc import Hashable
from datetime import date, timedelta
from typing import NamedTuple

from ..errors import NotebookError
from ..text.note import Note
from ..text.outline import OPEN, Line, Outline, outline
from ..text.repeats import occurrences
from ..text.strings import fold, line_at, quoted
from ..text.titles import body_of
from .additions import is_checklist, is_list
from .days import as_a_single, at_the_time, moved_by, next_time, with_days_moved, with_exception
from .places import as_text, match, pair_up, put_in

# To another day


class When(NamedTuple):
    day: date
    time: str = ""  # if that changes too


def on_another_day(note: Outline, lines: list[Line], when: When | None, today: date) -> str:
    """The text with these lines on that day. With None, each repeat skips its next time."""
    texts = [line.text for line in note.lines]
    repeats = {line for line in lines if _repeats(line)}
    # From the bottom up, since a repeat gains a line. What stands under a repeat goes with it.
    for line in sorted(lines, key=lambda line: -line.number):
        if not repeats.isdisjoint(line.place):
            continue
        if when is None:
            texts[line.number : line.end] = _without_its_next_time(note, line, today)
        elif line in repeats and next_time(line, today) == str(when.day) and not when.time:
            continue
        elif line in repeats and not (line.due and line.due.repeat and line.due.repeat.when_done):
            texts[line.number : line.end] = _with_its_next_time_on(note, line, when, today)
        else:  # One that counts from its tick will go on from its new day.
            texts[line.number] = at_the_time(_on_the_day(line, when.day), when.time)
    return "\n".join(texts)


def _repeats(line: Line) -> bool:
    return any(plan.repeat for plan in line.own_plans)


def _on_the_day(line: Line, day: date) -> str:
    """A span keeps its length. A todo is due at its end, and any other line begins on the day."""
    if line.due:
        return with_days_moved(line, day - date.fromisoformat(line.due.last))
    if line.box:
        return f"{line.text.rstrip()} due {day}"
    if not line.plans:
        return f"{line.text.rstrip()} {day}"
    if not line.own_plans:
        raise NotebookError(f"{quoted(line.words)} names several days. Edit the one that moves.")
    return with_days_moved(line, day - date.fromisoformat(line.plans[0].first))


def _with_its_next_time_on(note: Outline, line: Line, when: When, today: date) -> list[str]:
    """The series without that time, and then a single line for it. Both have its children."""
    plan = line.due or line.plans[0]
    days = when.day - date.fromisoformat(plan.last if line.due else plan.first)
    moved = at_the_time(as_a_single(line, plan, days), when.time)
    single = [moved, *(child.text for child in note.under(line))]
    if line.due and not _after_the_next(line, today):
        return single
    return [*_without_its_next_time(note, line, today), *single]


def _without_its_next_time(note: Outline, line: Line, today: date) -> list[str]:
    if not _repeats(line):
        raise NotebookError(
            f"{quoted(line.words)} does not repeat, so it has no time to skip. Give it a day."
        )
    if not line.due:  # Its earlier days stay on the agenda.
        series = with_exception(line, line.plans[0], next_time(line, today))
        return [series, *(child.text for child in note.under(line))]
    if not (day := _after_the_next(line, today)):
        raise NotebookError(f"{quoted(line.words)} has no later time. Tick it, or remove it.")
    return moved_by(note, line, day - date.fromisoformat(line.due.first))


def _after_the_next(todo: Line, today: date) -> date | None:
    """Its first day after the one on which it is due, leaving out those that are past."""
    assert todo.due and todo.due.repeat
    first = date.fromisoformat(todo.due.first)
    return next(occurrences(first, todo.due.repeat, max(first + timedelta(1), today)), None)


# To another note


def with_children(note: Outline, item: Line) -> str:
    """Its lines, as they would stand at the margin."""
    return "\n".join(line.text.removeprefix(item.indent) for line in [item, *note.under(item)])


def outermost(lines: list[Line]) -> list[Line]:
    """Those that stand under none of the others."""
    chosen = set(lines)
    return [line for line in lines if chosen.isdisjoint(line.place)]


def merged(source: Note, target: Note) -> str:
    """The target's text with all the lines of the source. Only an open todo is never doubled."""
    old, new = outline(under_its_date(source, target)), outline(target.text)
    same = match(old, new, lambda olds, news: pair_up(olds, news, [_shared_name]))
    same[old.lines[0]] = new.lines[0]
    wanted = [line for line in old.body if line not in same]
    return as_text(put_in(old, wanted, new, same, replaced={}, at_the_end=True))


def _shared_name(line: Line) -> Hashable:
    """What makes a line of one note the same as a line of the other; None if nothing does."""
    if line.state == OPEN:
        return line.folded
    is_only_a_place = line.is_heading and not (line.date and line.words)
    return (fold(line.words), line.date) if is_only_a_place else None


def under_its_date(note: Note, other: Note) -> str:
    """A note's text for joining another, with its date over the lines that had it from the note."""
    lines = outline(note.text).introduction
    date = note.date[:10] if is_list(lines) else note.date
    if is_checklist(lines) or not date or date == other.day:
        return note.text
    return "\n".join([line_at(note.text, 0), date, body_of(note.text)])
