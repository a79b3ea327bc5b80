"""A chat that knows nothing but the file: the overview, ids, titles, search replies and days."""

import re

import pytest
from support import day, ids, many, refused, texts

from notebook import (
    add_note,
    browse_notes,
    delete_note,
    edit_note,
    move_items,
    read_note,
    search_notes,
    show_todos,
    tick_todos,
    write_note,
)


def test_the_overview_says_where_things_are(file):
    file.write_text(
        "2020-01-01 # Films\n  - Dune\n  - Emma\n2020-01-02 # Empty\n"
        f"2020-01-03 # Weight\n  83 kg\n  2020-02-01  81 kg\n  {day(-1)}  79 kg\n"
        f"2020-01-04 # Bills\n  - [ ] gas {day(-2)}\n  - [ ] tax {day(30)}\n"
        "  - [x] rent\n  by post\n"
        f"2020-01-05 Dentist {day(7)}\n2020-01-06 Optician {day(8)}\n"
    )
    edit_note("Emma", "Up", "Films")
    days, titles, others = re.split(r"Titled notes.*\n|Newest other.*\n", browse_notes())
    assert f" {day()} " in days.split("\n")[0] and "Optician" not in days
    assert days.index("Overdue") < days.index("gas") < days.index("Dentist")
    assert titles.splitlines() == [
        f'  "Weight": log, newest first: {day(-1)}  79 kg; 2020-02-01  81 kg; 2020-01-03 83 kg',
        f'  "Bills": - [ ] gas {day(-2)}; - [ ] tax {day(30)}; by post',
        '  "Films": - Dune; - Up',
        '  "Empty": empty',
    ]
    assert re.findall(r"\] (.*)", others)[0] == f"2020-01-06  Optician {day(8)}"


def test_the_overview_keeps_to_its_size_and_names_the_calls_for_the_rest(file):
    words = "word " * 300
    todos = f"\n  - [ ] {words}{day(-3)}\n  - [ ] {words}{day(1)}"
    file.write_bytes(many(200, f"# {{}} {'long ' * 30}{todos}") + many(50, words))
    reply = browse_notes()
    assert 3000 < len(reply) <= 6000 and "search_notes" in reply
    assert set(re.findall(r'show="(\w+)"', reply)) == {"todos", "agenda", "titles"}


def test_the_overview_tells_what_a_long_note_holds():
    write_note("Log", "\n".join(f"{day(n - 400)}  ran {n} km" for n in range(400)))
    write_note("List", "\n".join(f"- [{'x' if n < 300 else ' '}] job {n}" for n in range(400)))
    reply = browse_notes()
    assert f"first: {day(-1)}  ran 399 km;" in reply and "100 open todos: - [ ] job 300;" in reply


def test_the_overview_of_nothing_and_with_a_filter():
    assert browse_notes().endswith("no notes yet.")
    with refused("Say what to show"):
        browse_notes(since="today")


def test_an_old_id_leads_to_what_its_note_has_become(file):
    (old,) = ids(write_note("L", "- [ ] tea\n- [ ] jam"))
    edit_note("tea", "green tea", id=old), tick_todos(["jam"]), edit_note("green", "black", id=old)
    assert "- [ ] black tea\n- [x] jam" in read_note(id=old)
    with refused("old is not in that note"):
        edit_note("green", "red", id=old)
    with refused("has changed since"):
        delete_note(id=old)
    delete_note("L")
    with refused("was removed. undo"):
        read_note(id=old)


@pytest.mark.parametrize(
    ("there", "new"),
    [("Ideas", "Research ideas"), ("Dad's blood pressure", "Blood pressure"), ("Books", "Boooks")],
)
def test_a_new_title_beside_a_near_one_gives_the_call_that_merges(file, there, new):
    add_note("one", there), add_note("three", "Things to do in 2027")
    reply = add_note("two", new)
    assert f'move_items(items=["*"], title="{new}", to="{there}")' in reply
    move_items(["*"], new, to=there)
    assert len(texts(file)) == 2 and "new note" not in add_note("four", "Films to see 2027")


def test_accents_do_not_matter_unless_two_titles_differ_only_by_them(file):
    write_note("À commander", "- [ ] thé")
    add_note("riz", "A commander")
    assert texts(file) == ["# À commander\n- [ ] thé\n- [ ] riz"]
    file.write_text(
        "2020-01-01 # Pêche\n2020-01-02 # Péché\n2020-01-03 [[pêche]] [[péché]]", "utf-8"
    )
    with refused("2 notes are titled"):
        add_note("x", "Peche")
    edit_note("# Pêche", "# Fishing", "pêche")
    assert texts(file) == ["# Fishing", "# Péché", "[[Fishing]] [[péché]]"]


def test_some_words_of_one_title_name_it_but_never_for_all_of_it(file):
    write_note("Dad's blood pressure", "- [ ] cuff\n- [ ] pills\n- [ ] chart")
    assert "cuff" in read_note("blood pressure") and "cuff" in show_todos("pressure")
    edit_note("cuff", "new cuff", "blood"), tick_todos(["pills"], "dads")
    move_items(["chart"], "blood", day="today")
    before = file.read_bytes()
    for call in (
        lambda: delete_note("blood pressure"),
        lambda: tick_todos(["*"], "blood pressure"),
        lambda: tick_todos([], "blood pressure", clear=True),
        lambda: move_items(["*"], "blood pressure", to="X"),
        lambda: read_note("press"),
    ):
        with refused("Near titles: \"Dad's"):
            call()
    assert file.read_bytes() == before
    write_note("Mum's blood pressure")
    with refused("Dad's.*Mum's"):
        read_note("blood pressure")


