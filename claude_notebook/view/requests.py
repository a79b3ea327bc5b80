"""Answers the requests of page.html. All that is worded here is for a person, not a model."""

import functools
import json
from datetime import date
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from ..actions import saves
from ..actions.undo import undo
from ..errors import NotebookError
from ..storage.notebooks import Notebook, retried
from ..text.outline import outline, read_line
from ..text.strings import quoted
from ..text.titles import clean_title, quoted_title
from . import overview
from .overview import Overview, Place, Row, Section

URI = "ui://notebook/todos.html"

Json = dict[str, Any]
# A position is too large for a JavaScript number, so a place travels as text.
SpelledPlace = Annotated[str, Field(pattern=r"^[0-9]{1,19}-[0-9]{1,9}$")]


class Tick(NamedTuple):
    place: SpelledPlace
    note: str
    words: str
    done: bool


class Add(NamedTuple):
    words: str
    title: str


class Request(NamedTuple):
    """What to show, and at most one change to make first."""

    title: str = ""
    ticked: Annotated[tuple[SpelledPlace, ...], Field(max_length=500)] = ()
    tick: Tick | None = None
    add: Add | None = None
    undo: int = 0


def html() -> str:
    return Path(__file__).with_name("page.html").read_text(encoding="utf-8")


@functools.cache
def _requests() -> TypeAdapter[Request]:
    """Built when first needed, to keep the launch quick."""
    return TypeAdapter(Request)


def answer(notebook: Notebook, text: str) -> str:
    """JSON with the `page` as it now is, and what was `said` of the change or its `problem`."""
    try:
        request = _requests().validate_json(text)
    except ValidationError:
        raise NotebookError("This is only for the view. Use show_todos or tick_todos.") from None
    reply: Json = {}
    try:
        reply |= _change(notebook, request)
    except NotebookError as error:
        reply["problem"] = str(error)
    try:
        reply["page"] = _page(_overview(notebook, request), bool(request.title.strip()))
    except NotebookError as error:
        reply.setdefault("problem", str(error))
    return json.dumps(reply, ensure_ascii=False)


def _change(notebook: Notebook, request: Request) -> Json:
    if request.tick:
        return _tick(notebook, request.tick)
    if request.add:
        return _add(notebook, request.add)
    if request.undo:
        return _undo(notebook, request.undo)
    return {}


def _tick(notebook: Notebook, tick: Tick) -> Json:
    outcome = overview.tick_row(notebook, _place(tick.place), tick.note, tick.words, tick.done)
    old, new = outcome.edits[0]
    assert old and new
    said = f"{'Ticked' if tick.done else 'Unticked'} {quoted(tick.words)}"
    said += f" in {quoted(new.title)}." if new.title else "."
    for before, after in zip(outline(old.text).todos, outline(new.text).todos, strict=True):
        if before.due and after.due and before.due.first != after.due.first:
            said += f" It is next due on {_long_day(after.due.first)}."
    return {"said": said, "change": outcome.change, "can_undo": bool(outcome.change)}


def _add(notebook: Notebook, add: Add) -> Json:
    typed = read_line(" ".join(add.words.split()))
    words = typed.words if typed.box or typed.bullet == "- " else typed.text
    if not words:
        raise NotebookError("Type the words of the todo first.")
    if add.title:
        _check_title(notebook, add.title)
    outcome = saves.add(notebook, f"- [ ] {words}", add.title)
    if not outcome.change:
        return {"said": f"{quoted(words)} is on the list already."}
    said = f"Added {quoted(words)}" + (f" to {quoted(add.title)}." if add.title else ".")
    return {"said": said, "change": outcome.change, "can_undo": True}


def _undo(notebook: Notebook, change: int) -> Json:
    try:
        undone = undo(notebook, change)
    except NotebookError:  # Its message speaks of tools, and Claude will get it when asked.
        raise NotebookError(
            "That could not be undone here; it may have been changed since. Ask Claude to help."
        ) from None
    return {
        "said": f"Undid the change that {undone.target.summary}.",
        "change": undone.outcome.change,
    }


@retried
def _check_title(notebook: Notebook, title: str) -> None:
    with notebook.reading() as tx:
        count = len(tx.snapshot.by_title(clean_title(title)))
    if count == 0:
        raise NotebookError(f"There is no list called {quoted_title(title)}.")
    if count > 1:
        raise NotebookError(
            f"{count} notes are called {quoted_title(title)}. Ask Claude to rename one."
        )


def _overview(notebook: Notebook, request: Request) -> Overview:
    just_ticked = set(map(_place, request.ticked))
    if not request.title.strip():
        return overview.of_all(notebook, just_ticked)
    _check_title(notebook, request.title)
    return overview.of_list(notebook, request.title, just_ticked)


def _place(spelled: str) -> Place:
    position, number = spelled.split("-")
    return Place(int(position), int(number))


def _page(found: Overview, is_one_list: bool) -> Json:
    rows = [row for section in found.sections for row in section.rows]
    lists = [section.name for section in found.sections if section.kind == "list"]
    lists += [row.note.title for row in rows if row.place]
    remark = ""
    if not rows:
        remark = "Nothing to do."
    elif found.left_out or found.has_more_ahead:
        remark = "There is more than fits here. Ask Claude for a list by name, or for your agenda."
    return {
        "title": found.sections[0].name if is_one_list else "",
        "open": found.open_todos,
        "sections": [_section(section) for section in found.sections],
        "lists": list(dict.fromkeys(filter(None, lists))),
        "remark": remark,
    }


def _section(section: Section) -> Json:
    heading = section.name or "Not in a list"
    if section.kind == "overdue":
        heading = "Overdue"
    elif section.kind == "day":
        days_ahead = (date.fromisoformat(section.name) - date.today()).days
        heading = {0: "Today", 1: "Tomorrow"}.get(days_ahead) or _long_day(section.name)
    return {
        "kind": section.kind,
        "heading": heading,
        "title": section.name if section.kind == "list" else "",
        "rows": [_row(row, section) for row in section.rows],
        "more": section.more,
    }


def _row(row: Row, section: Section) -> Json:
    in_its_list = section.kind == "list"
    is_late = in_its_list and row.is_overdue
    detail = "" if in_its_list else row.note.title
    return {
        "place": f"{row.place.position}-{row.place.number}" if row.place else "",
        "note": row.note.id,
        "words": row.words,
        "done": row.done,
        "late": is_late,
        "detail": "overdue" if is_late else detail,
    }


def _long_day(day: str) -> str:
    """Such as "Tuesday 5 January"."""
    when = date.fromisoformat(day)
    return f"{when:%A} {when.day} {when:%B}"
