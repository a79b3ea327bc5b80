"""Day One's JSON export: a file for each journal."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from . import dates
from .files import File
from .items import Attachment, Found, Item, Skipped, tidy, with_tags

_ATTACHMENTS = ("photos", "videos", "audios", "pdfAttachments")
_PLACEHOLDER = re.compile(r"!\[[^\]\n]{0,200}\]\(dayone-moment:[^)\n]{0,200}\)\n*")
# Day One puts a backslash before punctuation, even in "It rained\.", but not in code.
_ESCAPE = re.compile(r"(```.*?```|`[^`\n]+`)|\\([!-/:-@\[-`{-~])", re.DOTALL)


def recognises(export: dict[str, Any]) -> bool:
    entries = export.get("entries")
    if not isinstance(entries, list):
        return False
    return any(isinstance(entry, dict) and "creationDate" in entry for entry in entries)


def read(file: File, export: dict[str, Any]) -> Iterator[Found]:
    for number, entry in enumerate(export["entries"], 1):
        origin = f"{file.origin}, entry {number}"
        attachments = [each for kind in _ATTACHMENTS for each in entry.get(kind) or []]
        for attachment in attachments:
            yield Attachment(attachment.get("md5") or "")

        text = _PLACEHOLDER.sub("", entry.get("text") or "").replace("\u200b", "")
        text = tidy(_ESCAPE.sub(lambda found: found[1] or found[2], text))
        if not text:
            yield Skipped(origin, "only attachments" if attachments else "empty")
        elif not entry.get("creationDate"):
            yield Skipped(origin, "it has no creationDate")
        else:
            key = f"day one {entry.get('uuid') or file.location} {entry['creationDate']}"
            text = with_tags(text, entry.get("tags") or [])
            edited = dates.to_timestamp(entry.get("modifiedDate"))
            yield Item(origin, key, _date(entry), text, edited=edited)


def _date(entry: dict[str, Any]) -> str:
    """The time where the entry was written, so that an evening abroad stays that evening."""
    try:
        zone = ZoneInfo(entry.get("timeZone") or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zone = None
    date = dates.local(datetime.fromisoformat(entry["creationDate"]), zone)
    day, _, _ = date.partition(" ")
    return day if entry.get("isAllDay") else date
