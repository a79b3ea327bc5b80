"""The reply to a search."""

import bisect
from typing import TYPE_CHECKING

from ..actions import searching
from ..storage.notebook import Notebook
from ..text.dates import Filter
from ..text.entries import dated_entries
from ..text.listing import listed
from ..text.note import Note
from ..text.strings import quoted
from .notes import encoding_remarks
from .pages import call, fitting, scope

if TYPE_CHECKING:
    from ..search.hits import Hit, LatestWith
    from ..search.passages import Passage

WHOLE = 1000  # the longest note that is shown whole


def search(notebook: Notebook, query: str, limit: int, only: Filter) -> str:
    hits, remarks = searching.search(notebook, query, limit, only)
    if not hits:
        advice = "Try other words, or no filter." if only.is_set else "Try other words."
        return "\n".join([f"Nothing matches among the notes{scope(only)}. {advice}", *remarks])
    shown = fitting(listed_hit(hit, only) for hit in hits)
    lines = [f"Best matches{scope(only)}:"] if only.is_set else []
    lines += shown + encoding_remarks(notebook, with_unreadable_text(hits[: len(shown)]))
    narrow = "matches do not fit: narrow search_notes by since, until or tag"
    if len(shown) < len(hits):
        lines.append(f"({len(hits) - len(shown)} or more {narrow}.)")
    elif limit > len(hits) == searching.MAX_HITS:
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
