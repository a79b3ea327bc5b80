"""The file format: bytes to notes, and notes to bytes."""

import re
from collections.abc import Iterator

from ..errors import NotebookError
from .dates import real_day
from .note import Note
from .strings import cached_if_long, decode, encode

BOM = b"\xef\xbb\xbf"

# [2026-01-05 9:30 PM] # Shop    _STAMP (_DAY, _TIME), then _REST: a _DATED note
#   milk                         _INDENTED, and so _FURTHER text of it
# - eggs                         an _ITEM, which is too
#                                the _GAP above the next note
# call Ann                       an _UNDATED note
# and Bob                        a _PLAIN line, which only such a note takes
_SPACE = rb"(?:[ \t]|\xc2\xa0|\xe2\x80\xaf)"  # Also the no-break spaces that macOS types.
_DAY = rb"[12]\d{3}[-/.]\d\d?[-/.]\d\d?"
_MINUTES = rb":[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_CLOCK = rb"(?:[01]?\d|2[0-3])" + _MINUTES
_HALF_DAY = rb"(?:0?\d|1[0-2])%b%b?(?:[AP]\.?M|[ap]\.?m)\.?" % (_MINUTES, _SPACE)
_TIME = rb"(?:T%b(?:Z|[-+]\d\d:?\d\d)?|,?%b+(?:%b|%b))" % (_CLOCK, _SPACE, _HALF_DAY, _CLOCK)
_STAMP = rb"\[?%b%b?\]?[:,]?(?:%b+|(?![^\r\n]))" % (_DAY, _TIME, _SPACE)
_REST = rb"[^\r\n]*+(?:\r\n?|\n|\Z)"
_INDENTED = rb"[ \t\r\n]*+(?:(?<=[ \t])[^ \t\r\n]|\xc2\xa0)" + _REST  # even after blank lines
_ITEM = rb"(?:[-*+]|\xe2\x80\xa2|\d{1,3}[.)])[ \t]" + _REST
_PLAIN = rb"(?!(?:%b)?%b)[^ \t\r\n]%b" % (BOM, _STAMP, _REST)
_GAP = rb"(?:[ \t\r\n]*[\r\n]|%b)*" % BOM
_FURTHER = rb"(?:(?![12]\d\d\d)(?:%b|%b))*+" % (_INDENTED, _ITEM)
_DATED = rb"(%b)%b%b" % (_STAMP, _REST, _FURTHER)
_UNDATED = rb"[ \t]*[^ \t\r\n]%b(?:%b|%b)*+" % (_REST, _INDENTED, _PLAIN)
# Nearly every note is one line that we wrote, and knowing that form halves the time to read a file.
_OUR_DATE = rb"[12]\d\d\d-\d\d-\d\d (?:[01]\d|2[0-3]):[0-5]\d"
_NO_SPACE = rb"(?=[!-~\xc3-\xe1\xe3-\xf4])"
_OUR_LINE = rb"(%b)  %b([^\r\n]*+)(?<![ \t])\n(?=[12]\d\d\d)" % (_OUR_DATE, _NO_SPACE)
# These are compiled when first used, which most commands never do.
_NOTE = rb"%b|(%b)(?:(%b|%b)|[ \t]*\Z)" % (_OUR_LINE, _GAP, _DATED, _UNDATED)
_NOTE_WITHOUT_CR = _NOTE.replace(rb"[^\r\n]*+", rb".*+")  # A dot is far quicker than a set.
_NEXT_STAMP = rb"(?<![^\r\n])(?>%b)(?:%b|[ \t]*\Z)" % (_GAP, _STAMP)

_OUR_STAMP = re.compile(_OUR_DATE + b"  " + _NO_SPACE)
_FIELDS = rb"(?i)(\d+).(\d+).(\d+)(?:\D+(\d+):(\d+)[^ap]*([ap])?)?"
_LINE_END = re.compile(rb"\r\n?|\n")
_LINE_BREAK = re.compile(rb"(?:\r\n?|\n)(?:(?: |\xc2\xa0){1,2}|\t)?")  # with the next indentation
_BLANK = b" \t\r\n"

