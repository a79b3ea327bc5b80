"""Entries, back-dating, the agenda and links."""

import re
from datetime import date

import pytest
from support import change, day, ids, refused, texts, untimed

from claude_notebook.text.format import parse
from notebook import (
    add_note,
    browse_notes,
    edit_note,
    read_note,
    read_notes,
    tick_todos,
    undo,
    write_note,
)


def dated(file):
    return [(note.date, note.text) for note in parse(file.read_bytes())]


@pytest.fixture
def three_years(file):
    runs = "".join(f"  {day(-n)}  ran {n} km\n" for n in range(1000, 0, -1))
    notes = "".join(f"{day(-n)} 12:00  note {n} back\n" for n in range(1095, 0, -1))
    file.write_text(
        f"{day(-1100)} # Running\n  Goal: a marathon\n{runs}"
        f"{day(-1099)} # Shopping\n  - [ ] milk\n  - [ ] eggs\n  - [ ] bread\n  - [ ] tea\n"
        f"{day(-1098)} # House\n  - [ ] pay the cleaner, due {day(-2)}\n{notes}"
        f"{day(-1)} 18:00  Dentist {day(3)} at 15:30\n"
    )


def test_each_everyday_job_takes_one_call_and_a_short_reply(three_years, file):
    before = file.read_bytes()
    jobs = [
        (read_notes(since="yesterday", until="yesterday"), ["ran 1 km", "note 1 back"], "ran 2 km"),
        (read_note("Running", since=day(-7), until=day(-1)), ["ran 7 km", "ran 1 km"], "ran 8 km"),
        (browse_notes("agenda"), ["pay the cleaner", "Dentist"], "milk"),
        (tick_todos(["milk", "eggs", "bread"]), ["[x] milk", "[x] eggs", "[x] bread"], "[x] tea"),
        (undo(), ["[ ] milk", "[ ] eggs", "[ ] bread"], "[x] tea"),
    ]
    assert file.read_bytes() == before
    jobs += [
        (add_note("jam", "Shopping"), ["- [ ] jam"], day()),
        (add_note("ran 42 km", "Running"), [day(), "  ran 42 km"], "ran 5 km"),
        (add_note("Paid the plumber", date=day(-4)), [f"{day(-4)}  Paid"], "Notice"),
        (browse_notes("changes", since="today"), ["jam", "42 km", "plumber", "[x] eggs"], "ran 5"),
    ]
    for reply, wanted, unwanted in jobs:
        assert len(reply) < 2000 and all(part in reply for part in wanted), reply
        assert unwanted not in reply


def test_the_newest_is_the_last_entry_or_note_that_was_written(three_years):
    add_note("ran 42 km", "Running")
    assert "ran 42 km" in read_note() and len(read_note()) < 300
    add_note("a later note")
    assert "a later note" in read_note()
    add_note(f"{day(30)} race day", "Running")
    assert re.search("Dentist.*ran 42 km", read_notes(3), re.DOTALL) and len(read_notes()) < 2000


@pytest.mark.parametrize("start", ["2026-03-02", "- 2026-03-02", "## 2026/3/2", "**2026-03-02**"])
def test_an_entry_runs_to_the_next_and_is_shown_under_its_title(file, start):
    body = f"intro\n{start} one\nmore\n```\n2026-03-03 code\n```\n2026-03-04 two"
    file.write_text("2026-01-01 # Log\n  " + body.replace("\n", "\n  "))
    shown = read_note("Log", since="2026-03-02", until="2026-03-03")
    assert shown.endswith(f"# Log\n{start} one\nmore\n```\n2026-03-03 code\n```")
    assert read_notes(until="2026-01").endswith("# Log\n  intro")
    assert "no notes" in read_notes(since="2026-03-03", until="2026-03-03")
    assert "no entries" in read_note("Log", since="2026-04")


