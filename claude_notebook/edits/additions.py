"""Adds text to a titled note, by the few rules that add_note's description states."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import timedelta
from typing import NamedTuple

from ..text.dates import as_a_moment
from ..text.note import Note
from ..text.outline import DONE, ENTRY, ITEM, OPEN, TITLE, Line, Outline, as_a_body, outline
from ..text.strings import fold
from ..text.titles import same_title, title_key
from .days import moved_by
from .places import as_text, match, pair_up, put_in, unpaired


class Addition(NamedTuple):
    text: str  # of the whole note
    is_dated: bool = False
    already_open: tuple[Line, ...] = ()  # the todos that were left out, since the note has them
    reopened: tuple[Line, ...] = ()


def add_to(note: Note, text: str, when: str) -> Addition:
    """`when` is the day on which it happened, perhaps with a time."""
    present, new = outline(note.text), as_a_body(text)
    if not new:
        return Addition(note.text)
    if with_rows := _with_rows(present, new, text):
        return Addition(with_rows)
    # A note that has been emptied was most likely a list. One that was begun empty may be a log.
    is_for_a_checklist = is_checklist(present.body) and (present.body or note.changed)
    if is_for_a_checklist or (is_checklist(new) and any(line.box for line in new)):
        return _merged_in(present, _as_items(text, present.body, box="[ ] "), _name)
    if heading := _Headings(present).find(new[0]):
        return _merged_in(present, _like_what_is_under(heading, present, text), _name_of_a_place)
    if is_list(present.body) or is_list(new):
        text, when = _as_items(text, present.body, box=""), when[:10]
    return Addition(with_entry(note, text, when), is_dated=new[0].date[:10] in ("", when[:10]))


def _with_rows(note: Outline, new: list[Line], text: str) -> str:
    """Rows join the note's last table, unless they have another header. Otherwise ""."""
    last = next(filter(_is_a_row, reversed(note.content)), None) if _is_a_row(new[0]) else None
    if not last:
        return ""
    if any(_is_a_row(line) and not line.text.strip("|-: ") for line in new[1:2]):  # as `|---|`
        header, _, *rows = new
        if not rows or _cells(header) != _cells(_header_above(last, note)):
            return ""
        _, _, text = text.split("\n", 2)
    end = last.start + len(last.text)
    return f"{note.text[:end]}\n{text}{note.text[end:]}"


def _is_a_row(line: Line) -> bool:
    return line.text.lstrip().startswith("|") and not line.is_code


def _header_above(row: Line, note: Outline) -> Line:
    """The first row of its table."""
    *_, header = itertools.takewhile(_is_a_row, reversed(note.lines[: row.number + 1]))
    return header


def _cells(row: Line) -> list[str]:
    return [fold(cell) for cell in row.text.strip("| ").split("|")]


def is_checklist(lines: list[Line]) -> bool:
    return _has_only(lines, lambda line: bool(line.box) and not line.date, allow_days=False)


def is_list(lines: list[Line]) -> bool:
    """Items that all begin with a date are the entries of a log."""
    has_only_items = _has_only(lines, lambda line: line.is_listed, allow_days=True)
    return has_only_items and any(line.is_listed and not line.date for line in lines)


def _has_only(lines: list[Line], is_item: Callable[[Line], bool], allow_days: bool) -> bool:
    """Apart from headings, from what stands under an item, and from code or rules among items."""
    has_filler = False
    for line in itertools.filterfalse(is_item, lines):
        is_nested = line.parent and not line.parent.is_heading
        is_heading = line.is_heading and (not line.date or (allow_days and not line.words))
        if is_nested or is_heading:
            continue
        if not line.is_code and line.text.strip(" -"):
            return False
        has_filler = True
    return not has_filler or any(map(is_item, lines))


def _as_items(text: str, body: list[Line], box: str) -> str:
    """Plain lines become items in the note's style. Headings, code and what is indented stay."""
    outermost = [line for line in body if line.is_listed and line.rank == ITEM]
    bullet = outermost[-1].bullet if outermost else "- "
    numbers = itertools.count(int(re.sub(r"\D", "", bullet) or 0) + 1)
    texts = []
    for line in outline(f"\n{text}").lines[1:]:  # with no title, so a date is only words
        is_item = line.box or (line.bullet and not box)
        if is_item or line.is_heading or line.indent or line.is_code or not line.text.strip("-"):
            texts.append(line.text)
        else:
            words = line.text.removeprefix(line.bullet)
            texts.append(re.sub(r"\d+", str(next(numbers)), bullet) + box + words)
    return "\n".join(texts)


def _like_what_is_under(heading: Line, note: Outline, text: str) -> str:
    """Plain lines become todos under a heading of todos, and items under one of items."""
    under = [line for line in note.under(heading) if line.text.strip()]
    if under and is_checklist(under):
        return _as_items(text, under, box="[ ] ")
    return _as_items(text, under, box="") if is_list(under) else text


