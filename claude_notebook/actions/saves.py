"""Adding, replacing, editing and deleting notes."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..advice import call
from ..edits.additions import Addition, add_by_form, add_under
from ..edits.entries import with_entry
from ..edits.merge import merge
from ..edits.replacement import replace_once, without_items
from ..edits.summary import changes_in, differing
from ..errors import NotebookError
from ..storage import labels
from ..storage.history import ADD, TICK, WRITE
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.dates import as_a_moment, read_when, this_minute
from ..text.diff import unticked
from ..text.note import END, MAX_NOTE, Edit, Note, reword
from ..text.outline import ENTRY, Line, as_a_body, outline
from ..text.strings import (
    check_length,
    check_text,
    line_at,
    plural,
    quoted,
    shorten,
    trim,
    unix_lines,
)
from ..text.titles import (
    body_of,
    can_be_linked,
    clean_title,
    quoted_title,
    relink,
    title_key,
    title_of,
    titled,
)
from .done import entries_that_stay, takes_todos, with_entries_for_boxes
from .names import about_a_new_title, check_title_is_exact, named, named_exactly, with_title
from .purge import how_to_erase
from .readings import how_days_were_read
from .replies import (
    EXCERPT,
    PAGE,
    as_many_as_fit,
    excerpt,
    fitting_part,
    listed,
    note_as_shown,
)

SPLIT_IT = "Shorten it, or split it."
_EDGE = 40  # characters, by which the start or the end of a text is known


class Outcome(NamedTuple):
    change: int  # 0 if all was already as asked
    edits: list[Edit]  # the named note's comes first
    remarks: list[str]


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
        text, title, now = _clean_text(text), clean_title(title), this_minute()
        check_text("heading", under, 1000)
        if not text:
            raise NotebookError("The text is empty. Give the words to save.")
        when = past_date(date, "For a plan, leave it out and name the day in the text.")
        if not (when or title or as_is):
            when, text = _by_its_leading_date(text, now)
        text = titled(title, text) if title else _without_stray_indent(text)
        title, under = clean_title(title_of(text)), under.strip()
        if under and not (title and body_of(text)):
            raise NotebookError("under names a heading in a titled note. Give title and text too.")
        if not (note := with_title(tx.snapshot, title) if title else None):
            if under:
                empty = Note(now, line_at(text, 0))
                text = add_under(empty, body_of(text), under, as_is, takes_todos=False).text
            return _create(tx, ADD, when or now, text, is_back_dated=bool(when))

        if not (text := trim(body_of(text))):
            added = Addition(note.text)
        elif under:
            added = add_under(note, text, under, as_is, takes_todos(tx.snapshot, note))
        elif as_is:
            added = Addition(f"{note.text}\n{text}")
        elif date.strip():
            added = Addition(with_entry(note, text, when or now, is_newest=not when))
        else:
            added = add_by_form(note, text, now, takes_todos(tx.snapshot, note))
        remarks = about_todos(added)
        if (
            when
            and text
            and (under or as_is or as_a_body(text)[0].date[:10] not in ("", when[:10]))
        ):
            remarks.append("date was not used for this. To keep a day, name it in the text.")
        return save(tx, ADD, [reword(note, added.text)], remarks)


def about_todos(added: Addition) -> list[str]:
    said = {"Already open, so not added again": added.already_open}
    said["It was done, and is open again"] = added.reopened
    lines = [f"{how}: {t.with_place(quoted(t.words))}" for how in said for t in said[how]]
    return as_many_as_fit(lines, PAGE // 8, "todo")


@retried
def write(notebook: Notebook, title: str, content: str) -> Outcome:
    with notebook.transaction() as tx:
        content, title = _clean_text(content), clean_title(title)
        if not title:
            raise NotebookError(
                f"The title is empty. Give one, or save the text with {call('add_note')}."
            )
        if not (note := with_title(tx.snapshot, title)):
            return _create(tx, WRITE, this_minute(), titled(title, content))
        check_title_is_exact(note, title)
        text = titled(note.title, content)
        if _is_only_what_was_shown(text, note, notebook):
            raise NotebookError(
                f"Nothing was changed: the note has {len(note.text):,} characters, and this is "
                "only the start of it, as a cut reply showed it. Writing it would drop the rest. "
                f"Use {call('edit_note')} to change or remove a part."
            )
        notebook.shown_cut.pop(note.position, None)
        return _save_with_ticks(tx, WRITE, [reword(note, text)])


def _is_only_what_was_shown(text: str, note: Note, notebook: Notebook) -> bool:
    """Whether a text has some of what a reply showed of the note before a cut, but not its end."""
    _, cut = notebook.shown_cut.get(note.position, ("", 0))
    shown, unseen = body_of(note.text[:cut]).strip(), note.text[cut:].strip()
    if not (shown and unseen):
        return False
    ending = line_at(unseen, len(unseen) - 1)[-_EDGE:].strip()
    if text.count(ending) > shown.count(ending):
        return False
    has_an_edge = shown[:_EDGE] in text or shown[-_EDGE:] in text
    return has_an_edge or not _sentences(shown).isdisjoint(_sentences(body_of(text)))


def _sentences(text: str) -> set[str]:
    return {part.strip() for part in re.split(r"\n|(?<=[.!?。])", text)} - {""}


@retried
def edit(notebook: Notebook, old: str, new: str, title: str = "", id: str = "") -> Outcome:
    with notebook.transaction() as tx:
        check_text("old text", old, MAX_NOTE, SPLIT_IT)
        check_text("new text", new, MAX_NOTE, SPLIT_IT)
        if not old:
            raise NotebookError(
                f"old is empty. Give the text to replace; {call('add_note')} adds to a note."
            )
        note = named(tx, title, id)
        try:
            text = replace_once(note.text, unix_lines(old), unix_lines(new))
        except NotebookError as error:
            note_as_shown(notebook, note, 0, fitting_part(note.text, EXCERPT))
            raise NotebookError(f"{error} The note reads:\n{excerpt(note)}") from None
        return _save_with_ticks(tx, "edit", *_with_new_text(tx.snapshot, note, text))


@retried
def revise(notebook: Notebook, opened: Note, text: str, last_change: int) -> Outcome:
    """Save what an editor made of a note, keeping what has changed it since `last_change`."""
    with notebook.transaction() as tx:
        check_length("text", text, MAX_NOTE, SPLIT_IT)
        if not (note := tx.history.present(opened.id, last_change)):
            raise NotebookError("The note was removed while it was being edited.")
        merged = merge(opened.text, trim(unix_lines(text)), note.text)
        if merged is None:
            raise NotebookError("The same words were changed elsewhere while it was being edited.")
        return save_with_removals(tx, "edit", *_with_new_text(tx.snapshot, note, merged))


@retried
def delete(notebook: Notebook, title: str = "", id: str = "") -> Outcome:
    with notebook.transaction() as tx:
        note = named_exactly(tx, title, id)
        if not id.strip():
            check_title_is_exact(note, title)
        return save_with_removals(tx, "delete", [Edit(note, None)], [how_to_erase()])


def without_lines(note: Note, items: list[Line]) -> Edit:
    """And without what stands under them. An untitled note goes with its last line."""
    rest = without_items(outline(note.text), items)
    return reword(note, rest) if rest.strip() else Edit(note, None)


def _save_with_ticks(
    tx: Transaction, action: str, edits: list[Edit], remarks: Sequence[str] = ()
) -> Outcome:
    """A box that is ticked by changing its text is logged as any other tick is."""
    with_log = with_entries_for_boxes(tx.snapshot, edits)
    return save_with_removals(tx, action if with_log == edits else TICK, with_log, remarks)


def save_with_removals(
    tx: Transaction, action: str, edits: list[Edit], remarks: Sequence[str] = ()
) -> Outcome:
    """As `save`, and says what the log of what was done still has of the todos that went."""
    outcome = save(tx, action, edits, remarks)
    outcome.remarks.extend(entries_that_stay(tx.snapshot, edits))
    return outcome


def save(tx: Transaction, action: str, edits: list[Edit], remarks: Sequence[str] = ()) -> Outcome:
    """Commit the edits that change something."""
    for old, new in edits:
        # A note that was typed past the limit by hand can still be shortened.
        if new and len(new.text) > (len(old.text) if old else 0):
            check_length("note, so changed,", new.text, MAX_NOTE, "Start another note.")
    real = [(old, new) for old, new in edits if not (old and new and old.text == new.text)]
    if not real:
        tx.history.note_that_nothing_changed(tx.author)
        return Outcome(0, [Edit(edit.old, edit.old) for edit in edits], list(remarks))
    saved = tx.commit(action, list(map(Edit._make, real)))
    return Outcome(saved.change, saved.edits, list(remarks))


def _create(
    tx: Transaction, action: str, date: str, text: str, is_back_dated: bool = False
) -> Outcome:
    remarks = about_a_new_title(tx.snapshot, title_of(text)) if title_of(text) else []
    if not title_of(text) and any(line.date for line in as_a_body(text)[1:]):
        remarks.append(
            f"This is one note, of {date[:10]}. To have each dated part under its own day, save "
            "them one by one, or give a title."
        )
    place = tx.snapshot.place_for(as_a_moment(date)) if is_back_dated else END
    return save(tx, action, [Edit(None, Note(date, text, position=place))], remarks)


class Draft(NamedTuple):
    """Edits that are yet to be saved."""

    edits: list[Edit]
    remarks: list[str]


def _with_new_text(snapshot: Snapshot, note: Note, text: str) -> Draft:
    """If that gives the note another title, the links to it follow in the same change."""
    if not text.strip():
        raise NotebookError(
            f"That would leave the note empty. Use {call('delete_note')} to remove it."
        )
    title = title_of(text.strip())
    if not title or title == note.title:
        return Draft([reword(note, text)], [])
    others = snapshot.by_title(clean_title(title))
    if others and note not in others:
        merge_them = call("move_items", items=["*"], title=note.title, to=others[0].title)
        raise NotebookError(
            f"Another note is titled {quoted_title(others[0].title)}. Choose another title"
            + (f", or merge them: {merge_them}" if note.title else ".")
        )
    return with_links_following(snapshot, [reword(note, text)], note, title)


def with_links_following(snapshot: Snapshot, edits: list[Edit], note: Note, title: str) -> Draft:
    """The edits, and those that have each link to the note lead to this title."""
    if len(snapshot.by_title(note.title)) != 1:  # The links may mean another note of its title.
        return Draft(edits, [])
    if not can_be_linked(title):
        remark = "No link can lead to that title, so any links to the old one are as they were."
        return Draft(edits, [remark])

    def relinked(text: str) -> str:
        return relink(text, snapshot.links_to(note, text), title)

    edited = {edit.old for edit in edits}
    edits = [Edit(old, new and new._replace(text=relinked(new.text))) for old, new in edits]
    others = [
        reword(other, text)
        for other in snapshot.at(snapshot.positions(labels.LINK, title_key(note.title)))
        if other not in edited and (text := relinked(other.text)) != other.text
    ]
    remark = f"The links to it in {plural(len(others), 'note')} follow its new title."
    return Draft(edits + others, [remark] if others else [])


def _clean_text(text: str) -> str:
    check_text("text", text, MAX_NOTE, SPLIT_IT)
    return re.sub(r"^ (?=\S.*$)", "", trim(unix_lines(text)))  # Before a lone line, it is a slip.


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


WHOLE = 500  # the longest reworded note that is shown whole
MOST_DIFFERING = 12  # that differ, in one note


def save_reply(outcome: Outcome, created: str, changed: str = "") -> str:
    """`created` or `changed` is the word for what was done."""
    edit = outcome.edits[0]
    if not outcome.change:
        return "\n".join(
            ["Nothing changed. The note reads:", excerpt(edit.note, WHOLE), *outcome.remarks]
        )
    lines = [
        f"{changed if edit.old and edit.new else created} (change {outcome.change}):",
        shown_edit(edit),
    ]
    if edit.new:
        numbers = [change.number for change in changes_in(edit) if change.new]
        parsed = outline(edit.new.text).lines
        written = [parsed[number] for number in numbers]
        lines += how_days_were_read(written) + _about_typed_line_ends(written)
        lines += _what_went(edit, shown=lines[1])
    return "\n".join(lines + outcome.remarks)


def _what_went(edit: Edit, shown: str) -> list[str]:
    """The lines that a rewording took out, but for those `shown`. Another chat may have put them
    there. A box that was turned takes out nothing.
    """
    changes = [change for change in changes_in(edit) if change.old]
    gone = Counter(unticked(change.old or "") for change in changes)
    gone.subtract(unticked(change.new or "") for change in changes_in(edit))
    lines = differing([change for change in changes if gone[unticked(change.old or "")] > 0])
    lines = [
        f"  {line[2:]}" for line in lines if line[0] == "-" and f"{line}\n" not in f"{shown}\n"
    ]
    return ["Taken out:", *as_many_as_fit(lines, PAGE // 4, "line")] if lines else []


def _about_typed_line_ends(written: list[Line]) -> list[str]:
    """A model may send the two characters for a line end. In a path, they are meant."""
    if any("\\n" in line.text and not line.is_code for line in written):
        return ["A backslash and n were kept as text, so what follows them is on the same line."]
    return []


def shown_edit(edit: Edit, most: int = 1500) -> str:
    """A short note whole; of a long one that was reworded, the lines that differ."""
    note = edit.note
    if not edit.new:
        return listed(note, shorten(note.text, most))
    if not edit.old or len(note.text) <= WHOLE:
        return excerpt(note, most)
    lines = differing(changes_in(edit)[: MOST_DIFFERING + 1])
    if len(lines) > MOST_DIFFERING:
        lines[MOST_DIFFERING:] = ["… and more"]
    first_line = shorten(line_at(note.text, 0), 100)
    return listed(note, "\n".join([first_line, "(the lines that differ)", *lines]))
