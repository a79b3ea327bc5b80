"""Which lines of an imported item are new: those that its note lacks, and has not shed."""

import functools
from collections import Counter

from ..edits.done_log import count_subjects, is_done_log, subject_of
from ..edits.losses import difference
from ..edits.past import ALL_WRITTEN_HERE
from ..edits.restoring import Restored, put_back
from ..storage.history import MOVE, TICK
from ..storage.transaction import Transaction
from ..text.note import Note
from ..text.outline import DONE, OPEN, Line
from .counterparts import was_meant
from .formats.items import Item


class NewLines:
    def __init__(self, tx: Transaction, items: list[Item], is_backup: bool) -> None:
        self._tx, self._items, self._is_backup = tx, items, is_backup

    def put_into(self, note: Note, item: Item) -> Restored:
        """The note with the lines and ticks that only the item has."""
        theirs = Note(item.date, item.text)
        lacking = difference(item.text, note.text, ALL_WRITTEN_HERE).lost
        wanted = {line.number for line in lacking if not self._was_shed(line, theirs, note)}
        return put_back(item.text, wanted, note.text, ALL_WRITTEN_HERE)

    def _was_shed(self, line: Line, theirs: Note, ours: Note) -> bool:
        """By our note or, if it was merged into ours, by the one that had their title."""
        history = self._tx.history
        notes = [ours, theirs] if theirs.title not in ("", ours.title) else [ours]
        changes = [each.change for note in notes for each in history.ledger.removers(note, line)]
        if not any(was_meant(history, number, self._is_backup) for number in changes):
            return False
        action = history.get(max(changes)).action
        if line.state == DONE and action == MOVE:  # It was only moved here, and they have done it.
            return False
        if line.state != OPEN or action != TICK:
            return True
        # It was ticked here. If their log has all those ticks too, they want it again.
        subject = subject_of(line, theirs.title)
        return self._logged_there[subject] < max(self._logged_here[subject], 1)

    @functools.cached_property
    def _logged_here(self) -> Counter[str]:
        return count_subjects(self._tx.snapshot.done_logs())

    @functools.cached_property
    def _logged_there(self) -> Counter[str]:
        return count_subjects(filter(is_done_log, (Note("", item.text) for item in self._items)))
