"""The overview: what a new chat needs to know of the notebook, in one short reply."""

import re
import time
from collections import Counter
from collections.abc import Hashable
from datetime import date, timedelta
from itertools import islice

from ..advice import call
from ..edits.done_log import is_done_log
from ..edits.lists import is_checklist
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot, Titled
from ..text.dates import Filter, this_minute
from ..text.note import Note
from ..text.outline import DONE, LONG, OPEN, Line, Outline, outline, written_in
from ..text.strings import line_start, plural, shorten
from ..text.titles import body_of, quoted_title, title_of
from .agenda import agenda, day_lines, overdue_lines
from .replies import fitting, short_heading

DAYS_AHEAD = 7
MOST_OVERDUE, MOST_PLANNED, MOST_OTHERS = 5, 20, 3
FOLDED = 5  # titles that start with the same two words
# Characters about one note: the least, the most for a log if room is short, and the most
LEAST_WIDTH, LOG_WIDTH, MOST_WIDTH = 60, 100, 300
# Characters. The last part of the room is only for titles and lists in use: a cut one costs a call.
LARGEST_SIZE, FOR_LISTS, ROOM_FOR_DAYS = 6000, 2000, 1300
_LOG = "log, newest first: "
_HEADING = "Titled notes. Each is whole but for done todos, and needs no read, unless cut by …"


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
    late = {(each.note, each.line.number) for each in found.overdue.page}  # Those may repeat.
    ahead = [p for p in found.planned if (p.found.note, p.found.line.number) not in late]
    planned = fitting(day_lines(ahead), ROOM_FOR_DAYS - sum(map(len, overdue)))
    unclear = fitting(found.unclear, ROOM_FOR_DAYS - sum(map(len, overdue + planned)))
    is_cut = found.has_more or len(planned + unclear) < len(ahead) + len(found.unclear)
    if not found.planned:
        planned = [f"Nothing is planned in the next {DAYS_AHEAD} days."]
    more = [f"(More on these days: {call('browse_notes', show='agenda')})"] if is_cut else []
    return [*(overdue or ["Nothing is overdue."]), *planned, *unclear, *more]


def _titled_notes(snapshot: Snapshot, taken: int) -> list[str]:
    """Names them all, and then tells what as many hold as there is room for."""
    titled = snapshot.last_changed_titles()
    starts = {each: _start(each) for each in titled}
    alike = Counter(starts.values())
    titled.sort(key=lambda each: (alike[starts[each]] >= FOLDED, -each.is_in_use, -each.is_a_list))

    names: dict[Hashable, str] = {}  # by position or, if they are folded, by how they start
    more = [f"  (And more: {call('browse_notes', show='titles')})"]
    room = LARGEST_SIZE - taken - _size(more)
    for each in titled:
        count = alike[starts[each]]
        if (place := starts[each] if count >= FOLDED else each.position) not in names:
            name = _name(snapshot.at([each.position])[0].title, count)
            if (room := room - len(name) - len(", ")) < len("  "):
                break
            names[place] = name
    else:
        more = []

    described = _described(snapshot, titled, names, room)
    bare = [name for place, name in names.items() if place not in described]
    rest = [f"  {', '.join(bare)}"] if len(described) < len(titled) else []
    return [_HEADING, *described.values(), *rest, *more] if titled else []


def _start(titled: Titled) -> Hashable:
    """Its first two words. A title of one word starts like no other."""
    words = titled.key.split(" ", 2)
    return (words[0], words[1]) if words[1:] else titled.position


