"""The file format: bytes to notes and back. Nothing here touches the disk."""

import base64
import datetime
import functools
import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .errors import NotebookError, check_length

MAX_NOTE = 1_000_000
MAX_TITLE = 200
BOM = b"\xef\xbb\xbf"

_SPACE = rb"(?:[ \t]|\xc2\xa0|\xe2\x80\xaf)"  # Also the no-break spaces that macOS types.
_DAY = rb"[12]\d{3}[-/.]\d\d?[-/.]\d\d?"
_MINUTES = rb":[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
_CLOCK = rb"(?:[01]?\d|2[0-3])" + _MINUTES
_HALF_DAY = rb"(?:0?\d|1[0-2])%b%b?(?:[AP]\.?M|[ap]\.?m)\.?" % (_MINUTES, _SPACE)
_TIME = rb"(?:T%b(?:Z|[-+]\d\d:?\d\d)?|,?%b+(?:%b|%b))" % (_CLOCK, _SPACE, _HALF_DAY, _CLOCK)
_STAMP = rb"\[?%b%b?\]?[:,]?(?:%b+|(?![^\r\n]))" % (_DAY, _TIME, _SPACE)
_REST = rb"[^\r\n]*(?:\r\n?|\n|\Z)"
_INDENTED = rb"[ \t\r\n]*(?:(?<=[ \t])[^ \t\r\n]|\xc2\xa0)" + _REST  # even after blank lines
_ITEM = rb"(?:[-*+]|\xe2\x80\xa2|\d{1,3}[.)])[ \t]" + _REST
_PLAIN = rb"(?!(?:%b)?%b)[^ \t\r\n]%b" % (BOM, _STAMP, _REST)
_GAP = rb"(?:[ \t\r\n]*[\r\n]|%b)*" % BOM
_DATED = rb"(%b)%b(?:%b|%b)*" % (_STAMP, _REST, _INDENTED, _ITEM)
_UNDATED = rb"[ \t]*[^ \t\r\n]%b(?:%b|%b)*" % (_REST, _INDENTED, _PLAIN)

STAMP = re.compile(_STAMP)
DATE_LINE = re.compile(rb"(?<![^\r\n])" + _STAMP)
_NOTE = re.compile(rb"%b(?:(%b|%b)|[ \t]*\Z)" % (_GAP, _DATED, _UNDATED))
_OUR_STAMP = re.compile(rb"\d{4}-\d\d-\d\d \d\d:\d\d +")
_FIELDS = re.compile(rb"(\d+).(\d+).(\d+)(?:\D+(\d+):(\d+)[^ap]*([ap])?)?", re.IGNORECASE)
_LINE_END = re.compile(rb"\r\n?|\n")
_LINE_BREAK = re.compile(r"(?:\r\n?|\n)(?:[ \xa0]{1,2}|\t)?")

# `\w` leaves out the accents and vowel signs that many scripts write as separate marks.
LETTER = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u0eb1-\u0ecd\u102b-\u103e"
_TAG = re.compile(rf"#(?<![A-Za-z0-9_/#&=?]#)([{LETTER}]+(?:[-/][{LETTER}]+)*)")
_TITLE = re.compile(r"#[^\S\n]+(\S.*)")
_TODO = re.compile(r"^[ \t\xa0]*((?:[-*+][ \xa0]?)?\[[ \xa0]?\][ \t\xa0]+\S.*)", re.MULTILINE)

TWINS = 1 << 23  # A code is a 40-bit digest times this, plus the note's number among its twins.


class Note(NamedTuple):
    date: str  # "2026-01-05 09:30", "2026-01-05", or "" for an undated note
    text: str
    raw: bytes  # its lines, as they are in the file
    start: int = 0
    day: int = 0  # 20260105; an undated note has that of the dated note above
    code: int = 0  # the id, as a number
    key: int = 0  # its row in the catalog

    @property
    def end(self) -> int:
        return self.start + len(self.raw)

    @property
    def id(self) -> str:
        digest, twin = divmod(self.code, TWINS)
        return base64.b32encode(digest.to_bytes(5)).decode().lower() + str(twin or "")

    @property
    def title(self) -> str:
        return title_of(self.text)

    @property
    def tags(self) -> set[str]:
        return {name_key(tag) for tag in _TAG.findall(self.text) if not tag.isdigit()}

    @property
    def todos(self) -> list[str]:
        """The open ones."""
        return _TODO.findall(self.text)


def title_of(text: str) -> str:
    found = _TITLE.match(text, 0, 5 * MAX_TITLE)
    return found[1].strip() if found else ""


def name_key(name: str) -> str:
    """What titles and tags are matched by: no case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", readable(name).casefold()).casefold().split())


def readable(text: str) -> str:
    """The text with U+FFFD for each byte that was not UTF-8."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def first_code(date: str, text: str) -> int:
    """The code of a note that has no twin."""
    digest = int.from_bytes(hashlib.blake2b(encode(f"{date}\n{text}"), digest_size=4).digest())
    # A day's codes start alike, which keeps them together in the catalog and makes listing quick.
    return (day_of(date[:10]) * 389 % 1024 << 30 | digest >> 2) * TWINS


def code_of(id: str) -> int:
    """The code behind an id, or 0 if it cannot be one."""
    found = re.fullmatch(r"\[?([A-Z2-7]{8})([1-9][0-9]{0,5})?\]?", id.strip().upper())
    return int.from_bytes(base64.b32decode(found[1])) * TWINS + int(found[2] or 0) if found else 0


