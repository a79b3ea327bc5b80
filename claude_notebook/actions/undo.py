"""Reverts one change, note by note, leaving later changes as they are."""

import time
from collections import Counter
from typing import NamedTuple

from ..advice import call
from ..edits.done_log import is_done_log
from ..edits.identity import address
from ..edits.merge import merge
from ..edits.replacement import with_places_kept
from ..edits.summary import verb
from ..errors import NotebookError, check_at_least
from ..storage.history import LOST, MOVE, TICK, UNDO, Change, History
from ..storage.notebooks import TERMINAL, Notebook, retried
from ..storage.transaction import Transaction
from ..text import format
from ..text.diff import changed_lines, differences
from ..text.note import Edit, Note, reword
from ..text.outline import Line, outline
from ..text.strings import line_at, plural
from ..text.titles import body_of, quoted_title
from . import files
from .lists import with_undos
from .outcomes import WHOLE, Outcome, shown_edit
from .restoration import restore

HOUR = 3600  # seconds
MOST_NOTES = 10  # that a reply shows


class Undone(NamedTuple):
    target: Change
    outcome: Outcome
    blocked_by: list[int]  # for each note left as it is, the later change that is in the way


@retried
def undo(notebook: Notebook, number: int = 0) -> Undone:
    check_at_least("change", number, 0)
    with notebook.transaction() as tx:
        change = tx.history.get(number) if number else _just_made(tx, notebook)
        gone = notebook.before_renumbering
        if change.number <= gone.number and change.at > gone.at:
            raise NotebookError(
                f"Nothing was undone: the history has been deleted or replaced, and change "
                f"{change.number} is now another one, which {change.summary}. Edit the note."
            )
        if by := tx.history.undone_by(change.number):
            raise NotebookError(
                f"Change {number} is already undone. To have it back, "
                f"call {call('undo', change=by)}."
            )
        return revert(tx, change)


def revert(tx: Transaction, change: Change) -> Undone:
    if change.path:
        return Undone(change, Outcome(files.revert(tx, change), [], []), [])
    if change.action == LOST:
        edits, remarks = restore(tx, change)
        saved = tx.commit(UNDO, edits, change.number)
        return Undone(change, Outcome(*saved, remarks + _shared_titles(tx, saved.edits)), [])

    inverse = _Inverse(tx, change)
    if inverse.blocked_by and (not inverse.edits or _is_all_or_nothing(tx.history, change)):
        later = max(inverse.blocked_by)
        raise NotebookError(
            f"Change {change.number} cannot be undone alone: change {later} came later and "
            f"touched the same text. Call {call('undo', change=later)} first, "
            f"or edit the note instead."
        )
    # An undo in part leaves the change open, so that the rest can follow later.
    saved = tx.commit(UNDO, inverse.edits, 0 if inverse.blocked_by else change.number)
    remarks = inverse.remarks + _shared_titles(tx, saved.edits)
    return Undone(change, Outcome(saved.change, saved.edits, remarks), inverse.blocked_by)


def _is_all_or_nothing(history: History, change: Change) -> bool:
    """Half of a move would lose or double an item, and half of a tick would falsify the log."""
    return history.original(change).action in (TICK, MOVE)


def _just_made(tx: Transaction, notebook: Notebook) -> Change:
    """What an undo with no number means: this author's newest change, if it is of the last hour.

    One who has made none, such as a server that was just restarted, means the newest of all.
    But a server never takes that of another which is still running: that is another chat's.
    """
    has_own = tx.history.has_changes_by(tx.author)
    why = "there is nothing left to undo of the changes made here in the last hour"
    for change in tx.history.made_here():
        if abs(time.time() - change.at) > HOUR:
            break
        if change.number <= tx.history.last_idle_write(tx.author):
            why = "the last write here changed nothing"
            break
        if change.action == UNDO or tx.history.undone_by(change.number):
            continue
        if change.author == tx.author:
            return change
        if not has_own:
            if tx.author != TERMINAL and notebook.folder.is_running(change.author):
                break
            return change
    message = f"Nothing was undone: {why}."
    if newest := "\n".join(map(str, with_undos(tx.history, tx.history.newest(5)))):
        message += f" To undo one of the newest changes, give its number:\n{newest}"
    raise NotebookError(message)


