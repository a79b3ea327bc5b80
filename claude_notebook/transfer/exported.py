"""The Markdown that `export` writes, and reading it back to the very same notes.

A titled note is a file of its own, with its date in the front matter. The other notes share a file
for each day, each under a heading with its time. One field marks each kind of file as ours.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..text.note import Note
from ..text.strings import normalize, readable
from ..text.titles import title_of
from . import dates, front_matter
from .files import File
from .items import Item, Unreadable, with_title

DAYS_FOLDER = "Days"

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


class Page(NamedTuple):
    folder: str  # "" for the top
    stem: str
    text: str


def pages(notes: Iterable[Note]) -> Iterator[Page]:
    days: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        if note.title:
            yield Page("", safe_name(note.title), _titled_page(note))
        else:
            days[note.day].append(_section(note))
    for day, sections in days.items():
        head = f"---\nnotebook-day: {day or _UNDATED}\n---\n"
        yield Page(DAYS_FOLDER, day or _UNDATED, head + "\n".join(sections))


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
    block = front_matter.BLOCK.match(text)
    return block[0] if block else ""


def _section(note: Note) -> str:
    _, _, time = note.date.partition(" ")
    label = (time or _NO_TIME) if note.date else _UNDATED
    text = _TO_ESCAPE.sub(r"\\", note.text)
    return f"## {label}\n{text}\n"


def recognises(text: str) -> bool:
    return bool(_MARK.search(_whole_block(text)))


def read(file: File, text: str) -> Iterator[Item]:
    block = _whole_block(text)
    mark = _MARK.search(block)
    assert mark
    spelled = dates.in_field(mark["value"])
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


def _day(file: File, day: str, body: str) -> Iterator[Item]:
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
        text = _ESCAPE.sub("", section.strip(" \t\n"))
        origin = f"{file.origin}, {label}"
        yield Item(origin, f"{file.location} {label}", date, text, after=after, from_notebook=True)


def _end_of(day: str) -> str:
    return f"{day} 24:00" if day else ""
