"""Brings a history to today's format, in one SQLite transaction.

Format 1 kept a copy of the file in blocks, ids as numbers, and both whole texts of each edit.
Formats 1 and 3 took only a year-first date for the start of a note, and did not keep ticks.
None before format 5 had the ledger.
A server of an older format that is still running fails at its next query, and asks to be upgraded.
"""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..disk import disk
from ..disk.folder import Folder
from ..edits.places import pair_up, unpaired
from ..edits.summary import Summary, summarise
from ..errors import NoHistory
from ..text import format
from ..text.note import END, Edit, Note, first_id
from .database import FORMAT, LARGEST, SINCE_FORMAT_4, SINCE_FORMAT_5, SINCE_FORMAT_6, Database
from .history import Change, History
from .notices import told_mark
from .snapshot import Snapshot
from .splices import Neighbours
from .updater import Updater

_ROOM = 2**12  # between the positions of removed notes, for any parts that they are read as
_TABLES = ("state", "blocks", "contents", "notes", "labels", "totals", "gone", "changes", "edits")


def upgrade(db: Database, folder: Folder) -> None:
    was = db.format
    if was == 0:
        db.create_tables()
        return
    if was not in (1, 3, 5):
        raise NoHistory(
            f"Nothing was saved: {folder.history} is from a newer claude-notebook, so this one "
            "can only read notes. Upgrade it, and restart the app."
        )
    with suppress(OSError):
        disk.remove_folder(folder.index)
    with db.atomically(durable=True):
        if was == 1:
            _from_format_1(db)
        else:
            if was == 3:
                _from_format_3(db)
            db.create_tables(SINCE_FORMAT_6)
            db.execute("DELETE FROM written_lines")
            db.execute("DELETE FROM removed_lines")
            db.execute("UPDATE snapshot SET identity = hex(randomblob(8))")  # as the index has gone
            db.execute(f"PRAGMA user_version = {FORMAT}")
            Updater(db).label_again()
        if was < 4:
            _read_again(db)
        history = History(db)
        for change, edits in _changes(history):
            history.ledger.record(change.number, edits, made_here=not change.is_outside)
    if was == 1:
        db.execute("VACUUM")  # It left removed text in free pages.
        db.empty_the_log()


def _from_format_3(db: Database) -> None:
    db.create_tables(SINCE_FORMAT_4)
    db.create_tables(SINCE_FORMAT_5)
    db.execute("ALTER TABLE labels DROP COLUMN count")


def _changes(history: History) -> Iterator[tuple[Change, list[Edit]]]:
    """The newest first. Going back in time, each text is worked out only once."""
    known: dict[str, Note] = {}
    for change in history.newest(LARGEST):
        edits = history.edits(change.number, known)
        for _, new in edits:
            known.pop(new.id if new else "", None)
        known |= {old.id: old for old, _ in edits if old}
        yield change, edits


def _read_again(db: Database) -> None:
    """Store each change, and then each note, as today's reader would have made it.

    `15.10.2026 81 kg` was undated text, perhaps one line of many, and is now a note of that day.
    """
    history, snapshot, reader = History(db), Snapshot(db), _Reader(db)
    for change, edits in _changes(history):
        edits = [part for edit in edits for part in reader.edits(edit)]
        db.execute("DELETE FROM edits WHERE change = ?", (change.number,))
        history.record_edits(change.number, edits)
        if not history.undone_by(change.number):
            history.record_when_changed(change.action, edits, change.at)
            history.record_ticks(change.number, change.action, edits, change.at)
    # From the bottom up, so that making room for one note's parts moves none that is still to do
    for note in reversed(snapshot.between(0, END - 1)):
        if (parts := reader.notes(note)) != [note]:
            below = snapshot.below(note.position)
            day = below.day if below.date or below.position == END else parts[-1].day
            notes = [*parts, below._replace(day=day)]
            Updater(db).replace([Neighbours(snapshot.above(note.position), [note, below], notes)])
    db.execute("UPDATE file SET signature = ''")


