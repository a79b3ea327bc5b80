"""What browse_notes lists: titles, tags and changes, beside the todos and the agenda."""

import time
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ..advice import call
from ..errors import NotebookError, check_at_least
from ..storage import labels
from ..storage.database import LARGEST
from ..storage.history import UNDO, Change, History
from ..storage.notebooks import Notebook, retried
from ..text.dates import Filter
from ..text.note import Note
from ..text.strings import readable, shorten
from .agenda import agenda_reply
from .names import titles_containing
from .notes import Page
from .overview import overview_reply
from .replies import (
    MOST_LINES,
    PAGE,
    WIDTH,
    arguments_for,
    fitting,
    indented,
    scope,
    short_heading,
    with_when_changed,
)
from .todos import open_todos, todo_lines

READ_AT_ONCE = 50  # titled notes


class ListedChange(NamedTuple):
    change: Change
    undone_by: int

    def __str__(self) -> str:
        change = self.change
        how = "outside the tools: " if change.is_outside else ""
        if change.action == UNDO:
            how = f"undo of change {change.undoes}: " if change.undoes else "undo in part: "
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(change.at))
        undone = f" (undone by change {self.undone_by})" if self.undone_by else ""
        return f"change {change.number}  {when}  {how}{change.summary}{undone}"


class Changes(NamedTuple):
    page: list[ListedChange]  # newest first
    total: int


@retried
def changes(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Changes:
    if only.tag:
        raise NotebookError("Changes cannot be listed by tag. Leave it out.")
    start = _midnight(only.since) if only.since else 0
    end = _midnight(only.until, days_later=1) if only.until else LARGEST
    with notebook.reading() as tx:
        page = with_undos(tx.history, tx.history.newest(limit, offset, start, end))
        return Changes(page, tx.history.count(start, end))


def with_undos(history: History, changes: list[Change]) -> list[ListedChange]:
    return [ListedChange(change, history.undone_by(change.number)) for change in changes]


def _midnight(day: date, days_later: int = 0) -> float:
    day = min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # Windows knows no other years.
    return (datetime(day.year, day.month, day.day) + timedelta(days_later)).timestamp()


@retried
def last_number(notebook: Notebook) -> int:
    with notebook.reading() as tx:
        return tx.history.last_number()


class Tag(NamedTuple):
    name: str
    notes: int


@retried
def with_titles(notebook: Notebook, only: Filter, room: int = LARGEST, offset: int = 0) -> Page:
    """The notes that have a title, from the bottom of the file up, until they fill the room."""
    with notebook.reading() as tx:
        positions = tx.snapshot.last_labelled(labels.TITLED)
        if only.is_set:
            admitted = set(tx.snapshot.newest(only))
            positions = [position for position in positions if position in admitted]
        notes: list[Note] = []
        for start in range(offset, len(positions), READ_AT_ONCE):
            notes += (more := tx.snapshot.at(positions[start : start + READ_AT_ONCE]))
            room -= sum(len(short_heading(note) + note.title[:WIDTH]) for note in more)
            if room <= 0:
                break
        return Page(notes, len(positions))


@retried
def completions(notebook: Notebook, typed: str) -> list[str]:
    with notebook.reading() as tx:
        return [readable(title) for title in titles_containing(tx.snapshot, typed, 100)]


@retried
def tags(notebook: Notebook, only: Filter) -> list[Tag]:
    """The most used first."""
    with notebook.reading() as tx:
        counts = tx.snapshot.tag_counts(tx.snapshot.newest(only) if only.is_set else None)
    return sorted(map(Tag._make, counts.items()), key=lambda tag: -tag.notes)


MOST_CHANGES = 20


def browse(notebook: Notebook, show: str, offset: int, only: Filter) -> str:
    check_at_least("offset", offset, 0)
    lines: Iterable[str]
    if show == "overview":
        if offset or only.is_set:
            raise NotebookError("The overview takes no other argument. Say what to show.")
        return overview_reply(notebook)
    if show == "agenda":
        return agenda_reply(notebook, only, offset)
    if show == "todos":
        page, total = open_todos(notebook, only, MOST_LINES, offset)
        lines = todo_lines(page)
    elif show == "titles":
        notes, count, _ = with_titles(notebook, only, PAGE, offset)
        lines, total = map(title_line, notes), count or 0
    elif show == "tags":
        counts = tags(notebook, only)
        lines, total = map(tag_line, counts[offset : offset + MOST_LINES]), len(counts)
    elif show == "changes":
        made, total = changes(notebook, only, MOST_CHANGES, offset)
        lines = map(change_lines, made)
    else:
        raise NotebookError("show must be overview, todos, agenda, titles, tags or changes.")

    name = ("open todos" if show == "todos" else show) + scope(only)
    if not (shown := fitting(lines)):
        return f"There are only {total} {name}. Use a smaller offset." if total else f"No {name}."
    if (end := offset + len(shown)) < total:
        go_on = call("browse_notes", show=show, offset=end, **arguments_for(only))
        shown.append(f"({total - end:,} more: {go_on})")
    return "\n".join(shown)


def title_line(note: Note) -> str:
    return short_heading(note) + with_when_changed(shorten(note.title, WIDTH), note, "  ")


def tag_line(tag: Tag) -> str:
    return f"#{tag.name} ({tag.notes})"


def change_lines(made: ListedChange) -> str:
    return indented(f"{made}\n{made.change.lines}".rstrip())
