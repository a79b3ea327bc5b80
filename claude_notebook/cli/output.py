"""What reaches the terminal. Text from a note is shown, never obeyed."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..errors import NotebookError
from ..replies import pages
from ..storage.history import LOST, Change
from ..storage.notebook import TERMINAL, Notebook, current
from ..text.note import Note
from ..text.strings import readable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {
    r"(?m)^\[\w+\]|^change \d+": "cyan",
    r"(?m)(?<=^\[\w{8}\] )[\d-]+(?: \d\d:\d\d)?|^\(.*\)$": "dim",
    r"(?<!\S)#\w[\w/-]*": "magenta",
    r"(?m)^ok\b": "green",
    r"(?m)^FAIL\b": "bold red",
}
# Advice is worded for a model, which calls tools. At a terminal, it names the command instead.
_COMMANDS = {
    r"undo\(change=(\d+)\)": r"`claude-notebook undo \1`",
    r'browse_notes\(show="(\w+)"\)': r"`claude-notebook \1`",
    r"read_notes": "`claude-notebook list`",
    r"(edit|delete)_note": r"`claude-notebook \1`",
    r'read_note\(id="(\w+)"[^)]*\)': r"claude-notebook show \1",
    r"search_notes": "`claude-notebook search`",
}


def notebook() -> Notebook:
    return current(TERMINAL)


def inert(text: str) -> str:
    """The text with control characters, such as those of escape codes, spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], readable(text))


def say(text: str) -> None:
    print(inert(text), flush=True)


def show(text: str) -> None:
    """As `say`, but in colour on a terminal."""
    if not sys.stdout.isatty():
        return say(text)
    from rich.console import Console
    from rich.text import Text

    styled = Text(inert(text))
    for pattern, style in _STYLES.items():
        styled.highlight_regex(pattern, style)
    return Console().print(styled, soft_wrap=True)


def in_commands(advice: str) -> str:
    """Reword advice for a terminal. What it quotes of a note stays as it is."""

    def reword(found: re.Match[str]) -> str:
        for pattern, command in _COMMANDS.items():
            if call := re.fullmatch(pattern, found[0]):
                return call.expand(command)
        return found[0]

    return re.sub("|".join([r'(?m)^[\[ ].*|"[^"\n]*"', *_COMMANDS]), reword, advice)


def warn(*lines: str) -> None:
    """To standard error, after any notices."""
    for line in (*_notices(), *lines):
        print(inert(in_commands(line)), file=sys.stderr, flush=True)


def _notices() -> Iterator[str]:
    with suppress(NotebookError):  # The command itself says that the settings are at fault.
        untold = notebook().take_notices()
        yield from map(_loss, untold.losses)
        yield from pages.troubles(untold)


def _loss(change: Change) -> str:
    said = pages.what_was_lost(change)
    if change.action != LOST:
        return f"{said} That brought back text which was removed here."
    return f"{said} If that was not meant, undo(change={change.number}) brings it back."


def dump(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def as_json(note: Note) -> dict[str, object]:
    fields = {"id": note.id, "date": note.date or None, "title": readable(note.title) or None}
    return {**fields, "tags": sorted(note.tags), "text": readable(note.text)}


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Give it how much is done, and the total or 0 if that is unknown."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
