"""Finds the note that an imported item already is, and puts the item's new lines into it."""

import functools
import itertools
from collections import defaultdict
from typing import NamedTuple

from ..edits.identity import share_a_mark, telling_lines
from ..edits.losses import difference
from ..edits.past import ALL_WRITTEN_HERE
from ..edits.restoring import Restored, put_back
from ..storage.imports import Imports, Record
from ..storage.transaction import Transaction
from ..text.note import Note, first_id
from ..text.outline import outline
from ..text.titles import MAX_TITLE, body_of, title_of
from .formats.items import Item

IMPORT = "import"  # the action's name in the history


class Counterpart(NamedTuple):
    note: Note | None  # None if it has been removed
    last_import: Record | None = None  # of the item, if that is known
    removed_by: int = 0  # a change


def numbered(title: str, number: int) -> str:
    return f"{title[: MAX_TITLE - 10]} ({number})"


class Counterparts:
    """No note is given twice, so that two like notes in a source stay two."""

    def __init__(self, tx: Transaction) -> None:
        self._snapshot, self._history, self._imports = tx.snapshot, tx.history, Imports(tx.db)
        self._ledger = tx.history.ledger
        self._claimed: set[str] = set()  # ids
        self._is_backup = False  # Then it also makes good what vanished outside.
        # A source may have thousands of notes with one text, title or day.
        self._duplicates = functools.cache(self._snapshot.duplicates)
        self._former_ids = functools.cache(self._history.former_ids)
        self._positions_by_date = functools.cache(self._snapshot.positions_by_date)
        self._namesakes = functools.cache(self._namesakes_by_body)
        self._by_line = functools.cache(self._candidates_by_line)

    def find(self, items: list[Item], is_named_as_a_copy: bool) -> list[Counterpart | None]:
        """For each item its counterpart, or None if it is new. The surest clues go first."""
        found: list[Counterpart | None] = [None for _ in items]
        for clue in (self._identical, self._with_its_body, self._by_key, self._as_it_once_was):
            found = [known or clue(item) for item, known in zip(items, found, strict=True)]
        from_notebook = all(item.from_notebook for item in items)
        has_nothing_new = from_notebook and all(found)
        found = [known or self._by_name(item) for item, known in zip(items, found, strict=True)]
        is_copy = from_notebook and (is_named_as_a_copy or _any_is_here(found))
        if is_copy:
            found = [
                known or self._by_title(item) for item, known in zip(items, found, strict=True)
            ]
        if not (_any_is_here(found) or from_notebook):
            return [None for _ in items]  # If all were deleted here, they are wanted again.
        self._is_backup = has_nothing_new or not _any_is_here(found)
        return [
            known if known and (known.note or self._was_meant(known.removed_by)) else None
            for known in found
        ]

    def _identical(self, item: Item) -> Counterpart | None:
        ids = self._duplicates(first_id(Note(item.date, item.text)))
        note = self._snapshot.by_id(ids.pop()) if ids else None
        if note and (note.date, note.text) == (item.date, item.text):
            return self._claim([note])
        return None

    def _with_its_body(self, item: Item) -> Counterpart | None:
        """Its date may differ, and its title have a number."""
        return self._claim(self._namesakes(title_of(item.text)).get(body_of(item.text), []))

    def _by_key(self, item: Item) -> Counterpart | None:
        if not (item.text and (record := self._imports.last(item.key))):
            return None
        if item.from_notebook and not _is_version_of(record.text, item):
            return None
        known = self._follow(record.note_id)
        return known._replace(last_import=record) if known else None

    def _as_it_once_was(self, item: Item) -> Counterpart | None:
        ids = self._former_ids(first_id(Note(item.date, item.text)))
        while ids:
            if known := self._follow(ids.pop()):
                return known
        return None

    def _by_name(self, item: Item) -> Counterpart | None:
        """The note of its title and date that alone has one of its lines."""
        title = title_of(item.text)
        date = "" if title and item.dated_by_file else item.date
        by_line = self._by_line(title, date, "" if title else (date or item.after)[:10])
        having = [by_line.get(line, []) for line in telling_lines(item.text)] if by_line else []
        if known := self._claim([notes[0] for notes in having if len(notes) == 1]):
            return known
        # A title is enough together with the very minute, or with a notebook's own date.
        namesakes = self._snapshot.by_title(title) if ":" in date or item.from_notebook else []
        return self._claim([note for note in namesakes if note.date == date])

    def _by_title(self, item: Item) -> Counterpart | None:
        """Two computers may each have begun a list of one title."""
        if known := self._claim(self._snapshot.by_title(title_of(item.text))):
            return known
        removers = self._ledger.removers(Note(item.date, item.text), outline(item.text).lines[0])
        return Counterpart(None, removed_by=removers[-1].change) if removers else None

    def _claim(self, notes: list[Note]) -> Counterpart | None:
        while notes:
            if (note := notes.pop()).id not in self._claimed:
                self._claimed.add(note.id)
                return Counterpart(note)
        return None

    def _follow(self, id: str) -> Counterpart | None:
        """What has become of the note that had this id."""
        found = self._history.follow(id)
        if isinstance(found, Note):
            return self._claim([found])
        return Counterpart(None, removed_by=found) if found else None

    def _namesakes_by_body(self, title: str) -> dict[str, list[Note]]:
        """The notes with this title, or with it and a number."""
        found = defaultdict(list)
        titles = itertools.chain([title], (numbered(title, n) for n in itertools.count(2)))
        for notes in itertools.takewhile(bool, map(self._snapshot.by_title, titles)):
            for note in notes:
                found[body_of(note.text)].append(note)
        return found

    def _candidates_by_line(self, title: str, date: str, day: str) -> dict[str, list[Note]]:
        if title:
            groups = self._namesakes(title).values()
            notes = [note for group in groups for note in group if date in ("", note.date)]
        else:
            positions = self._positions_by_date(day).get(date, [])
            notes = [note for note in self._snapshot.at(positions) if not note.title]
        found = defaultdict(list)
        for note in notes:
            for line in telling_lines(note.text):
                found[line].append(note)
        return found

    def other_of_its_minute(self, item: Item) -> Note | None:
        """An untitled note that no item is. A copy's new note may be another wording of it."""
        if not (item.from_notebook and ":" in item.date) or title_of(item.text):
            return None
        notes = self._snapshot.at(self._positions_by_date(item.date[:10]).get(item.date, [])[:10])
        return next((n for n in notes if not n.title and n.id not in self._claimed), None)

    def with_new_lines(self, note: Note, text: str) -> Restored:
        """The note with the lines and ticks that only the text has, but none that it has shed."""
        wanted = set()
        for line in difference(text, note.text, ALL_WRITTEN_HERE).lost:
            if not any(self._was_meant(each.change) for each in self._ledger.removers(note, line)):
                wanted.add(line.number)
        return put_back(text, wanted, note.text, ALL_WRITTEN_HERE)

    def _was_meant(self, number: int) -> bool:
        """Undoing an import only puts it off, and a backup is imported to make good a loss."""
        change = self._history.get(number)
        if change.is_outside:
            return not self._is_backup
        return not change.undoes or self._history.original(change).action != IMPORT


def _any_is_here(found: list[Counterpart | None]) -> bool:
    return any(known and known.note for known in found)


def _is_version_of(text: str, item: Item) -> bool:
    """In a notebook the key is only a date, and another note of that date may have it by now."""
    has_its_minute = ":" in item.date and not (title_of(text) or title_of(item.text))
    return has_its_minute or share_a_mark(text, item.text)
