"""Tells which lines of two versions of a note are the same, and puts lines in their place.

A line is known by its place, its exact text and, among equals, its order. Adding todos, undoing
a loss and importing all go through here.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from .diff import Patch, patched
from .outline import ENTRY, Line, Outline

T = TypeVar("T", bound=Hashable)
Pairs = dict[Line, Line]
Pairing = Callable[[list[Line], list[Line]], Pairs]


def key(line: Line) -> str:
    """A line's text, without what a tick changes: its box and, if it repeats, its days."""
    text = line.text
    if line.due and line.due.repeat:
        dates = [Patch(each.start, each.end, "") for plan in line.plans for each in plan.dates]
        text = re.sub(" on the (?:29th|30th|31st)", "", patched(text, dates))
    return (text.replace(line.box, "[ ]", 1) if line.box else text).strip()


def address(line: Line) -> str:
    """The keys of its place, and its own."""
    return "\n".join(map(key, [*line.place, line]))


def in_place(line: Line) -> str:
    """The keys of its place, and its exact text."""
    return "\n".join([*map(key, line.place), line.text.strip()])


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


def put_in(
    source: Outline,
    wanted: list[Line],
    target: Outline,
    same: Pairs,
    replaced: dict[Line, str | None],
    at_the_end: bool = False,
) -> str:
    """The target's text with the wanted lines of the source, each in its place.

    `same` pairs source lines with target lines. Any part of a place that the target lacks comes
    too. A line goes right after the one that it followed, or else `at_the_end` of its place;
    an entry goes by its date. The target's `replaced` lines get another text, or with None go.
    """
    missing = set(wanted)
    for line in reversed(source.content):
        if line in missing and line.parent and line.parent not in same:
            missing.add(line.parent)
    paired = set(same.values())
    is_newest_first = source.is_newest_first or target.is_newest_first
    blocks: dict[int, list[tuple[int, list[str]]]] = defaultdict(list)  # to go above a target line
    block_of: dict[Line, list[str]] = {}
    indents: dict[Line, str] = {}
    cursors: dict[Line | None, int] = {}  # for a source parent, where its next child may go
    for line in source.content:
        parent = same.get(line.parent) if line.parent else None
        number = cursors.get(line.parent, parent.number + 1 if parent else 0)
        if line not in missing:
            # A line that was reworded has no pair, but another stands in its stead.
            there = same.get(line) or _next_child(target, parent, number)
            if (
                there
                and there.parent is parent
                and (line in same or _stands_in(there, line, paired))
            ):
                cursors[line.parent] = max(there.end, number)
            continue
        if line.parent in missing:
            block = block_of[line.parent]
        else:
            while (other := _next_child(target, parent, number)) and not _goes_above(
                line, other, is_newest_first, at_the_end
            ):
                number = other.end
            cursors[line.parent], block = number, []
            blocks[number].append((len(line.place), block))
        block_of[line] = block
        block += _blank_lines_above(source, line)
        indent = line.indent
        if line.parent and not line.parent.is_heading:  # That may be indented otherwise by now.
            outer = indents[line.parent] if line.parent in missing else same[line.parent].indent
            indent = outer + indent.removeprefix(line.parent.indent)
        indents[line] = indent
        block.append(indent + line.text.removeprefix(line.indent))

    texts: list[str | None] = []
    for number in range(len(target.lines) + 1):
        # What ends an inner place comes before what follows that place.
        for _, block in sorted(blocks.get(number, ()), key=lambda each: -each[0]):
            texts += block
        texts += [replaced.get(line, line.text) for line in target.lines[number : number + 1]]
    return "\n".join(text for text in texts if text is not None)


def _stands_in(other: Line, line: Line, paired: set[Line]) -> bool:
    return other not in paired and _level(other) == _level(line)


def _next_child(note: Outline, parent: Line | None, number: int) -> Line | None:
    """The first at or after this line."""
    while number < (parent.end if parent else len(note.lines)):
        if note.lines[number].end:  # A blank line has none.
            return note.lines[number]
        number += 1
    return None


def _goes_above(line: Line, other: Line, is_newest_first: bool, at_the_end: bool) -> bool:
    """Neither may come to stand under the other, so items go above headings and entries."""
    if at_the_end and not (line.is_heading or other.is_heading):
        return False
    if _level(line) != _level(other):
        return _level(line) > _level(other)
    if line.date and other.date:
        return line.date >= other.date if is_newest_first else line.date <= other.date
    return not (line.date or at_the_end)


def _level(line: Line) -> int:
    return ENTRY if line.date and line.is_heading else line.rank


def _blank_lines_above(note: Outline, line: Line) -> list[str]:
    first = line.number
    while first and not note.lines[first - 1].end:
        first -= 1
    return [each.text for each in note.lines[first : line.number]]
