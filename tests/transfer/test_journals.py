import pytest
from samples import FILE_TIME, notes, notes_of, refusal, write

ENTRIES = [
    ("2013-06-09 21:39", "A day.\nIt rained on @Kim, kim@x.example.\n\n[1] Then not.\n#Kim"),
    ("2013-06-23 08:00", "Sun.\n2001-01-01 was colder."),
]


@pytest.mark.parametrize("name", ["journal.txt", "work.journal"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[2013-06-09 09:39:00 PM]", "[2013-06-23 08:00:00 AM]"),
        ("2013-06-09 21:39", "2013-06-23 08:00"),
        ("[09.06.2013 21:39]", "[23.06.2013 08:00]"),
        ("[06/09/2013 9:39 pm]", "[06/23/2013 8:00 am]"),
        ("09.06.2013 21:39", "23.06.2013 08:00"),
        ("[Sunday, 9 June 2013 21:39]", "[Sunday, 23 June 2013 08:00]"),
    ],
)
def test_jrnl_entries_stay_whole_with_their_tags(tmp_path, name, first, second):
    journal = (
        f"{first} A day.\nIt rained on @Kim, kim@x.example.\n\n[1] Then not.\n\n"
        f"{second} Sun.\n2001-01-01 was colder.\n"
    )
    assert notes_of(tmp_path / "a", name, journal) == ENTRIES
    assert notes(tmp_path / "a") == ENTRIES
    assert notes_of(tmp_path, name, journal.replace("\n", "\r\n").encode("utf-8-sig")) == ENTRIES


@pytest.mark.parametrize(
    ("journal", "cause"),
    [
        ("[09.06.2013 15:39] a\n\n[10.07.2013 15:40] b", "could have the day or the month first"),
        ("09.06.2013 15:39 a\n\n10.07.2013 15:40 b", "could have the day or the month first"),
        ("[13.06.2013 15:39] a\n[06.14.2013 15:39] b\n[01.02.2013 15:39] c", "in line 3"),
        ("[2013-02-30 15:39] a", "2013-02-30 15:39 is not a date"),
        ("[09.06.13 15:39] a", "dates cannot be read"),
    ],
)
def test_a_journal_whose_dates_are_not_certain_is_refused(tmp_path, journal, cause):
    assert cause in refusal(write(tmp_path, {"j.txt": journal}) / "j.txt")


def test_words_after_the_time_are_not_taken_for_part_of_it(tmp_path):
    journal = "2013-06-09 15:39 am Strand\n\n2013-06-10 10:15 +1000 steps"
    assert notes_of(tmp_path, "j.txt", journal) == [
        ("2013-06-09 15:39", "am Strand"),
        ("2013-06-10 10:15", "+1000 steps"),
    ]


def test_jrnl_s_folder_of_days(tmp_path):
    folder = write(
        tmp_path / "j", {"2020/08/29.txt": "[2020-08-29 11:11] a\n\n[2020-08-29 12:00] b"}
    )
    assert notes(folder) == [("2020-08-29 11:11", "a"), ("2020-08-29 12:00", "b")]


def test_a_notebook_is_not_taken_for_jrnl(tmp_path):
    notebook = "2020-01-01 09:00  ask @kim\n  soon\n\nloose\n"
    assert notes_of(tmp_path, "n.txt", notebook) == [
        ("2020-01-01 09:00", "ask @kim\nsoon"),
        ("", "loose"),
    ]


@pytest.mark.parametrize("name", ["todo.txt", "work.txt"])
def test_todo_txt_becomes_a_list_in_which_only_due_days_are_dates(tmp_path, name):
    tasks = (
        "(A) 2026-01-02 call +house due:2026-01-09\r\n"
        "x 2026-01-05 2026-01-01 done @town\r\n\r\n"
        "(B) bins rec:+1w t:2026-01-03 due:2026-01-04\r\n"
        "xylophone lesson\r\n"
    )
    text = (
        f"# {name[:-4]}\n#house #town\n"
        "- [ ] (A) call +house due:2026-01-09 (added 2 Jan 2026)\n"
        "- [x] done @town (added 1 Jan 2026, finished 5 Jan 2026)\n"
        "- [ ] (B) bins t:3 Jan 2026 due:2026-01-04 every week\n"
        "- [ ] xylophone lesson"
    )
    assert notes_of(tmp_path / "a", name, tasks) == notes(tmp_path / "a") == [("2026-01-01", text)]


@pytest.mark.parametrize(
    ("name", "text", "body"),
    [
        ("todo.txt", "milk\nx eggs", "- [ ] milk\n- [x] eggs"),
        ("todo.txt", "House\n=====\n- roof\n  before winter", None),
        ("work.txt", "call +house due:2026-01-09", "#house\n- [ ] call +house due:2026-01-09"),
        ("quiz.txt", "(A) red\n(B) blue", None),
    ],
)
def test_a_todo_list_is_told_from_free_text(tmp_path, name, text, body):
    assert notes_of(tmp_path, name, text) == [(FILE_TIME, f"# {name[:-4]}\n{body or text}")]
