"""Keeps track of what one server, or the terminal, has yet to tell its user."""

import time
from pathlib import Path
from typing import NamedTuple

from .history import Change, History

MOST_AT_ONCE = 20  # losses in one reply; any others wait for the next


class Untold(NamedTuple):
    losses: list[Change]
    missing_file: Path | None  # told in every reply, for as long as it lasts
    damaged_history: Path | None  # where it has been moved to
    left_behind: list[str]  # earlier notebooks that still hold notes


class Notices:
    """A server tells of each loss found while it runs, and any that no chat has heard of."""

    def __init__(self, listener: str) -> None:
        self.has_losses = False
        self.missing_file: Path | None = None
        self.damaged_history: Path | None = None
        self.left_behind: list[str] = []
        self._mark = f"told the {listener}"
        self._started = time.time()
        self._told = -1  # the last change that needs no more telling; -1 until we have looked

    def look(self, history: History) -> None:
        if not 0 <= self._told <= history.last_number():  # A new history counts from 1 again.
            self._told = min(history.mark(self._mark), history.last_before(self._started))
        self.has_losses = bool(history.needing_notice(self._told))
        if not self.has_losses:
            self._told = history.last_number()

    def take(self, history: History | None) -> Untold:
        """Losses are taken from the `history`, if there is one, and marked in it as told."""
        losses = history.needing_notice(self._told)[:MOST_AT_ONCE] if history else []
        if history and losses:
            self._told, self.has_losses = losses[-1].number, False
            history.set_mark(self._mark, max(self._told, history.mark(self._mark)))
            losses = [loss for loss in losses if not history.undone_by(loss.number)]
        untold = Untold(losses, self.missing_file, self.damaged_history, self.left_behind)
        self.missing_file = self.damaged_history = None
        return untold
