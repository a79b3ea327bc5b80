"""The one reader of dates, for the file, import and queries. A day is given as "2026-01-05"."""

import functools
import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from ..errors import NotebookError
from .markup import MAX_TAG, blanked
from .strings import check_text, fold

YEAR = re.compile(r"[12]\d\d\d")
_ENGLISH_MONTH = r"(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}"
_MODERN_YEAR = r"(?:19|20)\d\d"
_SPELLINGS = (
    r"[12]\d{3}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d)",  # 2026.1.5 may be a version.
    r"[12]\d{3} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일号號]",  # 2027年1月15日
    r"[12]\d{3}\. \d\d?\. \d\d?\.?",  # 2027. 1. 15.
    rf"\d\d?(?:\. ?\d\d?\. ?|/\d\d?/|-\d\d?-){_MODERN_YEAR}",  # 15.01.2027, 23/01/2027
    # 15 January 2027, 15. Jan. 2027, 15 de enero de 2027
    r"\d\d?(?:st|nd|rd|th|er|[.º])?(?: |-)(?:of |de )?[^\s\d.,-]{3,15}\.?,?(?: |-)(?:de )?"
    + _MODERN_YEAR,
    rf"{_ENGLISH_MONTH}\.? \d\d?(?:st|nd|rd|th)?,? {_MODERN_YEAR}",  # Jan 15, 2027
    # 2027-Jan-15, Jan-15-2027
    rf"{_MODERN_YEAR}-{_ENGLISH_MONTH}-\d\d?|{_ENGLISH_MONTH}-\d\d?-{_MODERN_YEAR}",
)
# A space in those may also be one of the no-break spaces that macOS and word processors type.
DATE = f"(?:{'|'.join(_SPELLINGS)})".replace(" ", r"[ \xa0\u202f]")
DATE_ENDS = r"(?:(?<=[日일号號])|(?![\d_a-zA-SU-Z]|[-/.]\d|/\w))"  # and is no part of a file's name

SPACE = r"[ \t\xa0\u202f]"  # Also the no-break spaces that macOS types.
_MINUTES = r":[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_CLOCK = rf"(?:[01]?\d|2[0-3]){_MINUTES}"
_HALF_DAY = rf"{SPACE}?(?:[AP]\.?M|[ap]\.?m)\b\.?"
_CLOCK_AS_TYPED = rf"(?:(?:0?\d|1[0-2]){_MINUTES}{_HALF_DAY}|{_CLOCK})"
TIME = rf"(?:T{_CLOCK}(?:Z|[-+]\d\d:?\d\d)?|,?{SPACE}+{_CLOCK_AS_TYPED})"  # right after a date
ANY_TIME = rf"(?<![\d:.])(?:{_CLOCK_AS_TYPED}|(?:0?\d|1[0-2])(?:\.[0-5]\d)?{_HALF_DAY})"
# `7-9pm` and `7:00-9:00 PM` say only at their end which half of the day they are in.
_HOURS = rf"(?<![\d:.-])(?:0?\d|1[0-2])(?:[:.][0-5]\d)?(?= ?(?:[-–—]|to ) ?{ANY_TIME}(?<=[mM.]))"
TIME_OR_HOURS = rf"(?:(?:{_HOURS}|{ANY_TIME})(?: ?(?:[-–—]|to ) ?{ANY_TIME})?|\b(?i:noon|midday)\b)"
BEFORE_A_TIME = rf"(?:T|,?{SPACE}+(?:at |@ ?)?)"  # and after its day
WEEKDAY = r"(?i:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?i:days?)?\b"
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

_TO = "to|until|till?|through|bis(?: zum)?|au|à|al?|hasta(?: el)?|até|tot|t/m|do|до|по"
_SPAN_MARK = rf"(?: *(?:[-–—/~〜～至到]|\.\.\.?|から|부터) *| +(?i:{_TO}) +)"
_UP_TO = rf"(?:{TIME}| {ANY_TIME})?{_SPAN_MARK}(?:{WEEKDAY},? )?"
_IN_A_LINE = rf"(?<![A-Za-z0-9/._=-])({DATE})(?:{_UP_TO}({DATE}))?{DATE_ENDS}"
# A span that gives its month or year only once: `15-17 January 2027`, `Jan 30 - Feb 2, 2027`
_NTH = r"\d\d?(?:st|nd|rd|th|er|[.º])?"
_SHORT_SPAN = (
    rf"(?<![\w/.:,$£€#-])({_NTH}(?: [^\W\d]{{3,15}}\.?)?|{_ENGLISH_MONTH}\.? {_NTH})"
    rf"(?!/){_SPAN_MARK}(?:{WEEKDAY},? )?((?!\d{{4}}){DATE}|{_NTH},? {_MODERN_YEAR}){DATE_ENDS}"
)
# Every such span has a year that follows no hyphen or digit, and that is quick to look for.
_A_YEAR_AFTER_WORDS = r"[12](?<=[^-\d].)\d{3}"
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}


