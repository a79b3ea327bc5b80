"""Ticks or reopens todos that are named by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..advice import call
from ..errors import NotebookError
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Label, Snapshot
from ..text import labels
from ..text.days import named_days, repeats_otherwise
from ..text.lines import key
from ..text.note import Edit, reword
from ..text.strings import check_text, fold, plural, quoted, shorten
from ..text.summary import changes_in
from ..text.titles import MAX_TITLE
from ..text.todos import has_words, is_whole, ticked, todos_in
from .names import named
from .replies import PAGE, fitting, listed
from .saves import Outcome, save
from .todos import Listed

MOST_ITEMS = 200
MAX_ITEM = 1000  # characters
MOST_CANDIDATES = 5


class Ticked(NamedTuple):
    outcome: Outcome  # Its remarks name what was left.
    todos: int


@retried
def tick(notebook: Notebook, items: list[str], title: str = "", done: bool = True) -> Ticked:
    """Tick or reopen, as one change, each todo that an item names beyond doubt."""
    with notebook.transaction() as tx:
        wanted = _clean_items(items)
        within = named(tx, title, "").position if title.strip() else 0
        finder = _Todos(tx.snapshot, within, done)
        remarks = []
        for words in sorted(wanted, key=len, reverse=True):  # `oat milk` chooses before `milk`.
            if remark := finder.take(words):
                remarks.append(remark)
        if not finder.taken:
            raise NotebookError("\n".join(["Nothing was changed.", *remarks]))
        edits = []
        for note in dict.fromkeys(each.note for each in finder.taken):
            todos = [each.todo for each in finder.taken if each.note is note]
            edits.append(reword(note, ticked(note.text, todos, done, date.today())))
        return Ticked(save(tx, "tick", edits, remarks), len(finder.taken))


def _clean_items(items: list[str] | str) -> list[str]:
    items = [items] if isinstance(items, str) else items
    for each in items[:MOST_ITEMS]:
        check_text("item", each, MAX_ITEM)
    lines = [line for each in items[:MOST_ITEMS] for line in each.splitlines()]
    wanted = list(filter(None, map(key, lines)))
    if (count := max(len(items), len(wanted))) > MOST_ITEMS:
        raise NotebookError(f"There are {count:,} items; the limit is {MOST_ITEMS}.")
    if not wanted:
        raise NotebookError('items is empty. Give the words of each todo, as in ["milk", "eggs"].')
    return wanted


def _repeats(todo: str) -> bool:
    return any(day.repeat for day in named_days(todo))


class _Todos:
    """Finds the todos that can be ticked or, if not `done`, reopened."""

    def __init__(self, snapshot: Snapshot, within: int, done: bool) -> None:
        self.taken: list[Listed] = []
        self._snapshot = snapshot
        self._within = within  # the position of the one note to look in, or 0
        self._done = done
        self._by_words: dict[int, dict[str, list[Listed]]] = {}  # for each note that was read
        self._times_taken: Counter[Label] = Counter()

    def take(self, words: str) -> str:
        """Take the todo that these words name, or return why none was taken."""
        state, other = (labels.OPEN, labels.DONE) if self._done else (labels.DONE, labels.OPEN)
        having = self._having(words, state)
        whole = [label for label in having if is_whole(words, label.value)]
        if not whole:
            already = self._having(words, other)
            if (already and not having) or any(is_whole(words, label.value) for label in already):
                others = f" Still {state}: {self._named(having)}" if having else ""
                if not self._done and any(_repeats(label.value) for label in already):
                    others += " It repeats, so a tick moves it on; undo takes that back."
                return f"{quoted(words)} is {other} already.{others}"
        other_number = words.removesuffix("s") if words.endswith("s") else f"{words}s"
        matches = whole or having or self._having(other_number or words, state)
        if not matches:
            return f"No {state} todo has the words {quoted(words)}.{self._hint(words, state)}"
        free = [label for label in matches if self._times_taken[label] < label.times]
        if not (free or whole):
            return f"{quoted(words)} fits only what another item named: {self._named(matches)}"
        # No more words can name `pay rent` beside `pay rent due 2026-11-20`.
        free = [label for label in free if label.value == words] or free
        if len(free) > 1:
            return (
                f"{quoted(words)} fits {len(free):,} todos. Give more of its words, or its note's "
                f"title: {self._named(free)}"
            )
        for label in free:  # Of two identical todos in one note, the first goes first.
            self.taken.append(self._todos(label)[self._times_taken[label]])
            self._times_taken[label] += 1
        return ""

    def _having(self, words: str, kind: str) -> list[Label]:
        """The todos that have all these words."""
        parts = sorted(re.findall(r"\w+", words), key=len) or [words]
        found = self._within_reach(self._snapshot.containing(kind, *parts[-8:]))
        return [label for label in found if has_words(label.value, words)]

    def _hint(self, words: str, kind: str) -> str:
        if near := self._resembling(words, kind):
            return f" Nearest: {self._named(near)}"
        for note in self._snapshot.mentioning(words, 3):
            if note.title and words in map(key, note.text.split("\n")):
                return (
                    f" It is a line of {quoted(note.title)} with no [ ] box; "
                    f"{call('edit_note')} removes it."
                )
        return ""

    def _resembling(self, words: str, kind: str) -> list[Label]:
        from rapidfuzz import fuzz, process

        starts = {word[:3] for word in words.split()[:5]}
        found = {label for start in starts for label in self._snapshot.containing(kind, start)}
        texts = {label: label.value for label in self._within_reach(sorted(found))}
        alike = process.extract(words, texts, scorer=fuzz.partial_ratio, score_cutoff=70, limit=3)
        return [label for _, _, label in alike]

    def _within_reach(self, found: list[Label]) -> list[Label]:
        return [label for label in found if self._within in (0, label.position)]

    def _todos(self, label: Label) -> list[Listed]:
        if label.position not in self._by_words:
            (note,) = self._snapshot.at([label.position])
            by_words = self._by_words[label.position] = defaultdict(list)
            for todo in todos_in(note.text):
                if todo.done != self._done:
                    by_words[fold(todo.words)].append(Listed(note, todo))
        return self._by_words[label.position][label.value]

    def _named(self, found: list[Label]) -> str:
        """The newest few, each with its note."""
        names = []
        for label in sorted(found, key=lambda label: -label.position)[:MOST_CANDIDATES]:
            note, todo = self._todos(label)[0]
            where = quoted(note.title) if note.title else f"[{note.id}] of {note.day or 'no date'}"
            names.append(f"{quoted(todo.words, 100)} in {where}")
        return "; ".join(names) + ("; …" if len(found) > len(names) else ".")


def ticks_reply(result: Ticked, done: bool) -> str:
    """What was left has the first claim on the reply's room."""
    outcome = result.outcome
    heading = f"{'Ticked' if done else 'Reopened'} {plural(result.todos, 'todo')}"
    left = fitting(outcome.remarks, PAGE // 2)
    if more := len(outcome.remarks) - len(left):
        left.append(f"(and {plural(more, 'more item')})")
    all_lines = list(_ticked_lines(outcome.edits, done))
    lines = fitting(all_lines, PAGE - len("\n".join(left)))
    if more := len(all_lines) - len(lines):
        lines.append(f"(and {plural(more, 'more todo')})")
    if left:
        lines += ["Left as they were:", *left]
    return "\n".join([f"{heading} (change {outcome.change}):", *lines])


def _ticked_lines(edits: list[Edit], done: bool) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    for edit in edits:
        for number, line in enumerate(change.new for change in changes_in(edit) if change.new):
            shown = shorten(line.strip(), 200) + (_about_repeating(line) if done else "")
            if number:
                yield f"  {shown}"
            elif edit.note.title:
                yield listed(edit.note, f"# {shorten(edit.note.title, MAX_TITLE)}\n{shown}")
            else:
                yield listed(edit.note, shown)


def _about_repeating(ticked: str) -> str:
    if not any(todo.done for todo in todos_in(ticked)):
        return "  (it repeats: this is its next day)"
    if " every " in ticked or repeats_otherwise(ticked):
        return '  (it will not come again: a repeat is a date, then "every week" or the like)'
    return ""
