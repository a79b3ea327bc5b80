"""Finds the time that a query names: `5 March`, `2026-03`, `ayer`, `上周`."""

import functools
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from ..text.dates import span
from ..text.strings import UNSPACED, fold
from .characters import simplify
from .passages import day_number
from .words import RUN, pairs

_DAY = r"(?<![\d:])\d\d?(?![\d:])"
_YEAR = r"(?:19|20)\d\d(?!\d)"
_OF = r"(?:(?:of|del?|năm) )?"  # 5th of March, 5 de marzo de 2026
_NUMERIC = re.compile(rf"(?<![\da-z-])({_YEAR})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?![\da-z-])")
_BEFORE_MONTH = re.compile(
    rf"(?:(?P<day>{_DAY})(?:st|nd|rd|th|er|[.o])? ?{_OF}|(?P<year>{_YEAR}) ?[年년.]? ?)$"
)
_AFTER_MONTH = re.compile(
    rf"\.? ?(?P<day>{_DAY})?(?:st|nd|rd|th|[日号號일])?,? ?{_OF}(?P<year>{_YEAR})?"
)
_AFTER_IN = re.compile(r"\b(?:in|im|i(?! may)|en|em|în|w|v|в|у) \w+$")
_IN_A_WORD = re.compile(rf"[^\W\d{UNSPACED}]{{2}}|\d\d")  # matches across what is no word's edge
# After "in", these languages end a month's name in a way that the CLDR lacks: в марте, w marcu.
_ENDING_AFTER_IN = {"ru": "е", "uk": "і", "pl": "u", "cs": "u", "el": ""}


# The CLDR lacks these, which would otherwise be taken for their last word.
_TWO_DAYS_OFF = {"day before yesterday": ("day", -2), "day after tomorrow": ("day", 2)}


class Period(NamedTuple):
    """Inclusive days, such as 20260105. With no year, as in 105, they stand for any."""

    first: int
    last: int

    @property
    def is_yearly(self) -> bool:
        return self.last < 10000

    @property
    def is_short(self) -> bool:
        """A week or less."""
        if self.is_yearly:
            return False
        first, last = (date.fromisoformat(str(day)) for day in self)
        return last - first < timedelta(7)

    def holds(self, day: int) -> bool:
        return self.first <= (day % 10000 if self.is_yearly else day) <= self.last


class When(NamedTuple):
    said: str  # the words that name the time
    periods: list[Period]  # from the widest to the time itself
    is_relative: bool = False  # as `yesterday` is, which meant another day in an old note

    def nearness(self, day: int) -> int:
        return sum(period.holds(day) for period in self.periods)

    def exactly(self) -> "When":
        """Without the time around it. A day with no year is still that day of any year."""
        asked = self.periods[-1]
        if asked.first != asked.last:
            return self
        days = [period for period in self.periods if period.first == period.last]
        return self._replace(periods=days)


class _Name(NamedTuple):
    language: str
    unit: str  # "day", "week", "month" or "year"; "" for the name of a month
    number: int  # the distance from today, or the month
    doubtful: bool = False  # as "may", "mar" and "set" are, being words too


def named_time(query: str, languages: set[str], today: date) -> When | None:
    """`languages` are those that the query may be in; with none, it may be in any."""
    text = fold(query)
    names = list(_names_in(text, languages))
    with suppress(ValueError, OverflowError):  # There is no such day.
        for name, found in names:
            if not name.unit and (when := _written_date(name, found, today)):
                return when
        if numeric := _NUMERIC.search(text):
            return When(numeric[0], _around(*(int(part or 0) for part in numeric.groups())))
        for name, found in names:
            if name.unit:
                return When(found[0], [_relative(name, today)], is_relative=True)
    return None


def _names_in(text: str, languages: set[str]) -> Iterator[tuple[_Name, re.Match[str]]]:
    """The longest first: `十一月` is not `一月`."""
    starts = _spellings_by_start().keys() & set(pairs(text))
    spellings = [each for start in starts for each in _spellings_by_start()[start] if each in text]
    for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling)):
        for found in re.finditer(re.escape(spelling), text):
            if _is_inside_a_word(text, found.start()) or _is_inside_a_word(text, found.end()):
                continue
            for name in _names()[spelling]:
                if name.language in languages or not languages or not spelling.isascii():
                    yield name, found


