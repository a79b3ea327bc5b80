"""Finds, among the notebook's words, those that a word of the query may stand for."""

import itertools
from enum import IntEnum
from os.path import commonprefix
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from .languages import IRREGULAR, is_function_word, stems
from .lookup import Lookup

# What a form is worth, where the word itself is worth 1
INFLECTED = 0.92
STAND_IN = 0.55  # the least, for one that is forgiven or guessed
ALIKE = 0.75  # the most, for one that only shares letters
LEAST = 0.25  # One that is worth less is left out.

LONGER = 200  # the most words that are taken for containing a word
NEAREST = 12  # the most that are weighed for being spelled alike


class Kind(IntEnum):
    """How sure it is that a form was meant."""

    ALIKE = 0  # helps to rank a passage, but never makes it a match
    GUESSED = 1  # shaped as a word's forms are in many languages: `lápiz` and `lápices`
    FORGIVEN = 2  # a longer word, a part of a compound, or a misspelling
    SAME = 3  # the word, perhaps with another ending


class Form(NamedTuple):
    kind: Kind
    worth: float  # where the word itself is worth 1
    passages: int  # that have it


def forms_of(
    word: str, known: bool, languages: set[str], lookup: Lookup, most: int, scan: bool
) -> dict[str, Form]:
    """`most` bounds the longer words. Without `scan`, only words that start alike are found."""
    related = _related(word, known, languages, lookup, scan)
    nearest = [
        other for other, _, _ in process.extract(word, related, scorer=fuzz.ratio, limit=NEAREST)
    ]
    longer = _longer(word, known, related)[:most]
    others = list({word, *nearest, *longer, *IRREGULAR.get(word, ())})
    parts = [] if known else _parts(word)
    counts = lookup.counts(others + parts)

    kinds = {
        other: Kind.GUESSED if _may_be_inflected(word, other) else Kind.ALIKE for other in nearest
    }
    kinds |= dict.fromkeys(longer, Kind.FORGIVEN)
    if not known:
        misspelt = [other for other in _misspelt(word, nearest) if other in counts]
        kinds |= dict.fromkeys(misspelt or parts, Kind.FORGIVEN)
    for language in languages:
        own, *theirs = stems([word, *others], language)
        kinds |= {
            other: Kind.SAME for other, stem in zip(others, theirs, strict=True) if stem == own
        }

    forms = {}
    for other in kinds.keys() & counts.keys():
        worth = _worth(word, other, kinds[other])
        if other == word or (worth >= LEAST and not is_function_word(other, languages)):
            forms[other] = Form(kinds[other], worth, counts[other])
    return forms


def _size(word: str) -> int:
    """Other scripts say more with each letter."""
    return len(word) + (word[0] > "\u036f")


def _related(word: str, known: bool, languages: set[str], lookup: Lookup, scan: bool) -> list[str]:
    """Words that start as this one does, or that have its middle."""
    if len(word) < 3:
        return lookup.starting(word)[:LONGER] if len(word) == 2 else []
    related = lookup.starting(word[:3] if len(word) < 7 else word[:4])
    parts = []
    if scan and _size(word) + (not known) >= 5:
        margin = max(len(word) - (4 if len(word) < 8 else 5), 0)
        parts.append(word[margin // 2 : len(word) - (margin + 1) // 2])
    if not known and len(word) >= 4 and word.isalpha():
        parts.append(word[max(len(word) // 2, len(word) - 5) - (len(word) < 6) :])
    for part in parts:
        related += itertools.islice(lookup.vocabulary.containing(part), 2 * LONGER)
    return list(dict.fromkeys(related))


def _longer(word: str, known: bool, related: list[str]) -> list[str]:
    """Words that start with this one or, if it is long enough to be a part, contain it."""
    size = _size(word) + (not known)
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
    least = 3 if word[0] > "\u036f" else max(4, len(word) // 3)
    cuts = [cut for cut in range(least, len(word)) if len(word) - cut != 3 or cut > 4 or least == 3]
    return [word[:cut] for cut in cuts] + [word[-cut:] for cut in cuts]


def _may_be_inflected(word: str, other: str) -> bool:
    shared = commonprefix([word, other])
    shorter, longer = sorted((len(word), len(other)))
    return (
        word.isalpha()
        and bool(shared)
        and _size(shared) >= 4
        and len(shared) >= max(0.7 * shorter, longer - 4)
    )


def _worth(word: str, other: str, kind: Kind) -> float:
    if kind == Kind.SAME:
        return 1 if other == word else INFLECTED
    if kind == Kind.ALIKE and word.isascii() and not word.isalpha():
        return 0  # One number is not partly another.
    start = len(commonprefix([word, other])) / len(word)
    pieces = [word[at : at + 4] for at in range(len(word) - 3)] or [word]
    share = max(start, sum(piece in other for piece in pieces) / len(pieces))
    return max(share * ALIKE, STAND_IN if kind > Kind.ALIKE else 0)
