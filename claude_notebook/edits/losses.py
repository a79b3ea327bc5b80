"""What an outside change took from a note."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..text.note import Note
from ..text.outline import TITLE, Line, in_order
from ..text.strings import decode
from .identity import text
from .past import Past
from .versions import compare


class Difference(NamedTuple):
    lost: list[Line]  # old lines that went or were taken back, perhaps unseen by the other side
    meant: list[Line]  # the other old lines that went or were reworded
    came: list[Line]
    returned: list[Line]  # lines that came, and had been removed here


def difference(
    old_text: str,
    new_text: str,
    past: Past,
    split_off: Counter[str] | None = None,
    is_logged: Callable[[Line], bool] = lambda _: False,
) -> Difference:
    """A line has not gone if it is among the texts `split_off`, or is a todo that `is_logged`."""
    versions, still_there = compare(old_text, new_text, past), Counter(split_off)
    went = [line for line in versions.went if not is_logged(line)]
    lost: dict[Line | None, None] = {}  # in order
    meant = []
    for line in in_order([*went, *versions.taken_back]):
        if line.parent in lost:  # It goes with its entry or heading.
            lost[line] = None
        elif still_there[text(line)] and line.rank != TITLE:
            still_there[text(line)] -= 1
        elif past.wrote(line):
            lost[line] = None
        else:
            meant.append(line)
    came = in_order([*versions.came, *versions.taken_back.values()])
    returned = dict.fromkeys(filter(past.removed, came))
    others = [line for line in came if line not in returned]
    return Difference(list(filter(None, lost)), meant, others, list(returned))


def split_off(old: Note, new_notes_below: Iterable[Note]) -> Counter[str]:
    """The texts of a note's lines that lost their indentation, and are now notes below it."""
    own, found = set(_lines_in_the_file(old)), Counter[str]()
    for note in new_notes_below:
        lines = _lines_in_the_file(note)
        if lines[0] not in own:
            break
        found.update(lines)
    return found


def _lines_in_the_file(note: Note) -> list[str]:
    """The first has its date, just as an entry that has lost its indentation does."""
    return [decode(line).strip() for line in note.raw.splitlines()]


def has_lost_only_its_end(old: Note, new: Note) -> bool:
    """As happens to one note of a file that is read while it is being saved."""
    return old.date == new.date and old.text.startswith(new.text)
