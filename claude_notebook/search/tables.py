"""The index's tables: how notes go in, and how words and passages are looked up."""

import json
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..storage.database import EACH, insert
from ..storage.snapshot import Arrivals
from ..text.dates import Filter
from ..text.note import Note
from ..text.outline import Line, dated_lines
from ..text.strings import encode
from .passages import (
    CHANGED,
    LENGTH,
    MARK,
    Passage,
    note_mark,
    passages_of,
    tag_mark,
    tag_marks,
    words_and_marks,
)
from .words import KEPT_MARKS

LONG = 20  # Of a note with more passages than this, only those that change are indexed again.
MANY = 500  # passages. After more at once, all words are counted afresh.
# A posting is a passage's day, as in 20260105, and then these bits for its serial.
SERIAL_BITS = 32
SERIAL = (1 << SERIAL_BITS) - 1
POSTING = f"replace(substr(date, 1, 10), '-', '') << {SERIAL_BITS} | serial"
_MATCHES = "SELECT rowid AS posting FROM postings(?) WHERE rowid BETWEEN ? AND ?"
_COLUMNS, _PASSAGES = "passages.*, ifnull(changed, '')", "passages LEFT JOIN notes USING (position)"

SCHEMA = f"""
-- How far the snapshot is indexed. `build` tells this file from one that was made in its place.
CREATE TABLE state (identity, build, revision, change, change_at, passages, is_tidy);
INSERT INTO state VALUES ('', hex(randomblob(8)), 0, 0, 0, 0, 1);
CREATE TABLE passages (
    position, date, start, text, title, words, serial INTEGER PRIMARY KEY AUTOINCREMENT
);
CREATE INDEX passages_by_note ON passages (position, start);
-- When a note changed; and of a long one, its tags and a digest of all before its last entry
CREATE TABLE notes (position INTEGER PRIMARY KEY, changed, tags, last_start, digest);
CREATE INDEX long_notes ON notes (tags);
CREATE VIRTUAL TABLE postings USING fts5 (
    words, content = '', detail = none, columnsize = 0,
    tokenize = "ascii tokenchars '{MARK}{KEPT_MARKS}'"
);
INSERT INTO postings (postings, rank) VALUES ('automerge', 0), ('crisismerge', 4),
    ('hashsize', 4000000);
CREATE VIRTUAL TABLE terms USING fts5vocab (postings, row);

-- How many passages have each word, and the words by their runs of three letters
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT UNIQUE, count);
CREATE INDEX words_by_end ON words (substr(word, -2), length(word), word) WHERE length(word) > 3;
CREATE VIRTUAL TABLE spellings USING fts5 (word, content = '', columnsize = 0, tokenize = trigram);
INSERT INTO spellings (spellings, rank) VALUES ('automerge', 0), ('crisismerge', 4);
CREATE TRIGGER new_word AFTER INSERT ON words WHEN length(new.word) > 3 BEGIN
    INSERT INTO spellings (rowid, word) VALUES (new.id, new.word);
END;
CREATE TRIGGER dead_word AFTER UPDATE OF count ON words WHEN new.count = 0 BEGIN
    INSERT INTO spellings (spellings, rowid, word)
        SELECT 'delete', new.id, new.word WHERE length(new.word) > 3;
    DELETE FROM words WHERE id = new.id;
END;

CREATE TABLE vectors (serial INT, whole, tokens, model, PRIMARY KEY (serial, model));
"""


class IndexState(NamedTuple):
    identity: str  # of the snapshot
    build: str
    revision: int
    change: int  # the history's last, when that revision was read
    change_at: float
    passages: int
    is_tidy: bool


class Scope(NamedTuple):
    """Some passages: those of these days that fit an FTS5 expression."""

    first_day: int
    last_day: int
    expression: str = ""
    exclusion: str = ""  # which follows that

    def having(self, *groups: Iterable[str]) -> "Scope":
        """A word of each group."""
        parts = filter(None, [self.expression, *map(_any_of, groups)])
        return self._replace(expression=" AND ".join(parts))

    def lacking(self, words: Iterable[str]) -> "Scope":
        return self._replace(exclusion=f" NOT {_any_of(words)}")

    @property
    def parameters(self) -> tuple[str, int, int]:
        first, last = self.first_day << SERIAL_BITS, self.last_day << SERIAL_BITS | SERIAL
        return self.expression + self.exclusion, first, last


def _any_of(words: Iterable[str]) -> str:
    """No word holds a quotation mark, so none can be taken for syntax."""
    return '("' + '" OR "'.join(words) + '")'