class _Reader:
    """Gives the notes that a stored one is read as today. A part has one id in all versions."""

    def __init__(self, db: Database) -> None:
        self._free = _FreeIds(db.column("SELECT id FROM notes UNION SELECT old_id FROM edits"))
        self._ids: dict[tuple[int, str, int], str] = {}  # by position, first id and order

    def notes(self, note: Note) -> list[Note]:
        parts = list(format.parse(note.raw, note.day))
        if [(part.date, part.text) for part in parts] == [(note.date, note.text)]:
            return [note]
        parts[0] = parts[0]._replace(gap=note.gap)
        equals: Counter[str] = Counter()
        for index, part in enumerate(parts):
            first = first_id(part)
            equals[first] += 1
            name = note.position, first, equals[first]
            if name not in self._ids:
                self._ids[name] = self._free.take(part)
            parts[index] = part._replace(id=self._ids[name], position=note.position + index)
        return parts

    def edits(self, edit: Edit) -> list[Edit]:
        olds, news = (self.notes(note) if note else [] for note in edit)
        if len(olds) <= 1 and len(news) <= 1:
            return [Edit(next(iter(olds), None), next(iter(news), None))]
        pairs = pair_up(olds, news, [lambda note: note.id, lambda note: note.date])
        removed, added = unpaired(olds, news, pairs)
        reworded = [Edit(old, new) for old, new in pairs.items() if old.id != new.id]
        return reworded + [Edit(old, None) for old in removed] + [Edit(None, new) for new in added]


class _FreeIds:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._duplicates: Counter[str] = Counter()

    def take(self, note: Note) -> str:
        id = first = first_id(note)
        while id in self._taken:
            self._duplicates[first] += 1
            id = f"{first}{self._duplicates[first]}"
        self._taken.add(id)
        return id


# Format 1


def _from_format_1(db: Database) -> None:
    _set_old_tables_aside(db)
    db.create_tables()
    _copy_notes(db)
    _copy_changes(db)
    for table in _TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _as_it_was_read(data: bytes) -> Iterator[Note]:
    def year_first(raw: bytes) -> format.Stamp | None:
        return format.stamp_of(raw) if re.match(rb"\[?[12]\d{3}[-/.]\d", raw) else None

    return format.parse(data, stamp_of=year_first)


def _set_old_tables_aside(db: Database) -> None:
    for index in db.column("SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL"):
        db.execute(f"DROP INDEX {index}")
    for table in _TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    db.execute("CREATE INDEX old_edits_by_change ON old_edits (change)")


def _copy_notes(db: Database) -> None:
    sql = "SELECT data FROM old_blocks JOIN old_contents USING (block) ORDER BY start"
    file = b"".join(db.column(sql))
    Updater(db).load(_with_ids(db, file), file)
    db.execute("UPDATE file SET existed = ?", (bool(file),))
    # The copy has an interrupted change already, so only a torn append is left to clear up.
    # No change has the number -1, so none is forgotten.
    for (start,) in db.rows("SELECT appended_at FROM old_state WHERE pending"):
        appended = None if start is None else file[start:]
        db.execute("UPDATE file SET pending = -1, appended_at = ?, appended = ?", (start, appended))


def _with_ids(db: Database, file: bytes) -> Iterator[Note]:
    """Format 1 gave a note its id when it first needed it, so some have none yet."""
    sql = "SELECT start + at, code FROM old_notes JOIN old_blocks USING (block)"
    ids = {offset: _id(code) for offset, code in db.execute(sql)}
    free = _FreeIds(ids.values())
    offset = 0
    for note in _as_it_was_read(file):
        offset += len(note.gap)
        yield note._replace(id=ids.get(offset) or free.take(note))
        offset += len(note.raw)


