"""Keeps the word index in step with the notebook, and finds the passages worth ranking.

A commit costs more than a whole search, so the latest changes wait in memory until there are
enough of them. Every process follows the catalog by itself and shares what was committed.
"""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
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
BULK = 10_000  # notes; more than this are indexed by a process of their own
TURN = 4.0  # seconds of indexing between commits


class WordIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._segments = Segments(store.index_folder / "words")
        self._vocabulary = Vocabulary()
        self._vocabulary_at = ("", 0)
        self._helper: subprocess.Popen[bytes] | None = None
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

    def catch_up(self, deadline: float) -> float:
        """Take in what has changed, and return the share of the notebook that is indexed."""
        identity, clock = self._store.version()
        delegated, reloads = False, 0
        while not (self._current(identity) and self._take_in(clock)):
            if not self._current(identity):
                if (reloads := reloads + 1) > 20:
                    raise OSError("something keeps changing the index's files")
                identity, clock = self._advance(commit=False)
            elif time.monotonic() > deadline:
                self._learn_words()
                return self._segments.seal.clock / clock
            elif clock - self._segments.seal.clock > BULK and self.on_disk and not delegated:
                delegated = True
                self._delegate(deadline)
            else:
                identity, clock = self._advance(commit=True)
        return 1.0

    def complete(self, progress: Progress) -> None:
        """Commit everything, in this process."""
        while self._advance(commit=True, progress=progress)[1] > self._segments.seal.clock:
            pass

    def _current(self, identity: str) -> bool:
        return self._segments.seal.identity == identity and self._segments.intact()

    def _advance(self, commit: bool, progress: Progress | None = None) -> tuple[str, int]:
        """Take up what is on disk and, if asked, add a turn's worth to it."""
        segments = self._segments
        with self._lock(TURN * 5):
            identity, clock = self._store.version(tell=False)
            segments.load(identity)
            if commit and segments.seal.clock < clock:
                self._commit(clock, progress)
            elif not segments.seal.clock:  # A new index, which a small notebook fills at once.
                self._commit(clock if clock <= BULK else 0, progress)
            self._forget_waiting()
        time.sleep(2 * disk.POLL * commit)
        return identity, clock

    def _delegate(self, deadline: float) -> None:
        """Index a large backlog in a process of its own, which slows no save, gives its memory
        back when done, and goes on past the deadline. What it fails to do is left for us.
        """
        with suppress(OSError, subprocess.TimeoutExpired):
            if not self._helper or self._helper.poll() is not None:
                self._helper = subprocess.Popen(
                    [sys.executable, "-m", __package__, self._store.path],
                    cwd=Path(__file__).parents[2],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            self._helper.wait(max(deadline - time.monotonic(), 0))

    def _commit(self, until: int, progress: Progress | None) -> None:
        seal = self._segments.seal
        few = until - seal.clock <= 2 * WAITING_NOTES
        # Learning a few notes' words is far cheaper than reading the whole vocabulary again.
        learn = few and self._vocabulary_at == seal[:2]

        def batches() -> Iterator[Arrivals]:
            clock, end = seal.clock, time.monotonic() + TURN
            while clock < until and time.monotonic() < end:
                yield (batch := self._store.since(clock, 1000, WAITING_BYTES))
                if batch.clock == clock:
                    break  # The history was replaced under us; the caller will see that.
                clock = batch.clock
                if progress:
                    progress(clock, until)

        self._segments.commit(batches(), self._vocabulary.add if learn else None, bulk=not few)
        if learn:
            self._vocabulary_at = self._segments.seal[:2]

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
        seen: set[str] = set()
        for note in notes:
            self._waiting[note.key] = note
            for number, found in analyse(note):
                seen.update(found)
                for word in found:
                    self._postings[stem(word)].add(number)
        self._vocabulary.add(seen)
        self._gone.update(gone)
        self._clock = reached
        return True

    def _learn_words(self) -> None:
        if self._vocabulary_at != self._segments.seal[:2]:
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
        keys = {number // SPAN for number in ranked} - self._gone
        admitted = {key for key in keys if only.admits(self._waiting[key])} if any(only) else keys
        found = set(spread([number for number in ranked if number // SPAN in admitted], limit))

        passed = set(self._gone)
        for _ in range(limit):  # One long note can fill a whole list, so look again past it.
            best, *others = self._segments.find(query, only, passed, limit)
            for numbers in (best, *others):
                found.update(spread(numbers, limit))
            passed.update(number // SPAN for number in best)
            if len(best) < limit or len(passed) - len(self._gone) >= limit // 2:
                break
        return found
