"""What each change did to the lines of a note, and what all those changes tell of a line now."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..text.diff import line_hunks, rows_kept
from ..text.outline import Line, Outline, outline
from ..text.strings import digest
from .places import Pairs, address, in_place, key, pair_up, unpaired


class Removal(NamedTuple):
    """A line that a change took out of its place. Only digests of it are kept."""

    address: bytes  # see `places.address`
    state: bytes  # see `places.in_place`
    became: bytes  # its next state, if it was reworded, ticked or moved; otherwise empty
    is_gone: bool  # from its address, which a tick leaves as it is


class Trace(NamedTuple):
    written: set[bytes]  # the digests of the text and the key of each line that came
    removals: list[Removal]


def state_of(line: Line) -> bytes:
    return digest(in_place(line))


def address_of(line: Line) -> bytes:
    return digest(address(line))


def trace(old_text: str, new_text: str) -> Trace:
    """A note's text is "" while it is not in the notebook."""
    olds, news, in_its_row = _compare(outline(old_text), outline(new_text))
    went, came = unpaired(olds, news, pair_up(olds, news, [in_place]))
    written = {digest(text) for line in came for text in (line.text.strip(), key(line))}
    # An entry that loses its indentation is a note, whose text has no date.
    written |= {digest(line.words) for line in came if line.date}

    became = in_its_row | pair_up(went, came, [address, lambda line: line.text.strip()])
    removals = []
    for line in went:
        now = became.get(line)
        is_gone = not now or address(now) != address(line)
        removals.append(
            Removal(address_of(line), state_of(line), state_of(now) if now else b"", is_gone)
        )
    return Trace(written, removals)


def _compare(old: Outline, new: Outline) -> tuple[list[Line], list[Line], Pairs]:
    """The lines of each whose text or place may differ, and those of them that kept their row."""
    if not old.text or new.text.startswith(old.text + "\n"):  # as most writes do
        return [], new.content[len(old.content) :], {}
    was, now = old.text.split("\n"), new.text.split("\n")
    same: dict[Line | None, Line | None] = {None: None}
    in_its_row = {}
    for old_number, new_number in rows_kept(len(was), line_hunks(was, now)):
        line, other = old.lines[old_number], new.lines[new_number]
        if line.text == other.text and same.get(line.parent, line) is other.parent:
            same[line] = other
        else:
            in_its_row[line] = other
    kept = set(same.values())
    return (
        [n for n in old.content if n not in same],
        [n for n in new.content if n not in kept],
        in_its_row,
    )


class Past:
    """What was done here to the lines of the notes of one date."""

    def __init__(
        self, is_written: Callable[[bytes], bool], removals: Iterable[Removal] = ()
    ) -> None:
        """`is_written` tells if a change made here, to any note, wrote a text or a key."""
        self._is_written = is_written
        self._removed: set[bytes] = set()
        self._earlier: dict[bytes, set[bytes]] = defaultdict(set)
        for removal in removals:
            if removal.is_gone:
                self._removed.add(removal.address)
            earlier = self._earlier.pop(removal.state, set())
            if removal.became:
                self._earlier[removal.became] |= {removal.state, *earlier}

    @property
    def has_removals(self) -> bool:
        return bool(self._removed)

    def wrote(self, line: Line) -> bool:
        """Whatever its tick, and wherever it has moved since."""
        return self._is_written(digest(key(line)))

    def wrote_exactly(self, line: Line) -> bool:
        return self._is_written(digest(line.text.strip()))

    def removed(self, line: Line) -> bool:
        """From this very place."""
        return self.has_removals and address_of(line) in self._removed

    def earlier(self, line: Line) -> set[bytes]:
        """Each state that it was in before it was reworded, ticked or moved."""
        return self._earlier.get(state_of(line), set())


ALL_WRITTEN_HERE = Past(lambda _: True)
