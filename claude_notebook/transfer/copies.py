"""Copies of the notebook that lie beside it, as a sync service leaves after a conflict.

Each reply looks for them, so this takes a glance at the folder and no more, unless one is new.
"""

import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..disk import disk
from ..errors import NotebookError
from ..storage.notebooks import TERMINAL, Notebook
from ..text.strings import digest, plural, quoted
from .beside import candidates

LARGE = 2**20  # bytes. A server reads a larger copy in the background, and a later reply tells.


@dataclass
class _Folder:
    """What was last seen beside one notebook."""

    signature: str = ""
    candidates: list[Path] = field(default_factory=list)
    examined: set[str] = field(default_factory=set)  # each as its name and signature


_folders: weakref.WeakKeyDictionary[Notebook, _Folder] = weakref.WeakKeyDictionary()


def look(notebook: Notebook) -> None:
    """Have the next reply tell of each copy that would add something, unless one has told of it."""
    folder = _folders.setdefault(notebook, _Folder())
    with suppress(OSError):
        if (signature := disk.signature(notebook.path.parent)) != folder.signature:
            folder.signature = signature if disk.is_settled(notebook.path.parent) else ""
            folder.candidates = candidates(notebook.path)
        for path in folder.candidates:
            if (version := f"{path.name} {disk.signature(path)}") in folder.examined:
                continue
            folder.examined.add(version)
            if disk.size_of(path) > LARGE and notebook.author != TERMINAL:
                threading.Thread(target=_examine, args=(notebook, path, version)).start()
            else:
                _examine(notebook, path, version)


def _examine(notebook: Notebook, path: Path, version: str) -> None:
    mark = f"{notebook.notices.listener} looked at {digest(version).hex()}"
    with suppress(NotebookError, OSError):  # What cannot be read as a notebook is no copy.
        with notebook.transaction() as tx:
            if tx.history.mark(mark):
                return
        if adds := what_it_adds(notebook, path):
            notebook.notices.news.copies.append((path, adds))
        with notebook.transaction() as tx:
            tx.history.set_mark(mark, tx.history.last_number() + 1)


def what_it_adds(notebook: Notebook, path: Path) -> str:
    """Such as `2 notes (first "Call Ann"), and lines for "Shopping"`; "" if it adds nothing, or
    shares no note with the notebook.
    """
    from .importer import preview_of_a_copy  # Loaded when first needed, to keep the launch quick.

    if not (found := preview_of_a_copy(notebook, path)):
        return ""
    parts = []
    if found.added:
        parts.append(f"{plural(len(found.added), 'note')} (first {quoted(found.added[0].text)})")
    if updated := [each.old for each in found.updated if each.old]:
        others = f" and {plural(len(updated) - 1, 'more note')}" if updated[1:] else ""
        parts.append(f"lines for {quoted(updated[0].name)}{others}")
    return ", and ".join(parts)
