"""Lays out the notes that a write changes, leaving every other byte of the file as it is."""

from typing import NamedTuple

from .format import BOM, ends_line, gap_between
from .note import END, UNPLACED, Edit, Note


class Stretch(NamedTuple):
    """Neighbouring notes, before and after a change. Both lists end with the note below them."""

    above: Note | None
    old: list[Note]
    new: list[Note]


def as_bytes(notes: list[Note]) -> bytes:
    return b"".join(note.gap + note.raw for note in notes)


def lay_out(above: Note | None, edits: list[Edit], below: Note, eol: bytes) -> Stretch:
    """Make the edits, which are all the notes between `above` and `below`, in file order."""
    edits = [*edits, Edit(below, below)]
    new = _share_blank_lines(above, edits)
    if not above and _starts_with_mark(edits):
        new[0] = new[0]._replace(gap=BOM + new[0].gap)
    previous = above
    for index, note in enumerate(new):
        if note.position == END:
            if previous and BOM in note.gap:  # A stray one must not become the last note's text.
                new[index] = note._replace(gap=gap_between(previous.raw, note.gap, b"", eol))
            break
        gap = note.gap
        if previous:
            gap = gap_between(previous.raw, gap, note.raw, eol)
        elif gap.endswith((b" ", b"\t")):
            gap += eol
        day = note.date[:10] or (previous.day if previous else "")
        new[index] = previous = note._replace(gap=gap, day=day)
    return Stretch(above, [edit.old for edit in edits if edit.old], new)


def _starts_with_mark(edits: list[Edit]) -> bool:
    """Whether the file has a byte-order mark, or had one when the note now restored was first."""
    first = next(edit.old for edit in edits if edit.old)
    return first.gap.startswith(BOM) or edits[0].note.gap.startswith(BOM)


def _share_blank_lines(above: Note | None, edits: list[Edit]) -> list[Note]:
    """A removed note leaves its blank lines to the next, and takes them back when restored.

    If A and B each have a blank line above them and A is removed, B has two until A returns.
    """
    laid: list[Note] = []
    waiting: list[Note] = []  # new notes, until we come to the next note that stays
    spare = b""  # the blank lines since the last note that stays
    previous = above
    for old, new in edits:
        if old:
            blank_lines = _blank_lines_above(old, previous)
            spare += blank_lines if new else blank_lines.replace(BOM, b"")
            previous = old
        if old and new:
            laid += _sharing(spare, waiting, new)
            waiting, spare = [], b""
        elif new:
            waiting.append(new)
    return laid


def _sharing(blank_lines: bytes, added: list[Note], below: Note) -> list[Note]:
    """The added notes, each with its share of the blank lines, and the note below with the rest."""
    laid = []
    for note in added:
        # A new last note goes under all of them, so that the file only grows at its end.
        is_appended = below.position == END and note.position == UNPLACED
        gap = blank_lines if is_appended else note.gap.removeprefix(BOM)
        blank_lines = blank_lines.removeprefix(gap)
        laid.append(note._replace(gap=gap))
    return [*laid, below._replace(gap=blank_lines)]


def _blank_lines_above(note: Note, previous: Note | None) -> bytes:
    """Its gap, less the file's byte-order mark or the end that we gave to the line above."""
    if not previous:
        return note.gap.removeprefix(BOM)
    if not ends_line(previous.raw):
        return note.gap.removeprefix(b"\r").removeprefix(b"\n")
    return note.gap
