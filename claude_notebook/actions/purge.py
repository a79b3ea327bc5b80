"""Erases removed text for good."""

import sqlite3
from typing import NamedTuple

from .. import settings
from ..disk import locks
from ..disk.folder import Folder
from ..errors import NoHistory, NotebookError
from ..storage import erasure
from ..storage.notebooks import TIMEOUT, Notebook, retried


class Purged(NamedTuple):
    changes: int
    left: list[Folder]  # the histories of other notebooks


@retried
def purge_all(notebook: Notebook) -> Purged:
    """Erase the history and the index, and those kept for any path that the notebook had before."""
    with locks.locked(notebook.folder.index_lock, TIMEOUT), notebook.transaction() as tx:
        if notebook.notices.has_losses:
            raise NotebookError(
                "Nothing was erased, since the history has the only copy of what was just lost. "
                "Bring that back if you want it, then purge again."
            )
        ids = erasure.known_ids(tx.db)
        erased = erasure.purge(tx.db, notebook.folder)
    left = []
    for history in sorted(settings.private_folder().glob("*/history.db")):
        folder = Folder(history.parent)
        if folder.path == notebook.folder.path:
            continue
        try:
            count = erasure.purge_if_moved(folder, ids, TIMEOUT)
        except (sqlite3.Error, NoHistory):  # It is damaged, or of a newer format.
            count = None
        if count is None:
            left.append(folder)
        erased += count or 0
    return Purged(erased, left)
