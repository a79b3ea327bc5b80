"""Dates in a query, entries of logs, and the fact that is true now."""

import re
from datetime import date, timedelta

import pytest
from support import ids, many

from claude_notebook.search import tables
from claude_notebook.search.passages import day_marks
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
        ("15.01.2027", 20270115, 20270115),
        ("23/01/2027", 20270123, 20270123),
        ("2027. 1. 15.", 20270115, 20270115),
        ("March 2026", 20260301, 20260331),
        ("3월 5일", 20270305, 20270305),
        ("врач в марте", 301, 331),
        ("十一月", 1101, 1130),
        ("tháng 11", 1101, 1130),
        ("in May", 501, 531),
        *(
            (word, 20270101, 20270101)
            for word in "ayer gestern hier вчера أمس 昨天做了什么".split()
        ),
        ("上週", 20261221, 20261227),
        ("the day before yesterday", 20261231, 20261231),
        ("last month", 20261201, 20261231),
    ],
)
def test_a_time_is_read_in_any_major_language(query, first, last):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(2000)]
    period = named_time(query, set(), TODAY).periods[-1]
    held = [int(f"{day:%Y%m%d}") for day in days if period.intersection(day_marks(str(day)))]
    if last < 10000:  # in any year
        held = sorted({day % 10000 for day in held})
    assert (held[0], held[-1]) == (first, last)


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
def test_a_correction_is_among_three_results(file, older, query):
    correction = f"2021-01-01  {FILLER}So the code of our garage is now 5678. {FILLER}\n"
    later = "2021-02-01  Paint the garage\n2021-02-02  Dress code: smart\n"
    file.write_bytes(
        many(older, "Garage code for the door: 1234, n{}") + (correction + later).encode()
    )
    assert "5678" in search_notes(query, limit=3)


def first_three(query, **arguments):
    return "".join(re.split(r"(?m)^\[", search_notes(query, **arguments))[1:4])


def wordy(text):
    """A poor match for "garage code", which only its date can bring forward."""
    return f"{FILLER}The code of our garage: {text}"


def test_the_newest_goes_by_date_and_time_and_keeps_to_the_filter(file):
    days = {"2021-03-01": "three", "2021-01-01 10:00": "two", "2021-01-01 09:00": "one"}
    lines = "".join(f"{day}  {wordy(text)}\n" for day, text in days.items())
    file.write_bytes(many(30, "Garage code n{}") + lines.encode())
    assert "three" in first_three("garage code")
    assert "two" in first_three("garage code", until="2021-02")


@pytest.mark.parametrize("title", ["", "# Client\n  "])
@pytest.mark.parametrize("later", [1, 100])
def test_a_note_that_was_changed_says_when_and_counts_as_the_newest(file, title, later):
    file.write_bytes(f"2019-01-01  {title}Our rate is 650\n".encode() + many(later, "rate 700 n{}"))
    edit_note("650", "750", id=ids(search_notes("650"))[0])
    assert f"750\n(changed {date.today()})" in first_three("rate")
    assert "latest" not in search_notes("rate")


def test_an_entry_that_is_added_does_not_make_a_log_s_old_entries_the_newest(file):
    health = f"2019-01-01  # House\n  2019-01-02  {wordy('old')}\n".encode()
    file.write_bytes(health + many(30, "Garage code n{}"))
    add_note("Painted the fence", "House")
    assert "House" not in search_notes("garage code")


def test_no_match_is_called_the_latest(file):
    notes = ["Kickoff: the launch date is 3 May", "The launch moved to June", "UPDATE t SET date=1"]
    file.write_text("".join(f"2020-01-0{n}  {text}\n" for n, text in enumerate(notes, 1)))
    reply = search_notes("launch date")
    assert len(ids(reply)) == len(reply.splitlines()) == 3


def test_an_excerpt_shows_the_correction_below_the_best_match():
    parts = ["Garage code 1234.", "The garage has a code.", "The code of the garage is now 5678."]
    add_note("\n".join(f"{FILLER * 20}{part}" for part in parts), "House")
    reply = search_notes("garage code")
    assert reply.index("1234") < reply.index("5678") and "1 more match in this note" in reply


