"""Repeats, in a closed English grammar, and the days on which they fall."""

import bisect
import itertools
import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from .dates import TIME_OR_HOURS, WEEKDAY, WEEKDAYS, days_in_month

Span = tuple[str, str]  # its first and last day

MASK = "\uffff"  # stands for each character of a date, so that the grammar need not spell dates
LAST = 31  # "the 31st" is the last day of any shorter month

_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
_AND = r"(?:,? and |, ?| ?[&/] ?)"
_THROUGH = r"(?: (?:to|through|thru) | ?[-–] ?)"
_SOME_WEEKDAYS = rf"{WEEKDAY}(?:(?:{_AND}|{_THROUGH}){WEEKDAY})*+"
_A_DAY = rf"(?:{WEEKDAY}\.?,? )?{MASK}+"
_MONTH_DAY = r"(?:(?:[1-9]|[12]\d|3[01])(?:st|nd|rd|th)|last(?: day)?)\b"
_NTH = rf"(?:[1-5](?:st|nd|rd|th)|{'|'.join(_ORDINALS)}|last)(?: last)?"
# What may end a rule, in any order, and perhaps in brackets
_ENDINGS = {
    "time": rf"(?:at )?{TIME_OR_HOURS}",
    "when_done": "when done",
    "until": rf"(?:until|till) {_A_DAY}",
    "except_days": rf"except (?:on )?{_A_DAY}(?:{_AND}{_A_DAY})*+",
    "except_weekdays": rf"except (?:on )?{_SOME_WEEKDAYS}",
}
_ENDING = f"(?-x:{'|'.join(_ENDINGS.values())})"
_NAMED_ENDING = "(?i)" + "|".join(f"(?P<{name}>{words})" for name, words in _ENDINGS.items())
_RULE = rf"""(?ix) \b every [ ]+ (?: (?P<step> [1-9]\d{{0,2}} | other ) [ ]+ )?
    (?: (?P<unit> day | weekday | week | month | year ) s? \b | (?={WEEKDAY}) )
    (?: (?(unit) [ ]on[ ] ) (?P<weekdays> (?-x:{_SOME_WEEKDAYS}) )
      | [ ]on[ ]the[ ] (?P<nth> (?-x:{_NTH}) ) [ ] (?P<nth_weekday> {WEEKDAY} )
      | [ ]on[ ]the[ ] (?P<month_days> (?-x:{_MONTH_DAY}(?:{_AND}(?:the )?{_MONTH_DAY})*+) )
    )?+
    (?P<endings> (?: ,?[ ]+ {_ENDING} | [ ]* \( {_ENDING} (?: ,?[ ]+ {_ENDING} )*+ \) )*+ )"""
# An end or an exception may also come after other words: in the rule's clause, or to begin one.
_LIMIT = rf"(?i)(?:,? | ?\()(?P<limit>{_ENDINGS['until']}|{_ENDINGS['except_days']})\)?"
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
    skipped: tuple[Span, ...] = ()  # the exceptions, in order
    time: str = ""  # as it is typed, if the rule has one: "at 19:30"
    said: str = ""  # the rule as it is typed
    start: int = 0  # where that stands in its line
    end: int = 0
    later_parts: tuple[tuple[int, int], ...] = ()  # the start and end of each that stands apart

    def skips(self, day: date) -> bool:
        begun = bisect.bisect_right(self.skipped, str(day), key=lambda span: span[0])
        return begun > 0 and str(day) <= self.skipped[begun - 1][1]


def find_rules(masked: str) -> Iterator[re.Match[str]]:
    """The rules that are understood to their end, in a line whose dates are masked."""
    for rule in re.finditer(_RULE, masked):
        unit = (rule["unit"] or "week").lower()
        is_monthly = bool(rule["nth"] or rule["month_days"])
        if (rule["weekdays"] and unit != "week") or (is_monthly and unit not in ("month", "year")):
            continue
        if _left_out(rule) and not _weekdays_but_those_left_out(rule):
            continue
        if re.compile(_AFTER_A_RULE).match(masked, rule.end()):
            yield rule


