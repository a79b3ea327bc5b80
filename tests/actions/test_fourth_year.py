"""A notebook with years in it: the overview, frequent repeats, and tidying up in one call."""

import re

import pytest
from support import change, day, ids, logged, many, refused, texts

from notebook import (
    add_note,
    browse_notes,
    edit_note,
    move_items,
    read_notes,
    remove_items,
    tick_todos,
    undo,
    write_note,
)


def test_the_overview_names_every_title_and_shows_the_lists_in_use(file):
    lists = many(16, "# List{}\n  - [ ] tea\n  - [x] jam")
    others = many(30, "# Project{}\n  - [x] " + "word " * 30 + "\n  " + "more " * 30)
    file.write_bytes(lists + others + many(84, "# Call with Ann {}\n  - [ ] send a recap"))
    reply = browse_notes()
    assert all(f'"List{n}": todos: tea\n' in reply for n in range(16))
    assert all(reply.count(f'"Project{n}"') == 1 for n in range(30))
    assert reply.count("Call with") == 1 and '"Call with …" (84 notes)' in reply
    assert 3700 < len(reply) <= 4000 and "titles" not in reply


def test_checklists_are_whole_in_the_overview_before_plain_lists_get_room(file):
    plain = many(30, "# Kit{}\n  - " + "word " * 40)
    file.write_bytes(many(20, "# List{}\n  - [ ] " + "word " * 40 + "end") + plain)
    reply = browse_notes()
    assert reply.count("word end\n") == 20 and "- word" not in reply and len(reply) <= 6000


def test_many_lists_share_the_overview_s_room(file):
    file.write_bytes(many(40, "# List{}\n  - [ ] " + "word " * 40))
    assert browse_notes().count("todos: word") == 40


@pytest.mark.parametrize("count", [4, 5])
def test_five_titles_that_start_alike_are_folded_if_they_have_no_room(file, count):
    file.write_bytes(many(count, "# Dad's call {}"))
    assert browse_notes().count(": empty") == count
    file.write_bytes(file.read_bytes() + many(300, "# Project{}"))
    reply = browse_notes()
    assert reply.count("Dad's call") == (1 if count == 5 else 4)
    assert 4000 < len(reply) <= 6000 and ('"Dad\'s call …" (5 notes)' in reply) == (count == 5)


def test_a_checklist_with_a_remark_still_shows_its_todos():
    write_note("One to one", "- [ ] ask about training")
    add_note("Worried. " * 30, "One to one", "today")
    assert '"One to one": - [ ] ask about training' in browse_notes()


def test_titles_are_all_given_if_they_fit(file):
    file.write_bytes(many(300, "# Project{}"))
    assert len(ids(browse_notes("titles"))) == 300


def test_more_titles_come_in_full_replies_and_each_once(file, run):
    file.write_bytes(many(800, "# Project{}"))
    first = browse_notes("titles")
    rest = browse_notes("titles", offset=len(ids(first)))
    assert len(first) > 17_900 and f"({len(ids(rest))} more: " in first
    assert ids(first + "\n" + rest) == [note["id"] for note in run("titles", "--json")]
    assert len(set(ids(first + "\n" + rest))) == 800


def test_a_repeat_with_more_than_five_times_is_shown_once(run):
    skipped = f"except {day(-9)} and {day(3)} to {day(4)} and {day(400)}"
    write_note("L", f"- [ ] pill {day()} every day {skipped}\nChoir {day(1)} every week")
    assert browse_notes().count(f"later time, but not on {day(3)} to {day(4)})") == 1
    assert [browse_notes("agenda", until=day(n)).count("Choir") for n in (35, 36, 365)] == [5, 1, 1]
    assert len(run("agenda", "--until", day(36), "--json")["days"]) == 35 + 6


def test_a_note_with_no_date_is_undated_and_in_the_week_that_it_came(file, run):
    file.write_bytes(b"2020-01-01 09:00  old\n\nfrom the start\n")
    read_notes()
    file.write_bytes(file.read_bytes() + b"\nnew #a\n\n2020-01-02 dated\n")
    edit_note("new", "newer", id=re.search(r"\[(\w+)\] undated  new", browse_notes())[1])
    for reply in (read_notes(since=day(-6)), read_notes(since=day(-6), tag="a")):
        assert reply.startswith("1 note") and "undated  newer" in reply
    assert "newer" in run("list", "--since", "today")
    assert "newer" not in read_notes(since="today", tag="b") + read_notes(
        since="2021", until=day(-1)
    )
    assert read_notes(since="2020").count("newer") == 1


@pytest.fixture
def removed(file):
    """Removes, checks that one undo takes that back to the byte, and removes again."""

    def remove(*arguments):
        before = file.read_bytes()
        undo(change(remove_items(*arguments)))
        assert file.read_bytes() == before
        return remove_items(*arguments)

    return remove


@pytest.mark.parametrize("items", [["* > recap"], [f"Call {n} > recap" for n in range(15)]])
def test_a_stale_todo_goes_from_many_notes_in_one_call(file, removed, items):
    file.write_bytes(many(15, "# Call {}\n  - [ ] recap\n    - by mail\n  - [ ] recap the film"))
    with refused(r'fits 15 todos.*"\* > words"'):
        remove_items(["recap"])
    reply = removed(items)
    assert reply.startswith("Removed 15 items") and reply.count("by mail") == 15
    assert texts(file) == [f"# Call {n}\n- [ ] recap the film" for n in range(15)]
    assert not logged(file)


