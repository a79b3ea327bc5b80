"""Reading notes: one by its name, or the newest."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..advice import call
from ..errors import check_at_least
from ..storage import labels
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.dates import Filter
from ..text.format import broken_lines
from ..text.note import Note, clean_id
from ..text.outline import Line, is_log, outline, written_in
from ..text.strings import line_at, plural, quoted, readable, shorten
from ..text.titles import MAX_TITLE, title_key
from .agenda import agenda_reply, plans_of_a_note, unclear_lines
from .done import TICKED, done_from, done_lines, other_ticks
from .names import named
from .replies import (
    EXCERPT,
    LINE_BREAKS,
    LONE_EXCERPT,
    PAGE,
    QUOTED_PAGE,
    arguments_for,
    excerpt,
    fitting,
    fitting_part,
    heading,
    indented,
    listed,
    note_as_shown,
    rest_of,
    scope,
    window,
    with_when_changed,
)

MOST_LINKS = 10


class Page(NamedTuple):
    notes: list[Note]  # newest first
    total: int | None  # None if there are more, and they were not counted
    of_the_period: Sequence[str] = ()  # the lines that say what was ticked, and what is unclear


class Reading(NamedTuple):
    note: Note
    linked_from: list[Note]  # the newest few
    links: int  # how many notes link to it in all
    done: list[Line]  # its entries in the log of what was done
    remarks: list[str]


@retried
def read(notebook: Notebook, title: str, id: str, only: Filter) -> Reading | None:
    """The named note or, with no name, the newest that the filter admits."""
    with notebook.reading() as tx:
        if title.strip() or id.strip():
            note = named(tx, title, id)
        elif newest := tx.snapshot.at(tx.snapshot.newest(only, 1)):
            note = newest[0]
        else:
            return None
        linking = _linking_to(note, tx.snapshot) if note.title else []
        logs = tx.snapshot.done_logs(linking) if linking else []
        if done := done_from(note, logs, only):  # Those entries say more than the link does.
            linking = [at for at in linking if at not in {log.position for log in logs}]
        remarks = lines_that_follow(tx.snapshot, note)
        if only.has_period:
            remarks += unclear_lines(tx.snapshot, only, note)
        return Reading(note, tx.snapshot.at(linking[:MOST_LINKS]), len(linking), done, remarks)


def lines_that_follow(snapshot: Snapshot, note: Note) -> list[str]:
    """A line that is typed at the margin, in the middle of a note, cuts that in two."""
    below = snapshot.below(note.position)
    if below.date or below.gap or not below.text:
        return []
    return [
        f"(More lines follow in the file, but are a note of their own, as the first is not "
        f"indented: [{below.id}] {quoted(below.text, 100)})"
    ]


def _linking_to(note: Note, snapshot: Snapshot) -> list[int]:
    """The positions of the other notes that do, from the bottom up."""
    key = title_key(note.title)
    linking = snapshot.positions(labels.LINK, key)
    if linking and len(snapshot.positions(labels.TITLED, key)) > 1:
        others = snapshot.at(linking)
        linking = [other.position for other in others if snapshot.links_to(note, other.text)]
    return [position for position in reversed(linking) if position != note.position]


@retried
def title_and_id(notebook: Notebook, name: str) -> tuple[str, str]:
    """A name that may be either, as the one that it is and ""."""
    if id := clean_id(name):
        with notebook.reading() as tx:
            if tx.snapshot.by_id(id) or tx.history.last_replaced(id):
                return "", id
    return name, ""


@retried
def recent(
    notebook: Notebook, last: int, only: Filter, offset: int = 0, count: bool = False
) -> Page:
    check_at_least("last", last, 1)
    check_at_least("offset", offset, 0)
    with notebook.reading() as tx:
        typed = _typed_with_no_date(tx, only) if only.has_period else {}
        positions = [*typed, *tx.snapshot.newest(only, offset + last + 1)]
        notes = [
            typed.get(n.position, n) for n in tx.snapshot.at(positions[offset : offset + last])
        ]
        total: int | None = len(positions)
        if len(positions) > offset + last:
            total = tx.snapshot.count(only) + len(typed) if count or only.is_set else None
        if offset or not only.has_period:
            return Page(notes, total)
        return Page(notes, total, other_ticks(tx, only) + unclear_lines(tx.snapshot, only))


def _typed_with_no_date(tx: Transaction, only: Filter) -> dict[int, Note]:
    """By position, those that came in the period, but stand under a note of another time."""
    came = {n.position: n for n in tx.history.undated_arrivals(only.first_day, only.last_day)}
    listed_anyway = set(tx.snapshot.newest(only) if came else ())
    tagged = tx.snapshot.tagged(only.tag) if came and only.tag else came
    return {at: note for at, note in came.items() if at in tagged and at not in listed_anyway}


@retried
def unreadable_lines(notebook: Notebook, notes: list[Note]) -> list[int]:
    """The numbers, in the file, of these notes' lines that are not UTF-8."""
    numbers = []
    for note in notes:
        with notebook.snapshot() as snapshot:
            above = snapshot.bytes_above(note.position) + note.gap
        first = len((above + b".").splitlines())
        numbers += [first + index for index in broken_lines(note.raw)]
    return sorted(numbers)


