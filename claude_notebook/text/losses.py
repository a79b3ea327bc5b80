"""What an outside change took from a note, and how to put it back. Lines are compared exactly."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable
from datetime import date
from typing import NamedTuple

from .boxes import has_moved_on, moved_by
from .diff import Hunk, LineChange, changed_lines, hunks
from .outline import DONE, TITLE, Line, Outline, outline, read_line
from .places import Pairs, address, addresses, key, match, pair_up, put_in, unpaired


class Rewrite(NamedTuple):
    """One step in the life of a note. Its text is "" while it is not in the notebook."""

    made_here: bool
    old: str
    new: str


class Origin(NamedTuple):
    """Where one line came from."""

    written_here: bool = False
    box_set_here: bool = False  # or, if it repeats, its day
    earlier: frozenset[str] = frozenset()  # how it read before


class Past:
    """What the history knows of a note's lines, as `git blame` would tell it."""

    def __init__(
        self, text: str, rewrites: Callable[[], Iterable[Rewrite]], moved_in: Container[str] = ()
    ) -> None:
        """`rewrites` gives the steps that led to this text, the newest first.

        `moved_in` has the lines that were written here, and then moved by hand to another note.
        """
        self._moved_in = moved_in
        self.removed: set[str] = set()  # the keys of the lines that were removed or replaced here
        self._rewrites = rewrites
        self._gone: dict[str, tuple[str, Origin]] = {}  # by key, as a line may come back
        steps = []
        for made_here, old, new in rewrites():
            steps.append((made_here, changed_lines(old, new)))
            text = old
        first = Origin()
        if steps and not text:  # The oldest step made the note, so all its lines are alike.
            made_here, lines = steps.pop()
            first, text = Origin(made_here, made_here), "\n" * (len(lines) - 1)
        self._origins = [first] * (text.count("\n") + 1)
        for made_here, changes in reversed(steps):
            self._follow(changes, made_here)

    def of(self, line: Line) -> Origin:
        origin = self._origins[line.number]
        return origin._replace(written_here=True) if line.text.strip() in self._moved_in else origin

    def _follow(self, changes: list[LineChange], made_here: bool) -> None:
        went: dict[str, tuple[str, Origin]] = {}
        came = []
        for number, old, new in changes:
            replaced = None
            if old is not None:
                replaced = went[key(read_line(old))] = old.strip(), self._origins.pop(number)
            if new is not None:
                self._origins.insert(number, Origin())
                came.append((number, new.strip(), key(read_line(new)), replaced))
        self._gone |= went
        for number, text, its_key, replaced in came:
            if made_here:
                was = went.get(its_key) or replaced
                earlier = frozenset([was[0], *was[1].earlier]) if was else frozenset()
                self._origins[number] = Origin(True, True, earlier - {text})
            elif was := self._gone.get(its_key):  # It was ticked or moved, or is back.
                box_set_here = was[1].box_set_here and was[0] == text
                self._origins[number] = was[1]._replace(box_set_here=box_set_here)
            elif replaced and replaced[0] in text:  # Words were added to it by hand.
                self._origins[number] = Origin(earlier=frozenset([replaced[0]]))
        if made_here:
            self.removed |= went.keys() - {its_key for _, _, its_key, _ in came}

    @functools.cached_property
    def places_left(self) -> set[Hashable]:
        """The addresses that lines had before changes made here gave them another place."""
        left: set[Hashable] = set()
        for made_here, old, new in self._rewrites():
            if made_here and old and new and not new.startswith(old):
                was, now = addresses(old), addresses(new)
                moved = {path[-1] for path in now - was}
                left |= {path for path in was - now if path[-1] in moved}
        return left


# What went, and what came


class Difference(NamedTuple):
    lost: list[Line]  # old lines that were written here, and went or had their tick taken back
    older: list[Line]  # the other old lines that went
    came: list[Line]
    returned: list[Line]  # those of them that had been removed here
    moved: list[Line]  # old lines that were written here, and are now in another note


