"""How the days in a line are read, and where a tick moves them."""

from datetime import date

import pytest

from claude_notebook.edits.boxes import ticked
from claude_notebook.text.outline import outline, read_line

TODAY = date(2027, 1, 2)


def tick(text):
    note = outline(text)
    return ticked(note, note.todos[:1], True, TODAY)


@pytest.mark.parametrize(
    "spelled",
    [
        *("2027-01-15", "2027/1/15", "2027.01.15", "15.01.2027", "15.1.2027", "15. 1. 2027"),
        *("2027年1月15日に", "2027년 1월 15일", "2027. 1. 15.", "15/01/2027", "01/15/2027"),
        *("15 January 2027", "15th of January, 2027", "Jan 15, 2027", "January 15th 2027"),
        *("15. Januar 2027", "15 de enero de 2027", "15 janv. 2027", "15 января 2027"),
    ],
)
def test_a_date_is_read_as_people_type_it(spelled):
    assert [plan.first for plan in read_line(f"pay, bis {spelled}.").plans] == ["2027-01-15"]


@pytest.mark.parametrize(
    "text",
    [
        *("31.02.2027", "15 apples 2027", "Market 15, 2027", "10.1.2.2027", "in January 2027"),
        *("05/01/2027", "call (added 3 Jan 2020)", "scan_15.01.2027.pdf"),
    ],
)
def test_these_are_no_plans(text):
    assert not read_line(text).plans


@pytest.mark.parametrize(
    "mark", [" to ", "..", "/", "–", " - ", "-", "~", " bis ", " 3pm to Wed ", " au ", "から"]
)
def test_two_joined_dates_are_a_span(mark):
    (plan,) = read_line(f"Cornwall 2027-01-20{mark}2027-01-27").plans
    assert (plan.first, plan.last) == ("2027-01-20", "2027-01-27")


@pytest.mark.parametrize("text", ["2027-01-20 and 2027-01-27", "2027-01-27 to 2027-01-20"])
def test_two_other_dates_are_two_days(text):
    assert [plan.first == plan.last for plan in read_line(text).plans] == [True, True]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2027-01-05 every month on the 15th", "2027-01-15"),
        ("2027-01-01 every month on the 1st and 15th", "2027-01-15"),
        ("2027-01-22 every month on the 2nd last Friday", "2027-02-19"),
        ("2027-01-29 every month on the last Friday", "2027-02-26"),
        ("2027-01-12 every 2 months on the second Tuesday", "2027-03-09"),
        ("2027-01-04 every Monday and Wednesday", "2027-01-06"),
        ("2027-01-08 every 2 weeks on Friday, Monday", "2027-01-18"),
        ("2027-01-08 every Thursday", "2027-01-14"),
        ("2027-01-07 every 3 weekdays", "2027-01-12"),
        ("2027-01-12 every week except 2027-01-19", "2027-01-26"),
        ("2027-01-12 every week, except 2027-01-18 to 2027-01-31 and 2027-02-02", "2027-02-09"),
        ("2027-01-05 15:30, every week with Tom", "2027-01-12"),
        ("2027-01-05 (every Tuesday at 5pm) #home", "2027-01-12"),
        ("2026-12-05 every 30 days when done", "2027-02-01"),
        ("2027-01-05 to 2027-03-01 every week", "2027-01-12"),
    ],
)
def test_a_tick_moves_a_repeat_to_its_next_day(before, after):
    assert tick(f"- [ ] a {before}") == f"- [ ] a {after}{before[10:]}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("🔁 every 30 days when done 📅 2026-12-05", "🔁 every 30 days when done 📅 2027-02-01"),
        ("every week from 05.01.2027", "every week from 2027-01-12"),
        ("2027-01-08 to 2027-01-10 every 2 weeks", "2027-01-22 to 2027-01-24 every 2 weeks"),
        (
            "🔁 every week 🛫 2027-01-03 ⏳ 2027-01-04 📆 2027-01-05",
            "🔁 every week 🛫 2027-01-10 ⏳ 2027-01-11 📆 2027-01-12",
        ),
        (
            "2027-01-05 every week\n  - [x] b\n  - [x] c 2027-01-04\n- [x] d",
            "2027-01-12 every week\n  - [ ] b\n  - [ ] c 2027-01-11\n- [x] d",
        ),
    ],
)
def test_all_its_days_and_its_children_move_together(before, after):
    assert tick(f"- [ ] a {before}") == f"- [ ] a {after}"


@pytest.mark.parametrize(
    "rule",
    [
        *(", bring the bag I use every day", " every 3 months on Friday", " every week bis Juni"),
        *(" every 3 days except Sundays", " every week, until June", " every week in summer"),
        *(
            " every Monday and most Fridays",
            " every month on the 15th or 16th",
            " every weekend",
            " every Monday except Monday",
            " every day, not weekends",
        ),
    ],
)
def test_a_rule_that_is_not_understood_to_its_end_is_no_repeat(rule):
    assert tick(f"- [ ] a 2027-01-08{rule}") == f"- [x] a 2027-01-08{rule}"


def test_each_rule_in_a_line_belongs_to_its_own_date():
    line = read_line("Bins 2027-01-05 every week, gym 2027-01-06 every week until 2027-01-13")
    assert [(plan.first, plan.repeat.until) for plan in line.plans] == [
        *(("2027-01-05", "9999-12-31"), ("2027-01-06", "2027-01-13"))
    ]
