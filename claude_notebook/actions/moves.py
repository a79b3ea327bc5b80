"""Moves todos and list items to another day or another note, or one note into another."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from ..advice import call
from ..edits.days import days_between, left_beside
from ..edits.moving import merged, on_another_day, outermost, with_a_note, with_children, with_items
from ..edits.summary import changes_in
from ..errors import NotebookError
from ..storage.history import MOVE
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found, Snapshot
from ..text.dates import When, read_when, this_minute, with_weekday
from ..text.note import END, Edit, Note, reword
from ..text.outline import DONE, Line, outline
from ..text.strings import check_text, plural, quoted, shorten
from ..text.titles import MAX_TITLE, body_of, clean_title, quoted_title, titled
from .adds import about_todos
from .choice import ANY_ITEM, EVERY_ITEM, OPEN_TODO, Kind, by_note, choose, is_current, wanted_in
from .done import takes_todos
from .names import about_a_new_title, name_of, with_title
from .outcomes import Draft, Outcome, save, shown_edit, what_is_left
from .replies import PAGE, as_many_as_fit, left_as_they_were, listed
from .saves import with_links_following, without_lines
from .ticks import passed_over
from .todos import shown_line

SKIP = "next"


_TO_ANOTHER_DAY = Kind(
    "open todo, list item or plan",
    lambda line: is_current(line) and line.state != DONE,
    has_only_todos=False,
)


class Moved(NamedTuple):
    outcome: Outcome  # The note that they went to comes first.
    what: str  # such as `Moved 2 items to "Books"`
    left: list[str]  # why any item was not moved
    is_a_merge: bool = False


@retried
def move(
    notebook: Notebook, items: list[str], title: str, day: str, to: str, are_words: bool = False
) -> Moved:
    """Move, as one change, each line that an item names beyond doubt."""
    with notebook.transaction() as tx:
        check_text("day", day, 100)
        (wanted, within), day, to = wanted_in(tx, items, title), day.strip(), clean_title(to)
        if not (day or to):
            raise NotebookError("Say where they go: give day, or as to the title of another note.")
        when = _new_day(day) if day else None
        target = with_title(tx.snapshot, to) if to else None
        if not target and ">" in to and with_title(tx.snapshot, to.partition(">")[0].strip()):
            raise NotebookError(
                f"to is a note's title, with no heading. Give {call('add_note')} the items and "
                f"under, then {call('remove_items')} the old ones."
            )
        if within and target == within:
            raise NotebookError(f"They are in {quoted_title(to)} already. Give another note as to.")
        if within and EVERY_ITEM in wanted and not day:
            what = f"Merged {quoted_title(within.title)} into {quoted_title(to)}"
            return Moved(save(tx, MOVE, *_merge(tx.snapshot, within, target, to)), what, [], True)

        lines, notes, left = choose(tx, wanted, within, _kind_of_items(wanted, day), are_words)
        if to:
            left += [f"[{note.id}] is that note itself." for note in notes if note == target]
            left += [f"{quoted(f.line.words)} is there already." for f in lines if f.note == target]
            lines, notes = [f for f in lines if f.note != target], [n for n in notes if n != target]
            draft = _to_a_note(tx.snapshot, lines, notes, day, to, target)
        else:
            draft = _to_a_day(lines, when)
        outcome = save(tx, MOVE, *draft)
        if not outcome.change:
            left += [f"{quoted(found.line.words)} is there already." for found in lines]
            raise NotebookError("\n".join(["Nothing was changed.", *left]))
        return Moved(outcome, _what_was_done(len(lines) + len(notes), when, to), left)


def _new_day(typed: str) -> When | None:
    """None for a skip."""
    if typed.lower() == SKIP:
        return None
    if not (when := read_when(typed)):
        raise NotebookError(
            f'day={typed!r} is not a day. Use 2026-01-05, 2026-01-05 15:30, tomorrow, or "{SKIP}" '
            f"to skip the next time of a repeat. Today is {date.today():%A %Y-%m-%d}."
        )
    return when


def _kind_of_items(items: list[str], day: str) -> Kind:
    if not day:
        return ANY_ITEM
    return OPEN_TODO if any(item.endswith(EVERY_ITEM) for item in items) else _TO_ANOTHER_DAY


def _what_was_done(count: int, when: When | None, to: str) -> str:
    if to:
        return f"Moved {plural(count, 'item')} to {quoted_title(to)}"
    if when:
        return f"Moved {plural(count, 'item')} to {with_weekday(str(when.day))} {when.time}".strip()
    return f"Skipped the next time of {plural(count, 'repeat')}"


def _to_a_day(lines: list[Found], when: When | None) -> Draft:
    today, edits = date.today(), []
    for note, own in by_note(lines).items():
        text = on_another_day(own[0].outline, [found.line for found in own], when, today)
        edits.append(reword(note, text))
    return Draft(edits, [said for found in lines for said in _about_its_days(found.line, when)])


def _about_its_days(line: Line, when: When | None) -> Iterator[str]:
    if line.due and (days := days_between(line.due, date.today())):
        yield f"{quoted(line.bare_words)} was behind{passed_over(days)}."
    if when and (left := left_beside(line, when)):
        yield f"It still says {', '.join(map(quoted, left))}. If that is now wrong, edit it."


def _to_a_note(
    snapshot: Snapshot,
    lines: list[Found],
    notes: list[Note],
    day: str,
    to: str,
    target: Note | None,
) -> Draft:
    """The lines become items of the target, and the notes its entries."""
    if not (lines or notes):
        return Draft([], [])
    texts: dict[Line, str] = {}  # of each item, with its children
    edits, remarks, now = [Edit(note, None) for note in notes], list[str](), this_minute()
    for note, own in by_note(lines).items():
        items = outermost([found.line for found in own])
        edits.append(without_lines(note, items))
        texts |= {item: with_children(own[0].outline, item) for item in items}
    if day:
        when = _new_day(day)
        texts = {item: _on_its_new_day(text, when) for item, text in texts.items()}
        remarks += [said for item in texts for said in _about_its_days(item, when)]

    if target:
        grown, about_doubles = _with_moved_items(snapshot, target, texts)
        remarks += about_doubles
    else:
        grown = Note(now, titled(to, "\n".join(texts.values())), position=END)
        remarks += about_a_new_title(snapshot, to)
    for note in sorted(notes, key=lambda note: note.date):
        grown = grown._replace(text=with_a_note(grown, note, now))

    edits.insert(0, reword(target, grown.text) if target else Edit(None, grown))
    for note in (note for note in notes if note.title):
        edits, about_links = with_links_following(snapshot, edits, note, grown.title)
        remarks += about_links
    return Draft(edits, remarks)


def _on_its_new_day(item: str, when: When | None) -> str:
    alone = outline(item)
    return on_another_day(alone, alone.lines[:1], when, date.today())


def _with_moved_items(
    snapshot: Snapshot, target: Note, texts: dict[Line, str]
) -> tuple[Note, list[str]]:
    """And remarks. Neighbours of one kind, from one place, land together."""
    is_checklist, remarks = takes_todos(snapshot, target), []
    for _, neighbours in groupby(texts, lambda item: (item.parent, bool(item.box))):
        items = list(neighbours)
        added = with_items(target, [texts[n] for n in items], items[0], this_minute(), is_checklist)
        target = target._replace(text=added.text)
        remarks += about_todos(added)
    return target, remarks


def _merge(snapshot: Snapshot, source: Note, target: Note | None, to: str) -> Draft:
    """Into a note that is not there yet, that is only a new title."""
    if not target:
        edits = [reword(source, f"# {to}\n{body_of(source.text)}")]
        return with_links_following(snapshot, edits, source, to)
    both = merged(source, target)
    edits = [reword(target, both.text), Edit(source, None)]
    edits, remarks = with_links_following(snapshot, edits, source, target.title)
    return Draft(edits, about_todos(both) + remarks)


# The reply


def move_reply(result: Moved) -> str:
    outcome, what, left, is_a_merge = result
    lines = [f"{what} (change {outcome.change}):"]
    if is_a_merge:
        lines.append(shown_edit(outcome.edits[0]))
    else:
        lines += as_many_as_fit(list(_new_lines(outcome.edits)), PAGE // 2, "line")
    lines += as_many_as_fit(outcome.remarks, PAGE // 8, "remark")
    return "\n".join(lines + left_as_they_were(left))


def _new_lines(edits: list[Edit]) -> Iterator[str]:
    """Those that the move wrote, under the id and title of their note; then where they were."""
    for edit in filter(lambda edit: edit.new, edits):
        note = edit.note
        written = {change.number for change in changes_in(edit) if change.new}
        if not (new := [line for line in outline(note.text).body if line.number in written]):
            yield f"Taken out of {name_of(note)}." if note.title else what_is_left(note)
            continue
        title = f"# {shorten(note.title, MAX_TITLE)}\n" if note.title else ""
        yield listed(note, title + shown_line(new[0]))
        yield from (f"  {shown_line(line)}" for line in new[1:])
    if gone := [name_of(old) for old, new in edits if old and not new]:
        yield f"These notes had nothing else, and are gone: {', '.join(gone)}."
