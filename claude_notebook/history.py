"""The numbered log of changes behind undo."""

import itertools
import time
from typing import NamedTuple

from .compare import Edit
from .database import Database
from .errors import NotebookError
from .notes import TWINS, Note, read, readable

KEPT_DAYS = 90
# The actions of changes made outside. What was lost is a change of its own, so that bringing it
# back leaves alone what was typed in the same save.
OUTSIDE, LOST = "outside", "lost"


class Change(NamedTuple):
    number: int
    at: float
    action: str
    summary: str
    undoes: int
    path: str  # of a file that `write_file` wrote; otherwise ""


class Step(NamedTuple):
    """A later change to a note: what it became (0 if removed) and where it stood."""

    change: int
    code: int
    above: int
    below: int


class History:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, action: str, edits: list[Edit], undoes: int = 0) -> int:
        number = self._begin(action, summarise(edits), undoes, "")
        self._db.executemany(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((number, *_stored(e.old), *_stored(e.new), e.above, e.below, e.gap) for e in edits),
        )
        return number

    def record_file(self, path: str, old: bytes | None, new: bytes | None, undoes: int) -> int:
        verb = "created" if old is None else "removed" if new is None else "replaced"
        action = "undo" if undoes else "write_file"
        number = self._begin(action, f"{verb} the file {path}", undoes, path)
        self._db.execute(
            "INSERT INTO edits (change, old, new) VALUES (?, ?, ?)", (number, old, new)
        )
        return number

    def _begin(self, action: str, summary: str, undoes: int, path: str) -> int:
        row = (time.time(), action, summary, undoes, path)
        return (
            self._db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
        )

    def forget(self, first: int, last: int) -> int:
        """Erase a range of changes. Their numbers are not used again."""
        self._db.execute("DELETE FROM edits WHERE change BETWEEN ? AND ?", (first, last))
        sql = "DELETE FROM changes WHERE number BETWEEN ? AND ?"
        return self._db.execute(sql, (first, last)).rowcount

    def expire(self) -> None:
        cutoff = time.time() - KEPT_DAYS * 86400
        if (self._db.value("SELECT at FROM changes ORDER BY number LIMIT 1") or cutoff) < cutoff:
            kept = self._db.value("SELECT min(number) FROM changes WHERE at >= ?", cutoff)
            with self._db.transaction():
                self.forget(0, kept - 1 if kept else self.last_number())

    def last_number(self) -> int:
        return self._db.value("SELECT max(number) FROM changes") or 0

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM changes"))

    def newest(self, limit: int, offset: int) -> list[Change]:
        sql = "SELECT * FROM changes ORDER BY number DESC LIMIT ? OFFSET ?"
        return [Change(*row) for row in self._db.execute(sql, (limit, offset))]

    def losses(self, first: int) -> list[Change]:
        sql = "SELECT * FROM changes WHERE number >= ? AND action = ?"
        return [Change(*row) for row in self._db.execute(sql, (first, LOST))]

    def get(self, number: int) -> Change:
        sql = "SELECT * FROM changes WHERE number = ?"
        if number > self.last_number() or not (rows := self._db.execute(sql, (number,)).fetchall()):
            raise NotebookError(
                f"There is no change {number}: the history keeps {KEPT_DAYS} days, or until it is "
                'purged. browse_notes(show="changes") lists those that can be undone.'
            )
        return Change(*rows[0])

    def next_to_undo(self) -> Change:
        """The newest change of our own that is in force and is not itself an undo."""
        sql = "SELECT * FROM changes WHERE action NOT IN ('undo', ?, ?) ORDER BY number DESC"
        rows = self._db.execute(sql, (OUTSIDE, LOST))
        change = next((Change(*row) for row in rows if not self.undone_by(row[0])), None)
        rows.close()
        if not change:
            raise NotebookError(
                "There is nothing left to undo. A change made by hand is undone by its number: "
                'browse_notes(show="changes") lists any.'
            )
        return change

    def undone_by(self, number: int) -> int:
        """The undo that reverted this change and is still in force, or 0."""
        sql = "SELECT max(number) FROM changes WHERE undoes > 0 AND undoes = ?"
        chain = [number]
        while undo := self._db.value(sql, chain[-1]):
            chain.append(undo)
        return chain[1] if len(chain) % 2 == 0 else 0

    def edits(self, number: int) -> list[Edit]:
        rows = self._db.execute("SELECT * FROM edits WHERE change = ? ORDER BY rowid", (number,))
        return [Edit(_loaded(*row[1:3]), _loaded(*row[3:5]), *row[5:]) for row in rows]

    def file_contents(self, number: int) -> tuple[bytes | None, bytes | None]:
        ((old, new),) = self._db.execute("SELECT old, new FROM edits WHERE change = ?", (number,))
        return old, new

    def steps(self, code: int, after: int) -> list[Step]:
        """What became of a note after a change: each rewording, and each removal."""
        sql = (
            "SELECT change, coalesce(new_code, 0), above, below FROM edits "
            "WHERE old_code = ? AND change > ? ORDER BY change LIMIT 1"
        )
        steps = []
        while rows := self._db.execute(sql, (code, after)).fetchall():
            steps.append(step := Step(*rows[0]))
            code, after = step.code or code, step.change
        return steps

    def earlier_texts(self, code: int, before: int) -> list[str]:
        """What a note read before each of its last few changes, newest first."""
        sql = (
            "SELECT change, old_code, old FROM edits WHERE old_code IS NOT NULL AND new_code = ? "
            "AND change < ? ORDER BY change DESC LIMIT 1"
        )
        texts: list[str] = []
        while len(texts) < 30 and (rows := self._db.execute(sql, (code, before)).fetchall()):
            before, code, raw = rows[0]
            texts.append(read(raw)[1])
        return texts

    def last_replaced(self, code: int) -> int:
        """The last change that reworded or removed the note with this code, or 0."""
        return self._db.value("SELECT max(change) FROM edits WHERE old_code = ?", code) or 0

    def highest_removed(self, first: int) -> int:
        """The highest code, among a note and its twins, that an undo could bring back."""
        sql = "SELECT max(old_code) FROM edits WHERE old_code BETWEEN ? AND ? AND new IS NULL"
        return self._db.value(sql, first, first + TWINS - 1) or 0


