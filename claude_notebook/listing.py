"""Keeps the list of the mirror's notes, and gives each its id.

Blocks are listed when first needed, newest first, so saving a note or reading the last few never
waits for the rest. A note keeps its id and key for as long as it stays as it is.
"""

import bisect
import json
import time
from collections import Counter
from typing import Any

from .database import EACH, Database
from .mirror import Block, Mirror, Place
from .notes import TWINS, Note, first_code, name_key, parse, readable

TURN = 0.3  # seconds of listing before others get the lock


class Unlisted(Exception):
    """More blocks must be listed first. Let others have the lock, then ask again."""


class Listing:
    def __init__(self, db: Database, mirror: Mirror) -> None:
        self._db = db
        self._mirror = mirror

    def version(self) -> tuple[str, int]:
        """The catalog's identity and the time on its clock."""
        identity, clock = self._db.execute("SELECT identity, clock FROM state").fetchall()[0]
        return identity, clock

    def list_all(self) -> bool:
        """Make sure that every block is listed. Returns whether there were any left to list."""
        if not self._db.value("SELECT 1 FROM blocks WHERE NOT listed LIMIT 1"):
            return False
        deadline = time.monotonic() + TURN
        with self._db.transaction():
            while (block := self._unlisted()) and time.monotonic() < deadline:
                self._list([block])
        if block:
            raise Unlisted
        return True

    def list_between(self, start: int, end: int) -> list[Block]:
        blocks = self._mirror.blocks(start, end) if start < end else []
        unlisted = "SELECT NOT listed FROM blocks WHERE block = ?"
        self._list([block for block in blocks if self._db.value(unlisted, block.number)])
        return blocks

    def _unlisted(self) -> Block | None:
        """The last of them. They were all made at first sight of the file, in order."""
        number = self._db.value("SELECT max(block) FROM blocks WHERE NOT listed")
        return self._mirror.block(number) if number else None

    def _list(self, blocks: list[Block]) -> None:
        for block in blocks:
            with self._db.transaction():
                self.enter([block.place], list(parse(block.data, block.start)))

    def enter(self, places: list[Place], found: list[Note]) -> list[Note]:
        """List the notes of these blocks, giving an id and a key to each that has none."""
        clock = self.version()[1]
        starts = [place.start for place in places]
        notes, rows, labels = [], [], []
        for note, code in zip(found, self._codes(found), strict=True):
            date, text, raw, start, day, _, key = note
            key = key or (clock := clock + 1)
            block, block_start = places[bisect.bisect(starts, start) - 1]
            notes.append(Note(date, text, raw, start, day, code, key))
            rows.append((key, code, block, start - block_start, len(raw), day))
            if "#" in text or "[" in text:
                for line, (kind, value, shown) in enumerate(_labels(note)):
                    labels.append((block, kind, value, key, line, day, shown))
        self._db.executemany("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?, ?, ?, ?)", labels)
        listed = "UPDATE blocks SET listed = 1 WHERE block = ? AND NOT listed"
        self._db.executemany(listed, [place[:1] for place in places])
        self._db.execute("UPDATE state SET clock = ?", (clock,))
        self._tally(len(rows), [label[1:3] for label in labels], 1)
        return notes

    def strike(self, blocks: list[Block]) -> None:
        """Take the notes of these blocks off the list."""
        numbers = (json.dumps([block.number for block in blocks]),)
        where = f"WHERE block IN {EACH}"
        labels = self._db.execute(f"SELECT kind, value FROM labels {where}", numbers).fetchall()
        self._db.execute(f"DELETE FROM labels {where}", numbers)
        self._tally(self._db.execute(f"DELETE FROM notes {where}", numbers).rowcount, labels, -1)
        self._db.execute("DELETE FROM totals WHERE count = 0")

    def bury(self, keys: list[int]) -> None:
        """Tell the indexes that these notes are gone."""
        self._db.executemany(
            "INSERT INTO gone VALUES (?, ?)", enumerate(keys, self.version()[1] + 1)
        )
        self._db.execute("UPDATE state SET clock = clock + ?", (len(keys),))

    def _tally(self, notes: int, labels: list[Any], sign: int) -> None:
        counts = Counter((kind, value if kind == "tag" else "") for kind, value in labels)
        counts["note", ""] = notes
        self._db.executemany(
            "INSERT INTO totals VALUES (?, ?, ?) "
            "ON CONFLICT (kind, value) DO UPDATE SET count = count + excluded.count",
            [(*label, sign * count) for label, count in counts.items()],
        )

    def highest_twin(self, first: int) -> int:
        sql = "SELECT max(code) FROM notes WHERE code BETWEEN ? AND ?"
        return self._db.value(sql, first, first + TWINS - 1) or first

    def _codes(self, notes: list[Note]) -> list[int]:
        """A code for each note: its own, its digest's if that is free, or the next twin's."""
        wanted = [note.code or first_code(note.date, note.text) for note in notes]
        sql = f"SELECT code FROM notes WHERE code IN {EACH}"
        taken = {code for (code,) in self._db.execute(sql, (json.dumps(wanted),))}
        taken.update(note.code for note in notes)
        last_twin: dict[int, int] = {}
        codes = []
        for note, first in zip(notes, wanted, strict=True):
            code = first
            if not note.code and first in taken:
                code = (last_twin.get(first) or self.highest_twin(first)) + 1
                while code in taken:
                    code += 1
                last_twin[first] = code
            taken.add(code)
            codes.append(code)
        return codes


def _labels(note: Note) -> list[tuple[str, str, str]]:
    """Each as its kind, the value to find it by, and the text to show."""
    labels = [("todo", "", readable(todo)) for todo in note.todos]
    labels += [("tag", tag, "") for tag in note.tags]
    if title := note.title:
        labels.append(("title", name_key(title), readable(title)))
    return labels
