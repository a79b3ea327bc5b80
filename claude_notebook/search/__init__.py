"""Search: by words always, and by meaning when a model is set."""

import os
import threading
import time
from typing import NamedTuple

from ..errors import NotebookError
from ..periods import Filter
from ..store import Progress, Store
from .index import WordIndex
from .meaning import Meaning, describe
from .query import Query
from .ranking import Hit, Likeness, rank
from .text import SPAN

PATIENCE = 30.0  # seconds of indexing before a search answers from what it has
CANDIDATES = 20  # from each source, at the least


class Found(NamedTuple):
    hits: list[Hit]
    remarks: list[str]  # lines that say what could not be searched


class Search:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._words = WordIndex(store)
        self._turn, self._switching = threading.Lock(), threading.Lock()
        self._meaning: Meaning | None = None

    def meaning(self, model: str) -> Meaning | None:
        """The search by meaning for this model, in place of that for any other."""
        with self._switching:
            if self._meaning and self._meaning.name != model:
                self._meaning.stop()
                self._meaning = None
            if model and not self._meaning:
                self._meaning = Meaning(self._store, model)
            return self._meaning

    def find(self, text: str, limit: int, only: Filter, model: str) -> Found:
        deadline = time.monotonic() + PATIENCE
        wanted = max(CANDIDATES, 2 * limit)

        def by_words() -> tuple[float, Query, set[int]]:
            share = self._words.catch_up(deadline)
            query = self._words.understand(text)
            return share, query, self._words.candidates(query, only, wanted)

        with self._turn:
            share, query, numbers = self._words.guarded(by_words)
        remarks = []
        if share < 1:
            remarks.append(
                f"Only about {share:.0%} of the notes are indexed so far, newest first. "
                "Search again to go on, or run `claude-notebook index`."
            )
        likeness: dict[int, Likeness] = {}
        if meaning := self.meaning(model):
            likeness, remark = meaning.compare(query, only, numbers, wanted)
            remarks += [remark] if remark else []
        numbers |= likeness.keys()
        # The indexes only suggest. What is shown comes from the notebook as it is now.
        keys = {number // SPAN for number in numbers}
        present = self._store.read(lambda now: now.catalog.by_keys(keys))
        notes = {note.key: note for note in present if not only.tag or only.tag in note.tags}
        passages = [(notes[n // SPAN], n % SPAN) for n in numbers if n // SPAN in notes]
        hits = rank(query, passages, likeness)[:limit]
        unknown = [f'"{term.word}"' for term in query.terms if term.unknown][:5]
        if hits and unknown and share == 1 and not (likeness or query.periods):
            remarks.append(f"(These match only in part: no note has {', '.join(unknown)}.)")
        return Found(hits, remarks)

    def index_words(self, progress: Progress) -> bool:
        """Index every note by its words. Returns whether that could be kept on disk."""
        with self._turn:
            self._words.guarded(lambda: self._words.complete(progress))
            return self._words.on_disk

    def index_meaning(self, model: str, progress: Progress) -> None:
        """Embed every note. Someone is waiting for this, so it uses every core."""
        from concurrent.futures import ThreadPoolExecutor

        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                Meaning(self._store, model).catch_up(progress, pool.map)
        except Exception as error:
            raise NotebookError(f"Cannot search by meaning: {describe(error)}.") from error