def _stored(note: Note | None) -> tuple[int | None, bytes | None]:
    return (note.code, note.raw) if note else (None, None)


def _loaded(code: int, raw: bytes | None) -> Note | None:
    return Note(*read(raw), raw, code=code) if raw else None


def verb(edit: Edit) -> str:
    return "added" if not edit.old else "changed" if edit.new else "removed"


def summarise(edits: list[Edit]) -> str:
    """Such as `removed "Call the plumber"` or `changed "Shopping" (less "- eggs")`."""
    parts = []
    for name in ("added", "changed", "removed"):
        alike = [edit for edit in edits if verb(edit) == name]
        if len(alike) > 1:
            parts.append(f"{name} {len(alike):,} notes (first {_describe(alike[0])})")
        elif alike:
            parts.append(f"{name} {_describe(alike[0])}")
    return ", ".join(parts) or "changed nothing"


def _describe(edit: Edit) -> str:
    if not (edit.old and edit.new):
        return _quoted(next(note.text for note in (edit.old, edit.new) if note))
    before, after = edit.old.text.split("\n"), edit.new.text.split("\n")
    went, came = (_quoted(_only_in(*sides)) for sides in ((before, after), (after, before)))
    how = (
        f"{went} to {came}"
        if went and came
        else f"less {went}"
        if went
        else came and f"plus {came}"
    )
    if before[0] != after[0] and went and came:
        return how
    return _quoted(edit.new.title or after[0]) + f" ({how})" * bool(how)


def _only_in(lines: list[str], others: list[str]) -> str:
    return " ".join(itertools.islice(itertools.filterfalse(set(others).__contains__, lines), 5))


def _quoted(text: str) -> str:
    words = " ".join(readable(text[:200]).split())
    return words and f'"{words[:60]}{"…" * (len(words) > 60)}"'
