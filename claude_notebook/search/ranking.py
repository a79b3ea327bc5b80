"""Puts matches in order. Nothing here touches the disk or the model.

A passage has each term with a strength from 0 to 1, and the rarer the term, the more that counts.
"""

import heapq
import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .languages import FUNCTION_WORDS
from .matching import Match
from .passages import MARK, Passage
from .query import Query, rarity
from .words import RUN

LETTERS = 0.45  # the share of the score by words that goes by runs of letters
SHORT, LENGTH_COST = 60, 0.1  # Past so many characters, a score falls by this power of the length.
DATE = 0.2  # what a passage gains for each period of the query that holds it
NEIGHBOUR, REACH = 0.7, 3  # a neighbour's help, which fades by a factor of e over so many passages
KIN, MOST_KIN = 4.5, 0.8  # the help for each share of words in common, and its limit
POPULATION = 2  # Among the matches, rarity is judged as if there were this many times more.

MEANING = 0.8  # the model's share of the score, if it can read the query
BY_TERM, BY_WHOLE = 1.9, 0.75  # the weights of its word-by-word and its whole-passage likeness
SAME_WORD = 0.5  # the likeness that a model finds between two uses of one word
NEIGHBOUR_BY_MEANING = 0.9


class Likeness(NamedTuple):
    """What the model makes of a passage."""

    related: bool  # enough to be shown with no word in common
    whole: float
    by_term: list[float]


class ByMeaning(NamedTuple):
    """What the model makes of a query."""

    trust: float  # from 0 to 1: how well it can read it
    nearest: list[Passage]
    likeness: dict[int, Likeness]  # by the passage's serial


class _Boost(NamedTuple):
    """One match lends another a share of the terms that it lacks."""

    to: int
    source: int
    share: float


def rank(query: Query, matches: list[Match], by_model: ByMeaning | None) -> list[Match]:
    """Those that are worth showing, best first and then newest first."""
    if not matches:
        return []
    matches = sorted(matches, key=lambda match: match.passage.recency)
    neighbours = list(_neighbours(matches))
    scores = _by_words(query, matches, neighbours)
    likeness = by_model.likeness if by_model else {}
    if by_model and likeness:
        by_meaning = _by_meaning(query, matches, neighbours, likeness)
        share = MEANING * by_model.trust
        scores = [(1 - share) * a + share * b for a, b in zip(scores, by_meaning, strict=True)]

    by_date = _goes_by_date(query, matches)
    shown = []
    for match, score in zip(matches, scores, strict=True):
        like = likeness.get(match.passage.serial)
        for_its_date = DATE * match.timing.nearness
        if _is_on_the_subject(query, match) or (like and like.related):
            score += match.bonus + for_its_date
        elif by_date and match.timing.is_exact:
            score = DATE + for_its_date
        elif match.found and query.when and (query.when.is_relative or query.when.said.isdigit()):
            score = for_its_date  # It has only an old `tomorrow`, or a number like the year.
        else:
            continue
        shown.append((round(score, 6), match.passage.recency, match))
    return [match for _, _, match in sorted(shown, reverse=True)]


def _is_on_the_subject(query: Query, match: Match) -> bool:
    """`January` in a note says nothing of `8 January`, but by itself it may be a name."""
    if match.timing.is_said:
        return bool(match.found)
    return not query.only_a_time and any(not query.terms[n].names_the_time for n in match.found)


def _goes_by_date(query: Query, matches: list[Match]) -> bool:
    """Whether to show all that is of the time asked: "what did I do yesterday?" has no subject."""
    if not query.when or query.only_a_time:
        return query.only_a_time
    timely = [match for match in matches if match.timing.is_exact]
    is_answered = any(_is_on_the_subject(query, match) for match in timely)
    return query.when.periods[-1].is_short and not is_answered


def _by_words(query: Query, matches: list[Match], neighbours: list[_Boost]) -> list[float]:
    weights = [term.weight if term.forms else 0 for term in query.terms]
    strengths = [match.strengths for match in matches]
    alone = [sum(map(operator.mul, row, weights)) for row in strengths]
    best = heapq.nlargest(3, range(len(matches)), key=lambda n: (alone[n], n))
    by_terms = _weighted_means(strengths, weights, [*neighbours, *_kin(matches, best)])
    scores = []
    for match, terms, letters in zip(matches, by_terms, _by_letters(query, matches), strict=True):
        length = max(len(match.passage.text), SHORT) / SHORT
        scores.append(((1 - LETTERS) * terms + LETTERS * letters) / length**LENGTH_COST)
    return scores