def difference(old_text: str, new_text: str, past: Past, elsewhere: Counter[str]) -> Difference:
    """`elsewhere` has the lines that other notes have gained; those have only moved."""
    new = outline(new_text)
    old, same = _compared(outline(old_text), new, past)
    kept = {line: now for line, now in same.items() if not _is_taken_back(line, now, past)}
    went, came = unpaired(old.content, new.content, kept)
    moved_here = _moved_here(*unpaired(old.content, new.content, same), new, past)
    lost: list[Line] = []
    older: list[Line] = []
    moved: list[Line] = []
    for line in went:
        if elsewhere[line.text.strip()] > 0 and line.rank != TITLE:
            elsewhere[line.text.strip()] -= 1
            moved += [line] * past.of(line).written_here
        else:
            (lost if past.of(line).written_here or line in moved_here else older).append(line)
    was_there = {now for line, now in same.items() if _is_one_line(line, now)}
    returned = [line for line in came if line not in was_there and key(line) in past.removed]
    return Difference(lost, older, came, returned, moved)


def _is_taken_back(line: Line, now: Line, past: Past) -> bool:
    """Whether what stands for a line is another wording, or undoes a tick or untick made here."""
    if line.text.strip() == now.text.strip():
        return False
    if not _is_one_line(line, now):
        return True
    origin = past.of(line)
    is_backwards = line.state == DONE != now.state or has_moved_on(now, line)
    return origin.box_set_here and (is_backwards or now.text.strip() in origin.earlier)


def _is_one_line(line: Line, now: Line) -> bool:
    """Whether the two differ by no more than ticks. A repeat on other days is another repeat."""
    is_due_alike = not (line.due and now.due) or line.due.first == now.due.first
    return key(line) == key(now) and (
        is_due_alike or has_moved_on(line, now) or has_moved_on(now, line)
    )


def _compared(old: Outline, new: Outline, past: Past) -> tuple[Outline, Pairs]:
    """Where a repeat has moved on, it does so in the old text too, and takes its children along."""
    same = _same_lines(old, new, past)
    texts = [line.text for line in old.lines]
    for line, now in same.items():
        is_moved = has_moved_on(line, now) and not _is_taken_back(line, now, past)
        if is_moved and line.due and now.due and old.under(line):
            days = date.fromisoformat(now.due.first) - date.fromisoformat(line.due.first)
            texts[line.number + 1 : line.end] = moved_by(old, line, days)[1:]
    if (text := "\n".join(texts)) == old.text:
        return old, same
    return (moved := outline(text)), _same_lines(moved, new, past)


def _same_lines(old: Outline, new: Outline, past: Past) -> Pairs:
    """Each old line with the new one that stands for it, if any."""
    same = _in_the_same_place(old, new, past)
    if len(same) == len(old.content) or (text := _indented_like(old, new)) == old.text:
        return same
    # A change of indentation gives lines another place, and is no loss.
    taken = set(same.values())
    for line, now in _in_the_same_place(outline(text), new, past).items():
        if now not in taken:
            same.setdefault(old.lines[line.number], now)
    return same


def _indented_like(old: Outline, new: Outline) -> str:
    """The old text, with the new indentation of each line that has not otherwise changed."""
    texts = [line.text for line in old.lines]
    old_at = new_at = 0
    differences = hunks(*([key(line) for line in note.lines] for note in (old, new)))
    for start, end, added in [*differences, Hunk(len(texts), len(texts), [])]:
        for line, now in zip(
            old.lines[old_at:start], new.lines[new_at : new_at + start - old_at], strict=True
        ):
            texts[line.number] = now.indent + line.text.removeprefix(line.indent)
        old_at, new_at = end, new_at + start - old_at + len(added)
    return "\n".join(texts)