@pytest.mark.parametrize(
    ("body", "text", "when", "expected"),
    [
        ("5 km", "8 km", "", "5 km\nNOW  8 km"),
        ("{today}  5 km", "8 km", "", "{today}  5 km\nNOW  8 km"),
        ("5 km", "2020-02-02 8 km", "", "5 km\n2020-02-02 8 km"),
        ("5 km", "- [ ] shoes", "", "5 km\n- [ ] shoes"),
        ("- 2020-02-02 a", "b", "", "- 2020-02-02 a\n- NOW  b"),
        ("## 2020-02-02\na", "b", "", "## 2020-02-02\na\n## NOW\nb"),
        (
            "2020-02-02 a\n2020-02-09 c",
            "b",
            "2020-02-05",
            "2020-02-02 a\n2020-02-05  b\n2020-02-09 c",
        ),
        (
            "2020-02-02 a\n2020-02-09 c",
            "b",
            "2020-02-02",
            "2020-02-02 a\n2020-02-02  b\n2020-02-09 c",
        ),
        ("2020-02-09 c", "b", "2020-02-05 7:00 PM", "2020-02-05 19:00  b\n2020-02-09 c"),
        ("2020-02-09 c\n2020-02-02 a", "d", "", "NOW  d\n2020-02-09 c\n2020-02-02 a"),
        ("- a", "- b", "2020-02-05", "- a\n2020-02-05\n- b"),
        ("- a\n- b\n- 2030-01-01 c", "- d", "", "- a\n- b\n- 2030-01-01 c\n{today}\n- d"),
        ("- [x] a", "b\nc", "", "- [x] a\n- [ ] b\n- [ ] c"),
        ("- [ ] a", "- b", "", "- [ ] a\n- [ ] b"),
        ("* a\n  * nested", "b", "", "* a\n  * nested\nNOW  b"),
        ("1. [ ] a\n2. [ ] b", "c\nd", "", "1. [ ] a\n2. [ ] b\n3. [ ] c\n4. [ ] d"),
        ("For the trip:\n- a", "- b", "", "For the trip:\n- a\n{today}\n- b"),
        ("{today}\n- a", "  - b\n  - c", "", "{today}\n- a\n  - b\n  - c"),
        ("| a | b |\n|-|-|", "| Initech | 720 |", "", "| a | b |\n|-|-|\n| Initech | 720 |"),
        ("5 km", "9:30 start", "", "5 km\nNOW\n9:30 start"),
        ("5 km", "- a", "", "5 km\n{today}\n- a"),
        ("- [ ] a", "2030-01-09 b", "", "- [ ] a\n- [ ] 2030-01-09 b"),
        (
            "## To do\n- [ ] a\n\n## Done\n- [x] b",
            "c",
            "",
            "## To do\n- [ ] a\n- [ ] c\n\n## Done\n- [x] b",
        ),
        ("## To do\n## Done\n- [x] b", "c", "", "## To do\n- [ ] c\n## Done\n- [x] b"),
        ("- [ ] a\n  - [ ] x", "  - [ ] y", "", "- [ ] a\n  - [ ] x\n  - [ ] y"),
        ("- [ ] a\n  - [ ] x", "- [ ] b\n  - [ ] x", "", "- [ ] a\n  - [ ] x\n- [ ] b\n  - [ ] x"),
        ("- [ ] a\n- [ ] b", "- [ ] a\n  - [ ] x", "", "- [ ] a\n  - [ ] x\n- [ ] b"),
        ("- [x] a\n  - [x] x", "A", "", "- [ ] a\n  - [ ] x"),
    ],
)
def test_text_is_added_as_an_entry_or_as_items(file, body, text, when, expected):
    file.write_text("2020-01-01 # T\n  " + body.format(today=day()).replace("\n", "\n  "))
    add_note(text, "T", when)
    assert list(map(untimed, texts(file))) == ["# T\n" + expected.format(today=day())]


def test_a_todo_that_is_open_is_not_added_twice(file):
    write_note("L", "- [ ] Milk\n- [x] eggs")
    assert 'not added again: "Milk"' in add_note("milk\neggs", "L")
    assert texts(file) == ["# L\n- [ ] Milk\n- [ ] eggs"]


