"""Reads and changes the notebook's entry in a host's config, keeping all that is not ours."""

import json
import os
import re
import shutil
import time
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from .. import settings
from ..disk import disk
from ..errors import Changed, NotebookError
from ..hosts import Host
from . import runtime

ENTRY = "notebook"  # the name of our entry, which has "command", "args" and maybe more
_SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"]')


class Config:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = Path(os.path.realpath(host.config))
        self._is_toml = host.config.suffix == ".toml"
        self._seen = disk.signature(self._path)
        data = self._path.read_bytes() if self._path.exists() else b""
        encoding = json.detect_encoding(data)
        self.has_byte_order_mark = encoding in ("utf-8-sig", "utf-16", "utf-32")
        try:
            self._text = data.decode(encoding)
            self.entry: Any = self._servers().get(ENTRY)
        except ValueError as error:
            raise NotebookError(self._describe(error)) from None

    def _servers(self) -> dict[str, Any]:
        if self._is_toml:
            content = tomllib.loads(self._text)
        else:
            if not _plain(self._text).strip():
                self._text = f"{self._text}\n{{}}\n".lstrip()
            content = parse_json(self._text, self._host.comments)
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
        fault = f"{self._host.config} is not valid {'TOML' if self._is_toml else 'JSON'} ({cause})"
        return f"{fault}, so it was left alone. Mend that and retry."

    @property
    def own_notebook(self) -> str:
        """The file that the entry names by a variable, which wins over the saved one; or ""."""
        match self.entry:
            case {"env": {settings.FILE: str(path)}}:
                return path
        return ""

    def back_up(self) -> Path | None:
        if not self._path.exists():
            return None
        backup = self._path.with_name(f"{self._path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak")
        while backup.exists():
            backup = backup.with_name(backup.name + ".bak")
        return Path(shutil.copy2(self._path, backup))

    def drop_byte_order_mark(self) -> None:
        self._write(self._text)

    def save(self, entry: dict[str, Any] | None) -> None:
        """Set our entry or, with None, remove it."""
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
            self._write(with_entry(self._text, self._host.key, entry))
        else:
            self._write(without_entry(self._text, self._host.key))

    def _own_commands(self, entry: dict[str, Any] | None) -> list[list[str]]:
        """A host that has a command for this may write its config at any moment, so we use that."""
        program = self._host.program and shutil.which(self._host.program)
        if not program:
            return []
        name = [ENTRY] if self._host.client == "codex" else ["--scope", "user", ENTRY]
        # Claude Code will not replace an entry.
        commands = [] if self.entry is None else [[program, "mcp", "remove", *name]]
        if entry:
            variables = [f"--env={key}={value}" for key, value in entry.get("env", {}).items()]
            words = [*variables, "--", entry["command"], *entry["args"]]
            if self._host.client == "gemini":
                words = [entry["command"], *variables, "--", *entry["args"]]
            # On Windows npm installs batch files, which would take part of a path for a command.
            is_batch_file = program.lower().endswith((".cmd", ".bat"))
            if is_batch_file and _SPECIAL_TO_CMD.search("".join(words)):
                return []
            commands.append([program, "mcp", "add", *name, *words])
        return commands

    def _write(self, text: str) -> None:
        data = text.encode(errors="backslashreplace")  # Half an emoji goes back as its escape.
        try:
            disk.replace(self._path, [data], self._seen)
        except Changed:
            message = f"{self._path} changed meanwhile. Quit the app and retry."
            raise NotebookError(message) from None


# JSON is changed as text, in place, so that its comments and layout stay.
_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_LAST_COMMA = r",(?=\s*[}\]])"
_NAME = re.compile(rf"[\s,]*(?P<name>{_STRING})\s*:\s*")


class _Member(NamedTuple):
    """Where `"name": value` stands in the text."""

    start: int
    value_start: int
    end: int


def parse_json(text: str, comments: bool) -> Any:
    """With `comments`, a comma after the last member is allowed too, as in VS Code."""
    return json.loads(_plain(text) if comments else text, object_pairs_hook=_no_repeats)


def with_entry(text: str, key: str, entry: dict[str, Any]) -> str:
    top = _plain(text).index("{")
    servers = _members(text, top).get(key)
    if servers and text[servers.value_start] == "{":
        return _put(text, servers.value_start, ENTRY, entry, depth=2)
    return _put(text, top, key, {ENTRY: entry}, depth=1)


def without_entry(text: str, key: str) -> str:
    servers = _members(text, _plain(text).index("{"))[key]
    start, _, end = _members(text, servers.value_start)[ENTRY]
    code = _blank(_COMMENT, text)
    before, after = text[:start], text[end:]
    # One comma goes too: the entry's own or, if it has none, that of the member before it.
    if code[end:].lstrip().startswith(","):
        comma = code[end:].index(",")
        after = after[:comma] + after[comma + 1 :]
    elif code[:start].rstrip().endswith(","):
        comma = code[:start].rindex(",")
        before = before[:comma] + before[comma + 1 :]
    if after.startswith(("\r", "\n")):  # Leave no empty line.
        before = before.rstrip()
    return before + after


def _put(text: str, brace: int, name: str, value: object, depth: int) -> str:
    """Set a member of the object that opens at `brace`. A new one goes first."""
    new_line = ("\r\n" if "\r\n" in text else "\n") + "  " * depth
    written = json.dumps(value, indent=2, ensure_ascii=False).replace("\n", new_line)
    members = _members(text, brace)
    if name in members:
        return text[: members[name].value_start] + written + text[members[name].end :]
    ending = "," if members else new_line.removesuffix("  ")
    return f'{text[: brace + 1]}{new_line}"{name}": {written}{ending}{text[brace + 1 :]}'


def _members(text: str, brace: int) -> dict[str, _Member]:
    """The members of the object that opens at `brace`, in a text that parses."""
    plain, end = _plain(text), brace + 1
    members = {}
    while found := _NAME.match(plain, end):
        _, end = json.JSONDecoder().raw_decode(plain, found.end())
        members[json.loads(found["name"])] = _Member(found.start("name"), found.end(), end)
    return members


def _plain(text: str) -> str:
    """Plain JSON, with every value at the place that it has in `text`."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _blank(pattern: str, text: str) -> str:
    """Put spaces over each match outside a string. Line ends stay, for the errors' line numbers."""

    def blanked(match: re.Match[str]) -> str:
        return match["string"] or re.sub(r"[^\n]", " ", match[0])

    return re.sub(f"(?P<string>{_STRING})|{pattern}", blanked, text, flags=re.DOTALL)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A block pasted twice parses, but the app would see only the second."""
    content: dict[str, Any] = {}
    for name, value in pairs:
        if name in content:
            raise ValueError(f'"{name}" appears twice in one object; merge the two')
        content[name] = value
    return content
