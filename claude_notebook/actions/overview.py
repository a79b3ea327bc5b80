"""The overview: what a new chat needs to know of the notebook, in one short reply."""

import re
import time
from collections import Counter
from collections.abc import Hashable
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
MOST_OVERDUE, MOST_PLANNED, MOST_OTHERS = 5, 20, 3
FOLDED = 5  # titles that start with the same two words
FEWEST_WORDS, FEW_WORDS = 60, 140  # characters about one note
# Characters. Only titles, with nothing about their notes, take it past the usual size.
USUAL_SIZE, LARGEST_SIZE, ROOM_FOR_DAYS = 4000, 6000, 1300
_HEADING = "Titled notes, lists first. Each is whole but for done todos, unless cut by …"


@retried
def overview_reply(notebook: Notebook) -> str:
    days = [f"Today is {time.strftime('%A')} {this_minute()}.", *_days(notebook)]
    with notebook.reading() as tx:
        if tx.snapshot.is_empty():
            return f"{days[0]}\nThe notebook has no notes yet."
        others = _other_notes(tx.snapshot)
        taken = _size([*days, *others, _HEADING])
        return "\n".join([*days, *_titled_notes(tx.snapshot, taken), *others])


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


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


def _titled_notes(snapshot: Snapshot, taken: int) -> list[str]:
    """Names them all, and then tells what as many hold as there is room for."""
    titled = snapshot.last_changed_titles()
    starts = {each: tuple(each.key.split()[:2]) for each in titled}
    alike = Counter(start for start in starts.values() if start[1:])
    titled.sort(key=lambda each: (alike[starts[each]] >= FOLDED, not each.is_a_list))

    names: dict[Hashable, str] = {}  # by position or, if they are folded, by their two words
    more = f"  (And more: {call('browse_notes', show='titles')})"
    room, is_cut = LARGEST_SIZE - taken - _size([more]) - 2, False
    for each in titled:
        count = alike[starts[each]]
        if (place := starts[each] if count >= FOLDED else each.position) not in names:
            name = _name(snapshot.at([each.position])[0].title, count)
            if is_cut := (room := room - len(name) - 2) < 0:
                break
            names[place] = name

    room -= LARGEST_SIZE - USUAL_SIZE
    lists = sum(each.is_a_list for each in titled if each.position in names)
    width = min(max(room // max(lists, 1) - len("  : …"), FEWEST_WORDS), FEW_WORDS)
    lines = []
    for each in titled:
        (note,) = snapshot.at([each.position])
        line = f"  {quoted_title(note.title)}: {_what_it_holds(snapshot, note, width)}"
        room += len(names[each.position]) + 2 if each.position in names else 0
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
        names.pop(each.position, None)
    if len(lines) < len(titled):
        lines.append(f"  {', '.join(names.values())}")
    return [_HEADING, *lines, *[more] * is_cut] if titled else []


def _name(title: str, alike: int) -> str:
    if alike < FOLDED:
        return quoted_title(title)
    two_words = re.split(r"(\w[\w'’]*)", title, maxsplit=2)[:4]
    return f"{quoted_title(''.join(two_words) + ' …')} ({alike:,} notes)"


def _what_it_holds(snapshot: Snapshot, note: Note, width: int) -> str:
    """All of a short note but its done todos, so that it need not be read before an edit."""
    ends, today = _both_ends(note), str(date.today())
    count, numbers = snapshot.open_todos_in(note, 20)
    if count and len(note.text) > LONG:
        texts = note.text.split("\n", numbers[-1] + 1)
        return f"{plural(count, 'open todo')}: {_few_words([texts[n] for n in numbers], width)}"
    if (
        ends.dated
        and not count
        and (entries := written_in(note._replace(text=ends.text), "", today))
    ):
        newest_first = sorted(entries, key=lambda entry: entry[0])[::-1]
        texts = [f"{day} {body_of(text)}" if title_of(text) else text for day, text in newest_first]
        return f"log, newest first: {_few_words(texts[:20], width)}"
    texts = [line.text for line in ends.body if line.state != DONE]
    return _few_words(texts[:50], width) or ("all done" if ends.todos else "empty")


def _both_ends(note: Note) -> Outline:
    """Of a long note, since reading all of it would take long."""
    text = note.text
    if len(text) > LONG:
        text = (
            f"{text[: LONG // 4]}\n{text[line_start(text, len(text) - LONG // 4) :][: LONG // 2]}"
        )
    return outline(text)


def _few_words(texts: list[str], width: int = FEW_WORDS) -> str:
    return shorten("; ".join(" ".join(text[: 2 * width].split()) for text in texts), width)


def _other_notes(snapshot: Snapshot) -> list[str]:
    notes = snapshot.last_untitled(MOST_OTHERS)
    lines = [f"  {short_heading(note)}{_few_words([note.text])}" for note in notes]
    if left := snapshot.count(Filter()) - snapshot.count_titled() - len(notes):
        lines.append(f"  ({left:,} more: {call('search_notes')} or {call('read_notes')})")
    return ["Newest other notes:", *lines] if lines else []
