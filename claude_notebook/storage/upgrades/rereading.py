"""Reads the notes of an older format, and each change to them, as today's reader would have.

Bytes that were two notes may now be one, and the other way round:

# Shopping          was a note of its own,
                    and is now the title of
- [ ] rice          this list, which was another.

So a tick of `rice` must become a change to "Shopping". To know what stood around a note when it was
changed, the notes are taken back through their history, one change at a time.
"""

import bisect
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from ...edits.places import pair_up, unpaired
from ...text import format
from ...text.note import END, Edit, Note, first_id


class FreeIds:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._duplicates: Counter[str] = Counter()

    def take(self, note: Note) -> str:
        id = first = first_id(note)
        while id in self._taken:
            self._duplicates[first] += 1
            id = f"{first}{self._duplicates[first]}"
        self._taken.add(id)
        return id


class Timeline:
    """The notes as the older format read them, at one point of their history."""

    def __init__(self, notes: list[Note], taken_ids: Iterable[str]) -> None:
        self._notes = notes  # by position
        self._positions = {note.id: note.position for note in notes}
        self._free = FreeIds(taken_ids)
        self._new_ids: dict[tuple[int, str, int], str] = {}  # by position, first id and order
        self._known: set[str] = set()  # the ids whose text the new history will be able to give
        self._has_code = any(_has_a_fence(note) for note in notes if not note.date)

    def get(self, id: str) -> Note | None:
        return self._notes[self._index(id)] if id in self._positions else None

    def differences(self) -> list[tuple[list[Note], list[Note]]]:
        """Each run of notes that is read otherwise today, and the notes that it is read as."""
        starts = [n for n, note in enumerate(self._notes) if not n or self._begins_a_note(note)]
        found = []
        for start, end in itertools.pairwise([*starts, len(self._notes)]):
            old = self._notes[start:end]
            new = list(self._read_today(old))
            self._known.update(note.id for note in new)
            if [(note.id, note.text) for note in old] != [(note.id, note.text) for note in new]:
                found.append((old, new))
        return found

    def go_back(self, edits: list[Edit], made_here: bool) -> list[Edit]:
        """Take the last change back. Returns its edits as today's reader would have made them."""
        for old, _ in edits:  # Notes that came back to an emptied file are in no change.
            if old and old.id in self._positions:
                self._take_out(old.id, shares_its_gap=False)
        if all(map(self._is_read_as_it_was, edits)):
            self._revert(edits, made_here)
        else:
            stretches = self._stretches_around(edits)
            after = [note for note in self._read_stretches(stretches) if note.id in self._known]
            self._revert(edits, made_here)
            edits = _edits_between(self._read_stretches(stretches), after)
        self._known.update(old.id for old, _ in edits if old)
        return edits

    # Reading as today

    def _begins_a_note(self, note: Note) -> bool:
        """Whatever stands above it. In code, a title is only a comment."""
        is_a_title = note.raw.startswith(b"# ") and bool(note.title)
        return bool(note.date) or (is_a_title and not self._has_code)

    def _is_read_as_it_was(self, edit: Edit) -> bool:
        """Nearly all edits are of a dated note, above another."""
        below = self._first_from(self._position_of(edit) + 1)
        return all(note.date for note in self._notes[below : below + 1]) and all(
            note.date and [part.text for part in format.parse(note.raw)] == [note.text]
            for note in filter(None, edit)
        )

    def _stretches_around(self, edits: list[Edit]) -> list[tuple[int, int]]:
        """The positions from and up to which the edits can change how notes are read."""
        edited = {new.id for _, new in edits if new}

        def is_an_edge(index: int) -> bool:
            return self._notes[index].id not in edited and self._begins_a_note(self._notes[index])

        stretches: list[tuple[int, int]] = []
        for position in sorted(map(self._position_of, edits)):
            if stretches and position < stretches[-1][1]:
                continue
            at = self._first_from(position)
            above = next(filter(is_an_edge, reversed(range(at))), None)
            below = next(filter(is_an_edge, range(at, len(self._notes))), None)
            first = 0 if above is None else self._notes[above].position
            stretches.append((first, END if below is None else self._notes[below].position))
        return stretches

    def _read_stretches(self, stretches: list[tuple[int, int]]) -> list[Note]:
        runs = (self._notes[slice(*map(self._first_from, stretch))] for stretch in stretches)
        return [note for run in runs for note in self._read_today(run)]

    def _read_today(self, run: list[Note]) -> Iterator[Note]:
        """A note that has just the bytes of an old one keeps its id."""
        ends = list(itertools.accumulate(len(note.gap) + len(note.raw) for note in run))
        data = b"".join(note.gap + note.raw for note in run)
        offset = 0
        parts_so_far: Counter[str] = Counter()  # of each old note
        equals: Counter[tuple[int, str]] = Counter()
        for note in format.parse(data, run[0].day if run else ""):
            begins_in = run[bisect.bisect_right(ends, offset + len(note.gap))]
            offset += len(note.gap) + len(note.raw)
            id = begins_in.id
            if (note.date, note.raw.rstrip()) != (begins_in.date, begins_in.raw.rstrip()):
                name = begins_in.position, first_id(note)
                equals[name] += 1
                if not (id := self._new_ids.get((*name, equals[name]), "")):
                    id = self._new_ids[*name, equals[name]] = self._free.take(note)
            yield note._replace(id=id, position=begins_in.position + parts_so_far[begins_in.id])
            parts_so_far[begins_in.id] += 1

    # Going back

    def _revert(self, edits: list[Edit], made_here: bool) -> None:
        """A note that a tool removes leaves its blank lines to the next. By hand, they go too."""
        for old, new in sorted(edits, key=self._position_of):
            if old and new and new.id in self._positions:
                at = self._index(new.id)
                self._positions[old.id] = position = self._positions.pop(new.id)
                self._notes[at] = old._replace(position=position)
            elif old:
                self._put_in(old, shares_its_gap=made_here)
            elif new and new.id in self._positions:
                self._take_out(new.id, shares_its_gap=made_here)

    def _put_in(self, note: Note, shares_its_gap: bool) -> None:
        at = self._first_from(note.position)
        if below := self._notes[at : at + 1]:
            gap = below[0].gap.removeprefix(note.gap if shares_its_gap else b"")
            is_ended = format.ends_line(note.raw + gap)
            self._notes[at] = below[0]._replace(gap=gap if is_ended else b"\n" + gap)
        self._notes.insert(at, note)
        self._positions[note.id] = note.position

    def _take_out(self, id: str, shares_its_gap: bool) -> None:
        at = self._index(id)
        note = self._notes.pop(at)
        del self._positions[id]
        if shares_its_gap and (below := self._notes[at : at + 1]):
            self._notes[at] = below[0]._replace(gap=note.gap + below[0].gap)

    def _position_of(self, edit: Edit) -> int:
        return self._positions.get(edit.note.id, edit.note.position)

    def _first_from(self, position: int) -> int:
        return bisect.bisect_left(self._notes, position, key=lambda note: note.position)

    def _index(self, id: str) -> int:
        at = self._first_from(self._positions[id])
        while self._notes[at].id != id:  # A note that is put back may share its position.
            at += 1
        return at


def _has_a_fence(note: Note) -> bool:
    return b"```" in note.raw or b"~~~" in note.raw


def _edits_between(before: list[Note], after: list[Note]) -> list[Edit]:
    pairs = pair_up(
        before,
        after,
        [
            lambda note: note.id,
            lambda note: (note.date, note.position),
            lambda note: note.date or None,
        ],
    )
    removed, added = unpaired(before, after, pairs)
    reworded = [Edit(old, new) for old, new in pairs.items() if old.id != new.id]
    return reworded + [Edit(old, None) for old in removed] + [Edit(None, new) for new in added]
