import json
import os
import time

import pytest
from support import texts

from claude_notebook import notes
from notebook import edit_note, write_note


def dated(file):
    return [(note.date, note.text) for note in notes.parse(file.read_bytes())]


@pytest.fixture
def vault(tmp_path):
    folder = tmp_path / "vault"
    for name, data in {
        "Plain.txt": "\ufeffcafé\r\n2020-01-01 not a note\r\n".encode(),
        "daily/2021-06-01.md": b"sunny",
        "daily/Ideas.md": b"other ideas",
        "Ideas.md": b"--- \ncreated: 2019-03-04T05:06\n---\nfly",
        "empty.md": b"\n",
        "latin.txt": b"ok\ncaf\xe9",
        "wide.txt": "hi".encode("utf-16"),
        "huge.txt": b"x" * 1_000_001,
        "photo.png": b"\x89PNG",
        ".obsidian/app.md": b"settings",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        os.utime(folder / name, (time.mktime((2023, 2, 3, 4, 5, 0, 0, 0, -1)),) * 2)
    return folder


def test_a_folder_goes_in_by_date_once_as_one_change(run, file, vault):
    file.write_bytes(before := b"MY LIST\n2020-01-01 old\nloose\n2022-01-01 new\n")
    source = {path: path.read_bytes() for path in vault.rglob("*") if path.is_file()}
    report = run("import", vault)
    assert dated(file) == [
        ("", "MY LIST"),
        ("2019-03-04 05:06", "# Ideas\n--- \ncreated: 2019-03-04T05:06\n---\nfly"),
        ("2020-01-01", "old"),
        ("", "loose"),
        ("2021-06-01", "# 2021-06-01\nsunny"),
        ("2022-01-01", "new"),
        ("2023-02-03 04:05", "# Plain\ncafé\n2020-01-01 not a note"),
        ("2023-02-03 04:05", "# Ideas (2)\nother ideas"),
    ]
    for skipped in (
        *("empty.md: empty", "latin.txt: line 2 is not UTF-8", "wide.txt: it is saved as UTF-16"),
        *("huge.txt: longer than", "photo.png: not a .txt", ".obsidian: hidden"),
    ):
        assert f"Skipped {skipped}" in report
    assert source == {path: path.read_bytes() for path in source}
    os.utime(vault / "Plain.txt")
    assert run("import", vault, "--json")["added"] == 0
    run("undo")
    assert file.read_bytes() == before
    assert run("import", vault, "--json")["added"] == 4


def test_a_note_edited_since_its_import_is_not_brought_in_again(run, vault):
    run("import", vault)
    edit_note("sunny", "rainy", title="2021-06-01")
    assert run("import", vault, "--json")["added"] == 0


def test_undoing_an_import_leaves_the_notes_edited_since(run, file, vault):
    run("import", vault)
    edit_note("sunny", "rainy", title="2021-06-01")
    assert "Left 1 note alone" in run("undo", 1)
    assert texts(file) == ["# 2021-06-01\nrainy"]


def test_a_title_in_use_is_never_overwritten(run, file, vault):
    write_note("Plain", "mine")
    assert '"Plain (2)"' in run("import", vault)
    assert "# Plain\nmine" in texts(file)


def test_another_notebook_adds_only_what_is_missing(run, file, tmp_path):
    file.write_bytes(b"2020-01-01 09:00  pill\r\n2020-01-03 09:00  end\r\n")
    other = tmp_path / "copy.txt"
    other.write_bytes(b"2020-01-01 9:00 pill\n2020-01-01 9:00 pill\n2020-01-02 cr\xe8me\nloose\n")
    assert run("import", other, "--json")["added"] == 3
    assert file.read_bytes() == (
        b"2020-01-01 09:00  pill\r\n" * 2
        + b"2020-01-02  cr\xe8me\r\nloose\r\n2020-01-03 09:00  end\r\n"
    )
    assert run("import", other, "--json")["added"] == 0


def test_a_jrnl_entry_keeps_its_paragraphs(run, file, tmp_path):
    journal = tmp_path / "journal.txt"
    journal.write_bytes(
        b"[2020-01-01 09:00:00 PM] A day.\nIt rained.\n\nThen not.\n\n[2020-01-02 08:00] B\n"
    )
    run("import", journal)
    assert dated(file) == [
        ("2020-01-01 21:00", "A day.\nIt rained.\n\nThen not."),
        ("2020-01-02 08:00", "B"),
    ]


def test_the_memory_server_s_graph_becomes_a_note_for_each_entity(run, file, tmp_path):
    records = [
        {
            "type": "entity",
            "name": "Kim",
            "entityType": "person",
            "observations": ["likes\u2028tea"],
        },
        {"type": "relation", "from": "Kim", "to": "Acme", "relationType": "works_at"},
        {"type": "entity", "name": 3},
    ]
    graph = tmp_path / "memory.jsonl"
    graph.write_bytes(
        "\r\n".join(json.dumps(r, ensure_ascii=False) for r in records).encode("utf-8-sig")
    )
    assert "Skipped memory.jsonl, line 3" in run("import", graph)
    assert texts(file) == ["# Kim\nType: person\n- likes\u2028tea\n- works_at: Acme"]
    assert run("import", graph, "--json")["added"] == 0


def test_the_notebook_itself_and_a_missing_path_are_refused(run, file, home):
    write_note("A", "a")
    assert "the notebook itself" in run("import", file, status=1)
    assert "Skipped claude-notebook.txt: the notebook itself" in run("import", home)
    assert "nowhere" in run("import", home / "nowhere", status=1)
    assert texts(file) == ["# A\na"]
