"""The checks of `doctor` on how an app starts the server."""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

from .. import settings
from ..errors import NotebookError
from . import extension, places, trial
from .config import ENTRY, Config
from .hosts import Host

_LOG_ERROR = re.compile(r"\[error\](?!.*Server disconnected)|Traceback|ENOENT|Error:|^error:")
_LOG_NAME = "mcp-server-[Nn]otebook.log"  # after the entry, or the extension's display name


class HostChecks:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._install = "claude-notebook install"
        if host.client != "desktop":
            self._install += f" --client {host.client}"
        self._fix = f"Run `{self._install}`."
        self._extension = extension.find(host)
        # What the earlier checks found, for the later ones:
        self._entry: Any = None
        self._command: list[str] = []
        self._variables: dict[str, str] = {}
        self._their_notebook = ""

    def config(self) -> str:
        path = self._host.config
        if not path.exists():
            if self._extension:
                return "none, and the extension needs none"
            raise NotebookError(f"{path} does not exist. {self._fix}")
        config = Config(self._host)
        self._entry = config.entry
        if config.has_byte_order_mark and self._host.client == "desktop":
            raise NotebookError(
                f"{path} starts with a byte-order mark, so {self._host.name} rejects it and may "
                f"overwrite it. {self._fix}"
            )
        return f"{path} is valid"

    def entry(self) -> str:
        if self._extension and (self._extension.enabled or self._entry is None):
            return self._use_extension(self._extension)
        if not isinstance(self._entry, dict):
            raise NotebookError(f'"{self._host.key}" has no "{ENTRY}" entry. {self._fix}')
        match {"args": [], "env": {}} | self._entry:
            case {"command": str(program), "args": list(arguments), "env": dict(variables)}:
                if all(isinstance(value, str) for value in [*arguments, *variables.values()]):
                    self._command, self._variables = [program, *arguments], variables
                    self._their_notebook = variables.get(settings.FILE, "")
                    return " ".join(self._command)
        raise NotebookError(f"command, args and env must hold only strings. {self._fix}")

    def _use_extension(self, installed: extension.Extension) -> str:
        if not installed.enabled:
            raise NotebookError(f"The extension is turned off. Turn it on in {settings.FORM}.")
        if self._entry is not None:
            raise NotebookError(
                "The notebook is there twice, as an extension and in the config. Run "
                "`claude-notebook uninstall` to keep just the extension."
            )
        self._command, self._their_notebook = installed.command, installed.notebook
        self._fix = "Remove the extension, and install it again while online."
        return f"the extension in {installed.folder}"

    def paths(self) -> str:
        program, *arguments = self._command
        folders = [value for option, value in pairwise(arguments) if option == "--directory"]
        start = folders[0] if folders else ""
        scripts = [os.path.join(start, name) for name in arguments if name.endswith(".py")]
        for path in (program, *folders, *scripts):
            self._check_path(path)
        ours = settings.notebook_path()
        theirs = os.path.expanduser(self._their_notebook or settings.saved_notebook())
        if not (os.path.isabs(theirs) and settings.is_same_path(theirs, ours)):
            raise NotebookError(
                f"The app uses {theirs}, but this terminal uses {ours}. "
                f"Run `{self._install} --file PATH` with the one that you want."
            )
        return "all are absolute and exist"

    def _check_path(self, path: str) -> None:
        if not os.path.isabs(path):
            raise NotebookError(
                f"{path} is not an absolute path, and the app has neither your PATH nor your "
                f"working folder. {self._fix}"
            )
        if not os.path.exists(path):
            raise NotebookError(f"{path} does not exist. {self._fix}")
        if folder := places.guarded_folder(path):
            raise NotebookError(
                f"{path} is in {folder}. macOS keeps apps out of there, and iCloud may hide its "
                f"files. {self._fix} That gives the app a copy elsewhere."
            )

    def launch(self) -> str:
        try:
            trial.try_out(self._command, self._variables)
        except NotebookError as error:
            raise NotebookError(f"{error} {self._fix}") from error
        return "the server starts in a minimal environment, and saves, reads and searches"

    def model(self) -> str:
        if not (name := settings.get(settings.MODEL)):
            return "none set; search is by words"
        from ..search.meaning import describe

        try:
            from ..search.model import Model

            Model(name, download=False)
        except Exception as error:
            raise NotebookError(f"{describe(error)}. Run `{self._install} --semantic`.") from error
        return f"{name} loads"

    def log(self) -> str:
        if not self._host.log_folders:
            return f"none from {self._host.name}"
        logs = [path for folder in self._host.log_folders for path in folder.glob(_LOG_NAME)]
        if not logs:
            return f"none from {self._host.name} yet. {self._host.restart}"
        log = max(logs, key=os.path.getmtime)
        lines = _last_launch(log)
        if not any(map(_LOG_ERROR.search, lines)):
            return f"no error since the last launch in {log}"
        advice = f"Mend any fault above. Then: {self._host.restart}"
        raise NotebookError(
            "\n".join([f"The last launch in {log} had errors:", *lines[-8:], advice])
        )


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
