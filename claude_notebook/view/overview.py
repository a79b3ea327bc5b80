"""What there is to do, at a glance: overdue todos, the coming days, and the other todos by list."""

from collections.abc import Collection, Iterator
from datetime import date
from itertools import groupby
from typing import Literal, NamedTuple

from ..actions.agenda import Agenda, agenda, day_heading
from ..actions.names import named
from ..actions.replies import fitting
from ..actions.saves import Outcome, save
from ..advice import call
from ..errors import NotebookError
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..text.dates import Filter
from ..text.note import Note, reword
from ..text.outline import DONE, OPEN, outline, read_line
from ..text.strings import plural, quoted, readable, shorten
from ..text.titles import quoted_title
from ..text.todos import ticked

MOST_OVERDUE = 10
MOST_AHEAD = 20
MOST_LISTS = 12
MOST_IN_A_LIST = 10
MOST_IN_ONE_LIST = 200  # when it is shown alone
WIDTH = 200  # characters of one row
_AGENDA_LINES = 300  # Many may be repeats of a todo, which has only one row.


class Place(NamedTuple):
    """Where a todo is. Ticking it, or adding to its list, does not change that."""

    position: int  # of its note
    number: int  # among that note's todos


class Row(NamedTuple):
    note: Note
    text: str
    day: str  # on which it is due or happens, or ""
    place: Place | None = None  # None for a line that is no todo, such as an appointment
    done: bool = False

    @property
    def words(self) -> str:
        return _shown(self.text)

    @property
    def is_overdue(self) -> bool:
        return bool(self.day) and self.day < str(date.today())


class Section(NamedTuple):
    kind: Literal["overdue", "day", "list"]
    name: str  # the day, or the list's title; "" for the todos that are in no list
    rows: list[Row]
    more: int = 0  # open todos that belong here, but have no row


class Overview(NamedTuple):
    sections: list[Section]
    open_todos: int
    has_more_ahead: bool = False

    @property
    def left_out(self) -> int:
        """The open todos that no section shows or counts."""
        rows = [row for section in self.sections for row in section.rows if row.place]
        return self.open_todos - _count_open(rows) - sum(section.more for section in self.sections)


@retried
def of_list(notebook: Notebook, title: str, just_ticked: Collection[Place] = ()) -> Overview:
    """One list, in its own order. Of the done todos, only those `just_ticked` are shown."""
    with notebook.reading() as tx:
        note = named(tx, title, "")
    rows = list(_rows(note, just_ticked))
    return Overview([_list(note.title, rows, MOST_IN_ONE_LIST)], _count_open(rows))


@retried
def of_all(notebook: Notebook, just_ticked: Collection[Place] = ()) -> Overview:
    """Each todo has at most one row: under its day if that is past or near, else in its list."""
    plan = agenda(notebook, Filter(), _AGENDA_LINES, MOST_OVERDUE)
    with notebook.reading() as tx:
        notes = _notes_to_show(tx.snapshot, plan, just_ticked)
        total = tx.snapshot.count_open_todos(Filter())
    rows = [row for note in notes for row in _rows(note, just_ticked)]

    today = str(date.today())
    overdue = [row for row in rows if row.day and row.day < today]
    ahead = [row for row in rows if today <= row.day <= plan.period.last_day]
    ahead += [
        Row(each.found.note, read_line(each.text).words, each.day)
        for each in plan.planned
        if not each.found.line.box
    ]
    others = [row for row in rows if not row.day or row.day > plan.period.last_day]

    sections = [_overdue(overdue, plan.overdue.total), *_days(ahead), *_lists(others)]
    has_more_ahead = plan.has_more or _count_open(ahead) > MOST_AHEAD
    return Overview([section for section in sections if section.rows], total, has_more_ahead)


@retried
def tick_row(notebook: Notebook, place: Place, id: str, words: str, done: bool) -> Outcome:
    """Tick or reopen the todo that a row showed, when its note had this id."""
    with notebook.transaction() as tx:
        for note in tx.snapshot.at([place.position]):
            parsed = outline(note.text)
            todos = parsed.todos
            if note.id == id:  # Only then does the place tell two identical todos apart.
                todos = todos[place.number : place.number + 1]
            matches = [todo for todo in todos if _shown(todo.words) == words]
            if len(matches) == 1:
                text = ticked(parsed, matches, done, date.today())
                return save(tx, "tick", [reword(note, text)])
    raise NotebookError("That had been changed meanwhile, so nothing was done. Please look again.")


