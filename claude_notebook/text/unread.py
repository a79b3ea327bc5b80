"""Finds what looks like a day but is not read as one, so that it need not pass in silence.

Nothing here puts a line on a day. It is only named, so a false alarm costs a line of a reply.
"""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from .dates import ANY_TIME, WEEKDAY, date_words
from .strings import fold

_NUMBER = r"(?<![\w.,:/$£€#-])\d\d?"
# A pattern that starts with a digit, and only then looks behind, is far quicker to search.
_A_SMALL_NUMBER = r"\d(?:(?<!\w\d)\d?(?!\d)| ?[月월])"
_ENDS = r"(?![\w%/]|[.,:]\d)"
_ENGLISH_MONTH = r"(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}"
_WITH_NO_YEAR = (
    rf"(?P<day>{_NUMBER})(?:st|nd|rd|th|er|[.º])? (?:of |de )?(?P<name>[^\W\d]{{3,15}})\b",
    rf"\b(?P<name>{_ENGLISH_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?{_ENDS}",
    r"(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号號]",
)
# `1/23`, `23.1.` and `1/23/27`. Alone, the first two may be a fraction, a score or a version.
_NUMBERS = rf"({_NUMBER})(?:/(\d\d?)(/\d\d)?|\.(\d\d?)\.(?:\d\d)?){_ENDS}"
_BEFORE_A_DAY = rf"(?i)\b(?:due|deadline|{WEEKDAY})[:,.]? \Z"
_BEFORE_A_TODO_S_DAY = r"(?i)\b(?:by|on) \Z"
_AFTER_A_DAY = rf",? (?:at \d|(?:@ ?)?{ANY_TIME})"
_ALSO_VERBS = ("may", "march", "mar")  # unless they have a capital


class Unread(NamedTuple):
    typed: str
    days: tuple[str, ...] = ()  # that it could be, if it has a year: two for 05/01/2027
    days_of_any_year: tuple[str, ...] = ()  # if it has none, as "01-23"

    def days_between(self, first: str, last: str) -> list[str]:
        """Those that it could be."""
        years = range(int(first[:4]), int(last[:4]) + 1) if self.days_of_any_year else ()
        days = [f"{year:04}-{day}" for year in years for day in self.days_of_any_year]
        return sorted(day for day in (*self.days, *days) if first <= day <= last and _is_real(day))


def with_no_year(text: str, is_a_todo: bool) -> Iterator[Unread]:
    if not re.search(_A_SMALL_NUMBER, text):  # Few lines have one, and this is quick to see.
        return
    for pattern in _WITH_NO_YEAR:
        for found in re.finditer(pattern, text):
            parts = found.groupdict()
            month = int(parts["month"]) if "month" in parts else _month(parts["name"])
            if days := _of_any_year((month, int(parts["day"]))):
                yield Unread(found[0], (), days)
    for found in re.finditer(_NUMBERS, text):
        one, other = int(found[1]), int(found[2] or found[4])
        days = _of_any_year((other, one), (one, other)) if found[2] else _of_any_year((other, one))
        if days and (found[3] or _stands_as_a_day(found, is_a_todo)):
            yield Unread(found[0], (), days)


def _stands_as_a_day(numbers: re.Match[str], is_a_todo: bool) -> bool:
    before = numbers.string[max(numbers.start() - 13, 0) : numbers.start()]
    after = numbers.string[numbers.end() : numbers.end() + 2]
    return bool(
        re.search(_BEFORE_A_DAY, before)
        or (is_a_todo and re.search(_BEFORE_A_TODO_S_DAY, before))
        or (before.endswith(" on ") and not re.match(r" \w", after))  # but `on 1/2 tablet`
        or re.compile(_AFTER_A_DAY).match(numbers.string, numbers.end())
    )


def _of_any_year(*months_and_days: tuple[int, int]) -> tuple[str, ...]:
    days = {f"{month:02}-{day:02}" for month, day in months_and_days if month}
    return tuple(sorted(day for day in days if _is_real(f"2000-{day}")))


def _is_real(day: str) -> bool:
    with suppress(ValueError):
        return bool(date.fromisoformat(day))
    return False


def _month(name: str) -> int:
    return 0 if name in _ALSO_VERBS else _months().get(fold(name), 0)


@functools.cache
def _months() -> dict[str, int]:
    """Short names only in English, since other languages' are often words: `3 set`, `10 out`."""
    languages = date_words()
    tables = [*(words["months"] for words in languages.values()), languages["en"]["short months"]]
    return {"sept": 9} | {fold(name): month for table in tables for name, month in table.items()}