def _copy_changes(db: Database) -> None:
    history, places = History(db), _Places(db)
    for number, at, action, sentence, undoes, path in db.rows("SELECT * FROM old_changes"):
        summary = Summary(sentence, "")
        if path:
            sql = "INSERT INTO file_edits SELECT change, old, new FROM old_edits WHERE change = ?"
            db.execute(sql, (number,))
        else:
            edits = list(_edits(db, number, places))
            history.record_edits(number, edits)
            summary = summarise(edits)
        author, revision = "", 0  # Format 1 did not keep these.
        row = Change(number, at, action, author, *summary, undoes, path, revision)
        db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    # The numbers of purged and expired changes are not used again.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'changes'")
    db.execute("UPDATE sqlite_sequence SET name = 'changes' WHERE name = 'old_changes'")
    first_untold = db.value("SELECT untold FROM old_state")
    for listener in ("chat", "terminal"):
        history.set_mark(told_mark(listener), (first_untold or history.last_number() + 1) - 1)


def _edits(db: Database, number: int, places: "_Places") -> Iterator[Edit]:
    sql = "SELECT old_code, old, gap, new_code, new FROM old_edits WHERE change = ? ORDER BY rowid"
    for old_code, old_raw, gap, new_code, new_raw in db.rows(sql, number):
        old = new = None
        if old_raw:
            id = _id(old_code)
            old = next(_as_it_was_read(old_raw))._replace(
                id=id, gap=gap, position=places.position(id)
            )
        if new_raw:
            new = next(_as_it_was_read(new_raw))._replace(id=_id(new_code))
        yield Edit(old, new)


class _OldEdit(NamedTuple):
    """By their ids: a note, what it became, and the note that stood above it."""

    old: str
    new: str
    above: str


class _Places:
    """Format 1 knew which note stood above a removed one. This makes a position of that."""

    def __init__(self, db: Database) -> None:
        self._positions = dict(db.rows("SELECT id, position FROM notes"))
        self._positions[""] = 0  # the top of the file
        sql = "SELECT old_code, new_code, above FROM old_edits WHERE old_code"
        rows = db.execute(f"{sql} ORDER BY change DESC, rowid")
        newest_first = [_OldEdit(*map(_id, row)) for row in rows]
        self._became = {edit.old: edit.new for edit in reversed(newest_first) if edit.new}
        present = list(self._positions)
        under = self._removed_from_under(newest_first)
        for id in present:
            self._place_under(id, under)

    def _removed_from_under(self, newest_first: list[_OldEdit]) -> dict[str, list[str]]:
        """For each note, those that were removed from directly under it."""
        under = defaultdict(list)
        for edit in newest_first:
            if not edit.new and not self._known_as(edit.old):
                under[self._known_as(edit.above)].append(edit.old)
                self._positions[edit.old] = 0  # so that earlier edits can refer to it
        return under

    def _place_under(self, id: str, under: dict[str, list[str]]) -> None:
        """Give the next positions to the notes under this one, and to those under them."""
        position, to_place = self._positions[id], under[id]
        while to_place:
            removed = to_place.pop()
            position += _ROOM
            self._positions[removed] = position
            to_place += under[removed]

    def position(self, id: str) -> int:
        return int(self._positions[self._known_as(id)])

    def _known_as(self, id: str) -> str:
        """The id of the version of a note that has a place, or "" if none has."""
        passed = set()
        while id not in self._positions:
            passed.add(id)
            id = self._became.get(id, "")
            if id in passed:
                return ""
        if id:  # A log has many versions, and each need not walk past all the later ones.
            self._became.update(dict.fromkeys(passed, id))
        return id


def _id(code: int | None) -> str:
    """A code was a 40-bit digest, then 23 bits for a duplicate's number."""
    if not code:
        return ""
    digest, number = divmod(code, 1 << 23)
    return base64.b32encode(digest.to_bytes(5)).decode().lower() + str(number or "")
