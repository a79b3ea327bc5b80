"""The overview: what a new chat needs to know of the notebook, in one short reply."""

import time
from datetime import date, timedelta

from ..advice import call
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..text.dates import Filter, this_minute
from ..text.note import Note
from ..text.outline import DONE, LONG, Outline, outline, written_in
from ..text.strings import line_start, plural, shorten
from ..text.titles import body_of, quoted_title, title_of
from .agenda import agenda, day_lines, overdue_lines
from .replies import fitting, short_heading

DAYS_AHEAD = 7
MOST_OVERDUE, MOST_PLANNED, MOST_TITLES, MOST_OTHERS = 5, 20, 100, 3
FEW_WORDS = 140  # characters about one note
# Characters. The titles get what the other parts leave.
ROOM, ROOM_FOR_DAYS, ROOM_FOR_BARE_TITLES, ROOM_FOR_CALLS = 4000, 1300, 600, 300


@retried
def overview_reply(notebook: Notebook) -> str:
    days = [f"Today is {time.strftime('%A')} {this_minute()}.", *_days(notebook)]
    with notebook.reading() as tx:
        if tx.snapshot.is_empty():
            return f"{days[0]}\nThe notebook has no notes yet."
        others = _other_notes(tx.snapshot)
        room = ROOM - ROOM_FOR_CALLS - sum(len(line) + 1 for line in days + others)
        return "\n".join([*days, *_titled_notes(tx.snapshot, room), *others])


def _days(notebook: Notebook) -> list[str]:
    """What is overdue, and the coming week."""
    today = date.today()
    found = agenda(
        notebook, Filter(today, today + timedelta(DAYS_AHEAD)), MOST_PLANNED, MOST_OVERDUE
    )
    overdue = fitting(overdue_lines(found), ROOM_FOR_DAYS // 2)
    if left := found.overdue.total - len(overdue[1:]):
        overdue.append(f"  ({left:,} more are overdue: {call('browse_notes', show='todos')})")
    planned = fitting(day_lines(found.planned), ROOM_FOR_DAYS - sum(map(len, overdue)))
    unclear = fitting(found.unclear, ROOM_FOR_DAYS - sum(map(len, overdue + planned)))
    is_cut = found.has_more or len(planned + unclear) < len(found.planned) + len(found.unclear)
    if not found.planned:
        planned = [f"Nothing is planned in the next {DAYS_AHEAD} days."]
    more = [f"(More on these days: {call('browse_notes', show='agenda')})"] if is_cut else []
    return [*(overdue or ["Nothing is overdue."]), *planned, *unclear, *more]


def _titled_notes(snapshot: Snapshot, room: int) -> list[str]:
    """Each with a few words or, where there is no room for those, by its title alone."""
    notes = snapshot.at(snapshot.last_changed_titles(MOST_TITLES))
    described = (
        f"  {quoted_title(note.title)}: {_what_it_holds(snapshot, note)}" for note in notes
    )
    lines = fitting(described, room - ROOM_FOR_BARE_TITLES)
    names = (f"{quoted_title(note.title)}," for note in notes[len(lines) :])
    bare = fitting(names, room - sum(len(line) + 1 for line in lines))
    left = snapshot.count_titled() - len(lines) - len(bare)
    if bare:
        lines.append(f"  {' '.join(bare).removesuffix(',')}")
    if left:
        lines.append(f"  ({left:,} more: {call('browse_notes', show='titles')})")
    heading = "Titled notes, last changed first. Each is whole but for done todos, unless cut by …"
    return [heading, *lines] if lines else []


def _what_it_holds(snapshot: Snapshot, note: Note) -> str:
    """All of a short note but its done todos, so that it need not be read before an edit."""
    ends, today = _both_ends(note), str(date.today())
    count, numbers = snapshot.open_todos_in(note, 20)
    if count and len(note.text) > LONG:
        texts = note.text.split("\n", numbers[-1] + 1)
        return f"{plural(count, 'open todo')}: {_few_words([texts[n] for n in numbers])}"
    if entries := written_in(note._replace(text=ends.text), "", today) if ends.dated else []:
        newest_first = sorted(entries, key=lambda entry: entry[0])[::-1]
        texts = [f"{day} {body_of(text)}" if title_of(text) else text for day, text in newest_first]
        return f"a log, newest first: {_few_words(texts[:20])}"
    texts = [line.text for line in ends.body if line.state != DONE]
    return _few_words(texts[:50]) or ("all done" if ends.todos else "empty")


def _both_ends(note: Note) -> Outline:
    """Of a long note, since reading all of it would take long."""
    text = note.text
    if len(text) > LONG:
        text = (
            f"{text[: LONG // 4]}\n{text[line_start(text, len(text) - LONG // 4) :][: LONG // 2]}"
        )
    return outline(text)


def _few_words(texts: list[str]) -> str:
    return shorten("; ".join(" ".join(text[: 2 * FEW_WORDS].split()) for text in texts), FEW_WORDS)


def _other_notes(snapshot: Snapshot) -> list[str]:
    notes = snapshot.last_untitled(MOST_OTHERS)
    lines = [f"  {short_heading(note)}{_few_words([note.text])}" for note in notes]
    if left := snapshot.count(Filter()) - snapshot.count_titled() - len(notes):
        lines.append(f"  ({left:,} more: {call('search_notes')} or {call('read_notes')})")
    return ["Newest other notes:", *lines] if lines else []
