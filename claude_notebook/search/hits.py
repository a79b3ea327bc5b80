"""Turns ranked passages into the notes that a reply shows.

People correct themselves by adding a note, so the latest word on a subject is always shown.
"""

from typing import NamedTuple

from ..storage.notebook import Notebook
from ..text.note import Note
from ..text.strings import readable
from .forms import Kind
from .indexing import LOG
from .lookup import Lookup, Scope, all_of
from .matching import Match, Matcher
from .passages import Passage, note_mark
from .query import Query
from .words import words_of, written_words

PROMINENT = 3  # The latest match is among the first so many.
CORE = 0.6  # the share of the terms, by number or by weight, that a correction repeats

Terms = dict[int, str]  # some of the query's terms by number, each with a note's word for it


class Hit(NamedTuple):
    note: Note
    match: Match  # of its best passage
    last: Passage  # the latest of its passages that match, which may be the best one
    matches: int  # how many of them do
    latest_with: list[str]  # the query's words, if nothing newer has them all
    stand_ins: dict[str, str]  # each word of the query, and the note's that was taken for it
    by_date: bool  # The query names only a time, and this is of that time.


def choose(
    query: Query, ranked: list[Match], limit: int, scope: Scope, lookup: Lookup, notebook: Notebook
) -> list[Hit]:
    best: dict[int, Match] = {}  # by the note's position
    for match in ranked:
        best.setdefault(match.passage.position, match)
    subjects = _subjects(query, ranked)
    latest: dict[int, Terms] = {}
    for subject in subjects:
        newest, *older = lookup.newest(all_of(_groups(query, subject)), scope, 2)
        if older:
            (passage,) = lookup.passages([newest])
            best.setdefault(passage.position, Matcher(query).match(passage))
            latest[passage.position] = subject

    # The index only suggests. What is shown comes from the notebook as it is now.
    with notebook.snapshot() as snapshot:
        notes = snapshot.at(_with_latest_prominent(list(best), set(latest))[:limit])
    hits = []
    for note in notes:
        match = best[note.position]
        if readable(note.text[match.passage.start : match.passage.end]) != match.passage.text:
            continue
        terms = latest.get(note.position) or _core_of(match, subjects)
        last, matches = _last_in_note(query, terms, match, scope, lookup)
        latest_with = dict.fromkeys(
            query.terms[n].typed for n in sorted(latest.get(note.position, ()))
        )
        by_date = query.only_a_time and match.nearness > 0
        stand_ins = _stand_ins(query, match)
        hits.append(Hit(note, match, last, matches, list(latest_with), stand_ins, by_date))
    return hits


def _subjects(query: Query, ranked: list[Match]) -> list[Terms]:
    """All the terms that any match has together; and their core, if a newer match has only that.

    A correction seldom repeats every word of a question.
    """

    def weight(terms: Terms) -> float:
        return sum(query.terms[n].weight for n in terms)

    fullest = max((match.found for match in ranked), key=weight, default={})
    if not fullest or query.only_a_time:
        return []
    is_repeated = sum(match.found.keys() == fullest.keys() for match in ranked) > 3
    rivals = sorted(ranked, key=lambda match: match.passage.recency, reverse=True)
    for rival in rivals:
        core = {n: word for n, word in rival.found.items() if n in fullest}
        if len(core) == len(fullest):
            break
        share = weight(core) / weight(fullest)
        if is_repeated:  # A subject that comes up often has made its own words weigh little.
            share = max(share, len(core) / len(fullest))
        if len(core) > 1 and share >= CORE:
            return [fullest, core]
    return [fullest]


def _core_of(match: Match, subjects: list[Terms]) -> Terms:
    for subject in reversed(subjects):
        if subject.keys() <= match.found.keys():
            return {n: match.found[n] for n in subject}
    return match.found


def _groups(query: Query, terms: Terms) -> list[set[str]]:
    """A passage has these terms if it has a word from each group."""
    return [{word, *query.terms[n].words(Kind.SAME)} for n, word in terms.items()]


def _with_latest_prominent(positions: list[int], latest: set[int]) -> list[int]:
    others = [position for position in positions if position not in latest]
    prominent = latest.union(others[: PROMINENT - len(latest)])
    return sorted(positions, key=lambda position: position not in prominent)


def _last_in_note(
    query: Query, terms: Terms, match: Match, scope: Scope, lookup: Lookup
) -> tuple[Passage, int]:
    """The note's latest passage with these terms, and how many have them."""
    position = match.passage.position
    if not terms or note_mark(position) not in match.words:
        return match.passage, 1
    groups = _groups(query, terms)
    passages = lookup.passages_in(position, LOG + 1)
    if len(passages) <= LOG:
        passages = [each for each in passages if _has(each, groups) and scope.has_day(each.day)]
        count = len(passages)
    else:
        scope = scope.having([note_mark(position)])
        passages = lookup.passages(lookup.newest(all_of(groups), scope, LOG))
        count = lookup.count(all_of(groups), scope)
    return max(passages, key=lambda passage: (passage.day, passage.start)), count


def _has(passage: Passage, groups: list[set[str]]) -> bool:
    words = f" {passage.words} "
    return all(any(f" {word} " in words for word in group) for group in groups)


def _stand_ins(query: Query, match: Match) -> dict[str, str]:
    """Both sides as they are written, and not as the index has them."""
    stand_ins = {}
    for n, word in match.found.items():
        term = query.terms[n]
        if term.forms[word].kind < Kind.SAME:
            stand_ins[term.typed] = _as_written(word, match.passage.titled_text)
    return {typed: written for typed, written in stand_ins.items() if typed != written}


def _as_written(word: str, text: str) -> str:
    for chunk in text.split():
        if word in words_of(chunk):
            for written in written_words(chunk):
                if word in words_of(written).split():
                    return written
    return word  # It is joined from several, as a telephone number is.
