"""A text or Markdown file that is one titled note, as in a vault, a blog or a Logseq graph."""

import re
from typing import NamedTuple

from ..text.outline import outline
from . import dates, front_matter, logseq
from .files import File
from .items import IN_THE_TRASH, Item, Unreadable, prose_lines, with_tags, with_title

_CREATED = (
    "date created createdat createdon createddate createdtime datecreated creation creationdate"
).split()
_PUBLISHED = "published publishedat publisheddate publishdate pubdate".split()
_DELETED = ("deleted", "trashed")
_WANTED = {"title", *_DELETED, *_CREATED, *_PUBLISHED}

_TEMPLATE = re.compile(r"\{\{|<%")  # a field that a template left unfilled
_HEADER = re.compile(r"(?:# .*\n+)?(?P<lines>(?:\w[\w -]{0,40}: .*\n?){1,30})")
_NOTION_ID = re.compile(r" [0-9a-f]{32}$")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")  # seconds or milliseconds since 1970
_BEFORE_DATE = re.compile(r"(?P<heading>(?:- )?#{1,6} +)?[*_\[]{0,4}")
_ONLY_MARKS = re.compile(r"[\s*_\]:.]*")


class _Journal(NamedTuple):
    text: str
    days: list[str]  # of its dated headings
    doubt: str  # why one of them could not be read


def read(file: File, text: str) -> Item:
    fields = front_matter.fields(text, _WANTED if text.startswith("---") else {*_WANTED, "tags"})
    for name, value in logseq.properties(text).items():
        fields[front_matter.plain_name(name)] = value
    fields = {name: value for name, value in fields.items() if not _TEMPLATE.search(value)}

    if any(fields.get(name, "").lower() == "true" for name in _DELETED):
        raise Unreadable(IN_THE_TRASH)
    header = _header(text)
    if file.suffix != ".txt":
        text = logseq.with_todos(text)
    text, days, doubt = _with_entries(text)
    text = with_title(fields.get("title") or _name(file), text)
    text = with_tags(text, (fields.get("tags") or header.get("tags", "")).split(","))

    date, unread = _own_date(file, fields)
    if not (date or days):
        date, _ = _own_date(file, header)
    item = Item(file.origin, file.location, date, text, doubt=doubt)
    if date:
        return item
    changed = file.changed()
    if days and min(days) <= changed:
        return item._replace(date=min(days))
    return item._replace(date=changed, dated_by_file=True, doubt=doubt or unread)


def _header(text: str) -> dict[str, str]:
    """The `Created: …` lines that Notion puts under a page's title, and Zim above it."""
    block = _HEADER.match(text[:4000].replace("\xa0", " "))
    lines = (line.partition(": ") for line in block["lines"].splitlines()) if block else ()
    return {front_matter.plain_name(name): value.strip() for name, _, value in lines}


def _name(file: File) -> str:
    in_folders = dates.in_path(file.folders, file.stem)
    if in_folders and in_folders.read() and re.fullmatch(r"(?:\d\d-)?\d\d?", file.stem):
        return in_folders.read()  # 2020/08/29.txt
    return _NOTION_ID.sub("", logseq.page_name(file.stem))


def _own_date(file: File, fields: dict[str, str]) -> tuple[str, str]:
    """The date that the fields or else the name give. If none does, what stood in the way."""
    problems = []
    names = [name for name in fields if name in _CREATED]
    names += [name for name in fields if name in _PUBLISHED]
    for name in names:
        value = fields[name]
        if timestamp := _TIMESTAMP.fullmatch(value):
            return dates.from_timestamp(int(timestamp[1])), ""
        spelled = dates.in_field(value)
        if spelled and spelled.read():
            return spelled.read(), ""
        if spelled:
            problems.append(spelled.problem)
        elif value and name in _CREATED:
            problems.append(f"{value[:60]} is not a date")
    spelled = dates.in_path(file.folders, file.stem)
    if spelled and spelled.read():
        return spelled.read(), ""
    if spelled:
        problems.append(spelled.problem)
    return "", problems[0] if problems else ""


def _with_entries(text: str) -> _Journal:
    """Make a journal's days findable: `## May 3, 2026` becomes `## 2026-05-03 May 3, 2026`."""
    headings = _day_headings(text)
    order = dates.order_of(headings.values())
    unread = [spelled for spelled in headings.values() if not spelled.read(order)]
    if any(spelled.read("day first") for spelled in unread):
        return _Journal(text, [], unread[0].problem)
    lines = text.split("\n")
    days = []
    for number, spelled in headings.items():
        day, _, _ = spelled.read(order).partition(" ")
        if not day:
            continue
        days.append(day)
        if len(headings) > 1 and not _is_entry(lines[number]):
            lines[number] = re.sub(r"^(?:- )?(#* *)", rf"\g<1>{day} ", lines[number])
    return _Journal("\n".join(lines), days, unread[0].problem if unread else "")


def _day_headings(text: str) -> dict[int, dates.Spelled]:
    """By line, the dates that start a day of a journal."""
    sure, likely = {}, {}
    for number, line in prose_lines(text):
        before = _BEFORE_DATE.match(line)
        if not before or not dates.YEAR.search(line, 0, 80):
            continue
        rest = line[before.end() :]
        is_heading = before["heading"] or number == 0
        if spelled := dates.at_start(rest):
            if is_heading or _ONLY_MARKS.fullmatch(rest, spelled.end):
                sure[number] = spelled
            elif not _is_entry(line):  # `12/11/2014 - began`
                likely[number] = spelled
        elif is_heading and (spelled := dates.at_end(rest)):  # `## Day 1: January 3, 2017`
            likely[number] = spelled
    is_the_rule = len(likely) >= len(sure) and len(sure) + len(likely) > 1  # and not chance
    return sure | likely if is_the_rule else sure


def _is_entry(line: str) -> bool:
    return bool(outline(f"# title\n{line}").dated)
