"""Cuts notes into passages, which are what the index holds and what a search ranks."""

import bisect
import functools
import itertools
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..text.note import Note
from ..text.outline import dated_lines, plans_of
from ..text.strings import encode, readable
from ..text.titles import MAX_TITLE
from .words import words_of

LENGTH = 600  # characters; within what the recommended model reads at once
_BREAK = re.compile(r".*(?:\n|[.!?] |[。！？])|.*[\s，、；：]", re.DOTALL)

# Marks are words of our own, which let the index filter as quickly as it searches. No word of a
# note has the underscore that they begin with.
MARK = "_"
LASTS = "_lasts"  # on a passage that names a span of days, or a repeat
CHANGED = "_changed"  # on one whose note may have changed since its date


class Passage(NamedTuple):
    """An entry, or a part of a long one."""

    position: int  # of its note
    date: str  # "2026-01-05 09:30", "2026-01-05" or ""
    start: int  # in the note's text
    text: str
    title: str  # of its note, which counts as part of every passage
    words: str = ""  # and then marks, with spaces between
    serial: int = 0  # counts up as passages join the index
    changed: str = ""  # when its note last did

    @property
    def day(self) -> str:
        return self.date[:10]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def recency(self) -> tuple[str, int, int]:
        return max(self.date, self.changed), self.position, self.start

    @property
    def without_marks(self) -> str:
        return self.words.partition(f" {MARK}")[0]

    @property
    def titled_text(self) -> str:
        return f"# {self.title}\n{self.text}" if self.start and self.title else self.text


def passages_of(note: Note, since: int = 0) -> Iterator[Passage]:
    """With no words yet, from the entry that starts at `since`.

    Each ends with a line or a sentence, or failing that a word.
    """
    title, dated = readable(note.title[:MAX_TITLE]), dated_lines(note)
    first = bisect.bisect_left(dated, since, key=lambda line: line.start)
    entries = [] if since else [(note.date or note.day, 0)]
    entries += [(line.date, line.start) for line in dated[first:]]
    ends = [start - 1 for _, start in entries[1:]] + [len(note.text)]
    for (when, start), end in zip(entries, ends, strict=True):
        while start < end:
            stop = min(start + LENGTH, end)
            if stop < end and (found := _BREAK.match(note.text, start + LENGTH // 2, stop)):
                stop = found.end()
            yield Passage(note.position, when, start, readable(note.text[start:stop]), title)
            start = stop


def words_and_marks(passage: Passage, note_marks: list[str]) -> str:
    marks = [*note_marks, *day_marks(passage.day)]
    for plan in plans_of(passage.titled_text):
        marks += day_marks(plan.first)
        if plan.final_day != plan.first:
            marks.append(LASTS)
    return " ".join([words_of(passage.titled_text), *marks])


def marks_from(passage: Passage, day: date) -> Iterator[str]:
    """Of each span or repeat that it names, the marks of its first day from this one on."""
    for plan in plans_of(passage.titled_text):
        for first, _ in itertools.islice(plan.spans_from(day), 1):
            yield from day_marks(max(first, str(day)))


def time_mark(year: int, month: int, day: int = 0) -> str:
    """On what was written then, or names such a day. A year or a day of 0 stands for any."""
    return f"_{year}_{month}_{day}"


@functools.lru_cache(maxsize=1024)
def day_marks(iso_day: str) -> list[str]:
    year, month, day = map(int, (iso_day or "0-0-0").split("-"))
    return [time_mark(y, month, d) for y in (year, 0) for d in (day, 0)]


def note_mark(position: int) -> str:
    """On the passages of a note that has more than one."""
    return f"_note{position}"


def tag_mark(tag: str) -> str:
    return f"_tag{encode(tag).hex()}_"


def tag_marks(note: Note) -> list[str]:
    """`home/kitchen` is also marked as `home`."""
    return [tag_mark(tag[: end.start()]) for tag in note.tags for end in re.finditer("/|$", tag)]
