"""The `edit` command: one note in the user's editor. No lock is held while it is open."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from .. import settings
from ..actions import saves
from ..actions.lists import last_number
from ..actions.outcomes import Outcome
from ..disk import disk
from ..errors import NotebookError
from ..text.dates import Filter
from ..text.format import check_encoding
from ..text.strings import decode, encode
from .output import notebook
from .reads import look_up


def edited(name: str) -> Outcome:
    last_change = last_number(notebook())
    note = look_up(name, Filter()).note
    disk.make_private(settings.private_folder())
    handle, path = tempfile.mkstemp(".md", "draft-", settings.private_folder())
    with open(handle, "wb") as file:
        file.write(encode(note.text + "\n"))
    draft = Path(path)
    try:
        _run_editor(draft)
        data = draft.read_bytes()
        check_encoding("The edited note", data)
        outcome = saves.revise(notebook(), note, decode(data).removeprefix("\ufeff"), last_change)
    except NotebookError as error:
        if draft.read_bytes() == encode(note.text + "\n"):
            draft.unlink()
            raise
        raise NotebookError(f"{error} Nothing was saved; what you typed is in {draft}") from None
    draft.unlink()
    return outcome


def _run_editor(draft: Path) -> None:
    usual = "notepad" if sys.platform == "win32" else "nano" if sys.platform == "darwin" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    command = (
        f'{editor} "{draft}"' if sys.platform == "win32" else f"{editor} {shlex.quote(str(draft))}"
    )
    if status := subprocess.run(command, shell=True).returncode:
        raise NotebookError(f"The editor ({editor}) ended with status {status}. Check $EDITOR.")
