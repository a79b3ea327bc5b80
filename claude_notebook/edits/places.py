"""Tells which lines of two versions of a note are the same, and puts lines in their place.

A line is known by its place and its text (see identity.py) and, among equals, by its order. Adding
under a heading, merging notes, undoing a loss and importing all go through here.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..text.outline import ENTRY, Line, Outline, are_newest_first
from .identity import key

T = TypeVar("T", bound=Hashable)
Pairs = dict[Line, Line]
Pairing = Callable[[list[Line], list[Line]], Pairs]


def pair_up(
    olds: Sequence[T], news: Sequence[T], clues: Iterable[Callable[[T], Hashable]]
) -> dict[T, T]:
    """Pair, in order, those for which a clue is the same. The surest clue goes first.

    A clue of None pairs nothing.
    """
    pairs: dict[T, T] = {}
    for clue in clues:
        if not (olds and news):
            break
        waiting: dict[Hashable, deque[T]] = defaultdict(deque)
        for new in news:
            waiting[clue(new)].append(new)
        waiting.pop(None, None)
        for old in olds:
            if alike := waiting.get(clue(old)):
                pairs[old] = alike.popleft()
        olds, news = unpaired(olds, news, pairs)
    return pairs


def unpaired(olds: Iterable[T], news: Iterable[T], pairs: dict[T, T]) -> tuple[list[T], list[T]]:
    taken = set(pairs.values())
    return [old for old in olds if old not in pairs], [new for new in news if new not in taken]


def match(old: Outline, new: Outline, pairing: Pairing) -> Pairs:
    """Pair the outermost lines, then those under each pair, and so on down.

    Two parents that read the same are one place, so their children are paired together.
    """
    children = old.children() | new.children()
    same: Pairs = {}
    places = [([n for n in old.content if not n.parent], [n for n in new.content if not n.parent])]
    while places:
        olds, news = places.pop()
        pairs = pairing(olds, news)
        same |= pairs
        as_it_was = {now: line for line, now in pairs.items()}
        under: dict[str, tuple[list[Line], list[Line]]] = defaultdict(lambda: ([], []))
        for side, lines in enumerate((olds, news)):
            for parent in filter(children.__contains__, lines):
                under[key(as_it_was.get(parent, parent))][side].extend(children[parent])
        places += filter(all, under.values())
    return same


class Placed(NamedTuple):
    """A line of a merged text."""

    origin: Line  # in the source or the target
    text: str


def put_in(
    source: Outline,
    wanted: list[Line],
    target: Outline,
    same: Pairs,
    replaced: dict[Line, str | None],
    at_the_end: bool = False,
) -> list[Placed]:
    """The target's lines with the wanted lines of the source, each in its place.

    `same` pairs source lines with target lines. Any part of a place that the target lacks comes
    too. A line goes right after the one that it followed, or else `at_the_end` of its place;
    an entry goes by its date. The target's `replaced` lines get another text, or with None go.
    """
    missing = set(wanted)
    for line in reversed(source.content):
        if line in missing and line.parent and line.parent not in same:
            missing.add(line.parent)
    above: dict[int, list[Line]] = defaultdict(list)  # by the number of a target line
    for line, number in _insertions(source, missing, target, same, at_the_end):
        above[number].append(line)

    merged: list[Placed] = []
    for number in range(len(target.lines) + 1):
        # What ends an inner place comes before what follows that place.
        for line in sorted(above.get(number, ()), key=lambda line: -len(line.place)):
            merged += _block(source, line, missing, same)
        for line in target.lines[number : number + 1]:
            if (text := replaced.get(line, line.text)) is not None:
                merged.append(Placed(line, text))
    return merged


def as_text(lines: list[Placed]) -> str:
    return "\n".join(line.text for line in lines)


def _insertions(
    source: Outline, missing: set[Line], target: Outline, same: Pairs, at_the_end: bool
) -> Iterator[tuple[Line, int]]:
    """Each missing line whose parent is there, with the number of the line that it goes above.

    This walks down the source. Under each parent, a cursor in the target follows it past the lines
    that both have, and a missing line goes in at the cursor, or as soon after it as it can.
    """
    paired = set(same.values())
    is_newest_first = are_newest_first(source.dated) or are_newest_first(target.dated)
    cursors: dict[Line | None, int] = {}  # for a source parent, where its next child may go
    for line in source.content:
        parent = same.get(line.parent) if line.parent else None
        number = cursors.get(line.parent, parent.number + 1 if parent else 0)
        if line not in missing:
            there = same.get(line) or _next_child(target, parent, number)
            # A line that was reworded has no pair, but another of its level stands in its stead.
            is_stand_in = there and there not in paired and _level(there) == _level(line)
            if there and there.parent is parent and (line in same or is_stand_in):
                cursors[line.parent] = max(there.end, number)
        elif line.parent not in missing:
            while (other := _next_child(target, parent, number)) and not _goes_above(
                line, other, is_newest_first, at_the_end
            ):
                number = other.end
            cursors[line.parent] = number
            yield line, number


def _block(source: Outline, first: Line, missing: set[Line], same: Pairs) -> Iterator[Placed]:
    """A missing line with those under it, indented as its parent is by now."""
    was = now = ""
    if first.parent and not first.parent.is_heading:
        was, now = first.parent.indent, same[first.parent].indent
    inside = {first.parent}
    for line in [first, *source.under(first)]:
        if line in missing and line.parent in inside:
            inside.add(line)
            yield from (Placed(blank, blank.text) for blank in _blank_lines_above(source, line))
            yield Placed(line, now + line.text.removeprefix(was))


def _next_child(note: Outline, parent: Line | None, number: int) -> Line | None:
    """The first at or after this line."""
    while number < (parent.end if parent else len(note.lines)):
        if note.lines[number].end:  # A blank line has none.
            return note.lines[number]
        number += 1
    return None


def _goes_above(line: Line, other: Line, is_newest_first: bool, at_the_end: bool) -> bool:
    """Whether a line that is put in goes above this one, which the target has at the cursor."""
    if at_the_end and not (line.is_heading or other.is_heading):
        return False
    if _level(line) != _level(other):  # The inner one goes first, or it would be under the other.
        return _level(line) > _level(other)
    if line.date and other.date:
        return line.date >= other.date if is_newest_first else line.date <= other.date
    # Otherwise it goes right after the line that it followed, above what the target has added.
    return not (line.date or at_the_end)


def _level(line: Line) -> int:
    """Lowest for an entry; then come `##`, `###`, `Ben:`, an item, and an indented item."""
    return ENTRY if line.date and line.is_heading else line.rank


def _blank_lines_above(note: Outline, line: Line) -> list[Line]:
    first = line.number
    while first and not note.lines[first - 1].end:
        first -= 1
    return note.lines[first : line.number]
