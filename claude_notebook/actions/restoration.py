"""Undoes a loss, by adding what was lost to what is there now.

A note was `old` before the loss, `after_loss` just after it, and is `present` now.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator

from ..edits.identity import marks_of, share_a_mark
from ..edits.losses import difference, has_lost_only_its_end, split_off
from ..edits.moving import under_its_date
from ..edits.past import ALL_WRITTEN_HERE, Past
from ..edits.restoring import Restored, put_back
from ..edits.summary import quoted_lines
from ..storage.history import Change, LostLines
from ..storage.transaction import Transaction
from ..text import format
from ..text.note import Edit, Note, reword
from ..text.outline import Line, outline
from ..text.strings import digest, quoted, shorten
from ..text.titles import same_title, title_of
from .replies import PAGE, as_many_as_fit, indented

_some = functools.partial(quoted_lines, most=8)  # of the lines, in one remark


def restore(tx: Transaction, loss: Change) -> tuple[list[Edit], list[str]]:
    """The edits that bring the lost text back, and remarks on them."""
    lost = tx.history.edits(loss.number)
    restoration = _Restoration(tx, loss, lost)
    # Reworded notes go first: one may get back its title, and so free that of a removed one.
    for old, after_loss in sorted(lost, key=lambda edit: not edit.new):
        # One that is there has come back by itself, as when a sync service catches up.
        if old and not tx.snapshot.by_id(old.id):
            restoration.bring_back(old, after_loss)
    remarks = as_many_as_fit([*restoration.left_to_do, *restoration.remarks], PAGE // 2, "remark")
    return list(restoration.edits.values()), remarks


class _Restoration:
    def __init__(self, tx: Transaction, loss: Change, lost: list[Edit]) -> None:
        self.edits: dict[str, Edit] = {}  # by the id of the note that each changes or brings back
        self.left_to_do: list[str] = []
        self.remarks: list[str] = []
        self._snapshot, self._history, self._loss = tx.snapshot, tx.history, loss
        self._newcomers: dict[str, list[Note]] = defaultdict(list)  # since the loss, by date
        reworded = (tx.history.present(new.id, loss.number) for _, new in lost if new)
        lost_ids = {note.id for note in [*(old for old, _ in lost), *reworded] if note}
        for note in tx.snapshot.arrivals(loss.revision).notes:
            if note.id not in lost_ids:
                self._newcomers[note.date].append(note)
        self._newcomers_by_mark = functools.cache(self._index_newcomers)

    # Which note takes it

    def bring_back(self, old: Note, after_loss: Note | None) -> None:
        """Into the note that stands for it or, if none does, as a note of its own."""
        present = self._history.present((after_loss or old).id, self._loss.number)
        if not present:
            if newcomer := self._newcomer_for(old):
                self._merge(old, after_loss, newcomer)
            else:
                self._add(old, beside=next(iter(self._newcomers[old.date]), None))
        elif not after_loss:  # It came back by itself, and has been changed since.
            if present.date != old.date:
                self._add(old, beside=present)
        elif after_loss.date == old.date and self._is_a_version(old, after_loss):
            self._merge(old, after_loss, present)
        elif after_loss.date != old.date and _is_still_alike(old, present):
            self._give_back_its_date(old, present)
        else:
            self._add(old, beside=present)

    def _is_a_version(self, old: Note, after_loss: Note) -> bool:
        """Otherwise it may be another note of the same minute."""
        if old.title or has_lost_only_its_end(old, after_loss):
            return True
        if share_a_mark(old.text, after_loss.text):
            return True
        return not self._earlier_lines(old).isdisjoint(map(digest, marks_of(after_loss.text)))

    def _newcomer_for(self, old: Note) -> Note | None:
        """One of its date that shares a mark with it, or else one with its title."""
        if having := self._newcomers_by_mark(old.date):
            for mark in [*map(digest, marks_of(old.text)), *sorted(self._earlier_lines(old))]:
                if mark in having:
                    return having[mark]
        namesakes = self._with_title(old.title)
        return next((note for note in namesakes if note.revision > self._loss.revision), None)

    def _index_newcomers(self, date: str) -> dict[bytes, Note]:
        return {
            digest(mark): note for note in self._newcomers[date] for mark in marks_of(note.text)
        }

    def _earlier_lines(self, old: Note) -> set[bytes]:
        """The forms that its lines once had. That of a line with no place is its text's digest."""
        return set[bytes]().union(*map(self._past(old).earlier_forms, outline(old.text).content))

    # How it goes in

    def _add(self, old: Note, beside: Note | None) -> None:
        self.edits[old.id] = Edit(None, old)
        if beside:
            self.remarks.append(_both_are_kept(old.text, beside.text, ""))

    def _give_back_its_date(self, old: Note, present: Note) -> None:
        raw = format.rewrite(old, present.text, b"\n")
        note = old if old.text == present.text else Note(old.date, present.text, raw)
        self.edits[present.id] = Edit(present, note)
        self.remarks.append(
            f"The date {present.date or '(none)'} of {quoted(old.name)} gave way. If that was "
            "another note that only reads the same, save it again."
        )

    def _merge(self, old: Note, after_loss: Note | None, present: Note) -> None:
        so_far = self._so_far(present)
        # No lines are recorded for a note that went whole, or in which a half-saved file ended.
        recorded = self._history.lost_lines(self._loss.number, old.id)
        still_there = split_off(old, self._newcomers_below(present))
        if not recorded and has_lost_only_its_end(old, so_far) and not still_there:
            self.edits[present.id] = Edit(present, old)
            return

        went = recorded or _all_that_went(old, after_loss, still_there)
        restored = self._put_back(old, self._without_a_taken_title(old, went.lost, so_far), so_far)
        old_lines = outline(old.text).lines
        meant = [old_lines[number] for number in went.meant]
        self.left_to_do += _left_to_do(restored)
        self.remarks += _how_it_went(restored, meant)
        if (old.date, old.text) == (present.date, restored.text):
            self.edits[present.id] = Edit(present, old)  # It gets its bytes and its id back too.
        elif restored.text != present.text:
            self.edits[present.id] = reword(present, restored.text)

    def _without_a_taken_title(self, old: Note, numbers: list[int], into: Note) -> set[int]:
        if same_title(old.title, into.title) or not self._with_title(old.title):
            return set(numbers)
        self.remarks.append(f"Another note is titled {quoted(old.title)} by now.")
        return set(numbers) - {0}

    def _put_back(self, old: Note, numbers: set[int], into: Note) -> Restored:
        if old.date == into.date:
            return put_back(old.text, numbers, into.text, self._past(old))
        # The two were begun apart, under one title. The old one's date may go under that.
        text = under_its_date(old, into)
        shift = text.count("\n") - old.text.count("\n")
        numbers = {number + shift for number in numbers if number}
        return put_back(text, numbers, into.text, ALL_WRITTEN_HERE)

    # What is there now

    def _past(self, old: Note) -> Past:
        return self._history.ledger.past(old, before=self._loss.number)

    def _so_far(self, note: Note) -> Note:
        """As the edits so far leave it."""
        return self.edits.get(note.id, Edit(None, note)).note

    def _with_title(self, title: str) -> list[Note]:
        notes = self._snapshot.by_title(title)
        return [note for note in notes if same_title(self._so_far(note).title, title)]

    def _newcomers_below(self, note: Note) -> Iterator[Note]:
        while (note := self._snapshot.below(note.position)).revision > self._loss.revision:
            yield note


