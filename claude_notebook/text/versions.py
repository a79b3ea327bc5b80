"""Compares two versions of a note: which old line is which new one, and what was taken back."""

from collections.abc import Callable, Hashable
from datetime import date

from .boxes import has_moved_on, moved_by
from .diff import Hunk, hunks
from .origins import Past
from .outline import DONE, TITLE, Line, Outline, outline
from .places import Pairs, address, key, match, pair_up, unpaired


class Versions:
    def __init__(self, old_text: str, new_text: str, past: Past) -> None:
        """`past` is that of the old text."""
        self.old, self.new, self._past = outline(old_text), outline(new_text), past
        self.same = self._pair_lines()  # each old line with the new one that stands for it
        # Where a repeat has moved on, its children have too. So let them in the old text.
        if (moved_on := self._with_children_moved_on()) != old_text:
            self.old = outline(moved_on)
            self.same = self._pair_lines()
        self.went, self.came = unpaired(self.old.content, self.new.content, self.same)

    def is_taken_back(self, line: Line) -> bool:
        """Whether a paired line has another wording, or has lost a tick or untick made here."""
        now, origin = self.same[line], self._past.of(line)
        if line.text.strip() == now.text.strip():
            return False
        if not is_one_line(line, now):
            return True
        is_backwards = (line.state == DONE and now.state != DONE) or has_moved_on(now, line)
        return origin.box_set_here and (is_backwards or now.text.strip() in origin.earlier)

    def moved_back(self) -> Pairs:
        """The lines that stand again where they did before a change made here moved them."""
        if set(map(key, self.went)).isdisjoint(map(key, self.came)):
            return {}
        in_old_places = [line for line in self.came if address(line) in self._past.places_left]
        twins = pair_up(self.went, in_old_places, [key])
        going = set(twins.values())
        return {
            line: now
            for line, now in twins.items()
            if all(child in going for child in self.new.under(now) if child.text.strip())
        }

    def _with_children_moved_on(self) -> str:
        texts = [line.text for line in self.old.lines]
        for line, now in self.same.items():
            if line.due and now.due and has_moved_on(line, now) and not self.is_taken_back(line):
                days = date.fromisoformat(now.due.first) - date.fromisoformat(line.due.first)
                texts[line.number + 1 : line.end] = moved_by(self.old, line, days)[1:]
        return "\n".join(texts)

    def _pair_lines(self) -> Pairs:
        same = self._pair_by_place(self.old)
        if len(same) == len(self.old.content):
            return same
        # A change of indentation gives lines another place, and they are still the same lines.
        if (indented := _indented_like(self.old, self.new)) != self.old.text:
            taken = set(same.values())
            for line, now in self._pair_by_place(outline(indented)).items():
                if now not in taken:
                    same.setdefault(self.old.lines[line.number], now)
        return same

    def _pair_by_place(self, old: Outline) -> Pairs:
        children = old.children() | self.new.children()
        below = {parent: tuple(map(key, lines)) for parent, lines in children.items()}
        clues: list[Callable[[Line], Hashable]] = [
            lambda line: (line.text, below.get(line)),  # Equal parents differ by their children.
            lambda line: line.text.strip(),
            key,
            lambda line: line.rank == TITLE or None,
        ]

        def in_one_place(olds: list[Line], news: list[Line]) -> Pairs:
            pairs = pair_up(olds, news, clues)
            pairs |= self._earlier_wordings(*unpaired(olds, news, pairs))
            return pairs | _reworded_parents(olds, news, pairs, below)

        return match(old, self.new, in_one_place)

    def _earlier_wordings(self, went: list[Line], came: list[Line]) -> Pairs:
        """A heading is never taken for the wording of an item."""
        by_text = {(line.text.strip(), line.is_heading): line for line in came}
        pairs = {}
        for line in went:
            wordings = {(text, line.is_heading) for text in self._past.of(line).earlier}
            if known := wordings & by_text.keys():
                pairs[line] = by_text.pop(min(known))
        return pairs


def is_one_line(line: Line, now: Line) -> bool:
    """Whether the two differ by no more than ticks. A repeat on other days is another repeat."""
    if line.due and now.due and line.due.first != now.due.first:
        return key(line) == key(now) and (has_moved_on(line, now) or has_moved_on(now, line))
    return key(line) == key(now)


def _reworded_parents(
    olds: list[Line], news: list[Line], pairs: Pairs, below: dict[Line, tuple[str, ...]]
) -> Pairs:
    """A heading or parent was reworded if all that stands under one is under the other too.

    An entry of another date is another entry, however it reads.
    """
    went, came = ([n for n in side if n in below] for side in unpaired(olds, news, pairs))
    if not (went and came):
        return {}
    on_both_sides = set(map(key, olds)) & set(map(key, news))

    def clue(line: Line) -> Hashable:
        return None if key(line) in on_both_sides else (line.date, line.is_heading, below[line][0])

    return {
        line: now
        for line, now in pair_up(went, came, [clue]).items()
        if set(below[line]) <= set(below[now]) or set(below[now]) <= set(below[line])
    }


def _indented_like(old: Outline, new: Outline) -> str:
    """The old text, with the new indentation of each line that has not otherwise changed."""
    texts = [line.text for line in old.lines]
    differences = hunks(list(map(key, old.lines)), list(map(key, new.lines)))
    old_at = shift = 0  # A line's new number is its old one plus the shift.
    for start, end, added in [*differences, Hunk(len(texts), len(texts), [])]:
        for line in old.lines[old_at:start]:
            indent = new.lines[line.number + shift].indent
            texts[line.number] = indent + line.text.removeprefix(line.indent)
        old_at, shift = end, shift + len(added) - (end - start)
    return "\n".join(texts)
