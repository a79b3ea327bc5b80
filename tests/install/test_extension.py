"""The bundle as Claude Desktop runs it: its form, and how install and doctor treat it."""

import ast
import asyncio
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir, contextmanager
from types import SimpleNamespace
from unittest import mock

import other_tools
import pytest
from support import ROOT, link, refused, restart, texts

from claude_notebook import __version__, settings
from claude_notebook.errors import NotebookError
from claude_notebook.install import choices, hosts, runtime

pytestmark = pytest.mark.usefixtures("small_server")

ID = "local.mcpb.claude-notebook.claude-notebook"
BLANK = ["${user_config.folder}", "${user_config.granted}"]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("built") / "claude-notebook.mcpb"
    runpy.run_path(str(ROOT / "bundle" / "build.py"))["build"](path)
    return path


@pytest.fixture
def extension(bundle, config):
    """The bundle, unpacked where Claude Desktop puts it."""
    folder = config.parent / "Claude Extensions" / ID
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def start(extension, launch):
    """Launches the extension's code with these fields, on this Python."""
    return lambda *fields: launch([sys.executable, str(extension / "start.py"), *map(str, fields)])


@pytest.fixture
def running(extension):
    """As `start`, but in this process: gives notebook.py's functions while the form is in force."""

    @contextmanager
    def with_form(folder, *granted):
        with mock.patch.dict(os.environ), chdir(extension):
            choices.apply_form(extension, str(folder), [str(name) for name in granted])
            yield SimpleNamespace(**runpy.run_path(str(ROOT / "notebook.py")))
        restart()

    return with_form


def offered(notebook):
    return {tool.name for tool in asyncio.run(notebook.mcp.list_tools())}


def set_state(config, **state):
    path = config.parent / "Claude Extensions Settings" / f"{ID}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(state))


def tools_of(server):
    return {tool["name"] for tool in server.request("tools/list", {})["tools"]}


@pytest.mark.parametrize("fields", [BLANK, [""], [" ", ""]])
def test_blank_fields_leave_the_saved_settings_in_force(run, running, home, fields):
    run("install", "--file", home / "mine.txt", "--allow", home)
    saved = settings.saved()
    with running(*fields) as notebook:
        notebook.add_note("tea")
        assert "read_file" in offered(notebook)
    assert texts(home / "mine.txt") == ["tea"] and settings.saved() == saved


def test_the_terminal_follows_the_form_and_notes_left_behind_are_named_once(
    run, start, running, home, file
):
    run("add", "old")
    (home / "Sync é").mkdir()
    start(home / "Sync é")  # Claude Desktop starts a copy that it never calls.
    with running(home / "Sync é", BLANK[1]) as notebook:
        assert f"still in {file}" in notebook.add_note("new")
        assert "still in" not in notebook.read_notes()
    run("add", "newer")
    assert texts(home / "Sync é" / file.name) == ["new", "newer"] and texts(file) == ["old"]


def test_notes_left_two_choices_ago_are_named_too(run, running, home, file):
    run("add", "old")
    with running(home / "a"):
        pass
    with running(home / "b") as notebook:
        assert f"still in {file}" in notebook.read_notes()


def test_nothing_is_left_behind_if_the_file_was_copied_or_its_folder_chosen(
    run, running, home, file
):
    run("add", "old")
    (home / "new").mkdir()
    shutil.copy(file, home / "new" / "mine.txt")
    assert "still in" not in run("install", "--file", home / "new" / "mine.txt")
    with running(home / "new") as notebook:
        reply = notebook.read_notes()
    assert "old" in reply and "still in" not in reply


def test_clearing_the_field_takes_a_grant_back(start, running, home):
    (home / "a").mkdir()
    (home / "b c").mkdir()
    start(BLANK[0], home / "a", home / "b c").call("write_file", path=f"{home}/b c/x", content="x")
    assert (home / "b c" / "x").exists()
    with running(*BLANK) as notebook:
        assert "write_file" not in offered(notebook)


def test_a_separator_in_a_folder_s_name_grants_no_other_folder(running, home):
    with running(BLANK[0], f"{home}{os.pathsep}old") as notebook:
        assert "read_file" not in offered(notebook)


@pytest.mark.parametrize("way", ["field", "link", "saved"])
def test_notes_never_land_in_the_extension_s_folder(running, extension, home, way):
    field = extension / "notes"
    field.mkdir()
    if way == "link":
        link(home / "link", field)
        field = home / "link"
    if way == "saved":
        settings.private_folder().mkdir()
        settings.saved_path().write_text(json.dumps({settings.FILE: str(field / "mine.txt")}))
        field = BLANK[0]
    saved = settings.saved()
    with running(field) as notebook, refused("Choose another folder"):
        notebook.add_note("tea")
    assert not list(extension.rglob("*.txt")) and settings.saved() == saved


def test_unreadable_settings_do_not_stop_the_launch(start, running, home):
    settings.private_folder().mkdir()
    settings.saved_path().write_text("{")
    with pytest.raises(NotebookError, match="Correct or delete it"):
        start(*BLANK).call("read_notes")
    with running(home) as notebook:
        notebook.add_note("tea")
    assert settings.saved_path().read_text() == "{"


def test_a_saved_model_does_not_trouble_the_extension(running):
    settings.private_folder().mkdir()
    settings.saved_path().write_text(json.dumps({settings.MODEL: "not/there"}))
    with running(*BLANK) as notebook:
        notebook.add_note("tea")
        assert "meaning" not in notebook.search_notes("tea")


