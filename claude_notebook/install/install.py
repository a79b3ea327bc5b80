"""Adds the notebook to a host's config, or takes it out."""

import os
from pathlib import Path

from .. import settings
from ..cli.output import say
from ..errors import NotebookError
from ..hosts import Host
from ..storage import disk
from . import runtime
from .config import ENTRY, Config, as_bytes

MODEL = "Xenova/all-MiniLM-L6-v2"


def install(host: Host, file: str, semantic: bool, allow: list[str], dry_run: bool) -> None:
    old = Config(host).entry
    chosen = _chosen(file, semantic, allow)
    values = {name: value for name, value in (settings.saved() | chosen).items() if value}
    if runtime.is_fleeting() and not dry_run:
        say("Installing claude-notebook as a uv tool, so that it outlasts uv's cache ...")
    python = runtime.lasting_python(create=not dry_run)
    command, *arguments = runtime.server_command(python)
    entry = dict(old) if isinstance(old, dict) and "command" in old else {}
    entry |= {"type": "stdio"} if host.typed else {}
    entry |= {"command": command, "args": arguments}
    if isinstance(variables := entry.get("env"), dict):  # There they would win over the new ones.
        entry["env"] = {name: value for name, value in variables.items() if name not in chosen}
    if dry_run:
        say(f"Would set in {host.config}:\n{as_bytes({host.key: {ENTRY: entry}}).decode()}")
        say(f"Would save in {settings.saved_path()}:\n{as_bytes(values).decode()}")
        return

    if settings.MODEL in values:
        say("Setting up search by meaning ...")
        runtime.add_meaning(python, values)
    runtime.try_out([command, *arguments], {})
    say("The server starts, saves and reads.")
    disk.make_private(settings.private_folder())
    disk.replace(settings.saved_path(), [as_bytes(values)])
    config = Config(host)  # Read again: the app may have written to it meanwhile.
    if config.entry == entry:
        say(f"{host.config} already has the entry.")
    else:
        backup = config.save(entry)
        say(f'{"Replaced" if old else "Added"} the "{ENTRY}" entry in {host.config}.')
        if backup:
            say(f"The config as it was: {backup}")
    say(f"Your notes go to {settings.notebook_path()}.")
    if folders := values.get(settings.FOLDERS):
        say(f"Claude may read and write files in: {', '.join(folders.split(os.pathsep))}")
    say(f"Next: {host.restart}")
    say("If the notebook does not show up, quit the app first and run this again.")


def _chosen(file: str, semantic: bool, allow: list[str]) -> dict[str, str]:
    """The settings that options or variables give, with absolute paths."""
    names = (settings.FILE, settings.MODEL, settings.FOLDERS)
    chosen = {name: os.environ[name] for name in names if name in os.environ}
    if file := file or chosen.pop(settings.FILE, ""):
        chosen[settings.FILE] = _absolute(file)
        if os.path.isdir(chosen[settings.FILE]):
            raise NotebookError(
                f"{file} is a folder. Name a file, such as {Path(file, 'notes.txt')}."
            )
    if semantic:
        chosen[settings.MODEL] = settings.get(settings.MODEL) or MODEL
    if (model := chosen.get(settings.MODEL)) and os.path.isdir(_absolute(model)):
        chosen[settings.MODEL] = _absolute(model)
    if allow or settings.FOLDERS in chosen:
        given = allow or chosen[settings.FOLDERS].split(os.pathsep)
        folders = [_absolute(folder) for folder in given if folder]
        for folder in folders:
            if not os.path.isdir(folder) or os.pathsep in folder:
                raise NotebookError(f"{folder} must be a folder, with no {os.pathsep} in its name.")
        chosen[settings.FOLDERS] = os.pathsep.join(folders)
    return chosen


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def uninstall(host: Host) -> None:
    config = Config(host)
    if config.entry is None:
        say(f'{host.config} has no "{ENTRY}" entry.')
    else:
        say(f"Removed the entry from {host.config}. The config as it was: {config.save(None)}")
        say(f"Next: {host.restart}")
    say(f"Your notes stay in {settings.notebook_path()}.")
