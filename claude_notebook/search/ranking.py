"""Puts candidate passages in order. Nothing here touches the disk or the model.

A passage gets a strength from 0 to 1 for each word of the query, and the rarer the word, the
more that strength counts.
"""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..notes import Note
from .query import Query
from .text import STOP_WORDS, lower, passage, passage_end, reference, stem, words

INFLECTED = 0.92  # the strength of another form of the word
TITLE = 0.3  # what a word gains by being in the title
DATE = 0.27  # for each period of the query that holds the note
PAIRS = 0.2  # for having the query's words next to each other
LITERAL = 0.1  # for having the query just as it was typed
REACH = 700  # bytes over which a neighbour's help fades by a factor of e
HELP_BY_WORDS, HELP_BY_MEANING = 0.6, 0.85
# With a model: the weights of word-by-word likeness, whole-passage likeness and shared words
BY_WORD, BY_PASSAGE, BY_LETTER = 1.5, 0.6, 0.2
SAME_WORD = 0.6  # the likeness that a model finds between two uses of one word


class Likeness(NamedTuple):
    """What the model makes of a passage."""

    related: bool  # enough to be shown with no word in common
    whole: float
    by_term: list[float]


class Hit(NamedTuple):
    note: Note
    start: int  # of the passage that matched
    stand_ins: dict[str, str]  # the query's word, and the note's that was taken for it
    by_meaning: bool  # with no word in common

    @property
    def end(self) -> int:
        return passage_end(self.note.text, self.start)


def rank(
    query: Query, passages: Sequence[tuple[Note, int]], likeness: Mapping[int, Likeness]
) -> list[Hit]:
    """The notes that match, best first and then newest first, each with its best passage."""
    passages = sorted(passages, key=lambda p: (p[0].start, p[1]))
    alike = [likeness.get(reference(note.key, start)) for note, start in passages]
    matcher = _Matcher(query)
    matches = [matcher.match(note, start) for note, start in passages]
    rarities = [term.rarity for term in query.terms]
    strengths = [match.strengths for match in matches]
    scores = _with_help(passages, strengths, [r**0.5 for r in rarities], HELP_BY_WORDS)
    if likeness:
        strengths = [
            [max(SAME_WORD * own, like.by_term[n] if like else 0.1) for n, own in enumerate(row)]
            for row, like in zip(strengths, alike, strict=True)
        ]
        by_word = _with_help(passages, strengths, rarities, HELP_BY_MEANING)
        usual = sum(like.whole for like in likeness.values()) / len(likeness)
        scores = [
            BY_LETTER * score + BY_WORD * each + BY_PASSAGE * (like.whole if like else usual)
            for score, each, like in zip(scores, by_word, alike, strict=True)
        ]

    scored = []
    for (note, start), match, like, score in zip(passages, matches, alike, scores, strict=True):
        dated = sum(period.holds(note.day) for period in query.periods)
        by_words = any(match.strengths) or (query.only_a_date and dated)
        if by_words or (like and like.related):
            order = (round(score + match.bonus + DATE * dated, 6), note.start, -start)
            scored.append((order, Hit(note, start, match.stand_ins, not by_words)))
    best: dict[int, Hit] = {}
    for _, hit in sorted(scored, key=operator.itemgetter(0), reverse=True):
        best.setdefault(hit.note.key, hit)
    return list(best.values())


class _Match(NamedTuple):
    strengths: list[float]
    bonus: float
    stand_ins: dict[str, str]


class _Matcher:
    def __init__(self, query: Query) -> None:
        self._terms = query.terms
        self._literal = " ".join(lower(query.text).split())
        self._forms: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for n, term in enumerate(query.terms):
            for form, worth in term.stems.items():
                self._forms[form].append((n, worth))

    def match(self, note: Note, start: int) -> _Match:
        text = passage(note, start)
        strengths = [0.0] * len(self._terms)
        taken: dict[int, str] = {}
        pairs, previous = set(), -2
        for word in words(text):
            if forms := self._forms.get(stem(word)):
                for n, worth in forms:
                    if worth == 1 and word != self._terms[n].word:
                        worth = INFLECTED
                    if worth > strengths[n]:
                        strengths[n], taken[n] = worth, word
                    if n == previous + 1:
                        pairs.add(n)
                previous = n
            elif word not in STOP_WORDS:
                previous = -2
        if not taken:
            return _Match(strengths, 0, {})
        bonus = PAIRS * len(pairs) / len(strengths)
        if min(strengths) == 1 and _stands_alone(self._literal, lower(text)):
            bonus += LITERAL
        if title := set(map(stem, words(note.title[:200]))):
            in_title = [strengths[n] for n, word in taken.items() if stem(word) in title]
            bonus += TITLE * sum(in_title) / len(strengths)
        stand_ins = {self._terms[n].word: w for n, w in taken.items() if strengths[n] < INFLECTED}
        return _Match(strengths, bonus, stand_ins)


def _stands_alone(part: str, text: str) -> bool:
    """Whether `part` is in the text, and not merely as the start of something like `C++`."""
    return any(not after.startswith(("+", "#")) for after in text.split(part)[1:])


def _with_help(
    passages: Sequence[tuple[Note, int]], rows: list[list[float]], weights: list[float], help: float
) -> list[float]:
    """Weighted mean strengths. What a passage lacks, its context can partly supply: the rest of
    its note, and the notes written around it on the same day.
    """
    best = [list(row) for row in rows]
    for a, (note, _) in enumerate(passages):
        for b, (other, _) in enumerate(itertools.islice(passages, a + 1, a + 7), a + 1):
            distance = other.start - note.start
            if other.day != note.day or distance > 2 * REACH:
                break
            share = help * math.exp(-distance / REACH)
            for to, source in ((a, b), (b, a)):
                best[to] = [
                    max(now, own + share * (theirs - own))
                    for now, own, theirs in zip(best[to], rows[to], rows[source], strict=True)
                ]
    total = sum(weights) or 1
    return [sum(map(operator.mul, row, weights)) / total for row in best]
