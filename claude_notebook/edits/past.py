"""What each change did to the lines of a note, and what all those changes tell of a line now.

identity.py says what a line's text, key, address and form are.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..text.diff import differences, rows_kept
from ..text.outline import Line, Outline, outline
from ..text.strings import digest
from .identity import address, form, key, text
from .places import Pairs, pair_up, unpaired


class Removal(NamedTuple):
    """A line that a change took out, reworded, ticked or moved.

    Correcting `dose 5 ml` to `dose 50 ml` gives one, with the address and form of the first, the
    form of the second, and `has_left`. So a stale `dose 5 ml` is known to be its earlier form.
    """

    address: bytes
    form: bytes
    next_form: bytes  # empty if it was taken out
    has_left: bool  # its address, which a tick leaves as it is


class Trace(NamedTuple):
    written: list[Line]
    removals: list[Removal]


def trace(old_text: str, new_text: str) -> Trace:
    """A note's text is "" while it is not in the notebook."""
    old, new = outline(old_text), outline(new_text)
    olds, news, in_its_row = _lines_that_may_differ(old, new)
    went, came = unpaired(olds, news, pair_up(olds, news, [form]))
    # A line that went became the one in its row, unless it was only ticked or moved.
    reworded = {line: now for line, now in in_its_row.items() if _is_one_place(line, now, old, new)}
    ticked_or_moved = pair_up(went, came, [address, text])
    became = reworded | ticked_or_moved
    removals = []
    for line in went:
        now = became.get(line)
        has_left = not now or address(now) != address(line)
        removals.append(Removal(address(line), form(line), form(now) if now else b"", has_left))
    return Trace(came, removals)


def _is_one_place(line: Line, now: Line, old: Outline, new: Outline) -> bool:
    """A heading or parent that keeps none of its lines was replaced, and not just reworded."""
    had = {key(each) for each in old.under(line) if text(each)}
    return not had or not had.isdisjoint(map(key, new.under(now)))


def digests_of(written: Line) -> set[bytes]:
    """Those of its text and its key, by which `Past` asks when it was written."""
    texts = {text(written), key(written)}
    if written.date:  # An entry that loses its indentation is a note, whose text has no date.
        texts.add(written.words)
    return set(map(digest, texts))


def _lines_that_may_differ(old: Outline, new: Outline) -> tuple[list[Line], list[Line], Pairs]:
    """Those of each text, and the pairs among them that have the same row."""
    if not old.text or new.text.startswith(old.text + "\n"):  # as most writes do
        return [], new.content[len(old.content) :], {}
    same: dict[Line | None, Line | None] = {None: None}
    in_its_row = {}
    for old_number, new_number in rows_kept(len(old.lines), differences(old.text, new.text)):
        line, other = old.lines[old_number], new.lines[new_number]
        if line.text == other.text and same.get(line.parent, line) is other.parent:
            same[line] = other
        else:
            in_its_row[line] = other
    kept = set(same.values())
    olds = [line for line in old.content if line not in same]
    return olds, [line for line in new.content if line not in kept], in_its_row


class Past:
    """What was done here to the lines of one note."""

    def __init__(
        self,
        last_written: Callable[[bytes], int],
        removals: Iterable[tuple[int, Removal]] = (),
        seen: int = 0,
    ) -> None:
        """`last_written` gives the last change that wrote a text or a key, in any note, or 0.

        `removals` are in order, each with its change. The other side knew of all changes up to
        `seen`, so those count only for `earlier_forms`.
        """
        self._last_written, self._seen = last_written, seen
        self._left: set[bytes] = set()  # addresses
        self._earlier_forms: dict[bytes, set[bytes]] = defaultdict(set)
        for change, removal in removals:
            if removal.has_left and change > seen:
                self._left.add(removal.address)
            # The line takes its earlier forms along to its next one.
            earlier = self._earlier_forms.pop(removal.form, set())
            if removal.next_form:
                self._earlier_forms[removal.next_form] |= {removal.form, *earlier}

    def wrote(self, line: Line) -> bool:
        """Whatever its tick, and wherever it has moved since."""
        return self._last_written(digest(key(line))) > self._seen

    def wrote_exactly(self, line: Line) -> bool:
        return self._last_written(digest(text(line))) > self._seen

    def removed(self, line: Line) -> bool:
        """From this very place."""
        return bool(self._left) and address(line) in self._left

    def earlier_forms(self, line: Line) -> set[bytes]:
        """Each that it had before it was reworded, ticked or moved here."""
        return self._earlier_forms.get(form(line), set())


ALL_WRITTEN_HERE = Past(lambda _: 1)
