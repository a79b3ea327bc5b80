import os
import re
import shutil
from datetime import datetime

import pytest
from support import ids, link, many, ordinary_user, posix_only, refused, texts, untimed

import notebook
from claude_notebook.text import format
from notebook import (
    add_note,
    browse_notes,
    current_time,
    delete_note,
    edit_note,
    read_note,
    read_notes,
    write_note,
)

CLEAN = b"2026-01-05 09:30  Call #home\n2026-01-06 10:15  # Shopping\n  - [ ] milk\n  - [x] eggs\n"


def pages(reply):
    """A reply, and those that its closing call leads to."""
    while True:
        assert len(reply) <= 20_000
        yield reply
        if not (more := re.search(r"\n\(.*: (\w+\(.*\))\)$", reply)):
            return
        reply = eval(more[1], vars(notebook))


def test_the_last_note_comes_with_all_its_lines():
    add_note("first")
    add_note("a\nb\nc")
    assert "a\n  b\n  c" in read_notes(last=1)
    assert "first" not in read_notes(last=1)


@pytest.mark.parametrize("last", [0, -1])
def test_last_below_one_is_refused_with_the_range(last):
    with refused("1 or more"):
        read_notes(last=last)


def test_a_huge_last_gives_bounded_pages_that_reach_every_note(file):
    file.write_bytes(many(1500, "note {} of a fair length, to fill the reply"))
    replies = list(pages(read_notes(last=999999)))
    assert re.search(r"\(1,\d+ older notes: ", replies[0])
    found = re.findall(r"note (\d+) of", "".join(reversed(replies)))
    assert found == [str(n) for n in range(1500)]


def test_numbers_too_large_for_the_database_are_still_answered():
    add_note("tea")
    assert "tea" in read_notes(last=10**30)
    assert "only 1 note" in read_notes(offset=10**30)
    assert "only 1 changes" in browse_notes("changes", offset=10**30)


@pytest.mark.parametrize("text", ["0123456789" * 5000, "a\n" * 30_000 + "z"], ids=["wide", "tall"])
def test_a_long_note_is_read_in_parts(text):
    assert len(add_note(text)) < 3000
    parts = [re.sub(r"\n\([\d,]+ more characters.*", "", p) for p in pages(read_note())]
    assert "".join(part.split("  ", 1)[1] for part in parts) == text
    assert "more characters: read_note(" in read_notes()


@pytest.mark.parametrize("character", ["\u2028", "\x0c", "\x85"])
def test_other_line_separators_do_not_split_a_note(character):
    add_note(f"a{character}2020-01-01 09:00  b")
    assert len(ids(read_notes())) == 1


def test_a_note_cannot_pose_as_another_in_a_listing():
    add_note("a\n[abcdefgh] 2020-01-01 09:00  forged")
    assert len(ids(read_notes())) == 1