def test_deleting_the_history_by_hand_erases_removed_text_and_no_note(start, running, home):
    """As the manual tells the extension's user, who has no `purge`."""
    server = start(home / "Sync")
    server.call("add_note", text="tea")
    server.call("add_note", text="zzyzx", title="Secret")
    server.call("search_notes", query="zzyzx")
    server.call("delete_note", title="Secret")
    server.process.stdin.close()  # The user quits the app.
    server.process.wait()

    def holding_it():
        return [
            path for path in home.rglob("*") if path.is_file() and b"zzyzx" in path.read_bytes()
        ]

    (folder,) = settings.private_folder().glob("?" * 16)
    assert holding_it()
    shutil.rmtree(folder)
    with running(*BLANK) as notebook:
        assert re.fullmatch(r"\[\w+\] [\d: -]+tea", notebook.read_note())
        assert "tea" in notebook.search_notes("tea")
        notebook.add_note("jam")
        notebook.undo()
    assert not holding_it() and texts(home / "Sync" / "claude-notebook.txt") == ["tea"]


def test_the_bundle_pins_no_python(extension):
    assert not (extension / ".python-version").exists()
    assert "runtimes" not in json.loads((extension / "manifest.json").read_bytes())["compatibility"]


def test_no_reply_can_send_the_extension_s_user_to_a_terminal():
    """Outside the terminal's own code, a command is named only as `advice(terminal=...)`."""
    sources = [ROOT / "notebook.py", *(ROOT / "claude_notebook").rglob("*.py")]
    found = []
    for path in sources:
        if {"cli", "install"} & set(path.relative_to(ROOT).parts):
            continue
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        spared = [node.value for node in nodes if isinstance(node, ast.Expr)]  # docstrings
        for node in nodes:
            if isinstance(node, ast.keyword) and node.arg == "terminal":
                spared += ast.walk(node)
        said = [str(n.value) for n in nodes if isinstance(n, ast.Constant) and n not in spared]
        found += [text for text in said if re.search(r"claude-notebook \w|`(uv|pip) ", text)]
    assert found == []


def test_install_adds_no_second_server(run, extension, config, home):
    assert "no second server" in run("install", "--file", home / "mine.txt")
    assert not config.exists() and settings.notebook_path() == str(home / "mine.txt")
    assert "words only" in run("install", "--semantic", status=1)
    assert "extension is still installed" in run("uninstall")


def test_install_does_not_choose_a_file_that_the_form_would_undo(run, extension, config, home):
    set_state(config, isEnabled=True, userConfig={"folder": str(home / "Sync")})
    assert "would switch back" in run("install", "--file", home / "mine.txt", status=1)
    run("install")
    assert settings.notebook_path() == str(home / "Sync" / "claude-notebook.txt")


def test_doctor_names_an_extension_that_is_off_unfinished_or_doubled(
    run, failures, extension, config
):
    assert "install it again while online" in failures()["paths"]
    set_state(config, isEnabled=False)
    assert "turned off" in failures()["entry"]
    run("install")
    run("doctor")
    set_state(config, isEnabled=True)
    assert "there twice" in failures()["entry"]


def test_another_extension_is_not_taken_for_ours(run, extension, config):
    (extension / "manifest.json").write_text('{"name": "other"}')
    run("install")
    assert "notebook" in json.loads(config.read_bytes())["mcpServers"]


def command_for(extension, form):
    """What the manifest says to run, as worked out by the library that Claude Desktop uses."""
    library = other_tools.installed("node_modules/@anthropic-ai/mcpb/dist/shared/config.js")
    manifest = json.loads((extension / "manifest.json").read_bytes())
    given = {"manifest": manifest, "extensionPath": str(extension), "userConfig": form}
    script = (
        "const library = await import(process.argv[1]);"
        "const entry = await library.getMcpConfigForManifest(JSON.parse(process.argv[2]));"
        "console.log(JSON.stringify(entry));"
    )
    node = ["node", "--input-type=module", "--eval", script, library, json.dumps(given)]
    return json.loads(subprocess.check_output(node))


@pytest.mark.long
@pytest.mark.parametrize("uv_version", ["0.9.7", "the computer's"])
def test_the_bundle_is_valid_and_runs_as_its_manifest_says(
    bundle, config, home, file, launch, run, monkeypatch, uv_version
):
    mcpb = other_tools.from_npm("mcpb")
    uv = other_tools.installed("old-uv/bin/uv") if uv_version == "0.9.7" else runtime.find_uv()
    monkeypatch.setenv("PATH", other_tools.PATH)
    extension = config.parent / "Claude Extensions" / ID
    subprocess.run([mcpb, "unpack", bundle, extension], check=True)
    subprocess.run([mcpb, "validate", extension / "manifest.json"], check=True)
    assert json.loads((extension / "manifest.json").read_bytes())["version"] == __version__
    subprocess.run([uv, "sync"], cwd=extension, env=os.environ | other_tools.FOR_UV, check=True)

    def start(**form):
        entry = command_for(extension, form)
        assert entry["command"] == "uv"
        return launch([uv, *entry["args"]], UV_OFFLINE="1", **entry.get("env", {}))

    blank = start()
    blank.call("add_note", text="tea")
    assert "tea" in blank.call("search_notes", query="teas") and texts(file) == ["tea"]
    assert "read_file" not in tools_of(blank) | tools_of(start(folder="", granted=[]))

    for name in ("My notes", "a", "b", "relative"):
        (home / name).mkdir()
    filled = start(folder=str(home / "My notes"), granted=[str(home / "a"), str(home / "b")])
    assert f"still in {file}" in filled.call("add_note", text="jam")
    assert "empty folder" in filled.call("read_file", path=str(home / "b"))
    assert "jam" in run("show") and "jam" in start().call("read_note")

    start(folder="relative").call("add_note", text="oil")
    assert texts(home / "relative" / file.name) == ["oil"]
    assert "the extension in" in run("doctor") and not hosts.find("desktop").config.exists()
