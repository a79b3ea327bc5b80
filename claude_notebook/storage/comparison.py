"""Finds the edits that turn the snapshot into the file: what a hand edit did."""

import bisect
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import BinaryIO, NamedTuple

from ..disk.disk import read_part
from ..edits.identity import marks_of
from ..edits.places import pair_up, unpaired
from ..text.format import ends_a_note, parse
from ..text.note import END, ID_LENGTH, UNPLACED, Edit, Note, first_id
from ..text.strings import fold, line_at
from ..text.titles import body_of
from .history import History, Ids
from .snapshot import Run, Snapshot
from .splices import Neighbours
from .updater import Updater

LONG_RUN, SHORT_RUN = 1500, 100  # notes that are compared with the file at once
LOOK_AHEAD = 1 << 20  # how far a hand edit may push a run before we stop looking for it
EDGE = 400  # bytes that show whether a note begins at some point


class Comparison(NamedTuple):
    groups: list[Neighbours]  # for the snapshot, which also follows moves and blank lines
    edits: list[Edit]  # for the history
    added_below: dict[str, Note]  # each new note, by the id of the note right above it


def compare(
    snapshot: Snapshot, history: History, updater: Updater, file: BinaryIO, expected: Ids
) -> Comparison:
    """Among identical notes, those `expected` of an interrupted write are the ones that differ."""
    groups = list(_changed_groups(snapshot, file))
    _recognise(groups, expected.went)
    staying = {note.id for group in groups for note in group.new}
    arrived = _give_ids(groups, updater, expected.came - staying)
    removed = dict(pair for each in groups for pair in _loose(each.above, each.old, staying))
    added = dict(pair for each in groups for pair in _loose(each.above, each.new, staying))
    became = _rewordings(removed, added)

    positions = _former_positions(snapshot, history, arrived)
    # A reworded note keeps its own.
    positions |= {new.id: old.position for old, new in became.items()}
    _give_positions(groups, positions)

    _, new_notes = unpaired([], added, became)
    edits = [Edit(old, became.get(old)) for old in removed] + [Edit(None, n) for n in new_notes]
    is_new = {note.id for note in new_notes}
    neighbours = (pair for group in groups for pair in itertools.pairwise(group.new))
    added_below = {above.id: note for above, note in neighbours if note.id in is_new}
    return Comparison(groups, edits, added_below)


class OtherNotes(NamedTuple):
    """How another file's notes compare with the notebook's."""

    only_there: list[Note]
    only_here: set[str]  # ids


def other_notes(snapshot: Snapshot, file: BinaryIO) -> OtherNotes:
    """Of a file that is mostly the same, this reads little."""
    groups = list(_changed_groups(snapshot, file))
    _recognise(groups, leaving=set())
    there = [note for group in groups for note in group.new[:-1]]
    here = {note.id for group in groups for note in group.old[:-1]}
    return OtherNotes([n for n in there if not n.id], here - {note.id for note in there})


def _give_ids(groups: list[Neighbours], updater: Updater, expected: set[str]) -> list[Note]:
    """To the notes that were not recognised. Returns those."""
    places = [
        (group.new, index)
        for group in groups
        for index, note in enumerate(group.new)
        if note.position == UNPLACED
    ]
    named = updater.named(_with_ids([notes[index] for notes, index in places], expected))
    for (notes, index), note in zip(places, named, strict=True):
        notes[index] = note
    return named


def _with_ids(notes: list[Note], ids: set[str]) -> list[Note]:
    """Each of the ids goes to a note that it fits."""
    if not ids:
        return notes
    by_first_id = defaultdict(list)
    for id in sorted(ids, reverse=True):
        by_first_id[id[:ID_LENGTH]].append(id)
    for index, note in enumerate(notes):
        if fitting := by_first_id[first_id(note)]:
            notes[index] = note._replace(id=fitting.pop())
    return notes


def _give_positions(groups: list[Neighbours], by_id: dict[str, int]) -> None:
    for group in groups:
        for index, note in enumerate(group.new):
            if note.id in by_id:
                group.new[index] = note._replace(position=by_id[note.id])


def _former_positions(snapshot: Snapshot, history: History, notes: list[Note]) -> dict[str, int]:
    """By id, for those that come back. In an emptied file, a changed one is known by its date."""
    by_date = history.last_positions_by_date() if snapshot.is_empty() else {}
    positions = {note.id: by_date[note.date] for note in notes if note.date in by_date}
    return positions | history.last_positions([note.id for note in notes])


def _changed_groups(snapshot: Snapshot, file: BinaryIO) -> Iterator[Neighbours]:
    """Skip each run of notes that is still in the file, and parse what lies between."""
    position = offset = 0  # up to which the snapshot and the file agree
    for run, found in _runs_in_the_file(snapshot, file):
        if found > offset or snapshot.size_between(position, run.first):
            yield _group(snapshot, position, run.first, read_part(file, offset, found - offset))
        position, offset = run.end, found + len(run.data)
    yield _group(snapshot, position, END, read_part(file, offset))


def _runs_in_the_file(snapshot: Snapshot, file: BinaryIO) -> Iterator[tuple[Run, int]]:
    """Each with its offset. Where a long run is not there, most of its short ones may be."""
    offset = 0
    for long_run in snapshot.runs(0, END, LONG_RUN):
        if (found := _find(long_run, file, offset)) >= 0:
            yield long_run, found
            offset = found + len(long_run.data)
            continue
        for run in snapshot.runs(long_run.first, long_run.end, SHORT_RUN):
            if (found := _find(run, file, offset)) >= 0:
                yield run, found
                offset = found + len(run.data)


