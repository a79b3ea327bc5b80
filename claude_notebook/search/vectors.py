"""The passages' vectors: in a SQLite file that all servers share, and as sign bits in memory.

The file has them by their text, so a passage is embedded once, wherever it moves. Only `embed`
may be called without the index's lock.
"""

import hashlib
import itertools
import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import NotebookError
from ..storage.database import EACH, is_damage
from .lookup import ANY_PASSAGE, Lookup, Scope
from .model import Floats, Model
from .passages import SERIAL, SERIAL_BITS, Passage, posting
from .query import Query
from .ranking import ByMeaning, Likeness
from .words import words_of

FOLLOWED = 1000  # passages that are brought into memory at once
SHORTLIST = 100  # passages that go from the rough comparison to the exact one
PER_NOTE = 4  # the most of the nearest passages that one note may have
# How far from chance towards identity a passage must be, to count with no word in common. The bar
# rises with each tenfold of passages, since among more of them some come nearer by luck.
RELATED, LUCK = 0.14, 0.045
_SCALE = 250  # from a unit vector to bytes; few components pass a half
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (digest INTEGER PRIMARY KEY, whole BLOB, tokens BLOB)"


class Row(NamedTuple):
    digest: int  # of the text
    whole: bytes
    tokens: bytes  # the signs of each token's vector


