"""Moving items to another day or note, and merging notes."""

import random
import re
from collections import Counter

import pytest
from support import change, day, ids, logged, refused, texts, untimed

from claude_notebook.text.format import parse
from claude_notebook.text.outline import outline, written_in
from notebook import (
    add_note,
    browse_notes,
    edit_note,
    move_items,
    remove_items,
    tick_todos,
    undo,
    write_note,
)


@pytest.fixture
def moved(file):
    """Makes a move, checks that one undo takes it back to the byte, and makes it again."""

    def move(*arguments, **keywords):
        before = file.read_bytes()
        undo(change(move_items(*arguments, **keywords)))
        assert file.read_bytes() == before
        return move_items(*arguments, **keywords)

    return move


@pytest.mark.parametrize(
    ("line", "now"),
    [
        ("- [ ] tiles", "- [ ] tiles due 2040-03-15"),
        ("- [ ] tiles by 1 March 2040 at 9:30 #a", "- [ ] tiles by 2040-03-15 at 9:30 #a"),
        ("- [ ] tiles Mon 2040-03-05", "- [ ] tiles Thu 2040-03-15"),
        ("- [ ] tiles 2040-03-01 to 2040-03-03", "- [ ] tiles 2040-03-13 to 2040-03-15"),
        (
            "- [ ] tiles for 2040-06-01, due 2040-03-01",
            "- [ ] tiles for 2040-06-01, due 2040-03-15",
        ),
        ("- tiles", "- tiles 2040-03-15"),
        ("Tiles 10-14 May 2040", "Tiles 2040-03-15 to 2040-03-19"),
        ("Tiles come 2040-03-01 14:00", "Tiles come 2040-03-15 14:00"),
        ("Tiles 2040-03-01 to 2040-03-03", "Tiles 2040-03-15 to 2040-03-17"),
        (
            "- [ ] tiles 2040-03-07 every 2 weeks at 7:00 #a\n  - [x] glue",
            "- [ ] tiles 2040-03-21 every 2 weeks at 7:00 #a\n  - [ ] glue\n"
            "- [ ] tiles 2040-03-15 at 7:00 #a\n  - [x] glue",
        ),
        (
            "- [ ] tiles 2040-03-07 every week when done",
            "- [ ] tiles 2040-03-15 every week when done",
        ),
        ("- [ ] tiles 2040-03-07, every week until 2040-03-08", "- [ ] tiles 2040-03-15"),
        (
            "Tiles 2040-03-07 19:30 every week except 2040-04-04",
            "Tiles 2040-03-07 19:30 every week except 2040-04-04 except 2040-03-07\n"
            "Tiles 2040-03-15 19:30",
        ),
    ],
)
def test_a_line_moves_to_another_day(file, moved, line, now):
    write_note("L", f"{line}\n- [ ] other")
    assert "to Thu 2040-03-15" in moved(["tiles"], day="2040-03-15")
    assert texts(file) == [f"# L\n{now}\n- [ ] other"] and not logged(file)


@pytest.mark.parametrize(
    "when", ["2040-03-15 16:15", "2040-03-15T16:15", "Mar 15, 2040 at 4:15 PM"]
)
@pytest.mark.parametrize(
    ("line", "now"),
    [
        ("Vet 2040-03-01 15:30, room 2", "Vet 2040-03-15 16:15, room 2"),
        ("Vet at noon on 2040-03-15", "Vet at 16:15 on 2040-03-15"),
        ("Vet 2040-03-01 with Bo", "Vet 2040-03-15 16:15 with Bo"),
        ("- [ ] vet", "- [ ] vet due 2040-03-15 16:15"),
        (
            "Vet 2040-03-15 every week at 9am",
            "Vet 2040-03-15 every week at 9am except 2040-03-15\nVet 2040-03-15 at 16:15",
        ),
    ],
)
def test_a_line_moves_to_another_time(file, moved, when, line, now):
    write_note("L", line)
    assert "to Thu 2040-03-15 16:15 (" in moved(["vet"], day=when)
    assert texts(file) == [f"# L\n{now}"]


def test_todos_of_several_notes_are_put_off_in_one_call(file, moved):
    write_note("A", f"- [ ] tiles {day(-1)}\n- [x] grout\n- mirror")
    write_note("B", "- [ ] tax\n- [ ] gas")
    reply = moved(["tiles", "tax", "grout", "zebra"], day="tomorrow")
    assert reply.startswith("Moved 2 items") and '"grout" is done' in reply and "zebra" in reply
    moved(["*"], "A", day=day(5))
    assert texts(file) == [
        f"# A\n- [ ] tiles {day(5)}\n- [x] grout\n- mirror",
        f"# B\n- [ ] tax due {day(1)}\n- [ ] gas",
    ]


