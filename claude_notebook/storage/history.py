"""The numbered log of changes behind undo."""

import functools
import json
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from typing import NamedTuple

from ..advice import call
from ..edits.boxes import boxes_turned
from ..edits.done_log import subject_of, subjects_added
from ..edits.summary import Summary, summarise
from ..errors import NotebookError
from ..text.note import Edit, Note
from ..text.outline import Line
from ..text.strings import digest, readable
from .database import EACH, LARGEST, OR_A_DUPLICATE, Database, insert
from .ledger import Ledger
from .snapshot import Snapshot
from .stored_edits import StoredEdit, row_for

DAY = 86400  # seconds
KEPT_DAYS = 90
# One save outside makes up to three changes, so that undoing a loss leaves alone what was typed.
TYPED, LOST, RETURNED = "outside", "lost", "returned"
OUTSIDE = (TYPED, LOST, RETURNED)
ADD, WRITE, TICK, MOVE, UNDO = "add", "write", "tick", "move", "undo"
_TABLES_BY_CHANGE = (
    "edits file_edits ticks written_lines removed_lines lost_lines view_changes".split()
)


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

    @property
    def is_outside(self) -> bool:
        return self.action in OUTSIDE


class Ids(NamedTuple):
    """Of the notes that a change took away, and of those that it brought."""

    went: set[str]
    came: set[str]


class Step(NamedTuple):
    """A later change to a note."""

    change: int
    new_id: str  # "" if it was removed


class Tick(NamedTuple):
    """One that the log of what was done lacks, as it was made in an editor."""

    change: int
    day: str
    position: int  # of its note
    title: str
    todo: str  # its words and place


class LostLines(NamedTuple):
    """The numbers of the lines that went from a note in a loss."""

    lost: list[int]
    meant: list[int]


class FileEdit(NamedTuple):
    old: bytes | None  # None where there is no file
    new: bytes | None


