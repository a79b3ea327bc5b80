"""Tells, of the notes that a hand edit took away and brought, which were only reworded."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .diff import ALIKE, likeness
from .lines import extends
from .note import Note
from .strings import fold, line_at

_MOST_PAIRS = 400  # of notes to compare with each other


class Loose(NamedTuple):
    """A note that is on only one side of a hand edit."""

    note: Note
    under: str  # the id of the nearest note above it that is on both sides


def rewordings(removed: list[Loose], added: list[Loose]) -> dict[str, Note]:
    """For the id of each added note that is a rewording, the removed note that it was."""
    if not (removed and added):
        return {}
    # What two notes may have in common, the surest first. "" is no clue.
    clues: list[Callable[[Loose], str]] = [
        lambda loose: fold(loose.note.title),
        lambda loose: f"{loose.note.date} under {loose.under}",
        lambda loose: line_at(loose.note.text, 0),
        lambda loose: f"under {loose.under}",
    ]
    was: dict[str, Note] = {}
    for clue in clues:
        taken = {note.id for note in was.values()}
        olds, news = defaultdict(list), defaultdict(list)
        for loose in removed:
            if loose.note.id not in taken:
                olds[clue(loose)].append(loose.note)
        for loose in added:
            if loose.note.id not in was:
                news[clue(loose)].append(loose.note)
        for shared in (olds.keys() & news.keys()) - {""}:
            was.update((new.id, old) for old, new in _pairs(olds[shared], news[shared]))
    return was


def _pairs(olds: list[Note], news: list[Note]) -> Iterator[tuple[Note, Note]]:
    if len(olds) == len(news):
        yield from filter(_may_be_one, zip(olds, news, strict=True))
    elif len(olds) * len(news) <= _MOST_PAIRS:
        for old in olds:
            scores = [likeness(old.text, new.text) for new in news]
            if scores and max(scores) >= ALIKE:
                best = scores.index(max(scores))
                if _may_be_one((old, news[best])):
                    yield old, news.pop(best)


def _may_be_one(pair: tuple[Note, Note]) -> bool:
    """A title or a minute in common is enough. A day, or no date, says too little alone."""
    old, new = pair
    if old.title and fold(old.title) == fold(new.title):
        return True
    if old.text == new.text and old.date < new.date and old.date[10:] != new.date[10:]:
        return False  # It is more likely the same thing again, noted on another computer.
    if old.date != new.date and line_at(old.text, 0) != line_at(new.text, 0):
        return extends(new.text, old.text)
    if ":" in old.date and old.date == new.date and not (old.title or new.title):
        return True
    if likeness(old.text, new.text) >= 0.5 and not (old.title and new.title):
        return True
    return not set(old.text.split("\n")).isdisjoint(filter(None, new.text.split("\n")))
