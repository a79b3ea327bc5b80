"""The programs that `.ci/tools` installs. A test that needs a missing one skips.

OTHER_TOOLS=need makes it fail instead, and OTHER_TOOLS=skip has it skip even if that is there.
"""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT

FOLDER = ROOT / ".tools"
PATH = os.pathsep.join(
    map(
        str,
        [
            FOLDER / "node_modules" / ".bin",
            FOLDER / "conda" / "bin",
            Path(sys.base_prefix, "bin"),  # so that uv need not download a Python
            os.environ.get("PATH", ""),
        ],
    )
)
FOR_UV = {"PATH": PATH, "UV_CACHE_DIR": str(FOLDER / "uv-cache"), "VIRTUAL_ENV": ""}


def missing(name):
    if os.environ.get("OTHER_TOOLS") == "need":
        pytest.fail(f"{name} is missing")
    pytest.skip(f"needs {name}; .ci/tools installs it")


def require(name, found):
    if not found or os.environ.get("OTHER_TOOLS") == "skip":
        missing(name)
    return str(found)


def installed(path):
    """A file under .tools/. Tests that need the network ask for one too."""
    is_usable = os.name == "posix" and (FOLDER / path).exists()  # .ci/tools is not for Windows.
    return require(path, is_usable and FOLDER / path)


def from_npm(name):
    return installed(f"node_modules/.bin/{name}")


def browser():
    return require("Chromium", shutil.which("chromium") or shutil.which("google-chrome"))
