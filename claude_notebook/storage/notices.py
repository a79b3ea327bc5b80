"""Keeps track of what one server, or the terminal, has yet to tell its user."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .history import Change, History

MOST_AT_ONCE = 20  # losses in one reply; any others wait for the next


class Untold(NamedTuple):
    losses: list[Change]
    missing_file: Path | None = None  # told in every reply, for as long as it lasts
    damaged_history: Path | None = None  # where it has been moved to
    unlinked_from: Path | None = None  # the file that the notebook's path was a link to
    left_behind: Sequence[str] = ()  # earlier notebooks that still hold notes
    done_in_the_view: Sequence[str] = ()  # a host need not tell its model of these


def told_mark(listener: str) -> str:
    """The history's mark for the last loss that any "chat", or the "terminal", has heard of."""
    return f"told the {listener}"


class Notices:
    """A server tells of each loss found while it runs, and any that no chat has heard of."""

    def __init__(self, listener: str) -> None:
        self.has_losses = False
        self.missing_file: Path | None = None
        self.damaged_history: Path | None = None
        self.unlinked_from: Path | None = None
        self.left_behind: list[str] = []
        self.done_in_the_view: list[str] = []
        self._mark = told_mark(listener)
        self._started = time.time()
        self._told = 0  # the last change that needs no more telling

    def begin(self, history: History) -> None:
        """With a history that is new to us."""
        self._told = min(history.mark(self._mark), history.last_before(self._started))

    def look(self, history: History) -> None:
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
        untold = Untold(
            losses, self.missing_file, self.damaged_history, self.unlinked_from, self.left_behind
        )
        self.missing_file = self.damaged_history = self.unlinked_from = None
        done, self.done_in_the_view = self.done_in_the_view, []
        return untold._replace(done_in_the_view=done)
