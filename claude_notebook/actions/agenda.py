"""The agenda: what is overdue, and the lines that name each day of a period."""

import heapq
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain, groupby, islice, takewhile
from typing import NamedTuple

from ..advice import call
from ..edits.done_log import is_done_log
from ..storage import labels
from ..storage.database import LARGEST
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found, Snapshot
from ..text.dates import Filter, this_minute, time_in, with_weekday
from ..text.note import Note
from ..text.outline import DONE, DROPPED, Line, outline
from ..text.plans import Plan
from ..text.strings import plural, quoted, shorten
from .replies import MOST_LINES, PAGE, WIDTH, arguments_for, as_many_as_fit, capped, fitting, scope
from .todos import Todos, shown_line

DAYS_AHEAD = 14
MOST_OVERDUE = 10  # in a reply, so that what is coming up stays in view
MOST_UNCLEAR = 10
MOST_TIMES = 5  # of one repeat in a listing; with more, it is shown once


class Planned(NamedTuple):
    """One line, on one of its days."""

    day: str  # for a span that began before the period, the period's first day
    first: str  # of that span
    last: str
    time: str  # "15:30", or ""
    found: Found
    text: str  # of the line, with its place


class Agenda(NamedTuple):
    period: Filter
    overdue: Todos
    planned: list[Planned]  # by day and time
    has_more: bool
    unclear: list[str]  # the remarks on lines that may belong here
    remarks: list[str]  # those, and any others


@retried
def agenda(
    notebook: Notebook, only: Filter, limit: int, most_overdue: int, every_time: bool = False
) -> Agenda:
    """Of the overdue todos, those that fell due last are given."""
    today = date.today()
    since = only.since or min(today, only.until or today)
    until = only.until or min(max(since, today), date(9999, 12, 1)) + timedelta(DAYS_AHEAD)
    period, past = Filter(since, until, only.tag), Filter(None, today - timedelta(1), only.tag)
    with notebook.reading() as tx:
        late = tx.snapshot.count_open_todos(past)
        overdue = tx.snapshot.open_todos(past, most_overdue, max(late - most_overdue, 0))
        each_line = [_days_of(found, period, every_time) for found in tx.snapshot.plans(period)]
        entries = sorted(_entries_ahead(tx.snapshot, period), key=_in_order)
        in_order = heapq.merge(*each_line, entries, key=_in_order)
        planned = list(islice(in_order, min(limit, LARGEST) + 1))
        unclear = unclear_lines(tx.snapshot, period)
        remarks = list(unclear)
        so_far = period._replace(until=min(until, today))
        if (since < today or not planned) and (written := tx.snapshot.count(so_far)):
            read = call("read_notes", **arguments_for(so_far))
            remarks.append(
                f"(What was written on these days is in {plural(written, 'note')}: {read})"
            )
    has_more = len(planned) > limit
    return Agenda(period, Todos(overdue, late), planned[:limit], has_more, unclear, remarks)


def _in_order(planned: Planned) -> tuple[str, bool, str]:
    """A span that is under way comes first, then what has no time."""
    return planned.day, planned.first == planned.day, planned.time


def _days_of(found: Found, period: Filter, every_time: bool) -> Iterator[Planned]:
    """A span is there once. So is a day that the line names twice."""
    line, since = found.line, period.since or date.min
    text = shown_line(line)
    if line.plans[0].dates[0].start >= len(line.stamp):  # When it was written says nothing here.
        text = text.removeprefix(line.stamp.lstrip())

    def times_of(plan: Plan) -> Iterator[Planned]:
        after_its_date = line.text[plan.dates[0].end :][:WIDTH]
        clock = time_in(after_its_date) or time_in(line.words[:WIDTH])
        spans: Iterator[tuple[str, str]]
        spans = takewhile(lambda span: span[0] <= period.last_day, plan.spans_from(since))
        first_few, shown = list(islice(spans, MOST_TIMES + 1)), text
        if first_few[MOST_TIMES:] and not every_time:
            first_few, spans, shown = (
                first_few[:1],
                iter(()),
                text + _about_later_times(plan, period),
            )
        for first, last in chain(first_few, spans):
            yield Planned(max(first, str(since)), first, last, clock, found, shown)

    in_order = heapq.merge(*map(times_of, line.plans), key=lambda each: each.day)
    for _, of_the_day in groupby(in_order, lambda each: each.day):
        yield max(of_the_day, key=lambda each: each.last)


def _about_later_times(plan: Plan, period: Filter) -> str:
    assert plan.repeat
    skipped = [
        " to ".join(dict.fromkeys(span))
        for span in plan.repeat.skipped
        if span[1] >= period.first_day and span[0] <= period.last_day
    ]
    but = f", but not on {shorten(', '.join(skipped), 200)}" if skipped else ""
    return f"  (and each later time{but})"


