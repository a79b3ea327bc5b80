import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import (
    ROOT,
    SERVER,
    change,
    ids,
    link,
    many,
    ordinary_user,
    posix_only,
    refused,
    texts,
    untimed,
)

from claude_notebook.disk import disk, locks
from claude_notebook.errors import NotebookError
from claude_notebook.storage import notebooks, transaction
from claude_notebook.storage import notebooks as storage
from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, read_note, read_notes, undo, write_note


def test_calls_sent_at_once_on_one_connection_are_all_applied(launch, file):
    server = launch()
    (old,) = ids(server.call("add_note", text="old"))
    for name, arguments in [
        ("add_note", {"text": "one"}),
        ("add_note", {"text": "two"}),
        ("delete_note", {"id": old}),
    ]:
        server.send("tools/call", {"name": name, "arguments": arguments})
    assert not any(server.receive().get("isError") for _ in range(3))
    assert sorted(texts(file)) == ["one", "two"]


@pytest.mark.long
def test_four_servers_add_while_one_edits_and_deletes(launch, file):
    def add(number):
        server = launch()
        for n in range(200):
            server.call("add_note", text=f"from {number}: {n}")

    def rework():
        server = launch()
        for n in range(40):
            server.call("write_note", title=f"t{n}", content="draft")
            server.call("edit_note", title=f"t{n}", old="draft", new="final")
            if n % 2:
                server.call("delete_note", title=f"t{n}")

    with ThreadPoolExecutor(5) as pool:
        for job in [pool.submit(rework), *(pool.submit(add, n) for n in range(4))]:
            job.result()
    expected = [f"from {s}: {n}" for s in range(4) for n in range(200)]
    assert sorted(texts(file)) == sorted(expected + [f"# t{n}\nfinal" for n in range(0, 40, 2)])


def test_first_calls_that_come_together_get_one_notebook(file, monkeypatch):
    folder_of = notebooks.folder_of
    monkeypatch.setattr(notebooks, "folder_of", lambda path: time.sleep(0.05) or folder_of(path))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_note, "abcd"))
    assert sorted(texts(file)) == list("abcd")
    for _ in range(4):
        undo()
    assert texts(file) == []


def test_threads_share_the_notebook(file):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: add_note(f"line {n}", title="Log"), range(80)))
    assert sorted(untimed(texts(file)[0]).replace("NOW  ", "").split("\n")[1:]) == sorted(
        f"line {n}" for n in range(80)
    )


@posix_only
@pytest.mark.parametrize("tool", ["add_note", "write_note"])
def test_a_file_size_limit_is_named_and_the_file_stays_as_it_was(launch, file, home, tool):
    file.write_bytes(b"2020-01-01 # T\n" + many(30_000))
    before = file.read_bytes()
    read_note(title="T")
    current().close()
    limited = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, [{len(before) + 200}] * 2); "
    run = f"import runpy; runpy.run_path({SERVER[1]!r}, run_name='__main__')"
    server = launch([sys.executable, "-c", limited + run], PYTHONPATH=str(ROOT))
    arguments = {"text": "x" * 500} if tool == "add_note" else {"title": "T", "content": "x" * 500}
    with pytest.raises(NotebookError, match="disk is full or a file-size limit"):
        server.call(tool, **arguments)
    assert file.read_bytes() == before
    assert sorted(os.listdir(home)) == [".claude-notebook", file.name]
    assert "Notice" not in server.call("read_notes")
    assert server.call("browse_notes", show="changes") == "No changes."


def test_a_deletion_by_a_stale_id_is_refused_with_the_present_text(file):
    (old,) = ids(add_note("Dentist on Monday"))
    file.write_bytes(file.read_bytes().replace(b"Monday", b"Friday"))
    with refused("Dentist on Friday") as error:
        delete_note(id=old)
    assert ids(str(error.value)) == ids(read_note())
    assert texts(file) == ["Dentist on Friday"]


def test_a_last_line_without_an_end_is_not_joined_to_the_new_note(file):
    file.write_bytes(b"2026-01-05 09:30  eggs")
    add_note("tea")
    assert texts(file) == ["eggs", "tea"]


def test_a_date_in_the_text_does_not_start_another_note(file):
    add_note("log:\n2020-01-01 09:00  boot")
    assert texts(file) == ["log:\n2020-01-01 09:00  boot"]
    assert "boot" in read_notes(since="yesterday")


