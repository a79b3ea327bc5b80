"""Reads what `import` is pointed at: a file, a folder or a zip archive. Nothing here writes."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import NotebookError, explain
from ..storage.notebooks import Progress
from ..text.format import parse
from ..text.note import MAX_NOTE
from ..text.strings import encode
from ..text.titles import title_of
from . import readers
from .beside import is_named_as_a_copy
from .formats import source_files
from .formats.items import Attachment, Content, Item, Skipped, Unreadable
from .formats.source_files import SourceFile

ATTACHMENT = "an attachment"
SECOND_COPY = "a second copy in the same export"
TOO_LONG = f"longer than {MAX_NOTE:,} characters"

_OTHER_KIND = "not a .txt or .md file; if it is text, import it alone"
_ARCHIVES = (".zip", ".bear2bk", ".textpack")
_INFO = ".textbundle/info.json"  # describes the note beside it
_MEDIA = (
    ".jpg .jpeg .png .gif .webp .heic .svg .bmp .tif .tiff .avif .pdf"
    " .mp3 .m4a .wav .ogg .aac .amr .flac .3gp .mp4 .mov .webm .mkv"
).split()
# What holds no notes, by a part of its path
_LEFT_ALONE = {
    r"/(?:\.[^/]*|__MACOSX)(?=/|$)": "hidden",
    r"(?i)/(?:trash|trash-ultrash)(?=/)": "a trash folder",
    r"/logseq/(?:bak|version-files)(?=/)": "Logseq's backups",
    r"/[^/]*\.ulysses(?=/)": readers.FOREIGN[".ulysses"],
    r"\.textbundle/assets/.*": ATTACHMENT,
}
# Where a vault names its folder of templates
_TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}


class Source(NamedTuple):
    items: list[Item]
    skipped: list[Skipped]
    attachments: int  # left behind
    is_named_as_a_copy: bool = False  # of the notebook


def read(
    path: Path,
    notebook: Path,
    progress: Progress,
    may_read: Callable[[Path], bool] = lambda _: True,
) -> Source:
    """All that `path` holds. It is an error if that is not a single note."""
    try:
        contents = _contents(path, notebook, progress, may_read)
        items, skipped = _sorted_out(contents)
        if not items:
            raise Unreadable(_why_nothing(skipped, path))
    except (Unreadable, OSError) as error:
        raise NotebookError(f"Cannot import {path}: {_cause(error)}.") from error
    # Those that notes refer to, and the media files that no note does
    referred = Counter(each.stem for each in contents if isinstance(each, Attachment))
    media = [Path(origin).stem for origin, reason in skipped if reason == ATTACHMENT]
    attachments = referred.total() + sum(stem not in referred for stem in media)
    return Source(items, skipped, attachments, is_named_as_a_copy(path.name, notebook))


def _is_a_copy(file: SourceFile, notebook: Path) -> bool:
    """By its name. Such a file is a notebook, even if it has no dated note."""
    return is_named_as_a_copy(file.name, notebook) and Path(file.location).parent == notebook.parent


def _contents(
    path: Path, notebook: Path, progress: Progress, may_read: Callable[[Path], bool]
) -> list[Content]:
    real = Path(os.path.realpath(path))
    if real.is_dir():
        listed = list(source_files.in_folder(real))
        files, skipped = [], []
        for each in listed:
            if isinstance(each, Skipped):
                skipped.append(each)
            elif may_read(Path(each.location)):
                files.append(each)
            else:
                skipped.append(Skipped(each.origin, "not among the files that are granted"))
        return [*skipped, *_read_all(files, notebook, progress)]
    file = SourceFile(path.name, real.as_posix())
    file.size()  # Says so first if there is no such file.
    if _is_notebook(file, notebook):
        raise Unreadable("it is the notebook itself. Name the file to bring into it")
    if file.suffix in _ARCHIVES and real.is_file():
        with source_files.open_archive(real) as archive:
            return list(_read_all(source_files.in_archive(archive), notebook, progress))
    if file.suffix in readers.FOREIGN:
        raise Unreadable(readers.FOREIGN[file.suffix])
    return list(readers.read(file, alone=True, is_copy=_is_a_copy(file, notebook)))


def _read_all(files: list[SourceFile], notebook: Path, progress: Progress) -> Iterator[Content]:
    """JSON comes first, since it tells which files only repeat it; then those at the top."""
    files.sort(key=lambda file: (file.suffix != ".json", file.folders, file.name))
    left_alone = _LEFT_ALONE | dict(_folders_of_apps(files))
    infos = {tuple(file.folders): file for file in files if file.location.endswith(_INFO)}
    left: set[Skipped] = set()  # A folder is named once.
    copies: set[str] = set()
    size = 0
    for done, file in enumerate(files):
        progress(done, len(files))
        if skipped := _part_to_leave(file, left_alone):
            yield from {skipped} - left
            left.add(skipped)
        elif why := _why_not_read(file, notebook, copies):
            yield Skipped(file.origin, why)
        elif not file.location.endswith(_INFO):
            try:
                size += file.size()
                if size > source_files.MAX_TEXT:
                    break
                is_copy, info = _is_a_copy(file, notebook), infos.get(tuple(file.folders))
                yield from readers.read(file, alone=False, is_copy=is_copy, bundle_info=info)
                copies.update(_second_copies(file))
            except (Unreadable, OSError) as error:
                yield Skipped(file.origin, _cause(error))
    if size > source_files.MAX_TEXT:
        raise Unreadable(f"its text is over {source_files.LIMIT}; import a part at a time")


def _folders_of_apps(files: list[SourceFile]) -> Iterator[tuple[str, str]]:
    """More rows for _LEFT_ALONE."""
    for file in files:
        if file.name.startswith("Standard Notes Backup and Import File"):
            yield rf"^/{re.escape(file.origin.removesuffix(file.name))}Items(?=/)", SECOND_COPY
        if file.name == "tags.json" and any(other.is_in_bundle for other in files):  # Bear's list
            yield rf"^/{re.escape(file.origin)}$", SECOND_COPY
        for settings, field in _TEMPLATE_SETTINGS.items():
            if not file.origin.endswith(settings):
                continue
            # Obsidian, too, does without settings that it cannot read.
            with suppress(Unreadable, OSError, ValueError, LookupError, TypeError, AttributeError):
                folder = json.loads(file.read())[field].strip("/")
                path = file.origin.removesuffix(settings) + folder
                yield rf"(?i)^/{re.escape(path)}(?=/)", "the vault's templates"


def _part_to_leave(file: SourceFile, left_alone: dict[str, str]) -> Skipped | None:
    for pattern, why in left_alone.items():
        if found := re.search(pattern, f"/{file.origin}"):
            return Skipped(file.origin[: found.end() - 1], why)
    return None


def _second_copies(file: SourceFile) -> list[str]:
    """Where an app repeats what this file holds. `*` stands for any name."""
    folder = file.origin.removesuffix(file.name)
    if f"/{file.origin}".endswith("/source/notes.json"):  # Simplenote
        return [folder.removesuffix("source/") + "*.txt"]
    is_from_keep = file.suffix == ".json"
    return [f"{folder}{file.stem}.html", f"{folder}Labels.txt"] if is_from_keep else []


def _why_not_read(file: SourceFile, notebook: Path, copies: set[str]) -> str:
    if file.origin in copies or f"{file.origin.removesuffix(file.name)}*{file.suffix}" in copies:
        return SECOND_COPY
    if file.suffix in _MEDIA:
        return ATTACHMENT
    if _is_notebook(file, notebook):
        return "the notebook itself"
    return "" if file.suffix in readers.READ else readers.FOREIGN.get(file.suffix, _OTHER_KIND)


def _is_notebook(file: SourceFile, notebook: Path) -> bool:
    with suppress(OSError, ValueError):
        return notebook.samefile(file.location)
    return False


def _cause(error: Exception) -> str:
    return explain(error) if isinstance(error, OSError) else str(error)


def _sorted_out(contents: list[Content]) -> tuple[list[Item], list[Skipped]]:
    items = []
    skipped = [each for each in contents if isinstance(each, Skipped)]
    keys: Counter[str] = Counter()
    origins: dict[tuple[str, str], str] = {}  # of titled notes, by date and text
    for item in filter(None, (_as_stored(each) for each in contents if isinstance(each, Item))):
        identity = ("" if item.dated_by_file else item.date, item.text)
        if len(item.text) > MAX_NOTE:
            skipped.append(Skipped(item.origin, TOO_LONG))
        elif identity in origins:
            skipped.append(Skipped(item.origin, f"the same as {origins[identity]}"))
        else:
            if title_of(item.text) and not item.from_notebook:
                origins[identity] = item.origin
            keys[item.key] += 1  # Entries of one minute share a key until they are numbered.
            items.append(item._replace(key=f"{item.key} {keys[item.key]}"))
    return items, skipped


def _as_stored(item: Item) -> Item | None:
    """Undated text as a notebook reads it. Indentation may have hidden a date at its start."""
    if item.date:
        return item
    lines = encode(item.text.lstrip("\ufeff \t\n")).replace(b"\n", b"\n  ")
    note = next(parse(lines), None)
    return item._replace(date=note.date, text=note.text) if note else None


def _why_nothing(skipped: list[Skipped], path: Path) -> str:
    if not skipped:
        return "it holds no notes"
    telling = [each for each in skipped if each.reason not in ("hidden", ATTACHMENT, SECOND_COPY)]
    reasons = Counter(each.reason for each in telling)
    origin, reason = max(skipped, key=lambda each: reasons[each.reason])
    if origin == path.name and len(skipped) == 1:
        return reason
    return f"all that it holds was skipped, such as {origin}: {reason}"
