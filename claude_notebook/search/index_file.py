"""The connection to the index's file. Whoever uses it holds the index's lock."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..storage import disk

# Opening takes a tenth of a search's time, but Windows cannot delete a file that is open.
STAYS_OPEN = sys.platform != "win32"


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = OFF")  # What a power cut damages is built again.
    db.execute("PRAGMA cache_size = -600")  # KiB
    return db


class IndexFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._signature = ""  # of the file, as it was last left

    def __del__(self) -> None:
        self._close()

    @contextmanager
    def opened(self) -> Iterator[sqlite3.Connection]:
        """The last connection serves again, unless anything else has touched the file since."""
        if not self._db or disk.signature(self._path) != self._signature:
            self._close()
            disk.make_private(self._path.parent)
            self._db = connect(str(self._path))
        may_stay_open = False
        try:
            inode = self._path.stat().st_ino
            yield self._db
            self._signature = disk.signature(self._path)
            may_stay_open = STAYS_OPEN and self._path.stat().st_ino == inode
        finally:
            if not may_stay_open:
                self._close()

    def remove(self) -> None:
        self._close()
        with suppress(OSError):
            os.truncate(self._path, 0)  # Another server may have it open.
        self._path.with_name(f"{self._path.name}-journal").unlink(missing_ok=True)
        self._path.unlink(missing_ok=True)

    def _close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None