class History:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._snapshot = Snapshot(db)
        self.ledger = Ledger(db)

    # Writing

    def record(
        self,
        action: str,
        author: str,
        edits: list[Edit],
        undoes: int = 0,
        summary: Summary | None = None,
    ) -> int:
        """Call this before the snapshot takes the edits in. Returns the change's number."""
        number = self._begin(action, author, summary or summarise(edits), undoes, "")
        self.record_edits(number, edits)
        self.ledger.record(number, edits, made_here=action not in OUTSIDE)
        self.record_when_changed(action, edits, time.time())
        return number

    def record_edits(self, number: int, edits: list[Edit]) -> None:
        insert(self._db, "edits", [row_for(number, edit) for edit in edits])

    def record_when_changed(self, action: str, edits: list[Edit], at: float) -> None:
        """A note that an undo gives its former text back is as it was then, changed or not."""
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
        sql = "INSERT INTO changed VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET at = max(at, ?2)"
        for old, new in edits:
            if old and new and not (action == UNDO and self.last_replaced(new.id)):
                self._db.execute(sql, (new.id, when))

    def record_ticks(self, number: int, action: str, edits: list[Edit], at: float) -> None:
        """Those that the file does not keep. `edits` are all that were saved together."""
        if action == UNDO:  # `ticks` leaves out those of a change for as long as it is undone.
            return
        logged, day = subjects_added(edits), str(date.fromtimestamp(at))
        # A box that opens takes its tick back. But an edit only resets a list for another time,
        # and so does the tick of a repeat, which opens the boxes under it.
        is_a_reset = action not in (TICK, TYPED) or bool(logged)
        for old, new in edits:
            if not (old and new):
                continue
            ticked, reopened = boxes_turned(old.text, new.text)
            ticks = [
                Tick(number, day, old.position, readable(old.title), _as_listed(todo))
                for todo in ticked
                if not (todo.done_on or subject_of(todo, new.title) in logged)
            ]
            insert(self._db, "ticks", ticks)
            if not is_a_reset:
                self._take_back_ticks(number, old, reopened)

    def _take_back_ticks(self, before: int, note: Note, todos: list[Line]) -> None:
        last = "SELECT max(rowid) FROM ticks WHERE position = ? AND todo = ? AND change < ?"
        rows = [(note.position, _as_listed(todo), before) for todo in todos]
        self._db.executemany(f"DELETE FROM ticks WHERE rowid = ({last})", rows)

    def record_as_logged(self, tick: Tick, number: int) -> None:
        """This change has given it an entry in the log of what was done."""
        self.set_mark(_logged_mark(tick), number)

    def record_lost_lines(self, number: int, old_id: str, lines: LostLines) -> None:
        insert(self._db, "lost_lines", [(number, old_id, *map(json.dumps, lines))])

    def record_file(self, author: str, path: str, edit: FileEdit, undoes: int) -> int:
        verb = "created" if edit.old is None else "removed" if edit.new is None else "replaced"
        summary = Summary(f"{verb} the file {path}", "")
        with self._db.atomically(durable=True):
            number = self._begin(UNDO if undoes else "write_file", author, summary, undoes, path)
            self._db.execute("INSERT INTO file_edits VALUES (?, ?, ?)", (number, *edit))
        return number

    def record_done_in_the_view(self, number: int, said: str) -> None:
        """A host need not tell its model, and may serve the view and the chat by two processes."""
        self._db.execute("REPLACE INTO view_changes VALUES (?, ?)", (number, readable(said)))

    def _begin(self, action: str, author: str, summary: Summary, undoes: int, path: str) -> int:
        sql = "INSERT INTO changes SELECT NULL, ?, ?, ?, ?, ?, ?, ?, revision FROM snapshot"
        row = (time.time(), action, author, *summary, undoes, path)
        return self._db.execute(sql, row).lastrowid or 0

    def forget(self, first: int, last: int) -> int:
        """Erase a range of changes, and return how many. Their numbers are not used again."""
        with self._db.atomically():
            for table in _TABLES_BY_CHANGE:
                self._db.execute(f"DELETE FROM {table} WHERE change BETWEEN ? AND ?", (first, last))
            sql = "DELETE FROM changes WHERE number BETWEEN ? AND ?"
            return self._db.execute(sql, (first, last)).rowcount

    def note_that_nothing_changed(self, author: str) -> None:
        """After a write that changed nothing, "undo that" does not mean the change before it."""
        self.set_mark(f"idle {author}", self.last_number())

    def count_on_from(self, number: int) -> None:
        """Give no change this number, or a lower one."""
        highest = self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0
        with self._db.atomically():
            self._db.execute("DELETE FROM sqlite_sequence WHERE name = 'changes'")
            insert(self._db, "sqlite_sequence", [("changes", max(highest, number))])

    def last_idle_write(self, author: str) -> int:
        """The change after which this author last made a write that changed nothing."""
        return self.mark(f"idle {author}")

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

    def done_in_the_view(self, after: int, last: int = LARGEST) -> list[str]:
        sql = "SELECT said FROM view_changes WHERE change > ? AND change <= ? ORDER BY change"
        return self._db.column(sql, after, last)

    def last_before(self, moment: float) -> int:
        """The number of the last change made before this time."""
        sql = "SELECT number FROM changes WHERE at < ? ORDER BY number DESC LIMIT 1"
        return self._db.value(sql, moment) or 0

    def ticks(self, first_day: str, last_day: str) -> list[Tick]:
        sql = "SELECT * FROM ticks WHERE day BETWEEN ? AND ? ORDER BY day, change, rowid"
        ticks = list(map(Tick._make, self._db.rows(sql, first_day, last_day)))
        stands = functools.cache(lambda number: bool(number) and not self.undone_by(number))
        return [t for t in ticks if stands(t.change) and not stands(self.mark(_logged_mark(t)))]

    def ticks_of(self, note: Note, todos: list[Line]) -> list[tuple[Line, Tick]]:
        named = {_as_listed(todo): todo for todo in todos}
        ticks = (tick for tick in self.ticks("", "9") if tick.position == note.position)
        return [(named[tick.todo], tick) for tick in ticks if tick.todo in named]

    def undone_by(self, number: int) -> int:
        """The undo that reverted this change and is still in force, or 0."""
        sql = "SELECT max(number) FROM changes WHERE undoes > 0 AND undoes = ?"
        undos = []
        while number := self._db.value(sql, number):
            undos.append(number)
        is_in_force = len(undos) % 2 == 1  # Each undid the one before it.
        return undos[0] if is_in_force else 0

    def original(self, change: Change) -> Change:
        """The change that an undo undid or redid, as far back as the history goes."""
        while earlier := self._changes("number = ?", change.undoes):
            change = earlier[0]
        return change

    def _changes(self, condition: str, *parameters: object) -> list[Change]:
        rows = self._db.rows(f"SELECT * FROM changes WHERE {condition}", *parameters)
        return list(map(Change._make, rows))

    # What a change did

    def edits(self, number: int) -> list[Edit]:
        edits = []
        for stored in self.stored_edits(number):
            new = self._version(stored.new_id, number) if stored.new_id else None
            edits.append(Edit(stored.old_note(new) if stored.old_id else None, new))
        return edits

    def stored_edits(self, number: int) -> list[StoredEdit]:
        sql = "SELECT * FROM edits WHERE change = ? ORDER BY rowid"
        return list(map(StoredEdit._make, self._db.rows(sql, number)))

    def ids(self, number: int) -> Ids:
        rows = self._db.rows("SELECT old_id, new_id FROM edits WHERE change = ?", number)
        return Ids({old for old, _ in rows if old}, {new for _, new in rows if new})

    def lost_lines(self, number: int, old_id: str) -> LostLines | None:
        """None if all that went from the note was lost."""
        sql = "SELECT lost, meant FROM lost_lines WHERE change = ? AND old_id = ?"
        rows = self._db.rows(sql, number, old_id)
        return LostLines(*map(json.loads, rows[0])) if rows else None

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
            note = row.old_note(note, with_bytes=False)
        assert note
        return note

    # What became of a note

    def notes_begun_here(self) -> Iterator[tuple[int, Note]]:
        """As they are now, the newest first, each with the change that made it.

        These are the notes that no other computer can have made too. It can make the same tick,
        import the same file, or save the same words under the same past day.
        """
        sql = (
            "SELECT number, at, new_id FROM changes CROSS JOIN edits ON change = number "
            "WHERE action IN (?, ?) AND +old_id IS NULL ORDER BY number DESC"
        )
        with closing(self._db.execute(sql, (ADD, WRITE))) as rows:
            for number, at, id in rows:
                a_minute_before = time.strftime("%Y-%m-%d %H:%M", time.localtime(at - 60))
                if (note := self.present(id, number)) and note.date >= a_minute_before:
                    yield number, note

    def undated_arrivals(self, first_day: str, last_day: str) -> Iterator[Note]:
        """The notes that were typed with no date in a period, newest first, each with that day."""
        sql = (
            "SELECT number, date(at, 'unixepoch', 'localtime') AS came, new_id FROM changes "
            "CROSS JOIN edits ON change = number LEFT JOIN notes ON id = new_id WHERE action = ? "
            "AND came BETWEEN ? AND ? AND +old_id IS NULL AND ifnull(notes.date, '') = '' "
            "ORDER BY number DESC, edits.rowid DESC"
        )
        for number, came, id in self._db.rows(sql, TYPED, first_day, last_day):
            if (note := self.present(id, number)) and not note.date:
                yield note._replace(day=came)

    def steps(self, id: str, after: int) -> list[Step]:
        """Each rewording and each removal of a note after a change."""
        return [Step(row.change, row.new_id or "") for row in self._later_edits(id, after)]

    def present(self, id: str, after: int) -> Note | None:
        """What has become of the note that had this id after a change; None if it is gone."""
        return self._snapshot.by_id(self.last_id(id, after))

    def last_id(self, id: str, after: int) -> str:
        """The last that a note was given after a change. It may have been removed since."""
        return next((step.new_id for step in reversed(self.steps(id, after)) if step.new_id), id)

    def follow(self, id: str) -> Note | int:
        """The note that has or last had this id or, if it is gone, the change that removed it.

        That is 0 for an id that the history does not know.
        """
        if note := self._snapshot.by_id(id):
            return note
        last_id = self.last_id(id, self.last_replaced(id) - 1)
        return self._snapshot.by_id(last_id) or self.last_replaced(last_id)

    def _later_edits(self, id: str, after: int) -> Iterator[StoredEdit]:
        sql = "SELECT * FROM edits WHERE old_id = ? AND change > ? ORDER BY change LIMIT 1"
        while rows := self._db.rows(sql, id, after):
            row = StoredEdit(*rows[0])
            yield row
            id, after = row.new_id or id, row.change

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


def _as_listed(todo: Line) -> str:
    return readable(todo.with_place(todo.words))


def _logged_mark(tick: Tick) -> str:
    return f"logged {tick.change} {tick.position} {digest(tick.todo).hex()}"
