"""Google Keep, as Google Takeout exports it: a JSON file for each note."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from . import dates
from .files import File
from .items import IN_THE_TRASH, Attachment, Found, Item, Skipped, tidy, todo, with_tags, with_title


def recognises(note: dict[str, Any]) -> bool:
    marks = ("userEditedTimestampUsec", "createdTimestampUsec", "isTrashed")
    contents = ("title", "textContent", "listContent")
    return any(key in note for key in marks) and any(key in note for key in contents)


def read(file: File, note: dict[str, Any]) -> Iterator[Found]:
    if note.get("isTrashed"):
        yield Skipped(file.origin, IN_THE_TRASH)
        return
    attachments = note.get("attachments") or []
    for attachment in attachments:
        yield Attachment(PurePosixPath(attachment["filePath"]).stem)

    text = _text(note)
    if not text:
        yield Skipped(file.origin, "only attachments" if attachments else "empty")
        return
    text = with_tags(text, [label["name"] for label in note.get("labels") or []])
    # Older exports have only the time of the last edit.
    created = note.get("createdTimestampUsec")
    microseconds = created or note.get("userEditedTimestampUsec")
    date = dates.from_timestamp(int(microseconds) / 1e6) if microseconds else file.changed()
    key = f"keep {created}" if created else file.location
    edited = int(note.get("userEditedTimestampUsec") or 0) / 1e6
    yield Item(file.origin, key, date, text, dated_by_file=not microseconds, edited=edited)


def _text(note: dict[str, Any]) -> str:
    lines = [tidy(note.get("textContent") or "")]
    for item in note.get("listContent") or []:
        words = " ".join(tidy(item.get("text") or "").split())
        if words:
            lines.append(todo(words, done=item.get("isChecked", False)))
    body = "\n".join(lines)
    for link in note.get("annotations") or []:
        if link.get("url") and link["url"] not in body:
            body = body.rstrip() + "\n" + tidy(f"{link.get('title') or ''} {link['url']}")
    title = tidy(note.get("title") or "")
    return with_title(title, body.strip()) if title else body.strip()
