"""Ticks or reopens todos that are named by their words, and clears the done ones."""

import functools
import re
import time
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..advice import call
from ..edits.boxes import days_passed_over, done_lines, has_words, is_whole, ticked
from ..errors import NotebookError
from ..storage.history import TICK
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found, Snapshot
from ..storage.transaction import Transaction
from ..text.dates import with_weekday
from ..text.note import Note, reword
from ..text.outline import DONE, OPEN, Line, Outline, outline, read_line
from ..text.strings import check_text, fold, plural, quoted, shorten
from ..text.titles import MAX_TITLE
from .names import named
from .replies import PAGE, capped, fitting, listed
from .saves import Outcome, save
from .todos import shown_line

MOST_ITEMS = 200
MAX_ITEM = 1000  # characters
MOST_CANDIDATES = 5
EVERY_TODO = "*"


class Ticked(NamedTuple):
    outcome: Outcome  # Its remarks name what was left.
    todos: list[tuple[Found, Line]]  # each as it was, and as the tick left it
    removed: list[Line]


@retried
def tick(
    notebook: Notebook,
    items: list[str],
    title: str = "",
    done: bool = True,
    clear: bool = False,
    are_words: bool = False,
) -> Ticked:
    """Tick or reopen, as one change, each todo that an item names beyond doubt."""
    with notebook.transaction() as tx:
        wanted = _clean_items(items)
        within = named(tx, title, "") if title.strip() else None
        if not within and (clear or EVERY_TODO in wanted):
            raise NotebookError('Give the title of a list, to use "*" or to clear it.')
        if not (wanted or clear):
            raise NotebookError('items is empty. Give the words of each todo: ["milk", "eggs"].')
        choice = _Choice(tx.snapshot, within, done)
        remarks = choice.take_words(wanted) if are_words else choice.take_each(wanted)
        result = tick_found(tx, list(choice.taken.values()), done, within if clear else None)
        if not result.outcome.change:
            remarks += [
                f"It is due on its next day already: {_named([f])}" for f, _ in result.todos
            ]
            remarks += ["No todo there is done, so none was cleared."] * clear
            raise NotebookError("\n".join(["Nothing was changed.", *remarks]))
        return result._replace(outcome=result.outcome._replace(remarks=remarks))


def tick_found(tx: Transaction, todos: list[Found], done: bool, clear: Note | None) -> Ticked:
    """Tick or reopen these todos, and then remove the done ones from the note to `clear`."""
    by_note: dict[Note, list[Found]] = {clear: []} if clear else {}
    for found in todos:
        by_note.setdefault(found.note, []).append(found)
    edits, pairs = [], []
    cleared: dict[Line, None] = {}  # in order
    for note, own in by_note.items():
        own.sort(key=lambda found: found.line.number)
        lines = [found.line for found in own]
        after = outline(ticked(outline(note.text), lines, done, date.today()))
        pairs += [(found, after.lines[found.line.number]) for found in own]
        if note == clear:
            cleared = dict.fromkeys(done_lines(after))
        edits.append(reword(note, "\n".join(n.text for n in after.lines if n not in cleared)))
    outcome = save(tx, TICK, edits)
    if clear and outcome.change:  # The change itself shows only that these went.
        unseen = [
            now.with_place(now.words) for _, now in pairs if now in cleared and now.state == DONE
        ]
        tx.history.record_ticks(outcome.change, clear, unseen, time.time())
    return Ticked(outcome, pairs, [line for line in cleared if line.text.strip()])


def _clean_items(items: list[str] | str) -> list[str]:
    items = [items] if isinstance(items, str) else items
    for each in items[:MOST_ITEMS]:
        check_text("item", each, MAX_ITEM)
    lines = [read_line(line) for each in items[:MOST_ITEMS] for line in each.splitlines()]
    wanted = [fold(line.words if line.is_listed else line.text) for line in lines]
    if (count := max(len(items), len(wanted))) > MOST_ITEMS:
        raise NotebookError(f"There are {count:,} items; the limit is {MOST_ITEMS}.")
    return list(filter(None, wanted))


