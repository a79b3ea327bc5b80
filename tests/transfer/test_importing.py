import os
import threading
import time
import zipfile
from calendar import timegm

import pytest
from samples import FILE_TIME, write
from support import texts

from claude_notebook.text.format import parse
from claude_notebook.transfer import readers
from notebook import add_note, delete_note, edit_note, write_note

COPY = "claude-notebook (conflicted copy).txt"


def dated(file):
    return [(note.date, note.text) for note in parse(file.read_bytes())]


def on_disk(home):
    paths = (home / ".claude-notebook").rglob("*")
    return b"".join(path.read_bytes() for path in paths if path.is_file() and path.stat().st_size)


@pytest.fixture
def vault(tmp_path):
    files = {
        "Plain.txt": "\ufeffcafé\r\n2020-01-01 not a note\r\n",
        "daily/2021-06-01.md": "sunny",
        "daily/Ideas.md": "other ideas",
        "Ideas.md": "--- \ncreated: 2019-03-04T05:06\n---\nfly",
        "empty.md": "\n",
        "photo.png": b"\x89PNG",
    }
    return write(tmp_path / "vault", files)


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
        (FILE_TIME, "# Plain\ncafé\n2020-01-01 not a note"),
        (FILE_TIME, "# Ideas (2)\nother ideas"),
    ]
    for line in ("Skipped empty.md: empty", "1 attachment", "2 notes had no date", '"Ideas (2)"'):
        assert line in report
    assert source == {path: path.read_bytes() for path in source}
    os.utime(vault / "Plain.txt")
    again = run("import", vault, "--json")
    assert (again["change"], again["added"], again["renamed"]) == (None, 0, [])
    assert {"origin": "Plain.txt", "reason": "already in the notebook"} in again["skipped"]
    run("undo")
    assert file.read_bytes() == before
    assert run("import", vault, "--json")["added"] == 4


def test_a_dry_run_shows_the_notes_and_changes_nothing(run, file, vault):
    report = run("import", vault, "--dry-run")
    assert "2021-06-01  # 2021-06-01" in report
    assert "Would import 4 notes" in report
    planned = run("import", vault, "--dry-run", "--json")
    assert not file.exists()
    run("import", vault)
    assert sorted((note["date"], note["text"]) for note in planned["notes"]) == sorted(dated(file))


def test_what_is_imported_is_found_by_day_tag_and_due_day(run, tmp_path):
    files = {
        "Log.md": "## April 27, 2022\nrain\n## April 28, 2022\nsun",
        "Pots.md": "---\ntags: [clay]\n---\nglaze",
        "work.journal": "[2021-01-01 09:00] met @kim",
        "todo.txt": "(A) 2020-01-02 call +house due:2020-01-09\n2020-01-03 some day",
    }
    run("import", write(tmp_path / "mixed", files))
    day = run("list", "--since", "2022-04-28", "--until", "2022-04-28")
    assert "sun" in day
    assert "rain" not in day
    assert "glaze" in run("list", "--tag", "clay")
    assert "met @kim" in run("list", "--tag", "kim")
    assert len(run("todos", "--json")) == 2
    agenda = run("agenda")
    assert "call +house" in agenda
    assert "some day" not in agenda


def test_undoing_an_import_leaves_the_notes_edited_since(run, file, vault):
    run("import", vault)
    edit_note("sunny", "rainy", title="2021-06-01")
    assert run("import", vault, "--json")["change"] is None
    run("undo", 1)
    assert texts(file) == ["# 2021-06-01\nrainy"]


def test_a_title_in_use_is_never_overwritten(run, file, vault):
    write_note("plain", "mine")
    assert '"Plain (2)"' in run("import", vault)
    assert "# plain\nmine" in texts(file)


def test_files_of_one_name_are_numbered_and_identical_ones_come_once(run, file, tmp_path):
    files = {f"{number:03}/index.md": f"page {number % 60}" for number in range(70)}
    folder = write(tmp_path / "site", files)
    assert run("import", folder, "--json")["added"] == 60
    assert texts(file)[-1] == "# index (60)\npage 59"
    assert run("import", folder.rename(tmp_path / "moved"), "--json")["change"] is None


def test_the_notebook_itself_and_a_missing_path_are_refused(run, file, home):
    write_note("A", "a")
    assert "the notebook itself" in run("import", file, status=1)
    write(home, {"b.md": "b"})
    assert "Skipped claude-notebook.txt: the notebook itself" in run("import", home)
    assert "nowhere" in run("import", home / "nowhere", status=1)
    assert sorted(texts(file)) == ["# A\na", "# b\nb"]


