"""Embeds passages in the background. No save or launch ever waits for it."""

import atexit
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from ... import settings
from ...disk import locks
from ...errors import Busy, NotebookError
from ...storage.notebooks import Notebook, Progress
from ...text.strings import shorten
from ..index import Index

if TYPE_CHECKING:
    from .vectors import Vectors

BATCH = 64  # passages that are embedded at once
FIRST_WAIT, WAIT = 3.0, 0.5  # seconds that a search gives the model to load, or a few new notes
RETRY = 60.0  # seconds before another try at a model that could not be had


class Embedder:
    def __init__(self, notebook: Notebook, index: Index, model_name: str) -> None:
        self.vectors: Vectors | None = None  # once the model is loaded
        self._index, self._model_name = index, model_name
        self._lock = notebook.folder.index_lock.with_name("embedding.lock")
        self._problem = ""
        self._started, self._retry_at = time.monotonic(), 0.0
        self._wanted, self._idle, self._stopping = (threading.Event() for _ in range(3))
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        atexit.register(self.stop)

    def nudge(self) -> None:
        """There may be notes to embed."""
        self._wanted.set()
        self._idle.clear()

    def wait_briefly(self) -> None:
        """For the model to load, or for the last few notes, if that is likely to be enough."""
        self.nudge()
        is_near = self.vectors and self.vectors.left <= 2 * BATCH
        self._idle.wait(max(self._started + FIRST_WAIT - time.monotonic(), WAIT if is_near else 0))

    def stop(self) -> None:
        """A process that ends while the model runs would crash on its way out."""
        self._stopping.set()
        self._wanted.set()
        self._worker.join(2)

    def embed_now(self, progress: Progress) -> None:
        """Someone is waiting for this, so it uses every core."""
        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                self._catch_up(pool.map, progress)
        except Exception as error:
            raise NotebookError(f"Cannot search by meaning: {describe(error)}.") from error

    def remarks(self) -> list[str]:
        """A line to say if the model has not seen every note."""
        if not (vectors := self.vectors):
            return [f"Searched by words only: {self._problem or 'the model is still loading'}."]
        if not vectors.left:
            return []
        share = (vectors.total - vectors.left) * 100 // vectors.total
        state = self._problem or "the rest is being indexed"
        return [f"Search by meaning covers {share}% of the notes so far: {state}."]

    def _work(self) -> None:
        while self._wanted.wait() and not self._stopping.is_set():
            self._wanted.clear()
            if self.vectors or time.monotonic() > self._retry_at:
                try:
                    self._catch_up(map, lambda done, total: None)
                except Exception as error:  # Whatever the cause, words must still answer.
                    self._problem = describe(error)
                    self._retry_at = time.monotonic() + RETRY
            if not self._wanted.is_set():
                self._idle.set()

    def _catch_up(self, each: Callable[..., Any], progress: Progress) -> None:
        """Load the model and embed every passage with `each`, a `map`. Servers take turns."""
        from .model import Model
        from .vectors import Vectors

        vectors = self.vectors = self.vectors or Vectors(Model(self._model_name))
        while not self._stopping.is_set():
            with suppress(Busy), locks.locked(self._lock, 1):
                build, passages = self._index.use(partial(vectors.waiting, BATCH))
                self._problem = ""
                progress(vectors.total - vectors.left, vectors.total)
                if not passages:
                    return
                rows = list(each(vectors.embed, passages))  # The index is free meanwhile.
                self._index.use(partial(vectors.store, build, rows))
            time.sleep(2 * locks.POLL)


def describe(error: Exception) -> str:
    if isinstance(error, ImportError):
        return "the semantic extra is not installed" + settings.advice(
            terminal="; run `claude-notebook install --semantic`", extension=""
        )
    return f"the model cannot be used ({shorten(' '.join(str(error).split()), 200)})"
