"""The notebook: hands out transactions, one at a time across all threads and processes."""

import functools
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

from .. import settings
from ..disk import disk, locks
from ..disk.folder import Folder, folder_of, take_left_behind
from ..errors import NO_ROOM, Busy, Changed, NoHistory, NotebookError, explain
from .database import FORMAT, Database, is_damage, is_lack_of_room
from .erasure import expire, take_over
from .history import History
from .notices import CHAT, News, Notices
from .snapshot import ChangeId, Snapshot
from .transaction import Transaction

P = ParamSpec("P")
T = TypeVar("T")
Progress = Callable[[int, int], object]  # is told how much is done, out of how much

TIMEOUT = 25.0  # seconds, for the lock and for starting over; both fit in a host's 60
TERMINAL = "terminal"  # the author of every change made there

_opening = threading.Lock()  # A cache alone lets calls that come together open one each.


def current(author: str = "") -> "Notebook":
    """The notebook that the settings name at this moment."""
    given = settings.notebook_path()
    real = os.path.realpath(given)
    with _opening:
        return _opened(given, author, os.path.expanduser("~"), os.getpid())(real)


@functools.lru_cache(maxsize=8)
def _opened(given: str, author: str, home: str, process: int) -> Callable[[str], "Notebook"]:
    """The notebook for wherever a path leads. Another home folder or process gets its own."""
    author = author or os.urandom(6).hex()
    return functools.lru_cache(maxsize=1)(lambda real: Notebook(Path(given), author))


def retried(action: Callable[P, T]) -> Callable[P, T]:
    """Start an action over if another program wrote to the file, or the history was mended."""

    @functools.wraps(action)
    def attempts(*arguments: P.args, **keywords: P.kwargs) -> T:
        deadline = time.monotonic() + TIMEOUT
        may_be_mended = True
        while time.monotonic() < deadline:
            try:
                return action(*arguments, **keywords)
            except Changed:
                time.sleep(2 * locks.POLL)
            except NoHistory:
                if not may_be_mended:
                    raise
                may_be_mended = False
        raise Busy("Another program keeps changing the notebook. Nothing was changed; try again.")

    return attempts


