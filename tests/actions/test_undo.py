import random
import re
import time

import pytest
from support import change, ids, many, refused, restart, texts, untimed

from claude_notebook.edits.merge import merge
from notebook import (
    add_note,
    browse_notes,
    delete_note,
    edit_note,
    read_note,
    read_notes,
    remove_items,
    tick_todos,
    undo,
    write_note,
)

MESSY = b"\xef\xbb\xbfMY LIST\r\n\r\n2026-01-05 # A\r\n\tone\r\nloose\r\n\r\n2026/1/6 # B\r\n- two"


def test_undo_walks_back_to_the_same_bytes_across_restarts(file):
    file.write_bytes(MESSY)
    states = []
    for step in (
        lambda: add_note("new"),
        lambda: add_note("more", title="B"),
        lambda: edit_note("one", "uno", title="A"),
        lambda: delete_note(title="A"),
        lambda: write_note("B", "other"),
    ):
        states.append(file.read_bytes())
        step()
    for state in reversed(states):
        restart()
        undo()
        assert file.read_bytes() == state
    with refused("nothing left to undo"):
        undo()


def test_an_earlier_change_to_a_note_is_undone_without_the_later_ones(file):
    write_note("L", "- bread for Monday")
    milk = change(add_note("- milk", title="L"))
    day = change(edit_note("Monday", "Friday", title="L"))
    add_note("- eggs", title="L")
    edit_note("bread", "rolls", title="L")
    undo(milk)
    undo(day)
    assert texts(file) == ["# L\n- rolls for Monday\n- eggs"]


def test_an_undo_that_would_disturb_a_later_change_names_it(file):
    write_note("L", "red")
    edit_note("red", "green", title="L")
    edit_note("green", "blue", title="L")
    for number in (1, 2):
        with refused(r"undo\(change=3\) first"):
            undo(number)
    assert texts(file) == ["# L\nblue"]


def test_an_undo_can_be_undone_but_not_made_twice(file):
    add_note("tea")
    undone = change(undo())
    with refused("already undone"):
        undo(1)
    undo(undone)
    assert texts(file) == ["tea"]
    undo()
    assert texts(file) == []


@pytest.mark.parametrize("deleting", ["bcd", "dcb", "cbd"])
@pytest.mark.parametrize("restoring", ["bcd", "dcb", "bdc", "cdb"])
def test_deleted_notes_return_to_their_places_in_any_order(file, deleting, restoring):
    file.write_bytes(before := b"".join(b"2026-01-05 09:30  # %c\n" % c for c in b"abcde"))
    numbers = {title: change(delete_note(title=title)) for title in deleting}
    for title in restoring:
        undo(numbers[title])
    assert file.read_bytes() == before


def test_deleting_a_note_does_not_join_its_neighbours(file):
    file.write_bytes(b"above\n2026-01-05 # T\nbelow\n")
    delete_note(title="T")
    assert texts(file) == ["above", "below"]
    undo()
    assert texts(file) == ["above", "# T", "below"]


def test_an_older_copy_is_reported_once_and_undone_without_losing_what_was_typed(file):
    write_note("L", "- milk")
    older = file.read_bytes()
    add_note("important")
    add_note("- eggs", title="L")
    file.write_bytes(older + b"2020-01-01 typed in the stale window\n")
    restart()
    notice = read_notes().split("\n")[0]
    assert "important" in notice and "Notice" not in read_notes()
    undo(change(notice))
    assert sorted(texts(file)) == ["# L\n- milk\n- eggs", "important", "typed in the stale window"]


def test_an_older_copy_that_takes_back_an_edit_is_reported(file):
    write_note("Door", "the code for the back door is 1234")
    older = file.read_bytes()
    edit_note("1234", "9876", title="Door")
    file.write_bytes(older)
    undo(change(read_notes()))
    assert "9876" in read_note()


@pytest.mark.parametrize("data", [MESSY, many(3000)], ids=["messy", "large"])
def test_a_deleted_file_comes_back(file, data):
    file.write_bytes(data)
    read_notes()
    file.unlink()
    undo(change(read_notes()))
    assert file.read_bytes() == data


def test_a_loss_is_reported_with_an_error_too(file):
    (gone,) = ids(add_note("tea"))
    file.write_bytes(b"")
    with refused(r"Notice.*undo\(change=2\)"):
        read_note(id=gone)


def test_notes_that_came_back_by_themselves_are_not_doubled(file):
    add_note("tea")
    newer = file.read_bytes()
    file.write_bytes(b"")
    number = change(read_notes())
    file.write_bytes(newer)
    undo(number)
    assert texts(file) == ["tea"]


