"""Works out which bytes of the file a list of edits replaces. All others stay as they are."""

from collections.abc import Iterator
from typing import NamedTuple

from ..disk.disk import Splice
from ..text import format
from ..text.format import BOM, ends_line, gap_between
from ..text.note import END, UNPLACED, Edit, Note
from .snapshot import Snapshot


class Neighbours(NamedTuple):
    """Neighbouring notes, before and after a change. Both lists end with the note below them."""

    above: Note | None
    old: list[Note]
    new: list[Note]


def as_bytes(notes: list[Note]) -> bytes:
    return b"".join(note.gap + note.raw for note in notes)


def lay_out(above: Note | None, edits: list[Edit], below: Note, eol: bytes) -> Neighbours:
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
    return Neighbours(above, [edit.old for edit in edits if edit.old], new)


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


def usual_line_end(snapshot: Snapshot) -> bytes:
    """The one in use at the end of the file."""
    last = snapshot.above(END)
    ending = last.gap + last.raw if last else snapshot.below(0).gap
    if not format.ends_line(ending):
        return format.line_end(ending + snapshot.below(0).raw)
    return b"\r\n" if ending.endswith(b"\r\n") else ending[-1:]


def groups_of(snapshot: Snapshot, edits: list[Edit], eol: bytes) -> Iterator[Neighbours]:
    """The edits in file order, laid out in groups that have no other note between them."""
    group: list[Edit] = []
    above: Note | None = None
    below = Note("", "")  # the first note after the group
    # At one position, new notes go above the note that is there.
    for edit in sorted(edits, key=lambda edit: (_position(edit), bool(edit.old))):
        position = _position(edit)
        if position > below.position:  # `below` stays as it is, so another group begins.
            if group:
                yield lay_out(above, group, below, eol)
            group, above = [], snapshot.above(position)
        if edit.old:
            below = snapshot.below(position)
        elif not group:
            below = snapshot.below(position - 1)
        group.append(edit)
    yield lay_out(above, group, below, eol)


def _position(edit: Edit) -> int:
    """A new note with no position goes at the end."""
    note = edit.old or edit.note
    return END if note.position == UNPLACED else note.position


def splices_of(snapshot: Snapshot, groups: list[Neighbours], file_size: int) -> list[Splice]:
    """No offset is stored, since each edit would move all those below. Sizes are added up."""
    found = []
    position = offset = 0
    for group in groups:
        old = as_bytes(group.old)
        first = group.old[0].position
        if group.old[-1].position == END:
            offset = file_size - len(old)
        else:
            offset += snapshot.size_between(position, first)
        position = first
        found.append(Splice(offset, old, as_bytes(group.new)))
    return found


def appended_by(splices: list[Splice], file_size: int) -> bytes | None:
    """The bytes that the splices add at the end of the file, if that is all they do."""
    start, old, new = splices[0]
    if len(splices) == 1 and start + len(old) == file_size and new.startswith(old):
        return new[len(old) :]
    return None
