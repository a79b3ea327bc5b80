"""What every reply shares: its bounds, how a note is listed, notices, and how to go on."""

import re
import sys
from collections.abc import Iterable, Sequence

from ..advice import call
from ..errors import NotebookError, check_at_least
from ..storage.history import LOST, Change
from ..storage.notebooks import Notebook
from ..storage.notices import News
from ..text.dates import Filter
from ..text.note import Note
from ..text.strings import plural, quoted, readable, shorten

EXCERPT = 2000  # characters of a note among others
PAGE = 18_000  # characters of a reply's body; headings and notices come on top
QUOTED_PAGE = PAGE // 3  # of a note whose lines are each shown after "> "
LONE_EXCERPT = PAGE - 1000  # of a note among others, if there is room


def heading(note: Note) -> str:
    return f"[{note.id}] {note.date or 'undated'}  "


def listed(note: Note, text: str) -> str:
    """Further lines are indented, so that none can pose as another note or as words of ours."""
    return heading(note) + indented(text)


def indented(text: str) -> str:
    return text.replace("\n", "\n  ")


def short_heading(note: Note) -> str:
    return f"[{note.id}] {note.date[:10] or 'undated'}  "


def when_changed(note: Note) -> str:
    """Such as "changed 2026-11-20", if that was after its own day."""
    return f"changed {note.changed[:10]}" if note.changed[:10] > note.day else ""


def with_when_changed(shown: str, note: Note, between: str = "\n") -> str:
    return f"{shown}{between}({when_changed(note)})" if when_changed(note) else shown


def note_as_shown(notebook: Notebook, note: Note, start: int, end: int) -> None:
    """Remember how far replies have shown a note, so that a part is not written back as all."""
    id, seen = notebook.shown_cut.get(note.position, ("", 0))
    seen = seen if id == note.id else 0
    if note.title and start <= seen < end:
        notebook.shown_cut[note.position] = note.id, end if end < len(note.text) else sys.maxsize


def excerpt(note: Note, most: int = EXCERPT) -> str:
    """A listed note cut to about `most` characters, with the call that gives the rest."""
    shown = fitting_part(note.text, most)
    if shown == len(note.text):
        return listed(note, note.text)
    left = len(note.text) - shown
    rest = f"({left:,} more characters: {call('read_note', id=note.id, offset=shown)})"
    return f"{listed(note, note.text[:shown])}\n  {rest}"


def fitting_part(text: str, most: int) -> int:
    """How many of a text's characters fit, since its indents take room too."""
    return min(max(most // 3, most - 2 * text.count("\n", 0, most)), len(text))


MAX_REPLY = 20_000
MOST_LINES = 100  # of a list, in one reply
WIDTH = 500  # characters of one line
MOST_IN_A_NOTICE = 4  # lines that went and came, beyond which a notice names only some
_FULL_NOTICES = 3  # Further losses are given by number alone.
_LEAST_FOR_NOTICES = 600  # characters
LINE_BREAKS = "\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"  # to some readers, though not to the notebook
# Such a break in a user's text, before what could pass for a line of our own
_POSING_AS_OURS = re.compile(rf"(?i)[{LINE_BREAKS}](?=[^\w\s]{{0,3}}notice\b|\[\w{{8,}}\] |\()")


def reply(news: News, text: str) -> str:
    """The notices give way to the text, whose last line may say how to go on."""
    room = max(MAX_REPLY - len(text), _LEAST_FOR_NOTICES)
    for in_full in reversed(range(_FULL_NOTICES + 1)):
        if len(told := "".join(f"{line}\n" for line in notices(news, in_full))) <= room:
            break
    else:
        told = f"{shorten(told, room - 2)}\n"
    return readable(told + _POSING_AS_OURS.sub(r"\g<0>  ", text))[:MAX_REPLY]


def notices(news: News, in_full: int, for_a_model: bool = True) -> list[str]:
    """Only these lines of a reply start with "Notice"."""
    lines = [_loss(change, for_a_model) for change in news.losses[:in_full]]
    if further := news.losses[in_full:]:
        calls = [call("undo", change=each.number) for each in further if each.action == LOST]
        lines.append(
            f"Notice: {len(further)} more outside changes took back text; "
            f"{call('browse_notes', show='changes')} lists them."
            + (f" Ask the user before calling {', '.join(calls)}." if calls else "")
        )
    return lines + _troubles(news)


def _loss(change: Change, for_a_model: bool) -> str:
    said = f"Notice: a change made outside the notebook tools {shorten(change.summary, 500)}."
    if change.action != LOST:
        ask = (
            " Unless that looks meant, ask the user whether it should stay." if for_a_model else ""
        )
        return f"{said} That text had been removed here.{ask}"
    if change.lines.count("\n") >= MOST_IN_A_NOTICE:
        said += f" {call('browse_notes', show='changes')} shows all of it."
    doubt = "If that was not meant"
    if for_a_model:
        doubt = "Pass over what looks meant. Otherwise ask the user first; if it was not meant"
    return f"{said} {doubt}, {call('undo', change=change.number)} adds back what was lost."


def _troubles(news: News) -> list[str]:
    lines = []
    if news.missing_file:
        lines.append(
            f"Notice: the notebook's file is missing from {news.missing_file}. If it was moved "
            "or renamed, or its drive is not connected, put it back there."
        )
    if news.damaged_history:
        lines.append(
            f"Notice: the history was damaged and has been moved to {news.damaged_history}. "
            "The notes are whole, but earlier changes cannot be undone."
        )
    if news.unlinked_from:
        lines.append(
            f"Notice: the notebook was a link to {news.unlinked_from}, and a program has put a "
            "file in the link's place. Changes no longer reach that other file until the link is "
            "made again."
        )
    for copy, adds in news.copies:
        lines.append(
            f"Notice: {quoted(copy.name, 200)}, beside the notebook, is a copy of it with text "
            f"that it lacks, as a sync service leaves after a conflict: {adds}. If the user wants "
            f"that, {call('import_notes', path=str(copy))} brings it in."
        )
    for path in news.left_behind:
        lines.append(
            "Notice: another file has been chosen for the notebook. Tell the user that their "
            f"earlier notes are still in {path}. To bring them over, they can paste that file's "
            "text into the new one."
        )
    if done := news.done_in_the_view:
        earlier = f"made {plural(len(done) - 10, 'change')}, then " if done[10:] else ""
        lines.append(f"Notice: in the todo view, the user {earlier}{'; '.join(done[-10:])}.")
    return lines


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


def capped(lines: list[str], most: int, noun: str, indent: str = "") -> list[str]:
    """The first few, and how many more there are."""
    more = f"{indent}(and {plural(len(lines) - most, f'more {noun}')})"
    return [*lines[:most], more] if lines[most:] else lines


def as_many_as_fit(lines: list[str], room: int, noun: str) -> list[str]:
    return capped(lines, len(fitting(lines, room)), noun)


def left_as_they_were(reasons: Sequence[str]) -> list[str]:
    shown = as_many_as_fit(list(reasons), PAGE // 4, "item")
    return ["Left as they were:", *shown] if reasons else []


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
