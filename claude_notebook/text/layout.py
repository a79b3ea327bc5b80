"""Lays out the notes that a write changes, leaving every other byte of the file as it is."""

from typing import NamedTuple

from .format import BOM, ends_line, gap_between
from .note import END, Edit, Note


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
    """A removed note leaves its blank lines to the next, and takes them back when restored."""
    laid: list[Note] = []
    added: list[Note] = []
    spare = b""
    previous = above
    for edit in edits:
        if not edit.old:
            added.append(edit.note)
            continue
        blank_lines = _blank_lines_above(edit.old, previous)
        spare += blank_lines if edit.new else blank_lines.replace(BOM, b"")
        previous = edit.old
        if edit.new:
            for note in added:
                # A new last note goes under all of them, so that the file only grows at its end.
                is_appended = edit.new.position == END and not note.position
                gap = spare if is_appended else note.gap.removeprefix(BOM)
                spare = spare.removeprefix(gap)
                laid.append(note._replace(gap=gap))
            laid.append(edit.new._replace(gap=spare))
            added, spare = [], b""
    return laid


def _blank_lines_above(note: Note, previous: Note | None) -> bytes:
    """Its gap, less the file's byte-order mark or the end that we gave to the line above."""
    if not previous:
        return note.gap.removeprefix(BOM)
    if not ends_line(previous.raw):
        return note.gap.removeprefix(b"\r").removeprefix(b"\n")
    return note.gap
