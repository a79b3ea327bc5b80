"""Picks the passages that are worth ranking, at a cost that hardly grows with the notebook."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from .forms import Kind
from .lookup import ANY_PASSAGE, Lookup, Scope, all_of, any_of
from .passages import WRITTEN_IN, Passage, day_of, named_mark, note_mark
from .periods import Period, When
from .query import Query

POOL = 56  # the most passages that are taken, unless more notes are asked for
ROOM = 8000  # characters of their words
POSTINGS = 2000  # the most that are read for one list of candidates
PROBES = 12  # the most lists that they are read from


class _Probe(NamedTuple):
    """Some forms of one term, and what a passage gains by having any of them."""

    passages: int
    gain: float
    words: list[str]


def candidates(query: Query, scope: Scope, lookup: Lookup, limit: int) -> list[Passage]:
    """Enough passages to fill `limit` places with different notes, if there are as many."""
    wanted = max(POOL, 2 * limit)
    probes = _probes(query)
    found = _from_many_notes(probes, scope, lookup, wanted, limit)
    postings = _with_every_term(query, scope, lookup)
    if query.when:
        postings += _of_the_time(query, query.when, probes, scope, lookup, max(16, limit))
    return found + lookup.passages(postings)


def more_candidates(
    query: Query, kept: list[Passage], scope: Scope, lookup: Lookup, limit: int
) -> list[int]:
    """Postings for the places that are still free once only these passages have been kept.

    The others may have been guesses, or only named the month; and one log can crowd out the rest.
    """
    if kept:
        scope = scope.without({note_mark(passage.position) for passage in kept})
    if query.when and query.only_a_time:
        return _of_the_time(query, query.when, [], scope, lookup, 2 * limit)
    subject = [term for term in query.terms if term.telling and not term.names_the_time]
    words = [word for term in subject for word in term.words(Kind.SAME)]
    return lookup.newest(any_of(words), scope, 2 * limit) if words else []


def _with_every_term(query: Query, scope: Scope, lookup: Lookup) -> list[int]:
    """Common words can be rare together."""
    each = [term.words(Kind.SAME) for term in query.terms if term.telling]
    known = [words for words in each if words]
    return lookup.newest(all_of(known), scope, 10) if len(known) > 1 else []


def _of_the_time(
    query: Query, when: When, probes: list[_Probe], scope: Scope, lookup: Lookup, wanted: int
) -> list[int]:
    """The best of what names a time, and of what was written then or around then."""
    asked = when.periods[-1]
    by_words = [] if query.only_a_time else probes[:3]
    postings = []
    if by_words:
        any_probe = any_of(word for probe in by_words for word in probe.words)
        postings += lookup.newest(any_probe, scope.having(_named_marks(asked)), wanted)
        for period in {when.periods[0], asked}:
            postings += _best(by_words, _written_in(period, scope), lookup, wanted, POSTINGS // 4)
        for period in when.periods[1:]:
            if period.is_yearly:  # that day in other years
                postings += _newest_in(period, any_probe, scope, lookup, wanted)
    if query.only_a_time or asked.is_short:
        postings += lookup.newest(ANY_PASSAGE, scope.having(_named_marks(asked)), wanted)
        for period in when.exactly().periods:
            postings += _newest_in(period, ANY_PASSAGE, scope, lookup, wanted)
    return postings


def _written_in(period: Period, scope: Scope) -> Scope:
    """For a day of any year, all of its month."""
    if period.is_yearly:
        return scope.having([f"{WRITTEN_IN}{period.first // 100:02}"])
    return scope.within(period.first, period.last)


def _newest_in(
    period: Period, expression: str, scope: Scope, lookup: Lookup, wanted: int
) -> list[int]:
    most = POSTINGS if period.is_yearly else wanted
    postings = lookup.newest(expression, _written_in(period, scope), most)
    return [posting for posting in postings if period.holds(day_of(posting))][:wanted]


def _named_marks(period: Period) -> set[str]:
    first_month, last_month = period.first // 100 % 100, period.last // 100 % 100
    if period.first == period.last:
        return {named_mark(first_month, period.first % 100)}
    if period.is_short:
        first, last = (date.fromisoformat(str(day)) for day in period)
        days = (first + timedelta(n) for n in range((last - first).days + 1))
        return {named_mark(day.month, day.day) for day in days}
    return set(map(named_mark, [first_month, *range(first_month, last_month), last_month]))


def _probes(query: Query) -> list[_Probe]:
    """For each telling term its own forms, and apart from those the rest. The best come first.

    Past the first few, those that would take long to read are left to the ranking.
    """
    probes = []
    for term in query.terms:
        if not term.telling:
            continue
        same = {word: form for word, form in term.forms.items() if form.kind == Kind.SAME}
        others = {word: form for word, form in term.forms.items() if form.kind < Kind.SAME}
        for forms in filter(None, (same, others)):
            count = sum(form.passages for form in forms.values())
            worth = sum(form.worth * form.passages for form in forms.values()) / count
            probes.append(_Probe(count, term.weight * worth, list(forms)))
    probes = sorted(probes, key=lambda probe: probe.gain, reverse=True)[:PROBES]
    lengths = itertools.accumulate(probe.passages for probe in probes)
    return probes[: max(sum(length <= 4 * POSTINGS for length in lengths), 3)]


def _from_many_notes(
    probes: list[_Probe], scope: Scope, lookup: Lookup, wanted: int, limit: int
) -> list[Passage]:
    """One long note can fill a whole list, so look again past it."""
    found: list[Passage] = []
    for _ in range(limit):
        best = _best(probes, scope, lookup, wanted, POSTINGS)
        found += _fitting(lookup.each_passage(best), least=2 * limit)
        per_note = Counter(passage.position for passage in found)
        if len(per_note) >= limit or len(best) < 2 * limit:
            break
        crowding = [position for position, count in per_note.items() if count > 1]
        scope = scope.without(map(note_mark, crowding))
    return found


def _fitting(passages: Iterable[Passage], least: int) -> list[Passage]:
    """Long passages take longer to rank, so fewer of them are taken."""
    taken: list[Passage] = []
    size = 0
    for passage in passages:
        size += len(passage.words)
        if size > ROOM and len(taken) >= least:
            break
        taken.append(passage)
    return taken


def _best(probes: list[_Probe], scope: Scope, lookup: Lookup, wanted: int, room: int) -> list[int]:
    """Rare words are read in full. A common one only adds to what the rarer ones have found."""
    scores: dict[int, float] = defaultdict(float)
    rarer: list[str] = []
    rarest_first = sorted(probes, key=lambda probe: (probe.passages, probe.gain))
    for done, probe in enumerate(rarest_first):
        quota = max(2 * room // (len(probes) - done + 1), wanted)  # up to twice an even share
        is_common = probe.passages > quota and len(scores) >= wanted
        among = scope.having(rarer) if is_common else scope
        postings = lookup.newest(any_of(probe.words), among, quota)
        for posting in postings:
            scores[posting] += probe.gain
        room -= len(postings)
        if not is_common:
            rarer += probe.words[:4]
    newest_first = sorted(scores, reverse=True)
    return sorted(newest_first, key=scores.__getitem__, reverse=True)[:wanted]
