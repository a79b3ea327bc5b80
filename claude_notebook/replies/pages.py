"""What every reply shares: its bounds, its notices, and the call that goes on from a cut one."""

import json
from collections.abc import Iterable

from ..errors import NotebookError, check_at_least
from ..storage.history import LOST, Change
from ..storage.notices import Untold
from ..text.dates import Filter
from ..text.listing import PAGE
from ..text.strings import readable, shorten

MAX_REPLY = 20_000
_FULL_NOTICES = 3  # Further losses are given by number alone.


def reply(notices: list[str], text: str) -> str:
    return readable("\n".join([*notices, text]))[:MAX_REPLY]


def notices(untold: Untold) -> list[str]:
    """For a model. Only these lines of a reply start with "Notice"."""
    lines = [_loss(change) for change in untold.losses[:_FULL_NOTICES]]
    if further := untold.losses[_FULL_NOTICES:]:
        calls = [f"undo(change={change.number})" for change in further if change.action == LOST]
        lines.append(
            f"Notice: {len(further)} more outside changes took back text; "
            f'browse_notes(show="changes") lists them.'
            + (f" Ask the user before calling {', '.join(calls)}." if calls else "")
        )
    return lines + troubles(untold)


def what_was_lost(change: Change) -> str:
    return f"Notice: a change made outside the notebook tools {shorten(change.summary, 300)}."


def _loss(change: Change) -> str:
    said = what_was_lost(change)
    if change.action != LOST:
        return f"{said} That text had been removed here. Ask the user whether it should stay."
    return (
        f"{said} It may have been meant, so ask the user first; if it was not, "
        f"undo(change={change.number}) adds back what was lost."
    )


def troubles(untold: Untold) -> list[str]:
    lines = []
    if untold.missing_file:
        lines.append(
            f"Notice: the notebook's file is missing from {untold.missing_file}. If it was moved "
            "or renamed, or its drive is not connected, put it back there."
        )
    if untold.damaged_history:
        lines.append(
            f"Notice: the history was damaged and has been moved to {untold.damaged_history}. "
            "The notes are whole, but earlier changes cannot be undone."
        )
    for path in untold.left_behind:
        lines.append(
            "Notice: another file has been chosen for the notebook. Tell the user that their "
            f"earlier notes are still in {path}. To bring them over, they can paste that file's "
            "text into the new one."
        )
    return lines


def call(tool: str, **arguments: object) -> str:
    """A call for the model to make. Arguments that are empty are left out."""
    given = {name: value for name, value in arguments.items() if value}
    spelled = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in given.items())
    return f"{tool}({', '.join(spelled)})"


def arguments_for(only: Filter) -> dict[str, str]:
    return {"since": str(only.since or ""), "until": str(only.until or ""), "tag": only.tag}


def scope(only: Filter) -> str:
    """Such as ` tagged #work from Monday 2026-01-05`."""
    words = f" tagged #{only.tag}" if only.tag else ""
    if only.since:
        words += f" from {only.since:%A} {only.since}"
    if only.until:
        words += f" until {only.until:%A} {only.until}"
    return words


def fitting(parts: Iterable[str], room: int = PAGE) -> list[str]:
    """As many as a reply has room for."""
    taken = []
    for part in parts:
        room -= len(part) + 1
        if room < 0:
            break
        taken.append(part)
    return taken


def window(text: str, offset: int, size: int = PAGE) -> str:
    """One reply's worth of a long text."""
    check_at_least("offset", offset, 0)
    if offset and offset >= len(text):
        raise NotebookError(f"offset must be below {len(text)}, the length of the text.")
    return text[offset : offset + size]


def rest_of(text: str, end: int, tool: str, **arguments: object) -> list[str]:
    """The line that says how to go on from a window, if it ended before the text did."""
    if end >= len(text):
        return []
    return [f"({len(text) - end:,} more characters: {call(tool, **arguments, offset=end)})"]


def file(text: str, path: str, offset: int) -> str:
    part = window(text, offset)
    return "\n".join([part, *rest_of(text, offset + len(part), "read_file", path=path)])
