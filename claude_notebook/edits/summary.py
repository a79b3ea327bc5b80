"""Says in a few words what a change did."""

from collections.abc import Mapping
from typing import NamedTuple

from ..text.diff import LineChange, changed_lines, common_start
from ..text.note import Edit
from ..text.outline import Line
from ..text.strings import line_at, plural, quoted, readable, shorten

_MOST_LINES = 8
_WIDTH = 100
_ROOM_FOR_A_LOSS = 16_000  # characters


class Summary(NamedTuple):
    sentence: str  # such as `removed "Call the plumber"` or `changed "Shopping" (less "- eggs")`
    lines: str  # those that differ, after a - or a +; "" if the sentence has them all


def verb(edit: Edit) -> str:
    if not edit.old:
        return "added"
    return "changed" if edit.new else "removed"


def summarise(edits: list[Edit]) -> Summary:
    parts, differences = [], []
    for name in ("added", "changed", "removed"):
        alike = [edit for edit in edits if verb(edit) == name]
        if not alike:
            continue
        changes = [changes_in(edit) for edit in alike[:_MOST_LINES]]
        differences += [line for each in changes for line in differing(each)]
        first = _describe(alike[0], changes[0])
        parts.append(
            f"{name} {first}" if len(alike) == 1 else f"{name} {len(alike):,} notes (first {first})"
        )
    sentence = ", ".join(parts) or "changed nothing"
    if all(line[2:].strip() in sentence for line in differences):
        return Summary(sentence, "")
    shown = differences[:_MOST_LINES]
    if len(edits) > _MOST_LINES:
        shown.append("… and more")
    elif len(differences) > len(shown):
        shown.append(f"… and {plural(len(differences) - len(shown), 'more line')}")
    return Summary(sentence, readable("\n".join(shown)))


def in_full(edits: list[Edit], sentence: str) -> Summary:
    """Of a loss, which must be seen whole to be judged: every line, as far as a reply has room."""
    lines, room = [], _ROOM_FOR_A_LOSS
    for line in (line for edit in edits for line in differing(changes_in(edit), _ROOM_FOR_A_LOSS)):
        lines.append(shorten(line, room))
        if (room := room - len(line) - 3) <= 0:
            lines.append("… and more")
            break
    return Summary(sentence, readable("\n".join(lines)))


def changes_in(edit: Edit) -> list[LineChange]:
    return changed_lines(edit.old.text if edit.old else "", edit.new.text if edit.new else "")


def differing(changes: list[LineChange], width: int = _WIDTH) -> list[str]:
    """Each line after a - or a +. A long one that was reworded is shown from where it differs."""
    lines = []
    for _, old, new in changes:
        skipped = 0
        if old and new and len(old) > width:
            skipped = max(common_start(old, new) - _WIDTH // 3, 0)
        for sign, line in (("-", old), ("+", new)):
            if line:
                lines.append(f"{sign} {'…' if skipped else ''}{shorten(line[skipped:], width)}")
    return lines


def quoted_lines(lines: list[Line], most: int, skipped: Mapping[Line, int] = {}) -> str:
    """The first few, each with its place. Some may have so many characters `skipped`."""
    names = []
    for line in lines[:most]:
        name = quoted(f"…{line.text[skipped[line] :]}" if line in skipped else line.text)
        names.append(f"{name} under {quoted(line.place_name, 40)}" if line.parent else name)
    more = f" and {plural(len(lines) - most, 'more line')}" if lines[most:] else ""
    return ", ".join(names) + more


def _describe(edit: Edit, changes: list[LineChange]) -> str:
    if not (edit.old and edit.new):
        return quoted(edit.note.text or edit.note.date)
    if edit.old.date != edit.new.date:
        dates = (note.date or "none" for note in (edit.old, edit.new))
        return f"the date of {quoted(edit.new.name)} from {' to '.join(dates)}"
    went = " ".join(change.old for change in changes[:5] if change.old)
    came = " ".join(change.new for change in changes[:5] if change.new)
    first_line = line_at(edit.new.text, 0)
    name = quoted(edit.new.title or first_line or edit.new.date)
    if went and came:
        how = f"{quoted(went)} to {quoted(came)}"
        return how if changes[0].new == first_line else f"{name} ({how})"
    if went:
        return f"{name} (less {quoted(went)})"
    if came:
        return f"{name} (plus {quoted(came)})"
    return name
