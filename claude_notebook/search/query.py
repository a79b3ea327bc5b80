"""Understands a query: the words that count, what may stand for each, and any time named."""

import math
import re
from datetime import date
from typing import NamedTuple

from ..text.strings import normalize
from . import languages
from .forms import Kinship, forms_of
from .languages import ENGLISH
from .periods import NamedTime, named_time
from .tables import Tables
from .words import RUN, simplify, spelled_out, split_words, without_commas, written_words

ALSO = 0.8  # what a word of `also` counts for, beside one of the query that is as rare
MINOR = 0.25  # the same for a word that does not tell
LONGER = 200  # the most words that a lone word stands for by being a part of them
SEARCHED = 100_000  # passages. With as many, only a query's rarest word is looked for in others.
COMMON = 2000  # passages. A word in as many, and in a tenth of all, tells nothing.
_ABOUT_A_TIME = {"note", "notes", "happened"}  # "what happened yesterday" names only a time


class Term(NamedTuple):
    word: str
    typed: str  # the word as it was given that this is, or is part of
    is_also: bool
    tells: bool  # A passage with only the other terms is no match.
    forms: dict[str, Kinship]  # the notebook's words for it
    passages: int  # that have its surest forms
    weight: float

    def words(self, least: Kinship) -> list[str]:
        return [word for word, kinship in self.forms.items() if kinship >= least]


class Query(NamedTuple):
    text: str
    also: str
    terms: list[Term]  # its own in order, and then those of `also`
    time: NamedTime | None
    is_only_a_time: bool


def understand(text: str, also: str, tables: Tables) -> Query:
    own = _typed_words(text)
    others = {word: typed for word, typed in _typed_words(also).items() if word not in own}
    known = tables.counts([*own, *others])
    spoken = _languages(list(own), tables)
    time = named_time(text, spoken, date.today())
    spoken = (spoken or languages.by_script(own)) | languages.by_script(others) | {ENGLISH}

    # The words that name a time say nothing of the subject, unless they may mean something else.
    of_the_time = set(split_words(time.said)) if time and time.may_be_a_word else set()
    if time and not of_the_time:
        own = _typed_words(
            re.sub(f"(?i){re.escape(time.said)}", " ", " ".join(normalize("NFKC", text).split()))
        )
    telling = _telling(own, spoken, known, tables)
    is_only_a_time = bool(time) and telling <= _ABOUT_A_TIME | of_the_time
    telling = telling & of_the_time if is_only_a_time else telling or set(own)
    telling |= _telling(others, spoken, known, tables)

    # The rarest words' forms are looked for with the most care.
    words = own | others
    forms = {word: {word: Kinship.SAME} for word in words}
    varied = [word for word in words if word in telling and not RUN.match(word)]
    varied.sort(key=lambda word: (word in others, known.get(word, 0)))
    most = max(LONGER // max(len(varied), 1) ** 2, 16)
    for place, word in enumerate(varied):
        doubtful = word in own and word not in known  # A model seldom misspells.
        inside = place * tables.state.passages < SEARCHED
        found = forms_of(word, spoken, tables, doubtful=doubtful, inside=inside, most=most)
        forms[word] = found | forms[word]
        if simplify(words[word]) == word:  # `mueller`, if `Müller` was typed
            forms[word][simplify(spelled_out(words[word]))] = Kinship.SAME

    # Each word becomes a term, weighed by how few passages have it.
    counts = tables.counts(form for its in forms.values() for form in its)
    terms = []
    for word, typed in words.items():
        in_use = {form: kinship for form, kinship in forms[word].items() if form in counts}
        surest = max(in_use.values(), default=None)
        passages = sum(counts[form] for form in in_use if in_use[form] == surest)
        weight = rarity(passages, tables.state.passages) * (1 if word in telling else MINOR)
        weight *= ALSO if word in others else 1
        terms.append(Term(word, typed, word in others, word in telling, in_use, passages, weight))
    return Query(text, also, terms, time, is_only_a_time)


def _typed_words(text: str) -> dict[str, str]:
    """Each word, in order, with how it was typed."""
    typed: dict[str, str] = {}
    text = text.lower() if text.isupper() and " " in text else text
    for written in written_words(without_commas(text)):
        for word in split_words(written):
            typed.setdefault(word, written)
    return typed


def _languages(words: list[str], tables: Tables) -> set[str]:
    """One function word proves little, as `son` shows, unless notes are in its language."""
    codes = languages.languages_of(words)
    signs = [word for word in words if len(word) > 1 and languages.is_function_word(word, codes)]
    if codes == {ENGLISH} or len(signs) > 1 or not "".join(words).isascii():
        return codes
    uses = {code: sum(tables.counts(languages.signs_of(code)).values()) for code in codes}
    return {code for code in codes if uses[code] >= max(3, tables.state.passages / 20)}


def _telling(
    typed: dict[str, str], spoken: set[str], counts: dict[str, int], tables: Tables
) -> set[str]:
    """What is all over a large notebook is as good as a function word, in whatever language."""
    telling = languages.telling_words(typed, spoken, counts)
    common = max(COMMON, tables.state.passages / 10)
    rarer = {word for word in telling if counts.get(word, 0) < common}
    return rarer if rarer & counts.keys() else telling


def rarity(count: float, total: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
