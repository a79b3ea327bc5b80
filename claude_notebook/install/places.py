"""Folders that an app is kept out of, and files that a cloud service has taken off the disk."""

import os
import sys
from pathlib import Path

from ..errors import EVICTED, NotebookError
from ..storage import disk

# macOS lets no app into these unasked, and iCloud may hide or evict files in most of them.
_GUARDED = {
    "Downloads": "Downloads",
    "Documents": "Documents",
    "Desktop": "Desktop",
    "Library/Mobile Documents": "iCloud Drive",
    "Library/CloudStorage": "cloud storage",
}
_DATALESS_ON_MACOS = 0x40000000  # SF_DATALESS
_IN_THE_CLOUD_ON_WINDOWS = 0x400000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS


def is_macos() -> bool:
    return sys.platform == "darwin"


def guarded_folder(path: str | Path) -> str:
    """The name of the folder that keeps an app from launching what is at this path, or ""."""
    if not is_macos():
        return ""
    # A virtual environment's `python` is a link to somewhere else, but its own folder counts.
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    for folder, name in _GUARDED.items():
        guarded = os.path.realpath(Path.home() / folder)
        if Path(real.casefold()).is_relative_to(guarded.casefold()):
            return name
    return ""


def check_on_disk(path: Path) -> None:
    """Refuse a file of which only a placeholder is left, which an app may be unable to fetch."""
    try:
        is_evicted = is_in_the_cloud(os.stat(path))
    except FileNotFoundError:
        is_evicted = disk.is_only_in_icloud(path)
    if is_evicted:
        raise NotebookError(f"Cannot use {path}: {EVICTED}.")


def is_in_the_cloud(found: os.stat_result) -> bool:
    on_macos = getattr(found, "st_flags", 0) & _DATALESS_ON_MACOS
    on_windows = getattr(found, "st_file_attributes", 0) & _IN_THE_CLOUD_ON_WINDOWS
    return bool(on_macos or on_windows)
