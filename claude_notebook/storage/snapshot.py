"""The notes as last seen, one row each. Reads are answered from here, without opening the file.

In SQL, a `+` before a column keeps SQLite from choosing that column's index.
"""

import heapq
import json
import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from ..edits.done_log import is_done_log
from ..text.dates import Filter
from ..text.format import text_of
from ..text.note import END, Note
from ..text.outline import Line, Outline, outline
from ..text.strings import accents_in, fold
from ..text.titles import linked_titles, same_title, title_key
from . import labels
from .database import EACH, LARGEST, OR_A_DUPLICATE, Database

_NOTES = (
    "SELECT date, data, gap_size, id, day, position, revision, "
    "ifnull((SELECT at FROM changed WHERE changed.id = notes.id), '') FROM notes"
)
# A tag also stands for its children, which sort between "tag/" and "tag0".
_TAGGED = (
    "SELECT position FROM labels WHERE kind = 'tag' AND value >= :tag AND value < :tag || '0' "
    "AND (value = :tag OR value > :tag || '/')"
)


class Version(NamedTuple):
    identity: str
    revision: int


class ChangeId(NamedTuple):
    """A change. A history that is begun anew, or restored from a backup, uses its number again."""

    number: int = 0  # 0 is the start of any history
    at: float = 0


class Arrivals(NamedTuple):
    """What an index must take in to get to a later revision. Removals come first."""

    removed: list[int]  # positions
    notes: list[Note]  # each replaces any that was at its position
    revision: int
    last_change: ChangeId


class Found(NamedTuple):
    """A line, and the note that it is in."""

    note: Note
    outline: Outline
    line: Line


class Titled(NamedTuple):
    position: int
    key: str
    is_in_use: bool  # It is a log, or has an open todo.
    is_a_list: bool  # It is a log, or has any item that is not done.


class Run(NamedTuple):
    """Neighbouring notes, as bytes. Every run but the first starts with a dated note."""

    first: int  # the position of its first note
    end: int  # and of the note below it
    data: bytes


