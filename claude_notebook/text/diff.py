"""What differs between two texts, by lines and by words."""

import functools
import itertools
import re
from collections import deque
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
    for hunk in _slid_down(old, hunks(old, new)):
        for start, end, lines in _cut_at_ticks(old, hunk):
            if end - start == len(lines):
                found += [Hunk(at, at + 1, [line]) for at, line in enumerate(lines, start)]
            else:
                found.append(Hunk(start, end, lines))
    return found


def _slid_down(old: list[str], found: list[Hunk]) -> Iterator[Hunk]:
    """Added lines go as far down as equal lines allow. Otherwise an entry that ends as the one
    above it does would seem to stand within that.
    """
    added: deque[str] = deque()
    for (start, end, new), following in itertools.pairwise([*found, Hunk(len(old), -1, [])]):
        added.extend(new)
        while start == end < following.start and added[0] == old[start]:
            added.rotate(-1)
            start = end = start + 1
        if not start == end == following.start == following.end:  # Else the two join.
            yield Hunk(start, end, list(added))
            added.clear()


def unticked(line: str) -> str:
    return re.sub(r"\[.?\]", "", line, count=1).strip()


def _cut_at_ticks(old: list[str], hunk: Hunk) -> list[Hunk]:
    """Lines that differ only in their box or indentation belong together."""
    if (hunk.end - hunk.start) * len(hunk.new) <= 1:
        return [hunk]
    old_words = list(map(unticked, old[hunk.start : hunk.end]))
    new_words = list(map(unticked, hunk.new))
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


@functools.lru_cache(maxsize=4)
def differences(old_text: str, new_text: str) -> list[Hunk]:
    """By lines. One write needs them for its summary, ledger, ticks, delta and reply."""
    skipped = line_start(old_text, common_start(old_text, new_text))  # These need no splitting.
    old = old_text[skipped:].split("\n") if old_text else []
    new = new_text[skipped:].split("\n") if new_text else []
    first = old_text.count("\n", 0, skipped)
    return [Hunk(first + start, first + end, lines) for start, end, lines in line_hunks(old, new)]


def changed_lines(old_text: str, new_text: str) -> list[LineChange]:
    """From the top down. Where lines were replaced, the first new one stands for the first old."""
    old, changes = old_text.split("\n"), []
    shift = 0  # from a number in the old text to one in the new
    for start, end, lines in differences(old_text, new_text):
        for index, (was, now) in enumerate(itertools.zip_longest(old[start:end], lines)):
            changes.append(LineChange(shift + start + min(index, len(lines)), was, now))
        shift += len(lines) - (end - start)
    return changes


def way_back(old_text: str, new_text: str) -> list[Patch]:
    """The patches that turn the new text into the old, if each has a line end added to it.

    Their size is that of what differs.
    """
    if not (old_text and new_text):
        return [Patch(0, len(new_text), old_text)]
    old = old_text.split("\n")
    patches, offset, done = [], 0, 0  # `offset` is in the new text, and `done` in the old lines.
    for start, end, lines in differences(old_text, new_text):
        offset += sum(map(len, old[done:start])) + start - done
        was, now = ("".join(f"{line}\n" for line in side) for side in (old[start:end], lines))
        if now and len(was) > _LONG_LINES:
            patches += _word_patches(now, was, offset)
        else:
            patches.append(Patch(offset, offset + len(now), was))
        offset, done = offset + len(now), end
    return patches


def _word_patches(text: str, target: str, offset: int) -> list[Patch]:
    words = tokens(text)
    offsets = list(itertools.accumulate(map(len, words), initial=offset))
    found = hunks(words, tokens(target))
    return [Patch(offsets[start], offsets[end], "".join(new)) for start, end, new in found]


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
