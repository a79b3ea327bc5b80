"""Listing and ticking todos."""

import pytest
from support import day, ids, refused, texts

from notebook import add_note, browse_notes, read_notes, tick_todos, write_note


def test_todos_are_listed_under_their_title_with_dated_ones_first():
    (house,) = ids(write_note("House", f"- [ ] oil\n- [ ] soon {day(2)} #b\n- [ ] late {day(-1)}"))
    (post,) = ids(add_note("- [ ] post #b/c"))
    assert browse_notes("todos").split("\n") == [
        *(f"[{house}] {day()}  # House", f"  - [ ] late {day(-1)}  (overdue)"),
        *(f"  - [ ] soon {day(2)} #b", f"[{post}] {day()}  - [ ] post #b/c"),
        *(f"[{house}] {day()}  # House", "  - [ ] oil"),
    ]
    assert browse_notes("todos", tag="b").count("[ ]") == 2
    assert browse_notes("todos", since="today").count("[ ]") == 1
    assert len(ids(read_notes(tag="b"))) == 2


@pytest.mark.parametrize(
    ("text", "items", "ticked"),
    [
        ("- [ ] oat milk\n- [ ] milk", ["MILK"], ["milk"]),
        ("- [ ] oat milk\n- [ ] milk", ["milk", "oat"], ["oat milk", "milk"]),
        ("- [ ] call the plumber today", ["plumber call"], ["call the plumber today"]),
        ("- [ ] rent a car\n- [ ] rent, due 2020-01-01 #a", ["rent"], ["rent, due 2020-01-01 #a"]),
        ("- [ ] pill\n- [ ] pill", ["pill"], ["pill"]),
        ("- [ ] pill\n- [ ] pill", ["pill", "- [ ] pill"], ["pill", "pill"]),
        ("- [ ] 牛乳を買う\n- [ ] 卵", ["牛乳"], ["牛乳を買う"]),
        ("- [ ] eggs\n- [ ] eggplant", ["eggs"], ["eggs"]),
        ("- [/] Gran’s cake", ["gran's"], ["Gran’s cake"]),
    ],
)
def test_a_todo_is_found_by_its_words(file, text, items, ticked):
    write_note("L", text)
    tick_todos(items)
    assert [line[6:] for line in texts(file)[0].split("\n") if "[x]" in line] == ticked


@pytest.mark.parametrize(
    ("item", "error"),
    [
        ("milk", '"milk" is done already. Still open: "milk chocolate" in "A"'),
        ("tea", 'fits 2 todos.* "tea" in "B"; "tea" in "A"'),
        ("egg", 'No open todo.* Nearest: "eggplant"'),
        ("nails", 'a line of "B" with no'),
        ("米", 'No open todo.* Nearest: "米酢"'),
        ("パン", 'No open todo.* Nearest: "フライパン"'),
        ("learn C#", "No open todo"),
        ("500", "No open todo"),
        ("?", "No open todo"),
        (" ", "empty"),
    ],
)
def test_what_is_unclear_is_left_and_named(file, item, error):
    write_note("A", "- [x] milk\n- [ ] milk chocolate\n- [ ] tea\n- [ ] eggplant")
    add_note("- [ ] learn C++ for 1,500?\n- [ ] 米酢\n- [ ] フライパン")
    write_note("B", "- [ ] tea\n- nails")
    before = file.read_bytes()
    with refused(error):
        tick_todos([item])
    assert file.read_bytes() == before


def test_the_rest_is_ticked_across_notes_and_can_be_reopened(file):
    write_note("A", "- [ ] tea\n- [ ] jam")
    write_note("B", "- [ ] tea\n1. [ ] ham")
    before = file.read_bytes()
    reply = tick_todos(["jam", "ham", "tea", "figs"])
    assert (
        reply.startswith("Ticked 2 todos (change 3)") and '"tea" fits' in reply and "figs" in reply
    )
    tick_todos(["tea"], title="B")
    tick_todos(["jam", "ham", "tea"], done=False)
    assert file.read_bytes() == before


