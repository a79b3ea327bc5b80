"""Erases removed text for good."""

import sqlite3
from typing import NamedTuple

from .. import settings
from ..advice import call
from ..disk import locks
from ..disk.folder import Folder
from ..errors import NoHistory, NotebookError
from ..storage import erasure
from ..storage.history import KEPT_DAYS
from ..storage.notebooks import TIMEOUT, Notebook, retried
from ..text.strings import plural

BOX = '"Let Claude erase removed text for good"'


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


def purge_for_a_chat(notebook: Notebook) -> Purged:
    if not settings.may_erase():
        raise NotebookError(f"Nothing was erased. {how_to_erase()}")
    return purge_all(notebook)


def how_to_erase() -> str:
    """For the reply to a removal."""
    how = call("purge")
    if not settings.may_erase():
        in_the_form = f"the user can tick {BOX} in {settings.FORM}"
        how = settings.advice(terminal="`claude-notebook purge`", extension=in_the_form)
    return f"It can be restored for {KEPT_DAYS} days. To erase it sooner: {how}."


def purge_reply(result: Purged) -> str:
    lines = [
        f"Erased {plural(result.changes, 'change')} and the search index.",
        'Out of reach: what notes still say, also in a "Done" log; copies of the file, backups and '
        "a sync service's versions; and an app's chats and logs.",
    ]
    left = [f"Left the history of another notebook alone: {folder.path}" for folder in result.left]
    return "\n".join(lines + left)