def test_a_chat_can_save_while_the_source_is_read(run, file, vault, monkeypatch):
    def read_slowly(*arguments, **options):
        chat = threading.Thread(target=add_note, args=["meanwhile"])
        chat.start()
        chat.join(5)
        assert not chat.is_alive()
        return read(*arguments, **options)

    read = readers.read
    monkeypatch.setattr(readers, "read", read_slowly)
    assert run("import", vault, "--json")["added"] == 4
    assert texts(file).count("meanwhile") == 5


# A source that has changed


@pytest.fixture
def kiln(run, tmp_path):
    """Imports Kiln.md with this text, and gives the result."""
    return lambda text: run("import", write(tmp_path / "v", {"Kiln.md": text}), "--json")


def test_a_changed_file_updates_its_note_and_keeps_the_edits_made_here(run, file, kiln):
    kiln("fire at 900 for two hours\nold tip\n- [ ] sweep")
    edit_note("900", "950", title="Kiln")
    edit_note("[ ] sweep", "[x] sweep", title="Kiln")
    edited = texts(file)
    changed = "fire at 900 for three hours\n- [ ] sweep\nnew tip"
    assert kiln(changed)["updated"] == 1
    merged = ["# Kiln\nfire at 950 for three hours\n- [x] sweep\nnew tip"]
    assert texts(file) == merged
    assert kiln(changed)["change"] is None
    run("undo")
    assert texts(file) == edited
    kiln(changed)
    assert texts(file) == merged


def test_where_both_changed_the_same_words_both_stay_and_that_is_said(file, kiln):
    kiln("fire at 900")
    edit_note("900", "950", title="Kiln")
    assert "both" in kiln("fire at 1000")["remarks"][0]["reason"]
    assert texts(file) == ["# Kiln\nfire at 950\nfire at 1000"]


def test_a_numbered_or_retitled_note_is_still_updated(file, kiln):
    write_note("Kiln", "mine")
    kiln("one")
    kiln("two")
    file.write_text(file.read_text().replace("Kiln (2)", "Oven"))
    kiln("three")
    assert texts(file) == ["# Oven\nthree", "# Kiln\nmine"]


def test_an_app_s_note_is_followed_into_a_later_export(run, file, tmp_path):
    for name, title, words in [("a.json", "Clay", "grog"), ("b.json", "To buy", "sand")]:
        note = {"title": title, "textContent": words, "createdTimestampUsec": 10**15}
        run("import", write(tmp_path, {name: note}) / name)
    assert texts(file) == ["# To buy\nsand"]


