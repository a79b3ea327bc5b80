"""Days, times and repeats as people type them, and what is named when it is not read."""

import re
import time
from datetime import date, timedelta
from itertools import takewhile

import pytest
from support import day, posix_only, refused, texts

from claude_notebook.text.dates import time_in
from claude_notebook.text.outline import MOST_LEVELS, outline, read_line
from notebook import add_note, browse_notes, edit_note, write_note


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("15–17 January 2027", "2027-01-15", "2027-01-17"),
        ("15-17 January 2027", "2027-01-15", "2027-01-17"),
        ("15th to 17th of January 2027", "2027-01-15", "2027-01-17"),
        ("30 Jan - 2 Feb 2027", "2027-01-30", "2027-02-02"),
        ("30 Dec - 2 Jan 2027", "2026-12-30", "2027-01-02"),
        ("Jan 15-17, 2027", "2027-01-15", "2027-01-17"),
        ("Jan 30 – Feb 2, 2027", "2027-01-30", "2027-02-02"),
        ("15.-17.01.2027", "2027-01-15", "2027-01-17"),
        ("January\xa08,\u202f2027", "2027-01-08", "2027-01-08"),
        ("flat 3 - 2027-01-17", "2027-01-17", "2027-01-17"),
        ("5 people - 17 January 2027", "2027-01-17", "2027-01-17"),
        ("£5 - 17 January 2027", "2027-01-17", "2027-01-17"),
        ("~~2026-12-28~~ 2027-01-14", "2027-01-14", "2027-01-14"),
    ],
)
def test_a_day_or_a_span_is_read(typed, first, last):
    line = read_line(f"- [ ] trip {typed}")
    assert [(plan.first, plan.last) for plan in line.plans] == [(first, last)] and not line.unread


@pytest.mark.parametrize(
    ("typed", "clock"),
    [
        *[("7:00-9:00 PM", "19:00"), ("7:30-9pm", "19:30"), ("7 to 9 p.m.", "19:00")],
        *[("9am", "09:00"), ("noon", "12:00"), ("11-1pm", "11:00"), ("12-2pm", "12:00")],
        *[("9:00-11:00 AM", "09:00"), ("7:00-9:00", "07:00"), ("14:00-4pm", "14:00")],
        *[("this afternoon", ""), ("rooms 7-9", ""), ("2027-01-05 - 9pm", "21:00")],
    ],
)
def test_a_time_is_read_for_the_order_of_a_day(typed, clock):
    assert time_in(f"dinner {typed}") == clock


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("every week (except 2027-01-12)", [5, 19, 26]),
        ("every week except Tue 2027-01-12 and Tue 2027-01-19", [5, 26]),
        ("every week (until 2027-01-20, except 2027-01-12) #home", [5, 19]),
        ("every week except 2027-01-10 to 2027-01-20, 2027-01-12", [5, 26]),
        ("every day except Sunday until 2027-01-11", [5, 6, 7, 8, 9, 11]),
        ("every weekday except Wed-Fri until 2027-01-12", [5, 11, 12]),
        ("every Monday to Thursday until 2027-01-11", [5, 6, 7, 11]),
        ("every Sat-Mon until 2027-01-12", [5, 9, 10, 11]),
        ("every Thur 7-9pm", [5, 7, 14, 21, 28]),
    ],
)
def test_a_repeat_is_followed(rule, days):
    (plan,) = read_line(f"bins 2027-01-05 {rule}").plans
    found = (first for first, _ in plan.spans_from(date(2027, 1, 1)))
    assert [int(each[8:]) for each in takewhile(lambda each: each < "2027-02", found)] == days


@pytest.mark.parametrize(
    "typed",
    [
        *("1/23 10:30", "January 26 at 9am", "26th of Jan", "26 de enero", "1月26日", "1/23/27"),
        *("Tue 1/26", "23.1. 10:30", "2027-02-29", "31 June 2027", "05/01/2027"),
    ],
)
def test_what_looks_like_a_day_is_named(typed):
    assert len(read_line(f"Podiatrist {typed}").unread) == 1


