import json

import pytest
from samples import FILE_TIME, local, notes, notes_of, pack, read, refusal, write

WHEN = {"createdTimestampUsec": 1643883300_000000, "userEditedTimestampUsec": 1700000000_000000}
CREATED = local("2022-02-03 10:15")
KEEP = {
    "Takeout/archive_browser.html": "<html>",
    "Takeout/Keep/Labels.txt": "To buy",
    "Takeout/Keep/Clay.html": "<html>",
    "Takeout/Keep/Clay.json": {
        "title": "Clay\nshop",
        "listContent": [
            {"text": "stoneware\n", "isChecked": False},
            {"text": "", "isChecked": False},
            {"text": "grog", "isChecked": True},
        ],
        "labels": [{"name": "To buy!"}, {"name": "2022"}],
        **WHEN,
    },
    "Takeout/Keep/Old.json": {"title": "", "textContent": "gone", "isTrashed": True, **WHEN},
    "Takeout/Keep/Photo.json": {"title": "", "attachments": [{"filePath": "b.png"}], **WHEN},
    "Takeout/Keep/Untitled.json": {
        "title": "",
        "textContent": "Café #glaze",
        "labels": [{"name": "Glaze"}],
        "annotations": [{"title": "Ash", "url": "https://x.example/ash"}],
        "attachments": [{"filePath": "a.jpeg"}],
        "userEditedTimestampUsec": 1643883300_000000,
    },
    "Takeout/Keep/a.jpg": b"\xff\xd8",
    "Takeout/Keep/b.png": b"\x89PNG",
}
SIMPLENOTE = {
    "Clay.txt": "Clay\r\n\r\n- [ ] grog\n\nTags:\n  shop",
    "trash/gone.txt": "gone",
    "source/notes.json": {
        "activeNotes": [
            {
                "id": "a",
                "content": "Clay\r\n\r\n- [ ] grog",
                "creationDate": "2022-02-03T10:15:00.000Z",
                "tags": ["shop"],
            },
            {"id": "b", "content": "- [ ] a\r\n- [x] b", "creationDate": "2022-02-03T10:15:00Z"},
            {"id": "c", "content": "", "creationDate": "2022-02-03T10:15:00.000Z"},
        ],
        "trashedNotes": [{"id": "d", "content": "gone"}],
    },
}
DAY_ONE = {
    "photos/f00d.jpeg": b"\xff\xd8",
    "Reisé.json": {
        "metadata": {"version": "1.0"},
        "entries": [
            {
                "uuid": "A",
                "creationDate": "2022-02-04T01:30:00Z",
                "timeZone": "America/Buenos_Aires",
                "text": "# Late\\!\n![](dayone-moment://P)\n\n"
                "It rained\\. `a\\.b` C:\\\\x\n- [X] pack",
                "tags": ["South America"],
                "photos": [{"identifier": "P", "md5": "f00d"}],
            },
            {"uuid": "B", "creationDate": "2022-02-03T10:15:00Z", "timeZone": "Mars", "text": "b"},
            {
                "uuid": "C",
                "creationDate": "2022-02-04T15:00:00Z",
                "timeZone": "Asia/Tokyo",
                "isAllDay": True,
                "text": "c",
            },
            {"uuid": "D", "creationDate": "2022-02-05T10:00:00Z", "videos": [{"md5": "beef"}]},
        ],
    },
}


@pytest.fixture(params=["folder", "zip"])
def export(request, tmp_path):
    if request.param == "zip":
        return lambda files: pack(tmp_path / "export.ZIP", files)
    return lambda files: write(tmp_path / "export", files)


def test_google_keep(export):
    path = export(KEEP)
    assert notes(path) == [
        (CREATED, "# Clay shop\n#To-buy #_2022\n- [ ] stoneware\n- [x] grog"),
        (CREATED, "Café #glaze\nAsh https://x.example/ash"),
    ]
    source = read(path)
    assert source.attachments == 2
    assert ("Takeout/Keep/Old.json", "in the trash") in source.skipped
    assert ("Takeout/Keep/Photo.json", "only attachments") in source.skipped


