"""What reaches the terminal. Text from a note is shown, never obeyed."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..actions.replies import notices
from ..advice import Call
from ..errors import NotebookError
from ..storage.notebooks import TERMINAL, Notebook, current
from ..text.note import Note
from ..text.strings import readable
from ..transfer import copies

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {
    r"(?m)^\[\w+\]|^change \d+": "cyan",
    r"(?m)(?<=^\[\w{8}\] )[\d-]+(?: \d\d:\d\d)?|^\(.*\)$": "dim",
    r"(?<!\S)#\w[\w/-]*": "magenta",
    r"(?m)^ok\b": "green",
    r"(?m)^FAIL\b": "bold red",
}
_COMMANDS = {
    "add_note": "add",
    "read_note": "show",
    "read_notes": "list",
    "search_notes": "search",
    "tick_todos": "done",
    "move_items": "move",
    "remove_items": "remove",
    "import_notes": "import",
    "edit_note": "edit",
    "delete_note": "delete",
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


def as_command(advised: Call) -> str:
    """The command that does what a tool call would. None needs an offset, as none cuts its text."""
    words = [] if advised.tool == "browse_notes" else [_COMMANDS.get(advised.tool, advised.tool)]
    for name, value in advised.arguments.items():
        if isinstance(value, list):
            words += map(shlex.quote, value)
        elif name != "offset":
            is_an_option = name in ("since", "until", "tag", "last") or advised.tool == "move_items"
            words.append((f"--{name} " if is_an_option else "") + shlex.quote(str(value)))
    return f"`claude-notebook {' '.join(words)}`"


def warn(*lines: str) -> None:
    """To standard error, after any notices."""
    with suppress(NotebookError):  # The command itself says that the settings are at fault.
        copies.look(notebook())
        news = notebook().take_notices()
        lines = (*notices(news, in_full=len(news.losses), for_a_model=False), *lines)
    for line in lines:
        print(inert(line), file=sys.stderr, flush=True)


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
