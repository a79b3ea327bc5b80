"""Sets up search by meaning, where its libraries can be had."""

import os
import platform
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from importlib import metadata, util
from typing import NamedTuple

from ..errors import NotebookError
from . import runtime

MODEL = "Xenova/all-MiniLM-L6-v2"


class Computer(NamedTuple):
    system: str  # as `sys.platform`
    processor: str
    python: tuple[int, int]
    macos: int  # its major version


def obstacle(computer: Computer) -> str:
    """Why the semantic extra has no wheels for a computer, or "". `.ci/wheels.py` checks this."""
    system, processor, python, macos = computer
    is_arm = processor in ("arm64", "aarch64")
    if system == "darwin" and not is_arm:
        return "onnxruntime is not made for Intel Macs"
    if system == "darwin" and macos < 14:
        return "onnxruntime needs macOS 14 or later"
    if python >= (3, 15):
        return "onnxruntime is not made for Python 3.15 or later; run `uv python pin 3.12`"
    if system == "win32" and is_arm and python < (3, 12):
        return "on Windows on ARM, PyYAML needs a later Python; run `uv python pin 3.12`"
    return ""


def this_computer() -> Computer:
    # On Windows, `platform.machine` gives the computer's processor even if Python is emulated.
    built_for = sysconfig.get_platform().removeprefix("win-")
    processor = built_for if sys.platform == "win32" else platform.machine()
    macos = int(platform.mac_ver()[0].split(".")[0] or 0)
    python = (sys.version_info.major, sys.version_info.minor)
    return Computer(sys.platform, processor, python, macos)


def check_possible() -> None:
    cause = obstacle(this_computer())
    if cause and not util.find_spec("onnxruntime"):
        raise NotebookError(
            f"Search by meaning cannot be installed here: {cause}. Nothing was changed. "
            "Without it, search is by words."
        )


def set_up(python: str, variables: Mapping[str, str]) -> None:
    """Install the semantic extra for this Python, then fetch the model and index the notes."""
    check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('onnxruntime'))"
    if subprocess.run([python, "-c", check]).returncode:
        requirements = metadata.requires(runtime.PACKAGE) or []
        needs = [line.split(";")[0].strip() for line in requirements if "semantic" in line]
        uv = runtime.find_uv()
        pip = [uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]
        runtime.run(*pip, "--only-binary", ":all:", *needs, what="pip install")
    index = [python, "-P", "-m", "claude_notebook.cli", "index"]
    if subprocess.run(index, env={**os.environ, **variables}).returncode:
        raise NotebookError("Search by meaning could not be set up, so nothing was changed.")
