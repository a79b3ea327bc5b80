"""Small rules about text that every layer shares."""

import hashlib
import re
import unicodedata
from typing import Literal

from ..errors import NotebookError

# `\w` leaves out the accents and vowel signs that many scripts write as separate marks.
LETTER = r"\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u0eb1-\u0ecd\u102b-\u103e"
# Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean with its attached particles
UNSPACED = r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_ACCENT = re.compile("[\u0300-\u036f]")


def encode(text: str) -> bytes:
    """Bytes that were not UTF-8 go back as they came."""
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def readable(text: str) -> str:
    """The text with U+FFFD for each byte that was not UTF-8."""
    try:
        text.encode()  # Far quicker than looking for them.
    except UnicodeEncodeError:
        return re.sub("[\ud800-\udfff]", "\ufffd", text)
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_start(text: str, offset: int) -> int:
    """Where the line that holds this character begins."""
    return text.rfind("\n", 0, offset) + 1


def line_at(text: str, offset: int) -> str:
    """The line that holds this character."""
    end = text.find("\n", offset)
    return text[line_start(text, offset) : end if end >= 0 else len(text)]


def trim(text: str) -> str:
    """The text without the blank space around it. Its first line keeps its indentation."""
    blank = text[: len(text) - len(text.lstrip())]
    indentation = blank[len(blank.rstrip(" \t")) :]
    return (indentation + text[len(blank) :]).rstrip()


def normalize(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, whose time grows with the square of a run of accents."""
    if unicodedata.is_normalized(form, text):
        return text
    if len(text) <= 100:
        return unicodedata.normalize(form, text)
    pieces = re.split(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){30})", text)
    return "".join(unicodedata.normalize(form, piece) for piece in pieces)


def fold(text: str) -> str:
    """The text without regard to case, spacing or Unicode form."""
    if not text.isascii():
        text = normalize("NFKC", readable(text).casefold())
    return " ".join(text.casefold().split())


def without_accents(text: str) -> str:
    """Other scripts' marks stay, since those make other letters."""
    if text.isascii():
        return text
    return normalize("NFC", _ACCENT.sub("", normalize("NFD", text)))


def accents_in(text: str) -> list[str]:
    return _ACCENT.findall(normalize("NFD", text))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def quoted(text: str, limit: int = 60) -> str:
    """A user's words for use in a sentence of ours. They cannot close the quote or spell a call."""
    words = shorten(" ".join(readable(text[: 4 * limit]).split()), limit)
    if re.search(r"\(\w+=|change[ =]\d", words):
        words = words.translate(str.maketrans("()=", "[] "))
    return '"' + words.replace('"', "'") + '"'


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def check_text(what: str, text: str, limit: int, advice: str = "Shorten it.") -> None:
    check_length(what, text, limit, advice)
    if readable(text) != text:
        raise NotebookError(f"The {what} is not valid Unicode. Give it as UTF-8.")


def check_length(what: str, text: str, limit: int, advice: str) -> None:
    if len(text) > limit:
        raise NotebookError(
            f"The {what} has {len(text):,} characters; the limit is {limit:,}. {advice}"
        )


def digest(text: str) -> bytes:
    """Stands for a text where that need only be recognised."""
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
