"""Results as plain text of bounded length. A cut reply says what is left and which call gets it."""

import json
import time
from collections.abc import Iterable, Iterator
from datetime import date
from os.path import commonprefix
from typing import TYPE_CHECKING

from .book import MAX_HITS, Notebook
from .errors import NotebookError, check_at_least
from .history import LOST, OUTSIDE, Change, verb
from .notes import Note, excerpt, listed, readable
from .periods import Filter
from .session import Saved
from .undo import Undone

if TYPE_CHECKING:
    from .search.ranking import Hit

MAX_REPLY = 20_000
ROOM = 18_000  # for the body; headings, notices and the way to go on take the rest
MOST_NOTES = 500
MOST_LINES = 200
WHOLE = 1000  # the longest note that a search shows whole
EMPTY = "The notebook has no notes yet."


def reply(news: list[str], text: str) -> str:
    return readable("\n".join([*news, text]))[:MAX_REPLY]


def call(tool: str, **arguments: object) -> str:
    given = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in arguments.items() if v)
    return f"{tool}({', '.join(given)})"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def fitting(entries: Iterable[str]) -> list[str]:
    """As many as a reply has room for."""
    taken, room = [], ROOM
    for entry in entries:
        if (room := room - len(entry) - 1) < 0:
            break
        taken.append(entry)
    return taken


def window(text: str, offset: int, tool: str, **arguments: object) -> str:
    """One reply's worth of a long text."""
    check_at_least("offset", offset, 0)
    if offset and offset >= len(text):
        raise NotebookError(f"offset must be below {len(text)}, the length of the text.")
    if (end := offset + ROOM) >= len(text):
        return text[offset:]
    go_on = call(tool, **arguments, offset=end)
    return f"{text[offset:end]}\n({len(text) - end:,} more characters: {go_on})"


def encoding_notes(book: Notebook, shown: list[Note]) -> list[str]:
    bad = [note for note in shown if readable(note.text) != note.text]
    lines = sorted(line for note in bad[:20] for line in book.unreadable_lines(note))
    if not lines:
        return []
    numbers = ", ".join(map(str, lines[:20])) + (" and more" if len(lines + bad[20:]) > 20 else "")
    return [
        f"(\ufffd marks text that is not UTF-8, on line {numbers} of {book.path.name}. "
        "Its bytes are kept; retype it in an editor that saves UTF-8.)"
    ]


def scope(only: Filter) -> str:
    """Such as ` tagged #work from Monday 2026-01-05`."""
    days = (("from", only.since), ("until", only.until))
    words = "".join(f" {word} {day:%A} {day}" for word, day in days if day)
    return (f" tagged #{only.tag}" if only.tag else "") + words


def note(book: Notebook, found: Note | None, offset: int) -> str:
    if not found:
        return EMPTY
    text = window(found.text, offset, "read_note", id=found.id)
    return "\n".join([listed(found, "") + text, *encoding_notes(book, [found])])


def notes(book: Notebook, last: int, only: Filter, offset: int) -> str:
    found, total = book.recent(min(last, MOST_NOTES), only, offset, count=last > MOST_NOTES)
    if not found:
        if total:
            return f"There are only {plural(total, 'note')}{scope(only)}. Use a smaller offset."
        return f"There are no notes{scope(only)}." if any(only) else EMPTY
    entries = fitting(excerpt(note, ROOM - 1000) for note in found)
    if len(entries) < len(found):
        entries = fitting(excerpt(note, 2000) for note in found)
    lines = entries[::-1] + encoding_notes(book, found[: len(entries)])
    if any(only):
        lines.insert(0, f"{plural(total or 0, 'note')}{scope(only)}:")
    end = offset + len(entries)
    if total is None and len(entries) < len(found):
        total = book.recent(1, only, count=True).total
    if total is None or end < total:
        since, until = (str(day or "") for day in (only.since, only.until))
        go_on = call("read_notes", last=last, since=since, until=until, tag=only.tag, offset=end)
        lines.append(f"({plural(total - end, 'older note') if total else 'Older notes'}: {go_on})")
    return "\n".join(lines)


def search(book: Notebook, query: str, limit: int, only: Filter) -> str:
    hits, remarks = book.search(query, limit, only)
    if not hits:
        advice = "Try other words." if not any(only) else "Try other words, or no filter."
        return "\n".join([f"Nothing matches among the notes{scope(only)}. {advice}", *remarks])
    entries = fitting(map(match, hits))
    lines = [f"Best matches{scope(only)}:"] if any(only) else []
    lines += entries + encoding_notes(book, [hit.note for hit in hits[: len(entries)]])
    if len(entries) < len(hits) or limit > len(hits) == MAX_HITS:
        left = f"{len(hits) - len(entries)} or more" if len(entries) < len(hits) else "Any further"
        lines.append(f"({left} matches do not fit: narrow search_notes by since, until or tag.)")
    return "\n".join(lines + remarks)


