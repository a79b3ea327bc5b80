"""Finds the note that an imported item already is."""

import functools
import itertools
from collections import defaultdict
from typing import NamedTuple

from ..edits.identity import share_a_mark, telling_lines
from ..storage.history import MOVE, History
from ..storage.imports import Imports, Record
from ..storage.ledger import Remover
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


class Matches(NamedTuple):
    counterparts: list[Counterpart | None]  # for each item; None if it is new
    is_backup: bool  # Then the source also makes good what vanished outside.


def numbered(title: str, number: int) -> str:
    return f"{title[: MAX_TITLE - 10]} ({number})"


class Counterparts:
    """No note is given twice, so that two like notes in a source stay two."""

    def __init__(self, tx: Transaction) -> None:
        self._snapshot, self._history, self._imports = tx.snapshot, tx.history, Imports(tx.db)
        self._ledger = tx.history.ledger
        self._claimed: set[str] = set()  # ids
        # A source may have thousands of notes with one text, title or day.
        self._duplicates = functools.cache(self._snapshot.duplicates)
        self._former_ids = functools.cache(self._history.former_ids)
        self._positions_by_date = functools.cache(self._snapshot.positions_by_date)
        self._namesakes = functools.cache(self._namesakes_by_body)
        self._by_line = functools.cache(self._candidates_by_line)

    def find(self, items: list[Item], is_named_as_a_copy: bool) -> Matches:
        """The surest clues go first."""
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
            return Matches([None for _ in items], False)  # All were deleted, and are wanted again.
        is_backup = has_nothing_new or not _any_is_here(found)

        def counts(known: Counterpart) -> bool:
            return bool(known.note) or was_meant(self._history, known.removed_by, is_backup)

        return Matches([known if known and counts(known) else None for known in found], is_backup)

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
        """It may have been retitled or merged here. Or two computers each began such a list."""
        if not (title := title_of(item.text)):
            return None
        removers = self._ledger.removers(Note(item.date, item.text), outline(item.text).lines[0])
        if removers and (note := self._what_it_became(removers[-1])):
            return Counterpart(note)  # The copy may have that note too, so it is not claimed.
        if known := self._claim(self._snapshot.by_title(title)):
            return known
        return Counterpart(None, removed_by=removers[-1].change) if removers else None

    def _what_it_became(self, remover: Remover) -> Note | None:
        """A note that lost its title in this change. A move's first edit is where it went."""
        edits = self._history.stored_edits(remover.change)
        own = [edit for edit in edits if edit.position == remover.position and edit.new_id]
        if not own and self._history.get(remover.change).action != MOVE:
            return None
        return self._history.present((own or edits)[0].new_id or "", remover.change)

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


def was_meant(history: History, number: int, is_backup: bool) -> bool:
    """Of a removal. Undoing an import only puts it off, and a backup is to make good a loss."""
    change = history.get(number)
    if change.is_outside:
        return not is_backup
    return not change.undoes or history.original(change).action != IMPORT


def _any_is_here(found: list[Counterpart | None]) -> bool:
    return any(known and known.note for known in found)


def _is_version_of(text: str, item: Item) -> bool:
    """In a notebook the key is only a date, and another note of that date may have it by now."""
    has_its_minute = ":" in item.date and not (title_of(text) or title_of(item.text))
    return has_its_minute or share_a_mark(text, item.text)
