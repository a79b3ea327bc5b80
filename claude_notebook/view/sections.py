"""Which lines the view shows, and under which heading. Also the same as text, for show_todos."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from ..actions.agenda import MOST_TIMES, agenda, day_heading
from ..actions.names import named
from ..actions.notes import lines_that_follow
from ..actions.replies import PAGE, fitting
from ..actions.todos import shown_line
from ..advice import call
from ..edits.days import next_day
from ..edits.done_log import entries_of, subject_of
from ..edits.identity import address, key
from ..storage import labels
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found, Snapshot
from ..text.dates import Filter
from ..text.note import Note
from ..text.outline import DONE, DROPPED, OPEN, Line, outline
from ..text.strings import digest, plural, quoted
from ..text.titles import quoted_title

# How many rows a kind of section has at first; for "lists", how many lists
MOST = {"overdue": 10, "day": 20, "list": 10, "lists": 12, "loose": 10, "whole": 200}


class LineName(NamedTuple):
    """No tick changes it, nor does a change to any other line, unless the line has a twin."""

    key: str  # its note's position, its place and text, and its order among its twins
    twins: str  # if it has any, all the note's lines: only then does that order mean the same


class Pin(NamedTuple):
    """Holds a todo that was clicked or added in sight, where it was drawn."""

    when: str = ""  # see `ViewRow`
    due: date | None = None  # the day on which it was due then
    is_ticked: bool = False  # of a repeat, whose box a tick leaves empty


class ViewRow(NamedTuple):
    found: Found
    when: str = ""  # the day that it is shown under, perhaps with a time; "" in its list
    pin: Pin | None = None


class Section(NamedTuple):
    kind: str  # a key of MOST
    rows: list[ViewRow]
    has_more: bool = False
    note: Note | None = None  # if it is a list


@functools.lru_cache(maxsize=64)
def line_names(note: Note) -> dict[int, LineName]:
    """By line number."""
    parsed = outline(note.text)
    alike = defaultdict(list)
    for line in parsed.body:
        alike[address(line).hex()].append(line)
    whole = digest("\n".join(map(key, parsed.body))).hex()
    return {
        line.number: LineName(f"{note.position}-{place}-{order}", whole if lines[1:] else "")
        for place, lines in alike.items()
        for order, line in enumerate(lines)
    }


class Layout:
    def __init__(
        self, pins: dict[str, Pin], most: dict[str, int], with_done: set[int], logs: list[Note]
    ) -> None:
        self._pins = pins  # by a todo's key
        self._most = MOST | most  # A list may have a limit of its own, under its position.
        self._with_done = with_done  # the positions of the lists whose done todos are wanted
        self._logs = logs  # of what was done this year
        self._pinned_notes = {int(todo_key.split("-")[0]) for todo_key in pins} | with_done

    def of_list(self, note: Note) -> Section:
        """All its lines. A long list leaves out the done ones, to make room for the open."""
        rows = [row for row in self._rows(note) if row.found.line.words]
        if len(rows) > self._most["whole"] and note.position not in self._with_done:
            rows = [row for row in rows if row.pin or row.found.line.state not in (DONE, DROPPED)]
        return self._cut("whole", rows, note)

    def of_all(self, notebook: Notebook) -> list[Section]:
        """A line has one row: under its next day if that is past or near, else in its list."""
        enough = (self._most["day"] + 1) * MOST_TIMES  # A repeat may be there so often.
        days = agenda(notebook, Filter(), enough, self._most["overdue"] + 1)
        with notebook.reading() as tx:
            pinned = [r for note in tx.snapshot.at(self._pinned_notes) for r in self._rows(note)]
            rows = [row._replace(when=row.pin.when) for row in pinned if row.pin and row.pin.when]
            rows += [
                ViewRow(late, late.line.due.last) for late in days.overdue.page if late.line.due
            ]
            rows += [
                ViewRow(each.found, f"{each.day} {each.time}")
                for each in days.planned
                if not is_overdue(each.found.line)
            ]
            sections = self._by_day(rows)
            shown = {_spot(row) for section in sections for row in section.rows}
            sections += self._by_list(tx.snapshot, shown)
        return [section for section in sections if section.rows or section.has_more]

    def _by_day(self, rows: list[ViewRow]) -> list[Section]:
        """Of a line's rows, the first counts. Of the overdue, those that fell due last lead."""
        once = {_spot(row): row for row in reversed(rows)}.values()
        rows = sorted(once, key=lambda row: (row.when, -row.found.note.position, _spot(row)))
        today = str(date.today())
        overdue = self._cut("overdue", [row for row in reversed(rows) if row.when < today])
        overdue.rows.reverse()
        ahead = self._cut("day", [row for row in rows if row.when >= today])
        days = groupby(ahead.rows, lambda row: row.when[:10])
        by_day = [Section("day", list(of_the_day)) for _, of_the_day in days]
        return [overdue, *by_day, ahead._replace(rows=[])]

    def _by_list(self, snapshot: Snapshot, shown: set[tuple[str, int]]) -> list[Section]:
        """The newest notes first. They are read only until there are enough."""
        positions = sorted(snapshot.with_open_todos() | self._pinned_notes, reverse=True)
        titled = set(snapshot.last_labelled(labels.TITLED))
        lists: list[list[ViewRow]] = []
        loose: list[ViewRow] = []
        for position in positions:
            kind, so_far = ("lists", len(lists)) if position in titled else ("loose", len(loose))
            if so_far > self._most[kind] and position not in self._pinned_notes:
                continue
            states = (OPEN, DONE) if position in self._with_done else (OPEN,)
            rows = [
                row
                for note in snapshot.at([position])
                for row in self._rows(note)
                if (row.pin or row.found.line.state in states) and _spot(row) not in shown
            ]
            if kind == "loose":
                loose += rows
            elif rows:
                lists.append(rows)
        sections = [
            self._cut("list", rows, rows[0].found.note)
            for number, rows in enumerate(lists)
            if number < self._most["lists"] or any(row.pin for row in rows)
        ]
        more_lists = Section("lists", [], len(sections) < len(lists))
        return [*sections, more_lists, self._cut("loose", loose)]

    def _rows(self, note: Note) -> list[ViewRow]:
        parsed = outline(note.text)
        names = line_names(note) if note.position in self._pinned_notes else {}
        pins = {number: self._pins.get(name.key) for number, name in names.items()}
        lines = {line.number: Found(note, parsed, line) for line in parsed.body}
        return [ViewRow(found, "", self._checked(pins.get(n), found)) for n, found in lines.items()]

    def _checked(self, pin: Pin | None, found: Found) -> Pin | None:
        """A repeat is ticked if the log has it today, and it is due when that tick would make it.

        One that has come to another day in any other way is no longer held under its old one.
        """
        due, today = found.line.due, date.today()
        if not (pin and pin.due and due and due.repeat):
            return pin
        subject = subject_of(found.line, found.note.title)
        is_logged = any(entries_of(log, subject, str(today)) for log in self._logs)
        if is_logged and due.first == str(next_day(due._replace(first=str(pin.due)), today)):
            return pin._replace(is_ticked=True)
        return Pin(pin.when, pin.due) if due.first == str(pin.due) else Pin()

    def _cut(self, kind: str, rows: list[ViewRow], note: Note | None = None) -> Section:
        """A ticked row still counts, so that no other comes in and shifts those below."""
        most = self._most.get(str(note.position) if note else kind, self._most[kind])
        kept = [row for number, row in enumerate(rows) if number < most or row.pin]
        return Section(kind, kept, len(kept) < len(rows), note)


