"""What was imported from where, so that importing it again can bring a note up to date."""

from typing import NamedTuple

from ..text.strings import decode, digest, encode
from .database import Database, insert
from .history import History


class Record(NamedTuple):
    key: str  # names a note at its source. It may hold a title, so only its digest is kept.
    text: str  # as the source had it
    note_id: str  # of the note that it went into
    change: int  # 0 if the note needed none
    is_whole: bool  # whether that note held all of the text
    edited: float  # when it was last changed at its source, or 0


class Imports:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._history = History(db)

    def add(self, records: list[Record]) -> None:
        rows = [(digest(key), encode(text), *rest) for key, text, *rest in records]
        with self._db.atomically():
            insert(self._db, "imports", rows)

    def last(self, key: str) -> Record | None:
        """The last import of this note that has not been undone."""
        sql = "SELECT * FROM imports WHERE key = ? ORDER BY rowid DESC"
        for _, text, *rest in self._db.rows(sql, digest(key)):
            record = Record(key, decode(text), *rest)
            if not (record.change and self._history.undone_by(record.change)):
                return record
        return None

    def forget(self, last_change: int) -> None:
        """Once the changes up to this one are erased, erase the text that went with them."""
        self._db.execute(
            "DELETE FROM imports WHERE (change <= ? AND NOT is_whole) OR NOT ("
            "EXISTS (SELECT 1 FROM notes WHERE id = note_id) OR "
            "EXISTS (SELECT 1 FROM edits WHERE old_id = note_id))",
            (last_change,),
        )
