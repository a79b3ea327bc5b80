"""Reads what `import` is pointed at: a file, a folder or a zip archive. Nothing here writes."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import NotebookError, explain
from ..storage.notebooks import Progress
from ..text.format import parse
from ..text.note import MAX_NOTE
from ..text.strings import encode
from ..text.titles import title_of
from . import files, foreign, reading
from .copies import is_copy_of
from .files import DiskFile, File
from .items import Attachment, Found, Item, Skipped, Unreadable

ATTACHMENT = "an attachment"
TOO_LONG = f"longer than {MAX_NOTE:,} characters"
SECOND_COPY = "a second copy in the same export"

_OTHER_KIND = "not a .txt or .md file; if it is text, import it alone"
_NOTES = (".txt", ".journal", *reading.MARKDOWN, *reading.JSON)
_MEDIA = (
    ".jpg .jpeg .png .gif .webp .heic .svg .bmp .tif .tiff .avif .pdf"
    " .mp3 .m4a .wav .ogg .aac .amr .flac .3gp .mp4 .mov .webm .mkv"
).split()
# Where a vault names its folder of templates.
_TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}


class Source(NamedTuple):
    items: list[Item]
    skipped: list[Skipped]
    attachments: int  # left behind
    is_copy: bool = False  # Its name says that it is a copy of the notebook.


def read(path: Path, notebook: Path, progress: Progress) -> Source:
    """All that `path` holds. It is an error if that is not a single note."""
    try:
        source = _sorted_out(_found(path, notebook, progress))
        if not source.items:
            raise Unreadable(_why_nothing(source.skipped, path))
    except Unreadable as error:
        raise NotebookError(f"Cannot import {path}: {error}.") from error
    except OSError as error:
        raise NotebookError(f"Cannot import {path}: {explain(error)}.") from error
    return source._replace(is_copy=is_copy_of(path.name, notebook))


def _found(path: Path, notebook: Path, progress: Progress) -> list[Found]:
    real = Path(os.path.realpath(path))
    if real.is_dir():
        listed = list(files.in_folder(real))
        found: list[Found] = [each for each in listed if isinstance(each, Skipped)]
        readable = [each for each in listed if isinstance(each, File)]
        return found + _many(readable, notebook, progress)
    file = DiskFile(path.name, real)
    file.size()  # Says so first if there is no such file.
    if _is_notebook(file, notebook):
        raise Unreadable("it is the notebook itself. Name the file to bring into it")
    if file.suffix == ".zip" and real.is_file():
        with files.open_archive(real) as archive:
            return _many(files.in_archive(archive), notebook, progress)
    if why := foreign.by_suffix(file.suffix):
        raise Unreadable(why)
    return reading.read(file, alone=True, copy=is_copy_of(file.name, notebook))


def _many(listed: list[File], notebook: Path, progress: Progress) -> list[Found]:
    """The files of a folder or archive: those at the top first, and by name."""
    listed.sort(key=lambda file: (file.origin.split("/")[:-1], file.name))
    wanted, found = _without_folders_to_skip(listed)
    results: dict[str, list[Found]] = {}
    copies: set[str] = set()
    size = 0
    # JSON comes first, since it tells which other files only repeat it.
    for done, file in enumerate(sorted(wanted, key=lambda file: file.suffix not in reading.JSON)):
        progress(done, len(wanted))
        why = SECOND_COPY if _is_second_copy(file, copies) else _why_not_read(file, notebook)
        if why:
            results[file.location] = [Skipped(file.origin, why)]
            continue
        try:
            size += file.size()
            if size > files.MAX_TEXT:
                break
            result = reading.read(file, alone=False, copy=is_copy_of(file.name, notebook))
            if file.suffix == ".json":
                copies.update(_second_copies(file))
        except Unreadable as error:
            result = [Skipped(file.origin, str(error))]
        except OSError as error:
            result = [Skipped(file.origin, explain(error))]
        results[file.location] = result
    if size > files.MAX_TEXT:
        raise Unreadable(f"its text files hold more than {files.LIMIT}; import a part at a time")
    return found + [each for file in wanted for each in results[file.location]]


def _without_folders_to_skip(listed: list[File]) -> tuple[list[File], list[Found]]:
    templates = set(_template_folders(listed))
    wanted = []
    skipped: dict[Found, None] = {}  # each folder once, in order
    for file in listed:
        if folder := _first_to_skip(file.origin, templates):
            skipped[folder] = None
        else:
            wanted.append(file)
    return wanted, list(skipped)


def _first_to_skip(origin: str, templates: set[str]) -> Skipped | None:
    """The outermost part of a path that holds no notes, if any."""
    parts = origin.split("/")
    for depth, name in enumerate(parts, 1):
        path = "/".join(parts[:depth])
        is_folder = depth < len(parts)
        if name.startswith(".") or name == "__MACOSX":
            return Skipped(path, "hidden")
        if is_folder and name.lower() == "trash":
            return Skipped(path, "a trash folder")
        if is_folder and path.lower() in templates:
            return Skipped(path, "the vault's templates")
        if is_folder and f"/{path}".endswith(("/logseq/bak", "/logseq/version-files")):
            return Skipped(path, "Logseq's backups")
    return None


def _template_folders(listed: list[File]) -> Iterator[str]:
    for file in listed:
        for settings, field in _TEMPLATE_SETTINGS.items():
            if not file.origin.endswith(settings):
                continue
            try:
                folder = json.loads(file.read())[field].strip("/")
            except (Unreadable, OSError, ValueError, LookupError, TypeError, AttributeError):
                continue  # Obsidian, too, does without settings that it cannot read.
            yield (file.origin.removesuffix(settings) + folder).lower()


def _second_copies(file: File) -> list[str]:
    """Where an app repeats what this JSON file holds. `*` stands for any name."""
    folder = file.origin.removesuffix(file.name)
    if f"/{file.origin}".endswith("/source/notes.json"):  # Simplenote
        return [folder.removesuffix("source/") + "*.txt"]
    return [f"{folder}{file.stem}.html", f"{folder}Labels.txt"]  # Google Keep


def _is_second_copy(file: File, copies: set[str]) -> bool:
    return file.origin in copies or f"{file.origin.removesuffix(file.name)}*{file.suffix}" in copies


def _why_not_read(file: File, notebook: Path) -> str:
    if file.suffix in _MEDIA:
        return ATTACHMENT
    if _is_notebook(file, notebook):
        return "the notebook itself"
    if file.suffix not in _NOTES:
        return foreign.by_suffix(file.suffix) or _OTHER_KIND
    return ""


def _is_notebook(file: File, notebook: Path) -> bool:
    try:
        return isinstance(file, DiskFile) and file.path.samefile(notebook)
    except OSError:
        return False


def _sorted_out(found: list[Found]) -> Source:
    items = []
    skipped = [each for each in found if isinstance(each, Skipped)]
    keys: Counter[str] = Counter()
    origins: dict[tuple[str, str], str] = {}  # of titled notes, by date and text
    for item in filter(None, (_as_stored(each) for each in found if isinstance(each, Item))):
        content = ("" if item.dated_by_file else item.date, item.text)
        if len(item.text) > MAX_NOTE:
            skipped.append(Skipped(item.origin, TOO_LONG))
        elif content in origins:
            skipped.append(Skipped(item.origin, f"the same as {origins[content]}"))
        else:
            if title_of(item.text) and not item.from_notebook:
                origins[content] = item.origin
            keys[item.key] += 1  # Entries of one minute share a key until they are numbered.
            items.append(item._replace(key=f"{item.key} {keys[item.key]}"))
    return Source(items, skipped, _count_attachments(found))


def _count_attachments(found: list[Found]) -> int:
    """Those that notes refer to, and the media files beside them that no note does."""
    referred = [each.stem for each in found if isinstance(each, Attachment)]
    known = set(referred)
    media = [each for each in found if isinstance(each, Skipped) and each.reason == ATTACHMENT]
    return len(referred) + sum(1 for file in media if Path(file.origin).stem not in known)


def _as_stored(item: Item) -> Item | None:
    """Undated text as a notebook reads it. Indentation may have hidden a date at its start."""
    if item.date:
        return item
    lines = encode(item.text.lstrip("\ufeff \t\n")).replace(b"\n", b"\n  ")
    note = next(parse(lines), None)
    return item._replace(date=note.date, text=note.text) if note else None


def _why_nothing(skipped: list[Skipped], path: Path) -> str:
    telling = [each for each in skipped if each.reason not in ("hidden", ATTACHMENT, SECOND_COPY)]
    if not skipped:
        return "it holds no notes"
    reason, _ = Counter(each.reason for each in telling or skipped).most_common(1)[0]
    origin = next(each.origin for each in skipped if each.reason == reason)
    if origin == path.name and len(skipped) == 1:
        return reason
    return f"all that it holds was skipped, such as {origin}: {reason}"
