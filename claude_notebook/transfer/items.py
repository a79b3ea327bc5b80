"""What every reader gives, and how it words a note."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..text.markup import prose, tags_in
from ..text.strings import LETTER, fold, readable, unix_lines
from ..text.titles import MAX_TITLE, title_of, titled

_WORD = re.compile(f"[{LETTER}]+(?:/[{LETTER}]+)*")


class Item(NamedTuple):
    """A note as its source has it."""

    origin: str  # where a user finds it: a file, or a place in one
    key: str  # names the same note at the next import, even if its text has changed by then
    date: str
    text: str
    dated_by_file: bool = False  # It had no date, so it got that of the file's last change.
    doubt: str = ""  # a date in it that could not be read, and why
    after: str = ""  # for an undated note, the date that it follows
    from_notebook: bool = False  # read from a notebook or an export of one
    edited: float = 0  # when an app last changed it, in seconds since 1970

    @property
    def place(self) -> str:
        """The date by which it goes into the notebook."""
        return self.date or self.after


class Skipped(NamedTuple):
    origin: str
    reason: str


class Attachment(NamedTuple):
    """A photo, a recording or the like that a note refers to. A text file cannot hold it."""

    stem: str  # its file's name, without the ending


class Unreadable(Exception):
    """Why a file gives no notes, worded to follow its name: "not text"."""


Found = Item | Skipped | Attachment

IN_THE_TRASH = "in the trash"


def tidy(text: str) -> str:
    """Text from another app, as a note can hold it."""
    return unix_lines(readable(text)).strip()


def with_title(name: str, body: str) -> str:
    """The text of a titled note. A title that is too long is cut, and repeated whole under it."""
    title = " ".join(readable(name).split()) or "Untitled"
    if len(title) > MAX_TITLE:
        return titled(title[:MAX_TITLE].strip(), f"{title}\n{body}")
    return titled(title, body)


def with_tags(text: str, labels: Iterable[str]) -> str:
    """The text with a line of the tags that it lacks. The label "To read" becomes #To-read."""
    present = set(tags_in(text))
    tags = []
    for label in labels:
        tag = "-".join(_WORD.findall(label))
        if tag and not tags_in(f"#{tag}"):
            tag = f"_{tag}"  # It would be read as a number or a colour.
        if tag and fold(tag) not in present:
            present.add(fold(tag))
            tags.append(f"#{tag}")
    if not tags:
        return text
    line = " ".join(tags)
    if not title_of(text):
        return f"{text}\n{line}"
    # Under the title, so that a list still ends in its last item.
    heading, _, body = text.partition("\n")
    return f"{heading}\n{line}\n{body}".rstrip()


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank, code nor front matter, each with its index."""
    shown = prose(text)
    start = 0
    for index, line in enumerate(text.split("\n")):
        if shown[start : start + len(line)].strip():
            yield index, line
        start += len(line) + 1


def todo(words: str, done: bool) -> str:
    return f"- [x] {words}" if done else f"- [ ] {words}"


def every(count: str, unit: str) -> str:
    """A repeat in our words: "2" and "w" give "every 2 weeks"."""
    name = {"d": "day", "b": "weekday", "w": "week", "m": "month", "y": "year"}[unit]
    return f"every {name}" if count == "1" else f"every {count} {name}s"
