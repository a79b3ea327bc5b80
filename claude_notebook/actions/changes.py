"""Listing the changes."""

import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ..errors import NotebookError
from ..storage.database import LARGEST
from ..storage.history import OUTSIDE, UNDO, Change, History
from ..storage.notebook import Notebook, retried
from ..text.dates import Filter


class ListedChange(NamedTuple):
    change: Change
    undone_by: int

    def __str__(self) -> str:
        change = self.change
        how = "outside the tools: " if change.action in OUTSIDE else ""
        if change.action == UNDO:
            how = f"undo of change {change.undoes}: " if change.undoes else "undo in part: "
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(change.at))
        undone = f" (undone by change {self.undone_by})" if self.undone_by else ""
        return f"change {change.number}  {when}  {how}{change.summary}{undone}"


class Changes(NamedTuple):
    page: list[ListedChange]  # newest first
    total: int


@retried
def changes(notebook: Notebook, only: Filter, limit: int, offset: int = 0) -> Changes:
    if only.tag:
        raise NotebookError("Changes cannot be listed by tag. Leave it out.")
    start = _midnight(only.since) if only.since else 0
    end = _midnight(only.until, days_later=1) if only.until else LARGEST
    with notebook.reading() as tx:
        page = with_undos(tx.history, tx.history.newest(limit, offset, start, end))
        return Changes(page, tx.history.count(start, end))


def with_undos(history: History, changes: list[Change]) -> list[ListedChange]:
    return [ListedChange(change, history.undone_by(change.number)) for change in changes]


def _midnight(day: date, days_later: int = 0) -> float:
    day = min(max(day, date(1971, 1, 1)), date(2999, 1, 1))  # Windows knows no other years.
    return (datetime(day.year, day.month, day.day) + timedelta(days_later)).timestamp()


@retried
def last_number(notebook: Notebook) -> int:
    with notebook.reading() as tx:
        return tx.history.last_number()
