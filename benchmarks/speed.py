"""Times every tool and command beside a bare SDK server, server-memory and version 0.3.0.

    uv run --extra semantic benchmarks/speed.py [--model Xenova/all-MiniLM-L6-v2] [--sizes N ...]
        [--script cyrillic|chinese] [--sentences FILE]

Needs Linux (for peak memory), npm and the git history. Prints Markdown; exits with 1 if a target
is missed.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import report
from generate import SCRIPTS, Writer, as_file
from harness import ROOT, SERVER, TERMINAL, model_folder, scratch_home

import notebook
from claude_notebook.install.probe import Probe, host_environment
from claude_notebook.text.titles import MAX_TITLE, title_of

BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
PEER = "@modelcontextprotocol/server-memory"
RELEASED = "3105279"  # 0.3.0
# A small parent, since a child's peak memory starts from its parent's.
PEAK_OF_CHILD = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(1000 * (time.perf_counter() - began), usage.ru_maxrss)
sys.exit(status != 0)
"""


class Version(NamedTuple):
    suffix: str  # of the names of its measurements
    server: list
    terminal: list


CURRENT = Version("", SERVER, TERMINAL)


def day(offset):
    return str(date.today() + timedelta(offset))


class Run:
    """The measurements at one size."""

    def __init__(self, size, home, writer):
        self.size, self.home = size, home
        self.times, self.peaks = defaultdict(list), {}
        self.writer = writer
        self.rng = self.writer.rng
        self.dated = list(self.writer.notes(size))
        titles = (title_of(text) for _, text in self.dated)
        self.titles = [title for title in titles if 0 < len(title) <= MAX_TITLE]
        self.data = as_file(self.dated)
        self.megabytes = len(self.data) / 1e6

    def timed(self, name, function, /, *arguments, **keywords):
        began = time.perf_counter()
        result = function(*arguments, **keywords)
        self.times[name].append(1000 * (time.perf_counter() - began))
        return result

    def peak(self, name, server):
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        self.peaks[name] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024

    def launched(self, command, **variables):
        server = Probe(command, self.home.variables | variables)
        server.start()
        return server

    def question(self):
        return self.writer.question(self.rng.choice(self.dated)[1])

    def start_afresh(self):
        """The notebook as it was generated, and as no server has seen it."""
        shutil.rmtree(self.home.folder / ".claude-notebook", ignore_errors=True)
        self.home.file.write_bytes(self.data)
        os.sync()

    def beside_the_release(self, released):
        other = self.home.folder / "other.txt"
        other.write_bytes(as_file(Writer(-1).notes(1000)))
        for _ in range(3):  # In turns, so that noise falls on both.
            for version in (CURRENT, released):
                self.start_afresh()
                with self.launched(version.server) as server:
                    suffix = version.suffix
                    self.timed(f"reading in a new file{suffix}", server.call, "add_note", text="a")
                    self.timed(f"indexing it{suffix}", server.call, "search_notes", query="first")
                    self.peak(f"first search{suffix}", server)
                    self.ticks_beside_a_long_log(server, version)
                    self.long_notes(server, suffix)
                for arguments in [
                    ("add", "a note from the terminal"),
                    ("show", self.titles[0]),
                    ("search", self.question()),
                    *zip(["list", "todos", "agenda", "titles", "tags", "changes", "undo"]),
                ]:
                    self.command(*arguments, repeat=2, version=version)
                name = "import (1,000 notes)"
                self.command("import", str(other), name=name, repeat=1, version=version)

    def first_calls(self):
        self.start_afresh()
        with self.launched(SERVER) as server:
            time.sleep(10)
            self.timed("first search, 10 s later", server.call, "search_notes", query="first")

    def launches(self, model):
        kinds = {"launch": (SERVER, ""), "bare launch": (BARE, "")}
        kinds |= {"launch with a model": (SERVER, model)} if model else {}
        for _ in range(15):  # In turns, so that noise falls on all alike.
            for name, (command, model) in kinds.items():
                with self.timed(name, self.launched, command, NOTEBOOK_MODEL=model):
                    pass

    def tools(self):
        with self.launched(SERVER) as server, self.launched(BARE) as bare:
            for _ in range(300):  # In turns, so that noise falls on all alike.
                self.reads_and_adds(server, bare)
            for _ in range(100 if self.size < 500_000 else 20):
                self.rewrites(server)
            for _ in range(10):
                self.hand_edit(server)
            self.peak("server", server)
            self.peak("bare server", bare)

    def reads_and_adds(self, server, bare):
        def call(tool, kind="", **arguments):
            return self.timed(f"{tool} {kind}".strip(), server.call, tool, **arguments)

        text, month = self.writer.sentence(), self.rng.choice(self.dated)[0][:7]
        for _ in range(2):  # The second call finds the server warm, as ours do.
            self.timed("empty call", bare.call, "empty")
        self.timed("bare append", bare.call, "append", text=text)
        call("current_time")
        call("add_note", text=text)
        call("search_notes", "(question, after a save)", query=self.question())
        call("search_notes", "(question)", query=self.question())
        also = " ".join(self.writer.words(8))
        self.timed(
            "search with also", server.call, "search_notes", query=self.question(), also=also
        )
        call("search_notes", "(keywords)", query=" ".join(self.writer.words(2)))
        call("search_notes", "(typo)", query=self.writer.typo())
        call(
            "search_notes", "(filtered)", query=self.question(), since=month, tag=self.writer.tag()
        )
        found = call("read_notes")
        call("read_note", "(title)", title=self.rng.choice(self.titles))
        call("read_note", "(id)", id=re.search(r"^\[(\w+)\]", found, re.MULTILINE)[1])
        call("read_notes", "(month)", since=month, until=month)
        call("read_notes", "(tag)", tag=self.writer.tag())
        for show in ("todos", "agenda", "titles", "tags", "changes"):
            call("browse_notes", f"({show})", show=show)
        self.timed("overview", server.call, "browse_notes")

    def rewrites(self, server):
        title = self.rng.choice(self.titles)
        for tool, arguments in [
            ("write_note", {"title": title, "content": self.writer.sentence() + " zzz"}),
            ("edit_note", {"title": title, "old": "zzz", "new": "longer"}),
            ("delete_note", {"title": title}),
            ("undo", {}),
        ]:
            self.timed(tool, server.call, tool, **arguments)

    def ticks_beside_a_long_log(self, server, version):
        """The release before kept no log of what was done, so there an entry is a second call."""
        log, new_year = f"Done {date.today().year}", date.today().replace(month=1, day=1)
        entries = (f"{new_year}  {self.writer.sentence(4)} · [[Chores]]" for _ in range(5000))
        todos = [f"{self.writer.sentence(3)} no{n}" for n in range(15)]
        server.call("write_note", title="Chores", content="\n".join(f"- [ ] {t}" for t in todos))
        server.call("write_note", title=log, content="\n".join(entries))
        server.call("add_note", text="so that neither is the last note")

        def tick_and_log(todo):
            server.call("tick_todos", items=[todo])
            server.call("add_note", text=f"{todo} · [[Chores]]", title=log)

        for todo in todos:
            if version is CURRENT:
                self.timed("a tick, beside 5,000 done", server.call, "tick_todos", items=[todo])
                self.timed("a list, beside 5,000 done", server.call, "read_note", title="Chores")
            else:
                name = f"a tick and an entry, beside 5,000 done{version.suffix}"
                self.timed(name, tick_and_log, todo)
        server.call("delete_note", title=log)

    def long_notes(self, server, suffix):
        """A log of 10,000 entries and a list of 2,000 todos, some overdue, among the others."""

        def call(tool, kind, **arguments):
            return self.timed(f"{tool} ({kind}){suffix}", server.call, tool, **arguments)

        log = (f"{day(n // 3 - 3334)}  {self.writer.sentence(6)}" for n in range(10_000))
        todos = [f"{self.writer.sentence(3)} no{n}" for n in range(2000)]
        dues = [f" due {day(n % 400 - 200)}" if n % 4 == 0 else "" for n in range(2000)]
        items = (f"- [ ] {todo}{due}" for todo, due in zip(todos, dues, strict=True))
        server.call("write_note", title="Long log", content="\n".join(log))
        server.call("write_note", title="Long list", content="\n".join(items))
        server.call("add_note", text="so that neither is the last note")
        server.call("search_notes", query="log")
        for todo in self.rng.sample(todos, 7):
            word = f"entry{self.rng.getrandbits(30)}"
            call("add_note", "to a long log", text=word, title="Long log")
            assert word in call("search_notes", "in a long log, after a save", query=word)
            call("read_notes", "yesterday", since="yesterday", until="yesterday")
            call(
                "read_note", "a week of a long log", title="Long log", since=day(-7), until=day(-1)
            )
            call("add_note", "back-dated", text=word, date=self.rng.choice(self.dated)[0])
            call("add_note", "to a long list", text=word, title="Long list")
            call("tick_todos", "in a long list", items=[todo, word])
            call("browse_notes", "agenda, a long list", show="agenda")
            call("browse_notes", "todos, a long list", show="todos")
            call("show_todos", "a long list")
            call("undo", "in a long list")
            data = self.home.file.read_bytes()
            self.home.file.write_bytes(data.replace(f"  {word}".encode(), b"  typed", 1))
            call("read_notes", "after a hand edit to a long log")
        self.peak(f"server, with a long log and list{suffix}", server)

    def hand_edit(self, server):
        """Two places far apart, as an editor would save them."""
        data, word = self.home.file.read_bytes(), f"typed{self.rng.getrandbits(30)}"
        for share in (0.9, 0.1):
            at = data.index(b"\n20", int(len(data) * share))
            data = data[:at] + f" {word}".encode() + data[at:]
        self.home.file.write_bytes(data)
        reply = self.timed("search after a hand edit", server.call, "search_notes", query=word)
        assert reply.count(word) >= 2

    def file_tools(self):
        folder = self.home.folder / "granted"
        folder.mkdir()
        with self.launched(SERVER, NOTEBOOK_FOLDERS=str(folder)) as server:
            for _ in range(100):
                content = self.writer.sentence(300)
                self.timed("write_file", server.call, "write_file", path="a.txt", content=content)
                self.timed("read_file", server.call, "read_file", path="a.txt")

    def command(self, *arguments, name="", repeat=5, version=CURRENT, **variables):
        name = f"claude-notebook {name or arguments[0]}{version.suffix}"
        given = {"env": host_environment() | self.home.variables | variables}
        given |= {"capture_output": True, "check": True}
        measured = [sys.executable, "-S", "-c", PEAK_OF_CHILD, *version.terminal, *arguments]
        milliseconds, peak = subprocess.run(measured, **given).stdout.split()[-2:]
        self.times[name].append(float(milliseconds))
        self.peaks[name] = int(peak) / 1024
        for _ in range(repeat - 1):
            self.timed(name, subprocess.run, [*version.terminal, *arguments], **given)

    def done_and_moved(self, call, kind=""):
        """`call` is that of a server, or one that calls the functions in this process."""

        def timed(what, tool, **arguments):
            self.timed(f"{kind}{tool} ({what})", call, tool, **arguments)

        def loose_notes(word):
            dates = [self.rng.choice(self.dated)[0] for _ in range(3)]
            replies = (call("add_note", text=f"{word} of {when}", date=when) for when in dates)
            return [re.search(r"\[\w+\]", reply)[0] for reply in replies]

        for _ in range(15):
            word = f"w{self.rng.getrandbits(30)}"
            todos = f"- [ ] a{word}\n- [ ] b{word}\n- [ ] c{word} {day(1)} every week"
            call("write_note", title=f"From {word}", content=todos)
            call("write_note", title=f"To {word}", content="- [ ] begin")
            timed("to a day", "move_items", items=[f"a{word}", f"b{word}"], day=day(30))
            timed("one time of a repeat", "move_items", items=[f"c{word}"], day=day(2))
            timed("to a list", "move_items", items=[f"a{word}"], to=f"To {word}")
            timed("with a remark", "tick_todos", items=[f"b{word}"], remark="12 euros")
            under = {"title": f"To {word}", "under": "Bath > To buy"}
            timed("under a heading", "add_note", text=f"- [ ] d{word}", **under)
            timed("a todo", "remove_items", items=[f"d{word}"])
            timed("three notes", "remove_items", items=loose_notes(word))
            timed("three notes", "move_items", items=loose_notes(word), to=f"To {word}")
            timed("a merge", "move_items", items=["*"], title=f"From {word}", to=f"To {word}")
            self.timed(f"{kind}overview, after a save", call, "browse_notes")
            call("delete_note", title=f"To {word}")

    def functions(self):
        def call(tool, **arguments):
            return getattr(notebook, tool)(**arguments)

        # The caller's own NOTEBOOK_FILE would outrank the scratch home folder.
        variables = self.home.variables | {"NOTEBOOK_FILE": str(self.home.file)}
        with mock.patch.dict(os.environ, variables):
            self.done_and_moved(call, "as a function: ")

    def the_view(self):
        with self.launched(SERVER) as server:

            def ask(what, **request):
                answer = self.timed(
                    f"view: {what}", server.call, "todo_view", request=json.dumps(request)
                )
                return json.loads(answer)

            for turn in range(20):
                ask("an add", add={"words": f"typed in the view {turn}"})
                page = ask("a page", most={"index": 50}, with_plain_lists=True)["page"]
                ask("a look, with no change", unless_version=page["version"])
                rows = (row for section in page["sections"] for row in section["rows"])
                ask("a tick", tick=next(row["click"] for row in rows if "click" in row))

    def copies(self):
        """A conflicted copy with one note of its own, as a sync service leaves it."""
        copy = self.home.file.with_stem(f"{self.home.file.stem} (conflicted copy)")
        with self.launched(SERVER) as server, self.launched(BARE) as bare:
            server.call("read_notes")
            copy.write_bytes(self.home.file.read_bytes() + f"{day(0)} only there\n".encode())
            reply = self.timed("the first read beside a copy", server.call, "read_notes")
            while copy.name not in reply:  # A large one is read in the background.
                time.sleep(0.1)
                reply = server.call("read_notes")
            for _ in range(300):
                for _ in range(2):
                    self.timed("empty call, beside a copy", bare.call, "empty")
                server.call("current_time")
                title = self.rng.choice(self.titles)
                self.timed("a read beside a copy", server.call, "read_note", title=title)
            self.timed("import_notes (a copy)", server.call, "import_notes", path=str(copy))
        copy.unlink()

    def lists_and_repeats(self):
        units = ["day", "week", "2 weeks", "Monday and Friday", "month on the last Friday", "year"]
        repeats = (f"plan {n} {day(n % 30)} every {units[n % 6]}" for n in range(500))
        with self.launched(SERVER) as server:
            self.done_and_moved(server.call)
            server.call("write_note", title="Errands", content="- [ ] begin")
            for turn in range(20):
                items = "\n".join(f"item {turn} {n}" for n in range(20))
                self.timed(
                    "add_note (20 todos)", server.call, "add_note", text=items, title="Errands"
                )
                arguments = {"items": ["*"], "title": "Errands", "clear": True}
                self.timed("tick_todos (all, and clear)", server.call, "tick_todos", **arguments)
                self.timed("read_notes (with ticks)", server.call, "read_notes", since="today")
            server.call("write_note", title="Repeats", content="\n".join(repeats))
            for offset in range(0, 3650, 183):
                period = {"since": day(offset), "until": day(3650), "offset": 100}
                name = "a page of ten years' agenda, 500 repeats"
                self.timed(name, server.call, "browse_notes", show="agenda", **period)
            server.call("delete_note", title="Repeats")

    def other_commands(self):
        for turn in range(5):
            self.command(
                "add", "--title", "Typed", "--", f"- [ ] job{turn}", name="add to a list", repeat=1
            )
            self.command("move", f"job{turn}", "--day", day(7), repeat=1)
            self.command("done", f"job{turn}", "--remark", "by post", repeat=1)
            self.command("remove", f"job{turn}", repeat=1)
        self.command("export", str(self.home.folder / "exported"), repeat=1)
        for name in ("install", "doctor", "uninstall"):
            self.command(name, repeat=1)
        self.command("purge", "--yes", repeat=1)
        self.command("index", name="index, from nothing", repeat=1)

    def meaning(self, model):
        self.command("index", name="index with a model", repeat=1, NOTEBOOK_MODEL=model)
        with self.launched(SERVER, NOTEBOOK_MODEL=model) as server:
            while re.search("words only|meaning covers", server.call("search_notes", query="x")):
                time.sleep(0.1)
            for _ in range(300):
                self.timed("search by meaning", server.call, "search_notes", query=self.question())
            self.peak("server with a model", server)

    def peer(self, command):
        def entity(name, text):
            return {"name": name, "entityType": "note", "observations": [text]}

        graph = self.home.folder / "memory.jsonl"
        lines = (entity(f"{when} {n}", text) for n, (when, text) in enumerate(self.dated))
        graph.write_text(
            "\n".join(json.dumps({"type": "entity"} | line, ensure_ascii=False) for line in lines),
            "utf-8",
        )
        with self.launched(command, MEMORY_FILE_PATH=str(graph)) as peer:
            for n in range(20 if self.size < 500_000 else 3):
                new = [entity(f"new {n}", self.writer.sentence())]
                self.timed("server-memory write", peer.call, "create_entities", entities=new)
                word = self.writer.rare_word()  # Few hits: its best case.
                self.timed("server-memory search", peer.call, "search_nodes", query=word)
            self.peak("server-memory", peer)

    def median(self, name):
        return statistics.median(self.times[name]) if self.times.get(name) else None


