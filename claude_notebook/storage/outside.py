"""Judges a save made outside, and records what was typed, what came back and what was lost.

A stale copy lacks every change after some moment. So a file that still has a note which change N
made has seen all changes up to N, and whatever it does to their lines was meant. Only what was
written here after N can be lost, and only that draws a notice. So does any note that is removed,
or given another date.
"""

import functools
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..edits.done_log import count_subjects, is_done_log, subject_of, subjects_added
from ..edits.identity import key, telling_lines, text
from ..edits.losses import Difference, difference, has_lost_only_its_end, split_off
from ..edits.places import pair_up
from ..edits.summary import in_full, quoted_lines, summarise
from ..text.diff import common_start
from ..text.note import END, Edit, Note
from ..text.outline import OPEN, Line, outline
from ..text.strings import plural, quoted
from .history import LOST, RETURNED, TYPED, History, LostLines
from .snapshot import Snapshot

MOST_NAMED = 2  # notes in a notice, and lines that went or came in each


class Verdict(NamedTuple):
    action: str
    edit: Edit
    lines: Difference | None = None  # of a note that was reworded
    is_cut_off: bool = False  # Then all that it lacks is lost.


def record_outside(
    history: History, snapshot: Snapshot, edits: list[Edit], added_below: dict[str, Note]
) -> None:
    """As up to three changes, so that undoing the loss leaves alone what was typed."""
    verdicts = list(map(_Save(history, snapshot, edits, added_below).judge, edits))
    typed, returned, lost = (
        [verdict for verdict in verdicts if verdict.action == action]
        for action in (TYPED, RETURNED, LOST)
    )
    numbers = []
    if typed and not snapshot.is_empty():  # What is first found in an empty notebook is its start.
        numbers.append(history.record(TYPED, "", _edits(typed)))
    if returned:
        summary = summarise(_edits(returned))._replace(sentence=_sentence(returned))
        numbers.append(history.record(RETURNED, "", _edits(returned), summary=summary))
    if lost:
        numbers.append(
            _record_loss(history, lost, [edit for edit in _edits(typed) if not edit.old])
        )
    if numbers:
        history.record_ticks(numbers[0], TYPED, edits, time.time())


def _record_loss(history: History, lost: list[Verdict], added: list[Edit]) -> int:
    """The notice also names the notes that came, since one of them may stand for a lost one."""
    sentence = _sentence(lost) + (f", and also {summarise(added).sentence}" if added else "")
    number = history.record(LOST, "", _edits(lost), summary=in_full(_edits(lost), sentence))
    for _, (old, _), lines, is_cut_off in lost:
        if old and lines and not is_cut_off:
            went = ([line.number for line in some] for some in (lines.lost, lines.meant))
            history.record_lost_lines(number, old.id, LostLines(*went))
    return number


def _edits(verdicts: list[Verdict]) -> list[Edit]:
    return [verdict.edit for verdict in verdicts]


