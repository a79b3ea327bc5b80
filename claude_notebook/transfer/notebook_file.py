"""Another notebook, or a copy of this one."""

import re
from collections.abc import Iterator

from ..text.format import parse
from .files import File
from .items import Item

_OUR_STAMP = re.compile(r"^\d{4}-\d\d-\d\d \d\d:\d\d  \S", re.MULTILINE)


def has_our_stamps(text: str) -> bool:
    """Whether a line is dated just as we date them, with two spaces after the time."""
    return bool(_OUR_STAMP.search(text))


def has_dated_text(data: bytes) -> bool:
    """Dates that all stand alone on their lines are a diary's headings instead."""
    return any(note.date and note.text for note in parse(data))


def is_mostly_timed(data: bytes) -> bool:
    """Tells a notebook saved as Markdown from a page that has a dated line or two."""
    timed = [":" in note.date for note in parse(data)]
    return sum(timed) > len(timed) / 2


def read(file: File, data: bytes) -> Iterator[Item]:
    after = ""
    for note in parse(data):
        after = note.date or after
        origin = f"{file.origin}, {note.date or 'undated'}"
        key = f"{file.location} {note.date or 'after ' + after}"
        yield Item(origin, key, note.date, note.text, after=after, from_notebook=True)
