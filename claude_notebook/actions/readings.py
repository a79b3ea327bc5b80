"""Says how the days in lines that were just written are read, so that Claude can put them right."""

from datetime import date

from ..text.dates import with_weekday
from ..text.outline import DONE, DROPPED, OPEN, Line
from ..text.plans import Plan
from ..text.repeats import find_rules
from ..text.strings import quoted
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
    doubts = []
    if line.state == OPEN and not line.plans and any(find_rules(line.words)):
        doubts.append("It will not repeat, as it has no first day. Put one before the rule")
    if line.unclear:
        either = " or ".join(line.unclear[:2])
        doubts.append(f"Not on the agenda, as it is unclear: {either}. Write one of those")
    return doubts
