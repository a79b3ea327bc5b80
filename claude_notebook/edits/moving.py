"""Moving a note's lines to another day, and its lines or all of it to another note."""

from collections.abc import Hashable
from datetime import date, timedelta

from ..errors import NotebookError
from ..text.dates import When
from ..text.note import Note
from ..text.outline import OPEN, Line, Outline, as_a_body, outline, read_line
from ..text.repeats import occurrences
from ..text.strings import fold, line_at, quoted
from ..text.titles import body_of
from .additions import Addition, are_todos, with_todos
from .days import as_a_single, at_the_time, moved_by, next_time, with_days_moved, with_exception
from .entries import with_entry
from .headings import with_heading
from .lists import BOX, has_only_todos, is_checklist, is_list, next_bullets
from .places import as_text, match, pair_up, put_in

# To another day


def on_another_day(note: Outline, lines: list[Line], when: When | None, today: date) -> str:
    """The text with these lines on that day. With None, each repeat skips its next time."""
    texts = [line.text for line in note.lines]
    repeats = {line for line in lines if _repeats(line)}
    # From the bottom up, since a repeat gains a line. What stands under a repeat goes with it.
    for line in sorted(lines, key=lambda line: -line.number):
        if not repeats.isdisjoint(line.place):
            continue
        if when is None:
            texts[line.number : line.end] = _with_a_time_skipped(note, line, today)
        elif line in repeats and next_time(line, today) == str(when.day) and not when.time:
            continue
        elif line in repeats and not (line.due and line.due.repeat and line.due.repeat.when_done):
            texts[line.number : line.end] = _with_its_next_time_on(note, line, when, today)
        else:  # One that counts from its tick will go on from its new day.
            texts[line.number] = at_the_time(_on_the_day(line, when.day), when.time)
    return "\n".join(texts)


def _repeats(line: Line) -> bool:
    return any(plan.repeat for plan in line.own_plans)


def _on_the_day(line: Line, day: date) -> str:
    """A span keeps its length. A todo is due at its end, and any other line begins on the day."""
    if line.due:
        return with_days_moved(line, day - date.fromisoformat(line.due.last))
    if line.box:
        return f"{line.text.rstrip()} due {day}"
    if not line.plans:
        return f"{line.text.rstrip()} {day}"
    if not line.own_plans:
        raise NotebookError(f"{quoted(line.words)} names several days. Edit the one that moves.")
    return with_days_moved(line, day - date.fromisoformat(line.plans[0].first))


def _with_its_next_time_on(note: Outline, line: Line, when: When, today: date) -> list[str]:
    """The series without that time, and then a single line for it. Both have its children."""
    plan = line.due or line.plans[0]
    days = when.day - date.fromisoformat(plan.last if line.due else plan.first)
    moved = at_the_time(as_a_single(line, plan, days), when.time)
    single = [moved, *(child.text for child in note.under(line))]
    if not line.due:
        return [*_with_a_time_skipped(note, line, today), *single]
    first = date.fromisoformat(plan.first)
    if not (later := _first_time(line, max(first + timedelta(1), today))):
        return single
    series = moved_by(note, line, later - first)
    return series if When(later) == when else [*series, *single]  # A todo is not doubled.


def _with_a_time_skipped(note: Outline, line: Line, today: date) -> list[str]:
    """Its first from today on."""
    if not _repeats(line):
        raise NotebookError(
            f"{quoted(line.words)} does not repeat, so it has no time to skip. Give it a day."
        )
    if not line.due:  # Its earlier days stay on the agenda.
        series = with_exception(line, line.plans[0], next_time(line, today))
        return [series, *(child.text for child in note.under(line))]
    skipped = _first_time(line, today)
    if not (later := skipped and _first_time(line, skipped + timedelta(1))):
        raise NotebookError(f"{quoted(line.words)} has no later time. Tick it, or remove it.")
    return moved_by(note, line, later - date.fromisoformat(line.due.first))


def _first_time(todo: Line, since: date) -> date | None:
    assert todo.due and todo.due.repeat
    return next(occurrences(date.fromisoformat(todo.due.first), todo.due.repeat, since), None)


# To another note


def with_children(note: Outline, item: Line) -> str:
    """Its lines, as they would stand at the margin."""
    return "\n".join(line.text.removeprefix(item.indent) for line in [item, *note.under(item)])


def outermost(lines: list[Line]) -> list[Line]:
    """Those that stand under none of the others."""
    chosen = set(lines)
    return [line for line in lines if chosen.isdisjoint(line.place)]


def with_items(target: Note, items: list[str], like: Line, now: str, takes_todos: bool) -> Addition:
    """The target with the texts of some items, which had the place and the kind of `like`.

    If the target has headings, they go under their own. A todo is dropped only if it is open in
    just that place there.
    """
    note, heading = outline(target.text), None
    if _headings(like.place) and _headings(note.body):
        note, heading = with_heading(note, _headings(like.place))
    part = note.under(heading) if heading else note.body
    box, bullets = BOX if has_only_todos(part, takes_todos) else "", next_bullets(part)
    text = "\n".join(_restyled(item, next(bullets), box) for item in items)
    joins_a_list = like.is_listed and not note.dated
    if not (heading or joins_a_list or are_todos(text)):
        return Addition(with_entry(target, text, now, is_newest=True))
    place = [*heading.place, heading] if heading else []
    is_its_place = [fold(n.name) for n in place] == [fold(n.name) for n in like.place]
    known = [todo for todo in note.todos if todo.parent is heading and like.box and is_its_place]
    return with_todos(note, text, heading, known, may_reopen=False)


def _headings(lines: list[Line]) -> list[str]:
    return [line.words for line in lines if line.is_heading and not line.date]


def _restyled(item: str, bullet: str, box: str) -> str:
    """With the bullet of its new list and, in a checklist, a box."""
    first = read_line(line_at(item, 0))
    if first.stamp or not (box or (first.bullet and bullet)):
        return item
    return bullet + ("" if first.box else box) + item.removeprefix(first.bullet)


def with_a_note(target: Note, note: Note, now: str) -> str:
    """The target's text, with all of another note as an entry of that note's date."""
    when = note.date or now
    starts_with_a_date = as_a_body(note.text)[0].date if note.text else True
    return with_entry(target, f"{when}\n{note.text}" if starts_with_a_date else note.text, when)


def merged(source: Note, target: Note) -> Addition:
    """The target with all the lines of the source. Only an open todo is never doubled."""
    old, new = outline(under_its_date(source, target)), outline(target.text)
    shares_headings = is_list(old.body)  # In any other note, a heading is only text.

    def shared_name(line: Line) -> Hashable:
        """What makes a line of one note the same as a line of the other; None if nothing does."""
        if line.state == OPEN:
            return line.folded
        is_only_a_place = not line.words if line.date else shares_headings
        return (fold(line.words), line.date) if line.is_heading and is_only_a_place else None

    same = match(old, new, lambda olds, news: pair_up(olds, news, [shared_name]))
    same[old.lines[0]] = new.lines[0]
    wanted = [line for line in old.body if line not in same]
    text = as_text(put_in(old, wanted, new, same, replaced={}, at_the_end=True))
    return Addition(text, tuple(line for line in same.values() if line.state == OPEN))


def under_its_date(note: Note, other: Note) -> str:
    """A note's text for joining another, with its date over the lines that had it from the note."""
    lines = outline(note.text).introduction
    date = note.date[:10] if is_list(lines) else note.date
    if is_checklist(lines) or not date or date == other.day:
        return note.text
    return "\n".join([line_at(note.text, 0), date, body_of(note.text)])
