"""Finds out what is wrong, in the order in which things must work.

Each check returns what it found, or raises with the fault and its fix.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .. import settings
from ..disk import disk
from ..errors import NotebookError, explain
from ..hosts import Host, find_extension
from ..search import searches
from ..storage.notebooks import TERMINAL, Notebook, current
from ..storage.transaction import TOO_LARGE
from ..text import format
from ..text.note import MAX_SIZE
from ..transfer.beside import candidates
from ..transfer.copies import what_it_adds
from . import choices, probe, runtime
from .config import ENTRY, Config

_LOG_ERROR = re.compile(r"\[error\](?!.*Server disconnected)|Traceback|ENOENT|Error:|^error:")
_LOG_NAME = "mcp-server-[Nn]otebook.log"  # after the entry, or the extension's display name
_DATE_LIKE = re.compile(
    rb"\W{0,3}(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"
    rb"|(\d\d?\.? )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (\d\d?,? )?\d{4})"
)


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str  # for a failure, with its fix


def examine(host: Host) -> Iterator[Finding]:
    # Within a chain, each check needs the one before it.
    chains: list[list[Callable[[Host], str]]] = [
        [config, entry, paths, launch],
        [notebook, encoding],
    ]
    chains += [[check] for check in (dates, copies, index, model, log)]
    faults = set()
    for chain in chains:
        try:
            for check in chain:
                yield Finding(check.__name__, True, check(host))
        except (NotebookError, OSError) as error:
            fault = str(error)
            if isinstance(error, OSError):
                fault = f"{error.filename}: {explain(error)}."
            if fault not in faults:  # One cause is reported once.
                yield Finding(check.__name__, False, fault)
            faults.add(fault)


class _Launcher(NamedTuple):
    """How an app starts the server: by its entry, or as the extension."""

    description: str
    command: list[str]
    variables: dict[str, str]
    notebook: str  # or "" for the saved one
    fix: str  # for when it does not start


def _launcher(host: Host) -> _Launcher:
    found, extension = Config(host), find_extension(host)
    if extension and found.entry is None:
        if not extension.enabled:
            raise NotebookError(f"The extension is turned off. Turn it on in {settings.FORM}.")
        folder, notebook = extension.folder, choices.notebook_in(extension.folder_field)
        command = [runtime.python_in(folder / ".venv"), str(folder / "start.py")]
        fix = "Remove the extension, and install it again while online."
        return _Launcher(f"the extension in {folder}", command, {}, notebook, fix)
    if extension and extension.enabled:
        raise NotebookError(
            "The notebook is there twice, as an extension and in the config. Run "
            "`claude-notebook uninstall` to keep just the extension."
        )
    fix = f"Run {_install(host)}."
    if not isinstance(found.entry, dict):
        raise NotebookError(f'"{host.key}" has no "{ENTRY}" entry. {fix}')
    match {"args": [], "env": {}} | found.entry:
        case {"command": str(program), "args": list(arguments), "env": dict(variables)}:
            command = [program, *arguments]
            if all(isinstance(value, str) for value in [*command, *variables.values()]):
                return _Launcher(" ".join(command), command, variables, found.own_notebook, fix)
    raise NotebookError(f"command, args and env must hold only strings. {fix}")


def _install(host: Host, options: str = "") -> str:
    client = "" if host.client == "desktop" else f" --client {host.client}"
    return f"`claude-notebook install{client}{options}`"


def config(host: Host) -> str:
    if not host.config.exists():
        if find_extension(host):
            return "none, and the extension needs none"
        raise NotebookError(f"{host.config} does not exist. Run {_install(host)}.")
    if Config(host).has_byte_order_mark and host.client == "desktop":
        raise NotebookError(
            f"{host.config} starts with a byte-order mark, so {host.name} rejects it and may "
            f"overwrite it. Run {_install(host)}."
        )
    return f"{host.config} is valid"


def entry(host: Host) -> str:
    return _launcher(host).description


def paths(host: Host) -> str:
    launcher = _launcher(host)
    program, *arguments = launcher.command
    folders = [value for option, value in pairwise(arguments) if option == "--directory"]
    scripts = [os.path.join(*folders[:1], name) for name in arguments if name.endswith(".py")]
    for path in (program, *folders, *scripts):
        if not os.path.isabs(path):
            raise NotebookError(
                f"{path} is not an absolute path, and the app has neither your PATH nor your "
                f"working folder. {launcher.fix}"
            )
        if not os.path.exists(path):
            raise NotebookError(f"{path} does not exist. {launcher.fix}")
        if folder := runtime.guarded_folder(path):
            raise NotebookError(
                f"{path} is in {folder}. macOS keeps apps out of there, and iCloud may hide its "
                f"files. {launcher.fix} That gives the app a copy elsewhere."
            )
    ours = settings.notebook_path()
    theirs = os.path.expanduser(launcher.notebook or settings.saved_notebook())
    if not (os.path.isabs(theirs) and settings.is_same_path(theirs, ours)):
        fix = f"Run {_install(host, ' --file PATH')} with the one that you want."
        raise NotebookError(f"The app uses {theirs}, but this terminal uses {ours}. {fix}")
    return "all are absolute and exist"


def launch(host: Host) -> str:
    launcher = _launcher(host)
    try:
        probe.try_out(launcher.command, launcher.variables)
    except NotebookError as error:
        raise NotebookError(f"{error} {launcher.fix}") from error
    return "the server starts in a minimal environment, and saves, reads and searches"


def notebook(_: Host) -> str:
    current(TERMINAL).check_link()
    path = current(TERMINAL).path
    choices.check_on_disk(path)
    disk.check_writable(path)
    folder = next(parent for parent in path.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise NotebookError(f"Cannot create files in {folder}. Check its permissions.")
    with current(TERMINAL).transaction():  # This needs the history, too.
        return f"{path} can be written ({disk.size_of(path):,} bytes)"


def encoding(_: Host) -> str:
    if broken := format.broken_lines(_content()):
        raise NotebookError(
            f"Not UTF-8: {_lines(broken)}. Retype the odd characters there, and save as UTF-8."
        )
    return "UTF-8"


def dates(_: Host) -> str:
    lines = _content().replace(format.BOM, b"").splitlines()
    missed = [index for index, line in enumerate(lines) if _is_unread_date(line)]
    if missed:
        raise NotebookError(
            f"Not read as a date: {_lines(missed)}. The text is kept, but undated. Write the "
            "date as 2026-01-05 and a space, or indent the line to join it to the note above."
        )
    return "every line that starts like a date is read as one"


def _is_unread_date(line: bytes) -> bool:
    if line.startswith((b" ", b"\t", b"- ", b"* ")) or not _DATE_LIKE.match(line):
        return False
    return not next(format.parse(line)).date


def copies(_: Host) -> str:
    notebook = current(TERMINAL)
    found = [str(path) for path in candidates(notebook.path) if _has_more(notebook, path)]
    if found:
        raise NotebookError(
            "These are copies with text that the notebook lacks, as a sync service leaves: "
            f"{', '.join(found)}. Run `claude-notebook import` on each, then delete it."
        )
    return "no conflicted copies beside the notebook"


def _has_more(notebook: Notebook, path: Path) -> bool:
    with suppress(NotebookError):  # It is no text.
        return bool(what_it_adds(notebook, path))
    return False


def index(_: Host) -> str:
    searches.index_words(current(TERMINAL), lambda done, total: None)
    return "up to date"


def model(host: Host) -> str:
    if not (name := settings.get(settings.MODEL)):
        return "none set; search is by words"
    from ..search.meaning.embedder import describe

    try:
        from ..search.meaning.model import Model

        Model(name, download=False)
    except Exception as error:
        raise NotebookError(f"{describe(error)}. Run {_install(host, ' --semantic')}.") from error
    return f"{name} loads"


def log(host: Host) -> str:
    if not host.log_folders:
        return f"none from {host.name}"
    logs = [path for folder in host.log_folders for path in folder.glob(_LOG_NAME)]
    if not logs:
        return f"none from {host.name} yet. {host.restart}"
    newest = max(logs, key=os.path.getmtime)
    lines = _last_launch(newest)
    if any(map(_LOG_ERROR.search, lines)):
        fault = f"The last launch in {newest} had errors:"
        fix = f"Mend any fault above. Then: {host.restart}"
        raise NotebookError("\n".join([fault, *lines[-8:], fix]))
    return f"no error since the last launch in {newest}"


def _last_launch(log: Path) -> list[str]:
    with log.open("rb") as file:
        file.seek(max(log.stat().st_size - 20_000, 0))
        if file.tell():
            file.readline()  # The end of a cut line may be a note's text.
        text = file.read().decode(errors="replace")
    lines = text.split("\n")
    # The host logs whole messages, notes and all, and our output may be pasted in public.
    lines = [line for line in lines if '"jsonrpc"' not in line and "Message from" not in line]
    starts = [number for number, line in enumerate(lines) if "Initializing server" in line]
    return [line[:300].rstrip() for line in lines[max(starts, default=0) :] if line.strip()]


def _content() -> bytes:
    path = current(TERMINAL).path
    choices.check_on_disk(path)
    return disk.read_plain(path, MAX_SIZE, TOO_LARGE) if path.exists() else b""


def _lines(indexes: list[int]) -> str:
    shown = ", ".join(str(index + 1) for index in indexes[:10])
    return f"line {shown}" + (f" and {len(indexes) - 10} more" if len(indexes) > 10 else "")
