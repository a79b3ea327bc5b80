"""Keeps track of what one server, or the terminal, has yet to tell its user."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .history import Change, History

MOST_AT_ONCE = 20  # losses in one reply; any others wait for the next


@dataclass
class News:
    losses: list[Change] = field(default_factory=list)
    missing_file: Path | None = None  # told in every reply, for as long as it lasts
    damaged_history: Path | None = None  # where it has been moved to
    unlinked_from: Path | None = None  # the file that the notebook's path was a link to
    left_behind: list[str] = field(default_factory=list)  # earlier notebooks that hold notes
    done_in_the_view: list[str] = field(default_factory=list)  # A host need not tell its model.


def told_mark(listener: str) -> str:
    """The history's mark for the last loss that any "chat", or the "terminal", has heard of."""
    return f"told the {listener}"


class Notices:
    """A server tells of each loss found while it runs, and any that no chat has heard of."""

    def __init__(self, listener: str) -> None:
        self.news = News()
        self.has_losses = False
        self._mark = told_mark(listener)
        self._started = time.time()
        self._told = 0  # the last change that needs no more telling

    def begin(self, history: History) -> None:
        """With a history that is new to us."""
        self._told = min(history.mark(self._mark), history.last_before(self._started))

    def look(self, history: History, last_change: int) -> None:
        self.has_losses = last_change > self._told and bool(history.needing_notice(self._told))
        if not self.has_losses:
            self._told = last_change

    def take(self, history: History | None) -> News:
        """Losses are taken from the `history`, if there is one, and marked in it as told."""
        if history and (losses := history.needing_notice(self._told)[:MOST_AT_ONCE]):
            self._told, self.has_losses = losses[-1].number, False
            history.set_mark(self._mark, max(self._told, history.mark(self._mark)))
            self.news.losses = [loss for loss in losses if not history.undone_by(loss.number)]
        news, self.news = self.news, News()
        return news