@pytest.mark.parametrize(
    "before", [b"MY LIST\n", b"MY LIST", b"\xef\xbb\xbfMY LIST\r\n\r\n", b"\xef\xbb\xbf", b"A\r\nB"]
)
def test_adding_and_deleting_leaves_the_file_byte_for_byte(file, before):
    file.write_bytes(before)
    delete_note(id=ids(add_note("tea\nfor two"))[0])
    assert file.read_bytes() == before


def test_new_lines_end_as_the_file_s_do(file):
    file.write_bytes(b"\xef\xbb\xbf2020-01-01 # T\r\n  - b\r\n")
    add_note("a\nb")
    add_note("- c", title="T", as_is=True)
    assert file.read_bytes().startswith(b"\xef\xbb\xbf2020-01-01 # T\r\n  - b\r\n  - c\r\n")
    assert file.read_bytes().endswith(b"a\r\n  b\r\n")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_and_the_mode_are_kept(file, home, mode):
    target = home / "Dropbox" / "notes.txt"
    target.parent.mkdir()
    target.write_bytes(b"2020-01-01 # T\n  old\n")
    target.chmod(mode)
    link(file, target)
    kept = target.stat().st_mode
    write_note("T", "new")
    assert file.is_symlink() and target.stat().st_mode == kept
    assert texts(target) == ["# T\nnew"]


@posix_only
def test_new_files_are_private(file, home):
    add_note("secret")
    assert not any(path.stat().st_mode & 0o077 for path in home.rglob("*"))


