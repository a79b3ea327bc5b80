"""Search by meaning, kept up in the background. No save or launch ever waits for it."""

import atexit
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .. import disk
from ..errors import Busy
from ..periods import Filter
from ..store import Progress, Store
from .query import Query
from .ranking import Likeness

if TYPE_CHECKING:
    from .model import Model
    from .vectors import Vectors

BATCH = 32  # notes
FIRST_WAIT, WAIT = 3.0, 0.5  # seconds that a search gives the model to load, or a few new notes
RETRY = 60.0  # seconds before another try at a model that could not be had
NO_EXTRA = "the semantic extra is not installed; run `claude-notebook install --semantic`"
_DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError)


class Meaning:
    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self._store = store
        self._model: Model | None = None
        self._vectors: Vectors | None = None
        self._memory = threading.Lock()  # guards the vectors in memory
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
            if self._model or time.monotonic() > self._retry_at:
                try:
                    self.catch_up()
                    self._problem = ""
                except Exception as error:  # Whatever the cause, words must still answer.
                    self._problem = describe(error)
                    self._retry_at = time.monotonic() + RETRY

    def catch_up(self, progress: Progress | None = None, each: Callable[..., Any] = map) -> None:
        """Load the model and embed every note, taking turns with any other server."""
        from .model import Model

        self._model = self._model or Model(self.name)
        mended = False
        while not self._stopping.is_set():
            try:
                with suppress(Busy), disk.locked(self._store.vectors_lock, 1):
                    done, clock = self._step(self._model, each)
                    if progress:
                        progress(done, clock)
                    if done >= clock:
                        return
            except _DAMAGE:
                if mended or not self._vectors:
                    raise
                mended = True
                self._vectors.path.unlink(missing_ok=True)
            time.sleep(2 * disk.POLL)

    def _step(self, model: "Model", each: Callable[..., Any]) -> tuple[int, int]:
        from .vectors import Vectors

        identity, clock = self._store.version(tell=False)
        path = self._store.index_folder / f"vectors-{identity}-{model.fingerprint}.db"
        vectors = self._vectors if self._vectors and self._vectors.path == path else None
        self._vectors = vectors = vectors or Vectors(path, model)
        done = vectors.extend(lambda at: self._store.since(at, BATCH, 20_000), self._stopping, each)
        with self._memory:
            vectors.load()
        self._problem = ""
        return done, clock

    def compare(
        self, query: Query, only: Filter, found: set[int], limit: int
    ) -> tuple[dict[int, Likeness], str]:
        """What the model makes of the candidates, and a line to say if it is not all there."""
        identity, clock = self._store.version()
        vectors = self._wait_for(identity, clock)
        if not vectors:
            reason = self._problem or "the model is still loading"
            return {}, f"Searched by words only: {reason}."
        tagged = self._store.read(lambda now: now.catalog.keys_tagged(only.tag)) if only.tag else []
        try:
            with self._memory:
                likeness, done = vectors.compare(query, only, tagged, found, limit), vectors.clock
        except _DAMAGE as error:
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
                with suppress(OSError):
                    vectors.path.unlink()
            self._vectors = None
            self.nudge()
            return {}, "Searched by words only: the index of meanings is being rebuilt."
        if done < clock:
            share = done * 100 // clock
            state = self._problem or "the rest is being indexed"
            return likeness, f"Search by meaning covers {share}% of the notes so far: {state}."
        return likeness, ""

    def _wait_for(self, identity: str, clock: int) -> "Vectors | None":
        """The vectors as they are, or after a short wait if that is likely to complete them."""
        began = time.monotonic()
        while True:
            vectors = self._vectors
            if vectors and (identity not in vectors.path.name or not vectors.path.exists()):
                vectors = None
            if vectors and vectors.clock >= clock:
                return vectors
            self.nudge()
            far_behind = vectors and vectors.clock and clock - vectors.clock > 4 * BATCH
            deadline = max(self._started + FIRST_WAIT, began + WAIT * bool(self._model))
            if self._problem or far_behind or time.monotonic() > deadline:
                return vectors if vectors and vectors.clock else None
            time.sleep(0.001)


def describe(error: Exception) -> str:
    if isinstance(error, ImportError):
        return NO_EXTRA
    return f"the model or its index cannot be used ({' '.join(str(error).split())[:200]})"
