"""What the changes made here lately did to the lines of one note, and what became of those lines.

A line is known here without its indentation.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .diff import LineChange, line_hunks
from .lines import extends, has_in_order, is_mostly_in, key, phrase, words
from .markup import item
from .note import Note

MOST_PAIRS = 100_000  # of lines to compare with each other


class Written(NamedTuple):
    """What changes made here did to one line.

    After `call Ann` is edited to `call Bob`, its words are {bob}, {ann} is dropped, and its one
    earlier form is `call Ann`.
    """

    words: frozenset[str] = frozenset()  # that they put there
    dropped: frozenset[str] = frozenset()  # that they took out
    forms: tuple[str, ...] = ()  # how the line read before each of them
    set_its_box: bool = False  # by ticking or unticking it
    is_new: bool = False  # one of them wrote all of it, and nothing has changed it since

    def is_kept(self, line: str, became: str) -> bool:
        """Whether the words written here are all in what the line became, in their order."""
        own = [word for word in words(line) if word in self.words]
        return has_in_order(became, own, may_be_respelled=True)


class Departure(NamedTuple):
    """A line of an old text that the new one lacks."""

    number: int
    line: str
    became: str  # the new line that stands for it, or ""


class Recent:
    def __init__(self) -> None:
        self.written: dict[str, Written] = {}
        self.removed: set[str] = set()  # the lines that were removed here

    def follow(self, change: LineChange, made_here: bool, is_undo: bool) -> None:
        """Take in the next change to a line, oldest first."""
        old, new = (change.old or "").strip(), (change.new or "").strip()
        if not made_here:
            self._follow_by_hand(old, new)
        elif not new:
            self.removed |= {old, *self.of(old).forms}
        elif not old:
            self.written[new] = Written(frozenset(words(new)), is_new=not is_undo)
            self.removed.discard(new)
        elif old != new:
            self._follow_rewording(old, new)

    def of(self, line: str) -> Written:
        return self.written.get(line, Written())

    def replaced(self) -> set[str]:
        """The lines that lost words when they were reworded here."""
        rewordings = ((form, line.dropped) for line in self.written.values() for form in line.forms)
        return {form for form, dropped in rewordings if not dropped.isdisjoint(words(form))}

    def _follow_by_hand(self, old: str, new: str) -> None:
        """Our words stay ours when the line is ticked or touched up by hand."""
        if old in self.written and new not in self.written and is_mostly_in(old, new):
            before = self.written[old]
            self.written[new] = Written(
                words=before.words.intersection(words(new)),
                dropped=before.dropped,
                forms=before.forms,
                set_its_box=before.set_its_box and item(old).is_done == item(new).is_done,
            )

    def _follow_rewording(self, old: str, new: str) -> None:
        before, was, now = self.of(old), frozenset(words(old)), frozenset(words(new))
        self.written[new] = Written(
            words=(before.words | (now - was)) & now,
            dropped=(before.dropped | was) - now,
            forms=tuple(form for form in (*before.forms, old) if form != new),
            set_its_box=before.set_its_box or item(old).is_done != item(new).is_done,
        )

    def departures(self, old: Note, new: Note) -> Iterator[Departure]:
        """Not the lines that have only moved."""
        old_lines = lines_of(old)
        hunks = line_hunks(old_lines, lines_of(new))
        gone = [(number, hunk) for hunk in hunks for number in range(hunk.start, hunk.end)]
        came = Counter(line for hunk in hunks for line in hunk.new if line)
        moved = came & Counter(old_lines[number] for number, _ in gone)
        came -= moved
        by_key = {key(line): line for line in came}
        others = list(came) if len(gone) * len(came) < MOST_PAIRS else []
        for number, hunk in gone:
            line = old_lines[number]
            if moved[line]:
                moved[line] -= 1
            elif line:
                is_one_for_one = hunk.end - hunk.start == len(hunk.new) == 1 and hunk.new[0] in came
                in_its_place = hunk.new[0] if is_one_for_one else ""
                became = by_key.get(key(line)) or self._other_form(line, came, others)
                yield Departure(number, line, became or in_its_place)

    def _other_form(self, line: str, came: Counter[str], others: list[str]) -> str:
        """Of the lines that came, the one that is most surely another form of this one."""
        earlier = [form for form in self.of(line).forms if form in came]
        earlier_and_alike = [form for form in earlier if is_mostly_in(form, line)]
        longer = [other for other in others if extends(other, line)]
        shorter = [other for other in others if extends(line, other)]
        return next(iter(longer + earlier_and_alike + shorter + earlier), "")


def lines_of(note: Note) -> list[str]:
    return [line.strip() for line in note.text.split("\n")]


def arrivals(old: Note, new: Note) -> list[str]:
    """The lines of the new text that the old one lacks."""
    known = set(lines_of(old))
    return [line for line in lines_of(new) if line not in known]


def is_one_note(old: Note, new: Note) -> bool:
    """As opposed to two that were begun apart under one title."""
    if old.date == new.date or not old.title:
        return True
    old_keys, new_keys = (set(map(key, lines_of(note)[1:])) for note in (old, new))
    return bool(old_keys & new_keys - {""})


def stands_for(became: str, line: str, written: Written, one_note: bool) -> bool:
    """Whether `became` is the line with all that was written here, and not another item."""
    if key(became) == key(line):
        return True
    if not one_note and len(words(line)) < 2:  # In another list, `plum jam` is not `jam`.
        return False
    if written.is_new and len(words(became)) >= 2 * len(words(line)):
        return phrase([line]) in phrase([became])  # `call Ann about Bob` is not `call Bob`.
    return written.is_kept(line, became)
