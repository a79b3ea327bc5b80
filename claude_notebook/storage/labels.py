"""What a note, and each of its todos and plans, can be looked up by in the snapshot."""

import functools
import re
from typing import NamedTuple

from ..edits.done_log import is_done_log
from ..text.markup import front_matter, tags_in
from ..text.note import Note
from ..text.outline import DONE, DROPPED, LONG, TITLE, Line, Outline, outline
from ..text.titles import links_in, title_key

# The kinds of label, and the value that each has
TITLED = "title"  # the title's key
TAG = "tag"
LINK = "link"  # the key of a title that the note links to
ENTRY = "entry"  # a day on which a log has an entry
UNCLEAR = "unclear"  # a day that a date such as 05/01/2027 could be
YEARLESS = "yearless"  # a month and day, as "01-23", that a date with no year could be
DONE_ON = "done on"  # a day that a done todo has after `✅`
NEVER = "never"  # when a todo with no day is due; it sorts after every day


class LineRow(NamedTuple):
    position: int  # of its note
    number: int
    state: str  # "" if it is no todo
    due: str
    first: str  # the first and the last day on which it may be on the agenda, or ""
    last: str
    words: str  # of an item, folded
    tags: str  # all that count for it, each between a space and a slash


class Labels(NamedTuple):
    of_the_note: set[tuple[str, str, int]]  # kind, value and position
    lines: set[LineRow]
    is_log: bool = False


_NONE = Labels(set(), set())
_MAY_HAVE_A_LABEL = re.compile(r"[#＃\[\d*+•]|---|- ")  # Most notes have none.
_MAY_HAVE_AN_ITEM_OR_A_DAY = re.compile(r"[\[\d]|^[ \t\xa0>]*[-*+•]", re.MULTILINE)


def labels_of(note: Note) -> Labels:
    if not _MAY_HAVE_A_LABEL.search(note.text):
        return _NONE
    if len(note.text) > LONG:  # The labels that one write gives it, the next one replaces.
        return _remembered(Note("", note.text, day=note.day, position=note.position))
    return _labels_of(note)


def _labels_of(note: Note) -> Labels:
    tags = note.tags
    found = [(TAG, tag) for tag in tags] + [(LINK, key) for key in links_in(note.text)]
    rows: set[LineRow] = set()
    is_log = False
    if note.title:
        found.append((TITLED, title_key(note.title)))
    if _MAY_HAVE_AN_ITEM_OR_A_DAY.search(note.text):
        parsed = outline(note.text)
        lines = parsed.marked
        if is_done_log(note):  # What was done is on no agenda, whatever days it names.
            lines = [line for line in lines if line.is_todo or not line.date]
        rows = _rows(parsed, lines, note.position, has_tags=bool(tags))
        is_log = bool(parsed.dated)
        found += [(ENTRY, day) for day in parsed.days]
        if is_log and parsed.introduction:
            found.append((ENTRY, note.day))
        found += [(DONE_ON, todo.done_on) for todo in parsed.todos if todo.done_on]
        for unread in (unread for line in lines for unread in line.unread):
            found += [(UNCLEAR, day) for day in unread.days]
            found += [(YEARLESS, day) for day in unread.days_of_any_year]
    return Labels({(kind, value, note.position) for kind, value in found}, rows, is_log)


_remembered = functools.lru_cache(maxsize=4)(_labels_of)


def _rows(note: Outline, lines: list[Line], position: int, has_tags: bool) -> set[LineRow]:
    general = _general_tags(note) if has_tags else set()
    rows = set()
    for line in lines:
        if line.state == DROPPED or not (line.is_item or line.plans):
            continue
        first = last = tags = ""
        if line.plans and line.state != DONE:
            first = min([plan.first for plan in line.plans])
            last = max([plan.final_day for plan in line.plans])
        if has_tags:
            tags = "".join(f" {tag}/" for tag in sorted(general | _own_tags(note, line)))
        due = line.due.last if line.due else NEVER
        rows.add(LineRow(position, line.number, line.state, due, first, last, line.folded, tags))
    return rows


def tags_of(note: Outline, line: Line) -> set[str]:
    return _general_tags(note) | _own_tags(note, line)


def _general_tags(note: Outline) -> set[str]:
    """Those of its title, front matter and plain text. One in an item or a plan is not for all."""
    plain = [
        line.text
        for line in note.content
        if not (line.is_listed or line.is_heading or line.is_code or line.plans or line.date)
    ]
    front = front_matter(note.text)
    return tags_in("\n".join(plain)) | tags_in(front[0] if front else "")


def _own_tags(note: Outline, line: Line) -> set[str]:
    """Its own and its place's or, if there are none, those of the line that begins its note."""
    own = tags_in(" ".join(each.words for each in [*line.place, line]))
    first = note.lines[0]
    return own | tags_in(first.text) if first.rank == TITLE or not (own or first.is_listed) else own
