"""Compares two versions of a note: which old line is which new one, and what was taken back."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import date

from ..text.diff import hunks, rows_kept
from ..text.outline import DONE, TITLE, Line, Outline, outline
from ..text.titles import title_of
from .days import has_moved_on, moved_by
from .past import Past, state_of
from .places import Pairs, key, match, pair_up, unpaired


class Versions:
    def __init__(self, old_text: str, new_text: str, past: Past) -> None:
        """`past` is that of the old text."""
        # If one has lost its title, its entries are still the same places.
        is_retitled = bool(title_of(old_text)) != bool(title_of(new_text))
        self._read = functools.partial(Outline, as_if_titled=True) if is_retitled else outline
        self.old, self.new, self._past = self._read(old_text), self._read(new_text), past
        self.same = self._pair_lines()  # each old line with the new one that stands for it
        # Where a repeat has moved on, its children have too. So let them in the old text.
        if (moved_on := self._with_children_moved_on()) != old_text:
            self.old = self._read(moved_on)
            self.same = self._pair_lines()
        self.went, self.came = unpaired(self.old.content, self.new.content, self.same)

    def is_taken_back(self, line: Line) -> bool:
        """Whether a paired line has another wording, or has lost a tick or untick made here."""
        now = self.same[line]
        if line.text.strip() == now.text.strip():
            return False
        if not is_one_line(line, now) or state_of(now) in self._past.earlier(line):
            return True
        is_backwards = (line.state == DONE and now.state != DONE) or has_moved_on(now, line)
        return is_backwards and self._past.wrote_exactly(line)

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
        # Other indentation or heading marks give lines another place, and they are still the same.
        if (laid_out := _laid_out_like(self.old, self.new, same)) != self.old.text:
            taken = set(same.values())
            for line, now in self._pair_by_place(self._read(laid_out)).items():
                if now not in taken and key(line) == key(now):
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
            went, came = unpaired(olds, news, pairs)
            earlier = earlier_states(went, came, self._past)
            pairs |= {line: now for line, now in earlier.items() if _kind(line) == _kind(now)}
            return pairs | _reworded_parents(olds, news, pairs, below)

        return match(old, self.new, in_one_place)


def is_one_line(line: Line, now: Line) -> bool:
    """Whether the two differ by no more than ticks. A repeat on other days is another repeat."""
    if line.due and now.due and line.due.first != now.due.first:
        return key(line) == key(now) and (has_moved_on(line, now) or has_moved_on(now, line))
    return key(line) == key(now)


def _kind(line: Line) -> tuple[bool, bool]:
    """A line cannot take the row of another kind, as that would move those around it."""
    return line.is_heading, bool(line.date)


def earlier_states(went: list[Line], came: list[Line], past: Past) -> Pairs:
    """Each line that went, with one that came and is just what it was before a change made here."""
    waiting = defaultdict(list)
    for line in reversed(came):
        waiting[state_of(line)].append(line)
    pairs = {}
    for line in went if came else ():
        if known := sorted(filter(waiting.get, past.earlier(line))):
            pairs[line] = waiting[known[0]].pop()
    return pairs


def _reworded_parents(
    olds: list[Line], news: list[Line], pairs: Pairs, below: dict[Line, tuple[str, ...]]
) -> Pairs:
    """A heading or parent was only reworded if all that stood under it is under a new one.

    An entry of another date is another entry, however it reads.
    """
    went, came = unpaired(olds, news, pairs)
    on_both_sides = set(map(key, olds)) & set(map(key, news)) if went and came else set()

    def clue(line: Line) -> Hashable:
        is_new = line in below and key(line) not in on_both_sides
        return (line.date, line.rank, below[line][0]) if is_new else None

    found = pair_up(went, came, [clue])
    return {line: now for line, now in found.items() if set(below[line]) <= set(below[now])}


def _laid_out_like(old: Outline, new: Outline, same: Pairs) -> str:
    """The old text with the new headings, and the new indentation of each unchanged line."""
    texts = [same.get(line, line).text if line.is_heading else line.text for line in old.lines]
    was, now = list(map(key, old.lines)), list(map(key, new.lines))
    for old_number, new_number in rows_kept(len(was), hunks(was, now)):
        if was[old_number] == now[new_number]:
            line, indent = old.lines[old_number], new.lines[new_number].indent
            texts[old_number] = indent + line.text.removeprefix(line.indent)
    return "\n".join(texts)
