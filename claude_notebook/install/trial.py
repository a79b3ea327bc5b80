"""Launches a server as a host would, and saves and reads a note in a scratch notebook."""

import os
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import settings
from ..errors import NotebookError
from ..storage import disk
from .probe import Probe

TIMEOUT = 60  # seconds, as a host allows


def try_out(command: Sequence[str], variables: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(os.path.realpath(folder), "scratch.txt")
        try:
            given = {**variables, settings.FILE: str(scratch), settings.MODEL: ""}
            with Probe(command, given) as server:
                watchdog = threading.Timer(TIMEOUT, server.kill)
                watchdog.start()
                try:
                    _save_and_read(server, scratch)
                finally:
                    watchdog.cancel()
        except OSError as error:
            raise NotebookError(f"Cannot start {command[0]}: {error.strerror}.") from error
        finally:
            disk.remove_folder(settings.state_folder(scratch))


def _save_and_read(server: Probe, scratch: Path) -> None:
    # Another notebook server would ignore the scratch path, and write to real notes.
    if not {"browse_notes", "undo"} <= {tool["name"] for tool in server.start()}:
        raise NotebookError("The entry starts some other server.")
    server.call("add_note", text="Trial ☃")
    replies = server.call("read_note"), server.call("search_notes", query="trial")
    if not (all("Trial ☃" in reply for reply in replies) and scratch.exists()):
        raise NotebookError("The server did not give back the note that it saved.")