class _Save:
    """One save outside. The snapshot still has the notes as they were before it."""

    def __init__(
        self, history: History, snapshot: Snapshot, edits: list[Edit], added_below: dict[str, Note]
    ) -> None:
        self._history, self._ledger, self._snapshot = history, history.ledger, snapshot
        self._edits, self._added_below = edits, added_below
        self._became = {old.id: new for old, new in edits if old}
        self._notes_went = None in self._became.values()
        self._subjects = functools.cache(_subjects_of_todos)

    def judge(self, edit: Edit) -> Verdict:
        old, new = edit
        if not new:
            return Verdict(TYPED if self._has_joined_the_note_above(edit.note) else LOST, edit)
        if not old:
            return Verdict(RETURNED if self._brings_back_a_line(new) else TYPED, edit)
        if old.date != new.date:  # It may be another computer's note that only reads the same.
            return Verdict(LOST, edit)

        past = self._ledger.past(old, self._seen)
        still_there = split_off(old, self._new_notes_below(new))
        is_logged = functools.partial(self._is_logged, old, new)
        lines = difference(old.text, new.text, past, still_there, is_logged)
        # If other notes went too, the file may be half saved, and end in the middle of this one.
        if self._notes_went and has_lost_only_its_end(old, new) and lines.lost + lines.meant:
            return Verdict(LOST, edit, lines._replace(lost=lines.lost + lines.meant), True)
        if lines.lost or lines.returned:
            return Verdict(LOST if lines.lost else RETURNED, edit, lines)
        # A note that was deleted here may come back a part at a time.
        is_back = any(self._ledger.was_removed_here(old, line, self._seen) for line in lines.came)
        return Verdict(RETURNED if is_back or self._takes_back_an_order(old, new) else TYPED, edit)

    @functools.cached_property
    def _seen(self) -> int:
        """The last change that the file has surely seen, or 0."""
        for number, note in self._history.notes_begun_here():
            if self._is_still_there(note):
                return number
        return 0

    def _is_still_there(self, note: Note) -> bool:
        if note.id not in self._became:
            return True
        now = self._became[note.id]
        if not now or now.date != note.date:
            return False
        # A file that ends in the middle of this note may be only half saved.
        if has_lost_only_its_end(note, now) and self._snapshot.below(note.position).position == END:
            return False
        # Another computer may have begun a note in the same minute, even with the same title.
        return not set(telling_lines(note.text)).isdisjoint(telling_lines(now.text))

    def _has_joined_the_note_above(self, note: Note) -> bool:
        """As an undated note does when the blank line between them is removed."""
        above = None if note.date else self._snapshot.above(note.position)
        now = self._became.get(above.id) if above else None
        return bool(above and now and now.raw.startswith(above.raw + note.raw))

    def _new_notes_below(self, note: Note) -> Iterator[Note]:
        while below := self._added_below.get(note.id):
            yield (note := below)

    def _is_logged(self, old: Note, new: Note, line: Line) -> bool:
        """A done todo that the log has was cleared. An open one was ticked and cleared at once.

        An entry has no due day, so it cannot tell January's rent from February's. It excuses no
        todo that had a day, or a twin.
        """
        if not line.is_todo or line.own_plans:
            return False
        subject = subject_of(line, old.title)
        if subject not in (self._newly_logged if line.state == OPEN else self._all_logged):
            return False
        return self._subjects(old)[subject] == 1 and not self._subjects(new)[subject]

    @functools.cached_property
    def _newly_logged(self) -> set[str]:
        return subjects_added(self._edits)

    @functools.cached_property
    def _all_logged(self) -> set[str]:
        logs = (self._became.get(log.id, log) for log in self._snapshot.done_logs())
        return (
            set(count_subjects(log for log in logs if log and is_done_log(log)))
            | self._newly_logged
        )

    def _brings_back_a_line(self, note: Note) -> bool:
        """Whether a note that has arrived has one that was removed here."""
        lines = outline(note.text).content if self._ledger.may_know(note) else []
        return any(self._ledger.was_removed_here(note, line, self._seen) for line in lines)

    def _takes_back_an_order(self, old: Note, new: Note) -> bool:
        """Another order, or a tick, is no loss. But it may be all that a stale copy takes back."""
        replaced_by = self._history.last_replaced(new.id)
        if replaced_by <= self._seen or self._history.get(replaced_by).is_outside:
            return False
        was, now = (Counter(map(key, outline(note.text).content)) for note in (old, new))
        return was == now


def _subjects_of_todos(note: Note) -> Counter[str]:
    return Counter(subject_of(todo, note.title) for todo in outline(note.text).todos)


# What the notice says


def _sentence(verdicts: list[Verdict]) -> str:
    """What went and what came, in a few hundred characters."""
    whole = [verdict.edit for verdict in verdicts if not verdict.lines]
    parts = [summarise(whole).sentence] if whole else []
    reworded = [(edit.old, lines) for _, edit, lines, _ in verdicts if lines and edit.old]
    for note, lines in reworded[:MOST_NAMED]:
        parts.append(f"changed {quoted(note.name, 40)} ({_went_and_came(lines)})")
    if len(reworded) > MOST_NAMED:
        parts.append(f"changed {plural(len(reworded) - MOST_NAMED, 'more note')}")
    return ", ".join(parts)


def _went_and_came(lines: Difference) -> str:
    """Lines whose text is nowhere in the note any more are named first."""
    came = lines.came + lines.returned
    elsewhere = pair_up(lines.lost, came, [text])
    went = sorted(lines.lost, key=elsewhere.__contains__)
    # Two long wordings are shown from where they differ.
    alike = common_start(went[0].text, came[0].text) if went and came else 0
    skipped = dict.fromkeys(went[:1] + came[:1], alike - 20) if alike > 40 else {}
    groups = {"went": went, "came": lines.came, "came back": lines.returned}
    said = [f"{v}: {quoted_lines(some, MOST_NAMED, skipped)}" for v, some in groups.items() if some]
    if went and len(elsewhere) == len(went):
        said.append("all that went is in another place in the note")
    return "; ".join(said)
