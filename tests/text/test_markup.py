"""What counts as a todo, a tag and a repeat."""

import random
from datetime import date, timedelta
from itertools import islice

import pytest

from claude_notebook.edits.boxes import ticked
from claude_notebook.edits.merge import merge, merge_keeping_both
from claude_notebook.text.diff import patched, way_back
from claude_notebook.text.markup import tags_in
from claude_notebook.text.outline import outline, plans_of, read_line
from claude_notebook.text.repeats import Repeat, occurrences


@pytest.mark.parametrize(
    "line", ["1. [ ] a", "• [ ] a", "> - [ ] a", "- [/] a", "2026-01-05  - [ ] a"]
)
def test_these_are_open_todos(line):
    todos = outline(f"# T\n{line}").todos
    assert [(todo.words, todo.state, todo.due) for todo in todos] == [("a", "open", None)]


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_fenced_code_has_no_todo_and_no_tag(fence):
    text = f"{fence}c\n#include\n- [ ] a\n{fence}\n- [ ] b #real\n{fence}\n- [ ] c"
    assert [todo.words for todo in outline(text).todos] == ["b #real", "c"]
    assert tags_in(text) == {"real"}


@pytest.mark.parametrize(
    "text", ["#c8d5b9", "#fff", "[x](#wiring)", "[[#Tools]]", "https://x.example/a_(b)#c", "`#if`"]
)
def test_these_are_no_tags(text):
    assert tags_in(text) == set()


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("＃宠物 #facade #b2b", {"宠物", "facade", "b2b"}),
        ("---\ntags: [a, b]\n---\nx", {"a", "b"}),
        ("# T\n---\ntitle: x\ntags: a, b\n---", {"a", "b"}),
        ('# T\n---\ntags:\n  - a\n  - "#b"\nother:\n  - c\n---', {"a", "b"}),
    ],
)
def test_these_are_tags(text, tags):
    assert tags_in(text) == tags


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        (
            "2027-01-31 every month",
            ["2027-02-28 every month on the 31st", "2027-03-31 every month on the 31st"],
        ),
        ("2027-01-08 every Friday", ["2027-01-15 every Friday"]),
        ("2027-01-08 every week on Friday", ["2027-01-15 every week on Friday"]),
        ("2027-01-08 every weekday", ["2027-01-11 every weekday", "2027-01-12 every weekday"]),
        ("2027-04-30 every month on the last", ["2027-05-31 every month on the last"]),
        ("2028-02-29 every year", ["2029-02-28 every year on the 29th"]),
        ("due:2027-01-05 every 3 weeks #a", ["due:2027-01-26 every 3 weeks #a"]),
        ("🔁 every week 📅 2027-01-05", ["🔁 every week 📅 2027-01-12"]),
        ("➕ 2026-01-01 📅 2027-01-05 🔁 every day", ["➕ 2026-01-01 📅 2027-01-06 🔁 every day"]),
    ],
)
def test_ticking_a_repeat_keeps_its_real_day(line, steps):
    text = f"- [ ] pay {line}"
    for step in steps:
        note = outline(text)
        text = ticked(note, note.todos, True, date(2027, 1, 1))
        assert text == f"- [ ] pay {step}"


@pytest.mark.parametrize("text", ["INV-2026-01-05", "v 2026.1.5", "2026-02-30", "a/2026/01/05/b"])
def test_these_name_no_day(text):
    assert not plans_of(text)


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("return what came 2026-12-20 by 2027-01-10", "2027-01-10"),
        ("a [created:: 2026-12-20] [due:: 2027-01-10]", "2027-01-10"),
        ("tax for 2026-12-31, due on Sunday 2027-01-31", "2027-01-31"),
        ("a [created:: 2026-12-20]", ""),
        ("a 🛫 2026-12-20", ""),
    ],
)
def test_a_todo_is_due_on_the_day_that_is_marked_so(words, due):
    plan = read_line(f"- [ ] {words}").due
    assert (plan.first if plan else "") == due


@pytest.mark.parametrize(
    ("line", "days"),
    [("1988-01-10 Ida Every year", 1), ("2026-01-09  The dentist says to come back every year", 0)],
)
def test_the_date_of_an_entry_repeats_only_in_a_list_of_birthdays(line, days):
    assert len(plans_of(f"# A\n{line}")) == days


def test_a_priority_is_no_tag():
    assert tags_in("- [ ] [#A] call #home") == {"home"}


def test_a_repeat_from_any_day_is_the_rest_of_the_repeat_from_its_first():
    rng = random.Random(1)
    for _ in range(500):
        first = date(2024, 1, 1) + timedelta(rng.randrange(366))
        unit = rng.choice(["day", "weekday", "week", "month", "year"])
        repeat = Repeat(rng.randint(1, 4), unit, weekdays=(0, 4), nth=rng.choice([0, 2, -1]))
        days = list(islice(occurrences(first, repeat, first), 12))
        since = first + timedelta(rng.randrange(-5, (days[-1] - first).days))
        assert days[0] == first and sorted(set(days)) == days
        assert next(occurrences(first, repeat, since)) == min(day for day in days if day >= since)


def test_a_delta_gives_its_target_and_a_merge_keeps_all_new_words():
    rng = random.Random(2)

    def changed(text, word):
        at = rng.choice([n for n, character in enumerate(text) if character in " \n"])
        rest = text[at + 1 :].partition(" ")[2] if rng.random() < 0.5 else text[at + 1 :]
        return f"{text[:at]} {word}{rng.choice(separators)}{rest}".strip()

    separators = [" ", " ", " ", "\n"]
    for _ in range(1000):
        base = "".join(f"w{rng.randrange(20)}{rng.choice(separators)}" for _ in range(90)) + "end"
        ours, theirs = changed(base, "ours"), changed(base, "theirs")
        assert patched(f"{ours}\n", way_back(theirs, ours)) == f"{theirs}\n"
        merged = merge_keeping_both(base, ours, theirs)
        assert merged.text.count("ours") == merged.text.count("theirs") == 1
        assert merge(base, ours, base) == ours and merge(base, base, theirs) == theirs
