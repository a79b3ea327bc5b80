"""Writes the snapshot: gives notes their ids and positions, and keeps their labels in step."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from ..text.entries import is_log
from ..text.labels import labels_of
from ..text.layout import Stretch
from ..text.note import END, ID_LENGTH, Note, first_id
from .database import Database
from .snapshot import Snapshot

STEP = 2**32  # between the positions of notes that are added at the end
ROOMY = 2**16  # between those of notes that have had to make room
BATCH = 2000  # notes in memory at once, when a whole file is read in


class Updater:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._snapshot = Snapshot(db)

    def free_ids(
        self, notes: list[Note], avoid: Callable[[str], list[str]] | None = None
    ) -> list[str]:
        """An id for each note: the one that it has, or else its first id or a duplicate's.

        `avoid` gives, for a first id, those of its kind that must not be used although free.
        """
        ids = [note.id or first_id(note) for note in notes]
        taken = self._snapshot.taken_ids(ids) | {note.id for note in notes}
        last_numbers: dict[str, int] = {}
        for index, first in enumerate(ids):
            avoided = avoid(first) if avoid and not notes[index].id else []
            if not notes[index].id and (first in taken or avoided):
                if first not in last_numbers:
                    others = [first, *self._snapshot.duplicates(first), *avoided]
                    last_numbers[first] = max(int(other[ID_LENGTH:] or 0) for other in others)
                while ids[index] == first or ids[index] in taken:
                    last_numbers[first] += 1
                    ids[index] = f"{first}{last_numbers[first]}"
            taken.add(ids[index])
        return ids

    def named(
        self, notes: list[Note], avoid: Callable[[str], list[str]] | None = None
    ) -> list[Note]:
        ids = self.free_ids(notes, avoid)
        return [note._replace(id=id) for note, id in zip(notes, ids, strict=True)]

    def load(self, notes: Iterator[Note], file: bytes) -> None:
        """Fill an empty snapshot with the notes of a file, a batch at a time."""
        positions = itertools.count(self._last_position() + STEP, STEP)
        while batch := list(itertools.islice(notes, BATCH)):
            placed = [
                Note(date, text, raw, gap, id, day, next(positions))
                for (date, text, raw, gap, _, day, _, _), id in zip(
                    batch, self.free_ids(batch), strict=True
                )
            ]
            self._swap([], placed)
        end = self._snapshot.below(END - 1)
        self._swap([end], [end._replace(gap=file[self._snapshot.size_between(0, END) :])])

    def replace(self, stretches: list[Stretch]) -> None:
        """Put each stretch's new notes, which have ids, in place of its old ones."""
        placed: list[Note] = []
        unplaced: dict[str, list[Note]] = {}  # by the id of the note above them
        for stretch in stretches:
            above = stretch.above
            for note, keeps_position in _checked_positions(stretch):
                if keeps_position:
                    placed.append(note)
                    above = note
                else:
                    unplaced.setdefault(above.id if above else "", []).append(note)
        self._swap([note for stretch in stretches for note in stretch.old], placed)
        for above_id, notes in unplaced.items():
            self._insert_under(self._snapshot.by_id(above_id), notes)
        for stretch in stretches:
            if stretch.old[-1].day != stretch.new[-1].day:
                self._hand_down_day(stretch.new[-1].id)

    def _insert_under(self, above: Note | None, notes: list[Note]) -> None:
        """If the positions there are used up, the notes below move down to make room."""
        low = above.position if above else 0
        below = self._snapshot.below(low)
        moved: list[Note] = []
        while below.position < END:
            step = (below.position - low) // (len(notes) + len(moved) + 1)
            if step >= (ROOMY if moved else 1):
                break
            moved.append(below)
            below = self._snapshot.below(below.position)
        else:  # No position is used twice here, so that a removed note can return to its own.
            low, step = max(low, self._last_position()), STEP
        positions = itertools.count(low + step, step)
        self._swap(moved, [note._replace(position=next(positions)) for note in notes + moved])

    def _hand_down_day(self, id: str) -> None:
        """Give the undated notes under this one its day."""
        if not (first := self._snapshot.by_id(id)):
            return
        stale = []
        note = self._snapshot.below(first.position)
        while note.position < END and not note.date and note.day != first.day:
            stale.append(note)
            note = self._snapshot.below(note.position)
        self._swap(stale, [note._replace(day=first.day) for note in stale])

    def _last_position(self) -> int:
        return int(self._db.value("SELECT last_position FROM snapshot"))

    def _swap(self, old: list[Note], new: list[Note]) -> None:
        """Write the rows that differ."""
        same = {_content(note) for note in old}.intersection(map(_content, new)) if old else set()
        if same:
            old = [note for note in old if _content(note) not in same]
            new = [note for note in new if _content(note) not in same]
        if not (old or new):
            return
        db = self._db
        revisions = itertools.count(self._snapshot.version().revision + 1)
        old_labels, new_labels = _label_rows(old), _label_rows(new)
        if old:
            removed = {note.position for note in old} - {note.position for note in new}
            db.executemany("DELETE FROM notes WHERE position = ?", [(n.position,) for n in old])
            db.executemany(
                "INSERT INTO removals VALUES (?, ?)", [(next(revisions), p) for p in removed]
            )
            sql = "DELETE FROM labels WHERE (kind, value, position, count) = (?, ?, ?, ?)"
            db.executemany(sql, old_labels - new_labels)
        rows = [_row(note, 0 if note.position == END else next(revisions)) for note in new]
        db.executemany("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        db.executemany("INSERT INTO labels VALUES (?, ?, ?, ?)", sorted(new_labels - old_labels))
        highest = max((note.position for note in new if note.position < END), default=0)
        sql = "UPDATE snapshot SET revision = ?, last_position = max(last_position, ?)"
        db.execute(sql, (next(revisions) - 1, highest))


def _checked_positions(stretch: Stretch) -> Iterator[tuple[Note, bool]]:
    """Each new note, and whether the position that it has lies in order among the others."""
    low, high = stretch.above.position if stretch.above else 0, stretch.new[-1].position
    wished = [note.position for note in stretch.new if note.position]
    following = iter([*wished[1:], END + 1])
    for note in stretch.new[:-1]:
        fits = bool(note.position) and low < note.position < min(next(following), high)
        low = note.position if fits else low
        yield note, fits
    yield stretch.new[-1], True


def _content(note: Note) -> tuple[object, ...]:
    return note.position, note.id, note.day, note.gap, note.raw


def _row(note: Note, revision: int) -> tuple[object, ...]:
    date, _, raw, gap, id, day, position, _ = note
    data = bytearray(gap + raw)  # sqlite3 takes this, and an int, far sooner than bytes or a bool.
    return position, revision, id, date, day, int(is_log(note)), len(data), len(gap), data


def _label_rows(notes: Iterable[Note]) -> set[tuple[str, str, int, int]]:
    return {
        (kind, value, note.position, count)
        for note in notes
        for (kind, value), count in labels_of(note).items()
    }
