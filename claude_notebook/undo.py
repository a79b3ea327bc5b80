"""Reverts one change, note by note, leaving later changes as they are."""

from collections.abc import Iterator
from typing import NamedTuple

from . import notes
from .compare import Edit
from .errors import NotebookError
from .history import LOST, Change
from .notes import Note
from .outside import stale_base
from .rewording import merge
from .session import Piece, Saved, Session


class Undone(NamedTuple):
    target: Change
    saved: Saved
    blocked_by: list[int]  # for each note left as it is, the later change that is in the way
    removed_by: int = 0  # a later change that had already removed one of its notes


def undo_notes(now: Session, change: Change) -> Undone:
    plan = _Plan(now, change)
    for edit in now.history.edits(change.number):
        plan.add(edit)
    if plan.blocked_by and not plan.pieces:
        later = max(plan.blocked_by)
        raise NotebookError(
            f"Change {change.number} cannot be undone alone: change {later} came later and "
            f"touched the same text. Call undo(change={later}) first, or edit the note instead."
        )
    # An undo in part leaves the change open, so that the rest can follow later.
    undoes = 0 if plan.blocked_by else change.number
    if plan.pieces:
        remark = _title_remark(now, plan)
        saved = now.write("undo", plan.pieces, undoes, plan.named)._replace(remark=remark)
    else:
        with now.db.transaction():
            saved = Saved(now.history.record("undo", [], undoes), [])
    return Undone(change, saved, plan.blocked_by, plan.removed_by)


def _title_remark(now: Session, plan: "_Plan") -> str:
    leaving = {piece.start for piece in plan.pieces if piece.end > piece.start}
    for title in filter(None, (note.title for note in plan.named[:10])):
        if any(other.start not in leaving for other in now.catalog.by_title(title)):
            return f'Another note is also titled "{title[:200]}". Rename one of them, by its id.'
    return ""


class _Plan:
    def __init__(self, now: Session, change: Change) -> None:
        self.pieces: list[Piece] = []
        self.named: list[Note] = []  # those that get their old id back
        self.blocked_by: list[int] = []
        self.removed_by = 0
        self._now = now
        self._number = change.number
        self._is_loss = change.action == LOST
        self._restored: tuple[int, int] | None = None  # the last note's code, and where it goes

    def add(self, edit: Edit) -> None:
        if not edit.new:
            self._restore(edit)
            return
        present, later = self._trace(edit.new.code)
        if not present:
            if edit.old and self._is_loss:
                self._restore(edit)
            elif edit.old:
                self.blocked_by.append(later)
            else:
                self.removed_by = later
        elif not edit.old:
            if present.text == edit.new.text:
                self.pieces.append(Piece(present.start, present.end))
            else:
                self.blocked_by.append(later)
        else:
            self._reword(present, edit.old, edit.new, later)

    def _reword(self, present: Note, old: Note, new: Note, later: int) -> None:
        wanted = old.text
        if self._is_loss and (base := stale_base(old, new, self._now.history, self._number)):
            wanted = merge(base, old.text, new.text) or wanted  # Keep what was typed, too.
        if not (text := merge(new.text, wanted, present.text)):
            self.blocked_by.append(later)
        elif (text, present.date) == (old.text, new.date):
            self.pieces.append(Piece(present.start, present.end, (old.raw,)))
            if not self._now.catalog.has(old.code):
                self.named.append(old)
        elif text != present.text:
            raw = notes.rewrite(present, text, self._now.line_end())
            self.pieces.append(Piece(present.start, present.end, (raw,)))

    def _trace(self, code: int) -> tuple[Note | None, int]:
        """The note that this one has become, if any, and the last change in force on it."""
        history = self._now.history
        later = self._number
        for step in history.steps(code, self._number):
            if history.get(step.change).undoes <= self._number and not history.undone_by(
                step.change
            ):
                later = step.change
            code = step.code or code
        return self._now.catalog.by_code(code), later

    def _restore(self, edit: Edit) -> None:
        assert edit.old
        if self._now.catalog.has(edit.old.code):
            return  # It has come back by itself, as when a sync service catches up.
        follows = self._restored and self._restored[0] == edit.above
        at = self._restored[1] if self._restored and follows else self._place(edit, edit.old)
        gap = edit.gap
        if self._now.mirror.read(at, at + len(gap)) == gap:  # The blank lines are still there.
            at, gap = at + len(gap), b""
        elif self._now.mirror.size:
            gap = gap.replace(notes.BOM, b"")
            at = at or len(notes.BOM) * (self._now.mirror.read(0, 3) == notes.BOM)
        self.pieces.append(Piece(at, at, (gap + edit.old.raw,)))
        self.named.append(edit.old)
        self._restored = edit.old.code, at

    def _place(self, edit: Edit, note: Note) -> int:
        """Under the note that was above it, and under any that have since come in before it."""
        find = self._now.catalog.by_code
        above, removed = None, {note.code}
        for code in self._neighbours(edit.above, self._number - 2, "above"):
            if above := find(code):
                break
            removed.add(code)
        at = above.end if above else 0
        chain = self._neighbours(edit.below, self._number - 2, "below")
        below = next(filter(self._now.catalog.has, chain), 0)
        while (other := self._now.catalog.below(at)) and other.code != below:
            stood_above = removed.intersection(self._neighbours(other.code, 0, "below"))
            if not (stood_above or "" < other.date < note.date):
                break
            at = other.end
        return at

    def _neighbours(self, code: int, after: int, side: str) -> Iterator[int]:
        """A note's latest code, then that of the note beside it when it last changed, and so on."""
        seen = {0}
        while code not in seen:
            seen.add(code)
            steps = self._now.history.steps(code, after)
            yield next((step.code for step in reversed(steps) if step.code), code)
            if not steps:
                return
            # A neighbour can go in the same change, or in its other half if it was made outside.
            code, after = getattr(steps[-1], side), steps[-1].change - 2
