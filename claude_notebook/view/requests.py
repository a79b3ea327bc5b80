"""Answers the requests of the page. All that is worded here is for a person, not a model."""

import errno
import functools
import json
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from ..actions.done import logs_of
from ..actions.names import called
from ..actions.outcomes import save
from ..actions.ticks import Tick, stands, tick_found
from ..actions.undo import revert
from ..edits.additions import add_by_form
from ..edits.identity import key
from ..edits.lists import is_list
from ..edits.summary import changes_in
from ..errors import NoHistory, NotebookError
from ..storage import labels
from ..storage.history import ADD
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import ChangeId, Found, Snapshot
from ..storage.transaction import Transaction
from ..text.dates import Filter, this_minute
from ..text.note import END, MAX_NOTE, Edit, Note, reword
from ..text.outline import DONE, OPEN, Line, outline, read_line
from ..text.strings import digest, fold, plural, quoted
from ..text.titles import body_of, clean_title
from .sections import (
    MOST,
    Layout,
    LineName,
    Pin,
    Section,
    ViewRow,
    count_todos,
    is_overdue,
    line_names,
)

URI = "ui://notebook/todos.html"
SCRIPTS = ("host", "notebook", "actions", "drawing", "fitting", "start")  # in page/, in this order
READ_ONLY = "The notebook's file is read-only or in use: unlock or close it."
MOST_RECENT = 100  # titled notes that are read, to find the lists that have no todo

Json = dict[str, Any]
TodoKey = Annotated[str, Field(pattern=r"^[0-9]{1,19}-")]
Count = Annotated[int, Field(ge=0, lt=END)]


class DrawnNote(NamedTuple):
    """From these, the history tells what the note has become."""

    id: str
    last_change: Count


class Click(NamedTuple):
    note: DrawnNote
    name: LineName
    due: date | None
    done: bool


class NewTodo(NamedTuple):
    words: str
    to: DrawnNote | None = None


class Moment(NamedTuple):
    change: Count
    revision: Count  # of the snapshot


class Request(NamedTuple):
    """What to show, and at most one change to make first. Any of them can safely be sent twice."""

    title: str = ""  # of the list that Claude asked for
    list: DrawnNote | None = None  # which stays the same list, whatever its title becomes
    pins: dict[TodoKey, Pin] = {}  # noqa: RUF012
    most: dict[str, Count] = {}  # noqa: RUF012  As in `Layout`, and "index" for `_lists`
    with_done: set[Count] = set()  # noqa: RUF012
    with_plain_lists: bool = False  # in the index
    opened: Moment | None = None  # The todos that were written since are shown.
    unless_version: str = ""  # of the page that is drawn; if that still holds, none is sent
    tick: Click | None = None
    add: NewTodo | None = None
    clear: DrawnNote | None = None
    in_sight: tuple[LineName, ...] = ()  # for `clear`: its visible rows, but no open todo
    undo: ChangeId | None = None


class Answer(NamedTuple):
    said: str = ""
    change: ChangeId | None = None  # that was made
    to_find: str = ""  # the key of a todo that is new, or is no longer where it was drawn
    is_refused: bool = False  # so trying again is of no use


def html() -> str:
    """A host takes one document, so the style and the scripts are put into it."""

    def read(name: str) -> str:
        return (Path(__file__).with_name("page") / name).read_text(encoding="utf-8")

    script = "\n".join(read(f"{name}.js") for name in SCRIPTS)
    return read("page.html").replace("/* style */", read("style.css")).replace("// script", script)


@functools.cache
def _requests() -> TypeAdapter[Request]:
    """Built when first needed, to keep the launch quick."""
    return TypeAdapter(Request)


def answer(notebook: Notebook, text: str) -> str:
    """JSON: an `Answer` or else the `problem` that stopped the change, and the `page` after it."""
    try:
        request = _requests().validate_json(text)
    except ValidationError:
        raise NotebookError("This is only for the view. Use show_todos or tick_todos.") from None
    reply: Json = {}
    try:
        is_a_change = request.tick or request.add or request.clear or request.undo
        made = _change(notebook, request) if is_a_change else Answer()
        reply |= made._asdict()
        if made.to_find:
            request.pins[made.to_find] = Pin()
    except NotebookError as error:
        reply["problem"] = READ_ONLY if _is_read_only(error) else str(error)
    try:
        reply["page"] = _page(notebook, request)
    except NotebookError as error:
        reply["page_problem"] = str(error)
    return json.dumps(reply, ensure_ascii=False, default=date.isoformat)


