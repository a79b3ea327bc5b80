"""Dates as other apps and their users spell them, turned into the notebook's spelling."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple

Order = Literal["day first", "month first", "unknown"]

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_YEAR = r"(?P<year>[12]\d{3})"
YEAR = re.compile(_YEAR)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?)"
_TIME = r"(?P<hour>(?P<late>1[3-9]|2\d)|\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)?"
_HALF_DAY = r"(?(late)|(?:\s*(?P<half>[ap])\.?m\b\.?)?)"
# Neither the end of "10:15-11:00" nor the words of "10:15 +1000 steps" are a zone.
_OFFSET = r"(?:\+|(?<!\s\d\d:\d\d)-)(?:0\d|1[0-4]):?[0-5]\d"
_ZONE = rf"(?P<zone>\s?(?:(?:UTC|GMT)?{_OFFSET}|Z|UTC|GMT)(?![-+\w]| (?-i:[a-z])))"
_CLOCK = rf"(?:,?\s+{_WEEKDAY})?(?:(?:T|_|,?\s+(?:at\s+|-\s+)?){_TIME}{_HALF_DAY}{_ZONE}?)?"
_SPELLINGS = [
    re.compile(rf"(?<![^\W_])(?:{_WEEKDAY},?\s+)?{day}(?!\d){_CLOCK}", re.IGNORECASE)
    for day in (
        rf"{_YEAR}(?P<mark>[-/._ ])(?P<month>\d\d?)(?P=mark){_DAY}",  # 2022-02-03
        rf"{_YEAR}\s?[年년]\s?(?P<month>\d\d?)\s?[月월]\s?{_DAY}\s?[日일]",  # 2022年2月3日
        rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",  # 2022-Feb-03
        rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",  # February 3rd, 2022
        rf"{_DAY}\.?[- ](?:of )?{_MONTH},?[- ]{_YEAR}",  # 3 February 2022
        rf"(?P<first>\d\d?)(?P<mark>[-/._])(?P<second>\d\d?)(?P=mark){_YEAR}",  # 03.02.2022
    )
]
# 20220203, 202202031015 and 20220203T101500, and 2022-02-03-10-15-00 since names cannot hold ":".
_PACKED = [
    re.compile(
        r"(?<![^\W_])(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
        r"(?:[-T_]?(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d)(?:[0-5]\d)?)?(?![\da-f]*\d)"
    ),
    re.compile(
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)"
        r"[-T_ ](?P<hour>[01]\d|2[0-3])[-_.]?(?P<minute>[0-5]\d)[-_.]?[0-5]\d(?!\d)"
    ),
]
_FOLDERS = re.compile(rf"(?:^|/){_YEAR}/(?P<month>\d\d?)(?:[- ][^\W\d]+)?[-/](?P<day>\d\d?)(?:/|$)")


class Spelled(NamedTuple):
    """A date as it was found in a text."""

    found: re.Match[str]

    @property
    def end(self) -> int:
        return self.found.end()

    @property
    def has_time(self) -> bool:
        return bool(self.found.groupdict().get("hour"))

    def read(self, order: Order = "unknown") -> str:
        """The date, or "" if it could be two days or the calendar has no such day."""
        if order != "unknown":
            return _spell(self.found.groupdict(), order)
        readings = {self.read("day first"), self.read("month first")} - {""}
        return readings.pop() if len(readings) == 1 else ""

    @property
    def problem(self) -> str:
        """Why it cannot be read."""
        if self.read("day first") and self.read("month first"):
            return f"{self.found[0]} could have the day or the month first"
        return f"{self.found[0]} is not a date"


def at_start(text: str) -> Spelled | None:
    for spelling in _SPELLINGS:
        if found := spelling.match(text):
            return Spelled(found)
    return None


def at_end(text: str) -> Spelled | None:
    spelled = _search(_SPELLINGS, text[:200])
    return spelled if spelled and not text[spelled.end :].strip(" *_])") else None


def in_field(value: str) -> Spelled | None:
    """The date in a field that is meant to hold one, such as "[[2022-02-03]]"."""
    return _search([*_SPELLINGS, *_PACKED], value[:200])


def in_path(folders: Sequence[str], stem: str) -> Spelled | None:
    """The date in a file's name, or else in those of the folders that it is in."""
    return (
        _search([*_PACKED, *_SPELLINGS], stem)
        or _search([_FOLDERS], "/".join([*folders[-3:], stem]))
        or at_start(folders[-1] if folders and stem == "index" else "")
    )


def order_of(dates: Iterable[Spelled]) -> Order:
    """Which comes first in a file's dates. One such as 25.12.2021 settles it for all."""
    orders: set[Order] = {"day first", "month first"}
    for spelled in dates:
        possible = {order for order in orders if spelled.read(order)}
        if not possible and spelled.read():
            return "unknown"  # The file has both.
        orders = possible or orders
    return orders.pop() if len(orders) == 1 else "unknown"


def from_timestamp(seconds: float) -> str:
    return local(_EPOCH + timedelta(seconds=seconds))


def to_timestamp(iso: str | None) -> float:
    """Of a time that an app wrote in UTC, or 0 if it wrote none."""
    if not iso:
        return 0
    moment = datetime.fromisoformat(iso)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def local(moment: datetime, zone: tzinfo | None = None) -> str:
    """What a clock showed at that moment, in `zone` or on this computer."""
    if moment.tzinfo:
        # Windows cannot tell the local time of a moment before 1970.
        zone = zone or max(moment, _EPOCH + timedelta(days=2)).astimezone().tzinfo
        moment = moment.astimezone(zone)
    if not 1000 <= moment.year <= 2999:
        raise ValueError(f"a notebook has no year {moment.year}")
    return f"{moment:%Y-%m-%d %H:%M}"


def _search(spellings: list[re.Pattern[str]], text: str) -> Spelled | None:
    for spelling in spellings:
        if found := spelling.search(text):
            return Spelled(found)
    return None


def _spell(fields: dict[str, str], order: Order) -> str:
    if "first" not in fields:
        day, month = fields["day"], fields["month"]
    elif order == "day first":
        day, month = fields["first"], fields["second"]
    else:
        month, day = fields["first"], fields["second"]
    try:
        number = int(month) if month.isdigit() else MONTHS.index(month[:3].title()) + 1
        when = date(int(fields["year"]), number, int(day))
        return local(_moment(when, fields)) if fields.get("hour") else when.isoformat()
    except ValueError:
        return ""


def _moment(day: date, fields: dict[str, str]) -> datetime:
    hour = int(fields["hour"])
    if half := fields.get("half"):
        hour = hour % 12 + (12 if half in "pP" else 0)
    zone = _zone(fields["zone"]) if fields.get("zone") else None
    return datetime(day.year, day.month, day.day, hour, int(fields["minute"]), tzinfo=zone)


def _zone(name: str) -> tzinfo:
    found = re.search(r"([-+])(\d\d):?(\d\d)", name)
    if not found:
        return UTC
    offset = timedelta(hours=int(found[2]), minutes=int(found[3]))
    return timezone(-offset if found[1] == "-" else offset)
