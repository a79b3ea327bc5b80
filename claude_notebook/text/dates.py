"""Days, as "2026-01-05", and the periods that `since` and `until` name."""

import functools
import re
from datetime import date, timedelta
from typing import NamedTuple

from ..errors import NotebookError
from .markup import MAX_TAG
from .strings import check_text, fold

# A year-first date within text. With dots it needs both digits, or 2026.1.5 would be no version.
DATE = r"[12]\d{3}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d)(?![\d_a-zA-SU-Z]|[-/.]\d|/\w)"
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}


class Filter(NamedTuple):
    since: date | None = None
    until: date | None = None
    tag: str = ""

    @classmethod
    def of(cls, since: str = "", until: str = "", tag: str = "") -> "Filter":
        first = _period("since", since).since if since.strip() else None
        last = _period("until", until).until if until.strip() else None
        if first and last and first > last:
            raise NotebookError(f"since ({first}) is after until ({last}). Swap them.")
        check_text("tag", tag, MAX_TAG)
        return cls(first, last, fold(tag).removeprefix("#"))

    @property
    def is_set(self) -> bool:
        return self.has_period or bool(self.tag)

    @property
    def has_period(self) -> bool:
        return bool(self.since or self.until)

    @property
    def first_day(self) -> str:
        """A note with no day at all is in no period."""
        return str(self.since or date.min) if self.has_period else ""

    @property
    def last_day(self) -> str:
        return str(self.until or date.max)

    def admits_day(self, day: str) -> bool:
        return self.first_day <= day <= self.last_day

    def admits_tags(self, tags: set[str]) -> bool:
        """`home` also admits `home/kitchen`."""
        return not self.tag or any(f"{tag}/".startswith(f"{self.tag}/") for tag in tags)


@functools.lru_cache(maxsize=16384)
def real_day(typed: str) -> str:
    """ "2026-01-05" for "2026/1/5", or "" if the calendar has no such day."""
    try:
        return str(date(*map(int, re.split("[-/.]", typed))))
    except ValueError:
        return ""


def relative_day(word: str) -> date | None:
    """The day that "yesterday", "today" or "tomorrow" is."""
    days = _DAYS_FROM_TODAY.get(word.strip().lower())
    return None if days is None else date.today() + timedelta(days)


def days_in_month(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - timedelta(1)).day


def span(year: int, month: int = 0, day: int = 0) -> Filter:
    """A year, a month or a day."""
    first = date(year, month or 1, day or 1)
    return Filter(first, date(year, month or 12, day or days_in_month(year, month or 12)))


def _period(name: str, value: str) -> Filter:
    if day := relative_day(value):
        return Filter(day, day)
    value = value.strip()
    try:
        if re.fullmatch(r"\d{4}(?:[-/](?:0?[1-9]|[1-3]\d)){0,2}", value):
            return span(*map(int, re.split("[-/]", value)))
    except ValueError:
        pass
    raise NotebookError(
        f"{name}={value[:40]!r} is not a date. Use 2026, 2026-01, 2026-01-05, today, yesterday or "
        f"tomorrow. Today is {date.today():%A %Y-%m-%d}."
    )
