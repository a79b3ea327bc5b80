"""What every reader gives, and how it words a note."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...text.markup import tags_in
from ...text.strings import LETTER, fold, readable, unix_lines
from ...text.titles import MAX_TITLE, title_of, titled

IN_THE_TRASH = "in the trash"

_WORD = re.compile(f"[{LETTER}]+(?:/[{LETTER}]+)*")


class Item(NamedTuple):
    """A note as its source has it."""

    origin: str  # where a user finds it: a file, or a place in one
    key: str  # names the same note at the next import, even if its text has changed by then
    date: str
    text: str
    dated_by_file: bool = False  # It had no date, so it got that of the file's last change.
    doubts: tuple[str, ...] = ()  # each date or repeat in it that could not be read
    after: str = ""  # for an undated note, the date that it follows
    from_notebook: bool = False  # read from a notebook or an export of one
    edited: float = 0  # when an app last changed it, in seconds since 1970


class Skipped(NamedTuple):
    origin: str
    reason: str


class Attachment(NamedTuple):
    """A photo, a recording or the like that a note refers to. A text file cannot hold it."""

    stem: str  # its file's name, without the ending


class Unreadable(Exception):
    """Why a file gives no notes, worded to follow its name: "not text"."""


Content = Item | Skipped | Attachment


def tidy(text: str | None) -> str:
    """Text from another app, as a note can hold it."""
    return unix_lines(readable(text or "")).strip()


def with_title(name: str, body: str) -> str:
    """The text of a titled note. A title that is too long is cut, and repeated whole under it."""
    title = " ".join(readable(name).split()) or "Untitled"
    if len(title) > MAX_TITLE:
        return titled(title[:MAX_TITLE].strip(), f"{title}\n{body}")
    return titled(title, body)


def with_tags(text: str, labels: Iterable[str]) -> str:
    """The text with a line of the tags that it lacks. The label "To read" becomes #To-read."""
    tags: dict[str, str] = {}
    for tag in filter(None, ("-".join(_WORD.findall(label)) for label in labels)):
        tag = tag if tags_in(f"#{tag}") else f"_{tag}"  # It would be read as a number or a colour.
        tags.setdefault(fold(tag), f"#{tag}")
    present = tags_in(text) if tags else set()
    if not (line := " ".join(tag for name, tag in tags.items() if name not in present)):
        return text
    if not title_of(text):
        return f"{text}\n{line}"
    # Under the title, so that a list still ends in its last item.
    heading, _, body = text.partition("\n")
    return f"{heading}\n{line}\n{body}".rstrip()
