"""The passages' vectors: in the index, which all servers share, and as sign bits in memory."""

import itertools
import json
import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...storage.database import EACH
from ..passages import Passage
from ..query import Query
from ..ranker import Likeness
from ..tables import POSTING, SERIAL, SERIAL_BITS, Scope, Tables
from .model import Floats, Model

SHORTLIST = 100  # passages that go from the rough comparison to the exact one
NEAREST = 20  # passages that join those found by words
PER_NOTE = 4  # the most of those that one note may have
ALSO = 0.5  # the pull of `also`, beside that of the query
# How far from chance towards identity a passage must be, to count with no word in common. The bar
# rises with each tenfold of passages, since among more of them some come nearer by luck.
RELATED, LUCK = 0.14, 0.045
_SCALE = 250  # from a unit vector to bytes; few components pass a half
_ROWS = "FROM vectors JOIN passages USING (serial) WHERE model = ? AND vectors.serial"


class Embedded(NamedTuple):
    serial: int  # of the passage
    whole: bytes
    tokens: bytes  # the signs of each token's vector


class Vectors:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.left = self.total = 0  # passages with no vector yet, and all, as last counted
        self._forget("")

    def _forget(self, build: str) -> None:
        self._build, self._last_serial = build, 0  # Every passage up to that one is in memory.
        self._sum = np.zeros(self._model.size, np.float32)
        self._postings = np.zeros(0, np.int64)
        self._signs = _sign_words(np.zeros((0, self._model.size)))

    def _follow(self, tables: Tables) -> None:
        """Bring into memory what any server has embedded since the last time."""
        if self._build != tables.state.build:
            self._forget(tables.state.build)
        sql = f"SELECT {POSTING}, whole {_ROWS} > ? ORDER BY vectors.serial"
        cursor = tables.db.execute(sql, (self._model.fingerprint, self._last_serial))
        while rows := cursor.fetchmany(2000):
            wholes = self._unpacked([whole for _, whole in rows])
            self._sum += wholes.sum(axis=0)
            self._signs = np.hstack([self._signs, _sign_words(wholes)])
            self._postings = np.append(self._postings, [posting for posting, _ in rows])
            self._last_serial = rows[-1][0] & SERIAL
        sql = "SELECT count(*) FROM passages WHERE serial > ?"
        (self.left,) = tables.db.execute(sql, (self._last_serial,)).fetchone()
        self.total = tables.state.passages

    def waiting(self, most: int, tables: Tables) -> tuple[str, list[Passage]]:
        """The index's build, and its next passages to embed."""
        self._follow(tables)
        condition = "serial > ? ORDER BY serial LIMIT ?"
        return self._build, tables.passages_where(condition, self._last_serial, most)

    def embed(self, passage: Passage) -> Embedded:
        """Only this may be called without the index's lock."""
        embedding = self._model.embed(passage.titled_text)
        whole = np.clip(np.rint(embedding.whole * _SCALE), -127, 127).astype(np.int8)
        tokens = np.packbits(embedding.tokens > 0, axis=1)
        return Embedded(passage.serial, whole.tobytes(), tokens.tobytes())

    def store(self, build: str, rows: list[Embedded], tables: Tables) -> None:
        """Unless their passages have gone meanwhile, or the whole index has."""
        if build == tables.state.build:
            sql = "REPLACE INTO vectors SELECT serial, ?2, ?3, ?4 FROM passages WHERE serial = ?1"
            tables.db.executemany(sql, [(*row, self._model.fingerprint) for row in rows])

    def compare(
        self, query: Query, scope: Scope, found: list[Passage], limit: int, tables: Tables
    ) -> dict[int, Likeness]:
        """By serial, of the passages that were `found` by words, and of the nearest ones."""
        self._follow(tables)
        if not self._model.can_spell(query.text):
            return {}
        asked, tokens = self._model.embed_query(query.text)
        # Leaning away from the notebook's average keeps bland notes from matching everything.
        average = self._sum / (len(self._postings) + 20)
        aim = asked - average
        if query.also and self._model.can_spell(query.also):
            also, its_tokens = self._model.embed_query(query.also)
            aim, tokens = (aim + ALSO * (also - average)) / (1 + ALSO), its_tokens | tokens

        passages = {each.serial: each for each in found + self._rough(aim, scope, tables)}
        sql = f"SELECT serial, whole, tokens {_ROWS} IN {EACH}"
        rows = tables.db.execute(sql, (self._model.fingerprint, json.dumps(list(passages))))
        embedded = {row.serial: row for row in map(Embedded._make, rows)}
        unpacked = self._unpacked([row.whole for row in embedded.values()])
        wholes = dict(zip(embedded, unpacked, strict=True))
        in_order = sorted(wholes, key=lambda serial: -float(wholes[serial] @ aim))
        nearest = _spread([passages[serial] for serial in in_order])[: max(NEAREST, 2 * limit)]
        # A query alone is too short to tell its language by; the notes nearest to it share that.
        sample = [query.text, *(passage.text[:200] for passage in nearest[:8])]
        if not (nearest and (trust := self._model.legibility(" ".join(sample)))):
            return {}

        serials = list(embedded.keys() & {passage.serial for passage in found + nearest})
        terms = [tokens.get(term.word) for term in query.terms]
        by_term = self._by_term(terms, [embedded[serial].tokens for serial in serials])
        bar, chance = RELATED + LUCK * math.log10(len(self._postings) + 1), self._model.chance
        alike = {}
        for serial, each in zip(serials, by_term, strict=True):
            is_related = trust > 0.5 and wholes[serial] @ asked > chance + (1 - chance) * bar
            alike[serial] = Likeness(bool(is_related), trust, float(wholes[serial] @ aim), each)
        return alike

    def _unpacked(self, wholes: list[bytes]) -> Floats:
        scaled = np.frombuffer(b"".join(wholes), np.int8)
        return scaled.reshape(len(wholes), self._model.size) / np.float32(_SCALE)

    def _rough(self, aim: Floats, scope: Scope, tables: Tables) -> list[Passage]:
        """The passages whose signs agree best with the query's."""
        distance = np.zeros(len(self._postings), np.uint16)
        for row, word in zip(self._signs, _sign_words(aim[None]), strict=True):
            distance += np.bitwise_count(row ^ word)
        days = self._postings >> SERIAL_BITS
        allowed = (days >= scope.first_day) & (days <= scope.last_day)
        if scope.expression:
            allowed &= np.isin(self._postings, tables.newest(scope))
        places = np.flatnonzero(allowed)
        in_order = self._postings[places[np.argsort(distance[places], kind="stable")]]
        starts = range(0, len(places), SHORTLIST)
        batches = (in_order[at : at + SHORTLIST].tolist() for at in starts)
        still_there = itertools.chain.from_iterable(map(tables.passages, batches))
        return list(itertools.islice(still_there, SHORTLIST))

    def _by_term(self, terms: list[Floats | None], signs: list[bytes]) -> list[list[float]]:
        """For each passage and term: how near the term's tokens come to any of the passage's."""
        size, width = self._model.size, (self._model.size + 7) // 8
        packed = np.frombuffer(b"".join(signs), np.uint8).reshape(-1, width)
        theirs = np.unpackbits(packed, axis=1, count=size).astype(np.float32) * 2 - 1
        starts = np.cumsum([0] + [len(each) // width for each in signs[:-1]])
        nearest = np.zeros((len(signs), len(terms)))
        for n, own in enumerate(terms):
            if own is not None and len(own):
                nearest[:, n] = np.maximum.reduceat(theirs @ own.T, starts).mean(axis=1)
        return list((nearest / size**0.5).tolist())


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