def expenses(file, count):
    what = ["vet", "petrol", "food", "vet, paid by card"]
    entries = (
        f"  {day(n - count)}  {what[n % 4]} {n} euros at the usual place\n" for n in range(count)
    )
    file.write_text("2020-01-01 # Expenses\n" + "".join(entries))


@pytest.mark.parametrize("query", ["vet", "vet expenses", "what was paid to the vet?"])
def test_search_shows_every_matching_entry_of_a_log(file, query):
    expenses(file, 36)
    reply = search_notes(query)
    assert reply.count("  vet") == 18 and "petrol" not in reply and "more match" not in reply


def test_entries_that_do_not_fit_are_counted_and_leave_room_for_other_notes(file):
    expenses(file, 2000)
    add_note("The vet is Dr Lee")
    reply = search_notes("vet")
    more = int(re.search(r"(\d+) more matches", reply)[1])
    assert reply.count("  vet") + more == 1000 and "Dr Lee" in reply and "1999 euros" in reply
    assert 15_000 < len(reply) < 19_000 and len(search_notes("expenses")) < 1500


def test_few_notes_that_only_also_matched_stand_beside_one_with_the_query_s_words(file):
    file.write_bytes(many(20, "work day {}") + b"2021-01-01 Fenwick owes me\n")
    assert len(ids(search_notes("Fenwick", also="hours work invoice"))) == 4
    assert len(ids(search_notes("Harlow", also="hours work invoice"))) == 10


def test_also_may_be_a_list(launch):
    add_note("ripe dates")
    assert "ripe" in search_notes("snack", also=["fruit", "dates"])
    assert "ripe" in launch().call("search_notes", query="snack", also=["fruit", "dates"])


@pytest.mark.parametrize(("one", "other"), [("$1,250", "1250"), ("BA 2490", "BA2490")])
def test_a_number_is_found_however_it_is_set(one, other):
    for written, asked in ((one, other), (other, one.lstrip("$"))):
        write_note("T", f"it was {written}")
        reply = search_notes(asked)
        assert written in reply and "in part" not in reply


def test_a_period_of_a_note_has_what_it_plans_then():
    write_note(
        "Birthdays", "Ann 1980-03-04 every year\n1975-03-20 Bo every year\nCy 1990-05-01 every year"
    )
    reply = read_note("Birthdays", since="2040-03", until="2040-03")
    assert re.findall(r"2040-\S+", reply) == ["2040-03-04:", "2040-03-20:"] and "Cy" not in reply


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"rate 35 (noted {day()})", "is today."),
        (f"met Ann on {day(-3)}", "is past."),
        (f"Dentist {day(3)}", "On the agenda: "),
        (f"Choir {day(-3)} every week", "On the agenda: "),
        (f"- [ ] tax {day(3)}", "Due "),
        (f"- [ ] tax {day(-3)}", "(overdue)"),
    ],
)
def test_only_a_day_to_come_is_on_the_agenda(text, said):
    reading = add_note(text).split("\n")[-1]
    assert said in reading and ("agenda" in reading) == ("agenda" in said)


def test_a_line_end_that_was_typed_as_two_characters_is_pointed_out():
    assert "backslash" in add_note("- [ ] tea\\n- [ ] jam")
    assert "backslash" not in add_note("- [ ] tea\n- [ ] jam\n```\nprint('\\n')\n```")


@pytest.mark.parametrize("item", ["machine détartrée", "detartrer"])
def test_a_todo_in_another_form_is_named_but_not_ticked(item):
    write_note("L", "- [ ] Détartrer la machine à café\n- [ ] riz")
    with refused('Nearest: "Détartrer la machine à café" in "L".$'):
        tick_todos([item])


def test_the_tools_that_a_chat_starts_with_are_always_loaded(launch):
    tools = launch().request("tools/list", {})["tools"]
    loaded = [tool["name"] for tool in tools if tool.get("_meta", {}).get("anthropic/alwaysLoad")]
    assert loaded == ["browse_notes", "add_note", "search_notes", "tick_todos"]


def test_replacing_and_deleting_need_the_exact_title(file):
    write_note("Ba", "Dad's pills")
    for call in (lambda: write_note("Bà", "Gran's"), lambda: delete_note("Bà")):
        with refused('is titled "Ba"'):
            call()
    write_note(" BA ", "new")
    assert texts(file) == ["# Ba\nnew"] and "Deleted" in delete_note("ba")


def test_titles_that_share_only_a_character_are_not_near():
    add_note("トマト", "菜園日記")
    assert "move_items" not in add_note("五月", "孫の誕生日")


def test_a_rule_that_is_not_understood_is_named():
    reply = add_note("bins 2040-02-22 every month on the second and fourth Wednesday")
    assert "once" in reply and "not understood" in reply
    assert "understood" not in add_note("bins 2040-02-22 every month") + add_note("I ran every day")