def _is_still_alike(old: Note, present: Note) -> bool:
    """A note with another date, and by now other words, has nothing left to be known by."""
    return old.text == present.text or share_a_mark(old.text, present.text)


def _all_that_went(old: Note, after_loss: Note | None, still_there: Counter[str]) -> LostLines:
    left = after_loss.text if after_loss else ""
    went = difference(old.text, left, ALL_WRITTEN_HERE, still_there).lost
    return LostLines([line.number for line in went], meant=[])


# What the reply says


def _left_to_do(restored: Restored) -> list[str]:
    if not restored.handed_over:
        return []
    lines = [line.with_place(shorten(line.text.strip(), 1000)) for line in restored.handed_over]
    said = f"Left out{_within(restored)}, as their place cannot be told exactly. Put them back:"
    return [said, *(indented(f"  {line}") for line in lines)]


def _how_it_went(restored: Restored, meant: list[Line]) -> list[str]:
    remarks = []
    if restored.back:
        remarks.append(f"Put back{_within(restored)}: {_some(restored.back)}.")
    if restored.gave_way:
        remarks.append(f"These earlier versions gave way: {_some(restored.gave_way)}.")
    for line, other in restored.both_kept:
        remarks.append(_both_are_kept(line.text, other.text, _within(restored)))
    if restored.other_title:
        remarks.append(
            f"Both sides had retitled a note. It keeps {quoted(title_of(restored.text))}; the "
            f"title given here was {quoted(restored.other_title)}."
        )
    places = {above.number for line in restored.back for above in line.place}  # These are back too.
    if meant := [line for line in meant if line.number not in places]:
        remarks.append(f"The outside change also removed {_some(meant)}. That looked meant.")
    if restored.returned:
        remarks.append(
            f"The outside change also brought back {_some(restored.returned)}, which had been "
            "removed here. It was left in place."
        )
    return remarks


def _both_are_kept(ours: str, theirs: str, where: str) -> str:
    return (
        f"{quoted(ours)} is back beside {quoted(theirs)}{where}: both versions are kept. "
        "They may well be two things; if they are one, ask the user which is right."
    )


def _within(restored: Restored) -> str:
    return f" in {quoted(title)}" if (title := title_of(restored.text)) else ""