@pytest.mark.parametrize(("due", "next_due"), [(3, 10), (0, 7), (-7, 7), (-20, 1)])
def test_a_repeating_todo_moves_to_its_first_day_ahead(file, due, next_due):
    write_note("L", f"- [ ] bins {day(due)} every week")
    assert "it repeats" in tick_todos(["bins"])
    assert texts(file) == [f"# L\n- [ ] bins {day(next_due)} every week"]


def test_a_repeat_that_is_not_understood_is_done_with_one_tick(file):
    add_note(f"- [ ] yoga {day(1)} twice a week")
    tick_todos(["yoga"])
    assert texts(file) == [f"- [x] yoga {day(1)} twice a week"]


def test_a_tag_in_the_title_counts_for_every_todo():
    add_note("# House #home\n- [x] oil #home\n- [ ] bins")
    assert "bins" in browse_notes("todos", tag="home")


def test_a_model_may_send_null_a_string_or_json_for_an_argument(launch, file):
    write_note("L", "- [ ] a\n- [ ] b\n- [ ] c")
    server = launch()
    server.call("tick_todos", items="a", title=None, done=None)
    server.call("tick_todos", items='["b", "c"]')
    assert "[ ]" not in server.call("read_notes", last=None, since=None)


@pytest.mark.parametrize("items", [["a"] * 201, ["\n".join(["a"] * 201)]], ids=["list", "lines"])
def test_more_items_than_the_limit_are_refused_and_none_is_ticked(file, items):
    write_note("L", "\n".join(["- [ ] a"] * 201))
    with refused("201 items; the limit is 200"):
        tick_todos(items)
    assert "[x]" not in texts(file)[0]


def test_a_todo_that_is_named_exactly_wins_over_the_same_with_a_due_day(file):
    write_note("House", f"- [ ] pay rent due {day(9)}\n- [ ] pay rent")
    tick_todos(["pay rent"])
    assert texts(file) == [f"# House\n- [ ] pay rent due {day(9)}\n- [x] pay rent"]


def test_a_done_todo_is_known_whatever_follows_its_day():
    write_note("Jobs", f"- [x] dentist {day(2)} at noon\n- [ ] pay dentist")
    with refused("done already"):
        tick_todos(["dentist"])


def test_an_item_whose_only_todo_another_has_taken_is_named():
    write_note("Shop", "- [ ] oat milk")
    assert '"milk" fits only' in tick_todos(["oat milk", "milk"])


def test_a_long_reply_to_a_tick_still_says_what_was_left():
    write_note("Jobs", "\n".join(f"- [ ] job{n}x {'word ' * 30}" for n in range(150)))
    reply = tick_todos([*(f"job{n}x" for n in range(150)), "zebra"])
    assert f"(and {150 - reply.count('[x]')} more todos)" in reply and '"zebra"' in reply


def test_the_first_todo_of_an_untitled_note_is_no_heading():
    add_note(f"- [ ] milk #shop\n- [ ] rent due {day(3)} #money")
    assert browse_notes("todos").count("milk") == 1
    assert "milk" not in browse_notes("todos", tag="money")


@pytest.mark.parametrize("field", ["tags: work", "tags:\n  - work"])
def test_a_tag_in_front_matter_counts_for_every_todo(field):
    write_note("Job", f"---\n{field}\n---\n- [ ] report due {day(2)}")
    assert "report" in browse_notes("todos", tag="work")
    assert "report" in browse_notes("agenda", tag="work")


def test_a_todo_above_a_line_of_unusual_space_is_ticked(file):
    file.write_bytes("2020-01-01  # Shop\n  - [ ] milk\n  \u2003\n".encode())
    assert "- [x] milk\nLogged" in tick_todos(["milk"])