def _described(
    snapshot: Snapshot, titled: list[Titled], names: dict[Hashable, str], room: int
) -> dict[Hashable, str]:
    """By position, a line for each of the first notes. Their names have room already."""
    most = min(max(room, 0) // len("  : empty"), 100)  # No more could fit.
    notes = snapshot.at(each.position for each in titled[:most])
    held = {note.position: _what_it_holds(snapshot, note) for note in notes}
    if _size(list(held.values())) > room - FOR_LISTS:  # A log's last entry shows how to add to it.
        held |= {at: shorten(text, LOG_WIDTH) for at, text in held.items() if text.startswith(_LOG)}
    lists = [each.position for each in titled[:most] if each.is_in_use and each.position in names]
    width = _widest_that_fits([held[position] for position in lists], room)
    lines: dict[Hashable, str] = {}
    for note in notes:
        line = f"  {quoted_title(note.title)}: {shorten(held[note.position], width)}"
        room += len(f"{names[note.position]}, ") if note.position in names else 0
        room -= len(line) + 1
        if room < (0 if note.position in lists else FOR_LISTS):
            break
        lines[note.position] = line
    return lines


def _widest_that_fits(texts: list[str], room: int) -> int:
    """The width to cut them at, so that all have room."""
    for width in range(MOST_WIDTH, LEAST_WIDTH, -10):
        if sum(min(len(text), width) + len("  :…") for text in texts) <= room:
            return width
    return LEAST_WIDTH


def _name(title: str, alike: int) -> str:
    if alike < FOLDED:
        return quoted_title(title)
    two_words = re.split(r"(\w[\w'’]*)", title, maxsplit=2)[:4]
    return f"{quoted_title(''.join(two_words) + ' …')} ({alike:,} notes)"


def _what_it_holds(snapshot: Snapshot, note: Note) -> str:
    """All of a short note but its done todos, so that it need not be read before an edit."""
    if is_done_log(note):
        return "each tick…"
    ends = _both_ends(note)
    count, numbers = snapshot.open_todos_in(note, 50)
    if count and len(note.text) > LONG:
        texts = note.text.split("\n", numbers[-1] + 1)
        return f"{plural(count, 'open todo')}: {_in_one_line([texts[n] for n in numbers])}"
    entries = written_in(note._replace(text=ends.text), "", "9999") if ends.dated else []
    if entries and not count:
        newest_first = sorted(entries, key=lambda entry: entry[0])[::-1]
        texts = [f"{day} {body_of(text)}" if title_of(text) else text for day, text in newest_first]
        return _LOG + _in_one_line(texts[:30])
    lines = list(islice(filter(_is_not_done, ends.body), 150))
    has_details = any(n.text and not (n.box or n.is_heading) for n in lines)
    if count and is_checklist(lines) and not has_details:  # Boxes would take a quarter of the room.
        return f"todos: {_in_one_line([n.words if n.state == OPEN else n.text for n in lines])}"
    return _in_one_line([line.text for line in lines]) or ("all done" if ends.todos else "empty")


def _is_not_done(line: Line) -> bool:
    """What is said under a done todo would, without it, seem to be about another."""
    return line.state == OPEN or all(each.state != DONE for each in [*line.place, line])


def _both_ends(note: Note) -> Outline:
    """Of a long note, since reading all of it would take long."""
    text = note.text
    if len(text) > LONG:
        text = (
            f"{text[: LONG // 4]}\n{text[line_start(text, len(text) - LONG // 4) :][: LONG // 2]}"
        )
    return outline(text)


def _in_one_line(texts: list[str], width: int = MOST_WIDTH) -> str:
    """The spaces within each line stay, so that an edit can quote it."""
    lines = (line.strip() for text in texts for line in text[: 2 * width].split("\n"))
    return shorten("; ".join(filter(None, lines)), width)


def _other_notes(snapshot: Snapshot) -> list[str]:
    notes = snapshot.last_untitled(MOST_OTHERS)
    lines = [f"  {short_heading(note)}{_in_one_line([note.text], 140)}" for note in notes]
    if left := snapshot.count(Filter()) - snapshot.count_titled() - len(notes):
        lines.append(f"  ({left:,} more: {call('search_notes')} or {call('read_notes')})")
    return ["Newest other notes:", *lines] if lines else []