def _digest(note: Note, end: int) -> int:
    """Never 0."""
    return zlib.crc32(encode(note.date + note.day + note.text[:end])) + 1


class Tables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.state = IndexState(*db.execute("SELECT * FROM state").fetchone())

    # Words

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        """How many passages have each word, for those that any has."""
        sql = f"SELECT word, count FROM words WHERE word IN {EACH}"
        return dict(self.db.execute(sql, (json.dumps(list(words)),)))

    def words_starting(self, start: str) -> list[str]:
        return self._words("words WHERE word >= ? AND word < ?", start, start + "\U0010ffff")

    def words_ending(self, end: str, length: int) -> list[str]:
        """Those of about this length."""
        source = """words WHERE substr(word, -2) = substr(?1, -2) AND word GLOB '*' || ?1
            AND length(word) > 3 AND length(word) BETWEEN ?2 - 2 AND ?2 + 2"""
        return self._words(source, end, length)

    def words_containing(self, part: str) -> list[str]:
        """`part` has three characters or more."""
        having = "SELECT rowid FROM spellings(?) LIMIT 400"
        return self._words(f"words WHERE id IN ({having})", f'"{part}"')

    def _words(self, source: str, *parameters: object) -> list[str]:
        sql = f"SELECT ifnull(group_concat(word, ' '), '') FROM {source}"
        return str(self.db.execute(sql, parameters).fetchone()[0]).split()

    # Passages

    def scope(self, only: Filter) -> Scope:
        first, last = (int(day.replace("-", "") or 0) for day in (only.first_day, only.last_day))
        scope = Scope(first, last)
        if not only.tag:
            return scope
        sql = "SELECT position FROM notes WHERE tags > '' AND instr(tags, ?)"
        long_notes = self.db.execute(sql, (tag_mark(only.tag),))
        return scope.having([tag_mark(only.tag), *(note_mark(each) for (each,) in long_notes)])

    def newest(self, scope: Scope, limit: int = -1) -> list[int]:
        """Postings, by day. A limit of -1 gives all."""
        sql = f"SELECT json_group_array(posting) FROM ({_MATCHES} ORDER BY rowid DESC LIMIT ?)"
        return list(json.loads(self.db.execute(sql, (*scope.parameters, limit)).fetchone()[0]))

    def last_changed(self, scope: Scope) -> list[int]:
        """The posting of the passage whose note changed last, if any did."""
        sql = f"""SELECT posting FROM ({_MATCHES}) CROSS JOIN {_PASSAGES}
            WHERE serial = posting & {SERIAL} AND changed > '' ORDER BY changed DESC LIMIT 1"""
        return [each for (each,) in self.db.execute(sql, scope.having([CHANGED]).parameters)]

    def passages(self, postings: Iterable[int]) -> Iterator[Passage]:
        """In the order given. Each is read only when it is asked for."""
        serials = json.dumps([each & SERIAL for each in postings])
        sql = f"SELECT {_COLUMNS} FROM json_each(?) CROSS JOIN {_PASSAGES} WHERE serial = value"
        return map(Passage._make, self.db.execute(sql, (serials,)))

    def passages_where(self, condition: str, *parameters: object) -> list[Passage]:
        sql = f"SELECT {_COLUMNS} FROM {_PASSAGES} WHERE {condition}"
        return list(map(Passage._make, self.db.execute(sql, parameters)))

    # Taking in changes

    def store(self, arrivals: Arrivals) -> None:
        self.db.execute("BEGIN")
        gone, new = self._compare(arrivals)
        is_tidy = self.state.is_tidy and len(gone) + len(new) < MANY
        if is_tidy:
            self._adjust_counts(gone, new)
        serials = (json.dumps([passage.serial for passage in gone]),)
        self.db.execute(
            f"INSERT INTO postings (postings, rowid, words) SELECT 'delete', {POSTING}, words "
            f"FROM passages WHERE serial IN {EACH} ORDER BY 2",
            serials,
        )
        for table in ("passages", "vectors"):
            self.db.execute(f"DELETE FROM {table} WHERE serial IN {EACH}", serials)
        new.sort(key=lambda passage: passage.date)  # FTS5 is quick only while its ids go up.
        last = self.db.execute("SELECT ifnull(max(serial), 0) FROM passages").fetchone()
        table = "passages (position, date, start, text, title, words)"
        insert(self.db, table, [passage[:6] for passage in new])
        added = f"SELECT {POSTING}, words FROM passages WHERE serial > ?"
        self.db.execute(f"INSERT INTO postings (rowid, words) {added}", last)
        self.db.execute(
            "UPDATE state SET revision = ?, change = ?, change_at = ?, passages = passages + ?, "
            "is_tidy = ?",
            (arrivals.revision, *arrivals.last_change, len(new) - len(gone), is_tidy),
        )
        self.db.commit()
        self.state = Tables(self.db).state

    def tidy(self) -> None:
        """After large batches, merge what each has added, and count the words afresh."""
        self.db.executescript(f"""
            BEGIN;
            INSERT INTO postings (postings) VALUES ('optimize');
            UPDATE words SET count = 0 WHERE word NOT IN (SELECT term FROM terms);
            INSERT INTO words (word, count) SELECT term, doc FROM terms
                WHERE term NOT GLOB '{MARK}*'
                ON CONFLICT (word) DO UPDATE SET count = excluded.count;
            INSERT INTO spellings (spellings) VALUES ('optimize');
            UPDATE state SET is_tidy = 1;
            COMMIT;
        """)

    def _compare(self, arrivals: Arrivals) -> tuple[list[Passage], list[Passage]]:
        """The passages that have gone, and the new ones."""
        cleared = {*arrivals.removed, *(note.position for note in arrivals.notes)}
        these = (json.dumps(list(cleared)),)
        sql = f"SELECT position, last_start, digest FROM notes WHERE position IN {EACH} AND digest"
        were_long = {row[0]: row[1:] for row in self.db.execute(sql, these)}
        self.db.execute(f"DELETE FROM notes WHERE position IN {EACH}", these)
        gone, new = [], []
        for note in arrivals.notes:
            dated = dated_lines(note)
            is_long = len(dated) >= LONG or len(note.text) > LONG * LENGTH
            marks = self._store_note(note, dated, is_long)
            if is_long and note.position in were_long:
                cleared.remove(note.position)
                start, digest = were_long[note.position]
                begins_an_entry = any(line.start == start for line in reversed(dated))
                is_as_it_was = begins_an_entry and digest == _digest(note, start)
                its_gone, passages = self._keep_unchanged(note, start if is_as_it_was else 0)
                gone += its_gone
            else:
                passages = list(passages_of(note))
            new += [Passage(*each[:5], words_and_marks(each, marks)) for each in passages]
        return gone + self.passages_where(f"position IN {EACH}", json.dumps(list(cleared))), new

    def _store_note(self, note: Note, dated: list[Line], is_long: bool) -> list[str]:
        """Returns the marks that its passages must carry."""
        # Adding an entry changes a log, but makes none of its other entries newer.
        by_an_entry = any(line.date[:10] == note.changed[:10] for line in reversed(dated))
        changed, tags = "" if by_an_entry else note.changed, tag_marks(note)
        marks = [note_mark(note.position)] if dated or len(note.text) > LENGTH else []
        if is_long:
            last = dated[-1].start if dated else 0
            row = (note.position, changed, " ".join(tags), last, _digest(note, last))
            self.db.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", row)
            return [*marks, CHANGED]
        if changed:
            self.db.execute("INSERT INTO notes VALUES (?, ?, '', 0, 0)", (note.position, changed))
            marks.append(CHANGED)
        return marks + tags

    def _keep_unchanged(self, note: Note, since: int) -> tuple[list[Passage], list[Passage]]:
        """Of a long note from this offset on: the passages that have gone, and the new ones."""
        left = defaultdict(list)
        condition = "position = ? AND start >= ? ORDER BY start DESC"
        for old in self.passages_where(condition, note.position, since):
            left[old.date, old.text, old.title].append(old)
        new, moved = [], []
        for passage in passages_of(note, since):
            if not (same := left[passage.date, passage.text, passage.title]):
                new.append(passage)
            elif (old := same.pop()).start != passage.start:
                moved.append((passage.start, old.serial))
        self.db.executemany("UPDATE passages SET start = ? WHERE serial = ?", moved)
        return [old for same in left.values() for old in same], new

    def _adjust_counts(self, gone: list[Passage], new: list[Passage]) -> None:
        changes = Counter(word for each in new for word in set(each.without_marks.split()))
        changes.subtract(word for each in gone for word in set(each.without_marks.split()))
        self.db.execute(
            "INSERT INTO words (word, count) SELECT key, value FROM json_each(?) WHERE value "
            "ON CONFLICT (word) DO UPDATE SET count = count + excluded.count",
            (json.dumps(changes),),
        )
