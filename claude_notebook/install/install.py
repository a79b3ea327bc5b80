"""Connects the notebook to a host, or takes it out. Each step yields a line for the user."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .. import settings
from ..errors import NotebookError
from ..storage.folder import folder_of, take_left_behind
from . import choices, extension, places, runtime, semantic, trial
from .config import ENTRY, Config, Entry
from .extension import Extension
from .hosts import Host


class Options(NamedTuple):
    file: str
    semantic: bool
    allow: list[str]
    dry_run: bool


def install(host: Host, options: Options) -> Iterator[str]:
    Config(host)  # If that cannot be read, stop before anything is changed.
    model = (settings.get(settings.MODEL) or semantic.MODEL) if options.semantic else ""
    chosen = choices.from_options(options.file, model, options.allow)
    places.check_on_disk(Path(chosen.get(settings.FILE) or settings.saved_notebook()))
    installed = extension.find(host)
    if installed and installed.enabled:
        yield from _keep_extension(host, installed, chosen, options)
    else:
        yield from _connect(host, chosen, options.dry_run)


def _connect(host: Host, chosen: dict[str, str], dry_run: bool) -> Iterator[str]:
    values = choices.with_saved(chosen)
    if settings.MODEL in values:
        semantic.check_possible()
    python = sys.executable
    if cause := runtime.why_unfit():
        yield f"{cause}, so {host.name} gets a copy of its own, installed as a uv tool."
        python = runtime.install_copy(dry_run)
    command = runtime.server_command(python)
    if dry_run:
        entry = _entry(host, Config(host).entry, command, chosen)
        yield f"Would set in {host.config}:\n{choices.as_text({host.key: {ENTRY: entry}})}"
        yield from _save_settings(chosen, dry_run)
        return

    if settings.MODEL in values:
        yield "Setting up search by meaning ..."
        semantic.set_up(python, values)
    trial.try_out(command, {})
    yield "The server starts, saves and reads."
    yield from _save_entry(host, command, chosen)
    yield from _save_settings(chosen, dry_run)
    if own := _own_notebook(Config(host).entry):
        yield f"But the entry has {host.name} use {own}. Give --file to have one notebook."
    yield f"Next: {host.restart}"
    yield "If the notebook does not show up, quit the app first and run this again."


def _keep_extension(
    host: Host, installed: Extension, chosen: dict[str, str], options: Options
) -> Iterator[str]:
    """With an entry beside the extension, Claude would be offered every tool twice."""
    if options.semantic:
        raise NotebookError(
            f"The extension searches by words only. Remove it in {settings.FORM}, and run this "
            "again. Your notes stay."
        )
    if installed.notebook:
        wanted = chosen.get(settings.FILE, installed.notebook)
        if not settings.is_same_path(wanted, installed.notebook):
            raise NotebookError(
                f"The extension is set to use {installed.notebook}, and would switch back to it. "
                f"Change or clear its folder in {settings.FORM}."
            )
        chosen = chosen | {settings.FILE: installed.notebook}
    yield f"{host.name} has the notebook as an extension, so no second server was added."
    config = Config(host)
    if config.entry is not None:
        yield "Its config has an entry for it too. `claude-notebook uninstall` removes that one."
    if config.has_byte_order_mark and not options.dry_run:
        config.drop_byte_order_mark()
        yield f"Took the byte-order mark out of {host.config}."
    yield from _save_settings(chosen, options.dry_run)


def _entry(host: Host, old: object, command: list[str], chosen: dict[str, str]) -> Entry:
    """Our entry, with whatever else the user had put into the old one."""
    entry: Entry = dict(old) if isinstance(old, dict) and "command" in old else {}
    if host.typed:
        entry["type"] = "stdio"
    entry["command"], *entry["args"] = command
    variables = entry.pop("env", None)
    if isinstance(variables, dict):  # There, an old setting would win over the one just chosen.
        entry["env"] = {name: value for name, value in variables.items() if name not in chosen}
    return entry


def _own_notebook(entry: object) -> str:
    """The file that an entry names by a variable, which wins over the saved one; or ""."""
    match entry:
        case {"env": {settings.FILE: str(path)}}:
            return path
    return ""


def _save_entry(host: Host, command: list[str], chosen: dict[str, str]) -> Iterator[str]:
    config = Config(host)  # Read again: the app may have written to it meanwhile.
    entry = _entry(host, config.entry, command, chosen)
    if config.entry == entry and not config.has_byte_order_mark:
        yield f"{host.config} already has the entry."
        return
    if backup := config.back_up():
        yield f"The config as it was: {backup}"
    config.save(entry)

    saved = Config(host).entry
    if not isinstance(saved, dict) or saved.get("command") != entry["command"]:
        raise NotebookError(f"{host.name} did not put the entry into {host.config}.")
    yield f'{"Replaced" if config.entry else "Added"} the "{ENTRY}" entry in {host.config}.'
    dropped = [name for name, value in entry.items() if value and saved.get(name) != value]
    if dropped:
        yield f"{host.name} did not keep its {', '.join(dropped)}. Copy that from the old config."


def _save_settings(chosen: dict[str, str], dry_run: bool) -> Iterator[str]:
    values = choices.with_saved(chosen)
    if dry_run:
        yield f"Would save in {settings.saved_path()}:\n{choices.as_text(values)}"
        return
    choices.save(chosen)
    yield f"Your notes go to {settings.saved_notebook()}."
    for path in take_left_behind(folder_of(settings.saved_notebook())):
        yield f"Your earlier notes are still in {path}. `claude-notebook import` brings them over."
    if folders := values.get(settings.FOLDERS):
        yield f"Claude may read and write files in: {', '.join(folders.split(os.pathsep))}"


def uninstall(host: Host) -> Iterator[str]:
    config = Config(host)
    if config.entry is None:
        yield f'{host.config} has no "{ENTRY}" entry.'
    else:
        yield f"The config as it was: {config.back_up()}"
        config.save(None)
        if Config(host).entry is not None:
            raise NotebookError(f"{host.name} did not take the entry out of {host.config}.")
        yield f"Removed the entry from {host.config}."
        yield f"Next: {host.restart}"
    if extension.find(host):
        yield f"The extension is still installed. It can be removed in {settings.FORM}."
    yield f"Your notes stay in {_own_notebook(config.entry) or settings.notebook_path()}."
