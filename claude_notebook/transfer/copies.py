"""Tells a sync service's conflicted copy of the notebook by its name."""

import platform
import re
from pathlib import Path, PurePosixPath

# What is added to the name: " (conflicted copy)", " 2", " (1)", or by OneDrive a computer's name
_MARK = re.compile(r"(?i).*conflict.*| \d\d?| ?\(\d+\)|-(DESKTOP|LAPTOP|.*MacBook|.*-PC\b).*")


def is_copy_of(name: str, notebook: Path) -> bool:
    other = PurePosixPath(name)
    if other.suffix.lower() != notebook.suffix.lower() or not other.stem.startswith(notebook.stem):
        return False
    mark = other.stem.removeprefix(notebook.stem)
    this_computer, _, _ = platform.node().lower().partition(".")
    by_this_computer = re.fullmatch(rf"-{re.escape(this_computer)}(-\d+)?", mark.lower())
    return bool(_MARK.fullmatch(mark) or by_this_computer)
