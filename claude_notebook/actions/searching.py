"""Searching, and keeping the index ready for it. Search is loaded when it is first needed."""

import os
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from .. import settings
from ..errors import NotebookError, check_at_least
from ..storage import disk
from ..storage.notebook import Notebook, Progress, retried
from ..text.dates import Filter
from ..text.strings import check_text

if TYPE_CHECKING:
    from ..search.finder import Finder, Found

MAX_QUERY = 1000  # characters
MAX_HITS = 100
LARGE = 2**20  # bytes, of a notebook that takes long enough to index for a user to notice

_finders: dict[Notebook, "Finder"] = {}
_making = threading.Lock()


def finder(notebook: Notebook) -> "Finder":
    """Only that of the notebook in use is kept."""
    from ..search.finder import Finder

    with _making:
        if notebook not in _finders:
            for other in _finders.values():
                other.stop()
            _finders.clear()
            _finders[notebook] = Finder(notebook)
        return _finders[notebook]


@retried
def search(notebook: Notebook, query: str, limit: int, only: Filter) -> "Found":
    check_text("query", query, MAX_QUERY, "Use a few telling words.")
    if not query.strip():
        raise NotebookError("The query is empty. Give words to look for, or use read_notes.")
    check_at_least("limit", limit, 1)
    began, model = time.monotonic(), settings.get(settings.MODEL)
    _take_in_hand_edits(notebook)
    return finder(notebook).find(query, min(limit, MAX_HITS), only, model, began)


def get_ready(notebook: Notebook) -> None:
    """Read in and index a large notebook, so that the first call need not wait for that."""
    with suppress(OSError):
        if disk.size_of(notebook.path) > LARGE:
            _take_in_hand_edits(notebook)
            finder(notebook).index.catch_up()


def embed_later(notebook: Notebook) -> None:
    """If a model is set, have new notes embedded in the background."""
    if (model := settings.get(settings.MODEL)) and (meaning := finder(notebook).meaning(model)):
        _take_in_hand_edits(notebook)
        meaning.nudge()


@retried
def index_words(notebook: Notebook, progress: Progress) -> int:
    """Index every note by its words, on disk. Returns how many notes there are."""
    with notebook.reading() as tx:
        count = tx.snapshot.count(Filter())
    index = finder(notebook).index
    index.catch_up(progress)
    if not index.on_disk:
        raise NotebookError(
            f"Cannot write the index in {notebook.folder.index}, so every launch must build it "
            "again. Delete that folder, or free some space."
        )
    return count


def index_meaning(notebook: Notebook, model: str, progress: Progress) -> None:
    """Embed every note. Someone is waiting for this, so it uses every core."""
    from concurrent.futures import ThreadPoolExecutor

    from ..search.meaning import Meaning, describe

    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            Meaning(notebook, finder(notebook).index, model).catch_up(progress, pool.map)
    except Exception as error:
        raise NotebookError(f"Cannot search by meaning: {describe(error)}.") from error


def _take_in_hand_edits(notebook: Notebook) -> None:
    with notebook.reading():
        pass
