"""Cuts notes into passages, which are what the index holds and what a search ranks."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..text.note import Note
from ..text.outline import Entry, entries, plans_of
from ..text.strings import encode, readable
from ..text.titles import MAX_TITLE
from .words import without_punctuation, words_of

LENGTH = 600  # characters; within what the recommended model reads at once
# Only words and sentences: no title, tag, date or accent, and nothing joined
_PLAIN = re.compile(r"(?:[a-zA-Z ,;!?\n]++|\.(?!\S))*+")
_BREAK = re.compile(r".*(?:\n|[.!?] |[。！？])|.*[\s，、；：]", re.DOTALL)


class Passage(NamedTuple):
    """An entry, or a part of a long one."""

    position: int  # of its note
    day: int  # 20260105, or 0
    time: str  # "09:30", or "". A titled note is added to, so its time says nothing of a passage.
    start: int  # in the note's text
    text: str
    title: str  # of its note, which counts as part of every passage
    words: str  # and marks, with spaces between
    serial: int = 0  # counts up as passages join the index

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def iso_day(self) -> str:
        digits = str(self.day)
        return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}" if self.day else ""

    @property
    def recency(self) -> tuple[int, int]:
        return self.day, self.serial

    def is_newer_than(self, other: "Passage") -> bool:
        """Within a day, the order of indexing is the last resort, since any edit upsets it."""
        is_known = self.position == other.position or (self.time and other.time)
        if self.day == other.day and is_known:
            own, others = ((each.time, each.position, each.start) for each in (self, other))
            return own > others
        return self.recency > other.recency

    @property
    def without_marks(self) -> str:
        return self.words.partition(f" {MARK}")[0]

    @property
    def titled_text(self) -> str:
        return _titled(self.title, self.start, self.text)


# A passage's id among the postings is its day, and then these bits for its serial.
SERIAL_BITS = 32
POSTING = f"day << {SERIAL_BITS} | serial"  # in SQL
SERIAL = (1 << SERIAL_BITS) - 1


def posting(day: int, serial: int) -> int:
    return day << SERIAL_BITS | serial


def day_of(posting: int) -> int:
    return posting >> SERIAL_BITS


@functools.lru_cache(maxsize=1024)
def day_number(day: str) -> int:
    """20260105 for "2026-01-05", or 0 for no day."""
    return int(day.replace("-", "") or 0)


def spans(text: str, entries: Iterable[Entry]) -> list[Entry]:
    """The entries in pieces that end with a line or a sentence, or failing that a word."""
    pieces = []
    for day, start, end in entries:
        while end - start > LENGTH:
            found = _BREAK.match(text, start + LENGTH // 2, start + LENGTH)
            stop = found.end() if found else start + LENGTH
            pieces.append(Entry(day, start, stop))
            start = stop
        pieces.append(Entry(day, start, end))
    return pieces


def passages_of(note: Note) -> list[Passage]:
    """Of a note that is indexed whole."""
    if len(note.text) <= LENGTH and _PLAIN.fullmatch(note.text):  # What follows, in less time
        words = f"{without_punctuation(note.text.lower())} {WRITTEN_IN}{note.day[5:7]}"
        day, time = day_number(note.day), note.date[11:]
        return [Passage(note.position, day, time, 0, note.text, "", words)]
    title, marks = note.title[:MAX_TITLE], tag_marks(note.tags)
    pieces = spans(note.text, entries(note) if title else [Entry(note.day, 0, len(note.text))])
    if len(pieces) > 1:
        marks += " " + note_mark(note.position)
    return [passage(note, span, title, marks) for span in pieces]


def passage(note: Note, span: Entry, title: str, marks: str) -> Passage:
    """`marks` are those of the note. The passage adds its own."""
    day, start, end = span
    text, title = readable(note.text[start:end]), readable(title)
    titled = _titled(title, start, text)
    for named in plans_of(titled):
        month, day_of_month = int(named.first[5:7]), int(named.first[8:])
        marks += f" {named_mark(month)} {named_mark(month, day_of_month)}"
    words = f"{words_of(titled)} {marks} {WRITTEN_IN}{day[5:7]}"
    time = "" if title else note.date[11:]
    return Passage(note.position, day_number(day), time, start, text, title, words)


def _titled(title: str, start: int, text: str) -> str:
    return f"# {title}\n{text}" if start and title else text


# Marks are words of our own, which let the index filter as quickly as it searches. No word of a
# note has the underscore that they begin with.
MARK = "_"
WRITTEN_IN = "_in"  # and the month, as in `_in03`
NAMES = "_names"


def named_mark(month: int, day: int = 0) -> str:
    """On what names this day, or any day of this month, in any year."""
    return f"{NAMES}{month:02}{day:02}"


def note_mark(position: int) -> str:
    """On the passages of a note that has more than one."""
    return f"_note{position}"


def tag_mark(tag: str) -> str:
    return f"_tag{encode(tag).hex()}_"


def tag_marks(tags: set[str]) -> str:
    return " ".join(map(_with_parents, tags))


@functools.lru_cache(maxsize=1024)
def _with_parents(tag: str) -> str:
    """`home/kitchen` is also marked as `home`."""
    parents = [tag[: slash.start()] for slash in re.finditer("/", tag)]
    return " ".join(map(tag_mark, [*parents, tag]))
