"""The log of what was done."""

import re
import shutil
from datetime import date, timedelta

import pytest
from support import change, day, logged, refused, restart, texts

from claude_notebook.actions import done
from claude_notebook.text.outline import read_line
from notebook import (
    add_note,
    browse_notes,
    delete_note,
    edit_note,
    read_note,
    read_notes,
    search_notes,
    tick_todos,
    undo,
    write_note,
)

YEAR = date.today().year


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("pay rent (due 2027-01-05 every month) #home", "pay rent #home"),
        ("pay rent, due Tue 2027-01-05, by transfer", "pay rent, by transfer"),
        ("bins 🔁 every week ⏳ 2027-01-04 📅 2027-01-05", "bins"),
        ("bins every Tuesday from 2027-01-05", "bins"),
        ("bins every Tuesday 2027-01-05", "bins"),
        ("tax [due:: 2027-01-05]", "tax"),
        ("2027-01-05: call Ann at 15:30", "call Ann at 15:30"),
        ("turn the heating on 2027-01-05", "turn the heating on"),
        ("sit in the sun 2027-01-05", "sit in the sun"),
        ("pills 2027-01-05 to 2027-02-01 every day", "pills"),
        ("flights for 2027-06-01, by 2027-01-05", "flights for 2027-06-01"),
        ("2027-01-05", "2027-01-05"),
    ],
)
def test_a_todo_s_bare_words_lack_only_its_day_and_repeat(text, bare):
    assert read_line(f"  - [ ] {text}").bare_words == bare


def test_a_tick_is_logged_in_the_same_change_and_one_undo_takes_both_back(file):
    file.write_bytes(b"2020-01-01 # Trip\r\n  Ben:\r\n  - [ ] passport by 2020-02-01\r\n- [ ] visa")
    add_note("- [ ] loose")
    before = file.read_bytes()
    tick_todos(["passport", "loose"], remark=" cheque\n1042 ")
    assert sorted(logged(file)) == [
        f"{day()}  Ben > passport · [[Trip]] · cheque 1042",
        f"{day()}  loose · cheque 1042",
    ]
    undo()
    assert file.read_bytes() == before


def test_what_was_cleared_is_found_from_the_file_alone(file, home):
    write_note("Shopping", "- [ ] printer ink\n- [ ] tea")
    tick_todos(["printer ink"], "Shopping", clear=True, date=day(-120))
    restart()
    shutil.rmtree(home / ".claude-notebook")
    assert f"{day(-120)}  printer ink" in search_notes("printer ink")


def test_an_earlier_tick_goes_in_its_place_in_its_year_s_log(file):
    write_note("Bills", "- [ ] rent 18 due 2020-11-10 every month")
    for paid in ("2020-11-11", "2020-12-09", "2021-02-12", "2021-01-10 18:00"):
        tick_todos(["rent"], date=paid)
    assert texts(file) == ["# Bills\n- [ ] rent 18 due 2021-03-10 every month"]
    days = ["2020-11-11", "2020-12-09", "2021-01-10", "2021-02-12"]
    assert logged(file) == [f"{each}  rent 18 · [[Bills]]" for each in days]
    assert re.findall(r"# Done \d+", file.read_text("utf-8")) == ["# Done 2020", "# Done 2021"]
    assert re.findall(r"(?m)^  (\S+)  rent 18$", read_note("Bills")) == days
    assert re.findall(r"(?m)^  (\S+)  rent 18$", read_note("Bills", since="2021")) == days[2:]


def test_a_list_ends_with_its_newest_entries_and_the_call_for_the_rest():
    write_note("Jobs", f"- [ ] bins {day(-20)} every day")
    for back in range(20, 12, -1):
        tick_todos(["bins"], date=day(-back))
    reply = read_note("Jobs")
    assert reply.count("  bins") == 5 and "Linked" not in reply
    assert (
        f'3 earlier: read_note(id="{reply[1:9]}", since="{day(-20)}", until="{day(-18)}")' in reply
    )


def test_reopening_removes_only_the_entry_of_today(file):
    write_note("L", "- [ ] tea\n  - [ ] cups\n- [ ] jam")
    tick_todos(["jam"], date="yesterday")
    tick_todos(["tea", "cups"], remark="green")
    tick_todos(["tea", "jam"], done=False)
    assert logged(file) == [f"{day(-1)}  jam · [[L]]"]


def test_a_todo_that_is_wanted_again_keeps_its_entry(file):
    write_note("L", "- [ ] tea")
    tick_todos(["tea"]), add_note("tea", "L"), tick_todos(["tea"])
    assert logged(file) == [f"{day()}  tea · [[L]]"] * 2