def test_a_back_dated_note_goes_in_its_place(file):
    file.write_text("2026-03-01 09:00  a\n2026-03-02 19:00  c\nloose\n2026-03-03 09:00  e\n")
    add_note("d", date="2026-03-02")
    add_note("2026-03-02 18:00 Planted the pear")
    add_note("f", date="yesterday 18:00")
    assert texts(file) == ["a", "Planted the pear", "c", "loose", "d", "e", "f"]
    assert dated(file)[-1][0] == f"{day(-1)} 18:00"
    assert "Planted" in read_notes(since="2026-03-02", until="2026-03-02")


@pytest.mark.parametrize(
    "text", [f"{day(5)} Dentist", f"{day()} Dentist", "1988-03-14 Ida's birthday every year"]
)
def test_a_leading_date_that_is_a_plan_stays_in_the_text(file, text):
    add_note(text)
    assert texts(file) == [text] and text in browse_notes("agenda", until=day(366))


@pytest.mark.parametrize(
    ("when", "error"),
    [("tomorrow", "name the day in the text"), ("soon", "Today is"), ("2026-02-30", "not a date")],
)
def test_a_future_or_unreadable_date_is_refused(file, when, error):
    with refused(error):
        add_note("x", date=when)
    assert not file.exists()


def test_the_agenda_has_what_is_overdue_and_then_each_day(file):
    write_note(
        "House",
        f"- [ ] late 📅 {day(-3)}\n- [x] done {day(1)}\n- [ ] bins {day(2)} every week\n"
        f"- [ ] far due:{day(40)}\nhttps://x.example/{day(1)}\n"
        f"```\n{day(1)}\n```\n{day()} an entry",
    )
    add_note(f"Ida's birthday {date.fromisoformat(day(5)).replace(year=1988)} every year #family")
    lines = [re.sub(r"  \[.*|^\w+day ", "", line) for line in browse_notes("agenda").split("\n")]
    assert lines[:2] == ["Overdue:", f"  - [ ] late 📅 {day(-3)}"]
    assert [line[:12] for line in lines[3:]] == [
        *(day(2), "  - [ ] bins", day(5), "  Ida's birt", day(9), "  - [ ] bins")
    ]
    assert "bins" not in browse_notes("agenda", tag="family")
    assert "far" in read_notes(since="today", until=day(40)).split("Agenda")[1]
    assert "Agenda" not in read_notes(since="yesterday", until="today")


def test_a_repeat_ends_when_it_says_so(file):
    add_note(f"- [ ] physio {day(1)} every other day until {day(4)}")
    assert re.findall(r"^\w+day (\S+)", browse_notes("agenda"), re.MULTILINE) == [day(1), day(3)]
    tick_todos(["physio"], date="yesterday"), tick_todos(["physio"])
    assert texts(file) == [f"- [x] physio {day(3)} every other day until {day(4)}"]


def test_removing_all_of_an_entry_removes_its_date(file):
    write_note("Log", "2020-01-01  a run\n2020-01-02  a swim\nand more")
    edit_note("a run", "", "Log")
    edit_note("a swim", "", "Log")
    assert texts(file) == ["# Log\n2020-01-02\nand more"]


def test_a_missing_title_offers_the_notes_that_mention_it():
    (dentist,) = ids(add_note("Dentist on Monday"))
    with refused(f"by its id:\n.{dentist}"):
        edit_note("Monday", "Friday", "dentist")


def test_the_agenda_has_a_list_of_birthdays_and_each_line_once(file):
    write_note("Birthdays", f"- {date.fromisoformat(day(5)).replace(year=1988)} Ida every year")
    write_note("Log", f"{day(-1)} - [x] done {day(2)}\nx {f'{day(3)} ' * 20_000}")
    reply = browse_notes("agenda")
    assert reply.count("Ida") == reply.count("  x ") == 1 and "done" not in reply


