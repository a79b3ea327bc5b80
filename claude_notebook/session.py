"""The notebook while its lock is held: brought up to date with the file, then read or written."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from sqlite3 import Error as DatabaseError
from typing import BinaryIO, NamedTuple

from . import disk, notes
from .catalog import Catalog
from .compare import Edit, follow, namer
from .database import Database
from .disk import Splice
from .errors import NotebookError
from .history import LOST, OUTSIDE, Change, History
from .mirror import BLOCK_SIZE, Mirror
from .outside import typed_and_lost, without

MAX_SIZE = 512 * 2**20
TOO_LARGE = "the limit of 512 MiB. Move older notes to another file"


class Piece(NamedTuple):
    """Whole notes to stand in place of `file[start:end]`."""

    start: int
    end: int
    notes: tuple[bytes, ...] = ()


class Saved(NamedTuple):
    change: int  # 0 if the note was already as asked
    edits: list[Edit]
    remark: str = ""


class Session:
    def __init__(self, path: Path, db: Database) -> None:
        self.path = path
        self.db = db
        self.mirror = Mirror(db)
        self.catalog = Catalog(db, self.mirror)
        self.history = History(db)
        self._seen = ""  # the file's signature when this call began

    def refresh(self) -> None:
        """Take in whatever has happened to the file since anyone last looked."""
        known, pending, appended_at = self.db.execute(
            "SELECT signature, pending, appended_at FROM state"
        ).fetchall()[0]
        if pending:
            self._tidy(appended_at)
        self._seen = disk.signature(self.path)
        if self._seen == known != "missing":
            return
        settled = disk.settled(self.path)
        first_sight = not self.mirror.size and not pending
        with self._open() as file:
            view = disk.View(file)
            notes.check_encoding(str(self.path), view.read(0, 8))
            runs = self.mirror.differences(view)
        with self.db.transaction():
            if first_sight:
                self.mirror.replace(runs)
            elif runs:
                self._record_outside(follow(self.mirror, self.catalog, runs), pending)
            self._settle(self._seen if settled else "")

    def _open(self) -> BinaryIO:
        try:
            return disk.open_plain(self.path, MAX_SIZE, TOO_LARGE)
        except FileNotFoundError:
            if self.path.with_name(f".{self.path.name}.icloud").exists():
                raise NotebookError(
                    f"{self.path} is only in iCloud. Download it in Finder."
                ) from None
            if self.mirror.size and not self.path.parent.is_dir():
                raise NotebookError(
                    f"The notebook's folder {self.path.parent} is not there. Connect its drive or "
                    "cloud service. If it was deleted, create it again; undo can then restore it."
                ) from None
            return io.BytesIO()

    def _tidy(self, appended_at: int | None) -> None:
        """Remove what an interrupted write left: its draft, or the first part of its append."""
        disk.temporary(self.path).unlink(missing_ok=True)
        if appended_at is None:
            return
        meant = self.mirror.read(appended_at, self.mirror.size)
        with self._open() as file:
            tail = disk.View(file).read(appended_at, MAX_SIZE)
        # After a power cut, the part that was never written can read as zeros.
        if tail and tail != meant and meant.startswith(tail.rstrip(b"\0")):
            disk.truncate(self.path, appended_at)

    def _record_outside(self, edits: list[Edit], pending: int) -> None:
        if pending and (others := without(edits, self.history.edits(pending))) != edits:
            self.history.forget(pending, pending)  # It never reached the file.
            edits = others
        typed, lost = typed_and_lost(edits, self.history)
        if typed:
            self.history.record(OUTSIDE, typed)
        if lost:
            number = self.history.record(LOST, lost)
            self.db.execute("UPDATE state SET untold = ? WHERE NOT untold", (number,))

    def _settle(self, signature: str) -> None:
        self.db.execute("UPDATE state SET signature = ?, pending = 0", (signature,))

    def take_losses(self) -> list[Change]:
        """The losses that no reply has reported yet."""
        if not (first := self.db.value("SELECT untold FROM state")):
            return []
        self.db.execute("UPDATE state SET untold = 0")
        return self.history.losses(first)

    def line_end(self) -> bytes:
        """The one in use at the end of the file."""
        size = self.mirror.size
        tail = self.mirror.read(size - 2, size)
        if not tail.endswith((b"\r", b"\n")):
            return notes.line_end(self.mirror.read(0, BLOCK_SIZE))
        return tail if tail == b"\r\n" else tail[-1:]

    def write(
        self, action: str, pieces: list[Piece], undoes: int = 0, named: Sequence[notes.Note] = ()
    ) -> Saved:
        """Make a change: first in the history, marked as pending, and then in the file."""
        disk.check_writable(self.path)
        size = self.mirror.size
        splices = [self._fit(piece, size) for piece in _merge(pieces)]
        if size + sum(len(data) - (end - start) for start, end, data in splices) > MAX_SIZE:
            raise NotebookError(f"That would take the notebook past {TOO_LARGE}.")
        tail = self._appended(splices, size)
        # Text that is about to leave the file must first be safely on disk in the history.
        with self.db.transaction(durable=tail is None):
            edits = self._follow(splices, size, named)
            number = self.history.record(action, edits, undoes)
            self.db.execute(
                "UPDATE state SET signature = '', pending = ?, appended_at = ?",
                (number, None if tail is None else size),
            )
            if tail and tail[0] in b"\r\n" and not edits[-1].old and edits[-1].new:
                self.db.execute("UPDATE state SET ended_by = ?", (edits[-1].new.code,))
        if not size:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        if tail is None:
            signature = disk.splice(self.path, splices, self._seen)
        else:
            signature = disk.append(self.path, size, tail, self._seen)
        with suppress(DatabaseError):  # The change is safe; the next call will find it so.
            self._settle(signature)
        return Saved(number, edits)

    def _fit(self, piece: Piece, size: int) -> Splice:
        """The bytes for a piece, with any line ends needed to keep its neighbours as they are."""
        start, end, parts = piece
        left = self.mirror.read(start - 1, start)
        if start == size and left == b"\n" and len(parts) == 1 and notes.STAMP.match(parts[0]):
            return Splice(start, end, parts[0])
        above, eol = self.catalog.above(start), self.line_end()
        if above and not parts and end == size and above.end == start:
            last = self.catalog.below(start)
            if last and last.code == self.db.value("SELECT ended_by FROM state"):
                return Splice(above.start + len(above.raw.rstrip(b"\r\n")), end, b"")
        left = self.mirror.read(above.start if above else 0, start)
        data = []
        for part in parts:
            data += [notes.separator(left, part, eol), part]
            left = part
        data.append(notes.separator(left, self.mirror.read(end, end + 200), eol))
        return Splice(start, end, b"".join(data))

    def _appended(self, splices: list[Splice], size: int) -> bytes | None:
        """The bytes that the splices add at the end of the file, if that is all they do."""
        start, end, data = splices[0]
        if len(splices) == 1 and end == size and data.startswith(self.mirror.read(start, end)):
            return data[end - start :]
        return None

    def _follow(self, splices: list[Splice], size: int, named: Sequence[notes.Note]) -> list[Edit]:
        start, _, data = splices[0]
        if start == size and notes.STAMP.match(data) and len(data) <= BLOCK_SIZE:
            # New dated notes disturb none above them, so those need not be listed anew.
            last = self.catalog.list_between(size - 1, size)
            block = self.mirror.extend(last[0] if last else None, data)
            new = list(map(namer(named), notes.parse(data, size)))
            return [Edit(None, note) for note in self.catalog.enter([block.place], new)]
        return follow(self.mirror, self.catalog, self.mirror.widen(splices), splices, named)


def _merge(pieces: list[Piece]) -> list[Piece]:
    """The pieces in file order, with those that touch made one."""
    merged: list[tuple[int, int, list[bytes]]] = []
    for start, end, parts in sorted(pieces, key=lambda piece: piece[:2]):
        joined: list[bytes] = []
        if merged and merged[-1][1] == start:
            start, _, joined = merged.pop()
        joined += parts
        merged.append((start, end, joined))
    return [Piece(start, end, tuple(parts)) for start, end, parts in merged]
