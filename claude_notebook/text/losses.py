"""What an outside change took back of the changes made here, and how to put that back.

All of it goes line by line, and a line is known without its indentation.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .diff import LineChange, line_hunks, tokens
from .markup import item
from .merge import Merged, merge_line
from .note import Note
from .strings import decode, fold
from .titles import same_title

_BOXES = {"[ ]", "[x]"}
_MOST_PAIRS = 100_000  # of lines to compare with each other


class Written(NamedTuple):
    """What changes made here did to one line."""

    words: frozenset[str] = frozenset()  # that they put there
    dropped: frozenset[str] = frozenset()  # that they took out
    forms: tuple[str, ...] = ()  # how the line read before each of them
    is_new: bool = False  # whether one of them wrote all of it, and none has changed it since


class Recent:
    """What some changes, such as the last week's, did to one note."""

    def __init__(self) -> None:
        self.written: dict[str, Written] = {}
        self.removed: set[str] = set()  # the lines that were removed here

    def follow(self, change: LineChange, made_here: bool, is_undo: bool) -> None:
        """Take in the next change to a line, oldest first."""
        old, new = (change.old or "").strip(), (change.new or "").strip()
        before = self.written.get(old, Written())
        was, now = _words(old), _words(new)
        if not made_here:
            # Our words stay ours when the line is ticked or touched up by hand.
            if old in self.written and _overlap(old, new) > 0.5:
                self.written.setdefault(
                    new, before._replace(words=before.words & now, is_new=False)
                )
        elif not new:
            self.removed |= {old, *before.forms}
        elif not old:
            self.written[new] = Written(now - _BOXES, is_new=not is_undo)
            self.removed.discard(new)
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
    return {key(decode(line)) for note in notes for line in note.raw.splitlines()}


def has_words_of(line: str, other: str) -> bool:
    """Whether a line has all the words of another, whatever its box."""
    words = _words(other) - _BOXES
    return bool(words) and words <= _words(line)


# Noticing


def lost_lines(old: Note, new: Note, recent: Recent, elsewhere: set[str]) -> set[str]:
    """The lines of `old` in which `new` takes back something that was written here.

    `elsewhere` has the keys of lines that have only moved out of the note.
    """
    if not recent.written:
        return set()
    same_note = _is_one_note(old, new)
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
    departures = list(_departures(old, new, recent))
    # A removed line may come back ticked, or with more words; so may one that was there all along.
    removed = {words - _BOXES for words in map(_words, recent.removed)} - {frozenset()}
    had = {departure.became: _words(departure.line) for departure in departures}
    lines = []
    for line in _arrivals(old, new) if removed else []:
        has = _words(line)
        if any(words <= has and not words <= had.get(line, frozenset()) for words in removed):
            lines.append(line)
    for _, line, became in departures:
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
    if not _arrivals(old, other):
        return True
    missing = 0
    for number, line, became in _departures(old, other, recent):
        if not became or _mended(line, became, recent, same_note=True) is None:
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
    clashed, same_note = False, _is_one_note(old, present)
    for number, line, became in _departures(old, present, recent):
        if line not in wanted:
            continue
        one_line = _mended(line, became, recent, same_note) if became else None
        if not one_line or mended.setdefault(became, one_line) != one_line:
            missing.add(number)
            was_reworded = recent.written.get(line, Written()).forms
            clashed = clashed or bool(became and (was_reworded or _overlap(line, became) > 0.5))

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


def _mended(line: str, became: str, recent: Recent, same_note: bool) -> str | None:
    """One line that does for both a lost line and what stands in its place, if there is one."""
    written = recent.written.get(line, Written(_words(line) - _BOXES))
    if became in written.forms:
        return line
    box = item(line if written.words & _BOXES else became).box
    is_like_it = key(became) == key(line) or _overlap(line, became) > 0.5
    unboxed = written._replace(words=written.words - _BOXES)
    if is_like_it and _stands_for(became, line, unboxed, same_note):
        return _with_box(became, box)
    # A shorter line is an older form or was cut off in mid-save, unless the longer is a new item.
    is_cut = line.startswith(became) and line not in recent.written
    if same_note and not written.is_new and (is_cut or has_words_of(line, became)):
        return _with_box(line, box)
    base = max(written.forms, key=lambda form: _overlap(form, became), default="")
    if _overlap(base, became) > 0.5:
        merged = merge_line(base, line, became)
        if merged and (written.words | _words(became)) - written.dropped <= _words(merged):
            return merged
    return None


def _with_box(line: str, box: str) -> str:
    own = item(line).box
    return line.replace(own, box, 1) if own and box else line


# Comparing lines


def _departures(old: Note, new: Note, recent: Recent) -> Iterator[_Departure]:
    old_lines = [line.strip() for line in old.text.split("\n")]
    hunks = line_hunks(old_lines, [line.strip() for line in new.text.split("\n")])
    gone = [(number, hunk) for hunk in hunks for number in range(hunk.start, hunk.end)]
    came = Counter(line for hunk in hunks for line in hunk.new if line)
    moved = came & Counter(old_lines[number] for number, _ in gone)
    came -= moved
    by_key = {key(line): line for line in came}
    by_words = {_words(line) - _BOXES: line for line in came if len(gone) * len(came) < _MOST_PAIRS}
    for number, hunk in gone:
        line = old_lines[number]
        if moved[line]:
            moved[line] -= 1
        elif line:
            # What stands for it, the surest first
            words, written = _words(line) - _BOXES, recent.written.get(line, Written())
            stale = [form for form in written.forms if form in came]
            candidates = [by_key[key(line)]] if key(line) in by_key else []
            candidates += [form for form in stale if _overlap(form, line) > 0.5]
            candidates += [other for has, other in by_words.items() if words and words < has]
            candidates += [other for has, other in by_words.items() if has and has < words]
            candidates += stale
            if hunk.end - hunk.start == len(hunk.new) == 1 and hunk.new[0] in came:
                candidates += hunk.new
            yield _Departure(number, line, candidates[0] if candidates else "")


def _is_one_note(old: Note, new: Note) -> bool:
    """As opposed to two that were begun apart under one title."""
    if old.date == new.date:
        return True
    old_keys, new_keys = ({key(line) for line in note.text.split("\n")[1:]} for note in (old, new))
    return bool(old_keys & new_keys - {""})


def _arrivals(old: Note, new: Note) -> list[str]:
    """The lines of the new text that the old one lacks."""
    known = {line.strip() for line in old.text.split("\n")}
    return [line.strip() for line in new.text.split("\n") if line.strip() not in known]


def _stands_for(became: str, line: str, written: Written, same_note: bool) -> bool:
    """Whether it has all that was written here. In another note, `plum jam` is not `jam`."""
    if not same_note and key(became) != key(line) and len(_words(line) - _BOXES) < 3:
        return False
    words = _words(became)
    return all(any(_respells(new, word) for new in words) for word in written.words - words)


def _overlap(line: str, other: str) -> float:
    """The share of a line's words that another has too."""
    words = _words(line) - _BOXES
    return len(words & _words(other)) / max(len(words), 1)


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
