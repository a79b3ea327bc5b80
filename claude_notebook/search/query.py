"""Understands a query: the words that count, what may stand for each, and any time named."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from .characters import simplify
from .forms import INFLECTED, LONGER, Form, Kind, forms_of
from .languages import (
    ENGLISH,
    FUNCTION_WORDS,
    by_script,
    is_function_word,
    is_set_apart,
    languages_of,
    signs_of,
)
from .lookup import Lookup
from .periods import When, named_time
from .unspaced import is_only_function, telling_pieces
from .words import RUN, made_of, spelled_out, split_words, written_words

FUNCTION_WORD = 0.25  # what one counts for, beside a telling word that is as rare
CHARACTER = 0.4  # the same for one character of a script without spaces
COMMON = 2000  # passages
SCANNED = 1_000_000  # characters of the vocabulary that a query may scan for parts of words
_ABOUT_A_TIME = {"note", "notes", "happened"}  # "what happened yesterday" names only a time


class Term(NamedTuple):
    word: str
    typed: str  # the word of the query that this is, or is part of
    telling: bool  # A passage with only the other terms is no match.
    forms: dict[str, Form]  # the notebook's words for it
    weight: float
    names_the_time: bool  # as `5` and `March` do

    def words(self, least_kind: Kind) -> list[str]:
        return [word for word, form in self.forms.items() if form.kind >= least_kind]


class Query(NamedTuple):
    text: str
    terms: list[Term]
    when: When | None
    only_a_time: bool

    def weight_of(self, numbers: Iterable[int]) -> float:
        return sum(self.terms[n].weight for n in numbers)

    def as_typed(self, numbers: Iterable[int]) -> list[str]:
        """The words of the query that these terms are, or the parts of those that they are."""
        parts: dict[str, list[str]] = defaultdict(list)
        for n in sorted(numbers):
            parts[self.terms[n].typed].append(self.terms[n].word)
        words = []
        for typed, found in parts.items():
            whole = max((term.word for term in self.terms if term.typed == typed), key=len)
            if RUN.match(whole):
                words += made_of(typed, "".join(found)) or [typed]
            else:
                words += [typed] if whole in found else found
        return words


def rarity(count: float, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def understand(text: str, lookup: Lookup) -> Query:
    typed = _typed_words(text)
    counts = lookup.counts(typed)
    languages = _languages(list(typed), lookup)
    when = named_time(text, languages, date.today())
    languages = (languages or by_script(typed)) | {ENGLISH}
    timely = _timely(typed, when)
    # The 5 of "5 March" says nothing of the subject. A year by itself may be any number.
    numbers = set(filter(str.isdigit, timely)) if len(timely) > 1 else set()
    for number in numbers:
        if len(number) <= 2:
            typed.pop(number, "")
    meaningful = [word for word in _telling(typed, languages, counts) if word not in numbers]
    telling = _without_commonest(meaningful, counts, lookup) or list(typed)
    # Other forms are looked for, and in a large vocabulary the rarest words' with the most care.
    varied = [word for word in telling if word not in numbers and not RUN.match(word)]
    varied.sort(key=lambda word: counts.get(word, 0))
    scanned = varied[: max(SCANNED // len(lookup.vocabulary.text), 1)]
    most = max(LONGER // max(len(varied), 1) ** 2, 16)

    terms = []
    for word, as_typed in typed.items():
        forms = {word: Form(Kind.SAME, 1, counts[word])} if word in counts else {}
        if word in varied:
            forms = forms_of(word, word in counts, languages, lookup, most, word in scanned)
            forms |= _spelled_out(word, as_typed, lookup)
        weight = _weight(word, word in telling, forms, lookup.total)
        terms.append(Term(word, as_typed, word in telling, forms, weight, word in timely))
    if when and _ABOUT_A_TIME.union(timely).issuperset(telling):
        return Query(text, terms, when.exactly(), only_a_time=True)
    return Query(text, terms, when, only_a_time=False)


def _spelled_out(word: str, typed: str, lookup: Lookup) -> dict[str, Form]:
    """`mueller`, if `Müller` was typed."""
    spelled = simplify(spelled_out(typed))
    counts = lookup.counts([spelled]) if spelled and simplify(typed) == word else {}
    return {other: Form(Kind.SAME, INFLECTED, count) for other, count in counts.items()}


def _typed_words(text: str) -> dict[str, str]:
    """Each word of the query, in order, with how it was typed."""
    typed: dict[str, str] = {}
    for written in written_words(text.lower() if text.isupper() and " " in text else text):
        for word in split_words(simplify(written)):
            typed.setdefault(word, written)
    return typed


def _languages(words: list[str], lookup: Lookup) -> set[str]:
    """One function word proves little, as `son` shows, unless notes are in its language."""
    languages = languages_of(words)
    signs = [word for word in words if len(word) > 1 and is_function_word(word, languages)]
    if languages == {ENGLISH} or len(signs) > 1 or not "".join(words).isascii():
        return languages
    least = max(3, lookup.total / 20)
    return {code for code in languages if sum(lookup.counts(signs_of(code)).values()) >= least}


def _without_commonest(words: list[str], counts: dict[str, int], lookup: Lookup) -> list[str]:
    """What is all over a large notebook is as good as a function word, in whatever language."""
    kept = [word for word in words if counts.get(word, 0) < max(COMMON, lookup.total / 10)]
    return kept if counts.keys() & kept else words


def _telling(typed: dict[str, str], languages: set[str], counts: dict[str, int]) -> list[str]:
    runs = RUN.findall(simplify(" ".join(set(typed.values()))))
    pieces = {piece for run in runs for piece in telling_pieces(run, counts)}
    telling = []
    for word, written in typed.items():
        if RUN.match(word):
            tells = word in pieces
        else:
            tells = is_set_apart(written) or not is_function_word(word, languages)
        if tells:
            telling.append(word)
    return telling


def _timely(typed: dict[str, str], when: When | None) -> set[str]:
    """The words that name the time, and the pairs that they make with a particle."""
    if not when:
        return set()
    said = _typed_words(when.said)
    with_particles = {
        word
        for word in typed
        if RUN.match(word) and any(each in said for each in word)
        if all(each in said or is_only_function(each) for each in word)
    }
    return with_particles.union(said)


def _weight(word: str, telling: bool, forms: dict[str, Form], total: int) -> float:
    """Rare words count for more, and so do long ones."""
    surest = max((form.kind for form in forms.values()), default=Kind.SAME)
    count = sum(form.passages for form in forms.values() if form.kind == surest)
    weight: float = rarity(count, total) * min(len(word), 12) ** 0.3
    if telling:
        return weight
    is_character = RUN.match(word) and word not in FUNCTION_WORDS
    return weight * (CHARACTER if is_character else FUNCTION_WORD)
