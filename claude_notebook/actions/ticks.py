"""Ticks or reopens todos that are named by their words, and clears the done ones."""

from collections.abc import Container, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from ..edits.boxes import Clearing, clearing, ticked
from ..edits.days import days_between
from ..edits.done_log import subject_of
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
from .adds import past_date
from .choice import (
    DONE_TODO,
    MAX_ITEM,
    NO_ITEMS,
    OPEN_TODO,
    by_note,
    choose,
    wanted_in,
)
from .done import Done, entries_that_stay, is_log_of, is_logged, with_entries, without_entries
from .outcomes import Outcome, save
from .replies import PAGE, as_many_as_fit, left_as_they_were, listed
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
    outcome: Outcome  # Its remarks are about the log of what was done.
    how: Tick
    todos: list[tuple[Found, Line]]  # each as it was, and as the tick left it
    cleared: Clearing
    left: Sequence[str] = ()  # why any item was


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
        wanted, within = wanted_in(tx, items, title, clear)
        if not wanted and (how.remark or how.day):
            raise NotebookError(NO_ITEMS)
        kind = OPEN_TODO if how.done else DONE_TODO
        todos, _, left = choose(tx, wanted, within, kind, are_words)
        result = tick_found(tx, todos, how, within if clear else None)
        left += [
            f"{quoted(todo.words)} is done, but stays, as a todo under it is open."
            for todo in result.cleared.kept
        ]
        if not result.outcome.change:
            if clear and not result.cleared.kept:
                left.append("No todo there is done, so none was cleared.")
            raise NotebookError("\n".join(["Nothing was changed.", *left]))
        return result._replace(left=left)


def tick_found(
    tx: Transaction, todos: list[Found], how: Tick, clear: Note | None, hidden: Container[int] = ()
) -> Ticked:
    """Tick or reopen these todos, and log that. Then remove the done ones from the note to `clear`,
    but not its `hidden` lines.
    """
    edits, pairs, cleared, day = [], [], Clearing([], []), str(how.on)
    notes: dict[Note, list[Found]] = {clear: []} if clear else {}
    for note, own in (notes | by_note(todos)).items():
        turning = [found.line for found in own if not (how.done and stands(tx, found, day))]
        after = outline(ticked(outline(note.text), turning, how.done, how.on))
        pairs += [(found, after.lines[found.line.number]) for found in own]
        if note == clear:
            cleared = clearing(after, [line for line in after.body if line.number in hidden])
        removed = set(cleared.removed)
        edits.append(reword(note, "\n".join(n.text for n in after.lines if n not in removed)))

    done, remarks = [], list[str]()
    if how.done:
        done = [Done(subject_of(line, note.title), day, how.remark) for note, _, line in todos]
    else:
        edits, remarks = without_entries(tx.snapshot, edits, _reopened(todos), day)
    by_hand = []
    if clear:  # What was done without an entry gets one now, or it would go with its line.
        by_hand = tx.history.ticks_of(clear, cleared.removed)
        done += [Done(subject_of(todo, clear.title), tick.day) for todo, tick in by_hand]
        done += _marked_as_done(tx, clear, cleared.removed, done)
    outcome = save(tx, TICK, with_entries(tx.snapshot, edits, done), remarks)
    for _, tick in by_hand:
        tx.history.record_as_logged(tick, outcome.change)
    if cleared.removed:
        outcome.remarks.extend(entries_that_stay(tx.snapshot, edits[:1]))
    return Ticked(outcome, how, pairs, cleared)


def stands(tx: Transaction, todo: Found, day: str) -> bool:
    """Whether it repeats, and a tick of this day or a later one has moved it past the day."""
    note, _, line = todo
    is_ahead = bool(line.due and line.due.repeat and line.due.first > day)
    return is_ahead and is_logged(tx.snapshot, subject_of(line, note.title), day)


def _marked_as_done(
    tx: Transaction, note: Note, lines: list[Line], known: list[Done]
) -> list[Done]:
    """The entries that todos such as `- [x] post parcel ✅ 2027-01-02` still lack."""
    subjects, lacking = {each.subject for each in known}, []
    for todo in (line for line in lines if line.state == DONE and line.done_on):
        subject = subject_of(todo, note.title)
        if subject not in subjects and not is_logged(tx.snapshot, subject, todo.done_on):
            lacking.append(Done(subject, todo.done_on))
    return lacking


def _reopened(todos: list[Found]) -> list[str]:
    """Their subjects, and those of the done todos under them, which reopen too."""
    lines = {line: note for note, parsed, todo in todos for line in [todo, *parsed.under(todo)]}
    return [subject_of(line, note.title) for line, note in lines.items() if line.state == DONE]


# The reply


def ticks_reply(result: Ticked) -> str:
    """What was left has the first claim on the reply's room."""
    outcome, how, todos, cleared, left = result
    removed = [f"  {shown_line(line)}" for line in cleared.removed if line.text.strip()]
    did = []
    if todos:
        did.append(f"{'ticked' if how.done else 'reopened'} {plural(len(todos), 'todo')}")
    if removed:
        did.append(f"cleared {plural(len(removed), 'line')}")
    lines = [f"{' and '.join(did).capitalize()} (change {outcome.change}):"]
    lines += as_many_as_fit(list(_ticked_lines(result)), PAGE // 2, "todo")
    if how.done and todos:
        logs = [edit.note for edit in outcome.edits if is_log_of(edit.note, str(how.on.year))]
        lines.append(f"Logged in {quoted(logs[-1].title)} on {with_weekday(str(how.on))}.")
    if removed:
        lines += ["Cleared:", *as_many_as_fit(removed, PAGE // 8, "line")]
    lines += as_many_as_fit(outcome.remarks, PAGE // 8, "remark")
    return "\n".join(lines + left_as_they_were(left))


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
    if now.due.first == was.due.first:
        return f"  (its next time stands: {with_weekday(now.due.first)})"
    said = f"it repeats: next on {with_weekday(now.due.first)}"
    return f"  ({said}{passed_over(days_between(was.due, how.on))})"


def passed_over(days: list[str]) -> str:
    if len(days) > 6:
        days = [days[0], f"{len(days) - 2} more", days[-1]]
    return f"; passed over: {', '.join(days)}" if days else ""