def test_a_journal_that_has_grown_adds_only_its_new_entries(run, file, tmp_path):
    for journal in ("[2020-01-01 09:00] b", "[2020-01-01 09:00] a\n[2020-01-01 09:00] b"):
        run("import", write(tmp_path, {"j.txt": journal}) / "j.txt")
    assert sorted(texts(file)) == ["a", "b"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_note_deleted_here_stays_deleted(run, file, vault, by_hand):
    run("import", vault)
    if by_hand:
        file.write_bytes(file.read_bytes().replace(b"2021-06-01  # 2021-06-01\n  sunny\n", b""))
    else:
        delete_note(title="2021-06-01")
    assert "2021-06-01.md: deleted here" in run("import", vault)
    assert len(texts(file)) == 3


def test_a_source_comes_in_whole_again_once_the_notebook_is_gone(run, file, vault):
    run("import", vault)
    file.unlink()
    assert run("import", vault, "--json")["added"] == 4


def test_purge_erases_the_imported_text_and_the_note_is_still_known(run, file, home, kiln):
    kiln("wedge\nthrow\ntrim\ncode swordfish")
    edit_note("code swordfish", "glaze", title="Kiln")
    assert b"swordfish" in on_disk(home)
    run("purge", "--yes")
    assert b"swordfish" not in on_disk(home)
    kiln("dig\nwedge\nthrow")
    assert texts(file) == ["# Kiln\ndig\nwedge\nthrow\ntrim\nglaze"]


def test_after_90_days_only_the_record_of_removed_text_is_gone(
    run, file, home, tmp_path, monkeypatch
):
    folder = write(tmp_path / "v", {"Safe.md": "swordfish", "Kiln.md": "hot"})
    run("import", folder)
    delete_note(title="Safe")
    now = time.time()
    for days in (90, 91):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        run("list")
    assert b"swordfish" not in on_disk(home)
    run("import", write(folder, {"Kiln.md": "cold"}) / "Kiln.md")
    assert texts(file) == ["# Kiln\ncold"]


# Copies of the notebook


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


@pytest.mark.parametrize(
    ("date", "versions", "kept"),
    [
        ("2020-01-01 09:00", ["rent is 500", "rent is 600"], ["rent is 600"]),
        ("2020-01-01 09:00", ["# Rent", "# Kim"], ["# Rent", "# Kim"]),
        ("2020-01-01", ["rent\n  is 500", "rent\n  is 600"], ["rent\nis 600"]),
        ("2020-01-01", ["rent is 500", "call Kim"], ["rent is 500", "call Kim"]),
        ("2020-01-01", ["rent is 500", "rent is 600"], ["rent is 500", "rent is 600"]),
    ],
)
def test_a_notebook_s_note_is_followed_by_its_time_or_a_line_but_not_by_its_day_alone(
    run, file, tmp_path, date, versions, kept
):
    for text in versions:
        run("import", write(tmp_path, {"n.txt": f"{date}  {text}\n"}) / "n.txt")
    assert texts(file) == kept


SHARED = (
    "2020-01-01 09:00  # Shop\n  - [ ] milk\n  - [ ] eggs\n  - [ ] ham\n  - [x] tea\n"
    "2020-01-02 09:00  # Old\n  - [ ] a\n"
    "2020-01-03 09:00  rent is 500\n"
    "2020-01-04 09:00  secret\n"
    "2020-01-05 09:00  - [ ] call Kim\n"
)


@pytest.mark.parametrize("name", [COPY, "whatever.txt"])
def test_a_conflicted_copy_merges_lists_and_leaves_deleted_notes_deleted(run, file, tmp_path, name):
    file.write_text(SHARED)
    write_note("Shop", "- [x] milk\n- [ ] eggs\n- [ ] tea\n- [ ] jam")
    delete_note(title="Old")
    file.write_text(
        file.read_text().replace("500", "600").replace("2020-01-04 09:00  secret\n", "")
    )
    theirs = SHARED.replace("[x] tea\n", "[x] tea\n  - [ ] rice\n") + "2020-01-06 09:00  news\n"
    for ticked in ("eggs", "a\n", "call"):
        theirs = theirs.replace(f"[ ] {ticked}", f"[x] {ticked}")
    copy = write(tmp_path, {name: theirs}) / name
    before = texts(file)
    merged = [
        "# Shop\n- [x] milk\n- [x] eggs\n- [ ] tea\n- [ ] rice\n- [ ] jam",
        "rent is 600",
        "- [x] call Kim",
        "news",
    ]
    change = run("import", copy, "--json")["change"]
    assert texts(file) == merged
    run("undo", change)
    assert texts(file) == before
    run("import", copy)
    assert texts(file) == merged


def test_the_copy_that_lost_a_conflict_brings_back_what_was_lost(run, file, tmp_path):
    file.write_text(SHARED)
    add_note("- [ ] jam", title="Shop")
    add_note("mine")
    copy = write(tmp_path, {COPY: file.read_bytes()}) / COPY
    file.write_text(SHARED.replace("[ ] milk", "[x] milk") + "2020-01-06 09:00  theirs\n")
    run("import", copy)
    assert texts(file)[0] == "# Shop\n- [x] milk\n- [ ] eggs\n- [ ] ham\n- [x] tea\n- [ ] jam"
    assert texts(file)[-2:] == ["theirs", "mine"]
    assert run("import", copy, "--json")["change"] is None


def test_lists_begun_on_both_computers_merge_but_a_stranger_s_does_not(run, file, tmp_path):
    file.write_text("2020-01-01 09:00  # Shop\n  - milk\n")
    write(tmp_path, {COPY: "2020-01-02 09:00  # Shop\n  - jam\n"})
    write(tmp_path, {"other.txt": "2020-01-03 09:00  # Shop\n  - nails\n"})
    run("import", tmp_path / COPY)
    run("import", tmp_path / "other.txt")
    assert texts(file) == ["# Shop\n- jam\n- milk", "# Shop (2)\n- nails"]


def test_a_log_s_new_entry_comes_whole_even_if_its_lines_are_familiar(run, file, tmp_path):
    log = "2020-01-01 09:00  # Runs\n  ## 2020-01-01\n  5 km\n"
    file.write_text(log + "  \n  ## 2020-01-02\n  rest\n")
    run("import", write(tmp_path, {COPY: log + "  \n  ## 2020-01-03\n  5 km\n"}) / COPY)
    [text] = texts(file)
    assert "## 2020-01-02\nrest" in text
    assert "## 2020-01-03\n5 km" in text


def keep_export(text, year):
    edited = timegm((year, 1, 1, 0, 0, 0)) * 10**6
    return {"textContent": text, "createdTimestampUsec": 10**15, "userEditedTimestampUsec": edited}


def simplenote_export(text, year):
    note = {"id": "a", "content": f"- {text}", "creationDate": "2020-01-01T00:00:00.000Z"}
    return {"activeNotes": [note | {"lastModified": f"{year}-01-01T00:00:00.000Z"}]}


def day_one_export(text, year):
    entry = {"uuid": "A", "text": text, "creationDate": "2020-01-01T00:00:00Z"}
    return {"entries": [entry | {"modifiedDate": f"{year}-01-01T00:00:00Z"}]}


@pytest.mark.parametrize("export", [keep_export, simplenote_export, day_one_export])
def test_an_older_export_does_not_take_back_a_newer_one(run, file, tmp_path, export):
    def take(text, year):
        return run("import", write(tmp_path / str(year), {"a.json": export(text, year)}))

    take("code 2222", 2022)
    assert "a newer version was imported before" in take("code 1111", 2021)
    assert [text[-4:] for text in texts(file)] == ["2222"]
    take("code 3333", 2023)
    assert [text[-4:] for text in texts(file)] == ["3333"]


def test_two_vaults_keep_their_own_notes_of_one_day(run, file, tmp_path):
    for name in ("home", "work"):
        run("import", write(tmp_path / name, {"2023-03-14.md": f"## Done\n- {name}\n## Next"}))
    assert [text.split("\n")[::2] for text in texts(file)] == [
        ["# 2023-03-14", "- home"],
        ["# 2023-03-14 (2)", "- work"],
    ]


def test_a_note_that_moved_and_changed_is_known_by_a_line_and_loses_none(run, file, tmp_path):
    run("import", write(tmp_path / "old", {"2023-03-14.md": "Fired the kiln\nat 900"}))
    report = run("import", write(tmp_path / "new", {"2023-03-14.md": "Fired the kiln\nat 950"}))
    assert texts(file) == ["# 2023-03-14\nFired the kiln\nat 950\nat 900"]
    assert "Check 2023-03-14.md: its earlier text is not known" in report


def test_a_note_with_no_line_in_common_is_another_however_alike(run, file, tmp_path):
    for name, text in (("old", "Fired the kiln today"), ("new", "Fired the small kiln today")):
        report = run("import", write(tmp_path / name, {"2023-03-14.md": text}))
    assert '"2023-03-14 (2)"' in report
    assert len(texts(file)) == 2


def test_a_title_and_the_very_minute_are_enough(run, file, tmp_path):
    for name in ("old", "new"):
        run("import", write(tmp_path / name, {"202303141015 Kiln.md": name}))
    assert texts(file) == ["# 202303141015 Kiln\nnew\nold"]


def test_a_line_that_several_namesakes_have_tells_nothing(run, file, tmp_path):
    run("import", write(tmp_path / "a", {"1/index.md": "one\nfooter", "2/index.md": "two\nfooter"}))
    assert run("import", write(tmp_path / "b", {"index.md": "three\nfooter"}), "--json")["added"]


def test_a_line_removed_here_stays_out_only_of_its_own_place(run, file, tmp_path):
    trip = "2020-01-01 09:00  # Trip\n  Ann:\n  - [ ] hat\n  - [ ] passport\n  Bob:\n  - [ ] map\n"
    file.write_text(trip)
    write_note("Trip", "Ann:\n- [ ] hat\nBob:\n- [ ] map")
    run("import", write(tmp_path, {COPY: trip + "  - [ ] passport\n"}) / COPY)
    assert texts(file) == ["# Trip\nAnn:\n- [ ] hat\nBob:\n- [ ] map\n- [ ] passport"]


def test_a_repeat_that_was_ticked_in_a_copy_moves_on_and_never_back(run, file, tmp_path):
    chores = "2020-01-01 09:00  # Do\n  - [ ] bins {} every week\n  - [ ] rent {} every month\n"
    file.write_text(chores.format("2020-01-06", "2020-02-01"))
    run("import", write(tmp_path, {COPY: chores.format("2020-01-13", "2020-01-01")}) / COPY)
    assert file.read_text() == chores.format("2020-01-13", "2020-02-01")


def test_an_archived_checklist_is_found_but_has_no_open_todos(run, tmp_path):
    items = [{"text": "tent 2027-01-05", "isChecked": False}]
    note = {"title": "Camp", "listContent": items, "isArchived": True, "isTrashed": False}
    run("import", write(tmp_path / "keep", {"Camp.json": note}))
    assert run("todos", "--json") == []
    assert "tent" not in run("agenda", "--since", "2027", "--until", "2027")
    assert "tent" in run("search", "tent")


def test_two_files_of_one_name_in_an_archive_both_come_once(run, file, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive, pytest.warns(match="Duplicate"):
        archive.writestr("d.md", "one")
        archive.writestr("d.md", "two")
    run("import", tmp_path / "a.zip")
    assert texts(file) == ["# d\none", "# d (2)\ntwo"]
    assert run("import", tmp_path / "a.zip", "--json")["change"] is None