def _find(run: Run, file: BinaryIO, start: int) -> int:
    """Where the run is in the file, as the same notes; -1 if it is not there."""
    pushed = 0
    if read_part(file, start, len(run.data)) != run.data:
        pushed = read_part(file, start, len(run.data) + LOOK_AHEAD).find(run.data)
    at = start + pushed
    if pushed >= 0 and _is_between_notes(file, at) and _is_between_notes(file, at + len(run.data)):
        return at
    return -1


def _is_between_notes(file: BinaryIO, offset: int) -> bool:
    if offset == 0:
        return True
    around = read_part(file, offset - 1, EDGE)
    if len(around) == EDGE:
        around += b"x"  # so that where we stopped reading is not taken for the file's end
    return ends_a_note(around, 1)


def _group(snapshot: Snapshot, first: int, end: int, data: bytes) -> Neighbours:
    """The notes from position `first` up to `end`, and those in `data` that stand for them."""
    above, old = snapshot.above(first), snapshot.between(first, end)
    new = list(parse(data, above.day if above else ""))
    blank_lines = data[sum(len(note.gap) + len(note.raw) for note in new) :]
    below = old[-1]
    new.append(below._replace(gap=blank_lines if end == END else blank_lines + below.gap))
    return Neighbours(above, old, new)


def _recognise(groups: list[Neighbours], leaving: set[str]) -> None:
    """A note whose date and text are still there keeps its id and position."""
    unclaimed: dict[tuple[str, str], list[Note]] = defaultdict(list)  # from the bottom up
    spare: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for group in reversed(groups):
        for note in reversed(group.old[:-1]):
            (spare if note.id in leaving else unclaimed)[note.date, note.text].append(note)
    for group in groups:
        above = group.above.position if group.above else 0
        for index, note in enumerate(group.new[:-1]):
            if same := unclaimed.get((note.date, note.text)) or spare.get((note.date, note.text)):
                old = _pop_next(same, above)
                group.new[index] = note._replace(id=old.id, position=old.position)
                above = old.position


def _pop_next(bottom_up: list[Note], position: int) -> Note:
    """Take the nearest note below a position or, if there is none, the topmost."""
    below = bisect.bisect_left(bottom_up, -position, key=lambda note: -note.position)
    return bottom_up.pop(below - 1) if below else bottom_up.pop()


def _loose(above: Note | None, notes: list[Note], staying: set[str]) -> Iterator[tuple[Note, str]]:
    """Each note that is on one side only, with the id of the nearest above it that is on both."""
    under = above.id if above else ""
    for note in notes[:-1]:
        if note.id in staying:
            under = note.id
        else:
            yield note, under


def _rewordings(removed: dict[Note, str], added: dict[Note, str]) -> dict[Note, Note]:
    """What each removed note has become, if it was only changed. The surest signs go first.

    Each note is given with the id of the nearest one above it that has not changed.
    """
    under = removed | added
    steps: list[Callable[[list[Note], list[Note]], dict[Note, Note]]] = [
        _by_first_line,
        _by_a_shared_mark,
        _with_another_date,
        lambda olds, news: _by_spot(olds, news, under),
    ]
    pairs: dict[Note, Note] = {}
    for step in steps:
        olds, news = unpaired(removed, added, pairs)
        pairs |= step(olds, news) if olds and news else {}
    return pairs


def _by_first_line(olds: list[Note], news: list[Note]) -> dict[Note, Note]:
    """Nearly all keep their date and their title or first line, and so need no reading."""
    return pair_up(
        olds, news, [lambda note: (note.date, fold(note.title) or line_at(note.text, 0))]
    )


def _by_a_shared_mark(olds: list[Note], news: list[Note]) -> dict[Note, Note]:
    """Its title or first line may be what changed."""
    dates = {old.date for old in olds} & {new.date for new in news}
    having: dict[tuple[str, str], Note] = {}
    for new in reversed(news):
        if new.date in dates:
            having |= {(new.date, mark): new for mark in marks_of(new.text)}
    pairs, free = {}, set(news)
    for old in olds:
        marks = marks_of(old.text) if old.date in dates else []
        sharing = (having.get((old.date, mark)) for mark in marks)
        if partner := next((note for note in sharing if note in free), None):
            pairs[old] = partner
            free.remove(partner)
    return pairs


def _with_another_date(olds: list[Note], news: list[Note]) -> dict[Note, Note]:
    """Only if its text is just the same."""
    return pair_up(olds, news, [lambda note: note.text or None])


def _by_spot(olds: list[Note], news: list[Note], under: dict[Note, str]) -> dict[Note, Note]:
    """A note of one line may keep nothing but its date, and its spot in the file.

    As many notes must have come to that spot as have left it. A day alone says too little, so a
    note with no time must still have all its text.
    """

    def spot(note: Note) -> Hashable:
        has_more_to_go_by = note.title and body_of(note.text)
        return None if has_more_to_go_by else (note.date, bool(note.title), under[note])

    left, came = Counter(map(spot, olds)), Counter(map(spot, news))
    pairs = pair_up([old for old in olds if left[spot(old)] == came[spot(old)]], news, [spot])
    return {old: new for old, new in pairs.items() if ":" in old.date or old.text in new.text}
