"""Stretches of days: the `since` and `until` of a filter."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from .errors import NotebookError
from .notes import Note, check_text, day_of, name_key


class Filter(NamedTuple):
    since: date | None = None
    until: date | None = None
    tag: str = ""

    @classmethod
    def of(cls, since: str = "", until: str = "", tag: str = "") -> "Filter":
        first = _period("since", since)[0] if since.strip() else None
        last = _period("until", until)[1] if until.strip() else None
        if first and last and first > last:
            raise NotebookError(f"since ({first}) is after until ({last}). Swap them.")
        check_text("tag", tag, 200)
        return cls(first, last, name_key(tag).removeprefix("#"))

    @property
    def days(self) -> tuple[int, int]:
        """The inclusive bounds on `Note.day`. Day 0, no date at all, is in no range."""
        first = day_of(str(self.since)) if self.since else int(bool(self.until))
        return first, day_of(str(self.until or date.max))

    def admits(self, note: Note) -> bool:
        first, last = self.days
        return first <= note.day <= last and (not self.tag or self.tag in note.tags)


def span(year: int, month: int = 0, day: int = 0) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    first = date(year, month or 1, day or 1)
    return first, date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])


def _period(name: str, value: str) -> tuple[date, date]:
    value = value.strip().lower()
    if value in ("today", "yesterday"):
        day = date.today() - timedelta(days=value == "yesterday")
        return day, day
    try:
        if re.fullmatch(r"\d{4}(?:[-/](?:0?[1-9]|[1-3]\d)){0,2}", value):
            return span(*map(int, re.split("[-/]", value)))
    except ValueError:
        pass
    raise NotebookError(
        f"{name}={value[:40]!r} is not a date. Use 2026, 2026-01, 2026-01-05, today or yesterday."
    )
