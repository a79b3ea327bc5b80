"""Two computers share a notebook through a careless sync service, beside careless editors.

    uv run benchmarks/syncing.py [--writes 10000] [--seed 1] [--server OTHER/notebook.py]

Each computer is a process with a home folder and a simulated clock. The service lets the last
writer win, and some copies come weeks late. Editors save stale windows, or empty the file first.
The user edits by hand too, and follows most notices, at once or later.

The text is drawn from a few words, so that many lines are equal or nearly so; places.py judges
each one exactly, in its place, and knows which writes each copy of the file had seen. Each round
ends with todos that differ only in their day.
Exits with 1 if it finds a fault. Only the tools are called, so
`--server` can name another checkout, of 0.5.0 or later.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from places import FAULTS, MISSING, UNREPORTED, Promises, judge_undo, pair, read

WITH_A_FAULT = "undos with a fault that the reply does not name"
WITH_WORK_LEFT = "undos that leave a line for Claude to put back"
ROUND = 50  # writes to one notebook; then the simulation starts on a new one
FIRST_MOMENT = 1_772_442_000  # 2026-03-02 09:00 UTC
DAY = 86_400
TITLES = ["Shopping", "Trip", "Medicine", "Hours", "Ideas", "Jobs"]
HEADINGS = ["Ann:", "Bob:", "## Home", "## Work"]
THINGS = ["rice", "rice vinegar", "milk", "passport", "book hotel", "Oslo", "Rome", "500", "$500"]
FACTS = ["5 ml", "5 ml", "50 ml", "fever < 39", "fever > 39", "ate well", "tulip42", "Tulip42!"]
FACTS += ["Ann owes Bob", "Bob owes Ann", "+2 kg", "-2 kg"]
START = """2026-02-01 09:00  # Trip
  Ann:
  - [ ] passport
  Bob:
  - [ ] passport
    - [ ] book hotel
2026-02-02 09:00  # Medicine
  5 ml
  2026-02-03 15:00  5 ml
2026-02-04 09:00  Ann owes Bob
"""
# Answers each line of input, [home, clock, tool, arguments], with the tool's reply.
WORKER = """
import datetime, gc, json, os, sys, time
from mcp.server.mcpserver.exceptions import ToolError

now, localtime, strftime = time.time(), time.localtime, time.strftime
time.time, time.time_ns = lambda: float(now), lambda: int(now * 10**9)
time.localtime = lambda at=None: localtime(now if at is None else at)
time.strftime = lambda form, at=None: strftime(form, at or time.localtime())

class Clock(datetime.datetime):  # date.today() asks time.time(), but datetime.now() does not.
    now = classmethod(lambda cls, tz=None: cls.fromtimestamp(now, tz))

datetime.datetime = Clock
sys.path.insert(0, sys.argv[1])
import notebook

for request in sys.stdin:
    home, now, tool, arguments = json.loads(request)
    if home != os.environ["HOME"]:
        gc.collect()  # Only this closes the histories of earlier rounds.
    os.environ.update(HOME=home, USERPROFILE=home)
    try:
        reply = getattr(notebook, tool)(**arguments)
    except ToolError as error:
        reply = str(error)
    print(json.dumps(reply), flush=True)
