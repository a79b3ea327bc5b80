"""Giving a line another day or time. Its other words stay."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice, takewhile

from ..errors import NotebookError
from ..text.dates import (
    ANY_TIME,
    BEFORE_A_TIME,
    TIME_OR_HOURS,
    When,
    is_weekday_of,
    names_its_weekday,
)
from ..text.diff import Patch, patched
from ..text.markup import blanked
from ..text.outline import DONE, Line, Outline, read_line
from ..text.plans import Plan, weekday_of
from ..text.repeats import occurrences
from ..text.strings import quoted

# A short month moves a late day of the month. These words keep that from being for good.
ON_A_LATE_DAY = {29: " on the 29th", 30: " on the 30th", 31: " on the 31st"}


def next_day(due: Plan, done_on: date) -> date | None:
    """Where a tick moves a repeat: to its first day after both its own and that of the tick."""
    if not due.repeat:
        return None
    first = done_on if due.repeat.when_done else date.fromisoformat(due.first)
    return next(occurrences(first, due.repeat, max(first, done_on) + timedelta(1)), None)


def next_time(line: Line, today: date) -> str:
    """A todo's due day, or the next day that another line is on the agenda; "" if it has none."""
    if line.box:
        return line.due.first if line.due else ""
    return min((first for plan in line.plans for first, _ in _next_span(plan, today)), default="")


def _next_span(plan: Plan, today: date) -> Iterator[tuple[str, str]]:
    return islice(plan.spans_from(today), 1)


def days_between(due: Plan, later: date) -> list[str]:
    """The days of a repeat that come after its first, and before this one."""
    times = due.spans_from(date.fromisoformat(due.last) + timedelta(1))
    return list(takewhile(lambda day: day < str(later), (first for first, _ in times)))


def has_moved_on(old: Line, new: Line) -> bool:
    """Of two versions of one todo, whether it repeats and the second is on a later day of it."""
    if not (old.due and old.due.repeat and new.due and new.due.first > old.due.first):
        return False
    first, later = date.fromisoformat(old.due.first), date.fromisoformat(new.due.first)
    return (
        old.due.repeat.when_done or next(occurrences(first, old.due.repeat, later), None) == later
    )


def moved_by(note: Outline, todo: Line, days: timedelta) -> list[str]:
    """The lines of a todo and of its children, open again and so many days later."""
    texts = []
    for line in [todo, *note.under(todo)]:
        text = with_days_moved(line, days) if days and line.due else line.text
        texts.append(text.replace(line.box, "[ ]", 1) if line.state == DONE else text)
    return texts


def with_days_moved(line: Line, days: timedelta) -> str:
    """A todo's due day moves, and with it the days on which it is scheduled or may be started."""
    patches = [patch for plan in line.own_plans for patch in _new_dates(line, plan, days)]
    if line.due:
        patches += _keeping_its_day_of_the_month(line.due, days)
    return patched(line.text, sorted(patches))


def as_a_single(line: Line, plan: Plan, days: timedelta) -> str:
    """A repeating line without its rule, and so many days later."""
    assert plan.repeat
    rule_start = len(line.text[: plan.repeat.start].rstrip(" ,🔁"))
    patches = [
        *(patch for each in line.own_plans for patch in _new_dates(line, each, days)),
        Patch(plan.dates[-1].end, plan.end, ""),  # the end of `1 May to 30 June every week`
        Patch(rule_start, plan.repeat.end, f" {plan.repeat.time}".rstrip()),
        *(Patch(start, end, "") for start, end in plan.repeat.later_parts),
    ]
    return patched(line.text, sorted(patches))


def at_the_time(text: str, time: str) -> str:
    """A line with this time in place of its own, or else after its day. With "", it stays."""
    if not time:
        return text
    line = read_line(text)
    if not (own := _own_times(line)):
        end = (line.due or line.plans[0]).dates[0].end if line.plans else len(text)
        return patched(text, [Patch(end, end, f" {time}")])
    if own[1:] or not (own[0][1].isalpha() or re.fullmatch(ANY_TIME, own[0][1])):  # as `7-9pm`
        raise NotebookError(f"{quoted(line.bare_words)} names more than one time. Edit it instead.")
    return patched(text, [Patch(*own[0].span(1), time)])


