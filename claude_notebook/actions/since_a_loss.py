"""What has arrived in the notebook since a loss. Lost text may be among it, in another shape."""

import functools
from collections import defaultdict

from ..storage.history import Change
from ..storage.transaction import Transaction
from ..text.lines import extends, key, keys
from ..text.note import Note
from ..text.putting_back import is_version_of
from ..text.recent import Recent
from ..text.strings import decode

MOST_OF_A_DATE = 100  # notes that a lost one is compared with


class Since:
    def __init__(self, tx: Transaction, loss: Change, lost: list[Note]) -> None:
        self.titled_texts: set[str] = set()
        self.lines: set[str] = set()  # keys; a lost note may have been joined to another
        self.split_off: set[str] = set()  # keys; lost lines may have become notes of their own
        self.beside = functools.lru_cache(maxsize=2)(self._beside)
        self._lost = {note.id: note for note in lost}
        self._by_date: dict[str, list[Note]] = defaultdict(list)
        self._bystanders: dict[str, Note] = {}  # by id: those that were there, as they were
        before = tx.history.before_the_save(loss)
        for note in tx.snapshot.arrivals(loss.revision).notes:
            self._take(note, tx.history.as_it_was(note, before))
        self.is_empty = not self._by_date

    def _take(self, note: Note, earlier: Note | None) -> None:
        """Of a note that was there beside the lost ones, only what it has gained counts."""
        had: set[str] = set()
        if earlier and earlier.id not in self._lost:
            if earlier.id == note.id:
                return  # It has only moved.
            self._bystanders[note.id] = earlier
            had = keys([earlier])
        lines = keys([note]) - had
        self._by_date[note.date].append(note)
        self.lines |= lines
        if note.title:
            self.titled_texts.add(note.text)
        elif self._may_be_split_off(note):
            self.split_off |= lines

    def _may_be_split_off(self, note: Note) -> bool:
        """Without its indentation, a line is an undated note; an entry, one of its own date."""
        first_line_with_date = decode(note.raw.splitlines()[0])
        return not note.date or key(first_line_with_date) in self._lost_lines

    @functools.cached_property
    def _lost_lines(self) -> set[str]:
        return keys(self._lost.values())

    def of_its_minute(self, old: Note) -> list[Note]:
        """Those that may stand for a lost note. One that is back as itself stands for no other."""
        notes = self.beside(old, old.date) if old.date else []
        return [note for note in notes if note.id not in self._lost]

    def _beside(self, old: Note, date: str) -> list[Note]:
        """The arrivals of a date, but for those that were like the lost note all along."""
        notes = self._by_date[date][:MOST_OF_A_DATE]
        return [note for note in notes if not self._was_like(old, note)]

    def _was_like(self, old: Note, note: Note) -> bool:
        if not (earlier := self._bystanders.get(note.id)):
            return False
        return extends(earlier.text, old.text) or is_version_of(old, earlier, Recent())
