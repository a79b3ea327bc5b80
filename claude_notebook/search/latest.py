"""Finds the latest word on a query's subject. People correct themselves by adding a note."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from .forms import Kind, may_be_inflected
from .lookup import Lookup, Scope, all_of
from .matching import Match, Matcher
from .passages import day_number, day_of
from .query import Query
from .words import RUN

CORE = 0.6  # the share of the terms, by number or by weight, that a correction repeats
MOST_CORRECTIONS = 2
FEW_WORDS = 4  # A query of more telling words is after a detail, not a subject.
RIVALS = 20  # passages of one day, among which the newest is sought
COUNTED = 500  # passages on a subject; past that, no single word is taken to stand for it

Terms = dict[int, str]  # some of the query's terms by number, each with a note's word for it


class Latest(NamedTuple):
    """The newest passage that has some terms."""

    match: Match
    terms: Terms
    is_a_hint: bool = False  # It was found by just one term, so may be on another subject.


def latest(query: Query, ranked: list[Match], scope: Scope, lookup: Lookup) -> list[Latest]:
    """The newest match with all the terms that any has together, then any newer ones with their
    core: `Yoga moved to Thursday` corrects `Yoga class is on Tuesday`. [] if there is only one.
    """
    subject = max((match.found for match in ranked), key=query.weight_of, default={})
    if not subject or query.only_a_time:
        return []
    finder = _Newest(query, scope, lookup)
    postings = finder.postings(subject)
    if not (newest := finder.newest_with(subject, postings)):
        return []
    cores = [_shared_core(query, subject, ranked)]
    cores += _naming_the_subject(query, subject, len(postings))
    corrections: dict[int, Latest] = {}  # by the passage's serial
    for core in filter(None, cores):
        found = finder.newest_with(core, finder.postings(core))
        if found and found.match.passage.is_newer_than(newest.match.passage):
            shared = {n: word for n, word in found.match.found.items() if n in subject}
            correction = Latest(found.match, shared, is_a_hint=len(core) == 1)
            corrections.setdefault(found.match.passage.serial, correction)
    if len(postings) == 1 and not corrections:
        return []
    return [newest, *list(corrections.values())[:MOST_CORRECTIONS]]


def _shared_core(query: Query, subject: Terms, ranked: list[Match]) -> Terms:
    """Most of the subject's terms, if a newer match has those. It seldom repeats every word."""
    is_repeated = sum(match.found.keys() == subject.keys() for match in ranked) > 3
    for rival in sorted(ranked, key=lambda match: match.passage.recency, reverse=True):
        core = {n: word for n, word in rival.found.items() if n in subject}
        if len(core) == len(subject):
            break
        share = query.weight_of(core) / query.weight_of(subject)
        if is_repeated:  # A subject that comes up often has made its own words weigh little.
            share = max(share, len(core) / len(subject))
        if len(core) > 1 and share >= CORE:
            return core
    return {}


def _naming_the_subject(query: Query, subject: Terms, mentions: int) -> list[Terms]:
    """Each term that is seldom used apart from the subject, and so names it by itself."""
    asked = {term.typed for term in query.terms if term.telling and term.forms}
    if len(subject) == 1 or len(asked) > FEW_WORDS or mentions == COUNTED:
        return []
    counts = {}
    for n, words in zip(subject, groups(query, subject), strict=True):
        if _is_a_word(query, n):
            counts[n] = sum(query.terms[n].forms[word].passages for word in words)
    rarest_first = sorted(counts, key=counts.__getitem__)
    return [{n: subject[n]} for n in rarest_first if mentions < counts[n] <= 2 * mentions + 1][:3]


def _is_a_word(query: Query, n: int) -> bool:
    """As opposed to the `C` of `C++`, or a year."""
    term = query.terms[n]
    is_whole = bool(RUN.match(term.word)) or query.as_typed([n]) == [term.typed]
    return is_whole and not term.names_the_time


def groups(query: Query, terms: Terms) -> list[set[str]]:
    """A passage may have these terms if it has a word from each group."""
    found = []
    for n, word in terms.items():
        term = query.terms[n]
        inflected = [form for form in term.forms if may_be_inflected(term.word, form)]
        is_forgiven = term.forms[word].kind == Kind.FORGIVEN  # Then any such form would do.
        found.append({word, *term.words(Kind.FORGIVEN if is_forgiven else Kind.SAME), *inflected})
    return found


class _Newest:
    def __init__(self, query: Query, scope: Scope, lookup: Lookup) -> None:
        self._query, self._scope, self._lookup = query, scope, lookup
        self._matcher = Matcher(query)
        self._today = day_number(str(date.today()))

    def postings(self, terms: Terms) -> list[int]:
        return self._lookup.newest(all_of(groups(self._query, terms)), self._scope, COUNTED)

    def newest_with(self, terms: Terms, postings: list[int]) -> Latest | None:
        """The postings are in order of days, but not of times."""
        if not (newest := next(self._matches(terms, postings), None)):
            return None
        that_day = [each for each in postings if day_of(each) == newest.passage.day]
        for match in self._matches(terms, that_day[1:RIVALS]):
            if match.passage.is_newer_than(newest.passage):
                newest = match
        return Latest(newest, {n: newest.found[n] for n in terms})

    def _matches(self, terms: Terms, postings: list[int]) -> Iterator[Match]:
        for passage in self._lookup.each_passage(postings) if postings else ():
            if passage.title and passage.start and passage.day > self._today:
                continue  # An entry that lies ahead is a plan. When it was written is not known.
            match = self._matcher.match(passage)
            if terms.keys() <= match.found.keys():
                yield match
