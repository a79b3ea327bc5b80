"""show_todos as text, and the requests that its view makes."""

import json
import re

import pytest
from support import change, refused, texts
from todo_samples import day, notebook_text

from claude_notebook.view import requests as view
from notebook import add_note, edit_note, read_notes, show_todos, tick_todos, todo_view, undo


@pytest.fixture(autouse=True)
def sample(file):
    file.write_bytes(notebook_text())


def ask(**request):
    return json.loads(todo_view(json.dumps(request)))


def rows(answer, words=None):
    found = [row for section in answer["page"]["sections"] for row in section["rows"]]
    return [row for row in found if words is None or row["words"].startswith(words)]


def tick(row, done=True):
    named = {name: row[name] for name in ("place", "note", "words")}
    return ask(tick=named | {"done": done}, ticked=[row["place"]])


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


def test_a_title_shows_one_list():
    reply = show_todos("house")
    assert reply.startswith("3 open todos.") and "(overdue)" in reply and "milk" not in reply
    with refused("Near titles"):
        show_todos("Shoping")
    assert ask(title="Shoping") == {"problem": 'There is no list called "Shoping".'}


def test_the_view_has_the_same_sections():
    headings = [section["heading"] for section in ask()["page"]["sections"]]
    assert headings == ["Overdue", "Today", "Tomorrow", "Shopping", "House", "Not in a list"]


def test_an_empty_notebook_has_nothing_to_do_and_takes_a_todo(file):
    file.write_bytes(b"")
    assert show_todos() == "0 open todos." and ask()["page"]["remark"] == "Nothing to do."
    assert rows(ask(add={"words": "jam", "title": ""}))[0]["words"] == "jam"


def test_one_of_two_identical_todos_is_ticked_and_unticked(file):
    after = tick(rows(ask(), "milk")[1])
    assert texts(file)[-1] == "# Shopping\n- [ ] milk\n- [ ] eggs\n- [x] milk"
    assert [row["done"] for row in rows(after, "milk")] == [False, True]
    tick(rows(after, "milk")[1], done=False)
    assert file.read_bytes() == notebook_text()


def test_the_last_todo_of_a_note_stays_in_sight_once_ticked():
    assert rows(tick(rows(ask(), "ring")[0]), "ring")[0]["done"]
    assert not rows(ask(), "ring")


def test_a_stale_view_ticks_only_what_is_beyond_doubt(file):
    stale = ask()
    edit_note("# Shopping", "# Shopping\n- [ ] jam", title="Shopping")
    assert "changed meanwhile" in tick(rows(stale, "milk")[1])["problem"]
    assert "problem" not in tick(rows(stale, "eggs")[0])
    assert texts(file)[-1] == "# Shopping\n- [ ] jam\n- [ ] milk\n- [x] eggs\n- [ ] milk"
    tick_todos(["ring Ida"])
    assert not tick(rows(stale, "ring")[0])["can_undo"]


def test_a_repeating_todo_moves_on_once_however_often_its_row_is_clicked(file):
    (bins,) = rows(ask(), "put the bins")
    assert "next due on" in tick(bins)["said"]
    assert "problem" in tick(bins)
    assert f"- [ ] put the bins out {day(8)} every week" in texts(file)[0]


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
    added = ask(add={"words": typed, "title": "Shopping"})
    assert texts(file)[-1].endswith(f"milk\n- [ ] {saved}")
    assert "Undid" in ask(undo=added["change"])["said"]
    assert file.read_bytes() == notebook_text()


def test_a_todo_that_is_open_is_not_added_twice(file):
    assert "on the list already" in ask(add={"words": "eggs", "title": "Shopping"})["said"]
    assert file.read_bytes() == notebook_text()


def test_problems_are_worded_for_a_person(file):
    done = tick(rows(ask(), "eggs")[0])["change"]
    edit_note("- [x] eggs", "", title="Shopping")
    problems = [ask(undo=done), ask(undo=999), ask(add={"words": "x", "title": "Gone"})]
    problems.append(ask(add={"words": " ", "title": ""}))
    file.write_bytes(notebook_text() * 2)
    problems += [ask(title="Shopping"), ask(add={"words": "x", "title": "Shopping"})]
    for answer in problems:
        assert not re.search(r"[_=(]|\bid\b", answer["problem"])


@pytest.mark.parametrize("request_", ["", "milk", '{"tick": "milk"}', '{"ticked": ["1"]}'])
def test_a_model_that_calls_the_view_s_tool_is_sent_elsewhere(request_):
    with refused("tick_todos"):
        todo_view(request_)


def test_the_view_leaves_a_notice_for_the_chat(file):
    add_note("the key is under the gnome")
    file.write_bytes(notebook_text())
    tick(rows(ask(), "eggs")[0])
    reply = read_notes()
    assert reply.startswith("Notice")
    undo(change(reply))
    assert "the key is under the gnome" in texts(file)


def test_a_large_notebook_gives_a_bounded_page_that_counts_what_it_leaves_out(file):
    notes = [f"# List {n}\n" + f"  - [ ] {'long ' * 99}\n" * 30 for n in range(50)]
    notes += [f"- [ ] late {day(-n)}\n" for n in range(1, 99)] + ["- [ ] loose\n"] * 99
    notes += [f"- [ ] soon {day(n % 9)} every day\n" for n in range(99)]
    file.write_bytes("".join(f"2020-01-01 09:00  {note}" for note in notes).encode() + b"caf\xe9")
    page = ask()["page"]
    overdue, *_, last_list, loose = page["sections"]
    assert (page["open"], overdue["more"], last_list["more"]) == (1796, 88, 20)
    assert day(-1) in overdue["rows"][0]["words"] and len(loose["rows"]) == 10
    assert "more than fits" in page["remark"] and len(json.dumps(page)) < 100_000
    assert show_todos().endswith('(Not all are shown: browse_notes(show="todos"))')
    assert len(rows(ask(title="List 3"))) == 30


def test_the_view_is_declared_and_served(launch):
    server = launch()
    tools = {tool["name"]: tool for tool in server.request("tools/list", {})["tools"]}
    assert tools["todo_view"]["_meta"]["ui"] == {"visibility": ["app"]}
    uri = tools["show_todos"]["_meta"]["ui"]["resourceUri"]
    (page,) = server.request("resources/read", {"uri": uri})["contents"]
    assert page["mimeType"] == "text/html;profile=mcp-app" and page["text"] == view.html()
