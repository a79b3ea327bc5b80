"""Adds text to a titled note: as items to a list, and as a dated entry to any other."""

import itertools
import re
from typing import NamedTuple

from .dates import real_day
from .diff import line_hunks
from .entries import ENTRY_LINE, dated_entries, entries
from .markup import Item, item, prose
from .note import Note
from .strings import fold, line_at, line_start
from .titles import body_of
from .todos import todos_in

_ENOUGH_LINES = 200  # to tell a list by


class Appended(NamedTuple):
    text: str  # of the whole note
    already_open: list[str]  # the todos that were left out, since the note has them
    is_list: bool


def append(note: Note, addition: str, when: str, is_back_dated: bool) -> Appended:
    """`when` is the day on which it happened, perhaps with a time.

    Bullets that are given a date of their own are a log, such as one of daily reports.
    """
    style = _list_style(note.text)
    if is_back_dated and style and not style.box:
        style = None
    if style:
        addition = _as_items(addition, style)
    addition, already_open = _without_open_todos(addition, note.text)
    if not addition.strip():
        return Appended(note.text, already_open, bool(style))
    is_empty = not body_of(note.text).strip()
    starts_a_list = is_empty and item(addition).is_listed and not is_back_dated
    if style or starts_a_list:
        return Appended(f"{note.text}\n{addition}", already_open, True)
    return Appended(_with_entry(note, addition, when), already_open, False)


def _list_style(text: str) -> Item | None:
    """If the note is a list, its last item that is not nested."""
    dated = dated_entries(text)
    if not all(item(line_at(text, entry.start)).bullet for entry in dated[:50]):
        return None
    last_lines = body_of(prose(text)).rsplit("\n", _ENOUGH_LINES)[-_ENOUGH_LINES:]
    lines = [item(line) for line in last_lines if line.strip(" -")]
    listed = [line for line in lines if line.is_listed]
    if not listed:
        return None
    # A list may have a few items that begin with a date; a log has mostly those.
    outermost = [line for line in listed if not line.indent]
    if dated and 2 * len(dated) >= len(outermost):
        return None
    # Headings, and the indented further lines of an item, do not make a list prose.
    others = [line for line in lines if not (line.is_listed or line.indent or line.words[0] == "#")]
    if len(others) > len(listed) or lines[-1] in others:
        return None
    return min(reversed(listed), key=lambda line: len(line.indent))


def _as_items(addition: str, style: Item) -> str:
    """Plain lines become items. Those that are items, headings, indented or code stay as given."""
    number = re.match(r"\d+", style.bullet)
    numbers = itertools.count(int(number[0]) + 1 if number else 0)
    code = prose(addition)
    lines, offset = [], 0
    for line in addition.split("\n"):
        parts = item(line)
        is_code = not code[offset : offset + len(line)].strip()
        offset += len(line) + 1
        is_heading = re.match(r"#+ |---", line)
        if is_code or is_heading or parts.indent or parts.box or (parts.bullet and not style.box):
            lines.append(line)
        else:
            bullet = re.sub(r"\d+", str(next(numbers)), style.bullet)
            lines.append(style.indent + bullet + ("[ ] " if style.box else "") + parts.words)
    return "\n".join(lines)


def _without_open_todos(addition: str, text: str) -> tuple[str, list[str]]:
    new_todos = [todo for todo in todos_in(addition) if not todo.done]
    if not new_todos:
        return addition.rstrip(), []
    still_open = {fold(todo.words) for todo in todos_in(text) if not todo.done}
    # One with lines nested under it stays, or they would end up under another.
    doubles = [
        todo
        for todo in new_todos
        if fold(todo.words) in still_open and not _has_nested_lines(addition, todo.end)
    ]
    pieces, copied = [], 0
    for todo in doubles:
        pieces.append(addition[copied : line_start(addition, todo.end)])
        copied = todo.end + 1
    return ("".join(pieces) + addition[copied:]).rstrip(), [todo.words for todo in doubles]


def _has_nested_lines(text: str, line_end: int) -> bool:
    own, following = item(line_at(text, line_end)), item(text[line_end + 1 : line_end + 80])
    return len(following.indent) > len(own.indent)


def _with_entry(note: Note, addition: str, when: str) -> str:
    """In its place by date, with its day in front unless the entry above is of that day."""
    own_date = ENTRY_LINE.match(addition)
    own_day = real_day(own_date["day"]) if own_date else ""
    day = own_day or when[:10]
    first, *dated = entries(note)
    if len(dated) > 1 and dated[0].day > dated[-1].day:  # This log is kept newest first.
        above = next((entry for entry in reversed(dated) if entry.day >= day), first)
    else:
        above = next((entry for entry in reversed(dated) if entry.day <= day), first)
    if not own_day and (above.day != day or when != day):
        last = ENTRY_LINE.match(note.text, dated[-1].start) if dated else None
        addition = _dated(addition, when, last["marks"] if last else "")
    end = len(note.text[: above.end].rstrip())
    return f"{note.text[:end]}\n{addition}{note.text[end:]}"


def with_days_kept(before: str, after: str) -> str:
    """Where the line that starts an entry was removed, any further lines of it keep their day."""
    if not dated_entries(before):
        return after
    old, lines, copied = before.split("\n"), [], 0
    for start, end, new in line_hunks(old, after.split("\n")):
        lines += old[copied:start] + new
        copied = end
        removed_dates = [found for line in old[start:end] if (found := ENTRY_LINE.match(line))]
        following = old[end] if end < len(old) else ""
        if new or not removed_dates or not following.strip() or ENTRY_LINE.match(following):
            continue
        date = removed_dates[-1]
        only_the_date_went = end - start == 1 and date[0] == old[start].rstrip()
        if not only_the_date_went:
            old[end] = _dated(following, date["day"], date["marks"])
    return "\n".join(lines + old[copied:])


def _dated(addition: str, when: str, marks: str) -> str:
    """With the bullet or heading marks that the log's other entries have."""
    needs_its_own_line = item(addition).words != addition or re.match(r"#+ |```|~~~|\|", addition)
    if needs_its_own_line or marks.startswith("#"):
        return f"{marks}{when}\n{addition}"
    return f"{marks}{when}  {addition}"