def test_entries_outlast_their_list_and_follow_its_title(file):
    write_note("L", "- [ ] tea")
    tick_todos(["tea"])
    edit_note("# L", "# Shop", "L")
    assert f'stays in "Done {YEAR}"' in delete_note("Shop")
    assert logged(file) == [f"{day()}  tea · [[Shop]]"]


def test_a_box_that_a_tool_turns_by_its_text_is_logged_too(file):
    write_note("L", "- [ ] tea\n- [ ] jam")
    edit_note("[ ] tea", "[x] tea", "L")
    write_note("L", "- [ ] tea\n- [x] jam")
    assert logged(file) == [f"{day()}  tea · [[L]]", f"{day()}  jam · [[L]]"]


def test_the_tick_that_began_the_log_is_undone_among_later_ones(file):
    write_note("L", "- [ ] tea\n- [ ] jam")
    first = change(tick_todos(["tea"]))
    tick_todos(["jam"])
    undo(first)
    assert texts(file) == ["# L\n- [ ] tea\n- [x] jam"]
    assert logged(file) == [f"{day()}  jam · [[L]]"]


def test_a_tick_is_undone_whole_or_not_at_all(file):
    write_note("L", "- [ ] tea")
    number = change(tick_todos(["tea"]))
    tick_todos([], "L", clear=True)
    with refused("cannot be undone alone"):
        undo(number)
    assert len(logged(file)) == 1


def test_a_full_log_goes_on_in_another_and_two_of_one_title_do_no_harm(file, monkeypatch):
    log = f"2020-01-01 # Done {YEAR}\n  {day()}  {'old ' * 20}\n"
    file.write_text(f"{log}{log}2020-01-02 # L\n  - [ ] tea\n  - [ ] jam\n")
    tick_todos(["tea"])
    monkeypatch.setattr(done, "MAX_NOTE", 100)
    assert f'"Done {YEAR} (2)"' in tick_todos(["jam"])
    assert re.findall(r"(?m)^  \S+  (\w+)$", read_note("L")) == ["tea", "jam"]


def test_a_todo_in_the_log_itself_and_odd_words_make_no_trouble(file):
    write_note(f"Done {YEAR}", "- [ ] tidy up")
    add_note(f"- [ ] [ ] odd\n- [ ] flights for {day(9)}, due {day(1)}")
    tick_todos(["tidy up", "odd", "flights"])
    assert len(logged(file)) == 4 and browse_notes("todos") == "No open todos."
    assert "flights" not in browse_notes("agenda")


@pytest.mark.parametrize("rule", ["every day", "every day when done"])
@pytest.mark.parametrize("back", [0, 1])
def test_a_second_or_a_late_tick_is_logged_and_leaves_the_next_time(file, rule, back):
    write_note("L", f"- [ ] pill {day()} {rule}")
    tick_todos(["pill"])
    assert "next time stands" in tick_todos(["pill"], date=day(-back))
    assert texts(file) == [f"# L\n- [ ] pill {day(1)} {rule}"]
    assert sorted(logged(file)) == [f"{day(-back)}  pill · [[L]]", f"{day()}  pill · [[L]]"]


def test_a_tick_of_another_todo_or_list_does_not_hold_a_repeat_back(file):
    write_note("A", f"- [ ] pill {day()} every day\n- [ ] pill box")
    write_note("B", f"- [ ] pill {day()} every day")
    tick_todos(["pill"], "B"), tick_todos(["pill box"]), tick_todos(["pill"], "A")
    assert texts(file)[0] == f"# A\n- [ ] pill {day(1)} every day\n- [x] pill box"


def test_reopening_names_the_entry_that_goes_and_of_two_takes_neither(file):
    write_note("L", "- [ ] rent 2040-01-01\n- [ ] rent 2040-02-01\n- [ ] gas")
    tick_todos(["rent 2040-01-01"], remark="cash"), tick_todos(["rent", "gas"], remark="card")
    reply = tick_todos(["rent 2040-01-01", "gas"], done=False)
    assert f'Taken out of "Done {YEAR}": {day()}  gas · [[L]] · card' in reply
    assert "has 2 entries" in reply and "none was removed" in reply
    assert logged(file) == [f"{day()}  rent · [[L]] · cash", f"{day()}  rent · [[L]] · card"]


