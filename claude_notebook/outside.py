"""Judges a change made outside: what a person typed, and what went missing."""

import re

from .compare import Edit
from .history import History
from .notes import Note
from .rewording import likeness


def typed_and_lost(edits: list[Edit], history: History) -> tuple[list[Edit], list[Edit]]:
    typed: list[Edit] = []
    lost: list[Edit] = []
    now = history.last_number() + 1
    for edit in edits:
        old, new = edit.old, edit.new
        if not (old and new):
            (typed if new else lost).append(edit)
        elif base := stale_base(old, new, history, now):
            went = base == new.text or _loses_a_line(old, new, share_kept=0.99)
            (lost if went else typed).append(edit)
        elif _are_strangers(old, new, history):
            typed.append(Edit(None, new))
            lost.append(edit._replace(new=None))
        else:
            (lost if _loses_a_line(old, new, share_kept=0.5) else typed).append(edit)
    return typed, lost


def stale_base(old: Note, new: Note, history: History, change: int) -> str:
    """The earlier text that `new` seems to have been typed over, if that was not `old`."""
    lines = set(new.text.split("\n"))
    texts = [old.text, *history.earlier_texts(old.code, change)]
    nearest = min(texts, key=lambda text: len(lines.symmetric_difference(text.split("\n"))))
    return "" if nearest == old.text else nearest


def _are_strangers(old: Note, new: Note, history: History) -> bool:
    """Whether two notes only share a place. A minute in common says more than a day, or no date."""
    if (old.title and old.title == new.title) or likeness(old.text, new.text) >= 0.5:
        return False
    return ":" not in old.date or bool(history.last_replaced(new.code))


def _loses_a_line(old: Note, new: Note, share_kept: float) -> bool:
    """As opposed to lines being added, ticked or corrected, which keeps most of their words."""
    before, after = set(old.text.split("\n")), set(new.text.split("\n"))
    typed = _words(" ".join(after - before))
    return any(
        own and len(own & typed) <= share_kept * len(own) for own in map(_words, before - after)
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def without(edits: list[Edit], failed: list[Edit]) -> list[Edit]:
    """The edits, as they would have been found had the mirror never taken in `failed`."""
    was = {edit.new.code: edit.old for edit in failed if edit.new}
    kept = {edit.old[:2] for edit in failed if edit.old and not edit.new}
    real = []
    for edit in edits:
        old = was.get(edit.old.code, edit.old) if edit.old else None
        new = None if edit.new and edit.new[:2] in kept else edit.new
        if (old and old[:2]) != (new and new[:2]):
            real.append(edit._replace(old=old, new=new))
    return real
