"""The numbered log of changes behind undo."""

import json
import time
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ..advice import call
from ..errors import NotebookError
from ..text import diff, format
from ..text.note import Edit, Note
from ..text.recent import Recent
from ..text.strings import decode, encode
from ..text.summary import Summary, summarise
from .database import EACH, LARGEST, OR_A_DUPLICATE, Database, insert
from .snapshot import Snapshot

DAY = 86400  # seconds
KEPT_DAYS = 90
RECENT_DAYS = 7  # for so long, an outside change that takes back one of ours gets a notice
# One save outside makes up to three changes, so that undoing a loss leaves alone what was typed.
TYPED, LOST, RETURNED = "outside", "lost", "returned"
OUTSIDE = (TYPED, LOST, RETURNED)
UNDO = "undo"
_MAY_HAVE_A_TITLE = "CAST(raw AS TEXT) GLOB '*#[^a-zA-Z0-9]*'"


class Change(NamedTuple):
    number: int
    at: float
    action: str  # the tool's name, or one of those above
    author: str  # the server that made it, or "terminal"; "" for one made outside
    summary: str
    lines: str  # see `Summary`
    undoes: int
    path: str  # of a file that `write_file` wrote; otherwise ""
    revision: int  # of the snapshot, just before it


class Ids(NamedTuple):
    """Of the notes that a change took away, and of those that it brought."""

    went: set[str]
    came: set[str]


class Step(NamedTuple):
    """A later change to a note."""

    change: int
    new_id: str  # "" if it was removed


class LineChanges(NamedTuple):
    """What one change did to the lines of one note."""

    change: int
    action: str
    lines: list[diff.LineChange]


class Removal(NamedTuple):
    note: Note
    change: int
    made_here: bool


class FileEdit(NamedTuple):
    old: bytes | None  # None where there is no file
    new: bytes | None


