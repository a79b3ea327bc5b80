"""Works out what passages have of a query, and puts them in order. Nothing here touches the disk.

A passage has each term with a strength from 0 to 1, and the rarer the term, the more that counts.
"""

import itertools
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..text.strings import fold
from .forms import WORTH, Kinship
from .languages import ENGLISH, FUNCTION_WORDS, languages_of
from .passages import LASTS, Passage, marks_from
from .query import ALSO, Query, rarity
from .words import RUN, words_of

# What a passage gains, where having every term is worth 1
LEADING = 0.07  # for beginning with a term, which is then likely to be its subject
PAIRS = 0.2  # for having the terms side by side, as the query does
LITERAL = 0.1  # for having the query just as it was typed
TITLE = 0.3  # for having the terms in its title
DATE = 0.2  # for each period of the query that holds it

LETTERS = 0.45  # the share of the score by words that goes by runs of letters
NEIGHBOUR, REACH = 0.8, 3  # a neighbour's help, which fades by a factor of e over so many passages
KIN, MOST_KIN = 4.5, 0.8  # the help for each share of words in common, and its limit
MEANING = 0.75  # the model's share of the score, if it can read the query
BY_TERM, BY_WHOLE = 1.9, 0.5  # the weights of its word-by-word and its whole-passage likeness


class Candidate(NamedTuple):
    passage: Passage
    words: set[str]  # all of the passage's
    strengths: dict[int, float]  # of the terms that it has, by their number
    found: dict[int, str]  # its word for each of those that tell
    bonus: float  # for its time, and for where those words stand
    is_of_the_time: bool = False  # It was written at the time asked, or names a day of that.
    says_the_time: bool = False  # It has the very words, such as `8 January`.


class Likeness(NamedTuple):
    """What a model makes of a passage."""

    is_related: bool  # enough to be shown with no word in common
    trust: float  # from 0 to 1: how well the model can read the query
    whole: float
    by_term: list[float]


class _Loan(NamedTuple):
    """One candidate lends another a share of the terms that it lacks."""

    to: int
    source: int
    share: float