class Snapshot:
    def __init__(self, db: Database) -> None:
        self._db = db

    # Notes by name and by place

    def by_id(self, id: str) -> Note | None:
        return self._one("WHERE id = ?", id) if id else None

    def by_title(self, title: str) -> list[Note]:
        """The notes with just this title or, if there are none, with another spelling of it."""
        notes = self.at(self.positions(labels.TITLED, title_key(title)))
        exact = [note for note in notes if fold(note.title) == fold(title)]
        alike = [note for note in notes if same_title(note.title, title)]
        with_its_accents = [note for note in alike if accents_in(note.title) == accents_in(title)]
        return exact or with_its_accents or alike

    def links_to(self, note: Note, text: str) -> set[str]:
        """The spellings of this note's title among a text's links. `🏠 Jobs` is not `💼 Jobs`."""
        alike = (title for title in linked_titles(text) if same_title(title, note.title))
        return {title for title in alike if note.id in [each.id for each in self.by_title(title)]}

    def done_logs(self, among: Container[int] | None = None) -> list[Note]:
        """The logs of what was done, in file order; with `among`, only those at these positions."""
        positions = self.labelled(labels.TITLED, "done 0", "done ~")
        notes = self.at(at for at in positions if among is None or at in among)
        return list(filter(is_done_log, notes))

    def mentioning(self, words: str, limit: int, only: Filter | None = None) -> list[Note]:
        """The last few notes with this text in them. It reads every note, so it is slow."""
        sql = "SELECT position FROM notes WHERE instr(lower(data), lower(?)) ORDER BY position DESC"
        admitted = set(self.newest(only)) if only and only.is_set else None
        with closing(self._db.execute(sql, (words,))) as rows:
            found = (at for (at,) in rows if admitted is None or at in admitted)
            return self.at(islice(found, limit))

    def at(self, positions: Iterable[int]) -> list[Note]:
        """In the order given. A position that no note has is passed over."""
        positions = list(positions)
        notes = self._all(f"WHERE position IN {EACH}", json.dumps(positions))
        found = {note.position: note for note in notes}
        return [found[position] for position in positions if position in found]

    def between(self, first: int, last: int) -> list[Note]:
        return self._all("WHERE position BETWEEN ? AND ? ORDER BY position", first, last)

    def above(self, position: int) -> Note | None:
        return self._one("WHERE position < ? ORDER BY position DESC LIMIT 1", position)

    def below(self, position: int) -> Note:
        """The next note or, after the last, the file's end."""
        return self._all("WHERE position > ? ORDER BY position LIMIT 1", position)[0]

    def place_for(self, date: str) -> int:
        """The position of the note that one of this date would go above; END if none is later."""
        sql = "SELECT min(day) FROM notes WHERE day >= ? AND date > ?"
        day = self._db.value(sql, date[:10], date)
        sql = "SELECT min(+position) FROM notes WHERE day = ? AND date > ?"
        return self._db.value(sql, day, date) or END

    def is_empty(self) -> bool:
        return not self._db.value("SELECT 1 FROM notes WHERE position < ? LIMIT 1", END)

    def taken_ids(self, ids: list[str]) -> set[str]:
        return set(self._db.column(f"SELECT id FROM notes WHERE id IN {EACH}", json.dumps(ids)))

    def duplicates(self, first_id: str) -> list[str]:
        """The ids of the notes with the date and text behind this id."""
        return self._db.column(f"SELECT id FROM notes WHERE id {OR_A_DUPLICATE}", first_id)

    # Notes by date

    def newest(self, only: Filter, limit: int = LARGEST) -> list[int]:
        """Positions, newest first: as in the file, but each log where its last entry belongs.

        Entries have no time, so within a day a log goes by when it last changed: its revision.
        """
        with closing(self._last_notes(only)) as notes, closing(self._last_entries(only)) as entries:
            positions: dict[int, None] = {}
            for _, _, position in heapq.merge(notes, entries, reverse=True):
                positions[position] = None
                if len(positions) == limit:
                    break
        return list(positions)

    def _last_notes(self, only: Filter) -> sqlite3.Cursor:
        """The day, revision and position of each note, from the bottom of the file up."""
        wanted = f"position < {END} {_tagged(only)}"
        parameters = _parameters(only)
        if only.has_period:  # The bounds spare a walk through the notes before and after it.
            period = "day BETWEEN :first AND :last AND NOT is_log"
            sql = f"SELECT min(position), max(position) FROM notes WHERE {period}"
            ((parameters["top"], parameters["bottom"]),) = self._db.execute(sql, parameters)
            wanted = f"position BETWEEN :top AND :bottom AND +{period} {_tagged(only)}"
        sql = f"SELECT day, revision, position FROM notes WHERE {wanted} ORDER BY position DESC"
        return self._db.execute(sql, parameters)

    def _last_entries(self, only: Filter) -> sqlite3.Cursor:
        """The same for the entries of logs, by day. One that lies ahead is not the newest."""
        last = ":last" if only.has_period else ":today"
        return self._db.execute(
            "SELECT value, revision, position FROM labels CROSS JOIN notes USING (position) "
            f"WHERE kind = 'entry' AND value BETWEEN :first AND {last} {_tagged(only, '+')} "
            "ORDER BY value DESC, revision DESC",
            _parameters(only),
        )

    def positions_by_date(self, day: str) -> dict[str, list[int]]:
        """Of the notes of one day."""
        positions = defaultdict(list)
        sql = "SELECT date, position FROM notes WHERE day = ? AND +position < ?"
        for when, position in self._db.rows(sql, day, END):
            positions[when].append(position)
        return positions

    def count(self, only: Filter) -> int:
        if only.has_period:
            sql = f"""SELECT
                (SELECT count(*) FROM notes
                 WHERE day BETWEEN :first AND :last AND NOT is_log {_tagged(only, "+")}) +
                (SELECT count(DISTINCT position) FROM labels
                 WHERE kind = 'entry' AND value BETWEEN :first AND :last {_tagged(only, "+")})"""
        elif only.tag:
            sql = f"SELECT count(DISTINCT position) FROM ({_TAGGED})"
        else:
            sql = "SELECT count(*) - 1 FROM notes"  # The last row is the file's end.
        return int(self._db.execute(sql, _parameters(only)).fetchall()[0][0])

    # Notes by label. labels.py has the kinds.

    def positions(self, kind: str, value: str) -> list[int]:
        """Of the notes with this label, in file order."""
        sql = "SELECT position FROM labels WHERE kind = ? AND value = ? ORDER BY position"
        return self._db.column(sql, kind, value)

    def tagged(self, tag: str) -> set[int]:
        """The positions of the notes with this tag or a child of it."""
        return {position for (position,) in self._db.execute(_TAGGED, {"tag": tag})}

    def last_labelled(self, kind: str) -> list[int]:
        """The positions of the notes with any label of this kind, from the bottom up."""
        sql = "SELECT json_group_array(position) FROM labels WHERE kind = ?"
        return sorted(set(json.loads(self._db.value(sql, kind))), reverse=True)

    def labelled(self, kind: str, first: str, last: str) -> list[int]:
        """The positions of the notes with a label of this kind in this range, in file order."""
        sql = "SELECT DISTINCT position FROM labels WHERE kind = ? AND value BETWEEN ? AND ?"
        return sorted(self._db.column(sql, kind, first, last))

    def with_unread_days(self, period: Filter) -> list[int]:
        """The positions of the notes in which something that is not read could be in the period."""
        first, last = period.first_day, period.last_day
        years = int(last[:4]) - int(first[:4])
        if years == 0:
            parts_of_a_year = [(first[5:], last[5:])]
        else:
            parts_of_a_year = [("01-01", last[5:] if years == 1 else "12-31"), (first[5:], "12-31")]
        yearless = [at for part in parts_of_a_year for at in self.labelled(labels.YEARLESS, *part)]
        return sorted({*self.labelled(labels.UNCLEAR, first, last), *yearless})

    def title_keys(self, containing: str = "") -> list[str]:
        sql = "SELECT DISTINCT value FROM labels WHERE kind = 'title' AND instr(value, ?)"
        return self._db.column(sql, containing)

    def last_changed_titles(self, limit: int = LARGEST) -> list[Titled]:
        """The titled notes, by their date, last rewording or last entry."""
        own_lines = "SELECT 1 FROM lines WHERE lines.position = notes.position"
        sql = f"""
            WITH logs AS (
                SELECT position, max(value) AS last_entry FROM labels
                WHERE kind = 'entry' AND value <= ? GROUP BY position
            ), titles AS ( -- File order reads each page once. The LIMIT makes SQLite keep to it.
                SELECT position, value FROM labels WHERE kind = 'title' ORDER BY position LIMIT -1
            )
            SELECT position, value, is_log OR EXISTS ({own_lines} AND state = 'open'),
                is_log OR EXISTS ({own_lines} AND state != 'done' AND words != '')
            FROM titles CROSS JOIN notes USING (position)
            LEFT JOIN changed USING (id) LEFT JOIN logs USING (position)
            ORDER BY max(ifnull(at, ''), date, day, ifnull(last_entry, '')) DESC, revision DESC
            LIMIT ?"""
        return list(map(Titled._make, self._db.rows(sql, str(date.today()), limit)))

    def count_titled(self) -> int:
        return int(self._db.value("SELECT count(*) FROM labels WHERE kind = 'title'"))

    def last_untitled(self, limit: int) -> list[Note]:
        """From the bottom of the file up."""
        titled = "SELECT position FROM labels WHERE kind = 'title'"
        condition = f"WHERE position < {END} AND +position NOT IN ({titled})"
        return self._all(f"{condition} ORDER BY position DESC LIMIT ?", limit)

    def tag_counts(self, among: list[int] | None) -> dict[str, int]:
        """How many notes, of those at these positions or of all, have each tag."""
        sql = "SELECT value, count(*) FROM labels WHERE kind = 'tag'"
        if among is None:
            return dict(self._db.rows(f"{sql} GROUP BY value"))
        sql += f" AND +position IN {EACH} GROUP BY value"
        return dict(self._db.rows(sql, json.dumps(among)))

    # Todos and plans

    def open_todos(self, only: Filter, limit: int = LARGEST, offset: int = 0) -> list[Found]:
        """Those that are due in the period, by their day; with none, then the newest note's."""
        order = "ORDER BY due, position DESC, number LIMIT :limit OFFSET :offset"
        page = {"limit": min(limit, LARGEST), "offset": min(offset, LARGEST)}
        return self._lines(f"{_open_todos(only)} {order}", _parameters(only) | page)

    def count_open_todos(self, only: Filter) -> int:
        sql = f"SELECT count(*) FROM lines {_open_todos(only)}"
        return int(self._db.execute(sql, _parameters(only)).fetchall()[0][0])

    def open_todos_in(self, note: Note, limit: int) -> tuple[int, list[int]]:
        """How many it has, and the line numbers of the first few."""
        sql = "SELECT number FROM lines WHERE position = ? AND +state = 'open' ORDER BY number"
        numbers = self._db.column(sql, note.position)
        return len(numbers), numbers[:limit]

    def plans(self, only: Filter) -> list[Found]:
        """The lines that may fall on a day of the period, in file order."""
        condition = f"WHERE last != '' AND last >= :first AND first <= :last {_line_tagged(only)}"
        return self._lines(f"{condition} ORDER BY +position, number", _parameters(only))

    def with_open_todos(self) -> set[int]:
        """The positions of the notes that have any."""
        sql = "SELECT json_group_array(position) FROM lines WHERE state = 'open'"
        return set(json.loads(self._db.value(sql)))

    def with_todos_containing(self, *parts: str) -> list[int]:
        """The positions of the notes with an open or done todo that has all these folded parts."""
        return self._with_lines("state != ''", parts)

    def with_items_containing(self, *parts: str) -> list[int]:
        """The same for any item: also one of a plain list, or a line that names a day."""
        return self._with_lines("words != ''", parts)

    def words_of_items(self, within: Note | None) -> dict[tuple[int, int], str]:
        """By position and line number, in one note or in all."""
        first, last = (within.position, within.position) if within else (0, END)
        sql = "SELECT position, number, words FROM lines WHERE position BETWEEN ? AND ?"
        return {(at, number): words for at, number, words in self._db.rows(sql, first, last)}

    def _with_lines(self, condition: str, parts: tuple[str, ...]) -> list[int]:
        sql = f"SELECT DISTINCT position FROM lines WHERE {condition}"
        return self._db.column(sql + " AND instr(words, ?)" * len(parts), *parts)

    def _lines(self, condition: str, parameters: Mapping[str, object]) -> list[Found]:
        rows = self._db.execute(f"SELECT position, number FROM lines {condition}", parameters)
        numbered = rows.fetchall()
        notes = self.at({position for position, _ in numbered})
        parsed = {note.position: (note, outline(note.text)) for note in notes}
        return [Found(*parsed[at], parsed[at][1].lines[number]) for at, number in numbered]

    # The snapshot as bytes

    def bytes_above(self, position: int) -> bytes:
        """The file, up to the note at this position."""
        sql = "SELECT data FROM notes WHERE position < ? ORDER BY position"
        return b"".join(self._db.column(sql, position))

    def size_between(self, first: int, end: int) -> int:
        """In bytes, of the notes from position `first` up to `end`."""
        sql = "SELECT total(size) FROM notes INDEXED BY note_sizes WHERE position BETWEEN ? AND ?"
        return int(self._db.value(sql, first, end - 1))

    def runs(self, first: int, end: int, notes: int) -> Iterator[Run]:
        """From position `first` up to `end`, in runs of about so many notes.

        SQLite joins each run's bytes, so no note is handled alone.
        """
        first = self.below(first - 1).position
        while first < end:
            sql = "SELECT position FROM notes INDEXED BY note_sizes WHERE position > ?"
            further = self._db.value(f"{sql} LIMIT 1 OFFSET ?", first, notes - 1) or END
            sql = "SELECT position FROM notes WHERE position >= ? AND date != '' LIMIT 1"
            stop = min(self._db.value(sql, further) or END, end)
            sql = "SELECT CAST(group_concat(data, '') AS BLOB) FROM notes"
            data = self._db.value(f"{sql} WHERE position BETWEEN ? AND ?", first, stop - 1)
            yield Run(first, stop, data)
            first = stop

    # For those who follow the snapshot

    def last_change(self) -> ChangeId:
        rows = self._db.rows("SELECT number, at FROM changes ORDER BY number DESC LIMIT 1")
        return ChangeId(*rows[0]) if rows else ChangeId()

    def has_passed(self, change: ChangeId) -> bool:
        """Whether that change is in this snapshot's history, and has not been erased."""
        sql = "SELECT 1 FROM changes WHERE number = ? AND at = ?"
        return not change.number or bool(self._db.value(sql, *change))

    def version(self) -> Version:
        return Version(*self._db.rows("SELECT identity, revision FROM snapshot")[0])

    def arrivals(self, after: int, most_bytes: int = LARGEST) -> Arrivals:
        """What came and went after a revision, cut short once it passes `most_bytes`."""
        notes, revision = [], self.version().revision
        sql = f"{_NOTES} WHERE revision > ? ORDER BY revision"
        with closing(self._db.execute(sql, (after,))) as rows:
            for note in map(_note, rows):
                notes.append(note)
                most_bytes -= len(note.raw)
                if most_bytes < 0:
                    revision = note.revision
                    break
        sql = "SELECT position FROM removals WHERE revision > ? AND revision <= ?"
        return Arrivals(self._db.column(sql, after, revision), notes, revision, self.last_change())

    def _one(self, condition: str, *parameters: object) -> Note | None:
        return next(iter(self._all(condition, *parameters)), None)

    def _all(self, condition: str, *parameters: object) -> list[Note]:
        return list(map(_note, self._db.rows(f"{_NOTES} {condition}", *parameters)))


def _note(row: Any) -> Note:
    date, data, gap_size, *other_fields = row
    raw = data[gap_size:]
    return Note(date, text_of(raw, date), raw, data[:gap_size], *other_fields)


def _tagged(only: Filter, hint: str = "") -> str:
    """A further condition. The `hint` may be a `+`."""
    return f"AND {hint}position IN ({_TAGGED})" if only.tag else ""


def _line_tagged(only: Filter) -> str:
    return "AND instr(tags, ' ' || :tag || '/')" if only.tag else ""


def _open_todos(only: Filter) -> str:
    period = "AND due BETWEEN :first AND :last" if only.has_period else ""
    return f"WHERE state = 'open' {period} {_line_tagged(only)}"


def _parameters(only: Filter) -> dict[str, object]:
    today = str(date.today())
    return {"first": only.first_day, "last": only.last_day, "tag": only.tag, "today": today}
