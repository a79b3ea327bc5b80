"""Keeps the word index in step with the notebook, and finds the passages worth ranking.

A commit costs more than a whole search, so the latest changes wait in memory until there are
enough of them. Every process follows the catalog by itself and shares what was committed.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import TypeVar

from .. import disk
from ..catalog import Arrivals
from ..errors import NotebookError
from ..notes import Note
from ..periods import Filter
from ..store import Progress, Store
from .query import Query, understand
from .segments import Segments, analyse
from .text import SPAN, spread, stem
from .vocabulary import Vocabulary

T = TypeVar("T")

WAITING_NOTES, WAITING_BYTES = 200, 200_000  # what may wait in memory
TURN = 3.0  # seconds of indexing between commits


class WordIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._segments = Segments(store.index_folder / "words")
        self._vocabulary = Vocabulary()
        self._vocabulary_at = ("", 0)
        self._forget_waiting()

    def _forget_waiting(self) -> None:
        self._clock = self._segments.seal.clock
        self._waiting: dict[int, Note] = {}
        self._postings: dict[str, set[int]] = defaultdict(set)
        self._gone: set[int] = set()

    def guarded(self, work: Callable[[], T]) -> T:
        """Do `work`; if the index fails, again with a new one, and then with one in memory."""
        for last_resort in (False, True):
            try:
                return work()
            except (NotebookError, KeyboardInterrupt, SystemExit):
                raise
            except BaseException:  # A panic in tantivy is not an Exception.
                with suppress(OSError), self._lock(TURN * 3):
                    self._segments.discard()
                self._segments = Segments(None if last_resort else self._segments.folder)
            finally:
                self._segments.rest()
        return work()

    @property
    def on_disk(self) -> bool:
        return self._segments.folder is not None

    def _lock(self, patience: float) -> AbstractContextManager[None]:
        return disk.locked(self._store.words_lock, patience) if self.on_disk else nullcontext()

    def catch_up(self, deadline: float, progress: Progress | None = None) -> float:
        """Take in what has changed, and return the share that is done. `progress` commits all."""
        identity, clock = self._store.version()
        segments = self._segments
        while True:
            if segments.seal.identity == identity and segments.intact():
                if self._take_in(clock) and not (progress and segments.seal.clock < clock):
                    return 1.0
                if time.monotonic() > deadline:
                    self._learn_words()
                    return segments.seal.clock / clock
            with self._lock(TURN * 5):
                identity, clock = self._store.version()
                before = segments.seal
                segments.load(identity)
                if not segments.seal.clock or segments.seal[:2] == before[:2]:
                    segments.commit(self._batches(clock, progress))
                self._forget_waiting()
            time.sleep(2 * disk.POLL)

    def _batches(self, until: int, progress: Progress | None) -> Iterator[Arrivals]:
        clock, end = self._segments.seal.clock, time.monotonic() + TURN
        while clock < until and time.monotonic() < end:
            yield (batch := self._store.since(clock, 2000, 500_000))
            if batch.clock == clock:
                break  # The history was replaced under us; the caller will see that.
            clock = batch.clock
            if progress:
                progress(clock, until)

    def _take_in(self, clock: int) -> bool:
        """Hold the changes up to `clock` in memory. Returns False if they are too many."""
        if clock - self._segments.seal.clock > WAITING_NOTES:
            return False
        self._learn_words()
        if clock <= self._clock:
            return True
        notes, gone, reached = self._store.since(self._clock, WAITING_NOTES, WAITING_BYTES)
        if sum(len(note.raw) for note in [*notes, *self._waiting.values()]) > WAITING_BYTES:
            return False
        for note in notes:
            self._waiting[note.key] = note
            for number, found in analyse(note):
                self._vocabulary.add(set(found))
                for word in found:
                    self._postings[stem(word)].add(number)
        self._gone.update(gone)
        self._clock = reached
        return True

    def _learn_words(self) -> None:
        if self._vocabulary_at != self._segments.seal[:2]:
            self._vocabulary = Vocabulary()  # Frees the old one first.
            self._vocabulary = Vocabulary(self._segments.words())
            self._vocabulary_at = self._segments.seal[:2]

    def understand(self, text: str) -> Query:
        def frequency(term: str) -> int:
            waiting = sum(n // SPAN not in self._gone for n in self._postings.get(term, ()))
            return waiting + self._segments.frequency(term, self._gone)

        total = self._segments.total() + len(self._waiting)
        return understand(text, self._vocabulary, frequency, total)

    def candidates(self, query: Query, only: Filter, limit: int) -> set[int]:
        """Promising passages, from at least `limit` notes if there are as many."""
        scores: dict[int, float] = defaultdict(float)
        for term in query.terms:
            for form, worth in term.stems.items():
                for number in self._postings.get(form, ()):
                    scores[number] += worth * term.rarity**0.5
        for key, note in self._waiting.items() if query.periods else ():
            if query.periods[0].holds(note.day) and (query.only_a_date or key * SPAN in scores):
                scores[key * SPAN] += 2
        ranked = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
        live = (n for n in ranked if n // SPAN not in self._gone)
        found = set(spread([n for n in live if only.admits(self._waiting[n // SPAN])], limit))

        passed = set(self._gone)
        for _ in range(limit):  # One long note can fill a whole list, so look again past it.
            best, *others = self._segments.find(query, only, passed, limit)
            for numbers in (best, *others):
                found.update(spread(numbers, limit))
            passed.update(number // SPAN for number in best)
            if len(best) < limit or len(passed) - len(self._gone) >= limit // 2:
                break
        return found
