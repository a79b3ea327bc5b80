"""Finds the time that a query names: `5 March`, `2026-03`, `ayer`, `上周`."""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from ..text.dates import date_words, find_dates
from ..text.strings import UNSPACED, fold
from .passages import time_mark
from .words import RUN, simplify, split_words

_DAY = r"(?<![\d:])\d\d?(?![\d:])"
_YEAR = r"(?:19|20)\d\d(?!\d)"
_OF = r"(?:(?:of|del?|năm) )?"  # 5th of March, 5 de marzo de 2026
_NUMERIC = re.compile(rf"(?<![\da-z-])({_YEAR})(?:[-/](\d\d?))?(?![\da-z-])")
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


class NamedTime(NamedTuple):
    said: str  # the words that name it
    periods: list[set[str]]  # as the marks of their days, from the widest to the time itself
    marks: set[str]  # of the time itself. A day with no year is that day of any year.
    first_day: date | None = None  # if it is a week or less
    is_relative: bool = False  # as `yesterday` is, which meant another day in an old note

    @property
    def may_be_a_word(self) -> bool:
        """`April` may be a name, and `2026` any number."""
        return not self.is_relative and len(split_words(self.said)) == 1

    @property
    def wordings(self) -> list[set[str]]:
        """A note that has a word of each says this time, as `March 5th` says `5 March 2026`."""
        wordings = []
        for word in split_words(self.said):
            if day := re.fullmatch(r"0?(\d\d?)(?:st|nd|rd|th)?", word):
                wordings.append({word, *(day[1] + end for end in ("", "st", "nd", "rd", "th"))})
            elif not (self.first_day and re.fullmatch(_YEAR, word)):
                wordings.append({word})
        return wordings


class _Name(NamedTuple):
    language: str
    unit: str  # "day", "week", "month" or "year"; "" for the name of a month
    number: int  # the distance from today, or the month
    doubtful: bool = False  # as "may", "mar" and "set" are, being words too


def named_time(query: str, languages: set[str], today: date) -> NamedTime | None:
    """`languages` are those that the query may be in; with none, it may be in any."""
    text = fold(query)
    names = list(_names_in(text, languages))
    with suppress(ValueError, OverflowError):  # There is no such day.
        for typed in find_dates(text):
            if typed.day:
                return _in_a_year(text[typed.start : typed.end], *map(int, typed.day.split("-")))
        for name, found in names:
            if not name.unit and (when := _written_date(name, found, today)):
                return when
        if numeric := _NUMERIC.search(text):
            return _in_a_year(numeric[0], *(int(part or 0) for part in numeric.groups()))
        for name, found in names:
            if name.unit:
                return _relative(found[0], name, today)._replace(is_relative=True)
    return None


def _names_in(text: str, languages: set[str]) -> Iterator[tuple[_Name, re.Match[str]]]:
    """The longest first: `十一月` is not `一月`."""
    spellings = filter(text.__contains__, _names())
    for spelling in sorted(spellings, key=lambda spelling: (-len(spelling), spelling)):
        for found in re.finditer(re.escape(spelling), text):
            if _is_inside_a_word(text, found.start()) or _is_inside_a_word(text, found.end()):
                continue
            for name in _names()[spelling]:
                if name.language in languages or not languages or not spelling.isascii():
                    yield name, found


def _is_inside_a_word(text: str, offset: int) -> bool:
    return offset > 0 and bool(_IN_A_WORD.match(text, offset - 1))


def _written_date(name: _Name, found: re.Match[str], today: date) -> NamedTime | None:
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
    if year or not day:
        return _in_a_year(said, year, month, day)
    nearest = _in_a_year(said, _nearest_year(month, day, today), month, day)
    marks = {time_mark(0, month, day)}
    return nearest._replace(
        periods=[{time_mark(0, month)}, marks, *nearest.periods[1:]], marks=marks
    )


def _in_a_year(said: str, year: int, month: int = 0, day: int = 0) -> NamedTime:
    """A year, a month or a day."""
    first = date(year or 1, month or 1, day or 1)
    months = {time_mark(year, each) for each in ([month] if month else range(1, 13))}
    if not day:
        return NamedTime(said, [months], months)
    around = _days(first - timedelta(1), 9)  # People note what happened in the week after, too.
    return NamedTime(said, [months, around, _days(first, 1)], _days(first, 1), first)


def _nearest_year(month: int, day: int, today: date) -> int:
    """Ahead or behind. 29 February can be four years off."""
    days = []
    for year in range(today.year - 4, today.year + 5):
        with suppress(ValueError):
            days.append(date(year, month, day))
    return min(days, key=lambda other: abs(other - today)).year


def _relative(said: str, name: _Name, today: date) -> NamedTime:
    if name.unit == "year":
        return _in_a_year(said, today.year + name.number)
    if name.unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + name.number, 12)
        return _in_a_year(said, year, month + 1)
    first, count = today + timedelta(name.number), 1
    if name.unit == "week":
        first, count = today + timedelta(7 * name.number - today.weekday()), 7
    return NamedTime(said, [_days(first, count)], _days(first, count), first)


def _days(first: date, count: int) -> set[str]:
    days = (first + timedelta(n) for n in range(count))
    return {time_mark(day.year, day.month, day.day) for day in days}


@functools.cache
def _names() -> dict[str, list[_Name]]:
    """The Unicode CLDR's words for months and days."""
    names: dict[str, list[_Name]] = {}
    for locale, words in date_words().items():
        language = "da" if locale == "no" else locale[:2]  # They share their function words.
        for spelling, name in _spellings(language, words):
            names.setdefault(fold(spelling).rstrip("."), []).append(name)
            if len(spelling) > 5:  # `fevrier` is February, but `marco` is no `março`.
                names.setdefault(simplify(spelling), []).append(name)
    return names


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
