"""What an outside change took from a note, and how to put it back."""

import itertools
from collections import Counter
from typing import NamedTuple

from .origins import Past
from .outline import TITLE, Line
from .places import key, pair_up, put_in
from .versions import Versions, is_one_line


class Difference(NamedTuple):
    lost: list[Line]  # old lines that were written here, and went or had their tick taken back
    older: list[Line]  # the other old lines that went
    moved: list[Line]  # old lines that were written here, and are now in another note
    came: list[Line]
    returned: list[Line]  # lines that came, and had been removed here


class Restored(NamedTuple):
    text: str
    both_kept: list[tuple[Line, Line]]  # a line that is back, and what had taken its place
    other_title: str  # a lost title, if the note keeps one that the history does not know
    returned: list[Line]  # lines that had been removed here, and stay


def difference(old_text: str, new_text: str, past: Past, elsewhere: Counter[str]) -> Difference:
    """`elsewhere` has the lines that other notes have gained; those have only moved."""
    versions = Versions(old_text, new_text, past)
    taken_back = list(filter(versions.is_taken_back, versions.same))
    moved_back, elsewhere = versions.moved_back(), elsewhere.copy()
    found = Difference([], [], [], [], [])
    for line in sorted(versions.went + taken_back, key=lambda line: line.number):
        is_ours = past.of(line).written_here or line in moved_back
        if elsewhere[line.text.strip()] <= 0 or line.rank == TITLE:
            (found.lost if is_ours else found.older).append(line)
            continue
        elsewhere[line.text.strip()] -= 1
        if is_ours:
            found.moved.append(line)
    # A line whose tick was taken back has the key that it had, so it has not come back.
    ticks = {versions.same[line] for line in taken_back if is_one_line(line, versions.same[line])}
    came = versions.came + [versions.same[line] for line in taken_back]
    for line in sorted(came, key=lambda line: line.number):
        is_back = key(line) in past.removed and line not in ticks
        (found.returned if is_back else found.came).append(line)
    return found


def put_back(old_text: str, numbers: set[int], present_text: str, past: Past) -> Restored:
    """The present text with these lines of the old. Only an earlier wording gives way to one."""
    versions = Versions(old_text, present_text, past)
    same, moved_back = dict(versions.same), versions.moved_back()
    missing = [line for line in versions.went if line.number in numbers and line not in moved_back]
    replaced: dict[Line, str | None] = dict.fromkeys(moved_back.values())
    reworded, other_title = [], ""  # on both sides
    for line, now in versions.same.items():
        if line.number not in numbers or not versions.is_taken_back(line):
            continue
        if is_one_line(line, now) or now.text.strip() in past.of(line).earlier:
            replaced[now] = now.indent + line.text.removeprefix(line.indent)
        elif line.rank == TITLE:
            other_title = line.words
        else:
            reworded.append((line, same.pop(line)))
    wanted = [*missing, *(line for line, _ in reworded), *moved_back]
    for line in missing:  # Under a parent that is put back, a line needs its other parents too.
        for outer, inner in itertools.pairwise(line.place):
            if outer not in same:
                same.pop(inner, None)
    text = put_in(versions.old, wanted, versions.new, same, replaced)

    staying = [line for line in versions.came if line not in replaced]
    # Both sides' lines are told apart by the present line that they stand under.
    beside = pair_up(missing, staying, [lambda n: (n.parent and same.get(n.parent, n.parent),)])
    returned = [line for line in staying if key(line) in past.removed]
    return Restored(text, [*reworded, *beside.items()], other_title, returned)