class _Inverse:
    """The edits that take a change back."""

    def __init__(self, tx: Transaction, change: Change) -> None:
        self.edits: list[Edit] = []
        self.blocked_by: list[int] = []
        self.remarks: list[str] = []
        self._tx = tx
        self._number = change.number
        self._is_a_move = tx.history.original(change).action == MOVE
        for edit in tx.history.edits(change.number):
            self._invert(edit)

    def _invert(self, edit: Edit) -> None:
        old, new = edit
        if not new:
            has_come_back = self._tx.snapshot.by_id(edit.note.id) or self._present(edit.note)
            if not has_come_back:
                self.edits.append(Edit(None, old))
            return
        present = self._present(new)
        if self._is_a_move and not _still_has_what_came(edit, present):  # It would be in two notes.
            self.blocked_by.append(self._last_change_to(new))
        elif present and old:
            self._reword(present, old, new)
        elif present and present.text == new.text:
            self.edits.append(Edit(present, None))
        elif present and is_done_log(new):  # Later ticks have joined the one that began it.
            self._reword(present, Note(new.date, line_at(new.text, 0)), new)
        elif present or old:
            self.blocked_by.append(self._last_change_to(new))
        else:
            self._say_it_is_gone(new, "removed what it added")

    def _say_it_is_gone(self, note: Note, how: str) -> None:
        later = self._last_change_to(note)
        if later != self._number and not self.remarks:
            self.remarks.append(
                f"Change {later} had already {how}; {call('undo', change=later)} brings that back."
            )

    def _reword(self, present: Note, old: Note, new: Note) -> None:
        text = merge(new.text, old.text, present.text)
        if text and text != old.text:
            newer = {each.number for each in changed_lines(new.text, present.text) if each.new}
            text = with_places_kept(present.text, text, newer)
        date = old.date if present.date == new.date else present.date
        if text is None or (old.text and not text) or _has_lost_a_parent(old, new, present):
            self.blocked_by.append(self._last_change_to(new))
        elif (date, text) == (present.date, present.text):
            self._say_it_is_gone(new, "taken that back")
        elif (date, text) == (old.date, old.text):  # It gets its bytes back, and its id if free.
            is_taken = self._tx.snapshot.by_id(old.id)
            self.edits.append(Edit(present, old._replace(id="") if is_taken else old))
        elif date != present.date:
            self.edits.append(Edit(present, Note(date, text, format.rewrite(old, text, b"\n"))))
        else:
            self.edits.append(reword(present, text))

    def _present(self, note: Note) -> Note | None:
        """The note that this one has become, if any."""
        return self._tx.history.present(note.id, self._number)

    def _last_change_to(self, note: Note) -> int:
        """The last one in force, not counting those that undid another."""
        history = self._tx.history
        steps = history.steps(note.id, self._number)
        for step in reversed(steps):
            undid_a_later_one = history.get(step.change).undoes > self._number
            if not (undid_a_later_one or history.undone_by(step.change)):
                return step.change
        return steps[-1].change if steps else self._number


def _still_has_what_came(edit: Edit, present: Note | None) -> bool:
    """Whether the present note has each line that an edit brought, apart from the title."""
    old, new, now = (Counter(body_of(n.text if n else "").split("\n")) for n in (*edit, present))
    return all(now[line] > old[line] for line in new - old if line.strip())


def _has_lost_a_parent(old: Note, new: Note, present: Note) -> bool:
    """Whether a line that a change removed stood under one that a later change has removed."""
    if new.text == present.text:
        return False
    removed = _removed(old, new)
    parents = {line.parent for line in removed} - removed
    gone_since = {address(line) for line in _removed(new, present)}
    if gone_since:  # One that has only moved, or has a twin, is still there.
        gone_since -= set(map(address, outline(present.text).content))
    return any(address(parent) in gone_since for parent in parents if parent)


def _removed(old: Note, new: Note) -> set[Line]:
    """The lines that went with none in their stead."""
    lines = outline(old.text).lines
    hunks = differences(old.text, new.text)
    return {line for start, end, added in hunks for line in lines[start + len(added) : end]}


def _shared_titles(tx: Transaction, edits: list[Edit]) -> list[str]:
    titles = [edit.new.title for edit in edits[:10] if edit.new and edit.new.title]
    return [
        f"Another note is also titled {quoted_title(title)}. Rename one of them, by its id."
        for title in titles
        if len(tx.snapshot.by_title(title)) > 1
    ]


def undo_reply(result: Undone) -> str:
    target, outcome, blocked_by = result
    lines = [
        f"Undid change {target.number}, which {target.summary} (this is change {outcome.change})."
    ]
    if not outcome.edits and not target.path:
        # Of a loss, the remarks say what could not be put back.
        has_more_to_say = target.action == LOST and outcome.remarks
        how = "was left as it is" if has_more_to_say else "had nothing left to undo"
        lines = [f"Change {target.number} ({target.summary}) {how}."]
    if blocked_by:
        later = ", ".join(map(str, sorted(set(blocked_by))[:10]))
        lines.append(
            f"Left {plural(len(blocked_by), 'note')} alone, reworded since by change {later}. "
            f"To revert the rest, undo that first, then change {target.number} again."
        )
    words = {"added": "Restored", "changed": "Now", "removed": "Removed"}
    for edit in outcome.edits[:MOST_NOTES]:
        lines += [f"{words[verb(edit)]}:", shown_edit(edit, WHOLE)]
    if len(outcome.edits) > MOST_NOTES:
        lines.append(f"(and {plural(len(outcome.edits) - MOST_NOTES, 'more note')})")
    return "\n".join(lines + outcome.remarks)