class Ranker:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._own = [n for n, term in enumerate(query.terms) if term.tells and not term.is_also]
        self._wordings = query.time.wordings if query.time else []
        self._forms = defaultdict(list)
        for n, term in enumerate(query.terms):
            for word, kinship in term.forms.items():
                self._forms[word].append((1 if word == term.word else WORTH[kinship], n, word))

    def candidate(self, passage: Passage) -> Candidate:
        terms, time, in_order = self._query.terms, self._query.time, passage.words.split()
        words, strengths, found = set(in_order), {}, {}
        forms = [form for word in self._forms.keys() & words for form in self._forms[word]]
        for strength, n, word in sorted(forms):
            strengths[n] = strength
            # English forms are known, so an English note needs no guess: `partner` is not `party`.
            is_sure = terms[n].forms[word] > Kinship.GUESSED or languages_of(words) != {ENGLISH}
            if terms[n].tells and is_sure:
                found[n] = word
        bonus = self._for_placing(passage, in_order, [found.get(n) for n in self._own])
        if not time:
            return Candidate(passage, words, strengths, found, bonus)

        if LASTS in words and time.first_day:
            words.update(marks_from(passage, time.first_day))
        says_it = all(words & wording for wording in self._wordings)
        names_it = says_it and not time.is_relative
        bonus += DATE * sum(names_it or bool(words & period) for period in time.periods)
        is_of_the_time = bool(words & time.marks)
        return Candidate(passage, words, strengths, found, bonus, is_of_the_time, says_it)

    def _for_placing(self, passage: Passage, words: list[str], own: list[str | None]) -> float:
        """`own` has its word for each of the query's own terms."""
        if not any(own):
            return 0
        bonus = LEADING if words[0] in own else 0
        if asked := set(filter(all, itertools.pairwise(own))):
            content = itertools.filterfalse(FUNCTION_WORDS.__contains__, words)
            bonus += PAIRS * len(asked.intersection(itertools.pairwise(content))) / len(own)
        if all(own):  # `C++` does not have `C` as it was typed.
            _, *rests = fold(passage.text).split(fold(self._query.text))
            bonus += LITERAL * any(not rest.startswith(("+", "#")) for rest in rests)
        if passage.title:
            bonus += TITLE * len(set(words_of(passage.title).split()).intersection(own)) / len(own)
        return bonus

    def rank(self, candidates: list[Candidate], alike: dict[int, Likeness]) -> list[Candidate]:
        """Those that are worth showing, best first and then newest first. `alike` is by serial."""
        query = self._query
        # "What did I do yesterday?" has no subject, so all that is of that time is shown.
        is_answered = any(c.is_of_the_time and c.found.keys() & self._own for c in candidates)
        by_date = query.is_only_a_time or (query.time and query.time.first_day and not is_answered)
        shown = []
        for each, score in zip(candidates, self._scores(candidates, alike), strict=True):
            is_related = each.passage.serial in alike and alike[each.passage.serial].is_related
            if each.found or each.says_the_time or is_related:
                shown.append((round(score + each.bonus, 6), each.passage.recency, each))
            elif by_date and each.is_of_the_time:
                shown.append((DATE + each.bonus, each.passage.recency, each))
        return [each for _, _, each in sorted(shown, reverse=True)]

    def _scores(self, candidates: list[Candidate], alike: dict[int, Likeness]) -> list[float]:
        terms, strengths = self._query.terms, [each.strengths for each in candidates]
        weights = [term.weight if term.forms else 0 for term in terms]
        neighbours = list(_from_neighbours(candidates))
        loans = [*neighbours, *_from_the_best(candidates, _means(strengths, weights, []))]
        both = zip(_means(strengths, weights, loans), self._by_letters(candidates), strict=True)
        scores = [(1 - LETTERS) * by_terms + LETTERS * by_letters for by_terms, by_letters in both]
        if alike:
            likes = [alike.get(each.passage.serial) for each in candidates]
            rows = [dict(enumerate(like.by_term)) if like else {} for like in likes]
            by_terms = _means(rows, [term.weight for term in terms], neighbours)
            for n, like in enumerate(likes):
                if like:  # It may not be embedded yet.
                    by_meaning = BY_TERM * by_terms[n] + BY_WHOLE * like.whole
                    scores[n] += MEANING * like.trust * (by_meaning - scores[n])
        return scores

    def _by_letters(self, candidates: list[Candidate]) -> list[float]:
        """The share of the query's runs of four letters that each has, in whatever word."""
        weights: dict[str, float] = {}
        for term in reversed(self._query.terms):
            if term.tells and not RUN.match(term.word):
                runs = [f" {term.word} "[at : at + 4] for at in range(len(term.word) - 1 or 1)]
                weights |= dict.fromkeys(runs, (ALSO if term.is_also else 1) / len(runs) ** 0.5)
        texts = [f" {each.passage.without_marks} " for each in candidates]
        scores, total = [0.0] * len(texts), 0.0
        for run, weight in weights.items():
            if having := [n for n, text in enumerate(texts) if run in text]:
                weight *= rarity(len(having), 2 * len(texts))  # Candidates have more than most.
                total += weight
                for n in having:
                    scores[n] += weight
        return [score / (total or 1) for score in scores]


def _from_neighbours(candidates: list[Candidate]) -> Iterator[_Loan]:
    """What was written around a passage on the same day is likely to be on its subject."""
    by_serial = {each.passage.serial: n for n, each in enumerate(candidates)}
    for (serial, one), distance in itertools.product(by_serial.items(), range(1, REACH + 2)):
        other = by_serial.get(serial + distance)
        if other is not None and candidates[one].passage.day == candidates[other].passage.day:
            share = NEIGHBOUR * math.exp(-distance / REACH)
            yield from (_Loan(one, other, share), _Loan(other, one, share))


def _from_the_best(candidates: list[Candidate], scores: list[float]) -> Iterator[_Loan]:
    """So is a passage that shares unusual words with one of the best three."""
    for source in sorted(range(len(scores)), key=scores.__getitem__)[-3:]:
        own = set(candidates[source].passage.without_marks.split())
        unusual = {word for word in own if len(word) > 2 and word not in FUNCTION_WORDS}
        shared = [unusual & each.words for each in candidates]
        counts = Counter(itertools.chain.from_iterable(shared))
        worth = {word: KIN / math.sqrt(count * len(own)) for word, count in counts.items()}
        for to, words in enumerate(shared):
            if words and to != source:
                share = sum(map(worth.__getitem__, words)) / math.sqrt(len(candidates[to].words))
                yield _Loan(to, source, min(share, MOST_KIN))


def _means(rows: list[dict[int, float]], weights: list[float], loans: list[_Loan]) -> list[float]:
    """Of each row's strengths, once it has had the best loan that it can get for each term."""
    helped = [row.copy() for row in rows]
    for to, source, share in loans:
        ours, best = rows[to], helped[to]
        for n, theirs in rows[source].items():
            own = ours.get(n, 0)
            if theirs > own and (lent := own + share * (theirs - own)) > best.get(n, 0):
                best[n] = lent
    total, weight_of = sum(weights) or 1, weights.__getitem__
    return [sum(map(operator.mul, map(weight_of, row), row.values())) / total for row in helped]
