"""The passages' vectors: in a SQLite file that all servers share, and as sign bits in memory."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import disk
from ..catalog import Arrivals
from ..database import EACH
from ..notes import encode
from ..periods import Filter
from .model import Floats, Model
from .query import Query
from .ranking import Likeness
from .text import SPAN, passage, passage_starts, reference, spread, stem, words

SHORTLIST = 100  # passages that go from the rough comparison to the exact one
# How far from chance towards identity a passage must be, to count with no word in common. The bar
# rises with each tenfold of passages, since among more of them some come nearer by luck.
RELATED, LUCK = 0.14, 0.045
_SCALE = 250  # from a unit vector to bytes; few components pass a half

_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (build TEXT, clock INT);
CREATE TABLE IF NOT EXISTS passages (number INTEGER PRIMARY KEY, day INT, digest BLOB, whole BLOB);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest);
CREATE TABLE IF NOT EXISTS tokens (number INTEGER PRIMARY KEY, signs BLOB);
INSERT INTO state SELECT hex(randomblob(8)), 0 WHERE NOT EXISTS (SELECT * FROM state);
"""


class Vectors:
    """For one model and one catalog. The file is open only while in use, so it can be deleted."""

    def __init__(self, path: Path, model: Model) -> None:
        self.path = path
        self._model = model
        self._reset("")

    def _reset(self, build: str) -> None:
        self.clock = 0  # of what is in memory
        self._build = build
        self._sum = np.zeros(self._model.size, np.float32)
        self._numbers = self._days = np.zeros(0, np.int64)
        self._signs = _sign_words(np.zeros((0, self._model.size)))

    @contextmanager
    def _open(self, mode: str) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?mode={mode}", 2, uri=True)) as db, db:
            yield db

    def extend(
        self, since: Callable[[int], Arrivals], stopping: Event, each: Callable[..., Any]
    ) -> int:
        """Embed the next batch with `each`, a `map`. Returns the file's clock. Needs the lock."""
        disk.make_private(self.path.parent)
        with self._open("rwc") as db:
            db.execute("PRAGMA synchronous = OFF")
            db.executescript(_SCHEMA)
            ((before,),) = db.execute("SELECT clock FROM state")
            notes, gone, clock = since(before)
            places = [(note, start) for note in notes for start in passage_starts(note.text)]
            texts = [passage(*place) for place in places]
            known = {text: _stored(db, text) for text in texts}
            new = [text for text, vectors in known.items() if not vectors]
            for text, vectors in zip(new, each(self._embed, new), strict=True):
                if stopping.is_set():
                    return int(before)
                known[text] = vectors
            rows = [
                (reference(note.key, start), note.day, _digest(text), *known[text])
                for (note, start), text in zip(places, texts, strict=True)
            ]
            db.executemany("REPLACE INTO passages VALUES (?, ?, ?, ?)", (row[:4] for row in rows))
            db.executemany("REPLACE INTO tokens VALUES (?, ?)", ((row[0], row[4]) for row in rows))
            spans = [(key * SPAN, (key + 1) * SPAN) for key in gone]
            for table in ("passages", "tokens"):
                db.executemany(f"DELETE FROM {table} WHERE number >= ? AND number < ?", spans)
            if clock != before:
                db.execute("UPDATE state SET clock = ?", (clock,))
        return clock

    def _embed(self, text: str) -> tuple[bytes, bytes]:
        embedding = self._model.embed(text)
        scaled = np.clip(np.rint(embedding.whole * _SCALE), -127, 127).astype(np.int8)
        return scaled.tobytes(), np.packbits(embedding.tokens > 0, axis=1).tobytes()

    def load(self) -> None:
        """Bring into memory what any server has embedded since the last time."""
        with self._open("rw") as db:
            self._load(db)

    def _load(self, db: sqlite3.Connection) -> None:
        db.execute("BEGIN")
        ((build, clock),) = db.execute("SELECT * FROM state")
        if build != self._build:
            self._reset(build)
        sql = "SELECT number, day, whole FROM passages WHERE number >= ?"
        cursor = db.execute(sql, ((self.clock + 1) * SPAN,))
        parts = [(self._numbers, self._days, self._signs)]
        while rows := cursor.fetchmany(5000):
            numbers, days, blobs = zip(*rows, strict=True)
            wholes = self._wholes(blobs)
            self._sum += wholes.sum(axis=0)
            parts.append((np.array(numbers), np.array(days), _sign_words(wholes)))
        if len(parts) > 1:
            self._numbers, self._days, self._signs = map(np.hstack, zip(*parts, strict=True))
        self.clock = clock

    def _wholes(self, blobs: tuple[bytes, ...]) -> Floats:
        scaled = np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), self._model.size)
        return scaled / np.float32(_SCALE)

    def compare(
        self, query: Query, only: Filter, tagged: list[int], found: set[int], limit: int
    ) -> dict[int, Likeness]:
        """The likeness to the query of the passages `found` by words, and of the nearest ones."""
        embedding, pieces = self._model.embed_query(query.text)
        with self._open("rw") as db:
            self._load(db)
            # Leaning away from the notebook's average keeps bland notes from matching everything.
            aim = embedding.whole - self._sum / (len(self._numbers) + 20)
            numbers, wholes = self._shortlist(db, aim, only, tagged, found)
            nearness = wholes @ aim
            nearest = spread([numbers[n] for n in np.argsort(-nearness)], limit)
            sql = f"SELECT number, signs FROM tokens WHERE number IN {EACH}"
            rows = db.execute(sql, (json.dumps([*found.union(nearest)]),)).fetchall()
        if not rows:
            return {}
        by_term = self._by_term(query, pieces, [signs for _, signs in rows])
        chance = self._model.chance
        bar = chance + (1 - chance) * (RELATED + LUCK * np.log10(len(self._numbers) + 1))
        related = (wholes @ embedding.whole > bar).tolist()
        place = {number: n for n, number in enumerate(numbers)}
        return {
            number: Likeness(related[place[number]], float(nearness[place[number]]), each)
            for (number, _), each in zip(rows, by_term, strict=True)
            if number in place
        }

    def _shortlist(
        self, db: sqlite3.Connection, aim: Floats, only: Filter, tagged: list[int], found: set[int]
    ) -> tuple[tuple[int, ...], Floats]:
        """The passages whose signs agree best with the query's, and those `found`."""
        distance = np.zeros(len(self._numbers), np.uint16)
        for row, word in zip(self._signs, _sign_words(aim[None]), strict=True):
            distance += np.bitwise_count(row ^ word)
        first, last = only.days
        allowed = (self._days >= first) & (self._days <= last)
        if only.tag:
            allowed &= np.isin(self._numbers // SPAN, tagged)
        while True:
            places = np.flatnonzero(allowed)
            if len(places) > SHORTLIST:
                places = places[np.argpartition(distance[places], SHORTLIST)[:SHORTLIST]]
            near = self._numbers[places].tolist()
            wanted = json.dumps([*found.union(near)])
            sql = f"SELECT number, whole FROM passages WHERE number IN {EACH}"
            rows = dict(db.execute(sql, (wanted,)).fetchall())
            removed = places[[number not in rows for number in near]]
            self._days[removed], allowed[removed] = -1, False  # No filter admits that day.
            if len(removed) < SHORTLIST // 4:
                return tuple(rows), self._wholes(tuple(rows.values()))

    def _by_term(
        self, query: Query, pieces: list[tuple[str, Floats]], signs: list[bytes]
    ) -> list[list[float]]:
        """For each passage and term: how near the term's tokens come to any of the passage's."""
        size = self._model.size
        width = (size + 7) // 8
        packed = np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width)
        bits = np.unpackbits(packed, axis=1, count=size).astype(np.float32)
        starts = np.cumsum([0] + [len(each) // width for each in signs[:-1]])
        tokens = {stem(word): vectors for piece, vectors in pieces for word in words(piece, True)}
        own = [tokens.get(stem(term.word), np.zeros((0, size), np.float32)) for term in query.terms]
        if not any(map(len, own)):
            return [[0.0] * len(own) for _ in signs]
        every = np.concatenate(own)
        # With signs as 0 and 1 for -1 and 1, a dot product is twice this less the token's sum.
        nearest = 2 * np.maximum.reduceat(every @ bits.T, starts, axis=1).T - every.sum(axis=1)
        counts = [len(each) for each in own]
        means = np.repeat(np.diag(1 / np.maximum(counts, 1)), counts, axis=0)
        return list((nearest @ means / size**0.5).tolist())


def _digest(text: str) -> bytes:
    return hashlib.blake2b(encode(text), digest_size=8).digest()


def _stored(db: sqlite3.Connection, text: str) -> tuple[bytes, ...]:
    """A passage that an edit left alone keeps its vectors."""
    sql = "SELECT whole, signs FROM passages JOIN tokens USING (number) WHERE digest = ? LIMIT 1"
    return next(iter(db.execute(sql, (_digest(text),)).fetchall()), ())


def _sign_words(vectors: Floats) -> NDArray[np.uint64]:
    """Each vector's signs as 64-bit words, one row for each word, so that rows scan quickly."""
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)
