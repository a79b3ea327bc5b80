"""One turn under the notebook's lock: take in what happened to the file, then read or commit."""

import io
import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..disk import disk
from ..errors import Changed, NotebookError
from ..text import format
from ..text.note import END, MAX_SIZE, UNPLACED, Edit
from .database import Database
from .history import History, Ids
from .snapshot import Snapshot
from .splices import appended_by, groups_of, splices_of, usual_line_end
from .updater import Updater

TOO_LARGE = "the limit of 512 MiB. Move older notes to another file"


class Saved(NamedTuple):
    change: int  # 0 if all was already as asked
    edits: list[Edit]  # with the new notes' ids


class _File(NamedTuple):
    """What we know of the file. database.py describes the fields."""

    signature: str
    existed: bool
    pending: int
    appended_at: int | None
    appended: bytes


class Transaction:
    def __init__(self, path: Path, db: Database, author: str) -> None:
        self.path = path
        self.db = db
        self.author = author
        self.snapshot = Snapshot(db)
        self.history = History(db)
        self.file_is_missing = False  # although it, or its folder, should be there
        self._updater = Updater(db)
        self._signature = ""  # of the file, as this transaction found it or last left it

    # Taking in a hand edit

    def catch_up(self) -> None:
        """Make the snapshot equal the file, and record what differed as an outside change."""
        sql = "SELECT signature, existed, pending, appended_at, appended FROM file"
        known = _File(*self.db.rows(sql)[0])
        if known.pending:
            self._clear_up_after(known)
        self._signature = disk.signature(self.path)
        if self._signature == disk.MISSING:
            self.file_is_missing = bool(known.existed) or not self.path.parent.is_dir()
        elif self._signature == known.signature:
            return
        is_settled = disk.is_settled(self.path)
        with self._open_file() as file, self.db.atomically():
            format.check_encoding(str(self.path), file.read(8))
            if self.snapshot.is_empty() and not self.history.last_number():
                data = disk.read_part(file, 0)
                self._updater.load(format.parse(data), data)
            else:
                self._take_in(file, known.pending)
            self._settle(self._signature if is_settled else "")

    def _take_in(self, file: BinaryIO, pending: int) -> None:
        # These are loaded when first needed, to keep the terminal quick.
        from .comparison import compare
        from .outside import record_outside

        expected = self.history.ids(pending)
        found = compare(self.snapshot, self.history, self._updater, file, expected)
        edits = self._without_pending(found.edits, pending, expected) if pending else found.edits
        if edits:
            record_outside(self.history, self.snapshot, edits, found.added_below)
        self._updater.replace(found.groups)

    def _open_file(self) -> BinaryIO:
        try:
            return disk.open_plain(self.path, MAX_SIZE, TOO_LARGE)
        except FileNotFoundError:
            if disk.is_only_in_icloud(self.path):
                message = f"{self.path} is only in iCloud. Download it in Finder."
                raise NotebookError(message) from None
            if not (self.snapshot.is_empty() or self.path.parent.is_dir()):
                raise NotebookError(
                    f"The notebook {self.path} is missing: its folder is not there. Connect its "
                    "drive or cloud service. If the folder was deleted, create it again; undo can "
                    "then restore the notes."
                ) from None
            return io.BytesIO()

    def _clear_up_after(self, interrupted: _File) -> None:
        """Remove what an interrupted write left: its draft, or the first part of its append."""
        disk.temporary(self.path).unlink(missing_ok=True)
        if interrupted.appended_at is None:
            return
        with self._open_file() as file:
            tail = disk.read_part(file, interrupted.appended_at)
        written = tail.rstrip(b"\0")  # After a power cut, what was never written can read as zeros.
        if tail and tail != interrupted.appended and interrupted.appended.startswith(written):
            disk.truncate(self.path, interrupted.appended_at)

    def _without_pending(self, edits: list[Edit], pending: int, ids: Ids) -> list[Edit]:
        """An interrupted change stands if the file has all of it, and is forgotten otherwise."""
        went, came = ids
        olds = {edit.old.id for edit in edits if edit.old}
        news = {edit.new.id for edit in edits if edit.new}
        if not (went <= olds and came <= news):
            self.history.forget(pending, pending)
            return edits
        others = []
        for old, new in edits:
            old = None if old and old.id in went else old
            new = None if new and new.id in came else new
            if old or new:
                others.append(Edit(old, new))
        return others

    def _settle(self, signature: str) -> None:
        """Note that the snapshot equals the file with this signature; "" has it compared again."""
        self.db.execute(
            "UPDATE file SET signature = ?, existed = max(existed, ?), path = ?, "
            "pending = 0, appended_at = NULL, appended = NULL",
            (signature, self.path.exists(), os.fsencode(self.path)),
        )

    # The one write path

    def commit(self, action: str, edits: list[Edit], undoes: int = 0) -> Saved:
        """Make the edits as one change: in the history, then the file, then the snapshot.

        A new note needs only its date and text. It goes at its position, or just above the note
        that has that position; with none, at the end.
        """
        if not edits:
            with self.db.atomically():
                return Saved(self.history.record(action, self.author, [], undoes), [])
        disk.check_writable(self.path)
        eol = usual_line_end(self.snapshot)
        edits = self._completed(edits, eol)
        groups = list(groups_of(self.snapshot, edits, eol))
        size = disk.size_of(self.path)
        splices = splices_of(self.snapshot, groups, size)
        if size + sum(len(splice.new) - len(splice.old) for splice in splices) > MAX_SIZE:
            raise NotebookError(f"That would take the notebook past {TOO_LARGE}.")
        appended = appended_by(splices, size)

        # Text that is about to leave the file must first be safely on disk in the history.
        with self.db.atomically(durable=appended is None):
            number = self.history.record(action, self.author, edits, undoes)
            self.history.record_ticks(number, action, edits, time.time())
            self.db.execute(
                "UPDATE file SET signature = '', pending = ?, appended_at = ?, appended = ?",
                (number, None if appended is None else size, appended),
            )
        try:
            if appended is None:
                self._signature = disk.splice(self.path, splices, self._signature)
            else:
                self._signature = disk.append(self.path, size, appended, self._signature)
        except Changed:  # It was not made, even if the other program has done just the same.
            with self.db.atomically():
                self.history.forget(number, number)
                self._settle("")
            raise
        self.file_is_missing = False
        # The change is safe by now. If this fails, the next transaction finds it in the file.
        with suppress(sqlite3.Error), self.db.atomically():
            self._updater.replace(groups)
            self._settle(self._signature)
        return Saved(number, edits)

    def _completed(self, edits: list[Edit], eol: bytes) -> list[Edit]:
        """The edits, with bytes and an id for each new note."""
        notes = []
        for old, new in edits:
            if new and old:
                raw = new.raw or format.rewrite(old, new.text, eol)
                text = format.text_of(raw, new.date)  # as every later call will read it
                notes.append(new._replace(text=text, raw=raw, position=old.position))
            elif new:
                raw = new.raw or format.compose(new.date, new.text, eol)
                # In the snapshot, END is the position of the file's end, and of no note.
                position = UNPLACED if new.position == END else new.position
                notes.append(new._replace(raw=raw, position=position))
        # A note that reads like a removed one must not take its id, which an undo may need.
        named = iter(self._updater.named(notes, avoid=self.history.removed_duplicates))
        return [Edit(old, next(named) if new else None) for old, new in edits]
