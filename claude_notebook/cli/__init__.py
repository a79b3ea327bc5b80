"""The `claude-notebook` command. Each command imports only what it needs, to start at once."""

import atexit
import gc
import io
import re
import sys
import time
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from .. import book, hosts, notes, render, settings
from ..errors import NotebookError, check_at_least, explain
from ..history import LOST, OUTSIDE
from ..merging import Item
from ..periods import Filter
from .output import as_json, dump, in_commands, progress, say, show, warn

app = typer.Typer(
    help="A notebook for Claude, in one plain text file.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Client = Annotated[Literal["desktop", "code", "cursor", "vscode"], Option(help="The app.")]
Json = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Since = Annotated[str, Option(help="First day: 2026, 2026-01, 2026-01-05, today or yesterday.")]
Until = Annotated[str, Option(help="Last day, inclusive.")]
Tag = Annotated[str, Option(help="Only notes with this tag.")]
Last = Annotated[int, Option(help="How many.")]
Words = Annotated[list[str] | None, Argument(show_default=False)]
TEXT_MAY_START_WITH_A_DASH = {"ignore_unknown_options": True}
EVERYTHING = 2**60


def main() -> None:
    # Collecting garbage, while importing and on the way out, is much of what a quick command costs.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows pipe would use the ANSI code page.
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="claude-notebook", windows_expand_args=False)
    except NotebookError as error:
        warn(str(error))
        sys.exit(1)
    except OSError as error:
        warn(f"Cannot use {error.filename}: {explain(error)}.")
        sys.exit(1)
    finally:
        warn()


def _joined(words: list[str] | None) -> str:
    """The arguments as one text. Beside other words, `--titel` is a slip and not text."""
    if (
        words
        and len(words) > 1
        and (slip := next((w for w in words if re.fullmatch(r"--\w\S*", w)), ""))
    ):
        raise NotebookError(
            f"There is no option {slip}. If it is text, put all the text in quotes."
        )
    return " ".join(words or [])


@app.command()
def install(
    client: Client = "desktop",
    file: Annotated[str, Option(metavar="PATH", help="Keep the notes in this file.")] = "",
    semantic: Annotated[bool, Option("--semantic", help="Also search by meaning.")] = False,
    allow: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="Grant a folder to the file tools; repeatable."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
) -> None:
    """Connect the notebook to Claude Desktop or another app."""
    from ..install.install import install

    install(hosts.find(client), file, semantic, allow or [], dry_run)


@app.command()
def uninstall(client: Client = "desktop") -> None:
    """Disconnect it again. No note is removed."""
    from ..install.install import uninstall

    uninstall(hosts.find(client))


@app.command()
def doctor(client: Client = "desktop", json: Json = False) -> None:
    """Find out what is wrong, and how to fix it."""
    from ..install.doctor import examine

    reinstall = "claude-notebook install" + f" --client {client}" * (client != "desktop")
    findings = []
    for finding in examine(hosts.find(client), reinstall):
        findings.append(finding)
        if not json:
            detail = finding.detail.replace("\n", "\n" + " " * 15)
            show(f"{'ok' if finding.ok else 'FAIL':5}{finding.check:10}{detail}")
    if json:
        dump([finding._asdict() for finding in findings])
    raise typer.Exit(int(not all(finding.ok for finding in findings)))


@app.command(context_settings=TEXT_MAY_START_WITH_A_DASH)
def add(
    text: Words = None,
    title: Annotated[str, Option(help="Give it a title, or add to the note that has it.")] = "",
    json: Json = False,
) -> None:
    """Save a note, given as TEXT or on standard input."""
    if text in (None, [], ["-"]):
        if sys.stdin.isatty():
            warn(f"Type the note, then {'Ctrl-Z, Enter' if sys.platform == 'win32' else 'Ctrl-D'}.")
        text = [sys.stdin.read(2 * notes.MAX_NOTE).removeprefix("\ufeff")]
    saved = book.current().add(_joined(text), title)
    if json and (note := saved.edits[0].new):
        return dump({"change": saved.change, **as_json(note)})
    return say(render.saved(saved, "Saved", "Added to the note"))


@app.command("list")
def list_notes(
    last: Last = 10, since: Since = "", until: Until = "", tag: Tag = "", json: Json = False
) -> None:
    """Show the newest notes, oldest first."""
    notebook, only = book.current(), Filter.of(since, until, tag)
    found, total = notebook.recent(last, only)
    if json:
        dump([as_json(note) for note in reversed(found)])
    elif found:
        show("\n".join(notes.listed(note, note.text) for note in reversed(found)))
    else:
        warn(f"There are no notes{render.scope(only)}.")
    if total and total > len(found):
        warn(f"(the last {len(found):,} of {total:,}{render.scope(only)}; --last shows more)")
    warn(*render.encoding_notes(notebook, found))


@app.command("show")
def show_note(name: Words = None, json: Json = False) -> None:
    """Show one note whole, by its title or id. With no NAME, the newest."""
    notebook = book.current()
    if not (note := notebook.look_up(_joined(name))):
        raise NotebookError(render.EMPTY)
    if json:
        dump(as_json(note))
    else:
        show(notes.listed(note, "") + note.text)
    warn(*render.encoding_notes(notebook, [note]))


