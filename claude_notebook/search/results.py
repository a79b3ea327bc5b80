"""One search, step by step: from a query to the notes that a reply shows."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from ..actions.replies import PAGE, indented
from ..storage.notebooks import Notebook
from ..text.dates import Filter
from ..text.note import Note
from ..text.outline import is_log
from ..text.strings import normalize, quoted, readable
from .candidates import FEW, candidates
from .forms import Kinship
from .languages import is_only_function
from .meaning.embedder import Embedder
from .passages import Passage, note_mark, passages_of
from .query import Query, understand
from .ranker import Candidate, Likeness, Ranker
from .tables import Scope, Tables
from .words import RUN, simplify, words_of, written_words

WHOLE = 1000  # characters, of the longest note that is shown whole
AROUND_A_HIT = 250  # characters, for its heading and remarks
MOST_BY_ALSO = 3  # notes that only `also` matched, beside one that has words of the query
PROMINENT = 3  # The newest match is among the first so many.


class Hit(NamedTuple):
    note: Note
    best: Passage
    shown: list[Passage]  # in order, unless the note is shown whole
    matches: int  # how many of its passages do
    remarks: list[str]  # on why it matched, unless by the query's own words


class Results(NamedTuple):
    hits: list[Hit]
    remarks: list[str]  # lines that say what was not found, or could not be searched


class Search:
    def __init__(self, text: str, also: str, only: Filter, tables: Tables) -> None:
        self._tables, self._only, self._scope = tables, only, tables.scope(only)
        self._query = understand(text, also, tables)
        self._ranker = Ranker(self._query)
        self._seen: dict[int, Candidate] = {}  # by serial
        self._room = 0  # characters of the reply that are left for the matching entries of logs

    def results(self, limit: int, notebook: Notebook, embedder: Embedder | None) -> Results:
        ranked = self._ranked(limit, embedder)
        newest = self._newest(ranked)
        by_note = defaultdict(list)
        for each in ranked + newest:
            by_note[each.passage.position].append(each)
        by_rank = _with_few_by_also(self._query, [own[0] for own in by_note.values()])
        positions = _in_order(by_rank, [each.passage.position for each in newest], limit)
        # The index only suggests. What is shown comes from the notebook as it is now.
        with notebook.snapshot() as snapshot:
            notes = snapshot.at(positions)
        hits, bests = [], []
        self._room = PAGE - sum(min(len(note.text), 2 * WHOLE) + AROUND_A_HIT for note in notes)
        for note in notes:
            best = by_note[note.position][0]
            if readable(note.text[best.passage.start : best.passage.end]) == best.passage.text:
                hits.append(self._hit(note, by_note[note.position], newest))
                bests.append(best)
        return Results(hits, _what_is_lacking(self._query, bests))

    def _weigh(self, passages: Iterable[Passage]) -> list[Candidate]:
        weighed = []
        for passage in passages:
            if passage.serial not in self._seen:
                self._seen[passage.serial] = self._ranker.candidate(passage)
            weighed.append(self._seen[passage.serial])
        return weighed

    def _ranked(self, limit: int, embedder: Embedder | None) -> list[Candidate]:
        """Guesses that prove wrong, or one long note, can crowd out the rest. So look past them."""
        query, scope, tables = self._query, self._scope, self._tables
        found = candidates(query, Kinship.GUESSED, scope, limit, tables)
        alike: dict[int, Likeness] = {}
        if embedder and embedder.vectors:
            alike = embedder.vectors.compare(query, scope, found, limit, tables)
        self._weigh([*found, *tables.passages(alike)])
        count = 0
        while True:
            ranked = self._ranker.rank(list(self._seen.values()), alike)
            positions = {each.passage.position for each in ranked}
            if len(positions) >= limit or len(self._seen) - count < FEW:
                return ranked
            count, others = len(self._seen), scope.lacking(map(note_mark, positions))
            self._weigh(candidates(query, Kinship.FORGIVEN, others, limit, tables))

    def _newest(self, ranked: list[Candidate]) -> list[Candidate]:
        """The newest match with as much of the query as any has, and the best that is newer still.

        People correct themselves by adding a note, which seldom repeats every word.
        """
        terms = self._query.terms
        owns = (_own_terms(self._query, each) for each in ranked)
        subject = max(owns, key=lambda own: sum(terms[n].weight for n in own), default={})
        if not subject or self._query.is_only_a_time:
            return []
        scope = self._having(subject)
        postings = self._tables.newest(scope, FEW) + self._tables.last_changed(scope)
        rivals = self._weigh(self._tables.passages(postings))
        complete = [each for each in rivals + ranked if subject.keys() <= each.found.keys()]
        if not (written := [each for each in complete if not _is_a_plan(each.passage)]):
            return []
        newest = max(written, key=lambda each: each.passage.recency)
        newer = (each for each in ranked if each.passage.recency > newest.passage.recency)
        return [newest, *[each for each in newer if each.found][:1]]

    def _having(self, found: dict[int, str]) -> Scope:
        """The passages with these terms, each in a form that is as sure as the one given."""
        terms = self._query.terms
        return self._scope.having(*(terms[n].words(terms[n].forms[found[n]]) for n in found))

    def _hit(self, note: Note, ranked: list[Candidate], newest: list[Candidate]) -> Hit:
        """Of a long note: its best passage, its best of the time asked, and its newest matches."""
        best = ranked[0]
        is_a_log_in_a_period = self._only.has_period and is_log(note)
        if len(note.text) <= WHOLE and not is_a_log_in_a_period:
            return Hit(note, best.passage, [], 1, _why(self._query, best))
        chosen = [best, *[each for each in ranked if each.is_of_the_time][:1]]
        chosen += [each for each in newest if each.passage.position == note.position]
        shown = {each.passage for each in chosen}
        whole, in_part = self._matches_in(note, best)
        shown.update(self._tables.passages((whole or in_part)[:1]))
        if is_log(note) and (_own_terms(self._query, best) or not best.found):
            shown.update(self._as_many_as_fit(whole, self._room))
            shown.update(self._as_many_as_fit(in_part, min(self._room, WHOLE)))
        in_order = sorted(shown, key=lambda passage: passage.start)
        return Hit(note, best.passage, in_order, len(whole + in_part), _why(self._query, best))

    def _matches_in(self, note: Note, best: Candidate) -> tuple[list[int], list[int]]:
        """The postings, newest first, that match as its best passage does, and that do in part.

        Every passage has its note's title, so a word of that makes only a match in part.
        """
        query, tables = self._query, self._tables
        in_the_note = [note_mark(note.position)]
        if not best.found:
            marks = query.time.marks if query.time and best.is_of_the_time else None
            return tables.newest(self._scope.having(marks, in_the_note)) if marks else [], []
        found = _own_terms(query, best) or best.found
        postings = tables.newest(self._having(found).having(in_the_note))
        title = set(words_of(note.title).split())
        if title.issuperset(found.values()):
            return [], postings
        if not is_log(note):  # Only entries are worth showing for some of the words.
            return postings, []
        own = [
            term.words(Kinship.FORGIVEN) for term in query.terms if term.tells and not term.is_also
        ]
        words = [word for forms in own if title.isdisjoint(forms) for word in forms]
        with_any = tables.newest(self._scope.having(words, in_the_note)) if words else []
        return postings, sorted(set(with_any) - set(postings), reverse=True)

    def _as_many_as_fit(self, postings: list[int], room: int) -> list[Passage]:
        taken = []
        for passage in self._tables.passages(postings[: max(room, 0) // 10]):
            size = len(indented(f"\n{passage.text}"))
            if size > room:
                break
            taken.append(passage)
            room, self._room = room - size, self._room - size
        return taken


def with_marks(notebook: Notebook, marks: str, limit: int, only: Filter) -> Results:
    """A query with no word, such as `"`, gives the newest notes that have just those marks."""
    with notebook.reading() as tx:
        notes = tx.snapshot.mentioning(marks, limit, only)
    hits = []
    for note in notes:
        having = [p for p in passages_of(note) if marks in p.text and only.admits_day(p.day)]
        shown = having[-1:] if len(note.text) > WHOLE else []
        hits += [Hit(note, last, shown, len(having), []) for last in having[-1:]]
    return Results(hits, [])


def _with_few_by_also(query: Query, bests: list[Candidate]) -> list[int]:
    """The positions of their notes. Related words are for when the query's own find nothing."""
    by_also = [each for each in bests if each.found and not _own_terms(query, each)]
    has_own = any(_own_terms(query, each) for each in bests)
    left_out = {each.passage.position for each in by_also[MOST_BY_ALSO:]} if has_own else set()
    return [each.passage.position for each in bests if each.passage.position not in left_out]


