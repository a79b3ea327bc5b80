"""The index is disposable: whatever happens to it, answers stay right and saves go through."""

import os
import random
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from support import ids, many, ordinary_user, posix_only, refused, texts

from claude_notebook.search import index, ranker
from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, search_notes


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def block(folder):
    shutil.rmtree(folder)
    folder.write_bytes(b"not a folder")


DAMAGE = {
    "deleted": shutil.rmtree,
    "emptied": lambda folder: [path.write_bytes(b"") for path in files(folder)],
    "overwritten": lambda folder: [
        path.write_bytes(random.Random(1).randbytes(path.stat().st_size)) for path in files(folder)
    ],
    "cut short": lambda folder: [os.truncate(p, p.stat().st_size // 2) for p in files(folder)],
    "unwritable": block,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_two_servers_survive_damage_to_the_index(launch, file, damage):
    file.write_bytes(b"2019-01-01 walrus one\n2019-01-01 # Gone\n  walrus\n" + many(500))
    servers = [launch(), launch()]
    assert [len(ids(server.call("search_notes", query="walrus"))) for server in servers] == [2, 2]
    DAMAGE[damage](current().folder.index)
    servers[0].call("add_note", text="walrus two")
    servers[1].call("delete_note", title="Gone")
    for server in servers * 2:
        reply = server.call("search_notes", query="walrus")
        assert len(ids(reply)) == 2 and "walrus one" in reply and "walrus two" in reply
    assert len(texts(file)) == 502


def test_a_bug_in_ranking_leaves_the_index_alone(monkeypatch):
    add_note("walrus")
    search_notes("walrus")
    path = current().folder.index / index.FILE
    before = path.read_bytes()
    monkeypatch.setattr(ranker, "LETTERS", None)
    with refused("TypeError"):
        search_notes("walrus")
    assert path.read_bytes() == before


def test_a_sqlite_with_no_fts5_is_named_as_the_cause(monkeypatch):
    add_note("walrus")
    monkeypatch.setattr(index, "SCHEMA", index.SCHEMA.replace("USING fts5 ", "USING fts5_ "))
    with refused("no such module: fts5.*newer Python"):
        search_notes("walrus")
    monkeypatch.setattr(index, "SCHEMA", index.SCHEMA.replace("fts5_", "fts5"))
    assert ids(search_notes("walrus"))


@pytest.mark.parametrize("count", [1, 600])
def test_the_words_of_notes_that_have_gone_leave_the_index(file, count):
    file.write_bytes(many(count, "walrus{}") + b"2021-01-01  narwhal\n")
    search_notes("walrus")
    file.write_bytes(b"2021-01-01  narwhal\n")
    search_notes("narwhal")
    with closing(sqlite3.connect(current().folder.index / index.FILE)) as db:
        assert db.execute("SELECT word, count FROM words").fetchall() == [("narwhal", 1)]
        assert not db.execute("SELECT rowid FROM spellings('alrus')").fetchall()


def test_an_index_of_an_older_kind_is_removed():
    add_note("walrus")
    folder = current().folder.index
    folder.mkdir()
    (folder / "words-2.db").write_bytes(b"walrus")
    assert ids(search_notes("walrus")) and files(folder) == [folder / index.FILE]


@posix_only
def test_a_read_only_index_is_done_without(file, home):
    file.write_bytes(many(10))
    search_notes("note")
    folder = current().folder.index
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o500 if path.is_dir() else 0o400)
    file.write_bytes(many(500))
    with ordinary_user(home):
        add_note("walrus")
        assert "number 499" in search_notes("499") and ids(search_notes("walrus"))


def test_a_server_killed_while_indexing_leaves_no_wrong_answer(launch, file):
    count = 30_000
    file.write_bytes(many(count))
    victim = launch()
    victim.send("tools/call", {"name": "search_notes", "arguments": {"query": "note"}})
    path = current().folder.index / index.FILE
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size > 100_000):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    victim.process.kill()
    victim.process.wait()
    for number in (0, count // 2, count - 1):
        assert len(ids(search_notes(str(number)))) == 1
    assert file.read_bytes() == many(count)


@pytest.mark.parametrize("saves", [0, 1, 5])
def test_a_history_that_is_restored_from_a_backup_gets_a_new_index(file, saves):
    add_note("alpha", "A")
    current().close()
    backup = {path: path.read_bytes() for path in (file, current().folder.history)}
    add_note("banana"), delete_note("A"), search_notes("banana")
    current().close()
    for path, data in backup.items():
        path.write_bytes(data)
    for _ in range(saves):
        add_note("cherry")
    assert [len(ids(search_notes(word))) for word in ("alpha", "banana", "cherry")] == [1, 0, saves]


@pytest.mark.parametrize("changed", [1, 600])
def test_a_hand_edit_between_two_searches_is_seen(file, changed):
    file.write_bytes(many(600, "walrus n{}"))
    assert ids(search_notes("walrus n0", limit=1))
    file.write_bytes(file.read_bytes().replace(b"walrus", b"narwhal", changed))
    assert "narwhal n0" in search_notes("narwhal n0", limit=1)
    assert "walrus n0" not in search_notes("walrus n0")


def test_servers_see_each_other_s_commits(launch, file):
    other = launch()
    for turn in range(3):
        with file.open("ab") as outside:
            outside.write(many(300, f"round{turn} n{{}}"))
        assert ids(other.call("search_notes", query=f"round{turn}"))
        assert f"round{turn} n7\n" in search_notes(f"round{turn} n7")


def test_a_search_that_runs_out_of_time_says_so_and_the_next_goes_on(file, monkeypatch):
    file.write_bytes(many(5000))
    for name, value in {"TIMEOUT": 0, "TURN": 0, "BATCH": 10_000}.items():
        monkeypatch.setattr(index, name, value)
    reply = search_notes("number")
    assert ids(reply) and "indexed so far" in reply
    monkeypatch.setattr(index, "TIMEOUT", 60)
    assert search_notes("4999").endswith("number 4999")


def test_an_index_that_followed_every_change_equals_a_new_one(file):
    rng = random.Random(3)
    words = ["tea", "walrus", "Müller", "会議", "#home", "```", "2020-05-05", "x " * 400]

    def line():
        return f"  2020-0{rng.randint(1, 9)}-01  {' '.join(rng.choices(words, k=2))}"

    def contents():
        with closing(sqlite3.connect(current().folder.index / index.FILE)) as db:
            rows = db.execute("SELECT position, date, start, text, title FROM passages")
            counts = db.execute("SELECT word, count FROM words")
            terms = db.execute("SELECT term, doc FROM terms WHERE term NOT GLOB '_*'")
            return sorted(rows), sorted(counts), sorted(terms)

    lines = ["2020-01-01  # Log", *(line() for _ in range(19))]
    for _ in range(40):
        at = rng.choice([len(lines), len(lines), rng.randint(1, len(lines))])
        added = rng.choice([[], [line()], [line(), line()], ["  ```"], ["2020-03-03  # Other"]])
        lines[at : at + rng.randint(0, 3)] = added
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
        search_notes("tea")
        followed, kept = contents(), (current().folder.index / index.FILE).read_bytes()
        shutil.rmtree(current().folder.index)
        search_notes("tea")
        assert followed == contents() and followed[1] == followed[2]
        (current().folder.index / index.FILE).write_bytes(kept)


@posix_only
@pytest.mark.parametrize("rebuilt_first", [False, True])
def test_purge_leaves_nothing_in_an_index_that_a_server_has_open(run, file, rebuilt_first):
    add_note("walrus", title="Secret")
    search_notes("walrus")
    with (current().folder.index / index.FILE).open("r+b", buffering=0) as held:
        assert b"walrus" in held.read()
        if rebuilt_first:
            held.seek(0)
            held.write(b"damage")
            assert ids(search_notes("walrus"))
        delete_note(title="Secret")
        run("purge", "--yes")
        held.seek(0)
        assert b"walrus" not in held.read()
    assert not ids(search_notes("walrus"))


def test_an_index_file_that_was_replaced_is_the_one_that_is_brought_up_to_date(file):
    add_note("tea")
    search_notes("tea")
    path = current().folder.index / index.FILE
    os.replace(shutil.copy(path, path.with_name("copy")), path)
    add_note("walrus")
    assert ids(search_notes("walrus"))
    assert b"walrus" in path.read_bytes()


def test_a_server_indexes_a_large_notebook_before_it_is_asked(launch, file):
    file.write_bytes(many(3000, "note {} " + "and so on " * 40))
    server = launch()
    path, deadline = current().folder.index / index.FILE, time.monotonic() + 60
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert path.exists()
    assert "note 2999 " in server.call("search_notes", query="2999")
