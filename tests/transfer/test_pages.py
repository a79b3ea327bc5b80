import time

import pytest
from samples import FILE_TIME, local, notes, notes_of, read, refusal, write

from claude_notebook.text.markup import tags_in
from claude_notebook.text.outline import outline


@pytest.mark.parametrize(
    ("name", "date", "title"),
    [
        ("2022-02-03-kiln.md", "2022-02-03", "2022-02-03-kiln"),
        ("2022_02_03.md", "2022-02-03", "2022_02_03"),
        ("2022.2.3.md", "2022-02-03", "2022.2.3"),
        ("20220203.txt", "2022-02-03", "20220203"),
        ("202202031015 Kiln.md", "2022-02-03 10:15", "202202031015 Kiln"),
        ("20220203T101500--kiln.md", "2022-02-03 10:15", "20220203T101500--kiln"),
        ("2022-02-03-10-15-00.md", "2022-02-03 10:15", "2022-02-03-10-15-00"),
        ("2022-02-03 2021 in review.md", "2022-02-03", "2022-02-03 2021 in review"),
        ("Firing 2022-02-03.md", "2022-02-03", "Firing 2022-02-03"),
        ("Feb 3rd, 2022.md", "2022-02-03", "Feb 3rd, 2022"),
        ("2022年2月3日.md", "2022-02-03", "2022年2月3日"),
        ("03.02.2022.md", "2022-02-03", "03.02.2022"),
        ("3. März 2022.md", "2022-03-03", "3. März 2022"),
        ("10 ideas 2022.md", FILE_TIME, "10 ideas 2022"),
        ("2022-Feb-03.md", "2022-02-03", "2022-Feb-03"),
        ("Feb-03-2022.md", "2022-02-03", "Feb-03-2022"),
        ("23-02-2022.md", "2022-02-23", "23-02-2022"),
        ("2020/08/29.txt", "2020-08-29", "2020-08-29"),
        ("2020/08-August/29.md", "2020-08-29", "2020-08-29"),
        ("2020/08/29/Kiln.md", "2020-08-29", "Kiln"),
        ("2022-02-03-kiln/index.md", "2022-02-03", "index"),
        ("2022-02-03 backup/Kiln.md", FILE_TIME, "Kiln"),
        ("Order 20229901.md", FILE_TIME, "Order 20229901"),
        ("Kiln 20220203aa6b4c0d9e8f7a6b5c4d3e2f.md", FILE_TIME, "Kiln"),
        ("Glaze%3A ash___pine.md", FILE_TIME, "Glaze: ash/pine"),
        ("50%50.md", FILE_TIME, "50%50"),
    ],
)
def test_a_name_gives_the_date_and_title(tmp_path, name, date, title):
    folder = write(tmp_path / "vault", {name: "hot"})
    assert notes(folder) == notes(folder / name) == [(date, f"# {title}\nhot")]
    assert read(folder).items[0].dated_by_file == (date == FILE_TIME)


@pytest.mark.parametrize(
    ("fields", "date"),
    [
        ("created_at: 2022-02-03", "2022-02-03"),
        ("date created: Thursday, February 3rd 2022, 2:16:40 pm", "2022-02-03 14:16"),
        ('created: "[[2022-02-03]]"', "2022-02-03"),
        ("created: [[2022-02-03]]", "2022-02-03"),
        ("date: February 3, 2022", "2022-02-03"),
        ("Date:\xa03 Feb 2022 # fired", "2022-02-03"),
        ("date:\n  - 2022-02-03", "2022-02-03"),
        ("'Creation Date': '2022-02-03T09:10:00'", "2022-02-03 09:10"),
        ("created: 2022-02-03 Thu 09:10", "2022-02-03 09:10"),
        ("created: 202202031015", "2022-02-03 10:15"),
        ("created: 1643883300000", local("2022-02-03 10:15")),
        ("date: 2022-02-03 18:15:00 +0800", local("2022-02-03 10:15")),
        ("date: 2022-02-03 10:15-11:00", "2022-02-03 10:15"),
        ("published: 2001-01-01\ncreated: 2022-02-03", "2022-02-03"),
        ("published: true\npubDate: Feb 03 2022", "2022-02-03"),
        ("updated: 2024-01-01\nbad: [yaml: {\ndate: 2022-02-03", "2022-02-03"),
        ("book:\n  date: 1990-01-01", FILE_TIME),
        ("date: <% tp.date.now() %>\ntitle: '{{title}}'", FILE_TIME),
        ("date:\ntitle:", FILE_TIME),
    ],
)
def test_front_matter_gives_the_date(tmp_path, fields, date):
    page = f"---\n{fields}\n---\nhot"
    assert notes_of(tmp_path, "Kiln.md", page) == [(date, f"# Kiln\n{page}")]
    as_windows_saves_it = page.replace("\n", "\r\n").encode("utf-8-sig")
    assert notes_of(tmp_path, "Kiln.md", as_windows_saves_it) == [(date, f"# Kiln\n{page}")]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set")
