"""Writes the snapshot: gives notes their ids and positions, and keeps their labels in step."""

import itertools
import json
from collections.abc import Callable, Iterator

from ..text.note import END, ID_LENGTH, UNPLACED, Note, first_id
from .database import EACH, Database, insert
from .labels import Labels, labels_of
from .snapshot import Snapshot
from .splices import Neighbours

STEP = 2**32  # between the positions of notes that are added at the end
ROOMY = 2**16  # between those of notes that have had to make room
BATCH = 2048  # notes in memory at once, when a whole file is read in


class Updater:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._snapshot = Snapshot(db)

    def named(
        self, notes: list[Note], avoid: Callable[[str], list[str]] | None = None
    ) -> list[Note]:
        """Each note with an id: the one that it has, or else its first id or a duplicate's.

        `avoid` gives, for a first id, those of its kind that must not be used although free.
        """
        ids = [note.id or first_id(note) for note in notes]
        taken = self._snapshot.taken_ids(ids) | {note.id for note in notes}
        last_numbers: dict[str, int] = {}
        for index, note in enumerate(notes):
            first = ids[index]
            if note.id:
                continue
            if first not in last_numbers:
                avoided = avoid(first) if avoid else []
                if not (first in taken or avoided):
                    taken.add(first)
                    continue
                last_numbers[first] = self._last_number(first, avoided)
            while (id := f"{first}{last_numbers[first] + 1}") in taken:
                last_numbers[first] += 1
            ids[index] = id
            taken.add(id)
        return [note._replace(id=id) for note, id in zip(notes, ids, strict=True)]

    def _last_number(self, first_id: str, others: list[str]) -> int:
        """The highest that any duplicate of this id has, in the snapshot or among the others."""
        ids = [first_id, *self._snapshot.duplicates(first_id), *others]
        return max(int(id[ID_LENGTH:] or 0) for id in ids)

    def load(self, notes: Iterator[Note], file: bytes) -> None:
        """Fill an empty snapshot with the notes of a file, a batch at a time."""
        positions = itertools.count(self._last_position() + STEP, STEP)
        while batch := list(itertools.islice(notes, BATCH)):
            self._swap([], [note._replace(position=next(positions)) for note in self.named(batch)])
        end = self._snapshot.below(END - 1)
        self._swap([end], [end._replace(gap=file[self._snapshot.size_between(0, END) :])])

    def label_again(self) -> None:
        """For when the rules of what a note's text means have changed."""
        self._db.execute("DELETE FROM labels")
        self._db.execute("DELETE FROM lines")
        revision = 0
        while notes := self._snapshot.arrivals(revision, 2**20).notes:
            labels = list(map(labels_of, notes))
            self._relabel([], labels)
            rows = [(each.is_log, note.position) for note, each in zip(notes, labels, strict=True)]
            self._db.executemany("UPDATE notes SET is_log = ? WHERE position = ?", rows)
            revision = notes[-1].revision

    def replace(self, groups: list[Neighbours]) -> None:
        """Put each group's new notes, which have ids, in place of its old ones."""
        placed: list[Note] = []
        unplaced: dict[str, list[Note]] = {}  # by the id of the note above them
        for group in groups:
            above = group.above
            for note, keeps_position in _keeping_positions(group):
                if keeps_position:
                    placed.append(note)
                    above = note
                else:
                    unplaced.setdefault(above.id if above else "", []).append(note)
        self._swap([note for group in groups for note in group.old], placed)
        for above_id, notes in unplaced.items():
            self._insert_under(self._snapshot.by_id(above_id), notes)
        for group in groups:
            if group.old[-1].day != group.new[-1].day:
                self._hand_down_day(group.new[-1].id)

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
        if below.position == END:  # No position is used twice, so a removed note can have its own.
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
        same = set(map(_content, old)).intersection(map(_content, new)) if old else set()
        old, new = ([note for note in notes if _content(note) not in same] for notes in (old, new))
        if not (old or new):
            return
        revisions = itertools.count(self._snapshot.version().revision + 1)
        if positions := [note.position for note in old]:
            self._db.execute(f"DELETE FROM notes WHERE position IN {EACH}", [json.dumps(positions)])
            emptied = set(positions) - {note.position for note in new}
            insert(self._db, "removals", [(next(revisions), position) for position in emptied])
        had, labels = list(map(labels_of, old)), list(map(labels_of, new))
        self._relabel(had, labels)
        rows = [
            _row(note, 0 if note.position == END else next(revisions), each.is_log)
            for note, each in zip(new, labels, strict=True)
        ]
        insert(self._db, "notes", rows)
        highest = max((note.position for note in new if note.position < END), default=0)
        sql = "UPDATE snapshot SET revision = ?, last_position = max(last_position, ?)"
        self._db.execute(sql, (next(revisions) - 1, highest))

    def _relabel(self, old: list[Labels], new: list[Labels]) -> None:
        had, has = ({row for each in side for row in each.of_the_note} for side in (old, new))
        sql = "DELETE FROM labels WHERE (kind, value, position) = (?, ?, ?)"
        self._db.executemany(sql, sorted(had - has))
        insert(self._db, "labels", sorted(has - had))
        old_lines, lines = ({row for each in side for row in each.lines} for side in (old, new))
        sql = "DELETE FROM lines WHERE (position, number) = (?, ?)"
        self._db.executemany(sql, sorted((row.position, row.number) for row in old_lines - lines))
        insert(self._db, "lines", sorted(lines - old_lines))


def _keeping_positions(group: Neighbours) -> Iterator[tuple[Note, bool]]:
    """Each new note, and whether it can keep the position that it comes with.

    A note that was moved or restored comes with its old one, which may now be out of order.
    """
    *notes, below = group.new
    lowest = group.above.position if group.above else 0
    positions = [note.position for note in group.new if note.position != UNPLACED]
    following = iter(positions[1:])
    for note in notes:
        is_in_order = False
        if note.position != UNPLACED:
            is_in_order = lowest < note.position < min(next(following), below.position)
        if is_in_order:
            lowest = note.position
        yield note, is_in_order
    yield below, True


def _content(note: Note) -> tuple[object, ...]:
    return note.position, note.id, note.day, note.gap, note.raw


def _row(note: Note, revision: int, is_log: bool) -> tuple[object, ...]:
    data = note.gap + note.raw
    return (
        note.position,
        revision,
        note.id,
        note.date,
        note.day,
        is_log,
        len(data),
        len(note.gap),
        data,
    )