@pytest.mark.parametrize(
    "text",
    [
        *("1/2 cup, cut by 1/3", "scored 4/5, won 3-1", "BP 120/80 at 8:00, 12/8", "open 24/7"),
        *("Python 3.11. Then 1.2.3", "these 5 may do", "we march 10 miles", "3 sets of 10 out"),
        *("15 apples 2027", "call 2027-45-99", "in May 2027", "2027-01-05 and 5 Jan 2027"),
    ],
)
def test_other_numbers_are_not(text):
    assert not read_line(text).unread


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("- [ ] gas by Jan 8", r'"Jan 8" is not read as a day.* write \d{4}-01-08\.'),
        ("- [ ] gas by 1/8", r"write \d{4}-0[18]-0[18] or "),
        ("- [ ] tax due 2027-02-29", '"2027-02-29" is not read, as that month has no such day'),
        ("- [ ] boots (bought 2020-12-20), deadline 2040-01-19", "Due Thu 2040-01-19"),
        ("Lunch Tuesday 2040-01-04", "2040-01-04 is a Wednesday, not Tuesday"),
        ("gym every Monday 2040-01-04, in the sun 2040-01-04", r"once\.\Z"),
    ],
)
def test_a_reply_says_what_was_not_read(text, said):
    assert re.search(said, add_note(text))


def test_a_day_with_no_year_is_unclear_in_the_year_after_it_was_written(file):
    soon = date.today() + timedelta(5)
    short, long = f"{soon.month}/{soon.day}", f"{soon:%B} {soon.day}"
    file.write_text(
        f"{day(-400)} Stale {long}\n{day(-400)} Revised {long}\n"
        f"{day(-400)} # Log\n  {day(-399)} Earlier {long}\n  {day(-9)} Cardiologist {long} at 9am\n"
        f"\nPodiatrist {short} 10:30\n"
    )
    browse_notes("tags")
    file.write_text(file.read_text().replace(f"Revised {long}", f"Revised {long}\n  again"))
    unclear = browse_notes("agenda").partition("unclear")[2]
    assert re.findall(r"Stale|Revised|Earlier|Cardio|Pod", unclear) == ["Revised", "Cardio", "Pod"]
    assert "unclear" not in browse_notes("agenda", since=day(7), until=day(9))
    assert "unclear" not in browse_notes("agenda", since=day(366), until=day(380))
    assert "Podiatrist" in browse_notes()


def test_a_narrow_space_is_edited_as_a_space(file):
    write_note("T", "call at 9:14\u202fAM")
    edit_note("9:14 AM", "10 AM", "T")
    assert texts(file) == ["# T\ncall at 10 AM"]


@posix_only
def test_a_date_with_a_zone_is_saved_by_this_clock(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        reply = add_note("late", date="2020-01-02T02:30:00Z")
    time.tzset()
    assert "2020-01-01 21:30  late" in reply


def test_a_title_that_could_not_be_read_by_is_refused():
    with refused("limit is 200"):
        add_note("# " + "x" * 300)


def test_many_exceptions_and_deep_nesting_are_read():
    skipped = ", ".join(str(date(2027, 1, 6) + timedelta(n)) for n in range(2000))
    (plan,) = read_line(f"pill 2027-01-05 every day except {skipped}").plans
    assert next(plan.spans_from(date(2027, 1, 6)))[0] == str(date(2027, 1, 6) + timedelta(2000))
    lines = outline("\n".join(f"{' ' * n}- [ ] a" for n in range(800))).lines
    assert len(lines[-1].place) == MOST_LEVELS and lines[0].end == 800


def test_percent_signs_in_two_todos_are_no_comment():
    text = "- [ ] 100%% sure\n- [ ] 50%% off\n- [ ] a <!-- b\n[ ] c -->"
    assert [todo.words for todo in outline(text).todos] == ["100%% sure", "50%% off", "a"]
    assert not outline("%%\n- [ ] hidden\n%%\n<!-- so is\n- [ ] this -->").todos


def test_numbers_are_named_as_a_day_by_the_words_around_them():
    assert all(
        '"1/25" is not read' in add_note(each) for each in ("Party on 1/25", "Vet 1/25 at 3")
    )
    assert "not read" not in add_note("He is on 1/2 tablet")