def test_a_time_in_utc_becomes_local_time(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8PDT,M3.2.0,M11.1.0")
        time.tzset()
        [(date, _)] = notes_of(tmp_path, "a.md", "---\ncreated: 2024-07-05T03:30:00Z\n---\na")
    time.tzset()
    assert date == "2024-07-04 20:30"


@pytest.mark.parametrize(
    ("field", "title"),
    [
        ('"The \\"big\\" kiln"', 'The "big" kiln'),
        ("Kiln: a diary", "Kiln: a diary"),
        (">-\n  Two\n  lines", "Two lines"),
        ("1984", "1984"),
        ("[draft] kiln", "[draft] kiln"),
        ("*new* kiln", "*new* kiln"),
    ],
)
def test_front_matter_gives_the_title(tmp_path, field, title):
    [(_, text)] = notes_of(tmp_path, "a.md", f"---\ntitle: {field}\n---\nhot")
    assert text.startswith(f"# {title}\n---")


def test_hugo_s_front_matter_is_read_too(tmp_path):
    page = "+++\ntitle = 'Kiln'\ndate = 2022-02-03\ntags = [\"wood ash\"]\n+++\nhot"
    assert notes_of(tmp_path, "a.md", page) == [("2022-02-03", f"# Kiln\n#wood-ash\n{page}")]


@pytest.mark.parametrize(
    ("name", "page", "doubt"),
    [
        ("a.md", "---\ndate: 03/02/2022\n---\n", "03/02/2022 could have the day or the month"),
        ("a.md", "---\ndate: 2022-02-30\n---\n", "2022-02-30 is not a date"),
        ("a.md", "---\ndate: last spring\n---\n", "last spring is not a date"),
        ("03-02-2022.md", "hot", "03-02-2022 could have"),
        ("a.md", "## 03/02/2022\nhot\n## 04/02/2022\ncold", "03/02/2022 could have"),
    ],
)
def test_a_date_that_cannot_be_read_is_named_and_not_guessed(tmp_path, name, page, doubt):
    [item] = read(write(tmp_path, {name: page}) / name).items
    assert item.dated_by_file
    assert doubt in item.doubts[0]


@pytest.mark.parametrize(
    ("spelling", "start"),
    [
        ("## 2022-04-{}", None),
        ("### [[2022-04-{}]]", None),
        ("## April {}, 2022", None),
        ("# Thursday, {}.04.2022", "# "),
        ("**{} April 2022**", None),
        ("## {}.04.2022", None),
        ("## 2022-Apr-{}", None),
        ("Apr-{}-2022", None),
        ("Friday, April {}, 2022", ""),
    ],
)
def test_a_journal_s_headings_become_entries(tmp_path, spelling, start):
    newer, older = spelling.format(29), spelling.format(11)
    page = f"Diary\n{newer}\nsun\n```\n## May 1, 2001\n```\n{older}\nrain"
    expected = page
    if start is not None:
        expected = expected.replace(newer, f"{start}2022-04-29 {newer.removeprefix(start)}")
        expected = expected.replace(older, f"{start}2022-04-11 {older.removeprefix(start)}")
    assert notes_of(tmp_path, "Log.md", page) == [("2022-04-11", f"# Log\n{expected}")]


def test_a_notebook_saved_as_markdown_gives_its_notes(tmp_path):
    page = "# Notes\n\n2020-01-01 09:00  # List\n  - [ ] a\n2020-01-02 09:00  b\n"
    assert notes_of(tmp_path, "old.md", page)[1:] == [
        ("2020-01-01 09:00", "# List\n- [ ] a"),
        ("2020-01-02 09:00", "b"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "date"),
    [
        ("20220203.txt", "Planned:\n2022-03-01 glaze\n\nThat is all.", "2022-02-03"),
        ("diary.txt", "2022-02-03\nSun.\n\nThen rain.\n\n2022-02-04\nSnow.", "2022-02-03"),
    ],
)
def test_text_that_is_no_notebook_is_not_cut_up(tmp_path, name, text, date):
    assert notes_of(tmp_path, name, text) == [(date, f"# {name[:-4]}\n{text}")]


def test_a_page_that_quotes_a_dated_line_stays_whole(tmp_path):
    page = "It failed:\n\n```\n2020-01-01 09:00  ERROR\n```\n\nWhy?"
    assert notes_of(tmp_path, "Bug.md", page) == [(FILE_TIME, f"# Bug\n{page}")]


@pytest.mark.parametrize(
    "text",
    [
        "23/10/2014 - began\n  with tea\n12/11/2014 - went on",
        "Journal 10/23/2014\nbegan\n\n11/12/2014\nwent on",
        "### Day 1: October 23, 2014\nbegan\n### Day 2: November 12, 2014\nwent on",
        "## [1.1] - 2014-11-12\nwent on\n## [1.0] - 2014-10-23\nbegan",
    ],
)
def test_each_day_of_a_diary_starts_an_entry(tmp_path, text):
    ((date, note),) = notes(write(tmp_path / "vault", {"diary.txt": text}))
    assert date == "2014-10-23"
    assert sorted(outline(note).days) == ["2014-10-23", "2014-11-12"]


def test_one_heading_that_ends_in_a_date_is_no_diary(tmp_path):
    text = "Plan\n## Deadline: March 3, 2020"
    assert notes_of(tmp_path, "a.md", text) == [(FILE_TIME, f"# a\n{text}")]


@pytest.mark.parametrize(
    "text",
    [
        "# a\n\nCreated: March 11, 2023 5:43 PM\nTags: kiln, to buy\n\nclay",
        "Created:\xa0March 11, 2023 5:43\u202fPM\nTags:\xa0kiln,\xa0to\xa0buy",
        "Content-Type: text/x-zim-wiki\nCreation-Date: 2023-03-11T17:43:00\nTags: kiln, to buy",
    ],
)
def test_the_lines_of_a_header_give_a_date_and_tags(tmp_path, text):
    ((date, note),) = notes_of(tmp_path, "a.md", text)
    assert date == "2023-03-11 17:43" and tags_in(note) == {"kiln", "to-buy"}


def test_a_page_that_is_marked_as_deleted_is_left(tmp_path):
    write(tmp_path, {"a.md": "---\ntitle: a\ndeleted: true\n---\nclay"})
    assert "in the trash" in refusal(tmp_path / "a.md")
