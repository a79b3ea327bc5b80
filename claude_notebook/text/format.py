"""The file format: bytes to notes, and notes to bytes.

[2026-01-05 9:30 PM] # Shop     a stamp, which begins a dated note
  milk                          an indented line, and so more of it, even after blank ones
- eggs                          a list item, which is too
                                the gap above the next note
call Ann                        an undated note
and Bob                         a plain line, which only such a note takes
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..errors import NotebookError
from .dates import DATE, SPACE, TIME, read_date
from .note import Note
from .strings import decode, encode

BOM = b"\xef\xbb\xbf"

_YEAR_FIRST = r"[12]\d{3}[-/.]\d\d?[-/.]\d\d?"  # At the margin, even 2026.1.5 is a date.
_STAMP = re.compile(
    rf"\[?(?:({_YEAR_FIRST})|({DATE}))({TIME})?\]?[:,]?(?:{SPACE}+|(?![^\r\n])|(?<=[日일]))"
)
_STAMP_BYTES = 200  # A stamp is looked for in so much of a line.
_REST = rb"[^\r\n]*+(?:\r\n?|\n|\Z)"
_INDENTED = rb"[ \t\r\n]*+(?:(?<=[ \t])[^ \t\r\n]|\xc2\xa0)" + _REST
_GAP = rb"(?:[ \t\r\n]*[\r\n]|%b)*" % BOM
# A line at the margin with the indented ones under it, or else the file's end
_BLOCK = re.compile(rb"(%b)(?:([ \t]*[^ \t\r\n]%b(?:%b)*+)|[ \t]*\Z)" % (_GAP, _REST, _INDENTED))
_ITEM = re.compile(rb"(?:[-*+]|\xe2\x80\xa2|\d{1,3}[.)])[ \t]")
_LINE_END = re.compile(rb"\r\n?|\n")
_LINE_BREAK = re.compile(rb"(?:\r\n?|\n)(?:(?: |\xc2\xa0){1,2}|\t)?")  # with the next indentation
_BLANK = b" \t\r\n"


class Stamp(NamedTuple):
    date: str  # "" for one such as 2026-02-30, which still begins a note
    size: int  # in bytes, with the space after it


# Reading


def stamp_of(raw: bytes) -> Stamp | None:
    """The date at the start of a line."""
    if not (found := _STAMP.match(decode(raw[:_STAMP_BYTES]))):
        return None
    if date := read_date(found[1] or found[2], found[3]):
        return Stamp(date, len(encode(found[0])))
    return Stamp("", 0) if found[1] else None


def parse(
    data: bytes, day: str = "", stamp_of: Callable[[bytes], Stamp | None] = stamp_of
) -> Iterator[Note]:
    """Every note in `data`. `day` is that of the note above, if this is a part of a file."""
    parts: list[bytes] = []  # of the note that is being read
    note_gap, note_stamp = b"", None
    for found in _BLOCK.finditer(data):
        gap, block = found.groups(b"")
        stamp = stamp_of(block)
        goes_on = (not gap and _ITEM.match(block)) if note_stamp else not gap.replace(BOM, b"")
        if parts and block and goes_on and not stamp:
            parts += [gap, block]
            continue
        if parts:
            raw, (date, size) = b"".join(parts), note_stamp or Stamp("", 0)
            day = date[:10] or day
            yield Note(date, _text(_body(raw, size)), raw, note_gap, "", day)
        parts, note_gap, note_stamp = [block] if block else [], gap, stamp


def text_of(raw: bytes, date: str) -> str:
    """Of the note that has these lines and this date."""
    return _text(_body(raw, _stamp_size(raw, date)))


def ends_a_note(data: bytes, offset: int) -> bool:
    """Whether no note can run on past this point: next comes a stamp, or nothing."""
    if offset == len(data):
        return True
    found = _BLOCK.match(data, offset) if ends_line(data[:offset]) else None
    return bool(found and (not found[2] or stamp_of(found[2])))


def _stamp_size(raw: bytes, date: str) -> int:
    stamp = stamp_of(raw) if date else None
    return stamp.size if stamp else 0


def _body(raw: bytes, stamp_size: int) -> bytes:
    """The bytes of a note's text. If that starts under the date, it keeps any extra indentation."""
    rest = raw[stamp_size:]
    if stamp_size and rest.startswith((b"\n", b"\r")):
        blank = rest[: len(rest) - len(rest.lstrip(_BLANK))]
        *_, last_break = _LINE_BREAK.finditer(blank)
        return rest[last_break.end() :].rstrip(_BLANK)
    return rest.strip(_BLANK)


