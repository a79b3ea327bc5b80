"""Listing the open todos."""

from collections.abc import Iterator
from typing import NamedTuple

from ..storage.notebook import Notebook, retried
from ..storage.snapshot import Snapshot
from ..text import labels
from ..text.dates import Filter
from ..text.markup import tags_in
from ..text.note import Note
from ..text.todos import Todo, todos_in


class Listed(NamedTuple):
    """A todo, and the note that it is in."""

    note: Note
    todo: Todo


class Todos(NamedTuple):
    page: list[Listed]
    total: int


@retried
def open_todos(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Todos:
    """Those with a due day first, by that day; then the others, newest note first."""
    with notebook.reading() as tx:
        return find_open(tx.snapshot, only, limit, offset)


def find_open(snapshot: Snapshot, only: Filter, limit: int, offset: int = 0) -> Todos:
    """A period admits the todos that are due in it."""
    if only.tag:
        found = _tagged(snapshot, only)
        return Todos(found[offset : offset + limit], len(found))
    wanted = offset + limit
    dated = snapshot.labelled(labels.DUE, only.first_day or "0", only.last_day, wanted)
    undated = [] if only.has_period else snapshot.positions(labels.DUE, "")[::-1]
    groups = [(label.value, label.position) for label in dated]
    groups += [("", position) for position in undated[: wanted - len(dated)]]
    page = list(_due_on(snapshot, groups))[offset:wanted]
    return Todos(page, snapshot.total(labels.DUE, only.first_day, only.last_day))


def _due_on(snapshot: Snapshot, groups: list[tuple[str, int]]) -> Iterator[Listed]:
    """For each due day and position, the open todos of that note with that day."""
    by_group: dict[tuple[str, int], list[Listed]] = {}
    for note in snapshot.at({position for _, position in groups}):
        for todo in todos_in(note.text):
            if not todo.done:
                by_group.setdefault((todo.due, note.position), []).append(Listed(note, todo))
    for group in groups:
        yield from by_group[group]


def _tagged(snapshot: Snapshot, only: Filter) -> list[Listed]:
    """A tag counts for the todos that have it or, if none has, for all of its note's."""
    with_tag = snapshot.tagged(only.tag)
    found = []
    for note in snapshot.at(p for p in snapshot.last_labelled(labels.DUE) if p in with_tag):
        todos = todos_in(note.text)
        own = [todo for todo in todos if only.admits_tags(tags_in(todo.words))]
        for todo in own or todos:
            if not todo.done and only.admits_day(todo.due):
                found.append(Listed(note, todo))
    return sorted(found, key=lambda listed: listed.todo.due or "9")
