"""install and uninstall."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import other_tools
import pytest
from support import ROOT, link, posix_only, texts

from claude_notebook import hosts, settings
from claude_notebook.install import installer, probe, runtime
from claude_notebook.install.config import Config
from claude_notebook.view import requests as view

pytestmark = pytest.mark.usefixtures("small_server")


def entry_of(client):
    return Config(hosts.find(client)).entry


def prepared(client, text):
    path = hosts.find(client).config
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("client", "key", "extra"),
    [
        ("code", "mcpServers", {"type": "stdio"}),
        ("cursor", "mcpServers", {}),
        ("gemini", "mcpServers", {}),
        ("vscode", "servers", {"type": "stdio"}),
    ],
)
def test_without_its_command_a_host_s_config_is_written_in_its_form(run, client, key, extra):
    run("install", "--client", client)
    entry = json.loads(hosts.find(client).config.read_bytes())[key]["notebook"]
    assert entry.items() >= extra.items() and Path(entry["command"]).is_absolute()


def test_install_says_that_gemini_cli_needs_a_trusted_folder(run):
    said = run("install", "--client", "gemini")
    assert "starts no server in a folder that it does not trust" in said and "/permissions" in said
    assert "trust" not in run("install", "--client", "cursor").replace(os.environ["HOME"], "")


def test_without_its_command_codex_s_config_is_left_alone(run, home):
    path = prepared("codex", 'model = "x"\n')
    said = run("install", "--client", "codex", "--file", home / "mine.txt", status=1)
    assert "`codex` command was not found" in said
    assert path.read_text() == 'model = "x"\n' and not settings.saved()


def test_install_keeps_the_rest_backs_up_and_can_be_repeated_and_removed(
    run, config, launch, home, monkeypatch
):
    monkeypatch.setattr(runtime, "CODE", ROOT)  # the real server
    theirs = {"theme": "é \ud83d", "mcpServers": {"other": {"command": "x"}}}
    before = json.dumps(theirs).encode()
    config.write_bytes(before)
    assert "Quit Claude Desktop" in run("install", "--file", home / "mine.txt")
    assert "already has" in run("install")
    assert [backup.read_bytes() for backup in config.parent.glob("*.bak")] == [before]
    assert not any(path.is_dir() for path in settings.private_folder().iterdir())  # of the trial

    entry = entry_of("desktop")
    launch([entry["command"], *entry["args"]]).call("add_note", text="from the app")
    run("add", "from the terminal")
    run("uninstall")
    assert json.loads(config.read_bytes()) == theirs
    assert texts(home / "mine.txt") == ["from the app", "from the terminal"]
    assert "has no" in run("uninstall")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_found_and_taken_out(run, failures, config, encoding):
    run("install")
    plain = config.read_bytes()
    config.write_bytes(plain.decode().encode(encoding))
    assert "byte-order mark" in failures()["config"]
    run("install")
    assert config.read_bytes() == plain


def test_comments_in_vs_code_s_config_are_no_error_and_stay(run):
    text = (
        '// mine\r\n{\r\n\t"servers": {\r\n\t\t"other": {"url": "http://x"}, /* too */\r\n\t},\r\n}'
    )
    path = prepared("vscode", text)
    run("install", "--client", "vscode")
    run("doctor", "--client", "vscode")
    run("uninstall", "--client", "vscode")
    assert path.read_bytes() == text.encode()


def test_a_config_of_nothing_but_a_comment_takes_the_entry(run):
    path = prepared("vscode", "// none yet")
    run("install", "--client", "vscode")
    assert entry_of("vscode") and path.read_text().startswith("// none yet\n{")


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
    assert settings.notebook_path() == str(home / "variable.txt")
    assert not settings.granted_folders()


def test_choosing_another_file_says_where_the_notes_are(run, home, file):
    run("add", "tea")
    assert f"still in {file}" in run("install", "--file", home / "new.txt")


def test_an_entry_that_names_its_own_notebook_is_pointed_out(run, config):
    entry = {"command": "x", "env": {"NOTEBOOK_FILE": "~/theirs.txt"}}
    config.write_text(json.dumps({"mcpServers": {"notebook": entry}}))
    assert "use ~/theirs.txt" in run("install")
    assert "stay in ~/theirs.txt" in run("uninstall")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [('"undo"', '"other"', "some other server"), ("(text, ", "('lost', ", "did not give back")],
)
def test_a_server_that_fails_the_trial_gets_no_entry(run, config, small_server, old, new, said):
    small_server.write_text(small_server.read_text().replace(old, new))
    assert said in run("install", status=1) and not config.exists()


def test_a_server_that_hangs_is_given_up(run, config, small_server, monkeypatch):
    small_server.write_text("import sys; sys.stdin.read()")
    monkeypatch.setattr(probe, "TIMEOUT", 0.1)
    assert "without answering" in run("install", status=1) and not config.exists()


def test_a_dry_run_writes_nothing(run, home, monkeypatch):
    monkeypatch.setattr(runtime, "semantic_obstacle", lambda *computer: "")
    assert installer.DEFAULT_MODEL in run("install", "--dry-run", "--semantic")
    assert os.listdir(home) == []


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("desktop", '{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        ("desktop", "{} // Desktop takes no comments", "line 1, column 4"),
        ("desktop", '{"mcpServers": {"a": {}}, "mcpServers": {}}', '"mcpServers" appears twice'),
        ("desktop", '{"mcpServers": [1]}', "must be an object"),
        ("desktop", "[]", "must start with {"),
        ("vscode", '/* a\nb */ {\n  "a": 1\n  "b": 2\n}', "line 4, column 3"),
        ("codex", "a = 1\nb\n", "line 2"),
    ],
)
def test_a_config_that_does_not_parse_is_left_alone(run, client, content, cause):
    path = prepared(client, content)
    for command in ("install", "uninstall", "doctor"):
        assert cause in run(command, "--client", client, status=1)
    assert path.read_text() == content and os.listdir(path.parent) == [path.name]


def test_install_refuses_a_folder_for_a_file_and_a_file_for_a_folder(run, home):
    assert "is a folder" in run("install", "--file", home, status=1)
    assert "must be a folder" in run("install", "--allow", home / "nowhere", status=1)
    assert os.listdir(home) == []


def test_semantic_says_why_before_trying(run, home, monkeypatch):
    monkeypatch.setattr(runtime.util, "find_spec", lambda name: None)
    on_an_intel_mac = runtime.semantic_obstacle("darwin", "x86_64", (3, 11), 15)
    monkeypatch.setattr(runtime, "semantic_obstacle", lambda *computer: on_an_intel_mac)
    assert "not made for Intel Macs" in run("install", "--semantic", status=1)
    assert os.listdir(home) == []


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("Downloads/claude-notebook", "Downloads"),
        ("documents/code/claude-notebook", "Documents"),
        ("Desktop/claude-notebook", "Desktop"),
        ("Library/Mobile Documents/com~apple~CloudDocs/claude-notebook", "iCloud Drive"),
        ("Documents-old/claude-notebook", ""),
        ("code/Downloads", ""),
    ],
)
def test_on_macos_a_checkout_in_a_guarded_folder_is_not_launched(
    run, home, monkeypatch, folder, name
):
    monkeypatch.setattr(runtime, "IS_MACOS", True)
    monkeypatch.setattr(runtime, "CODE", home / folder)
    monkeypatch.setattr(runtime, "find_uv", lambda: None)
    said = run("install", "--dry-run", status=1 if name else 0)
    assert (f"is in {name}" in said and "move this folder" in said) == bool(name)


@pytest.mark.long
def test_a_guarded_checkout_gives_the_app_a_copy_that_outlasts_it(home, launch):
    uv = other_tools.installed("old-uv/bin/uv")
    checkout = home / "Downloads" / "claude-notebook"
    shutil.copytree(ROOT / "claude_notebook", checkout / "claude_notebook")
    for name in ("pyproject.toml", "README.md", "notebook.py", ".python-version"):
        shutil.copy(ROOT / name, checkout)
    as_on_macos = (
        "from claude_notebook import cli; from claude_notebook.install import runtime;"
        "runtime.IS_MACOS = True; cli.main()"
    )
    command = [uv, "run", "--no-dev", "python", "-c", as_on_macos, "install"]
    variables = os.environ | other_tools.FOR_UV
    done = subprocess.run(command, cwd=checkout, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and "a copy of its own" in done.stdout, done.stderr

    shutil.rmtree(checkout)
    entry = entry_of("desktop")
    copy = launch([entry["command"], *entry["args"]])
    assert "tea" in copy.call("add_note", text="tea")
    assert copy.request("resources/read", {"uri": view.URI})["contents"][0]["text"] == view.html()


@pytest.mark.long
@pytest.mark.real_hosts
@pytest.mark.parametrize("client", ["code", "codex", "gemini"])
def test_a_host_s_own_command_adds_replaces_and_removes_the_entry(run, client, home, monkeypatch):
    monkeypatch.setattr(runtime, "CODE", ROOT)  # the real server
    host = hosts.find(client)
    program = other_tools.from_npm(host.program)
    monkeypatch.setenv("PATH", other_tools.PATH)
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.chdir(home)
    monkeypatch.setattr(Config, "_write", None)  # We must not write the file ourselves.
    old = {"command": "/gone", "args": ["-x"], "env": {"MINE": "a b", "NOTEBOOK_FILE": "old.txt"}}
    Config(host).save(old)
    assert entry_of(client).items() >= old.items()

    said = run("install", "--client", client, "--file", home / "new.txt")
    assert "Replaced" in said and ("mcp_optional_startup_grace_ms" in said) == (client == "codex")
    assert entry_of(client)["env"] == {"MINE": "a b"}
    assert "already has" in run("install", "--client", client)
    run("doctor", "--client", client)
    if client == "code":
        listed = subprocess.run([program, "mcp", "list"], capture_output=True, text=True)
        assert "Connected" in listed.stdout
    run("uninstall", "--client", client)
    assert entry_of(client) is None


@posix_only
@pytest.mark.real_hosts
@pytest.mark.parametrize(
    ("script", "said"), [("echo broken >&2; exit 1", "broken"), ("", "did not put the entry")]
)
def test_a_host_s_command_that_does_not_work_is_reported(run, home, monkeypatch, script, said):
    (home / "claude").write_text(f"#!/bin/sh\n{script}\n")
    (home / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")
    assert said in run("install", "--client", "code", status=1)


def test_a_path_that_a_batch_file_would_misread_is_written_directly(home, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: str(home / f"{name}.cmd"))
    entry = {"command": sys.executable, "args": ["C:\\R&D\\notebook.py"]}
    Config(hosts.find("code")).save(entry)
    assert entry_of("code") == entry
