"""Reads and changes the notebook's entry in a host's config, keeping all that is not ours."""

import codecs
import json
import os
import re
import shutil
import time
import tomllib
from pathlib import Path
from typing import Any

from ..errors import Changed, NotebookError
from ..storage import disk
from . import jsonc, runtime
from .hosts import Host

ENTRY = "notebook"
Entry = dict[str, Any]  # "command", "args", and whatever else the host or the user put there

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"]')


class Config:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = Path(os.path.realpath(host.config))
        self._is_toml = host.config.suffix == ".toml"
        self._seen = disk.signature(self._path)
        data = self._path.read_bytes() if self._path.exists() else b""
        self.has_byte_order_mark = data.startswith(_MARKS)
        try:
            self._text = data.decode(json.detect_encoding(data))
            self.entry: Any = self._servers().get(ENTRY)
        except ValueError as error:
            raise NotebookError(self._describe(error)) from None

    def _servers(self) -> dict[str, Any]:
        if self._is_toml:
            content = tomllib.loads(self._text)
        else:
            if jsonc.is_blank(self._text):
                self._text = f"{self._text}\n{{}}\n".lstrip()
            content = jsonc.parse(self._text, self._host.comments)
        if not isinstance(content, dict):
            raise ValueError("it must start with { and end with }")
        servers = content.get(self._host.key) or {}
        if not isinstance(servers, dict):
            raise ValueError(f'"{self._host.key}" must be an object in {{ }}')
        return servers

    def _describe(self, error: ValueError) -> str:
        cause = str(error)
        if isinstance(error, json.JSONDecodeError):
            cause = f"line {error.lineno}, column {error.colno}: {error.msg}"
            cause += "; often a missing or extra comma, or a single \\ in a path"
            cause += "" if self._host.comments else "; comments are not allowed"
        kind = "TOML" if self._is_toml else "JSON"
        return (
            f"{self._host.config} is not valid {kind} ({cause}), so it was left alone. "
            "Mend that and retry."
        )

    def back_up(self) -> Path | None:
        if not self._path.exists():
            return None
        backup = self._path.with_name(f"{self._path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak")
        while backup.exists():
            backup = backup.with_name(backup.name + ".bak")
        shutil.copy2(self._path, backup)
        return backup

    def drop_byte_order_mark(self) -> None:
        self._write(self._text)

    def save(self, entry: Entry | None) -> None:
        """Set our entry or, with None, remove it.

        A host that has a command for this writes its config at any moment, so that command is used.
        """
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if commands := self._own_commands(entry):
            if self.has_byte_order_mark:  # The host may be unable to read it, and start afresh.
                self.drop_byte_order_mark()
            for command in commands:
                runtime.run(*command, what=f"{self._host.program} mcp")
        elif self._is_toml:
            raise NotebookError(
                f"The `{self._host.program}` command was not found, or cannot take this path. "
                f"Install it and retry, or change [{self._host.key}.{ENTRY}] in {self._path} by "
                "hand; `install --dry-run` shows the entry."
            )
        elif entry:
            self._write(jsonc.put(self._text, self._host.key, ENTRY, entry))
        else:
            self._write(jsonc.remove(self._text, self._host.key, ENTRY))

    def _own_commands(self, entry: Entry | None) -> list[list[str]]:
        """What has the host itself make the change; nothing, if it cannot."""
        program = shutil.which(self._host.program) if self._host.program else None
        if not program:
            return []
        scope = [] if self._host.client == "codex" else ["--scope", "user"]
        commands = []
        if self.entry is not None:  # Claude Code will not replace an entry.
            commands.append([program, "mcp", "remove", *scope, ENTRY])
        if entry:
            words = self._words(entry)
            # On Windows npm installs batch files, which would take part of a path for a command.
            is_batch_file = program.lower().endswith((".cmd", ".bat"))
            if is_batch_file and _SPECIAL_TO_CMD.search("".join(words)):
                return []
            commands.append([program, "mcp", "add", *scope, ENTRY, *words])
        return commands

    def _words(self, entry: Entry) -> list[str]:
        """An entry as the arguments of `mcp add NAME`."""
        variables = [f"--env={name}={value}" for name, value in entry.get("env", {}).items()]
        if self._host.client == "gemini":
            return [entry["command"], *variables, "--", *entry["args"]]
        return [*variables, "--", entry["command"], *entry["args"]]

    def _write(self, text: str) -> None:
        data = text.encode(errors="backslashreplace")  # Half an emoji goes back as its escape.
        try:
            disk.replace(self._path, [data], self._seen)
        except Changed:
            raise NotebookError(
                f"{self._path} changed meanwhile. Quit the app and retry."
            ) from None
