"""What a note can be looked up by. The snapshot keeps these beside each note."""

from collections import Counter
from datetime import date

from .days import Repeat, named_days
from .entries import dated_entries, has_introduction, is_log
from .markup import front_matter, item, tags_in
from .note import Note
from .strings import cached_if_long, fold
from .titles import links_in, title_key, title_of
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


def labels_of(note: Note) -> dict[tuple[str, str], int]:
    """How often the note has each kind and value."""
    text = note.text
    has_marks = "#" in text or "[" in text or "＃" in text or "---" in text
    if not (has_marks or "1" in text or "2" in text):
        return {}  # Most notes have none, and this is far quicker than finding that out.
    labels = _labels_in(text)
    if is_log(note) and has_introduction(text):
        return labels | {(ENTRY, note.day): 1}
    return labels


@cached_if_long
def _labels_in(text: str) -> dict[tuple[str, str], int]:
    found = [(TAG, tag) for tag in tags_in(text)]
    if title := title_of(text):
        found.append((TITLE, title_key(title)))
        found += [(ENTRY, day) for day in {entry.day for entry in dated_entries(text)}]
    if "[" in text:
        found += [(LINK, key) for key in links_in(text)]
        for todo in todos_in(text):
            found.append((DONE if todo.done else OPEN, fold(todo.words)))
            if not todo.done:
                found.append((DUE, todo.due))
    for named in named_days(text):
        found.append((REPEATS, spell(named.repeat)) if named.repeat else (NAMES, named.day))
    counts = dict.fromkeys(found, 1)
    return counts if len(counts) == len(found) else Counter(found)


def general_tags(text: str) -> set[str]:
    """The tags that count for all of a note. One in a list item or a plan is that line's alone."""
    first, *others = text.split("\n")
    unlisted = [line for line in others if not item(line).is_listed]
    plans = set(filter(named_days, unlisted))
    lines = [line for line in unlisted if line not in plans]
    is_one_of_the_plans = any(map(tags_in, plans)) and named_days(first) and not title_of(first)
    if not (item(first).is_listed or is_one_of_the_plans):
        lines.insert(0, first)
    front = front_matter(text)
    return tags_in("\n".join(lines)) | tags_in(front[0] if front else "")


def spell(repeat: Repeat) -> str:
    return " ".join(map(str, repeat))


def read_repeat(spelled: str) -> Repeat:
    first, step, unit, day_of_month, last = spelled.split()
    return Repeat(
        date.fromisoformat(first), int(step), unit, int(day_of_month), date.fromisoformat(last)
    )
