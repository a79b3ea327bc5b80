"""The commands that change the notebook. Each imports its own action, to keep `add` quick."""

import sys

from ..actions import writing
from ..actions.writing import Outcome
from ..errors import NotebookError
from ..replies import saves
from ..text.note import MAX_NOTE
from ..text.strings import plural
from .output import as_json, dump, in_commands, notebook, say, show, warn


def add(text: str, title: str, date: str, json: bool) -> None:
    if text in ("", "-"):
        if sys.stdin.isatty():
            warn(f"Type the note, then {'Ctrl-Z, Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
        text = sys.stdin.read(2 * MAX_NOTE).removeprefix("\ufeff")
    confirm(writing.add(notebook(), text, title, date), json, "Saved", "Added to the note")


def delete(name: str, json: bool) -> None:
    from ..actions.reading import title_and_id

    with notebook().noting_refusal():
        title, id = title_and_id(notebook(), name)
    confirm(writing.delete(notebook(), title, id), json, "Deleted")


def confirm(outcome: Outcome, json: bool, created: str, changed: str = "") -> None:
    if json:
        dump({"change": outcome.change, **as_json(outcome.edits[0].note)})
    else:
        say(in_commands(saves.saved(outcome, created, changed)))


def done(items: list[str], title: str, reopen: bool, json: bool) -> None:
    from ..actions.ticking import tick

    try:  # `done call mum` may name one todo, and `done milk eggs` two.
        result = tick(notebook(), [" ".join(items)], title, done=not reopen)
    except NotebookError:
        if len(items) == 1:
            raise
        result = tick(notebook(), items, title, done=not reopen)
    if json:
        notes = [as_json(edit.note) for edit in result.outcome.edits]
        dump({"change": result.outcome.change, "notes": notes, "left": result.outcome.remarks})
    else:
        show(saves.ticked(result, done=not reopen))


def undo(change: int, json: bool) -> None:
    from ..actions.undoing import undo

    result = undo(notebook(), change)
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
        show(in_commands(saves.undone(result)))


def purge(yes: bool) -> None:
    from ..actions.purging import purge

    if not yes:
        warn(
            "Erase the history? Removed notes will be gone for good, and past changes final. [y/N]"
        )
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise NotebookError("Aborted.")
    erased, left = purge(notebook())
    say(f"Erased {plural(erased, 'change')} and the search index.")
    for folder in left:
        say(f"Left the history of another notebook alone: {folder.path}")