class TypedDate(NamedTuple):
    """A date as it stands in a text."""

    start: int
    end: int
    could_be: tuple[str, ...]  # two days for 05/01/2027, and otherwise one
    ends_a_span: bool = False  # which the date before it begins

    @property
    def day(self) -> str:
        """ "" if it is unclear."""
        return self.could_be[0] if len(self.could_be) == 1 else ""


def this_minute() -> str:
    """As the date of a note."""
    return time.strftime("%Y-%m-%d %H:%M")


def as_a_moment(date: str) -> str:
    """For sorting: a day with no time comes after all that day's times."""
    return date if ":" in date else f"{date} 24:00"


def find_dates(text: str) -> list[TypedDate]:
    """In their order. One that is no day of the calendar, as 2027-02-30, could be none."""
    if not YEAR.search(text):
        return []
    spans = list(_short_spans(text)) if re.search(_A_YEAR_AFTER_WORDS, text) else []
    rest = blanked(text, [(typed.start, typed.end) for typed in spans])
    return sorted([*spans, *_whole_dates(rest)])


def _whole_dates(text: str) -> Iterator[TypedDate]:
    at = 0
    while YEAR.search(text, at) and (found := re.compile(_IN_A_LINE).search(text, at)):
        first = TypedDate(*found.span(1), days_meant(found[1]))
        if first.could_be or _is_meant_as_a_date(found[1]):
            yield first
        if not first.could_be:
            at = found.start() + 1
            continue
        if found[2] and ((days := days_meant(found[2])) or _is_meant_as_a_date(found[2])):
            yield TypedDate(*found.span(2), days, len(days) == 1 and "" < first.day < days[0])
        at = found.end()


def _is_meant_as_a_date(spelled: str) -> bool:
    """`31 June 2027` is, but `15 apples 2027` and `2027-45-99` are not."""
    *others, _ = sorted(_numbers_in(spelled))
    month = others[0] if others[1:] else _month_in(spelled)
    return 1 <= month <= 12 and 1 <= others[-1] <= 31


def _short_spans(text: str) -> Iterator[TypedDate]:
    for found in re.finditer(_SHORT_SPAN, text):
        first, last = found.groups()
        if re.fullmatch(DATE, last):
            ends = days_meant(last)
        else:  # `Jan 15-17, 2027`
            day, year = _numbers_in(last)
            ends = _real_days([(year, _month_in(first), day)])
        if len(ends) != 1:
            continue
        end = date.fromisoformat(ends[0])
        month = _month_in(first) if re.search(r"[^\W\d]{3}", first) else end.month
        starts = _real_days([(end.year - (month > end.month), month, _numbers_in(first)[0])])
        if starts and starts < ends:
            yield TypedDate(*found.span(1), starts)
            yield TypedDate(*found.span(2), ends, ends_a_span=True)


def weekday_before(text: str, typed: TypedDate) -> re.Match[str] | None:
    """The name of a weekday right before a date, as its first group. It may be the wrong one."""
    return re.compile(rf"\b({WEEKDAY})\.?,?{SPACE}\Z").search(
        text, max(typed.start - 13, 0), typed.start
    )


def is_weekday_of(name: str, day: str) -> bool:
    return WEEKDAYS[date.fromisoformat(day).weekday()] == name[:3].lower()


@functools.lru_cache(maxsize=16384)
def days_meant(spelled: str) -> tuple[str, ...]:
    """Each day of the calendar that a match of DATE can be read as."""
    numbers = _numbers_in(spelled)
    if len(numbers) == 2:
        day, year = sorted(numbers)
        readings = [(year, _month_in(spelled), day)]
    elif numbers[0] > 999:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        one, other, year = numbers
        readings = [(year, other, one)]
        if "." not in spelled:  # With dots, the day comes first in every country.
            readings.append((year, one, other))
    return _real_days(readings)


