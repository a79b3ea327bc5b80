"""The commands and their options. Each option becomes an argument of the command's function."""

import argparse
import functools
import re
import sys
from typing import Any, NamedTuple

from .. import __version__, hosts
from ..text.dates import Filter


class Option(NamedTuple):
    name: str
    settings: dict[str, Any]  # for `add_argument`


class Command(NamedTuple):
    function: str  # its module in this folder, and its name there
    help: str
    options: list[Option]
    text: str = ""  # what its further words are, if it takes any; they may start with a dash
    writes: bool = False  # If it fails, an undo with no number must not take an earlier change.


def option(name: str, help: str, default: object = "", **settings: Any) -> Option:
    if isinstance(default, bool):
        return Option(name, {"help": help, "action": "store_true"})
    kind = int if isinstance(default, int) else str
    return Option(name, {"help": help, "default": default, "type": kind, **settings})


# To ask the terminal for its width, argparse would load much that a quick command does not need.
_FORMATTER = functools.partial(argparse.HelpFormatter, width=80)
JSON = option("--json", "Print JSON, for scripts.", False)
SINCE = option("--since", "First day: 2026, 2026-01, 2026-01-05, today, yesterday or tomorrow.")
UNTIL = option("--until", "Last day, inclusive.")
FILTER = [SINCE, UNTIL, option("--tag", "Only this tag.")]
ITEMS = [
    option("items", 'Its words, "place > words", or "*".', [], nargs="*", metavar="ITEM"),
    option("--title", "Only in this note."),
]
CLIENT = option("--client", "The app.", "desktop", choices=hosts.NAMES)

COMMANDS = {
    "add": Command(
        "writes.add",
        "Save a note, given as TEXT or on standard input. Name a planned day as 2026-01-05.",
        [
            option("--title", "Give it a title, or add to the note that has it."),
            option("--date", "When it happened: a day, a day and time, or yesterday."),
            option("--under", 'A heading to add it under, as Ben or "Bath > To buy".'),
            option("--as-is", "Add just this text, at the end.", False),
            JSON,
        ],
        "TEXT",
        writes=True,
    ),
    "list": Command(
        "reads.list_notes",
        "Show the newest notes, oldest first.",
        [option("--last", "How many.", 10), *FILTER, JSON],
    ),
    "show": Command(
        "reads.show_note",
        "Show one note, by its title or id. With no NAME, the newest.",
        [SINCE, UNTIL, JSON],
        "NAME",
    ),
    "search": Command(
        "queries.search",
        "Find notes, best match first.",
        [
            option("--also", "Other words that the note might use; none is required."),
            option("--limit", "How many.", 10),
            *FILTER,
            JSON,
        ],
        "QUERY",
    ),
    "agenda": Command("reads.agenda", "Show what is overdue and what is planned.", [*FILTER, JSON]),
    "todos": Command("reads.todos", "Show the open todos.", [*FILTER, JSON]),
    "done": Command(
        "writes.done",
        "Tick todos, each named by its words.",
        [
            *ITEMS,
            option("--reopen", "Untick them instead.", False),
            option("--clear", "Then remove the done todos of that note.", False),
            option("--date", "When it was done, if before today."),
            option("--remark", "A detail to keep in the log of what was done."),
            JSON,
        ],
        writes=True,
    ),
    "move": Command(
        "writes.move",
        "Move todos or list items to another day or note. With * and --to, merge two notes.",
        [
            *ITEMS,
            option(
                "--day",
                "Their new day, and any new time; or next, to skip a repeat once.",
            ),
            option("--to", "The title of the note that they go to."),
            JSON,
        ],
        writes=True,
    ),
    "remove": Command(
        "writes.remove", "Remove todos, list items, or notes by id.", [*ITEMS, JSON], writes=True
    ),
    "edit": Command(
        "writes.edit",
        "Open one note in $EDITOR, by its title or id. With no NAME, the newest.",
        [JSON],
        "NAME",
        writes=True,
    ),
    "delete": Command(
        "writes.delete", "Remove one note, by its title or id.", [JSON], "NAME", writes=True
    ),
    "titles": Command("reads.titles", "Show the titles.", [*FILTER, JSON]),
    "tags": Command("reads.tags", "Show the tags, and how many notes have each.", [*FILTER, JSON]),
    "changes": Command(
        "reads.changes",
        "Show the changes that can be undone, newest first.",
        [option("--last", "How many.", 20), SINCE, UNTIL, JSON],
    ),
    "undo": Command(
        "writes.undo",
        "Revert a change.",
        [option("change", "Its number; with none, the one just made.", 0, nargs="?"), JSON],
    ),
    "import": Command(
        "exchange.import_notes",
        "Bring in notes from Markdown, text, or the export of another app.",
        [
            option("path", "A file, a folder or a .zip."),
            option("--dry-run", "Only show what would be added.", False),
            JSON,
        ],
        writes=True,
    ),
    "export": Command(
        "exchange.export",
        "Write the notes as Markdown files, for Obsidian. No file is overwritten.",
        [option("folder", "Where to; it is created if need be."), JSON],
    ),
    "index": Command("queries.index", "Bring the search index up to date now.", []),
    "purge": Command(
        "writes.purge",
        "Erase removed text from the history and the index. No note is touched.",
        [option("--yes", "Do not ask.", False)],
    ),
    "install": Command(
        "setup.install",
        "Connect the notebook to Claude Desktop or another app.",
        [
            CLIENT,
            option("--file", "Keep the notes in this file.", metavar="PATH"),
            option("--semantic", "Also search by meaning.", False),
            option(
                "--allow", "Grant a folder to the file tools.", [], action="append", metavar="DIR"
            ),
            option("--dry-run", "Only show what would change.", False),
        ],
    ),
    "uninstall": Command("setup.uninstall", "Disconnect it again. No note is removed.", [CLIENT]),
    "doctor": Command("setup.doctor", "Find out what is wrong, and how to fix it.", [CLIENT, JSON]),
    "chat": Command(
        "setup.chat",
        "Talk to Claude about your notes, with an API key. With a PROMPT, answer it and exit.",
        [option("--model", "The Claude model.")],
        "PROMPT",
    ),
}


