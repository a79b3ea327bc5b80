"""The history follows its notebook, and its numbers are never taken for another's."""

import os

from support import change, link, posix_only, refused, texts

from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, read_notes, undo


def test_the_history_follows_a_notebook_that_is_moved_and_linked_to(run, file, home):
    add_note("zq8z", "Secret"), delete_note("Secret"), add_note("one")
    stale = file.read_bytes()
    add_note("two"), add_note("three")
    (home / "synced").mkdir()
    link(file, moved := file.rename(home / "synced" / "notes.txt"))
    undo()
    moved.write_bytes(stale)
    undo(change(read_notes()))
    assert texts(moved) == ["one", "two"]
    assert "another notebook" not in run("list") + run("purge", "--yes", status=0)
    kept = [path for path in home.rglob("history.db*") if "-shm" not in path.name]
    assert not [path for path in kept if b"zq8z" in path.read_bytes()]


def test_a_link_that_an_editor_replaces_by_a_file_is_reported(file, home):
    link(file, home / "synced.txt")
    add_note("one")
    stale = file.read_bytes()
    add_note("two")
    (draft := home / "draft").write_bytes(stale)
    os.replace(draft, file)
    reply = read_notes()
    assert f"was a link to {home / 'synced.txt'}" in reply and 'removed "two"' in reply
    undo(change(reply))
    assert texts(file) == ["one", "two"] and "Notice" not in read_notes()


def test_a_link_that_is_pointed_at_another_notebook_leaves_each_its_history(file, home):
    link(file, home / "work.txt")
    add_note("work")
    for name in ("play.txt", "work.txt"):
        file.unlink()
        link(file, home / name)
        assert "Notice" not in read_notes()
    undo(1)
    assert texts(file) == []


@posix_only
def test_a_number_from_a_deleted_history_undoes_no_other_change(run, file):
    assert change(add_note("ours")) == 1
    for part in current().folder.path.glob("history.db*"):
        part.unlink()
    assert run("add", "theirs", "--json")["change"] == 1
    with refused("now another one"):
        undo(1)
    undo(change(add_note("later")))
    assert texts(file) == ["ours", "theirs"]