class _Choice:
    """Finds the todos that can be ticked or, if not `done`, reopened."""

    def __init__(self, snapshot: Snapshot, within: Note | None, done: bool) -> None:
        self.taken: dict[Line, Found] = {}
        self._snapshot, self._within = snapshot, within
        self._state, self._other_state = (OPEN, DONE) if done else (DONE, OPEN)
        self._note_at = functools.cache(self._read_note)

    def take_each(self, items: list[str]) -> list[str]:
        """Returns why any was left. `oat milk` chooses before `milk`."""
        return list(filter(None, map(self._take, sorted(items, key=len, reverse=True))))

    def take_words(self, words: list[str]) -> list[str]:
        """As typed in a terminal: `call mum` is one todo, and `milk eggs` two that read just so."""
        if not (as_one := self.take_each([" ".join(words)])):
            return []
        whole = [w for w in words if any(is_whole(w, f.line) for f in self._fitting([], w))]
        others = [f"No todo is just {quoted(word)}." for word in words if word not in whole]
        return self.take_each(whole) + others if whole else as_one

    def _take(self, item: str) -> str:
        """Take the todo that an item names, or return why none was taken."""
        *place, words = [item] if self._containing(item) else re.split(" *> *", item)
        fitting = self._fitting(place, words)
        having = [found for found in fitting if found.line.state == self._state]
        already = [found.line for found in fitting if found.line.state != self._state]
        if having and words == EVERY_TODO:
            self.taken |= {found.line: found for found in having}
            return ""
        if whole := [found for found in having if is_whole(words, found.line)]:
            return self._take_one(item, whole, place, words)
        # `milk` that is done already must not go on to mean `milk chocolate`.
        if already and (not having or any(is_whole(words, line) for line in already)):
            said = f"{quoted(item)} is {self._other_state} already."
            if self._state == DONE and any(line.due and line.due.repeat for line in already):
                said += f" It repeats, so a tick moves it on; {call('undo')} takes that back."
            return said + (f" Still {self._state}: {_named(having)}" if having else "")
        if not having:
            return f"No {self._state} todo has the words {quoted(item)}.{self._hint(words)}"
        if all(found.line in self.taken for found in having):
            return f"{quoted(item)} fits only what another item named: {_named(having)}"
        return self._take_one(item, having, place, words)

    def _fitting(self, place: list[str], words: str) -> list[Found]:
        """The open and done todos that stand in this place, and have these words."""
        if words == EVERY_TODO:
            todos = self._containing()
        else:
            longest = sorted(re.findall(r"\w+", words), key=len)[-8:] or [words]
            todos = [f for f in self._containing(*longest) if has_words(f.line.words, words)]
        return [found for found in todos if _stands_under(found, place)]

    def _take_one(self, item: str, todos: list[Found], place: list[str], words: str) -> str:
        free = [found for found in todos if found.line not in self.taken]
        # No more words could name `pay rent` beside `pay rent due 2026-11-20`, nor one that is
        # right under a heading beside one that is further in.
        free = [found for found in free if found.line.folded == words] or free
        free = [found for found in free if place and _is_right_under(found, place[-1])] or free
        if len({(found.note.id, found.line.parent, found.line.folded) for found in free}) > 1:
            return (
                f"{quoted(item)} fits {len(free):,} todos. Give more of its words, its note's "
                f'title, or its place, as in "place > words": {_named(free)}'
            )
        self.taken |= {found.line: found for found in free[:1]}  # Of identical ones, the first
        return ""

    def _containing(self, *parts: str) -> list[Found]:
        within = self._within
        positions = [within.position] if within else self._snapshot.with_todos_containing(*parts)
        found = []
        for note, parsed in map(self._note_at, positions):
            todos = parsed.todos
            for part in parts:
                todos = [todo for todo in todos if part in todo.folded]
            found += [Found(note, parsed, todo) for todo in todos]
        return found

    def _read_note(self, position: int) -> tuple[Note, Outline]:
        (note,) = self._snapshot.at([position])
        return note, outline(note.text)

    def _hint(self, words: str) -> str:
        from rapidfuzz import fuzz, process

        starts = sorted({word[:3] for word in words.split()[:5]})
        near = {found.line: found for start in starts for found in self._containing(start)}
        texts = {line: line.folded for line in near if line.state == self._state}
        if alike := process.extract(
            words, texts, scorer=fuzz.partial_ratio, score_cutoff=70, limit=3
        ):
            return f" Nearest: {_named([near[line] for _, _, line in alike])}"
        for note in self._snapshot.mentioning(words, 3):
            if note.title and any(fold(n.words) == words for n in outline(note.text).body):
                where = f"It is a line of {quoted(note.title)} with no open [ ] box"
                return f" {where}; {call('edit_note')} removes it."
        return ""


