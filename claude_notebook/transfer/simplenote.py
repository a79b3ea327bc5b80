"""Simplenote's export: all notes in source/notes.json."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ..text.outline import read_line
from ..text.titles import MAX_TITLE, title_of
from . import dates
from .files import File
from .items import IN_THE_TRASH, Found, Item, Skipped, tidy, with_tags, with_title


def recognises(export: dict[str, Any]) -> bool:
    return isinstance(export.get("activeNotes"), list)


def read(file: File, export: dict[str, Any]) -> Iterator[Found]:
    for number, note in enumerate(export["activeNotes"], 1):
        origin = f"{file.origin}, note {number}"
        content = tidy(note.get("content") or "")
        if note.get("deleted") or not content:
            yield Skipped(origin, IN_THE_TRASH if content else "empty")
            continue
        text = with_tags(_titled(content), note.get("tags") or [])
        created = note.get("creationDate") or note.get("lastModified")
        date = dates.local(datetime.fromisoformat(created)) if created else file.changed()
        key = f"simplenote {note.get('id') or file.location} {created}"
        edited = dates.to_timestamp(note.get("lastModified"))
        yield Item(origin, key, date, text, dated_by_file=not created, edited=edited)
    for number, _ in enumerate(export.get("trashedNotes") or [], 1):
        yield Skipped(f"{file.origin}, trashed note {number}", IN_THE_TRASH)


def _titled(content: str) -> str:
    """The first line is the title, unless it is a paragraph or the first item of a list."""
    first, _, body = content.partition("\n")
    if title_of(content) or len(first) > MAX_TITLE or read_line(first).is_listed:
        return content
    return with_title(re.sub(r"^#+ ", "", first), body.lstrip("\n"))
