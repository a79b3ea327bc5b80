"""The Python environment that a host will launch the server from."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path

from .. import settings
from ..errors import NotebookError
from ..storage import disk
from .probe import Probe

PACKAGE = "claude-notebook"
PATIENCE = 60  # seconds, as a host allows


def _uv() -> str | None:
    return os.environ.get("UV") or shutil.which("uv")


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise NotebookError(f"`{' '.join(command)}` failed:\n{done.stderr.strip()[-800:]}")
    return done.stdout.strip()


def is_fleeting() -> bool:
    """Whether we run from uv's cache, as under `uvx`. Cleaning the cache would break the entry."""
    uv = _uv()
    return bool(
        uv and Path(sys.prefix).resolve().is_relative_to(Path(_run(uv, "cache", "dir")).resolve())
    )


def lasting_python(create: bool) -> str:
    """This Python or, if it is fleeting, that of a copy installed as a uv tool."""
    if not (is_fleeting() and (uv := _uv())):
        return sys.executable
    if create:
        _run(uv, "tool", "install", "--force", "--reinstall-package", PACKAGE, _source())
    python = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    return str(Path(_run(uv, "tool", "dir"), PACKAGE, python))


def _source() -> str:
    """Where this copy came from. Never the bare name, which could be a stranger's package."""
    if not (record := metadata.distribution(PACKAGE).read_text("direct_url.json")):
        raise NotebookError("Cannot tell where this copy came from. Run `uv tool install` on it.")
    origin = json.loads(record)
    url: str = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}" + (f"@{revision}" if revision else "")
    return f"{PACKAGE} @ {url}"


def server_command(python: str = sys.executable) -> list[str]:
    checkout = Path(__file__).resolve().parents[2]
    if python == sys.executable and (checkout / "pyproject.toml").is_file():
        return [python, str(checkout / "notebook.py")]
    return [python, "-P", "-m", "claude_notebook_mcp"]  # -P: not from the host's working folder


def add_meaning(python: str, variables: Mapping[str, str]) -> None:
    """Install the semantic extra, then fetch the model and index the notes with it."""
    check = [python, "-c", "import importlib.util as u; exit(not u.find_spec('onnxruntime'))"]
    if subprocess.run(check).returncode:
        lines = metadata.requires(PACKAGE) or []
        needs = [line.split(";")[0].strip() for line in lines if "semantic" in line]
        uv = _uv()
        _run(
            *([uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]),
            *needs,
        )
    index = [python, "-P", "-m", "claude_notebook.cli", "index"]
    if subprocess.run(index, env={**os.environ, **variables}).returncode:
        raise NotebookError("Search by meaning could not be set up, so nothing was changed.")


def try_out(command: Sequence[str], variables: Mapping[str, str]) -> None:
    """Launch an entry as a host would, and save and read a note in a scratch notebook."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(os.path.realpath(folder), "scratch.txt")
        try:
            given = {**variables, settings.FILE: str(scratch), settings.MODEL: ""}
            with Probe(command, given) as server:
                watchdog = threading.Timer(PATIENCE, server.kill)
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
