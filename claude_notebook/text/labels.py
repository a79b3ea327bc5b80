"""What a note can be looked up by. The snapshot keeps these beside each note."""

import re
from collections import Counter
from datetime import date

from .days import Repeat, named_days
from .entries import dated_entries, written_entries
from .note import Note
from .strings import fold
from .titles import links_in, title_key
from .todos import todos_in

# The kinds of label, and the value that each has
TITLE = "title"  # the title's key
TAG = "tag"
LINK = "link"  # the key of a title that the note links to
ENTRY = "entry"  # a day on which a log has an entry
NAMES = "names"  # a day that a line names
REPEATS = "repeats"  # a repeat, spelled by `spell`
DUE = "due"  # the day on which an open todo is due, or "" if it has none
OPEN, DONE = "open", "done"  # the folded words of a todo

# Most notes have none of these, and so no label.
_MAY_HAVE_LABELS = re.compile(r"[#＃\[12-]")


def labels_of(note: Note) -> dict[tuple[str, str], int]:
    """How often the note has each kind and value."""
    text = note.text
    if not _MAY_HAVE_LABELS.search(text):
        return {}
    labels = [(TAG, tag) for tag in note.tags]
    labels += [(LINK, key) for key in links_in(text)]
    if title := note.title:
        labels.append((TITLE, title_key(title)))
        if dated_entries(text):
            labels += [(ENTRY, day) for day in {entry.day for entry in written_entries(note)}]
    for todo in todos_in(text):
        labels.append((DONE if todo.done else OPEN, fold(todo.words)))
        if not todo.done:
            labels.append((DUE, todo.due))
    for named in named_days(text):
        labels.append((REPEATS, spell(named.repeat)) if named.repeat else (NAMES, named.day))
    return Counter(labels)


def spell(repeat: Repeat) -> str:
    return " ".join(map(str, repeat))


def read_repeat(spelled: str) -> Repeat:
    first, step, unit, day_of_month = spelled.split()
    return Repeat(date.fromisoformat(first), int(step), unit, int(day_of_month))
