"""The agenda: what is overdue, and the lines that name each day of a period."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from ..advice import call
from ..storage.database import LARGEST
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..text import labels
from ..text.dates import Filter
from ..text.days import Repeat, named_days, occurrences
from ..text.entries import ENTRY_LINE, dated_entries
from ..text.markup import item, tags_in
from ..text.note import Note
from ..text.strings import line_at, line_start, quoted, shorten
from ..text.todos import todos_in
from .replies import MOST_LINES, PAGE, arguments_for, fitting, scope
from .todos import Todos, find_open

DAYS_AHEAD = 14
MOST_OVERDUE = 10  # in the agenda, so that what is coming up stays in view


class Line(NamedTuple):
    day: str
    note: Note
    text: str


class Agenda(NamedTuple):
    period: Filter
    overdue: Todos
    lines: list[Line]  # by day
    has_more: bool


@retried
def agenda(
    notebook: Notebook, only: Filter, limit: int, most_overdue: int, offset: int = 0
) -> Agenda:
    """Of the overdue todos, those that fell due last are given."""
    today = date.today()
    since = only.since or min(today, only.until or today)
    until = only.until or min(max(since, today), date(9999, 12, 1)) + timedelta(DAYS_AHEAD)
    period, past = Filter(since, until, only.tag), Filter(None, today - timedelta(1), only.tag)
    wanted = min(offset + limit, LARGEST)
    with notebook.reading() as tx:
        late = find_open(tx.snapshot, past, 0).total
        overdue = find_open(tx.snapshot, past, most_overdue, max(late - most_overdue, 0))
        notes = _notes_naming(tx.snapshot, period)
    lines = [line for note in notes for line in _lines(note, period, wanted + 1)]
    lines.sort(key=lambda line: line.day)
    return Agenda(period, overdue, lines[offset:wanted], len(lines) > wanted)


def _notes_naming(snapshot: Snapshot, period: Filter) -> list[Note]:
    found = snapshot.labelled(labels.NAMES, period.first_day, period.last_day)
    first_ahead = max(period.first_day, str(date.today()))
    found += snapshot.labelled(labels.ENTRY, first_ahead, period.last_day)
    last_repeat = period.last_day + "~"  # A repeat is spelled as its first day, and then more.
    for label in snapshot.labelled(labels.REPEATS, "", last_repeat):
        if any(_days(labels.read_repeat(label.value), period)):
            found.append(label)
    positions = {label.position for label in found}
    if period.tag:
        positions &= snapshot.tagged(period.tag)
    return snapshot.at(sorted(positions))


def _lines(note: Note, period: Filter, most: int) -> list[Line]:
    """A done todo is left out. A repeating line is there for each of its days, up to `most`."""
    places = []
    for named in named_days(note.text):
        if named.repeat:
            places += [(day, named.start) for day in islice(_days(named.repeat, period), most)]
        elif period.admits_day(named.day):
            places.append((named.day, named.start))
    # An entry that lies ahead is a plan, and so is today's in a note that has such plans.
    today = str(date.today())
    ahead = [entry for entry in dated_entries(note.text) if entry.day >= today]
    if any(entry.day > today for entry in ahead):
        places += [(entry.day, entry.start) for entry in ahead if period.admits_day(entry.day)]

    days_by_line = defaultdict(set)
    for day, start in places:
        days_by_line[line_start(note.text, start)].add(day)
    general = labels.general_tags(note.text) if period.tag else set()
    lines = []
    for start, days in sorted(days_by_line.items()):
        text = line_at(note.text, start).strip()
        is_over = item(text).box == "[-]" or any(todo.done for todo in todos_in(text))
        text = _with_its_words(text, note.text, start)
        if not is_over and (not period.tag or period.admits_tags(general | tags_in(text))):
            lines += [Line(day, note, text) for day in days]
    return lines


def _with_its_words(line: str, text: str, start: int) -> str:
    """An entry's date that stands alone, as in a heading, is shown with the line under it."""
    found = ENTRY_LINE.match(line)
    if not found or line[found.end() :].strip("]*: "):
        return line
    under = line_at(text[start : start + 1000].partition("\n")[2].lstrip(), 0)
    stands_by_itself = ENTRY_LINE.match(under) or item(under).box or named_days(under)
    return line if stands_by_itself else f"{line}  {under}".rstrip()


def _days(repeat: Repeat, period: Filter) -> Iterator[str]:
    days = map(str, occurrences(repeat, period.since or date.min))
    return takewhile(period.admits_day, days)


def agenda_reply(notebook: Notebook, only: Filter, offset: int, room: int = PAGE) -> str:
    found = agenda(notebook, only, MOST_LINES, 0 if offset else MOST_OVERDUE, offset)
    if offset and not found.lines:
        return f"The agenda{scope(found.period)} is not that long. Use a smaller offset."
    lines = overdue_lines(found)
    if 0 < len(found.overdue.page) < found.overdue.total:
        older = found.overdue.total - len(found.overdue.page)
        all_todos = call("browse_notes", show="todos", tag=only.tag)
        lines.append(f"  ({older:,} more are overdue: {all_todos})")
    shown = fitting(day_lines(found), room - sum(map(len, lines)))
    lines += [agenda_heading(found), *shown]
    if found.has_more or len(shown) < len(found.lines):
        rest = {"offset": offset + len(shown), **arguments_for(found.period)}
        lines.append(f"(More: {call('browse_notes', show='agenda', **rest)})")
    return "\n".join(lines)


def agenda_heading(found: Agenda) -> str:
    period = scope(found.period)
    return f"Agenda{period}:" if found.lines else f"Nothing is planned{period}."


def overdue_lines(found: Agenda) -> list[str]:
    lines = [_with_its_note(todo.item, note) for note, todo in found.overdue.page]
    return ["Overdue:", *lines] if lines else []


def day_lines(found: Agenda) -> Iterator[str]:
    """One for each line of the agenda. The first of each day has that day above it."""
    previous = ""
    for day, note, text in found.lines:
        line = _with_its_note(text, note)
        if day != previous:
            line = f"{day_heading(day)}\n{line}"
        previous = day
        yield line


def day_heading(day: str) -> str:
    heading = f"{date.fromisoformat(day):%A} {day}"
    return f"{heading} (today)" if day == str(date.today()) else heading


def _with_its_note(line: str, note: Note) -> str:
    where = f" in {quoted(note.title)}" if note.title else ""
    return f"  {shorten(line, 200)}  [{note.id}]{where}"
