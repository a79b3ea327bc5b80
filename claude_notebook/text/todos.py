"""Todos: lines with a box."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from .dates import DATE
from .days import NamedDay, moved_on, named_days
from .lines import phrase, words
from .markup import BULLET, DONE_BOXES, INDENT, prose
from .strings import in_pieces

# A todo may follow the date that starts an entry. `[/]` is begun, and so still open.
_TODO = re.compile(
    rf"^{INDENT}(?:{DATE}[ \d:]*?)?(?P<item>(?:{BULLET}[ \t\xa0]*)?"
    r"(?P<box>\[[ \xa0/xX]?\])[ \t\xa0]+(?P<words>\S.*))",
    re.MULTILINE,
)
_DUE_MARK = r"(?i)(?:\bdue:{0,2}|\bby|📅\ufe0f?)[ \[]*\Z"
# When it was made, may be started, was done or was dropped
_OTHER_MARK = r"(?i)(?:[➕🛫✅❌]\ufe0f?|\b(?:created|start|completion)::|\bcreated:?) *\Z"


class Todo(NamedTuple):
    item: str  # "- [ ] pay the rent, due 2026-11-20"
    words: str  # "pay the rent, due 2026-11-20"
    done: bool
    due: str  # "2026-11-20", or ""
    box_start: int  # in the note's text
    end: int


def todos_in(text: str) -> Sequence[Todo]:
    return _todos_in(prose(text)) if "[" in text else []


@in_pieces
def _todos_in(piece: str, offset: int) -> list[Todo]:
    todos = []
    for line in _TODO.finditer(piece):
        due = _due(line["words"])
        done = line["box"] in DONE_BOXES
        start, end = offset + line.start("box"), offset + line.end()
        todos.append(Todo(line["item"], line["words"], done, due.day if due else "", start, end))
    return todos


def _due(text: str) -> NamedDay | None:
    """The day that is marked as the due one, or else the first that the todo names."""
    days = named_days(text)
    if not days:
        return None
    marked = [day for day in days if re.search(_DUE_MARK, _just_before(text, day))]
    unmarked = [day for day in days if not re.search(_OTHER_MARK, _just_before(text, day))]
    return next(iter(marked + unmarked), None)


def _just_before(text: str, day: NamedDay) -> str:
    return text[max(day.start - 16, 0) : day.start]


def has_words(todo: str, wanted: str) -> bool:
    """Whether a todo has each of the wanted words, whole and in any order."""
    has = phrase([todo])
    parts = [part for part in wanted.split() if part.strip("-,.&")] or [wanted]
    return all(phrase([part]) in has for part in parts)


def is_whole(wanted: str, todo: str) -> bool:
    """Whether the words are all of a todo, but for its tags, its due day and what follows that."""
    undated = re.split(rf"(?:\b(?:due|by|on):? *|[📅🔁] *)?(?:{DATE})|🔁", todo)[0]
    untagged = re.sub(r"(?<!\S)#\S+", " ", undated)
    return words(wanted) in (words(todo), words(undated), words(untagged))


def ticked(text: str, todos: list[Todo], done: bool, today: date) -> str:
    """The text with these todos ticked or reopened. A repeating one moves on and stays open."""
    pieces, copied = [], 0
    for todo in sorted(todos, key=lambda todo: todo.box_start):
        box_end = text.index("]", todo.box_start) + 1
        box, rest = "[x]" if done else "[ ]", text[box_end : todo.end]
        due = _due(rest)
        if done and due and (next_time := moved_on(rest, due, today)):
            box, rest = "[ ]", next_time
        pieces += [text[copied : todo.box_start], box, rest]
        copied = todo.end
    return "".join(pieces) + text[copied:]
