"""Undoes a loss by adding what was lost to what is there now. Nothing is removed or doubled."""

import functools

from ..storage.history import Change
from ..storage.transaction import Transaction
from ..text import losses
from ..text.diff import ALIKE, likeness
from ..text.lines import extends, key, keys, overlap
from ..text.note import Edit, Note, reword
from ..text.putting_back import is_version_of, put_back
from ..text.recent import Recent, lines_of
from ..text.strings import plural, quoted
from .since_a_loss import Since


def restore(tx: Transaction, loss: Change) -> tuple[list[Edit], list[str]]:
    """The edits that bring the lost text back, and remarks on them."""
    edits = tx.history.edits(loss.number)
    restorer = _Restorer(tx, loss, [edit.old for edit in edits if edit.old])
    for edit in edits:
        restorer.take(edit)
    return restorer.edits(), restorer.remarks[:10] + restorer.about_what_is_left_out()


class _Restorer:
    def __init__(self, tx: Transaction, loss: Change, lost: list[Note]) -> None:
        self.remarks: list[str] = []
        self._snapshot, self._history = tx.snapshot, tx.history
        self._with_title = functools.cache(tx.snapshot.by_title)
        self._loss = loss.number
        self._week_before = tx.history.week_before(loss.at)
        self._whole: list[Note] = []
        self._left_out: list[str] = []  # older lines, most likely removed on purpose
        self._texts: dict[Note, str] = {}  # what each present note is to read
        self._versions: dict[Note, Note] = {}  # the lost note that each of them stands for
        self._since = Since(tx, loss, lost)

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
        if self._since.is_empty and not (after_loss or old.title):
            self._whole.append(old)  # Nothing can stand for it, as when the file was deleted.
            return
        last_id = self._history.latest_id((after_loss or old).id, self._loss)
        descendant = self._snapshot.by_id(last_id)  # what the history says that it has become
        if self._is_back(old, descendant if after_loss else None):
            return
        recent = self._history.recent(old, self._week_before, self._loss)
        present = self._version_of(old, descendant, recent)
        if not present and after_loss and is_version_of(old, after_loss, recent):
            present = descendant  # It has been reworded since.
        if not present:
            self._restore_whole(old, descendant)
            return
        lines = set(lines_of(old))
        if after_loss:
            lost = losses.lost_lines(old, after_loss, recent, set())
            if not lost:  # The history does not tell what was written here, so all of it counts.
                recent = Recent()
            elif not losses.is_cut_off(old, after_loss):
                lines = lost
                self._left_out += [
                    line
                    for _, line, became in recent.departures(old, after_loss)
                    if not (became or line in lost or key(line) in self._since.lines)
                ]
        elif present is descendant:  # It came back whole, and has changed since.
            lines = losses.lost_lines(old, present, recent, set())
        self._put_back(self._still_lost(lines, old, present), old, present, recent)

    def _is_back(self, old: Note, in_its_place: Note | None) -> bool:
        """By itself, as when a sync service catches up; perhaps with more words."""
        if self._snapshot.by_id(old.id) or old.text in self._since.titled_texts:
            return True
        others = [note for note in self._since.of_its_minute(old) if note != in_its_place]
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
        others = [*filter(None, [descendant]), *same_title, *self._since.of_its_minute(old)]
        if not old.title:  # Of two wordings that were both kept, it is the nearer.
            others.sort(key=lambda note: -overlap(old.text[:500], note.text[:500]))
        return next((note for note in others if is_version_of(old, note, recent)), None)

    def _restore_whole(self, old: Note, in_its_place: Note | None) -> None:
        if keys([old]) <= self._since.lines:
            self._say_it_is_part_of_another(old)
            return
        if not old.title and ":" not in old.date:  # It may have been split off, and now be joined.
            lines = old.text.split("\n")
            missing = [line for line in lines if not line or key(line) not in self._since.lines]
            if not (text := "\n".join(missing).strip()):
                self._say_it_is_part_of_another(old)
                return
            if missing != lines:
                old = Note(old.date, text, gap=old.gap, position=old.position)
        self._whole.append(old)
        if in_its_place and likeness(old.text, in_its_place.text) >= ALIKE:
            self._say_both_are_kept(old)

    def _still_lost(self, lines: set[str], old: Note, present: Note) -> set[str]:
        """Not those that were split off, or that came back and were then changed here."""
        since = self._history.recent(present, self._loss)
        settled = {key(form) for line in since.written.values() for form in line.forms}
        settled |= set(map(key, since.removed))
        own_keys = keys([present])
        if ":" in present.date and not present.title:
            # Two wordings that were both kept may be two notes of one minute.
            others = [note for note in self._since.beside(old, present.date) if note != present]
            siblings = [line for note in others for line in lines_of(note)][:1000]
            lines = {line for line in lines if not any(extends(s, line) for s in siblings)}
        return {
            line
            for line in lines
            if key(line) in own_keys
            or not (key(line) in settled or key(line) in self._since.split_off)
        }

    def about_what_is_left_out(self) -> list[str]:
        if not self._left_out:
            return []
        first, *others = self._left_out
        more = f" and {plural(len(others), 'more line')}" if others else ""
        return [
            f"The outside change also removed {quoted(first)}{more}, which had not been written "
            "here lately. That was left out."
        ]

    def _say_it_is_part_of_another(self, note: Note) -> None:
        self.remarks.append(f"{quoted(note.text)} is now part of another note, so was not added.")

    def _say_both_are_kept(self, note: Note) -> None:
        self.remarks.append(
            f"In {quoted(note.title or note.text)}, both sides had changed the same words, so both "
            "versions are kept. Ask the user which is right."
        )
