"""Saves a text as a new note, or adds it to a titled one."""

import re
import time

from ..edits.additions import Addition, add_by_form, add_under, are_todos
from ..edits.entries import with_entry
from ..errors import NotebookError
from ..storage.history import ADD
from ..storage.notebooks import Notebook, retried
from ..storage.transaction import Transaction
from ..text.dates import as_a_moment, read_when, this_minute
from ..text.note import END, Edit, Note, reword
from ..text.outline import ENTRY, as_a_body
from ..text.strings import (
    check_text,
    line_at,
    quoted,
    trim,
)
from ..text.titles import (
    body_of,
    clean_title,
    title_of,
    titled,
)
from .done import takes_todos
from .names import with_title
from .outcomes import Outcome, create, save
from .replies import (
    PAGE,
    as_many_as_fit,
)
from .saves import clean_text


@retried
def add(
    notebook: Notebook,
    text: str,
    title: str = "",
    date: str = "",
    under: str = "",
    as_is: bool = False,
) -> Outcome:
    with notebook.transaction() as tx:
        text, title, now = clean_text(text), clean_title(title), this_minute()
        check_text("heading", under, 1000)
        if not text:
            raise NotebookError("The text is empty. Give the words to save.")
        when = past_date(date, "For a plan, leave it out and name the day in the text.")
        if not (when or title or as_is):
            when, text = _by_its_leading_date(text, now)
        text = titled(title, text) if title else _without_stray_indent(text)
        title, under = clean_title(title_of(text)), under.strip()
        if under and date.strip() and not are_todos(body_of(text)):
            as_is = True  # What has a date is a remark, and gains no box.
        if under and not (title and body_of(text)):
            raise NotebookError("under names a heading in a titled note. Give title and text too.")
        if not (note := with_title(tx.snapshot, title) if title else None):
            return _as_a_new_note(tx, text, when, under, as_is)

        if not (text := trim(body_of(text))):
            return save(tx, ADD, [Edit(note, note)])
        if under:
            added = add_under(note, text, under, as_is, takes_todos(tx.snapshot, note))
        elif as_is:
            added = Addition(f"{note.text}\n{text}")
        elif date.strip():
            added = Addition(with_entry(note, text, when or now, is_newest=not when))
        else:
            added = add_by_form(note, text, now, takes_todos(tx.snapshot, note))
        remarks = about_todos(added)
        if when and (under or as_is or _starts_with_another_day(text, when)):
            remarks.append("date was not used for this. To keep a day, name it in the text.")
        return save(tx, ADD, [reword(note, added.text)], remarks)


def _as_a_new_note(tx: Transaction, text: str, when: str, under: str, as_is: bool) -> Outcome:
    """With `when`, it goes among the notes of that time."""
    date = when or this_minute()
    if under:
        only_a_title = Note(date, line_at(text, 0))
        text = add_under(only_a_title, body_of(text), under, as_is, takes_todos=False).text
    position = tx.snapshot.place_for(as_a_moment(when)) if when else END
    outcome = create(tx, ADD, Note(date, text, position=position))
    if "\n" in text and not title_of(text) and any(line.date for line in as_a_body(text)[1:]):
        outcome.remarks.append(
            f"This is one note, of {date[:10]}. To have each dated part under its own day, save "
            "them one by one, or give a title."
        )
    return outcome


def _starts_with_another_day(text: str, when: str) -> bool:
    return as_a_body(text)[0].date[:10] not in ("", when[:10])


def about_todos(added: Addition) -> list[str]:
    said = {"Already open, so not added again": added.already_open}
    said["It was done, and is open again"] = added.reopened
    lines = [f"{how}: {t.with_place(quoted(t.words))}" for how in said for t in said[how]]
    return as_many_as_fit(lines, PAGE // 8, "todo")


def _without_stray_indent(text: str) -> str:
    """A note of one line has nothing to line up with."""
    return text if "\n" in text else text.lstrip()


def past_date(typed: str, if_ahead: str) -> str:
    """When something happened, as a day or a day and time; "" if that is now."""
    check_text("date", typed, 100)
    now = this_minute()
    if typed.strip().lower() in ("", "now"):
        return ""
    if not (moment := read_when(typed)):
        raise NotebookError(
            f"date={typed!r} is not a date. Use 2026-01-05, 2026-01-05 18:00 or yesterday. "
            f"Today is {time.strftime('%A %Y-%m-%d')}."
        )
    when = f"{moment.day} {moment.time}".strip()
    if when > now:
        raise NotebookError(
            f"date={typed!r} is in the future; it is now {now}. date is when something happened. "
            + if_ahead
        )
    return "" if when == now[:10] else when


def _by_its_leading_date(text: str, now: str) -> tuple[str, str]:
    """The past date that starts a text, and the text to save under it.

    The date leaves the text only if the note's own date says just the same.
    """
    first = as_a_body(line_at(text, 0))[0]
    is_a_plan = any(plan.dates[0].start < len(first.stamp) for plan in first.plans)
    is_past = first.date <= now and first.date != now[:10]  # Today's day may be that of a plan.
    if not first.date or not is_past or first.rank != ENTRY or is_a_plan:
        return "", text
    if re.match(rf"{first.date}\s", text) and first.stamp.strip() == first.date:
        text = trim(text[len(first.stamp) :]) or text
    return first.date, text