def test_a_time_that_was_moved_out_of_a_series_is_ticked_first(file):
    write_note("L", f"- [ ] bins {day(1)} every 2 weeks")
    move_items(["bins"], day=day(3))
    tick_todos(["bins"])
    assert texts(file) == [f"# L\n- [ ] bins {day(15)} every 2 weeks\n- [x] bins {day(3)}"]


@pytest.mark.parametrize(("due", "then"), [(2, 9), (0, 7), (-7, 7), (-3, 11), (-9, 12)])
def test_a_skip_logs_nothing(file, moved, due, then):
    write_note("L", f"- [ ] bins {day(due)} every week")
    reply = moved(["bins"], day="next")
    assert texts(file) == [f"# L\n- [ ] bins {day(then)} every week"] and not logged(file)
    assert ("passed over" in reply) == (due == -9)


def test_a_plan_that_skips_its_next_time_keeps_its_earlier_days(file, moved):
    add_note(f"Choir {day(-5)} every week")
    moved(["choir"], day="next"), moved(["choir"], day="next")
    agenda = browse_notes("agenda", since=day(-5), until=day(20))
    assert [f"day {day(n)}\n" in agenda for n in (-5, 2, 9, 16)] == [True, False, False, True]


def test_items_move_to_a_note_that_is_made_if_need_be(file, moved):
    write_note("Books", "SF:\n- Dune\n  - the first only\n- Emma\n- [ ] buy Dune tickets")
    assert 'Moved 1 item to "For Ann"' in moved(["Dune"], to="For Ann")
    assert texts(file) == [
        "# Books\nSF:\n- Emma\n- [ ] buy Dune tickets",
        "# For Ann\n- Dune\n  - the first only",
    ]


@pytest.mark.parametrize(
    ("source", "item", "target", "then"),
    [
        ("Ben:\n- [ ] id", "id", "Ann:\n- [ ] id", "Ann:\n- [ ] id\nBen:\n- [ ] id"),
        ("Ben:\n- [ ] id", "id", "## Ben\n- [ ] id\n## Ann", "## Ben\n- [ ] id\n## Ann"),
        ("Ben:\n- [ ] id", "id", "- [ ] id", "- [ ] id\n- [ ] id"),
        ("- [ ] id", "id", "Ann:\n- [ ] id", "- [ ] id\nAnn:\n- [ ] id"),
        ("- [ ] id", "id", "- [x] id", "- [x] id\n- [ ] id"),
        ("- [ ] id\n  - photo", "id", "- [ ] id\n- [ ] b", "- [ ] id\n  - photo\n- [ ] b"),
        ("- [ ] trip\n  - [ ] id", "id", "- [ ] id", "- [ ] id\n- [ ] id"),
        ("1. [ ] one\n2. [ ] two", "two", "- [ ] a", "- [ ] a\n- [ ] two"),
        ("- two\n  - b", "two", "1. [ ] one", "1. [ ] one\n2. [ ] two\n  - b"),
        ("- id", "id", "- [ ] id", "- [ ] id\n- [ ] id"),
        ("- Dune", "Dune", "* Emma", "* Emma\n* Dune"),
        ("Vet 2040-01-01", "vet", "- a", "- a\nNOW  Vet 2040-01-01"),
        ("## A\n### B\n- c", "c", "D:\n- e", "D:\n- e\n## A\n### B\n- c"),
    ],
)
def test_an_item_moves_to_its_own_place_in_another_note(file, moved, source, item, target, then):
    write_note("From", source), write_note("To", target)
    assert ("Already open" in moved([item], "From", to="to")) == (then.count("id") == 1)
    assert untimed(texts(file)[1]) == f"# To\n{then}"


def test_a_note_that_a_move_empties_goes(file, moved):
    add_note("- [ ] ham")
    assert "had nothing else" in moved(["ham"], to="Shop")
    assert texts(file) == ["# Shop\n- [ ] ham"]


@pytest.mark.parametrize("items", [["tea"], ["tea", "jam"]])
def test_a_move_is_not_undone_once_its_item_has_moved_on(file, items):
    write_note("A", "- [ ] tea\n- [ ] jam"), write_note("B", "- [ ] b"), write_note("C", "- [ ] c")
    first, second = change(move_items(items, to="B")), change(move_items(["tea"], to="C"))
    with refused(f"change {second} came later"):
        undo(first)
    undo(second), undo(first)
    assert texts(file) == ["# A\n- [ ] tea\n- [ ] jam", "# B\n- [ ] b", "# C\n- [ ] c"]