def test_clearing_logs_what_was_ticked_in_an_editor_on_its_own_day(file):
    text = "2020-01-01 # L\n  - [x] parcel ✅ 2020-01-02\n  - [ ] tea\n  - [x] old\n  - [ ] jam\n"
    file.write_text(text, "utf-8")
    tick_todos(["jam"])
    file.write_text(file.read_text("utf-8").replace("[ ] tea", "[x] tea"), "utf-8")
    number = change(tick_todos([], "L", clear=True))
    assert sorted(logged(file)) == [
        *("2020-01-02  parcel ✅ 2020-01-02 · [[L]]", f"{day()}  jam · [[L]]"),
        f"{day()}  tea · [[L]]",
    ]
    assert read_notes(since="today").count("tea") == 1
    undo(number)
    assert f"Ticked:\n  {day()}  tea" in read_notes(since="today")


def test_a_marked_todo_that_the_log_has_is_not_logged_again_when_cleared(file):
    write_note("L", "- [ ] a ✅ 2020-01-02\n- [ ] b ✅ 2020-01-02")
    tick_todos(["a"]), tick_todos(["b"], "L", clear=True)
    assert [entry[:10] for entry in logged(file)] == [day(), day()]


def test_resetting_a_list_keeps_a_tick_that_was_made_in_an_editor(file):
    write_note("L", "- [ ] tea")
    file.write_text(file.read_text().replace("[ ]", "[x]"))
    write_note("L", "- [ ] tea")
    assert "Ticked:" in read_notes(since="today")


@pytest.mark.parametrize("first_line", ["errands", "# Errands"])
@pytest.mark.parametrize("how", ["delete", "drop", "reword"])
def test_the_reply_says_where_the_words_of_a_removed_todo_stay(file, first_line, how):
    add_note(f"{first_line}\n- [ ] clinic\n- [ ] tea")
    tick_todos(["clinic"])
    file.write_text(file.read_text("utf-8").replace("rrands\n", "rrands 2\n"), "utf-8")
    id = re.search(r"(?m)^\[(\w+)\].*rrands 2", read_notes())[1]
    assert "stays" not in edit_note("tea", "jam", id=id)
    if how == "delete":
        reply = delete_note(id=re.search(r"\[(\w+)\]", read_note(id=id))[1])
    else:
        reply = edit_note("clinic", "shop" * (how == "reword"), id=id)
    assert f'stays in "Done {YEAR}": 1 line' in reply


def test_a_period_lists_each_tick_once(file):
    todos = ["tool", "hand", "cleared", "reopened", "undone", "open", "synced", "marked"]
    file.write_text("2020-01-01 # Jobs #w\n  Home:\n" + "".join(f"  - [ ] {t}\n" for t in todos))
    tick_todos(["tool", "reopened"]), tick_todos(["reopened"], done=False)
    undo(change(tick_todos(["undone"])))
    text = file.read_text("utf-8").replace("[ ] hand", "[x] hand").replace("[ ] syn", "[x] syn")
    text = text.replace("[ ] marked", f"[x] marked ✅ {day()}")
    file.write_text(f"{text}  {day()}  Home > synced · [[Jobs #w]]\n", "utf-8")
    tick_todos(["cleared"])
    for reply in (read_notes(since="today"), read_notes(since="today", tag="w")):
        reply = re.sub(r"Notice.*", "", reply)
        assert [reply.count(todo) for todo in todos] == [1, 1, 1, 0, 0, 0, 1, 1]
    assert "Ticked" not in read_notes(until="yesterday") + read_notes()


def test_a_done_day_that_was_typed_or_imported_is_listed(file, run, home):
    file.write_text("2020-01-01 # Jobs\n  - [x] pay Ben ✅ 2020-12-30\n", "utf-8")
    (home / "todo.txt").write_text("x 2020-12-31 2020-01-01 post parcel\n")
    run("import", home / "todo.txt")
    assert "pay Ben" in read_notes(since="2020-12-30", until="2020-12-30")
    reply = read_notes(since="2020-12-31", until="2020-12-31")
    assert "post parcel" in reply and "no notes" not in reply


def test_clearing_never_deletes_an_open_todo(file):
    write_note("L", "- [x] book flights\n  - [x] seats\n  - [ ] pay Ben\n- [x] visa\n  - photo")
    assert '"book flights" is done, but stays' in tick_todos([], "L", clear=True)
    assert texts(file) == ["# L\n- [x] book flights\n  - [ ] pay Ben"]
    with refused("but stays"):
        tick_todos([], "L", clear=True)


def test_a_tick_remarks_only_on_days_that_were_really_passed_over():
    write_note(
        "L", f"- [ ] tax {day(3)}\n- [ ] bins {day(-7)} every week\n- [ ] mow {day(-8)} every week"
    )
    assert not re.search("again|passed over|last time", tick_todos(["tax", "bins"]))
    assert f"passed over: {day(-1)})" in tick_todos(["mow"])