def _names_above(found: Found) -> list[str]:
    return [found.note.title, *(line.name for line in found.line.place)]


def _stands_under(found: Found, place: list[str]) -> bool:
    """Whether each part names its note, or a line above it, in their order."""
    names = iter(_names_above(found) if place else ())
    return all(any(has_words(name, part.rstrip("…")) for name in names) for part in place)


def _is_right_under(found: Found, name: str) -> bool:
    return fold(_names_above(found)[-1]) == name


def _named(todos: list[Found]) -> str:
    """The newest few, each with its place and its note."""
    names = []
    for note, _, todo in sorted(todos, key=lambda found: -found.note.position)[:MOST_CANDIDATES]:
        where = quoted(note.title) if note.title else f"[{note.id}] of {note.day or 'no date'}"
        path = " > ".join(filter(None, [todo.place_name, todo.words]))
        names.append(f"{quoted(path, 150)} in {where}")
    return "; ".join(names) + ("; …" if len(todos) > len(names) else ".")


# The reply


def ticks_reply(result: Ticked, done: bool) -> str:
    """What was left has the first claim on the reply's room."""
    outcome, todos, removed = result
    did = [f"{'ticked' if done else 'reopened'} {plural(len(todos), 'todo')}"] * bool(todos)
    did += [f"cleared {plural(len(removed), 'line')}"] * bool(removed)
    left = _some(outcome.remarks, PAGE // 3, "item")
    lines = _some(list(_ticked_lines(result, done)), PAGE // 2, "todo")
    if removed:
        lines += [
            "Cleared:",
            *_some([f"  {shown_line(n)}" for n in removed], PAGE // 8, "line"),
        ]
    if left:
        lines += ["Left as they were:", *left]
    return "\n".join([f"{' and '.join(did).capitalize()} (change {outcome.change}):", *lines])


def _some(lines: list[str], room: int, noun: str) -> list[str]:
    return capped(lines, len(fitting(lines, room)), noun)


def _ticked_lines(result: Ticked, done: bool) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    saved = {old.id: new for old, new in result.outcome.edits if old and new}
    previous = None
    for (note, parsed, was), now in result.todos:
        shown = shown_line(now) + (_about_its_days(was, now) if done else "")
        children = sum(line.state == DONE for line in parsed.under(was))
        if children and now.state == OPEN:
            shown += f"  (and {plural(children, 'todo')} under it reopened)"
        if note is previous:
            yield f"  {shown}"
        else:
            title = f"# {shorten(note.title, MAX_TITLE)}\n" if note.title else ""
            yield listed(saved.get(note.id, note), title + shown)
        previous = note


def _about_its_days(was: Line, now: Line) -> str:
    if not (was.due and now.due):
        return ""
    if now.state == DONE:
        return "  (it will not come again)"
    said = f"it repeats: next on {with_weekday(now.due.first)}"
    if passed := days_passed_over(was.due, date.today()):
        days = passed if len(passed) <= 6 else [passed[0], f"{len(passed) - 2} more", passed[-1]]
        said += f"; passed over: {', '.join(days)}"
    return f"  ({said})"