def test_an_ordinary_hand_edit_is_quiet_and_can_be_undone(file):
    file.write_bytes(b"2019-01-01 # L\n  - [ ] call the plumbr today\n")
    add_note("- [ ] tea", "L")
    before = file.read_bytes()
    file.write_bytes(before.replace(b"[ ]", b"[x]").replace(b"br", b"ber") + b"2020-01-01 new\n")
    assert "Notice" not in read_notes()
    assert "outside the tools: added" in browse_notes("changes")
    undo(2)
    assert file.read_bytes() == before


def test_undo_with_no_number_leaves_hand_edits_alone(file):
    add_note("ours")
    file.write_bytes(file.read_bytes() + b"2020-01-01 theirs\n")
    undo()
    assert texts(file) == ["theirs"]


def test_undoing_an_add_that_has_vanished_takes_nothing_else(file):
    add_note("one")
    older = file.read_bytes()
    add_note("two")
    file.write_bytes(older)
    assert "undo(change=3) brings that back" in undo()
    assert texts(file) == ["one"]


def test_removed_text_is_kept_for_ninety_days(monkeypatch):
    write_note("A", "a")
    write_note("B", "b")
    a, b = change(delete_note(title="A")), change(delete_note(title="B"))
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 89 * 86400)
    undo(a)
    monkeypatch.setattr(time, "time", lambda: now + 91 * 86400)
    with refused("no change 4"):
        undo(b)


def test_undo_in_a_list_moves_no_tick_and_is_refused_only_for_the_same_item():
    rng = random.Random(1)
    for _ in range(1500):
        names = rng.sample(["milk", "eggs", "tea", "bread", "apples", "soap", "rice", "jam"], 8)
        states, touched = [dict.fromkeys(names[:5], " ")], []
        for spare in names[5:]:
            state = dict(states[-1])
            touched.append(item := rng.choice([spare, *(n for n in state if n not in touched)]))
            state[item] = "x" if item in state else " "
            if item != spare and rng.random() < 0.5:
                del state[item]
            states.append(state)
        expected = {n: box for n, box in states[-1].items() if n != touched[0]}
        expected |= {n: box for n, box in states[0].items() if n == touched[0]}
        before, after, _, present, wanted = (
            "\n".join(["# L", *(f"- [{box}] {name}" for name, box in state.items())])
            for state in [*states, expected]
        )
        assert sorted(merge(after, before, present).split("\n")) == sorted(wanted.split("\n"))


def test_undo_finds_one_tick_in_a_long_list(file):
    write_note("L", "\n".join(f"- [ ] item number {n}." for n in range(2000)))
    for n in (1500, 1, 1999):
        edit_note(f"[ ] item number {n}.", f"[x] item number {n}.", title="L")
    undo(2)
    assert re.findall(r"\[x\] item number (\d+)", texts(file)[0]) == ["1", "1999"]


def test_a_line_typed_in_a_stale_window_stays_when_the_lost_one_returns(file):
    write_note("Jobs", "- [ ] milk")
    older = file.read_bytes()
    add_note("- [ ] call the dentist", title="Jobs")
    file.write_bytes(older + b"  - [ ] call the plumber\n")
    notice = read_notes().split("\n")[0]
    assert "call the dentist" in notice
    undo(change(notice))
    assert texts(file) == ["# Jobs\n- [ ] milk\n- [ ] call the dentist\n- [ ] call the plumber"]


def test_an_unrelated_note_in_the_place_of_a_lost_one_stays(file):
    file.write_bytes(b"alpha idea\n\nbeta idea\n")
    read_notes()
    file.write_bytes(b"alpha idea\n\nwifi password\n")
    undo(change(read_notes()))
    assert texts(file) == ["alpha idea", "beta idea", "wifi password"]


def test_an_edit_does_not_take_the_id_of_a_deleted_note(file):
    file.write_bytes(before := b"2026-01-05  pill 8am\n2026-01-05  pill 9am\n")
    first, second = ids(read_notes())
    delete_note(id=ids(edit_note("9am", "8pm", id=second))[0])
    edit_note("8am", "8pm", id=first)
    undo(2), undo(1), undo(3)
    assert file.read_bytes() == before


def test_lost_notes_return_in_order_when_the_dates_are_not(file):
    file.write_bytes(before := b"2026-01-05 A\nB\n2026-01-01 C\n")
    read_notes()
    file.write_bytes(b"2026-01-01 C\n")
    undo(change(read_notes()))
    assert file.read_bytes() == before