"""


class Copy(NamedTuple):
    """A version of the file. It is stale as to any write that it has not seen."""

    text: str
    has_seen: frozenset = frozenset()  # the numbers of the writes that led to it


FIRST_COPY = Copy(START)


class Computer:
    def __init__(self, world, worker, home):
        self.world, self.rng, self.counts = world, world.rng, world.counts
        self.worker, self.home, self.file = worker, home, home / "claude-notebook.txt"
        home.mkdir()
        self.save(FIRST_COPY)
        self.synced = self.window = FIRST_COPY  # as last sent or fetched; as an editor loaded it
        self.promises = Promises(read(START))
        self.notices = []  # those to follow, each with the outside change that it is about
        self.look()
        assert world.day() in self.call("current_time"), "The clock does not reach the notebook."

    def text(self):
        return self.file.read_text(encoding="utf-8")

    def copy(self):
        return Copy(self.text(), self.has_seen)

    def save(self, copy, is_deliberate=False):
        self.is_deliberate = is_deliberate  # Then it is no stale copy, whatever it takes.
        self.file.write_text(copy.text, encoding="utf-8", newline="")
        self.has_seen = copy.has_seen
        self.world.now += 1
        os.utime(self.file, (self.world.now, self.world.now))

    # The tools

    def call(self, tool, rewords=False, **arguments):
        """Judge what has happened to the file since the last call, then confirm what this does."""
        before = read(self.text())
        every_write = range(len(self.world.copies))
        loss = self.promises.outside_change(
            before, every_write if self.is_deliberate else self.has_seen
        )
        self.has_seen |= self.promises.in_force()
        request = [str(self.home), self.world.now, tool, arguments]
        print(json.dumps(request), file=self.worker.stdin, flush=True)
        reply = json.loads(self.worker.stdout.readline())
        assert "Internal error" not in reply, (request, reply)
        if (after := read(self.text())) != before:
            write = len(self.world.copies)
            self.promises.confirm(
                after, "line put back" if tool == "undo" else "line", rewords, write
            )
            self.has_seen |= {write}
            self.world.copies.append(self.copy())
        self.hear("\n".join(re.findall(r"^Notice.*", reply, re.MULTILINE)), loss)
        return reply

    def hear(self, notice, loss):
        broken = [(kind, line) for line, (kind, _, _) in loss.lost.items()]
        broken += [("removal", line) for line in loss.returned]
        broken = [(kind, line) for kind, line in broken if line.text]
        self.counts["writes taken back"] += len(broken)
        self.counts["notices"] += bool(notice)
        story = {"before": loss.was, "after the outside change": loss.now, "notice": notice}
        self.world.report(loss.doubts, story)
        if not notice:
            self.world.report([(UNREPORTED, line) for _, line in broken], story)
            self.counts.update(f"gone with no notice: {kind}" for kind, _ in broken)
        elif numbers := re.findall(r"undo\(change=(\d+)\)", notice):
            self.notices.append((numbers, loss, story))
        else:
            self.world.report([(MISSING, line) for line in loss.lost], story)
        for _, earlier, _ in self.notices:  # What has come back since needs no putting back.
            if earlier is not loss:
                back = pair(earlier.was, loss.now) if earlier.lost else {}
                for line, (new, how) in back.items():
                    if how == "stayed" and new.text == line.text:
                        earlier.lost.pop(line, None)

    def look(self):
        return self.call("read_notes", last=500)

    def follow_a_notice(self, which=0):
        self.look()
        if not self.notices:
            return
        numbers, loss, story = self.notices.pop(which)
        before = read(self.text())
        reply = "\n".join(self.call("undo", change=int(n)) for n in dict.fromkeys(numbers))
        after = read(self.text())
        if before != loss.now:
            story["later, before the undo"] = before
        self.counts["notices followed"] += 1
        remarks = re.findall(r"^(?!Now:|Restored:|Notice|[ \[]).*", reply, re.MULTILINE)
        story |= {"undo": "\n    ".join(remarks), "after the undo": after}
        found = [(kind, line) for kind, line in judge_undo(loss, before, after, reply) if line.text]
        self.counts[WITH_A_FAULT] += any(kind in FAULTS for kind, _ in found)
        self.counts[WITH_WORK_LEFT] += "\nLeft out" in reply
        self.world.report(found, story)

    def write(self):
        rng, world, before = self.rng, self.world, self.text()
        line = rng.choice(read(before) or read(START))
        title, note = rng.choice(TITLES), {"title": line.note.removeprefix("# ")}
        if not line.note.startswith("# "):
            ids = re.findall(rf"^\[(\w+)\] {line.stamp}", self.look(), re.MULTILINE)
            note = {"id": rng.choice(ids or ["none"])}
        body = [each.raw[2:] for each in read(before) if each.path[:1] == (f"# {title}",)]
        reworded = "\n".join(map(world.reword, body))
        words = line.text.rpartition("] ")[2]
        old = rng.choice([line.text, line.raw.strip()]) if line.indent else line.text
        past = world.day(-rng.randint(1, 3)) + rng.choice(["", " 08:00", " 20:00"])
        tool, arguments = rng.choice(
            [
                ("add_note", {"text": world.facts()}),
                ("add_note", {"text": world.facts(), "date": past}),
                *2 * [("add_note", {"text": world.facts(), "title": title})],
                *2 * [("add_note", {"text": world.facts(), "title": title, "date": past})],
                *4 * [("add_note", {**under_its_heading(world.items()), "title": title})],
                *3 * [("tick_todos", {"items": [words], "title": note.get("title", "")})],
                *2 * [("tick_todos", {"items": [words], "done": False})],
                *2 * [("edit_note", {**note, "old": old, "new": flipped(old)})],
                *4 * [("edit_note", {**note, "old": old, "new": world.reword(old)})],
                *3 * [("edit_note", {**note, "old": old, "new": ""})],
                ("edit_note", {**note, "old": old, "new": f"{old}\n- [ ] {rng.choice(THINGS)}"}),
                ("edit_note", {**note, "old": line.note, "new": f"# {title}"}),
                ("write_note", {"title": title, "content": f"{world.items()}\n{world.items()}"}),
                ("write_note", {"title": title, "content": reworded}),
                ("delete_note", note),
                ("tick_todos", {"items": [], "title": title, "clear": True}),
            ]
        )
        rewords = tool == "edit_note" or arguments.get("content") == reworded
        made = re.search(r"\(change (\d+)\)", self.call(tool, rewords, **arguments))
        self.counts["writes"] += self.text() != before
        if made and rng.random() < 0.05:
            self.call("undo", change=int(made[1]))

    # Everything else that writes to the file

    def send(self):
        if self.text() != self.synced.text:
            self.world.cloud = self.synced = self.copy()

    def fetch(self):
        if self.world.cloud != self.synced:
            self.synced = self.world.cloud
            self.save(self.synced)

    def fetch_a_late_copy(self):
        self.save(self.rng.choice(self.world.copies))

    def open_window(self):
        self.window = self.copy()

    def save_stale_window(self):
        stamp = time.strftime("%Y-%m-%d %H:%M", time.gmtime(self.world.now))
        typed = f"{stamp}  {self.rng.choice(FACTS)}\n"
        self.save(self.window._replace(text=self.window.text + typed))

    def save_slowly(self):
        whole, text = self.copy(), self.text()
        for size in (0, text.rfind("\n", 0, self.rng.randint(0, len(text))) + 1):
            self.save(Copy(text[:size]))
            if self.rng.random() < 0.6:
                self.look()
        self.save(whole)

    def edit_by_hand(self):
        """One deliberate change, to the file as it is now."""
        self.look()
        lines = read(self.text()) or read(START)
        line, elsewhere = self.rng.choice(lines), self.rng.choice(lines)
        whole = [each for each in lines if (each.note, each.stamp) == (line.note, line.stamp)]
        reworded = "reword a line" if line.path else "retitle"
        edits = {  # For each kind, the rows that take the place of some lines.
            "untick" if "[x]" in line.raw else "tick": {line: [flipped(line.raw)]},
            reworded: {line: [self.world.reword(line.raw)]},
            "add a line": {line: [line.raw, f"  - [ ] {self.rng.choice(THINGS)}"]},
            "remove a line": {line: []} if line.indent else {},
            "remove a note": dict.fromkeys(whole, ()),
            "move a line": {elsewhere: [elsewhere.raw, line.raw], line: []} if line.indent else {},
            "indent a line": {line: [f"  {line.raw}"]} if line.indent else {},
            "strip a note's indentation": {each: [each.raw.strip()] for each in whole},
        }
        kind = self.rng.choice(list(edits))
        rows = [row for each in lines for row in edits[kind].get(each, [each.raw])]
        if rows != [each.raw for each in lines]:
            self.save(Copy("".join(f"{row}\n" for row in rows), self.has_seen), is_deliberate=True)
            self.counts[f"by hand: {kind}"] += 1
            self.counts[f"by hand: {kind}, with a notice"] += "Notice" in self.look()


def under_its_heading(text):
    first, _, rest = text.partition("\n")
    return {"text": rest, "under": first} if first in HEADINGS else {"text": text}


def flipped(text):
    return text.replace("[ ]", "[x]") if "[ ]" in text else text.replace("[x]", "[ ]")


STEPS = {
    Computer.write: 60,
    Computer.send: 12,
    Computer.fetch: 10,
    Computer.edit_by_hand: 10,
    Computer.open_window: 4,
    Computer.follow_a_notice: 2,
    Computer.save_stale_window: 1.5,
    Computer.fetch_a_late_copy: 1,
    Computer.save_slowly: 1,
}


class World:
    def __init__(self, name, counts, examples):
        self.name, self.rng = name, random.Random(name)
        self.counts, self.examples = counts, examples
        self.now, self.cloud, self.copies = FIRST_MOMENT, FIRST_COPY, [FIRST_COPY]

    def day(self, offset=0):
        return time.strftime("%Y-%m-%d", time.gmtime(self.now + offset * DAY))

    def facts(self):
        return "\n".join(self.rng.choices(FACTS, k=self.rng.choice([1, 1, 2, 3])))

    def items(self):
        one, other = self.rng.choices(THINGS, k=2)
        repeat = f"- [ ] bins {self.day(self.rng.randint(0, 2))} every week"
        return self.rng.choice(
            [
                *3 * [f"- [ ] {one}"],
                f"- {one}",
                f"- [ ] {one}\n  - [ ] {other}",
                f"{self.rng.choice(HEADINGS)}\n- [ ] {one}",
                self.rng.choice([repeat, repeat, f"{repeat}\n  - [ ] {one}"]),
            ]
        )

    def reword(self, text):
        """The same line with another phrase of the same sort."""
        for phrases in (HEADINGS, FACTS, THINGS, TITLES):
            if found := [phrase for phrase in phrases if text.endswith(phrase)]:
                return text.removesuffix(max(found, key=len)) + self.rng.choice(phrases)
        return text

    def report(self, faults, story):
        """Count each fault, and show the first few of each kind with the notes concerned."""
        shown = set()
        for kind, line in faults:
            self.counts[kind] += bool(line.text)  # A day with no text is only a place.
            if not line.text or kind not in FAULTS or kind in shown or self.examples[kind] <= 0:
                continue
            shown.add(kind)
            self.examples[kind] -= 1
            print(f"=== {kind} (round {self.name}): {' > '.join([*line.path, line.text])}")
            for label, part in story.items():
                if isinstance(part, str):
                    print(f"{label}: {part or 'none'}")
                else:
                    rows = [e.raw for e in part if e.note == line.note or e.stamp == line.stamp]
                    print(f"{label}:", *rows or ["(no such note)"], sep="\n    ")

    def run(self, workers, folder, writes):
        goal = self.counts["writes"] + writes
        computers = [Computer(self, worker, folder / name) for name, worker in workers.items()]
        while self.counts["writes"] < goal:
            self.now += 60 * self.rng.randint(1, 30)
            if self.rng.random() < 0.03 and self.now < FIRST_MOMENT + 60 * DAY:
                self.now += DAY * self.rng.choice([1, 1, 2, 8, 21])
            computer = self.rng.choice(computers)
            (step,) = self.rng.choices(list(STEPS), list(STEPS.values()))
            waiting = len(computer.notices)
            step(computer)
            if len(computer.notices) > waiting and self.rng.random() < 0.7:
                computer.follow_a_notice(-1)
        for computer in computers:
            computer.look()
        for _ in range(3):
            self.pay_the_rent(*self.rng.sample(computers, 2))

    def pay_the_rent(self, one, other):
        """Its todos differ only in their day, which the log of what was done leaves out.

        The two start from one file, so that no other loss draws the notice.
        """

        def some_rent_writes(computer):
            for _ in range(self.rng.randint(1, 2)):
                self.now += 60
                due = f"rent due 2026-{self.rng.randint(7, 12):02}-01"
                had = self.rng.choice(re.findall(r"rent due \S+", computer.text()) or [due])
                tool, arguments = self.rng.choice(
                    [
                        *2 * [("add_note", {"text": f"- [ ] {due}"})],
                        *2 * [("tick_todos", {"items": [had], "clear": True})],
                        ("tick_todos", {"items": [had]}),
                        ("remove_items", {"items": [had]}),
                        ("edit_note", {"old": f"[ ] {had}", "new": f"[ ] {due}"}),
                    ]
                )
                computer.call(tool, tool == "edit_note", title="Bills", **arguments)

        one.call("add_note", text="- [ ] rent due 2026-06-01", title="Bills")
        other.save(one.copy())
        some_rent_writes(one), some_rent_writes(other)
        one.save(other.copy())
        one.look()


def start_worker(server, home):
    python = server.with_name(".venv") / "bin" / "python" if server else sys.executable
    checkout = server.resolve().parent if server else Path(__file__).resolve().parent.parent
    variables = {name: value for name, value in os.environ.items() if "NOTEBOOK_" not in name}
    variables |= {"HOME": home, "USERPROFILE": home, "TZ": "UTC0"}
    command, pipe = [python, "-B", "-c", WORKER, checkout], subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--server", type=Path, help="the notebook.py of a checkout with a .venv")
    parser.add_argument("--examples", type=int, default=3, help="how many to show of each fault")
    options = parser.parse_args()
    counts, examples = Counter(), defaultdict(lambda: options.examples)
    with (
        tempfile.TemporaryDirectory() as scratch,
        start_worker(options.server, scratch) as one,
        start_worker(options.server, scratch) as other,
    ):
        for done in range(0, options.writes, ROUND):
            world = World(f"{options.seed}.{done // ROUND}", counts, examples)
            folder = Path(tempfile.mkdtemp(dir=scratch))
            world.run({"one": one, "other": other}, folder, min(ROUND, options.writes - done))
    for name in dict.fromkeys([*FAULTS, WITH_A_FAULT, WITH_WORK_LEFT, *sorted(counts)]):
        print(f"{name}: {counts[name]:,}")
    sys.exit(any(counts[name] for name in FAULTS))


if __name__ == "__main__":
    main()
