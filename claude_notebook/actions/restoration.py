"""Undoes a loss, by adding what was lost to what is there now."""

from collections import Counter, defaultdict

from ..edits.losses import Restored, difference, put_back
from ..edits.moving import under_its_date
from ..edits.past import ALL_WRITTEN_HERE, Past
from ..edits.places import key
from ..storage.history import Change
from ..storage.outside import is_cut_off, lines_in_the_file
from ..storage.transaction import Transaction
from ..text.note import Edit, Note, reword
from ..text.outline import Line, outline
from ..text.strings import decode, digest, line_at, plural, quoted
from ..text.titles import same_title, title_of
from .replies import capped

MOST_REMARKS = 10


def restore(tx: Transaction, loss: Change) -> tuple[list[Edit], list[str]]:
    """The edits that bring the lost text back, and remarks on them."""
    lost = tx.history.edits(loss.number)
    restoration = _Restoration(tx, loss, lost)
    # Reworded notes go first: one may get back its title, and so free that of a removed one.
    for old, after_loss in sorted(lost, key=lambda edit: not edit.new):
        # One that is there has come back by itself, as when a sync service catches up.
        if old and not tx.snapshot.by_id(old.id):
            restoration.bring_back(old, after_loss)
    return list(restoration.edits.values()), capped(restoration.remarks, MOST_REMARKS, "remark")


class _Restoration:
    """A note was `old` before the loss, `after_loss` just after it, and is `present` now."""

    def __init__(self, tx: Transaction, loss: Change, lost: list[Edit]) -> None:
        self.edits: dict[str, Edit] = {}  # by the id of the note that each changes or brings back
        self.remarks: list[str] = []
        self._snapshot, self._history, self._loss = tx.snapshot, tx.history, loss
        self._notes_went = any(not new for _, new in lost)
        # The notes that have come since, by date and by any of their lines
        self._newcomers: dict[str, dict[bytes, Note]] = defaultdict(dict)
        lost_ids = {note.id for edit in lost for note in edit if note}
        for note in tx.snapshot.arrivals(loss.revision).notes:
            if note.id not in lost_ids:
                self._newcomers[note.date] |= dict.fromkeys(_keys(note.text), note)

    def bring_back(self, old: Note, after_loss: Note | None) -> None:
        """Into the note that stands for it or, if none does, as a note of its own."""
        if not (present := self._history.present((after_loss or old).id, self._loss.number)):
            if newcomer := self._newcomer_for(old):
                self._merge(old, after_loss, newcomer)
            else:
                self._add(old, beside=next(iter(self._newcomers[old.date].values()), None))
        elif after_loss:  # Otherwise it came back by itself, and has been changed since.
            if (
                old.title
                or is_cut_off(old, after_loss)
                or self._wordings(old) & _keys(after_loss.text)
            ):
                self._merge(old, after_loss, present)
            else:  # With no title or line in common, it may be another note of the same minute.
                self._add(old, beside=present)

    def _newcomer_for(self, old: Note) -> Note | None:
        """With its date and title, or else its date and one of its lines, or else its title."""
        namesakes = [n for n in self._with_title(old.title) if n.revision > self._loss.revision]
        candidates = [note for note in namesakes if note.date == old.date]
        if having := self._newcomers[old.date]:
            candidates += [having[line] for line in sorted(self._wordings(old)) if line in having]
        return next(iter(candidates + namesakes), None)

    def _add(self, old: Note, beside: Note | None) -> None:
        self.edits[old.id] = Edit(None, old)
        if beside:
            self._say_both_are_kept(old.text, beside.text, "")

    def _merge(self, old: Note, after_loss: Note | None, present: Note) -> None:
        text, past = old.text, self._past(old)
        if old.date != present.date:  # They were begun apart, under one title.
            text, past = under_its_date(old, present), ALL_WRITTEN_HERE
        split_off = self._split_off(old, present)
        lines = difference(text, after_loss.text if after_loss else "", past, split_off)
        is_all_lost = not after_loss or (self._notes_went and is_cut_off(old, after_loss))
        # With no line lost, the history no longer tells what was written here.
        left_out = [] if is_all_lost or not lines.lost else lines.older
        numbers = {line.number for line in {*lines.lost, *lines.older}.difference(left_out)}
        so_far = self._so_far(present)
        if not same_title(old.title, so_far.title) and self._with_title(old.title):
            numbers.discard(0)
            self.remarks.append(f"Another note is titled {quoted(old.title)} by now.")

        restored = put_back(text, numbers, so_far.text, past)
        self._say_how_it_went(restored, left_out)
        if (old.date, old.text) == (present.date, restored.text) or (
            is_all_lost and is_cut_off(old, so_far) and not split_off
        ):
            self.edits[present.id] = Edit(present, old)  # It gets its bytes and its id back too.
        elif restored.text != present.text:
            self.edits[present.id] = reword(present, restored.text)

    def _past(self, old: Note) -> Past:
        return self._history.ledger.past(old, before=self._loss.number)

    def _wordings(self, old: Note) -> set[bytes]:
        """Of its lines, as they are and as they once were."""
        return _keys(old.text).union(*map(self._past(old).earlier, outline(old.text).content))

    def _so_far(self, note: Note) -> Note:
        """As the edits so far leave it."""
        return self.edits.get(note.id, Edit(None, note)).note

    def _with_title(self, title: str) -> list[Note]:
        notes = self._snapshot.by_title(title)
        return [note for note in notes if same_title(self._so_far(note).title, title)]

    def _split_off(self, old: Note, present: Note) -> Counter[str]:
        """The lines that are now notes right below it, as an editor took their indentation."""
        own, found = lines_in_the_file(old), Counter[str]()
        note = self._snapshot.below(present.position)
        while note.revision > self._loss.revision and line_at(decode(note.raw), 0).strip() in own:
            found += lines_in_the_file(note)
            note = self._snapshot.below(note.position)
        return found

    def _say_how_it_went(self, restored: Restored, left_out: list[Line]) -> None:
        title = title_of(restored.text)
        for line, other in restored.both_kept:
            self._say_both_are_kept(line.text, other.text, title)
        if restored.other_title:
            self.remarks.append(
                f"Both sides had retitled a note. It keeps {quoted(title)}; the title given "
                f"here was {quoted(restored.other_title)}."
            )
        if left_out:
            self.remarks.append(
                f"The outside change also removed {_some(left_out)}, which had not been written "
                "here. That was left out."
            )
        if restored.returned:
            self.remarks.append(
                f"The outside change also brought back {_some(restored.returned)}, which had been "
                "removed here. It was left in place."
            )

    def _say_both_are_kept(self, ours: str, theirs: str, title: str) -> None:
        where = f" in {quoted(title)}" if title else ""
        self.remarks.append(
            f"{quoted(ours)} is back beside {quoted(theirs)}{where}: both versions are kept. "
            "They may well be two things; if they are one, ask the user which is right."
        )


def _keys(text: str) -> set[bytes]:
    return {digest(key(line)) for line in outline(text).content}


def _some(lines: list[Line]) -> str:
    more = f" and {plural(len(lines) - 1, 'more line')}" if lines[1:] else ""
    return quoted(lines[0].text) + more
