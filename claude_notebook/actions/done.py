"""Writes ticks to the log of what was done, and tells what was done from a list or in a period."""

import itertools
from collections.abc import Iterable, Sequence

from ..advice import call
from ..edits.additions import with_entry
from ..edits.boxes import boxes_turned
from ..edits.done_log import (
    entries_of_list,
    entry_for,
    is_done_log,
    last_entries,
    lists_in,
    subject_of,
)
from ..edits.replacement import without_items
from ..storage import labels
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.dates import Filter, this_minute
from ..text.note import END, MAX_NOTE, Edit, Note, reword
from ..text.outline import DONE, Line, outline
from ..text.strings import plural, quoted, shorten
from ..text.titles import body_of, title_key
from .replies import PAGE, WIDTH, fitting

TICKED = "Ticked:"
NEWEST_FEW = 5  # entries, at the end of a list


# Writing


def with_log(
    snapshot: Snapshot,
    edits: list[Edit],
    ticked: Sequence[str],
    reopened: Sequence[str],
    day: str,
    remark: str = "",
) -> list[Edit]:
    """The edits, and those that give the log an entry of this day for each subject that was
    ticked, and take out that of each one reopened.
    """
    if not (ticked or reopened):
        return edits
    draft = _Draft(snapshot, edits, year=day[:4])
    if reopened:
        draft.remove_entries(reopened, day)
    for entries in _in_batches([entry_for(subject, day, remark) for subject in ticked]):
        draft.add_entries(entries, day)
    return [edit for edit in draft.edits if edit.new is not edit.old]


def with_log_of_boxes(snapshot: Snapshot, edits: list[Edit]) -> list[Edit]:
    """The same, for boxes that the first edit turns by changing their text."""
    old, new = edits[0]
    if not (old and new):
        return edits
    ticked, reopened = (
        [subject_of(todo, new.title) for todo in todos]
        for todos in boxes_turned(old.text, new.text)
    )
    return with_log(snapshot, edits, ticked, reopened, this_minute()[:10])


def has_entry(snapshot: Snapshot, subject: str, day: str) -> bool:
    return any(last_entries(log, [subject], day) for log in logs_of(snapshot, day[:4]))


def logs_of(snapshot: Snapshot, year: str) -> list[Note]:
    """In file order. There is one, unless it was full, or two computers each began their own."""
    return snapshot.done_logs(snapshot.labelled(labels.TITLED, f"done {year}", f"done {year} (~"))


def _in_batches(entries: list[str]) -> Iterable[str]:
    """As one text or, if a note could not hold that, one by one."""
    text = "\n".join(entries)
    return [text] if 0 < len(text) < MAX_NOTE // 2 else entries


class _Draft:
    """The edits of one change. A log may be among them already, as it can hold todos of its own."""

    def __init__(self, snapshot: Snapshot, edits: list[Edit], year: str) -> None:
        self.edits, self._year = list(edits), year
        edited = {edit.old for edit in edits}
        self.edits += [Edit(log, log) for log in logs_of(snapshot, year) if log not in edited]

    def add_entries(self, entries: str, day: str) -> None:
        for index, log in self._logs():
            if len(log.text) + len(entries) < MAX_NOTE:
                return self._set_text(index, with_entry(log, entries, day))
        first = f"Done {self._year}"
        titles = itertools.chain([first], (f"{first} ({n})" for n in itertools.count(2)))
        taken = {title_key(log.title) for _, log in self._logs()}
        title = next(title for title in titles if title_key(title) not in taken)
        log = Note(this_minute(), f"# {title}\n{entries}", position=END)
        return self.edits.append(Edit(None, log))

    def remove_entries(self, subjects: Sequence[str], day: str) -> None:
        left = list(subjects)
        for index, log in self._logs():
            found = last_entries(log, left, day)
            for subject in found.values():
                left.remove(subject)
            if found:
                self._set_text(index, without_items(outline(log.text), found))

    def _logs(self) -> list[tuple[int, Note]]:
        """As the edits leave them, the last first."""
        notes = [(index, edit.new) for index, edit in enumerate(self.edits) if edit.new]
        return [(index, note) for index, note in reversed(notes) if _is_of(note, self._year)]

    def _set_text(self, index: int, text: str) -> None:
        old, new = self.edits[index]
        if old:  # A log goes with its last entry, as it came with its first.
            self.edits[index] = reword(old, text) if body_of(text) else Edit(old, None)
        elif new:
            self.edits[index] = Edit(None, new._replace(text=text))


