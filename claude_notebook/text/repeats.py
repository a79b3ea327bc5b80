"""Repeats, in a closed English grammar, and the days on which they fall."""

import itertools
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from .dates import ANY_TIME, WEEKDAY, WEEKDAYS, days_in_month

MASK = "\uffff"  # stands for each character of a date, so that the grammar need not spell dates
LAST = 31  # "the 31st" is the last day of any shorter month

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_AND = r"(?:,? and |, ?| ?[&/] ?)"
_SOME_WEEKDAYS = rf"{WEEKDAY}(?:{_AND}{WEEKDAY})*+"
_MONTH_DAY = r"(?:(?:[1-9]|[12]\d|3[01])(?:st|nd|rd|th)|last(?: day)?)\b"
_NTH = rf"(?:[1-5](?:st|nd|rd|th)|{'|'.join(_ORDINALS)}|last)(?: last)?"
_RULE = rf"""(?ix) \b every [ ]+ (?: (?P<step> [1-9]\d{{0,2}} | other ) [ ]+ )?
    (?: (?P<unit> day | weekday | week | month | year ) s? \b | (?={WEEKDAY}) )
    (?: (?(unit) [ ]on[ ] ) (?P<weekdays> (?-x:{_SOME_WEEKDAYS}) )
      | [ ]on[ ]the[ ] (?P<nth> (?-x:{_NTH}) ) [ ] (?P<nth_weekday> {WEEKDAY} )
      | [ ]on[ ]the[ ] (?P<month_days> (?-x:{_MONTH_DAY}(?:{_AND}(?:the )?{_MONTH_DAY})*+) )
    )?+
    (?P<endings> (?: ,?[ ]+ (?: (?P<time> (?-x:(?:at )?{ANY_TIME}(?: ?[-–] ?{ANY_TIME})?) )
                 | (?P<when_done> when[ ]done )
                 | (?: until | till ) [ ] (?P<until> {MASK}+ )
                 | except [ ] (?: on[ ] )? (?-x:{MASK}+(?:{_AND}{MASK}+)*+)
    ) )*+ )"""
# What may follow a rule. Other words may be a part of it that the grammar lacks.
_AFTER_A_RULE = (
    rf"(?i)(?![ ,(–-]*(?:(?:except|until|till|not|but)\b|for \d|{WEEKDAY}))"
    rf" *(?:$|[^\w ]|(?:with|at)\b|\w+:\S|(?:from|starting|due|by):? *{MASK})"
)


class Repeat(NamedTuple):
    """`every 3 months on the 1st and 15th` has step 3, unit "month" and month_days (1, 15)."""

    step: int
    unit: str
    weekdays: tuple[int, ...] = ()  # Monday is 0.
    month_days: tuple[int, ...] = ()
    nth: int = 0  # of the weekday in its month: 2 is the second, and -1 the last
    when_done: bool = False  # whether it counts from the day of the tick
    until: str = str(date.max)
    skipped: tuple[tuple[str, str], ...] = ()  # the first and last day of each exception
    time: str = ""  # as it is typed, if the rule has one: "at 19:30"
    said: str = ""  # the rule as it is typed
    start: int = 0  # where that stands in its line
    end: int = 0

    def skips(self, day: date) -> bool:
        return any(first <= str(day) <= last for first, last in self.skipped)


def find_rules(masked: str) -> Iterator[re.Match[str]]:
    """The rules that are understood to their end, in a line whose dates are masked."""
    for rule in re.finditer(_RULE, masked):
        unit = (rule["unit"] or "week").lower()
        is_monthly = bool(rule["nth"] or rule["month_days"])
        if (rule["weekdays"] and unit != "week") or (is_monthly and unit not in ("month", "year")):
            continue
        if re.compile(_AFTER_A_RULE).match(masked, rule.end()):
            yield rule


def read_rule(rule: re.Match[str]) -> Repeat:
    """All but its dates."""
    part = {name: words.lower() for name, words in rule.groupdict("").items()}
    weekdays = re.findall(WEEKDAY, part["weekdays"] or part["nth_weekday"])
    month_days = re.findall(r"\d+|last", part["month_days"])
    nth = _ORDINALS.get(part["nth"].partition(" ")[0]) or int(re.sub(r"\D", "", part["nth"]) or 0)
    return Repeat(
        step=2 if part["step"] == "other" else int(part["step"] or 1),
        unit=part["unit"] or "week",
        weekdays=tuple(sorted({WEEKDAYS.index(name[:3]) for name in weekdays})),
        month_days=tuple(LAST if day == "last" else int(day) for day in month_days),
        nth=-(nth or 1) if part["nth"].endswith("last") else nth,
        when_done=bool(part["when_done"]),
        time=rule["time"] or "",
        start=rule.start(),
        end=rule.end(),
    )


def occurrences(first: date, repeat: Repeat, since: date) -> Iterator[date]:
    """The days from `since` on. The first day is one even if it was put off."""
    if first >= since and not repeat.skips(first):
        yield first
    # One round early, since a round may begin before `since` and end after it.
    rounds_gone_by = max(_units_between(first, since, repeat.unit) // repeat.step - 1, 0)
    for units in itertools.count(rounds_gone_by * repeat.step, repeat.step):
        try:
            days = _round(first, repeat, units)
        except (OverflowError, ValueError):  # The calendar ends.
            return
        for day in days:
            if str(day) > repeat.until:
                return
            if day > first and day >= since and not repeat.skips(day):
                yield day


def _units_between(first: date, later: date, unit: str) -> int:
    """Never more than there are."""
    days = (later - first).days
    if unit in ("month", "year"):
        months = 12 * (later.year - first.year) + later.month - first.month
        return months if unit == "month" else months // 12
    return {"day": days, "weekday": days // 7 * 5, "week": days // 7}[unit]


def _round(first: date, repeat: Repeat, units: int) -> list[date]:
    """The repeat's days in the day, week, month or year that is so many units after the first."""
    monday = first - timedelta(first.weekday())
    if repeat.unit == "day":
        return [first + timedelta(units)]
    if repeat.unit == "weekday":
        weeks, weekday = divmod(min(first.weekday(), 4) + units, 5)
        return [monday + timedelta(7 * weeks + weekday)]
    if repeat.unit == "week":
        return [monday + timedelta(7 * units + day) for day in repeat.weekdays or [first.weekday()]]
    years, months = divmod(first.month - 1 + units * (12 if repeat.unit == "year" else 1), 12)
    year, month = first.year + years, months + 1
    length = days_in_month(year, month)
    if not repeat.nth:
        numbers = {min(day, length) for day in repeat.month_days or [first.day]}
        return [date(year, month, number) for number in sorted(numbers)]
    days = (date(year, month, number + 1) for number in range(length))
    on_the_weekday = [day for day in days if day.weekday() in repeat.weekdays]
    index = repeat.nth - 1 if repeat.nth > 0 else repeat.nth
    return [on_the_weekday[index]] if abs(repeat.nth) <= len(on_the_weekday) else []
