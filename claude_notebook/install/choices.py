"""Turns what the user chose, by options or in the extension's form, into saved settings."""

import json
import os
from contextlib import suppress
from pathlib import Path

from .. import settings
from ..disk import disk, locks
from ..disk.folder import note_left_behind
from ..errors import EVICTED, NotebookError
from ..settings import absolute

_DATALESS_ON_MACOS = 0x40000000  # SF_DATALESS
_IN_THE_CLOUD_ON_WINDOWS = 0x400000  # FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS


def from_options(file: str, model: str, allow: list[str]) -> dict[str, str]:
    """The settings that options or variables give, with absolute paths."""
    names = (settings.FILE, settings.MODEL, settings.FOLDERS)
    chosen = {name: os.environ[name] for name in names if name in os.environ}
    in_variable = chosen.pop(settings.FILE, "")
    if file or in_variable:
        path = chosen[settings.FILE] = absolute(file or in_variable)
        if os.path.isdir(path):
            example = Path(path, "notes.txt")
            raise NotebookError(f"{path} is a folder. Name a file, such as {example}.")
    if model := model or chosen.get(settings.MODEL, ""):
        chosen[settings.MODEL] = absolute(model) if os.path.isdir(absolute(model)) else model
    if allow or settings.FOLDERS in chosen:
        given = allow or chosen[settings.FOLDERS].split(os.pathsep)
        folders = [absolute(folder) for folder in given if folder]
        for folder in folders:
            if not os.path.isdir(folder) or os.pathsep in folder:
                raise NotebookError(f"{folder} must be a folder, with no {os.pathsep} in its name.")
        chosen[settings.FOLDERS] = os.pathsep.join(folders)
    check_on_disk(Path(chosen.get(settings.FILE) or settings.saved_notebook()))
    return chosen


def check_on_disk(path: Path) -> None:
    """Refuse a file of which only a placeholder is left, which an app may be unable to fetch."""
    try:
        is_evicted = is_in_the_cloud(os.stat(path))
    except FileNotFoundError:
        is_evicted = disk.is_only_in_icloud(path)
    if is_evicted:
        raise NotebookError(f"Cannot use {path}: {EVICTED}.")


def is_in_the_cloud(found: os.stat_result) -> bool:
    on_macos = getattr(found, "st_flags", 0) & _DATALESS_ON_MACOS
    on_windows = getattr(found, "st_file_attributes", 0) & _IN_THE_CLOUD_ON_WINDOWS
    return bool(on_macos or on_windows)


def apply_form(extension: Path, folder: str, granted: list[str]) -> None:
    """Set this process up as the extension's form says. A blank field changes nothing."""
    os.chdir(Path.home())  # We were started in the extension's folder, where no path may lead.
    os.environ[settings.EXTENSION] = str(extension)
    os.environ[settings.MODEL] = ""  # The extension comes without the libraries for a model.

    # A grant is not saved, so that clearing the field takes it back.
    granted = [name for name in granted if _is_filled(name)]
    if granted:
        # Split at a separator in its name, a folder would grant another.
        usable = [absolute(name) for name in granted if os.pathsep not in name]
        os.environ[settings.FOLDERS] = os.pathsep.join(usable)

    if notebook := notebook_in(folder):
        os.environ[settings.FILE] = notebook
        with suppress(NotebookError, OSError):  # The launch must go on; each call says the cause.
            save({settings.FILE: settings.notebook_path()})  # for the terminal and other apps


def _is_filled(field: str) -> bool:
    """Claude Desktop passes a field that was left blank as "" or as its placeholder."""
    return bool(field.strip()) and not field.startswith("${user_config.")


def notebook_in(field: str) -> str:
    """The notebook in the form's folder, or "". The saved one counts, whatever its name."""
    if not _is_filled(field):
        return ""
    folder = absolute(field.strip())
    with suppress(NotebookError):
        if settings.is_same_path(os.path.dirname(settings.saved_notebook()), folder):
            return settings.saved_notebook()
    return os.path.join(folder, settings.FILE_NAME)


def with_saved(chosen: dict[str, str]) -> dict[str, str]:
    """All the settings, once these are saved. An empty value turns its setting off."""
    return {name: value for name, value in (settings.saved() | chosen).items() if value}


def save(chosen: dict[str, str]) -> None:
    """Save settings. If that leaves notes behind in another file, the next reply will say so."""
    # Claude Desktop starts two copies of a server at once.
    with locks.locked(settings.private_folder() / "settings.lock", 10):
        values = with_saved(chosen)
        if values == settings.saved():
            return
        old = settings.saved_notebook()
        note_left_behind(old, chosen.get(settings.FILE, old))
        disk.replace(settings.saved_path(), [as_text(values).encode(errors="backslashreplace")])


def as_text(content: object) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
