"""Search by meaning, kept up in the background. No save or launch ever waits for it."""

import atexit
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .. import settings
from ..errors import Busy
from ..storage import locks
from ..storage.notebooks import Notebook, Progress
from ..storage.snapshot import Version
from ..text.strings import shorten
from .index import Index
from .lookup import Lookup, Scope
from .passages import Passage
from .query import Query
from .ranking import ByMeaning

if TYPE_CHECKING:
    from .vectors import Vectors

BATCH = 64  # passages that are embedded at once
NEAREST = 20  # passages that join those found by words
FIRST_WAIT, WAIT = 3.0, 0.5  # seconds that a search gives the model to load, or a few new notes
RETRY = 60.0  # seconds before another try at a model that could not be had


class Meaning:
    def __init__(self, notebook: Notebook, index: Index, name: str) -> None:
        self.name = name
        self._notebook, self._index = notebook, index
        self._vectors: Vectors | None = None
        self._complete_at: Version | None = None
        self._left = 0  # passages to embed
        self._problem = ""
        self._retry_at = 0.0
        self._started = time.monotonic()
        self._wanted, self._stopping = threading.Event(), threading.Event()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        atexit.register(self.stop)

    def nudge(self) -> None:
        """There may be notes to embed."""
        self._wanted.set()

    def stop(self) -> None:
        """A process that ends while the model runs would crash on its way out."""
        self._stopping.set()
        self._wanted.set()
        self._worker.join(2)

    def _work(self) -> None:
        while self._wanted.wait() and not self._stopping.is_set():
            self._wanted.clear()
            if self._vectors or time.monotonic() > self._retry_at:
                try:
                    self.catch_up()
                    self._problem = ""
                except Exception as error:  # Whatever the cause, words must still answer.
                    self._problem = describe(error)
                    self._retry_at = time.monotonic() + RETRY

    def catch_up(self, progress: Progress | None = None, each: Callable[..., Any] = map) -> None:
        """Load the model and embed every passage with `each`, a `map`. Servers take turns."""
        from .model import Model
        from .vectors import Vectors

        if not self._vectors:
            self._vectors = Vectors(self._notebook.folder.index, Model(self.name))
        vectors, turn = self._vectors, self._notebook.folder.index_lock.with_name("embedding.lock")
        while not self._stopping.is_set():
            version = self._version()
            with suppress(Busy), locks.locked(turn, 1):
                total = self._step(vectors, each)
                self._problem = ""
                if progress:
                    progress(total - self._left, total)
                if not self._left:
                    self._complete_at = version
                    return
            time.sleep(2 * locks.POLL)

    def _step(self, vectors: "Vectors", each: Callable[..., Any]) -> int:
        """Embed a batch, with the index left free meanwhile. Returns how many passages it has."""

        def next_texts(lookup: Lookup) -> tuple[list[str], str, int]:
            texts = vectors.follow(lookup)[:BATCH]
            self._left = lookup.count_after(vectors.last_serial)
            return texts, lookup.build, lookup.total

        texts, build, total = self._index.use(next_texts)
        if texts:
            rows = list(each(vectors.embed, texts))
            # If the index was made anew in the meantime, these texts may have been purged.
            self._index.use(lambda lookup: vectors.store(rows if lookup.build == build else []))
        return total

    def _version(self) -> Version:
        with self._notebook.snapshot() as snapshot:
            return snapshot.version()

    def wait_briefly(self) -> None:
        """For the model to load, or for the last few notes, if that is likely to be enough."""
        version, began = self._version(), time.monotonic()
        while self._complete_at != version:
            self.nudge()
            deadline = max(self._started + FIRST_WAIT, began + WAIT if self._vectors else 0)
            is_far_behind = self._left > 2 * BATCH and began > self._started + FIRST_WAIT
            if self._problem or is_far_behind or time.monotonic() > deadline:
                return
            time.sleep(0.001)

    def compare(
        self, query: Query, scope: Scope, found: list[Passage], lookup: Lookup, limit: int
    ) -> tuple[ByMeaning | None, list[str]]:
        """What the model makes of the passages, and a line to say if it has not seen them all."""
        vectors = self._vectors
        if not vectors:
            return None, [
                f"Searched by words only: {self._problem or 'the model is still loading'}."
            ]
        by_model = vectors.compare(query, scope, found, lookup, max(NEAREST, 2 * limit))
        if not (left := lookup.count_after(vectors.last_serial)):
            return by_model, []
        self._complete_at = None
        self.nudge()
        share = (lookup.total - left) * 100 // lookup.total
        state = self._problem or "the rest is being indexed"
        return by_model, [f"Search by meaning covers {share}% of the notes so far: {state}."]


def describe(error: Exception) -> str:
    if isinstance(error, ImportError):
        return "the semantic extra is not installed" + settings.advice(
            terminal="; run `claude-notebook install --semantic`", extension=""
        )
    return f"the model or its index cannot be used ({shorten(' '.join(str(error).split()), 200)})"