@pytest.mark.parametrize(
    ("line", "now", "named"),
    [
        ("- [ ] go read John 3:16", "- [ ] go read John 3:16 due 2040-02-06 09:00", '"3:16"'),
        ("- go mix 1:10 2040-01-08", "- go mix 1:10 2040-02-06 09:00", '"1:10"'),
        ("- [ ] go see High Noon", "- [ ] go see High Noon due 2040-02-06 09:00", '"Noon"'),
        ("- [ ] go 2040-01-08 15.30", "- [ ] go 2040-02-06 09:00 15.30", '"15.30"'),
        ("Go Sonntag 08.01.2040", "Go Sonntag 2040-02-06 09:00", '"Sonntag"'),
        ("Go 2040年1月8日(日)", "Go 2040-02-06 09:00(日)", '"日"'),
        ("Go in the sun 2040-01-08", "Go in the sun 2040-02-06 09:00", '"sun"'),
        ("Go 2040-01-08 8am, bus at 7:30", "Go 2040-02-06 09:00, bus at 7:30", '"7:30"'),
        ("Go Sunday 2040-01-08 8am 2 cats", "Go Monday 2040-02-06 09:00 2 cats", ""),
        ("Go Montag 2040-01-09", "Go Montag 2040-02-06 09:00", ""),
    ],
)
def test_only_a_line_s_own_time_is_replaced_and_others_are_named(file, moved, line, now, named):
    write_note("L", line)
    reply = moved(["go"], day="2040-02-06 09:00")
    assert texts(file) == [f"# L\n{now}"]
    assert "".join(re.findall(r"It still says (.*)\. If", reply)) == named


def test_a_repeat_that_is_moved_to_its_next_time_is_not_doubled(file, moved):
    write_note("L", f"- [ ] bins {day(-3)} every week")
    moved(["bins"], day=day(4))
    assert texts(file) == [f"# L\n- [ ] bins {day(4)} every week"]


def test_a_merge_deals_out_no_text_by_its_headings(file, moved):
    write_note("A", one := "try:\n    import a\n## Present\nAnn")
    write_note("B", other := "try:\n    import b\n## Present\nBo")
    moved(["*"], "B", to="A")
    assert untimed(texts(file)[0]) == f"# A\n{one}\nNOW\n{other}"


def test_an_item_moves_to_another_day_and_note_at_once(file, moved):
    write_note("A", "- [ ] tax\n- [ ] gas")
    moved(["tax"], day=day(4), to="B")
    assert texts(file) == ["# A\n- [ ] gas", f"# B\n- [ ] tax due {day(4)}"]


def test_a_merge_keeps_days_and_links(file, moved):
    file.write_text(
        "2020-01-01 09:00  # Ideas\n  first\n  2020-03-01  third\n"
        "2020-02-01 10:00  # Research ideas\n  second\n  2020-04-01  fourth\n"
        "2020-05-01 see [[research ideas|those]]\n"
    )
    moved(["*"], "Research ideas", to="Ideas")
    assert texts(file) == [
        "# Ideas\nfirst\n2020-02-01 10:00\nsecond\n2020-03-01  third\n2020-04-01  fourth",
        "see [[Ideas|those]]",
    ]


def test_merged_lists_share_their_headings_and_what_was_done(file, moved):
    write_note("A", "Veg:\n- [ ] leeks\nDairy:\n- [ ] milk")
    write_note("B", "Veg:\n- [ ] leeks\n- [ ] kale\nTins:\n- [ ] soup")
    tick_todos(["soup"])
    moved(["*"], "B", to="A")
    assert texts(file) == [
        "# A\nVeg:\n- [ ] leeks\n- [ ] kale\nDairy:\n- [ ] milk\nTins:\n- [x] soup"
    ]
    assert logged(file) == [f"{day()}  Tins > soup · [[A]]"]
    moved(["*"], "A", to="C")
    assert texts(file)[0].startswith("# C\nVeg:") and "[[C]]" in logged(file)[0]