def test_simplenote(export):
    assert notes(export(SIMPLENOTE)) == [
        (CREATED, "# Clay\n#shop\n- [ ] grog"),
        (CREATED, "- [ ] a\n- [x] b"),
    ]


def test_day_one(export):
    path = export(DAY_ONE)
    assert notes(path) == [
        ("2022-02-03 22:30", "# Late!\n#South-America\nIt rained. `a\\.b` C:\\x\n- [X] pack"),
        (CREATED, "b"),
        ("2022-02-05", "c"),
    ]
    assert read(path).attachments == 2


@pytest.mark.parametrize(
    ("files", "name"),
    [(KEEP, "Takeout/Keep/Clay.json"), (SIMPLENOTE, "source/notes.json"), (DAY_ONE, "Reisé.json")],
)
def test_one_file_of_an_export_is_read_however_it_was_saved(tmp_path, files, name):
    whole = notes(write(tmp_path / "export", files))
    saved = json.dumps(files[name], indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    for new_name in ("a.json", "a.json.txt"):
        found = notes_of(tmp_path, new_name, saved)
        assert found == whole[: len(found)]


def test_a_field_of_the_wrong_kind_is_refused(tmp_path):
    write(tmp_path, {"a.json": {"title": "a", "labels": [3], **WHEN}})
    assert "Google Keep" in refusal(tmp_path / "a.json")


def test_the_memory_server_s_graph_becomes_a_note_for_each_entity(tmp_path):
    records = [
        {"type": "entity", "name": "Kim", "entityType": "person", "observations": ["a\u2028b"]},
        {"type": "relation", "from": "Kim", "to": "Acme", "relationType": "works_at"},
        {"type": "entity", "name": 3},
    ]
    graph = "\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    assert notes_of(tmp_path, "memory.jsonl", graph.encode("utf-8-sig")) == [
        (FILE_TIME, "# Kim\nType: person\n- a\u2028b\n- works_at: Acme")
    ]
    assert read(tmp_path / "memory.jsonl").skipped[0].origin == "memory.jsonl, line 3"


def bear(**fields):
    return {"net.shinyfrog.bear": {"creationDate": "2022-02-03T10:15:00Z", "trashed": 0, **fields}}


def test_a_bear_backup_gives_titles_and_dates_and_leaves_its_trash(tmp_path):
    files = {
        "Bear/Clay-sand.textbundle/text.markdown": "# Clay/sand\n- [ ] grog #shop",
        "Bear/Clay-sand.textbundle/info.json": bear(uniqueIdentifier="A"),
        "Bear/Clay-sand.textbundle/assets/list.txt": "attached",
        "Bear/Done.textbundle/text.txt": "- [ ] ash",
        "Bear/Done.textbundle/info.json": bear(archived=1),
        "Bear/Old.textbundle/text.md": "gone",
        "Bear/Old.textbundle/info.json": bear(trashed=1),
    }
    path = pack(tmp_path / "a.bear2bk", files)
    assert notes(path) == [
        (CREATED, "# Clay/sand\n- [ ] grog #shop"),
        (CREATED, "# Done\n- [-] ash"),
    ]
    assert ("Bear/Old.textbundle/text.md", "in the trash") in read(path).skipped
    assert read(path).attachments == 1


def test_ulysses_s_text_bundles_give_titles_and_leave_its_trash(export):
    files = {
        "Inbox/Kiln.textbundle/text.md": "hot",
        "Inbox/Kiln.textbundle/info.json": {"version": 2},
        "Inbox/2022-02-03 Glaze.textbundle/text.md": "ash",
        "Trash-ultrash/Old.textbundle/text.md": "gone",
    }
    assert notes(export(files)) == [
        ("2022-02-03", "# 2022-02-03 Glaze\nash"),
        (FILE_TIME, "# Kiln\nhot"),
    ]


