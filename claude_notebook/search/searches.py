"""Searching, and keeping the index ready for it. Search is loaded when it is first needed."""

import bisect
import os
import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from .. import settings
from ..actions.notes import encoding_remarks
from ..actions.replies import fitting, listed, scope
from ..advice import call
from ..errors import NotebookError, check_at_least
from ..storage import disk
from ..storage.notebooks import Notebook, Progress, retried
from ..text.dates import Filter
from ..text.note import Note
from ..text.outline import dated_entries
from ..text.strings import check_text, quoted

if TYPE_CHECKING:
    from .finder import Finder, Found

MAX_QUERY = 1000  # characters
MAX_HITS = 100
LARGE = 2**20  # bytes, of a notebook that takes long enough to index for a user to notice

_finders: dict[Notebook, "Finder"] = {}
_making = threading.Lock()


def finder(notebook: Notebook) -> "Finder":
    """Only that of the notebook in use is kept."""
    from .finder import Finder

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
        raise NotebookError(
            f"The query is empty. Give words to look for, or use {call('read_notes')}."
        )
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

    from .meaning import Meaning, describe

    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            Meaning(notebook, finder(notebook).index, model).catch_up(progress, pool.map)
    except Exception as error:
        raise NotebookError(f"Cannot search by meaning: {describe(error)}.") from error


def _take_in_hand_edits(notebook: Notebook) -> None:
    with notebook.reading():
        pass


if TYPE_CHECKING:
    from .hits import Hit, LatestWith
    from .passages import Passage

WHOLE = 1000  # the longest note that is shown whole


def search_reply(notebook: Notebook, query: str, limit: int, only: Filter) -> str:
    hits, remarks = search(notebook, query, limit, only)
    if not hits:
        advice = "Try other words, or no filter." if only.is_set else "Try other words."
        return "\n".join([f"Nothing matches among the notes{scope(only)}. {advice}", *remarks])
    shown = fitting(listed_hit(hit, only) for hit in hits)
    lines = [f"Best matches{scope(only)}:"] if only.is_set else []
    lines += shown + encoding_remarks(notebook, with_unreadable_text(hits[: len(shown)]))
    narrow = f"matches do not fit: narrow {call('search_notes')} by since, until or tag"
    if len(shown) < len(hits):
        lines.append(f"({len(hits) - len(shown)} or more {narrow}.)")
    elif limit > len(hits) == MAX_HITS:
        lines.append(f"(Any further {narrow}.)")
    return "\n".join(lines + remarks)


def with_unreadable_text(hits: list["Hit"]) -> list[Note]:
    """The notes that may show some. A long one is not read through for it."""
    return [
        hit.note
        for hit in hits
        if len(hit.note.text) <= WHOLE or any("\ufffd" in passage.text for passage in hit.shown)
    ]


def listed_hit(hit: "Hit", only: Filter) -> str:
    """A short note whole. Of a long one, or a log in a period: its best and its latest match."""
    note, best = hit.note, hit.match.passage
    is_log = bool(dated_entries(note.text))
    remarks = [_about_the_latest(latest, is_log) for latest in hit.latest]
    if len(note.text) <= WHOLE and not (is_log and only.has_period):
        text = note.text
    else:
        text = _excerpt(note, hit.shown)
        if (more := hit.matches - len(hit.shown)) > 0:
            remarks.append(f"{more:,} more {'match' if more == 1 else 'matches'} in this note")
        remarks.append(f"from {len(note.text):,} characters: {call('read_note', id=note.id)}")
    if best.iso_day != note.day:  # An entry is listed under its own date.
        note = note._replace(date=best.iso_day)

    if hit.stand_ins:
        pairs = list(hit.stand_ins.items())[:5]
        remarks.append(
            "matched " + ", ".join(f"{quoted(has)} for {quoted(asked)}" for asked, has in pairs)
        )
    if not hit.match.found:
        remarks.append("matched by date" if hit.match.timing.is_exact else "matched by meaning")
    return listed(note, text) + (f"\n({'; '.join(remarks)})" if remarks else "")


def _about_the_latest(latest: "LatestWith", is_log: bool) -> str:
    words = ", ".join(map(quoted, latest.words[:5]))
    remark = f"newer, but only with {words}" if latest.is_a_hint else f"the latest with {words}"
    return f"{remark}, on {latest.passage.iso_day}" if is_log and latest.passage.day else remark


def _excerpt(note: Note, passages: list["Passage"]) -> str:
    """A passage from the middle of an entry gets that entry's day in front."""
    lines = [f"# {passages[0].title}"] if passages[0].start and passages[0].title else []
    for passage in passages:
        text = passage.text.strip()
        if passage.start and not _begins_entry(note, passage.start):
            text = f"{passage.iso_day} …{text}" if passage.iso_day != note.day else f"…{text}"
        if passage.end < len(note.text) and not _begins_entry(note, passage.end + 1):
            text += "…"
        lines.append(text)
    return "\n".join(lines)


def _begins_entry(note: Note, offset: int) -> bool:
    found = dated_entries(note.text)
    at = bisect.bisect_left(found, offset, key=lambda entry: entry.start)
    return at < len(found) and found[at].start == offset