def test_items_plans_and_notes_go_together_and_what_is_unclear_stays(file, removed):
    write_note("L", "- [ ] tea\n- jam\n- [ ] passport\n- [ ] ham"), tick_todos(["tea"])
    add_note(f"Dentist {day(3)}")
    (one,), (other,) = ids(add_note("a thought\n- more")), ids(add_note("another"))
    reply = removed(["tea", "jam", "passport", "dentist", f"[{one}]", other, "more", "zebra"])
    assert texts(file) == ["# L\n- [ ] ham"] and len(logged(file)) == 1
    assert all(words in reply for words in ("a thought", "had no more", 'stays in "Done', "zebra"))
    removed(["*"], "L")
    assert texts(file) == ["# L"]


def test_twins_in_untitled_notes_are_named_by_id(file):
    (first,), _ = ids(add_note("Ann\n- [ ] recap")), add_note("Bo\n- [ ] recap")
    remove_items([f"[{first}] > recap"])
    assert texts(file) == ["Ann", "Bo\n- [ ] recap"]


def test_a_mistake_removes_nothing(file):
    (old,) = ids(write_note("L", "- [ ] tea"))
    add_note("jam", "L")
    before = file.read_bytes()
    for items, error in [
        ([], "empty"),
        (["*"], "Give the title"),
        (["* > *"], "No todo"),
        ([f"[{old}]"], "has changed since"),
        (["[aaaaaaaa]"], "No note has the id"),
    ]:
        with refused(error):
            remove_items(items)
    assert file.read_bytes() == before


def test_the_terminal_removes(run, file):
    write_note("L", "- [ ] call mum\n- [ ] tea\n- [ ] jam")
    assert "Removed 1 item" in run("remove", "call", "mum")
    assert run("remove", "tea", *ids(add_note("x")), "--json")["notes"][0]["text"] == texts(file)[0]
    assert texts(file) == ["# L\n- [ ] jam"]


@pytest.mark.parametrize("has", ["", "2020-02-15  had\n"])
def test_loose_notes_are_gathered_under_their_own_dates(file, has):
    file.write_text(
        "2020-03-01 10:00  2019-05-05 was the day\n2020-01-01 09:00  Be brief.\n  - Ann\n"
        "2020-02-01  # Bo said\n  Be bold.\n2020-04-01  see [[Bo said]]\n"
        + (f"2020-05-01  # Quotes\n  {has}" if has else "")
    )
    before, named = file.read_bytes(), re.findall(r"(\[\w+\]) 2020-0[123]", read_notes())
    number = change(move_items(named, to="Quotes"))
    assert texts(file) == [
        "see [[Quotes]]",
        "# Quotes\n2020-01-01 09:00  Be brief.\n- Ann\n2020-02-01\n# Bo said\nBe bold.\n"
        f"{has}2020-03-01 10:00\n2019-05-05 was the day",
    ]
    undo(number)
    assert file.read_bytes() == before


def test_a_note_is_not_gathered_into_itself(file):
    (own,) = ids(write_note("Quotes", "one"))
    with refused("that note itself"):
        move_items([f"[{own}]"], to="Quotes")


def test_what_was_done_today_is_no_plan_and_an_overdue_repeat_is_shown_once(file):
    done = f"2020-01-01 # Done {day()[:4]}\n  {day()}  tea\n"
    file.write_text(f"{done}2020-01-02 - [ ] pill {day(-2)} every day\n")
    days = browse_notes().partition("Titled")[0]
    assert "tea" not in days and days.count("pill") == 1


def test_the_overview_takes_no_detail_for_a_todo():
    write_note("Trip", "- [x] hotel\n  ref AB123\n- [ ] pack\n  passport is in the drawer")
    assert '"Trip": - [ ] pack; passport is in the drawer\n' in browse_notes() + "\n"


def test_an_edit_can_quote_a_line_as_the_overview_shows_it(file):
    write_note("Plot", "- [ ] rent\n2020-01-21 19:04  raspberries")
    edit_note(browse_notes().rpartition("; ")[2], "", "Plot")
    assert texts(file) == ["# Plot\n- [ ] rent"]


def test_what_every_list_keeps_for_having_more_words_is_named(file):
    write_note("A", "- [ ] send recap to Ann")
    write_note("B", "- [ ] send recap")
    assert '"send recap to Ann" in "A"' in remove_items(["* > send recap"])
    assert texts(file) == ["# A\n- [ ] send recap to Ann", "# B"]


def test_a_short_log_is_whole_in_the_overview_while_there_is_room(file):
    entries = [f"2020-01-0{n}  taught for {n} hours at 35 an hour" for n in range(1, 5)]
    write_note("Tutoring", "\n".join([*entries, "2040-01-01  exam"]))
    assert all(entry in browse_notes() for entry in [*entries, "exam"])
    for number in range(15):
        write_note(f"List{number}", "\n".join(f"- [ ] job number {n}" for n in range(30)))
    assert "exam" in browse_notes() and entries[0] not in browse_notes()
