"""Two computers each write, the other's file wins, and the user follows the notice."""

import time

import pytest
from support import change, day, texts

from notebook import add_note, edit_note, read_notes, tick_todos, undo, write_note


def save(file, body, start="2020-01-01 09:00  # T"):
    file.write_bytes("\n  ".join([start, *body.split("\n")]).encode() + b"\n")


def conflict(file, base, ours, theirs):
    """Returns the first line of the next reply."""
    save(file, base)
    write_note("T", ours)
    save(file, theirs)
    return read_notes().split("\n")[0]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "both"),
    [
        (
            "a",
            "a\n2020-12-30  fever\nsick",
            "a\n2020-12-31  better\nate",
            "a\n2020-12-30  fever\nsick\n2020-12-31  better\nate",
        ),
        (
            "a",
            "a\n2020-12-31\n- 5 ml",
            "a\n2020-12-30\n- 5 ml",
            "a\n2020-12-30\n- 5 ml\n2020-12-31\n- 5 ml",
        ),
        (
            "2020-12-30",
            "2020-12-30\n2020-12-31\n- 5 ml",
            "2020-12-30\n- 5 ml",
            "2020-12-30\n- 5 ml\n2020-12-31\n- 5 ml",
        ),
        ("Al:\nBo:", "Al:\n- pass\nBo:", "Al:\nBo:\n- pass", "Al:\n- pass\nBo:\n- pass"),
        ("- a", "- a\nAl:\n- b", "- a\n- c", "- a\n- c\nAl:\n- b"),
        ("if < 39", "if > 39", "if < 39\nb", "if > 39\nb"),
        ("tulip42", "Tulip42!", "tulip42\nb", "Tulip42!\nb"),
        ("500", "$500", "b\n500", "b\n$500"),
        ("Al pays Bo", "Bo pays Al", "Al pays Bo\nb", "Bo pays Al\nb"),
        ("- a", "- a\n- rice", "- a\n- rice vinegar", "- a\n- rice\n- rice vinegar"),
        (
            "a",
            "a\n- [ ] b 2020-01-05 every week",
            "a\n- [ ] b 2020-01-06 every week",
            "a\n- [ ] b 2020-01-05 every week\n- [ ] b 2020-01-06 every week",
        ),
        ("Al:\n- a\nAl:", "Al:\n- a\nAl:\n- b\nc", "Al:\n- a\n- b\nAl:", "Al:\n- a\n- b\nAl:\nc"),
        ("- a", "- a\n- a", "- a\n- b", "- a\n- a\n- b"),
        ("- [x] a", "- [ ] a", "- [x] a\nb", "- [ ] a\nb"),
        ("Al:\n- a", "Ali:\n- a\n- b", "Al:\n- a\n- c", "Ali:\n- a\n- b\n- c"),
        ("- a\n- b", "Al:\n- a\nBo:\n- b", "- a\n- b\n- c", "- c\nAl:\n- a\nBo:\n- b"),
        ("Al:\n- a\nBo:", "Al:\nBo:\n- a", "Al:\n- a\n- c\nBo:", "Al:\n- c\nBo:\n- a"),
        ("Al:\n- a\nb", "Al:\n- a\n  - x\nb", "b", "b\nAl:\n- a\n  - x"),
    ],
)
def test_each_lost_line_goes_back_to_its_place(file, base, ours, theirs, both):
    undo(change(conflict(file, base, ours, theirs)))
    assert texts(file) == [f"# T\n{both}"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("- [ ] a", "- [x] a"),
        ("- a\n  - b\n    - c", "- a\n- b\n- c"),
        ("- a\n- b", "- b\n\n- a"),
        ("Al:\n- a\n  - b", "  Al:\n  - a\n  - b"),
        ("- [ ] a 2020-01-31 every month", "- [ ] a 2020-02-29 every month on the 31st"),
        ("- [ ] a 2020-01-05 every day\n  - [x] b", "- [ ] a 2020-01-06 every day\n  - [ ] b"),
    ],
)
def test_these_are_no_loss(file, ours, theirs):
    assert "Notice" not in conflict(file, "x", f"x\n{ours}", f"x\n{theirs}")


def test_a_line_that_has_moved_to_another_note_is_no_loss(file):
    write_note("A", "- a\n- b"), write_note("B", "- c")
    file.write_bytes(file.read_bytes().replace(b"  - b\n", b"") + b"  - b\n")
    assert "Notice" not in read_notes()


def test_a_line_is_still_ours_in_the_note_that_it_has_moved_to(file):
    file.write_bytes(b"2020-01-01 # A\n  - [ ] a\n2020-01-02 # B\n  - [ ] c\n")
    add_note("b", "A")
    file.write_bytes((without := file.read_bytes().replace(b"  - [ ] b\n", b"")) + b"  - [ ] b\n")
    assert "Notice" not in read_notes()
    file.write_bytes(without)
    assert 'went: "- [ ] b"' in read_notes()


def test_a_lost_line_that_came_back_and_was_then_removed_stays_away(file):
    number = change(conflict(file, "- a", "- a\n- b", "- a\n- c"))
    save(file, "- a\n- b\n- c")
    edit_note("b", "", "T")
    undo(number)
    assert texts(file) == ["# T\n- a\n- c"]


def test_a_tick_of_a_repeat_is_lost_only_if_its_day_goes_back(file):
    save(file, f"- [ ] bins {day()} every week")
    tick_todos(["bins"])
    save(file, f"- [ ] bins {day(14)} every week")
    assert "Notice" not in read_notes()
    tick_todos(["bins"])
    save(file, f"- [ ] bins {day(14)} every week")
    undo(change(read_notes()))
    assert texts(file) == [f"# T\n- [ ] bins {day(21)} every week"]


def test_a_reworded_heading_is_the_only_line_that_is_lost(file):
    notice = conflict(file, "x", "x\nAnn:\n- tent\n- map", "x\nAnna:\n- tent\n- map")
    assert '(went: "Ann:"; came: "Anna:")' in notice
    assert "both versions are kept" in undo(change(notice))
    assert texts(file) == ["# T\nx\nAnn:\nAnna:\n- tent\n- map"]


def test_many_reworded_lines_each_replace_their_earlier_wording(file):
    base, ours = ("\n".join(f"{word} {n}" for n in range(21)) for word in ("old", "quite new"))
    notice = conflict(file, base, ours, base)
    assert len(notice) < 400
    undo(change(notice))
    assert texts(file) == [f"# T\n{ours}"]


def test_where_both_retitled_a_note_it_has_one_title(file):
    save(file, "a")
    edit_note("# T", "# Ours", "T")
    save(file, "a", "2020-01-01 09:00  # Theirs")
    assert 'given here was "Ours"' in undo(change(read_notes()))
    assert texts(file) == ["# Theirs\na"]


def test_two_logs_that_were_begun_apart_keep_their_days(file):
    add_note("5 ml", "T", "2020-01-02 08:00")
    save(file, "5 ml")
    undo(change(read_notes()))
    assert texts(file) == ["# T\n5 ml\n2020-01-02 08:00\n5 ml"]


def test_a_line_is_still_ours_after_its_note_has_been_away(file):
    save(file, "a")
    add_note("b", "T", as_is=True)
    file.write_bytes(b"")
    read_notes()
    save(file, "a\nb\nc")
    assert "Notice" not in read_notes()
    save(file, "a\nc")
    assert 'went: "b"' in read_notes()


def test_a_copy_that_comes_weeks_late_is_noticed(file, monkeypatch):
    save(file, "a")
    add_note("b", "T")
    later = time.time() + 60 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    save(file, "a")
    assert read_notes().startswith("Notice")
