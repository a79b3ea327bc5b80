"""Picks the passages that are worth ranking, at a cost that hardly grows with the notebook."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from .forms import WORTH, Kinship
from .passages import LASTS, Passage
from .query import Query
from .tables import Scope, Tables

POOL, ROOM = 60, 7000  # the most passages that are taken by their words, and letters of those
NEWEST = 500  # the most passages that are read for one word
FEW = 10  # passages that are taken for any other reason


class _Lead(NamedTuple):
    """Some forms of one term, and what a passage gains by having any of them."""

    passages: int
    gain: float
    words: list[str]


def candidates(
    query: Query, least: Kinship, scope: Scope, limit: int, tables: Tables
) -> list[Passage]:
    """Forms that are less sure than `least` are not looked for."""
    leads = _leads(query, least)
    gains = _gains(leads, scope, tables)
    in_order = _best_first(gains)
    best = in_order[: max(POOL, 2 * limit)]
    found, room = [], ROOM
    for passage in tables.passages(best):
        found.append(passage)
        if (room := room - len(passage.without_marks)) < 0 and len(found) >= 2 * limit:
            break
    # Neighbours of the best may be on its subject.
    postings = [near for each in best[:5] for near in range(each - 2, each + 3) if near in gains]
    # What came after the best may correct it, in fewer words.
    postings += islice((each for each in in_order if each > best[0]), FEW // 2)
    # The query's own words may be too common to have been read in full, or be crowded out.
    own = [term.words(Kinship.FORGIVEN) for term in query.terms if term.tells and not term.is_also]
    if any(own) and (query.also or leads[-1].passages > NEWEST):
        postings += tables.newest(scope.having(*filter(None, own)), FEW)

    if time := query.time:
        wanted = max(FEW, 2 * limit)
        postings += tables.newest(scope.having(*time.wordings), FEW)
        for marks in [time.periods[0], time.marks] if leads else ():
            postings += _best_first(_gains(leads[:3], scope.having(marks), tables))[:wanted]
        if query.is_only_a_time or time.first_day:
            for marks in (time.periods[-1], time.marks):
                postings += tables.newest(scope.having(marks), wanted)
        if time.first_day:
            postings += tables.newest(scope.having([LASTS]), POOL)
    return [*found, *tables.passages(set(postings).difference(best[: len(found)]))]


def _leads(query: Query, least: Kinship) -> list[_Lead]:
    """The rarest first."""
    leads = []
    for term in query.terms:
        same = term.words(Kinship.SAME)
        others = [word for word in term.words(least) if word not in same]
        for words, kinship in ((same, Kinship.SAME), (others, Kinship.FORGIVEN)):
            if words and term.tells:
                leads.append(_Lead(term.passages, term.weight * WORTH[kinship], words))
    return sorted(leads, key=lambda lead: (lead.passages, -lead.gain))


def _gains(leads: list[_Lead], scope: Scope, tables: Tables) -> dict[int, float]:
    """By posting. A common word is read only in the newest passages, and beside rarer words."""
    gains: dict[int, float] = defaultdict(float)
    rarer: list[str] = []
    for lead in leads:
        having = scope.having(lead.words)
        if lead.passages > NEWEST and len(gains) > POOL:
            postings = {*tables.newest(having, POOL), *tables.newest(having.having(rarer), NEWEST)}
        else:
            postings = set(tables.newest(having, NEWEST))
            rarer += lead.words[:4]
        for posting in postings:
            gains[posting] += lead.gain
    return gains


def _best_first(gains: dict[int, float]) -> list[int]:
    """Ties go to the newest."""
    return sorted(sorted(gains, reverse=True), key=gains.__getitem__, reverse=True)
