"""An MCP server that gives Claude a notebook: one plain text file, ~/claude-notebook.txt.

Try it with `uv run mcp dev notebook.py`. Each function below is a tool: its types make the
schema, and its docstring tells the model when to use it.
"""

import asyncio
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError
from mcp.server.mcpserver.resources import ResourceSecurity
from mcp.types import Completion, CompletionArgument
from pydantic import Field

from claude_notebook import files, render
from claude_notebook.book import current as notebook
from claude_notebook.periods import Filter
from claude_notebook.serving import Tools, answering, embedding_in_background

mcp = MCPServer("notebook", log_level=None, lifespan=embedding_in_background)
tool = Tools(mcp)

Title = Annotated[str, Field(description="The note's title.")]
Id = Annotated[str, Field(description="The note's id, shown in [brackets].")]
Since = Annotated[str, Field(description="First day: 2026, 2026-01, 2026-01-05, today, yesterday.")]
Until = Annotated[str, Field(description="Last day, inclusive; same forms.")]
Tag = Annotated[str, Field(description="Only notes with this #tag.")]
Offset = Annotated[int, Field(description="Where to go on; a cut reply gives it.")]
FilePath = Annotated[str, Field(description="Absolute, or from the first allowed folder.")]
TITLES_ARE_NOT_PATHS = ResourceSecurity(exempt_params={"title"})


@tool()
def add_note(
    text: Annotated[str, Field(description="May hold #tags, and todos as '- [ ] milk'.")],
    title: Annotated[str, Field(description="For a list or topic that will be added to.")] = "",
) -> str:
    """Save something the user wants noted or remembered, in their notebook, dated now. If a note
    already has this title, the text is added to its end instead and the note keeps its old date,
    so start a log entry with its own. Write real dates, not "tomorrow".
    """
    return render.saved(notebook().add(text, title), "Saved", "Added to the note")


@tool(read_only=True)
def read_note(title: Title = "", id: Id = "", offset: Offset = 0) -> str:
    """Read one note in full, by title or id. With neither, the newest."""
    book = notebook()
    return render.note(book, book.note(title, id), offset)


@tool(read_only=True)
def read_notes(
    last: Annotated[int, Field(description="How many notes, 1 or more.")] = 10,
    since: Since = "",
    until: Until = "",
    tag: Tag = "",
    offset: Offset = 0,
) -> str:
    """List the notebook's last notes, in order: to catch up, or to see a period or a tag."""
    return render.notes(notebook(), last, Filter.of(since, until, tag), offset)


@tool(read_only=True)
def search_notes(
    query: Annotated[str, Field(description="Keywords or a whole question; no operators.")],
    limit: Annotated[int, Field(description="Most notes to return.")] = 10,
    since: Since = "",
    until: Until = "",
    tag: Tag = "",
) -> str:
    """Find notes, best match first; forgives typos and word forms. Search before saying that you
    do not know something the user may have noted. If nothing fits, try synonyms.
    """
    return render.search(notebook(), query, limit, Filter.of(since, until, tag))


@tool(destructive=True, idempotent=True)
def write_note(
    title: Title, content: Annotated[str, Field(description="All the text under the title.")]
) -> str:
    """Create a titled note, or replace all the text of the one with this title. To keep what is
    there, use add_note or edit_note.
    """
    return render.saved(notebook().write(title, content), "Created", "Replaced")


@tool(destructive=True)
def edit_note(
    old: Annotated[str, Field(description="Exact text now in the note.")],
    new: Annotated[str, Field(description="Its replacement; empty removes it.")],
    title: Title = "",
    id: Id = "",
) -> str:
    """Replace one piece of text in the note with this title or id (give one): to correct or
    retitle it, drop a list item, or tick a todo ("[ ] milk" to "[x] milk"). The note gets a new id.
    """
    return render.saved(notebook().edit(old, new, title, id), "Edited", "Edited")


@tool(destructive=True, idempotent=True)
def delete_note(title: Title = "", id: Id = "") -> str:
    """Remove the whole note with this title or id (give one). undo brings it back."""
    return render.saved(notebook().delete(title, id), "Deleted")


@tool(destructive=True)
def undo(
    change: Annotated[int, Field(description="A change number from a reply or browse_notes.")] = 0,
) -> str:
    """Revert a change of the last 90 days, even one made outside these tools; later changes stay.
    With no number, the newest made with these tools; each further call goes one further back.
    """
    return render.undone(notebook().undo(change))


@tool(read_only=True)
def browse_notes(
    show: Annotated[
        Literal["todos", "titles", "tags", "changes"], Field(description="What to list.")
    ],
    offset: Offset = 0,
) -> str:
    """List the open todos, the titles, the tags with counts, or the numbered changes for undo."""
    return render.browse(notebook(), show, offset)


@tool(read_only=True)
def current_time() -> str:
    """The user's local date, time and weekday. Use it to work out dates such as "last Friday"."""
    now = datetime.now().astimezone()
    return f"{now.isoformat(timespec='seconds')} {now:%A}"


@tool(read_only=True, files=True)
def read_file(path: FilePath, offset: Offset = 0) -> str:
    """Read a text file of the user's, or list a folder."""
    return render.window(files.read(path), offset, "read_file", path=path)


@tool(destructive=True, idempotent=True, files=True)
def write_file(
    path: FilePath, content: Annotated[str, Field(description="The whole text.")]
) -> str:
    """Create a text file, and any missing folders, or replace all of one. undo reverts it."""
    change = files.write(notebook().store, path, content)
    return f"Wrote {len(content):,} characters: {change.summary} (change {change.number})."


@mcp.resource("notebook://recent", mime_type="text/plain")
@answering(ResourceError)
def recent_notes() -> str:
    """The twenty newest notes."""
    return render.notes(notebook(), 20, Filter(), 0)


@mcp.resource("notebook://note/{title}", mime_type="text/plain", security=TITLES_ARE_NOT_PATHS)
@answering(ResourceError)
def note_by_title(title: str) -> str:
    """The note with this title."""
    book = notebook()
    return render.note(book, book.note(title), 0)


@mcp.completion()  # type: ignore[no-untyped-call, untyped-decorator]
async def complete_title(_: object, argument: CompletionArgument, __: object) -> Completion:
    return Completion(values=await asyncio.to_thread(notebook().titles, argument.value))


@mcp.prompt()
def weekly_review() -> str:
    """Look back over the last seven days of notes."""
    return (
        f'Review my week. Call read_notes(since="{date.today() - timedelta(6)}", last=200) and '
        'browse_notes(show="todos"). Sum up what happened, list what is still open, and suggest '
        "what to do first. Ask me before you change any note."
    )


def main() -> None:
    mcp.run()


if __name__ == "__main__":
    main()