def _by_letters(query: Query, matches: list[Match]) -> list[float]:
    """The share of the query's runs of three letters that each match has.

    This sees what words have in common in any language, wherever in the word that is.
    """
    weights: dict[str, float] = {}
    for term in query.terms:
        if term.telling and not RUN.match(term.word):
            spaced = f" {term.word} "
            pieces = [spaced[at : at + 3] for at in range(len(term.word))]
            weights |= dict.fromkeys(pieces, len(pieces) ** -0.5)
    texts = [f" {match.passage.without_marks} " for match in matches]
    scores, total = [0.0] * len(matches), 0.0
    for piece, weight in weights.items():
        if having := [n for n, text in enumerate(texts) if piece in text]:
            weight *= rarity(len(having), POPULATION * len(matches))
            total += weight
            for n in having:
                scores[n] += weight
    return [score / (total or 1) for score in scores]


def _by_meaning(
    query: Query, matches: list[Match], neighbours: list[_Boost], likeness: dict[int, Likeness]
) -> list[float]:
    usual = sum(like.whole for like in likeness.values()) / len(likeness)
    unseen = Likeness(False, usual, [0.1] * len(query.terms))  # for one not yet embedded
    alike = [likeness.get(match.passage.serial, unseen) for match in matches]
    strengths = [
        [
            max(SAME_WORD * own, near)
            for own, near in zip(match.strengths, like.by_term, strict=True)
        ]
        for match, like in zip(matches, alike, strict=True)
    ]
    more = NEIGHBOUR_BY_MEANING / NEIGHBOUR
    neighbours = [boost._replace(share=boost.share * more) for boost in neighbours]
    by_terms = _weighted_means(strengths, [term.weight for term in query.terms], neighbours)
    return [
        BY_TERM * terms + BY_WHOLE * like.whole for terms, like in zip(by_terms, alike, strict=True)
    ]


def _neighbours(matches: list[Match]) -> Iterator[_Boost]:
    """What was written around a passage on the same day is likely to be on its subject."""
    for one, match in enumerate(matches):
        for other in range(one + 1, len(matches)):
            distance = matches[other].passage.serial - match.passage.serial
            if matches[other].passage.day != match.passage.day or distance > 2 * REACH:
                break
            share = NEIGHBOUR * math.exp(-distance / REACH)
            yield _Boost(one, other, share)
            yield _Boost(other, one, share)


def _kin(matches: list[Match], best: list[int]) -> Iterator[_Boost]:
    """So is a passage that shares unusual words with one of the best."""
    for source in best:
        own = {word for word in matches[source].words if _may_be_unusual(word)}
        shared = [own & match.words for match in matches]
        counts = Counter(itertools.chain.from_iterable(shared))
        weights = {word: count**-0.5 for word, count in counts.items()}
        for to, words in enumerate(shared):
            if words and to != source:
                size = math.sqrt(len(matches[to].words) * len(matches[source].words))
                share = KIN * sum(map(weights.__getitem__, words)) / size
                if share > 0.1:
                    yield _Boost(to, source, min(share, MOST_KIN))


def _may_be_unusual(word: str) -> bool:
    return len(word) > 2 and word not in FUNCTION_WORDS and not word.startswith(MARK)


def _weighted_means(
    rows: list[list[float]], weights: list[float], boosts: list[_Boost]
) -> list[float]:
    """Of each row's strengths, once it has had the most help that it can get for each term."""
    helped = [list(row) for row in rows]
    held = [[(n, strength) for n, strength in enumerate(row) if strength > 0] for row in rows]
    for to, source, share in boosts:
        own, best = rows[to], helped[to]
        for n, theirs in held[source]:
            with_help = own[n] + share * (theirs - own[n])
            if with_help > best[n]:
                best[n] = with_help
    total = sum(weights) or 1
    return [sum(map(operator.mul, row, weights)) / total for row in helped]
