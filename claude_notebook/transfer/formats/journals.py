"""Journals: a jrnl file, whose entries become notes, and a page with a heading for each day."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from ...text.dates import YEAR
from ...text.markup import prose
from ...text.outline import as_a_body
from . import times
from .items import Item, Unreadable, with_tags
from .source_files import SourceFile
from .times import SourceDate

_TAG = re.compile(r"(?<!\S)@(\w[-/\w]*)")
_NUMBERS = re.compile(r"\[\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? \d\d?:\d\d[^\]]{0,12}\]")
_ADVICE = "Write such dates year first, or add an entry from after the 12th of a month"
_BEFORE_DATE = re.compile(r"(?P<heading>(?:- )?#{1,6} +)?[*_\[]{0,4}(?P<rest>.*)")


def is_jrnl(file: SourceFile, text: str, alone: bool) -> bool:
    if file.suffix == ".journal":
        return True
    if has_brackets(text):
        return alone or text.startswith("[")
    # jrnl keeps a journal in journal.txt, or in a file for each day, such as 2020/08/29.txt.
    if not (alone or file.stem.lower() == "journal" or times.in_path(file.folders, file.stem)):
        return False
    # Version 1 had no brackets. Its entries have a time, where a notebook's notes may not.
    lines = text.split("\n")
    starts = _starts(lines, bracketed=False)
    is_spaced = all(not lines[number - 1].strip() for number in starts if number)
    return 0 in starts and (is_spaced or len(starts) == sum(map(bool, map(times.at_start, lines))))


def has_brackets(text: str) -> bool:
    """Whether the first date is written as jrnl has done since version 2."""
    lines = text.split("\n", 5)[:5]
    bracketed, bare = (min(_starts(lines, bracketed), default=5) for bracketed in (True, False))
    return bracketed < bare or bool(_NUMBERS.match(text))


def _starts(lines: list[str], bracketed: bool) -> dict[int, SourceDate]:
    """By line, the dates that begin an entry."""
    starts = {}
    for number, line in enumerate(lines):
        date = times.at_start(line[1:] if bracketed else line)
        if date and (f"{line} ".startswith(f"[{date.typed}] ") if bracketed else date.time):
            starts[number] = date
    return starts


def jrnl(file: SourceFile, text: str) -> Iterator[Item]:
    """An entry runs on, unindented, until the next one."""
    lines = text.split("\n")
    if not (starts := _starts(lines, has_brackets(text))):
        raise Unreadable("a journal whose dates cannot be read. Write them as 2013-06-09 15:39")
    numbers = [*starts, len(lines)]
    if preface := "\n".join(lines[: numbers[0]]).strip():
        yield Item(f"{file.origin}, undated", f"{file.location} undated", "", preface)
    for start, end, written in zip(
        starts, numbers[1:], times.settled(starts).values(), strict=True
    ):
        if not (date := written.read()):
            raise Unreadable(f"in line {start + 1}, {written.problem}. {_ADVICE}")
        words = lines[start].partition(written.typed)[2].lstrip("]:, \t\xa0")
        body = textwrap.dedent("\n".join(lines[start + 1 : end]))
        # Claude's memory has `[2026-03-01] - text`. That dash is no bullet, unless a list goes on.
        if not (written.time or body.lstrip().startswith("- ")):
            words = words.removeprefix("- ")
        entry = f"{words}\n{body}".strip()
        entry = with_tags(entry, _TAG.findall(entry))
        yield Item(f"{file.origin}, {date}", f"{file.location} {date}", date, entry)


class Diary(NamedTuple):
    text: str
    first_day: str  # "" if it has none
    doubts: list[str]


def as_diary(text: str) -> Diary:
    """A day's heading that the outline does not read as an entry gets its date in front."""
    lines, dates = text.split("\n"), times.settled(_day_headings(text))
    days = {number: date.read()[:10] for number, date in dates.items() if date.read()}
    for number, day in days.items():
        if len(days) > 1 and not as_a_body(lines[number])[0].date:
            lines[number] = re.sub(r"^(?:- )?(#* *)", rf"\g<1>{day} ", lines[number])
    doubts = [date.problem for number, date in dates.items() if number not in days]
    return Diary("\n".join(lines), min(days.values(), default=""), doubts[:1])


def _day_headings(text: str) -> dict[int, SourceDate]:
    """By line. Only a date that is a heading counts by itself; any other kind takes two."""
    headings, starts, ends = {}, {}, {}
    for number, line in enumerate(prose(text).split("\n")):
        if not (YEAR.search(line, 0, 80) and (parts := _BEFORE_DATE.match(line))):
            continue
        rest, is_heading = parts["rest"].rstrip(" *_]):."), parts["heading"] or number == 0
        if date := times.at_start(parts["rest"]):
            starts[number] = date  # 12/11/2014 - began
            if is_heading or len(rest) <= len(date.typed):
                headings[number] = date
        elif is_heading and (date := times.anywhere(rest)) and rest.endswith(date.typed):
            ends[number] = date  # ## Day 1: January 3, 2017
    found = starts if len(headings) > 1 else starts | ends
    return found if len(found) > 1 else headings
