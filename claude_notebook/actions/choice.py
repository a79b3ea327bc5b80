"""Finds the lines that a call names by their words, to tick, move or remove them."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from ..advice import call
from ..edits.days import next_time
from ..errors import NotebookError
from ..storage.snapshot import Found, Snapshot
from ..storage.transaction import Transaction
from ..text.matching import has_words, is_whole
from ..text.note import Note, clean_id
from ..text.outline import DONE, OPEN, Line, Outline, outline, read_line
from ..text.strings import check_text, fold, quoted, without_accents
from .names import name_of, named, named_exactly

MOST_ITEMS = 200
MAX_ITEM = 1000  # characters
MOST_CANDIDATES, MOST_NEAR = 5, 3
EVERY_ITEM = "*"
NO_ITEMS = 'items is empty. Give the words of each: ["milk", "eggs"].'
NEAR_ENOUGH = 50  # of 100, to be named as a candidate: half of the words


class Kind(NamedTuple):
    """The lines that a call can act on."""

    noun: str
    admits: Callable[[Line], bool]
    has_only_todos: bool = True
    takes_notes: bool = False  # whole, by their ids


def is_current(line: Line) -> bool:
    """A line that only names a day is a plan until then, and afterwards a record."""
    return line.is_listed or bool(next_time(line, date.today()))


ANY_ITEM = Kind("todo, list item or plan", is_current, has_only_todos=False, takes_notes=True)
OPEN_TODO = Kind("open todo", lambda line: line.state == OPEN)
DONE_TODO = Kind("done todo", lambda line: line.state == DONE)


def wanted_in(
    tx: Transaction, items: list[str], title: str, clear: bool = False
) -> tuple[list[str], Note | None]:
    """The items as they are looked up, and the note to look in, if one is named."""
    wanted = _clean_items(items)
    if not (wanted or clear):
        raise NotebookError(NO_ITEMS)
    if not (clear or EVERY_ITEM in wanted):
        return wanted, named(tx, title, "") if title.strip() else None
    if not title.strip():
        raise NotebookError('Give the title of a list, to use "*" or to clear it.')
    return wanted, named_exactly(tx, title, "")


def _clean_items(items: list[str] | str) -> list[str]:
    items = [items] if isinstance(items, str) else items
    for each in items[:MOST_ITEMS]:
        check_text("item", each, MAX_ITEM)
    lines = [read_line(line) for each in items[:MOST_ITEMS] for line in each.splitlines()]
    # The star of `* > milk` is no bullet.
    wanted = [fold(n.words if n.is_listed and n.words[:1] != ">" else n.text) for n in lines]
    if (count := max(len(items), len(wanted))) > MOST_ITEMS:
        raise NotebookError(f"There are {count:,} items; the limit is {MOST_ITEMS}.")
    return list(filter(None, wanted))


class Chosen(NamedTuple):
    lines: list[Found]
    notes: list[Note]
    left: list[str]  # for each item that names no line beyond doubt, the reason


def choose(
    tx: Transaction, items: list[str], within: Note | None, kind: Kind, are_words: bool
) -> Chosen:
    """With `are_words`, the items were typed in a terminal, and may be the words of just one."""
    notes, words, left = [], [], []
    for item in items:
        if not _is_an_id(item, tx.snapshot):
            words.append(item)
        elif not kind.takes_notes:
            left.append(f"{quoted(item)} is the id of a whole note. Give the words of its line.")
        else:
            try:
                notes.append(named_exactly(tx, "", item))
            except NotebookError as error:
                left.append(f"{quoted(item)}: {error}")
    choice = _Choice(tx.snapshot, within, kind)
    left += choice.take_words(words) if are_words and words else choice.take_each(words)
    lines = [found for found in choice.taken.values() if found.note not in notes]
    return Chosen(lines, list(dict.fromkeys(notes)), left)


def _is_an_id(item: str, snapshot: Snapshot) -> bool:
    """Without its brackets, a word such as `passport` looks like one too."""
    id = clean_id(item)
    return bool(id) and (item == f"[{id}]" or bool(snapshot.by_id(id)))


def by_note(lines: list[Found]) -> dict[Note, list[Found]]:
    """Each note's lines, from the top down."""
    grouped: dict[Note, list[Found]] = {}
    for found in lines:
        grouped.setdefault(found.note, []).append(found)
    for own in grouped.values():
        own.sort(key=lambda found: found.line.number)
    return grouped