def _own_times(line: Line) -> list[re.Match[str]]:
    """That right after its day, or else those after `at`. In `John 3:16`, it is no time."""
    ends = [(line.due or line.plans[0]).dates[0].end] if line.plans else []
    after_a_day = re.compile(rf"{BEFORE_A_TIME}({TIME_OR_HOURS})")
    found = [time for end in ends if (time := after_a_day.match(line.text, end))]
    return found or list(re.finditer(rf"\b[Aa]t ({TIME_OR_HOURS})", line.text))


def left_beside(line: Line, when: When) -> list[str]:
    """The words of a line that a move leaves, though they may name its old time or weekday."""
    left = _other_times(line) if when.time else []
    for plan in line.own_plans:
        if date.fromisoformat(plan.first).weekday() != when.day.weekday():
            left += [word for word in _beside(line, plan) if names_its_weekday(word, plan.first)]
    return left


def _other_times(line: Line) -> list[str]:
    """If it has no time that can be replaced, any number may be one: `15h30`, `9 Uhr`, `at 3`."""
    if own := _own_times(line):
        return re.findall(TIME_OR_HOURS, blanked(line.text, [time.span() for time in own]))
    read = [(typed.start, typed.end) for plan in line.plans for typed in plan.dates]
    read += [(plan.repeat.start, plan.repeat.end) for plan in line.plans if plan.repeat]
    rest = blanked(line.text, sorted(read))[len(line.bullet) :]
    return re.findall(rf"{TIME_OR_HOURS}|\d(?:\S*\w)?", rest)


def _beside(line: Line, plan: Plan) -> list[str]:
    """The words on both sides of its day, but for a weekday that follows the day when it moves."""
    first, last = plan.dates[0], plan.dates[-1]
    before = [] if weekday_of(line.text, plan, first) else [line.text[: first.start]]
    after = line.text[last.end :].split()[:1]
    return re.findall(r"\w+", "".join(before))[-1:] + re.findall(r"\w+", "".join(after))


def with_exception(line: Line, plan: Plan, day: str) -> str:
    """A repeating line that leaves out this day."""
    assert plan.repeat
    return patched(line.text, [Patch(plan.repeat.end, plan.repeat.end, f" except {day}")])


def _new_dates(line: Line, plan: Plan, days: timedelta) -> list[Patch]:
    """The weekday before a date follows it."""
    patches = []
    for typed, was in zip(plan.dates, (plan.first, plan.last), strict=False):
        day = date.fromisoformat(was) + days
        weekday = weekday_of(line.text, plan, typed)
        if weekday and is_weekday_of(weekday[1], typed.day):
            is_in_full = weekday[1].lower().endswith("day")
            patches.append(Patch(*weekday.span(1), f"{day:%A}" if is_in_full else f"{day:%a}"))
        patches.append(Patch(typed.start, typed.end, str(day)))
    start, end = plan.dates[0].end, plan.dates[-1].start  # of what stands between a span's days
    if line.text[start:end] == "-":  # as in `10-14 May 2027`; it would run into our own hyphens
        patches.append(Patch(start, end, " to "))
    return patches


def _keeping_its_day_of_the_month(due: Plan, days: timedelta) -> list[Patch]:
    repeat, was = due.repeat, date.fromisoformat(due.first)
    if not repeat or repeat.unit not in ("month", "year"):
        return []
    is_cut_short = (was + days).day < was.day and (was + days + timedelta(1)).day == 1
    if not is_cut_short or repeat.month_days or repeat.nth or repeat.when_done:
        return []
    after_the_unit = repeat.said.lower().partition(repeat.unit)[2].removeprefix("s")
    at = repeat.start + len(repeat.said) - len(after_the_unit)
    return [Patch(at, at, ON_A_LATE_DAY[was.day])]
