"""Replies that confirm a change, and show what differs."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..actions.writing import Outcome
from ..text.days import repeats_otherwise
from ..text.listing import PAGE, excerpt, indented, listed
from ..text.note import Edit
from ..text.strings import line_at, plural, shorten
from ..text.summary import changes_in, differing, verb
from ..text.titles import MAX_TITLE
from ..text.todos import todos_in
from .pages import fitting

if TYPE_CHECKING:  # The terminal's `add` need not wait for these to load.
    from ..actions.ticking import Ticked
    from ..actions.undoing import Undone

WHOLE = 500  # the longest reworded note that is shown whole
MOST_LINES = 12  # that differ, in one note
MOST_NOTES = 10


def saved(outcome: Outcome, created: str, changed: str = "") -> str:
    """`created` or `changed` is the word for what was done."""
    edit, *others = outcome.edits
    if not outcome.change:
        return "\n".join(
            ["Nothing changed. The note reads:", excerpt(edit.note, WHOLE), *outcome.remarks]
        )
    lines = [
        f"{changed if edit.old and edit.new else created} (change {outcome.change}):",
        _shown(edit),
    ]
    if others:
        lines.append(f"The links to it in {plural(len(others), 'note')} follow its new title.")
    return "\n".join(lines + outcome.remarks)


def written(outcome: Outcome) -> str:
    """As `saved`, and says what a replacement removed: another chat may have put it there."""
    old, new = outcome.edits[0]
    reply = saved(outcome, "Created", "Replaced")
    if not (old and new):
        return reply
    gone = Counter(old.text.split("\n")) - Counter(new.text.split("\n"))
    lines = [line for line in gone.elements() if line.strip()]
    if not lines:
        return reply
    shown = [shorten(line, 100) for line in lines[:5]] + (["…"] if lines[5:] else [])
    back = f"undo(change={outcome.change})"
    what = f"That removed {plural(len(lines), 'line')}, which {back} brings back:"
    return f"{reply}\n" + indented("\n".join([what, *shown]))


def ticked(result: "Ticked", done: bool) -> str:
    """What was left has the first claim on the reply's room."""
    outcome = result.outcome
    heading = f"{'Ticked' if done else 'Reopened'} {plural(result.todos, 'todo')}"
    left = fitting(outcome.remarks, PAGE // 2)
    if more := len(outcome.remarks) - len(left):
        left.append(f"(and {plural(more, 'more item')})")
    all_lines = list(_ticked_lines(outcome.edits, done))
    lines = fitting(all_lines, PAGE - len("\n".join(left)))
    if more := len(all_lines) - len(lines):
        lines.append(f"(and {plural(more, 'more todo')})")
    if left:
        lines += ["Left as they were:", *left]
    return "\n".join([f"{heading} (change {outcome.change}):", *lines])


def _ticked_lines(edits: list[Edit], done: bool) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    for edit in edits:
        for number, line in enumerate(change.new for change in changes_in(edit) if change.new):
            shown = shorten(line.strip(), 200) + (_about_repeating(line) if done else "")
            if number:
                yield f"  {shown}"
            elif edit.note.title:
                yield listed(edit.note, f"# {shorten(edit.note.title, MAX_TITLE)}\n{shown}")
            else:
                yield listed(edit.note, shown)


def _about_repeating(ticked: str) -> str:
    if not any(todo.done for todo in todos_in(ticked)):
        return "  (it repeats: this is its next day)"
    if " every " in ticked or repeats_otherwise(ticked):
        return '  (it will not come again: a repeat is a date, then "every week" or the like)'
    return ""


def undone(result: "Undone") -> str:
    target, outcome, blocked_by = result
    lines = [
        f"Undid change {target.number}, which {target.summary} (this is change {outcome.change})."
    ]
    if not outcome.edits and not target.path:
        lines = [f"Change {target.number} ({target.summary}) had nothing left to undo."]
    if blocked_by:
        later = ", ".join(map(str, sorted(set(blocked_by))[:10]))
        lines.append(
            f"Left {plural(len(blocked_by), 'note')} alone, reworded since by change {later}. "
            f"To revert the rest, undo that first, then change {target.number} again."
        )
    words = {"added": "Restored", "changed": "Now", "removed": "Removed"}
    for edit in outcome.edits[:MOST_NOTES]:
        lines += [f"{words[verb(edit)]}:", _shown(edit, WHOLE)]
    if len(outcome.edits) > MOST_NOTES:
        lines.append(f"(and {plural(len(outcome.edits) - MOST_NOTES, 'more note')})")
    return "\n".join(lines + outcome.remarks)


def _shown(edit: Edit, most: int = 1500) -> str:
    """A short note whole; of a long one that was reworded, the lines that differ."""
    note = edit.note
    if not edit.new:
        return listed(note, shorten(note.text, most))
    if not edit.old or len(note.text) <= WHOLE:
        return excerpt(note, most)
    lines = differing(changes_in(edit)[: MOST_LINES + 1])
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = ["… and more"]
    first_line = shorten(line_at(note.text, 0), 100)
    return listed(note, "\n".join([first_line, "(the lines that differ)", *lines]))
