"""Replacing, editing and deleting notes."""

import re
from collections.abc import Sequence

from ..advice import call
from ..edits.merge import merge
from ..edits.replacement import replace_once, without_items
from ..errors import NotebookError
from ..storage import labels
from ..storage.history import TICK, WRITE
from ..storage.notebooks import Notebook, retried
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.dates import this_minute
from ..text.note import END, MAX_NOTE, Edit, Note, reword
from ..text.outline import Line, outline
from ..text.strings import (
    check_length,
    check_text,
    line_at,
    plural,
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
from .done import with_entries_for_boxes
from .names import check_title_is_exact, named, named_exactly, with_title
from .outcomes import Draft, Outcome, create, save_with_removals
from .purge import how_to_erase
from .replies import (
    EXCERPT,
    excerpt,
    fitting_part,
    note_as_shown,
)

SPLIT_IT = "Shorten it, or split it."
_EDGE = 40  # characters, by which the start or the end of a text is known


@retried
def write(notebook: Notebook, title: str, content: str) -> Outcome:
    with notebook.transaction() as tx:
        content, title = clean_text(content), clean_title(title)
        if not title:
            raise NotebookError(
                f"The title is empty. Give one, or save the text with {call('add_note')}."
            )
        if not (note := with_title(tx.snapshot, title)):
            return create(tx, WRITE, Note(this_minute(), titled(title, content), position=END))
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


def clean_text(text: str) -> str:
    check_text("text", text, MAX_NOTE, SPLIT_IT)
    return re.sub(r"^ (?=\S.*$)", "", trim(unix_lines(text)))  # Before a lone line, it is a slip.