def named(words: list[str]) -> Command:
    """The command that the first word names. If it names none, this exits after help."""
    if not words or words[0] not in COMMANDS:
        _overview().parse_args(["--help"] if words in ([], ["help"]) else words)
        sys.exit(2)
    return COMMANDS[words[0]]


def parse(command: Command, name: str, words: list[str]) -> dict[str, Any]:
    """The arguments for the command's function. Exits after help, or for a wrong option."""
    usage = f"%(prog)s [options] [{command.text}]" if command.text else None
    parser = argparse.ArgumentParser(
        f"claude-notebook {name}",
        usage,
        command.help,
        allow_abbrev=False,
        formatter_class=_FORMATTER,
    )
    for each in command.options:
        parser.add_argument(each.name, **each.settings)
    if command.text:
        options, text = _split(command, words, parser)
        arguments = vars(parser.parse_args(options)) | {command.text.lower(): " ".join(text)}
    else:
        arguments = vars(parser.parse_intermixed_args(words))
    if SINCE in command.options:
        period = arguments.pop("since"), arguments.pop("until")
        arguments["only"] = Filter.of(*period, arguments.pop("tag", ""))
    return arguments


def _split(
    command: Command, words: list[str], parser: argparse.ArgumentParser
) -> tuple[list[str], list[str]]:
    """The options, and the text. argparse would take `-h is for help` or `-5` for an option."""
    takes_value = {each.name: "default" in each.settings for each in command.options}
    options: list[str] = []
    text: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            return options, text + list(remaining)
        if takes_value.get(word):
            value = next(remaining, None)
            options.append(word if value is None else f"{word}={value}")
        elif word in ("-h", "--help") or word.partition("=")[0] in takes_value:
            options.append(word)
        elif re.fullmatch(r"--\w\S*", word):
            parser.error(f"There is no option {word}. If it is text, put -- before it.")
        else:
            text.append(word)
    return options, text


def _overview() -> argparse.ArgumentParser:
    about = "A notebook for Claude, in one plain text file."
    parser = argparse.ArgumentParser("claude-notebook", description=about)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.help)
    return parser
