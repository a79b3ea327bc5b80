"""What an outside change took from a note, and how to put it back."""

import itertools
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from ..text.outline import TITLE, Line
from .past import Past, state_of
from .places import pair_up, put_in
from .versions import Versions, earlier_states, is_one_line


class Difference(NamedTuple):
    lost: list[Line]  # old lines that were written here, and went or had their tick taken back
    older: list[Line]  # the other old lines that went
    came: list[Line]
    returned: list[Line]  # lines that came, and had been removed here


class Restored(NamedTuple):
    text: str
    both_kept: list[tuple[Line, Line]]  # a line that is back, and what had taken its place
    other_title: str  # a lost title, if the note keeps one that the history does not know
    returned: list[Line]  # lines that had been removed here, and stay


def difference(old_text: str, new_text: str, past: Past, elsewhere: Counter[str]) -> Difference:
    """`elsewhere` has the lines that other notes have gained; those have only moved.

    A line whose entry or heading is lost goes with that.
    """
    versions, elsewhere = Versions(old_text, new_text, past), elsewhere.copy()
    taken_back = list(filter(versions.is_taken_back, versions.same))
    found = Difference([], [], [], [])
    lost: set[Line | None] = set()
    for line in sorted(versions.went + taken_back, key=lambda line: line.number):
        if elsewhere[line.text.strip()] > 0 and line.rank != TITLE and line.parent not in lost:
            elsewhere[line.text.strip()] -= 1
        elif past.wrote(line) or line.parent in lost:
            found.lost.append(line)
            lost.add(line)
        else:
            found.older.append(line)
    came = versions.came + [versions.same[line] for line in taken_back]
    for line in sorted(came, key=lambda line: line.number):
        (found.returned if past.removed(line) else found.came).append(line)
    return found


def put_back(old_text: str, numbers: set[int], present_text: str, past: Past) -> Restored:
    """The present text with these lines of the old. Only what one of them once was gives way."""
    versions = Versions(old_text, present_text, past)
    same = dict(versions.same)
    missing = [line for line in versions.went if line.number in numbers]
    replaced: dict[Line, str | None] = {}
    reworded, other_title = [], ""  # on both sides
    for line, now in versions.same.items():
        if line.number not in numbers or not versions.is_taken_back(line):
            continue
        if is_one_line(line, now) or state_of(now) in past.earlier(line):
            replaced[now] = now.indent + line.text.removeprefix(line.indent)
        elif line.rank == TITLE:
            other_title = line.words
        else:
            reworded.append((line, same.pop(line)))
    for line in missing:  # Under a parent that is put back, a line needs its other parents too.
        for outer, inner in itertools.pairwise(line.place):
            if outer not in same:
                same.pop(inner, None)
    # A line that was moved here leaves its earlier place, unless that would strand another.
    earlier = earlier_states(missing, versions.came, past)
    leaving = {now for line, now in earlier.items() if line.text.strip() == now.text.strip()}
    for line in leaving:
        if all(each in leaving for each in versions.new.under(line) if each.end):
            replaced[line] = None
    wanted = missing + [line for line, _ in reworded]
    text = put_in(versions.old, wanted, versions.new, same, replaced)

    staying = [line for line in versions.came if line not in replaced]

    def spot(line: Line) -> Hashable:
        """Where it could be another wording of the other side's line."""
        return line.parent and same.get(line.parent, line.parent), line.is_heading, line.date

    beside = pair_up(missing, staying, [spot])
    returned = list(filter(past.removed, staying))
    return Restored(text, [*reworded, *beside.items()], other_title, returned)
