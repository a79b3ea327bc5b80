"""Records a change made outside: what was typed, what was lost, and what came back."""

import functools
import time
from collections import Counter
from typing import NamedTuple

from ..edits.losses import Difference, difference
from ..edits.places import pair_up
from ..edits.summary import summarise
from ..text.diff import common_start
from ..text.note import Edit, Note
from ..text.outline import Line, outline
from ..text.strings import decode, plural, quoted
from .history import LOST, RETURNED, TYPED, History

MOST_NAMED = 2  # notes in a notice, and lines that went or came in each


class Verdict(NamedTuple):
    action: str
    edit: Edit
    lines: Difference | None = None  # of a note that was reworded


def record_outside(history: History, edits: list[Edit], is_starting_point: bool) -> None:
    """Notes that are first found in an empty notebook are its starting point, not a change."""
    gains, notes_went = _Gains(edits), any(not edit.new for edit in edits)
    verdicts = [_judge(edit, history, gains, notes_went) for edit in edits]
    added = [edit for action, edit, _ in verdicts if action == TYPED and not edit.old]
    numbers = []
    for action in (RETURNED, LOST) if is_starting_point else (TYPED, RETURNED, LOST):
        if its_own := [verdict for verdict in verdicts if verdict.action == action]:
            sentence = "" if action == TYPED else _sentence(its_own)
            if action == LOST and added:
                sentence += f", and also {summarise(added).sentence}"
            its_edits = [verdict.edit for verdict in its_own]
            numbers.append(history.record(action, "", its_edits, sentence=sentence))
    if numbers:
        history.record_ticks(numbers[0], TYPED, edits, time.time())


def _judge(edit: Edit, history: History, gains: "_Gains", notes_went: bool) -> Verdict:
    old, new = edit
    if not new:
        return Verdict(LOST, edit)
    if not old:
        return Verdict(RETURNED if _brings_back(history, new) else TYPED, edit)
    lines = difference(old.text, new.text, history.ledger.past(old), gains.beside(edit))
    if notes_went and is_cut_off(old, new):
        lines = lines._replace(lost=lines.lost + lines.older)
    if lines.lost or lines.returned:
        return Verdict(LOST if lines.lost else RETURNED, edit, lines)
    # Another order, or a tick, is no loss. But it may be all that a stale copy takes back.
    replaced_by = history.last_replaced(new.id)
    is_as_before = replaced_by and not history.get(replaced_by).is_outside
    has_every_line = old.text.count("\n") == new.text.count("\n")
    return Verdict(RETURNED if is_as_before and has_every_line else TYPED, edit)


def is_cut_off(old: Note, new: Note) -> bool:
    """Whether a note has only lost its end, as when a file is read while it is being saved."""
    return old.date == new.date and old.text.startswith(new.text)


class _Gains:
    """The lines that one save outside added. One that it also took from another note has moved."""

    def __init__(self, edits: list[Edit]) -> None:
        self._edits = edits

    @functools.cached_property
    def _all(self) -> Counter[str]:
        return Counter(line for edit in self._edits for line in _gained(edit).elements())

    def beside(self, edit: Edit) -> Counter[str]:
        """Of the lines that this edit's note had, those that other notes gained."""
        if len(self._edits) == 1 or not edit.old:
            return Counter()
        by_any = Counter({line: self._all[line] for line in lines_in_the_file(edit.old)})
        return by_any - _gained(edit)


def _gained(edit: Edit) -> Counter[str]:
    old, new = (lines_in_the_file(note) if note else Counter[str]() for note in edit)
    return new - old


def lines_in_the_file(note: Note) -> Counter[str]:
    """The first has its date, just as an entry that has lost its indentation does."""
    return Counter(decode(line).strip() for line in note.raw.splitlines())


def _brings_back(history: History, note: Note) -> bool:
    """Whether a note that has arrived has a line that was removed here."""
    past = history.ledger.past(note)
    if not (past.has_removals or note.title):  # Most notes need no reading.
        return False
    parsed = outline(note.text)
    # A new note may have a deleted one's title. Under another date, only its lines tell.
    removers = (each for line in parsed.body for each in history.ledger.removers(note, line))
    return any(map(past.removed, parsed.content)) or any(each.made_here for each in removers)


def _sentence(verdicts: list[Verdict]) -> str:
    """What went and what came, in a few hundred characters."""
    whole = [edit for _, edit, lines in verdicts if not lines]
    parts = [summarise(whole).sentence] if whole else []
    reworded = [(edit.old, lines) for _, edit, lines in verdicts if lines and edit.old]
    for note, lines in reworded[:MOST_NAMED]:
        parts.append(f"changed {quoted(note.title or note.text, 40)} ({_went_and_came(lines)})")
    if len(reworded) > MOST_NAMED:
        parts.append(f"changed {plural(len(reworded) - MOST_NAMED, 'more note')}")
    return ", ".join(parts)


def _went_and_came(lines: Difference) -> str:
    """Lines whose text is nowhere in the note any more are named first."""
    came = lines.came + lines.returned
    elsewhere = pair_up(lines.lost, came, [lambda line: line.text.strip()])
    went = sorted(lines.lost, key=elsewhere.__contains__)
    # Two long wordings are shown from where they differ.
    alike = common_start(went[0].text, came[0].text) if went and came else 0
    groups = {"went": went, "came": lines.came, "came back": lines.returned}
    said = [f"{verb}: {_named(some, alike)}" for verb, some in groups.items() if some]
    if went and len(elsewhere) == len(went):
        said.append("all that went is in another place in the note")
    return "; ".join(said)


def _named(lines: list[Line], alike: int) -> str:
    names: list[str] = []
    for line in lines[:MOST_NAMED]:
        text = f"…{line.text[alike - 20 :]}" if alike > 40 and not names else line.text
        names.append(
            quoted(text) + (f" under {quoted(line.place_name, 40)}" if line.parent else "")
        )
    more = f" and {plural(len(lines) - MOST_NAMED, 'more line')}" if lines[MOST_NAMED:] else ""
    return ", ".join(names) + more
