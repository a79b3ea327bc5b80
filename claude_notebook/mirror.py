"""A copy of the notebook as we last saw it, which is how a change made outside is told and undone.

It is kept in blocks that each begin at a date line. So a block parses alone, and a change costs
the blocks that it touches, however long the notebook is.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from .database import Database
from .disk import Splice, View
from .notes import DATE_LINE

BLOCK_SIZE = 8000
LOOK_AHEAD = 1 << 20  # how far a hand edit may push a block before we stop looking for it


class Place(NamedTuple):
    block: int
    start: int


class Block(NamedTuple):
    number: int
    start: int
    data: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.data)

    @property
    def place(self) -> Place:
        return Place(self.number, self.start)


_BLOCKS = "SELECT block, start, data FROM blocks CROSS JOIN contents USING (block)"


class Mirror:
    def __init__(self, db: Database) -> None:
        self._db = db

    @property
    def size(self) -> int:
        return self._db.value("SELECT start + size FROM blocks ORDER BY start DESC LIMIT 1") or 0

    def block(self, number: int) -> Block:
        return Block(*self._db.execute(f"{_BLOCKS} WHERE block = ?", (number,)).fetchall()[0])

    def blocks(self, start: int, end: int) -> list[Block]:
        """The blocks that hold any of the bytes from `start` up to `end`."""
        first = "SELECT coalesce(max(start), 0) FROM blocks WHERE start <= ?"
        sql = f"{_BLOCKS} WHERE start >= ({first}) AND start < ? ORDER BY start"
        return [Block(*row) for row in self._db.execute(sql, (start, end))]

    def read(self, start: int, end: int) -> bytes:
        start = max(start, 0)
        blocks = self.blocks(start, end) if start < end else []
        return b"".join(b.data[max(start - b.start, 0) : end - b.start] for b in blocks)

    def line_number(self, offset: int) -> int:
        (block,) = self.blocks(offset, offset + 1)
        above = self._db.value("SELECT total(lines) FROM blocks WHERE start < ?", block.start)
        return int(above) + _count_lines(block.data[: offset - block.start]) + 1

    def differences(self, file: View) -> list[Splice]:
        """The runs of whole blocks to replace for the mirror to equal the file."""
        splices = []
        old_end = new_end = 0  # of the last block that is still there
        with closing(self._db.execute(f"{_BLOCKS} ORDER BY start")) as blocks:
            for _, start, block in blocks:
                at = new_end
                if start > old_end or file.read(at, at + len(block)) != block:
                    if len(block) < BLOCK_SIZE // 2:
                        continue  # Too little to go by: it could be found at a twin of its notes.
                    at += file.read(at, at + len(block) + LOOK_AHEAD).find(block)
                    if at < new_end or not _is_edge(file, at):
                        continue
                if not _is_edge(file, at + len(block)):
                    continue
                if start > old_end or at > new_end:
                    splices.append(Splice(old_end, start, file.read(new_end, at)))
                old_end, new_end = start + len(block), at + len(block)
        if old_end < self.size or new_end < file.size:
            splices.append(Splice(old_end, self.size, file.read(new_end, file.size)))
        return splices

    def widen(self, splices: list[Splice]) -> list[Splice]:
        """The same change as runs of whole blocks, each of which still begins at a date line."""
        runs: list[tuple[int, int, list[Splice]]] = []
        for splice in splices:
            if runs and splice.end < runs[-1][1]:
                runs[-1][2].append(splice)
                continue
            blocks = self.blocks(splice.start - 1, splice.end + 1)
            start, end = (blocks[0].start, blocks[-1].end) if blocks else (0, 0)
            inside: list[Splice] = []
            if runs and start <= runs[-1][1]:
                start, _, inside = runs.pop()
            inside.append(splice)
            runs.append((start, end, inside))
        return [Splice(s, e, _apply(self.read(s, e), s, inside)) for s, e, inside in runs]

    def replace(self, runs: list[Splice]) -> list[Place]:
        """Replace runs of whole blocks. Returns where the new ones are."""
        db = self._db
        starts = []
        shift = 0
        moves = []
        for run, limit in zip(runs, [r.start for r in runs[1:]] + [self.size], strict=False):
            span = "SELECT block FROM blocks WHERE start >= ? AND start < ?"
            db.execute(f"DELETE FROM contents WHERE block IN ({span})", run[:2])
            db.execute("DELETE FROM blocks WHERE start >= ? AND start < ?", run[:2])
            starts.append(run.start + shift)
            shift += len(run.data) - (run.end - run.start)
            if shift:
                moves.append((shift, run.end, limit))
        # In this order, no block lands among those that have yet to move.
        ordered = [m for m in reversed(moves) if m[0] > 0] + [m for m in moves if m[0] < 0]
        db.executemany(
            "UPDATE blocks SET start = start + ? WHERE start >= ? AND start < ?", ordered
        )
        return [
            self._insert(start + at, data).place
            for start, run in zip(starts, runs, strict=True)
            for at, data in _cut(run.data)
        ]

    def extend(self, last: Block | None, data: bytes) -> Block:
        """Add whole dated notes after the last block. Returns the block that they went into."""
        if not last or len(last.data) + len(data) > BLOCK_SIZE:
            return self._insert(last.end if last else 0, data)
        whole = last.data + data
        self._db.execute("UPDATE contents SET data = ? WHERE block = ?", (whole, last.number))
        self._db.execute(
            "UPDATE blocks SET size = ?, lines = lines + ? WHERE block = ?",
            (len(whole), _count_lines(data), last.number),
        )
        return last._replace(data=whole)

    def _insert(self, start: int, data: bytes) -> Block:
        row = (start, len(data), _count_lines(data))
        number = self._db.execute("INSERT INTO blocks VALUES (NULL, ?, ?, ?, 0)", row).lastrowid
        self._db.execute("INSERT INTO contents VALUES (?, ?)", (number, data))
        return Block(number or 0, start, data)


def _count_lines(data: bytes) -> int:
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def _is_edge(file: View, at: int) -> bool:
    return at in (0, file.size) or bool(DATE_LINE.match(file.read(at - 1, at + 200), 1))


def _apply(data: bytes, offset: int, splices: list[Splice]) -> bytes:
    parts, at = [], 0
    for start, end, new in splices:
        parts += [data[at : start - offset], new]
        at = end - offset
    return b"".join([*parts, data[at:]])


def _cut(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Blocks of about the right size. A short remainder stays with the block before it."""
    at = 0
    while at < len(data):
        edge = DATE_LINE.search(data, at + BLOCK_SIZE)
        end = edge.start() if edge and len(data) - edge.start() > BLOCK_SIZE // 2 else len(data)
        yield at, data[at:end]
        at = end