def test_a_link_may_have_a_number_sign_and_a_title_is_not_doubled(file):
    write_note("Gran’s flat", "a")
    add_note("# Gran's flat\nsee [[Gran's flat]]", "Gran’s flat")
    edit_note("# Gran’s flat", "# Flat #2", "Gran’s flat")
    edit_note("# Flat #2", "# Home", "Flat #2")
    assert list(map(untimed, texts(file))) == ["# Home\na\nNOW  see [[Home]]"]


def test_the_pages_of_an_agenda_go_on_and_leave_nothing_out():
    add_note("\n".join([f"pill {day()} every day", *(f"job{n} {day(n // 2)}" for n in range(150))]))
    first = browse_notes("agenda", until="9999")
    assert f'offset=1, since="{day(49)}"' in first and first.count("pill") == 1
    both = first + browse_notes("agenda", 1, since=day(49), until="9999")
    assert set(re.findall(r"job(\d+)", both)) == set(map(str, range(150)))


def test_a_note_names_those_that_link_to_it_and_retitling_rewrites_them(file):
    write_note("Physio", "Tuesdays")
    write_note("Running", "See [[physio]], [[Physio|her]], [[Physio#Times]] and [[Physics]].")
    assert re.search(r'\(Linked from \[\w+\] "Running"\.\)', read_note("Physio"))
    before = file.read_bytes()
    number = change(edit_note("# Physio", "# Knee", "Physio"))
    assert (
        texts(file)[1] == "# Running\nSee [[Knee]], [[Knee|her]], [[Knee#Times]] and [[Physics]]."
    )
    undo(number)
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("has", "given"),
    [
        ("Gran’s errands", "Gran's errands"),
        ("seed-order", "Seed Order"),
        ("🛒 Shopping", "Shopping"),
    ],
)
def test_another_spelling_of_a_title_is_the_same_note(file, has, given):
    write_note(has, "- a")
    add_note("- b", given)
    add_note(f"# {given}\n- c")
    assert texts(file) == [f"# {has}\n- a\n- b\n- c"]


def test_titles_that_differ_by_a_sign_stay_apart(file):
    for title in ("C", "C#", "C++", "🏠 Jobs", "💼 Jobs", "🛒", "⭐"):
        add_note("x", title)
    assert len(texts(file)) == len(ids(browse_notes("titles"))) == 7


@pytest.mark.parametrize(
    ("has", "typo"), [("Shopping", "Shoping"), ("Покупки", "Покукпи"), ("買い物", "買物")]
)
def test_a_title_one_typo_away_is_pointed_out(has, typo):
    write_note(has, "a")
    assert f'apart from "{has}"' in add_note("b", typo)


def test_code_keeps_the_indentation_of_its_first_line(file):
    add_note(code := "    if x:\n        y()")
    write_note("T", code)
    assert texts(file) == [code, f"# T\n{code}"]


def test_a_birthday_is_not_on_the_day_that_it_was_added():
    add_note(f"Tom {day(100)} every year", "Birthdays", day(-30))
    add_note(f"Sarah {day(200)} every year", "Birthdays")
    assert browse_notes("agenda").startswith("Nothing is planned")


@pytest.mark.parametrize("title", ["", "Plans"])
@pytest.mark.parametrize(
    "rule",
    [
        "jede Woche",
        "every first Thursday",
        "monthly",
        "every day for 7 days",
        "[repeat:: every week]",
    ],
)
def test_a_save_says_when_a_repeat_is_not_understood(rule, title):
    assert f"{day(3)}, then every week." in add_note(f"Swim {day(3)} every week", title)
    assert f"{day(3)}, once." in add_note(f"Swim {day(3)} {rule}", title)


def test_reopening_a_repeat_points_to_undo():
    add_note(f"- [ ] rent {day(3)} every month")
    tick_todos(["rent"])
    with refused("undo of its change takes that back"):
        tick_todos(["rent"], done=False)


def test_an_edit_says_when_a_repeat_is_not_understood():
    write_note("Club", f"meet {day(3)} every month")
    assert f"{day(3)}, once." in edit_note("every month", "every first Thursday", "Club")


