"""A note, its id, and an edit to it."""

import functools
import hashlib
import re
from typing import NamedTuple

from .markup import tags_in
from .strings import encode, trim
from .titles import title_of

MAX_NOTE = 1_000_000  # characters
MAX_SIZE = 512 * 2**20  # bytes, of all notes
END = 2**62  # the position of the file's end, below every note
UNPLACED = 0  # that of a note which has none yet
ID_LENGTH = 8  # A duplicate has its number after that.

_INDENT = " \t"
_DIGITS = "abcdefghijklmnopqrstuvwxyz234567"
_PAIRS = [first + second for first in _DIGITS for second in _DIGITS]  # for each 10 bits


class Note(NamedTuple):
    date: str  # "2026-01-05 09:30", "2026-01-05", or "" for an undated note
    text: str
    raw: bytes = b""  # its lines, as they are in the file
    gap: bytes = b""  # the blank lines above them
    id: str = ""
    day: str = ""  # "2026-01-05"; an undated note has that of the dated note above
    position: int = UNPLACED  # orders the notes as the file does, with room between them
    revision: int = 0  # counts up as notes arrive in the snapshot
    changed: str = ""  # when it was last reworded, as "2026-11-20 18:00"

    @property
    def title(self) -> str:
        return title_of(self.text)

    @property
    def name(self) -> str:
        """What a reply calls it. In a file that is cut short, it may be only a date."""
        return self.title or self.text or self.date

    @property
    def tags(self) -> set[str]:
        return tags_in(self.text)


class Edit(NamedTuple):
    """One note's part in a change. With no `old` it was added, and with no `new` removed."""

    old: Note | None
    new: Note | None

    @property
    def note(self) -> Note:
        """As it is after the edit or, if it was removed, as it was."""
        note = self.new or self.old
        assert note
        return note


def reword(note: Note, text: str) -> Edit:
    """Only under a date can a note's first line be indented."""
    return Edit(note, Note(note.date, trim(text) if note.date else text.strip()))


def first_id(note: Note) -> str:
    """The id of a note that is no duplicate: 10 bits of its day, 30 of its date and text."""
    content = encode(f"{note.date}\n{note.text.lstrip(_INDENT)}")
    bits = int.from_bytes(hashlib.blake2b(content, digest_size=4).digest()) >> 2
    ending = _PAIRS[bits >> 20] + _PAIRS[bits >> 10 & 1023] + _PAIRS[bits & 1023]
    return _id_start(note.date[:10]) + ending


@functools.lru_cache(maxsize=64)
def _id_start(day: str) -> str:
    """A day's ids start alike, so they lie together in an index and are quick to add."""
    return _PAIRS[int(day.replace("-", "") or 0) * 389 % 1024]


def clean_id(typed: str) -> str:
    """The id, perhaps given in [brackets] or capitals; "" if it cannot be one."""
    found = re.fullmatch(r"\[?([a-z2-7]{8}(?:[1-9][0-9]{0,8})?)\]?", typed.strip().lower())
    return found[1] if found else ""
