"""Keeps track of what one server, or the terminal, has yet to tell its user."""

import time
from dataclasses import dataclass, field
from pathlib import Path

from .database import LARGEST
from .history import Change, History

CHAT = "chat"
MOST_AT_ONCE = 20  # losses in one reply; any others wait for the next


@dataclass
class News:
    losses: list[Change] = field(default_factory=list)
    missing_file: Path | None = None  # told in every reply, for as long as it lasts
    damaged_history: Path | None = None  # where it has been moved to
    unlinked_from: Path | None = None  # the file that the notebook's path was a link to
    left_behind: list[str] = field(default_factory=list)  # earlier notebooks that hold notes
    copies: list[tuple[Path, str]] = field(default_factory=list)  # each with what it would add
    done_in_the_view: list[str] = field(default_factory=list)


def told_mark(listener: str) -> str:
    """The history's mark for the last loss that any "chat", or the "terminal", has heard of."""
    return f"told the {listener}"


class Notices:
    """A server tells of each loss, and each change in the view, that is made while it runs, and of
    any that no chat has heard of.
    """

    def __init__(self, listener: str) -> None:
        self.news = News()
        self.has_losses = False
        self.is_behind = False  # whether the history has anything to tell
        self.listener = listener
        self._started = time.time()
        self._told = 0  # the last change that needs no more telling

    def begin(self, history: History) -> None:
        """With a history that is new to us."""
        self._told = min(history.mark(told_mark(self.listener)), history.last_before(self._started))

    def look(self, history: History, last_change: int) -> None:
        has_changed = last_change > self._told
        self.has_losses = has_changed and bool(history.needing_notice(self._told))
        self.is_behind = self.has_losses or (has_changed and bool(self._in_the_view(history)))
        if not self.is_behind:
            self._told = last_change

    def take(self, history: History | None) -> News:
        """What is taken from the `history`, if there is one, is marked in it as told."""
        if history:
            waiting = history.needing_notice(self._told)
            losses = waiting[:MOST_AT_ONCE]
            last = losses[-1].number if waiting[MOST_AT_ONCE:] else history.last_number()
            self.news.losses = [loss for loss in losses if not history.undone_by(loss.number)]
            self.news.done_in_the_view = self._in_the_view(history, last)
            self._told, self.has_losses, self.is_behind = last, False, False
            mark = told_mark(self.listener)
            history.set_mark(mark, max(last, history.mark(mark)))
        news, self.news = self.news, News()
        return news

    def _in_the_view(self, history: History, last: int = LARGEST) -> list[str]:
        return history.done_in_the_view(self._told, last) if self.listener == CHAT else []
