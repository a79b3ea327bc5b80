import random
import re
import time

import pytest
from support import texts

from claude_notebook.text import format
from claude_notebook.text.note import Note
from claude_notebook.text.outline import outline
from claude_notebook.text.strings import encode, unix_lines
from notebook import add_note, edit_note, read_note, read_notes


def parsed(data):
    return [(note.date, note.text) for note in format.parse(data)]


@pytest.mark.parametrize(
    ("stamp", "date"),
    [
        ("2026-01-05 09:30  ", "2026-01-05 09:30"),
        ("2026-01-05 09:30 ", "2026-01-05 09:30"),
        ("2026-01-05\t09:30\t", "2026-01-05 09:30"),
        ("2026-01-05 9:30 ", "2026-01-05 09:30"),
        ("2026-01-05  9:30  ", "2026-01-05 09:30"),
        ("2026-01-05 09:30:59 ", "2026-01-05 09:30"),
        ("2026-01-05 9:30 PM ", "2026-01-05 21:30"),
        ("2026-01-05 9:30\u202fp.m. ", "2026-01-05 21:30"),
        ("2026-01-05 12:05am ", "2026-01-05 00:05"),
        ("2026-01-05 12:05 PM ", "2026-01-05 12:05"),
        ("2026-01-05T09:30:00+01:00 ", "2026-01-05 09:30"),
        ("2026/1/5 09:30 ", "2026-01-05 09:30"),
        ("2026-01-05 ", "2026-01-05"),
        ("2026-01-05: ", "2026-01-05"),
        ("[2026-01-05 09:30] ", "2026-01-05 09:30"),
        ("[2026-01-05 09:30:00 PM] ", "2026-01-05 21:30"),
        ("2026-01-05\xa009:30\xa0\xa0", "2026-01-05 09:30"),
    ],
)
def test_dates_are_read_as_people_type_them(stamp, date):
    assert parsed(f"{stamp}tea\n".encode()) == [(date, "tea")]


@pytest.mark.parametrize("line", ["2026-02-30 09:30  tea", "05/01/2026 tea", "2026-01-05tea"])
def test_what_is_not_a_date_stays_in_the_text(line):
    assert parsed(line.encode()) == [("", line)]


@pytest.mark.parametrize(("time", "text"), [("14:30", "PM interview"), ("12:15", "Am Bahnhof")])
def test_a_word_after_the_time_is_not_taken_for_am_or_pm(time, text):
    assert parsed(f"2026-01-05 {time} {text}".encode()) == [(f"2026-01-05 {time}", text)]


def test_todos_are_read_as_people_type_them():
    text = "- [ ] a\n* [] b\n[ ] c\n-\xa0[\xa0]\xa0d\n- [x] e\nlist[] f\n- [ ]"
    assert [todo.words for todo in outline(text).todos if todo.state == "open"] == list("abcd")


def test_indented_lines_and_list_items_continue_a_note():
    data = b"2026-01-05 a\n- b\n\n  c\n\td\nloose\nlines\n\n- alone\n2026-01-06 e"
    assert parsed(data) == [
        ("2026-01-05", "a\n- b\n\nc\nd"),
        ("", "loose\nlines"),
        ("", "- alone"),
        ("2026-01-06", "e"),
    ]


def test_an_older_two_tool_notebook_opens_with_no_text_lost(file):
    file.write_bytes(b"2025-03-01 08:00  Pack\nsocks\n\nand a hat\n2025-03-02 08:00  Leave\n")
    shown = read_notes(since="2025-03-01", until="2025-03-01")
    assert all(word in shown for word in ("Pack", "socks", "and a hat"))
    assert "Leave" not in shown


def test_tags_are_not_made_from_addresses_numbers_or_headings():
    text = "# Title\n#Work, (#home) x.example/#frag C# #12 a#b &#39; #été 会議#仕事 #to-do #हिंदी"
    note = Note("", text, b"")
    assert note.tags == {"work", "home", "été", "仕事", "to-do", "हिंदी"}


PARTS = [
    *("a", "tea", " ", "  ", "\t", "\n", "\n", "\r\n", "\r", "\n\n", "- ", "- [ ] ", "# ", "#x"),
    *("2020-01-01", "2020-01-01 09:00  ", "[2020-01-01 09:00] ", "9:30", " PM", "2020-02-31 "),
    *("\u2028", "\x0c", "\x85", "\ufeff", "\xa0", "\0", "☃", "e\u0301", "😀", "\x1b[31m"),
]


def visible(data):
    return data.replace("\xa0".encode(), b" ").split()


def any_text(rng):
    return "".join(rng.choices(PARTS, k=rng.randint(1, 12)))


def test_any_text_comes_back_as_saved(file):
    rng = random.Random(1)
    saved = []
    for _ in range(300):
        text = rng.choice(["a", "- ", "#x", "\t☃\n", "  code\n"]) + any_text(rng) + "z "
        add_note(text)
        saved.append(re.sub("\r\n?", "\n", text).rstrip())
        assert read_note().split("  ", 1)[1] == saved[-1]
    assert texts(file) == saved


def test_parsing_accounts_for_every_byte_of_any_file():
    rng = random.Random(2)
    for _ in range(5000):
        data = b"".join(any_text(rng).encode() + rng.randbytes(rng.randint(0, 2)) for _ in range(3))
        at, between = 0, []
        for note in format.parse(data):
            assert data.startswith(note.gap + note.raw, at)
            assert format.with_layout(note.date, note.text, format.layout_of(note)) == note.raw
            body = note.raw[format.stamp_of(note.raw).size :] if note.date else note.raw
            assert visible(encode(note.text)) == visible(body)
            between.append(note.gap)
            at += len(note.gap + note.raw)
        assert not b"".join([*between, data[at:]]).replace(format.BOM, b"").strip(b" \t\r\n")


def test_any_rewording_of_any_dated_note_reads_back():
    rng = random.Random(3)
    for _ in range(3000):
        stamp = rng.choice(["2020-01-01 ", "2020-01-01 9:30 ", "[2020-01-01 09:30]", "2020/1/1\n "])
        note = next(format.parse((stamp + any_text(rng)).encode()))
        text = unix_lines(rng.choice(["", note.text]) + any_text(rng)).strip()
        if note.date and text:
            assert parsed(format.rewrite(note, text, b"\n")) == [(note.date, text)]


def test_an_edit_keeps_the_bytes_of_the_lines_it_leaves(file):
    file.write_bytes(b"[2026/1/5 9:30 PM] # List\r\n\tcr\xe8me\r\n- milk\r\n    eggs\r\n")
    edit_note("eggs", "tea", title="list")
    assert file.read_bytes() == b"[2026/1/5 9:30 PM] # List\r\n\tcr\xe8me\r\n- milk\r\n    tea\r\n"


def test_a_new_note_is_written_in_the_documented_form(file):
    before = time.strftime("%Y-%m-%d %H:%M")
    add_note("- [ ] milk\n- [x] eggs", title="Shopping")
    stamp, text = file.read_bytes().decode().split("  ", 1)
    assert before <= stamp <= time.strftime("%Y-%m-%d %H:%M")
    assert text == "# Shopping\n  - [ ] milk\n  - [x] eggs\n"
