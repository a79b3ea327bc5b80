"""What counts as a todo, a tag and a repeat."""

import random
from datetime import date, timedelta
from itertools import islice

import pytest

from claude_notebook.text import strings
from claude_notebook.text.days import Repeat, named_days, occurrences
from claude_notebook.text.diff import delta, patched
from claude_notebook.text.entries import dated_entries
from claude_notebook.text.markup import tags_in
from claude_notebook.text.merge import merge, merge_keeping_both
from claude_notebook.text.todos import ticked, todos_in


@pytest.mark.parametrize(
    "line", ["1. [ ] a", "• [ ] a", "> - [ ] a", "- [/] a", "2026-01-05  - [ ] a"]
)
def test_these_are_open_todos(line):
    assert [(todo.words, todo.done, todo.due) for todo in todos_in(line)] == [("a", False, "")]


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_fenced_code_has_no_todo_and_no_tag(fence):
    text = f"{fence}c\n#include\n- [ ] a\n{fence}\n- [ ] b #real\n{fence}\n- [ ] c"
    assert [todo.words for todo in todos_in(text)] == ["b #real", "c"]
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
        text = ticked(text, list(todos_in(text)), True, date(2027, 1, 1))
        assert text == f"- [ ] pay {step}"


@pytest.mark.parametrize("text", ["INV-2026-01-05", "v 2026.1.5", "2026-02-30", "a/2026/01/05/b"])
def test_these_name_no_day(text):
    assert not named_days(text)


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("return what came 2026-12-20 by 2027-01-10", "2027-01-10"),
        ("a [created:: 2026-12-20] [due:: 2027-01-10]", "2027-01-10"),
        ("a [created:: 2026-12-20]", ""),
        ("a 🛫 2026-12-20", ""),
    ],
)
def test_a_todo_is_due_on_the_day_that_is_marked_so(words, due):
    assert todos_in(f"- [ ] {words}")[0].due == due


@pytest.mark.parametrize(
    "rule",
    [
        "month on the last Friday",
        "month on the 2nd Tuesday",
        "2 weeks on Friday, Monday",
        "Monday",
        "week on Tuesday",
        "5 weekdays",
    ],
)
def test_a_finer_rule_is_not_taken_for_a_plain_repeat(rule):
    assert [day.repeat for day in named_days(f"🔁 every {rule} 📅 2027-01-29")] == [None]


@pytest.mark.parametrize(
    ("line", "days"),
    [("1988-01-10 Ida Every year", 1), ("2026-01-09 The dentist says to come back every year", 0)],
)
def test_the_date_of_an_entry_repeats_only_in_a_list_of_birthdays(line, days):
    assert len(named_days(f"# A\n{line}")) == days


def test_a_priority_is_no_tag():
    assert tags_in("- [ ] [#A] call #home") == {"home"}


def test_a_long_text_reads_the_same_in_pieces(monkeypatch):
    rng = random.Random(3)
    lines = [
        "2026-01-05  a",
        "- 2026-01-06 b",
        "- [ ] c 2026-02-01 every day until 2026-03-01",
        "d",
        "",
    ]
    for _ in range(50):
        text = "\n".join([rng.choice(["# T", "x"]), *rng.choices(lines, k=40)])
        readings = []
        for size in (10**6, 30):
            monkeypatch.setattr(strings, "PIECE", size)
            readings.append([list(read(text)) for read in (dated_entries, named_days, todos_in)])
        assert readings[0] == readings[1]


def test_a_repeat_from_any_day_is_the_rest_of_the_repeat_from_its_first():
    rng = random.Random(1)
    for _ in range(500):
        first = date(2024, 1, 1) + timedelta(rng.randrange(366))
        repeat = Repeat(
            first, rng.randint(1, 4), rng.choice(["day", "week", "month", "year"]), first.day
        )
        days = list(islice(occurrences(repeat, first), 12))
        since = first + timedelta(rng.randrange(-5, (days[-1] - first).days))
        assert days[0] == first and sorted(set(days)) == days
        assert next(occurrences(repeat, since)) == min(day for day in days if day >= since)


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
        assert patched(ours, delta(ours, theirs)) == theirs
        merged = merge_keeping_both(base, ours, theirs)
        assert merged.text.count("ours") == merged.text.count("theirs") == 1
        assert merge(base, ours, base) == ours and merge(base, base, theirs) == theirs
