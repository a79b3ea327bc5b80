"""The SQLite file that holds a notebook's history, and the copy that changes are told from."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import NotebookError

VERSION = 1
EACH = "(SELECT value FROM json_each(?))"  # for `IN`, with a JSON list of any length
SCHEMA = f"""
BEGIN;
CREATE TABLE state (
    identity TEXT,   -- an index made for another identity is of no use
    clock INT,       -- ticks for each note that comes or goes
    signature TEXT,  -- of the file, when it last equalled the mirror
    pending INT,     -- a change that may not have reached the file
    appended_at INT, -- where that change began, if it was an append
    ended_by INT,    -- the note for which we ended the file's unfinished last line
    untold INT       -- the first change that may hold a loss not yet reported
);
INSERT INTO state VALUES (hex(randomblob(8)), 0, '', 0, NULL, 0, 0);

CREATE TABLE blocks (block INTEGER PRIMARY KEY, start INT, size INT, lines INT, listed INT);
CREATE INDEX blocks_in_order ON blocks (start);
CREATE INDEX blocks_unlisted ON blocks (block) WHERE NOT listed;
CREATE TABLE contents (block INTEGER PRIMARY KEY, data BLOB);

CREATE TABLE notes (key INTEGER PRIMARY KEY, code INT UNIQUE, block INT, at INT, size INT, day INT);
CREATE INDEX notes_by_block ON notes (block, day);
CREATE INDEX notes_by_day ON notes (day);
CREATE TABLE labels (
    block INT, kind TEXT, value TEXT, key INT, line INT, day INT, shown TEXT,
    PRIMARY KEY (block, kind, value, key, line)
) WITHOUT ROWID;
CREATE INDEX labels_by_value ON labels (kind, value, day) WHERE kind != 'todo';
CREATE TABLE totals (kind TEXT, value TEXT, count INT, PRIMARY KEY (kind, value)) WITHOUT ROWID;
CREATE TABLE gone (clock INTEGER PRIMARY KEY, key INT);

CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL, action TEXT, summary TEXT, undoes INT, path TEXT
);
CREATE INDEX changes_by_target ON changes (undoes) WHERE undoes > 0;
CREATE TABLE edits (
    change INT, old_code INT, old BLOB, new_code INT, new BLOB, above INT, below INT, gap BLOB
);
CREATE INDEX edits_by_change ON edits (change);
CREATE INDEX edits_by_old ON edits (old_code, change) WHERE old_code IS NOT NULL;
CREATE INDEX edits_by_new ON edits (new_code, change) WHERE old_code IS NOT NULL;
PRAGMA user_version = {VERSION};
COMMIT;
"""


class Database(sqlite3.Connection):
    @classmethod
    def open(cls, path: Path | None) -> "Database":
        """Open or create the history; with no path, one that lives in memory."""
        if path and not path.exists():
            path.touch(mode=0o600)
        db = sqlite3.connect(
            path or ":memory:", isolation_level=None, check_same_thread=False, factory=cls
        )
        try:
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;"
                "PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = -3000;"
                "PRAGMA secure_delete = FAST;"
            )
            version = db.value("PRAGMA user_version")
            if version > VERSION:
                raise NotebookError(f"{path} is from a newer claude-notebook. Upgrade this one.")
            if not version:
                db.executescript(SCHEMA)
        except BaseException:
            db.close()
            raise
        return db

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        """All or nothing, even when killed; if `durable`, even when the power fails."""
        if self.in_transaction:
            yield
            return
        if durable:
            self.execute("PRAGMA synchronous = FULL")
        try:
            with self:
                self.execute("BEGIN IMMEDIATE")
                yield
        finally:
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_lack_of_room(error: sqlite3.Error) -> bool:
    """SQLite reports a file-size limit or a quota as an I/O error."""
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