def _is_inside_a_word(text: str, offset: int) -> bool:
    return offset > 0 and bool(_IN_A_WORD.match(text, offset - 1))


def _written_date(name: _Name, found: re.Match[str], today: date) -> When | None:
    """A month's name, with any day and year beside it."""
    text, month = found.string, name.number
    before = _BEFORE_MONTH.search(text, 0, found.start())
    after = _AFTER_MONTH.match(text, found.end())
    assert after  # Every part is optional.
    day = int((before and before["day"]) or after["day"] or 0)
    year = int((before and before["year"]) or after["year"] or 0)
    if name.doubtful and not (day or year or _AFTER_IN.search(text, 0, found.end())):
        return None
    said = text[(before or found).start() : (after if day or year else found).end()]
    if year:
        return When(said, _around(year, month, day))
    periods = [Period(month * 100 + 1, month * 100 + 31)]
    if day:
        _, *nearest = _around(_nearest_year(month, day, today), month, day)
        periods += [Period(month * 100 + day, month * 100 + day), *nearest]
    return When(said, periods)


def _around(year: int, month: int, day: int) -> list[Period]:
    whole = span(year, month)
    periods = [_period(whole.first_day, whole.last_day)]
    if day:  # People note what happened that day, or in the week after.
        named = date(year, month, day)
        periods += [_period(named - timedelta(1), named + timedelta(7)), _period(named, named)]
    return periods


def _nearest_year(month: int, day: int, today: date) -> int:
    """Ahead or behind. 29 February can be four years off."""
    days = []
    for year in range(today.year - 4, today.year + 5):
        with suppress(ValueError):
            days.append(date(year, month, day))
    return min(days, key=lambda other: abs(other - today)).year


def _relative(name: _Name, today: date) -> Period:
    if name.unit == "year":
        return _around(today.year + name.number, 0, 0)[0]
    if name.unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + name.number, 12)
        return _around(year, month + 1, 0)[0]
    if name.unit == "week":
        monday = today + timedelta(7 * name.number - today.weekday())
        return _period(monday, monday + timedelta(6))
    day = today + timedelta(name.number)
    return _period(day, day)


def _period(first: date | str, last: date | str) -> Period:
    return Period(day_number(str(first)), day_number(str(last)))


@functools.cache
def _names() -> dict[str, list[_Name]]:
    """The Unicode CLDR's words for months and days."""
    data = json.loads(Path(__file__).parents[1].joinpath("text", "date_words.json").read_bytes())
    names: dict[str, list[_Name]] = {}
    for locale, words in data["locales"].items():
        language = "da" if locale == "no" else locale[:2]  # They share their function words.
        for spelling, name in _spellings(language, words):
            names.setdefault(fold(spelling).rstrip("."), []).append(name)
            if len(spelling) > 5:  # `fevrier` is February, but `marco` is no `março`.
                names.setdefault(simplify(spelling), []).append(name)
    return names


@functools.cache
def _spellings_by_start() -> dict[str, list[str]]:
    """By their first two characters."""
    by_start: dict[str, list[str]] = {}
    for spelling in _names():
        by_start.setdefault(spelling[:2], []).append(spelling)
    return by_start


def _spellings(language: str, words: dict[str, Any]) -> Iterator[tuple[str, _Name]]:
    for spelling, month in words["months"].items():
        is_short = len(spelling) < 4 and not RUN.search(spelling)
        yield spelling, _Name(language, "", month, doubtful=is_short)
        if language in _ENDING_AFTER_IN:
            inflected = spelling[:-1] + _ENDING_AFTER_IN[language]
            yield inflected, _Name(language, "", month, doubtful=language != "el")
    for spelling, month in words["short months"].items():
        yield spelling, _Name(language, "", month, doubtful=not RUN.search(spelling))
    relative = words["relative"] | (_TWO_DAYS_OFF if language == "en" else {})
    for spelling, (unit, distance) in relative.items():
        if len(spelling) > 2 or not spelling.isascii():  # Hungary's "ma" is too many other words.
            yield spelling, _Name(language, unit, distance)
