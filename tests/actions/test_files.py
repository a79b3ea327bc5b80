import os
import re

import pytest
from support import change, link, posix_only, refused, restart

from claude_notebook import hosts
from notebook import add_note, browse_notes, read_file, undo, write_file


@pytest.fixture
def work(home, monkeypatch):
    (home / "work").mkdir()
    (home / "work-private").mkdir()
    (home / "work-private" / "secret.txt").write_text("secret")
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(home / "work"))
    return home / "work"


def assert_refused(path, cause):
    with refused(cause):
        read_file(str(path))
    with refused(cause):
        write_file(str(path), "x")


def test_the_tools_are_offered_only_with_folders_which_they_name(launch, work, home):
    def described(**variables):
        tools = launch(**variables).request("tools/list", {})["tools"]
        return [tool["description"] for tool in tools if tool["name"].endswith("_file")]

    assert described() == []
    found = described(NOTEBOOK_FOLDERS=f"{work}{os.pathsep}{home / 'more'}")
    assert len(found) == 2 and all(f"{work}, {home / 'more'}" in text for text in found)


def test_a_file_is_written_with_its_folders_read_and_listed(work):
    write_file("a/b/c.md", "é\r\n☃\n")
    assert (work / "a/b/c.md").read_bytes() == "é\r\n☃\n".encode()
    assert read_file(str(work / "a/b/c.md")) == "é\r\n☃\n"
    assert (read_file("a"), read_file("a/b")) == ("b/", "c.md")
    with refused("There is no"):
        read_file("a/d.md")


def test_a_long_file_is_read_in_parts(work):
    (work / "long.txt").write_bytes(b"a" * 18_000 + b"end")
    assert read_file("long.txt").endswith('read_file(path="long.txt", offset=18000))')
    assert read_file("long.txt", 18_000) == "end"


def test_a_write_keeps_permissions_and_can_be_undone(work):
    script = work / "run.sh"
    script.write_bytes(b"old")
    script.chmod(0o751)
    mode = script.stat().st_mode
    write_file("run.sh", "new")
    write_file("made.txt", "new")
    assert script.stat().st_mode == mode
    restart()
    undo(), undo()
    assert script.read_bytes() == b"old" and os.listdir(work) == ["run.sh"]


def test_undo_leaves_a_file_that_has_changed_since(work):
    number = change(write_file("a.txt", "ours"))
    (work / "a.txt").write_text("theirs")
    with refused("has changed"):
        undo(number)
    assert (work / "a.txt").read_text() == "theirs"


@pytest.mark.parametrize(
    "path", ["../work-private/secret.txt", "~/work-private/secret.txt", "no/../../x"]
)
def test_a_path_that_leads_out_is_refused(work, path):
    assert_refused(path, "outside the granted")


def test_a_null_character_is_refused(work):
    assert_refused("~a\0", "null character")


def test_a_link_that_leads_out_is_refused(work, home):
    link(work / "door", home / "work-private")
    link(work / "dangling", home / "work-private" / "new.txt")
    link(work / "loop", work / "loop")
    for path in ("door/secret.txt", "door/new.txt", "dangling", "loop/../door/secret.txt"):
        assert_refused(path, "outside the granted")
    assert os.listdir(home / "work-private") == ["secret.txt"]


def test_the_notebook_and_the_configs_are_refused_whatever_is_granted(home, file, monkeypatch):
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(home))
    add_note("tea")
    os.link(file, home / "alias.txt")
    for path in (
        *(
            file,
            "CLAUDE-NOTEBOOK.TXT",
            "alias.txt",
            ".claude-notebook",
            ".claude-notebook/settings.json",
        ),
        *(hosts.find("desktop").config, f"{hosts.find('desktop').config}.20260101-000000.bak"),
        *(".claude.json", ".cursor/mcp.json", "project/.vscode/mcp.json", "project/.mcp.json"),
        *("project/.codex/config.toml", "project/.gemini/settings.json"),
        hosts.find("desktop").config.with_name("Claude Extensions Settings") / "any.json",
    ):
        assert_refused(path, "never touch")


def test_binary_oversized_and_read_only_files_are_refused(work):
    (work / "a.png").write_bytes(b"\x89PNG\0")
    (work / "big.txt").write_bytes(b"x" * (5 * 2**20 + 1))
    (work / "most.txt").write_bytes(b"x" * (5 * 2**20))
    (work / "most.txt").chmod(0o444)
    assert_refused("a.png", "binary")
    assert_refused("big.txt", "5 MiB")
    assert read_file("most.txt").startswith("xxx")
    with refused("read-only"):
        write_file("most.txt", "x")
    with refused("limit is 1,000,000"):
        write_file("new.txt", "x" * 1_000_001)
    with refused("nothing left to undo"):
        undo()


@posix_only
def test_a_pipe_is_refused_without_waiting(work):
    os.mkfifo(work / "pipe")
    assert_refused("pipe", "ordinary file")


@pytest.mark.skipif(os.name != "nt", reason="only Windows has these names")
@pytest.mark.parametrize("path", ["CON", "nul.txt", "a.txt:hidden", "a.txt."])
def test_windows_devices_and_streams_are_refused(work, path):
    assert_refused(path, "outside the granted")


def test_an_undo_does_not_write_to_a_folder_that_is_no_longer_granted(home, monkeypatch):
    for name in ("first", "second"):
        (home / name).mkdir()
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(home / "first"))
    write_file("a.txt", "kept")
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(home / "second"))
    with refused("outside the granted"):
        undo(1)
    assert (home / "first" / "a.txt").read_text() == "kept"


@posix_only
def test_a_new_file_is_as_open_to_others_as_any(work):
    (work / "usual.txt").touch()
    write_file("new.txt", "x")
    assert (work / "new.txt").stat().st_mode == (work / "usual.txt").stat().st_mode


def test_the_changes_say_what_became_of_a_file(work):
    numbers = [change(write_file("a.txt", text)) for text in "ab"]
    undo(numbers[1]), undo(numbers[0])
    verbs = re.findall(r"(\w+) the file", browse_notes("changes"))
    assert verbs == ["removed", "replaced", "replaced", "created"]
