"""Finds notes in the mirror: by id, title, tag, day and place."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from .database import EACH
from .listing import Listing
from .mirror import Block
from .notes import TWINS, Note, name_key, read
from .periods import Filter

_COLUMNS = "n.block, n.at, n.size, n.day, n.code, n.key"
_NOTES = f"SELECT {_COLUMNS} FROM notes n"
_IN_ORDER = f"SELECT {_COLUMNS} FROM blocks b CROSS JOIN notes n USING (block)"
# The first condition lets SQLite use the partial index.
_LABELLED = "FROM labels WHERE kind != 'todo' AND kind = ? AND value = ?"
_LARGEST = 2**62  # SQLite takes no larger limit or offset


class Arrivals(NamedTuple):
    """What an index must take in to get from one time on the catalog's clock to a later one."""

    notes: list[Note]
    gone: list[int]
    clock: int


class Catalog(Listing):
    def by_code(self, code: int) -> Note | None:
        found = self._notes(f"{_NOTES} WHERE code = ?", code)
        if not found and self.list_all():
            return self.by_code(code)
        return found[0] if found else None

    def has(self, code: int) -> bool:
        found = self._db.value("SELECT 1 FROM notes WHERE code = ?", code)
        return bool(found) or (self.list_all() and self.has(code))

    def twins(self, first: int) -> int:
        """How many notes have the date and text behind this code."""
        sql = "SELECT count(*) FROM notes WHERE code BETWEEN ? AND ?"
        return int(self._db.value(sql, first, first + TWINS - 1))

    def by_keys(self, keys: Iterable[int]) -> list[Note]:
        return self._notes(f"{_NOTES} WHERE key IN {EACH}", json.dumps([*keys]))

    def by_title(self, title: str) -> list[Note]:
        self.list_all()
        sql = f"{_NOTES} WHERE key IN (SELECT key {_LABELLED})"
        found = self._notes(sql, "title", name_key(title))
        return sorted(found, key=lambda note: note.start)

    def above(self, offset: int) -> Note | None:
        """The last note that starts before this byte."""
        self.list_between(offset - 1, offset)
        where = "b.start < ?1 AND b.start + n.at < ?1 ORDER BY b.start DESC, n.at DESC LIMIT 1"
        return next(iter(self._notes(f"{_IN_ORDER} WHERE {where}", offset)), None)

    def below(self, offset: int) -> Note | None:
        """The first note that starts at or after this byte."""
        blocks = self.list_between(offset, offset + 1)
        self.list_between(end := blocks[-1].end if blocks else 0, end + 1)
        where = "b.start >= ? AND b.start + n.at >= ? ORDER BY b.start, n.at LIMIT 1"
        first = blocks[0].start if blocks else 0
        return next(iter(self._notes(f"{_IN_ORDER} WHERE {where}", first, offset)), None)

    def within(self, blocks: list[Block]) -> list[Note]:
        numbers = json.dumps([block.number for block in blocks])
        notes = self._notes(f"{_NOTES} WHERE block IN {EACH}", numbers)
        return sorted(notes, key=lambda note: note.start)

    def newest(self, only: Filter, limit: int, offset: int) -> list[Note]:
        """Newest first."""
        source = f"{_IN_ORDER} WHERE n.day BETWEEN ?2 AND ?3"
        if only.tag:
            source = f"{_through_labels(_COLUMNS)} AND l.value = ?6 AND l.day BETWEEN ?2 AND ?3"
        sql = f"{source} ORDER BY b.start DESC, n.at DESC LIMIT ?4 OFFSET ?5"
        parameters = ["tag", *only.days, min(limit, _LARGEST), min(offset, _LARGEST)]
        parameters += [only.tag] if only.tag else []
        if any(only):
            self.list_all()
        while True:
            found = self._notes(sql, *parameters)
            block = self._unlisted()
            if not block or (len(found) == limit and found[-1].start > block.start):
                return found
            if limit + offset > 1000:
                self.list_all()
            else:
                self._list([block])

    def count(self, only: Filter) -> int:
        self.list_all()
        if not (only.since or only.until):
            return self.total("tag", only.tag) if only.tag else self.total("note")
        source = f"{_LABELLED} AND" if only.tag else "FROM notes WHERE"
        tag = ("tag", only.tag) if only.tag else ()
        return int(
            self._db.value(f"SELECT count(*) {source} day BETWEEN ? AND ?", *tag, *only.days)
        )

    def keys_tagged(self, tag: str) -> list[int]:
        keys = self._db.value(f"SELECT json_group_array(key) {_LABELLED}", "tag", tag)
        return list(json.loads(keys))

    def labels(self, kind: str, limit: int, offset: int) -> list[tuple[Note, str]]:
        """Titles or open todos, newest note first. The notes carry their id and day only."""
        self.list_all()
        rows = self._db.execute(
            _through_labels("n.day, n.code, l.shown")
            + " ORDER BY b.start DESC, n.at DESC, l.line LIMIT ?2 OFFSET ?3",
            (kind, min(limit, _LARGEST), min(offset, _LARGEST)),
        )
        return [(Note("", "", b"", 0, day, code), shown) for day, code, shown in rows]

    def titles(self, part: str = "", limit: int = -1) -> list[str]:
        self.list_all()
        sql = (
            "SELECT shown FROM labels WHERE kind != 'todo' AND kind = 'title' AND instr(value, ?1) "
            "ORDER BY instr(value, ?1) > 1, value LIMIT ?2"
        )
        return [title for (title,) in self._db.execute(sql, (part, limit))]

    def titles_like(self, title: str) -> list[str]:
        """Titles that are this one, or this one with more or fewer words at the end."""
        self.list_all()
        words = name_key(title).split()
        shorter = json.dumps([" ".join(words[:n]) for n in range(1, len(words) + 1)])
        titles = "SELECT shown FROM labels WHERE kind != 'todo' AND kind = 'title'"
        sql = f"{titles} AND value IN {EACH} UNION ALL {titles} AND value BETWEEN ? AND ? LIMIT 1"
        longer = (" ".join(words) + ending for ending in " !")  # "!" follows the space
        return [shown for (shown,) in self._db.execute(sql, (shorter, *longer))]

    def tags(self) -> list[tuple[str, int]]:
        self.list_all()
        sql = "SELECT value, count FROM totals WHERE kind = 'tag' AND count ORDER BY -count, value"
        return self._db.execute(sql).fetchall()

    def total(self, kind: str, value: str = "") -> int:
        sql = "SELECT count FROM totals WHERE kind = ? AND value = ?"
        return self._db.value(sql, kind, value) or 0

    def since(self, clock: int, ticks: int, size: int) -> Arrivals:
        """What came and went in the next `ticks`, cut short once it passes `size` bytes."""
        until = min(clock + ticks, self.version()[1])
        rows = []
        for row in self._db.execute(
            f"{_NOTES} WHERE key > ? AND key <= ?", (clock, until)
        ).fetchall():
            rows.append(row)
            if (size := size - row[2]) < 0:
                until = row[-1]
                break
        gone = self._db.execute(
            "SELECT key FROM gone WHERE clock > ? AND clock <= ?", (clock, until)
        )
        return Arrivals(self._load(rows), [key for (key,) in gone], until)

    def _notes(self, sql: str, *parameters: object) -> list[Note]:
        return self._load(self._db.execute(sql, parameters).fetchall())

    def _load(self, rows: list[Any]) -> list[Note]:
        blocks = {number: self._mirror.block(number) for number in {row[0] for row in rows}}
        notes = []
        for number, at, size, day, code, key in rows:
            raw = blocks[number].data[at : at + size]
            notes.append(Note(*read(raw), raw, blocks[number].start + at, day, code, key))
        return notes


def _through_labels(columns: str) -> str:
    """Going block by block gives the notes in order, so a page of them needs no full sort."""
    return (
        f"SELECT {columns} FROM blocks b CROSS JOIN labels l USING (block) "
        "CROSS JOIN notes n USING (key) WHERE l.kind = ?1"
    )
