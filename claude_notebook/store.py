"""Runs one operation on a notebook: takes the lock, retries what can be, and names what cannot."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from . import disk, settings
from .catalog import Arrivals
from .database import Database, is_damage, is_lack_of_room
from .errors import NO_ROOM, Busy, NotebookError, explain
from .listing import Unlisted
from .session import Session

T = TypeVar("T")
Progress = Callable[[int, int], object]  # is told how much is done, out of how much

LOCK_PATIENCE = 10.0  # seconds
CALL_PATIENCE = 30.0  # well inside a host's time-out


class _News(threading.local):
    def __init__(self) -> None:
        self.lines: list[str] = []


_news = _News()


def take_news() -> list[str]:
    """What this thread's operations have found that its reply must say, each line once."""
    lines, _news.lines = _news.lines, []
    return lines


class _NoHistory(NotebookError):
    """The lock or the history cannot be written."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = settings.state_folder(path)
        self.index_folder = self.folder / "index"
        # Whoever needs one of these and the notebook's lock takes it first.
        self.words_lock = self.folder / "words.lock"
        self.vectors_lock = self.folder / "vectors.lock"
        self._history = self.folder / "history.db"
        self._lock = self.folder / "lock"
        self._threads = threading.Lock()
        self._session: Session | None = None
        self._stand_in: Session | None = None
        self._inode = 0

    def read(self, operation: Callable[[Session], T], tell: bool = True) -> T:
        """With `tell`, any loss that is found becomes news; without, it waits for a reply."""
        try:
            return self._persist(lambda: self._once(operation, tell))
        except _NoHistory:  # A full disk must not keep anyone from their notes.
            return self._persist(lambda: self._without_history(operation))

    def write(self, operation: Callable[[Session], T]) -> T:
        return self._persist(lambda: self._once(operation, tell=True))

    def version(self, tell: bool = True) -> tuple[str, int]:
        """The catalog's identity and clock, once it lists every note."""

        def version(now: Session) -> tuple[str, int]:
            now.catalog.list_all()
            return now.catalog.version()

        return self.read(version, tell)

    def since(self, clock: int, ticks: int, size: int) -> Arrivals:
        return self.read(lambda now: now.catalog.since(clock, ticks, size), tell=False)

    def purge(self) -> int:
        """Erase every change and the index, leaving no removed text in their files."""

        def purge(now: Session) -> int:
            with now.db.transaction():
                erased = now.history.forget(0, now.history.last_number())
                now.db.execute("DELETE FROM gone")
                now.db.execute("UPDATE state SET identity = hex(randomblob(8))")
            now.db.execute("VACUUM")
            if now.db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise Busy(f"Another program is reading {self._history}. Close it and purge again.")
            for folder in (self.index_folder, *self.folder.glob("damaged-*")):
                disk.remove_folder(folder)
            return erased

        with (
            disk.locked(self.words_lock, CALL_PATIENCE),
            disk.locked(self.vectors_lock, CALL_PATIENCE),
        ):
            erased = self.write(purge)
        take_news()  # What it said could be brought back no longer can.
        return erased

    def _persist(self, attempt: Callable[[], T]) -> T:
        deadline = time.monotonic() + CALL_PATIENCE
        setbacks = 0
        while time.monotonic() < deadline:
            if not self._threads.acquire(timeout=LOCK_PATIENCE):
                raise Busy(disk.BUSY)
            try:
                return attempt()
            except (Unlisted, disk.Changed):
                pass
            except _NoHistory:
                if (setbacks := setbacks + 1) > 1:  # The first may have made room or a fresh start.
                    raise
            except OSError as error:
                raise NotebookError(f"Cannot use {self.path}: {explain(error)}.") from error
            finally:
                self._threads.release()
            time.sleep(2 * disk.POLL)
        raise Busy(
            "The notebook is still being read in, or another program keeps changing it. "
            "Nothing was changed; try again."
        )

    def _once(self, operation: Callable[[Session], T], tell: bool) -> T:
        session = None
        try:
            with disk.locked(self._lock, LOCK_PATIENCE):
                try:
                    session = self._open()
                    session.refresh()
                    for loss in session.take_losses() if tell else []:
                        _news.lines.append(
                            f"Notice: a change made outside the notebook tools {loss.summary}. "
                            f"If that was not meant, undo(change={loss.number}) brings it back."
                        )
                    session.history.expire()
                    return operation(session)
                except sqlite3.DatabaseError as error:
                    raise self._mend(error) from error
        except OSError as error:
            if session:
                raise
            raise _NoHistory(f"Cannot write to {self.folder}: {explain(error)}.") from error

    def _without_history(self, operation: Callable[[Session], T]) -> T:
        self._stand_in = self._stand_in or Session(self.path, Database.open(None))
        self._stand_in.refresh()
        return operation(self._stand_in)

    def _open(self) -> Session:
        with suppress(FileNotFoundError):
            if self._session and os.stat(self._history).st_ino == self._inode:
                return self._session
        self.close()
        self._session = Session(self.path, Database.open(self._history))
        self._inode = os.stat(self._history).st_ino
        return self._session

    def close(self) -> None:
        if self._session:
            self._session.db.close()
        self._session = None

    def _mend(self, error: sqlite3.DatabaseError) -> _NoHistory:
        """Do what may let the next attempt succeed, and return the error for if it does not."""
        cause = f"{error}. Check that the folder can be written, and try again"
        if is_lack_of_room(error):
            cause = NO_ROOM
            if self._session:
                with suppress(sqlite3.Error):
                    self._session.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        self.close()
        if is_damage(error):
            aside = self.folder / f"damaged-{time.time_ns()}"
            with suppress(OSError):
                aside.mkdir()
                for part in sorted(self.folder.glob("history.db*")):
                    part.rename(aside / part.name)
                _news.lines.append(
                    f"Notice: the history was damaged and has been moved to {aside}. "
                    "The notes are whole, but earlier changes cannot be undone."
                )
        return _NoHistory(f"Nothing was saved. Cannot write the history in {self.folder}: {cause}.")
