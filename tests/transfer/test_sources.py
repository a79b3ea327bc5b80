import os
import zipfile

import pytest
from samples import FILE_TIME, notes, pack, read, refusal, write
from support import posix_only

from claude_notebook.transfer.formats import source_files

VAULT = {
    "v/Kiln.md": "hot",
    "v/.obsidian/templates.json": {"folder": "Meta/Forms/"},
    "v/.obsidian/plugins/templater-obsidian/data.json": {"templates_folder": "Scripts"},
    "v/Meta/Forms/Daily.md": "{{date}}",
    "v/Scripts/Weekly.md": "<% x %>",
    "v/Trash/Old.md": "gone",
    "v/.trash/Older.md": "gone",
    "v/logseq/bak/pages/Kiln/1.md": "warm",
    "v/Plan.excalidraw.md": "---\nexcalidraw-plugin: parsed\n---\n{}",
    "v/empty.md": "-\n",
    "v/latin.txt": b"ok\ncaf\xe9",
    "v/wide.txt": "hi".encode("utf-16"),
    "v/huge.txt": "x" * 1_000_001,
    "v/photo.png": b"\x89PNG",
    "v/run.py": "pass",
    "v/old.enex": "<en-export>",
}


@pytest.mark.parametrize("zipped", [False, True])
def test_what_is_no_note_is_skipped_with_its_reason(tmp_path, zipped):
    path = pack(tmp_path / "a.zip", VAULT) if zipped else write(tmp_path / "a", VAULT)
    assert notes(path) == [(FILE_TIME, "# Kiln\nhot")]
    reasons = {
        "v/.obsidian": "hidden",
        "v/.trash": "hidden",
        "v/Meta/Forms": "the vault's templates",
        "v/Scripts": "the vault's templates",
        "v/Trash": "a trash folder",
        "v/logseq/bak": "Logseq's backups",
        "v/Plan.excalidraw.md": "an Excalidraw drawing",
        "v/empty.md": "empty",
        "v/latin.txt": "line 2 is not UTF-8",
        "v/wide.txt": "it is saved as UTF-16",
        "v/huge.txt": "longer than",
        "v/photo.png": "an attachment",
        "v/run.py": "not a .txt or .md file",
        "v/old.enex": "an Evernote export",
    }
    source = read(path)
    assert {origin: why[: len(reasons[origin])] for origin, why in source.skipped} == reasons
    assert source.attachments == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.enex", "<x/>", "Evernote export; turn it into Markdown"),
        ("a.txt", '<?xml version="1.0"?>\n<!DOCTYPE en-export>\n<en-export>', "Evernote"),
        ("a.html", "<p>hi</p>", "HTML; turn it into Markdown"),
        ("a.txt", "\n<!DOCTYPE HTML><p>hi</p>", "HTML"),
        ("a.txt", '<?xml version="1.0"?><plist/>', "XML"),
        ("journal.txt", "gAAAAA" + "Bx-_" * 30, "encrypted jrnl file; run `jrnl --decrypt --file "),
        ("journal.txt", b"JRNLv3\0\x30eyJz", "encrypted jrnl"),
        ("a.journal", bytes(range(128, 192)), "encrypted jrnl"),
        ("a.json", {"entries": [{"title": "a", "date": "2020-01-01"}]}, "JSON, but not from"),
        ("a.txt", [{"content": "a"}], "JSON, but not from"),
        ("a.jsonl", '{"a": 1}\n{"a": 2}', "JSON, but not from"),
        ("a.json", '{"activeNotes": [\n{"content": ', "not valid JSON in line 2"),
        ("a.json", "[" * 100_000, "JSON"),
        ("a.txt", "\tDate:\tMay 3, 2020 at 10:00:00 AM CEST\n\nSun", "Day One as JSON"),
        ("a.csv", "title,text\na,b", "CSV"),
        ("a.docx", b"PK\3\4", "word processor"),
        ("a.bin", b"\1\2\3\4\0", "not text"),
        ("a.md", " \n", "empty"),
        ("a.json", {"title": "a", "isTrashed": True}, "in the trash"),
        ("a.json", {"activeNotes": []}, "no notes"),
        ("a.zip", b"PK\3\4", "not a whole zip archive"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_understood_is_refused_in_one_line(tmp_path, name, content, cause):
    assert cause in refusal(write(tmp_path, {name: content}) / name)


def test_a_folder_without_notes_is_refused_with_the_main_cause(tmp_path):
    folder = write(tmp_path / "a", {"a.html": "a", "b.html": "b", "c.png": "c", "d.md": ""})
    assert "a.html: HTML" in refusal(folder)
    (tmp_path / "none").mkdir()
    assert "no notes" in refusal(tmp_path / "none")


def test_an_archive_s_text_counts_towards_the_size_limit_but_its_photos_do_not(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(source_files, "MAX_TEXT", 1000)
    assert len(notes(pack(tmp_path / "a.zip", {"a.md": "a" * 900, "a.png": "a" * 900}))) == 1
    assert "limit" in refusal(pack(tmp_path / "b.zip", {"a.md": "a" * 900, "b.md": "a" * 900}))


def test_a_damaged_member_is_skipped(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.md", "first")
        archive.writestr("b.md", "second")
    write(tmp_path, {"a.zip": (tmp_path / "a.zip").read_bytes().replace(b"first", b"f1rst")})
    source = read(tmp_path / "a.zip")
    assert [item.origin for item in source.items] == ["b.md"]
    assert "damaged" in source.skipped[0].reason


def test_names_in_an_archive_made_by_macos(tmp_path):
    data = pack(tmp_path / "a.zip", {"CafeXX.md": "a", "__MACOSX/._a.md": "b"}).read_bytes()
    write(tmp_path, {"a.zip": data.replace(b"XX", "\u0301".encode())})
    assert notes(tmp_path / "a.zip") == [(FILE_TIME, "# Café\na")]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and pipes")
def test_links_to_folders_and_pipes_are_not_followed(tmp_path):
    folder = write(tmp_path / "a", {"a.md": "a"})
    (folder / "loop").symlink_to(folder)
    (folder / "broken.md").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.txt")
    assert {origin for origin, _ in read(folder).skipped} == {"loop", "broken.md", "pipe.txt"}


@pytest.mark.parametrize("depth", [101, 15_000])
def test_an_archive_that_is_too_deep_is_refused_at_a_stated_limit(tmp_path, depth):
    assert "over 100 levels" in refusal(pack(tmp_path / "a.zip", {"d/" * depth + "a.md": "a"}))


@posix_only  # Its paths end at 260 characters.
def test_a_folder_is_read_down_to_the_limit_and_refused_below_it(tmp_path):
    assert notes(write(tmp_path / "a", {"d/" * 100 + "a.md": "a"})) == [(FILE_TIME, "# a\na")]
    assert "over 100 levels" in refusal(write(tmp_path / "b", {"d/" * 101 + "a.md": "a"}))
