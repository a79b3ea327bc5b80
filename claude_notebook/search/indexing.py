"""Writes a batch of the snapshot's changes to the index."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from ..storage.database import EACH, insert
from ..storage.snapshot import Arrivals
from ..text.note import Note
from ..text.outline import Entry, dated_entries, entries
from ..text.strings import encode, readable
from ..text.titles import MAX_TITLE
from .passages import (
    LENGTH,
    MARK,
    POSTING,
    Passage,
    day_number,
    note_mark,
    passage,
    passages_of,
    spans,
    tag_marks,
)

MANY = 20  # Of a long note, with more passages than this, only those that change are indexed again.
FEW = 500  # passages, whose words are counted one by one; after more, all are counted afresh
# Each batch adds a segment to the postings, and a search reads them all. So they are merged as
# soon as there are this many of a size; but large batches are left for `tidy` to merge just once.
SEGMENTS, SEGMENTS_UNTIL_TIDIED = 4, 500


class State(NamedTuple):
    """The one row of the table `state`."""

    identity: str
    revision: int
    change: int
    change_at: float
    build: str
    passages: int
    counted: bool


def read_state(db: Connection) -> State:
    return State(*db.execute("SELECT * FROM state").fetchone())


def _is_long(note: Note) -> bool:
    if len(note.text) > MANY * LENGTH:
        return True
    return note.text.startswith("#") and len(dated_entries(note.text)) > MANY


def store(db: Connection, arrivals: Arrivals) -> None:
    db.execute("BEGIN")
    gone, new = _compare(db, arrivals)
    if len(gone) + len(new) > FEW:
        db.execute("UPDATE state SET counted = 0")
        _merge_at(db, SEGMENTS_UNTIL_TIDIED)
    else:
        _adjust_counts(db, gone, new)
    if gone:
        _remove(db, gone)
    ((last_serial,),) = db.execute("SELECT ifnull(max(serial), 0) FROM passages")
    new.sort(key=lambda passage: passage.day)  # FTS5 is quick only while its ids go up.
    table = "passages (position, day, time, start, text, title, words)"
    insert(db, table, _without_serials(new))
    db.execute(
        f"INSERT INTO postings (rowid, words) SELECT {POSTING}, words FROM passages "
        "WHERE serial > ?",
        (last_serial,),
    )
    db.execute(
        "UPDATE state SET revision = ?, change = ?, change_at = ?, passages = passages + ?",
        (arrivals.revision, *arrivals.last_change, len(new) - len(gone)),
    )
    db.commit()


def _compare(db: Connection, arrivals: Arrivals) -> tuple[list[int], list[Passage]]:
    """The serials of the passages that have gone, and the new passages."""
    gone, new = [], []
    cleared = set(arrivals.removed)  # positions whose passages all go
    for note in sorted(arrivals.notes, key=lambda note: note.date):
        if _is_long(note):
            cleared.discard(note.position)
            its_gone, its_new = _compare_long(db, note)
            gone += its_gone
            new += its_new
        else:
            cleared.add(note.position)
            new += passages_of(note)
    positions = [json.dumps(list(cleared))]
    db.execute(f"DELETE FROM logs WHERE position IN {EACH}", positions)
    rows = db.execute(f"SELECT serial FROM passages WHERE position IN {EACH}", positions)
    return gone + [serial for (serial,) in rows], new


def _without_serials(passages: list[Passage]) -> list[tuple[object, ...]]:
    """The serial is a passage's last field. SQLite gives it out."""
    return [passage[:-1] for passage in passages]


def tidy(db: Connection) -> None:
    """After large batches, merge the postings and count the words afresh."""
    db.executescript(f"""
        BEGIN;
        INSERT INTO postings (postings) VALUES ('optimize');
        UPDATE words SET count = 0;
        INSERT INTO words (word, count) SELECT term, doc FROM terms WHERE term NOT GLOB '{MARK}*'
            ON CONFLICT (word) DO UPDATE SET count = excluded.count;
        UPDATE state SET counted = 1;
    """)
    _merge_at(db, SEGMENTS)
    db.commit()


def _merge_at(db: Connection, segments: int) -> None:
    db.execute("INSERT INTO postings (postings, rank) VALUES ('crisismerge', ?)", (segments,))


def _adjust_counts(db: Connection, gone: list[int], new: list[Passage]) -> None:
    changes: Counter[str] = Counter()
    for added in new:
        changes.update(set(added.words.split()))
    sql = f"SELECT words FROM passages WHERE serial IN {EACH}"
    for (words,) in db.execute(sql, (json.dumps(gone),)):
        changes.subtract(set(words.split()))
    db.executemany(
        "INSERT INTO words (word, count) VALUES (?, ?) "
        "ON CONFLICT (word) DO UPDATE SET count = count + excluded.count",
        [(word, change) for word, change in changes.items() if change and word[0] != MARK],
    )


def _remove(db: Connection, serials: list[int]) -> None:
    these = f"FROM passages WHERE serial IN {EACH}"
    db.execute(
        f"INSERT INTO postings (postings, rowid, words) SELECT 'delete', {POSTING}, words {these} "
        "ORDER BY day, serial",
        (json.dumps(serials),),
    )
    db.execute(f"DELETE {these}", (json.dumps(serials),))


def _compare_long(db: Connection, note: Note) -> tuple[list[int], list[Passage]]:
    """The serials of a long note's passages that have gone, and its new passages."""
    title, parts = readable(note.title[:MAX_TITLE]), entries(note)
    was_long, settled = _follow_long(db, note, parts)
    stored = defaultdict(list)
    sql = "SELECT day, title, text, start, serial FROM passages WHERE position = ? AND start >= ?"
    rows = db.execute(sql + " ORDER BY start DESC", (note.position, parts[settled].start))
    for day, old_title, text, start, serial in rows:
        stored[day, old_title, text].append((start, serial))

    new, moved = [], []
    for span in spans(note.text, parts[settled:]):
        text = readable(note.text[span.start : span.end])
        same = stored.get((day_number(span.day), title, text))
        if same and was_long:
            start, serial = same.pop()
            if start != span.start:
                moved.append((span.start, serial))
        else:
            new.append(passage(note, span, title, note_mark(note.position)))
    db.executemany("UPDATE passages SET start = ? WHERE serial = ?", moved)
    return [serial for left in stored.values() for _, serial in left], new


def _follow_long(db: Connection, note: Note, parts: Sequence[Entry]) -> tuple[bool, int]:
    """Record a long note as it is now.

    Returns whether the note was long before, and how many of its first entries are as they were.
    """
    sql = "SELECT entries, last_start, digest FROM logs WHERE position = ?"
    before = db.execute(sql, (note.position,)).fetchone()
    digest, digested, settled = hashlib.sha256(encode(note.day)), 0, 0
    if before:
        count, old_start, old_digest = before
        if count <= len(parts) and parts[count - 1].start == old_start:
            digest.update(encode(note.text[:old_start]))
            digested = old_start
            settled = count - 1 if digest.digest() == old_digest else 0
    last_start = parts[-1].start
    digest.update(encode(note.text[digested:last_start]))
    db.execute(
        "REPLACE INTO logs VALUES (?, ?, ?, ?, ?)",
        (note.position, tag_marks(note.tags), len(parts), last_start, digest.digest()),
    )
    return bool(before), settled
