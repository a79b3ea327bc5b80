"""A copy beside the notebook is told of once, and import_notes brings it in."""

import threading

import pytest
from support import change, link, many, refused, restart, texts

from claude_notebook.transfer import copies
from notebook import (
    add_note,
    delete_note,
    edit_note,
    import_notes,
    move_items,
    read_notes,
    search_notes,
    tick_todos,
    undo,
)

SHARED = "2020-01-01 09:00  # Shop\n  - [ ] tea\n"
ONLY_THERE = "2020-01-02 09:00  gate code 4471\n"


@pytest.mark.parametrize("mark", [" (conflicted copy)", "-Ann’s iMac", " (競合コピー)", " 2"])
def test_a_note_that_only_a_copy_has_is_told_of_once_and_brought_in_by_one_call(file, mark):
    file.write_text(SHARED)
    read_notes()
    copy = file.with_name(f"claude-notebook{mark}.txt")
    copy.write_text(SHARED.replace("tea", "tea\n  - [ ] jam") + ONLY_THERE)
    notice = search_notes("gate code").split("\n")[0]
    assert copy.name in notice and '"gate code 4471"), and lines for "Shop"' in notice
    restart()
    assert "Notice" not in read_notes()
    assert import_notes(str(copy)).startswith("Imported 1 note, and updated 1.")
    assert texts(file) == ["# Shop\n- [ ] tea\n- [ ] jam", "gate code 4471"]
    copy.write_text(copy.read_text() + "2020-01-03 more\n")
    assert "more" in read_notes().split("\n")[0]


def test_a_copy_in_plain_markdown_is_one_too(file):
    file.write_text("# Shop\n\n- tea\n")
    file.with_name("claude-notebook 2.txt").write_text("# Shop\n\n- tea\n- jam\n\n# Trip\n")
    assert "Notice" in read_notes()
    number = change(import_notes("claude-notebook 2.txt"))
    assert sorted(texts(file)) == ["# Shop\n\n- tea\n- jam", "# Trip"]
    undo(number)
    assert file.read_text() == "# Shop\n\n- tea\n"


def test_a_file_that_adds_nothing_or_shares_nothing_draws_no_notice(file, run):
    file.write_text(SHARED + "2020-01-02 # Gone\n")
    file.with_name("claude-notebook backup.txt").write_text(file.read_text())
    delete_note("Gone")
    (work := file.with_name("claude-notebook-work.txt")).write_text(ONLY_THERE)
    file.with_name("claude-notebook.old.txt").write_bytes(SHARED.encode("utf-16"))
    restart()
    assert "Notice" not in add_note("tea") + run("list")
    with refused("No folder is granted"):
        import_notes(str(work))


def test_a_large_copy_is_read_in_the_background(file, monkeypatch):
    monkeypatch.setattr(copies, "LARGE", 1000)
    file.write_bytes(many(2000))
    file.with_name("claude-notebook (1).txt").write_bytes(many(2000) + ONLY_THERE.encode())
    running = set(threading.enumerate())
    replies = read_notes()
    for thread in set(threading.enumerate()) - running:
        thread.join()
    assert (replies + read_notes()).count('1 note (first "gate code 4471")') == 1


def test_the_terminal_is_told_too(file, run):
    file.write_text(SHARED)
    file.with_name("claude-notebook-iMac.txt").write_text(SHARED + ONLY_THERE)
    assert "`claude-notebook import " in run("list") and "Notice" not in run("list")


def test_anything_else_comes_only_from_a_granted_folder(file, home, monkeypatch):
    (granted := home / "granted").mkdir()
    (granted / "Kiln.md").write_text("cone 6")
    (granted / ".mcp.json").write_text('{"title": "keys", "isTrashed": false}')
    (granted / "claude_desktop_config.json").write_text('{"title": "keys", "isTrashed": false}')
    (secret := home / "secret.md").write_text(SHARED + "private")
    file.write_text(SHARED)
    monkeypatch.setenv("NOTEBOOK_FOLDERS", str(granted))
    for path, error in [
        (secret, "outside the granted"),
        (granted / ".." / "secret.md", "outside the granted"),
        (granted / ".mcp.json", "app's config"),
        (granted / "none.md", "Cannot import"),
        ("", "empty"),
    ]:
        with refused(error):
            import_notes(str(path))
    link(granted / "Link.md", secret), link(file.with_name("claude-notebook 2.txt"), secret)
    with refused("outside the granted"):
        import_notes(str(file.with_name("claude-notebook 2.txt")))
    assert "Skipped Link.md: not among" in import_notes(str(granted))
    assert texts(file)[1:] == ["# Kiln\ncone 6"]


def test_two_wordings_that_an_import_keeps_are_both_named(file):
    file.write_text("2020-01-01 09:00  # Meds\n  dose 5 ml\n2020-01-01 09:05  Vet 2040-01-12\n")
    copy = file.with_name("claude-notebook 2.txt")
    copy.write_text(file.read_text().replace("5 ml", "10 ml").replace("01-12", "01-19"))
    reply = import_notes(copy.name)
    assert '"dose 10 ml" is now beside "dose 5 ml"' in reply and '"Meds"' in reply
    assert '"Vet 2040-01-19" is now beside "Vet 2040-01-12"' in reply


