"""Remembers the files that still hold notes after another notebook was chosen, to say so once."""

import filecmp
import json
import os
from contextlib import suppress
from pathlib import Path

from .. import settings
from . import disk
from .folder import Folder


def record(old: str, new: str) -> None:
    """The user has chosen the notebook `new` in place of `old`."""
    if settings.is_same_path(old, new):
        return
    earlier = [*take(folder_of(old)), old]  # They may have moved twice with no reply between.
    left = [path for path in earlier if _has_more(path, new)]
    if left:
        folder = folder_of(new)
        disk.make_private(folder.path)
        disk.replace(folder.left_behind, [json.dumps(left).encode()])


def take(folder: Folder) -> list[str]:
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


def folder_of(notebook: str) -> Folder:
    return Folder(settings.state_folder(Path(os.path.realpath(notebook))))
