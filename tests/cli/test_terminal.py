import os
import subprocess
import sys

import pytest
from support import ROOT, TERMINAL, ids, many, posix_only, texts

from claude_notebook import __version__
from claude_notebook.storage.notebooks import current
from notebook import add_note, delete_note, edit_note, search_notes, write_note

HOSTILE = "[bold red]x[/] \x1b]0;title\x07\x1b[2J \x9b1m \u202eend"


def test_a_note_goes_in_as_words_or_on_standard_input(run, file):
    run("add", "buy", "milk", "*", "%PATH%", "~")
    run("add", "- [ ] post it", "--title", "Jobs")
    run("add", typed="\ufeffcafé\r\n☃\r\n".encode())
    assert texts(file) == ["buy milk * %PATH% ~", "# Jobs\n- [ ] post it", "café\n☃"]


def test_bad_input_is_one_line_and_saves_nothing(run, file):
    assert "no option --titel" in run("add", "x", "--titel", "T", status=2)
    assert "UTF-8" in run("add", typed=b"caf\xe9", status=1)
    assert "empty" in run("add", status=1)
    assert "limit" in run("add", typed=b"x" * 3_000_000, status=1)
    assert not file.exists()


def test_json_output_is_exact_and_unbounded(run):
    long = "# Plan\n- [ ] pack #trip\n" + "x" * 30_000 + HOSTILE
    saved = run("add", long, "--json")
    note = {key: saved[key] for key in ("id", "date", "title", "tags", "text")}
    assert (note["text"], note["title"], note["tags"]) == (long, "Plan", ["trip"])
    assert run("list", "--tag", "trip", "--json") == [note]
    assert run("show", "plan", "--json") == run("show", note["id"], "--json") == note
    assert run("search", "pack", "--json")[0]["id"] == note["id"]
    assert run("todos", "--json") == [{"id": note["id"], "text": "pack #trip"}]
    assert run("undo", "--json")["undid"] == saved["change"]
    assert [c["undone_by"] for c in run("changes", "--json")] == [None, 2]
    assert run("list", "--json") == run("search", "pack", "--json") == []


def test_a_title_that_looks_like_an_id_is_still_a_title(run):
    write_note("shopping", "milk")
    assert "milk" in run("show", "shopping")


def test_markup_and_escape_codes_are_shown_and_never_obeyed(run):
    outputs = [run("add", "- [ ] " + HOSTILE)]
    outputs += [run(*c.split()) for c in ("list", "show", "search red", "todos", "changes", "undo")]
    for output in outputs:
        assert "[bold red]x[/] \\x1b]0;title\\x07" in output
        assert not set(output) & set("\x1b\x07\x9b\u202e")


@posix_only
def test_a_terminal_gets_colour_but_not_from_the_note():
    import pty

    add_note(HOSTILE)
    ours, theirs = pty.openpty()
    variables = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run([*TERMINAL, "list"], stdout=theirs, env=variables, check=True)
    output = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert "\x1b[36m[" in output and "[bold red]x[/]" in output and "\x1b[2J" not in output


def test_a_loss_is_reported_with_the_command_that_undoes_it(run, file):
    run("add", "call search_notes")
    file.write_bytes(b"")
    assert '"call search_notes". If that was not meant, `claude-notebook undo 2`' in run("list")
    run("undo", 2)
    assert texts(file) == ["call search_notes"]


@pytest.mark.parametrize(
    "command", ["add ☃", "list", "show", "search x", "todos", "changes", "undo"]
)
def test_no_everyday_command_imports_the_sdk(command):
    add_note("x")
    profiled = [sys.executable, "-X", "importtime", *TERMINAL[1:], *command.split()]
    done = subprocess.run(profiled, capture_output=True, cwd=ROOT, encoding="utf-8", check=True)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in modules and not modules & {"mcp", "rich", "typer"}


def test_index_brings_everything_onto_disk(run, file):
    file.write_bytes(many(300))
    assert "Indexed 300 notes by words." in run("index")
    assert list(current().folder.index.glob("words-*.db"))


