"""The lines that each change wrote and took out. From these, a loss is told and undone."""

from typing import Any, NamedTuple

from ..edits.identity import address, form, text
from ..edits.past import Past, Removal, digests_of, trace
from ..text.note import Edit, Note
from ..text.outline import TITLE, Line
from ..text.strings import digest
from ..text.titles import title_key
from .database import LARGEST, Database, insert


class Remover(NamedTuple):
    """A change that took a line out, or that ticked it away from how it reads."""

    change: int
    made_here: bool
    position: int  # of the note


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, change: int, edits: list[Edit], made_here: bool) -> None:
        written: set[bytes] = set()
        rows = []
        for old, new in edits:
            if not (old or made_here):  # A note that came from outside leaves no trace.
                continue
            found = trace(old.text if old else "", new.text if new else "")
            for line in found.written:
                if made_here or (old and self._was_lost(old, line)):
                    written |= digests_of(line)
            if old:
                note = (old.position, old.date, _title_digest(old))
                rows += [(*removal, change, made_here, *note) for removal in found.removals]
        insert(self._db, "removed_lines", rows)
        insert(self._db, "written_lines", [(line, change) for line in sorted(written)])

    def past(self, note: Note, seen: int = 0, before: int = LARGEST) -> Past:
        """By the changes made here before this one. A note keeps its position when it changes."""
        sql = (
            "SELECT change, address, form, next_form, has_left FROM removed_lines "
            "WHERE position = ? AND made_here AND change < ? ORDER BY change"
        )
        rows = self._db.rows(sql, note.position, before)
        return Past(self.last_written, [(change, Removal(*row)) for change, *row in rows], seen)

    def removers(self, note: Note, line: Line) -> list[Remover]:
        """The oldest first."""
        rows = self._removals(note, line, "ORDER BY change")
        return list(map(Remover._make, rows))

    def was_removed_here(self, note: Note, line: Line, after: int) -> bool:
        return bool(self._removals(note, line, "AND made_here = 1 AND change > ?6 LIMIT 1", after))

    def _removals(self, note: Note, line: Line, rest: str, *parameters: int) -> list[Any]:
        """From this note or, as it may have been away, from one of its name.

        That is its title or, if it has none, its date. A new note may well take the title of a
        deleted one, so for the title's own line it takes both.
        """
        has_its_name = "title = ?2" if note.title else "date = ?3 AND title IS ?2"
        if line.rank == TITLE:
            has_its_name = "title = ?2 AND date = ?3"
        sql = (
            "SELECT DISTINCT change, made_here, position FROM removed_lines WHERE address = ?4 "
            f"AND (position = ?1 OR {has_its_name}) AND (has_left OR form = ?5) {rest}"
        )
        name = (note.position, _title_digest(note), note.date)
        return self._db.rows(sql, *name, address(line), form(line), *parameters)

    def may_know(self, note: Note) -> bool:
        """Whether any line of it may have been removed here. Most that arrive need no reading."""
        sql = "SELECT 1 FROM removed_lines WHERE date = ? AND made_here LIMIT 1"
        return bool(note.title or self._db.value(sql, note.date))

    def _was_lost(self, note: Note, line: Line) -> bool:
        """If it comes back by itself, it counts as written then, as it would after an undo."""
        was_ours = self.last_written(digest(text(line)))
        return bool(was_ours) and not all(each.made_here for each in self.removers(note, line))

    def last_written(self, line: bytes) -> int:
        return self._db.value("SELECT max(change) FROM written_lines WHERE digest = ?", line) or 0


def _title_digest(note: Note) -> bytes | None:
    return digest(title_key(note.title)) if note.title else None