class _Choice:
    def __init__(self, snapshot: Snapshot, within: Note | None, kind: Kind) -> None:
        self.taken: dict[Line, Found] = {}
        self._snapshot, self._within, self._kind = snapshot, within, kind
        self._note_at = functools.cache(self._read_note)

    def take_each(self, items: list[str]) -> list[str]:
        """Returns why any was left. `oat milk` chooses before `milk`."""
        return list(filter(None, map(self._take, sorted(items, key=len, reverse=True))))

    def take_words(self, words: list[str]) -> list[str]:
        """`call mum` is one todo, and `milk eggs` two that read just so."""
        if not (as_one := self.take_each([" ".join(words)])):
            return []
        whole = [w for w in words if any(is_whole(w, f.line) for f in self._fitting([], w))]
        others = [f"No todo is just {quoted(word)}." for word in words if word not in whole]
        return self.take_each(whole) + others if whole else as_one

    def _take(self, item: str) -> str:
        """Take the line that an item names, or return why none was taken."""
        has_a_place = ">" in item and not self._containing(item)  # Else `>` is among its words.
        *place, words = re.split(" *> *", item) if has_a_place else [item]
        is_everywhere = place == [EVERY_ITEM] and words != EVERY_ITEM
        fitting = self._fitting([] if is_everywhere else place, words)
        having = [found for found in fitting if self._kind.admits(found.line)]
        others = [f.line for f in fitting if f.line.is_todo and not self._kind.admits(f.line)]
        whole = [found for found in having if is_whole(words, found.line)]
        if having and (words == EVERY_ITEM or is_everywhere):
            every = whole if is_everywhere and whole else having  # `milk`, but no `oat milk`
            self.taken |= {found.line: found for found in every}
            more = [found for found in having if found.line not in self.taken]
            return (
                f"These have more words than {quoted(words)}: {named_lines(more)}" if more else ""
            )
        if whole:
            return self._take_one(item, whole, place, words)
        # `milk` that is done already must not go on to mean `milk chocolate`.
        if others and (not having or any(is_whole(words, line) for line in others)):
            return _is_so_already(item, others, having)
        if not having:
            return f"No {self._kind.noun} has the words {quoted(item)}.{self._hint(words)}"
        if all(found.line in self.taken for found in having):
            return f"{quoted(item)} fits only what another item named: {named_lines(having)}"
        return self._take_one(item, having, place, words)

    def _fitting(self, place: list[str], words: str) -> list[Found]:
        """The items that stand in this place, and have these words."""
        if words == EVERY_ITEM:
            items = self._containing()
        else:
            longest = sorted(re.findall(r"\w+", words), key=len)[-8:] or [words]
            items = [f for f in self._containing(*longest) if has_words(f.line.words, words)]
        return [found for found in items if _stands_under(found, place)]

    def _take_one(self, item: str, lines: list[Found], place: list[str], words: str) -> str:
        free = [found for found in lines if found.line not in self.taken]
        free = [found for found in free if found.line.state != DONE] or free
        # No more words could name `pay rent` beside `pay rent due 2026-11-20`, nor one that is
        # right under a heading beside one that is further in.
        free = [found for found in free if found.line.folded == words] or free
        free = [found for found in free if place and _is_right_under(found, place[-1])] or free
        free = _next_time_of_a_series(free) or free
        if len({(found.note.id, found.line.parent, found.line.folded) for found in free}) > 1:
            noun = "todos" if all(found.line.is_todo for found in free) else "lines"
            return (
                f"{quoted(item)} fits {len(free):,} {noun}. Give more of its words; or its "
                f'note or place, as in "place > words"; or "* > words" for all: {named_lines(free)}'
            )
        self.taken |= {found.line: found for found in free[:1]}  # Of identical ones, the first
        return ""

    def _containing(self, *parts: str) -> list[Found]:
        if self._within:
            positions = [self._within.position]
        elif self._kind.has_only_todos:
            positions = self._snapshot.with_todos_containing(*parts)
        else:
            positions = self._snapshot.with_items_containing(*parts)
        found = []
        for note, parsed in map(self._note_at, positions):
            items = parsed.todos if self._kind.has_only_todos else parsed.items
            for part in parts:
                items = [item for item in items if part in item.folded]
            found += [Found(note, parsed, item) for item in items]
        return found

    def _read_note(self, position: int) -> tuple[Note, Outline]:
        (note,) = self._snapshot.at([position])
        return note, outline(note.text)

    def _nearest(self, words: str) -> list[Found]:
        """Whatever their accents, endings and order. These are only named, never taken."""
        from rapidfuzz import fuzz, process

        items = self._snapshot.words_of_items(self._within)
        texts = {where: without_accents(text) for where, text in items.items()}
        wanted = without_accents(words).split()[:10]
        scores: dict[tuple[int, int], float] = defaultdict(float)
        for word in wanted:
            alike = process.extract_iter(word, texts, scorer=fuzz.partial_ratio, score_cutoff=70)
            for _, score, where in alike:
                scores[where] += score / len(wanted)
        nearest: list[Found] = []
        for position, number in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[position, number] < NEAR_ENOUGH or len(nearest) == MOST_NEAR:
                break
            note, parsed = self._note_at(position)
            if self._kind.admits(parsed.lines[number]):
                nearest.append(Found(note, parsed, parsed.lines[number]))
        return nearest

    def _hint(self, words: str) -> str:
        if nearest := self._nearest(words):
            return f" Nearest: {named_lines(nearest)}"
        for note in self._snapshot.mentioning(words, 3):
            if self._within and note != self._within:
                continue
            lines = outline(note.text).body if note.title else []
            if any(line.date and has_words(line.words, words) for line in lines):
                where = f"It is an entry of {quoted(note.title)}, as its line starts with a day"
                return f" {where}; {call('edit_note')} changes or removes it."
            if any(fold(line.words) == words for line in lines):
                where = f"It is a line of {quoted(note.title)} with no open [ ] box"
                return f" {where}; {call('edit_note')} changes or removes it."
        return ""


