"""Random runs of writes, undos, hand edits and restarts, against a plain list of texts."""

import random
from datetime import date

import pytest
from support import change, ids, restart, texts

from claude_notebook.actions.lists import last_number
from claude_notebook.actions.notes import recent
from claude_notebook.storage import comparison, labels
from claude_notebook.storage.notebooks import current
from claude_notebook.text import format
from claude_notebook.text.dates import Filter
from claude_notebook.text.note import END
from claude_notebook.text.titles import title_of
from notebook import add_note, delete_note, edit_note, read_notes, undo, write_note

STARTS = [b"", b"MY LIST", b"top\r\n\r\n2020-01-01 a #x\r\nloose\r\n\r\n- item\r\n2020-01-02 b\r\n"]


def listed(only=None):
    return recent(current(), 10_000, only or Filter()).notes[::-1]


def write(rng, model, word):
    """Make one random change through the tools. Returns the model as it should then be."""
    after = list(model)
    title = rng.choice("ABC")
    titled = [n for n, text in enumerate(model) if text.split("\n")[0] == f"# {title}"]
    at = rng.randrange(len(model)) if model else None
    kind = rng.choice(["add", "add", "append", "write", "edit", "delete"]) if model else "add"
    if kind == "add":
        after.append(rng.choice([word, "twin", f"{word} #x\n\n- [ ] more"]))
        add_note(after[-1])
    elif kind in ("append", "write"):
        add_note(word, title, as_is=True) if kind == "append" else write_note(title, word)
        kept = model[titled[0]] if titled and kind == "append" else f"# {title}"
        after[slice(titled[0], titled[0] + 1) if titled else slice(len(after), None)] = [
            f"{kept}\n{word}"
        ]
    elif kind == "edit":
        after[at] += f"\n{word}"
        edit_note(model[at], after[at], id=listed()[at].id)
    else:
        delete_note(id=listed()[at].id)
        del after[at]
    return after


def edit_by_hand(rng, file, word):
    lines = file.read_bytes().splitlines(keepends=True)
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(lines))
        typed = [f"2021-03-04 {word}\n", f"{word}\n", f"  {word} #x\n", "\n", ""]
        lines[at : at + rng.randint(0, 2)] = [rng.choice(typed).encode()]
    file.write_bytes(b"".join(lines))


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(n, marks=pytest.mark.long) for n in range(3, 12))]
)
def test_random_runs_agree_with_a_simple_model(file, monkeypatch, seed):
    monkeypatch.setattr(comparison, "LONG_RUN", 5)
    monkeypatch.setattr(comparison, "SHORT_RUN", 2)
    rng = random.Random(seed)
    file.write_bytes(STARTS[seed % 3])
    model, earlier = [note.text for note in listed()], []
    for step in range(100):
        roll = rng.random()
        if roll < 0.6:
            before, model = model, write(rng, model, f"w{step}")
            earlier.append((last_number(current()), before))
        elif roll < 0.8 and earlier:
            number, model = earlier.pop()
            undo(number)
        elif roll < 0.87 and len(model) > 1:
            before = file.read_bytes()
            file.write_bytes(
                b"".join(n.raw for n in format.parse(before) if n.date and roll < 0.84)
            )
            if (reply := read_notes()).startswith("Notice"):
                undo(change(reply))
        elif roll < 0.95:
            edit_by_hand(rng, file, f"h{step}")
            model, earlier = texts(file), []
            if len(titles := [t for t in map(title_of, model) if t]) != len(set(titles)):
                return
        else:
            restart()
        on_disk = list(format.parse(file.read_bytes()))
        assert [note.text for note in on_disk] == model
        assert [(n.date, n.text, n.day) for n in listed()] == [
            (n.date, n.text, n.day) for n in on_disk
        ]
        with current().snapshot() as seen:
            assert seen.bytes_above(END + 1) == file.read_bytes()
            expected = list(map(labels.labels_of, seen.between(0, END)))
        with current().transaction() as tx:
            stored = [set(tx.db.rows(f"SELECT * FROM {table}")) for table in ("labels", "lines")]
        assert stored[0] == {row for each in expected for row in each.of_the_note}
        assert stored[1] == {row for each in expected for row in each.lines}
        only = Filter.of(since="2021", tag="x")
        admitted = [n.text for n in on_disk if only.admits_day(n.day) and "x" in n.tags]
        found = listed(only)
        assert [note.text for note in found[: len(admitted)]] == admitted
        for note in found[len(admitted) :]:  # Typed with no date, it counts for the day it came.
            assert (note.date, note.day, note.tags) == ("", str(date.today()), {"x"})
        assert len(set(ids(read_notes(last=500)))) == len(model)
