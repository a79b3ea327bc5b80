"""Feeds mangled input to the parser, the search and the importers, and tries each limit.

    uv run benchmarks/fuzz.py [--quick] [parser] [queries] [imports] [limits]

Any failure raises. `limits` needs Linux, for its cap on memory.
"""

import argparse
import random
import sys
import time
import zipfile

from harness import SERVER, own_notebook, scratch_home

from claude_notebook.actions import adds, saves, undo
from claude_notebook.actions.replies import MAX_REPLY
from claude_notebook.errors import NotebookError
from claude_notebook.install.probe import Probe
from claude_notebook.search import searches
from claude_notebook.search.searches import search_reply
from claude_notebook.text import format
from claude_notebook.text.dates import Filter
from claude_notebook.text.note import END
from claude_notebook.transfer import importer

SAMPLES = {
    "notes.txt": "LIST\n2026-01-05 09:30  Müller #a\n  - [ ] 東京\n\n2026/1/6 9:30 PM # T\n- x\n",
    "journal.txt": "[05.01.2026 09:30] A day.\nIt rained @a.\n\n[26.01.2026 09:30:00 PM] # B\n",
    "old.journal": "2026-01-05 09:30 A day.\nIt rained.\n\n2026-01-06 09:30 # B\n",
    "todo.txt": "(A) 2026-01-02 call +a due:2026-01-09 rec:1w\nx 2026-01-05 done @b\n",
    "page.md": '---\ndate: "2026-01-05T10:00+01:00"\ntitle: >\n [a]\n---\n## May 3, 2025\na\n'
    "## 13.5.2025\n- TODO b\n  DEADLINE: <2026-01-09 Fri +1w>\n",
    "day.md": "---\nnotebook-day: 2026-01-05\n---\n## 09:30\na\n\n## Undated\nb\n",
    "titled.md": "---\ntags: [a]\nnotebook-date: 2026-01-05T09:30\n---\n# T\na\n",
    "memory.jsonl": '{"type":"entity","name":"A","entityType":"t","observations":["x\\ud800"]}\n'
    '{"type":"relation","from":"A","to":"B","relationType":"r"}\n',
    "keep.json": '{"title":"K","listContent":[{"text":"a","isChecked":true}],'
    '"labels":[{"name":"b c"}],"createdTimestampUsec":1643883300000000}',
    "simple.json": '{"activeNotes":[{"content":"S\\r\\na","creationDate":"2022-02-03T10:15Z"}]}',
    "one.json": '{"entries":[{"text":"a\\\\.","creationDate":"2022-02-03T10:15:00Z",'
    '"timeZone":"Asia/Tokyo","tags":["b"],"photos":[{"md5":"c"}]}]}',
}
QUERIES = 'when is C++ "due" on 31 March, 2026 or 2026-02-30 last week? Müller 東京 a@b.c #a ß ǆ İ'
SCRAPS = [
    b"\r",
    b"\n",
    b"\n\n",
    b" ",
    b"\t",
    b"\0",
    b"\xff",
    format.BOM,
    b"# ",
    b"- ",
    b"[",
    b'"',
    b"9",
]


def mangled(rng, text):
    data = bytearray(text.encode())
    for _ in range(rng.randint(0, 8)):
        at, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        scrap = rng.choice([rng.choice(SCRAPS), data[other : other + 25], rng.randbytes(1), b""])
        data[at : at + rng.choice([0, 0, 1, 9])] = scrap
    return bytes(data)


def contents(found):
    return [(note.date, note.text) for note in found]


def listed(notebook):
    """What the snapshot has, which must be the file byte for byte."""
    with notebook.reading() as tx:
        assert tx.snapshot.bytes_above(END + 1) == notebook.path.read_bytes()
        return tx.snapshot.between(0, END - 1)


