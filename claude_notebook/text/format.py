"""The file format: bytes to notes, and notes to bytes.

[2026-01-05 9:30 PM] # Shop     a stamp, which begins a dated note
  milk                          an indented line, and so more of it, even after blank ones
- eggs                          a list item, which is too
                                the gap above the next note
call Ann                        an undated note
and Bob                         a plain line, which a dated note would not take
# Trip                          a title at the margin, which begins a note in plain Markdown
                                that has all that follows, blank lines too,
- passport                      up to the next such title or stamp
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import NotebookError
from .dates import DATE, SPACE, TIME, read_date
from .diff import line_hunks, rows_kept
from .markup import fence_left_open
from .note import Note
from .strings import decode, encode
from .titles import title_of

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
_INDENTS = (b" ", b"\t", b"\xc2\xa0")
_TITLE = re.compile(rb"#(?:[ \t]|\xc2\xa0|\xe3\x80\x80)++[^\r\n]")
# Blank lines do not end a note in plain Markdown. If a change brings an undated note to stand
# under one, this invisible mark keeps the two apart for as long as that lasts.
_WALL = BOM * 2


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


class Block(NamedTuple):
    """A line at the margin, with the indented ones under it."""

    gap: bytes
    lines: bytes


def blocks(data: bytes) -> Iterator[Block]:
    return (Block(*found.groups()) for found in _BLOCK.finditer(data) if found[2])


def parse(data: bytes, day: str = "") -> Iterator[Note]:
    """Every note in `data`. `day` is that of the note above, if this is a part of a file."""
    draft = None
    for block in blocks(data):
        stamp = stamp_of(block.lines)
        if draft and not stamp and draft.takes(block):
            draft.add(block)
            continue
        if draft:
            yield (note := draft.note(day))
            day = note.day
        draft = _Draft(block, stamp)
    if draft:
        yield draft.note(day)


class _Draft:
    """The note that is being read."""

    def __init__(self, first: Block, stamp: Stamp | None) -> None:
        self._first, self._stamp = first, stamp
        self._parts = [first.lines]
        self._is_markdown = not stamp and _is_a_title(first.lines)
        self._fence = fence_left_open(decode(first.lines), "") if self._is_markdown else ""
        self._has_a_spaced_list = False

    def takes(self, block: Block) -> bool:
        """Whether a block that has no stamp is more of this note."""
        if self._stamp:
            return is_an_item(block.lines) and (not block.gap or self._takes_a_list(block.gap))
        if self._is_markdown:
            return BOM not in block.gap and bool(self._fence or not _is_a_title(block.lines))
        return not block.gap.replace(BOM, b"") and not _is_a_title(block.lines)

    def _takes_a_list(self, gap: bytes) -> bool:
        """After blank lines, which only a note that was just a title does."""
        if BOM in gap:
            return False
        if not self._has_a_spaced_list and len(self._parts) == 1:
            text = self.note("").text
            return "\n" not in text and bool(title_of(text))
        return self._has_a_spaced_list

    def add(self, block: Block) -> None:
        self._parts += block
        self._has_a_spaced_list |= bool(block.gap)
        if self._is_markdown:  # In code, `# ` begins a comment and not a note.
            self._fence = fence_left_open(decode(block.lines), self._fence)

    def note(self, day_above: str) -> Note:
        raw, (date, size) = b"".join(self._parts), self._stamp or Stamp("", 0)
        return Note(date, _text(raw, size), raw, self._first.gap, "", date[:10] or day_above)


def is_an_item(line: bytes) -> bool:
    return bool(_ITEM.match(line))


def _is_a_title(line: bytes) -> bool:
    return bool(_TITLE.match(line))


def text_of(raw: bytes, date: str) -> str:
    """Of the note that has these lines and this date."""
    return _text(raw, _stamp_size(raw, date))


def unindented_text_of(raw: bytes, date: str) -> str:
    """The same, if its further lines are taken to be indented as we write them."""
    return _unindented(_body(raw, _stamp_size(raw, date)))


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


def _text(raw: bytes, stamp_size: int) -> str:
    body = _body(raw, stamp_size)
    if _stands_at_the_margin(raw):
        return decode(b"\n".join(line for _, line in _lines_as_typed(body)))
    return _unindented(body)


def _unindented(body: bytes) -> str:
    lines = body.split(b"\n  ")  # For a long log, this is far quicker.
    is_as_we_write = len(lines) == body.count(b"\n") + 1 and b"\r" not in body
    return decode(b"\n".join(lines) if is_as_we_write else _LINE_BREAK.sub(b"\n", body))


def _stands_at_the_margin(raw: bytes) -> bool:
    """Whether a note is plain Markdown, in which all indentation is part of the text."""
    if not _is_a_title(raw):
        return False
    further = [line for line in raw.splitlines()[1:] if line.strip(_BLANK)]
    first = next((line for line in further if not _is_held_in(line)), None)
    return not further if first is None else not first.startswith(_INDENTS)


def _is_held_in(line: bytes) -> bool:
    """Whether its first two spaces only keep a line from beginning a note, as an entry would."""
    return line.startswith(b"  ") and bool(_is_a_title(line[2:]) or stamp_of(line.lstrip(b" ")))


def _lines_as_typed(body: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each line of plain Markdown, after the bytes that come between it and the line above."""
    for end, line in zip([b"", *_LINE_END.findall(body)], _LINE_END.split(body), strict=True):
        yield (end + b"  ", line[2:]) if _is_held_in(line) else (end, line)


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
    """The note's lines with another text. Each keeps its indentation, if it can."""
    eol = line_end(note.raw, eol)
    if not (layout := layout_of(note)):
        return compose(note.date, text, eol)
    head, *breaks, tail = layout
    for new_breaks in _ways_to_lay_out(note, breaks, text, eol):
        raw = with_layout(note.date, text, [head, *new_breaks, tail])
        if _reads_as(raw, note.date, text):
            return raw
    return compose(note.date, text, eol).removesuffix(eol) + tail


