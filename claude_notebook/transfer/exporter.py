"""Writes the notebook out as Markdown files, and reads those back to the very same notes.

A titled note is a file of its own, with its date in the front matter. The other notes share a file
for each day, each under a heading with its time. One field marks each kind of file as ours.
"""

import itertools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..disk import disk
from ..errors import NotebookError, explain
from ..storage.notebooks import Notebook, Progress, retried
from ..text.dates import as_a_moment
from ..text.note import END, Note
from ..text.strings import encode, fold, normalize, plural, readable
from ..text.titles import title_of
from .formats import times
from .formats.items import Item, Unreadable, with_title
from .formats.pages import FRONT_MATTER
from .formats.source_files import SourceFile

_MARK = re.compile(
    r"""^notebook-(?P<kind>date|day): *["']?(?P<value>[^"'\n]*)["']? *$\n?""", re.MULTILINE
)
_NO_TIME = "All day"
_UNDATED = "Undated"
_LABEL = rf"## ((?:[01]\d|2[0-3]):[0-5]\d|{_NO_TIME}|{_UNDATED})$"
_HEADING = re.compile(f"^{_LABEL}", re.MULTILINE)
# A line of a note that could pass for such a heading is written with a backslash in front.
_TO_ESCAPE = re.compile(rf"^(?=\\*{_LABEL})", re.MULTILINE)
_ESCAPE = re.compile(rf"^\\(?=\\*{_LABEL})", re.MULTILINE)
_OWN_FIELDS = re.compile(r"---\n(\w[\w -]*:.*?\n)---(?=\n|\Z)", re.DOTALL)

# What Windows forbids in a name, and what Obsidian cannot link to.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#^\[\]]')
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_NAME_BYTES = 120  # Leaves room for the folder within Windows' 260 characters.


class Exported(NamedTuple):
    notes: int
    written: int  # files
    unchanged: int  # files that were already there, just so
    renamed: list[str]  # files that got a number, since their name was taken


class _Markdown(NamedTuple):
    folder: str  # "" for the top
    stem: str
    text: str


def export(notebook: Notebook, folder: Path, progress: Progress) -> Exported:
    notes = _all_notes(notebook)
    if not notes:
        raise NotebookError(f"There is nothing to export: {notebook.path} has no notes.")
    pages = list(_pages(notes))
    written = 0
    renamed = []
    try:
        names = {name: _FileNames(folder / name) for name in {page.folder for page in pages}}
        for done, page in enumerate(pages):
            progress(done, len(pages))
            data = encode(page.text)
            path = names[page.folder].place_for(page.stem, data)
            if not path.exists():
                disk.create(path, data)
                written += 1
                if path.stem != page.stem:
                    renamed.append(path.relative_to(folder).as_posix())
    except OSError as error:
        raise NotebookError(f"Cannot export to {folder}: {explain(error)}.") from error
    return Exported(len(notes), written, len(pages) - written, renamed)


def export_reply(result: Exported, folder: str) -> str:
    lines = [f"Wrote {name}, as its name was taken" for name in result.renamed]
    if result.unchanged:
        lines.append(f"Left {plural(result.unchanged, 'file')} alone: already the same")
    counts = f"{plural(result.notes, 'note')} to {folder}, in {plural(result.written, 'new file')}"
    return "\n".join([*lines, f"Exported {counts}."])


@retried
def _all_notes(notebook: Notebook) -> list[Note]:
    with notebook.reading() as tx:
        return tx.snapshot.between(0, END - 1)


