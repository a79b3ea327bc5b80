"""A notebook that is typed as plain Markdown, and text that joins a note's own layout."""

import re

import pytest
from support import change, day, restart, texts

from claude_notebook.text.format import compose
from notebook import (
    add_note,
    browse_notes,
    delete_note,
    edit_note,
    move_items,
    read_notes,
    search_notes,
    show_todos,
    tick_todos,
    undo,
    write_note,
)

NOTES = [
    "# Shopping\n\n- [ ] rice\n- [ ] eggs\n  - [ ] free range\n\n## 🥦 Veg\n\n- [ ] kale",
    f"# Plans\n\nDentist {day(2)} at 9am\n\nThe gate code is 4471.\n\n* [ ] tax due {day(-1)}",
    "# Scripts\n\n```sh\n# back up\n\n# - [ ] not a todo\n```\n\n"
    "| a | b |\n|---|---|\n| 1 | 2 |\n\nSo.",
    "# Running\n\n- 2020-01-01 ran 5 km\n- 2020-01-03 ran 8 km",
]
MARKDOWN = "\n\n".join(NOTES) + "\n"


def answers():
    replies = [browse_notes(show) for show in ("todos", "agenda", "titles")]
    replies += [show_todos("Shopping"), *map(search_notes, ["gate code", "eggs", "back up", "ran"])]
    return re.sub(r"\(changed .*\)", "", "\n".join(replies))


@pytest.mark.parametrize("eol", [b"\n", b"\r\n"])
def test_it_gives_the_same_answers_as_our_own_layout(file, monkeypatch, eol):
    file.write_bytes(MARKDOWN.encode().replace(b"\n", eol))
    plain = answers()
    assert texts(file) == NOTES and "free range  (under eggs)" in plain
    ours = file.with_name("ours.txt")
    ours.write_bytes(b"\n".join(compose("", text, b"\n") for text in NOTES))
    monkeypatch.setenv("NOTEBOOK_FILE", str(ours))
    restart()
    assert answers() == plain


@pytest.mark.parametrize("eol", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("call", "old", "new"),
    [
        (lambda: tick_todos(["free range"]), "  - [ ] free", "  - [x] free"),
        (lambda: add_note("jam", "Shopping"), "kale\n", "kale\n- [ ] jam\n"),
        (lambda: add_note("leeks", "Shopping", under="Veg"), "kale\n", "kale\n- [ ] leeks\n"),
        (lambda: add_note("| 3 | 4 |", "Scripts"), "2 |\n", "2 |\n| 3 | 4 |\n"),
        (lambda: add_note("ran", "Running", "2020-01-02"), "5 km\n", "5 km\n- 2020-01-02  ran\n"),
        (lambda: add_note("a\nb", "Scripts", "2020-01-02"), "So.\n", "So.\n  2020-01-02  a\nb\n"),
        (lambda: add_note("x\n# y", "Scripts", as_is=True), "So.\n", "So.\nx\n  # y\n"),
        (lambda: edit_note("4471", "1234", "Plans"), "4471", "1234"),
        (lambda: edit_note("# Plans", "# Days", "Plans"), "# Plans", "# Days"),
        (lambda: edit_note("eggs", "", "Shopping"), "- [ ] eggs\n  - [ ] free range\n", ""),
        (lambda: move_items(["tax"], day="tomorrow"), f"due {day(-1)}", f"due {day(1)}"),
        (lambda: write_note("Running", "- a\n  - b"), NOTES[3], "# Running\n- a\n  - b"),
        (lambda: delete_note("Plans"), NOTES[1] + "\n", ""),
    ],
)
def test_a_tool_changes_only_its_own_bytes(file, call, old, new, eol):
    file.write_bytes(before := MARKDOWN.replace("\n", eol).encode())
    number = change(call())
    now = re.sub(r"\S+ \S+  # Done(?s:.*)", "", file.read_bytes().decode())
    assert now == MARKDOWN.replace(old, new).replace("\n", eol)
    assert "Notice" not in undo(number) and file.read_bytes() == before


@pytest.mark.parametrize("title", ["# Shop", "2020-01-01 # Shop"])
@pytest.mark.parametrize("start", ["\n- ", "\n\n- ", "\n\t- ", "\n    * ", "\n - "])
def test_a_list_keeps_its_indentation(file, title, start):
    file.write_bytes(f"{title}{start}[ ] rice{start}[ ] eggs\n".encode())
    tick_todos(["eggs"]), add_note("jam", "Shop")
    kept = f"{title}{start}[ ] rice{start}[x] eggs\n{start.lstrip(chr(10))}[ ] jam\n"
    if start.startswith("\n    "):  # What is added has no indentation but the note's own.
        kept = kept.replace("    * [ ] jam", "  - [ ] jam")
    assert file.read_bytes().decode().startswith(kept)


def test_a_list_after_blank_lines_belongs_only_to_a_bare_title(file):
    file.write_text("2020-01-01 # A\n\n- a\n\n- b\n\nplain\n# C\n2020-01-02 # D\n  d\n\n- e\n")
    assert texts(file) == ["# A\n\n- a\n\n- b", "plain", "# C", "# D\nd", "- e"]


def test_a_note_that_comes_to_stand_under_a_title_stays_a_note_of_its_own(file):
    file.write_bytes(before := b"# A\n\n- a\n\n2020-01-01 # B\n\nloose\n")
    number = change(delete_note("B"))
    assert texts(file) == ["# A\n\n- a", "loose"] and "Notice" not in read_notes()
    undo(number)
    assert file.read_bytes() == before
