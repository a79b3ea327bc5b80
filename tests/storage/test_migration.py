"""A history that an earlier release wrote (see also make_format_1.py) opens whole."""

import io
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from support import ROOT, change, refused, restart, texts

from claude_notebook.actions.notes import recent
from claude_notebook.errors import NotebookError
from claude_notebook.storage.database import FORMAT
from claude_notebook.storage.notebooks import current
from claude_notebook.text.dates import Filter
from notebook import add_note, browse_notes, delete_note, read_note, read_notes, undo

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("format_1.zip"))
EXPECTED = json.loads(ARCHIVE.read("expected.json"))
BEFORE = [state.encode("latin-1") for state in EXPECTED["before"]]
DIES_AT_A_STATEMENT = """
import itertools, os, sqlite3, sys
from claude_notebook.storage.notebooks import current
connect, statements = sqlite3.connect, itertools.count()
def watched(*arguments, **keywords):
    db = connect(*arguments, **keywords)
    db.set_trace_callback(lambda _: next(statements) == int(sys.argv[1]) and os._exit(9))
    return db
sqlite3.connect = watched
with current().transaction():
    print(next(statements))
"""


def execute(sql, *parameters):
    with closing(sqlite3.connect(current().folder.history)) as db, db:
        return db.execute(sql, parameters).fetchall()


def unpack(file):
    restart()
    shutil.rmtree(current().folder.path, ignore_errors=True)
    ARCHIVE.extract(file.name, file.parent)
    ARCHIVE.extract("history.db", current().folder.path)
    execute("UPDATE changes SET at = ?", time.time() - 86400)


def check_whole(file):
    assert [note.id for note in recent(current(), 10**6, Filter()).notes] == EXPECTED["ids"]
    for number, state in reversed(list(enumerate(BEFORE, 1))):
        undo(number)
        # The first change gave the file's unfinished last line an end, and that stays.
        assert file.read_bytes() == state + b"\r\n" * (number == 1), number


def test_every_id_stays_and_every_change_is_undone_to_the_byte(file):
    unpack(file)
    assert "(undone by change 14)" in browse_notes("changes")
    assert "Notice" not in read_notes()
    check_whole(file)
    assert execute("PRAGMA user_version") == [(FORMAT,)]


def test_removed_notes_return_to_their_places_in_another_order(file):
    unpack(file)
    for number in (6, 10, 7, 5):
        undo(number)
    assert [text[:3] for text in texts(file)[3:9]] == ["# A", "loo", "# B", "# C", "# D", "# E"]


def test_numbers_go_on_and_an_unreported_loss_is_still_reported(file):
    unpack(file)
    execute("UPDATE state SET untold = 12")
    execute("DELETE FROM changes WHERE number > 12")
    notice, saved = add_note("tea").split("\n")[:2]
    assert change(notice) == 12 and change(saved) == 15


def test_a_hand_edit_since_the_last_look_is_found(file):
    unpack(file)
    file.write_bytes(file.read_bytes().replace(b"2020-01-06 # E\r\n", b""))
    undo(change(read_notes()))
    assert "# E" in texts(file)


