"""What import adds to the date reader: time zones, file names, and day or month first."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from ...text.dates import DATE, TIME, days_meant, read_time

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MONTH, _DAY = slice(5, 7), slice(8, 10)  # of "2027-01-05"
_WEEKDAY = r"(?i:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?"
# Neither the end of "10:15-11:00" nor the words of "10:15 +1000 steps" are a zone.
_OFFSET = r"(?:\+|(?<!\s\d\d:\d\d)-)(?:0\d|1[0-4]):?[0-5]\d"
_ZONE = rf"\s?(?:(?:UTC|GMT)?{_OFFSET}|Z|UTC|GMT)(?![-+\w]| [a-z])"
_IN_A_TEXT = re.compile(
    rf"(?<![^\W_])(?:{_WEEKDAY},?\s+)?(?P<day>{DATE})(?!\d)(?:,?\s+{_WEEKDAY})?"
    rf"(?:(?:,? at| -)?(?P<time>{TIME}(?:{_ZONE})?))?"
)
_YEAR = r"(?<![^\W_])(?P<year>(?:19|20)\d\d)"
_CLOCK = r"(?P<hour>[01]\d|2[0-3])[-_.:]?(?P<minute>[0-5]\d)"
# 20220203T1015 and 2022_02_03-10-15-00, since a name cannot hold ":"
_IN_A_NAME = (
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:[-T_]?{_CLOCK}(?:[0-5]\d)?)?(?![\da-f]*\d)",
    rf"{_YEAR}([-._ ])(?P<month>\d\d?)\2(?P<day>\d\d?)(?:[-T_ ]{_CLOCK}[-_.:]?[0-5]\d)?(?!\d)",
)
_IN_FOLDERS = rf"/{_YEAR}/(?P<month>\d\d?)(?:[- ][^\W\d]+)?[-/](?P<day>\d\d?)/"


class SourceDate(NamedTuple):
    typed: str  # with any weekday and time
    days: tuple[str, ...]  # that it could be: two for 05/01/2027, and none for 2027-02-30
    time: str = ""  # as it is typed, with any zone

    def read(self) -> str:
        """In the notebook's spelling and this computer's zone; "" unless it is just one day."""
        if len(self.days) != 1:
            return ""
        date = f"{self.days[0]} {read_time(self.time)}" if self.time else self.days[0]
        if zone := re.search(r"([-+](?:[01]\d|2[0-3]):?[0-5]\d)$|Z$|UTC$|GMT$", self.time):
            with suppress(ValueError):  # At the calendar's very ends, it stays as it is.
                return local(to_seconds(date + (zone[1] or "")))
        return date

    @property
    def problem(self) -> str:
        why = "could have the day or the month first" if self.days else "is not a date"
        return f"{self.typed} {why}"


def at_start(text: str) -> SourceDate | None:
    return _from(_IN_A_TEXT.match(text))


def anywhere(text: str) -> SourceDate | None:
    return _from(_IN_A_TEXT.search(text[:200]))


def _from(found: re.Match[str] | None) -> SourceDate | None:
    if not found:
        return None
    date = SourceDate(found[0], days_meant(found["day"]), found["time"] or "")
    is_only_words = not date.days and re.search(r"[^\W\d]", found["day"])  # "10 ideas 2022"
    return None if is_only_words else date


def in_name(name: str, patterns: Sequence[str] = _IN_A_NAME) -> SourceDate | None:
    for pattern in patterns:
        if found := re.search(pattern, name):
            parts = found.groupdict()
            time = "{hour}:{minute}".format_map(parts) if parts.get("hour") else ""
            return SourceDate(found[0], days_meant("{year}-{month}-{day}".format_map(parts)), time)
    return None


def in_path(folders: Sequence[str], stem: str) -> SourceDate | None:
    """The date in a file's name, or else in those of the folders that it is in."""
    return (
        in_name(stem)
        or anywhere(stem.replace("_", "-"))
        or in_name("/".join(["", *folders[-3:], stem, ""]), [_IN_FOLDERS])
        or at_start(folders[-1] if folders and stem == "index" else "")
    )


def settled(dates: dict[int, SourceDate]) -> dict[int, SourceDate]:
    """A file's dates, by line. 23/01/2027 tells that the day comes first in 05/01/2027 too."""
    fitting = []
    for part in (_DAY, _MONTH):
        reading = {line: _read_with(part, date) for line, date in dates.items()}
        if all(reading[line].days for line, date in dates.items() if date.days):
            fitting.append(reading)
    return fitting[0] if len(fitting) == 1 else dates


def _read_with(part: slice, date: SourceDate) -> SourceDate:
    """The date as it is if this part of it comes first."""
    if not (first := re.match(r"\D*(\d\d?)[-/]\d", date.typed)):
        return date
    return date._replace(days=tuple(day for day in date.days if int(day[part]) == int(first[1])))


def to_seconds(iso: str | None) -> float:
    """Since 1970, of a time that is in UTC unless it says otherwise; 0 if there is none."""
    moment = datetime.fromisoformat(iso) if iso else _EPOCH
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def local(seconds: float, zone: tzinfo | None = None) -> str:
    """What a clock showed at that moment, in `zone` or on this computer."""
    moment = _EPOCH + timedelta(seconds=seconds)
    # Windows cannot tell the local time of a moment before 1970.
    moment = moment.astimezone(zone or max(moment, _EPOCH + timedelta(2)).astimezone().tzinfo)
    if not 1000 <= moment.year <= 2999:
        raise ValueError(f"a notebook has no year {moment.year}")
    return f"{moment:%Y-%m-%d %H:%M}"