class _FileNames:
    """The names in one folder. Two that differ only in case would be one on Windows or macOS."""

    def __init__(self, folder: Path) -> None:
        disk.make_private(folder)
        self._folder = folder
        self._there = {fold(name): name for name in os.listdir(folder)}
        self._given: set[str] = set()
        self._numbers: dict[str, itertools.count[int]] = defaultdict(lambda: itertools.count(2))

    def place_for(self, stem: str, data: bytes) -> Path:
        """A free name, or that of a file which has just this content."""
        name = f"{stem}.md"
        while not self._is_free(name, data):
            name = f"{stem} ({next(self._numbers[fold(stem)])}).md"
        self._given.add(fold(name))
        return self._folder / self._there.get(fold(name), name)

    def _is_free(self, name: str, data: bytes) -> bool:
        if fold(name) in self._given:
            return False
        if fold(name) not in self._there:
            return True
        path = self._folder / self._there[fold(name)]
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _pages(notes: Iterable[Note]) -> Iterator[_Markdown]:
    days: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        if note.title:
            yield _Markdown("", safe_name(note.title), _titled_page(note))
        else:
            days[note.day].append(_section(note))
    for day, sections in days.items():
        head = f"---\nnotebook-day: {day or _UNDATED}\n---\n"
        yield _Markdown("Days", day or _UNDATED, head + "\n".join(sections))


def safe_name(title: str) -> str:
    """A file name that Windows, macOS, Linux and Obsidian all take."""
    name = _UNSAFE.sub(" ", normalize("NFC", readable(title)))
    # macOS refuses characters that Unicode has not assigned.
    name = "".join(char for char in name if unicodedata.category(char) != "Cn")
    name = " ".join(name.split()).encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if _DEVICE.match(name) else name or "Untitled"


def _titled_page(note: Note) -> str:
    date = note.date.replace(" ", "T") or f"{_UNDATED} {note.day}".strip()
    mark = f"notebook-date: {date}\n"
    heading, _, body = note.text.partition("\n")
    # Obsidian reads front matter only at the very top, so the note's own joins ours there.
    own = _OWN_FIELDS.match(body)
    if own and _whole_block(body) == own[0] and not _MARK.search(own[1]):
        return f"---\n{own[1]}{mark}---\n{heading}{body[own.end() :]}\n"
    return f"---\n{mark}---\n{note.text}\n"


def _whole_block(text: str) -> str:
    block = FRONT_MATTER.match(text)
    return block[0] if block else ""


def _section(note: Note) -> str:
    _, _, time = note.date.partition(" ")
    label = (time or _NO_TIME) if note.date else _UNDATED
    text = _TO_ESCAPE.sub(r"\\", note.text)
    return f"## {label}\n{text}\n"


def read_back(file: SourceFile, text: str) -> Iterator[Item]:
    """The notes of a file that `export` wrote; none for any other file."""
    block = _whole_block(text)
    if not (mark := _MARK.search(block)):
        return
    spelled = times.anywhere(mark["value"])
    date = spelled.read() if spelled else ""
    undated = mark["value"].startswith(_UNDATED)
    if not date and not undated:
        raise Unreadable(f"its notebook-{mark['kind']} is not a date")

    body = text[len(block) :].strip(" \t\n")
    if mark["kind"] == "day":
        yield from _day(file, date, body)
        return
    if not title_of(body):
        body = with_title(file.stem, body)
    own_fields = block[: mark.start()] + block[mark.end() :]
    if own_fields.count("\n") > 1:
        heading, line_end, rest = body.partition("\n")
        body = f"{heading}\n{own_fields}{line_end}{rest}"
    item = Item(file.origin, file.location, date, body, from_notebook=True)
    yield item._replace(date="", after=_end_of(date)) if undated else item


def _day(file: SourceFile, day: str, body: str) -> Iterator[Item]:
    preface, *parts = _HEADING.split(body)
    sections = list(zip(parts[::2], parts[1::2], strict=True))
    if preface.strip():
        sections.insert(0, (_NO_TIME, preface))
    after = _end_of(day)
    for label, section in sections:
        if label == _UNDATED or not day:
            date = ""
        else:
            date = after = day if label == _NO_TIME else f"{day} {label}"
        text = _ESCAPE.sub("", re.sub(r"\A[ \t\n]*\n", "", section).rstrip(" \t\n"))
        origin = f"{file.origin}, {label}"
        yield Item(origin, f"{file.location} {label}", date, text, after=after, from_notebook=True)


def _end_of(day: str) -> str:
    return day and as_a_moment(day)
