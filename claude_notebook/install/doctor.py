"""Finds out what is wrong, in the order in which things must work."""

import os
import platform
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from .. import settings
from ..errors import NotebookError, explain
from ..hosts import Host
from ..storage import disk
from ..storage.notebook import TERMINAL, current
from ..text import format as notes
from . import runtime
from .config import ENTRY, Config

_DATE_LIKE = re.compile(
    rb"\W{0,3}(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"
    rb"|(\d\d?\.? )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (\d\d?,? )?\d{4})"
)
_LOG_ERROR = re.compile(r"\[error\](?!.*Server disconnected)|Traceback|ENOENT|Error:|^error:")


class Finding(NamedTuple):
    check: str
    ok: bool
    detail: str  # for a failure, with its fix


def examine(host: Host, reinstall: str) -> Iterator[Finding]:
    """`reinstall` is the command that sets this host up."""
    doctor = _Doctor(host, f"Run `{reinstall}`.")
    # Within a chain, each check needs the one before it.
    chains: list[list[Callable[[], str]]] = [
        [doctor.config, doctor.entry, doctor.paths, doctor.launch],
        [doctor.notebook, doctor.encoding],
        [doctor.dates],
        [doctor.copies],
        [doctor.index],
        [doctor.model],
        [doctor.log],
    ]
    failures = set()
    for chain in chains:
        for check in chain:
            try:
                yield Finding(check.__name__, True, check())
            except (NotebookError, OSError) as error:
                detail = str(error)
                if isinstance(error, OSError):
                    detail = f"{error.filename}: {explain(error)}."
                if detail not in failures:  # One cause is reported once.
                    yield Finding(check.__name__, False, detail)
                failures.add(detail)
                break


class _Doctor:
    """Each check returns what it found, or raises with the fault and its fix."""

    def __init__(self, host: Host, reinstall: str) -> None:
        self._host = host
        self._reinstall = reinstall
        self._entry: Any = None

    def config(self) -> str:
        if not self._host.config.exists():
            raise NotebookError(f"{self._host.config} does not exist. {self._reinstall}")
        self._entry = Config(self._host).entry
        return f"{self._host.config} is valid JSON"

    def entry(self) -> str:
        if not isinstance(self._entry, dict):
            raise NotebookError(f'"{self._host.key}" has no "{ENTRY}" entry. {self._reinstall}')
        match {"args": [], "env": {}} | self._entry:
            case {"command": str(command), "args": list(arguments), "env": dict(variables)} if all(
                isinstance(value, str) for value in [*arguments, *variables.values()]
            ):
                self._command, self._variables = [command, *arguments], variables
                return " ".join(self._command)
        raise NotebookError(f"command, args and env must hold only strings. {self._reinstall}")

    def paths(self) -> str:
        program, *arguments = self._command
        folders = [b for a, b in pairwise(arguments) if a == "--directory"]
        scripts = [os.path.join(*folders[:1], a) for a in arguments if a.endswith(".py")]
        for path in (program, *folders, *scripts):
            if not os.path.isabs(path):
                raise NotebookError(
                    f"{path} is not an absolute path, and the app has neither your PATH nor your "
                    f"working folder. {self._reinstall}"
                )
            if not os.path.exists(path):
                raise NotebookError(f"{path} does not exist. {self._reinstall}")
        theirs = os.path.expanduser(self._variables.get(settings.FILE) or settings.notebook_path())
        if not os.path.isabs(theirs) or os.path.realpath(theirs) != os.path.realpath(
            settings.notebook_path()
        ):
            raise NotebookError(
                f"The app uses {theirs}, but this terminal uses {settings.notebook_path()}. "
                f"{self._reinstall[:-2]} --file PATH` with the one that you want."
            )
        return "all are absolute and exist"

    def launch(self) -> str:
        try:
            runtime.try_out(self._command, self._variables)
        except NotebookError as error:
            raise NotebookError(f"{error} {self._reinstall}") from error
        return "the server starts in a minimal environment, and saves, reads and searches"

    def notebook(self) -> str:
        notebook = current(TERMINAL)
        disk.check_writable(notebook.path)
        folder = next(parent for parent in notebook.path.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise NotebookError(f"Cannot create files in {folder}. Check its permissions.")
        with notebook.transaction():
            size = disk.size_of(notebook.path)
        return f"{notebook.path} can be written ({size:,} bytes)"

    def _bytes(self) -> bytes:
        return current(TERMINAL).path.read_bytes() if current(TERMINAL).path.exists() else b""

    def encoding(self) -> str:
        if bad := notes.broken_lines(self._bytes()):
            raise NotebookError(
                f"Not UTF-8: {_lines(bad)}. Retype the odd characters there, and save as UTF-8."
            )
        return "UTF-8"

    def dates(self) -> str:
        lines = enumerate(self._bytes().replace(notes.BOM, b"").splitlines())
        missed = [
            number
            for number, line in lines
            if _DATE_LIKE.match(line)
            and not line.startswith((b" ", b"\t", b"- ", b"* "))
            and not notes.read(line).date
        ]
        if missed:
            raise NotebookError(
                f"Not read as a date: {_lines(missed)}. The text is kept, but undated. Write the "
                "date as 2026-01-05 and a space, or indent the line to join it to the note above."
            )
        return "every line that starts like a date is read as one"

    def copies(self) -> str:
        path = current(TERMINAL).path
        computer = re.escape(platform.node().split(".")[0])
        marks = rf".*conflict.*| \(\d+\)| \d\d?|-({computer}|DESKTOP-|LAPTOP-|.*MacBook).*"
        copy = re.compile(
            rf"{re.escape(path.stem)}({marks}){re.escape(path.suffix)}", re.IGNORECASE
        )
        if found := sorted(str(p) for p in path.parent.glob("*") if copy.fullmatch(p.name)):
            raise NotebookError(
                f"A sync service left conflicted copies: {', '.join(found)}. Run "
                "`claude-notebook import` on each to get the notes only it has, then delete it."
            )
        return "no conflicted copies beside the notebook"

    def index(self) -> str:
        notebook = current(TERMINAL)
        notebook.index_words(lambda done, total: None)
        return "up to date"

    def model(self) -> str:
        if not (name := settings.get(settings.MODEL)):
            return "none set; search is by words"
        from ..search.meaning import describe

        try:
            from ..search.model import Model

            Model(name, download=False)
        except Exception as error:
            raise NotebookError(
                f"{describe(error)}. {self._reinstall[:-2]} --semantic`."
            ) from error
        return f"{name} loads"

    def log(self) -> str:
        log = self._host.log
        if not log or not log.exists():
            return f"none from {self._host.name}" + (f" yet. {self._host.restart}" if log else "")
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - 20_000, 0))
            last_launch = file.read().decode(errors="replace").split("Initializing server")[-1]
        # The host logs whole messages, notes and all, and this output may be pasted in public.
        lines = [
            x[:300]
            for x in last_launch.splitlines()
            if '"jsonrpc"' not in x and "Message from" not in x
        ]
        if not any(map(_LOG_ERROR.search, lines)):
            return f"no error since the last launch in {log}"
        advice = f"Mend any fault above. Then: {self._host.restart}"
        raise NotebookError(
            "\n".join([f"The last launch in {log} had errors:", *lines[-8:], advice])
        )


def _lines(indexes: list[int]) -> str:
    shown = ", ".join(str(index + 1) for index in indexes[:10])
    return f"line {shown}" + (f" and {len(indexes) - 10} more" if len(indexes) > 10 else "")
