"""What an outside change took back of the changes made here, and how to put that back.

All of it goes line by line, and a line is known without its indentation.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .diff import ALIKE, LineChange, likeness, line_hunks, tokens
from .markup import item
from .merge import Merged, merge_line
from .note import Note
from .strings import fold
from .titles import same_title

_BOXES = {"[ ]", "[x]"}


class Written(NamedTuple):
    """What changes made here did to one line."""

    words: frozenset[str] = frozenset()  # that they put there
    dropped: frozenset[str] = frozenset()  # that they took out
    forms: tuple[str, ...] = ()  # how the line read before each of them


class Recent:
    """What some changes made here, such as the last week's, did to one note."""

    def __init__(self) -> None:
        self.written: dict[str, Written] = {}
        self.removed: set[str] = set()  # the keys of lines that they removed

    def follow(self, change: LineChange, made_here: bool) -> None:
        """Take in the next change to a line, oldest first."""
        old, new = (change.old or "").strip(), (change.new or "").strip()
        before = self.written.get(old, Written())
        was, now = _words(old), _words(new)
        if not made_here:
            if new and old in self.written:  # Our words stay ours when the line is ticked by hand.
                self.written.setdefault(new, before._replace(words=before.words & now))
        elif not new:
            self.removed.update(map(key, (old, *before.forms)))
        elif not old:
            self.written[new] = Written(now - _BOXES)
            self.removed.discard(key(new))
        elif old != new:
            forms = tuple(form for form in (*before.forms, old) if form != new)
            words = (before.words | (now - was)) & now
            self.written[new] = Written(words, (before.dropped | was) - now, forms)


class _Departure(NamedTuple):
    """A line of the old text that the new one lacks."""

    number: int
    line: str
    became: str  # the new line that stands for it, or ""


def key(line: str) -> str:
    """A line without its bullet, box, case or spacing."""
    return fold(item(line).words)


def keys(notes: Iterable[Note]) -> set[str]:
    """Of the notes' lines as the file has them: a first line has its date."""
    lines = (line for note in notes for line in f"{note.date} {note.text}".split("\n"))
    return set(map(key, lines))


# Noticing


def lost_lines(old: Note, new: Note, recent: Recent, elsewhere: set[str]) -> set[str]:
    """The lines of `old` in which `new` takes back something that was written here.

    `elsewhere` has the keys of lines that have only moved out of the note.
    """
    if not recent.written:
        return set()
    same_note = old.date == new.date
    came = _phrase(_arrivals(old, new)) if same_note else ""
    lost = set()
    for _, line, became in _departures(old, new, recent):
        if not (written := recent.written.get(line)):
            continue
        if became in written.forms:
            is_lost = not _words(line) < _words(became)  # Otherwise words have only come back.
        elif became and _stands_for(became, line, written, same_note):
            is_lost = False
        elif became and written.words & _BOXES:
            is_lost = True
        else:  # It may have been wrapped, joined to another line, or moved.
            is_there = _phrase([line]) in came or key(line) in elsewhere
            is_lost = bool(written.words) and not is_there
        if is_lost:
            lost.add(line)
    return lost


def returned_lines(old: Note, new: Note, recent: Recent) -> list[str]:
    """The lines of `new` that bring back something that was removed here."""
    if not (recent.written or recent.removed):
        return []
    present = set(map(key, old.text.split("\n"))) if recent.removed else set()
    lines = [line for line in _arrivals(old, new) if key(line) in recent.removed - present - {""}]
    for _, line, became in _departures(old, new, recent):
        dropped = recent.written.get(line, Written()).dropped - _BOXES
        if dropped and dropped <= _words(became):
            lines.append(became)
    return lines


def is_cut_off(old: Note, new: Note) -> bool:
    """Whether a note has only lost its end, as when a file is read while it is being saved."""
    return old.date == new.date and old.text.startswith(new.text)


# Putting back


def is_version_of(old: Note, other: Note, recent: Recent) -> bool:
    """Whether the two are one note, and not two that were written in the same minute."""
    if old.title and other.title and same_title(old.title, other.title):
        return True
    if old.date != other.date and old.text.partition("\n")[0] != other.text.partition("\n")[0]:
        return False
    missing = 0
    for number, line, became in _departures(old, other, recent):
        written = recent.written.get(line)
        if not became or _mended(line, became, written, same_note=True) is None:
            missing += 1
        elif number == 0:
            return True
    lines = [line for line in old.text.split("\n") if line.strip()]
    return 2 * missing <= len(lines) and not (old.title and other.title and len(lines) == 2)


