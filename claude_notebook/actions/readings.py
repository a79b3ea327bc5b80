"""Says how the days in lines that were just written are read, so that Claude can put them right."""

from collections.abc import Iterator
from datetime import date

from ..text.dates import is_weekday_of, with_weekday
from ..text.outline import DONE, DROPPED, OPEN, Line
from ..text.plans import Plan, weekday_of
from ..text.repeats import begins_a_rule, find_rules
from ..text.strings import quoted
from ..text.unread import Unread
from .replies import capped

MOST_READINGS = 10


def how_days_were_read(lines: list[Line]) -> list[str]:
    today = str(date.today())
    said = [
        (reading, line)
        for line in lines
        if line.state not in (DONE, DROPPED)
        for reading in _readings(line, today) + _doubts(line)
    ]
    if len({line for _, line in said}) == 1:
        return [f"{reading}." for reading, _ in said]
    shown = [f"{reading}: {quoted(line.bare_words, 40)}" for reading, line in said]
    return capped(shown, MOST_READINGS, "day")


def _readings(line: Line, today: str) -> list[str]:
    readings = [_reading(plan, line, today) for plan in line.plans[:MOST_READINGS]]
    if line.date[:10] > today and not line.plans:
        readings.append(f"On the agenda: {with_weekday(line.date[:10])}, once")
    elif line.date and line.date[:10] < today:
        readings.append(f"An entry of {with_weekday(line.date[:10])}")
    return readings


def _reading(plan: Plan, line: Line, today: str) -> str:
    """A day that is not to come is only called past: "on the agenda" would sound like a slip."""
    days = with_weekday(plan.first)
    if plan.last != plan.first:
        days += f" to {with_weekday(plan.last)}"
    how_often = f"then {plan.repeat.said}" if plan.repeat else "once"
    if plan is line.due:
        return f"Due {days}{' (overdue)' if plan.last < today else ''}, {how_often}"
    if plan.final_day > today:
        return f"On the agenda: {days}, {how_often}"
    return f"{days} {'is today' if plan.first == today else 'is past'}"


def _doubts(line: Line) -> list[str]:
    doubts = [_why_it_is_unread(unread) for unread in line.unread[:MOST_READINGS]]
    if line.state == OPEN and not line.plans and any(find_rules(line.words)):
        doubts.append("It will not repeat, as it has no first day. Put one before the rule")
    if line.plans and not any(plan.repeat for plan in line.plans) and begins_a_rule(line.words):
        doubts.append(
            "Its rule was not understood. Word it as `every week`, or write a line for each"
        )
    return doubts + [clash for plan in line.plans[:MOST_READINGS] for clash in _clashes(plan, line)]


def _clashes(plan: Plan, line: Line) -> Iterator[str]:
    """`Tuesday 2027-01-06` is a Wednesday."""
    for typed in plan.dates:
        name = weekday[1] if (weekday := weekday_of(line.text, plan, typed)) else ""
        if name and not is_weekday_of(name, typed.day):
            real = f"{date.fromisoformat(typed.day):%A}"
            yield f"{typed.day} is a {real}, not {name}. One of the two is wrong"


def _why_it_is_unread(unread: Unread) -> str:
    typed, today = quoted(unread.typed), date.today()
    if unread.days:
        either = " or ".join(unread.days)
        return f"Not on the agenda, as it is unclear: {either}. Write one of those"
    if not unread.days_of_any_year:
        return f"{typed} is not read, as that month has no such day"
    # 29 February may be years off.
    coming = unread.days_between(str(today), f"{today.year + 8}-12-31")
    spellings = " or ".join(coming[: len(unread.days_of_any_year)])
    return (
        f"{typed} is not read as a day, which needs its year. If it is to come, write {spellings}"
    )
