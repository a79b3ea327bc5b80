"""Works out what a passage has of a query."""

import itertools
import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

from ..text.outline import plans_of
from ..text.repeats import occurrences
from ..text.strings import fold
from .forms import Form, Kind
from .languages import ENGLISH, FUNCTION_WORDS, languages_of
from .passages import NAMES, Passage, day_number
from .periods import When
from .query import Query
from .words import words_of

# What a passage gains, where having every term is worth 1
LEADING = 0.07  # for beginning with a term, which is then likely to be its subject
PAIRS = 0.2  # for having the terms side by side, as the query does
LITERAL = 0.1  # for having the query just as it was typed
TITLE = 0.3  # for having the terms in its title


class Timing(NamedTuple):
    """How a passage stands to the time that a query names."""

    nearness: int = 0  # how many of its periods hold the passage's day, or a day that it names
    is_exact: bool = False  # The time itself does.
    is_said: bool = False  # The passage has the very words, such as `8 January` or `April`.


class Match(NamedTuple):
    passage: Passage
    words: set[str]  # all of the passage's
    strengths: list[float]  # for each term, the worth of the best form of it
    found: dict[int, str]  # for each telling term that it has, by number: its word for that
    bonus: float  # for where those words stand
    timing: Timing


_NO_TIME = Timing()


class Matcher:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._literal = fold(query.text)
        self._telling = [n for n, term in enumerate(query.terms) if term.telling]
        self._forms: dict[str, list[tuple[int, Form]]] = defaultdict(list)
        for n, term in enumerate(query.terms):
            for word, form in term.forms.items():
                self._forms[word].append((n, form))

    def match(self, passage: Passage) -> Match:
        terms, when = self._query.terms, self._query.when
        in_order = passage.words.split()
        words = set(in_order)
        strengths, found = [0.0] * len(terms), {}
        for word in sorted(self._forms.keys() & words):
            for n, form in self._forms[word]:
                is_better = form.worth > strengths[n]
                if (is_better or n not in found) and terms[n].telling and _counts(form, words):
                    found[n] = word
                if is_better:
                    strengths[n] = form.worth
        bonus = self._bonus(passage, in_order, found) if found else 0
        timing = _NO_TIME
        if when:
            of_the_time = [word for n, word in found.items() if terms[n].names_the_time]
            timing = _timing(passage, when, has_a_month=any(map(str.isalpha, of_the_time)))
        return Match(passage, words, strengths, found, bonus, timing)

    def _bonus(self, passage: Passage, words: list[str], found: dict[int, str]) -> float:
        bonus = LEADING if words[0] in found.values() else 0
        asked = [pair for pair in itertools.pairwise(map(found.get, self._telling)) if all(pair)]
        if asked:
            content = itertools.filterfalse(FUNCTION_WORDS.__contains__, words)
            side_by_side = set(asked).intersection(itertools.pairwise(content))
            bonus += PAIRS * len(side_by_side) / len(self._telling)
        if len(found) == len(self._telling) and _stands_alone(self._literal, fold(passage.text)):
            bonus += LITERAL
        if passage.title:
            in_title = set(words_of(passage.title).split()).intersection(found.values())
            bonus += TITLE * len(in_title) / len(self._telling)
        return bonus


def _counts(form: Form, words: set[str]) -> bool:
    """English forms are known, so an English note needs no guess: `partner` is not `party`."""
    if form.kind == Kind.GUESSED:
        return languages_of(words) != {ENGLISH}
    return form.kind > Kind.GUESSED


def _stands_alone(part: str, text: str) -> bool:
    """Whether `part` is in the text, and not merely as the start of something like `C++`."""
    return any(not after.startswith(("+", "#")) for after in text.split(part)[1:])


def _timing(passage: Passage, when: When, has_a_month: bool) -> Timing:
    days = [passage.day]
    for named in plans_of(passage.titled_text) if NAMES in passage.words else ():
        days.append(day_number(named.first))
        asked = when.periods[-1]
        if named.repeat and not asked.is_yearly:
            repeats = occurrences(
                date.fromisoformat(named.first), named.repeat, date.fromisoformat(str(asked.first))
            )
            days += [day_number(str(day)) for day in itertools.islice(repeats, 1)]
    return Timing(
        nearness=max(map(when.nearness, days)),
        is_exact=any(map(when.exactly().nearness, days)),
        is_said=not when.is_relative and _says(fold(passage.text), when.said, has_a_month),
    )


def _says(text: str, said: str, has_a_month: bool) -> bool:
    """`5 March` also says `March 5th`."""
    days = re.findall(r"(?<!\d)0?(\d\d?)(?!\d)", said)
    return _has_phrase(text, said) or (has_a_month and all(_has_phrase(text, day) for day in days))


def _has_phrase(text: str, phrase: str) -> bool:
    """`18 january` does not have `8 january`."""
    return phrase in text and bool(re.search(rf"(?<!\d){re.escape(phrase)}(?!\d)", text))