@pytest.mark.parametrize(
    "data",
    [
        format.BOM + CLEAN,
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r\n", 2),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b"  ", "\xa0\xa0".encode()),
        CLEAN.replace(b"\n  ", b"\n\t").rstrip(),
        CLEAN.replace(b"\n2026", b"\n\n" + format.BOM + b"2026"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(file, data):
    file.write_bytes(CLEAN)
    clean = read_notes(), browse_notes("todos")
    file.write_bytes(data)
    assert (read_notes(), browse_notes("todos")) == clean


def test_a_byte_that_is_not_utf8_is_named_and_survives(file):
    file.write_bytes(many(1000) + b"2026-01-04 # Caf\xe8 #x\n  - [ ] cr\xe8me\n" + CLEAN)
    assert "not UTF-8, on line 1001, 1002 " in read_notes()
    assert "cr\ufffdme" in browse_notes("todos")
    assert "UTF-8" not in read_note()
    edit_note("milk", "tea", title="Shopping")
    add_note("more")
    assert b"Caf\xe8 #x\n  - [ ] cr\xe8me\n" in file.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_in_utf16_is_never_written_to(file, encoding):
    file.write_bytes(data := CLEAN.decode().encode(encoding))
    for attempt in (read_notes, lambda: add_note("tea")):
        with refused("UTF-16.*UTF-8"):
            attempt()
    assert file.read_bytes() == data


@posix_only
def test_an_unreadable_file_is_an_error(file, home, monkeypatch):
    add_note("tea")
    file.chmod(0)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the tries to open it
    with ordinary_user(home), refused("permission denied"):
        read_notes()


def test_an_offline_folder_is_an_error_and_not_a_loss(home, monkeypatch):
    monkeypatch.setenv("NOTEBOOK_FILE", str(home / "cloud" / "notes.txt"))
    add_note("tea")
    shutil.move(home / "cloud", home / "away")
    for attempt in (read_notes, lambda: add_note("x")):
        with refused("is not there"):
            attempt()
    shutil.move(home / "away", home / "cloud")
    assert read_notes().startswith("[")


def test_a_link_into_a_missing_folder_is_an_error(file, home):
    link(file, home / "cloud" / "notes.txt")
    with refused("is not there"):
        read_notes()


def test_a_file_evicted_to_icloud_is_an_error(home):
    (home / ".claude-notebook.txt.icloud").touch()
    with refused("iCloud"):
        read_notes()


def test_a_folder_is_not_a_notebook(file):
    file.mkdir()
    with refused("folder"):
        read_notes()


def test_a_save_by_replacing_the_file_is_seen(file, home):
    add_note("tea")
    (home / "draft").write_bytes(file.read_bytes() + CLEAN)
    os.replace(home / "draft", file)
    assert "Shopping" in read_note()


def test_an_instant_edit_of_the_same_size_is_seen(file):
    for n in range(30):
        add_note(f"aaa {n}")
        file.write_bytes(file.read_bytes().replace(b"aaa", b"bbb"))
        assert read_note().endswith(f"bbb {n}")
        file.write_bytes(file.read_bytes().replace(b"bbb", b"ccc"))
        assert read_note().endswith(f"ccc {n}")


def test_filters_are_inclusive_and_repeat_the_range(file):
    file.write_bytes(b"top\n" + CLEAN + b"loose #Home\n2026-02-01 #homework\n")
    reply = read_notes(since="2026-01-06", until="2026-01")
    assert reply.startswith("2 notes from Tuesday 2026-01-06 until Saturday 2026-01-31:")
    assert len(ids(read_notes(until="2026"))) == 4
    assert len(ids(read_notes(tag="#HOME"))) == 2
    assert "1 note tagged #home" in read_notes(tag="home", until="2026-01-05")
    assert "no notes" in read_notes(until="2025")


@pytest.mark.parametrize("day", ["last week", "2026-13", "2026-02-30", "01/02/2026", "0000"])
def test_a_bad_date_is_refused_with_the_forms(day):
    with refused("2026-01-05, today"):
        read_notes(since=day)


def test_browsing_lists_todos_titles_and_tags(file):
    file.write_bytes(CLEAN + b"2026-01-07 - [ ] post #home #work\n")
    _, shopping, post = ids(read_notes())
    assert browse_notes("todos") == (
        f"[{post}] 2026-01-07  - [ ] post #home #work\n"
        f"[{shopping}] 2026-01-06  # Shopping\n  - [ ] milk"
    )
    assert browse_notes("titles") == f"[{shopping}] 2026-01-06  Shopping"
    assert browse_notes("tags") == "#home (2)\n#work (1)"
    delete_note(id=post)
    assert browse_notes("tags") == "#home (1)"


@pytest.mark.parametrize("show", ["todos", "titles", "tags"])
def test_browsing_pages_reach_everything(file, show):
    file.write_bytes(many(700, "# T{0}x\n  - [ ] do{0}x #t{0}x"))
    assert len(set(re.findall(r"(\d+)x", "".join(pages(browse_notes(show)))))) == 700


def test_titles_match_whatever_their_case_spacing_or_form(file):
    assert write_note("Café  Plans", "a").startswith("Created")
    assert add_note("b", title=" cafe\u0301 PLANS").startswith("Added")
    assert list(map(untimed, texts(file))) == ["# Café Plans\na\nNOW  b"]
    assert write_note("# CAFÉ plans", "# Café Plans\nc").startswith("Replaced")
    assert texts(file) == ["# Café Plans\nc"]


def test_a_missing_title_gives_near_ones_and_deletes_nothing(file):
    file.write_bytes(CLEAN)
    for title in ("Shoping", "shop"):
        with refused('Near titles: "Shopping"'):
            delete_note(title=title)
    with refused("title or its id"):
        delete_note()
    assert file.read_bytes() == CLEAN


def test_an_ambiguous_title_lists_the_ids(file):
    file.write_bytes(b"2026-01-01 # A\n2026-01-02 # a\n")
    with refused("2 notes are titled") as error:
        write_note("A", "x")
    assert ids(str(error.value)) == ids(read_notes())


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("milk", "tea", "- oat milk\n- [ ] tea\nbread, bread"),
        ("milk", "", "- oat milk\nbread, bread"),
        ("[ ] milk", "[x] milk", "- oat milk\n- [x] milk\nbread, bread"),
        ("oat", r"\1$&", "- \\1$& milk\n- [ ] milk\nbread, bread"),
    ],
)
def test_an_edit_is_literal_and_a_whole_item_wins(file, old, new, expected):
    write_note("L", "- oat milk\n- [ ] milk\nbread, bread")
    edit_note(old, new, title="L")
    assert texts(file) == ["# L\n" + expected]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("bread", "x", "2 times"),
        ("jam", "x", "not in that note"),
        ("", "x", "old is empty"),
        ("# L\nbread, bread", " ", "delete_note"),
        ("# L", "# other", "Another note"),
        ("L", "\ud800", "not valid Unicode"),
    ],
)
def test_a_bad_edit_changes_nothing(file, old, new, error):
    write_note("Other", "x")
    write_note("L", "bread, bread")
    before = file.read_bytes()
    with refused(error):
        edit_note(old, new, title="L")
    assert file.read_bytes() == before


def test_the_time_has_its_offset_and_weekday():
    stamp, weekday = current_time().split()
    moment = datetime.fromisoformat(stamp)
    assert abs(moment.timestamp() - datetime.now().timestamp()) < 60
    assert moment.tzinfo and weekday == f"{moment:%A}"


def test_notes_that_do_not_fit_in_a_reply_are_counted(file):
    file.write_bytes(many(30, "{} " + "word " * 300))
    reply = read_notes(30)
    assert f"({30 - len(ids(reply))} older notes: " in reply


def test_a_listing_that_ends_with_the_first_note_offers_no_more(file):
    file.write_bytes(many(3))
    assert "offset=" not in read_notes(last=3) and "offset=2" in read_notes(last=2)
