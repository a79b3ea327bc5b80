"""Moves todos and list items to another day or another note, or one note into another."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from ..edits.days import days_between, left_beside, next_time
from ..edits.moving import merged, on_another_day, outermost, with_children, with_items
from ..edits.replacement import without_items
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
from .choice import EVERY_ITEM, OPEN_TODO, Kind, by_note, choose, clean_items
from .done import takes_todos
from .names import about_a_new_title, list_named, with_title
from .replies import PAGE, as_many_as_fit, listed
from .saves import Draft, Outcome, about_todos, save, shown_edit, with_links_following
from .ticks import passed_over
from .todos import shown_line

SKIP = "next"


def _is_current(line: Line) -> bool:
    """A line that only names a day is a plan until then, and afterwards a record."""
    return line.is_listed or bool(next_time(line, date.today()))


_TO_ANOTHER_NOTE = Kind("todo, list item or plan", _is_current, has_only_todos=False)
_TO_ANOTHER_DAY = Kind(
    "open todo, list item or plan",
    lambda line: _is_current(line) and line.state != DONE,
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
        wanted, to = clean_items(items), clean_title(to)
        _check_arguments(wanted, title, day, to)
        within = list_named(tx, title, is_for_all=EVERY_ITEM in wanted)
        target = with_title(tx.snapshot, to) if to else None
        if within and target == within:
            raise NotebookError(f"They are in {quoted_title(to)} already. Give another note as to.")
        if within and EVERY_ITEM in wanted and not day.strip():
            what = f"Merged {quoted_title(within.title)} into {quoted_title(to)}"
            return Moved(save(tx, MOVE, *_merge(tx.snapshot, within, target, to)), what, [], True)

        kind = _kind_of_items(wanted, day)
        lines, left = choose(tx.snapshot, wanted, within, kind, are_words)
        if to:
            draft = _to_a_note(tx.snapshot, lines, day, to, target)
        else:
            draft = _to_a_day(lines, _new_day(day))
        outcome = save(tx, MOVE, *draft)
        if not outcome.change:
            left += [f"{quoted(found.line.words)} is there already." for found in lines]
            raise NotebookError("\n".join(["Nothing was changed.", *left]))
        return Moved(outcome, _what_was_done(len(lines), day, to), left)


def _check_arguments(items: list[str], title: str, day: str, to: str) -> None:
    check_text("day", day, 100)
    if not items:
        raise NotebookError('items is empty. Give the words of each item: ["tiles", "mirror"].')
    if EVERY_ITEM in items and not title.strip():
        raise NotebookError('Give the title of a note, to use "*".')
    if not (day.strip() or to):
        raise NotebookError("Say where they go: give day, or as to the title of another note.")
    if day.strip():
        _new_day(day)


def _new_day(typed: str) -> When | None:
    """None for a skip."""
    if typed.strip().lower() == SKIP:
        return None
    if not (when := read_when(typed)):
        raise NotebookError(
            f'day={typed!r} is not a day. Use 2026-01-05, 2026-01-05 15:30, tomorrow, or "{SKIP}" '
            f"to skip the next time of a repeat. Today is {date.today():%A %Y-%m-%d}."
        )
    return when


def _kind_of_items(items: list[str], day: str) -> Kind:
    if not day.strip():
        return _TO_ANOTHER_NOTE
    return OPEN_TODO if any(item.endswith(EVERY_ITEM) for item in items) else _TO_ANOTHER_DAY


def _what_was_done(count: int, day: str, to: str) -> str:
    if to:
        return f"Moved {plural(count, 'item')} to {quoted_title(to)}"
    if when := _new_day(day):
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
    snapshot: Snapshot, lines: list[Found], day: str, to: str, target: Note | None
) -> Draft:
    if not (lines := [found for found in lines if found.note != target]):
        return Draft([], [])
    texts: dict[Line, str] = {}  # of each item, with its children
    edits, remarks = [], list[str]()
    for note, own in by_note(lines).items():
        parsed, items = own[0].outline, outermost([found.line for found in own])
        for item in items:
            texts[item] = with_children(parsed, item)
            if day.strip():
                alone, when = outline(texts[item]), _new_day(day)
                texts[item] = on_another_day(alone, alone.lines[:1], when, date.today())
                remarks += _about_its_days(item, when)
        rest = without_items(parsed, items)
        edits.append(reword(note, rest) if rest.strip() else Edit(note, None))
    if not target:
        new = Note(this_minute(), titled(to, "\n".join(texts.values())), position=END)
        return Draft([Edit(None, new), *edits], remarks + about_a_new_title(snapshot, to))
    note, is_checklist = target, takes_todos(snapshot, target)
    for _, group in groupby(texts, lambda item: (item.parent, bool(item.box))):
        items = list(group)
        added = with_items(note, [texts[n] for n in items], items[0], this_minute(), is_checklist)
        note = note._replace(text=added.text)
        remarks += about_todos(added)
    return Draft([reword(target, note.text), *edits], remarks)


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
    if left:
        lines += ["Left as they were:", *as_many_as_fit(left, PAGE // 3, "item")]
    return "\n".join(lines)


def _new_lines(edits: list[Edit]) -> Iterator[str]:
    """Those that the move wrote, under the id and title of their note."""
    for edit in edits:
        note, changes = edit.note, changes_in(edit)
        written = {change.number for change in changes if change.new}
        if not (new := [line for line in outline(note.text).body if line.number in written]):
            name = quoted(note.title or note.text)
            yield f"Taken out of {name}." if edit.new else f"The note {name} had nothing else."
            continue
        title = f"# {shorten(note.title, MAX_TITLE)}\n" if note.title else ""
        yield listed(note, title + shown_line(new[0]))
        yield from (f"  {shown_line(line)}" for line in new[1:])
