"""Entries: in a titled note, each line that begins with a date starts one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .dates import DATE, real_day
from .markup import prose
from .note import Note
from .strings import cached_if_long, in_pieces
from .titles import body_of, title_of

# A bullet or heading marks may come first, and the date may be in [brackets] or **bold**.
ENTRY_LINE = re.compile(
    rf"[ \t\xa0]*+(?P<marks>(?:[-*+•]|#{{1,6}})[ \t\xa0]+|)[\[*]{{0,2}}(?P<day>{DATE})"
)
_ENTRY = re.compile(rf"\n{ENTRY_LINE.pattern}")


class Entry(NamedTuple):
    day: str
    start: int  # in the note's text
    end: int


def entries(note: Note) -> Sequence[Entry]:
    """All of a note's text, in entries. The first has the title, and the note's own day."""
    dated = dated_entries(note.text)
    end = dated[0].start - 1 if dated else len(note.text)
    return (Entry(note.day, 0, end), *dated)


def written_entries(note: Note) -> Sequence[Entry]:
    """As `entries`, but without a first one that holds only the title."""
    found = entries(note)
    return found[1:] if is_log(note) and not has_introduction(note.text) else found


def is_log(note: Note) -> bool:
    return note.text.startswith("#") and bool(dated_entries(note.text))


def has_introduction(log: str) -> bool:
    """Whether there is any text between a log's title and its first dated entry."""
    return bool(body_of(prose(log)[: dated_entries(log)[0].start]).strip(" \n-"))


@cached_if_long
def dated_entries(text: str) -> tuple[Entry, ...]:
    """The entries that begin with a date. A note that has any is a log."""
    if not title_of(text):
        return ()
    found = list(_entries_in(prose(text)))
    # The last of each piece runs on into the next.
    for index, entry in enumerate(found):
        if not entry.end:
            end = found[index + 1].start - 1 if index + 1 < len(found) else len(text)
            found[index] = entry._replace(end=end)
    return tuple(found)


@in_pieces
def _entries_in(piece: str, offset: int) -> list[Entry]:
    """The end of the last is not known yet, and is 0."""
    lines = [line for line in _ENTRY.finditer(piece) if real_day(line["day"])]
    ends = [offset + following.start() for following in lines[1:]] + [0]
    return [
        Entry(real_day(line["day"]), offset + line.start() + 1, end)
        for line, end in zip(lines, ends, strict=False)
    ]