@pytest.mark.long
def test_a_kill_at_any_point_leaves_one_format_or_the_other(file):
    def migrate(kill_at):
        unpack(file)
        command = [sys.executable, "-c", DIES_AT_A_STATEMENT, str(kill_at)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    statements = int(migrate(-1).stdout)
    formats = set()
    for kill_at in (*range(6, statements, statements // 5), *range(statements - 45, statements, 8)):
        assert migrate(kill_at).returncode == 9
        formats.update(execute("PRAGMA user_version"))
        check_whole(file)
    assert formats == {(1,), (FORMAT,)}


@pytest.fixture
def old_server(launch, tmp_path):
    """Starts a server of an earlier commit: baf3cc2 has format 1, 3ad75c3 3 and 3105279 5."""

    def start(commit="baf3cc2", **variables):
        git = shutil.which("git")
        command = [git, "archive", "--format=zip", commit]
        if not git or (done := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
            pytest.skip("needs git, and the project's history")
        zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(tmp_path / commit)
        return launch([sys.executable, str(tmp_path / commit / "notebook.py")], **variables)

    return start


@pytest.mark.parametrize("commit", ["baf3cc2", "3ad75c3"])
def test_changes_to_text_that_now_reads_as_dated_are_all_undone(old_server, file, commit):
    file.write_bytes(
        b"Weights\n15.10.2026 82 kg\n15.10.2026 82 kg\n16.10.2026 81 kg\nand so on\n\n"
        b"2 March 2026 gone\n\n2026-01-01  # Jobs\n  - [ ] tax\n  3.2.2026 began\n"
        b"4. Mai 2026 was an item\n"
    )
    old, before = old_server(commit), []

    def id_of(words):
        return re.search(rf"\[(\w+)\] undated  {words}", old.call("read_notes"))[1]

    def by_hand():
        file.write_bytes(file.read_bytes().replace(b"and so on\n", b"17.10.2026 79\nand so on\n"))
        old.call("read_notes")

    for step in [
        lambda: old.call("edit_note", id=id_of("Weights"), old="81 kg", new="80 kg"),
        lambda: old.call("delete_note", id=id_of("2 March")),
        by_hand,
        lambda: old.call("edit_note", title="Jobs", old="[ ] tax", new="[x] tax"),
        lambda: old.call("edit_note", title="Jobs", old="was an item", new="is a note"),
        lambda: old.call("add_note", text="plain"),
    ]:
        before.append(file.read_bytes())
        step()
    stored = file.read_bytes()
    assert (reply := read_notes(since="2026-10-17", until="2026-10-17")).count("2026-10-17  79")
    assert "Notice" not in reply and file.read_bytes() == stored
    assert '  tax  in "Jobs"' in read_notes(since="today") and "(changed" in read_note("Jobs")
    assert "change 7" not in browse_notes("changes")
    for number, state in reversed(list(enumerate(before, 1))):
        undo(number)
        assert file.read_bytes() == state, number
    with pytest.raises(NotebookError, match="newer claude-notebook"):
        old.call("add_note", text="refused")


@pytest.mark.parametrize("commit", ["baf3cc2", "3ad75c3", "3105279"])
def test_changes_to_notes_that_now_read_as_one_are_all_undone(old_server, file, commit):
    file.write_bytes(
        b"intro\n# Shopping\n\n- [ ] rice\n- [ ] eggs\n  - [ ] brown\n\n"
        b"# Trip\n- [ ] visa\n  - photo\n\nAsk Ann.\n\n# Gone\n\nwords\n\nmore words\n\n"
        b"2020-01-01 # Jobs\n\n- [ ] tax\nJanuary\xc2\xa08, 2020 snow\n\n# Last\n"
    )
    old, before = old_server(commit), []

    def id_of(words):
        return re.search(
            rf"\[(\w+)\] undated  {re.escape(words)}", old.call("read_notes", last=50)
        )[1]

    def by_hand():
        file.write_bytes(file.read_bytes().replace(b"Ask Ann.\n", b"Ask Ann.\n\nAnd Bo.\n"))
        old.call("read_notes")

    for step in [
        lambda: old.call("delete_note", id=id_of("words")),
        lambda: old.call("delete_note", title="Gone"),
        lambda: old.call("edit_note", id=id_of("- [ ] rice"), old="[ ] eggs", new="[x] eggs"),
        lambda: old.call("edit_note", title="Trip", old="visa", new="passport"),
        by_hand,
        lambda: old.call("edit_note", id=id_of("Ask Ann"), old="Ann", new="Cy"),
        lambda: old.call("edit_note", id=id_of("- [ ] tax"), old="snow", new="rain"),
        lambda: old.call("add_note", text="more", title="Last"),
        lambda: old.call("add_note", text="plain"),
    ]:
        before.append(file.read_bytes())
        step()
    stored = file.read_bytes()
    assert "rice" in (reply := read_note("Shopping")) and "Notice" not in reply
    assert file.read_bytes() == stored and "change 10" not in browse_notes("changes")
    for number, state in reversed(list(enumerate(before, 1))):
        assert "Notice" not in undo(number)
        if number > 2:
            assert file.read_bytes() == state, number
        else:  # The blank lines that a deletion left are by now a part of another note.
            assert re.split(b"\n+", file.read_bytes()) == re.split(b"\n+", state), number


@pytest.mark.parametrize(
    ("notes", "typed", "lost"),
    [
        (["call Bob", "call Bob about the boiler"], b"", rb"[^\n]*call Bob\r?\n"),
        (["# Shop\n- milk\n- tea", "Pancakes need\n- milk"], b"", rb"  - milk\r?\n"),
        (["gate code\nside door"], b" 4471", rb" 4471"),
    ],
)
def test_a_loss_that_was_found_before_the_upgrade_is_undone(old_server, file, notes, typed, lost):
    old = old_server()
    for text in notes:
        old.call("add_note", text=text)
    file.write_bytes(before := file.read_bytes().replace(b"door", b"door" + typed))
    old.call("read_notes")
    file.write_bytes(re.sub(lost, b"", before, count=1))
    undo(change(old.call("read_notes")))
    assert file.read_bytes().splitlines() == before.splitlines()


@pytest.mark.parametrize("commit", ["baf3cc2", "3ad75c3", "3105279"])
def test_what_was_written_before_the_upgrade_is_still_watched_over(old_server, file, commit):
    old = old_server(commit)
    old.call("write_note", title="Dose", content="5 ml")
    stale = file.read_bytes()
    old.call("edit_note", title="Dose", old="5 ml", new="8 ml")
    assert "Notice" not in read_notes()
    file.write_bytes(stale)
    undo(change(read_notes()))
    assert texts(file) == ["# Dose\n8 ml"]


def test_purge_knows_a_moved_notebook_of_the_usual_path_from_a_copy(old_server, run, file, home):
    old_server().call("add_note", text="shared")
    copy = shutil.copy(file, home / "copy.txt")
    old_server(NOTEBOOK_FILE=str(copy)).call("add_note", text="only in the copy")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NOTEBOOK_FILE", str(file.rename(home / "moved.txt")))
        report = run("purge", "--yes")
        assert "Erased 1 change" in report and report.count("another notebook") == 1
        patch.setenv("NOTEBOOK_FILE", str(copy))
        assert "only in the copy" in undo(1)


def test_an_old_server_that_still_runs_is_refused_and_costs_no_note(old_server, file):
    old = old_server()
    old.call("add_note", text="kept")
    old.call("write_note", title="T", content="deleted")
    number = change(old.call("delete_note", title="T"))
    add_note("from the new one")
    with pytest.raises(NotebookError, match="newer claude-notebook"):
        old.call("add_note", text="refused")
    undo(number)
    assert texts(file) == ["kept", "# T\ndeleted", "from the new one"]


def test_a_newer_format_can_be_read_but_not_written(file):
    add_note("tea", "T")
    execute("PRAGMA user_version = 99")
    assert "tea" in read_notes()
    with refused("newer claude-notebook"):
        delete_note("T")
    assert texts(file) == ["# T\ntea"] and execute("PRAGMA user_version") == [(99,)]


def test_a_tick_of_format_5_is_listed_once(old_server, file):
    old = old_server("3105279")
    old.call("write_note", title="Jobs", content="- [ ] tax")
    old.call("tick_todos", items=["tax"])
    assert read_notes(since="today").count('  tax  in "Jobs"') == 1