def test_a_weekday_before_the_date_follows_it(file):
    write_note("L", "- [ ] rent due Tuesday 2020-01-07 every month")
    tick_todos(["rent"], date="2020-01-07")
    assert texts(file) == ["# L\n- [ ] rent due Friday 2020-02-07 every month"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"date": day(1)}, "in the future"),
        ({"date": "the 3rd"}, "not a date"),
        ({"remark": "x" * 1001}, "limit is 1,000"),
        ({"remark": "why", "done": False}, "reopening takes none"),
        ({"items": [], "title": "L", "clear": True, "remark": "why"}, "items is empty"),
    ],
)
def test_a_mistake_changes_nothing(file, arguments, error):
    write_note("L", "- [ ] tea\n- [x] tea")
    before = file.read_bytes()
    with refused(error):
        tick_todos(**{"items": ["tea"]} | arguments)
    assert file.read_bytes() == before


def test_an_undone_addition_leaves_an_empty_note_as_it_was(file):
    write_note("Diary")
    add_note("Slept badly", "Diary")
    (first,) = texts(file)
    undo()
    add_note("Slept badly", "Diary")
    assert "[ ]" not in first + texts(file)[0]


def test_the_terminal_ticks_with_a_date_and_a_remark(run, file):
    write_note("Bills", "- [ ] gas")
    run("done", "gas", "--date", "yesterday", "--remark", "cheque 1042")
    assert logged(file) == [f"{day(-1)}  gas · [[Bills]] · cheque 1042"]
    assert "gas · cheque 1042" in run("show", "Bills")


def test_a_year_of_ticks_and_clears_is_summed_from_the_file_alone(launch, home):
    server = launch()
    server.call("write_note", title="Bills", content="- [ ] rent due 2025-01-10 every month")
    server.call("write_note", title="Shopping", content="- [ ] begin")
    for month in range(1, 13):
        paid = date(2025, month, 10) + timedelta(month % 3)
        server.call("tick_todos", items=["rent"], date=str(paid), remark=f"${400 + month}")
        server.call("add_note", text=f"printer ink\nthing {month}", title="Shopping")
        server.call("tick_todos", items=["*"], title="Shopping", clear=True, date=str(paid))
    server.kill()
    server.process.wait()
    shutil.rmtree(home / ".claude-notebook")
    server = launch()
    assert "2025-12-10  printer ink" in server.call("search_notes", query="ink")
    reply = server.call("read_note", title="Bills", since="2025", until="2025")
    assert sum(map(int, re.findall(r"\$(\d+)", reply))) == 12 * 400 + 78


def test_a_repeat_moves_on_though_another_with_its_words_was_ticked_that_day(file):
    write_note("Gym", f"- [ ] gym {day()} every week\n- [ ] gym {day(-2)} every week")
    tick_todos([f"gym {day()}"])
    tick_todos([f"gym {day(-2)}"])
    assert texts(file) == [f"# Gym\n- [ ] gym {day(7)} every week\n- [ ] gym {day(5)} every week"]


def test_reopening_says_that_a_tick_of_another_day_stays(file):
    write_note("Bills", "- [ ] gas\n- [x] water")
    tick_todos(["gas"], date="2020-03-01")
    assert "stay" not in tick_todos(["water"], done=False, date="2020-03-02")
    assert "stay in the log" in tick_todos(["gas"], done=False, date="2020-03-02")
    assert len(logged(file)) == 1


def test_a_tick_names_its_own_log_when_clearing_writes_to_another():
    write_note("Post", f"- [x] parcel ✅ {day()}\n- [ ] letter")
    assert 'Logged in "Done 2020"' in tick_todos(["letter"], "Post", clear=True, date="2020-03-01")


@pytest.mark.parametrize(
    ("reopen", "stays"),
    [
        (lambda file: tick_todos(["tea"], done=False), False),
        (lambda file: file.write_text(file.read_text().replace("[x]", "[ ]")), False),
        (lambda file: tick_todos(["shop"]), True),
    ],
    ids=["by a call", "by hand", "with its repeat"],
)
def test_a_tick_that_was_made_in_an_editor_goes_only_if_it_is_taken_back(file, reopen, stays):
    write_note("L", f"- [ ] shop {day()} every week\n  - [ ] tea")
    file.write_text(file.read_text().replace("[ ] tea", "[x] tea"))
    read_notes()
    reopen(file)
    assert ("Ticked:" in read_notes(since="today")) == stays
    assert "[ ] tea" in file.read_text("utf-8")


def test_what_was_done_from_a_long_list_takes_only_the_room_that_is_left():
    write_note("L", "\n".join(f"- [ ] job {n} {'x' * 80}" for n in range(150)))
    tick_todos(["*"], "L")
    reply = read_note("L", since="today")
    assert "earlier: read_note" in reply and len(reply) < 21_000