def begins_a_rule(words: str) -> bool:
    """Whether or not it is understood to its end."""
    return bool(re.search(_RULE, words))


def later_limits(rule: re.Match[str], clause_end: int, end: int) -> list[re.Match[str]]:
    """Each `until DAY` or `except DAY` that is the rule's, as in `every week at Bo's until DAY`.

    In `every week, keep the ticket until DAY`, it belongs to the other words of its clause.
    """
    return [
        each
        for each in re.compile(_LIMIT).finditer(rule.string, rule.end(), end)
        if each.start("limit") < clause_end or each[0].lstrip().startswith((",", "("))
    ]


def read_rule(rule: re.Match[str], limits: list[re.Match[str]], days: dict[int, Span]) -> Repeat:
    """`days` has the days and spans that are masked in those, by where they start."""
    part = {name: words.lower() for name, words in rule.groupdict("").items()}
    month_days = re.findall(r"\d+|last", part["month_days"])
    nth = _ORDINALS.get(part["nth"].partition(" ")[0]) or int(re.sub(r"\D", "", part["nth"]) or 0)
    repeat = Repeat(
        step=2 if part["step"] == "other" else int(part["step"] or 1),
        unit=part["unit"] or "week",
        weekdays=tuple(sorted(_weekdays_in(part["weekdays"] or part["nth_weekday"]))),
        month_days=tuple(LAST if day == "last" else int(day) for day in month_days),
        nth=-(nth or 1) if part["nth"].endswith("last") else nth,
        start=rule.start(),
        end=rule.end(),
        later_parts=tuple(limit.span() for limit in limits),
    )
    skipped = []
    for ending in _endings(rule, limits):
        its_days = [days[at] for at in range(*ending.span()) if at in days]
        if ending["time"]:
            repeat = repeat._replace(time=ending[0])
        elif ending["when_done"]:
            repeat = repeat._replace(when_done=True)
        elif ending["until"] and its_days:
            repeat = repeat._replace(until=its_days[0][1])
        elif ending["except_weekdays"]:
            repeat = repeat._replace(unit="week", weekdays=_weekdays_but_those_left_out(rule))
        else:
            skipped += its_days
    return repeat._replace(skipped=_without_overlaps(skipped))


def _endings(rule: re.Match[str], limits: Iterable[re.Match[str]] = ()) -> Iterator[re.Match[str]]:
    for start, end in [rule.span("endings"), *(limit.span() for limit in limits)]:
        yield from re.compile(_NAMED_ENDING).finditer(rule.string, start, end)


def _weekdays_in(words: str) -> set[int]:
    """`Friday to Monday` is four."""
    numbers: set[int] = set()
    for ends in re.findall(rf"({WEEKDAY})(?:(?i:{_THROUGH})({WEEKDAY}))?", words):
        first, last = (WEEKDAYS.index((name or ends[0])[:3].lower()) for name in ends)
        numbers.update((first + days) % 7 for days in range((last - first) % 7 + 1))
    return numbers


def _left_out(rule: re.Match[str]) -> set[int]:
    return _weekdays_in(" ".join(ending["except_weekdays"] or "" for ending in _endings(rule)))


def _weekdays_but_those_left_out(rule: re.Match[str]) -> tuple[int, ...]:
    """`every day except Sunday` is every week on the other six. `every 3 days` has no weekdays."""
    by_unit = {} if rule["step"] else {"day": range(7), "weekday": range(5)}
    named = {*_weekdays_in(rule["weekdays"] or ""), *by_unit.get((rule["unit"] or "").lower(), ())}
    return tuple(sorted(named - _left_out(rule)))


def _without_overlaps(spans: list[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return tuple(joined)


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
