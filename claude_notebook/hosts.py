"""The apps that launch MCP servers, and where each keeps its config."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

NAMES = ("desktop", "code", "cursor", "vscode")


class Host(NamedTuple):
    name: str
    config: Path
    restart: str
    key: str = "mcpServers"
    typed: bool = False  # whether an entry says `"type": "stdio"`
    log: Path | None = None


def find(client: str, system: str = sys.platform) -> Host:
    home = Path.home()
    if client == "code":
        config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
        return Host("Claude Code", config, "Start a new Claude Code session.", typed=True)
    if client == "cursor":
        return Host("Cursor", home / ".cursor" / "mcp.json", "Quit Cursor and open it again.")
    if client == "vscode":
        restart = "Open this folder in VS Code and run 'MCP: List Servers' to start it."
        return Host("VS Code", Path.cwd() / ".vscode" / "mcp.json", restart, "servers", typed=True)
    config = _desktop_config(home, system)
    logs = home / "Library" / "Logs" / "Claude" if system == "darwin" else config.parent / "logs"
    how = {"darwin": "Cmd+Q", "win32": "right-click its icon by the clock"}.get(system, "its menu")
    restart = f"Quit Claude Desktop fully ({how}; closing the window is not enough) and reopen it."
    return Host("Claude Desktop", config, restart, log=logs / "mcp-server-notebook.log")


def _desktop_config(home: Path, system: str) -> Path:
    name = Path("Claude", "claude_desktop_config.json")
    if system == "darwin":
        return home / "Library" / "Application Support" / name
    if system != "win32":
        return Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / name
    usual = Path(os.environ.get("APPDATA") or home / "AppData" / "Roaming") / name
    local = Path(os.environ.get("LOCALAPPDATA") or home / "AppData" / "Local")
    package = local / "Packages" / "Claude_pzs8sxrjxfjjc"
    store = package / "LocalCache" / "Roaming" / name
    # The Store build reads the usual file until it has its own, which would then hide that one.
    return store if store.exists() or (package.exists() and not usual.exists()) else usual
