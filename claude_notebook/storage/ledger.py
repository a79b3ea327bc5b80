"""The lines that each change wrote and took out. From these, a loss is told and undone."""

from ..text.note import Edit, Note
from ..text.past import Past, Removal, trace
from ..text.strings import digest
from ..text.titles import title_key
from .database import LARGEST, Database, insert


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, change: int, edits: list[Edit], made_here: bool) -> None:
        written: set[bytes] = set()
        rows = []
        for old, new in edits:
            if old or made_here:
                found = trace(old.text if old else "", new.text if new else "")
                written |= found.written
            if old:
                name = _name(old)
                rows += [(*removal[:3], change, made_here, *name) for removal in found.removals]
        insert(self._db, "removed_lines", rows)
        if made_here:
            insert(self._db, "written_lines", [(line, change) for line in sorted(written)])

    def removals(self, note: Note, before: int = LARGEST) -> list[Removal]:
        """The oldest first. A note that is retitled keeps its date; one begun again, its title."""
        sql = (
            "SELECT line, became, address, change, made_here FROM removed_lines "
            "WHERE (date = ? OR title = ?) AND change < ? ORDER BY change"
        )
        return list(map(Removal._make, self._db.rows(sql, *_name(note), before)))

    def past(self, note: Note, before: int = LARGEST) -> Past:
        made_here = [each for each in self.removals(note, before) if each.made_here]
        return Past(self._is_written, made_here)

    def _is_written(self, line: bytes) -> bool:
        return bool(self._db.value("SELECT 1 FROM written_lines WHERE digest = ? LIMIT 1", line))


def _name(note: Note) -> tuple[str, bytes | None]:
    return note.date, digest(title_key(note.title)) if note.title else None