@pytest.mark.parametrize("count", [10, 500])
def test_an_entry_has_its_own_date(file, count):
    file.write_bytes(log(count))
    reply = search_notes("ran", since="2020-01-03", until="2020-01-05")
    assert "] 2020-01-05  # Running\n" in reply and "more match" not in reply
    assert re.findall(r"ran (\d+) km", reply) == ["2", "3", "4"]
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
    cut, words = [], tables.words_and_marks
    monkeypatch.setattr(tables, "words_and_marks", lambda *given: cut.append(1) or words(*given))
    add_note("swam #new", "Running")
    assert "swam" in search_notes("swam")
    edit_note("ran 7 km", "walked a very long way", title="Running")
    assert "2020-01-08  walked" in search_notes("walked")
    assert "  ran 300 km\n" in search_notes("300")
    assert len(cut) == 2


@pytest.mark.parametrize("older", [2, 12, 300])
@pytest.mark.parametrize(
    ("stale", "correction", "query"),
    [
        ("Yoga class is on Tuesday", "Yoga moved to Thursday", "when is yoga class"),
        ("Gave the cat her prednisolone dose", "Vet halved prednisolone", "cat prednisolone dose"),
        ("Wifi şifresi güneş42", "Wifi şifresini değiştirdim: lale77", "wifi şifresi ne?"),
        ("Пароль от вайфая солнце", "Сменил пароль на вайфае: тюльпан", "пароль от вайфая"),
        ("Урок английского во вторник", "Английский перенесли на четверг", "урок английского"),
        ("家賃は月8万円", "家賃が8万5千円に上がった", "家賃はいくら？"),
        ("تأمين السيارة عند التعاونية", "نقلت تأمين سيارتي إلى بوبا", "تأمين السيارة"),
    ],
)
def test_a_correction_in_other_words_is_shown(file, older, stale, correction, query):
    file.write_bytes(many(older, stale + " n{}") + f"2021-01-01  {correction}\n".encode())
    assert correction in search_notes(query, limit=3) and correction in search_notes(query)


def test_newer_matches_in_part_stay_behind_whole_ones(file):
    others = "".join(f"2021-01-0{n}  Pottery class n{n}\n" for n in range(1, 10))
    file.write_bytes(many(3, "Yoga class n{}") + others.encode())
    assert "Pottery" not in first_three("yoga class")


@pytest.mark.parametrize("mentions", [1, 20])
def test_an_excerpt_shows_a_correction_that_lacks_a_word(file, mentions):
    entries = ["Metformin dose 500 mg"] * mentions + [FILLER] * 300 + ["Metformin is now 1000 mg"]
    days = (date(2020, 1, 1) + timedelta(n) for n in range(len(entries)))
    lines = (f"  {day}  {entry}\n" for day, entry in zip(days, entries, strict=True))
    file.write_text("2019-12-31  # Health\n" + "".join(lines))
    assert "now 1000 mg" in search_notes("metformin dose")


def test_a_plan_is_not_the_newest_for_lying_ahead(file):
    plan = f"2020-01-03  # Trip\n  {date.today() + timedelta(40)} Garage code to be chosen\n"
    file.write_bytes(many(30, "Garage code n{}") + f"{plan}2021-01-01  {wordy(5678)}\n".encode())
    assert "5678" in first_three("garage code")


@pytest.mark.parametrize(
    "query",
    [
        "where did I go yesterday",
        "Was habe ich gestern gemacht?",
        "что я делал вчера?",
        "我昨天做了什么？",
    ],
)
def test_a_question_about_a_day_gets_that_day(file, query):
    file.write_text(f"2020-01-01  tea\n{date.today() - timedelta(1)}  zoo\n{date.today()}  cake\n")
    reply = search_notes(query)
    assert len(ids(reply)) == 1 and "zoo\n(matched by date)" in reply


def test_a_day_is_not_listed_whole_if_it_has_what_was_asked(file):
    yesterday = date.today() - timedelta(1)
    file.write_text(f"{yesterday}  dentist\n{yesterday}  zoo\n")
    assert "zoo" not in search_notes("dentist yesterday")


def test_the_day_itself_beats_its_name_in_an_old_note(file):
    file.write_text(
        f"2020-01-01  Flight {date.today() + timedelta(1)}\n2020-02-02  Pick up parcel tomorrow\n"
    )
    assert "Flight" in search_notes("what are my plans for tomorrow", limit=1)


def test_a_part_of_a_date_is_no_match(file):
    notes = ["Party on 18 March", "Vet on 8 March", "Dentist 2031-03-08", "Haircut 2031-03-09"]
    file.write_text("".join(f"2020-01-01  {note}\n" for note in notes))
    assert re.findall(r"Party|Vet|Dentist|Haircut", search_notes("8 March")) == ["Vet", "Dentist"]
    assert search_notes("2031-03-20").startswith("Nothing matches")