def test_the_list_of_changes_says_what_each_did():
    write_note("Shop", "- milk")
    add_note("- eggs", title="Shop")
    edit_note("milk", "tea", title="Shop")
    edit_note("eggs", "", title="Shop")
    assert [line.split("  ")[2] for line in browse_notes("changes").split("\n")] == [
        'changed "Shop" (less "- eggs")',
        'changed "Shop" ("- milk" to "- tea")',
        'changed "Shop" (plus "- eggs")',
        'added "# Shop - milk"',
    ]


def test_a_second_note_with_the_same_or_a_near_title_is_pointed_out():
    write_note("Shopping list", "milk")
    assert 'apart from "Shopping list"' in add_note("tea", title="shopping")
    assert "apart from" not in add_note("tea", title="Shop")
    number = change(delete_note(title="Shop"))
    write_note("Shop", "new")
    assert 'also titled "Shop"' in undo(number)


def test_undo_does_not_take_a_later_note_that_has_the_same_id(file):
    edit_note("milk", "oil", id=ids(add_note("buy milk"))[0])
    add_note("buy milk")
    with refused("change 2 came later"):
        undo(1)
    assert texts(file) == ["buy oil", "buy milk"]


def test_undoing_an_entry_leaves_the_next_line_its_day(file):
    file.write_bytes(b"2020-01-01 # Log\n  start\n")
    add_note("morning run", "Log"), add_note("evening swim", "Log")
    undo(1)
    assert list(map(untimed, texts(file))) == ["# Log\nstart\nNOW  evening swim"]


def test_undo_follows_an_item_that_was_moved_or_added_again(file):
    write_note("L", "- a\n- b\n- c")
    added = change(add_note("- jam", "L"))
    file.write_bytes(file.read_bytes().replace(b"  - jam\n", b"").replace(b"- a", b"- jam\n  - a"))
    undo(added)
    removed = change(edit_note("a", "", "L"))
    add_note("- a", "L")
    undo(removed)
    assert texts(file) == ["# L\n- a\n- b\n- c"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (add_note, ["Dentist", "", "2999-01-01"]),
        (add_note, [" "]),
        (write_note, ["", "tea"]),
        (edit_note, ["", "tea", "T"]),
        (tick_todos, [[]]),
    ],
)
def test_after_a_write_with_bad_input_undo_takes_nothing(file, tool, arguments):
    add_note("keep")
    with refused("."):
        tool(*arguments)
    with refused("the last write here changed nothing"):
        undo()
    assert texts(file) == ["keep"]


def test_text_that_was_typed_under_a_bare_date_can_be_undone(file):
    file.write_bytes(b"2026-01-26 21:30\n")
    read_notes()
    file.write_bytes(b"2026-01-26 21:30\n  it rained\n")
    read_notes()
    assert "Undid" in undo(change=1)
    assert file.read_bytes() == b"2026-01-26 21:30\n"


def test_an_undo_of_many_notes_counts_those_that_it_does_not_show():
    notes = [f"[{ids(add_note(f'note {n}'))[0]}]" for n in range(13)]
    assert undo(change(remove_items(notes))).endswith("(and 3 more notes)")


def test_an_undo_says_which_later_change_has_done_its_work():
    write_note("L", "a")
    number = change(edit_note("a", "b", "L"))
    later = change(edit_note("b", "a", "L"))
    assert f"Change {later} had already taken that back" in undo(number)


def test_a_server_does_not_undo_the_change_of_another_that_is_running(launch):
    launch().call("add_note", text="tea")
    with refused("nothing left to undo"):
        undo()


def test_a_deleted_note_that_came_back_and_was_edited_is_not_doubled(file):
    add_note("a", "T")
    before, number = file.read_bytes(), change(delete_note("T"))
    file.write_bytes(before)
    edit_note("a", "b", "T")
    undo(number)
    assert texts(file) == ["# T\nb"]


def test_the_change_in_the_way_is_not_one_that_is_undone(file):
    write_note("T", "a")
    first, second, third = (change(edit_note(old, new, "T")) for old, new in ["ab", "bc", "cd"])
    undo(third)
    with refused(f"change {second} came later"):
        undo(first)


def test_a_date_that_stands_alone_outlasts_an_edit_to_another_day(file):
    write_note("T", "2020-01-01\n- a\n2020-01-02\n- b\n2020-01-03\n- c")
    edit_note("- b", "", "T")
    assert texts(file) == ["# T\n2020-01-01\n- a\n2020-01-03\n- c"]
