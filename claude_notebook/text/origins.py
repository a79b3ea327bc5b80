"""Tells where each line of a note came from, as `git blame` does, by replaying its history."""

import functools
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from .diff import LineChange, changed_lines
from .outline import Line, read_line
from .places import Address, addresses, key


class Rewrite(NamedTuple):
    """One step in the life of a note. Its text is "" while it is not in the notebook."""

    made_here: bool
    old: str
    new: str


class Origin(NamedTuple):
    written_here: bool = False
    box_set_here: bool = False  # or, if it repeats, its day
    earlier: frozenset[str] = frozenset()  # how the line read before


class _Gone(NamedTuple):
    """A line that a step took out."""

    text: str
    origin: Origin


class Past:
    def __init__(
        self, text: str, rewrites: Callable[[], Iterable[Rewrite]], moved_in: Container[str] = ()
    ) -> None:
        """`rewrites` gives the steps that led to this text, the newest first.

        `moved_in` has the lines that were written here, and then moved by hand to another note.
        """
        self.removed: set[str] = set()  # the keys of the lines that were removed or replaced here
        self._rewrites, self._moved_in = rewrites, moved_in
        self._gone: dict[str, _Gone] = {}  # by key, as a line may come back
        steps, oldest_text = [], text
        for made_here, old, new in rewrites():
            steps.append((made_here, changed_lines(old, new)))
            oldest_text = old
        if oldest_text:  # The history does not reach back to the note's beginning.
            self._origins = [Origin()] * (oldest_text.count("\n") + 1)
        else:
            made_here, first_lines = steps.pop()
            self._origins = [Origin(made_here, made_here)] * len(first_lines)
        for made_here, changes in reversed(steps):
            self._replay(changes, made_here)

    def of(self, line: Line) -> Origin:
        origin = self._origins[line.number]
        return origin._replace(written_here=True) if line.text.strip() in self._moved_in else origin

    def _replay(self, changes: list[LineChange], made_here: bool) -> None:
        went: dict[str, _Gone] = {}
        came = []
        for number, old, new in changes:
            replaced = None
            if old is not None:
                replaced = went[key(read_line(old))] = _Gone(old.strip(), self._origins.pop(number))
            if new is not None:
                self._origins.insert(number, Origin())
                came.append((number, new.strip(), key(read_line(new)), replaced))
        self._gone |= went
        for number, text, its_key, replaced in came:
            if made_here:
                self._origins[number] = _written_here(text, went.get(its_key) or replaced)
            else:
                self._origins[number] = _typed(text, self._gone.get(its_key), replaced)
        if made_here:
            self.removed |= went.keys() - {its_key for _, _, its_key, _ in came}

    @functools.cached_property
    def places_left(self) -> set[Address]:
        """The addresses that lines had before changes made here gave them another place."""
        left: set[Address] = set()
        for made_here, old, new in self._rewrites():
            if made_here and old and new and not new.startswith(old):
                was, now = addresses(old), addresses(new)
                moved = {address[-1] for address in now - was}
                left |= {address for address in was - now if address[-1] in moved}
        return left


def _written_here(text: str, was: _Gone | None) -> Origin:
    earlier = {was.text, *was.origin.earlier} - {text} if was else ()
    return Origin(written_here=True, box_set_here=True, earlier=frozenset(earlier))


def _typed(text: str, same_line: _Gone | None, replaced: _Gone | None) -> Origin:
    """A line that was only ticked or moved outside, or that is back, keeps its origin."""
    if same_line:
        box_set_here = same_line.origin.box_set_here and same_line.text == text
        return same_line.origin._replace(box_set_here=box_set_here)
    gained_words = replaced and replaced.text in text
    return Origin(earlier=frozenset([replaced.text] if replaced and gained_words else []))