def test_a_month_may_be_a_name(file):
    file.write_bytes(b"2019-01-01  Lunch with April\n" + many(336))
    assert "Lunch" in search_notes("April", limit=1)


def test_a_day_with_no_year_finds_that_day_of_a_long_log(file):
    file.write_bytes(log(366))
    assert "] 2020-03-05 " in search_notes("ran on 5 March")


def test_a_first_match_about_somebody_else_says_so():
    add_note("Tom came for tea")
    add_note("Anna's phone number is 555 0101")
    assert search_notes("what is Tom's phone number").endswith("""the first lacks "Tom's".)""")


@pytest.mark.parametrize("query", ["March 5", "5th March", "5 March 2031"])
def test_a_day_in_words_is_found_in_any_order(file, query):
    file.write_text("2020-01-01  Party on 15 March\n2020-01-02  Mum's birthday is 5 March\n")
    reply = search_notes(query)
    assert "birthday" in reply and "Party" not in reply


@pytest.mark.parametrize("query", ["2020-03", "3월에"])
def test_a_month_lists_only_its_own_notes(file, query):
    file.write_text("2020-03-05  tea\n2020-11-20  Dentist 2020-12-08\n")
    assert search_notes(query).endswith("tea\n(matched by date)")


def test_an_excerpt_has_the_entry_of_the_day_asked(file):
    tomorrow = date.today() + timedelta(1)
    file.write_bytes(log(100) + f"  2021-01-01  holiday plans\n  {tomorrow}  Brunch\n".encode())
    assert "Brunch" in search_notes("what is planned tomorrow?")


def test_a_note_from_a_computer_whose_day_is_ahead_is_the_newest(file):
    ahead = f"{date.today() + timedelta(1)} 00:30  {wordy(5678)}\n"
    file.write_bytes(many(30, "Garage code n{}") + ahead.encode())
    assert "5678" in first_three("garage code")


def test_newer_notes_do_not_push_the_best_match_out_of_the_first_three(file):
    newer = [f"{FILLER}A code for our garage", "Paint the garage", "Dress code"]
    lines = (f"2021-01-0{n}  {text}\n" for n, text in enumerate(["Garage code", *newer], 1))
    file.write_text("".join(lines))
    assert search_notes("garage code", limit=3).split("\n")[0].endswith("  Garage code")


def test_the_newest_may_have_the_word_in_another_compound(file):
    newest = "2021-01-01  Leider die Krankenversicherung gekündigt\n"
    file.write_bytes(many(30, "Autoversicherung n{}") + newest.encode())
    assert "Leider" in first_three("Versicherung")


@pytest.mark.parametrize("plan", ["{} every week", "{} to 2099-01-01"])
def test_tomorrow_finds_a_repeat_or_a_span_that_falls_on_it(file, plan):
    file.write_text(f"2020-01-01  Swimming {plan.format(date.today() - timedelta(13))}\n")
    assert "Swimming" in search_notes("tomorrow")
    assert ("Swimming" in search_notes("today")) == ("every" not in plan)


def test_a_plan_for_next_week_is_found_among_many_for_its_month(file):
    planned = date.today() + timedelta(9 - date.today().weekday())
    other = planned.replace(day=28 if planned.day < 15 else 1)
    file.write_text(f"2020-01-05  Dentist {planned}\n" + f"2020-02-02  Shift {other}\n" * 40)
    assert "Dentist" in search_notes("next week")


def test_one_log_does_not_crowd_the_other_notes_out_of_a_month(file):
    entries = "".join(f"  2020-03-{n:02}  5 km\n" for n in range(3, 30))
    file.write_text(f"2020-03-01  Bought a bike\n2020-03-02  # Running\n{entries}")
    assert "bike" in search_notes("March 2020")


def test_a_log_s_first_lines_are_never_shown_under_a_later_entry_s_date():
    add_note("148/88", "Pressure", "2026-12-14")
    add_note("142/85 after tea", "Pressure", "2026-12-21")
    assert "] 2026-12-14  # Pressure\n  148/88\n" in search_notes("tea")


def test_more_space_within_a_time_s_words_changes_nothing():
    add_note("kiln fired")
    assert search_notes("kiln this  week") == search_notes("kiln this week")
