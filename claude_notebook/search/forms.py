"""Finds, among the notebook's words, those that a word of the query may stand for."""

import itertools
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from .languages import IRREGULAR, is_function_word, stems
from .lookup import Lookup

# What a form is worth, where the word itself is worth 1
INFLECTED = 0.92
STAND_IN = 0.6

LONGER = 200  # the most words that are taken for containing a word
NEAREST = 12  # the most that are weighed for being spelled alike


class Kind(IntEnum):
    """How sure it is that a form was meant."""

    GUESSED = 1  # shaped as a word's forms are in many languages: `lápiz` and `lápices`
    FORGIVEN = 2  # a longer word, a part of a compound, or a misspelling
    SAME = 3  # the word, perhaps with another ending


class Form(NamedTuple):
    kind: Kind
    worth: float
    passages: int  # that have it


def forms_of(
    word: str, known: bool, languages: set[str], lookup: Lookup, most: int, scan: bool
) -> dict[str, Form]:
    """`most` bounds the longer words. Without `scan`, those must start as this one does."""
    related = _related(word, known, lookup, scan)
    for language in languages:
        (stem,) = stems([word], language)
        if word.find(stem) > 0:  # It has lost a prefix, as Arabic words lose their article.
            related += [other for other in lookup.starting(stem)[:LONGER] if other not in related]
    nearest = [
        near for near, *_ in process.extract(word, related, scorer=fuzz.ratio, limit=NEAREST)
    ]
    longer = _first_in_use(_longer(word, known, related), most, lookup)
    others = [word, *nearest, *IRREGULAR.get(word, ())]

    kinds = {other: Kind.GUESSED for other in nearest if may_be_inflected(word, other)}
    kinds |= dict.fromkeys(longer, Kind.FORGIVEN)
    if not known:
        in_use = lookup.counts(nearest)
        misspelt = _misspelt(word, [other for other in nearest if other in in_use])
        kinds |= dict.fromkeys(misspelt or _parts(word), Kind.FORGIVEN)
    for language in languages:
        found = stems(others, language)
        kinds |= {other: Kind.SAME for n, other in enumerate(others) if found[n] == found[0]}

    counts, forms = lookup.counts(kinds), {}
    for other, kind in kinds.items():
        if other in counts and (other == word or not is_function_word(other, languages)):
            worth = INFLECTED if kind == Kind.SAME else STAND_IN
            forms[other] = Form(kind, 1 if other == word else worth, counts[other])
    return forms


def _first_in_use(words: list[str], most: int, lookup: Lookup) -> list[str]:
    """The index also knows the words of notes that are gone."""
    if len(words) <= most or len(lookup.counts(words[:most])) == most:
        return words[:most]
    in_use = lookup.counts(words)
    return [word for word in words if word in in_use][:most]


def _is_latin(word: str) -> bool:
    return word[0] <= "\u036f"


def _size(word: str) -> int:
    """Other scripts say more with each letter, and so does a number of some length."""
    is_dense = not _is_latin(word) or (word.isdigit() and len(word) > 3)
    return len(word) + 1 if is_dense else len(word)


def _reach(word: str, known: bool) -> int:
    """A word that no note has is looked for inside others as readily as a longer one."""
    return _size(word) if known else _size(word) + 1


def _related(word: str, known: bool, lookup: Lookup, scan: bool) -> list[str]:
    """Words that start as this one does, or that have its middle or, if it is unknown, its end."""
    if len(word) < 3:
        return lookup.starting(word)[:LONGER] if len(word) == 2 else []
    if known or len(word) == 3 or not word.isalpha():
        related = lookup.starting(word[:3] if len(word) < 7 else word[:4])
    else:  # A slip leaves a word its start or its end, unless it swaps the middle two of four.
        intact = 2 if len(word) < 7 else 3
        swapped = word[0] + word[2] + word[1] + word[3:]
        related = lookup.starting(word[:intact]) + lookup.ending(word[-intact:], len(word))
        related.append(swapped)
    if scan and _reach(word, known) >= 5:
        margin = max(len(word) - (4 if len(word) < 8 else 5), 0)
        middle = word[margin // 2 : len(word) - (margin + 1) // 2]
        related += itertools.islice(lookup.vocabulary.containing(middle), 2 * LONGER)
    return list(dict.fromkeys(related))


def _longer(word: str, known: bool, related: list[str]) -> list[str]:
    """Words that start with this one or, if it is long enough to be a part, contain it."""
    size = _reach(word, known)
    if size < 4:
        return []
    found = [other for other in related if word in other and (size > 4 or other.startswith(word))]
    return sorted(found, key=lambda other: (len(other), other))


def _misspelt(word: str, others: list[str]) -> list[str]:
    """The nearest words, within one slip of the finger or, for a long word, two."""
    if len(word) < 4 or not word.isalpha():
        return []
    for slips in (1, 2) if len(word) >= 9 else (1,):
        found = [other for other in others if OSA.distance(word, other) <= slips]
        if len(word) == 4 and word.isascii():  # Another letter makes "boat" a "coat".
            found = [other for other in found if set(word) <= set(other)]
        if found:
            return found
    return []


def _parts(word: str) -> list[str]:
    """What is left of a word without a particle, an ending, or the other half of a compound."""
    if not word.isalpha() and word.isascii():
        return []
    if _is_latin(word):
        cuts = list(range(max(4, len(word) // 3), len(word)))
        if len(word) == 7:  # Four letters of seven are often a word by chance: `sing`, `closing`.
            cuts.remove(4)
    else:
        cuts = list(range(3, len(word)))
    return [word[:cut] for cut in cuts] + [word[-cut:] for cut in cuts]


def may_be_inflected(word: str, other: str) -> bool:
    """Whether they differ only in a short ending."""
    shared = word[: Prefix.similarity(word, other)]
    if not (shared and word.isalpha() and _size(shared) >= 4):
        return False
    shorter, longer = sorted((len(word), len(other)))
    return len(shared) >= max(0.7 * shorter, longer - 4, 0.55 * longer)