def test_purge_leaves_no_removed_text_while_a_server_runs(run, launch, file, home):
    write_note("Zq8ztitle", "- [ ] zq8ztodo #zq8ztag " + "zq8zlong " * 3000)
    write_note("Kept", "zq8zedited stays")
    add_note("zq8zbyhand")
    server = launch()
    assert ids(server.call("search_notes", query="zq8ztodo"))
    run("index")
    delete_note(title="Zq8ztitle")
    edit_note("zq8zedited", "this", title="Kept")
    file.write_bytes(file.read_bytes().replace(b"zq8zbyhand", b"other"))

    def holding_it():
        files = (p for p in home.rglob("*") if p.is_file() and not p.name.endswith("-shm"))
        return [p.name for p in files if b"zq8z" in p.read_bytes().lower()]

    assert "Abort" in run("purge", typed=b"n\n", status=1) and holding_it()
    assert "Nothing was erased" in run("purge", "--yes", status=1)  # The hand edit is reported.
    run("purge", "--yes")
    assert not holding_it()
    assert texts(file) == ["# Kept\nthis stays", "other"]
    assert ids(server.call("search_notes", query="stays")) == ids(search_notes("stays")) != []
    assert "nothing left to undo" in run("undo", status=1)


def test_the_terminal_lists_ticks_and_deletes(run, file):
    run("add", "- [ ] milk #shop\n- [ ] rent 2020-01-01", "--title", "Jobs", "--date", "2020-01-01")
    run("add", "Dentist 2999-01-05")
    agenda = run("agenda", "--until", "2999", "--json")
    assert [todo["due"] for todo in agenda["overdue"]] == ["2020-01-01"]
    assert [line["day"] for line in agenda["days"]] == ["2999-01-05"]
    assert [row["title"] for row in run("titles", "--json")] == ["Jobs"]
    assert run("tags", "--json") == [{"tag": "shop", "count": 1}]
    done = run("done", "milk", "figs", "--json")
    assert "[x] milk" in done["notes"][0]["text"] and "figs" in done["left"][0]
    assert "Reopened 1 todo" in run("done", "--reopen", "milk")
    assert run("delete", "jobs", "--json")["title"] == "Jobs"
    assert "title or its id" in run("delete", status=1)
    assert texts(file) == ["Dentist 2999-01-05"]


def test_a_period_shows_a_log_s_entries(run):
    run("add", "2020-01-01 a\n2020-02-02 b", "--title", "Log")
    assert run("show", "log", "--since", "2020-02").endswith("# Log\n2020-02-02 b\n")
    (log,) = run("list", "--until", "2020-01", "--json")
    assert log["entries"] == [{"date": "2020-01-01", "text": "2020-01-01 a"}]


def test_help_and_the_version_save_nothing(run, file):
    assert "--title" in run("add", "-h") and "agenda" in run()
    assert run("--version") == f"claude-notebook {__version__}\n"
    run("list", "--nothing", status=2)
    assert not file.exists()
    run("add", "-h is for help"), run("add", "--", "--force"), run("add", "-5", "degrees")
    assert texts(file) == ["-h is for help", "--force", "-5 degrees"]


@pytest.mark.parametrize(
    ("meanwhile", "expected"),
    [("add_note('- jam', 'L')", "- oat milk\n- jam"), ("edit_note('milk', 'tea', 'L')", "- tea")],
)
def test_edit_merges_with_what_changed_meanwhile(run, file, home, monkeypatch, meanwhile, expected):
    write_note("L", "- milk")
    editor = home / "my editor.py"
    editor.write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from notebook import *; {meanwhile}\n"
        "open(sys.argv[1], 'wb').write(b'\\xef\\xbb\\xbf# L\\r\\n- oat milk\\r\\n'"
        f".replace(b'oat milk', {b'soy' if 'tea' in meanwhile else b'oat milk'}))"
    )
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{editor}"')
    output = run("edit", "L", status=int("tea" in meanwhile))
    assert texts(file) == [f"# L\n{expected}"]
    drafts = list((home / ".claude-notebook").glob("draft-*"))
    assert [str(draft) in output and b"soy" in draft.read_bytes() for draft in drafts] == [True] * (
        "tea" in meanwhile
    )


@pytest.mark.parametrize("mum", ["", "\n- [x] call mum"])
def test_the_words_of_one_todo_never_tick_others_one_by_one(run, file, mum):
    run("add", text := f"- [ ] call dentist\n- [ ] present for mum{mum}")
    assert '"call mum"' in run("done", "call", "mum", status=1)
    assert texts(file) == [text]


@pytest.mark.parametrize("words", [["add", "--titel", "T", "x"], ["done", "--titel", "T"]])
def test_undo_after_a_wrong_option_changes_nothing(run, file, words):
    run("add", "keep me")
    run(*words, status=2)
    assert "changed nothing" in run("undo", status=1)