def match(hit: "Hit") -> str:
    """A short note whole; of a long one, its title and the passage that matched."""
    found, remarks = hit.note, []
    text = found.text
    if len(text) > WHOLE:
        title = f"# {found.title[:200]}\n" if hit.start and found.title else ""
        passage = text[hit.start : hit.end].strip()
        text = title + "…" * bool(hit.start) + passage + "…" * (hit.end < len(text))
        remarks.append(f"from {len(found.text):,} characters: {call('read_note', id=found.id)}")
    if hit.stand_ins:
        pairs = list(hit.stand_ins.items())[:5]
        remarks.append("matched " + ", ".join(f'"{has}" for "{asked}"' for asked, has in pairs))
    if hit.by_meaning:
        remarks.append("matched by meaning")
    return listed(found, text) + (f"\n({'; '.join(remarks)})" if remarks else "")


def browse(book: Notebook, show: str, offset: int) -> str:
    check_at_least("offset", offset, 0)
    lines: Iterable[str]
    if show in ("todos", "titles"):
        labels, total = book.labels(show[:-1], MOST_LINES, offset)
        lines = (label(note, text[:500] + "…" * (len(text) > 500)) for note, text in labels)
    elif show == "tags":
        tags = book.tags()
        total = len(tags)
        lines = (f"#{tag[:200]} ({count})" for tag, count in tags[offset : offset + MOST_LINES])
    elif show == "changes":
        changes, total = book.changes(50, offset)
        lines = (change(*pair) for pair in changes)
    else:
        raise NotebookError("show must be todos, titles, tags or changes.")
    name = "open todos" if show == "todos" else show
    if not (shown := fitting(lines)):
        return f"There are only {total} {name}. Use a smaller offset." if total else f"No {name}."
    if (end := offset + len(shown)) < total:
        shown.append(f"({total - end:,} more: {call('browse_notes', show=show, offset=end)})")
    return "\n".join(shown)


def label(note: Note, text: str) -> str:
    day = date(note.day // 10000, note.day // 100 % 100, note.day % 100) if note.day else ""
    return listed(note._replace(date=str(day)), text)


def change(made: Change, undone_by: int) -> str:
    how = "outside the tools: " if made.action in (OUTSIDE, LOST) else ""
    if made.action == "undo":
        how = f"undo of change {made.undoes}: " if made.undoes else "undo in part: "
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(made.at))
    undone = f" (undone by change {undone_by})" if undone_by else ""
    return f"change {made.number}  {when}  {how}{made.summary}{undone}"


def saved(result: Saved, created: str, changed: str = "") -> str:
    """Confirms what is now stored or, of a long note, the part around the change."""
    old, new = result.edits[0][:2]
    heading = f"{changed if old and new else created} (change {result.change}):"
    if not result.change:
        heading = "Nothing changed; the note already reads:"
    shown = new or old
    assert shown
    start = len(commonprefix([old.text, new.text])) - 300 if old and new else 0
    if len(shown.text) > 2000 and (start > 0 or not new):
        part = shown.text[start : start + 1500]
        body = listed(shown, "…" * bool(start) + part + "…" * (start + 1500 < len(shown.text)))
    else:
        body = excerpt(shown, 2000)
    return "\n".join(filter(None, [heading, body, result.remark]))


def undone(result: Undone) -> str:
    target, (number, edits, remark), blocked_by, removed_by = result
    lines = [f"Undid change {target.number}, which {target.summary} (this is change {number})."]
    if not edits and not target.path:
        lines = [f"Change {target.number} ({target.summary}) had nothing left to undo."]
    if removed_by:
        lines.append(
            f"Change {removed_by} had already removed what it added; "
            f"undo(change={removed_by}) brings that back."
        )
    if blocked_by:
        later = ", ".join(map(str, sorted(set(blocked_by))[:10]))
        lines.append(
            f"Left {plural(len(blocked_by), 'note')} alone, reworded since by change {later}. "
            f"To revert the rest, undo that first, then change {target.number} again."
        )
    return "\n".join(filter(None, [*lines, *_effects(result.saved), remark]))


def _effects(result: Saved) -> Iterator[str]:
    words = {"added": "Restored", "changed": "Now", "removed": "Removed"}
    for edit in result.edits[:10]:
        if shown := edit.new or edit.old:
            text = shown.text[:400] + "…" * (len(shown.text) > 400)
            yield f"{words[verb(edit)]}:\n{listed(shown, text)}"
    if len(result.edits) > 10:
        yield f"(and {plural(len(result.edits) - 10, 'more note')})"
