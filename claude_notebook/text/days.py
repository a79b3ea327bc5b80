"""The days that lines name, and how they repeat."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from .dates import DAY, days_in_month, real_day
from .entries import ENTRY_LINE
from .markup import prose
from .strings import cached_if_long
from .titles import title_of

# The look back comes after the year's first digit, which lets the search skip ahead to digits.
_NAMED = re.compile(DAY.replace("[12]", "[12](?<![A-Za-z0-9/._=-].)", 1))
_NAMED_UNDER_A_TITLE = re.compile(DAY.replace("[12]", r"[12](?<![A-Za-z0-9/._=\n-].)", 1))
_ENTRY_LINE = re.compile(ENTRY_LINE)
_EVERY = (
    r"(?i)\bevery +(?:(?P<step>[1-9]\d{0,2}) +)?(?P<unit>day|week|month|year)s?\b"
    r"(?: +on +the +(?P<nth>[1-9]|[12]\d|3[01])(?:st|nd|rd|th)\b)?"
)
_MONTHS_IN = {"month": 1, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_REACH = 200  # characters between a date and its `every`


class Repeat(NamedTuple):
    """`every 3 months on the 31st` has step 3, unit "month" and day_of_month 31."""

    first: date
    step: int
    unit: str
    day_of_month: int


class NamedDay(NamedTuple):
    day: str
    start: int  # of the date, in the text
    end: int
    repeat: Repeat | None


@cached_if_long
def named_days(text: str) -> tuple[NamedDay, ...]:
    """The dates inside lines. One that starts an entry says when that was written instead."""
    if not (("1" in text or "2" in text) and _NAMED.search(text)):
        return ()
    words, is_titled = prose(text), bool(title_of(text))
    days = []
    for found in (_NAMED_UNDER_A_TITLE if is_titled else _NAMED).finditer(words):
        if not (is_titled and _starts_an_entry(words, found)) and (day := real_day(found[0])):
            days.append(NamedDay(day, found.start(), found.end(), _repeat(day, words, found)))
    return tuple(days)


def _starts_an_entry(text: str, named: re.Match[str]) -> bool:
    line_start = text.rfind("\n", max(named.start() - _REACH, 0), named.start()) + 1
    return line_start > 0 and bool(_ENTRY_LINE.fullmatch(text, line_start, named.end()))


def _repeat(day: str, text: str, named: re.Match[str]) -> Repeat | None:
    """`every …` belongs to the date before it. Obsidian puts its `🔁 every …` before the date."""
    after = text[named.end() : named.end() + _REACH].partition("\n")[0]
    before = text[max(named.start() - _REACH, 0) : named.start()].rpartition("\n")[2]
    every = re.search(_EVERY, _NAMED.split(after)[0])
    if not every and "🔁" in before:
        every = re.search(_EVERY, before.rpartition("🔁")[2])
    if not every:
        return None
    first = date.fromisoformat(day)
    return Repeat(
        first, int(every["step"] or 1), every["unit"].lower(), int(every["nth"] or first.day)
    )


def occurrences(repeat: Repeat, since: date) -> Iterator[date]:
    """The days on which a repeat falls, from `since` on."""
    first, step, unit, day_of_month = repeat
    if first >= since:
        yield first
    if unit in _DAYS_IN:
        days = step * _DAYS_IN[unit]
        passed = max((since - first).days - 1, 0) // days
        for ahead in range((passed + 1) * days, (date.max - first).days, days):
            yield first + timedelta(ahead)
        return
    months = step * _MONTHS_IN[unit]
    passed = max(_month_number(since) - _month_number(first) - 1, 0) // months
    for number in range(
        _month_number(first) + (passed + 1) * months, _month_number(date.max), months
    ):
        year, month = number // 12, number % 12 + 1
        day = date(year, month, min(day_of_month, days_in_month(year, month)))
        if day >= since:
            yield day


def _month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def moved_on(line: str, due: NamedDay, today: date) -> str:
    """A repeating line, with the next day that is after both its own and today."""
    assert due.repeat
    day = next(occurrences(due.repeat, max(due.repeat.first, today) + timedelta(1)))
    line = line[: due.start] + str(day) + line[due.end :]
    wanted = due.repeat.day_of_month
    if due.repeat.unit in _MONTHS_IN and day.day != wanted:
        every = re.compile(_EVERY).search(line, due.start) or re.search(_EVERY, line)
        if every and not every["nth"]:  # Without this, the short month's day would stay for good.
            ending = "st" if wanted == 31 else "th"
            return f"{line[: every.end()]} on the {wanted}{ending}{line[every.end() :]}"
    return line


def line_at(text: str, offset: int) -> str:
    """The line that holds this character."""
    end = text.find("\n", offset)
    return text[text.rfind("\n", 0, offset) + 1 : end if end >= 0 else len(text)]
