"""Lists and logs: each line with its place and its day."""

import re

import pytest
from support import change, day, ids, refused, texts, untimed

from notebook import (
    add_note,
    browse_notes,
    delete_note,
    edit_note,
    read_note,
    read_notes,
    tick_todos,
    undo,
    write_note,
)

PACKING = "## Mia\n- [ ] toothbrush\n## Leo\n- [ ] toothbrush\n  - [ ] charger"
TRIPS = "- [ ] Lisbon\n- [ ] Oslo\n  - [ ] book hotel\n  - [x] flights\n- [ ] Rome"


def test_items_of_two_months_are_each_found_in_their_own():
    add_note("- Acme 6h", "Hours", "2026-11-20")
    add_note("- Acme 3h", "Hours", "2026-12-04")
    november, december = (read_note("Hours", since=m, until=m) for m in ("2026-11", "2026-12"))
    assert "6h" in november and "3h" not in november
    assert "3h" in december and "6h" not in december


def test_two_doses_of_one_day_each_have_their_time(file):
    add_note("5 ml", "Medicine", "2026-11-04 09:00")
    add_note("5 ml", "Medicine", "2026-11-04 15:00")
    add_note("5 ml", "Medicine", "2026-11-04 12:00")
    assert file.read_text().splitlines() == [
        *("2026-11-04 09:00  # Medicine", "  5 ml"),
        *("  2026-11-04 12:00  5 ml", "  2026-11-04 15:00  5 ml"),
    ]


def test_a_row_that_begins_with_a_date_is_an_entry():
    add_note("| day | km |\n|-|-|\n| 2026-10-03 | 5 |", "Runs", "2026-10-01")
    add_note("| 2026-11-07 | 8 |", "Runs")
    assert "# Runs\n| 2026-11-07 | 8 |\n" in read_note("Runs", since="2026-11")


def test_as_is_adds_just_the_text(file):
    write_note("L", "- [ ] milk")
    add_note("- [ ] milk\nfrom the corner shop", "L", as_is=True)
    add_note("2020-01-05 is when we met", as_is=True)
    assert texts(file) == [
        *("# L\n- [ ] milk\n- [ ] milk\nfrom the corner shop", "2020-01-05 is when we met")
    ]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2026.1.2 is the firmware", day()),
        ("2026-12-01T10:15:42-08:00 crashed", "2026-12-01 10:15"),
        ("2026-12-01 10:15:42 crashed", "2026-12-01 10:15"),
        ("15.10.2026 81,9 kg", "2026-10-15"),
        ("2026-12-20 to 2026-12-27 Cornwall", day()),
    ],
)
def test_nothing_that_was_typed_is_lost_to_the_note_s_date(file, text, date):
    add_note(text)
    assert texts(file) == [text] and file.read_text().startswith(date)


def test_a_save_with_two_dated_paragraphs_says_that_it_is_one_note():
    assert "one note, of 2026-12-20" in add_note("2026-12-20 07:05 ran\n\n2026-12-21 08:30 swam")


@pytest.mark.parametrize("item", ["Leo > toothbrush", "packing>leo>TOOTHBRUSH"])
def test_twins_are_ticked_only_by_their_place(file, item):
    write_note("Packing", PACKING)
    with refused('"Mia > toothbrush" in "Packing"; "Leo > toothbrush"'):
        tick_todos(["toothbrush"])
    assert "[x] toothbrush  (under Leo)" in tick_todos([item])
    assert texts(file)[0].split("\n")[2:5] == ["- [ ] toothbrush", "## Leo", "- [x] toothbrush"]


def test_a_todo_under_no_heading_is_named_by_its_title_and_a_sign_is_no_place(file):
    write_note("L", "- [ ] a\n- [ ] call if > 39\nBo:\n- [ ] a")
    tick_todos(["L > a", "if > 39"])
    assert texts(file) == ["# L\n- [x] a\n- [x] call if > 39\nBo:\n- [ ] a"]


def test_a_word_is_not_taken_for_its_singular():
    add_note("- [ ] buy new shoes")
    with refused("No open todo has the words"):
        tick_todos(["news"])


