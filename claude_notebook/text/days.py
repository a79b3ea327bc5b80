"""The days that lines name, and how they repeat."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import takewhile
from typing import NamedTuple

from .dates import DATE, days_in_month, real_day
from .entries import ENTRY_LINE
from .markup import prose
from .strings import in_pieces
from .titles import title_of

# The look back comes after the year's first digit, which lets the search skip ahead to digits.
_NAMED = re.compile(DATE.replace("[12]", "[12](?<![A-Za-z0-9/._=-].)", 1))
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_WEEKDAY = rf"(?:{'|'.join(_WEEKDAYS)})\b"
_EVERY = (
    r"(?i)\bevery +(?:(?P<step>[1-9]\d{0,2}|other) +)?"
    rf"(?:(?P<unit>day|weekday|week|month|year)s?|{_WEEKDAY}(?! and|,))\b"
    r"(?: +on +the +(?P<nth>last|(?:[1-9]|[12]\d|3[01])(?:st|nd|rd|th))\b)?"
)
_LIKE_A_REPEAT = r"(?i)\b(?:every|daily|weekly|fortnightly|monthly|quarterly|yearly|annually)\b"
_LIKE_A_LIMIT = r"(?i)\b(?:except|for +\d+ +(?:day|week|month|year))"
_BIRTHDAY = re.compile(r"(?i)\S*(?: +\S+){0,4} +every year\b(?: +#\S+)*\W*")  # and not a sentence
_UNTIL = rf"(?i)\b(?:until|till) +({DATE})"
_MONTHS_IN = {"month": 1, "year": 12}
_DAYS_IN = {"day": 1, "weekday": 1, "week": 7}
_REACH = 200  # characters between a date and its `every`


class Repeat(NamedTuple):
    """`every 3 months on the 31st` has step 3, unit "month" and day_of_month 31."""

    first: date
    step: int
    unit: str
    day_of_month: int
    last: date = date.max  # as in `every week until 2027-03-01`


class NamedDay(NamedTuple):
    day: str
    start: int  # of the date, in the text
    end: int
    repeat: Repeat | None


def named_days(text: str) -> Sequence[NamedDay]:
    """The dates inside lines. One that starts an entry says when that was written instead."""
    if not (("1" in text or "2" in text) and _NAMED.search(text)):
        return []
    return _under_a_title(prose(text)) if title_of(text) else _with_no_title(prose(text))


@in_pieces
def _under_a_title(piece: str, offset: int) -> list[NamedDay]:
    dates = [found for found in _NAMED.finditer(piece) if _names_a_day(piece, found)]
    return _days(piece, offset, dates)


def _names_a_day(text: str, named: re.Match[str]) -> bool:
    """In a list of birthdays, even the date that starts a line does."""
    if not _starts_an_entry(text, named):
        return True
    return bool(_BIRTHDAY.fullmatch(_up_to_the_next_date(text, named)))


@in_pieces
def _with_no_title(piece: str, offset: int) -> list[NamedDay]:
    return _days(piece, offset, _NAMED.finditer(piece))


def _days(piece: str, offset: int, dates: Iterable[re.Match[str]]) -> list[NamedDay]:
    days = []
    last_of_repeat = range(0)  # where the `until` date of the repeat before would be
    for found in dates:
        if (day := real_day(found[0])) and found.start() not in last_of_repeat:
            repeat = _repeat(day, piece, found)
            days.append(NamedDay(day, offset + found.start(), offset + found.end(), repeat))
            if repeat and (until := re.search(_UNTIL, _rest_of_line(piece, found))):
                last_of_repeat = range(found.end() + until.start(1), found.end() + until.end(1))
    return days


def _rest_of_line(text: str, named: re.Match[str]) -> str:
    return text[named.end() : named.end() + _REACH].partition("\n")[0]


def _up_to_the_next_date(text: str, named: re.Match[str]) -> str:
    return _NAMED.split(_rest_of_line(text, named))[0]


def _starts_an_entry(text: str, named: re.Match[str]) -> bool:
    line_start = text.rfind("\n", max(named.start() - _REACH, 0), named.start()) + 1
    return line_start > 0 and bool(ENTRY_LINE.fullmatch(text, line_start, named.end()))


def _repeat(day: str, text: str, named: re.Match[str]) -> Repeat | None:
    """`every …` belongs to the date before it. Obsidian puts its `🔁 every …` before the date."""
    after = _rest_of_line(text, named)
    before = text[max(named.start() - _REACH, 0) : named.start()].rpartition("\n")[2]
    every = None
    if "every" in after.lower():
        every = re.search(_EVERY, _up_to_the_next_date(text, named))
    if not every and "🔁" in before:
        every = re.search(_EVERY, before.rpartition("🔁")[2])
    if not every:
        return None
    first = date.fromisoformat(day)
    if _has_a_finer_rule(every, first):
        return None
    step = 2 if (every["step"] or "").lower() == "other" else int(every["step"] or 1)
    day_of_month = first.day
    if nth := every["nth"]:
        day_of_month = 31 if nth.lower() == "last" else int(nth[:-2])
    repeat = Repeat(first, step, (every["unit"] or "week").lower(), day_of_month)
    if (until := re.search(_UNTIL, after)) and (last := real_day(until[1])):
        return repeat._replace(last=date.fromisoformat(last))
    return repeat


def _has_a_finer_rule(every: re.Match[str], first: date) -> bool:
    """As in `every month on the last Friday`. Better no repeat than one on the wrong days."""
    unit, rest = (every["unit"] or "week").lower(), every.string[every.end() :]
    if unit in _MONTHS_IN:
        return bool(re.match(rf"(?i)(?: +on +the(?: +\w+)?)? +{_WEEKDAY}", rest))
    if unit == "weekday":
        return every["step"] not in (None, "1")
    on_days = re.match(rf"(?i) +on +{_WEEKDAY}(?:(?:,| and) +{_WEEKDAY})?", rest)
    rule = every[0] + on_days[0] if on_days else every[0]
    return any(name != _WEEKDAYS[first.weekday()] for name in re.findall(_WEEKDAY, rule.lower()))


def repeats_otherwise(line: str) -> bool:
    """Whether a line with a day seems to mean a repeat that is not followed to the letter."""
    if not (days := named_days(line)):
        return False
    if any(day.repeat for day in days):
        return bool(re.search(_LIKE_A_LIMIT, line))
    return "🔁" in line or bool(re.search(_LIKE_A_REPEAT, line[days[0].end :]))


def occurrences(repeat: Repeat, since: date) -> Iterator[date]:
    """The days on which a repeat falls, from `since` on."""
    if repeat.first >= since:
        yield repeat.first
    later = _by_days(repeat, since) if repeat.unit in _DAYS_IN else _by_months(repeat, since)
    yield from takewhile(lambda day: day <= repeat.last, (day for day in later if day >= since))


def _by_days(repeat: Repeat, near: date) -> Iterator[date]:
    """The days after the first, starting shortly before `near`."""
    days = repeat.step * _DAYS_IN[repeat.unit]
    steps = max((near - repeat.first).days // days, 1)
    for ahead in range(steps * days, (date.max - repeat.first).days, days):
        day = repeat.first + timedelta(ahead)
        if repeat.unit != "weekday" or day.weekday() < 5:
            yield day


def _by_months(repeat: Repeat, near: date) -> Iterator[date]:
    months, first = repeat.step * _MONTHS_IN[repeat.unit], _month_number(repeat.first)
    steps = max((_month_number(near) - first) // months, 1)
    for number in range(first + steps * months, _month_number(date.max), months):
        year, month = number // 12, number % 12 + 1
        yield date(year, month, min(repeat.day_of_month, days_in_month(year, month)))


def _month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def moved_on(line: str, due: NamedDay, today: date) -> str:
    """A line, with its next day that is after both its own and today; "" if it has none."""
    if not due.repeat:
        return ""
    day = next(occurrences(due.repeat, max(due.repeat.first, today) + timedelta(1)), None)
    if not day:
        return ""
    line = line[: due.start] + str(day) + line[due.end :]
    wanted = due.repeat.day_of_month
    if due.repeat.unit in _MONTHS_IN and day.day != wanted:
        every = re.compile(_EVERY).search(line, due.start) or re.search(_EVERY, line)
        if every and not every["nth"]:  # Without this, the short month's day would stay for good.
            ending = "st" if wanted == 31 else "th"
            return f"{line[: every.end()]} on the {wanted}{ending}{line[every.end() :]}"
    return line
