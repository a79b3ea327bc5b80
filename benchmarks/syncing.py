"""Two computers share a notebook through a careless sync service, beside careless editors.

    uv run benchmarks/syncing.py [--writes 10000] [--seed 1] [--server OTHER/notebook.py]

Each computer is a home folder with a real server. The service is late, lets the last writer win,
and sometimes leaves a conflicted copy. Editors save stale windows, empty the file first, or
rename it away. The user follows each notice about a write of theirs.

Every write carries a word of its own, so it can be told where each one is. Exits with 1 unless no
confirmed write went without a notice, and no notice that was followed removed or doubled text.
It only calls the tools, so `--server` can name a checkout of any version.
"""

import argparse
import difflib
import itertools
import random
import re
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from harness import SERVER, scratch_home

from claude_notebook.errors import NotebookError
from claude_notebook.install.probe import Probe

FAULTS = ("gone with no notice", "removed by following a notice", "doubled by following a notice")
ROUND = 100  # writes to one notebook; then the simulation starts on a new one
TITLES = ["Shopping", "Jobs", "Ideas", "Diary"]
WORD = re.compile(r"\bw\d+x\b")
# Runs a server whose minutes pass with its notes and not with the clock, so that a seed repeats.
WITH_OWN_CLOCK = """
import itertools, runpy, sys, time
calls, real = itertools.count(), time.strftime
time.strftime = lambda form, *at: real(form, *at or [time.gmtime(1.8e9 + next(calls) // 10 * 60)])
runpy.run_path(sys.argv[1], run_name="__main__")
"""
START = b"""2020-01-01 09:00  # Shopping
  - [ ] buy w1x
  - [ ] buy w2x
2020-01-02 09:00  # Diary
  First came w3x, and then w4x.
2020-01-03 09:00  Ring w5x about w6x
"""


class Write(NamedTuple):
    """What must stay true: a word is there, is ticked or open, or a line's words are gone."""

    word: str
    state: str

    def holds(self, text):
        lines = [
            line for line in text.split("\n") if set(self.word.split()) <= set(WORD.findall(line))
        ]
        if self.state == "gone":
            return not lines
        box = {"there": "", "ticked": "[x]", "open": "[ ]"}[self.state]
        return any(box in line for line in lines)


