"""Merges two versions of a note when what they both began as is not known."""

from collections import Counter

from ..text.diff import LineChange, hunks
from ..text.merge import merge_keeping_both
from ..text.outline import DONE, read_line
from ..text.strings import fold


def union(ours: str, theirs: str, meant: list[LineChange]) -> str:
    """Our text with their further lines and ticks, but none that the changes `meant` took out."""
    our_lines, their_lines = ours.split("\n"), theirs.split("\n")
    taken_out = [old for _, old, _ in meant if old]
    ticks = _ticks(their_lines) - _ticks(our_lines) - _ticks(taken_out)
    removed = Counter(key(old) for _, old, new in meant if old and key(old) != key(new or ""))
    base = _known(our_lines, their_lines, removed)
    return merge_keeping_both("\n".join(base), "\n".join(_ticked(our_lines, ticks)), theirs).text


def is_mostly_shared(one: str, other: str) -> bool:
    """Whether most lines of the shorter text are in the other, ticked or not."""
    ones, others = ({key(line) for line in text.split("\n")} - {"", "---"} for text in (one, other))
    return len(ones & others) > min(len(ones), len(others)) / 2


def _known(ours: list[str], theirs: list[str], removed: Counter[str]) -> list[str]:
    """Their lines that are no news here. From these to theirs, lines are only ever added."""
    our_keys, their_keys = [key(line) for line in ours], [key(line) for line in theirs]
    differences = hunks(their_keys, our_keys)
    # A line that only we have in one place may be one that only they have in another.
    elsewhere = removed + Counter(line for hunk in differences for line in hunk.new)
    new = set()
    for hunk in differences:
        for index in range(hunk.start, hunk.end):
            if their_keys[index] and elsewhere[their_keys[index]]:
                elsewhere[their_keys[index]] -= 1
            elif their_keys[index]:
                new.add(index)
        if not new.isdisjoint(range(hunk.start, hunk.end)):  # Blank lines come along with words.
            new.update(index for index in range(hunk.start, hunk.end) if not their_keys[index])
    return [line for index, line in enumerate(theirs) if index not in new]


def _ticks(lines: list[str]) -> Counter[str]:
    return Counter(key(line) for line in lines if read_line(line).state == DONE)


def _ticked(lines: list[str], ticks: Counter[str]) -> list[str]:
    result = []
    for line in lines:
        box = read_line(line).box
        if box and read_line(line).state != DONE and ticks[key(line)]:
            ticks[key(line)] -= 1
            line = line.replace(box, "[x]", 1)
        result.append(line)
    return result


# A number such as -50, 1,500 or 2027-02-03; a word such as C++; or an emoji or a lone character


def key(line: str) -> str:
    return fold(read_line(line).words)


ALIKE = 0.6


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by how their beginnings read without any bullet or box."""
    from rapidfuzz import fuzz  # Loaded when first needed, as it would slow every launch.

    return fuzz.ratio(read_line(one[:200]).words, read_line(other[:200]).words) / 100
