"""What the history keeps, how much room that takes, and when it goes."""

import ctypes
import os
import random
import sys
import time
from unittest.mock import Mock

import pytest
from support import change, ids, many, refused, texts

from claude_notebook.disk import disk, metadata
from claude_notebook.storage import comparison, updater
from claude_notebook.storage.notebooks import current
from notebook import (
    add_note,
    delete_note,
    edit_note,
    read_notes,
    search_notes,
    undo,
    write_note,
)

DAY = 86400


def history_size():
    with current().transaction() as tx:
        return len("".join(tx.db.iterdump()))


def holding(word, home):
    files = (path for path in home.rglob("*") if path.is_file() and path.stat().st_size)
    return [p.name for p in files if not p.name.endswith("-shm") and word in p.read_bytes().lower()]


@pytest.mark.parametrize("start", [b"2020-01-01 09:00  # Log\n", b"2020/1/1 # Log\r\n\ttyped\r\n"])
@pytest.mark.long
def test_the_history_grows_with_what_was_changed(file, start):
    file.write_bytes(start)
    sizes = []
    for _ in range(3):
        for _ in range(60):
            add_note(os.urandom(40).hex(), "Log")
        sizes.append(history_size())
    assert sizes[2] - sizes[1] < 1.1 * (sizes[1] - sizes[0])
    for _ in range(180):
        undo()
    assert file.read_bytes() == start


