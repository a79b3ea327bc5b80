"""Finds, among the notebook's words, those that a word of the query may stand for."""

from enum import IntEnum

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from .languages import ARABIC, IRREGULAR, is_function_word, stems
from .tables import Tables

NEAREST = 12  # the most words that are weighed for being spelled alike


class Kinship(IntEnum):
    """How sure it is that a form was meant."""

    GUESSED = 1  # shaped as a word's forms are in many languages: `lápiz` and `lápices`
    FORGIVEN = 2  # a longer word, a part of a compound, or a misspelling
    SAME = 3  # the word, perhaps with another ending


# The strength of a form, where that of the word itself is 1
WORTH = {Kinship.SAME: 0.92, Kinship.FORGIVEN: 0.6, Kinship.GUESSED: 0.6}


def forms_of(
    word: str, languages: set[str], tables: Tables, *, doubtful: bool, inside: bool, most: int
) -> dict[str, Kinship]:
    """Some may be in no note. A `doubtful` word may be misspelt, or a compound.

    It stands for the `most` shortest words that begin with it or, with `inside`, that contain it.
    """
    related = _related(word, doubtful, languages, tables)
    if inside and _size(word) + doubtful > 4:
        margin = max(len(word) - 5, 0) if doubtful else 0
        related += tables.words_containing(word[margin // 2 : len(word) - (margin + 1) // 2])
    related = list(dict.fromkeys(related))
    alike = process.extract(word, related, scorer=fuzz.ratio, limit=NEAREST)
    nearest = [other for other, *_ in alike]
    forms = {other: Kinship.GUESSED for other in nearest if _may_be_inflected(word, other)}
    forgiven = _longer(word, doubtful, related)[:most]
    if doubtful:
        forgiven += _misspelt(word, nearest) or _parts(word)
    forms |= dict.fromkeys(forgiven, Kinship.FORGIVEN)
    others = [*nearest, *IRREGULAR.get(word, ())]
    for language in languages:
        own, *theirs = stems([word, *others], language)
        forms |= {other: Kinship.SAME for n, other in enumerate(others) if theirs[n] == own}
    return {other: kin for other, kin in forms.items() if not is_function_word(other, languages)}


def _related(word: str, doubtful: bool, languages: set[str], tables: Tables) -> list[str]:
    """Words that start as this one does or, if it is doubtful, end so."""
    if len(word) < 2:
        return []
    start = 3 if len(word) < 7 else 4
    related = []
    if doubtful and len(word) > 3 and word.isalpha():
        start -= 1  # A slip leaves a word its start or its end, unless it swaps the middle of four.
        related += tables.words_ending(word[-start:], len(word))
        related += tables.counts([word[0] + word[2] + word[1] + word[3:]])
    related += tables.words_starting(word[:start])
    if ARABIC in languages and word.find(stem := stems([word], ARABIC)[0]) > 0:
        related += tables.words_starting(stem)  # It has lost a prefix, such as its article.
    return related


def _is_latin(word: str) -> bool:
    return word[0] <= "\u036f"


def _size(word: str) -> int:
    """Other scripts say more with each letter, and so does a number of some length."""
    is_dense = not _is_latin(word) or (word.isdigit() and len(word) > 3)
    return len(word) + 1 if is_dense else len(word)


def _longer(word: str, doubtful: bool, related: list[str]) -> list[str]:
    """Words that start with this one or, if it is long enough to be a part, contain it."""
    size = _size(word) + doubtful
    found = [other for other in related if word in other and (size > 4 or other.startswith(word))]
    return sorted(found, key=lambda other: (len(other), other)) if size >= 4 else []


def _misspelt(word: str, others: list[str]) -> list[str]:
    """The nearest words, within one slip of the finger or, for a long word, two."""
    if len(word) < 4 or not word.isalpha():
        return []
    if len(word) == 4 and word.isascii():  # Another letter makes "boat" a "coat".
        others = [other for other in others if set(word) <= set(other)]
    one, two = ([other for other in others if OSA.distance(word, other) == n] for n in (1, 2))
    return one or (two if len(word) >= 9 else [])


def _parts(word: str) -> list[str]:
    """What is left of a word without a particle, an ending, or the other half of a compound."""
    if not word.isalpha() and word.isascii():
        return []
    # Four letters of seven are often a word by chance: `sing`, `closing`.
    least = max(4 + (len(word) == 7), len(word) // 3) if _is_latin(word) else 3
    return [part for size in range(least, len(word)) for part in (word[:size], word[-size:])]


def _may_be_inflected(word: str, other: str) -> bool:
    """Whether they differ only in a short ending."""
    shared = word[: Prefix.similarity(word, other)]
    if not (shared and word.isalpha() and _size(shared) >= 4):
        return False
    shorter, longer = sorted((len(word), len(other)))
    return len(shared) >= max(0.7 * shorter, longer - 4, 0.55 * longer)
