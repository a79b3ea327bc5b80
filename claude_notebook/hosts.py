"""The apps that launch MCP servers, and where each keeps its config, logs and extensions."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

NAMES = ("desktop", "code", "codex", "gemini", "cursor", "vscode")
UNTRUSTED_FOLDER = (
    "Gemini CLI starts no server in a folder that it does not trust. "
    'Choose "Trust folder" when it asks, or later with /permissions.'
)
SHORT_WAIT = (
    "Codex waits only about a second for a server, and then takes its turn without it. To have it "
    "wait, put `mcp_optional_startup_grace_ms = 10000` on the first line of its config.toml."
)


class Host(NamedTuple):
    client: str  # one of NAMES
    name: str
    config: Path
    restart: str  # what makes it notice a new server
    key: str = "mcpServers"  # the part of its config that lists the servers
    typed: bool = False  # whether an entry says `"type": "stdio"`
    comments: bool = False  # whether its JSON may hold comments
    program: str = ""  # its own command, if that can add and remove servers
    log_folders: tuple[Path, ...] = ()
    caveat: str = ""  # what else may keep it from starting the server, and the remedy


class Extension(NamedTuple):
    """Our bundle, once Claude Desktop has installed it."""

    folder: Path
    enabled: bool
    folder_field: str  # what its form has for the notebook's folder


def find(client: str, system: str = sys.platform) -> Host:
    home = Path.home()
    match client:
        case "code":
            config = _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
            restart = "Start a new Claude Code session."
            return Host(client, "Claude Code", config, restart, typed=True, program="claude")
        case "codex":
            config = _folder("CODEX_HOME", home / ".codex") / "config.toml"
            restart = "Start Codex again."
            host = Host(client, "Codex", config, restart, key="mcp_servers", program="codex")
            return host._replace(caveat=SHORT_WAIT)
        case "gemini":
            config = _folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json"
            host = Host(client, "Gemini CLI", config, "Start Gemini CLI again.", comments=True)
            return host._replace(program="gemini", caveat=UNTRUSTED_FOLDER)
        case "cursor":
            config = home / ".cursor" / "mcp.json"
            return Host(client, "Cursor", config, "Quit Cursor and open it again.")
        case "vscode":
            config = _app_data(system) / "Code" / "User" / "mcp.json"
            restart = "In VS Code, run 'MCP: List Servers' and start the notebook."
            return Host(client, "VS Code", config, restart, "servers", typed=True, comments=True)
    assert client == "desktop"
    return _desktop(system)


def _desktop(system: str) -> Host:
    config = _app_data(system) / "Claude" / "claude_desktop_config.json"
    logs = [config.parent / "logs"]
    how = "its menu"
    if system == "darwin":
        logs = [Path.home() / "Library" / "Logs" / "Claude"]
        how = "Cmd+Q"
    elif system == "win32":
        local = _folder("LOCALAPPDATA", Path.home() / "AppData" / "Local")
        package = local / "Packages" / "Claude_pzs8sxrjxfjjc"
        in_store = package / "LocalCache" / "Roaming" / "Claude" / config.name
        # The Store build reads the usual file until it has its own, which would then hide that one.
        if in_store.exists() or (package.exists() and not config.exists()):
            config = in_store
        logs += [local / "Claude" / "Logs", in_store.parent / "logs"]
        how = "right-click its icon by the clock"
    restart = f"Quit Claude Desktop fully ({how}; closing the window is not enough) and reopen it."
    return Host("desktop", "Claude Desktop", config, restart, log_folders=tuple(logs))


def find_extension(host: Host) -> Extension | None:
    if host.client != "desktop":
        return None
    # The Store build may keep extensions in its own folder while it reads the usual config.
    for data in (host.config.parent, *(logs.parent for logs in host.log_folders)):
        for manifest in sorted(data.glob("Claude Extensions/*/manifest.json")):
            if _read(manifest).get("name") == "claude-notebook":
                state = _read(data / "Claude Extensions Settings" / f"{manifest.parent.name}.json")
                field = (state.get("userConfig") or {}).get("folder") or ""
                return Extension(manifest.parent, state.get("isEnabled", True), str(field))
    return None


def _read(path: Path) -> dict[str, Any]:
    """A JSON object, or an empty one: a fault in another extension is not ours to report."""
    with suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _app_data(system: str) -> Path:
    """The folder in which this system's apps keep their settings."""
    if system == "darwin":
        return Path.home() / "Library" / "Application Support"
    if system == "win32":
        return _folder("APPDATA", Path.home() / "AppData" / "Roaming")
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)
