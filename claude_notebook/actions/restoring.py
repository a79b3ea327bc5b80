"""Undoes a loss by adding what was lost to what is there now. Nothing is removed or doubled."""

import functools
from collections import defaultdict

from ..storage.history import DAY, RECENT_DAYS, Change
from ..storage.transaction import Transaction
from ..text import losses
from ..text.diff import ALIKE, likeness
from ..text.lines import extends, key, keys, overlap
from ..text.note import Edit, Note, reword
from ..text.putting_back import is_version_of, put_back
from ..text.recent import Recent, lines_of
from ..text.strings import quoted


def restore(tx: Transaction, loss: Change) -> tuple[list[Edit], list[str]]:
    """The edits that bring the lost text back, and remarks on them."""
    edits = tx.history.edits(loss.number)
    restorer = _Restorer(tx, loss, [edit.old for edit in edits if edit.old])
    for edit in edits:
        restorer.take(edit)
    return restorer.edits(), restorer.remarks[:10]


class _Restorer:
    def __init__(self, tx: Transaction, loss: Change, lost: list[Note]) -> None:
        self.remarks: list[str] = []
        self._snapshot, self._history = tx.snapshot, tx.history
        self._with_title = functools.cache(tx.snapshot.by_title)
        self._loss = loss.number
        self._week_before = tx.history.last_before(loss.at - RECENT_DAYS * DAY)
        self._whole: list[Note] = []
        self._texts: dict[Note, str] = {}  # what each present note is to read
        self._versions: dict[Note, Note] = {}  # the lost note that each of them stands for
        # Lost text may be back in another shape, among the notes that have arrived since.
        self._lost_ids = {note.id for note in lost}
        arrived = tx.snapshot.arrivals(loss.revision).notes
        self._any_arrived = bool(arrived)
        self._arrived = defaultdict(list)
        for note in arrived:
            self._arrived[note.date].append(note)
        self._titled_texts = {note.text for note in arrived if note.title}
        self._all_lines = keys(arrived)
        self._split_off = keys(note for note in arrived if not note.title)

    def edits(self) -> list[Edit]:
        edits = []
        for present, text in self._texts.items():
            old = self._versions[present]
            if (old.date, old.text) == (present.date, text) and text != present.text:
                edits.append(Edit(present, old))  # It gets its bytes and its id back too.
            elif text != present.text:
                edits.append(reword(present, text))
        return edits + [Edit(None, note) for note in self._whole]

    def take(self, edit: Edit) -> None:
        old, after_loss = edit
        assert old  # A loss adds no note.
        if not (after_loss or old.title or self._any_arrived):
            self._whole.append(old)  # Nothing can stand for it, as when the file was deleted.
            return
        last_id = self._history.latest_id((after_loss or old).id, self._loss)
        descendant = self._snapshot.by_id(last_id)  # what the history says that it has become
        if self._is_back(old, descendant if after_loss else None):
            return
        recent = self._history.recent(old, self._week_before, self._loss)
        if not (present := self._version_of(old, descendant, recent)):
            self._restore_whole(old, descendant)
            return
        lines = set(lines_of(old))
        if after_loss and not losses.is_cut_off(old, after_loss):
            # If the history no longer tells which lines were written here, any may have been.
            lines = losses.lost_lines(old, after_loss, recent, set()) or lines
        elif not after_loss and present is descendant:  # It came back whole, and has changed since.
            lines = losses.lost_lines(old, present, recent, set())
        self._put_back(self._still_lost(lines, present), old, present, recent)

    def _is_back(self, old: Note, in_its_place: Note | None) -> bool:
        """By itself, as when a sync service catches up; perhaps with more words."""
        if self._snapshot.by_id(old.id) or old.text in self._titled_texts:
            return True
        others = [note for note in self._of_its_minute(old) if note != in_its_place]
        return not old.title and ":" in old.date and any(extends(n.text, old.text) for n in others)

    def _put_back(self, lines: set[str], old: Note, present: Note, recent: Recent) -> None:
        so_far = present._replace(text=self._texts.get(present, present.text))
        text, clashed = put_back(lines, old, so_far, recent)
        self._texts[present], self._versions[present] = text, old
        if clashed:
            self._say_both_are_kept(present)
        if returned := losses.returned_lines(old, present._replace(text=text), recent):
            self.remarks.append(
                f"The outside change also brought back {quoted(returned[0])}, which had been "
                "removed here. It was left in place."
            )

    def _version_of(self, old: Note, descendant: Note | None, recent: Recent) -> Note | None:
        """The note, if any, that now stands for a lost one."""
        namesakes = self._with_title(old.title) if old.title else []
        same_title = [note for note in namesakes if note.date == old.date] or namesakes[:1]
        others = [*filter(None, [descendant]), *same_title, *self._of_its_minute(old)]
        if not old.title:  # Of two wordings that were both kept, it is the nearer.
            others.sort(key=lambda note: -overlap(old.text[:500], note.text[:500]))
        return next((note for note in others if is_version_of(old, note, recent)), None)

    def _of_its_minute(self, old: Note) -> list[Note]:
        """A lost note that is back as itself stands for no other."""
        notes = self._arrived[old.date][:100] if old.date else []
        return [note for note in notes if note.id not in self._lost_ids]

    def _restore_whole(self, old: Note, in_its_place: Note | None) -> None:
        if keys([old]) <= self._all_lines:
            return  # It has become part of another note.
        if not old.title and ":" not in old.date:  # It may have been split off, and now be joined.
            lines = old.text.split("\n")
            missing = [line for line in lines if not line or key(line) not in self._all_lines]
            if not (text := "\n".join(missing).strip()):
                return
            if missing != lines:
                old = Note(old.date, text, gap=old.gap, position=old.position)
        self._whole.append(old)
        if in_its_place and likeness(old.text, in_its_place.text) >= ALIKE:
            self._say_both_are_kept(old)

    def _still_lost(self, lines: set[str], present: Note) -> set[str]:
        """Not those that were split off, or that came back and were then changed here."""
        since = self._history.recent(present, self._loss)
        settled = {key(form) for line in since.written.values() for form in line.forms}
        settled |= set(map(key, since.removed))
        own_keys = keys([present])
        if ":" in present.date and not present.title:
            # Two wordings that were both kept may be two notes of one minute.
            others = [note for note in self._arrived[present.date][:100] if note != present]
            siblings = [line for note in others for line in lines_of(note)][:1000]
            lines = {line for line in lines if not any(extends(s, line) for s in siblings)}
        return {
            line
            for line in lines
            if key(line) in own_keys or not (key(line) in settled or key(line) in self._split_off)
        }

    def _say_both_are_kept(self, note: Note) -> None:
        self.remarks.append(
            f"In {quoted(note.title or note.text)}, both sides had changed the same words, so both "
            "versions are kept. Ask the user which is right."
        )
