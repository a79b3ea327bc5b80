"""Merges two changes to one text. Undo, import and the terminal's editor use this.

Lines are matched first, so that a tick stays on its todo; words only where both sides
changed the same lines.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..text.diff import Hunk, changed_lines, hunks, line_hunks, tokens
from ..text.outline import outline, read_line
from ..text.strings import trim
from .identity import form


class Merged(NamedTuple):
    text: str
    clashed: bool  # Both sides changed the same words, so the text has the lines of both.


class _Spot(NamedTuple):
    """A run of the base, with what each side did to it."""

    start: int
    end: int
    ours: list[Hunk]
    theirs: list[Hunk]


def merge(base: str, ours: str, theirs: str) -> str | None:
    """`base` with the changes of both sides, or None if they changed the same words."""
    merged = merge_keeping_both(base, ours, theirs)
    return None if merged.clashed else merged.text


def merge_keeping_both(base: str, ours: str, theirs: str) -> Merged:
    if theirs in (base, ours):
        return Merged(ours, False)
    lines = base.split("\n")
    theirs = _without_doubles(base, ours, theirs)
    our_hunks, their_hunks = (_line_by_line(lines, side) for side in (ours, theirs))
    merged: list[str] = []
    copied, clashed = 0, False
    for spot in _spots(our_hunks, their_hunks):
        merged += lines[copied : spot.start]
        copied = spot.end
        our_lines, their_lines = _made(lines, spot, spot.ours), _made(lines, spot, spot.theirs)
        if not (spot.ours and spot.theirs):
            merged += our_lines if spot.ours else their_lines
        elif our_lines == their_lines:
            merged += our_lines
        elif by_words := _merge_by_words(lines[spot.start : spot.end], our_lines, their_lines):
            merged.append(by_words)
        else:
            clashed = clashed or spot.end > spot.start  # Two additions in one place both stand.
            known = set(our_lines)
            merged += our_lines + [line for line in their_lines if line not in known]
    return Merged(trim("\n".join(merged + lines[copied:])), clashed)


def _merge_by_words(base: list[str], our_lines: list[str], their_lines: list[str]) -> str | None:
    """Lines with the rewordings of both sides, or None if they changed the same words."""
    sides = (base, our_lines, their_lines)
    has_items = any(read_line(line).is_listed for line in base)
    if not all(sides) or (has_items and any(side[1:] for side in sides)):
        return None  # A word or a tick must not pass from one item to another.
    words, ours, theirs = (tokens("\n".join(side)) for side in sides)
    merged: list[str] = []
    copied = 0
    for spot in _spots(hunks(words, ours), hunks(words, theirs)):
        merged += words[copied : spot.start]
        copied = spot.end
        our_words, their_words = _made(words, spot, spot.ours), _made(words, spot, spot.theirs)
        if not (spot.ours and spot.theirs) or our_words == their_words:
            merged += our_words if spot.ours else their_words
        elif spot.start == spot.end:
            merged += our_words + their_words
        else:
            return None
    return "".join(merged + words[copied:])


def _without_doubles(base: str, ours: str, theirs: str) -> str:
    """Their text, less each item that we added in the same place, or removed and they moved."""
    inserted = [each.number for each in changed_lines(base, theirs) if each.old is None]
    note = outline(theirs)
    items = [line for n in inserted if (line := note.lines[n]).is_listed and not note.under(line)]
    if not items:
        return theirs
    was, our, their = (Counter(map(form, outline(t).content)) for t in (base, ours, theirs))
    added_by_both = (our - was) & (their - was)
    moved = Counter(
        {item: count for item, count in (was - our).items() if their[item] == was[item]}
    )
    unwanted, doubles = added_by_both + moved, set()
    for line in items:
        if unwanted[form(line)]:
            unwanted[form(line)] -= 1
            doubles.add(line)
    return "\n".join(line.text for line in note.lines if line not in doubles)


def _line_by_line(base: list[str], side: str) -> list[Hunk]:
    """Removals are cut into single lines, so that two which overlap do not clash."""
    found = []
    for hunk in line_hunks(base, side.split("\n")):
        if hunk.new:
            found.append(hunk)
        else:
            found += [Hunk(index, index + 1, []) for index in range(hunk.start, hunk.end)]
    return found


def _spots(ours: list[Hunk], theirs: list[Hunk]) -> Iterator[_Spot]:
    """The hunks of both sides, in order, with those that overlap in one spot."""
    sided = [(hunk, True) for hunk in ours] + [(hunk, False) for hunk in theirs]
    spot = None
    for hunk, is_ours in sorted(sided, key=lambda pair: (pair[0].start, pair[0].end)):
        if spot and (hunk.start < spot.end or hunk.end == spot.start):
            spot = spot._replace(end=max(spot.end, hunk.end))
        else:
            if spot:
                yield spot
            spot = _Spot(hunk.start, hunk.end, [], [])
        (spot.ours if is_ours else spot.theirs).append(hunk)
    if spot:
        yield spot


def _made(base: list[str], spot: _Spot, side: list[Hunk]) -> list[str]:
    """What one side made of a spot."""
    made, copied = [], spot.start
    for start, end, new in side:
        made += base[copied:start] + new
        copied = end
    return made + base[copied : spot.end]