class Vectors:
    def __init__(self, folder: Path, model: Model) -> None:
        self.path = folder / f"vectors-{model.fingerprint}.db"
        self._model = model
        self._forget("")

    def _forget(self, build: str) -> None:
        self.last_serial = 0  # Every passage up to this one is in memory.
        self._build = build
        self._sum = np.zeros(self._model.size, np.float32)
        self._postings = np.zeros(0, np.int64)
        self._signs = _sign_words(np.zeros((0, self._model.size)))

    def embed(self, text: str) -> Row:
        embedding = self._model.embed(text)
        whole = np.clip(np.rint(embedding.whole * _SCALE), -127, 127).astype(np.int8)
        tokens = np.packbits(embedding.tokens > 0, axis=1)
        return Row(_digest(text), whole.tobytes(), tokens.tobytes())

    def store(self, rows: list[Row]) -> None:
        if rows:
            with self._open() as db, db:
                db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A damaged file is removed. No fault of this file passes for one of the word index."""
        try:
            with closing(sqlite3.connect(self.path)) as db:
                db.executescript(f"PRAGMA synchronous = OFF; {_SCHEMA}")
                yield db
        except sqlite3.Error as error:
            if is_damage(error):
                with suppress(OSError):
                    self.path.unlink()
            raise NotebookError(f"{self.path}: {error}") from error

    def _read(self, passages: list[Passage]) -> dict[int, Row]:
        """The rows that these passages have, by serial.

        However the vectors were damaged or lost, it shows here as a row that is missing. Then
        memory is filled anew, and what is missing is embedded again.
        """
        digests = {passage.serial: _digest(passage.titled_text) for passage in passages}
        found = []
        with suppress(NotebookError), self._open() as db:
            sql = f"SELECT * FROM vectors WHERE digest IN {EACH}"
            found = db.execute(sql, (json.dumps(list(digests.values())),)).fetchall()
        sound = {row.digest: row for row in map(Row._make, found) if self._is_sound(row)}
        rows = {serial: sound[digest] for serial, digest in digests.items() if digest in sound}
        if any(serial <= self.last_serial for serial in digests.keys() - rows.keys()):
            self._forget(self._build)
        return rows

    def _is_sound(self, row: Row) -> bool:
        if not (isinstance(row.whole, bytes) and isinstance(row.tokens, bytes) and row.tokens):
            return False
        return len(row.whole) == self._model.size and len(row.tokens) % self._token_bytes == 0

    @property
    def _token_bytes(self) -> int:
        return (self._model.size + 7) // 8

    def follow(self, lookup: Lookup) -> list[str]:
        """Bring the next passages into memory. Returns the texts of those that have no row."""
        if self._build != lookup.build:
            self._forget(lookup.build)
        passages = lookup.passages_after(self.last_serial, FOLLOWED)
        rows = self._read(passages)
        ready = list(itertools.takewhile(lambda passage: passage.serial in rows, passages))
        if ready:
            wholes = self._wholes([rows[passage.serial] for passage in ready])
            self._sum += wholes.sum(axis=0)
            self._signs = np.hstack([self._signs, _sign_words(wholes)])
            postings = [posting(passage.day, passage.serial) for passage in ready]
            self._postings = np.append(self._postings, postings)
            self.last_serial = ready[-1].serial
        texts = dict.fromkeys(
            passage.titled_text for passage in passages if passage.serial not in rows
        )
        return list(texts)

    def _wholes(self, rows: list[Row]) -> Floats:
        scaled = np.frombuffer(b"".join(row.whole for row in rows), np.int8)
        return scaled.reshape(len(rows), self._model.size) / np.float32(_SCALE)

    def compare(
        self, query: Query, scope: Scope, found: list[Passage], lookup: Lookup, limit: int
    ) -> ByMeaning | None:
        """The likeness to the query of the passages `found` by words, and of the nearest ones."""
        if self._build != lookup.build:
            self._forget(lookup.build)
        if not self.last_serial or not self._model.can_spell(query.text):
            return None
        embedding, pieces = self._model.embed_query(query.text)
        # Leaning away from the notebook's average keeps bland notes from matching everything.
        aim = embedding.whole - self._sum / (len(self._postings) + 20)
        passages = {p.serial: p for p in [*found, *self._shortlist(aim, scope, lookup)]}
        if not (rows := self._read(list(passages.values()))):
            return None
        wholes = self._wholes(list(rows.values()))
        nearness = dict(zip(rows, (wholes @ aim).tolist(), strict=True))
        related = dict(zip(rows, (wholes @ embedding.whole > self._bar()).tolist(), strict=True))
        by_nearness = sorted(rows, key=nearness.__getitem__, reverse=True)
        nearest = _spread([passages[serial] for serial in by_nearness])[:limit]
        # A query alone is too short to tell its language by; the notes nearest to it share that.
        sample = [query.text, *(passage.text[:200] for passage in nearest[:8])]
        if not (trust := self._model.legibility(" ".join(sample))):
            return None

        serials = list(rows.keys() & {passage.serial for passage in found + nearest})
        by_term = self._by_term(query, pieces, [rows[serial].tokens for serial in serials])
        likeness = {
            serial: Likeness(related[serial] and trust > 0.5, nearness[serial], each)
            for serial, each in zip(serials, by_term, strict=True)
        }
        return ByMeaning(trust, nearest, likeness)

    def _bar(self) -> float:
        chance = self._model.chance
        return chance + (1 - chance) * (RELATED + LUCK * math.log10(len(self._postings) + 1))

    def _shortlist(self, aim: Floats, scope: Scope, lookup: Lookup) -> list[Passage]:
        """The passages whose signs agree best with the query's."""
        distance = np.zeros(len(self._postings), np.uint16)
        for row, word in zip(self._signs, _sign_words(aim[None]), strict=True):
            distance += np.bitwise_count(row ^ word)
        days = self._postings >> SERIAL_BITS
        allowed = (days >= scope.first_day) & (days <= scope.last_day)
        if scope.condition:
            allowed &= np.isin(self._postings, lookup.newest(ANY_PASSAGE, scope, -1))
        while True:
            places = np.flatnonzero(allowed)
            if len(places) > SHORTLIST:
                places = places[np.argpartition(distance[places], SHORTLIST)[:SHORTLIST]]
            passages = lookup.passages(self._postings[places].tolist())
            present = [passage.serial for passage in passages]
            removed = places[~np.isin(self._postings[places] & SERIAL, present)]
            self._postings[removed], allowed[removed] = -1, False  # No scope has that day.
            if len(removed) < SHORTLIST // 4:
                return passages

    def _by_term(
        self, query: Query, pieces: list[tuple[str, Floats]], signs: list[bytes]
    ) -> list[list[float]]:
        """For each passage and term: how near the term's tokens come to any of the passage's."""
        size, width = self._model.size, self._token_bytes
        packed = np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width)
        bits = np.unpackbits(packed, axis=1, count=size).astype(np.float32)
        starts = np.cumsum([0] + [len(each) // width for each in signs[:-1]])
        tokens = {word: vectors for piece, vectors in pieces for word in words_of(piece).split()}
        own = [tokens.get(term.word, np.zeros((0, size), np.float32)) for term in query.terms]
        if not any(map(len, own)):
            return [[0.0] * len(own) for _ in signs]
        every = np.concatenate(own)
        # With signs as 0 and 1 for -1 and 1, a dot product is twice this less the token's sum.
        nearest = 2 * np.maximum.reduceat(every @ bits.T, starts, axis=1).T - every.sum(axis=1)
        counts = [len(each) for each in own]
        means = np.repeat(np.diag(1 / np.maximum(counts, 1)), counts, axis=0)
        return list((nearest @ means / size**0.5).tolist())


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _spread(passages: list[Passage]) -> list[Passage]:
    taken: Counter[int] = Counter()
    kept = []
    for passage in passages:
        taken[passage.position] += 1
        if taken[passage.position] <= PER_NOTE:
            kept.append(passage)
    return kept


def _sign_words(vectors: Floats) -> NDArray[np.uint64]:
    """Each vector's signs as 64-bit words, one row for each word, so that rows scan quickly."""
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)
