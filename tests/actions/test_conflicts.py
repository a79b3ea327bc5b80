"""Two computers each write, the other's file wins, and the user follows the notice."""

import random
import time

import pytest
from support import change, day, ids, texts

from claude_notebook.edits.done_log import is_done_log
from claude_notebook.text.format import parse
from claude_notebook.text.outline import outline
from notebook import add_note, delete_note, edit_note, read_notes, tick_todos, undo, write_note


def save(file, body, start="2020-01-01 09:00  # T"):
    """As the only note, but for any log of what was done."""
    notes = parse(file.read_bytes()) if file.exists() else []
    logs = b"".join(note.raw for note in notes if is_done_log(note))
    file.write_bytes("\n  ".join([start, *body.split("\n")]).encode() + b"\n" + logs)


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
        ("- a", "- a\n- a", "- a\n- b", "- a\n- a\n- b"),
        ("- [x] a", "- [ ] a", "- [x] a\nb", "- [ ] a\nb"),
        ("Al:\n- a", "Ali:\n- a\n- b", "Al:\n- a\n- c", "Ali:\n- a\n- b\n- c"),
        ("- a\n- b", "Al:\n- a\nBo:\n- b", "- a\n- b\n- c", "- c\nAl:\n- a\nBo:\n- b"),
        ("Al:\n- a\nBo:", "Al:\nBo:\n- a", "Al:\n- a\n- c\nBo:", "Al:\n- c\nBo:\n- a"),
        ("Al:\nBo:\n- a", "## Al\nBo:\n- a", "Al:\nBo:\n- a\n- b", "## Al\nBo:\n- a\n- b"),
        ("x", "x\n- a", "Al:\nx", "- a\nAl:\nx"),
        ("Al:\n- a", "## Al\n- a", "Al:\n- a\n- b", "## Al\n- a\n- b"),
        (
            "  2020-01-05",
            "  2020-01-05\n  - a",
            "  2020-01-05\n  2020-01-06\n  - a",
            "  2020-01-05\n  - a\n  2020-01-06\n  - a",
        ),
        ("Al:\n- a", "Bo:\n- b", "Al:\n- a\n- c", "Bo:\n- b\nAl:\n- a\n- c"),
        ("a", "a\n\n\nb", "c\na", "c\na\n\n\nb"),
        ("Al:\n- a\nb", "Al:\n- a\n  - x\nb", "b", "b\nAl:\n- a\n  - x"),
    ],
)
def test_each_lost_line_goes_back_to_its_place(file, base, ours, theirs, both):
    undo(change(conflict(file, base, ours, theirs)))
    assert texts(file) == [f"# T\n{both}"]


def test_a_heading_is_not_put_back_over_lines_that_it_never_had(file):
    theirs = "Al:\n- a\nBo:\n- b"
    reply = undo(change(conflict(file, "Al:\n- a", "## Al\n- a", theirs)))
    assert "Left out" in reply and "## Al" in reply
    assert texts(file) == [f"# T\n{theirs}"]


def test_a_line_from_under_one_of_two_equal_headings_is_left_for_claude(file):
    theirs = "Al:\n- a\n- b\nAl:"
    reply = undo(change(conflict(file, "Al:\n- a\nAl:", "Al:\n- a\nAl:\n- b\nc", theirs)))
    assert "was left as it is.\nLeft out" in reply and "c  (under Al)" in reply
    assert texts(file) == [f"# T\n{theirs}"]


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


def test_a_line_that_is_moved_by_a_file_which_has_seen_it_is_no_loss(file):
    write_note("A", "- a\n- b"), write_note("B", "- c")
    file.write_bytes(file.read_bytes().replace(b"  - b\n", b"") + b"  - b\n")
    assert "Notice" not in read_notes()


def test_a_line_is_still_ours_in_the_note_that_it_has_moved_to(file):
    file.write_bytes(b"2020-01-01 # A\n  - [ ] a\n2020-01-02 # B\n  - [ ] c\n")
    add_note("b", "A")
    file.write_bytes((without := file.read_bytes().replace(b"  - [ ] b\n", b"")) + b"  - [ ] b\n")
    assert 'went: "- [ ] b"' in read_notes()
    file.write_bytes(without)
    assert 'went: "- [ ] b"' in read_notes()


def test_a_todo_that_was_cleared_and_added_again_can_be_ticked_by_hand(file):
    save(file, "- [x] milk")
    for _ in range(2):
        add_note("milk", "T")
        tick_todos(["milk"], "T", clear=True)
    add_note("milk\neggs", "T")
    save(file, "- [x] milk\n- [ ] eggs")
    assert "Notice" not in read_notes()


def test_a_line_that_was_typed_by_hand_never_gives_way(file):
    save(file, "- a")
    read_notes()
    save(file, "- b")
    edit_note("- b", "- c", "T")
    save(file, "- a")
    undo(change(read_notes()))
    assert texts(file) == ["# T\n- c\n- a"]


def test_a_removed_note_does_not_join_a_namesake_that_was_there_all_along(file):
    file.write_bytes(both := b"2020-01-01  # T\n  a\n2020-01-02  # T\n  b\n")
    read_notes()
    file.write_bytes(b"2020-01-01  # T\n  a\n")
    assert 'also titled "T"' in undo(change(read_notes()))
    assert file.read_bytes() == both


def test_a_log_that_has_lost_its_title_keeps_its_entries(file):
    save(file, "2020-01-02  a\nb")
    edit_note("# T", "Tea", "T")
    write_note("Other", "x")
    stale = file.read_bytes()
    edit_note("Tea", "# T", id=ids(read_notes())[0])
    file.write_bytes(stale)
    undo(change(read_notes()))
    assert texts(file)[0] == "# T\n2020-01-02  a\nb"


