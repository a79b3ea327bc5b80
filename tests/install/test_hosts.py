"""Where each app keeps its config and its log."""

import pytest

from claude_notebook import hosts

STORE = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"
USUAL = "AppData/Roaming/Claude"


@pytest.mark.parametrize(
    ("system", "existing", "folder", "logs"),
    [
        ("darwin", [], "Library/Application Support/Claude", "Library/Logs/Claude"),
        ("linux", [], ".config/Claude", ".config/Claude/logs"),
        ("win32", [], USUAL, "AppData/Local/Claude/Logs"),
        ("win32", [], USUAL, f"{USUAL}/logs"),
        ("win32", [STORE], f"{STORE}/LocalCache/Roaming/Claude", "AppData/Local/Claude/Logs"),
        (
            "win32",
            [STORE, f"{USUAL}/claude_desktop_config.json"],
            USUAL,
            f"{STORE}/LocalCache/Roaming/Claude/logs",
        ),
    ],
)
def test_desktop_s_config_and_logs_are_found(home, system, existing, folder, logs):
    for path in existing:
        (home / path).mkdir(parents=True)
    host = hosts.find("desktop", system)
    assert host.config == home / folder / "claude_desktop_config.json"
    assert home / logs in host.log_folders


@pytest.mark.parametrize(
    ("system", "folder"),
    [("darwin", "Library/Application Support"), ("linux", ".config"), ("win32", "AppData/Roaming")],
)
def test_vs_code_s_config_is_the_user_s_and_not_a_folder_s(home, system, folder):
    assert hosts.find("vscode", system).config == home / folder / "Code" / "User" / "mcp.json"


@pytest.mark.parametrize(
    ("client", "variable", "path"),
    [
        ("desktop", "XDG_CONFIG_HOME", "Claude/claude_desktop_config.json"),
        ("code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_host_s_own_variable_is_followed(home, monkeypatch, client, variable, path):
    monkeypatch.setenv(variable, str(home / "elsewhere"))
    assert hosts.find(client, "linux").config == home / "elsewhere" / path