def test_a_merge_of_any_two_notes_loses_no_line_and_moves_none_to_another_day(file):
    rng = random.Random(1)
    shapes = [
        "{}",
        "- {}",
        "  - {}",
        "- [x] {}",
        "## H\n{}",
        "K:\n{}",
        "",
        "| {} |",
        "```\n{}\n```",
    ]
    shapes += ["2020-03-01  {}", "2020-03-05  {}", "## 2020-03-03\n{}", "- 2020-03-02 {}"]

    def words_by_day():
        found = Counter()
        for note in parse(file.read_bytes()):
            for when, text in written_in(note, "", "9"):
                words = [word for word in text.split() if word.startswith("w")]
                found.update((word, "" if f"[x] {word}" in text else when) for word in words)
        return found

    for turn in range(60):
        notes = []
        for name, when in (("A", "2020-01-01 09:00"), ("B", "2020-02-01 09:00")):
            lines = [
                rng.choice(shapes).format(f"w{turn}{name}{n}") for n in range(rng.randint(0, 6))
            ]
            notes.append("\n".join([f"{when}  # {name}", f"w{turn}{name}", *lines]).rstrip())
        file.write_text("".join(note.replace("\n", "\n  ") + "\n" for note in notes))
        before = words_by_day()
        move_items(["*"], *rng.choice([("A", "", "B"), ("B", "", "A")]))
        assert words_by_day() == before and len(texts(file)) == 1, notes
        assert outline(texts(file)[0]).lines[0].text in ("# A", "# B")


def test_a_move_is_undone_whole_or_not_at_all(file):
    write_note("A", "- [ ] tea\n- [ ] jam")
    number = change(move_items(["tea"], to="B"))
    edit_note("tea", "green tea", "B")
    with refused("cannot be undone alone"):
        undo(number)
    assert texts(file) == ["# A\n- [ ] jam", "# B\n- [ ] green tea"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({}, "Say where"),
        ({"items": [], "day": "today"}, "items is empty"),
        ({"items": ["*"], "to": "B"}, "Give the title"),
        ({"items": ["*"], "title": "A", "to": "a"}, "already"),
        ({"to": "A"}, "is there already"),
        ({"day": "2040-03-01"}, "is there already"),
        ({"day": "Friday"}, "not a day"),
        ({"day": "2040-03"}, "not a day"),
        ({"day": "2040-03-15 25:00"}, "not a day"),
        ({"items": ["gig"], "day": "2040-03-15 14:00"}, "more than one time"),
        ({"items": ["bus"], "day": "2040-03-15 14:00"}, "more than one time"),
        ({"day": "next"}, "does not repeat"),
        ({"items": ["last"], "day": "next"}, "no later time"),
        ({"items": ["either"], "day": "today"}, "several days"),
        ({"items": ["bought"], "day": "today"}, "No open todo, list item or plan"),
        ({"items": ["zebra"], "to": "B"}, "No todo"),
        ({"title": "Nowhere", "to": "B"}, "No note is titled"),
        ({"to": "B" * 201}, "limit is 200"),
    ],
)
def test_a_mistake_changes_nothing(file, arguments, error):
    write_note("A", "- [ ] tea 2040-03-01\n- [ ] last 2040-03-01 every day until 2040-03-01")
    add_note("either 2040-01-01 or 2040-01-05\nbought on 2020-01-01\ngig 2040-01-01 7-9pm")
    add_note("- bus at 7:00 or at 8:00")
    before = file.read_bytes()
    with refused(error):
        move_items(**{"items": ["tea"]} | arguments)
    assert file.read_bytes() == before


def test_the_terminal_moves(run, file):
    write_note("A", "- [ ] call mum\n- [ ] tea")
    assert "Moved 1 item" in run("move", "call", "mum", "--day", "tomorrow")
    notes = run("move", "tea", "--to", "B", "--json")["notes"]
    assert [note["text"] for note in notes] == texts(file)[::-1]
    assert texts(file) == [f"# A\n- [ ] call mum due {day(1)}", "# B\n- [ ] tea"]


@pytest.mark.parametrize(
    ("words", "single"),
    [
        ("#kids except 2040-03-14, until 2040-03-22", " #kids"),
        ("at Bo's until 2040-03-22 except 2040-03-14", " at Bo's"),
        ("with Bo (except 2040-03-14), bring the bag, until 2040-03-22", " with Bo, bring the bag"),
    ],
)
def test_an_end_or_exception_after_other_words_is_still_the_rule_s(file, moved, words, single):
    write_note("L", f"Piano 2040-03-07 every week {words}")
    agenda = browse_notes("agenda", since="2040-03", until="2040-04")
    assert re.findall(r"(?m)^\w+day (\S+)", agenda) == ["2040-03-07", "2040-03-21"]
    moved(["piano"], day="2040-03-08")
    assert texts(file)[0].endswith(f"\nPiano 2040-03-08{single}")


@pytest.mark.parametrize("apart", [",", " -", " |", "!"])
def test_an_end_among_the_words_of_another_clause_is_not_the_rule_s(apart):
    write_note("L", f"Piano 2040-03-07 every week{apart} keep the ticket until 2040-03-09")
    assert "Wednesday 2040-04-04" in browse_notes("agenda", since="2040-04", until="2040-04")