def test_a_line_with_no_exact_place_goes_to_the_end_just_once(file):
    shared = "2020-01-01 09:00  # Jobs\n  Al:\n  - a\n{}  Bo:\n  - b\n  Al:\n  - c\n  Cy:\n"
    file.write_text(shared.format(""))
    file.with_name("claude-notebook 2.txt").write_text(shared.format("  - x\n"))
    assert "at the note's end" in import_notes("claude-notebook 2.txt")
    assert import_notes("claude-notebook 2.txt").startswith("Imported 0 notes.")
    assert texts(file) == ["# Jobs\nAl:\n- a\nBo:\n- b\nAl:\n- c\nCy:\n- x"]


def copy_with(file, text):
    file.with_name("claude-notebook 2.txt").write_text(text, "utf-8")
    return read_notes().split("\n")[0]


@pytest.mark.parametrize("how", ["retitled", "retitled by hand", "merged", "deleted"])
def test_a_copy_s_new_line_goes_to_what_its_note_has_become(file, how):
    text = f"{SHARED}2020-01-02 09:00  # Trip\n  - [ ] map\n  - [ ] hat\n"
    file.write_text(text)
    edit_note("hat", "", "Trip")
    {
        "retitled": lambda: edit_note("# Trip", "# Oslo", "Trip"),
        "retitled by hand": lambda: file.write_text(file.read_text().replace("Trip", "Oslo")),
        "merged": lambda: move_items(["*"], "Trip", to="Shop"),
        "deleted": lambda: delete_note("Trip"),
    }[how]()
    read_notes()
    assert "Notice" not in copy_with(file, text)
    assert "Notice" in copy_with(file, text.replace("tea", "tea\n  - [ ] jam") + "  - [ ] visa\n")
    import_notes("claude-notebook 2.txt")
    shop = "# Shop\n- [ ] tea\n- [ ] jam"
    assert sorted("\n".join(texts(file)).split("\n")) == sorted(
        {
            "merged": f"{shop}\n- [ ] map\n- [ ] visa",
            "deleted": f"{shop}\n# Trip\n- [ ] visa",
        }.get(how, f"{shop}\n# Oslo\n- [ ] map\n- [ ] visa").split("\n")
    )
    assert "visa" in texts(file)[-1]
    assert import_notes("claude-notebook 2.txt").startswith("Imported 0 notes.")


def test_two_notes_of_a_copy_that_were_merged_here_count_as_one_update(file, run):
    text = f"{SHARED}2020-01-02 09:00  # Trip\n  - [ ] map\n"
    file.write_text(text)
    move_items(["*"], "Trip", to="Shop")
    copy = file.with_name("claude-notebook 2.txt")
    copy.write_text(text.replace("tea", "tea\n  - [ ] jam") + "  - [ ] visa\n")
    preview = run("import", copy, "--dry-run", "--json")
    assert "Imported 0 notes, and updated 1." in import_notes(copy.name)
    assert [note["text"] for note in preview["notes"]] == texts(file)


def test_a_todo_that_a_copy_has_beside_its_entry_is_wanted_again(file):
    file.write_text(SHARED)
    tick_todos(["tea"], "Shop", clear=True)
    assert "Notice" not in copy_with(file, SHARED)
    again = file.read_text("utf-8").replace("# Shop\n", "# Shop\n  - [ ] tea\n")
    assert 'lines for "Shop"' in copy_with(file, again)
    import_notes("claude-notebook 2.txt")
    assert texts(file) == ["# Shop\n- [ ] tea"]
    tick_todos(["tea"], "Shop", clear=True)
    assert "Notice" not in copy_with(file, again + "\n")


@pytest.mark.parametrize("ours", ["# Shopping\n- tea\n", "# Shopping\n"])
@pytest.mark.parametrize("theirs", ["# Shopping\n- toner\n", "# Shopping\n"])
def test_a_file_that_shares_only_a_title_is_no_copy(file, ours, theirs):
    file.write_text(ours)
    assert "Notice" not in copy_with(file, theirs + ONLY_THERE)
    with refused("No folder is granted"):
        import_notes("claude-notebook 2.txt")


@pytest.mark.parametrize(
    "move", [(["*"], "Trip", "", "Shop"), (["map"], "", "", "Shop"), (["map"], "", "2040-01-01")]
)
def test_a_copy_s_tick_arrives_though_its_todo_was_moved_here(file, move):
    text = f"{SHARED}2020-01-02 09:00  # Trip\n  - [ ] map\n  - [ ] hat\n"
    file.write_text(text)
    move_items(*move)
    assert "Notice" not in copy_with(file, text)
    assert "Notice" in copy_with(file, text.replace("[ ] map", "[x] map"))
    import_notes("claude-notebook 2.txt")
    assert file.read_text().count("- [x] map") == 1
    assert import_notes("claude-notebook 2.txt").startswith("Imported 0 notes.")