def test_the_tag_of_one_plan_is_not_that_of_the_next():
    add_note(f"Dentist {day(2)} #health\nMeeting {day(3)} #work")
    add_note(f"Check-up {day(4)} #health\nresults {day(9)}\n- [ ] fast from {day(3)}")
    reply = browse_notes("agenda", tag="health")
    assert all(word in reply for word in ("Dentist", "results", "fast")) and "Meeting" not in reply


def test_a_plan_whose_date_is_a_heading_is_shown_with_its_words():
    write_note("Trip", f"## {day(2)}\n\nfly to Rome\n## {day(3)}\n## {day(4)}\nfly home")
    reply = browse_notes("agenda")
    assert f"## {day(2)}  fly to Rome  [" in reply and f"## {day(3)}  [" in reply


@pytest.mark.parametrize(("under", "times"), [("- [x] pack", 0), ("pack by {}", 1)])
def test_a_todo_or_a_plan_under_a_date_is_not_shown_as_its_words(under, times):
    write_note("Trip", f"## {day(2)}\n{under.format(day(2))}")
    assert browse_notes("agenda").count("pack") == times


@pytest.mark.parametrize("offset", [100, 2**63])
def test_an_offset_past_the_agenda_s_end_is_named(offset):
    add_note(f"bins {day(1)} every week")
    assert "smaller offset" in browse_notes("agenda", offset)


def test_the_call_for_more_overdue_todos_keeps_the_tag():
    write_note("Jobs", "\n".join(f"- [ ] job {day(-n)} #a" for n in range(1, 13)))
    assert 'browse_notes(show="todos", tag="a")' in browse_notes("agenda", tag="a")


def test_a_link_to_a_title_with_another_emoji_is_no_link_to_this_one():
    write_note("🏠 Jobs", "sweep"), write_note("💼 Jobs", "report")
    add_note("see [[💼 Jobs]]")
    assert "see" in read_note("💼 Jobs") and "see" not in read_note("🏠 Jobs")


def test_the_middle_of_a_trip_is_not_free_and_the_trip_is_there_once():
    assert f"{day(25)}, once" in add_note(f"Cornwall {day(18)} to {day(25)}")
    for since, until in [(day(21), day(21)), (day(), day(40))]:
        assert browse_notes("agenda", since=since, until=until).count("Cornwall") == 1


@pytest.mark.parametrize("start", ["2020-01-01 # Gewicht\n  ", ""])
def test_a_day_first_date_begins_an_entry_or_a_note(file, start):
    file.write_text(f"{start}15.10.2026 81,9 kg\n{start[-2:]}02.11.2026 81,2 kg\n")
    reply = read_notes(since="01.10.2026", until="2026-10")
    assert "81,9" in reply and "81,2" not in reply


def test_a_date_that_could_be_two_days_is_shown_as_unclear_for_both():
    assert "unclear: 2031-01-05 or 2031-05-01" in add_note("Dentist 05/01/2031")
    for month in ("2031-01", "2031-05"):
        for reply in (browse_notes("agenda", since=month, until=month), read_notes(since=month)):
            assert "unclear" in reply and "Dentist" in reply
    assert "Dentist" not in browse_notes("agenda", since="2031-02", until="2031-04")


def test_a_late_tick_names_the_days_passed_over():
    add_note(f"- [ ] rent {day(-65)} every 30 days")
    assert f"{day(25)}; passed over: {day(-35)}, {day(-5)})" in tick_todos(["rent"])


def test_a_day_s_lines_are_in_the_order_of_their_times():
    for line in ("c {} 15:30", "a 9:00 {}", "d {} at 4.30pm", f"b {day(40)} 23:00, {{}} 10:00"):
        add_note(line.format(day(1)))
    assert re.findall(r"^  (\w)", browse_notes("agenda"), re.MULTILINE) == list("abcd")


def test_an_entry_that_names_a_day_is_on_the_agenda_only_for_that():
    write_note("Dates", f"{day(3)} dentist")
    add_note(f"Haircut {day(7)} 10:00", "Dates")
    reply = browse_notes("agenda")
    assert reply.count("Haircut") == reply.count("\n  Haircut") == 1 and "(today)" not in reply


