"""show_todos as text, and the requests that its view makes."""

import json
import re

import pytest
from support import change, day, refused, restart, texts
from todo_samples import a_list, notebook_text

from claude_notebook import __version__, settings
from claude_notebook.disk import disk
from claude_notebook.view import requests as view
from notebook import (
    add_note,
    mcp,
    read_notes,
    show_todos,
    tick_todos,
    todo_view,
    undo,
    write_note,
)


@pytest.fixture(autouse=True)
def sample(file):
    file.write_bytes(notebook_text())


def ask(**request):
    return json.loads(todo_view(json.dumps(request)))


def rows(answer, words=""):
    found = [row for section in answer["page"]["sections"] for row in section["rows"]]
    return [row for row in found if row["words"].startswith(words)]


def tick(row):
    return ask(tick=row["click"], pins={row["key"]: row["pin"]})


def note(title):
    return ask(title=title)["page"]["list"]["note"]


def test_the_text_stands_alone_and_has_each_todo_once():
    assert re.sub(r"(?m)^\w+day ", "", show_todos()).split("\n") == [
        "7 open todos.",
        "Overdue:",
        f'  - [ ] pay the window cleaner, due {day(-3)}  (in "House")',
        f"{day(0)} (today):",
        f"  Dentist {day(0)} at 15:30",
        f"{day(1)}:",
        f'  - [ ] put the bins out {day(1)} every week  (in "House")',
        'List "Shopping":',
        "  - [ ] milk",
        "  - [ ] eggs",
        "  - [ ] milk",
        'List "House":',
        f"  - [ ] service the boiler {day(60)}",
        "Not in a list:",
        "  - [ ] ring Ida",
    ]


@pytest.mark.parametrize("title", ["", "Trip"])
def test_the_text_gives_each_todo_its_place(title):
    write_note("Trip", f"Anna:\n- [ ] passport {day(2)}\nBen:\n- [ ] passport\n  - [ ] photo")
    reply = show_todos(title)
    assert f"- [ ] passport {day(2)}  (under Anna)" in reply
    assert "- [ ] photo  (under Ben > passport)" in reply


def test_a_title_shows_one_list():
    reply = show_todos("house")
    assert reply.startswith("3 open todos.") and "(overdue)" in reply
    assert "milk" not in reply and "order oil" not in reply
    with refused("Near titles"):
        show_todos("Shoping")
    assert ask(title="Shoping")["page"]["remark"] == 'No list is called "Shoping".'


def test_a_list_that_is_cut_in_two_says_so(file):
    file.write_bytes(notebook_text() + "Käse\n  - [ ] jam\n".encode())
    assert "More lines follow" in show_todos("Shopping")


def test_an_empty_notebook_takes_a_todo(file):
    file.write_bytes(b"")
    assert show_todos() == "0 open todos." and not rows(ask())
    assert rows(ask(add={"words": "jam"}))[0]["words"] == "jam"


def test_one_of_two_identical_todos_is_ticked_and_unticked(file):
    after = tick(rows(ask(), "milk")[1])
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [ ] eggs\n- [x] milk"
    assert [row["done"] for row in rows(after, "milk")] == [False, True]
    tick(rows(after, "milk")[1])
    assert file.read_bytes() == notebook_text()


def test_the_last_todo_of_a_note_stays_in_sight_once_ticked():
    assert rows(tick(rows(ask(), "ring")[0]), "ring")[0]["done"]
    assert not rows(ask(), "ring")


@pytest.mark.parametrize(
    "now",
    [
        "Ben:\n- [ ] passport",
        "Anna:\n- [ ] Passport",
        "Anna:\n- [ ] passport\n- [ ] passport",
        "Anna:\n- [ ] bag\n  - [ ] passport",
        "Anna:\n- [-] passport",
    ],
)
def test_no_other_line_is_taken_for_the_one_that_was_drawn(file, now):
    write_note("Trip", "Anna:\n- [ ] passport")
    (row,) = rows(ask(), "passport")
    write_note("Trip", now)
    assert tick(row)["is_refused"] and texts(file)[-1] == f"# Trip\n{now}"


def test_a_click_follows_its_note_through_a_hand_edit(file):
    (eggs,) = rows(ask(), "eggs")
    file.write_bytes(a_list("Party", ["eggs"]) + notebook_text() + b"  - [ ] jam\n")
    tick(eggs)
    assert "[ ] eggs" in texts(file)[0] and "[x] eggs" in texts(file)[-1]


def test_a_change_that_is_sent_twice_is_made_once(file):
    (bins,) = rows(ask(), "put the bins")
    made = tick(bins)["change"]
    assert not tick(bins)["change"] and f"bins out {day(8)} every week" in texts(file)[0]
    assert ask(undo=made)["change"] and ask(undo=made)["said"] == "That was undone already."
    assert file.read_bytes() == notebook_text()


def test_undo_takes_no_change_of_another_history(file):
    made = tick(rows(ask(), "eggs")[0])["change"]
    restart()
    disk.remove_folder(settings.state_folder(file))
    assert change(add_note("another change 1")) == made[0]
    assert ask(undo=made)["is_refused"] and texts(file)[-1] == "another change 1"


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("  jam ", "jam"),
        ("- [ ] jam", "jam"),
        ("2. floor\n# Title", "2. floor # Title"),
        ("2026-01-05 <b>", "2026-01-05 <b>"),
    ],
)
def test_what_is_typed_becomes_one_todo_and_can_be_undone(file, typed, saved):
    added = ask(add={"words": typed, "to": note("Shopping")})
    assert texts(file)[-1].endswith(f"milk\n- [ ] {saved}")
    assert added["added"] in [row.get("key") for row in rows(added)]
    ask(undo=added["change"])
    assert file.read_bytes() == notebook_text()


