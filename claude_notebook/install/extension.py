"""The bundle, once Claude Desktop has installed it as an extension."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from . import choices, runtime
from .hosts import Host


class Extension(NamedTuple):
    folder: Path
    enabled: bool
    notebook: str  # the file that its form leads to, or "" if that field is blank

    @property
    def command(self) -> list[str]:
        """What launches it with a blank form, once Claude Desktop has fetched its libraries."""
        return [runtime.python_in(self.folder / ".venv"), str(self.folder / "start.py")]


def find(host: Host) -> Extension | None:
    if host.client != "desktop":
        return None
    # The Store build may keep extensions in its own folder while it reads the usual config.
    for data in (host.config.parent, *(logs.parent for logs in host.log_folders)):
        for manifest in sorted(data.glob("Claude Extensions/*/manifest.json")):
            if _read(manifest).get("name") != runtime.PACKAGE:
                continue
            state = _read(data / "Claude Extensions Settings" / f"{manifest.parent.name}.json")
            folder = str((state.get("userConfig") or {}).get("folder") or "")
            notebook = choices.notebook_in(folder) if choices.is_filled(folder) else ""
            return Extension(manifest.parent, state.get("isEnabled", True), notebook)
    return None


def _read(path: Path) -> dict[str, Any]:
    """A JSON object, or an empty one: a fault in another extension is not ours to report."""
    with suppress(OSError, ValueError):
        content = json.loads(path.read_bytes())
        if isinstance(content, dict):
            return content
    return {}