@pytest.mark.parametrize("words", [4000, 16_000, 120_000])
def test_an_edit_in_the_middle_of_a_long_line_is_undone_after_edits_at_both_ends(file, words):
    rng = random.Random(1)
    half = " ".join(f"w{rng.randrange(9999)}" for _ in range(words // 2))
    write_note("T", f"first {half} middle {half} last")
    before = history_size()
    number = change(edit_note("middle", "centre", "T"))
    edit_note("first", "start", "T")
    edit_note("last", "end", "T")
    assert history_size() - before < 5000
    undo(number)
    assert texts(file) == [f"# T\nstart {half} middle {half} end"]


def test_a_long_run_of_accents_is_never_normalised_at_once(file, monkeypatch):
    import unicodedata

    longest, real = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda f, s: longest.append(s.count("\u0301")) or real(f, s)
    )
    marks = "\u0301\u0323" * 25_000
    add_note(f"#a{marks}\n- [ ] a{marks}", "T")
    edit_note(f"#a{marks}", "b", "T")
    assert ids(search_notes("b")) and 0 < max(longest) <= 50


def test_a_deleted_note_leaves_no_trace_after_ninety_days(file, home, monkeypatch):
    file.write_bytes(many(300))
    write_note("Zq8ztitle", "- [ ] zq8ztodo #zq8ztag " + "zq8zlong " * 3000)
    assert ids(search_notes("zq8ztodo"))
    delete_note("Zq8ztitle")
    assert holding(b"zq8z", home)
    now = time.time()
    for days in (90, 91):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        read_notes()
    assert holding(b"zq8z", home) == []
    assert "number 299" in search_notes("299")


def test_a_change_stamped_in_the_future_keeps_no_other_from_expiring(monkeypatch):
    now = time.time()
    for days, text in [(4000, "future"), (0, "old"), (80, "recent")]:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        add_note(text)
    for days in (90, 91):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        read_notes()
    with refused("no change 2"):
        undo(2)
    assert "recent" in undo(3)


def test_a_clock_that_is_ahead_for_less_than_a_day_erases_nothing(monkeypatch):
    add_note("tea")
    now = time.time()
    for days in (365, 365.9, 0, 366.5, 0):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        read_notes()
    assert "tea" in undo(1)


def test_changes_still_expire_after_a_clock_was_wrong(monkeypatch):
    add_note("tea")
    now = time.time()
    for days in (365, 0, 91, 93):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        read_notes()
    with refused("no change 1"):
        undo(1)


def test_a_clock_set_back_erases_nothing(monkeypatch):
    add_note("tea")
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert "tea" in undo(1)


@pytest.mark.parametrize("at", range(1, 8))
def test_an_impossible_date_counts_with_the_note_above_wherever_it_lies(file, monkeypatch, at):
    monkeypatch.setattr(comparison, "LONG_RUN", 5)
    monkeypatch.setattr(comparison, "SHORT_RUN", 2)
    lines = [b"2026-01-%02d note\n" % day for day in range(1, 9)]
    file.write_bytes(b"".join(lines))
    read_notes()
    lines.insert(at, b"2026-02-30 09:00  odd\n")
    file.write_bytes(b"".join(lines))
    day = f"2026-01-{at:02}"
    assert "odd" in read_notes(since=day, until=day)
    delete_note(id=ids(read_notes(since=day, until=day))[0])
    assert "odd" not in read_notes(since=day, until="2026")


def test_notes_keep_their_order_when_the_room_between_two_runs_out(file, monkeypatch):
    monkeypatch.setattr(updater, "STEP", 8)
    monkeypatch.setattr(updater, "ROOMY", 2)
    file.write_bytes(b"2020-01-01 first\n" + b"".join(b"2020-03-01 #t n%d\n" % n for n in range(9)))
    for number in range(20):
        add_note(f"between {number}", date="2020-02-01")
    assert [line.split("  ")[1] for line in read_notes(99).split("\n")] == texts(file)
    assert texts(file)[1:21] == [f"between {number}" for number in range(20)]
    assert len(ids(read_notes(99, tag="t"))) == 9 and ids(search_notes("n8"))


def test_an_append_to_a_file_that_is_briefly_in_use_is_retried(file, monkeypatch):
    add_note("one")
    refusals, real = [PermissionError(13, "in use")] * 2, os.open

    def in_use(path, *arguments):
        if refusals and path == file:
            raise refusals.pop()
        return real(path, *arguments)

    monkeypatch.setattr(os, "open", in_use)
    add_note("two")
    assert not refusals and texts(file) == ["one", "two"]


@pytest.mark.skipif(sys.platform != "linux", reason="only here can Python set attributes")
def test_an_edit_keeps_the_file_s_attributes(file):
    write_note("T", "old")
    try:
        os.setxattr(file, "user.tag", b"red")
    except OSError:
        pytest.skip("this drive keeps no attributes")
    write_note("T", "new")
    assert os.getxattr(file, "user.tag") == b"red"


@pytest.mark.skipif(sys.platform == "win32", reason="it stands in for macOS on POSIX")
def test_on_macos_an_edit_asks_the_system_to_copy_finder_s_tags(file, monkeypatch):
    calls = []
    system = type("System", (), {"copyfile": staticmethod(lambda *given: calls.append(given))})
    write_note("T", "old")
    monkeypatch.setattr(metadata, "sys", type("Sys", (), {"platform": "darwin"}))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: system)
    write_note("T", "new")
    copy_acl_and_xattr = 0b101
    assert calls == [(bytes(file), bytes(disk.temporary(file)), None, copy_acl_and_xattr)]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("write", ["add", "delete", "undo"])
def test_an_interrupted_write_of_a_duplicate_stands_if_the_file_has_it(file, monkeypatch, write):
    file.write_bytes(b"2020-01-01  pill\n" * 4)
    first, second, third, fourth = ids(read_notes())
    delete_note(id=second)
    deleted = change(delete_note(id=fourth))
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(updater.Updater, "replace", Mock(side_effect=Killed))
        if write == "add":
            add_note("pill", date="2020-01-01")
        elif write == "delete":
            delete_note(id=first)
        else:
            undo(deleted)
    reply = read_notes()
    expected = {
        "add": [first, third, f"{first}4"],
        "delete": [third],
        "undo": [first, third, fourth],
    }
    assert "Notice" not in reply and ids(reply) == expected[write]
    undo(deleted + 1)
    assert ids(read_notes()) == [first, third]


def test_many_duplicates_are_numbered_without_a_query_for_each(file):
    title = b"2020-01-01  # Old\n"
    file.write_bytes(title + b"2020-01-02  see [[Old]]\n" * 50)
    edit_note("Old", "New", "Old")
    queries = []
    with current().transaction() as tx:
        tx.db.set_trace_callback(queries.append)
    edit_note("New", "Old", "New")
    assert (
        sum("old_id BETWEEN" in query for query in queries) == 3
    )  # the title, the first, the rest