MOST_NOTES = 500
SHORT_LOG = 500  # characters; a longer log is listed by its newest entries
# How the lines of our own replies start, and the call that a notice offers
_LIKE_OUR_WORDS = re.compile(r"(?im)^\W{0,3}notice\b|^\[\w{8,}\] |^\(.*\w\(\w+=|undo\(change")
_LINE_BREAKS = f"([\n{LINE_BREAKS}])"


def note_reply(notebook: Notebook, title: str, id: str, offset: int, only: Filter) -> str:
    """One note as it was saved or, for a period, its entries in it."""
    if not (found := read(notebook, title, id, only)):
        return no_notes(only)
    shown, remarks = found.note, list(found.remarks)
    text = shown.text
    is_newest = not (title.strip() or id.strip() or offset)
    if only.has_period:
        if not (text := within(shown, only)):
            if beside := beside_the_note(found, only, PAGE):
                return "\n".join([heading(shown) + line_at(shown.text, 0), *remarks, *beside])
            days = list(filter(None, _days_written(shown)))
            name = quoted(shown.title or shown.text)
            runs = f"They run from {min(days)} to {max(days)}." if days else "It has no date."
            return "\n".join([f"{name} has no entries{scope(only)}. {runs}", *remarks])
    elif is_newest and is_log(shown) and len(text) > EXCERPT:
        return "\n".join([with_when_changed(_newest_entries(shown), shown), *linked_from(found)])

    part = window(text, offset)
    body = part
    if _LIKE_OUR_WORDS.search(re.sub(_LINE_BREAKS, "\n", part)):
        part = window(text, offset, QUOTED_PAGE)
        body = re.sub(_LINE_BREAKS, r"\1> ", f"\n{part}")
        remarks.append('(Each line of this note is shown after "> ", which is not part of it.)')
    if not only.has_period:
        note_as_shown(notebook, shown, offset, offset + len(part))
    remarks += linked_from(found) + encoding_remarks(notebook, [shown])
    remarks += rest_of(text, offset + len(part), "read_note", id=shown.id, **arguments_for(only))
    if offset + len(part) >= len(text):
        remarks += beside_the_note(found, only, PAGE - len(body))
    return "\n".join([with_when_changed(heading(shown) + body, shown), *remarks])


def beside_the_note(found: Reading, only: Filter, room: int) -> list[str]:
    """What was done from it and, for a period, what it plans then and does not show already."""
    done = done_lines(found.done, found.note, only, room)
    if not only.has_period:
        return done
    return (
        plans_of_a_note(found.note, only, within(found.note, only), room - sum(map(len, done)))
        + done
    )