def _in_the_same_place(old: Outline, new: Outline, past: Past) -> Pairs:
    children = old.children() | new.children()

    def below(line: Line) -> tuple[str, ...]:
        return tuple(map(key, children[line])) if line in children else ()

    def in_one_place(olds: list[Line], news: list[Line]) -> Pairs:
        clues: list[Callable[[Line], Hashable]] = [
            lambda line: (line.text, below(line)),  # Of equal parents, each has its own children.
            lambda line: line.text.strip(),
            key,
            lambda line: line.rank == TITLE or None,
        ]
        pairs = pair_up(olds, news, clues)
        pairs |= _earlier_wordings(*unpaired(olds, news, pairs), past)
        went, came = unpaired(olds, news, pairs)
        if not (went and came):
            return pairs
        # A heading or parent was reworded if all that stands under one is under the other too.
        # An entry of another date is another entry, however it reads.
        on_both_sides = set(map(key, olds)) & set(map(key, news))
        went, came = (
            [n for n in side if below(n) and key(n) not in on_both_sides] for side in (went, came)
        )
        for line, now in pair_up(
            went, came, [lambda n: (n.date, n.is_heading, below(n)[0])]
        ).items():
            if set(below(line)) <= set(below(now)) or set(below(now)) <= set(below(line)):
                pairs[line] = now
        return pairs

    return match(old, new, in_one_place)


def _earlier_wordings(olds: list[Line], news: list[Line], past: Past) -> Pairs:
    """A heading is never taken for the wording of an item."""
    by_text = {(line.text.strip(), line.is_heading): line for line in news}
    pairs = {}
    for line in olds:
        wordings = {(text, line.is_heading) for text in past.of(line).earlier}
        if known := by_text.keys() & wordings:
            pairs[line] = by_text.pop(min(known))
    return pairs


# Putting it back


class Restored(NamedTuple):
    text: str
    both_kept: list[tuple[Line, Line]]  # a line that is back, and what had taken its place
    other_title: str  # a lost title, if the note keeps one that the history does not know
    returned: list[Line]  # lines that had been removed here, and stay


def put_back(old_text: str, numbers: set[int], present_text: str, past: Past) -> Restored:
    """The present text with these lines of the old. Only an earlier wording gives way to one."""
    present = outline(present_text)
    old, same = _compared(outline(old_text), present, past)
    went, came = unpaired(old.content, present.content, same)
    wanted = [line for line in went if line.number in numbers]
    replaced: dict[Line, str | None] = {}
    both_kept, other_title = [], ""
    for line, now in list(same.items()):
        if line.number not in numbers or not _is_taken_back(line, now, past):
            continue
        if _is_one_line(line, now) or now.text.strip() in past.of(line).earlier:
            replaced[now] = now.indent + line.text.removeprefix(line.indent)
        elif line.rank == TITLE:
            other_title = line.words
        else:
            wanted.append(line)
            both_kept.append((line, same.pop(line)))
    for line in list(wanted):  # Under a wording that is back, a lost line needs its own parents.
        for above, below in itertools.pairwise(line.place):
            if above not in same:
                same.pop(below, None)
    moved = _moved_here(went, came, present, past)
    for line, now in moved.items():
        wanted.append(line)
        replaced[now] = None

    came = [line for line in came if line not in replaced]
    lost = [line for line in went if line.number in numbers and line not in moved]
    both_kept += pair_up(
        lost, came, [lambda line: (line.parent and same.get(line.parent, line.parent),)]
    ).items()
    text = put_in(old, wanted, present, same, replaced)
    return Restored(text, both_kept, other_title, [n for n in came if key(n) in past.removed])


def _moved_here(went: list[Line], came: list[Line], present: Outline, past: Past) -> Pairs:
    """The lines that stand again where they did before a change made here moved them."""
    if set(map(key, went)).isdisjoint(map(key, came)):
        return {}
    twins = pair_up(went, [line for line in came if address(line) in past.places_left], [key])
    going = set(twins.values())
    return {
        line: now
        for line, now in twins.items()
        if all(child in going or not child.end for child in present.under(now))
    }