def _is_read_only(error: NotebookError) -> bool:
    is_refused = getattr(error.__cause__, "errno", 0) in (errno.EACCES, errno.EROFS)
    return is_refused and not isinstance(error, NoHistory)


def _check_the_file(tx: Transaction) -> None:
    """A missing file is no empty notebook, and a new todo must not begin another in its place."""
    if tx.file_is_missing:
        raise NotebookError(
            f"The notebook's file is missing from {tx.path}. Put it back, or connect its drive."
        )


# Changes


@retried
def _change(notebook: Notebook, request: Request) -> Answer:
    with notebook.transaction() as tx:
        _check_the_file(tx)
        if request.tick:
            return _told(tx, _tick(tx, request.tick))
        if request.add:
            return _told(tx, _add(tx, request.add))
        if request.clear:
            return _told(tx, _clear(tx, request.clear, request.in_sight))
        assert request.undo
        return _told(tx, _undo(tx, request.undo))


def _told(tx: Transaction, made: Answer) -> Answer:
    """Have the chat's next reply name a change. Call this in the transaction that made it."""
    if made.change:
        said = f"{made.said[0].lower()}{made.said[1:-1]} (change {made.change.number})"
        tx.history.record_done_in_the_view(made.change.number, said)
    return made


def _present(tx: Transaction, drawn: DrawnNote | None) -> Note | None:
    return tx.history.present(drawn.id, drawn.last_change) if drawn else None


def _tick(tx: Transaction, click: Click) -> Answer:
    note = _present(tx, click.note)
    names = line_names(note) if note else {}
    parsed = outline(note.text if note else "")
    todo = next((todo for todo in parsed.todos if names[todo.number] == click.name), None)
    if not (note and todo):
        return Answer("That todo had changed meanwhile, so nothing was done.", is_refused=True)
    words = quoted(_words(todo))
    if _due(todo) != click.due:
        said = f"{words} has already moved to {_long_day(str(_due(todo)))}."
        return Answer(said, to_find=click.name.key)
    if (todo.state == DONE) == click.done:
        return Answer(f"{words} was {todo.state} already.")
    found = Found(note, parsed, todo)
    if click.done and stands(tx, found, str(date.today())):  # So a click can safely be sent twice.
        return Answer(f"{words} was done today already.", to_find=click.name.key)
    ticked = tick_found(tx, [found], Tick(click.done), None)
    ((_, now),) = ticked.todos
    under = f" under {quoted(_words(todo.parent))}" if todo.parent else ""
    said = f"{'Ticked' if click.done else 'Unticked'} {words}{under}{_in(note, 'in')}"
    if _due(now) != _due(todo):
        said += f", next due on {_long_day(str(_due(now)))}"
    return Answer(f"{said}.", tx.snapshot.last_change())


def _add(tx: Transaction, new: NewTodo) -> Answer:
    """A todo that is open is not added again, so none is doubled when a reply is lost."""
    typed = read_line(" ".join(new.words.split()))
    words = typed.words if typed.box or typed.bullet == "- " else typed.text
    if not words:
        return Answer("Type the words of the todo first.", is_refused=True)
    text = f"- [ ] {words}"
    if note := _present(tx, new.to):
        edit = reword(note, add_by_form(note, text, this_minute(), takes_todos=False).text)
    elif new.to:
        return Answer(f"That list is gone, so {quoted(words)} was not added.", is_refused=True)
    else:
        alike = tx.snapshot.at(tx.snapshot.with_todos_containing(fold(words)))
        had = next((other for other in alike if other.text == text), None)
        edit = Edit(had, Note(this_minute(), text, position=END))
    outcome = save(tx, ADD, [edit])
    if not outcome.change:
        return Answer(f"{quoted(words)} is on the list already.")
    note = tx.snapshot.by_id(outcome.edits[0].note.id) or edit.note
    names = line_names(note)
    keys = [names[line.number].key for line in changes_in(edit) if line.number in names]
    said = f"Added {quoted(words)}{_in(note, 'to')}."
    return Answer(said, tx.snapshot.last_change(), to_find=keys[0] if keys else "")


