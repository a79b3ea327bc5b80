"""Connects the notebook to a host, or takes it out. Each step yields a line for the user."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from .. import settings
from ..disk.folder import folder_of, take_left_behind
from ..errors import NotebookError
from ..hosts import Extension, Host, find_extension
from . import choices, probe, runtime
from .config import ENTRY, Config

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


def install(
    host: Host, file: str, semantic: bool, allow: list[str], dry_run: bool
) -> Iterator[str]:
    config = Config(host)  # If that cannot be read, stop before anything is changed.
    model = (settings.get(settings.MODEL) or DEFAULT_MODEL) if semantic else ""
    chosen = choices.from_options(file, model, allow)
    extension = find_extension(host)
    if not (extension and extension.enabled):
        yield from _connect(host, chosen, dry_run)
        return

    # With an entry beside the extension, Claude would be offered every tool twice.
    _agree_with(extension, chosen, semantic)
    yield f"{host.name} has the notebook as an extension, so no second server was added."
    if config.entry is not None:
        yield "Its config has an entry for it too. `claude-notebook uninstall` removes that one."
    if config.has_byte_order_mark and not dry_run:
        config.drop_byte_order_mark()
        yield f"Took the byte-order mark out of {host.config}."
    yield from _save_settings(chosen, dry_run)


def _agree_with(extension: Extension, chosen: dict[str, str], semantic: bool) -> None:
    """Choose the file that the extension's form names, and refuse what it would not follow."""
    if semantic:
        raise NotebookError(
            f"The extension searches by words only. Remove it in {settings.FORM}, and run this "
            "again. Your notes stay."
        )
    if notebook := choices.notebook_in(extension.folder_field):
        if not settings.is_same_path(chosen.get(settings.FILE, notebook), notebook):
            raise NotebookError(
                f"The extension is set to use {notebook}, and would switch back to it. "
                f"Change or clear its folder in {settings.FORM}."
            )
        chosen[settings.FILE] = notebook


def _connect(host: Host, chosen: dict[str, str], dry_run: bool) -> Iterator[str]:
    values = choices.with_saved(chosen)
    if settings.MODEL in values:
        runtime.check_semantic_possible()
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
        runtime.set_up_semantic(python, values)
    probe.try_out(command, {})
    yield "The server starts, saves and reads."
    yield from _save_entry(host, command, chosen)
    yield from _save_settings(chosen, dry_run)
    if own := Config(host).own_notebook:
        yield f"But the entry has {host.name} use {own}. Give --file to have one notebook."
    yield f"Next: {host.restart} {host.caveat}".strip()
    yield "If the notebook does not show up, quit the app first and run this again."


def _entry(host: Host, old: object, command: list[str], chosen: dict[str, str]) -> dict[str, Any]:
    """Our entry, with whatever else the user had put into the old one."""
    entry = dict(old) if isinstance(old, dict) and "command" in old else {}
    if host.typed:
        entry["type"] = "stdio"
    entry["command"], *entry["args"] = command
    variables = entry.pop("env", None)
    if isinstance(variables, dict):  # There, an old setting would win over the one just chosen.
        entry["env"] = {name: value for name, value in variables.items() if name not in chosen}
    return entry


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
    if find_extension(host):
        yield f"The extension is still installed. It can be removed in {settings.FORM}."
    yield f"Your notes stay in {config.own_notebook or settings.notebook_path()}."
