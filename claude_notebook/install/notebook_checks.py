"""The checks of `doctor` on the notebook itself."""

import os
import re

from ..errors import NotebookError
from ..search import searches
from ..storage import disk
from ..storage.notebooks import TERMINAL, current
from ..storage.transaction import MAX_SIZE, TOO_LARGE
from ..text import format
from ..transfer.copies import is_copy_of
from . import places

_DATE_LIKE = re.compile(
    rb"\W{0,3}(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"
    rb"|(\d\d?\.? )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (\d\d?,? )?\d{4})"
)


def notebook() -> str:
    current(TERMINAL).check_link()
    path = current(TERMINAL).path
    places.check_on_disk(path)
    disk.check_writable(path)
    folder = next(parent for parent in path.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise NotebookError(f"Cannot create files in {folder}. Check its permissions.")
    with current(TERMINAL).transaction():  # This needs the history, too.
        return f"{path} can be written ({disk.size_of(path):,} bytes)"


def encoding() -> str:
    if broken := format.broken_lines(_content()):
        raise NotebookError(
            f"Not UTF-8: {_lines(broken)}. Retype the odd characters there, and save as UTF-8."
        )
    return "UTF-8"


def dates() -> str:
    lines = _content().replace(format.BOM, b"").splitlines()
    missed = [index for index, line in enumerate(lines) if _is_unread_date(line)]
    if missed:
        raise NotebookError(
            f"Not read as a date: {_lines(missed)}. The text is kept, but undated. Write the "
            "date as 2026-01-05 and a space, or indent the line to join it to the note above."
        )
    return "every line that starts like a date is read as one"


def _is_unread_date(line: bytes) -> bool:
    if line.startswith((b" ", b"\t", b"- ", b"* ")) or not _DATE_LIKE.match(line):
        return False
    return not next(format.parse(line)).date


def copies() -> str:
    path = current(TERMINAL).path
    found = sorted(str(other) for other in path.parent.glob("*") if is_copy_of(other.name, path))
    if found:
        raise NotebookError(
            f"A sync service left conflicted copies: {', '.join(found)}. Run "
            "`claude-notebook import` on each to get the notes only it has, then delete it."
        )
    return "no conflicted copies beside the notebook"


def index() -> str:
    searches.index_words(current(TERMINAL), lambda done, total: None)
    return "up to date"


def _content() -> bytes:
    path = current(TERMINAL).path
    places.check_on_disk(path)
    return disk.read_plain(path, MAX_SIZE, TOO_LARGE) if path.exists() else b""


def _lines(indexes: list[int]) -> str:
    shown = ", ".join(str(index + 1) for index in indexes[:10])
    return f"line {shown}" + (f" and {len(indexes) - 10} more" if len(indexes) > 10 else "")
