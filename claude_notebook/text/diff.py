"""What differs between two texts, by lines and by words."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .strings import UNSPACED, line_start

_PAIRS_IN_MEMORY, _TOO_MANY_PAIRS = 10**8, 10**11  # of lines or words, for one diff
_LONG_LINES = 200  # characters, from which a delta goes down to words


class Hunk(NamedTuple):
    """These lines or words stand in place of old[start:end]."""

    start: int
    end: int
    new: list[str]


class LineChange(NamedTuple):
    """A line that was reworded, added (no `old`) or removed (no `new`)."""

    number: int  # in the new text
    old: str | None
    new: str | None


class Patch(NamedTuple):
    """These characters stand in place of text[start:end]."""

    start: int
    end: int
    new: str


def tokens(text: str) -> list[str]:
    """Words and all that is between them. In a script without spaces, each character is a word."""
    return re.findall(rf"[^\W{UNSPACED}]+|.", text, re.DOTALL)


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many lines, words or characters the two begin with alike."""
    alike, step = 0, min(len(one), len(other))
    while step:
        if one[alike : alike + step] == other[alike : alike + step] and alike + step <= len(one):
            alike += step
        else:
            step //= 2
    return alike


def _common_lines(one: str, other: str) -> int:
    """How many characters, in whole lines, two texts begin with alike. Those need no splitting."""
    return line_start(one, common_start(one, other))


def hunks(old: list[str], new: list[str]) -> list[Hunk]:
    """The hunks that turn `old` into `new`."""
    head = common_start(old, new)
    tail = common_start(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if set(old).isdisjoint(new) or len(old) * len(new) > _TOO_MANY_PAIRS:
        return [Hunk(head, head + len(old), new)] if old or new else []

    from rapidfuzz.distance import Indel, Levenshtein

    # Indel finds the most in common, but takes one bit of memory for each pair.
    if len(old) * len(new) <= _PAIRS_IN_MEMORY:
        blocks = Indel.opcodes(old, new).as_matching_blocks()
    else:
        blocks = Levenshtein.opcodes(old, new, score_hint=100).as_matching_blocks()
    found, old_at, new_at = [], 0, 0
    for old_start, new_start, size in blocks:
        # A space that two wordings happen to share must not cut one rewording into pieces.
        if size == 1 and old[old_start] == " ":
            continue
        if (old_start, new_start) != (old_at, new_at):
            found.append(Hunk(head + old_at, head + old_start, new[new_at:new_start]))
        old_at, new_at = old_start + size, new_start + size
    return found


def line_hunks(old: list[str], new: list[str]) -> list[Hunk]:
    """As `hunks`, with a hunk of its own for each line that was ticked, or replaced one for one."""
    found = []
    for hunk in hunks(old, new):
        for start, end, lines in _cut_at_ticks(old, hunk):
            if end - start == len(lines):
                found += [Hunk(at, at + 1, [line]) for at, line in enumerate(lines, start)]
            else:
                found.append(Hunk(start, end, lines))
    return found


def _unticked(line: str) -> str:
    return re.sub(r"\[.?\]", "", line, count=1).strip()


def _cut_at_ticks(old: list[str], hunk: Hunk) -> list[Hunk]:
    """Lines that differ only in their box or indentation belong together."""
    if (hunk.end - hunk.start) * len(hunk.new) <= 1:
        return [hunk]
    old_words = list(map(_unticked, old[hunk.start : hunk.end]))
    new_words = list(map(_unticked, hunk.new))
    end_mark = Hunk(len(old_words), len(old_words), [])
    parts = []
    old_at, new_at = hunk.start, 0
    for reworded in [*hunks(old_words, new_words), end_mark]:
        while old_at < hunk.start + reworded.start:  # The lines before it have the same words.
            parts.append(Hunk(old_at, old_at + 1, [hunk.new[new_at]]))
            old_at, new_at = old_at + 1, new_at + 1
        old_end, new_end = hunk.start + reworded.end, new_at + len(reworded.new)
        parts.append(Hunk(old_at, old_end, hunk.new[new_at:new_end]))
        old_at, new_at = old_end, new_end
    return parts


def changed_lines(old_text: str, new_text: str) -> list[LineChange]:
    """From the top down. Where lines were replaced, the first new one stands for the first old."""
    skipped = _common_lines(old_text, new_text)
    old = old_text[skipped:].split("\n") if old_text else []
    new = new_text[skipped:].split("\n") if new_text else []
    changes = []
    shift = old_text.count("\n", 0, skipped)  # from an index in `old` to a number in the new text
    for start, end, lines in line_hunks(old, new):
        for index, (was, now) in enumerate(itertools.zip_longest(old[start:end], lines)):
            changes.append(LineChange(shift + start + min(index, len(lines)), was, now))
        shift += len(lines) - (end - start)
    return changes


def delta(text: str, target: str) -> list[Patch]:
    """The patches that turn `text` into `target`. Their size is that of what differs."""
    patches = []
    skipped = _common_lines(text, target)
    old, new = (side[skipped:].splitlines(keepends=True) for side in (text, target))
    for patch in _patches(old, new, skipped):
        if patch.end > patch.start and len(patch.new) > _LONG_LINES:
            patches += _patches(
                tokens(text[patch.start : patch.end]), tokens(patch.new), patch.start
            )
        else:
            patches.append(patch)
    return patches


def _patches(old: list[str], new: list[str], offset: int) -> list[Patch]:
    offsets = list(itertools.accumulate(map(len, old), initial=offset))
    return [
        Patch(offsets[start], offsets[end], "".join(new)) for start, end, new in hunks(old, new)
    ]


def patched(text: str, patches: list[Patch]) -> str:
    pieces, copied = [], 0
    for start, end, new in patches:
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def rows_kept(length: int, differences: list[Hunk]) -> Iterator[tuple[int, int]]:
    """The old and the new index of each line that these hunks leave, or replace one for one."""
    at = shift = 0
    for start, end, added in [*differences, Hunk(length, length, [])]:
        stop = end if end - start == len(added) else start
        yield from zip(range(at, stop), itertools.count(at + shift))
        at, shift = end, shift + len(added) - (end - start)