def _clear(tx: Transaction, drawn: DrawnNote, in_sight: tuple[LineName, ...]) -> Answer:
    """A done todo goes only if the user could see it, and all that stands under it."""
    note = _present(tx, drawn)
    if not note:
        return Answer("That list is gone.", is_refused=True)
    visible = set(in_sight)
    hidden = {number for number, name in line_names(note).items() if name not in visible}
    removed = [
        n for n in tick_found(tx, [], Tick(), note, hidden).cleared.removed if n.text.strip()
    ]
    if not removed:
        return Answer("Nothing was cleared. A todo stays if anything under it is open or hidden.")
    done = sum(line.state == DONE for line in removed)
    said = f"Cleared {plural(done, 'done todo')}{_in(note, 'from')}"
    if under := len(removed) - done:
        said += f", with {plural(under, 'line')} underneath"
    return Answer(f"{said}.", tx.snapshot.last_change())


def _undo(tx: Transaction, change: ChangeId) -> Answer:
    if not (change.number and tx.snapshot.has_passed(change)):
        return Answer("That is no longer in the history, so it stays.", is_refused=True)
    if tx.history.undone_by(change.number):
        return Answer("That was undone already.")
    try:
        undone = revert(tx, tx.history.get(change.number))
    except NotebookError:
        return Answer("That has been changed since, so it stays. Ask Claude.", is_refused=True)
    if not undone.outcome.edits:
        return Answer("There was nothing left of that to undo.")
    said = f"Undid the change that {undone.target.summary}."
    return Answer(said, ChangeId(undone.outcome.change))


def _in(note: Note, preposition: str) -> str:
    return f" {preposition} {quoted(note.title)}" if note.title else ""


# The page


@retried
def _page(notebook: Notebook, request: Request) -> Json | None:
    """If the list that is asked for is not there, all lists are shown."""
    remark = "That list is gone." if request.list else ""
    with notebook.reading() as tx:
        _check_the_file(tx)
        version = f"{date.today()} {tx.snapshot.version()}"
        if version == request.unless_version:
            return None
        note, last_change = _present(tx, request.list), tx.history.last_number()
        if title := clean_title(request.title):
            titled = called(tx.snapshot, title)
            note = titled[0] if len(titled) == 1 else None
            remark = f"{'Several lists are' if titled else 'No list is'} called {quoted(title)}."
        total = count_todos(note)[OPEN] if note else tx.snapshot.count_open_todos(Filter())
        lists = _lists(tx.snapshot, request.with_plain_lists)
        index = list(islice(lists, request.most.get("index", 0)))
        logs = logs_of(tx.snapshot, str(date.today().year))
        came = _came_since(tx, request.opened) if request.opened else {}
        moment = Moment(last_change, tx.snapshot.version().revision)
    layout = Layout(came | request.pins, request.most, request.with_done, logs)
    sections = [layout.of_list(note)] if note else layout.of_all(notebook)
    return {
        "version": version,
        "moment": moment._asdict(),
        "today": date.today(),
        "list": note and _list(note, last_change),
        "open": total,
        "remark": "" if note else remark,
        "sections": [_section(section, last_change) for section in sections],
        "index": [_list(each, last_change) for each in index],
    }


def _came_since(tx: Transaction, opened: Moment) -> dict[str, Pin]:
    """A pin for each open todo that a call has written since, up to a long list's worth."""
    keys = (
        line_names(note)[todo.number].key
        for note in tx.snapshot.arrivals(opened.revision, MAX_NOTE).notes
        for todo in outline(note.text).todos
        if todo.state == OPEN and tx.history.ledger.last_written(digest(key(todo))) > opened.change
    )
    return dict.fromkeys(islice(keys, MOST["whole"]), Pin())


def _lists(snapshot: Snapshot, with_plain: bool) -> Iterator[Note]:
    """Newest first: all that have a todo, open or done, and recent ones that are empty or plain."""
    with_todos = set(snapshot.with_todos_containing())
    recent = snapshot.at(each.position for each in snapshot.last_changed_titles(MOST_RECENT))
    others = {
        note.position
        for note in recent
        if not body_of(note.text) or (with_plain and is_list(outline(note.text).body))
    }
    for position in snapshot.last_labelled(labels.TITLED):
        if position in with_todos or position in others:
            yield from snapshot.at([position])