def _text(body: bytes) -> str:
    lines = body.split(b"\n  ")  # For a long log, this is far quicker.
    is_as_we_write = len(lines) == body.count(b"\n") + 1 and b"\r" not in body
    return decode(b"\n".join(lines) if is_as_we_write else _LINE_BREAK.sub(b"\n", body))


def check_encoding(name: str, data: bytes) -> None:
    """Refuse a file that is not UTF-8 at all, since text that we added would ruin it."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:4]:
        kind = 'UTF-16 (Notepad\'s "Unicode") or is not text'
    elif data.startswith(b"{\\rtf"):
        kind = "rich text (in TextEdit, choose Format > Make Plain Text)"
    else:
        return
    raise NotebookError(f"{name} is saved as {kind}. Save it again as plain text in UTF-8.")


def broken_lines(data: bytes) -> list[int]:
    """The indexes of the lines that are not UTF-8."""
    lines = enumerate(data.splitlines())
    return [index for index, line in lines if line.decode(errors="ignore").encode() != line]


def line_end(data: bytes, default: bytes = b"\n") -> bytes:
    found = _LINE_END.search(data)
    return found[0] if found else default


def ends_line(data: bytes) -> bool:
    return data.endswith((b"\n", b"\r"))


# Writing


def compose(date: str, text: str, eol: bytes) -> bytes:
    """The lines of a new note. Indenting them keeps any text from posing as another note."""
    lines = encode(text).replace(b"\n", eol + b"  ") + eol
    if not date:
        if not _reads_as(lines, "", text):
            raise NotebookError("A note with no date cannot start with one. Reword it.")
        return lines
    could_be_its_time = ":" not in date and re.match(r"\d\d?:\d\d", text)
    if could_be_its_time or text.startswith((" ", "\t")):
        return date.encode() + eol + b"  " + lines
    return date.encode() + b"  " + lines


def rewrite(note: Note, text: str, eol: bytes) -> bytes:
    """The note's lines with another text. The lines that stay keep their bytes, if they can."""
    eol = line_end(note.raw, eol)
    if not (layout := layout_of(note)):
        return compose(note.date, text, eol)
    head, *breaks, tail = layout
    kept = dict(zip(note.text.split("\n")[1:], breaks, strict=True))
    breaks = [kept.get(line, eol + b"  ") for line in text.split("\n")[1:]]
    raw = with_layout(note.date, text, [head, *breaks, tail])
    if _reads_as(raw, note.date, text):
        return raw
    return compose(note.date, text, eol).removesuffix(eol) + tail


def layout_of(note: Note) -> list[bytes]:
    """What comes before, between and after the lines of a note's text; [] if it is as we write."""
    if note.date and note.raw == compose(note.date, note.text, b"\n"):
        return []
    body = _body(note.raw, _stamp_size(note.raw, note.date))
    end = len(note.raw.rstrip(_BLANK))
    return [note.raw[: end - len(body)], *_LINE_BREAK.findall(body), note.raw[end:]]


def with_layout(date: str, text: str, layout: list[bytes]) -> bytes:
    """The bytes that `layout_of` took apart."""
    if not layout:
        return compose(date, text, b"\n")
    lines = [*encode(text).split(b"\n"), b""]
    return b"".join(space + line for space, line in zip(layout, lines, strict=True))


def gap_between(above: bytes, gap: bytes, below: bytes, eol: bytes) -> bytes:
    """The gap, with any line ends that are needed to keep two notes from running together."""
    if ends_line(above + gap) and stamp_of(below) and BOM not in gap:
        return gap
    apart = [note.text for note in (*parse(above), *parse(below))]
    for padded in (gap, gap + eol, gap + eol * 2, eol * 2 + gap):
        if [note.text for note in parse(above + padded + below)] == apart:
            return padded
    return eol * 2 + BOM  # Nothing else keeps an indented line out of the note above.


def _reads_as(raw: bytes, date: str, text: str) -> bool:
    return [(note.date, note.text) for note in parse(raw)] == [(date, text)]
