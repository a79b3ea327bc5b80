"""Turns ranked passages into the notes that a reply shows."""

from typing import NamedTuple

from ..storage.notebooks import Notebook
from ..text.note import Note
from ..text.strings import readable
from .forms import Kind
from .indexing import MANY
from .latest import Latest, Terms, groups, latest
from .lookup import Lookup, Scope, all_of
from .matching import Match
from .passages import Passage, note_mark
from .query import Query
from .words import words_of, written_words

PROMINENT = 3  # The latest matches are among the first so many.


class LatestWith(NamedTuple):
    """Says that nothing newer has these words of the query."""

    words: list[str]
    passage: Passage
    is_a_hint: bool  # see `Latest`


class Hit(NamedTuple):
    note: Note
    match: Match  # of its best passage
    shown: list[Passage]  # that one, its latest match and its best of the time asked, in order
    matches: int  # how many of its passages do
    latest: list[LatestWith]
    stand_ins: dict[str, str]  # each word of the query, and the note's that was taken for it


def choose(
    query: Query, ranked: list[Match], limit: int, scope: Scope, lookup: Lookup, notebook: Notebook
) -> list[Hit]:
    newest = latest(query, ranked, scope, lookup)
    best: dict[int, Match] = {}  # by the note's position
    for match in [*ranked, *(each.match for each in newest)]:
        best.setdefault(match.passage.position, match)
    positions = _with_latest_prominent(list(best), [each.match.passage.position for each in newest])
    # The index only suggests. What is shown comes from the notebook as it is now.
    with notebook.snapshot() as snapshot:
        notes = snapshot.at(positions[:limit])
    timely = {m.passage.position: m.passage for m in reversed(ranked) if m.timing.is_exact}
    all_latest = [LatestWith(query.as_typed(n.terms), n.match.passage, n.is_a_hint) for n in newest]
    hits = []
    for note in notes:
        match = best[note.position]
        if readable(note.text[match.passage.start : match.passage.end]) != match.passage.text:
            continue
        own = [each for each in all_latest if each.passage.position == note.position]
        last, matches = _last_in_note(query, _core_of(match, newest), match, scope, lookup)
        shown = {match.passage, last, timely.get(note.position, last)}
        shown.update(each.passage for each in own)
        in_order = sorted(shown, key=lambda passage: passage.start)
        hits.append(Hit(note, match, in_order, matches, own, _stand_ins(query, match)))
    return hits


def _core_of(match: Match, newest: list[Latest]) -> Terms:
    """The terms of a match that its subject goes by."""
    for each in newest:
        if each.terms.keys() <= match.found.keys():
            return {n: match.found[n] for n in each.terms}
    return match.found


def _with_latest_prominent(positions: list[int], newest: list[int]) -> list[int]:
    """The best match keeps its place among them."""
    prominent = list(dict.fromkeys([*positions[:1], *newest, *positions]))[:PROMINENT]
    return sorted(positions, key=lambda position: position not in prominent)


def _last_in_note(
    query: Query, terms: Terms, match: Match, scope: Scope, lookup: Lookup
) -> tuple[Passage, int]:
    """The note's latest passage with these terms, and how many have them."""
    position = match.passage.position
    if not terms or note_mark(position) not in match.words:
        return match.passage, 1
    wanted = groups(query, terms)
    passages = lookup.passages_in(position, MANY + 1)
    if len(passages) <= MANY:
        passages = [each for each in passages if _has(each, wanted) and scope.has_day(each.day)]
        count = len(passages)
    else:
        scope = scope.having([note_mark(position)])
        passages = lookup.passages(lookup.newest(all_of(wanted), scope, MANY))
        count = lookup.count(all_of(wanted), scope)
    return max(passages, key=lambda passage: (passage.day, passage.start)), count


def _has(passage: Passage, wanted: list[set[str]]) -> bool:
    words = f" {passage.words} "
    return all(any(f" {word} " in words for word in group) for group in wanted)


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
