import random

import pytest
from ruamel.yaml import YAML
from samples import write
from support import texts

from claude_notebook.text.format import parse
from claude_notebook.transfer.exporter import safe_name

NOTEBOOK = (
    "2026-01-05 09:30  Call Kim #home\n"
    "2026-01-05 10:15  # Shop: food\n  ---\n  tags: [a]\n  ---\n  - [ ] milk\n"
    "2026-01-05 11:00  Two\n  lines\n"
)
STAMPS = ["2026-01-05 09:30  ", "2026-01-05 09:31 ", "2026-01-05 ", "1969/2/3 9:30 PM ", "", "\n"]
STAMPS += ["2026-01-05 09:32\n      "]  # The text begins with an indented line.
TITLES = ["Shop", "shop", "Shop (2)", "CON", "a/b", "..", ".a", "Days", "2026-01-05", "é" * 300]
LINES = [
    *("", " ", "---", "+++", "...", "tags: [a]", "title: Other", "date: 2001-01-01", "```"),
    *("notebook-date: 2001-01-01", "notebook-day: x", "## 09:30", "\\## 09:30", "## Undated"),
    *("## All day", "# Heading", "## May 1, 2020", "2020-01-01 x", "9:30 tea", "- TODO a"),
    *("\tcode ", "\xa0a", "\ufeff", "\0", "\u2028", "東京 🎉", "caf\udce9", "<html>", '{"a": 1}'),
]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


def random_notebook(rng):
    notes = ["2000-01-01 00:00  first\n"] if rng.random() < 0.7 else ["undated\n\n"]
    for _ in range(rng.randint(1, 25)):
        lines = rng.choices(LINES, k=rng.choice([1, 1, 2, 6]))
        if rng.random() < 0.2:
            lines = ["---", "tags: [a]", *lines[1:], "---", lines[0]]
        if rng.random() < 0.5:
            lines.insert(0, "# " + rng.choice(TITLES))
        note = rng.choice(STAMPS) + "\n  ".join(lines) + "\n"
        notes += [note] * rng.choice([1, 1, 1, 2])
    return "".join(notes).encode("utf-8", "surrogateescape")


@pytest.mark.parametrize("seed", range(40))
def test_importing_an_export_gives_back_the_same_notes_and_dates(
    run, file, tmp_path, monkeypatch, seed
):
    file.write_bytes(random_notebook(random.Random(seed)))
    run("export", tmp_path / "out")
    assert run("import", tmp_path / "out", "--json")["change"] is None
    monkeypatch.setenv("NOTEBOOK_FILE", str(tmp_path / "new.txt"))
    run("import", tmp_path / "out")
    before, after = (
        sorted((note.date, note.day, note.text) for note in parse(path.read_bytes()))
        for path in (file, tmp_path / "new.txt")
    )
    assert after == before


def test_a_file_for_each_titled_note_and_each_day(run, file, tmp_path):
    file.write_text(NOTEBOOK)
    assert "3 notes" in run("export", tmp_path / "out")
    files = files_in(tmp_path / "out")
    assert files == {
        "Shop food.md": "---\ntags: [a]\nnotebook-date: 2026-01-05T10:15\n---\n"
        "# Shop: food\n- [ ] milk\n",
        "Days/2026-01-05.md": "---\nnotebook-day: 2026-01-05\n---\n"
        "## 09:30\nCall Kim #home\n\n## 11:00\nTwo\nlines\n",
    }
    assert YAML(typ="safe").load(files["Shop food.md"].split("---\n")[1])["tags"] == ["a"]


def test_no_file_is_overwritten_and_none_is_written_twice(run, file, tmp_path):
    file.write_text(NOTEBOOK)
    folder = write(tmp_path / "out", {"SHOP FOOD.md": "mine"})
    assert run("export", folder, "--json")["renamed"] == ["Shop food (2).md"]
    files = files_in(folder)
    assert files["SHOP FOOD.md"] == "mine"
    assert run("export", folder, "--json")["unchanged"] == 2
    assert files_in(folder) == files


def test_an_export_that_was_edited_and_saved_on_windows_is_read(run, file, tmp_path):
    files = {
        "Shop.md": '---\nnotebook-date: "2026-01-05T10:15:00"\n---\n\nmilk \n',
        "Days/a.md": "---\nnotebook-day: 2026-01-06\n---\nSun\n## 09:30\nCall\n",
    }
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()}
    run("import", write(tmp_path / "out", saved))
    assert texts(file) == ["# Shop\nmilk", "Sun", "Call"]


def test_an_empty_notebook_and_a_file_for_a_folder_are_refused(run, file, tmp_path):
    assert "no notes" in run("export", tmp_path / "out", status=1)
    file.write_text(NOTEBOOK)
    assert "Cannot export" in run("export", file, status=1)
    assert file.read_text() == NOTEBOOK


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("../../etc", "etc"),
        ('a<b>:"c"|d?*\\', "a b c d"),
        ("C# [[x]]^", "C x"),
        ("nul.txt", "_nul.txt"),
        ("COM1", "_COM1"),
        ("Console", "Console"),
        (".hidden. ", "hidden"),
        ("???", "Untitled"),
        ("東" * 100, "東" * 40),
    ],
)
def test_names_are_safe_on_every_system(title, name):
    assert safe_name(title) == name