class Computer:
    def __init__(self, world, home, server):
        self.world, self.rng, self.counts = world, world.rng, world.counts
        self.file, self.server = home.file, server
        self.file.write_bytes(START)
        self.synced = self.window = START  # as last sent or fetched; as an editor last loaded it
        self.writes = set()  # those that are confirmed, and neither superseded nor reported
        self.notices = []  # each as its change number, and the writes that it is about
        self.look()

    def text(self):
        return self.file.read_bytes().decode() if self.file.exists() else ""

    # The tools

    def call(self, tool, **arguments):
        """The reply, or "" if the call was refused. Any notice in it is checked and kept."""
        text = self.text()
        broken = {write for write in self.writes if not write.holds(text)}
        try:
            reply, confirmed = self.server.call(tool, **arguments), True
        except NotebookError as error:
            reply, confirmed = str(error), False
            assert "Internal error" not in reply, self.server.log()
        notices = [line for line in reply.split("\n") if "Notice: a change" in line]
        self.noticed = bool(notices)
        self.writes -= broken
        self.counts["writes taken back"] += len(broken)
        if broken and not notices:
            self.fault(FAULTS[0], broken)
        numbers = re.findall(r"undo\(change=(\d+)\)", "\n".join(notices)) if broken else []
        self.notices += [(int(number), broken) for number in numbers]
        return reply if confirmed else ""

    def look(self):
        return self.call("read_notes", last=500)

    def write(self):
        listing = self.look()
        notes = re.findall(r"^\[(\w+)\] (.*(?:\n  .*)*)", listing, re.MULTILINE)
        id, note = self.rng.choice(notes) if notes else ("", "")
        line = self.rng.choice(note.split("\n")[1:] or [""]).strip()
        old = self.rng.choice(WORD.findall(note) or [""])
        new, other, title = self.world.word(), self.world.word(), self.rng.choice(TITLES)
        flipped = line.replace("[ ]", "[x]") if "[ ]" in line else line.replace("[x]", "[ ]")
        tool, arguments = self.rng.choice(
            [
                ("add_note", {"text": f"Ring {new} about {other}"}),
                ("add_note", {"text": f"- [ ] buy {new}", "title": title}),
                ("add_note", {"text": f"- [ ] buy {new}", "title": title}),
                ("add_note", {"text": f"First came {new}, and then {other}.", "title": title}),
                ("edit_note", {"id": id, "old": old, "new": new}),
                ("edit_note", {"id": id, "old": old, "new": f"{old} or {new}"}),
                ("edit_note", {"id": id, "old": line, "new": flipped}),
                ("edit_note", {"id": id, "old": line, "new": flipped}),
                ("edit_note", {"id": id, "old": line, "new": ""}),
                ("write_note", {"title": title, "content": f"- [ ] buy {new}\n- [ ] buy {other}"}),
                ("delete_note", {"id": id}),
            ]
        )
        before = self.text()
        made = re.search(r"\(change (\d+)\)", self.call(tool, **arguments))
        self.confirm(before)
        if made and self.rng.random() < 0.1:
            before = self.text()
            self.call("undo", change=int(made[1]))
            self.confirm(before)

    def confirm(self, before):
        """Whatever the call did to the file is a confirmed write."""
        after = self.text()
        was, now = set(WORD.findall(before)), set(WORD.findall(after))
        self.writes = {write for write in self.writes if write.holds(after)}
        self.writes |= {Write(word, "there") for word in now - was}
        for words in map(WORD.findall, before.split("\n")):
            if words and now.isdisjoint(words):
                self.writes.add(Write(" ".join(words), "gone"))
        for word, state in itertools.product(was & now, ("ticked", "open")):
            if Write(word, state).holds(after) and not Write(word, state).holds(before):
                self.writes.add(Write(word, state))
        self.world.supersede(before, after)
        self.counts["writes"] += after != before

    def follow_a_notice(self):
        self.look()
        if not self.notices:
            return
        number, broken = self.notices.pop(self.rng.randrange(len(self.notices)))
        before = self.text()
        self.call("undo", change=number)
        was, now = Counter(WORD.findall(before)), Counter(WORD.findall(self.text()))
        self.counts["notices followed"] += 1
        # Bringing a rewording back takes away the word that it had replaced.
        if removed := was.keys() - now.keys() - self.world.superseded:
            self.fault(FAULTS[1], removed, before)
        if doubled := self.doubled(before):
            self.fault(FAULTS[2], doubled, before)
        wanted = {write for write in broken if write.state == "there"}
        wanted = {write for write in wanted if write.word not in self.world.superseded}
        self.counts["words still missing after that"] += sum(w.word not in now for w in wanted)
        self.counts["lines kept in both wordings"] += any(1 <= was[w] < now[w] for w in now)
        self.writes = {write for write in self.writes if write.holds(self.text())}

    def doubled(self, before):
        """The lines that now stand twice, or that only repeat a part of another."""

        def repeats(text):
            lines = [words for line in text.split("\n") if (words := set(WORD.findall(line)))]
            pairs = itertools.permutations(lines, 2)
            return Counter(frozenset(one) for one, other in pairs if one <= other)

        return set(repeats(self.text()) - repeats(before))

    def fault(self, kind, what, before=""):
        self.counts[kind] += len(what)
        if self.world.verbose:
            lines = difflib.unified_diff(before.split("\n"), self.text().split("\n"), n=6)
            print(f"=== {kind}: {what}", *list(lines)[2:], sep="\n", file=sys.stderr)

    # Everything else that writes to the file

    def save_stale_window(self):
        self.file.write_bytes(self.window + f"2021-01-01 Typed {self.world.word()}\n".encode())

    def open_window(self):
        self.window = self.text().encode()

    def save_slowly(self):
        data = self.text().encode()
        for size in (0, data.rfind(b"\n", 0, self.rng.randint(0, len(data))) + 1):
            self.file.write_bytes(data[:size])
            if self.rng.random() < 0.6:
                self.look()
        self.file.write_bytes(data)

    def rename_away(self):
        if self.file.exists():
            away = self.file.replace(self.file.with_suffix(".bak"))
            for _ in range(self.rng.randint(0, 2)):
                self.write()
            away.replace(self.file)

    def edit_on_purpose(self):
        """One careful change by hand, to the file as it is now."""
        self.look()
        lines = self.text().split("\n")
        at, word = self.rng.randrange(len(lines)), self.world.word()
        line = lines[at]
        kind, lines[at : at + 1] = self.rng.choice(
            [
                ("tick", [line.replace("[ ]", "[x]")]),
                ("add words", [f"{line} and {word}" if WORD.search(line) else line]),
                ("add a line", [line, f"  - [ ] buy {word}"] if line else [line]),
                ("reword", [WORD.sub(word, line, count=1)]),
                ("remove a line", [] if line.startswith("  ") else [line]),
            ]
        )
        if (text := "\n".join(lines)) != self.text():
            self.world.supersede(self.text(), text)
            self.file.write_bytes(text.encode())
            self.writes = {write for write in self.writes if write.holds(text)}
            self.look()
            self.counts[f"by hand: {kind}"] += 1
            self.counts[f"by hand: {kind}, with a notice"] += self.noticed

    def send(self):
        if self.file.exists() and self.file.read_bytes() != self.synced:
            self.world.cloud = self.synced = self.file.read_bytes()

    def fetch(self):
        if self.world.cloud == self.synced:
            return
        if self.text().encode() != self.synced and self.rng.random() < 0.3:
            self.file.with_name("claude-notebook (conflicted copy).txt").write_text(self.text())
        draft = self.file.with_name("download")
        draft.write_bytes(self.world.cloud)
        draft.replace(self.file)
        self.synced = self.world.cloud