def test_a_refused_replace_is_retried(file, home, monkeypatch):
    write_note("T", "old")
    refusals, replace = [PermissionError(13, "in use")] * 2, os.replace

    def busy(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", busy)
    write_note("T", "new")
    assert not refusals and texts(file) == ["# T\nnew"]
    assert sorted(os.listdir(home)) == [".claude-notebook", file.name]


def test_a_file_held_open_for_a_moment_is_waited_for(file):
    write_note("T", "old")
    threading.Timer(0.15, file.open().close).start()
    write_note("T", "new")
    assert texts(file) == ["# T\nnew"]


def test_a_line_appended_during_an_edit_is_kept(file, monkeypatch):
    write_note("T", "old")
    typed, fsync = [b"2020-01-01 typed meanwhile\n"], os.fsync

    def meddle(fd):
        if typed:
            with file.open("ab") as outside:
                outside.write(typed.pop())
        fsync(fd)

    monkeypatch.setattr(disk, "_sync", meddle)
    assert "Notice" not in write_note("T", "new")
    assert texts(file) == ["# T\nnew", "typed meanwhile"]


@posix_only
def test_a_line_appended_just_as_the_file_is_replaced_is_kept(file, monkeypatch):
    write_note("T", "old")
    replace = os.replace

    def meddle(*paths):
        with file.open("ab") as outside:
            replace(*paths)
            outside.write(b"2020-01-01 typed meanwhile\n")

    monkeypatch.setattr(os, "replace", meddle)
    write_note("T", "new")
    assert texts(file) == ["# T\nnew", "typed meanwhile"] and "meanwhile" in read_note()


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_near_twins_and_twins_are_each_deletable_alone(file, order):
    pills = ["Pill at 8am", "Pill at 8pm", "Pill at 8pm"]
    named = [ids(add_note(text))[0] for text in pills]
    assert ids(read_notes()) == named and len(set(named)) == 3
    for done, index in enumerate(order, 1):
        delete_note(id=named[index])
        with refused("removed"):
            delete_note(id=named[index])
        assert ids(read_notes()) == [named[n] for n in sorted(order[done:])]


def test_twins_far_apart_get_distinct_ids(file):
    file.write_bytes(b"2020-01-01 twin\n" + many(2000) + b"2020-01-01 twin\n")
    (last,) = ids(read_note())
    (first,) = ids(read_notes(last=1, offset=2001))
    assert first != last and ids(read_note()) == [last]


def test_deleting_an_unknown_id_is_an_error(file):
    add_note("tea")
    for unknown in ("abcdefgh", "1", "'; DROP TABLE notes"):
        with refused("No note has the id"):
            delete_note(id=unknown)
    assert texts(file) == ["tea"]


@pytest.mark.parametrize("title", ["../x", "CON", "a/b: c?"])
def test_a_title_is_only_a_title(file, home, title):
    write_note(title, "text")
    assert read_note(title=title).endswith(f"# {title}\ntext")
    assert sorted(os.listdir(home)) == [".claude-notebook", file.name]


def test_any_character_is_saved_under_an_ascii_locale(launch, file):
    server = launch(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "☃" in server.call("add_note", text="☃")
    assert file.read_bytes().endswith("  ☃\n".encode())


def test_a_read_only_notebook_is_read_but_not_written(file):
    write_note("T", "old")
    file.chmod(0o444)
    for attempt in (lambda: add_note("x"), lambda: write_note("T", "new"), lambda: undo(1)):
        with refused("read-only"):
            attempt()
    assert "old" in read_notes()


def test_a_lock_held_too_long_is_an_error_and_the_next_call_works(file, monkeypatch):
    add_note("one")
    monkeypatch.setattr(storage, "TIMEOUT", 0.05)
    with locks.locked(current().folder.lock, 1), refused("locked for too long"):
        add_note("two")
    add_note("three")
    assert texts(file) == ["one", "three"]


@posix_only
def test_notes_can_be_read_when_the_history_cannot_be_written(file, home):
    file.write_bytes(b"2020-01-01 # T\n  kept\n")
    (home / ".claude-notebook").mkdir(0o500)
    with ordinary_user(home):
        assert "kept" in read_note(title="T")
        with refused("permission denied"):
            add_note("x")


def test_a_damaged_history_is_set_aside_and_costs_no_note(file):
    add_note("one")
    current().close()
    current().folder.history.write_bytes(b"junk" * 2000)
    assert "history was damaged" in add_note("two")
    assert texts(file) == ["one", "two"]


@pytest.mark.parametrize("how", ["purge", "time"])
def test_a_history_that_was_set_aside_is_erased_like_any_other(run, monkeypatch, how):
    add_note("one")
    current().close()
    current().folder.history.write_bytes(b"junk" * 2000)
    add_note("two")
    assert current().folder.damaged_histories()
    if how == "purge":
        run("purge", "--yes")
    for at in [time.time() + days * 86400 for days in (91, 93) if how == "time"]:
        monkeypatch.setattr(time, "time", lambda at=at: at)
        read_notes()
    assert not current().folder.damaged_histories()


def test_limits_hold_from_both_sides(file, monkeypatch):
    add_note("x" * 1_000_000)
    write_note("t" * 200, "x" * 999_000)
    before = file.read_bytes()
    with refused("limit is 1,000,000"):
        add_note("x" * 1_000_001)
    with refused("limit is 1,000,000"):
        add_note("x" * 1000, title="t" * 200)
    with refused("limit is 200"):
        write_note("t" * 201, "x")
    monkeypatch.setattr(transaction, "MAX_SIZE", len(before) + 20)
    with refused("512 MiB"):
        add_note("xx")
    assert file.read_bytes() == before
    assert change(add_note("x")) == 3


def test_a_full_notebook_can_be_made_smaller(file, monkeypatch):
    write_note("A", "x" * 100)
    monkeypatch.setattr(transaction, "MAX_SIZE", file.stat().st_size)
    write_note("A", "y" * 99)
    assert texts(file) == ["# A\n" + "y" * 99]


def test_a_notebook_past_the_limit_is_refused(file):
    with file.open("wb") as huge:
        huge.truncate(512 * 2**20 + 1)
    with refused("512 MiB"):
        read_notes()


def test_the_file_s_time_moves_on_with_each_change(file):
    write_note("T", "old")
    os.utime(file, (1e9, 1e9))
    write_note("T", "new")
    assert time.time() - file.stat().st_mtime < 3600


def test_a_stray_byte_order_mark_at_the_end_joins_no_note(file):
    file.write_bytes("top\n2020-01-01  # Last\n\ufeff".encode())
    delete_note("Last")
    assert texts(file) == ["top"]


def test_a_write_that_starts_over_is_not_taken_for_what_got_in_its_way(file, monkeypatch):
    add_note("kept")
    stale, splice = file.read_bytes(), disk.splice
    number = change(add_note("added"))

    def after_a_stale_save(*arguments):
        file.write_bytes(stale)
        return splice(*arguments)

    monkeypatch.setattr(disk, "splice", after_a_stale_save)
    reply = undo(number)
    assert reply.startswith("Notice") and "nothing left to undo" in reply


def test_a_note_typed_below_one_that_keeps_its_id_gets_an_id_of_its_own(file):
    line = b"2020-01-01 09:00  twin\n"
    file.write_bytes(line)
    read_notes()
    file.write_bytes(b"2019-01-01 09:00  above\n" + line * 3)
    assert len(set(ids(read_notes()))) == 4