def parse(data: bytes, start: int = 0) -> Iterator[Note]:
    """Every note in `data`. Only blank lines and byte-order marks lie between them."""
    day = 0
    for found in _NOTE.finditer(data):
        raw, stamp = found.groups()
        if raw:
            date, text = _read(raw, stamp)
            day = day_of(date[:10]) if date else day
            yield Note(date, text, raw, start + found.start(1), day)


def read(raw: bytes) -> tuple[str, str]:
    """The date and text of one note's lines."""
    stamp = STAMP.match(raw)
    return _read(raw, stamp[0] if stamp else b"")


def _read(raw: bytes, stamp: bytes) -> tuple[str, str]:
    date = _date(stamp) if stamp else ""
    text = (raw[len(stamp) :] if date else raw).strip(b" \t\r\n").decode("utf-8", "surrogateescape")
    return date, _LINE_BREAK.sub("\n", text) if "\n" in text or "\r" in text else text


def _date(stamp: bytes) -> str:
    """A stamp in our own spelling, or "" if the calendar has no such day."""
    if _OUR_STAMP.fullmatch(stamp):
        date = stamp[:16].decode()  # Nearly every stamp is one that we wrote.
    else:
        year, month, day, hour, minute, half = _FIELDS.findall(stamp)[0]
        date = f"{int(year)}-{int(month):02}-{int(day):02}"
        if hour:
            hours = int(hour)
            if half:
                hours = hours % 12 + (12 if half in b"pP" else 0)
            date += f" {hours:02}:{int(minute):02}"
    return date if day_of(date[:10]) else ""


@functools.lru_cache(maxsize=4096)
def day_of(day: str) -> int:
    """20260105 for "2026-01-05", or 0 if the calendar has no such day."""
    try:
        datetime.date.fromisoformat(day)
    except ValueError:
        return 0
    return int(day.replace("-", ""))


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
    return [n for n, line in lines if line.decode(errors="ignore").encode() != line]


def listed(note: Note, text: str) -> str:
    """A note as replies list it. Further lines are indented, so none can pose as another note."""
    return f"[{note.id}] {note.date or 'undated'}  " + text.replace("\n", "\n  ")


def excerpt(note: Note, most: int) -> str:
    """A listed note cut to about `most` characters, with the call that gives the rest."""
    if len(note.text) + 2 * note.text.count("\n") > most:
        most = max(most // 3, most - 2 * note.text.count("\n", 0, most))  # Indents take room too.
    if (left := len(note.text) - most) <= 0:
        return listed(note, note.text)
    rest = f'({left:,} more characters: read_note(id="{note.id}", offset={most}))'
    return f"{listed(note, note.text[:most])}\n  {rest}"


def line_end(data: bytes, default: bytes = b"\n") -> bytes:
    found = _LINE_END.search(data)
    return found[0] if found else default


def compose(date: str, text: str, eol: bytes) -> bytes:
    """The lines of a new note. Indenting them keeps any text from posing as another note."""
    if len(date) == len("YYYY-MM-DD") and re.match(r"\d\d?:\d\d", text):
        date += "\n"  # On the date's own line, the text would be read as its time.
        return encode(date + "  " + text.replace("\n", "\n  ")).replace(b"\n", eol) + eol
    return encode(f"{date}  {text}" if date else text).replace(b"\n", eol + b"  ") + eol


def rewrite(note: Note, text: str, eol: bytes) -> bytes:
    """The note's lines with another text. The lines that stay keep their bytes, if they can."""
    eol = line_end(note.raw, eol)
    stamp = STAMP.match(note.raw) if note.date else None
    head = stamp[0] if stamp else b""
    old = note.raw[len(head) :].splitlines(keepends=True)
    kept = dict(zip(note.text.split("\n")[1:], old[1:], strict=False))
    first, *rest = text.split("\n")
    lines = [head + encode(first) + (line_end(old[0], eol) if old else eol)]
    for line in rest:
        raw = kept.get(line) or b"  " + encode(line)
        lines.append(raw if raw.endswith((b"\n", b"\r")) else raw + eol)
    for raw in (b"".join(lines), compose(note.date, text, eol)):
        if [(n.date, n.text) for n in parse(raw)] == [(note.date, text)]:
            return raw if note.raw.endswith((b"\n", b"\r")) else raw.rstrip(b"\r\n")
    raise NotebookError("This note has no date, so its text cannot start with one. Reword it.")


def separator(left: bytes, right: bytes, eol: bytes) -> bytes:
    """What must go between two pieces of the file so that their notes do not run together."""
    if not left.removeprefix(BOM) or not right or (left[-1] in b"\r\n" and STAMP.match(right)):
        return b""
    apart = len([*parse(left), *parse(right)])
    fits = (pad for pad in (b"", eol) if len([*parse(left + pad + right)]) == apart)
    return next(fits, eol * 2) or (b"" if left[-1] in b"\r\n" else eol)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_text(what: str, text: str, limit: int = MAX_NOTE) -> None:
    check_length(
        what, text, limit, "Shorten it, or split it." if limit == MAX_NOTE else "Shorten it."
    )
    if readable(text) != text:
        raise NotebookError(f"The {what} is not valid Unicode. Give it as UTF-8.")


def clean_text(text: str) -> str:
    check_text("text", text)
    if not (text := unix_lines(text).strip()):
        raise NotebookError("The text is empty. Give the words to save.")
    return text


def clean_title(title: str) -> str:
    check_text("title", title, MAX_TITLE)
    return " ".join(title.split()).removeprefix("# ")


def titled(title: str, body: str) -> str:
    """The text of a titled note. A body that starts with the title does not get it twice."""
    if name_key(title_of(body)) == name_key(title):
        return body
    return f"# {title}\n{body}".rstrip()
