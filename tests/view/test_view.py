"""show_todos as text, and the requests that its view makes."""

import json
import re
from pathlib import Path

import pytest
from support import change, day, logged, refused, restart, texts
from todo_samples import a_list, notebook_text

from claude_notebook import __version__, settings
from claude_notebook.disk import disk
from claude_notebook.view import requests as view
from notebook import (
    add_note,
    delete_note,
    edit_note,
    mcp,
    move_items,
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


def clear(page):
    """As the page does, when all its rows are in sight."""
    drawn = next(each for each in page["page"]["sections"] if each["list"])
    names = [row["name"] for row in drawn["rows"] if row["state"] != "open"]
    return ask(clear=drawn["list"]["note"], in_sight=names)


def index(**request):
    lists = ask(most={"index": 50}, **request)["page"]["index"]
    return [(each["title"], each["open"], each["done"]) for each in lists]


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
    assert added["to_find"] in [row.get("key") for row in rows(added)]
    ask(undo=added["change"])
    assert file.read_bytes() == notebook_text()


def test_the_index_has_every_list_and_counts_its_todos():
    tick_todos(["*"], "Shopping", clear=True)
    write_note("Bills", f"- [ ] rent {day(1)}")
    write_note("Move", "- [x] van")
    write_note("Books", "- Dune")
    write_note("Poem", "So much depends")
    with_todos = [("Move", 0, 1), ("Bills", 1, 0), ("Shopping", 0, 0), ("House", 3, 1)]
    assert index() == with_todos
    assert index(with_plain_lists=True) == [("Books", 0, 0), *with_todos]


def test_done_todos_are_counted_and_shown_on_request():
    write_note("Move", "\n".join(f"- [x] box {n}" for n in range(201)))
    move = ask(title="Move")
    assert not rows(move) and move["page"]["list"]["done"] == 201
    key = move["page"]["list"]["key"]
    for title in ("Move", ""):
        assert len(rows(ask(title=title, with_done=[int(key)], most={key: 300}), "box")) == 201


def test_clearing_says_what_went_with_the_done_todos():
    write_note("Trip", "- [x] Oslo\n  - hotel\n- [x] Rome\n  - [ ] pay")
    said = clear(ask(title="Trip"))["said"]
    assert said == 'Cleared 1 done todo from "Trip", with 1 line underneath.'


def test_clearing_leaves_what_was_not_drawn(file):
    write_note("Trip", "- [x] Bergen\n- [ ] Oslo\n  - hotel\n- [ ] Rome\n- [ ] Nice")
    assert not clear(ask())["change"]
    oslo, rome = rows(ask(), "Oslo") + rows(ask(), "Rome")
    tick(oslo)
    drawn = ask(tick=rome["click"], pins={row["key"]: row["pin"] for row in (oslo, rome)})
    tick_todos(["Nice"])
    assert clear(drawn)["said"] == 'Cleared 1 done todo from "Trip".'
    assert texts(file)[-1] == "# Trip\n- [x] Bergen\n- [x] Oslo\n  - hotel\n- [x] Nice"


@pytest.mark.parametrize(
    "now", ["- [x] Oslo\n  - hotel", "- [ ] Oslo", "- [x] Oslo\n- [x] Oslo", "A:\n- [x] Oslo"]
)
def test_clearing_leaves_a_todo_that_is_no_longer_as_it_was_drawn(file, now):
    write_note("Trip", "- [x] Oslo")
    drawn = ask(title="Trip")
    write_note("Trip", now)
    assert not clear(drawn)["change"] and texts(file)[-1] == f"# Trip\n{now}"


@pytest.mark.parametrize("rule", ["every week", "every month", "every 3 days when done"])
@pytest.mark.parametrize("due", [-9, 0, 3])
def test_a_repeat_is_drawn_as_ticked_for_as_long_as_the_log_has_it(file, rule, due):
    file.write_bytes(a_list("Jobs", [f"water {day(due)} {rule}"]))
    (row,) = rows(ask())
    (ticked,) = rows(tick(row))
    assert ticked["done"] and ticked["pin"][0] == row["pin"][0] and len(logged(file)) == 1
    delete_note(f"Done {day()[:4]}")
    assert not rows(ask(pins={row["key"]: ticked["pin"]}))[0]["done"]


@pytest.mark.parametrize("was_done_today", [False, True])
@pytest.mark.parametrize("how", ["skipped", "reworded", "ticked"])
def test_a_repeat_that_the_chat_moved_is_open_under_its_new_day(file, how, was_done_today):
    file.write_bytes(a_list("Jobs", [f"bins {day(1 - was_done_today)} every day"]))
    if was_done_today:
        tick_todos(["bins"])
    (row,) = rows(ask())
    if how == "reworded":
        edit_note(day(1), day(2), title="Jobs")
    else:
        tick_todos(["bins"]) if how == "ticked" else move_items(["bins"], day="next")
    before, answer = file.read_bytes(), tick(row)
    (moved,) = rows(answer)
    stands = was_done_today and how == "ticked"
    assert not moved["done"] and moved["pin"][0].strip() == day(1 if stands else 2)
    assert file.read_bytes() == before and not answer["change"]


def test_one_of_two_repeats_with_the_same_words_is_drawn_as_ticked(file):
    file.write_bytes(a_list("Jobs", [f"bins {day(n)} every week" for n in (1, 4)]))
    both = rows(ask())
    after = ask(tick=both[1]["click"], pins={row["key"]: row["pin"] for row in both})
    assert [row["done"] for row in rows(after)] == [False, True]


def test_a_second_tick_that_saves_nothing_offers_no_change_to_undo(file):
    file.write_bytes(a_list("Jobs", [f"water {day()} every 3 days when done"]))
    tick_todos(["water"])
    answer = tick(rows(ask())[0])
    assert answer["said"] == '"water" was done today already.' and not answer["change"]
    assert not rows(answer)[0]["done"] and len(logged(file)) == 1


def test_no_page_is_sent_while_the_one_that_is_drawn_holds(file):
    version = ask()["page"]["version"]
    assert ask(unless_version=version)["page"] is None
    file.write_bytes(notebook_text().replace(b"eggs", b"figs"))
    assert rows(ask(unless_version=version), "figs")


def test_a_missing_file_is_named_and_not_begun_anew(file):
    version = ask()["page"]["version"]
    file.unlink()
    answer = ask(add={"words": "jam"}, unless_version=version)
    assert f"missing from {file}" in answer["problem"] == answer["page_problem"]
    assert "page" not in answer and not file.exists()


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
    assert (haircut["words"], haircut["where"]) == ("Haircut", ["Calendar"])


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
    for part in Path(view.__file__).with_name("page").iterdir():
        assert part.suffix == ".html" or part.read_text(encoding="utf-8") in page["text"]


def test_a_chat_hears_of_a_tick_that_another_process_served(launch):
    write_note("Jobs", "- [ ] mow")
    chat = launch()
    chat.call("read_notes")
    ask(tick=rows(ask(title="Jobs"))[0]["click"])
    assert 'in the todo view, the user ticked "mow"' in chat.call("read_notes")
    assert "Notice" not in chat.call("read_notes")