def _in_order(by_rank: list[int], newest: list[int], limit: int) -> list[int]:
    """The best stays first, the newest is among the first few, and any newer one is shown."""
    shown = list(dict.fromkeys([*by_rank[:1], *newest, *by_rank]))[:limit]
    prominent = list(dict.fromkeys([*by_rank[:1], *newest[:1], *by_rank]))[:PROMINENT]
    return sorted(filter(shown.__contains__, by_rank), key=lambda each: each not in prominent)


def _own_terms(query: Query, candidate: Candidate) -> dict[int, str]:
    return {n: word for n, word in candidate.found.items() if not query.terms[n].is_also}


def _is_a_plan(passage: Passage) -> bool:
    """When an entry that lies ahead was written is not known."""
    return bool(passage.title and passage.start) and passage.day > str(date.today())


def _why(query: Query, best: Candidate) -> list[str]:
    if not best.found:
        if best.says_the_time:
            return []
        return ["matched by date" if best.is_of_the_time else "matched by meaning"]
    if not (own := _own_terms(query, best)):
        words = dict.fromkeys(quoted(query.terms[n].typed) for n in sorted(best.found))
        return [f"matched only by also: {', '.join(list(words)[:5])}"]
    pairs = {}
    for n, word in sorted(own.items()):
        term = query.terms[n]
        if term.forms[word] < Kinship.SAME and (has := _as_written(word, best)) != term.typed:
            pairs[term.typed] = f"{quoted(has)} for {quoted(term.typed)}"
    return [f"matched {', '.join(list(pairs.values())[:5])}"] if pairs else []


