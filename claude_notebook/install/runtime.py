"""The Python environment that a host launches the server from, and the semantic extra in it."""

import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata, util
from pathlib import Path

from ..errors import NotebookError

PACKAGE = "claude-notebook"
CODE = Path(__file__).resolve().parents[2]  # a checkout, or an environment's site-packages
IS_MACOS = sys.platform == "darwin"
# macOS lets no app into these unasked, and iCloud may hide or evict files in most of them.
_GUARDED = {
    "Downloads": "Downloads",
    "Documents": "Documents",
    "Desktop": "Desktop",
    "Library/Mobile Documents": "iCloud Drive",
    "Library/CloudStorage": "cloud storage",
}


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


# `uv tool install` does not heed a pin.
_OTHER_PYTHON = "run `uv python pin 3.12` or, for a uv tool, `uv tool install --python 3.12 .`"


def guarded_folder(path: str | Path) -> str:
    """The name of the folder that keeps an app from launching what is at this path, or ""."""
    if not IS_MACOS:
        return ""
    # A virtual environment's `python` is a link to somewhere else, but its own folder counts.
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    for folder, name in _GUARDED.items():
        guarded = os.path.realpath(Path.home() / folder)
        if Path(real.casefold()).is_relative_to(guarded.casefold()):
            return name
    return ""


def why_unfit() -> str:
    """Why an app could not count on launching this copy of the code, or ""."""
    for path in (CODE, Path(sys.prefix)):
        if folder := guarded_folder(path):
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


def semantic_obstacle(system: str, processor: str, python: tuple[int, int], macos: int) -> str:
    """Why the semantic extra has no wheels for a computer, or "". `.ci/wheels.py` checks this."""
    is_arm = processor in ("arm64", "aarch64")
    if system == "darwin" and not is_arm:
        return "onnxruntime is not made for Intel Macs"
    if system == "darwin" and macos < 14:
        return "onnxruntime needs macOS 14 or later"
    if python >= (3, 15):
        return f"onnxruntime is not made for Python 3.15 or later; {_OTHER_PYTHON}"
    if system == "win32" and is_arm and python < (3, 12):
        return f"on Windows on ARM, PyYAML needs a later Python; {_OTHER_PYTHON}"
    return ""


def check_semantic_possible() -> None:
    # On Windows, `platform.machine` gives the computer's processor even if Python is emulated.
    built_for = sysconfig.get_platform().removeprefix("win-")
    processor = built_for if sys.platform == "win32" else platform.machine()
    macos = int(platform.mac_ver()[0].split(".")[0] or 0)
    cause = semantic_obstacle(sys.platform, processor, sys.version_info[:2], macos)
    if cause and not util.find_spec("onnxruntime"):
        raise NotebookError(
            f"Search by meaning cannot be installed here: {cause}. Nothing was changed. "
            "Without it, search is by words."
        )


def set_up_semantic(python: str, variables: dict[str, str]) -> None:
    """Install the semantic extra for this Python, then fetch the model and index the notes."""
    if python != sys.executable or not util.find_spec("onnxruntime"):  # A new copy has no extras.
        requirements = metadata.requires(PACKAGE) or []
        needs = [line.split(";")[0].strip() for line in requirements if "semantic" in line]
        uv = find_uv()
        pip = [uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]
        run(*pip, "--only-binary", ":all:", *needs, what="pip install")
    index = [python, "-P", "-m", "claude_notebook.cli", "index"]
    if subprocess.run(index, env=os.environ | variables).returncode:
        raise NotebookError("Search by meaning could not be set up, so nothing was changed.")