def install_peer(folder):
    subprocess.run(
        ["npm", "install", "--silent", "--prefix", folder, f"{PEER}@2026.8.31"], check=True
    )
    return [shutil.which("node"), f"{folder}/node_modules/{PEER}/dist/index.js"]


def install_release(folder):
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASED], cwd=folder, check=True)
    own = {"UV_PROJECT_ENVIRONMENT": f"{folder}/.venv", "VIRTUAL_ENV": ""}
    subprocess.run(["uv", "sync", "--quiet"], cwd=folder, env=os.environ | own, check=True)
    programs = f"{folder}/.venv/bin"
    server = [f"{programs}/python", f"{folder}/notebook.py"]
    return Version(report.RELEASE, server, [f"{programs}/claude-notebook"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--model", default="", help="also time meaning, up to 100,000 notes")
    parser.add_argument("--script", choices=SCRIPTS, default="latin")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--sentences", type=Path, help="real ones to draw notes from, one a line")
    options = parser.parse_args()
    sentences = options.sentences.read_text("utf-8").splitlines() if options.sentences else []
    model, runs = model_folder(options.model), []
    with tempfile.TemporaryDirectory() as folder:
        peer, released = install_peer(folder), install_release(f"{folder}/released")
        for size in options.sizes:
            with scratch_home() as home:
                run = Run(size, home, Writer(options.seed, options.script, sentences))
                run.beside_the_release(released)
                run.first_calls()
                if model and size <= 100_000:  # before the long log makes the notebook larger
                    run.meaning(model)
                run.tools()
                run.peer(peer)
                run.lists_and_repeats()
                run.functions()
                run.the_view()
                run.copies()
                run.launches(model)
                run.file_tools()
                run.other_commands()
                runs.append(run)
    report.figures(runs)
    sys.exit(not report.targets(runs))


if __name__ == "__main__":
    main()