def _spot(row: ViewRow) -> tuple[str, int]:
    return row.found.note.id, row.found.line.number


def is_overdue(line: Line) -> bool:
    return bool(line.state == OPEN and line.due and line.due.last < str(date.today()))


@functools.lru_cache(maxsize=256)
def count_todos(note: Note) -> Counter[str]:
    """By state. Each click draws the index of lists anew, though few of them have changed."""
    return Counter(todo.state for todo in outline(note.text).todos)


# The reply to show_todos


@retried
def todos_reply(notebook: Notebook, title: str) -> str:
    with notebook.reading() as tx:
        note = named(tx, title, "") if title.strip() else None
        total = count_todos(note)[OPEN] if note else tx.snapshot.count_open_todos(Filter())
        remarks = lines_that_follow(tx.snapshot, note) if note else []
    layout = Layout(pins={}, most={}, with_done=set(), logs=[])
    sections = [layout.of_list(note)] if note else layout.of_all(notebook)
    if note and not sections[0].rows:
        remarks.insert(0, f"The list {quoted_title(note.title)} is empty.")
    lines = list(_text_lines(section for section in sections if section.rows))
    shown = fitting(lines, PAGE)
    if any(section.kind == "day" and section.has_more for section in sections):
        remarks.append(f"(More is planned: {call('browse_notes', show='agenda')})")
    if len(shown) < len(lines) or any(section.has_more for section in sections):
        rest = call("read_note", id=note.id) if note else call("browse_notes", show="todos")
        remarks.append(f"(Not all are shown: {rest})")
    return "\n".join([f"{plural(total, 'open todo')}.", *shown, *remarks])


def _text_lines(sections: Iterable[Section]) -> Iterator[str]:
    for kind, rows, _, _ in sections:
        if kind in ("list", "whole"):
            yield f"List {quoted_title(rows[0].found.note.title)}:"
        elif kind == "day":
            yield f"{day_heading(rows[0].when[:10])}:"
        else:
            yield "Overdue:" if kind == "overdue" else "Not in a list:"
        for (note, _, line), when, _ in rows:
            if when:
                yield f"  {shown_line(line)}" + f"  (in {quoted(note.title)})" * bool(note.title)
            elif line.state not in (DONE, DROPPED) and (line.date or not line.is_heading):
                yield f"  {shown_line(line)}" + "  (overdue)" * is_overdue(line)
