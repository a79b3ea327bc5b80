"""Reads what `import` is pointed at. Nothing here writes."""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .. import disk, notes
from ..errors import NotebookError, explain
from ..merging import Item
from ..session import MAX_SIZE

_FRONT_MATTER = re.compile(r"---[^\S\n]*\n(.*?)\n---", re.DOTALL)
_DATE_FIELD = re.compile(
    r"^(?:date|created):[^\S\n]*[\"']?([^\"'\n]+)", re.MULTILINE | re.IGNORECASE
)
_TOO_LONG = f"longer than {notes.MAX_NOTE:,} characters"


class Skipped(NamedTuple):
    origin: str
    reason: str


def read(source: Path, notebook: Path) -> Iterator[Item | Skipped]:
    if source.is_dir():
        found = _folder(source, notebook)
    elif notebook.exists() and source.samefile(notebook):
        raise NotebookError(f"{source} is the notebook itself. Name the file to bring into it.")
    else:
        found = _file(source)
    for item in found:
        too_long = isinstance(item, Item) and len(item.text) > notes.MAX_NOTE
        yield Skipped(item.origin, _TOO_LONG) if too_long else item


def _file(path: Path) -> Iterator[Item | Skipped]:
    data = disk.read_plain(path, MAX_SIZE, "the limit of 512 MiB")
    notes.check_encoding(str(path), data)
    if path.suffix.lower() in (".jsonl", ".json"):
        return _memory(path, data)
    if path.suffix.lower() != ".md" and b"\0" not in data:
        found = list(notes.parse(data))
        if any(note.date for note in found):
            return _journal(path, data, found)
    if isinstance(document := _document(path, path.name), Skipped):
        raise NotebookError(f"Cannot import {path}: {document.reason}.")
    return iter([document])


def _folder(folder: Path, notebook: Path) -> Iterator[Item | Skipped]:
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        for name in sorted(names + folders):
            path = Path(parent, name)
            origin = path.relative_to(folder).as_posix()
            if name.startswith(".") or (name in folders and path.is_symlink()):
                if name in folders:
                    folders.remove(name)
                yield Skipped(origin, "hidden" if name.startswith(".") else "a link to a folder")
            elif name in folders:
                continue
            elif path.suffix.lower() not in (".txt", ".md"):
                yield Skipped(origin, "not a .txt or .md file")
            elif Path(os.path.realpath(path)) == notebook:
                yield Skipped(origin, "the notebook itself")
            else:
                yield _document(path, origin)
        folders.sort()
    yield from (Skipped(str(error.filename), explain(error)) for error in unreadable)


def _document(path: Path, origin: str) -> Item | Skipped:
    """One titled note, dated by its front matter, or its name, or when it was last changed."""
    try:
        data = disk.read_plain(path, 4 * notes.MAX_NOTE, "a note can be")
        notes.check_encoding("it", data)
        body = notes.unix_lines(data.decode("utf-8-sig")).strip()
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        return Skipped(origin, f"line {line} is not UTF-8; save the file again as UTF-8")
    except (NotebookError, OSError) as error:
        return Skipped(origin, explain(error) if isinstance(error, OSError) else str(error))
    if not body or "\0" in body:
        return Skipped(origin, "not text" if body else "empty")
    front = _FRONT_MATTER.match(body)
    named = [*_DATE_FIELD.findall(front[1] if front else ""), path.stem]
    dates = (notes.read(notes.encode(text))[0] for text in named)
    return Item(origin, next(filter(None, dates), _changed(path)), _titled(path.stem, body))


def _journal(path: Path, data: bytes, found: list[notes.Note]) -> Iterator[Item]:
    """Another notebook, or a jrnl file, whose entries run on unindented until the next one."""
    groups: list[list[notes.Note]] = []
    for note in found:
        in_jrnl = groups and groups[-1][0].date and groups[-1][0].raw.startswith(b"[")
        if in_jrnl and not (":" in note.date or (note.date and note.raw.startswith(b"["))):
            groups[-1].append(note)
        else:
            groups.append([note])
    for first, *rest in groups:
        text = notes.read(data[first.start : rest[-1].end])[1] if rest else first.text
        when = first.date
        if not when:  # An indented first line may hide a date, which the import would uncover.
            when, text = notes.read(
                notes.encode(text.lstrip("\ufeff \t\n")).replace(b"\n", b"\n  ")
            )
        if when or text:
            yield Item(f"{path.name}, {when or 'undated'}", when, text)


def _memory(path: Path, data: bytes) -> Iterator[Item | Skipped]:
    """The reference memory server's graph: a note for each entity, its relations included."""
    facts: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(data.removeprefix(notes.BOM).splitlines(), 1):
        try:
            if line.strip():
                name, lines = _record(json.loads(line))
                facts[name] += lines
        except (ValueError, RecursionError):
            reason = "not an entity or a relation, as JSON in UTF-8"
            yield Skipped(f"{path.name}, line {number}", reason)
    when = _changed(path)  # The graph itself has no dates.
    for name, lines in facts.items():
        body = notes.unix_lines(notes.readable("\n".join(lines))).strip()
        yield Item(f"{path.name}, {name[:60]}", when, _titled(name, body))


def _record(record: Any) -> tuple[str, list[str]]:
    match record:
        case {"type": "entity", "name": str(name), "observations": list(seen)}:
            kind = record.get("entityType")
            return name, [f"Type: {kind}"] * bool(kind) + [f"- {fact}" for fact in seen]
        case {"type": "relation", "from": str(name), "to": str(to), "relationType": str(how)}:
            return name, [f"- {how}: {to}"]
    raise ValueError


def _titled(name: str, body: str) -> str:
    title = " ".join(notes.readable(name).split()) or "Untitled"
    if len(title) > notes.MAX_TITLE:
        title, body = title[: notes.MAX_TITLE].strip(), f"{title}\n{body}"
    return notes.titled(title, body)


def _changed(path: Path) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(max(path.stat().st_mtime, 0)))
