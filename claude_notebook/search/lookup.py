"""Reads the index: its words, and the passages that have them."""

import json
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from ..storage.database import EACH
from ..text.dates import Filter
from .indexing import State
from .passages import SERIAL, WRITTEN_IN, Passage, day_number, note_mark, posting, tag_mark


class Scope(NamedTuple):
    """The passages to look among."""

    first_day: int
    last_day: int
    condition: str = ""  # such as ` AND ("_in03")`, to follow an expression

    def within(self, first_day: int, last_day: int) -> "Scope":
        return Scope(max(self.first_day, first_day), min(self.last_day, last_day), self.condition)

    def has_day(self, day: int) -> bool:
        return self.first_day <= day <= self.last_day

    def having(self, words: Iterable[str]) -> "Scope":
        return self._replace(condition=f"{self.condition} AND {any_of(words)}")

    def without(self, words: Iterable[str]) -> "Scope":
        return self._replace(condition=f"{self.condition} NOT {any_of(words)}")


def any_of(words: Iterable[str]) -> str:
    """An FTS5 expression. No word holds a quotation mark, so none can be taken for syntax."""
    return '("' + '" OR "'.join(words) + '")'


def all_of(groups: Iterable[Iterable[str]]) -> str:
    """An expression for a word from each group."""
    return " AND ".join(map(any_of, groups))


ANY_PASSAGE = any_of([WRITTEN_IN, *(f"{WRITTEN_IN}{month:02}" for month in range(1, 13))])
_MATCHING = "FROM postings(?) WHERE rowid BETWEEN ? AND ?"


def _parameters(expression: str, scope: Scope) -> tuple[str, int, int]:
    first, last = posting(scope.first_day, 0), posting(scope.last_day, SERIAL)
    return expression + scope.condition, first, last


class Vocabulary:
    """The index's longer words in one string, which takes little memory and is quick to scan."""

    def __init__(self) -> None:
        self.text = "\n"
        self._build, self._last_id = "", 0

    def follow(self, db: Connection, build: str) -> None:
        if self._build != build:
            self.text, self._build, self._last_id = "\n", build, 0
        long_enough = "CASE WHEN length(word) > 3 THEN word END"  # to hold another
        sql = f"SELECT group_concat({long_enough}, char(10)), max(id) FROM words WHERE id > ?"
        new, last_id = db.execute(sql, (self._last_id,)).fetchone()
        self._last_id = last_id or self._last_id
        if new:
            self.text += f"{new}\n"

    def containing(self, part: str) -> Iterator[str]:
        text, end = self.text, 0
        while (at := text.find(part, end)) >= 0:
            end = text.index("\n", at)
            yield text[text.rindex("\n", 0, at) + 1 : end]


class Lookup:
    def __init__(self, db: Connection, state: State, vocabulary: Vocabulary, share: float) -> None:
        self._db = db
        self.share = share  # of the notebook that is indexed
        self.build = state.build
        self.total = state.passages
        self.vocabulary = vocabulary
        vocabulary.follow(db, state.build)

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        """How many passages have each word, for those that any has."""
        sql = f"SELECT word, count FROM words WHERE word IN {EACH} AND count > 0"
        return dict(self._db.execute(sql, (json.dumps(list(words)),)))

    def starting(self, start: str) -> list[str]:
        sql = "SELECT group_concat(word, ' ') FROM words WHERE word >= ? AND word < ?"
        (found,) = self._db.execute(sql, (start, start + "\U0010ffff")).fetchone()
        return str(found or "").split()

    def ending(self, end: str, length: int) -> list[str]:
        """The words of about this length that end so."""
        sql = """SELECT group_concat(word, ' ') FROM words
            WHERE substr(word, -2) = substr(?1, -2) AND substr(word, -length(?1)) = ?1
            AND length(word) > 2 AND length(word) BETWEEN ?2 - 2 AND ?2 + 2"""
        (found,) = self._db.execute(sql, (end, length)).fetchone()
        return str(found or "").split()

    def scope(self, only: Filter) -> Scope:
        scope = Scope(day_number(only.first_day), day_number(only.last_day))
        if not only.tag:
            return scope
        mark = tag_mark(only.tag)
        logs = self._db.execute("SELECT position FROM logs WHERE instr(tags, ?)", (mark,))
        return scope.having([mark, *(note_mark(position) for (position,) in logs)])

    def newest(self, expression: str, scope: Scope, limit: int) -> list[int]:
        """The postings of the newest passages that match. A limit of -1 gives all."""
        newest = f"SELECT rowid {_MATCHING} ORDER BY rowid DESC LIMIT ?"
        sql = f"SELECT json_group_array(rowid) FROM ({newest})"
        (found,) = self._db.execute(sql, (*_parameters(expression, scope), limit)).fetchone()
        return list(json.loads(found))

    def count(self, expression: str, scope: Scope) -> int:
        sql = f"SELECT count(*) {_MATCHING}"
        return int(self._db.execute(sql, _parameters(expression, scope)).fetchone()[0])

    def passages(self, postings: Iterable[int]) -> list[Passage]:
        """In the order given."""
        return list(self.each_passage(postings))

    def each_passage(self, postings: Iterable[int]) -> Iterator[Passage]:
        """As `passages`, but each is read only when it is asked for."""
        serials = json.dumps([each & SERIAL for each in postings])
        sql = "SELECT passages.* FROM json_each(?) CROSS JOIN passages ON serial = value"
        return map(Passage._make, self._db.execute(sql, (serials,)))

    def passages_in(self, position: int, limit: int) -> list[Passage]:
        sql = "SELECT * FROM passages WHERE position = ? LIMIT ?"
        return list(map(Passage._make, self._db.execute(sql, (position, limit))))

    def count_after(self, serial: int) -> int:
        sql = "SELECT count(*) FROM passages WHERE serial > ?"
        return int(self._db.execute(sql, (serial,)).fetchone()[0])

    def passages_after(self, serial: int, limit: int) -> list[Passage]:
        sql = "SELECT * FROM passages WHERE serial > ? ORDER BY serial LIMIT ?"
        return list(map(Passage._make, self._db.execute(sql, (serial, limit))))
