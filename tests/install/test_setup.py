"""install, uninstall and doctor."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import SERVER, link, texts

from claude_notebook import book, hosts, settings
from notebook import add_note

GOOD = {"command": SERVER[0], "args": SERVER[1:]}
STORE = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"


@pytest.fixture
def config():
    path = hosts.find("desktop").config
    path.parent.mkdir(parents=True)
    return path


def write(config, entry):
    config.write_text(json.dumps({"mcpServers": {"notebook": entry}}))


@pytest.mark.parametrize(
    ("system", "existing", "folder", "logs"),
    [
        ("darwin", [], "Library/Application Support/Claude", "Library/Logs/Claude"),
        ("linux", [], ".config/Claude", ".config/Claude/logs"),
        ("win32", [], "AppData/Roaming/Claude", "AppData/Roaming/Claude/logs"),
        ("win32", [STORE], f"{STORE}/LocalCache/Roaming/Claude", None),
        (
            "win32",
            [STORE, "AppData/Roaming/Claude/claude_desktop_config.json"],
            "AppData/Roaming/Claude",
            None,
        ),
    ],
)
def test_each_system_s_config_is_found(home, system, existing, folder, logs):
    for path in existing:
        (home / path).mkdir(parents=True)
    host = hosts.find("desktop", system)
    assert host.config == home / folder / "claude_desktop_config.json"
    assert host.log == home / (logs or f"{folder}/logs") / "mcp-server-notebook.log"


def test_linux_follows_xdg_config_home(home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "x"))
    assert hosts.find("desktop", "linux").config.parent == home / "x" / "Claude"


@pytest.mark.parametrize(
    ("client", "path", "key", "extra"),
    [
        ("code", ".claude.json", "mcpServers", {"type": "stdio"}),
        ("cursor", ".cursor/mcp.json", "mcpServers", {}),
        ("vscode", ".vscode/mcp.json", "servers", {"type": "stdio"}),
    ],
)
def test_other_clients_get_their_own_form(run, home, monkeypatch, client, path, key, extra):
    monkeypatch.chdir(home)
    run("install", "--client", client)
    entry = json.loads((home / path).read_bytes())[key]["notebook"]
    assert entry.items() >= extra.items() and Path(entry["command"]).is_absolute()


def test_install_keeps_the_rest_backs_up_and_can_be_repeated_and_removed(run, config, launch, home):
    theirs = {"theme": "é \ud83d", "mcpServers": {"other": {"command": "x"}}}
    config.write_bytes(before := b"\xef\xbb\xbf" + json.dumps(theirs).encode())
    assert "Quit Claude Desktop" in run("install", "--file", home / "mine.txt")
    run("install")
    assert [backup.read_bytes() for backup in config.parent.glob("*.bak")] == [before]
    entry = json.loads(config.read_bytes())["mcpServers"]["notebook"]
    assert os.listdir(settings.private_folder()) == ["settings.json"]  # The trial left nothing.

    launch([entry["command"], *entry["args"]]).call("add_note", text="from the app")
    run("add", "from the terminal")
    run("uninstall")
    assert json.loads(config.read_bytes()) == theirs
    assert texts(home / "mine.txt") == ["from the app", "from the terminal"]
    assert "has no" in run("uninstall")


def test_a_linked_config_stays_a_link(run, config, home):
    (home / "dotfiles.json").write_bytes(b"")
    link(config, home / "dotfiles.json")
    run("install")
    assert config.is_symlink() and b"notebook" in (home / "dotfiles.json").read_bytes()


def test_a_variable_wins_over_a_saved_setting(run, home, monkeypatch):
    run("install", "--file", home / "saved.txt", "--allow", home)
    assert settings.granted_folders() == [home]
    monkeypatch.setenv("NOTEBOOK_FILE", str(home / "variable.txt"))
    monkeypatch.setenv("NOTEBOOK_FOLDERS", "")
    assert book.current().path == home / "variable.txt" and not settings.granted_folders()


def test_a_dry_run_writes_nothing(run, home):
    assert "all-MiniLM" in run("install", "--dry-run", "--semantic")
    assert os.listdir(home) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        ('{"mcpServers": {"a": {}}, "mcpServers": {}}', '"mcpServers" appears twice'),
        ('{"mcpServers": [1]}', "must be an object"),
        ("[]", "must start with {"),
    ],
)
def test_a_config_that_does_not_parse_is_left_alone(run, config, content, cause):
    config.write_text(content)
    for command in ("install", "uninstall", "doctor"):
        assert cause in run(command, status=1)
    assert config.read_text() == content and os.listdir(config.parent) == [config.name]


def test_install_refuses_a_folder_for_a_file_and_a_file_for_a_folder(run, home):
    assert "is a folder" in run("install", "--file", home, status=1)
    assert "must be a folder" in run("install", "--allow", home / "nowhere", status=1)
    assert os.listdir(home) == []


def failures(run):
    return {f["check"]: f["detail"] for f in run("doctor", "--json", status=1) if not f["ok"]}


def test_doctor_passes_a_healthy_setup_and_touches_no_note(run, config, file):
    write(config, GOOD)
    add_note("tea\n05/01/2026 is indented")
    hosts.find("desktop").log.parent.mkdir(parents=True)
    hosts.find("desktop").log.write_text("[error] spawn uv ENOENT\nInitializing server...\n")
    before = file.read_bytes()
    checks = "config entry paths launch notebook encoding dates copies index model log"
    assert [finding["check"] for finding in run("doctor", "--json")] == checks.split()
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("entry", "check", "cause"),
    [
        (None, "entry", 'no "notebook" entry'),
        ({"command": SERVER[0], "args": "notebook.py"}, "entry", "only strings"),
        ({"command": "uv", "args": ["run"]}, "paths", "uv is not an absolute path"),
        ({"command": SERVER[0], "args": ["notebook.py"]}, "paths", "not an absolute path"),
        ({"command": SERVER[0] + "x"}, "paths", "does not exist"),
        (GOOD | {"env": {"NOTEBOOK_FILE": "~/other.txt"}}, "paths", "this terminal uses"),
        ({"command": sys.executable, "args": ["-c", "import nothing"]}, "launch", "No module"),
        ({"command": sys.executable, "args": ["-c", "print('hello')"]}, "launch", "not JSON"),
    ],
)
def test_doctor_names_a_fault_in_the_entry_and_its_fix(run, config, entry, check, cause):
    write(config, entry)
    ((found, detail),) = failures(run).items()
    assert found == check and cause in detail and "`claude-notebook install" in detail


@pytest.mark.parametrize(
    ("name", "data", "check", "cause"),
    [
        ("claude-notebook.txt", "hi".encode("utf-16"), "notebook", "UTF-16"),
        ("claude-notebook.txt", b"{\\rtf1 hi}", "notebook", "Make Plain Text"),
        ("claude-notebook.txt", b"ok\ncaf\xe9\n", "encoding", "line 2"),
        (
            "claude-notebook.txt",
            b"05/01/2026 a\n2026-01-05 b\n2026-02-30 c\nJan 5, 2026",
            "dates",
            "line 1, 3, 4.",
        ),
        ("claude-notebook (Al's conflicted copy 2026-01-05).txt", b"", "copies", "import"),
        ("claude-notebook.sync-conflict-20260105-ABC.txt", b"", "copies", "sync-conflict"),
        ("claude-notebook 2.txt", b"", "copies", "notebook 2.txt"),
        ("claude-notebook-DESKTOP-4F2.txt", b"", "copies", "DESKTOP"),
    ],
)
def test_doctor_names_a_fault_in_the_notebook(run, home, name, data, check, cause):
    (home / name).write_bytes(data)
    found = failures(run)
    assert list(found) == ["config", check] and cause in found[check]
    assert "does not exist" in found["config"]


def test_doctor_names_faults_in_permissions_index_model_and_log(run, file, home, monkeypatch):
    add_note("tea")
    file.chmod(0o444)
    book.current().store.index_folder.write_bytes(b"in the way")
    monkeypatch.setenv("NOTEBOOK_MODEL", str(home / "nowhere"))
    log = hosts.find("desktop").log
    log.parent.mkdir(parents=True)
    log.write_text('[info] Message from client: {"text": "secret"}\n[error] spawn uv ENOENT\n')
    found = failures(run)
    assert "read-only" in found["notebook"] and "Delete that folder" in found["index"]
    assert "install --semantic" in found["model"]
    assert "ENOENT" in found["log"] and "secret" not in found["log"]
