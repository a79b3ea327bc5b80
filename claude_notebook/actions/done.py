"""Writes ticks to the log of what was done, and tells what was done from a list or in a period."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from ..advice import call
from ..edits.boxes import boxes_turned
from ..edits.done_log import (
    entries_of,
    entries_of_list,
    entries_with,
    entry_for,
    is_done_log,
    lists_in,
    parts_of_todos,
    subject_of,
)
from ..edits.entries import with_entry
from ..edits.lists import is_checklist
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


class Done(NamedTuple):
    """What an entry says."""

    subject: str
    day: str
    remark: str = ""


def with_entries(snapshot: Snapshot, edits: list[Edit], done: list[Done]) -> list[Edit]:
    """The edits, and those that give the log these entries."""
    for day in sorted({each.day for each in done}):
        draft = _Draft(snapshot, edits, year=day[:4])
        for entries in _in_batches([entry_for(*each) for each in done if each.day == day]):
            draft.add_entries(entries, day)
        edits = draft.real_edits
    return edits


def with_entries_for_boxes(snapshot: Snapshot, edits: list[Edit]) -> list[Edit]:
    """The same, for boxes that the first edit ticks by changing their text."""
    old, new = edits[0]
    ticked = boxes_turned(old.text, new.text).ticked if old and new else []
    done = [Done(subject_of(todo, edits[0].note.title), this_minute()[:10]) for todo in ticked]
    return with_entries(snapshot, edits, done)


def without_entries(
    snapshot: Snapshot, edits: list[Edit], subjects: list[str], day: str
) -> tuple[list[Edit], list[str]]:
    """The edits, with those that take out each subject's one entry of that day; and remarks."""
    draft = _Draft(snapshot, edits, year=day[:4])
    remarks = [draft.remove_entry(subject, day) for subject in dict.fromkeys(subjects)]
    return draft.real_edits, list(dict.fromkeys(filter(None, remarks)))


def is_logged(snapshot: Snapshot, subject: str, since: str) -> bool:
    """Whether it has an entry of this day, or of a later one."""
    logs = snapshot.done_logs(snapshot.labelled(labels.ENTRY, since, "9"))
    return any(entries_of(log, subject, since) for log in logs)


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

    def remove_entry(self, subject: str, day: str) -> str:
        """Returns what was done. Of several, nothing tells which is this todo's."""
        entries = [
            (index, log, entry)
            for index, log in self._logs()
            for entry in entries_of(log, subject, self._year)
        ]
        found = [(index, log, entry) for index, log, entry in entries if entry.date[:10] == day]
        if not found:
            return f"Ticks of other days than {day} stay in the log." if entries else ""
        index, log, entry = found[0]
        if found[1:]:
            return (
                f"{quoted(log.title)} has {len(found)} entries of {day} for {quoted(subject)}, "
                f"so none was removed. {call('edit_note')} removes the right one."
            )
        self._set_text(index, without_items(outline(log.text), [entry]))
        return f"Taken out of {quoted(log.title)}: {shorten(entry.text, WIDTH)}"

    @property
    def real_edits(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.new is not edit.old]

    def _logs(self) -> list[tuple[int, Note]]:
        """As the edits leave them, the last first."""
        notes = [(index, edit.new) for index, edit in enumerate(self.edits) if edit.new]
        return [(index, note) for index, note in reversed(notes) if is_log_of(note, self._year)]

    def _set_text(self, index: int, text: str) -> None:
        old, new = self.edits[index]
        if old:  # A log goes with its last entry, as it came with its first.
            self.edits[index] = reword(old, text) if body_of(text) else Edit(old, None)
        elif new:
            self.edits[index] = Edit(None, new._replace(text=text))


def is_log_of(note: Note, year: str) -> bool:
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


def _entries_from(snapshot: Snapshot, note: Note) -> list[Line]:
    logs = snapshot.done_logs(snapshot.positions(labels.LINK, title_key(note.title)))
    return done_from(note, logs, Filter())


def takes_todos(snapshot: Snapshot, note: Note) -> bool:
    """Whether it is a checklist: it has only todos, or it has nothing and todos were done in it."""
    body = outline(note.text).body
    return is_checklist(body) and (any(n.box for n in body) or bool(_entries_from(snapshot, note)))


def entries_that_stay(snapshot: Snapshot, edits: list[Edit]) -> list[str]:
    """Says where the logs still have the todos or the lists that these edits have removed."""
    parts = set[str]().union(*(parts_of_todos(old) - parts_of_todos(new) for old, new in edits))
    parts |= {f"[[{old.title}]]" for old, new in edits if old and old.title and not new}
    return [
        f"What was ticked stays in {quoted(log.title)}: {plural(len(entries), 'line')}."
        for log in (snapshot.done_logs() if parts else [])
        if (entries := entries_with(log, parts))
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