@pytest.mark.parametrize("seed", range(60))
def test_what_either_side_added_is_in_its_place_once_and_nothing_else_changes(file, seed):
    rng, places = random.Random(seed), ["", "Al:", "Bo:", "2020-01-05", "2020-01-06"]
    lines = [(place, f"- {word}") for place in places for word in ("5 ml", "50 ml", "< 39")]
    base = set(rng.sample(lines, 4))
    ours, theirs = (base | set(rng.sample(lines, 3)) for _ in range(2))

    def body(some):
        under = {place: sorted(text for at, text in some if at == place) for place in places}
        return "\n".join(row for place in places for row in [place, *under[place]] if row)

    first = conflict(file, body(base), body(ours), body(theirs))
    assert first.startswith("Notice") == bool(ours - theirs)
    if ours - theirs:
        undo(change(first))
    items = [line for line in outline(texts(file)[0]).body if line.is_listed]
    found = [(line.parent.text if line.parent else "", line.text) for line in items]
    assert sorted(found) == sorted(ours | theirs)


def test_a_tick_of_a_repeat_is_lost_only_if_its_day_goes_back(file):
    save(file, f"- [ ] bins {day()} every week")
    tick_todos(["bins"], date="yesterday")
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
    save(file, "5 ml\nslept")
    undo(change(read_notes()))
    assert texts(file) == ["# T\n5 ml\nslept\n2020-01-02 08:00\n5 ml"]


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


def test_a_stale_copy_that_takes_back_only_an_order_is_noticed(file):
    assert conflict(file, "- a\n- b", "- b\n- a", "- a\n- b").startswith("Notice")


def test_a_stale_copy_that_turns_a_new_todo_into_a_cleared_one_is_noticed(file):
    save(file, "- [x] milk\n- [ ] eggs")
    tick_todos([], "T", clear=True), add_note("milk", "T")
    save(file, "- [x] milk\n- [ ] eggs")
    assert "had been removed here" in read_notes()


def test_a_dose_is_lost_with_its_day_although_another_log_has_gained_the_same(file):
    base = b"2020-01-01  # Mia\n  - 2 ml\n2020-01-01  # Ben\n  - 2 ml\n"
    file.write_bytes(base)
    add_note("- 5 ml", "Mia", "2020-01-02")
    file.write_bytes(base + b"  2020-01-03\n  - 5 ml\n")
    assert '"- 5 ml" under "2020-01-02"' in read_notes()


def test_a_notice_names_first_what_is_nowhere_and_says_if_nothing_is(file):
    notice = conflict(file, "x", "- a\n- b\n- c", "Al:\n- a\n- b")
    assert 'went: "- c", ' in notice and "all that went" not in notice
    assert "all that went is in another place" in conflict(file, "x", "- d", "Al:\n- d")


def test_a_lost_tick_does_not_double_lines_that_lost_their_indentation(file):
    save(file, "Al:\n- [ ] hat\n- [ ] map")
    stale = file.read_bytes().replace(b"\n  ", b"\n")
    tick_todos(["map"])
    file.write_bytes(stale)
    undo(change(read_notes()))
    assert file.read_text().count("hat") == 1 and "[x] map" in file.read_text()


def test_a_deleted_note_that_comes_back_with_other_lines_is_noticed(file):
    save(file, "a")
    delete_note("T")
    save(file, "b")
    assert "had been removed here" in read_notes()


def test_a_title_that_another_note_has_taken_is_not_put_back(file):
    save(file, "a")
    edit_note("# T", "# Trip", "T")
    save(file, "a")
    number = change(read_notes())
    write_note("Trip", "b")
    assert 'Another note is titled "Trip" by now' in undo(number)
    assert texts(file) == ["# T\na", "# Trip\nb"]


def test_a_child_s_lost_tick_is_noticed_though_its_parent_has_a_day(file):
    base = "- [ ] pack 2040-01-05\n  - [ ] hat"
    assert "Notice" in conflict(file, base, base.replace("[ ] hat", "[x] hat"), base)


def test_a_line_from_under_a_heading_that_had_a_twin_only_here_is_left_for_claude(file):
    reply = undo(change(conflict(file, "Al:\n- a", "Al:\n- a\n- b\nAl:\n- c", "Al:\n- a")))
    assert "Left out" in reply and "- c  (under Al)" in reply


def test_a_loose_note_that_was_cut_off_in_its_only_line_gets_its_words_back(file):
    add_note("the gate code is 4471")
    whole = file.read_bytes()
    file.write_bytes(whole.removesuffix(b"code is 4471\n"))
    undo(change(read_notes()))
    (note,) = texts(file)
    assert note.split("\n")[0] == "the gate code is 4471"


def test_entries_are_left_for_claude_if_their_note_has_lost_its_title(file):
    save(file, "a\n2020-01-02  b")
    add_note("c", "T", date="2020-01-03")
    save(file, "a\n2020-01-02  b\nd", start="2020-01-01 09:00  T")
    assert "2020-01-03  c" in undo(change(read_notes())).partition("Left out")[2]


def test_a_note_that_gets_its_date_back_keeps_a_later_edit(file):
    save(file, "a")
    read_notes()
    save(file, "a", start="2020-02-02 09:00  # T")
    number = change(read_notes())
    edit_note("a", "a\nb", "T")
    undo(number)
    assert file.read_text() == "2020-01-01 09:00  # T\n  a\n  b\n"


def test_a_todo_that_was_put_off_takes_no_lost_line_along_to_its_day(file):
    base, later = "- [ ] a due 2020-01-05", "- [ ] a due 2020-01-09"
    undo(change(conflict(file, base, f"{base}\n  - [x] b", later)))
    assert "\n  - [x] b" in texts(file)[0]