def _merged_in(present: Outline, text: str, name: Callable[[Line], Hashable]) -> Addition:
    """The text is set under its place, as a note of its own, and that is merged in.

    A line that the note has in that place, by its `name`, is not added again.
    """
    new = outline("\n".join([present.lines[0].text, *_in_its_place(text, present)]))

    def if_open(line: Line) -> Hashable:
        return name(line) if line.state == OPEN else None

    pairs = match(new, present, lambda news, olds: pair_up(news, olds, [if_open, name]))
    if is_checklist(present.body) and not any(line.is_heading for line in as_a_body(text)):
        # With no heading given, `milk` is the list's milk, whichever heading that is under.
        outermost = [todo for todo in new.todos if not todo.indent]
        pairs |= pair_up(*unpaired(outermost, present.todos, pairs), [if_open, name])
    same = {line: had for line, had in pairs.items() if line.state != DONE}
    already_open, reopened = [], []
    texts: dict[Line, str | None] = {}
    for line, had in same.items():
        if had.state == DONE:
            reopened.append(had)
            lines = [had, *present.under(had)]
            texts.update(zip(lines, moved_by(present, had, timedelta()), strict=True))
        elif had.state == OPEN and not new.under(line):
            already_open.append(line)
    wanted = [line for line in new.body if line not in same]
    text = as_text(put_in(new, wanted, present, same, texts, at_the_end=True))
    return Addition(text, False, tuple(already_open), tuple(reopened))


class _Headings:
    """Those of a note that added text can join."""

    def __init__(self, note: Outline) -> None:
        self._by_key: dict[str, list[Line]] = defaultdict(list)
        for line in note.body:
            if line.is_heading and not line.date:
                self._by_key[title_key(line.words)].append(line)

    def find(self, line: Line, is_for_todos: bool = False) -> Line | None:
        """Whatever its kind, and with or without its emoji."""
        if not line.is_heading or line.date:
            return None
        alike = [n for n in self._by_key[title_key(line.words)] if same_title(n.words, line.words)]
        alike = [each for each in alike if fold(each.words) == fold(line.words)] or alike
        in_entries = [each for each in alike if any(above.date for above in each.place)]
        if in_entries[1:] and not is_for_todos:  # Entries that each have it are filled-in forms.
            return None
        return next(iter(alike), None)


def _in_its_place(text: str, note: Outline) -> list[str]:
    """The lines of the text, under the note's own headings."""
    added, headings = outline(f"# title\n{text}"), _Headings(note)
    if not added.body[0].is_heading:
        return [*(line.text for line in _place_of_open_todos(note)), text]
    texts: list[str] = []
    written: set[Line] = set()
    style = None  # the last heading that was joined
    for line in added.lines[1:]:
        if not line.is_heading or line.parent or line.date:
            texts.append(line.text)
        elif own := headings.find(line, is_for_todos=True):
            texts += [each.text for each in [*own.place, own] if each not in written]
            written.update(own.place)
            style = own
        else:  # A new one is of the same kind, or it would stand under the last.
            texts.append(style.text.replace(style.words, line.words, 1) if style else line.text)
    return texts


def _place_of_open_todos(note: Outline) -> list[Line]:
    """The headings over the last open todo; or else the first empty one, or the last of all."""
    still_open = [todo for todo in note.todos if todo.state == OPEN]
    empty = [line for line in note.body if line.is_heading and line.end == line.number + 1]
    last = (still_open[-1:] or empty or note.content[-1:])[0]
    return [line for line in [*last.place, last] if line.is_heading]


def _name(line: Line) -> Hashable:
    if line.is_todo:
        return line.folded, bool(line.indent)
    return (fold(line.words),) if line.is_heading and not line.date else line.text


def _name_of_a_place(line: Line) -> Hashable:
    """Among plain text, a line that is said twice is kept twice."""
    return _name(line) if line.is_todo or line.is_heading or line.rank == TITLE else None


def with_entry(note: Note, text: str, when: str) -> str:
    """In its place by date. Items need no line with their day if the entry above is of that day."""
    present, first = outline(note.text), as_a_body(text)[0]
    above = _entry_above(present, first.date or when, may_join_it=first.is_listed)
    if not (first.date or (first.is_listed and (above.date[:10] or note.day) == when)):
        text = _dated(first, text, when, present.dated[-1] if present.dated else None)
    below = next((entry for entry in present.dated if entry.number > above.number), None)
    end = len(note.text[: below.start if below else None].rstrip())
    return f"{note.text[:end]}\n{text}{note.text[end:]}"


def _entry_above(log: Outline, date: str, may_join_it: bool) -> Line:
    """That a new one of this date follows; or the title. With no time, it is its day's latest."""
    moment = as_a_moment(date)
    if log.is_newest_first:
        above = (
            n for n in reversed(log.dated) if n.date > moment or (may_join_it and n.date == date)
        )
    else:
        above = (entry for entry in reversed(log.dated) if entry.date <= moment)
    return next(above, log.lines[0])


def _dated(first: Line, text: str, when: str, last_entry: Line | None) -> str:
    """With the heading marks or the bullet that the log's last entry has."""
    if last_entry and ENTRY < last_entry.rank < ITEM:
        return f"{'#' * last_entry.rank} {when}\n{text}"
    is_plain = first.words == first.text.rstrip() and not _is_a_row(first)
    if not is_plain or re.match(r"\d\d?:\d\d", text):  # That would be read as the entry's time.
        return f"{when}\n{text}"
    return f"{last_entry.bullet if last_entry else ''}{when}  {text}"