def test_a_list_that_has_been_cleared_is_still_offered():
    tick_todos(["*"], "Shopping", clear=True)
    assert [each["title"] for each in ask()["page"]["lists"]] == ["Shopping", "House"]


def test_clearing_says_what_went_with_the_done_todos():
    write_note("Trip", "- [x] Oslo\n  - hotel\n- [x] Rome\n  - [ ] pay")
    said = ask(clear=note("Trip"))["said"]
    assert said == 'Cleared 1 done todo from "Trip", with 1 line underneath.'


@pytest.mark.parametrize(
    ("typed", "words", "repeat"),
    [
        ("pay rent, due {0}", "pay rent", ""),
        ("Dentist on {0} at 15:30", "Dentist on {0} at 15:30", ""),
        ("turn the heating on {0}", "turn the heating on {0}", ""),
        ("bins 🔁 every week 📅 {0}", "bins", "every week"),
        ("Cornwall {0} to {1}", "Cornwall", ""),
        ("move {0}, or else {1}", "move {0}, or else {1}", ""),
        ("{0}", "{0}", ""),
    ],
)
def test_a_day_and_a_repeat_are_shown_apart_from_the_words(file, typed, words, repeat):
    file.write_bytes(a_list("Jobs", [typed.format(day(2), day(4))]))
    (row,) = rows(ask())
    assert (row["words"], row["repeat"]) == (words.format(day(2), day(4)), repeat)


def test_a_repeating_span_and_a_calendar_s_entry_show_what_is_ahead(file):
    file.write_bytes(f"{day(-20)}  Leo is here {day(-13)} to {day(-11)} every 2 weeks\n".encode())
    write_note("Calendar", f"## {day(5)}\nHaircut")
    visit, haircut = rows(ask())
    assert visit["day"].startswith(f"until {int(day(3)[-2:])} ")
    assert (haircut["words"], haircut["where"]) == ("Haircut", "Calendar")


def test_problems_are_worded_for_a_person(file):
    done = ask(add={"words": "jam"})["change"]
    tick_todos(["jam"])
    answers = [ask(undo=done), ask(undo=[999, 0]), ask(add={"words": "x", "to": ["gone", 0]})]
    for answer in [*answers, ask(add={"words": " "})]:
        assert answer["is_refused"] and not re.search(r"[_=(\d]|\bid\b", answer["said"])
    file.write_bytes(notebook_text() * 2)
    assert ask(title="Shopping")["page"]["remark"] == 'Several lists are called "Shopping".'


@pytest.mark.parametrize("request_", ["", "milk", '{"tick": "milk"}', '{"pins": {"x": []}}'])
def test_a_model_that_calls_the_view_s_tool_is_sent_elsewhere(request_):
    with refused("tick_todos"):
        todo_view(request_)


def test_the_next_reply_names_the_view_s_changes_once():
    ask(undo=tick(rows(ask(), "eggs")[0])["change"])
    notice = read_notes().split("\n")[0]
    assert notice.startswith('Notice: in the todo view, the user ticked "eggs" in "Shopping"')
    assert "; undid the change that" in notice and "Notice" not in read_notes()
    for number in range(12):
        ask(add={"words": f"job {number}"})
    assert 'made 2 changes, then added "job 2"' in read_notes()


def test_the_view_leaves_a_notice_for_the_chat(file):
    add_note("the key is under the gnome")
    file.write_bytes(notebook_text())
    tick(rows(ask(), "eggs")[0])
    reply = read_notes()
    assert reply.startswith("Notice")
    undo(change(reply))
    assert "the key is under the gnome" in texts(file)


def test_a_large_notebook_gives_a_bounded_page_that_says_where_there_is_more(file):
    notes = [f"# List {n}\n" + f"  - [ ] {'long ' * 20}\n" * 30 for n in range(50)]
    notes += [f"- [ ] late {day(-n)}\n" for n in range(1, 99)] + ["- [ ] loose\n"] * 99
    notes += [f"- [ ] soon {day(n % 9)} every day\n" for n in range(99)]
    file.write_bytes("".join(f"2020-01-01 09:00  {note}" for note in notes).encode() + b"caf\xe9")
    page = ask()["page"]
    assert page["open"] == 1796 and len(json.dumps(page)) < 100_000
    with_more = {section["kind"] for section in page["sections"] if section["has_more"]}
    assert with_more == {"overdue", "day", "list", "lists", "loose"}
    assert page["sections"][0]["rows"][-1]["pin"][0] == day(-1)
    assert show_todos().endswith('(Not all are shown: browse_notes(show="todos"))')
    assert len(rows(ask(title="List 3"))) == 30


def test_the_view_is_declared_and_served(launch):
    server = launch()
    tools = {tool["name"]: tool for tool in server.request("tools/list", {})["tools"]}
    assert all(tool["title"] for tool in tools.values()) and mcp.version == __version__
    assert tools["todo_view"]["_meta"]["ui"] == {"visibility": ["app"]}
    meta = tools["show_todos"]["_meta"]
    assert meta["ui"]["resourceUri"] == meta["ui/resourceUri"] == view.URI
    (page,) = server.request("resources/read", {"uri": view.URI})["contents"]
    assert page["mimeType"] == "text/html;profile=mcp-app" and page["text"] == view.html()
    assert re.search(r"(?s)<head>.*Content-Security-Policy.*<style>.*</head>", page["text"])


def test_a_chat_hears_of_a_tick_that_another_process_served(launch):
    write_note("Jobs", "- [ ] mow")
    chat = launch()
    chat.call("read_notes")
    ask(tick=rows(ask(title="Jobs"))[0]["click"])
    assert 'in the todo view, the user ticked "mow"' in chat.call("read_notes")
    assert "Notice" not in chat.call("read_notes")