def _shown(words: str) -> str:
    return readable(shorten(words.rstrip(), WIDTH))


def _notes_to_show(snapshot: Snapshot, plan: Agenda, just_ticked: Collection[Place]) -> list[Note]:
    positions = {found.note.position for found in snapshot.open_todos(Filter())}
    positions.update(each.found.note.position for each in plan.planned)
    positions.update(place.position for place in just_ticked)
    return snapshot.at(sorted(positions, reverse=True))


def _rows(note: Note, just_ticked: Collection[Place]) -> Iterator[Row]:
    for number, todo in enumerate(outline(note.text).todos):
        place = Place(note.position, number)
        if todo.state == OPEN or place in just_ticked:
            yield Row(
                note, todo.words, todo.due.last if todo.due else "", place, todo.state == DONE
            )


def _overdue(rows: list[Row], total: int) -> Section:
    """Those that fell due last come first."""
    shown = _first(sorted(rows, key=lambda row: row.day, reverse=True), MOST_OVERDUE)
    return Section("overdue", "", shown, total - _count_open(shown))


def _days(rows: list[Row]) -> Iterator[Section]:
    shown = _first(sorted(rows, key=lambda row: row.day), MOST_AHEAD)
    for day, of_the_day in groupby(shown, key=lambda row: row.day):
        yield Section("day", day, list(of_the_day))


def _lists(rows: list[Row]) -> list[Section]:
    by_title: dict[str, list[Row]] = {}
    for note, of_the_note in groupby(rows, key=lambda row: row.note):
        by_title.setdefault(note.title, []).extend(of_the_note)
    loose = by_title.pop("", [])
    lists = [_list(title, rows, MOST_IN_A_LIST) for title, rows in by_title.items()]
    return [*lists[:MOST_LISTS], Section("list", "", _first(loose, MOST_IN_A_LIST))]


def _list(title: str, rows: list[Row], most: int) -> Section:
    shown = _first(rows, most)
    return Section("list", title, shown, _count_open(rows) - _count_open(shown))


def _first(rows: list[Row], most: int) -> list[Row]:
    """As many rows as hold `most` that are not done, so that ticking one brings in the next."""
    taken = []
    for row in rows:
        if not row.done:
            most -= 1
        if most < 0:
            break
        taken.append(row)
    return taken


def _count_open(rows: list[Row]) -> int:
    return sum(not row.done for row in rows)


def todos_reply(notebook: Notebook, title: str) -> str:
    found = of_list(notebook, title) if title.strip() else of_all(notebook)
    lines = [line for section in found.sections for line in _lines(section)]
    shown = fitting(lines)
    if found.has_more_ahead:
        shown.append(f"(More is planned: {call('browse_notes', show='agenda')})")
    is_cut = len(shown) < len(lines) or any(section.more for section in found.sections)
    if is_cut or found.left_out:
        rest = call("browse_notes", show="todos")
        if title.strip():
            rest = call("read_note", title=title)
        shown.append(f"(Not all are shown: {rest})")
    return "\n".join([f"{plural(found.open_todos, 'open todo')}.", *shown])


def _lines(section: Section) -> Iterator[str]:
    if section.kind == "overdue":
        yield "Overdue:"
    elif section.kind == "day":
        yield f"{day_heading(section.name)}:"
    else:
        yield f"List {quoted_title(section.name)}:" if section.name else "Not in a list:"
    for row in section.rows:
        yield _line(row, section)
    if section.more:
        yield f"  (and {section.more:,} more)"


def _line(row: Row, section: Section) -> str:
    line = f"  - [ ] {row.words}" if row.place else f"  {row.words}"
    if section.kind == "list":
        return f"{line}  (overdue)" if row.is_overdue else line
    return f"{line}  (in {quoted(row.note.title)})" if row.note.title else line
