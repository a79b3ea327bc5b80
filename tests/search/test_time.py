"""Dates in a query, entries of logs, and the fact that is true now."""

from datetime import date, timedelta

import pytest
from support import ids, many

from claude_notebook.search import indexing
from claude_notebook.search.periods import named_time
from notebook import add_note, edit_note, search_notes

TODAY = date(2027, 1, 2)
FILLER = "The weather stayed mild and nothing much went on. "


def log(count, text="ran {} km"):
    days = (date(2020, 1, 1) + timedelta(n) for n in range(count))
    entries = "".join(f"  {day}  {text.format(n)}\n" for n, day in enumerate(days))
    return f"2019-12-31 08:00  # Running\n{entries}".encode()


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("28 december", 20261228, 20261228),
        ("January 5", 20270105, 20270105),
        ("29 February", 20280229, 20280229),
        ("el 5 de marzo de 2026", 20260305, 20260305),
        ("am 5. März", 20270305, 20270305),
        ("1er fevrier 2026", 20260201, 20260201),
        ("5 марта 2026", 20260305, 20260305),
        ("2026年11月5日的会议", 20261105, 20261105),
        ("3월 5일", 20270305, 20270305),
        ("врач в марте", 301, 331),
        ("十一月", 1101, 1131),
        ("tháng 11", 1101, 1131),
        ("in May", 501, 531),
        *(
            (word, 20270101, 20270101)
            for word in "ayer gestern hier вчера أمس 昨天做了什么".split()
        ),
        ("上週", 20261221, 20261227),
        ("last month", 20261201, 20261231),
    ],
)
def test_a_time_is_read_in_any_major_language(query, first, last):
    assert named_time(query, set(), TODAY).periods[-1] == (first, last)


@pytest.mark.parametrize(
    ("query", "language"),
    [("I may go", "en"), ("the Mars rover", "en"), ("ich bin hier", "de"), ("marching", "en")],
)
def test_a_word_that_is_a_date_elsewhere_is_none_here(query, language):
    assert named_time(query, {language}, TODAY) is None


def test_a_day_with_no_year_is_the_nearest_one(file):
    near = date.today() - timedelta(5)
    days = [near - timedelta(365), near - timedelta(366), near, date.today()]
    file.write_text("".join(f"{day} 09:00  dentist\n" for day in sorted(days)))
    assert f"] {near} " in search_notes(f"dentist {near.day} {near:%B}", limit=1)


@pytest.mark.parametrize("query", ["dentist 8 December 2026", "8 December 2026", "December 2026"])
def test_a_note_that_names_the_day_is_favoured(file, query):
    file.write_bytes(b"2019-11-04  Dentist 2026-12-08 at 15:30\n" + many(500, "dentist n{}"))
    assert "at 15:30" in search_notes(query, limit=1)


def test_a_repeat_names_each_of_its_days(file):
    file.write_bytes(b"2019-11-04  Ida's party 1988-03-14 every year\n" + many(50, "party n{}"))
    assert "Ida" in search_notes("party 14 March 2031", limit=1)


def test_a_day_by_itself_lists_only_that_day(file):
    file.write_bytes(b"2019-11-04  Dentist 2020-01-06\n" + many(336))
    for query in ("what is on 6 January 2020", "January 6"):
        shown = search_notes(query)
        assert len(ids(shown)) == 2 and "Dentist" in shown and "] 2020-01-06" in shown


def test_a_match_by_date_alone_says_so(file):
    file.write_text(f"{date.today() - timedelta(1)}  sopa\n")
    assert search_notes("ayer").endswith("sopa\n(matched by date)")


@pytest.mark.parametrize(
    ("older", "query"),
    [(12, "garage code"), (3000, "What is the garage code?"), (12, "garage code for the door")],
)
def test_a_correction_is_among_the_first_three_and_marked(file, older, query):
    correction = f"2021-01-01  {FILLER}So the code of our garage is now 5678. {FILLER}\n"
    later = "2021-02-01  Paint the garage\n2021-02-02  Dress code: smart\n"
    file.write_bytes(
        many(older, "Garage code for the door: 1234, n{}") + (correction + later).encode()
    )
    reply = search_notes(query, limit=3)
    assert f'5678. {FILLER.strip()}\n(the latest with "garage", "code")' in reply


def test_the_latest_goes_by_date_and_keeps_to_the_filter(file):
    file.write_text("2021-03-01  code 3\n2021-01-01 10:00  code 2\n2021-01-01 09:00  code 1\n")
    assert "code 3\n(the latest" in search_notes("code")
    assert "code 2\n(the latest" in search_notes("code", until="2021-02")


def test_an_excerpt_shows_the_correction_below_the_best_match():
    parts = ["Garage code 1234.", "The garage has a code.", "The code of the garage is now 5678."]
    add_note("\n".join(f"{FILLER * 20}{part}" for part in parts), "House")
    reply = search_notes("garage code")
    assert reply.index("1234") < reply.index("5678") and "1 more match in this note" in reply


@pytest.mark.parametrize("count", [10, 500])
def test_an_entry_has_its_own_date(file, count):
    file.write_bytes(log(count))
    reply = search_notes("ran", since="2020-01-03", until="2020-01-05")
    assert "] 2020-01-05  # Running\n  2020-01-05  ran 4 km\n" in reply
    assert "2 more matches in this note" in reply
    assert not ids(search_notes("ran", until="2019"))
    assert "] 2020-01-07 " in search_notes("ran on 7 January 2020")


def test_a_passage_from_within_an_entry_carries_its_day(file):
    file.write_text(f"2020-01-01  # Diary\n  2020-02-02  {FILLER * 30}A walrus. {FILLER * 30}\n")
    assert "\n  2020-02-02 …" in search_notes("walrus")


def test_a_log_s_tag_holds_for_every_entry(file):
    file.write_bytes(log(100))
    assert not ids(search_notes("7", tag="sport"))
    add_note("#sport/running", "Running")
    assert "ran 7 km" in search_notes("7", tag="sport")


def test_only_what_changes_in_a_log_is_indexed_again(file, monkeypatch):
    file.write_bytes(log(500))
    search_notes("ran")
    cut, passage = [], indexing.passage
    monkeypatch.setattr(indexing, "passage", lambda *given: cut.append(1) or passage(*given))
    add_note("swam #new", "Running")
    assert "swam" in search_notes("swam")
    edit_note("ran 7 km", "walked a very long way", title="Running")
    assert "2020-01-08  walked" in search_notes("walked")
    assert "  ran 300 km\n" in search_notes("300")
    assert len(cut) == 2