def _as_written(word: str, candidate: Candidate) -> str:
    """Or as the index has it, if it is joined from several, as a telephone number is."""
    chunks = (chunk for chunk in candidate.passage.titled_text.split() if word in words_of(chunk))
    written = (each for chunk in chunks for each in written_words(chunk))
    return next((each for each in written if word in words_of(each).split()), word)


def _what_is_lacking(query: Query, hits: list[Candidate]) -> list[str]:
    """So that a match in part is not taken for more."""
    if not any(hit.found or hit.is_of_the_time for hit in hits):
        return []  # Any that there are were found by meaning, and say so.
    found = {n for hit in hits for n in hit.found}
    by_typed: dict[str, dict[str, bool]] = defaultdict(dict)  # for each part, if any note has it
    for n, term in enumerate(query.terms):
        if term.tells and not term.is_also and not query.is_only_a_time:
            by_typed[term.typed][term.word] = n in found or bool(term.words(Kinship.FORGIVEN))
    if nowhere := [name for typed in by_typed for name in _nowhere(typed, by_typed[typed])]:
        return [f"(These match only in part: no note has {', '.join(map(quoted, nowhere[:5]))}.)"]
    has = {query.terms[n].typed for n in hits[0].found}
    names = [typed for typed in by_typed if typed[0].isupper() and not query.text.startswith(typed)]
    if lacks := [quoted(name) for name in names if name not in has]:
        return [f"(These match only in part: the first lacks {', '.join(lacks[:5])}.)"]
    return []


def _nowhere(typed: str, parts: dict[str, bool]) -> list[str]:
    if not RUN.search(typed):
        # `Wi-Fi` is there as `wifi`, and `BA2490` as `BA 2490`.
        whole, *pieces = sorted(parts, key=len, reverse=True)
        return [] if parts[whole] or (pieces and all(map(parts.get, pieces))) else [typed]
    # Pairs of characters are not words, so what no known pair covers is named whole.
    covered = set("".join(pair for pair in parts if parts[pair]))
    lacking = "".join(pair for pair in parts if covered.isdisjoint(pair))
    kept = (each if simplify(each) in lacking else " " for each in normalize("NFKC", typed))
    particles = "".join(filter(is_only_function, typed))
    return [name for each in "".join(kept).split() if (name := each.strip(particles))]
