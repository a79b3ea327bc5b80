"""Where the notebook is and what is turned on. A variable wins over a saved value."""

import hashlib
import json
import os
import sys
from pathlib import Path

from .errors import NotebookError

FILE, MODEL, FOLDERS = "NOTEBOOK_FILE", "NOTEBOOK_MODEL", "NOTEBOOK_FOLDERS"


def private_folder() -> Path:
    return Path(os.path.expanduser("~/.claude-notebook"))


def saved_path() -> Path:
    return private_folder() / "settings.json"


def saved() -> dict[str, str]:
    path = saved_path()
    try:
        values = json.loads(path.read_bytes())
        if not isinstance(values, dict) or not all(isinstance(v, str) for v in values.values()):
            raise ValueError("expected an object whose values are strings")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise NotebookError(f"Cannot read {path}: {error}. Correct or delete it.") from error
    return values


def get(name: str) -> str:
    return os.environ[name] if name in os.environ else saved().get(name, "")


def notebook_path() -> str:
    """The path as the user gave it, links and all."""
    given = os.environ.get(FILE) or saved().get(FILE) or "~/claude-notebook.txt"
    return os.path.abspath(os.path.expanduser(given))


def granted_folders() -> list[Path]:
    names = filter(None, get(FOLDERS).split(os.pathsep))
    return [Path(os.path.realpath(os.path.expanduser(name))) for name in names]


def state_folder(real_path: Path) -> Path:
    """Where one notebook's lock, history and index live."""
    name = str(real_path)
    if sys.platform in ("darwin", "win32"):
        name = name.lower()  # Two spellings of one file must share one lock.
    return private_folder() / hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