def _ways_to_lay_out(note: Note, breaks: list[bytes], text: str, eol: bytes) -> list[list[bytes]]:
    """For each further line of the text, what comes before it. The best way is first."""
    old, new = note.text.split("\n")[1:], text.split("\n")[1:]
    by_text = dict(zip(old, breaks, strict=True))
    by_row = {now: breaks[was] for was, now in rows_kept(len(old), line_hunks(old, new))}
    ours = eol + b"  "
    if _stands_at_the_margin(note.raw):
        like_the_rest = [
            by_text.get(line) or (ours if _is_held_in(b"  " + encode(line)) else eol)
            for line in new
        ]
    else:
        like_the_rest = []
        above = next((each for line, each in by_text.items() if line.strip()), ours)
        for row, line in enumerate(new):
            wanted = by_row.get(row) or by_text.get(line) or above
            is_at_the_margin = ends_line(wanted) and line.strip()
            if is_at_the_margin and not _can_stand_at_the_margin(encode(line), note):
                wanted = ours
            elif line.strip():
                above = wanted
            like_the_rest.append(wanted)
    return [like_the_rest, [by_text.get(line, ours) for line in new]]


def _can_stand_at_the_margin(line: bytes, note: Note) -> bool:
    if line.startswith(_INDENTS) or stamp_of(line):
        return False
    return is_an_item(line) or not note.date


def layout_of(note: Note) -> list[bytes]:
    """What comes before, between and after the lines of a note's text; [] if it is as we write."""
    if note.date and note.raw == compose(note.date, note.text, b"\n"):
        return []
    body = _body(note.raw, _stamp_size(note.raw, note.date))
    if _stands_at_the_margin(note.raw):
        breaks = [before for before, _ in _lines_as_typed(body)][1:]
    else:
        breaks = _LINE_BREAK.findall(body)
    end = len(note.raw.rstrip(_BLANK))
    return [note.raw[: end - len(body)], *breaks, note.raw[end:]]


def with_layout(date: str, text: str, layout: list[bytes]) -> bytes:
    """The bytes that `layout_of` took apart."""
    if not layout:
        return compose(date, text, b"\n")
    lines = [*encode(text).split(b"\n"), b""]
    return b"".join(space + line for space, line in zip(layout, lines, strict=True))


def gap_between(above: bytes, gap: bytes, below: bytes, eol: bytes) -> bytes:
    """The gap, with whatever is needed to keep two notes from running together."""
    if ends_line(above + gap) and stamp_of(below) and BOM not in gap:
        return gap
    apart = [note.text for note in (*parse(above), *parse(below))]
    gap = gap.removesuffix(_WALL)
    for padded in (gap, gap + eol, gap + eol * 2, eol * 2 + gap, gap + _WALL):
        if [note.text for note in parse(above + padded + below)] == apart:
            return padded
    return eol * 2 + BOM  # Nothing else keeps an indented line out of the note above.


def _reads_as(raw: bytes, date: str, text: str) -> bool:
    return [(note.date, note.text) for note in parse(raw)] == [(date, text)]
