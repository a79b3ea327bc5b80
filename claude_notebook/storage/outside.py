"""Records a change made outside: what was typed, what was lost, and what came back."""

import functools
import time
from collections import defaultdict

from ..text import losses
from ..text.lines import extends, keys
from ..text.note import Edit, Note
from ..text.recent import Recent
from ..text.strings import line_at
from ..text.titles import title_key
from .history import LOST, OUTSIDE, RETURNED, TYPED, History


def record_outside(history: History, edits: list[Edit], is_starting_point: bool) -> None:
    """Notes that are first found in an empty notebook are its starting point, not a change."""
    judge = _Judge(history, edits)
    by_action = defaultdict(list)
    for edit in edits:
        by_action[judge.action_for(edit)].append(edit)
    if is_starting_point:
        by_action.pop(TYPED, None)
        history.note_a_fresh_start()
    for action in (TYPED, RETURNED, LOST):
        if by_action[action]:
            history.record(action, "", by_action[action])


class _Judge:
    def __init__(self, history: History, edits: list[Edit]) -> None:
        self._history = history
        self._change = functools.cache(history.get)
        self._week_ago = history.week_before(time.time())
        added = [new for old, new in edits if new and not old]
        reworded = [(old, new) for old, new in edits if old and new]
        self._notes_went = len(added) + len(reworded) < len(edits)
        # An editor that strips indentation splits a note, and one that adds it joins two.
        self._split_off = keys(note for note in added if not note.title) if reworded else set()
        self._joined: set[str] = set()
        if self._notes_went:
            for old, new in reworded:
                self._joined |= keys([new]) - keys([old])
        self._missing: dict[str, Note] = {}  # notes that outside changes removed, by name
        self._deleted: dict[str, list[str]] = defaultdict(list)  # first lines, by date
        self._deleted_lines: dict[str, set[str]] = defaultdict(set)  # other lines, by title
        if added or reworded:
            self._recall_removals({note.date for edit in edits for note in edit if note})

    def _recall_removals(self, dates: set[str]) -> None:
        """Of the last week. A deletion that was undone is none."""
        undone_by = functools.cache(self._history.undone_by)
        for note, change, made_here in self._history.removals(self._week_ago, dates):
            if not made_here:
                self._missing[_name(note)] = note
            elif not undone_by(change):
                first_line, *others = note.text.split("\n")
                self._deleted[note.date].append(first_line)
                if note.title:
                    self._deleted_lines[title_key(note.title)].update(others)

    def action_for(self, edit: Edit) -> str:
        old, new = edit
        if not old:
            clues = (self._was_replaced, self._brings_back, self._has_deleted_lines)
            return RETURNED if any(clue(edit.note) for clue in clues) else TYPED
        if not new:
            return TYPED if self._joined and keys([old]) <= self._joined else LOST
        if self._notes_went and losses.is_cut_off(old, new):
            return LOST
        recent = self._recent(old)
        if losses.lost_lines(old, new, recent, self._split_off):
            return LOST
        is_back = self._brings_back(new) and not self._brings_back(old)
        return RETURNED if is_back or losses.returned_lines(old, new, recent) else TYPED

    def _was_replaced(self, note: Note) -> bool:
        """Whether just this note was lately reworded or deleted here."""
        number = self._history.last_replaced(note.id)
        return number > self._week_ago and self._change(number).action not in OUTSIDE

    def _brings_back(self, note: Note) -> bool:
        """Whether a note was deleted here, or went missing and is back with lines removed here.

        Even if it was changed elsewhere meanwhile, it is known by its date and its first line.
        """
        first_line = line_at(note.text, 0)
        for deleted in self._deleted.get(note.date, [])[-20:]:
            if deleted == first_line or extends(first_line, deleted):
                return True
        was = self._missing.get(_name(note))
        if not was or was.text == note.text:
            return False
        return bool(losses.returned_lines(was, note, self._recent(was)))

    def _has_deleted_lines(self, note: Note) -> bool:
        """Of a note with its title, whatever the date."""
        deleted = self._deleted_lines.get(title_key(note.title), ())
        return any(line in deleted for line in note.text.split("\n")[1:] if line)

    def _recent(self, note: Note) -> Recent:
        recent = self._history.recent(note, self._week_ago)
        recent.removed |= self._deleted_lines[title_key(note.title)]
        return recent


def _name(note: Note) -> str:
    return title_key(note.title) or f"{note.date} {line_at(note.text, 0)}"
