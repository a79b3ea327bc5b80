"""Understands a query: the words that count, what may stand in for each, and any date named."""

import contextlib
import math
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from ..notes import day_of
from ..periods import span
from .text import STOP_WORDS, lower, stem, words
from .vocabulary import Vocabulary, pieces

FORGIVEN = 0.55  # what a stand-in is worth, where the word itself is worth 1
LONGER = 200  # longer forms of a lone word; among several words, each gets far fewer

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split())
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_WRITTEN = re.compile(rf"\b(in |{_DAY} (?:of )?)?({_MONTH})\b\.?(?: {_DAY}\b)?(?:,? (\d{{4}})\b)?")
_NUMERIC = re.compile(r"(?<![\w-])((?:19|20)\d\d)(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?![\w-])")
_RELATIVE = re.compile(r"\b(?:today|yesterday|(this|last) (week|month|year))\b")


class Term(NamedTuple):
    word: str
    rarity: float
    stems: dict[str, float]  # its own and its stand-ins', each with its worth
    unknown: bool  # No note has any of them.


class Period(NamedTuple):
    """Inclusive days, as in `Note.day`. Below 10000 they have no year, and stand for any."""

    first: int
    last: int

    @property
    def yearly(self) -> bool:
        return self.last < 10000

    def holds(self, day: int) -> bool:
        return self.first <= (day % 10000 if self.yearly else day) <= self.last


class Query(NamedTuple):
    text: str
    terms: list[Term]
    periods: list[Period]  # widest first; a note is favoured once for each that holds it
    only_a_date: bool


def rarity(matches: int, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - matches, 0) + 0.5) / (matches + 0.5))


def understand(
    text: str, vocabulary: Vocabulary, frequency: Callable[[str], int], total: int
) -> Query:
    every = list(dict.fromkeys(words(text, query=True)))
    counting = [word for word in every if word not in STOP_WORDS] or every
    terms: dict[str, Term] = {}
    for word in counting:
        own = stem(word)
        matches = frequency(own)
        others = vocabulary.longer(word, bool(matches), max(LONGER // len(counting) ** 2, 16))
        if not matches:
            others += vocabulary.misspelt(word) or [p for p in pieces(word) if frequency(stem(p))]
        stems = {stem(other): FORGIVEN for other in others if other not in STOP_WORDS} | {own: 1.0}
        matches = matches or max(map(frequency, stems))
        terms.setdefault(own, Term(word, rarity(matches, total), stems, not matches))
    periods, said = named_date(lower(text))
    only_a_date = bool(periods) and set(counting) <= {*words(said), "note", "notes", "happened"}
    return Query(text, list(terms.values()), periods, only_a_date)


def named_date(text: str) -> tuple[list[Period], str]:
    """The time that a query names, and the words that name it."""
    with contextlib.suppress(ValueError, OverflowError):
        for found in _WRITTEN.finditer(text):
            before, day, name, day_after, year = found.groups()
            is_also_a_word = len(name) == 3  # as in "may", "mar" and "jan"
            if before or day_after or year or not is_also_a_word:
                month = [m[:3] for m in _MONTHS.split()].index(name[:3]) + 1
                return _periods(int(year or 0), month, int(day or day_after or 0)), found[0]
        if numeric := _NUMERIC.search(text):
            return _periods(*(int(part or 0) for part in numeric.groups())), numeric[0]
        if relative := _RELATIVE.search(text):
            return [_period(*_relative(relative[0]))], relative[0]
    return [], ""


def _periods(year: int, month: int, day: int) -> list[Period]:
    some_year = year or 2000  # a leap year
    spans = [span(some_year, month)]
    if day:  # People note what happened that day, or in the week after.
        named = date(some_year, month, day)
        spans += [(named - timedelta(1), named + timedelta(7)), (named, named)]
    periods = [_period(*days) for days in spans]
    return periods if year else [Period(p.first % 10000, p.last % 10000) for p in periods]


def _relative(said: str) -> tuple[date, date]:
    today, back = date.today(), said.startswith(("last", "yesterday"))
    if said.endswith("year"):
        return span(today.year - back)
    if said.endswith("month"):
        day = today.replace(day=1) - timedelta(back)
        return span(day.year, day.month)
    if said.endswith("week"):
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(6)
    return today - timedelta(back), today - timedelta(back)


def _period(first: date, last: date) -> Period:
    return Period(day_of(str(first)), day_of(str(last)))