def _list(note: Note, last_change: int) -> Json:
    return {
        "key": str(note.position),
        "note": DrawnNote(note.id, last_change),
        "title": note.title,
        "open": count_todos(note)[OPEN],
        "done": count_todos(note)[DONE],
    }


def _section(section: Section, last_change: int) -> Json:
    kind, rows, has_more, note = section
    return {
        "kind": kind,
        "has_more": has_more,
        "rows": list(_rows(rows, last_change)),
        "list": note and _list(note, last_change),
        "day": _day_name(rows[0].when[:10]) if rows and kind == "day" else "",
    }


def _rows(rows: list[ViewRow], last_change: int) -> Iterator[Json]:
    """In a list, a line comes under its headings and parents, even those that have no box here."""
    drawn: set[Line] = set()
    for row in rows:
        line = row.found.line
        for above in [] if row.when else line.place:
            if above not in drawn:
                yield _plain_row(row.found.note, above)
        drawn.update(line.place, [line])
        yield _plain_row(row.found.note, line) | _details(row) | _box(row, last_change)


def _plain_row(note: Note, line: Line) -> Json:
    return {
        "name": line_names(note).get(line.number),
        "state": line.state,
        "words": _words(line),
        "depth": sum(not above.is_heading for above in line.place),
        "is_heading": line.is_heading and not (line.date and line.words),
    }


def _details(row: ViewRow) -> Json:
    """Under a day, a line is away from its note, and needs its list and place."""
    note, parsed, line = row.found
    repeats = [plan.repeat.said for plan in line.plans if plan.repeat and not line.plans[1:]]
    details = {"day": _day_beside(row), "repeat": "".join(repeats), "is_late": is_overdue(line)}
    if not row.when:
        return details
    where = list(filter(None, [note.title, *map(_words, line.place)]))
    # A date that stands alone, as in a heading, is shown by the line under it.
    worded = next((each for each in [line, *parsed.under(line)] if each.words), line)
    return details | {"words": _words(worded), "where": where, "depth": 0, "is_heading": False}


def _day_beside(row: ViewRow) -> str:
    """Under its day's heading, only a time or the end of a span is still to be said."""
    line, day = row.found.line, row.when[:10]
    plan = line.due or next(iter(line.plans), None)
    if day >= str(date.today()) and not (row.pin and row.pin.is_ticked):
        spans = plan.spans_from(date.fromisoformat(day)) if plan else iter(())
        first, last = next(spans, (day, day))
        return f"until {_short_day(last)}" if first <= day < last else line.date[11:]
    if plan:
        return " – ".join(map(_short_day, dict.fromkeys([plan.first, plan.last])))
    return _short_day(line.date[:10]) if line.date and not line.box else ""


def _box(row: ViewRow, last_change: int) -> Json:
    """A repeating todo that was ticked here is drawn as done, beside its next day."""
    note, _, line = row.found
    if not line.is_todo:
        return {}
    pin = row.pin if row.pin and row.pin.is_ticked else Pin(row.when, _due(line))
    done = line.state == DONE or pin.is_ticked
    name = line_names(note)[line.number]
    click = Click(DrawnNote(note.id, last_change), name, pin.due, not done)
    return {"key": name.key, "done": done, "pin": pin, "click": click}


def _due(line: Line) -> date | None:
    return date.fromisoformat(line.due.first) if line.due else None


def _words(line: Line) -> str:
    """Without its day and its repeat, which are shown apart. Several days stay as they are."""
    if line.date and not line.words:
        return _long_day(line.date)
    # With its day cut out, `Dentist on DAY at 15:30` would not read well, nor `DAY, or else DAY`.
    needs_its_day = line.around_its_days[0].endswith(" on ") or line.plans != line.own_plans
    return line.words if needs_its_day else line.bare_words


def _day_name(day: str) -> str:
    days_ahead = (date.fromisoformat(day) - date.today()).days
    return {0: "Today", 1: "Tomorrow"}.get(days_ahead) or _long_day(day)


def _long_day(day: str) -> str:
    """Such as "Tuesday 5 January"."""
    when = date.fromisoformat(day[:10])
    return f"{when:%A} {when.day} {when:%B}" + f" {when.year}" * (when.year != date.today().year)


def _short_day(day: str) -> str:
    when = date.fromisoformat(day)
    return f"{when.day} {when:%b}" + f" {when.year}" * (when.year != date.today().year)