def parser(rng, rounds):
    """Whatever is in the file, we list what a fresh parse finds, and a write disturbs no other."""
    # Each round removes and brings back the same notes, and reads all the history that they have.
    for _ in range(rounds // 100):
        parse_in_one_notebook(rng, 100)


def parse_in_one_notebook(rng, rounds):
    with own_notebook() as notebook:
        for _ in range(rounds):
            notebook.path.write_bytes(
                data := mangled(rng, SAMPLES["notes.txt"] * rng.choice([1, 1, 200]))
            )
            try:
                found = listed(notebook)
            except NotebookError as error:
                assert "UTF-16" in str(error), data
                continue
            expected = contents(format.parse(data))
            assert contents(found) == expected, data
            if found:
                saves.delete(notebook, id=found[at := rng.randrange(len(found))].id)
                assert (
                    contents(format.parse(notebook.path.read_bytes()))
                    == expected[:at] + expected[at + 1 :]
                ), data
                undo.undo(notebook)
            adds.add(notebook, "tea")
            assert contents(listed(notebook)) == contents(format.parse(notebook.path.read_bytes()))
            assert contents(format.parse(notebook.path.read_bytes()))[:-1] == expected, data


def queries(rng, rounds):
    with own_notebook() as notebook:
        notebook.path.write_bytes(
            b"".join(mangled(rng, "2026-03-31 " + QUERIES) + b"\n" for _ in range(99))
        )
        for _ in range(rounds):
            query = mangled(rng, QUERIES)[rng.randrange(60) :][: rng.randint(1, 90)].decode(
                errors="replace"
            )
            if query.strip():
                only = Filter.of(rng.choice(["", "2026"]), "", rng.choice(["", "", "a", query]))
                assert len(search_reply(notebook, query, "", 10, only)) <= MAX_REPLY, query
        # This raises if a query made us give up the index on disk.
        searches.index_words(notebook, lambda *_: None)


def imports(rng, rounds):
    """An import adds what it says and nothing the second time, as does that of a changed source.

    Undoing them leaves the notebook as it was.
    """

    def take_in(source):
        count = len(contents(format.parse(notebook.path.read_bytes())))
        try:
            result = importer.import_notes(notebook, source, False, lambda *_: None)
        except NotebookError as error:
            assert str(error).startswith("Cannot import"), source.read_bytes()
            return 0
        stored = contents(format.parse(notebook.path.read_bytes()))
        assert len(stored) == count + len(result.added), source.read_bytes()
        for outcome in result.added + result.updated:
            assert (outcome.date, outcome.text) in stored, source.read_bytes()
        again = importer.import_notes(notebook, source, False, lambda *_: None)
        assert not again.change, source.read_bytes()
        return result.change

    def mangled_source(name):
        data = mangled(rng, SAMPLES[name])
        source = notebook.path.with_name(name)
        source.write_bytes(data)
        if rng.random() > 0.2:
            return source
        with zipfile.ZipFile(source.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(source, name)
        packed = bytearray(source.with_suffix(".zip").read_bytes())
        packed[rng.randrange(len(packed))] = rng.randrange(256)
        source.with_suffix(".zip").write_bytes(packed)
        return source.with_suffix(".zip")

    with own_notebook() as notebook:
        notebook.path.write_bytes(SAMPLES["notes.txt"].encode())
        before = contents(format.parse(notebook.path.read_bytes()))
        made = 0
        for _ in range(rounds):
            name = rng.choice(list(SAMPLES))
            changes = [take_in(mangled_source(name)) for _ in range(2)]
            for change in filter(None, reversed(changes)):
                undo.undo(notebook, change)
                made += 1
            assert contents(format.parse(notebook.path.read_bytes())) == before, name
    assert made
    return f"{2 * rounds:,} inputs, of which {made:,} changed the notebook"


def limits(rng, rounds):
    """Each limit from both sides, in a server held to 3 GiB and each call to 45 seconds."""
    capped = "import os, resource as r, sys; r.setrlimit(r.RLIMIT_DATA, [3 << 30] * 2); "
    command = [sys.executable, "-c", capped + "os.execv(sys.argv[1], sys.argv[1:])", *SERVER]
    slowest = {"taken": 0, "refused": 0}
    with scratch_home() as home, Probe(command, home.variables) as server:
        server.start()

        def expect(outcome, tool, **arguments):
            began = time.monotonic()
            try:
                assert len(server.call(tool, **arguments)) <= MAX_REPLY and outcome == "taken"
            except NotebookError as error:
                assert outcome == "refused" and "limit" in str(error), str(error)[:300]
            slowest[outcome] = max(slowest[outcome], time.monotonic() - began)

        shapes = [
            "x",
            "a\n",
            "#a ",
            "東",
            "- [ ] a\n",
            "a.",
            "ü",
            " \n",
            "# ",
            "2020-01-01\n",
            "\t",
        ]
        for shape in shapes if rounds > 1000 else rng.sample(shapes, 1):
            text = "# T\nx" + (shape * 10**6)[: 10**6 - 6] + "z"
            expect("refused", "add_note", text=text + "z")
            expect("taken", "add_note", text=text)
            expect("refused", "add_note", text="z", title="T")
            expect("refused", "search_notes", query=text[:1001])
            expect("taken", "search_notes", query=text[:1000])
            expect("taken", "edit_note", title="T", old="# T", new="# t")
            expect("taken", "read_notes")
            expect("taken", "undo")
            expect("taken", "delete_note", title="T")
        expect("taken", "write_note", title="t" * 200, content="x")
        expect("refused", "write_note", title="t" * 201, content="x")
        if rounds > 1000:
            with home.file.open("ab") as file:
                line = b"2020-01-01 09:00  %09d " + b"filler " * 1000 + b"\n"
                file.writelines(line % n for n in range((2**29 - 20_000) // len(line % 0)))
            expect("taken", "add_note", text="x" * (2**29 - home.file.stat().st_size - 19))
            expect("refused", "add_note", text="x")
            expect("taken", "read_notes")
            with home.file.open("ab") as file:
                file.write(b"\n")
            expect("refused", "read_notes")
    assert max(slowest.values()) < 45
    return ", ".join(f"slowest {outcome} {seconds:.2f} s" for outcome, seconds in slowest.items())


if __name__ == "__main__":
    runs = {run.__name__: run for run in (parser, queries, imports, limits)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*", default=list(runs))
    arguments.add_argument("--quick", action="store_true")
    options = arguments.parse_args()
    for name in options.names:
        rounds = 100 if options.quick else 10_000
        print(f"{name}: passed, {runs[name](random.Random(1), rounds) or f'{rounds:,} inputs'}")