def test_each_todo_is_listed_with_its_place():
    write_note("Packing", PACKING)
    assert browse_notes("todos").split("\n")[1:] == [
        "  - [ ] toothbrush  (under Mia)",
        "  - [ ] toothbrush  (under Leo)",
        "  - [ ] charger  (under Leo > toothbrush)",
    ]


@pytest.mark.parametrize("old", ["Oslo", "- [ ] Oslo\n"])
def test_children_go_with_their_parent(file, old):
    write_note("Trips", TRIPS)
    reply = edit_note(old, "", "Trips")
    assert reply.endswith("Taken out:\n  - [ ] Oslo\n    - [ ] book hotel\n    - [x] flights")
    assert texts(file) == ["# Trips\n- [ ] Lisbon\n- [ ] Rome"]


def test_what_is_crossed_out_or_commented_out_is_no_open_todo():
    write_note(
        "L",
        "- [ ] ~~sell the bike~~\n<!--\n- [ ] a\n-->\n%%\n- [ ] b\n%%\n- [-] c\n- [1] d\n"
        "- [!] urgent\n- [>] later\n- [?] perhaps <!-- or not -->\n- [ ] ~~milk~~ oat milk",
    )
    listed = [line[8:].split()[0] for line in browse_notes("todos").split("\n")[1:]]
    assert listed == ["urgent", "later", "perhaps", "~~milk~~"]


def test_reading_a_list_that_a_line_at_the_margin_has_cut_says_that_lines_follow(file):
    file.write_bytes("2020-01-01 # Einkauf\n  - [ ] Milch\nKäse\n  - [ ] Brot\n".encode())
    assert "More lines follow" in (reply := read_note("Einkauf")) and "Käse - [ ] Brot" in reply


def test_all_is_ticked_cleared_or_emptied_in_one_call(file):
    write_note("Trips", TRIPS)
    assert '"Cleared' not in (reply := tick_todos([], "Trips", clear=True)) and "flights" in reply
    assert texts(file) == ["# Trips\n" + TRIPS.replace("\n  - [x] flights", "")]
    assert tick_todos(["*"], "Trips").startswith("Ticked 4 todos")
    tick_todos(["Oslo"], done=False)
    assert "- [ ] Oslo\n  - [ ] book hotel" in texts(file)[0]
    number = change(tick_todos(["*"], "Trips", clear=True))
    assert texts(file) == ["# Trips"]
    undo(number)
    write_note("Trips")
    add_note("Paris", "Trips")
    assert texts(file) == ["# Trips\n- [ ] Paris"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"items": ["*"]}, "Give the title"),
        ({"items": [], "clear": True}, "Give the title"),
        ({"items": [], "title": "L", "clear": True}, "none was cleared"),
    ],
)
def test_all_and_clear_need_a_list_and_something_to_do(file, arguments, error):
    write_note("L", "- [ ] a")
    with refused(error):
        tick_todos(**arguments)
    assert texts(file) == ["# L\n- [ ] a"]


def test_the_start_of_a_note_that_was_read_whole_can_be_written_back(file):
    lines = [f"Line {n} of a note, with words enough to fill it." for n in range(50)]
    write_note("T", "\n".join(lines))
    read_note("T")
    assert re.findall(r"Line (\d+)", write_note("T", "\n".join(lines[:38]))) == [
        str(n) for n in range(38, 50)
    ]


def test_a_long_note_that_was_read_to_its_end_can_be_shortened():
    lines = [f"Line {n} of a long and careful note." for n in range(900)]
    write_note("Long", "\n".join(lines))
    read_note("Long")
    with refused("cut reply"):
        write_note("Long", "\n".join(lines[:100]))
    read_note("Long", offset=18_000)
    reply = write_note("Long", "\n".join(lines[:100]))
    assert f"(and {800 - reply.count('Line')} more lines)" in reply


def test_a_long_note_that_was_cut_can_be_replaced_by_another_text(file):
    write_note("Long", "\n".join(f"Line {n} of a long and careful note." for n in range(900)))
    read_note("Long")
    with refused("cut reply"):
        write_note("Long", "In short. Line 200 of a long and careful note.")
    write_note("Long", "Something else.")
    assert texts(file) == ["# Long\nSomething else."]


