"""Works out which bytes of the file a list of edits replaces, from the snapshot alone."""

from collections.abc import Iterator

from ..text import format
from ..text.layout import Stretch, as_bytes, lay_out
from ..text.note import END, UNPLACED, Edit, Note
from .disk import Splice
from .snapshot import Snapshot


def line_end(snapshot: Snapshot) -> bytes:
    """The one in use at the end of the file."""
    last = snapshot.above(END)
    ending = last.gap + last.raw if last else snapshot.below(0).gap
    if not format.ends_line(ending):
        return format.line_end(ending + snapshot.below(0).raw)
    return b"\r\n" if ending.endswith(b"\r\n") else ending[-1:]


def stretches(snapshot: Snapshot, edits: list[Edit], eol: bytes) -> Iterator[Stretch]:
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


def splices(snapshot: Snapshot, stretches: list[Stretch], file_size: int) -> list[Splice]:
    """No offset is stored, since each edit would move all those below. Sizes are added up."""
    found = []
    position = offset = 0
    for stretch in stretches:
        old = as_bytes(stretch.old)
        first = stretch.old[0].position
        if stretch.old[-1].position == END:
            offset = file_size - len(old)
        elif not position and snapshot.is_nearer_the_end(first):
            offset = file_size - snapshot.size_between(first, END + 1)
        else:
            offset += snapshot.size_between(position, first)
        position = first
        found.append(Splice(offset, old, as_bytes(stretch.new)))
    return found


def appended(splices: list[Splice], file_size: int) -> bytes | None:
    """The bytes that the splices add at the end of the file, if that is all they do."""
    start, old, new = splices[0]
    if len(splices) == 1 and start + len(old) == file_size and new.startswith(old):
        return new[len(old) :]
    return None
