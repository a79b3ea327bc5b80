"""Reads and writes a host's JSON config, keeping all that is not ours."""

import json
import os
import shutil
import time
from pathlib import Path
from typing import Any

from ..errors import Changed, NotebookError
from ..hosts import Host
from ..storage import disk
from ..text.format import BOM

ENTRY = "notebook"


class Config:
    def __init__(self, host: Host) -> None:
        self.path = Path(os.path.realpath(host.config))
        self._key = host.key
        self._seen = disk.signature(self.path)
        data = self.path.read_bytes() if self.path.exists() else b""
        data = data if data.removeprefix(BOM).strip() else b"{}"
        try:
            self._content = json.loads(data, object_pairs_hook=_no_repeats)
            if not isinstance(self._content, dict):
                raise ValueError("it must start with { and end with }")
            if not isinstance(self._content.get(host.key) or {}, dict):
                raise ValueError(f'"{host.key}" must be an object in {{ }}')
        except ValueError as error:
            cause = str(error)
            if isinstance(error, json.JSONDecodeError):
                cause = f"line {error.lineno}, column {error.colno}: {error.msg}"
            raise NotebookError(
                f"{host.config} is not valid JSON ({cause}), so it was left alone. Mend that "
                "(often a missing or extra comma, a comment, or a single \\ in a path) and retry."
            ) from None

    @property
    def entry(self) -> Any:
        return (self._content.get(self._key) or {}).get(ENTRY)

    def save(self, entry: dict[str, Any] | None) -> Path | None:
        """Set or remove our entry. Returns the backup, if there was a file to back up."""
        servers = self._content[self._key] = self._content.get(self._key) or {}
        if entry:
            servers[ENTRY] = entry
        else:
            del servers[ENTRY]
        backup = None
        if self.path.exists():
            backup = self.path.with_name(f"{self.path.name}.{time.strftime('%Y%m%d-%H%M%S')}.bak")
            while backup.exists():
                backup = backup.with_name(backup.name + ".bak")
            shutil.copy2(self.path, backup)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            disk.replace(self.path, [as_bytes(self._content)], self._seen)
        except Changed:
            raise NotebookError(f"{self.path} changed meanwhile. Quit the app and retry.") from None
        return backup


def as_bytes(content: object) -> bytes:
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")  # Half an emoji goes back as the escape it was.


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A block pasted twice parses, but rewriting it would lose the first."""
    content: dict[str, Any] = {}
    for name, value in pairs:
        if name in content:
            raise ValueError(f'"{name}" appears twice in one object; merge the two')
        content[name] = value
    return content
