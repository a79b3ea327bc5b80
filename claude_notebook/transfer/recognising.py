"""For an import: which of its notes the notebook has, or has had."""

import functools
import itertools
import re
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from ..errors import NotebookError
from ..storage.history import OUTSIDE
from ..storage.imports import Imports, Record
from ..storage.transaction import Transaction
from ..text.diff import LineChange, changed_lines
from ..text.note import Note, first_id
from ..text.titles import MAX_TITLE, body_of, title_of
from ..transfer.items import Item
from .union import ALIKE, is_mostly_shared, likeness

IMPORT = "import"  # the action's name in the history
_MOST_CANDIDATES = 50  # of one title or one date, to compare an item with


class Match(NamedTuple):
    note: Note | None  # None if it has been removed
    last_import: Record | None = None  # of the item, if that is known
    removed_by: int = 0  # a change


def numbered(title: str, number: int) -> str:
    return f"{title[: MAX_TITLE - 10]} ({number})"


def _is_rewording(old: str, new: str) -> bool:
    if title_of(old) and title_of(old) == title_of(new):
        return True
    return likeness(old, new) >= ALIKE or is_mostly_shared(old, new)


def _without_headings(text: str) -> str:
    """Two notes from one template share those."""
    return re.sub(r"(?m)^#+ .*", "", text).strip()


def _any_is_here(matches: list[Match | None]) -> bool:
    return any(match and match.note for match in matches)


class Recogniser:
    """No note is matched twice, so that two like notes in a source stay two."""

    def __init__(self, tx: Transaction, is_copy: bool) -> None:
        self._snapshot = tx.snapshot
        self._history = tx.history
        self._imports = Imports(tx.db)
        self._claimed: set[str] = set()  # ids
        self._is_copy = is_copy  # of this notebook
        self._is_backup = False
        self._dates: set[str] = set()  # of the items
        # A source may have thousands of notes with one text, title or day.
        self._duplicates = functools.cache(self._snapshot.duplicates)
        self._former_ids = functools.cache(self._history.former_ids)
        self._positions_by_date = functools.cache(self._snapshot.positions_by_date)
        self._namesakes = functools.cache(self._find_namesakes)
        self._is_meant = functools.cache(self._was_meant)

    def matches(self, items: list[Item]) -> list[Match | None]:
        """For each item its match, or None if it is to be added. The surest clues go first."""
        self._dates = {item.date for item in items}
        found = [self._identical(item) for item in items]
        for clue in (self._under_its_title, self._recorded, self._in_the_history):
            found = [match or clue(item) for item, match in zip(items, found, strict=True)]
        from_notebook = all(item.from_notebook for item in items)
        has_nothing_new = from_notebook and all(found)
        if from_notebook and _any_is_here(found):
            self._is_copy = True
        found = [match or self._lookalike(item) for item, match in zip(items, found, strict=True)]
        if not (_any_is_here(found) or from_notebook):
            return [None for _ in items]  # If all were deleted here, they are wanted again.
        self._is_backup = has_nothing_new or not _any_is_here(found)
        return [match if match and self._still_holds(match) else None for match in found]

    def _still_holds(self, match: Match) -> bool:
        """A note that was removed stays so, unless that was a loss."""
        return bool(match.note) or self._is_meant(match.removed_by)

    def meant_changes(self, note: Note) -> list[LineChange]:
        """What was done to a note's lines here, which an import must not take back."""
        steps = [
            each for each in self._history.rewrites(note) if each.made_here or not self._is_backup
        ]
        return [line for step in steps for line in changed_lines(step.old, step.new)]

    def _was_meant(self, number: int) -> bool:
        """Undoing an import only puts it off, and a backup is imported to make good a loss."""
        change = self._history.get(number)
        if change.action in OUTSIDE:
            return not self._is_backup
        with suppress(NotebookError):  # The change that it undid may have expired.
            while change.undoes:
                change = self._history.get(change.undoes)
        undid_an_import = change.number != number and change.action == IMPORT
        return not undid_an_import

    # The clues

    def _identical(self, item: Item) -> Match | None:
        ids = self._duplicates(first_id(Note(item.date, item.text)))
        note = self._snapshot.by_id(ids.pop()) if ids else None
        if note and (note.date, note.text) == (item.date, item.text):
            return self._claim(note)
        return None

    def _under_its_title(self, item: Item) -> Match | None:
        """The same text, though its date may differ and its title have a number."""
        title = title_of(item.text)
        notes = self._namesakes(title).get(body_of(item.text), []) if title else []
        while notes:
            if match := self._claim(notes.pop()):
                return match
        return None

    def _recorded(self, item: Item) -> Match | None:
        record = self._imports.last(item.key)
        if not (record and item.text):
            return None
        # A notebook's notes are known only by their dates, so another may have taken the place.
        if item.from_notebook and not _is_rewording(record.text, item.text):
            return None
        match = self._follow(record.note_id)
        return match._replace(last_import=record) if match else None

    def _in_the_history(self, item: Item) -> Match | None:
        ids = self._former_ids(first_id(Note(item.date, item.text)))
        while ids:
            if match := self._follow(ids.pop()):
                return match
        return None

    def _lookalike(self, item: Item) -> Match | None:
        """A note that was changed at its source, with no record to say so."""
        title = title_of(item.text)
        for note in self._of_its_title(title) if title else self._of_its_date(item):
            if note.id not in self._claimed and self._is_alike(item, note):
                return self._claim(note)
        if not self._is_copy:
            return None
        removal = self._history.last_removal(Note(item.date, item.text))
        return Match(None, removed_by=removal.change) if removal else None

    def _is_alike(self, item: Item, note: Note) -> bool:
        if note.title and self._is_copy:
            return True
        ours, theirs = _without_headings(note.text), _without_headings(item.text)
        if not note.title or item.dated_by_file:
            return is_mostly_shared(ours, theirs)
        if note.date != item.date:
            return False
        # A time is enough, but not a day: each vault has a note that is named after that.
        return ":" in item.date or is_mostly_shared(ours, theirs) or likeness(ours, theirs) >= ALIKE

    def _claim(self, note: Note) -> Match | None:
        if note.id in self._claimed:
            return None
        self._claimed.add(note.id)
        return Match(note)

    def _follow(self, id: str) -> Match | None:
        """What has become of the note that had this id."""
        if note := self._snapshot.by_id(id):
            return self._claim(note)
        latest = self._history.latest_id(id, self._history.last_replaced(id) - 1)
        if note := self._snapshot.by_id(latest):
            return self._claim(note)
        removed_by = self._history.last_replaced(latest)
        return Match(None, removed_by=removed_by) if removed_by else None

    # Candidates

    def _find_namesakes(self, title: str) -> dict[str, list[Note]]:
        """The notes with this title, or with it and a number, by the text under it."""
        found = defaultdict(list)
        notes = self._snapshot.by_title(title)
        for number in itertools.count(2):
            if not notes:
                break
            for note in notes:
                found[body_of(note.text)].append(note)
            notes = self._snapshot.by_title(numbered(title, number))
        return found

    def _of_its_title(self, title: str) -> list[Note]:
        groups = itertools.islice(self._namesakes(title).values(), _MOST_CANDIDATES)
        return [notes[0] for notes in groups if notes]

    def _of_its_date(self, item: Item) -> list[Note]:
        day = item.place[:10]
        positions = self._positions_by_date(day).get(item.date, [])
        if not 0 < len(positions) <= _MOST_CANDIDATES:
            return []
        return [note for note in self._snapshot.at(positions) if not note.title]
