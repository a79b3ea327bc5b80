"""The bundle as Claude Desktop runs it: its form, and how install and doctor treat it."""

import ast
import asyncio
import json
import os
import re
import runpy
import shutil
import ssl
import subprocess
import sys
import threading
import tomllib
import zipfile
from contextlib import chdir, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock

import other_tools
import pytest
from packaging.requirements import Requirement
from support import ROOT, ids, link, refused, restart, texts

from claude_notebook import __version__, hosts, settings
from claude_notebook.errors import NotebookError
from claude_notebook.install import choices, runtime
from claude_notebook.view import requests as view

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


def dependencies_of(folder):
    project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [Requirement(each) for each in project["dependencies"]]


def pinned_version(requirement):
    (specifier,) = requirement.specifier
    assert specifier.operator == "=="
    return specifier.version


def test_the_bundle_pins_each_library_and_says_nothing_of_where_to_get_it(extension):
    pins = [(each.name, pinned_version(each)) for each in dependencies_of(extension)]
    for needed in dependencies_of(ROOT):
        assert any(name == needed.name and version in needed.specifier for name, version in pins)
    assert "://" not in (extension / "pyproject.toml").read_text(encoding="utf-8")
    assert not (extension / "uv.lock").exists()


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


@pytest.fixture(params=["0.9.7", "the computer's"])
def uv(request):
    """Claude Desktop uses the computer's uv, or else downloads that version."""
    old = other_tools.installed("old-uv/bin/uv")
    return old if request.param == "0.9.7" else runtime.find_uv()


def write_empty_wheel(packages, name, version):
    stem = f"{name.replace('-', '_')}-{version}"
    (packages / name).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(packages / name / f"{stem}-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")


@pytest.fixture
def office(extension, tmp_path):
    """Variables that send uv to a mirror with no upload dates, and with a certificate of its own.

    It has each pinned version, and a later one. On Linux, SSL_CERT_DIR is the system's store.
    """
    is_linux = sys.platform == "linux"
    openssl = other_tools.require("OpenSSL on Linux", is_linux and shutil.which("openssl"))
    packages, store, key = tmp_path / "packages", tmp_path / "store", tmp_path / "key.pem"
    for requirement in dependencies_of(extension):
        for version in (pinned_version(requirement), "9999"):
            write_empty_wheel(packages, requirement.name, version)
    store.mkdir()
    options = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=office "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    )
    command = [openssl, *options.split(), "-keyout", key, "-out", store / "office.pem"]
    subprocess.run(command, check=True, capture_output=True)
    subprocess.run([openssl, "rehash", store], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(store / "office.pem", key)

    handler = partial(SimpleHTTPRequestHandler, directory=packages)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        mirror.socket = tls.wrap_socket(mirror.socket, server_side=True)
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"https://127.0.0.1:{mirror.server_port}"
        yield {"UV_DEFAULT_INDEX": address, "SSL_CERT_DIR": str(store)}
        mirror.shutdown()


@pytest.mark.long
def test_the_bundle_installs_its_pinned_versions_from_an_office_s_mirror(
    uv, extension, office, home
):
    command = [uv, "sync", "--no-cache", "--python", sys.executable]
    variables = office | {"HOME": str(home), "PATH": other_tools.PATH}
    done = subprocess.run(command, cwd=extension, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"(?m)^ \+ (.*)==(.*)", done.stderr)) == {
        (each.name, pinned_version(each))
        for each in dependencies_of(extension)
        if not each.marker or each.marker.evaluate()
    }


@pytest.mark.long
def test_the_bundle_is_valid_and_runs_as_its_manifest_says(
    bundle, config, home, file, launch, run, monkeypatch, uv
):
    mcpb = other_tools.from_npm("mcpb")
    monkeypatch.setenv("PATH", other_tools.PATH)
    extension = config.parent / "Claude Extensions" / ID
    subprocess.run([mcpb, "unpack", bundle, extension], check=True)
    subprocess.run([mcpb, "validate", extension / "manifest.json"], check=True)
    assert json.loads((extension / "manifest.json").read_bytes())["version"] == __version__
    subprocess.run([uv, "sync"], cwd=extension, env=os.environ | other_tools.FOR_UV, check=True)

    def start(**form):
        entry = command_for(extension, form)
        assert entry["command"] == "uv" and entry["env"]["UV_SYSTEM_CERTS"] == "true"
        return launch([uv, *entry["args"]], UV_OFFLINE="1", **entry["env"])

    blank = start()
    blank.call("add_note", text="tea")
    assert "tea" in blank.call("search_notes", query="teas") and texts(file) == ["tea"]
    assert blank.request("resources/read", {"uri": view.URI})["contents"][0]["text"] == view.html()
    assert "read_file" not in tools_of(blank) | tools_of(start(folder="", granted=[]))
    assert "purge" not in tools_of(blank) | tools_of(start(erase=False))
    assert "Let Claude erase" in blank.call(
        "remove_items", items=ids(blank.call("add_note", text="x"))
    )
    assert "Erased 3 changes" in start(erase=True).call("purge")

    for name in ("My notes", "a", "b", "relative"):
        (home / name).mkdir()
    filled = start(folder=str(home / "My notes"), granted=[str(home / "a"), str(home / "b")])
    assert f"still in {file}" in filled.call("add_note", text="jam")
    assert "empty folder" in filled.call("read_file", path=str(home / "b"))
    assert "jam" in run("show") and "jam" in start().call("read_note")

    start(folder="relative").call("add_note", text="oil")
    assert texts(home / "relative" / file.name) == ["oil"]
    assert "the extension in" in run("doctor") and not hosts.find("desktop").config.exists()