def _is_of(note: Note, year: str) -> bool:
    return is_done_log(note) and year in note.title


# Reading


def done_from(note: Note, logs: list[Note], only: Filter) -> list[Line]:
    """A list's entries in the period, by day."""
    entries = [entry for log in logs for entry in entries_of_list(log, note.title)]
    in_the_period = (entry for entry in entries if only.admits_day(entry.date[:10]))
    return sorted(in_the_period, key=lambda entry: entry.date)


def done_lines(entries: list[Line], note: Note, only: Filter, room: int) -> list[str]:
    """For the end of a list: its newest few entries, or all of a period's."""
    wanted = entries if only.has_period else entries[-NEWEST_FEW:]
    texts = (entry.text.replace(f" · [[{note.title}]]", "", 1) for entry in reversed(wanted))
    shown = fitting((f"  {shorten(text.strip(), WIDTH)}" for text in texts), room)[::-1]
    if not entries:
        return []
    if len(shown) == len(entries):
        return ["Done from this list:", *shown]
    since, until = entries[0].date[:10], entries[-len(shown) - 1].date[:10]
    earlier = call("read_note", id=note.id, since=since, until=until)
    return [f"Done from this list (and {len(entries) - len(shown):,} earlier: {earlier}):", *shown]


def entries_that_stay(snapshot: Snapshot, note: Note) -> list[str]:
    """For the reply to a deletion."""
    linking = snapshot.positions(labels.LINK, title_key(note.title))
    return [
        f"What was done from it stays in {quoted(log.title)}: {plural(count, 'line')}."
        for log in snapshot.done_logs(linking)
        if log.id != note.id and (count := len(entries_of_list(log, note.title)))
    ]


def other_ticks(tx: Transaction, only: Filter) -> list[str]:
    """The ticks of a period that a listing of its notes does not show."""
    tagged = tx.snapshot.tagged(only.tag) if only.tag else None
    ticks = [
        (tick.day, tick.todo, tick.title)
        for tick in tx.history.ticks(only.first_day, only.last_day)
        if tagged is None or tick.position in tagged
    ]
    ticks += _marked_as_done(tx.snapshot, only, tagged)
    if tagged:
        ticks += _done_from_tagged_lists(tx.snapshot, only, tagged)
    ticks.sort(key=lambda tick: tick[0])
    lines = (
        f"  {day}  {shorten(todo, 200)}" + (f"  in {quoted(title)}" if title else "")
        for day, todo, title in reversed(ticks)
    )
    shown = fitting(lines, PAGE // 4)[::-1]
    if earlier := len(ticks) - len(shown):
        shown.insert(0, f"  (and {earlier:,} earlier ones: an earlier until shows them)")
    return [TICKED, *shown] if shown else []


_Tick = tuple[str, str, str]  # its day, its todo, and the title of that todo's note


def _marked_as_done(snapshot: Snapshot, only: Filter, tagged: set[int] | None) -> list[_Tick]:
    """As in `- [x] post parcel ✅ 2026-12-30`."""
    positions = snapshot.labelled(labels.DONE_ON, only.first_day, only.last_day)
    return [
        (todo.done_on, todo.with_place(todo.words), note.title)
        for note in snapshot.at(at for at in positions if tagged is None or at in tagged)
        for todo in outline(note.text).todos
        if todo.state == DONE and todo.done_on and only.admits_day(todo.done_on)
    ]


def _done_from_tagged_lists(snapshot: Snapshot, only: Filter, tagged: set[int]) -> list[_Tick]:
    """A log that lacks the tag is not listed, though some of its entries' lists have it."""
    with_entries = snapshot.labelled(labels.ENTRY, only.first_day, only.last_day)
    ticks = []
    for log in snapshot.done_logs(set(with_entries) - tagged):
        for title in lists_in(log):
            if tagged.intersection(snapshot.positions(labels.TITLED, title_key(title))):
                ticks += [(line.date[:10], line.words, "") for line in entries_of_list(log, title)]
    return [tick for tick in ticks if only.admits_day(tick[0])]