def notes_reply(notebook: Notebook, last: int, only: Filter, offset: int) -> str:
    """The newest notes and, for a period that reaches past today, its agenda."""
    today = date.today()
    ahead = ""
    if max(only.since or today, only.until or today) > today and not offset:
        period = only._replace(since=max(only.since or today, today))
        ahead = agenda_reply(notebook, period, 0, room=PAGE // 4)
    return "\n".join(filter(None, [_page(notebook, last, only, offset, PAGE - len(ahead)), ahead]))


def _page(notebook: Notebook, last: int, only: Filter, offset: int, room: int) -> str:
    is_cut = last > MOST_NOTES  # Then the reply says how many are left, which takes a count.
    found, total, of_the_period = recent(
        notebook, min(last, MOST_NOTES), only, offset, count=is_cut
    )
    if not found:
        if total:
            return f"There are only {plural(total, 'note')}{scope(only)}. Use a smaller offset."
        has_ticks = TICKED in of_the_period
        return "\n".join(of_the_period if has_ticks else [no_notes(only), *of_the_period])
    room -= sum(map(len, of_the_period))
    for most in (min(room - 1000, LONE_EXCERPT), EXCERPT):
        shown = fitting((with_when_changed(_in_a_list(n, only, most), n) for n in found), room)
        if len(shown) == len(found):
            break
    for note in found[: len(shown)]:
        if not is_log(note):
            note_as_shown(notebook, note, 0, fitting_part(note.text, most))
    lines = shown[::-1] + encoding_remarks(notebook, found[: len(shown)])
    if only.is_set:
        lines.insert(0, f"{plural(total or 0, 'note')}{scope(only)}:")
    end = offset + len(shown)
    if total is None and len(shown) < len(found):
        total = recent(notebook, 1, only, count=True).total
    if total is None or end < total:
        older = plural(total - end, "older note") if total else "Older notes"
        lines.append(
            f"({older}: {call('read_notes', last=last, **arguments_for(only), offset=end)})"
        )
    return "\n".join([*lines, *of_the_period])


def no_notes(only: Filter) -> str:
    return f"There are no notes{scope(only)}." if only.is_set else "The notebook has no notes yet."


def _in_a_list(note: Note, only: Filter, most: int) -> str:
    if not is_log(note):
        return excerpt(note, most)
    if not only.has_period:
        return _newest_entries(note) if len(note.text) > SHORT_LOG else excerpt(note, most)
    text = indented(within(note, only))
    if len(text) <= most:
        return heading(note) + text
    rest = call("read_note", id=note.id, **arguments_for(only._replace(tag="")))
    return f"{heading(note)}{shorten(text, most)}\n  (the rest of these entries: {rest})"


def within(note: Note, only: Filter) -> str:
    """The note's title and its entries in the period; "" if it has none there."""
    text = "\n".join(text for _, text in written_in(note, only.first_day, only.last_day))
    has_its_title = not text or text.startswith(line_at(note.text, 0))
    return text if has_its_title else f"# {shorten(note.title, MAX_TITLE)}\n{text}"


def _days_written(note: Note) -> list[str]:
    """One for each entry."""
    log = outline(note.text)
    return [note.day] * bool(log.introduction or not log.dated) + [n.date[:10] for n in log.dated]


def _newest_entries(log: Note) -> str:
    """Those of its last day, not counting days that lie ahead."""
    days, today = [day for day in _days_written(log) if day], str(date.today())
    day = max((day for day in days if day <= today), default=min(days))
    text = listed(log, shorten(within(log, Filter.of(day, day)), EXCERPT))
    others = len(days) - days.count(day)
    return f"{text}\n  ({others:,} other entries, and all its text: {call('read_note', id=log.id)})"


def linked_from(found: Reading) -> list[str]:
    if not found.links:
        return []
    names = [f"[{note.id}] {quoted(note.title or note.text, 40)}" for note in found.linked_from]
    more = f" and {found.links - len(names):,} more" if found.links > len(names) else ""
    return [f"(Linked from {', '.join(names)}{more}.)"]


def encoding_remarks(notebook: Notebook, shown: list[Note]) -> list[str]:
    broken = [note for note in shown if readable(note.text) != note.text]
    if not (lines := unreadable_lines(notebook, broken[:5]) if broken else []):
        return []
    numbers = ", ".join(map(str, lines[:20])) + (" and more" if lines[20:] or broken[5:] else "")
    return [
        f"(\ufffd marks text that is not UTF-8, on line {numbers} of {notebook.path.name}. "
        "Its bytes are kept; retype it in an editor that saves UTF-8.)"
    ]