def _numbers_in(spelled: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", spelled)]


def _month_in(spelled: str) -> int:
    """By its name, which is longer than any "th" or "de" beside it; 0 if there is none."""
    name = max(re.findall(r"[^\s\d.,-]+", spelled), key=len, default="")
    return _months().get(fold(name), 0)


def _real_days(readings: list[tuple[int, int, int]]) -> tuple[str, ...]:
    """Of these years, months and days, those that the calendar has."""
    days = set()
    for reading in readings:
        with suppress(ValueError):
            days.add(str(date(*reading)))
    return tuple(sorted(days))


def read_date(day: str, clock: str | None = None) -> str:
    """Matches of DATE and TIME as "2026-01-05 09:30"; "" unless that is just one real day."""
    days = days_meant(day)
    if len(days) != 1:
        return ""
    return f"{days[0]} {read_time(clock)}" if clock else days[0]


@functools.lru_cache(maxsize=2048)
def read_time(spelled: str) -> str:
    """ "21:30" for "9:30 PM". Seconds and zones are not used."""
    hour, minute, *_ = map(int, [*re.findall(r"\d+", spelled), "0"])
    if half := re.search("[ap]", spelled.lower()):
        hour = hour % 12 + (12 if half[0] == "p" else 0)
    return f"{hour:02}:{minute:02}"


def time_in(text: str) -> str:
    """The first time that a text names, as "19:00"; "" if it names none."""
    if not (found := re.search(TIME_OR_HOURS, text)):
        return ""
    if found[0].isalpha():
        return "12:00"
    start, *ends = re.split(r" ?(?:[-–—]|to ) ?", found[0])
    if ends and re.search(_HALF_DAY, ends[0]) and re.fullmatch(r"(?:\d|1[0-2])(?:\D\d\d)?", start):
        in_the_afternoon = read_time(f"{start} pm")
        return in_the_afternoon if in_the_afternoon <= read_time(ends[0]) else read_time(start)
    return read_time(start)


@functools.cache
def date_words() -> dict[str, Any]:
    """For each language, its words for months, weekdays, and days such as "yesterday"."""
    import pkgutil

    return dict(json.loads(pkgutil.get_data(__name__, "date_words.json") or b"")["locales"])


@functools.cache
def _months() -> dict[str, int]:
    """Where two languages spell different months alike, English wins, and then the full name."""
    months = {"sept": 9}
    for kind in ("short months", "months"):
        for words in reversed(date_words().values()):
            months |= {fold(name).rstrip("."): month for name, month in words[kind].items()}
    return months


def names_its_weekday(word: str, day: str) -> bool:
    """In any language, in full or in short."""
    number = date.fromisoformat(day).weekday()
    names = (name for words in date_words().values() for name in words["weekdays"][number])
    return fold(word) in {fold(name).rstrip(".") for name in names}


def with_weekday(day: str) -> str:
    return f"{date.fromisoformat(day):%a} {day}"


# Periods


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


class When(NamedTuple):
    day: date
    time: str = ""  # such as "15:30"


def read_when(typed: str) -> When | None:
    """The day and any time that an argument names, as `2026-01-05` or `yesterday 6pm` do."""
    typed = " ".join(typed.split())
    with suppress(ValueError, OverflowError, OSError):
        if (moment := datetime.fromisoformat(typed)).tzinfo:  # It is told by this computer's clock.
            return When(moment.astimezone().date(), f"{moment.astimezone():%H:%M}")
    word = f"(?i:{'|'.join(_DAYS_FROM_TODAY)})"
    if not (
        found := re.fullmatch(rf"(?:({word})|({DATE}))(?:{BEFORE_A_TIME}({ANY_TIME}))?", typed)
    ):
        return None
    clock = read_time(found[3]) if found[3] else ""
    if found[1]:
        return When(date.today() + timedelta(_DAYS_FROM_TODAY[found[1].casefold()]), clock)
    return When(date.fromisoformat(day), clock) if (day := read_date(found[2])) else None


def days_in_month(year: int, month: int) -> int:
    return 31 if month == 12 else (date(year, month + 1, 1) - timedelta(1)).day


def span(year: int, month: int = 0, day: int = 0) -> Filter:
    """A year, a month or a day."""
    first = date(year, month or 1, day or 1)
    return Filter(first, date(year, month or 12, day or days_in_month(year, month or 12)))


def _period(name: str, value: str) -> Filter:
    if (when := read_when(value)) and not when.time:
        return Filter(when.day, when.day)
    value = value.strip()
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}(?:[-/](?:0?[1-9]|[1-3]\d)){0,2}", value):
            return span(*map(int, re.split("[-/]", value)))
    raise NotebookError(
        f"{name}={value[:40]!r} is not a date. Use 2026, 2026-01, 2026-01-05, today, yesterday or "
        f"tomorrow. Today is {date.today():%A %Y-%m-%d}."
    )
