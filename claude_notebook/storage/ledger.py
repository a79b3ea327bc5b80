"""The lines that each change wrote and took out. From these, a loss is told and undone."""

from typing import NamedTuple

from ..edits.past import Past, Removal, address_of, state_of, trace
from ..text.note import Edit, Note
from ..text.outline import Line
from ..text.strings import digest
from ..text.titles import title_key
from .database import LARGEST, Database, insert


class Remover(NamedTuple):
    """A change that took a line out, or that ticked it away from how it reads."""

    change: int
    made_here: bool


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._pasts: dict[tuple[str, int], Past] = {}  # Thousands of notes may have one date.

    def record(self, change: int, edits: list[Edit], made_here: bool) -> None:
        written: set[bytes] = set()
        rows = []
        for old, new in edits:
            if not (old or made_here):  # A note that came from outside leaves no trace.
                continue
            found = trace(old.text if old else "", new.text if new else "")
            written |= found.written
            if old:
                name = _name(old)
                rows += [(*removal, change, made_here, *name) for removal in found.removals]
        insert(self._db, "removed_lines", rows)
        if made_here:
            insert(self._db, "written_lines", [(line, change) for line in sorted(written)])

    def past(self, note: Note, before: int = LARGEST) -> Past:
        """By the changes made here before this one. A note keeps its date when it is reworded."""
        if (note.date, before) not in self._pasts:
            sql = (
                "SELECT address, state, became, is_gone FROM removed_lines "
                "WHERE date = ? AND made_here AND change < ? ORDER BY change"
            )
            removals = map(Removal._make, self._db.rows(sql, note.date, before))
            self._pasts[note.date, before] = Past(self._is_written, removals)
        return self._pasts[note.date, before]

    def removers(self, note: Note, line: Line) -> list[Remover]:
        """The oldest first, in any note with this one's date or title."""
        sql = (
            "SELECT change, made_here FROM removed_lines "
            "WHERE (date = ?1 AND address = ?3 OR title = ?2 AND address = ?3) "
            "AND (is_gone OR state = ?4) ORDER BY change"
        )
        rows = self._db.rows(sql, *_name(note), address_of(line), state_of(line))
        return list(map(Remover._make, rows))

    def _is_written(self, line: bytes) -> bool:
        return bool(self._db.value("SELECT 1 FROM written_lines WHERE digest = ? LIMIT 1", line))


def _name(note: Note) -> tuple[str, bytes | None]:
    return note.date, digest(title_key(note.title)) if note.title else None
