"""The SQLite file that holds a notebook's snapshot and history."""

import itertools
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..text.note import END

FORMAT = 6
EACH = "(SELECT value FROM json_each(?))"  # for `IN`, with a JSON list of any length
OR_A_DUPLICATE = "BETWEEN ?1 AND ?1 || ':'"  # that id, or with a number; ":" sorts after "9"
LARGEST = 2**62  # SQLite takes no larger limit or offset
MOST_ROWS = 256  # that one statement inserts
SINCE_FORMAT_5 = """
-- Each line that is a todo or a list item, or names a day. labels.py describes the fields.
CREATE TABLE lines (
    position INT, number INT, state TEXT, due TEXT, first TEXT, last TEXT, words TEXT, tags TEXT,
    PRIMARY KEY (position, number)
) WITHOUT ROWID;
CREATE INDEX open_todos ON lines (due, position DESC, number) WHERE state = 'open';
CREATE INDEX plans ON lines (last, first) WHERE last != '';
CREATE TABLE ticks (change INT, day TEXT, position INT, title TEXT, todo TEXT);
CREATE INDEX ticks_by_day ON ticks (day);
-- When a note got this id by being reworded. It outlasts the change.
CREATE TABLE changed (id TEXT PRIMARY KEY, at TEXT) WITHOUT ROWID"""
SINCE_FORMAT_6 = """
-- The ledger. edits/past.py describes the fields.
CREATE TABLE written_lines (digest BLOB, change INT, PRIMARY KEY (digest, change)) WITHOUT ROWID;
CREATE TABLE removed_lines (
    address BLOB, form BLOB, next_form BLOB, has_left INT,
    change INT, made_here INT, position INT, date TEXT, title BLOB
);
CREATE INDEX removed_by_note ON removed_lines (position);
CREATE INDEX removed_by_address ON removed_lines (address, made_here, change);
CREATE INDEX removed_by_date ON removed_lines (date) WHERE made_here;
-- For a note that was reworded in a loss, the numbers of the lines that went, as JSON lists
CREATE TABLE lost_lines (
    change INT, old_id TEXT, lost TEXT, meant TEXT, PRIMARY KEY (change, old_id)
);
-- What the user did in the view, for the next reply in any chat
CREATE TABLE view_changes (change INTEGER PRIMARY KEY, said TEXT)"""
SCHEMA = f"""
CREATE TABLE file (
    path BLOB,                -- of the notebook
    signature TEXT DEFAULT '',  -- of the file, when it last equalled the snapshot
    existed INT DEFAULT 0,    -- whether the file has ever been there
    pending INT DEFAULT 0,    -- a change that may not have reached the file
    appended_at INT,          -- where that change began, if it was an append
    appended BLOB             -- and its bytes
);
INSERT INTO file DEFAULT VALUES;

CREATE TABLE snapshot (
    identity TEXT,            -- an index that was made for another identity is of no use
    first_change INT,         -- an index holds no text that was removed before this change
    revision INT,             -- counts up for each note that comes or goes
    last_position INT         -- the highest that a note has ever had
);
INSERT INTO snapshot VALUES (hex(randomblob(8)), 0, 0, 0);

-- The rows' data, one after another, is the file. The last row has the blank lines at its end.
CREATE TABLE notes (
    position INTEGER PRIMARY KEY, revision INT, id TEXT, date TEXT, day TEXT, is_log INT,
    size INT, gap_size INT, data BLOB
);
INSERT INTO notes VALUES ({END}, 0, '', '', '', 0, 0, 0, x'');
CREATE UNIQUE INDEX notes_by_id ON notes (id);
CREATE INDEX notes_by_day ON notes (day, is_log);
CREATE INDEX notes_by_revision ON notes (revision);
CREATE INDEX note_sizes ON notes (position, size);
CREATE TABLE labels (
    kind TEXT, value TEXT, position INT, PRIMARY KEY (kind, value, position)
) WITHOUT ROWID;
CREATE TABLE removals (revision INTEGER PRIMARY KEY, position INT);

CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at REAL, action TEXT, author TEXT,
    summary TEXT, lines TEXT, undoes INT, path TEXT, revision INT
);
CREATE INDEX changes_by_target ON changes (undoes) WHERE undoes > 0;
-- A removed note is kept whole, in `raw`. A reworded one is kept as a delta from its next text.
CREATE TABLE edits (
    change INT, old_id TEXT, new_id TEXT, date TEXT, position INT, gap BLOB, raw BLOB, delta BLOB
);
CREATE INDEX edits_by_change ON edits (change);
CREATE INDEX edits_by_old ON edits (old_id, change) WHERE old_id IS NOT NULL;
CREATE INDEX edits_by_new ON edits (new_id, change);
CREATE TABLE file_edits (change INTEGER PRIMARY KEY, old BLOB, new BLOB);
-- Each imported note's text, as its source had it. imports.py describes the fields.
CREATE TABLE imports (
    key BLOB, text BLOB, note_id TEXT, change INT, is_whole INT, edited REAL DEFAULT 0
);
CREATE INDEX imports_by_key ON imports (key);
-- Places in the history, such as the last loss that the terminal has reported
CREATE TABLE marks (name TEXT PRIMARY KEY, change INT) WITHOUT ROWID;
{SINCE_FORMAT_5};
{SINCE_FORMAT_6};
PRAGMA user_version = {FORMAT}
"""


class Database(sqlite3.Connection):
    @classmethod
    def open(cls, path: Path | None) -> "Database":
        """With no path, one that lives in memory. A new one is empty, and of format 0."""
        if path and not path.exists():
            path.touch(mode=0o600)
        db = sqlite3.connect(
            path or ":memory:", isolation_level=None, check_same_thread=False, factory=cls
        )
        try:
            db.executescript(
                "PRAGMA page_size = 8192;"  # A hand edit reads every page, and fewer are quicker.
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON;"
                "PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = -2000;"
                "PRAGMA secure_delete = ON;"
            )
        except sqlite3.Error:
            db.close()
            raise
        return db

    @property
    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def create_tables(self, schema: str = SCHEMA) -> None:
        with self.atomically():
            for statement in schema.split(";\n"):  # `executescript` would commit.
                self.execute(statement)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def atomically(self, durable: bool = False) -> Iterator[None]:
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

    def empty_the_log(self) -> bool:
        """Leave no old pages in the write-ahead log. Returns False if a reader prevents that."""
        return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """As `executemany`, but quicker, since each statement takes many rows."""
    done = 0
    while done < len(rows):
        count = MOST_ROWS
        while done + count > len(rows):  # With few sizes, each statement is compiled only once.
            count //= 2
        blanks = f"({', '.join('?' * len(rows[0]))})"
        values = list(itertools.chain.from_iterable(rows[done : done + count]))
        db.execute(f"INSERT INTO {table} VALUES {', '.join([blanks] * count)}", values)
        done += count


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_lack_of_room(error: sqlite3.Error) -> bool:
    """SQLite reports a file-size limit or a quota as an I/O error."""
    return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
