"""How the history keeps an edit: a removed note whole, and a reworded one as a delta."""

import json
import zlib
from typing import NamedTuple

from ..text import diff, format
from ..text.note import Edit, Note
from ..text.strings import decode, encode


class StoredEdit(NamedTuple):
    """A row of the table `edits`. All after `new_id` is about the old note."""

    change: int
    old_id: str
    new_id: str
    date: str
    position: int
    gap: bytes
    raw: bytes
    delta: bytes

    def old_note(self, new: Note | None, with_bytes: bool = True) -> Note:
        if self.raw:
            raw, text = self.raw, format.text_of(self.raw, self.date)
        else:
            assert new
            patches, spaces = json.loads(decode(zlib.decompress(self.delta)))
            text = diff.patched(f"{new.text}\n", patches).removesuffix("\n")
            layout = list(map(encode, spaces))
            raw = format.with_layout(self.date, text, layout) if with_bytes else b""
        return Note(self.date, text, raw, self.gap, self.old_id, self.date[:10], self.position)


def row_for(change: int, edit: Edit) -> tuple[object, ...]:
    """With None for each field that the edit does not need."""
    old, new = edit
    if not old:
        return change, None, edit.note.id, None, None, None, None, None
    if not new:
        return change, old.id, None, old.date, old.position, old.gap, old.raw, None
    layout = [decode(space) for space in format.layout_of(old)]
    packed = encode(json.dumps([diff.way_back(old.text, new.text), layout], ensure_ascii=False))
    return change, old.id, new.id, old.date, old.position, old.gap, None, zlib.compress(packed)
