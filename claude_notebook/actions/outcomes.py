"""Commits the edits of a call, and says what they changed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..edits.summary import changes_in, differing
from ..storage.transaction import Transaction
from ..text.diff import unticked
from ..text.note import MAX_NOTE, Edit, Note
from ..text.outline import Line, outline
from ..text.strings import (
    check_length,
    line_at,
    shorten,
)
from .done import entries_that_stay
from .names import about_a_new_title
from .readings import how_days_were_read
from .replies import (
    PAGE,
    WIDTH,
    as_many_as_fit,
    excerpt,
    listed,
)

WHOLE = 500  # the longest reworded note that is shown whole
MOST_DIFFERING = 12  # lines, in one note


class Draft(NamedTuple):
    """Edits that are yet to be saved."""

    edits: list[Edit]
    remarks: list[str]


class Outcome(NamedTuple):
    change: int  # 0 if all was already as asked
    edits: list[Edit]  # the named note's comes first
    remarks: list[str]


def save(tx: Transaction, action: str, edits: list[Edit], remarks: Sequence[str] = ()) -> Outcome:
    """Commit the edits that change something."""
    for old, new in edits:
        # A note that was typed past the limit by hand can still be shortened.
        if new and len(new.text) > (len(old.text) if old else 0):
            check_length("note, so changed,", new.text, MAX_NOTE, "Start another note.")
    real = [(old, new) for old, new in edits if not (old and new and old.text == new.text)]
    if not real:
        tx.history.note_that_nothing_changed(tx.author)
        return Outcome(0, [Edit(edit.old, edit.old) for edit in edits], list(remarks))
    saved = tx.commit(action, list(map(Edit._make, real)))
    return Outcome(saved.change, saved.edits, list(remarks))


def save_with_removals(
    tx: Transaction, action: str, edits: list[Edit], remarks: Sequence[str] = ()
) -> Outcome:
    """As `save`, and says what the log of what was done still has of the todos that went."""
    outcome = save(tx, action, edits, remarks)
    outcome.remarks.extend(entries_that_stay(tx.snapshot, edits))
    return outcome


def create(tx: Transaction, action: str, note: Note) -> Outcome:
    remarks = about_a_new_title(tx.snapshot, note.title) if note.title else []
    return save(tx, action, [Edit(None, note)], remarks)


# The reply


def save_reply(outcome: Outcome, created: str, changed: str = "") -> str:
    """`created` or `changed` is the word for what was done."""
    edit = outcome.edits[0]
    if not outcome.change:
        return "\n".join(
            ["Nothing changed. The note reads:", excerpt(edit.note, WHOLE), *outcome.remarks]
        )
    lines = [
        f"{changed if edit.old and edit.new else created} (change {outcome.change}):",
        shown_edit(edit),
    ]
    if edit.new:
        numbers = [change.number for change in changes_in(edit) if change.new]
        parsed = outline(edit.new.text).lines
        written = [parsed[number] for number in numbers]
        lines += how_days_were_read(written) + _about_typed_line_ends(written)
    if edit.old and edit.new:
        lines += _what_went(edit, shown=lines[1])
    return "\n".join(lines + outcome.remarks)


def _what_went(edit: Edit, shown: str) -> list[str]:
    """The lines that a rewording took out, but for those `shown`. Another chat may have put them
    there. A box that was turned takes out nothing.
    """
    changes = changes_in(edit)
    before = Counter(unticked(change.old) for change in changes if change.old)
    after = Counter(unticked(change.new) for change in changes if change.new)
    gone, shown_lines = before - after, shown.split("\n")
    differences = differing([each for each in changes if each.old and unticked(each.old) in gone])
    old_lines = [line.removeprefix("- ") for line in differences if line.startswith("- ")]
    lines = [f"  {line}" for line in old_lines if f"  - {line}" not in shown_lines]
    return ["Taken out:", *as_many_as_fit(lines, PAGE // 4, "line")] if lines else []


def _about_typed_line_ends(written: list[Line]) -> list[str]:
    """A model may send the two characters for a line end. In a path, they are meant."""
    if any("\\n" in line.text and not line.is_code for line in written):
        return ["A backslash and n were kept as text, so what follows them is on the same line."]
    return []


def shown_edit(edit: Edit, most: int = 1500) -> str:
    """A short note whole; of a long one that was reworded, the lines that differ."""
    note = edit.note
    if not edit.new:
        return listed(note, shorten(note.text, most))
    if not edit.old or len(note.text) <= WHOLE:
        return excerpt(note, most)
    lines = differing(changes_in(edit)[: MOST_DIFFERING + 1])
    if len(lines) > MOST_DIFFERING:
        lines[MOST_DIFFERING:] = ["… and more"]
    first_line = shorten(line_at(note.text, 0), 100)
    return listed(note, "\n".join([first_line, "(the lines that differ)", *lines]))


def what_is_left(note: Note) -> str:
    """Of an untitled note that has lost some lines. The rest may make no sense without them."""
    return f"Still there: {excerpt(note, WIDTH)}"
