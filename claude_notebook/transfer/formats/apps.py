"""The exports of apps that write JSON. A reader in APPS gives nothing for another app's file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...text.diff import Patch, patched
from ...text.markup import prose
from ...text.outline import OPEN, outline, read_line
from ...text.strings import quoted
from ...text.titles import MAX_TITLE, title_of
from .items import (
    IN_THE_TRASH,
    Attachment,
    Content,
    Item,
    Skipped,
    Unreadable,
    tidy,
    with_tags,
    with_title,
)
from .source_files import SourceFile
from .times import local, to_seconds

Json = dict[str, Any]
ODD_FIELD = (AttributeError, KeyError, OverflowError, TypeError, ValueError)  # what it raises

_RICH_TEXT = "it is rich text, so it has HTML tags; change its note type in Standard Notes first"
_BEAR_TAG = re.compile(r"`[^`\n]*`|(?<!\S)#(\w[\w/&'’ -]{0,200}\w)#(?!\w)")  # but not in `code`
_DAY_ONE_MEDIA = ("photos", "videos", "audios", "pdfAttachments")
_DAY_ONE_PHOTO = re.compile(r"!\[[^\]\n]{0,200}\]\(dayone-moment:[^)\n]{0,200}\)\n*|\u200b")
# Day One puts a backslash before punctuation, even in "It rained\.", but not in code.
_DAY_ONE_ESCAPE = re.compile(r"(```.*?```|`[^`\n]+`)|\\([!-/:-@\[-`{-~])", re.DOTALL)


def _keep(file: SourceFile, note: Json) -> Iterator[Content]:
    """Google Takeout has a file for each note."""
    marks = {"userEditedTimestampUsec", "createdTimestampUsec", "isTrashed"}
    if not (note.keys() & marks and note.keys() & {"title", "textContent", "listContent"}):
        return
    if note.get("isTrashed"):
        yield Skipped(file.origin, IN_THE_TRASH)
        return
    attachments = note.get("attachments") or []
    yield from (Attachment(PurePosixPath(each["filePath"]).stem) for each in attachments)
    text = tidy(note.get("textContent"))
    for item in note.get("listContent") or []:
        if words := " ".join(tidy(item.get("text")).split()):
            text += f"\n- [{'x' if item.get('isChecked') else ' '}] {words}"
    for link in note.get("annotations") or []:
        if link.get("url") and link["url"] not in text:
            text += "\n" + tidy(f"{link.get('title') or ''} {link['url']}")
    if not (text := _text(tidy(note.get("title")), text, note.get("isArchived"))):
        yield Skipped(file.origin, "only attachments" if attachments else "empty")
        return
    text = with_tags(text, [label["name"] for label in note.get("labels") or []])
    created = int(note.get("createdTimestampUsec") or 0)  # Older exports lack it.
    edited = int(note.get("userEditedTimestampUsec") or 0)
    key = f"keep {created}" if created else file.location
    yield _item(file, file.origin, key, text, created / 1e6, edited / 1e6)


def _simplenote(file: SourceFile, export: Json) -> Iterator[Content]:
    if export.get("activeNotes") == [] and not export.get("trashedNotes"):
        yield Skipped(file.origin, "it holds no notes")
    for number, note in enumerate(export.get("activeNotes") or [], 1):
        origin, text = f"{file.origin}, note {number}", tidy(note.get("content"))
        if note.get("deleted") or not text:
            yield Skipped(origin, IN_THE_TRASH if text else "empty")
            continue
        # The first line is the title, unless it is a paragraph or the first item of a list.
        first, _, body = text.partition("\n")
        if not (title_of(text) or len(first) > MAX_TITLE or read_line(first).is_listed):
            text = with_title(re.sub(r"^#+ ", "", first), body.lstrip("\n"))
        text = with_tags(text, note.get("tags") or [])
        created = note.get("creationDate") or note.get("lastModified")
        key = f"simplenote {note.get('id') or file.location} {created}"
        edited = to_seconds(note.get("lastModified"))
        yield _item(file, origin, key, text, to_seconds(created), edited)
    for number, _ in enumerate(export.get("trashedNotes") or [], 1):
        yield Skipped(f"{file.origin}, trashed note {number}", IN_THE_TRASH)


def _day_one(file: SourceFile, export: Json) -> Iterator[Content]:
    for number, entry in enumerate(_listed(export, "entries", "creationDate"), 1):
        origin, created = f"{file.origin}, entry {number}", entry.get("creationDate")
        attachments = [each for kind in _DAY_ONE_MEDIA for each in entry.get(kind) or []]
        yield from (Attachment(each.get("md5") or "") for each in attachments)
        text = re.sub("[\u2028\u2029]", "\n", _DAY_ONE_PHOTO.sub("", entry.get("text") or ""))
        text = tidy(_DAY_ONE_ESCAPE.sub(lambda found: found[1] or found[2], text))
        if not text:
            yield Skipped(origin, "only attachments" if attachments else "empty")
            continue
        if place := " ".join(tidy((entry.get("location") or {}).get("placeName")).split()):
            text += f"\nPlace: {place}"
        key = f"day one {entry.get('uuid') or file.location} {created}"
        text, edited = with_tags(text, entry.get("tags") or []), entry.get("modifiedDate")
        item = _item(file, origin, key, text, to_seconds(created), to_seconds(edited))
        if created and (zone := entry.get("timeZone")):
            try:  # The time where it was written, so that an evening abroad stays that evening
                item = item._replace(date=local(to_seconds(created), ZoneInfo(zone)))
            except (ZoneInfoNotFoundError, ValueError, OSError):
                doubt = f"its time zone {quoted(zone)} is not known, so it has this computer's time"
                item = item._replace(doubts=(doubt,))
        yield item._replace(date=item.date[:10]) if entry.get("isAllDay") else item


def _standard_notes(file: SourceFile, export: Json) -> Iterator[Content]:
    by_type = defaultdict(list)
    for item in _listed(export, "items", "content_type"):
        if item["content_type"] == "Note" and isinstance(item.get("content"), str):
            raise Unreadable("an encrypted backup of Standard Notes; download a decrypted one")
        if not item.get("deleted"):
            by_type[item["content_type"]].append(item)
    yield from (Attachment(item["uuid"]) for item in by_type["SN|File"])
    tags = defaultdict(list)  # by the id of the note
    for tag in by_type["Tag"]:
        for reference in tag["content"]["references"]:
            tags[reference["uuid"]].append(tag["content"]["title"])
    for item in by_type["Note"]:
        note, id = item["content"], item["uuid"]
        title, body = tidy(note.get("title")), tidy(note.get("text"))
        origin = f"{file.origin}, {title[:60] or id}"
        settings = note.get("appData", {}).get("org.standardnotes.sn", {})
        if note.get("trashed") or not (title or body):
            yield Skipped(origin, IN_THE_TRASH if note.get("trashed") else "empty")
        elif body.startswith('{"'):  # Its richer editors store JSON.
            yield Skipped(origin, "not plain text; change its note type in Standard Notes first")
        else:
            text = with_tags(_text(title, body, settings.get("archived")), tags[id])
            created, edited = to_seconds(item.get("created_at")), to_seconds(item.get("updated_at"))
            imported = _item(file, origin, f"standard notes {id}", text, created, edited)
            is_html = re.match(r"<[a-z][^>]*>", body) and body.endswith(">")
            yield imported._replace(doubts=(_RICH_TEXT,)) if is_html else imported


APPS = {
    "Google Keep": _keep,
    "Simplenote": _simplenote,
    "Day One": _day_one,
    "Standard Notes": _standard_notes,
}


def bear_info(info: SourceFile) -> Json:
    """What Bear says of a page in the info.json beside it. Another app's says nothing."""
    try:
        return dict(json.loads(info.read()).get("net.shinyfrog.bear") or {})
    except ODD_FIELD as error:
        raise Unreadable(f"its info.json cannot be read ({error}); export it again") from error


