"""Where the notebook is and what is turned on. A variable wins over a saved value."""

import functools
import hashlib
import json
import os
import sys
from pathlib import Path

from .errors import NotebookError

FILE, MODEL, FOLDERS = "NOTEBOOK_FILE", "NOTEBOOK_MODEL", "NOTEBOOK_FOLDERS"
ERASE = "NOTEBOOK_ERASE"  # It is never saved, so that unticking the form's box takes it back.
FILE_NAME = "claude-notebook.txt"
EXTENSION = "NOTEBOOK_EXTENSION"  # set by the bundle as it starts, to the folder that it runs from
FORM = "Claude Desktop's Settings > Extensions > Notebook"


_PRIVATE = "~/.claude-notebook"
_path = functools.lru_cache(maxsize=4)(Path)  # Making one is slow, and every call needs these.


def private_folder() -> Path:
    return _path(os.path.expanduser(_PRIVATE))


def saved_path() -> Path:
    return _path(os.path.expanduser(f"{_PRIVATE}/settings.json"))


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
    path = absolute(os.environ[FILE]) if os.environ.get(FILE) else saved_notebook()
    if in_extension() and is_within(path, os.environ[EXTENSION]):
        raise NotebookError(
            "The notebook cannot be kept in the extension's own folder, which an update erases. "
            f"Choose another folder in {FORM}."
        )
    return path


def saved_notebook() -> str:
    """The notebook's path where no variable names another."""
    return absolute(saved().get(FILE) or f"~/{FILE_NAME}")


def in_extension() -> bool:
    return EXTENSION in os.environ


def advice(*, terminal: str, extension: str) -> str:
    """What a reply tells the user to do. The extension comes without the terminal command."""
    return extension if in_extension() else terminal


def may_erase() -> bool:
    """Claude Desktop gives a box as "true" or "false", or a blank one as its placeholder."""
    return os.environ.get(ERASE) in ("1", "true")


def granted_folders() -> list[Path]:
    names = filter(None, get(FOLDERS).split(os.pathsep))
    return [Path(os.path.realpath(os.path.expanduser(name))) for name in names]


def state_folder(real_path: Path) -> Path:
    """Where one notebook's lock, history and index live."""
    name = os.fsencode(_one_spelling(str(real_path)))  # Two spellings must share one lock.
    return private_folder() / hashlib.sha256(name).hexdigest()[:16]


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def is_same_path(one: str, other: str) -> bool:
    return _resolved(one) == _resolved(other)


def is_within(path: str, folder: str) -> bool:
    return _resolved(path).is_relative_to(_resolved(folder))


def _resolved(path: str) -> Path:
    return Path(_one_spelling(os.path.realpath(path)))


def _one_spelling(path: str) -> str:
    return path.lower() if sys.platform in ("darwin", "win32") else path