def test_ulysses_s_own_sheets_are_refused_with_the_way_in(export):
    sheet = {
        "Groups-ulgroup/1f.ulysses/Text.txt": "hot",
        "Groups-ulgroup/1f.ulysses/Content.xml": "<",
    }
    assert "a Ulysses sheet; drag it to an external folder" in refusal(export(sheet))


def standard_note(id, **content):
    fields = {"uuid": id, "content_type": "Note", "created_at": "2022-02-03T10:15:00.000Z"}
    return fields | {"content": content}


def test_a_standard_notes_backup_gives_titles_dates_and_tags(export):
    tag = {"title": "to buy", "references": [{"uuid": "a", "content_type": "Note"}]}
    items = [
        standard_note("a", title="Clay", text="grog"),
        standard_note("b", title="Old", text="gone", trashed=True),
        standard_note("c", title="Rich", text='{"root":{"children":[]}}'),
        {"uuid": "t", "content_type": "Tag", "content": tag},
        {"uuid": "f", "content_type": "SN|File", "content": {}},
    ]
    backup = "Standard Notes Backup and Import File.txt"
    path = export({backup: {"version": "004", "items": items}, "Items/Note/Clay-1fa7.txt": "grog"})
    assert notes(path) == [(CREATED, "# Clay\n#to-buy\ngrog")]
    reasons = dict(read(path).skipped)
    assert reasons[f"{backup}, Old"] == "in the trash"
    assert "change its note type" in reasons[f"{backup}, Rich"]
    assert read(path).attachments == 1


def test_an_encrypted_standard_notes_backup_is_refused_with_the_way_in(export):
    backup = {"items": [standard_note("a") | {"content": "004:abc"}]}
    path = export({"Standard Notes Backup and Import File.txt": backup})
    assert "download a decrypted one" in refusal(path)


def test_a_day_one_entry_with_no_date_gets_that_of_the_file(tmp_path):
    entry = {"text": "a", "creationDate": None, "timeZone": "Asia/Tokyo"}
    assert notes_of(tmp_path, "a.json", {"entries": [entry]}) == [(FILE_TIME, "a")]


def test_rich_text_from_standard_notes_is_named(tmp_path):
    note = standard_note("a")
    note["content"] |= {"title": "Clay", "text": "<p>grog</p>"}
    (item,) = read(write(tmp_path, {"a.json": {"items": [note]}}) / "a.json").items
    assert "rich text" in item.doubts[0]


def test_bear_s_long_tags_locked_notes_and_list_of_tags(tmp_path):
    files = {
        "Bear/A.textbundle/text.md": "# A\n#two words# #one and #other, `#a b#`, C# or F#",
        "Bear/A.textbundle/info.json": bear(),
        "Bear/B.textbundle/text.md": "",
        "Bear/B.textbundle/info.json": bear(encrypted=1),
        "Bear/tags.json": [{"title": "one"}],
    }
    path = pack(tmp_path / "a.bear2bk", files)
    assert notes(path) == [(CREATED, "# A\n#two-words #one and #other, `#a b#`, C# or F#")]
    assert [reason for _, reason in read(path).skipped] == [
        "a second copy in the same export",
        "locked; remove its password in Bear, and export it again",
    ]


def test_day_one_s_line_ends_place_and_unknown_zone(tmp_path):
    entry = {"creationDate": "2022-02-03T10:15:00Z", "text": "a\u2028b", "timeZone": "Mars/Base"}
    entry["location"] = {"placeName": "Café Oslo"}
    (item,) = read(write(tmp_path, {"a.json": {"entries": [entry]}}) / "a.json").items
    assert (item.date, item.text) == (CREATED, "a\nb\nPlace: Café Oslo")
    assert '"Mars/Base" is not known' in item.doubts[0]