def test_a_deletion_says_that_the_text_is_kept():
    assert "restored for 90 days" in delete_note(id=ids(add_note("secret"))[0])


def test_a_note_shows_when_it_was_changed_after_its_day(run, file):
    file.write_text("2020-01-01 # Rates\n  - [ ] 650\n2020-01-02 # Other\n  - [ ] 700\n")
    edit_note("650", "750", "Rates")
    run("purge", "--yes")
    shown = [read_note("Rates"), read_notes(), browse_notes("titles"), browse_notes("todos")]
    assert [reply.count(f"(changed {day()})") for reply in shown] == [1] * 4
    assert "changed" not in read_note("Other")


@pytest.mark.parametrize("bullet", ["", "- "])
def test_lines_of_one_day_are_undone_in_any_order(file, bullet):
    add_note(f"{bullet}one", "Log", "yesterday")
    add_note(f"{bullet}two", "Log"), add_note(f"{bullet}three", "Log")
    undo(2)
    stamp = f"{day()}\n- " if bullet else "NOW  "
    assert untimed(texts(file)[0]) == f"# Log\n{bullet}one\n{stamp}three"
    undo(3)
    assert texts(file) == [f"# Log\n{bullet}one"]
    undo(1)
    assert texts(file) == []


def test_an_undo_leaves_the_same_item_that_was_added_in_another_place(file):
    write_note("S", "Ann:\n- [ ] socks\nBen:\n- [ ] hat")
    number = change(edit_note("socks", "", "S"))
    add_note("socks", "S", under="Ben")
    undo(number)
    assert texts(file) == ["# S\nAnn:\n- [ ] socks\nBen:\n- [ ] hat\n- [ ] socks"]


@pytest.mark.parametrize(("parent", "under"), [("", "Ben"), ("- [ ] trip\n  ", "")])
def test_an_undo_leaves_a_later_line_its_heading_or_parent(file, parent, under):
    write_note("P", "- [ ] hat")
    number = change(add_note(f"{parent}- [ ] socks", "P", under=under))
    add_note(f"{parent}- [ ] shoes", "P", under=under)
    undo(number)
    assert texts(file) == ["# P\n- [ ] hat\n" + (parent or "## Ben\n") + "- [ ] shoes"]


def test_a_note_that_is_begun_empty_is_no_checklist(file):
    write_note("Diary"), add_note("a good day", "Diary")
    assert untimed(texts(file)[0]) == "# Diary\nNOW  a good day"


def test_children_that_reopen_with_their_parent_are_counted():
    write_note("T", "- [x] trip\n  - [x] passport")
    assert "1 todo under it reopened" in tick_todos(["trip"], done=False)


def test_a_todo_with_no_heading_is_the_one_that_the_list_has_under_any(file):
    write_note("Shop", "Dairy:\n- [ ] milk\n- [x] butter\nVeg:\n- [ ] leeks")
    reply = add_note("milk\nbutter\nkale", "Shop")
    assert 'not added again: "milk"' in reply and 'open again: "butter"  (under Dairy)' in reply
    add_note("milk", "Shop", under="Veg")
    assert texts(file) == [
        "# Shop\nDairy:\n- [ ] milk\n- [ ] butter\nVeg:\n- [ ] leeks\n- [ ] kale\n- [ ] milk"
    ]


@pytest.mark.parametrize("below", ["", "\n\nRead each month."])
def test_rows_that_come_with_their_table_s_header_join_it_and_others_do_not(file, below):
    table = "| Month | kWh |\n|---|---|\n| April | 3 |"
    write_note("Meter", table + below)
    add_note("|month|kWh|\n|-|-|\n| May | 4 |", "Meter")
    assert texts(file) == [joined := f"# Meter\n{table}\n| May | 4 |{below}"]
    add_note(other := "| Day | m3 |\n|---|---|\n| Monday | 1 |", "Meter")
    assert untimed(texts(file)[0]) == f"{joined}\nNOW\n{other}"
