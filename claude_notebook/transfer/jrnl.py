"""A jrnl file. An entry starts with its date and runs on, unindented, until the next one."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from . import dates
from .files import File
from .items import Item, Unreadable, with_tags

_TAG = re.compile(r"(?<!\S)@(\w[-/\w]*)")
_BRACKETS = re.compile(r"\[([^\[\]]{8,60})\](?:\s+|$)")
_NUMBERS = re.compile(r"\[\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? \d\d?:\d\d[^\]]{0,12}\]")
_ADVICE = "Write such dates year first, or add an entry from after the 12th of a month"


class _Start(NamedTuple):
    line: int
    date: dates.Spelled
    words: str  # the rest of that line


def has_brackets(text: str) -> bool:
    """Whether the first date is written as jrnl has done since version 2."""
    lines = text.split("\n", 5)[:5]
    bracketed = _bracketed(lines)
    bare = _bare(lines)
    if bracketed and bare:
        return bracketed[0].line < bare[0].line
    return bool(bracketed or _NUMBERS.match(text))


def is_version_1(text: str) -> bool:
    """Whether it starts with a date and time, and those, not dates alone, divide it."""
    lines = text.split("\n")
    starts = _bare(lines)
    if not starts or starts[0].line > 0:
        return False
    spaced = all(not lines[start.line - 1].strip() for start in starts[1:])
    return spaced or len(starts) == sum(1 for line in lines if dates.at_start(line))


def read(file: File, text: str) -> Iterator[Item]:
    lines = text.split("\n")
    starts = _bracketed(lines) if has_brackets(text) else _bare(lines)
    if not starts:
        raise Unreadable("a journal whose dates cannot be read. Write them as 2013-06-09 15:39")
    order = dates.order_of(start.date for start in starts)

    if preface := "\n".join(lines[: starts[0].line]).strip():
        yield Item(f"{file.origin}, undated", f"{file.location} undated", "", preface)
    ends = [start.line for start in starts[1:]] + [len(lines)]
    for start, end in zip(starts, ends, strict=True):
        date = start.date.read(order)
        if not date:
            raise Unreadable(f"in line {start.line + 1}, {start.date.problem}. {_ADVICE}")
        body = textwrap.dedent("\n".join(lines[start.line + 1 : end]))
        entry = f"{start.words}\n{body}".strip()
        entry = with_tags(entry, _TAG.findall(entry))
        yield Item(f"{file.origin}, {date}", f"{file.location} {date}", date, entry)


def _bracketed(lines: list[str]) -> list[_Start]:
    starts = []
    for number, line in enumerate(lines):
        if found := _BRACKETS.match(line):
            date = dates.at_start(found[1])
            if date and date.end == len(found[1]):
                starts.append(_Start(number, date, line[found.end() :]))
    return starts


def _bare(lines: list[str]) -> list[_Start]:
    starts = []
    for number, line in enumerate(lines):
        date = dates.at_start(line)
        if date and date.has_time:
            starts.append(_Start(number, date, line[date.end :].lstrip(":, \t\xa0")))
    return starts