@app.command(context_settings=TEXT_MAY_START_WITH_A_DASH)
def search(
    query: Annotated[list[str], Argument(show_default=False)],
    limit: Last = 10,
    since: Since = "",
    until: Until = "",
    tag: Tag = "",
    json: Json = False,
) -> None:
    """Find notes, best match first."""
    notebook, only = book.current(), Filter.of(since, until, tag)
    hits, remarks = notebook.search(_joined(query), limit, only)
    if json:
        passages = [notes.readable(hit.note.text[hit.start : hit.end]) for hit in hits]
        dump([as_json(h.note) | {"passage": p} for h, p in zip(hits, passages, strict=True)])
    else:
        show(
            in_commands("\n".join(map(render.match, hits)))
            or f"Nothing matches{render.scope(only)}."
        )
    warn(*remarks, *render.encoding_notes(notebook, [hit.note for hit in hits]))


@app.command()
def todos(json: Json = False) -> None:
    """Show the open todos, newest note first."""
    found, _ = book.current().labels("todo", EVERYTHING)
    if json:
        dump([{"id": note.id, "text": line.partition("]")[2].strip()} for note, line in found])
    elif found:
        show("\n".join(render.label(*pair) for pair in found))
    else:
        warn("No open todos.")


@app.command()
def changes(last: Last = 20, json: Json = False) -> None:
    """Show the changes that can be undone, newest first."""
    check_at_least("last", last, 1)
    found, _ = book.current().changes(last)
    if json:
        dump(
            [
                {
                    "change": change.number,
                    "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(change.at)),
                    "summary": change.summary,
                    "outside": change.action in (OUTSIDE, LOST),
                    "undone_by": undone_by or None,
                }
                for change, undone_by in found
            ]
        )
    elif found:
        show("\n".join(render.change(*pair) for pair in found))
    else:
        warn("No changes.")


@app.command()
def undo(change: Annotated[int, Argument(show_default=False)] = 0, json: Json = False) -> None:
    """Revert a numbered CHANGE or, with none, the newest that was not made by hand."""
    result = book.current().undo(change)
    if json:
        return dump(
            {
                "undid": result.target.number,
                "change": result.saved.change,
                "blocked_by": sorted(set(result.blocked_by)),
            }
        )
    return show(in_commands(render.undone(result)))


@app.command("import")
def import_notes(path: Path, json: Json = False) -> None:
    """Bring in a folder of .txt and .md files, a notebook, a jrnl file or a memory.jsonl."""
    from . import sources

    notebook, items, skipped = book.current(), [], []
    with progress("Importing") as report:
        for count, found in enumerate(sources.read(path.expanduser(), notebook.path)):
            items.append(found) if isinstance(found, Item) else skipped.append(found)
            if count % 20 == 0:
                report(count, 0)
        change, added, present, renamed = notebook.merge(items, report)
    if json:
        skipped += [sources.Skipped(item.origin, "already in the notebook") for item in present]
        titles = [{"origin": item.origin, "title": title} for item, title in renamed]
        return dump(
            {
                "change": change or None,
                "added": added,
                "skipped": [s._asdict() for s in skipped],
                "renamed": titles,
            }
        )
    lines = [f"Skipped {origin}: {reason}" for origin, reason in skipped]
    lines += [f'Titled {item.origin} "{title}", as its title was taken' for item, title in renamed]
    lines += [f"Skipped {render.plural(len(present), 'note')}: already in the notebook"] * bool(
        present
    )
    undo = f" `claude-notebook undo {change}` takes this back." if change else ""
    return say("\n".join([*lines, f"Imported {render.plural(added, 'note')}.{undo}"]))


@app.command()
def index() -> None:
    """Bring the search index up to date now, rather than when it is next needed."""
    notebook = book.current()
    with progress("Indexing words") as report:
        notebook.index_words(report)
    if model := settings.get(settings.MODEL):
        with progress("Indexing meaning") as report:
            notebook.searcher.index_meaning(model, report)
    count = notebook.recent(1, count=True).total or 0
    say(f"Indexed {render.plural(count, 'note')} by words{' and meaning' * bool(model)}.")


@app.command()
def purge(yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Erase removed text from the history and the index. No note is touched."""
    if not yes:
        question = "Erase the history? Removed notes will be gone for good, and past changes final."
        typer.confirm(question, abort=True)
    say(f"Erased {render.plural(book.current().store.purge(), 'change')} and the search index.")


@app.command()
def chat(
    prompt: Words = None,
    model: Annotated[str, Option(help="The Claude model.", show_default=False)] = "",
) -> None:
    """Talk to Claude about your notes, with an API key. With a PROMPT, answer it and exit."""
    try:
        from .chat import chat

        chat(_joined(prompt), model)
    except ModuleNotFoundError:
        raise NotebookError(
            "chat needs the assistant extra. In the project's folder, run "
            '`uv run --extra assistant claude-notebook chat` or `uv tool install ".[assistant]"`.'
        ) from None
    except KeyboardInterrupt:
        warn("Interrupted.")
        raise typer.Exit(130) from None
