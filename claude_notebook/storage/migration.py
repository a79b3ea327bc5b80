"""Brings a history to today's format, in one SQLite transaction.

Format 1 kept a copy of the file in blocks, ids as numbers, and both whole texts of each edit.
A server of that format that is still running fails at its next query, and asks to be upgraded.
Format 2 did not know when an imported note was last edited at its source, and read some
due days and repeats otherwise.
"""

import base64
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ..errors import NoHistory
from ..text import format
from ..text.note import Edit, Note, first_id
from ..text.summary import Summary, summarise
from . import disk
from .database import FORMAT, Database
from .folder import Folder
from .history import Change, History
from .notices import told_mark
from .updater import Updater

_TABLES = ("state", "blocks", "contents", "notes", "labels", "totals", "gone", "changes", "edits")


def upgrade(db: Database, folder: Folder) -> None:
    if db.format > FORMAT:
        raise NoHistory(
            f"Nothing was saved: {folder.history} is from a newer claude-notebook, so this one "
            "can only read notes. Upgrade it, and restart the app."
        )
    if db.format == 0:
        db.create_tables()
    if db.format == 1:  # This one builds today's tables.
        _from_format_1(db, folder)
    if db.format == 2:
        with db.atomically(durable=True):
            db.execute("ALTER TABLE imports ADD COLUMN edited REAL DEFAULT 0")
            Updater(db).label_again()
            db.execute("PRAGMA user_version = 3")


def _from_format_1(db: Database, folder: Folder) -> None:
    with suppress(OSError):
        disk.remove_folder(folder.index)
    with db.atomically(durable=True):
        _set_old_tables_aside(db)
        db.create_tables()
        _copy_notes(db)
        _copy_changes(db)
        for table in _TABLES:
            db.execute(f"DROP TABLE old_{table}")
    db.execute("VACUUM")  # Format 1 left removed text in free pages.
    db.empty_the_log()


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
    taken = set(ids.values())
    duplicates: Counter[str] = Counter()
    offset = 0
    for note in format.parse(file):
        offset += len(note.gap)
        if not (id := ids.get(offset)):
            id = first = first_id(note)
            while id in taken:
                duplicates[first] += 1
                id = f"{first}{duplicates[first]}"
            taken.add(id)
        yield note._replace(id=id)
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
            old = format.read(old_raw)._replace(id=id, gap=gap, position=places.position(id))
        if new_raw:
            new = format.read(new_raw)._replace(id=_id(new_code))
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
            position += 1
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
