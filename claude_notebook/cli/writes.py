"""The commands that change the notebook."""

import sys
from collections.abc import Sequence

from ..actions import adds, moves, removals, saves, ticks
from ..actions import undo as undos
from ..actions.notes import title_and_id
from ..actions.outcomes import Outcome, save_reply
from ..actions.purge import purge_all, purge_reply
from ..errors import NotebookError
from ..text.note import MAX_NOTE
from .output import as_json, dump, notebook, say, show, warn


def add(text: str, title: str, date: str, under: str, as_is: bool, json: bool) -> None:
    if text in ("", "-"):
        if sys.stdin.isatty():
            warn(f"Type the note, then {'Ctrl-Z, Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
        text = sys.stdin.read(2 * MAX_NOTE).removeprefix("\ufeff")
    outcome = adds.add(notebook(), text, title, date, under, as_is)
    confirm(outcome, json, "Saved", "Added to the note")


def delete(name: str, json: bool) -> None:
    title, id = title_and_id(notebook(), name)
    confirm(saves.delete(notebook(), title, id), json, "Deleted")


def confirm(outcome: Outcome, json: bool, created: str, changed: str = "") -> None:
    if json:
        dump({"change": outcome.change, **as_json(outcome.edits[0].note)})
    else:
        say(save_reply(outcome, created, changed))


def done(
    items: list[str], title: str, reopen: bool, clear: bool, date: str, remark: str, json: bool
) -> None:
    how = ticks.Tick.of(not reopen, date, remark)
    result = ticks.tick(notebook(), items, title, how, clear, _are_words(items))
    if json:
        _dump_change(result.outcome, result.left)
    else:
        show(ticks.ticks_reply(result))


def move(items: list[str], title: str, day: str, to: str, json: bool) -> None:
    result = moves.move(notebook(), items, title, day, to, _are_words(items))
    if json:
        _dump_change(result.outcome, result.left)
    else:
        show(moves.move_reply(result))


def remove(items: list[str], title: str, json: bool) -> None:
    result = removals.remove(notebook(), items, title, _are_words(items))
    if json:
        _dump_change(result.outcome, result.left)
    else:
        show(removals.removal_reply(result))


def _are_words(items: list[str]) -> bool:
    return len(items) > 1 and not any(" " in item for item in items)


def _dump_change(outcome: Outcome, left: Sequence[str]) -> None:
    notes = [as_json(edit.new) for edit in outcome.edits if edit.new]
    dump({"change": outcome.change, "notes": notes, "left": left})


def undo(change: int, json: bool) -> None:
    result = undos.undo(notebook(), change)
    if json:
        blocked_by = sorted(set(result.blocked_by))
        dump(
            {
                "undid": result.target.number,
                "change": result.outcome.change,
                "blocked_by": blocked_by,
            }
        )
    else:
        show(undos.undo_reply(result))


def purge(yes: bool) -> None:
    if not yes:
        warn(
            "Erase the history? Removed notes will be gone for good, and past changes final. [y/N]"
        )
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise NotebookError("Aborted.")
    say(purge_reply(purge_all(notebook())))


def edit(name: str, json: bool) -> None:
    from .editor import edited

    confirm(edited(name), json, "Edited", "Edited")