def bear_text(text: str, note: Json) -> str:
    """With `#two words#` as `#two-words`."""
    if note.get("trashed"):
        raise Unreadable(IN_THE_TRASH)
    if note.get("encrypted"):
        raise Unreadable("locked; remove its password in Bear, and export it again")
    tags = (found for found in _BEAR_TAG.finditer(prose(text)) if found[1])
    return patched(text, [Patch(*tag.span(), "#" + "-".join(tag[1].split())) for tag in tags])


def from_bear(file: SourceFile, page: Item, note: Json) -> Item:
    if not note:
        return page
    key = f"bear {note.get('uniqueIdentifier') or page.key}"
    text = _text("", page.text, note.get("archived"))
    try:
        created, edited = (to_seconds(note.get(f"{n}Date")) for n in ("creation", "modification"))
        return _item(file, page.origin, key, text, created, edited)
    except ODD_FIELD as error:
        raise Unreadable(f"its info.json has an odd date ({error}); export it again") from error


def is_memory(text: str) -> bool:
    return text.startswith("{") and any(map(_facts, text[:1_000_000].split("\n")[:10]))


def memory(file: SourceFile, text: str) -> Iterator[Content]:
    """The reference memory server's graph: a note for each entity, its relations included."""
    entities: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(text.split("\n"), 1):
        if found := _facts(line):
            name, facts = found
            entities[name] += facts
        elif line.strip():
            yield Skipped(f"{file.origin}, line {number}", "not an entity or a relation")
    for name, facts in entities.items():
        origin, text = f"{file.origin}, {tidy(name)[:60]}", with_title(name, tidy("\n".join(facts)))
        yield _item(file, origin, f"{file.location} {name}", text, created=0, edited=0)


def _facts(line: str) -> tuple[str, list[str]] | None:
    """The entity that a line is about, and what it says of it."""
    with suppress(ValueError, RecursionError):
        match record := json.loads(line):
            case {"type": "entity", "name": str(name), "observations": list(observations)}:
                kind = [f"Type: {record['entityType']}"] if record.get("entityType") else []
                return name, kind + [f"- {fact}" for fact in observations]
            case {"type": "relation", "from": str(name), "to": str(to), "relationType": str(how)}:
                return name, [f"- {how}: {to}"]
    return None


def _listed(export: Json, name: str, field: str) -> list[Json]:
    """The list of this name, if anything in it has this field."""
    listed = export[name] if isinstance(export.get(name), list) else []
    return listed if any(isinstance(each, dict) and field in each for each in listed) else []


def _text(title: str, body: str, is_archived: bool | None) -> str:
    """What is archived is finished business, so its open todos are crossed out."""
    text = with_title(title, body.strip()) if title else body.strip()
    if not is_archived:
        return text
    return "\n".join(
        line.text.replace(line.box, "[-]", 1) if line.state == OPEN else line.text
        for line in outline(text).lines
    )


def _item(
    file: SourceFile, origin: str, key: str, text: str, created: float, edited: float
) -> Item:
    """The times are seconds since 1970, or 0 if the app gives none."""
    seconds = created or edited
    date = local(seconds) if seconds else file.changed()
    return Item(origin, key, date, text, dated_by_file=not seconds, edited=edited)
