"""The log of what was done: an ordinary log for each year, with an entry for each tick.

2027-01-04 09:10  # Done 2027
  2027-01-19  Ben > passport · [[Trip]]
  2027-02-01  pay the piano teacher · [[Bills]] · by transfer

An entry has its day, its subject (the todo's place, words and list), and any remark.
"""

import re
from collections import Counter
from collections.abc import Iterable

from ..text.diff import changed_lines
from ..text.note import Edit, Note
from ..text.outline import Line, outline
from ..text.titles import can_be_linked, same_title

APART = " · "

_TITLE = re.compile(r"(?i)done \d{4}(?: \(\d+\))?")  # A log that is full goes on in `(2)`.
_PARTS = re.compile(f"{APART}| > ")
_LIST = re.compile(rf"{APART}\[\[([^\]]*)\]\]")


def is_done_log(note: Note) -> bool:
    return bool(_TITLE.fullmatch(note.title))


def subject_of(todo: Line, title: str) -> str:
    """Such as `Ben > passport · [[Trip]]`. The day of an entry that it stands under is left out."""
    path = [line.bare_words for line in todo.place if line.box or not line.date]
    its_list = f"[[{title}]]" if can_be_linked(title) else title
    return APART.join(filter(None, [" > ".join([*path, todo.bare_words]), its_list]))


def entry_for(subject: str, day: str, remark: str) -> str:
    """Words such as `[ ] x` would make the entry a todo, so they get a Markdown backslash."""
    entry = f"{day}  {APART.join(filter(None, [subject, remark]))}"
    return entry.replace("[", "\\[", 1) if outline(entry).lines[0].box else entry


def subjects_in(entry: str) -> Iterable[str]:
    """What an entry's subject can be, given that a todo's own words may have a `·` too."""
    parts = entry.partition("  ")[2].split(APART)
    for count in range(1, len(parts) + 1):
        if count == len(parts) or not parts[count].startswith("[["):
            yield APART.join(parts[:count])


def count_subjects(logs: Iterable[Note]) -> Counter[str]:
    entries = (entry for log in logs for entry in log.text.split("\n"))
    return Counter(subject for entry in entries for subject in subjects_in(entry))


def subjects_added(edits: list[Edit]) -> set[str]:
    """Those of which the logs have more entries after these edits than before."""
    gained = Counter[str]()
    for edit in edits:
        before, after = (note.text if note and is_done_log(note) else "" for note in edit)
        if not (before or after):
            continue
        for change in changed_lines(before, after):
            gained.update(subjects_in(change.new or ""))
            gained.subtract(subjects_in(change.old or ""))
    return set(+gained)


def entries_of(log: Note, subject: str, since: str) -> list[Line]:
    """From this day on."""
    recent = (entry for entry in outline(log.text).dated if entry.date >= since)
    return [entry for entry in recent if subject in subjects_in(entry.text)]


def parts_of_todos(note: Note | None) -> set[str]:
    """The words of its todos and of their places, in the parts that an entry has them in."""
    todos = outline(note.text).todos if note and "[" in note.text else []
    return {_PARTS.split(line.bare_words)[0] for todo in todos for line in [*todo.place, todo]}


def entries_with(log: Note, parts: set[str]) -> list[Line]:
    entries = outline(log.text).dated
    return [each for each in entries if not parts.isdisjoint(_PARTS.split(each.words.lstrip("\\")))]


def lists_in(log: Note) -> list[str]:
    """The titles that its entries link to."""
    return list(dict.fromkeys(_LIST.findall(log.text)))


def entries_of_list(log: Note, title: str) -> list[Line]:
    spellings = [name for name in lists_in(log) if same_title(name, title)]
    entries = outline(log.text).dated
    return [each for name in spellings for each in entries if f"{APART}[[{name}]]" in each.text]
