"""Counts the confirmed writes lost, and the notes damaged, by crowding, kills and a full disk.

    uv run benchmarks/faults.py [--quick] [crowd] [steps] [kills] [full]

Exits with 1 unless both counts are zero. `full` mounts a small disk, so on Linux run it under
`unshare --map-root-user --mount`.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from harness import own_notebook

from claude_notebook.actions import adds, moves, saves, ticks, undo
from claude_notebook.actions.notes import recent
from claude_notebook.disk import disk
from claude_notebook.errors import NotebookError
from claude_notebook.storage import database, transaction
from claude_notebook.storage.notebooks import TERMINAL, Notebook
from claude_notebook.text import format
from claude_notebook.text.dates import Filter
from claude_notebook.transfer import importer

PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
# Seconds between outside edits, at most. A write starts over if the file changes under it.
PAUSE = 0.03 if sys.platform == "linux" else 1.0
START = ["MY LIST", "# First\n- [ ] one\n- four", "# Middle\ntwo", "# Last\n- three"]
BIG = "\n".join(["a large note"] * 70_000)
LOGGED = f"# Done {date.today().year}\n{date.today()}  one · [[First]]"
KILLED_IN = {module.__file__ for module in (database, disk, transaction)}


def import_one(notebook):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "other.txt")
        source.write_bytes(b"2019-01-01  old\n")
        importer.import_notes(notebook, source, False, lambda *_: None)


def with_note(texts, new, above):
    """The texts, with a new one above the first that starts so."""
    at = next(index for index, text in enumerate(texts) if text.startswith(above))
    return [*texts[:at], new, *texts[at:]]


# Each write path, with the notes that it should leave, given those before it
WRITES = {
    "add": (lambda notebook: adds.add(notebook, BIG), lambda was: [*was, BIG]),
    "add to the last note": (
        lambda notebook: adds.add(notebook, "- more", "Last", as_is=True),
        lambda was: [text.replace("- three", "- three\n- more") for text in was],
    ),
    "add on an earlier day": (
        lambda notebook: adds.add(notebook, "earlier", date="2021-01-01"),
        lambda was: with_note(was, "earlier", "# Last"),
    ),
    "write": (
        lambda notebook: saves.write(notebook, "Middle", "dos"),
        lambda was: [text.replace("\ntwo", "\ndos") for text in was],
    ),
    "edit": (
        lambda notebook: saves.edit(notebook, "# First", "# First\nuno", "First"),
        lambda was: [text.replace("# First", "# First\nuno") for text in was],
    ),
    "tick": (
        lambda notebook: ticks.tick(notebook, ["one"]),
        lambda was: [*(text.replace("[ ]", "[x]") for text in was), LOGGED],
    ),
    "move": (
        lambda notebook: moves.move(notebook, ["four"], "", "", "Elsewhere"),
        lambda was: [*(text.replace("\n- four", "") for text in was), "# Elsewhere\n- four"],
    ),
    "delete": (
        lambda notebook: saves.delete(notebook, "Middle"),
        lambda was: [text for text in was if not text.startswith("# Middle")],
    ),
    "import": (import_one, lambda was: with_note(was, "old", "# First")),
}
PATHS = WRITES | {"undo": (undo.undo, lambda was: was[:-1])}


def texts(path):
    return [note.text for note in format.parse(path.read_bytes())]


@contextmanager
def started(folder=None):
    """A notebook that holds START, its last note saved through the product."""
    with own_notebook(folder) as notebook:
        dated = (format.compose("2020-01-01 09:00", text, b"\n") for text in START[1:-1])
        notebook.path.write_bytes(b"MY LIST\n" + b"".join(dated))
        adds.add(notebook, START[-1])
        notebook.close()  # A connection must not cross a fork.
        yield notebook


def judge(notebook, allowed, counts):
    """After one more call, the file must hold one of the allowed lists of notes, and be alone."""
    listed = [note.text for note in reversed(recent(notebook, 10**6, Filter()).notes)]
    found = texts(notebook.path)
    counts["trials"] += 1
    if found not in allowed or listed != found:
        counts["lost"] += len(set(allowed[0]).intersection(*allowed) - set(found))
        counts["damaged"] += max(len(set(found).difference(*allowed)), 1)
    counts["stray files"] += disk.temporary(notebook.path).exists()
    counts["false notices"] += len(notebook.take_notices().losses)


def die_at(step, name, path):
    """Make a write, and stop dead at its `step`th line that touches the disk or the history."""
    lines = itertools.count()

    def trace(frame, event, _):
        if frame.f_code.co_filename not in KILLED_IN:
            return None
        if event == "line" and next(lines) == step:
            if frame.f_code is disk.append.__code__ and frame.f_locals.get("done") == 0:
                data = frame.f_locals["data"]  # A kill can also land inside the write itself.
                frame.f_locals["file"].write(data[: len(data) // 2])
            os._exit(9)
        return trace

    sys.settrace(trace)
    PATHS[name][0](Notebook(path, TERMINAL))


def steps(quick):
    counts = Counter()
    stride = (7 if sys.platform == "linux" else 17) if quick else 1
    for number, (name, (_, after)) in enumerate(PATHS.items()):
        left_by_kills = []
        for step in itertools.count(number % stride, stride):
            with started() as notebook:
                child = PROCESSES.Process(target=die_at, args=(step, name, notebook.path))
                child.start()
                child.join()
                assert child.exitcode in (0, 9)
                judge(notebook, [after(START)] + [START] * bool(child.exitcode), counts)
                if not child.exitcode:
                    break
                left_by_kills.append(texts(notebook.path))
        # Otherwise the kills have missed the code that writes, and would prove nothing.
        assert START in left_by_kills, f"{name} was never killed before it reached the file"
        assert after(START) in left_by_kills, f"{name} was never killed after it reached the file"
    return counts


def plan(seed):
    """Every kind of write in a random order, each followed by the notes that it should leave."""
    names = random.Random(seed).sample(list(WRITES), len(WRITES))
    names.remove("delete")
    names.insert(names.index("write") + 1, "delete")
    states = list(
        itertools.accumulate(names, lambda was, name: WRITES[name][1](was), initial=START)
    )
    return names + ["undo"] * len(names), states + states[-2::-1]


def work_through(seed, path, confirmed):
    notebook = Notebook(path, TERMINAL)
    for name in plan(seed)[0]:
        confirmed.value += 1  # It starts at -1, so this also tells that the work has begun.
        PATHS[name][0](notebook)
    confirmed.value += 1
    time.sleep(60)


def kills(quick):
    counts, rng = Counter(), random.Random(1)
    for seed in range(12 if quick else 500):
        with started() as notebook:
            names, states = plan(seed)
            confirmed, during = PROCESSES.RawValue("i", -1), rng.randrange(len(names))
            child = PROCESSES.Process(target=work_through, args=(seed, notebook.path, confirmed))
            child.start()
            while confirmed.value < during and child.is_alive():
                time.sleep(0.0002)
            time.sleep(rng.random() ** 3 * 0.15)
            assert child.is_alive()
            child.kill()
            child.join()
            judge(notebook, states[confirmed.value : confirmed.value + 2], counts)
    return counts


def full(quick):
    """The notebook on a small disk, with its history there too or elsewhere."""
    counts, rng = Counter(), random.Random(1)
    for seed in range(6 if quick else 200):
        with small_disk() as folder, started(folder) as notebook:
            if seed % 2:
                notebook.close()
                os.environ["HOME"] = str(folder.with_name("elsewhere"))
                notebook = Notebook(notebook.path)
            state, room = START, rng.choice([0, 5_000, 100_000, 600_000, 4_000_000])
            with suppress(OSError), open(folder / "ballast", "wb", buffering=0) as ballast:
                while True:
                    ballast.write(bytes(1 << 16))
            os.truncate(folder / "ballast", os.path.getsize(folder / "ballast") - room)
            for name in plan(seed)[0][: len(WRITES)]:
                before = notebook.path.read_bytes()
                try:
                    WRITES[name][0](notebook)
                    state = WRITES[name][1](state)
                except NotebookError as error:
                    counts["refused"] += 1
                    counts["unclear errors"] += "disk is full" not in str(error)
                    counts["damaged"] += notebook.path.read_bytes() != before
                judge(notebook, [state], counts)
            os.unlink(folder / "ballast")
            adds.add(notebook, "room again")
            judge(notebook, [[*state, "room again"]], counts)
            notebook.close()
    assert counts["refused"]
    return counts


@contextmanager
def small_disk():
    with own_notebook() as notebook:
        folder = notebook.path.with_name("disk")
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], check=True)
        try:
            yield folder
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


def writer(number, path, rounds):
    """Returns the texts that must survive, and the number of confirmed writes."""
    notebook, rng = Notebook(path), random.Random(number)
    standing, confirmed = Counter(), 0
    for turn in range(rounds):
        title, word, last = f"w{number}t{rng.randrange(5)}", f"w{number}n{turn}", None
        with suppress(NotebookError):  # An unconfirmed write promises nothing.
            for write in [
                rng.choice(
                    [
                        lambda: adds.add(notebook, word),  # noqa: B023
                        lambda: adds.add(notebook, word, title, as_is=True),  # noqa: B023
                        lambda: saves.write(notebook, title, word),  # noqa: B023
                        lambda: saves.edit(notebook, title, f"{title}\n{word}", title),  # noqa: B023
                        lambda: saves.delete(notebook, title),  # noqa: B023
                    ]
                ),
                *[lambda: undo.undo(notebook, last.change).outcome] * (rng.random() < 0.2),  # noqa: B023
            ]:
                last = write()
                confirmed += 1
                standing.update(edit.new.text for edit in last.edits if edit.new)
                standing.subtract(edit.old.text for edit in last.edits if edit.old)
    return +standing, confirmed


def crowd(quick):
    """Eight writers, and a person who appends lines and saves whole copies, heeding no lock."""
    counts, rng = Counter(), random.Random(1)
    with own_notebook() as notebook, PROCESSES.Pool(8) as pool:
        notebook.path.write_bytes(b"")
        rounds = 40 if quick else 500
        jobs = pool.starmap_async(writer, [(n, notebook.path, rounds) for n in range(8)])
        typed = []
        # The person must stop at some point, or on a slow machine no write would get through.
        while not jobs.ready() and len(typed) < 2 * rounds:
            time.sleep(rng.random() * PAUSE)
            line, draft = f"typed{len(typed)}", notebook.path.with_name("draft")
            with suppress(PermissionError):  # Windows may refuse the person, too.
                if rng.random() < 0.7:
                    with notebook.path.open("ab") as file:
                        file.write(f"2001-01-01 {line}\n".encode())
                else:
                    draft.write_bytes(f"2001-01-01 {line}\n".encode() + notebook.path.read_bytes())
                    os.replace(draft, notebook.path)
                typed.append(line)
        standing = sum((texts for texts, _ in jobs.get()), Counter())
        counts["trials"] = sum(confirmed for _, confirmed in jobs.get())
        counts["outside edits"] = len(typed)

        with notebook.transaction() as tx:
            losses = (tx.history.edits(loss.number) for loss in tx.history.needing_notice(0))
            undoable = {edit.old.text for edits in losses for edit in edits if edit.old}
        found = set(texts(notebook.path))
        counts["overwritten by a stale save, and undoable"] = len(undoable & set(standing) - found)
        counts["lost"] = len(set(standing) - found - undoable)
        counts["outside edits overwritten"] = len(set(typed) - found - undoable)
        whole = re.compile(r"typed\d+|w\d+n\d+|# w(\d+)t\d(\nw\1n\d+)+")
        counts["damaged"] = sum(not whole.fullmatch(text) for text in found)
    return counts


if __name__ == "__main__":
    runs = {run.__name__: run for run in (crowd, steps, kills, full)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(runs))
    parser.add_argument("--quick", action="store_true")
    options, faults = parser.parse_args(), 0
    for name in options.names:
        counts = Counter(lost=0, damaged=0)
        counts.update(runs[name](options.quick))
        print(f"{name}: " + ", ".join(f"{what} {count:,}" for what, count in counts.items()))
        bad = ("lost", "damaged", "stray files", "false notices", "unclear errors")
        faults += sum(counts[what] for what in bad)
    sys.exit(bool(faults))
