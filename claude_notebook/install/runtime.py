"""The Python environment that a host will launch the server from."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from ..errors import NotebookError
from . import places

PACKAGE = "claude-notebook"
CODE = Path(__file__).resolve().parents[2]  # a checkout, or an environment's site-packages


def find_uv() -> str | None:
    return os.environ.get("UV") or shutil.which("uv")


def run(*command: str, what: str) -> str:
    """A command's output. An error says only `what` failed, since arguments may hold secrets."""
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise NotebookError(f"`{what}` failed:\n{(done.stderr or done.stdout).strip()[-800:]}")
    return done.stdout.strip()


def why_unfit() -> str:
    """Why an app could not count on launching this copy of the code, or ""."""
    for path in (CODE, Path(sys.prefix)):
        if folder := places.guarded_folder(path):
            return f"This copy is in {folder}, which macOS keeps apps out of"
    if uv := find_uv():
        cache = Path(run(uv, "cache", "dir", what="uv cache dir"))
        if Path(sys.prefix).resolve().is_relative_to(cache.resolve()):  # as under `uvx`
            return "This copy is in uv's cache, which may be emptied"
    return ""


def install_copy(dry_run: bool) -> str:
    """Install a lasting copy as a uv tool. Returns its Python."""
    uv = find_uv()
    if not uv:
        raise NotebookError("That needs uv. Install it, or move this folder to your home folder.")
    if not dry_run:
        # Left to itself, uv may choose a Python so new that our libraries have no wheels for it.
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        options = ["--force", "--python", version, "--reinstall-package", PACKAGE]
        run(uv, "tool", "install", *options, _source(), what="uv tool install")
    return python_in(Path(run(uv, "tool", "dir", what="uv tool dir"), PACKAGE))


def python_in(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))


def _source() -> str:
    """Where this copy came from. Never the bare name, which could be a stranger's package."""
    record = metadata.distribution(PACKAGE).read_text("direct_url.json")
    if not record:
        raise NotebookError("Cannot tell where this copy came from. Run `uv tool install` on it.")
    origin = json.loads(record)
    url: str = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        url = f"{vcs['vcs']}+{url}" + (f"@{revision}" if revision else "")
    return f"{PACKAGE} @ {url}"


def server_command(python: str = sys.executable) -> list[str]:
    if python == sys.executable and (CODE / "pyproject.toml").is_file():
        return [python, str(CODE / "notebook.py")]
    return [python, "-P", "-m", "claude_notebook_mcp"]  # -P: not from the host's working folder