class History:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._snapshot = Snapshot(db)

    # Writing

    def record(self, action: str, author: str, edits: list[Edit], undoes: int = 0) -> int:
        """Call this before the snapshot takes the edits in. Returns the change's number."""
        number = self._begin(action, author, summarise(edits), undoes, "")
        self.record_edits(number, edits)
        return number

    def record_edits(self, number: int, edits: list[Edit]) -> None:
        insert(self._db, "edits", [(number, *_stored(edit)) for edit in edits])

    def record_file(self, author: str, path: str, edit: FileEdit, undoes: int) -> int:
        verb = "created" if edit.old is None else "removed" if edit.new is None else "replaced"
        summary = Summary(f"{verb} the file {path}", "")
        with self._db.atomically(durable=True):
            number = self._begin(UNDO if undoes else "write_file", author, summary, undoes, path)
            self._db.execute("INSERT INTO file_edits VALUES (?, ?, ?)", (number, *edit))
        return number

    def _begin(self, action: str, author: str, summary: Summary, undoes: int, path: str) -> int:
        sql = "INSERT INTO changes SELECT NULL, ?, ?, ?, ?, ?, ?, ?, revision FROM snapshot"
        row = (time.time(), action, author, *summary, undoes, path)
        return self._db.execute(sql, row).lastrowid or 0

    def forget(self, first: int, last: int) -> int:
        """Erase a range of changes, and return how many. Their numbers are not used again."""
        with self._db.atomically():
            for table in ("edits", "file_edits"):
                self._db.execute(f"DELETE FROM {table} WHERE change BETWEEN ? AND ?", (first, last))
            sql = "DELETE FROM changes WHERE number BETWEEN ? AND ?"
            return self._db.execute(sql, (first, last)).rowcount

    def note_that_nothing_changed(self, author: str) -> None:
        """After a write that changed nothing, "undo that" does not mean the change before it."""
        self.set_mark(f"idle {author}", self.last_number())

    def last_idle_write(self, author: str) -> int:
        """The change after which this author last made a write that changed nothing."""
        return self.mark(f"idle {author}")

    def note_a_fresh_start(self) -> None:
        """Notes that are found in an empty notebook arrive without a change."""
        self.set_mark(f"afresh {self.last_number()}", self.last_number())

    def _started_afresh(self, after: int, before: int) -> bool:
        sql = "SELECT 1 FROM marks WHERE name GLOB 'afresh *' AND change > ? AND change < ?"
        return bool(self._db.value(sql, after, before))

    def mark(self, name: str) -> int:
        return self._db.value("SELECT change FROM marks WHERE name = ?", name) or 0

    def set_mark(self, name: str, number: int) -> None:
        self._db.execute("REPLACE INTO marks VALUES (?, ?)", (name, number))

    # Changes

    def get(self, number: int) -> Change:
        if found := self._changes("number = ?", min(number, LARGEST)):
            return found[0]
        raise NotebookError(
            f"There is no change {number}: the history keeps {KEPT_DAYS} days, or until it is "
            f"purged. {call('browse_notes', show='changes')} lists those that can be undone."
        )

    def last_number(self) -> int:
        return self._db.value("SELECT max(number) FROM changes") or 0

    def newest(
        self, limit: int, offset: int = 0, start: float = 0, end: float = LARGEST
    ) -> list[Change]:
        """Of the changes made from the time `start` up to `end`."""
        condition = "at >= ? AND at < ? ORDER BY number DESC LIMIT ? OFFSET ?"
        return self._changes(condition, start, end, min(limit, LARGEST), min(offset, LARGEST))

    def count(self, start: float = 0, end: float = LARGEST) -> int:
        sql = "SELECT count(*) FROM changes WHERE at >= ? AND at < ?"
        return int(self._db.value(sql, start, end))

    def made_here(self) -> Iterator[Change]:
        """The changes made through the tools or the terminal, newest first."""
        before = LARGEST
        condition = "number < ? AND action NOT IN (?, ?, ?) ORDER BY number DESC LIMIT 100"
        while changes := self._changes(condition, before, *OUTSIDE):
            yield from changes
            before = changes[-1].number

    def has_changes_by(self, author: str) -> bool:
        sql = "SELECT 1 FROM changes WHERE author = ? AND action != ? LIMIT 1"
        return bool(self._db.value(sql, author, UNDO))

    def needing_notice(self, after: int) -> list[Change]:
        condition = "number > ? AND action IN (?, ?) ORDER BY number"
        return self._changes(condition, after, LOST, RETURNED)

    def week_before(self, moment: float) -> int:
        """The last change that was no longer recent at this time."""
        return self.last_before(moment - RECENT_DAYS * DAY)

    def last_before(self, moment: float) -> int:
        """The number of the last change made before this time."""
        sql = "SELECT number FROM changes WHERE at < ? ORDER BY number DESC LIMIT 1"
        return self._db.value(sql, moment) or 0

    def before_the_save(self, outside: Change) -> int:
        """The last change before an outside one, and before the up to two found along with it."""
        first = outside.number
        for change in self._changes("number < ? ORDER BY number DESC LIMIT 2", first):
            if change.action not in OUTSIDE or change.revision != outside.revision:
                break
            first = change.number
        return first - 1

    def undone_by(self, number: int) -> int:
        """The undo that reverted this change and is still in force, or 0."""
        sql = "SELECT max(number) FROM changes WHERE undoes > 0 AND undoes = ?"
        undos = []
        while number := self._db.value(sql, number):
            undos.append(number)
        is_in_force = len(undos) % 2 == 1  # Each undid the one before it.
        return undos[0] if is_in_force else 0

    def _changes(self, condition: str, *parameters: object) -> list[Change]:
        rows = self._db.rows(f"SELECT * FROM changes WHERE {condition}", *parameters)
        return list(map(Change._make, rows))

    # What a change did

    def edits(self, number: int) -> list[Edit]:
        edits = []
        sql = "SELECT * FROM edits WHERE change = ? ORDER BY rowid"
        for row in map(_Row._make, self._db.rows(sql, number)):
            new = self._version(row.new_id, number) if row.new_id else None
            edits.append(Edit(_old_note(row, new) if row.old_id else None, new))
        return edits

    def ids(self, number: int) -> Ids:
        rows = self._db.rows("SELECT old_id, new_id FROM edits WHERE change = ?", number)
        return Ids({old for old, _ in rows if old}, {new for _, new in rows if new})

    def file_edit(self, number: int) -> FileEdit:
        (row,) = self._db.rows("SELECT old, new FROM file_edits WHERE change = ?", number)
        return FileEdit(*row)

    def _version(self, id: str, after: int) -> Note:
        """The note that had this id after a change: go forward to a whole text, then back."""
        rows = []
        for row in self._later_edits(id, after):
            rows.append(row)
            if not row.new_id:
                break
        note = self._snapshot.by_id(rows[-1].new_id if rows else id)
        for row in reversed(rows):
            note = _old_note(row, note, with_bytes=False)
        assert note
        return note

    # What became of a note

    def steps(self, id: str, after: int) -> list[Step]:
        """Each rewording and each removal of a note after a change."""
        return [Step(row.change, row.new_id or "") for row in self._later_edits(id, after)]

    def latest_id(self, id: str, after: int) -> str:
        """The last id that a note was given after a change. It may have been removed since."""
        return next((step.new_id for step in reversed(self.steps(id, after)) if step.new_id), id)

    def _later_edits(self, id: str, after: int) -> Iterator["_Row"]:
        sql = "SELECT * FROM edits WHERE old_id = ? AND change > ? ORDER BY change LIMIT 1"
        while rows := self._db.rows(sql, id, after):
            row = _Row(*rows[0])
            yield row
            id, after = row.new_id or id, row.change

    def as_it_was(self, note: Note, after: int) -> Note | None:
        """How a present note read just after a change; None if it has come since.

        A note may have left and come back, so only what precedes its first leaving counts.
        """
        while True:
            sql = "SELECT min(change) FROM edits WHERE old_id = ? AND change > ?"
            left_at = self._db.value(sql, note.id, after) or LARGEST
            sql = "SELECT * FROM edits WHERE new_id = ? AND change > ? AND change < ?"
            arrival = self._db.rows(f"{sql} ORDER BY change LIMIT 1", note.id, after, left_at)
            if not arrival:
                return None if self._started_afresh(after, left_at) else note
            row = _Row(*arrival[0])
            if not row.old_id:
                return None
            note = _old_note(row, note)

    def last_replaced(self, id: str) -> int:
        """The last change that reworded or removed the note with this id, or 0."""
        return self._db.value("SELECT max(change) FROM edits WHERE old_id = ?", id) or 0

    def removed_duplicates(self, first_id: str) -> list[str]:
        """The ids, among this one and its duplicates, that an undo could bring back."""
        sql = f"SELECT old_id FROM edits WHERE old_id {OR_A_DUPLICATE} AND +new_id IS NULL"
        return self._db.column(sql, first_id)

    def former_ids(self, first_id: str) -> list[str]:
        """The ids, among this one and its duplicates, that have been reworded or removed."""
        sql = f"SELECT DISTINCT old_id FROM edits WHERE old_id {OR_A_DUPLICATE}"
        return self._db.column(sql, first_id)

    def last_positions(self, ids: list[str]) -> dict[str, int]:
        """Where the notes with these ids stood when they were last reworded or removed."""
        sql = f"SELECT old_id, position FROM edits WHERE old_id IN {EACH} ORDER BY change"
        return dict(self._db.rows(sql, json.dumps(ids)))

    def last_positions_by_date(self) -> dict[str, int]:
        """Where the first of the notes of each date stood when they were last removed."""
        sql = (
            "SELECT date, position FROM edits WHERE +new_id IS NULL ORDER BY change, position DESC"
        )
        return dict(self._db.rows(sql))

    def removals(self, after: int, dates: set[str]) -> list[Removal]:
        """The notes removed since a change that have one of these dates, or perhaps a title."""
        sql = (
            "SELECT action, edits.* FROM changes CROSS JOIN edits ON change = number "
            "WHERE number > ? AND +new_id IS NULL "
            f"AND (date IN {EACH} OR {_MAY_HAVE_A_TITLE})"
        )
        removals = []
        for action, *columns in self._db.rows(sql, after, json.dumps(list(dates))):
            row = _Row(*columns)
            removals.append(Removal(_old_note(row, None), row.change, action not in OUTSIDE))
        return removals

    def recent(self, note: Note, after: int, before: int = LARGEST) -> Recent:
        """What the changes between two numbers did to a note, in all its earlier versions."""
        recent = Recent()
        for step in self.line_changes(note, after, before):
            made_here, is_undo = step.action not in OUTSIDE, step.action == UNDO
            for line in step.lines:
                recent.follow(line, made_here, is_undo)
        return recent

    def line_changes(self, note: Note, after: int = 0, before: int = LARGEST) -> list[LineChanges]:
        """The steps by which a note came to read as it does, oldest first."""
        sql = (
            "SELECT action, edits.* FROM edits CROSS JOIN changes ON number = change "
            "WHERE new_id = ? AND change > ? AND change < ?"
        )
        steps = []
        to_visit, seen = [note], {note.id}
        while to_visit:
            new = to_visit.pop()
            for action, *columns in self._db.rows(sql, new.id, after, before):
                row = _Row(*columns)
                old = _old_note(row, new, with_bytes=False) if row.old_id else None
                lines = diff.changed_lines(old.text if old else "", new.text)
                steps.append(LineChanges(row.change, action, lines))
                if old and old.id not in seen:
                    seen.add(old.id)
                    to_visit.append(old)
        return sorted(steps, key=lambda step: step.change)


class _Row(NamedTuple):
    """An edit as it is stored. All but `new_id` is about the old note."""

    change: int
    old_id: str
    new_id: str
    date: str
    position: int
    gap: bytes
    raw: bytes
    delta: bytes


def _stored(edit: Edit) -> tuple[object, ...]:
    old, new = edit
    if not old:
        return None, edit.note.id, None, None, None, None, None
    if not new:
        return old.id, None, old.date, old.position, old.gap, old.raw, None
    layout = [decode(space) for space in format.layout_of(old)]
    packed = encode(json.dumps([diff.delta(new.text, old.text), layout], ensure_ascii=False))
    return old.id, new.id, old.date, old.position, old.gap, None, zlib.compress(packed)


def _old_note(row: _Row, new: Note | None, with_bytes: bool = True) -> Note:
    if row.raw:
        raw, text = row.raw, format.text_of(row.raw, row.date)
    else:
        assert new
        patches, layout = json.loads(decode(zlib.decompress(row.delta)))
        text = diff.patched(new.text, patches)
        raw = format.with_layout(row.date, text, list(map(encode, layout))) if with_bytes else b""
    return Note(row.date, text, raw, row.gap, row.old_id, row.date[:10], row.position)
