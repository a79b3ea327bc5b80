"""The index of words: a SQLite file that follows the snapshot, and that all servers share.

It is used only under its lock, so it can be deleted at any other time.
"""

import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from ..storage import locks
from ..storage.notebooks import Notebook, Progress
from ..storage.snapshot import Landmark
from . import indexing
from .index_file import IndexFile, connect
from .indexing import State, read_state
from .lookup import Lookup, Vocabulary
from .words import KEPT_MARKS

T = TypeVar("T")

FILE = "words-2.db"  # The number goes up whenever notes are cut into other words.
BATCH = 400_000  # bytes of notes that are indexed at once
TURN = 2.0  # seconds of indexing, after which others may have the lock
TIMEOUT = 30.0  # seconds into a call, after which it makes do with what is indexed
LOCK_TIMEOUT = 20.0
# A damaged file can also hand back rows that make no sense.
_FAULTS = (sqlite3.Error, OSError, ValueError, TypeError, LookupError, AttributeError)

_SCHEMA = f"""
CREATE TABLE state (
    identity TEXT,  -- of the snapshot
    revision INT,   -- of the snapshot, as far as it is indexed
    change INT,     -- the history's last, when that was read,
    change_at REAL, -- and its time
    build TEXT,     -- tells this file from one that was made in its place
    passages INT,   -- how many there are
    counted INT     -- whether `words` is up to date
);
CREATE TABLE passages (
    position INT, day INT, time TEXT, start INT, text TEXT, title TEXT, words TEXT,
    serial INTEGER PRIMARY KEY AUTOINCREMENT
);
CREATE INDEX passages_by_note ON passages (position, start);
-- For each note of many passages: its marks, and a digest of what precedes its last entry
CREATE TABLE logs (
    position INTEGER PRIMARY KEY, tags TEXT, entries INT, last_start INT, digest BLOB
);
-- Which passages have each word. A row's id is its passage's day and serial, so it sorts by time.
CREATE VIRTUAL TABLE postings USING fts5 (
    words, content = '', detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '_{KEPT_MARKS}'"
);
INSERT INTO postings (postings, rank) VALUES ('automerge', 0), ('crisismerge', {indexing.SEGMENTS}),
    ('hashsize', 4000000);
CREATE VIRTUAL TABLE terms USING fts5vocab (postings, row);
-- How many passages have each word. FTS5 can tell, but only by walking through them.
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT UNIQUE, count INT);
CREATE INDEX words_by_end ON words (substr(word, -2), length(word), word) WHERE length(word) > 2;
"""


class Index:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._lock = notebook.folder.index_lock
        self._file = IndexFile(notebook.folder.index / FILE)
        self._vocabulary = Vocabulary()
        self._threads = threading.Lock()
        self._memory: sqlite3.Connection | None = None  # in use if no file can be kept

    def use(
        self, work: Callable[[Lookup], T], progress: Progress | None = None, began: float = 0
    ) -> T:
        """Bring the index up to date, and do `work` on it.

        If the file fails, that is tried again with a new one, and then with an index in memory.
        With `progress`, someone is watching, and it takes as long as it takes.
        """
        deadline = math.inf if progress else (began or time.monotonic()) + TIMEOUT
        tries = 2 if self.on_disk else 0
        for _ in range(tries):
            try:
                return self._use(work, deadline, progress)
            except _FAULTS:
                with suppress(OSError), locks.locked(self._lock, LOCK_TIMEOUT):
                    self._file.remove()
        self._memory = self._memory or connect(":memory:")
        try:
            return self._use(work, deadline, progress)
        except BaseException:
            self._memory = None  # It may be half written, and the file was perhaps not at fault.
            raise

    def catch_up(self, progress: Progress | None = None) -> None:
        self.use(lambda lookup: None, progress)

    @property
    def on_disk(self) -> bool:
        return not self._memory

    def _use(self, work: Callable[[Lookup], T], deadline: float, progress: Progress | None) -> T:
        while True:
            with self._open() as (db, state, goal):
                if state.revision < goal:
                    self._take_turn(db, state.revision, goal, progress)
                    state = read_state(db)
                if state.revision >= goal or time.monotonic() > deadline:
                    if not state.counted:
                        indexing.tidy(db)
                    share = state.revision / goal if state.revision < goal else 1
                    return work(Lookup(db, state, self._vocabulary, share))
            time.sleep(2 * locks.POLL)

    @contextmanager
    def _open(self) -> Iterator[tuple[sqlite3.Connection, State, int]]:
        """Gives the index, its state, and the revision that the snapshot has reached."""
        if memory := self._memory:
            with self._threads:
                try:
                    state, goal = self._check(memory)
                except sqlite3.DatabaseError:
                    self._memory = memory = connect(":memory:")
                    state, goal = self._check(memory)
                yield memory, state, goal
        else:
            with locks.locked(self._lock, LOCK_TIMEOUT), self._file.opened() as db:
                yield db, *self._check(db)

    def _check(self, db: sqlite3.Connection) -> tuple[State, int]:
        """Use `db` only outside `snapshot()`, which would take its faults for the history's."""
        if db.execute("PRAGMA schema_version").fetchone() == (0,):
            with self._notebook.snapshot() as snapshot:
                identity = snapshot.version().identity
            _create_tables(db, identity)
        state = read_state(db)
        with self._notebook.snapshot() as snapshot:
            identity, goal = snapshot.version()
            has_passed = snapshot.has_passed(Landmark(state.change, state.change_at))
        # The history may have been purged, or replaced by another or by a backup of itself.
        if identity != state.identity or goal < state.revision or not has_passed:
            raise sqlite3.DatabaseError("The index was made for another history.")
        return state, goal

    def _take_turn(
        self, db: sqlite3.Connection, done: int, goal: int, progress: Progress | None
    ) -> None:
        """Index what has changed after the revision `done`, a batch at a time."""
        end = time.monotonic() + TURN
        while True:
            with self._notebook.snapshot() as snapshot:
                arrivals = snapshot.arrivals(done, BATCH)
            indexing.store(db, arrivals)
            done = arrivals.revision
            if progress:
                progress(min(done, goal), goal)
            if done >= goal or time.monotonic() > end:
                return


def _create_tables(db: sqlite3.Connection, identity: str) -> None:
    db.executescript(f"BEGIN; {_SCHEMA}")
    db.execute("INSERT INTO state VALUES (?, 0, 0, 0, hex(randomblob(8)), 0, 1)", (identity,))
    db.commit()