def _entries_ahead(snapshot: Snapshot, period: Filter) -> Iterator[Planned]:
    """A log that was written ahead of time is a calendar, and its entries from today are plans."""
    now = this_minute()
    first_day = max(period.first_day, now[:10])
    for note in snapshot.at(snapshot.labelled(labels.ENTRY, first_day, period.last_day)):
        if is_done_log(note):
            continue
        log, last_written = outline(note.text), min(now, note.changed or note.date)
        if all(line.date <= last_written for line in log.dated):
            continue
        for entry in log.dated:
            day = entry.date[:10]
            if not first_day <= day <= period.last_day or entry.plans:
                continue
            # A date that stands alone, as in a heading, is shown with the line under it.
            under = [line for line in log.under(entry) if line.words][:1] if not entry.words else []
            words = [line.text.strip() for line in under if not (line.box or line.plans)]
            tags = labels.tags_of(log, (under or [entry])[0]) if period.tag else ()
            is_tagged = any(f"{tag}/".startswith(f"{period.tag}/") for tag in tags)
            if entry.state not in (DONE, DROPPED) and (is_tagged or not period.tag):
                text = shorten("  ".join([entry.text.strip(), *words]), 200)
                yield Planned(day, day, day, time_in(entry.text), Found(note, log, entry), text)


def unclear_lines(snapshot: Snapshot, period: Filter, within: Note | None = None) -> list[str]:
    """For a period, the lines with a date such as 05/01/2027 or `Jan 8` that could fall in it."""
    positions = snapshot.with_unread_days(period)
    if period.tag:
        positions = sorted(snapshot.tagged(period.tag).intersection(positions))
    lines = [
        _with_its_note(shown_line(line), note)
        for note in snapshot.at(at for at in positions if not within or at == within.position)
        for line in outline(note.text).marked
        if line.unread and line.state not in (DONE, DROPPED) and _could_be_in(period, line, note)
    ]
    heading = (
        "These may belong here, but their day is unclear. It needs a year, and the month by name "
        f"or after the year, as in {date.today()}:"
    )
    return [heading, *capped(lines, MOST_UNCLEAR, "line", "  ")] if lines else []


def _could_be_in(period: Filter, line: Line, note: Note) -> bool:
    """A day with no year is one of the twelve months after it was written or last changed."""
    if any(period.admits_day(day) for unread in line.unread for day in unread.days):
        return True
    if entry := next((each for each in [line, *line.place] if each.date), None):
        written = last_written = entry.date[:10]
    elif note.date:
        written, last_written = note.day, max(note.day, note.changed[:10])
    else:  # It may have been typed at any time.
        last_written = str(date.today())
        written = min(note.day or f"{date.today().year}-01-01", last_written)
    a_year_on = str(date.fromisoformat(last_written) + timedelta(364))
    first, last = max(written, period.first_day), min(a_year_on, period.last_day)
    return any(unread.days_between(first, last) for unread in line.unread)


# The reply


def agenda_reply(notebook: Notebook, only: Filter, offset: int, room: int = PAGE) -> str:
    found = agenda(notebook, only, offset + MOST_LINES, MOST_OVERDUE)
    planned = found.planned[offset:]
    if offset and not planned:
        return f"The agenda{scope(found.period)} is not that long. Use a smaller offset."
    lines = [] if offset else overdue_lines(found)
    if lines and (older := found.overdue.total - len(found.overdue.page)):
        all_todos = call("browse_notes", show="todos", tag=only.tag)
        lines.append(f"  ({older:,} more are overdue: {all_todos})")
    shown = fitting(day_lines(planned), room - sum(map(len, lines + found.remarks)))
    lines += [agenda_heading(found), *shown]
    if shown and (found.has_more or len(shown) < len(planned)):
        # Going on from the last day shown spares counting all the days before it again.
        day = planned[len(shown) - 1].day
        seen = {id(each.found) for each in found.planned[: offset + len(shown)] if each.last >= day}
        rest = arguments_for(found.period) | {"since": day}
        lines.append(f"(More: {call('browse_notes', show='agenda', offset=len(seen), **rest)})")
    return "\n".join(lines + found.remarks)


def plans_of_a_note(note: Note, only: Filter, shown: str, room: int) -> list[str]:
    """The lines that fall on a day of the period, each on the first such day, unless `shown`."""
    parsed, seen = outline(note.text), set(shown.split("\n"))
    planned = [
        each
        for line in parsed.marked
        if line.plans and line.state not in (DONE, DROPPED) and line.text not in seen
        for each in islice(_days_of(Found(note, parsed, line), only, every_time=True), 1)
    ]
    planned.sort(key=_in_order)
    lines = [f"  {with_weekday(each.day)}: {each.text}" for each in planned]
    return ["Falling in this period:", *as_many_as_fit(lines, room, "line")] if lines else []


def agenda_heading(found: Agenda) -> str:
    period = scope(found.period)
    return f"Agenda{period}:" if found.planned else f"Nothing is planned{period}."


def overdue_lines(found: Agenda) -> list[str]:
    lines = [_with_its_note(shown_line(todo), note) for note, _, todo in found.overdue.page]
    return ["Overdue:", *lines] if lines else []


def day_lines(planned: list[Planned]) -> Iterator[str]:
    """One for each line of the agenda. The first of each day has that day above it."""
    previous = ""
    for each in planned:
        lasts = f"  (each day until {with_weekday(each.last)})" if each.last > each.day else ""
        line = _with_its_note(each.text + lasts, each.found.note)
        yield line if each.day == previous else f"{day_heading(each.day)}\n{line}"
        previous = each.day


def day_heading(day: str) -> str:
    heading = f"{date.fromisoformat(day):%A} {day}"
    return f"{heading} (today)" if day == str(date.today()) else heading


def _with_its_note(line: str, note: Note) -> str:
    where = f" in {quoted(note.title)}" if note.title else ""
    return f"  {line}  [{note.id}]{where}"
