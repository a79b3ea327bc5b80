"""Works out which notes a change to the file added, removed or reworded."""

import bisect
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .catalog import Catalog
from .disk import Splice
from .mirror import Mirror
from .notes import Note, name_key, parse
from .rewording import likeness


class Edit(NamedTuple):
    """What a change did to one note. The last three fields say where the old one stood."""

    old: Note | None
    new: Note | None
    above: int = 0  # the code of the note above it
    below: int = 0
    gap: bytes = b""  # the blank lines above it


class _Loose(NamedTuple):
    """A note that is on one side of the change only."""

    note: Note
    spot: int  # the code of the nearest note above it that is on both sides


def follow(
    mirror: Mirror,
    catalog: Catalog,
    runs: list[Splice],
    splices: Sequence[Splice] = (),
    named: Sequence[Note] = (),
) -> list[Edit]:
    """Replace runs of the mirror's blocks, and list their notes anew.

    For a change of our own, `splices` tells exactly which notes stay. For one made outside,
    a note stays if its date and text are still there. A new note that is among `named` takes
    its id from there.
    """
    blocks = [catalog.list_between(run.start, run.end) for run in runs]
    rows = [
        [catalog.above(run.start), *catalog.within(inside), catalog.below(run.end)]
        for run, inside in zip(runs, blocks, strict=True)
    ]
    old = [note for row in rows for note in row[1:-1] if note]
    moved = _mover(splices) if splices else lambda _: 0
    unclaimed: dict[tuple[str, str, int], deque[Note]] = defaultdict(deque)
    for note in old:
        unclaimed[note.date, note.text, moved(note.start)].append(note)

    name = namer(named)
    new: list[Note] = []
    fresh, shift = [], 0
    for run, row in zip(runs, rows, strict=True):
        spot = _code(row[0])
        for note in parse(run.data, run.start + shift):
            if same := unclaimed.get((note.date, note.text, note.start if splices else 0)):
                was = same.popleft()
                spot = was.code
                note = Note(*note[:5], was.code, was.key if was.day == note.day else 0)
            else:
                fresh.append((len(new), spot))
                note = name(note)
            new.append(note)
        shift += len(run.data) - (run.end - run.start)

    staying = {note.code for note in new}
    removed, places = [], {}
    for row in rows:
        spot = _code(row[0])
        for above, it, below in zip(row, row[1:], row[2:], strict=False):
            if it and it.code not in staying:
                removed.append(_Loose(it, spot))
                gap = mirror.read(above.end if above else 0, it.start)
                places[it.code] = Edit(it, None, _code(above), _code(below), gap)
            else:
                spot = _code(it)

    catalog.strike([block for inside in blocks for block in inside])
    catalog.bury([*{note.key for note in old} - {note.key for note in new}])
    new = catalog.enter(mirror.replace(runs), new)

    added = [_Loose(new[index], spot) for index, spot in fresh]
    pairs = _pair(removed, added)
    reworded = {note.code for note in pairs.values()}
    edits = [edit._replace(new=pairs.get(code)) for code, edit in places.items()]
    return edits + [Edit(None, note) for note, _ in added if note.code not in reworded]


def namer(named: Sequence[Note]) -> Callable[[Note], Note]:
    """Gives each code in `named` to the first note with the same date and text."""
    codes: dict[tuple[str, str], list[int]] = defaultdict(list)
    for note in reversed(named):
        codes[note[:2]].append(note.code)
    return lambda note: note._replace(code=codes[note[:2]].pop()) if codes.get(note[:2]) else note


def _code(note: Note | None) -> int:
    return note.code if note else 0


def _mover(splices: Sequence[Splice]) -> Callable[[int], int]:
    """Gives the offset that a byte has after the splices, or -1 if they remove it."""
    starts = [splice.start for splice in splices]
    shifts = [0, *itertools.accumulate(len(s.data) - (s.end - s.start) for s in splices)]

    def moved(offset: int) -> int:
        passed = bisect.bisect(starts, offset)
        return -1 if passed and offset < splices[passed - 1].end else offset + shifts[passed]

    return moved


def _pair(removed: list[_Loose], added: list[_Loose]) -> dict[int, Note]:
    """For each removed note that was only reworded, what it became."""
    clues: list[Callable[[_Loose], object]] = [
        lambda loose: name_key(loose.note.title),
        lambda loose: (loose.note.date, loose.spot),
        lambda loose: (loose.note.text, loose.spot),
    ]
    pairs: dict[int, Note] = {}
    for clue in clues if removed and added else []:
        used = {note.code for note in pairs.values()}
        groups: dict[object, tuple[list[Note], list[Note]]] = defaultdict(lambda: ([], []))
        for loose in removed:
            if loose.note.code not in pairs:
                groups[clue(loose)][0].append(loose.note)
        for loose in added:
            if loose.note.code not in used:
                groups[clue(loose)][1].append(loose.note)
        groups.pop("", None)
        for olds, news in groups.values():
            pairs.update(_match(olds, news))
    return pairs


def _match(olds: list[Note], news: list[Note]) -> Iterator[tuple[int, Note]]:
    if len(olds) == len(news):
        yield from ((old.code, new) for old, new in zip(olds, news, strict=True))
    elif len(olds) * len(news) <= 100:
        for old in olds:
            scores = [likeness(old.text, new.text) for new in news]
            if scores and max(scores) >= 0.6:
                yield old.code, news.pop(scores.index(max(scores)))
