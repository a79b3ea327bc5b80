"""What is kept for one notebook, in a folder of its own under ~/.claude-notebook."""

import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from . import locks


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = path / "history.db"
        self.lock = path / "lock"
        self.index = path / "index"
        self.index_lock = path / "index.lock"  # Whoever needs both locks takes this one first.
        self.left_behind = path / "left-behind.json"
        self._running = path / "running"

    def set_history_aside(self) -> Path:
        """Move a damaged history out of the way, and return where it is now."""
        aside = self.path / f"damaged-{time.time_ns()}"
        aside.mkdir()
        for part in sorted(self.path.glob("history.db*")):
            part.rename(aside / part.name)
        return aside

    def damaged_histories(self) -> list[Path]:
        return list(self.path.glob("damaged-*"))

    def running_as(self, author: str) -> AbstractContextManager[None]:
        """A server holds this lock for as long as it runs."""
        for left_over in self._running.glob("*"):
            with suppress(OSError):
                if not locks.is_locked(left_over):
                    left_over.unlink()
        return locks.locked(self._running / author, 0)

    def is_running(self, author: str) -> bool:
        lock = self._running / author
        return lock.is_file() and locks.is_locked(lock)
