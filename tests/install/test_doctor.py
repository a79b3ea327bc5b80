"""doctor."""

import errno
import json
import os
import sys
from types import SimpleNamespace

import pytest
from support import SERVER

from claude_notebook import errors, hosts
from claude_notebook.install import choices, doctor, runtime
from claude_notebook.storage.notebooks import current
from notebook import add_note

GOOD = {"command": SERVER[0], "args": SERVER[1:]}


def write(config, entry):
    config.write_text(json.dumps({"mcpServers": {"notebook": entry}}))


def write_log(text, folder=None):
    folder = folder or hosts.find("desktop").log_folders[0]
    folder.mkdir(parents=True)
    (folder / "mcp-server-notebook.log").write_text(text)
    return folder / "mcp-server-notebook.log"


def test_doctor_passes_a_healthy_setup_and_touches_no_note(run, config, file):
    write(config, GOOD)
    add_note("tea\n05/01/2026 is indented")
    file.with_name("claude-notebook-BACKUP.txt").write_bytes(b"no conflicted copy")
    write_log("[error] spawn uv ENOENT\nInitializing server...\n")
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
def test_doctor_names_a_fault_in_the_entry_and_its_fix(failures, config, entry, check, cause):
    write(config, entry)
    ((found, detail),) = failures().items()
    assert found == check and cause in detail and "`claude-notebook install" in detail


@pytest.mark.parametrize(
    ("name", "data", "check", "cause"),
    [
        ("claude-notebook.txt", "hi".encode("utf-16"), "notebook", "UTF-16"),
        ("claude-notebook.txt", b"{\\rtf1 hi}", "notebook", "Make Plain Text"),
        ("claude-notebook.txt", b"ok\ncaf\xe9\n", "encoding", "line 2"),
        (
            "claude-notebook.txt",
            b"05/01/2026 a\n2026-01-05 b\n2026-02-30 c\nFeb 30, 2026",
            "dates",
            "line 1, 3, 4.",
        ),
    ],
)
def test_doctor_names_a_fault_in_the_notebook(failures, home, name, data, check, cause):
    (home / name).write_bytes(data)
    found = failures()
    assert list(found) == ["config", check] and cause in found[check]
    assert "does not exist" in found["config"]


@pytest.mark.parametrize(
    "name",
    [
        "claude-notebook (Al's conflicted copy 2026-01-05).txt",
        "claude-notebook.sync-conflict-20260105-ABC.txt",
        "claude-notebook 2.txt",
        "claude-notebook-DESKTOP-4F2.txt",
        "claude-notebook-Ann\u2019s iMac.txt",
    ],
)
def test_doctor_names_a_copy_for_as_long_as_it_has_more(failures, file, name):
    add_note("tea")
    copy = file.with_name(name)
    copy.write_bytes(file.read_bytes() + b"2026-01-05 10:00  Call Ann\n")
    found = failures()["copies"]
    assert name in found and "import" in found
    file.write_bytes(copy.read_bytes())
    assert "copies" not in failures()


def test_doctor_names_faults_in_permissions_index_model_and_log(failures, file, home, monkeypatch):
    add_note("tea")
    file.chmod(0o444)
    current().folder.index.write_bytes(b"in the way")
    monkeypatch.setenv("NOTEBOOK_MODEL", str(home / "nowhere"))
    write_log('[info] Message from client: {"text": "secret"}\n[error] spawn uv ENOENT\n')
    found = failures()
    assert "read-only" in found["notebook"] and "Delete that folder" in found["index"]
    assert "install --semantic" in found["model"]
    assert "ENOENT" in found["log"] and "secret" not in found["log"]


def test_on_windows_the_newest_log_counts(home):
    old = write_log("Initializing server...\n", home / "AppData/Roaming/Claude/logs")
    os.utime(old, (1, 1))
    write_log("[error] spawn uv ENOENT\n", home / "AppData/Local/Claude/Logs")
    *_, log = doctor.examine(hosts.find("desktop", "win32"))
    assert not log.ok and "ENOENT" in log.detail


def test_no_part_of_a_long_note_in_the_log_is_shown(failures):
    long_line = '[info] Message from client: {"text": "' + "secret " * 5000 + '"}\n'
    write_log(long_line + "Error: boom\n")
    assert "boom" in failures()["log"] and "secret" not in failures()["log"]


def test_on_macos_an_entry_in_a_guarded_folder_is_a_fault(failures, config, home, monkeypatch):
    monkeypatch.setattr(runtime, "IS_MACOS", True)
    (home / "Downloads").mkdir()
    write(config, {"command": sys.executable, "args": ["--directory", str(home / "Downloads")]})
    assert "is in Downloads" in failures()["paths"]


def test_an_evicted_notebook_is_named_and_not_replaced(run, failures, home, file):
    (home / ".claude-notebook.txt.icloud").write_bytes(b"bplist00")
    assert "Keep Downloaded" in failures()["notebook"]
    assert "Keep Downloaded" in run("install", status=1)
    assert not file.exists()


@pytest.mark.parametrize("marks", [{"st_flags": 0x40000020}, {"st_file_attributes": 0x401620}])
def test_a_file_that_the_system_marks_as_in_the_cloud_is_evicted(marks):
    assert choices.is_in_the_cloud(SimpleNamespace(**marks))
    assert not choices.is_in_the_cloud(SimpleNamespace(**dict.fromkeys(marks, 0x20)))


def test_failing_to_read_an_evicted_file_names_the_cause():
    assert "Keep Downloaded" in errors.explain(OSError(errno.EDEADLK, "Resource deadlock avoided"))
    invalid = OSError(errno.EINVAL, "Invalid argument")
    assert "Always keep on" in errors.explain(invalid)
    invalid.winerror = 123
    assert "Check the path" in errors.explain(invalid)