def test_the_last_entry_of_a_calendar_is_on_the_agenda_on_its_day(file):
    file.write_text(f"2020-01-01 # Dates\n  {day()} dentist\n")
    assert "dentist" in browse_notes("agenda")


def test_the_agenda_of_a_past_day_points_to_what_was_written():
    add_note("ran", "Log", day(-9)), add_note("swam", "Log", day(-3))
    reply = browse_notes("agenda", since=day(-3), until=day(-3))
    assert f'read_notes(since="{day(-3)}", until="{day(-3)}")' in reply


def test_the_pages_of_an_agenda_have_each_line_once():
    plans = [f"job{n} {day(n % 3)} every 2 days" for n in range(130)]
    write_note("Plans", "\n".join([*plans, f"trip {day(1)} to {day(4)}"]))
    arguments, seen = {"until": day(5)}, []
    while arguments:
        reply = browse_notes("agenda", **arguments)
        seen += re.findall(r"^  (\w+)", reply, re.MULTILINE)
        more = re.search(r'More: .*offset=(\d+), since="(.*?)"', reply)
        arguments = more and {"offset": int(more[1]), "since": more[2], "until": day(5)}
    expected = [f"job{n}" for n in range(130) for _ in range(n % 3, 6, 2)]
    assert sorted(seen) == sorted([*expected, "trip"])


def test_a_todo_with_a_rule_and_no_day_says_that_it_will_not_repeat():
    assert "no first day" in add_note("- [ ] bins every Monday")


def test_a_repeat_that_skips_its_first_day_begins_with_its_second(file):
    add_note(f"- [ ] bins {day(-1)} every week except {day(-1)}")
    assert "Overdue" not in browse_notes("agenda")
    tick_todos(["bins"])
    assert texts(file) == [f"- [ ] bins {day(13)} every week except {day(-1)}"]


def test_a_repeat_from_its_tick_is_listed_as_ticked_even_if_that_was_early():
    add_note(f"- [ ] water {day(20)} every 3 days when done")
    tick_todos(["water"])
    assert f"{day()}  water" in read_notes(since="today")


def test_a_monthly_repeat_over_a_span_keeps_its_day_after_a_short_month(file):
    write_note("T", "- [ ] pay 2999-01-31 to 2999-06-30 every month")
    tick_todos(["pay"], date="yesterday"), tick_todos(["pay"])
    assert "pay 2999-03-31 to" in texts(file)[0]


def test_a_child_that_moves_with_its_parent_keeps_its_rule(file):
    write_note("T", "- [ ] trip 2999-01-05 every week\n  - [ ] pay 2999-01-31 every month")
    tick_todos(["trip"])
    assert texts(file)[0].endswith("pay 2999-02-07 every month")


def test_a_date_that_gives_way_to_the_entry_s_own_is_named():
    add_note("a", "Log")
    assert "date was not used" in add_note("2020-12-02 10:00  b", "Log", date="2020-11-05")


@pytest.mark.parametrize(
    ("since", "until"),
    [("2040-01-20", "2040-01-25"), ("2039-12-20", "2040-01-25"), ("2039-12-20", "2041-01-01")],
)
def test_a_day_with_no_year_is_named_in_each_period_that_it_could_be_in(file, since, until):
    file.write_text("2039-12-01 09:00  Vet on 23 January\n")
    assert "Vet" in browse_notes("agenda", since=since, until=until)


def test_a_day_that_stands_alone_is_on_the_agenda_with_its_first_line(file):
    write_note("Trip", f"## {day(2)}\nferry\nmuseum")
    assert "ferry" in (reply := browse_notes("agenda")) and "museum" not in reply


def test_an_agenda_of_plans_ahead_points_to_no_written_notes(file):
    add_note(f"ferry {day(2)}")
    assert "What was written" not in browse_notes("agenda", since=day(1))