def _next_time_of_a_series(lines: list[Found]) -> list[Found]:
    """Of a repeat and the single times that were moved out of it, the one that comes first."""
    days = {found.line: found.line.own_plans[0] for found in lines if found.line.own_plans}
    subjects = {(found.note.id, found.line.parent, found.line.bare_words) for found in lines}
    repeats = sum(bool(plan.repeat) for plan in days.values())
    if len(subjects) != 1 or len(days) < len(lines) or repeats != 1:
        return []
    return [min(lines, key=lambda found: next_time(found.line, date.today()))]


def _is_so_already(item: str, todos: list[Line], others: list[Found]) -> str:
    said = f"{quoted(item)} is {todos[0].state} already."
    if any(todo.state == OPEN and todo.due and todo.due.repeat for todo in todos):
        said += f" It repeats, so a tick moves it on; {call('undo')} of its change takes that back."
    if others:
        said += f" Still {others[0].line.state or 'there'}: {named_lines(others)}"
    return said


def _names_above(found: Found) -> list[str]:
    return [found.note.title or found.note.id, *(line.name for line in found.line.place)]


def _stands_under(found: Found, place: list[str]) -> bool:
    """Whether each part names its note, or a line above it, in their order."""
    names = iter(_names_above(found) if place else ())
    return all(any(has_words(name, part.rstrip("…")) for name in names) for part in place)


def _is_right_under(found: Found, name: str) -> bool:
    return fold(_names_above(found)[-1]) == name


def named_lines(lines: list[Found]) -> str:
    """The newest few, each with its place and its note."""
    names = []
    for note, _, line in sorted(lines, key=lambda found: -found.note.position)[:MOST_CANDIDATES]:
        path = " > ".join(filter(None, [line.place_name, line.words]))
        names.append(f"{quoted(path, 150)} in {name_of(note)}")
    return "; ".join(names) + ("; …" if len(lines) > len(names) else ".")
