"""The index: a SQLite file that follows the snapshot, and that all servers share.

It is used only under its lock, so it can be deleted at any other time.
"""

import math
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from ..disk import disk, locks
from ..errors import NotebookError
from ..storage.notebooks import Notebook, Progress
from ..storage.snapshot import ChangeId
from .tables import SCHEMA, Tables

T = TypeVar("T")

FILE = "words-5.db"  # The number goes up whenever the tables, or the cutting of notes, change.
BATCH = 400_000  # bytes of notes that are indexed at once
TURN = 2.0  # seconds of indexing, after which others may have the lock
TIMEOUT = 30.0  # seconds into a call, after which it makes do with what is indexed
LOCK_TIMEOUT = 20.0
_FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError)  # SQLite's message may quote the damage.


class Index:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook, self._folder = notebook, notebook.folder
        self._path = notebook.folder.index / FILE
        self._threads = threading.Lock()
        self._file: sqlite3.Connection | None = None
        self._signature = ""  # of the file, as it was last left
        self._memory: sqlite3.Connection | None = None  # in use if no file can be kept
        self.share = 1.0  # of the notebook that was indexed at the last use

    @property
    def on_disk(self) -> bool:
        return not self._memory

    def use(
        self, work: Callable[[Tables], T], progress: Progress | None = None, began: float = 0
    ) -> T:
        """Bring the index up to date, and do `work` on it.

        If the file fails, that is tried again with a new one, and then with an index in memory.
        With `progress`, someone is watching, and it takes as long as it takes.
        """
        deadline = math.inf if progress else (began or time.monotonic()) + TIMEOUT
        for _ in range(2 if self.on_disk else 0):
            try:
                return self._use(work, deadline, progress)
            except _FAULTS:
                _check_sqlite()
                with suppress(OSError), locks.locked(self._folder.index_lock, LOCK_TIMEOUT):
                    os.truncate(self._path, 0)  # Another server may have it open.
                    self._path.unlink()
        if self._memory:
            with suppress(sqlite3.Error):
                return self._use(work, deadline, progress)
        self._memory = _connect(":memory:")
        return self._use(work, deadline, progress)

    def _use(self, work: Callable[[Tables], T], deadline: float, progress: Progress | None) -> T:
        while True:
            with self._open() as (tables, goal):
                turn_ends = time.monotonic() + TURN
                while tables.state.revision < goal:
                    with self._notebook.snapshot() as snapshot:
                        arrivals = snapshot.arrivals(tables.state.revision, BATCH)
                    tables.store(arrivals)
                    if progress:
                        progress(min(arrivals.revision, goal), goal)
                    if time.monotonic() > turn_ends:
                        break
                self.share = tables.state.revision / goal if goal else 1
                if self.share >= 1 or time.monotonic() > deadline:
                    if not tables.state.is_tidy:
                        tables.tidy()
                    with tables.db:  # In one transaction, SQLite locks its file only once.
                        tables.db.execute("BEGIN")
                        return work(tables)
            time.sleep(2 * locks.POLL)

    @contextmanager
    def _open(self) -> Iterator[tuple[Tables, int]]:
        """Gives the index, and the revision that the snapshot has reached."""
        if memory := self._memory:
            with self._threads, memory:  # What is half written is rolled back.
                yield self._check(memory)
            return
        with locks.locked(self._folder.index_lock, LOCK_TIMEOUT):
            if not self._path.exists():
                disk.remove_folder(self._folder.index)  # It may have an index of an older kind.
                disk.make_private(self._folder.index)
            # Opening would take a third of a search's time, so the last connection serves again.
            if not self._file or disk.signature(self._path) != self._signature:
                self.close()
                self._file = _connect(str(self._path))
            self._signature = ""  # After a fault, it does not.
            try:
                yield self._check(self._file)
                if sys.platform != "win32":  # Windows cannot delete a file that is open.
                    self._signature = disk.signature(self._path)
            finally:
                if not self._signature:
                    self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    __del__ = close

    def _check(self, db: sqlite3.Connection) -> tuple[Tables, int]:
        """Use `db` only outside `snapshot()`, which would take its faults for the history's."""
        if db.execute("PRAGMA schema_version").fetchone() == (0,):
            with self._notebook.snapshot() as snapshot:
                identity = snapshot.version().identity
            db.executescript(f"BEGIN; {SCHEMA}")
            db.execute("UPDATE state SET identity = ?", (identity,))
            db.commit()
        tables = Tables(db)
        state = tables.state
        with self._notebook.snapshot() as snapshot:
            identity, goal = snapshot.version()
            has_passed = snapshot.has_passed(ChangeId(state.change, state.change_at))
        # The history may have been purged, or replaced by another or by a backup of itself.
        if identity != state.identity or goal < state.revision or not has_passed:
            raise sqlite3.DatabaseError("The index was made for another history.")
        return tables, goal


def _connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = OFF")  # What a power cut damages is built again.
    db.execute("PRAGMA cache_size = -600")  # KiB
    return db


def _check_sqlite() -> None:
    """If no index can be made at all, the file is not at fault."""
    try:
        with closing(_connect(":memory:")) as db:
            db.executescript(SCHEMA)
    except sqlite3.Error as error:
        raise NotebookError(
            f'Cannot search: this Python\'s SQLite {sqlite3.sqlite_version} says "{error}". '
            "Search needs SQLite 3.34 or later, with FTS5: install again with a newer Python."
        ) from error
