"""What is kept for one notebook, in a folder of its own under ~/.claude-notebook."""

import filecmp
import json
import os
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from .. import settings
from . import disk, locks


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.history = path / "history.db"
        self.lock = path / "lock"
        self.index = path / "index"
        self.index_lock = path / "index.lock"  # Whoever needs both locks takes this one first.
        self.left_behind = path / "left-behind.json"
        self.leads_to = path / "leads-to"  # where a path with a link in it last led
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


def note_left_behind(old: str, new: str) -> None:
    """The user has chosen the notebook `new` in place of `old`."""
    if settings.is_same_path(old, new):
        return
    earlier = [
        *take_left_behind(folder_of(old)),
        old,
    ]  # They may have moved twice with no reply between.
    left = [path for path in earlier if _has_more(path, new)]
    if left:
        folder = folder_of(new)
        disk.make_private(folder.path)
        disk.replace(folder.left_behind, [json.dumps(left).encode()])


def take_left_behind(folder: Folder) -> list[str]:
    """The files left behind for a notebook that the user has not been told of yet."""
    with suppress(OSError, ValueError):  # Mostly there is none.
        paths = json.loads(folder.left_behind.read_bytes())
        folder.left_behind.unlink()
        return [path for path in paths if os.path.exists(path)]
    return []


def _has_more(old: str, new: str) -> bool:
    """Whether `old` holds notes, and `new` is not just a copy of it."""
    with suppress(OSError):
        if filecmp.cmp(old, new, shallow=False):
            return False
    return os.path.isfile(old) and os.path.getsize(old) > 0


def folder_of(notebook: str | Path) -> Folder:
    return Folder(settings.state_folder(Path(os.path.realpath(notebook))))
