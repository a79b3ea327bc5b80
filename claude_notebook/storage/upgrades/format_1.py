"""Brings the tables of format 1 to today's. It kept a copy of the file in blocks, ids as numbers,
and both whole texts of each edit.
"""

import base64
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...edits.summary import Summary, summarise
from ...text import format
from ...text.note import Edit, Note
from ..database import Database
from ..history import Change, History
from ..notices import told_mark
from ..updater import Updater
from .rereading import FreeIds

_ROOM = 2**12  # between the positions of removed notes, for any parts that they are read as
_TABLES = ("state", "blocks", "contents", "notes", "labels", "totals", "gone", "changes", "edits")


def copy_tables(db: Database) -> Callable[[int], list[Edit]]:
    """All but the edits. Returns a function that gives those of a change, as they were read."""
    _set_old_tables_aside(db)
    db.create_tables()
    _copy_notes(db)
    places = _Places(db)
    _copy_changes(db, places)
    return lambda number: list(_edits(db, number, places))


def drop_old_tables(db: Database) -> None:
    for table in _TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _as_it_was_read(data: bytes) -> Iterator[Note]:
    """Only a year-first date began a note, and a blank line ended one."""
    notes: list[tuple[format.Stamp | None, list[format.Block]]] = []
    for block in format.blocks(data):
        is_year_first = re.match(rb"\[?[12]\d{3}[-/.]\d", block.lines)
        stamp = format.stamp_of(block.lines) if is_year_first else None
        if notes and notes[-1][0]:
            goes_on = not block.gap and format.is_an_item(block.lines)
        else:
            goes_on = bool(notes) and not block.gap.replace(format.BOM, b"")
        if goes_on and not stamp:
            notes[-1][1].append(block)
        else:
            notes.append((stamp, [block]))
    day = ""
    for stamp, (first, *others) in notes:
        raw = first.lines + b"".join(gap + lines for gap, lines in others)
        date = stamp.date if stamp else ""
        day = date[:10] or day
        yield Note(date, format.unindented_text_of(raw, date), raw, first.gap, "", day)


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
    free = FreeIds(ids.values())
    offset = 0
    for note in _as_it_was_read(file):
        offset += len(note.gap)
        yield note._replace(id=ids.get(offset) or free.take(note))
        offset += len(note.raw)


def _copy_changes(db: Database, places: "_Places") -> None:
    history = History(db)
    for number, at, action, sentence, undoes, path in db.rows("SELECT * FROM old_changes"):
        summary = Summary(sentence, "")
        if path:
            sql = "INSERT INTO file_edits SELECT change, old, new FROM old_edits WHERE change = ?"
            db.execute(sql, (number,))
        else:
            summary = summarise(list(_edits(db, number, places)))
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
