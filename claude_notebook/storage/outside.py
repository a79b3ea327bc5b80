"""Records a change made outside: what was typed, what was lost, and what came back."""

import time
from collections import defaultdict

from ..text import losses
from ..text.note import Edit, Note
from .history import DAY, LOST, RECENT_DAYS, RETURNED, TYPED, History


def record_outside(history: History, edits: list[Edit], is_starting_point: bool) -> None:
    """Notes that are first found in an empty notebook are its starting point, not a change."""
    judge = _Judge(history, edits)
    by_action = defaultdict(list)
    for edit in edits:
        by_action[judge.action_for(edit)].append(edit)
    if is_starting_point:
        by_action.pop(TYPED, None)
    for action in (TYPED, RETURNED, LOST):
        if by_action[action]:
            history.record(action, "", by_action[action])


class _Judge:
    def __init__(self, history: History, edits: list[Edit]) -> None:
        self._history = history
        self._week_ago = history.last_before(time.time() - RECENT_DAYS * DAY)
        added = [new for old, new in edits if new and not old]
        reworded = [(old, new) for old, new in edits if old and new]
        self._notes_went = len(added) + len(reworded) < len(edits)
        # An editor that strips indentation splits a note, and one that adds it joins two.
        self._split_off = losses.keys(note for note in added if reworded and not note.title)
        self._joined: set[str] = set()
        for old, new in reworded if self._notes_went else []:
            self._joined |= losses.keys([new]) - losses.keys([old])
        deleted = history.deleted_here(self._week_ago) if added or reworded else []
        self._deleted = set(map(_name, deleted))

    def action_for(self, edit: Edit) -> str:
        old, new = edit
        if not old:
            return RETURNED if self._was_deleted(edit.note) else TYPED
        if not new:
            return TYPED if self._joined and losses.keys([old]) <= self._joined else LOST
        if self._notes_went and losses.is_cut_off(old, new):
            return LOST
        recent = self._history.recent(old, self._week_ago)
        if losses.lost_lines(old, new, recent, self._split_off):
            return LOST
        is_back = self._was_deleted(new) and not self._was_deleted(old)
        return RETURNED if is_back or losses.returned_lines(old, new, recent) else TYPED

    def _was_deleted(self, note: Note) -> bool:
        return _name(note) in self._deleted


def _name(note: Note) -> tuple[str, str]:
    """What a note is known by, even if it was changed elsewhere: its date and its first line."""
    return note.date, losses.key(note.text.partition("\n")[0])
