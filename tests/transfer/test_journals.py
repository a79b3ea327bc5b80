import pytest
from samples import notes, notes_of, refusal, write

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
        ("[09/06/2013 15:39] a\n\n[10/07/2013 15:40] b", "could have the day or the month first"),
        ("09/06/2013 15:39 a\n\n10/07/2013 15:40 b", "could have the day or the month first"),
        ("[13/06/2013 15:39] a\n[06/14/2013 15:39] b\n[01/02/2013 15:39] c", "in line 3"),
        ("[06.09.2013 15:39] a\n[06.14.2013 15:39] b", "06.14.2013 15:39 is not a date"),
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


def test_the_lines_of_a_memory_export_lose_their_dash(tmp_path):
    lines = "[2026-03-01] - Likes tea\n[2026-03-02] - Has a dog"
    assert notes_of(tmp_path, "memory.txt", lines) == [
        ("2026-03-01", "Likes tea"),
        ("2026-03-02", "Has a dog"),
    ]


def test_a_line_of_a_memory_export_loses_its_dash_unless_a_list_goes_on(tmp_path):
    lines = "[2026-03-01] - Likes tea\n\nWork\n[2026-03-02] - milk\n- eggs"
    assert notes_of(tmp_path, "memory.txt", lines) == [
        ("2026-03-01", "Likes tea\n\nWork"),
        ("2026-03-02", "- milk\n- eggs"),
    ]