def put_back(wanted: set[str], old: Note, present: Note, recent: Recent) -> Merged:
    """The present text with the wanted lines of the old. None of its own lines goes."""
    if old.title and present.title and same_title(old.title, present.title):
        wanted = wanted - {old.text.partition("\n")[0].strip()}
    missing: set[int] = set()
    mended: dict[str, str] = {}
    clashed = False
    for number, line, became in _departures(old, present, recent):
        if line not in wanted:
            continue
        written = recent.written.get(line)
        if became and (one_line := _mended(line, became, written, old.date == present.date)):
            mended[became] = one_line
        else:
            missing.add(number)
            clashed = clashed or (bool(became) and likeness(line, became) >= ALIKE)

    old_lines = old.text.split("\n")
    present_lines = present.text.split("\n")
    lines, copied = [], 0
    for start, end, new in line_hunks(old_lines, present_lines):
        new = [line.replace(line.strip(), mended.pop(line.strip(), line.strip())) for line in new]
        restored = []
        if not missing.isdisjoint(range(start, end)):  # Blank lines and rules come with the rest.
            numbers = (n for n in range(start, end) if n in missing or not _words(old_lines[n]))
            restored = [old_lines[number] for number in numbers]
        above = 1 if start == 0 and present.title else 0  # The title stays first.
        lines += [*old_lines[copied:start], *new[:above], *restored, *new[above:]]
        copied = end
    return Merged("\n".join(lines + old_lines[copied:]), clashed)


def _mended(line: str, became: str, written: Written | None, same_note: bool) -> str | None:
    """One line that does for both a lost line and what stands in its place, if there is one."""
    if written and became in written.forms:
        return line
    if not written and same_note and line.startswith(became):  # It was cut off in mid-save.
        return line
    written = written or Written(_words(line) - _BOXES)
    if _stands_for(became, line, written, same_note):
        return became
    if key(line) == key(became):
        return line
    base = max(written.forms, key=lambda form: likeness(form, became), default="")
    if base and likeness(base, became) >= ALIKE:
        merged = merge_line(base, line, became)
        if merged and written.words <= _words(merged):
            return merged
    return None


# Comparing lines


def _departures(old: Note, new: Note, recent: Recent) -> Iterator[_Departure]:
    old_lines = [line.strip() for line in old.text.split("\n")]
    hunks = line_hunks(old_lines, [line.strip() for line in new.text.split("\n")])
    came = defaultdict(list)
    for hunk in hunks:
        for line in hunk.new:
            came[key(line)].append(line)
    for start, end, new_lines in hunks:
        for number in range(start, end):
            line = old_lines[number]
            same_words = came.get(key(line), [])
            if line in same_words:  # It has only moved.
                same_words.remove(line)
            elif line:
                forms = recent.written.get(line, Written()).forms
                stale = [form for form in forms if form in came.get(key(form), [])]
                in_its_place = new_lines if end - start == len(new_lines) == 1 else []
                yield _Departure(number, line, next(iter(same_words + stale + in_its_place), ""))


def _arrivals(old: Note, new: Note) -> list[str]:
    """The lines of the new text that the old one lacks."""
    known = {line.strip() for line in old.text.split("\n")}
    return [line.strip() for line in new.text.split("\n") if line.strip() not in known]


def _stands_for(became: str, line: str, written: Written, same_note: bool) -> bool:
    """Whether it has all that was written here. In another note, more words make another item."""
    if not same_note and key(became) != key(line):
        return False
    words = _words(became)
    return all(any(_respells(new, word) for new in words) for word in written.words - words)


def _respells(new: str, word: str) -> bool:
    """Whether a long word has only gained a letter, or had two swapped: `plumbr` to `plumber`."""
    if not (5 <= len(word) <= 30 and word.isalpha()):
        return False
    places = range(len(word))
    swapped = (word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places)
    return new in swapped or any(new[:at] + new[at + 1 :] == word for at in places)


def _words(line: str) -> frozenset[str]:
    """Its words and emoji, and the state of its box."""
    parts = item(line)
    words = [word for word in tokens(fold(parts.words)) if word.isalnum() or not word.isascii()]
    if parts.box:
        words.append("[x]" if parts.box in ("[x]", "[X]") else "[ ]")
    return frozenset(words)


def _phrase(lines: list[str]) -> str:
    """The lines' words in order, with a space on each side of each."""
    words = (word for line in lines for word in tokens(key(line)) if word != " ")
    return f" {' '.join(words)} "
