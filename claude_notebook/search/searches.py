"""The search action and its reply. The rest of search is loaded when it is first needed."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from .. import settings
from ..actions.notes import encoding_remarks
from ..actions.replies import fitting, listed, note_as_shown, scope, when_changed
from ..advice import call
from ..disk import disk
from ..errors import NotebookError, check_at_least
from ..storage.notebooks import Notebook, Progress, retried
from ..text.dates import Filter
from ..text.outline import dated_lines, outline
from ..text.strings import check_text

if TYPE_CHECKING:
    from .index import Index
    from .meaning.embedder import Embedder
    from .results import Hit, Results

MAX_QUERY = 1000  # characters
MAX_HITS = 100
LARGE = 2**20  # bytes, of a notebook that takes long enough to index for a user to notice

_in_use: dict[tuple[Notebook, str], tuple["Index", "Embedder | None"]] = {}
_switching = threading.Lock()


def indexes(notebook: Notebook) -> tuple["Index", "Embedder | None"]:
    """By words and, if a model is set, by meaning. Those of any other notebook or model go."""
    from .index import Index
    from .meaning.embedder import Embedder

    model = settings.get(settings.MODEL)
    with notebook.reading():  # This takes in any hand edit.
        pass
    with _switching:
        if (notebook, model) not in _in_use:
            if _in_use and (embedder := _in_use.popitem()[1][1]):
                embedder.stop()
            index = Index(notebook)
            _in_use[notebook, model] = index, Embedder(notebook, index, model) if model else None
        return _in_use[notebook, model]


@retried
def search(notebook: Notebook, query: str, also: str, limit: int, only: Filter) -> "Results":
    from .results import Search, with_marks
    from .words import split_words

    for name, text in (("query", query), ("also argument", also)):
        check_text(name, text, MAX_QUERY, "Use a few telling words.")
    if not query.strip():
        advice = f"Give words to look for, or use {call('read_notes')}."
        raise NotebookError(f"The query is empty. {advice}")
    check_at_least("limit", limit, 1)
    began, limit = time.monotonic(), min(limit, MAX_HITS)
    if not split_words(query):
        return with_marks(notebook, query.strip(), limit, only)
    index, embedder = indexes(notebook)
    if embedder:
        embedder.wait_briefly()
    results = index.use(
        lambda tables: Search(query, also, only, tables).results(limit, notebook, embedder),
        began=began,
    )
    remarks = results.remarks
    if index.share < 1:  # So it is not known yet what no note has.
        share = f"Only about {min(index.share, 0.99):.0%} of the notes are indexed so far."
        remarks = [f"{share} Search again to go on."]
    return results._replace(remarks=(embedder.remarks() if embedder else []) + remarks)


def get_ready(notebook: Notebook) -> None:
    """Read in and index a large notebook, so that the first call need not wait for that."""
    with suppress(OSError):
        if disk.size_of(notebook.path) > LARGE:
            indexes(notebook)[0].use(lambda tables: None)


def embed_later(notebook: Notebook) -> None:
    """If a model is set, have new notes embedded in the background."""
    if settings.get(settings.MODEL) and (embedder := indexes(notebook)[1]):
        embedder.nudge()


@retried
def index_words(notebook: Notebook, progress: Progress) -> int:
    """Index every note by its words, on disk. Returns how many notes there are."""
    index, _ = indexes(notebook)
    index.use(lambda tables: None, progress)
    if not index.on_disk:
        raise NotebookError(
            f"Cannot write the index in {notebook.folder.index}, so every launch must build it "
            "again. Delete that folder, or free some space."
        )
    with notebook.snapshot() as snapshot:
        return snapshot.count(Filter())


def index_meaning(notebook: Notebook, progress: Progress) -> None:
    if embedder := indexes(notebook)[1]:
        embedder.embed_now(progress)


def search_reply(notebook: Notebook, query: str, also: str, limit: int, only: Filter) -> str:
    also = " ".join(also) if isinstance(also, list) else also  # Models send it either way.
    hits, remarks = search(notebook, query, also, limit, only)
    if not hits:
        advice = "Try other words, or no filter." if only.is_set else "Try other words."
        return "\n".join([f"Nothing matches among the notes{scope(only)}. {advice}", *remarks])
    shown = fitting(listed_hit(hit) for hit in hits)
    for hit in hits[: len(shown)]:
        note_as_shown(notebook, hit.note, 0, hit.shown[0].end if hit.shown else len(hit.note.text))
    lines = [f"Best matches{scope(only)}:"] if only.is_set else []
    lines += shown + encoding_remarks(notebook, [hit.note for hit in hits[: len(shown)]])
    narrow = f"matches do not fit: narrow {call('search_notes')} by since, until or tag"
    if len(shown) < len(hits):
        lines.append(f"({len(hits) - len(shown)} or more {narrow}.)")
    elif limit > len(hits) == MAX_HITS:
        lines.append(f"(Any further {narrow}.)")
    return "\n".join(lines + remarks)


def listed_hit(hit: "Hit") -> str:
    note, text, remarks = hit.note, hit.note.text, []
    if hit.shown:
        text = _excerpt(hit)
        if (more := hit.matches - len(hit.shown)) > 0:
            remarks.append(f"{more:,} more {'match' if more == 1 else 'matches'} in this note")
        remarks.append(f"from {len(note.text):,} characters: {call('read_note', id=note.id)}")
    remarks = list(filter(None, [when_changed(note), *remarks, *hit.remarks]))
    # An entry is listed under its own date, unless text is shown that has only the note's.
    shows_its_start = not hit.shown or hit.shown[0].start == 0
    if hit.best.day != note.day and not (shows_its_start and outline(note.text).introduction):
        note = note._replace(date=hit.best.date)
    return listed(note, text) + (f"\n({'; '.join(remarks)})" if remarks else "")


def _excerpt(hit: "Hit") -> str:
    """A passage from the middle of an entry gets that entry's day in front."""
    starts = {0, len(hit.note.text) + 1, *[line.start for line in dated_lines(hit.note)]}
    lines = [f"# {hit.best.title}"] if hit.shown[0].start and hit.best.title else []
    for passage in hit.shown:
        text = passage.text.strip()
        if passage.start not in starts:
            text = f"{passage.day} …{text}" if passage.day != hit.note.day else f"…{text}"
        lines.append(text if passage.end + 1 in starts else f"{text}…")
    return "\n".join(lines)
