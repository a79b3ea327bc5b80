"""Ticks or reopens todos that are named by their words, and clears the done ones."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from ..edits.boxes import Clearing, clearing, ticked
from ..edits.days import days_between
from ..edits.done_log import is_done_log, subject_of
from ..errors import NotebookError
from ..storage.history import TICK
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Found
from ..storage.transaction import Transaction
from ..text.dates import with_weekday
from ..text.note import Note, reword
from ..text.outline import DONE, OPEN, Line, outline
from ..text.strings import check_text, plural, quoted, shorten
from ..text.titles import MAX_TITLE
from .choice import (
    DONE_TODO,
    EVERY_ITEM,
    MAX_ITEM,
    OPEN_TODO,
    by_note,
    choose,
    clean_items,
    named_lines,
)
from .done import has_entry, with_log
from .names import list_named
from .replies import PAGE, as_many_as_fit, listed
from .saves import Outcome, past_date, save
from .todos import shown_line


class Tick(NamedTuple):
    """What a call does to each todo that it names."""

    done: bool = True  # False reopens it.
    day: str = ""  # on which it was done, if not today
    remark: str = ""

    @property
    def on(self) -> date:
        return date.fromisoformat(self.day) if self.day else date.today()

    @classmethod
    def of(cls, done: bool, typed_date: str, remark: str) -> "Tick":
        check_text("remark", remark, MAX_ITEM)
        if remark.strip() and not done:
            raise NotebookError("A remark is kept with a tick, so reopening takes none.")
        day = past_date(typed_date, "To give a todo a later day, move it.")[:10]
        return cls(done, day, " ".join(remark.split()))


TODAY = Tick()


class Ticked(NamedTuple):
    outcome: Outcome  # Its remarks name what was left.
    how: Tick
    todos: list[tuple[Found, Line]]  # each as it was, and as the tick left it
    cleared: Clearing


@retried
def tick(
    notebook: Notebook,
    items: list[str],
    title: str = "",
    how: Tick = TODAY,
    clear: bool = False,
    are_words: bool = False,
) -> Ticked:
    """Tick or reopen, as one change, each todo that an item names beyond doubt."""
    with notebook.transaction() as tx:
        wanted = clean_items(items)
        within = list_named(tx, title, is_for_all=clear or EVERY_ITEM in wanted)
        if not within and (clear or EVERY_ITEM in wanted):
            raise NotebookError('Give the title of a list, to use "*" or to clear it.')
        if not wanted and (how.remark or how.day or not clear):
            raise NotebookError('items is empty. Give the words of each todo: ["milk", "eggs"].')
        kind = OPEN_TODO if how.done else DONE_TODO
        todos, left = choose(tx.snapshot, wanted, within, kind, are_words)
        result = tick_found(tx, todos, how, within if clear else None)
        left += [
            f"{quoted(todo.words)} is done, but stays, as a todo under it is open."
            for todo in result.cleared.kept
        ]
        if not result.outcome.change:
            left += [f"It is due on its next day already: {named_lines([f])}" for f in todos]
            if clear and not result.cleared.kept:
                left.append("No todo there is done, so none was cleared.")
            raise NotebookError("\n".join(["Nothing was changed.", *left]))
        return result._replace(outcome=result.outcome._replace(remarks=left))


def tick_found(tx: Transaction, todos: list[Found], how: Tick, clear: Note | None) -> Ticked:
    """Tick or reopen these todos, log that, and remove the done ones from the note to `clear`."""
    edits, pairs, cleared = [], [], Clearing([], [])
    notes: dict[Note, list[Found]] = {clear: []} if clear else {}
    for note, own in (notes | by_note(todos)).items():
        after = outline(ticked(outline(note.text), [found.line for found in own], how.done, how.on))
        pairs += [(found, after.lines[found.line.number]) for found in own]
        if note == clear:
            cleared = clearing(after)
        removed = set(cleared.removed)
        edits.append(reword(note, "\n".join(n.text for n in after.lines if n not in removed)))

    day = str(how.on)
    if how.done:
        edits = with_log(tx.snapshot, edits, _done_now(tx, pairs, day), [], day, how.remark)
    else:
        edits = with_log(tx.snapshot, edits, [], _reopened(todos), day)
    return Ticked(save(tx, TICK, edits), how, pairs, cleared)


def _done_now(tx: Transaction, todos: list[tuple[Found, Line]], day: str) -> list[str]:
    """Their subjects. A repeat that counts from its tick stays put if ticked again that day."""
    subjects = []
    for (note, _, was), now in todos:
        subject = subject_of(was, note.title)
        if was.text != now.text or not has_entry(tx.snapshot, subject, day):
            subjects.append(subject)
    return subjects


def _reopened(todos: list[Found]) -> list[str]:
    """Their subjects, and those of the done todos under them, which reopen too."""
    lines = {line: note for note, parsed, todo in todos for line in [todo, *parsed.under(todo)]}
    return [subject_of(line, note.title) for line, note in lines.items() if line.state == DONE]


# The reply


def ticks_reply(result: Ticked) -> str:
    """What was left has the first claim on the reply's room."""
    outcome, how, todos, cleared = result
    removed = [f"  {shown_line(line)}" for line in cleared.removed if line.text.strip()]
    did = []
    if todos:
        did.append(f"{'ticked' if how.done else 'reopened'} {plural(len(todos), 'todo')}")
    if removed:
        did.append(f"cleared {plural(len(removed), 'line')}")
    lines = [f"{' and '.join(did).capitalize()} (change {outcome.change}):"]
    lines += as_many_as_fit(list(_ticked_lines(result)), PAGE // 2, "todo")
    lines += _about_the_log(result)
    if removed:
        lines += ["Cleared:", *as_many_as_fit(removed, PAGE // 8, "line")]
    if outcome.remarks:
        lines += ["Left as they were:", *as_many_as_fit(outcome.remarks, PAGE // 3, "item")]
    return "\n".join(lines)


def _ticked_lines(result: Ticked) -> Iterator[str]:
    """One for each todo. The first of a note's has the note's id and title above it."""
    saved = {old.id: new for old, new in result.outcome.edits if old and new}
    previous = None
    for (note, parsed, was), now in result.todos:
        shown = shown_line(now) + (_about_its_days(was, now, result.how) if result.how.done else "")
        children = sum(line.state == DONE for line in parsed.under(was))
        if children and now.state == OPEN:
            shown += f"  (and {plural(children, 'todo')} under it reopened)"
        if note is previous:
            yield f"  {shown}"
        else:
            title = f"# {shorten(note.title, MAX_TITLE)}\n" if note.title else ""
            yield listed(saved.get(note.id, note), title + shown)
        previous = note


def _about_its_days(was: Line, now: Line, how: Tick) -> str:
    if not (was.due and was.due.repeat and now.due):
        return ""
    if now.state == DONE:
        return "  (that was its last time)"
    said = f"it repeats: next on {with_weekday(now.due.first)}"
    return f"  ({said}{passed_over(days_between(was.due, how.on))})"


def passed_over(days: list[str]) -> str:
    if len(days) > 6:
        days = [days[0], f"{len(days) - 2} more", days[-1]]
    return f"; passed over: {', '.join(days)}" if days else ""


def _about_the_log(result: Ticked) -> list[str]:
    logs = [edit.note for edit in result.outcome.edits if is_done_log(edit.note)]
    if not (logs and result.todos):
        return []
    log, day = quoted(logs[-1].title), with_weekday(str(result.how.on))
    return [f"Logged in {log} on {day}." if result.how.done else f"Taken out of {log} for {day}."]