class Notebook:
    def __init__(self, path: Path, author: str = "") -> None:
        """With no `author`, this is a server, and has a name of its own in the history."""
        self.given_path = path  # which may lead through symbolic links
        self.path = Path(os.path.realpath(path))
        self.author = author or os.urandom(6).hex()
        self.folder = folder_of(self.path)
        self.notices = Notices(TERMINAL if author == TERMINAL else CHAT)
        self.shown_cut: dict[int, tuple[str, int]] = {}  # see `replies.note_as_shown`
        self.before_renumbering = ChangeId()  # the last change seen in a history that is gone
        self._last_seen: ChangeId | None = None
        self._threads = threading.Lock()
        self._db: Database | None = None
        self._inode = 0
        self._in_memory: Database | None = None  # in use while the history cannot be written
        self._running: ExitStack | None = None  # lets others see that this server still runs
        self._was_refused = False  # a write was, and the history does not know that yet

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Take the lock, and bring the snapshot up to date with the file."""
        self.check_link()
        with self._locked() as db:
            self._check_it_is_the_same_history(History(db), Snapshot(db))
            with self._caught_up(db) as tx:
                self._in_memory = None  # The history works, so any stand-in for it can go.
                expire(db, self.folder)
                self._record_refusal(tx.history)
                self._last_seen = tx.snapshot.last_change()
                self.notices.look(tx.history, self._last_seen.number)
                yield tx
                self._last_seen = tx.snapshot.last_change()

    def _check_it_is_the_same_history(self, history: History, snapshot: Snapshot) -> None:
        """It may have been deleted, or replaced by a backup. A chat still has the old numbers."""
        if self._last_seen and snapshot.has_passed(self._last_seen):
            return
        self.notices.begin(history)
        if self._last_seen:
            self.before_renumbering = self._last_seen
            history.count_on_from(self._last_seen.number)

    @contextmanager
    def _caught_up(self, db: Database) -> Iterator[Transaction]:
        tx = Transaction(self.path, db, self.author)
        tx.catch_up()
        try:
            yield tx
        finally:
            self.notices.news.missing_file = self.path if tx.file_is_missing else None

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """As `transaction`, but a history that cannot be written keeps nobody from their notes."""
        with ExitStack() as stack:
            try:
                tx = stack.enter_context(self.transaction())
            except NoHistory:
                tx = stack.enter_context(self._caught_up(stack.enter_context(self._memory())))
            yield tx

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """The notes as the last transaction saw them, with no new look at the file."""
        with self._memory() if self._in_memory else self._locked() as db:
            yield Snapshot(db)

    def note_refusal(self) -> None:
        """After a write that failed, "undo that" must not take the change before it.

        The history may be what failed, so the next transaction records it.
        """
        self._was_refused = True
        if self.author == TERMINAL:  # It has no next one.
            with suppress(NotebookError), self._locked(timeout=1) as db:
                self._record_refusal(History(db))

    def _record_refusal(self, history: History) -> None:
        if self._was_refused:
            history.note_that_nothing_changed(self.author)
            self._was_refused = False

    def check_link(self) -> None:
        if (
            self.given_path != self.path
            and self.given_path.is_symlink()
            and not self.path.parent.is_dir()
        ):
            raise NotebookError(
                f"{self.given_path} is a link to {self.path}, whose folder is not there. "
                "Connect its drive or cloud service, or mend the link."
            )

    def take_notices(self, given_up: threading.Event | None = None) -> News:
        """What a reply must say before anything else.

        Each is given out once, so none is given to a call whose caller has `given_up`.
        """
        if self.notices.is_behind:
            with suppress(NotebookError), self._locked() as db:  # If not now, the next reply will.
                return self._take_notices(History(db), given_up)
        return self._take_notices(None, given_up)

    def _take_notices(self, history: History | None, given_up: threading.Event | None) -> News:
        if given_up and given_up.is_set():
            return News()
        if self.author != TERMINAL:  # The extension's form is changed in the app, so tell that.
            self.notices.news.left_behind = take_left_behind(self.folder)
        return self.notices.take(history)

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Keep this process's other threads out, and name the cause if the file cannot be used."""
        if not self._threads.acquire(timeout=TIMEOUT):
            raise Busy("An earlier call is still at work, so nothing was changed. Try again soon.")
        try:
            yield
        except OSError as error:
            raise NotebookError(f"Cannot use {self.path}: {explain(error)}.") from error
        finally:
            self._threads.release()

    @contextmanager
    def _locked(self, timeout: float | None = None) -> Iterator[Database]:
        with self._turn(), ExitStack() as stack:
            try:
                try:
                    stack.enter_context(locks.locked(self.folder.lock, timeout or TIMEOUT))
                    db = self._open()
                except OSError as error:
                    message = f"Cannot write to {self.folder.path}: {explain(error)}."
                    raise NoHistory(message) from error
                yield db
            except sqlite3.DatabaseError as error:
                raise self._mend(error) from error

    @contextmanager
    def _memory(self) -> Iterator[Database]:
        with self._turn():
            if not self._in_memory:
                self._in_memory = Database.open(None)
                self._in_memory.create_tables()
            yield self._in_memory

    def _open(self) -> Database:
        """The history, in today's format. Another process may have replaced or upgraded it."""
        path = self.folder.history
        if not (self._db and path.exists() and path.stat().st_ino == self._inode):
            self.close()
            self._db = Database.open(path)
            self._inode = path.stat().st_ino
        if not self._running and self.author != TERMINAL:
            self._running = ExitStack()
            self._running.enter_context(self.folder.running_as(self.author))
        if self._db.format != FORMAT:
            from .upgrades.migration import upgrade

            upgrade(self._db, self.folder)
        if not self._last_seen:
            self._follow_the_link(self._db)
        return self._db

    def _follow_the_link(self, db: Database) -> None:
        """The history follows a file that is moved and linked to, or that replaces its link."""
        record = Folder(settings.state_folder(self.given_path)).leads_to
        former = Path(os.fsdecode(record.read_bytes())) if record.exists() else self.given_path
        former_folder = Folder(settings.state_folder(former))
        if former_folder.path == self.folder.path:
            return
        # A link that is only pointed from one notebook to another leaves each its own history.
        if self.given_path in (former, self.path) or not former.exists():
            take_over(db, former_folder, TIMEOUT)
        if self.given_path == self.path and former.exists():
            self.notices.news.unlinked_from = former
        disk.make_private(record.parent)
        disk.replace(record, [os.fsencode(self.path)])

    def _mend(self, error: sqlite3.DatabaseError) -> NoHistory:
        """Do what may let the next attempt succeed, and return the error for if it does not."""
        cause = f"{error}. Check that the folder can be written, and try again"
        if is_lack_of_room(error):
            cause = NO_ROOM
            with suppress(sqlite3.Error):
                if self._db:
                    self._db.empty_the_log()
        self.close()
        if is_damage(error):
            with suppress(OSError):
                self.notices.news.damaged_history = self.folder.set_history_aside()
        return NoHistory(
            f"Nothing was saved. Cannot write the history in {self.folder.path}: {cause}."
        )
