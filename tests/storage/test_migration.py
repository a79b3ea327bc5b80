"""A history that commit baf3cc2 wrote (see make_format_1.py) opens whole."""

import io
import json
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

from claude_notebook.actions.reading import recent
from claude_notebook.errors import NotebookError
from claude_notebook.storage.database import FORMAT
from claude_notebook.storage.notebook import current
from claude_notebook.text.dates import Filter
from notebook import add_note, browse_notes, delete_note, read_note, read_notes, undo

ARCHIVE = zipfile.ZipFile(Path(__file__).with_name("format_1.zip"))
EXPECTED = json.loads(ARCHIVE.read("expected.json"))
BEFORE = [state.encode("latin-1") for state in EXPECTED["before"]]
DIES_AT_A_STATEMENT = """
import itertools, os, sqlite3, sys
from claude_notebook.storage.notebook import current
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


def test_an_old_server_that_still_runs_is_refused_and_costs_no_note(launch, file, tmp_path):
    git = [shutil.which("git") or "git", "archive", "--format=zip", "baf3cc2"]
    if (
        not shutil.which("git")
        or (done := subprocess.run(git, cwd=ROOT, capture_output=True)).returncode
    ):
        pytest.skip("needs git, and the project's history")
    zipfile.ZipFile(io.BytesIO(done.stdout)).extractall(tmp_path / "old")
    old = launch([sys.executable, str(tmp_path / "old" / "notebook.py")])
    old.call("add_note", text="kept")
    old.call("write_note", title="T", content="deleted")
    number = change(old.call("delete_note", title="T"))
    add_note("from the new one")
    with pytest.raises(NotebookError, match="newer claude-notebook"):
        old.call("add_note", text="refused")
    undo(number)
    assert texts(file) == ["kept", "# T\ndeleted", "from the new one"]


def test_format_2_keeps_its_changes_and_what_it_imported(run, file, tmp_path):
    (source := tmp_path / "Kiln.md").write_text("cone 6")
    run("import", source)
    restart()
    execute("ALTER TABLE imports DROP COLUMN edited")
    execute("PRAGMA user_version = 2")
    execute("UPDATE labels SET value = 'read otherwise'")
    assert "cone 6" in read_note("Kiln")
    source.write_text("cone 10")
    run("import", source)
    assert texts(file) == ["# Kiln\ncone 10"] and execute("PRAGMA user_version") == [(FORMAT,)]
    undo(2)
    undo(1)
    assert texts(file) == []


def test_a_newer_format_can_be_read_but_not_written(file):
    add_note("tea", "T")
    execute("PRAGMA user_version = 99")
    assert "tea" in read_notes()
    with refused("newer claude-notebook"):
        delete_note("T")
    assert texts(file) == ["# T\ntea"] and execute("PRAGMA user_version") == [(99,)]