def test_an_appointment_that_is_an_entry_is_named_with_the_way_to_move_it():
    write_note("Visits", "2040-03-07 10:00 Vet, with the cat")
    with refused('an entry of "Visits".*edit_note'):
        move_items(["vet"], day="2040-03-08")


def test_an_item_that_moves_to_a_plain_list_gains_no_date(file, moved):
    file.write_text("2020-01-01 10:00  # A\n  - Dune\n2020-01-02 10:00  # B\n  1. Emma\n")
    moved(["Dune"], to="B")
    assert texts(file) == ["# A", "# B\n1. Emma\n2. Dune"]


def test_an_item_that_moves_to_a_log_is_not_part_of_its_last_entry(file, moved):
    file.write_text("# A\n- Dune\n\n# B\n  2020-01-02  read Emma\n")
    moved(["Dune"], to="B")
    assert texts(file)[1] == f"# B\n2020-01-02  read Emma\n{day()}\n- Dune"


@pytest.mark.parametrize("take", [lambda items: move_items(items, to="Health"), remove_items])
def test_what_a_plan_leaves_behind_in_an_untitled_note_is_shown(take):
    add_note("Dentist 2040-01-19 15:30\nBring X-ray")
    assert re.search(r"Still there: .*Bring X-ray", take(["dentist"]))


def test_a_heading_is_not_taken_for_part_of_a_new_title(file):
    write_note("Trip", "Ben:\n- [ ] socks\nAnn:\n- [ ] hat")
    with refused("with no heading"):
        move_items(["socks"], to="Trip > Ann")
    move_items(["socks"], to="Leeds > York")
    assert texts(file)[1].startswith("# Leeds > York")


def test_the_id_of_a_note_names_no_line_to_give_a_day():
    (id,) = ids(add_note("Dentist 2040-01-19"))
    with refused("is the id of a whole note"):
        move_items([f"[{id}]"], day="2040-02-01")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("Dentiste le 12 janvier 2040 à 15h30", '"15h30"'),
        ("Arzt 13.01.2040, 9 Uhr", '"9"'),
        ("1. Doc 2040-01-12 at 3.", '"3"'),
    ],
)
def test_a_time_that_cannot_be_replaced_is_named(line, named):
    write_note("Plans", line)
    assert f"It still says {named}. " in move_items([line], "Plans", "2040-01-21 10:00")


@pytest.mark.parametrize("line", ["Choir 2040-01-13 19:00-21:00", "at 9:00 or at 10:00 2040-01-13"])
def test_a_line_with_two_times_gets_no_new_one(file, line):
    write_note("Plans", f"- {line}")
    with refused("names more than one time") as error:
        move_items([line], day="2040-01-14 16:00")
    assert "2040-01-14" not in str(error.value) and texts(file) == [f"# Plans\n- {line}"]


def test_one_time_of_a_repeat_with_a_last_day_moves_without_that_day(file):
    write_note("L", "Swim 2040-05-01 to 2040-06-30 every week")
    move_items(["swim"], day="2040-05-02")
    assert texts(file)[0].endswith("every week except 2040-05-01\nSwim 2040-05-02")


def test_a_repeat_that_moves_to_its_own_next_day_is_there_already():
    write_note("L", "Swim 2040-05-01 every week")
    with refused("is there already"):
        move_items(["swim"], day="2040-05-01")


def test_what_stands_under_a_repeat_moves_once_though_it_is_named_too(file):
    write_note("L", "- [ ] shop 2040-05-01 every week\n  - [ ] tea")
    move_items(["*"], "L", day="2040-05-02")
    series, single = "- [ ] shop 2040-05-08 every week", "- [ ] shop 2040-05-02"
    assert texts(file) == [f"# L\n{series}\n  - [ ] tea\n{single}\n  - [ ] tea"]


def test_a_daily_todo_goes_on_tomorrow_when_one_time_moves(file):
    write_note("L", "- [ ] pill 2040-05-01 every day")
    move_items(["pill"], day="2040-04-30")
    assert texts(file) == ["# L\n- [ ] pill 2040-05-02 every day\n- [ ] pill 2040-04-30"]


def test_two_repeats_of_one_note_each_move_their_next_time(file):
    write_note("L", f"Choir {day(1)} every week\nPiano {day(2)} every week\nlast")
    move_items(["Choir", "Piano"], day=day(3))
    assert texts(file)[0].split("\n")[1:] == [
        f"Choir {day(1)} every week except {day(1)}",
        f"Choir {day(3)}",
        f"Piano {day(2)} every week except {day(2)}",
        f"Piano {day(3)}",
        "last",
    ]