# Reading


def parse(data: bytes, day: str = "") -> Iterator[Note]:
    """Every note in `data`. `day` is that of the note above, if this is a part of a file."""
    for found in re.finditer(_NOTE if b"\r" in data else _NOTE_WITHOUT_CR, data):
        our_date, line, gap, raw, stamp = found.groups()
        if our_date:
            date, text, raw, gap = our_date.decode(), decode(line), found[0], b""
            if date[:10] != day and not real_day(date[:10]):
                date, text = "", text_of(raw, "")
        elif raw:
            date = _date(stamp) if stamp else ""
            text = _text(_body(raw, stamp if date else b""))
        else:
            continue
        day = date[:10] or day
        yield Note(date, text, raw, gap, "", day)


def read(raw: bytes) -> Note:
    """The note that these lines are."""
    stamp = _stamp(raw)
    date = _date(stamp) if stamp else ""
    return Note(date, text_of(raw, date), raw, day=date[:10])


def text_of(raw: bytes, date: str) -> str:
    if date and (stamp := _OUR_STAMP.match(raw)):
        return _text(raw[stamp.end() :].rstrip(_BLANK))
    return _text(_body(raw, _stamp(raw) if date else b""))


def ends_a_note(data: bytes, offset: int) -> bool:
    """Whether no note can run on past this point: next comes a date line, or nothing."""
    return offset == len(data) or bool(re.compile(_NEXT_STAMP).match(data, offset))


def _stamp(raw: bytes) -> bytes:
    """The date as it is typed, with the space after it."""
    found = _OUR_STAMP.match(raw) or re.match(_STAMP, raw)
    return found[0] if found else b""


def _date(stamp: bytes) -> str:
    """A stamp in our own spelling, or "" if the calendar has no such day."""
    if _OUR_STAMP.match(stamp + b"text"):  # That pattern wants some text to follow.
        date = stamp[:16].decode()
        return date if real_day(date[:10]) else ""
    year, month, day, hour, minute, half = re.findall(_FIELDS, stamp)[0]
    date = real_day(b"-".join([year, month, day]).decode())
    if not (date and hour):
        return date
    hours = int(hour)
    if half:
        hours = hours % 12 + (12 if half in b"pP" else 0)
    return f"{date} {hours:02}:{int(minute):02}"


def _body(raw: bytes, stamp: bytes) -> bytes:
    """The bytes of a note's text. If that starts under the date, it keeps any extra indentation."""
    rest = raw[len(stamp) :]
    if stamp and rest.startswith((b"\n", b"\r")):
        blank = rest[: len(rest) - len(rest.lstrip(_BLANK))]
        *_, last_break = _LINE_BREAK.finditer(blank)
        return rest[last_break.end() :].rstrip(_BLANK)
    return rest.strip(_BLANK)


def _text(body: bytes) -> str:
    text = decode(body)
    return _unindented(body) if "\n" in text or "\r" in text else text


@cached_if_long
def _unindented(body: bytes) -> str:
    unindented = re.sub(b"\n  ", b"\n", body)  # Far quicker, for lines that we wrote.
    all_ours = len(body) - len(unindented) == 2 * body.count(b"\n") and b"\r" not in body
    return decode(unindented if all_ours else _LINE_BREAK.sub(b"\n", body))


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
    body = _body(note.raw, _stamp(note.raw) if note.date else b"")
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
    if ends_line(above + gap) and _stamp(below) and BOM not in gap:
        return gap
    apart = [note.text for note in (*parse(above), *parse(below))]
    for padded in (gap, gap + eol, gap + eol * 2, eol * 2 + gap):
        if [note.text for note in parse(above + padded + below)] == apart:
            return padded
    return eol * 2 + BOM  # Nothing else keeps an indented line out of the note above.


def _reads_as(raw: bytes, date: str, text: str) -> bool:
    return [(note.date, note.text) for note in parse(raw)] == [(date, text)]