STEPS = {
    Computer.write: 40,
    Computer.follow_a_notice: 15,
    Computer.send: 14,
    Computer.fetch: 12,
    Computer.edit_on_purpose: 8,
    Computer.open_window: 5,
    Computer.save_stale_window: 2,
    Computer.save_slowly: 2,
    Computer.rename_away: 2,
}


class World:
    def __init__(self, seed, counts, verbose):
        self.rng, self.counts, self.verbose = random.Random(seed), counts, verbose
        self.cloud = START
        self.superseded = set()  # the words that someone has removed on purpose
        self._numbers = itertools.count(100)

    def word(self):
        return f"w{next(self._numbers)}x"

    def supersede(self, before, after):
        self.superseded.update(Counter(WORD.findall(before)) - Counter(WORD.findall(after)))

    def run(self, command, writes):
        goal = self.counts["writes"] + writes
        with ExitStack() as stack:
            homes = [stack.enter_context(scratch_home()) for _ in range(2)]
            servers = [stack.enter_context(Probe(command, home.variables)) for home in homes]
            for server in servers:
                server.start()
            computers = [Computer(self, *pair) for pair in zip(homes, servers, strict=True)]
            while self.counts["writes"] < goal:
                (step,) = self.rng.choices(list(STEPS), list(STEPS.values()))
                step(self.rng.choice(computers))
            for computer in computers:
                computer.look()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--server", type=Path, help="the notebook.py of a checkout with a .venv")
    parser.add_argument("--verbose", action="store_true", help="show the file at each fault")
    options = parser.parse_args()
    python, script = SERVER
    if options.server:
        python, script = options.server.with_name(".venv") / "bin" / "python", options.server
    command = [str(python), "-c", WITH_OWN_CLOCK, str(script)]
    counts = Counter(dict.fromkeys(FAULTS, 0))
    for number in range(0, options.writes, ROUND):
        World(f"{options.seed} {number}", counts, options.verbose).run(command, ROUND)
    for name in [*FAULTS, *sorted(counts.keys() - set(FAULTS))]:
        print(f"{name}: {counts[name]:,}")
    sys.exit(any(counts[name] for name in FAULTS))


if __name__ == "__main__":
    main()
