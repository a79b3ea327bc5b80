"""Erases removed text for good: after 90 days, or all of it when the user purges."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from .. import settings
from ..disk import disk, locks
from ..disk.folder import Folder, folder_of
from ..errors import Busy
from .database import FORMAT, LARGEST, MOST_ROWS, Database, insert
from .history import DAY, KEPT_DAYS, History
from .imports import Imports
from .snapshot import Snapshot

_EXPIRING = "expiring since"  # This mark is a time.


def expire(db: Database, folder: Folder) -> None:
    """Erase the changes that are too old. Call this with the notebook's lock held.

    A clock can be wrong for a while. So what one call finds to be a day short of too old is
    erased by another, a day later, if the clock has not gone back meanwhile.
    """
    history, now = History(db), math.ceil(time.time())
    found_at = history.mark(_EXPIRING)
    if not _last_too_old(db, now - (KEPT_DAYS - 1) * DAY):
        if found_at:
            history.set_mark(_EXPIRING, 0)
        return
    if not 0 < found_at <= now:
        history.set_mark(_EXPIRING, now)
    if not 0 < found_at <= now - DAY:
        return
    cutoff = found_at - (KEPT_DAYS - 1) * DAY
    last = _last_too_old(db, cutoff)
    with suppress(Busy, OSError):  # The index is in use; the next transaction will try again.
        if _index_may_have_text_of(db, last):
            with locks.locked(folder.index_lock, 0):
                discard_index(db, folder)
        for damaged in folder.damaged_histories():
            if damaged.stat().st_mtime < cutoff:
                disk.remove_folder(damaged)
        _forget_up_to(last, db)
        history.set_mark(_EXPIRING, now)
        db.empty_the_log()


def _last_too_old(db: Database, cutoff: float) -> int:
    """A change that is stamped in the future is at least as old as those that came after it."""
    sql = "SELECT number FROM changes WHERE at BETWEEN ? AND ? ORDER BY number LIMIT 1"
    first_kept = db.value(sql, cutoff, time.time() + DAY) or LARGEST
    sql = "SELECT max(number) FROM changes WHERE at < ? AND number < ?"
    return db.value(sql, cutoff, first_kept) or 0


def _index_may_have_text_of(db: Database, last_change: int) -> bool:
    """An index may hold any text that was removed after it was begun.

    So it is begun anew when the first such text expires, which is once in 90 days at most.
    """
    first_change = db.value("SELECT first_change FROM snapshot")
    sql = "SELECT 1 FROM edits WHERE change BETWEEN ? AND ? AND +old_id NOT NULL LIMIT 1"
    return bool(db.value(sql, first_change, last_change))


def purge(db: Database, folder: Folder) -> int:
    """Erase every change and the index, and return how many changes. Needs both locks."""
    discard_index(db, folder)
    erased = _forget_up_to(LARGEST, db)
    db.execute("VACUUM")
    if not db.empty_the_log():
        raise Busy(f"Another program is reading {folder.history}. Close it and purge again.")
    for damaged in folder.damaged_histories():
        disk.remove_folder(damaged)
    return erased


def known_ids(db: Database) -> set[str]:
    """Of the dated notes that a notebook has, or once had. Any two may share an undated heading."""
    sql = "SELECT id FROM notes WHERE date != '' UNION SELECT old_id FROM edits WHERE date != ''"
    return set(db.column(sql))


def purge_if_moved(folder: Folder, ids: set[str], timeout: float) -> int | None:
    """Erase what is kept for another path, if that is where a notebook with these ids once was.

    Returns how many changes were erased, or None if the folder may be another notebook's.
    """
    with _opened(folder, timeout) as db:
        path = _notebook_of(folder, db)
        is_gone = path and not os.path.exists(path)
        return _empty(db, folder) if _has_nothing(db) or (is_gone and ids & known_ids(db)) else None


def take_over(db: Database, former: Folder, timeout: float) -> None:
    """Move the history of a notebook's former path into this one, unless this is in use."""
    if not (_has_nothing(db) and former.history.exists()):
        return
    with _opened(former, timeout) as former_db:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
        with db.atomically(durable=True):
            for table in sorted(db.column(tables)):
                db.execute(f"DELETE FROM {table}")
                rows = former_db.execute(f"SELECT * FROM {table}")
                while batch := rows.fetchmany(MOST_ROWS):
                    insert(db, table, batch)
        _empty(former_db, former)


@contextmanager
def _opened(folder: Folder, timeout: float) -> Iterator[Database]:
    from .upgrades.migration import upgrade

    with (
        locks.locked(folder.index_lock, timeout),
        locks.locked(folder.lock, timeout),
        closing(Database.open(folder.history)) as db,
    ):
        if db.format != FORMAT:
            upgrade(db, folder)
        yield db


def _has_nothing(db: Database) -> bool:
    return Snapshot(db).is_empty() and not History(db).last_number()


def _empty(db: Database, folder: Folder) -> int:
    with db.atomically():
        for rows in ("notes WHERE id != ''", "labels", "lines"):
            db.execute(f"DELETE FROM {rows}")
        db.execute("UPDATE file SET signature = '', appended = NULL, appended_at = NULL")
    return purge(db, folder)


def _notebook_of(folder: Folder, db: Database) -> str:
    """Format 1 did not keep the path. Then it is known only if it is the usual one."""
    if path := db.value("SELECT path FROM file"):
        return os.fsdecode(path)
    usual = settings.absolute(f"~/{settings.FILE_NAME}")
    return usual if folder_of(usual).path == folder.path else ""


def _forget_up_to(last: int, db: Database) -> int:
    with db.atomically():
        db.execute("DELETE FROM marks WHERE change <= ?", (last,))
        db.execute("DELETE FROM changed WHERE id NOT IN (SELECT id FROM notes)")
        erased = History(db).forget(0, last)
        Imports(db).forget(last)
        return erased


def discard_index(db: Database, folder: Folder) -> None:
    for file in folder.index.glob("words-*.db"):
        with suppress(OSError):
            os.truncate(file, 0)  # What a running server has open would outlast its deletion.
    disk.remove_folder(folder.index)
    with db.atomically():
        db.execute("DELETE FROM removals")
        sql = "UPDATE snapshot SET identity = hex(randomblob(8)), first_change = ?"
        db.execute(sql, (History(db).last_number() + 1,))
