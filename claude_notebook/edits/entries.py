"""Adds an entry to a log: whole, under its date, and in the log's own style."""

import re

from ..text.dates import as_a_moment
from ..text.note import Note
from ..text.outline import ENTRY, ITEM, Line, are_newest_first, as_a_body, outline
from .lists import is_list


def with_entry(note: Note, text: str, when: str, is_newest: bool = False) -> str:
    """In its place by date. One that `is_newest` also follows any that lie ahead.

    A text that starts with a date keeps that. List items share one line for their day.
    """
    log, new = outline(note.text), as_a_body(text)
    first, when = new[0], when[:10] if is_list(new) else when
    # A date under a heading, or in a table, is within some other text, which must stay whole.
    entries = [entry for entry in log.dated if not (entry.parent or entry.is_row)]
    moment = as_a_moment(first.date or ("9999-12-31" if is_newest else when))
    if are_newest_first(entries):
        above = [n for n in entries if n.date > moment or (first.is_listed and n.date == when)]
    else:
        above = [entry for entry in entries if entry.date <= moment]
    previous = above[-1] if above else log.lines[0]
    if not (first.date or (first.is_listed and (previous.date[:10] or note.day) == when)):
        text = _dated(first, text, when, entries[-1] if entries else None)
    below = next((n.number for n in entries if n.number > previous.number), len(log.lines))
    return log.with_text_above(below, text)


def _dated(first: Line, text: str, when: str, last_entry: Line | None) -> str:
    """With the heading marks or the bullet that the log's last entry has."""
    if last_entry and ENTRY < last_entry.rank < ITEM:
        return f"{'#' * last_entry.rank} {when}\n{text}"
    is_plain = first.words == first.text.rstrip() and not first.is_row
    if not is_plain or re.match(r"\d\d?:\d\d", text):  # That would be read as the entry's time.
        return f"{when}\n{text}"
    return f"{last_entry.bullet if last_entry else ''}{when}  {text}"
