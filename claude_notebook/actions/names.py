"""Finds the one note that a title or an id names, or raises an error that helps to name it."""

import re

from ..advice import call
from ..errors import NotebookError
from ..storage import labels
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.note import Note, clean_id
from ..text.strings import check_text
from ..text.titles import clean_title, quoted_title, same_title, title_key
from .replies import excerpt


def named(tx: Transaction, title: str, id: str) -> Note:
    title = clean_title(title)
    if id.strip():
        note = _with_id(tx, id)
        if title and not same_title(title, note.title):
            raise NotebookError(
                f"The note [{note.id}] is not titled {quoted_title(title)}. Give only one of them."
            )
        return note
    if not title:
        raise NotebookError(
            f"Name the note by its title or its id. {call('search_notes')} finds both."
        )
    if found := with_title(tx.snapshot, title):
        return found
    hint = f"Try {call('search_notes')}, or {call('browse_notes', show='titles')}."
    if near := titles_containing(tx.snapshot, title, 3) or _resembling(tx.snapshot, title):
        hint = f"Near titles: {', '.join(map(quoted_title, near))}."
    elif mentions := tx.snapshot.mentioning(title, 3):
        listed = "\n".join(excerpt(note, 150) for note in mentions)
        hint = f"These mention it; name one by its id:\n{listed}"
    raise NotebookError(f"No note is titled {quoted_title(title)}. {hint}")


def with_title(snapshot: Snapshot, title: str) -> Note | None:
    found = snapshot.by_title(title)
    if len(found) > 1:
        listed = "\n".join(excerpt(note, 100) for note in found[:10])
        raise NotebookError(
            f"{len(found)} notes are titled {quoted_title(title)}. Name one by its id alone, and "
            f"give it another title with {call('edit_note')}:\n{listed}"
        )
    return found[0] if found else None


def _with_id(tx: Transaction, typed: str) -> Note:
    check_text("id", typed, 100)
    id = clean_id(typed)
    if note := tx.snapshot.by_id(id):
        return note
    if steps := tx.history.steps(id, tx.history.last_replaced(id) - 1):
        if present := tx.snapshot.by_id(steps[-1].new_id):
            raise NotebookError(
                "The note has changed since you read it, and has a new id. It now reads:\n"
                + excerpt(present, 4000)
            )
        raise NotebookError(
            f"That note was removed. {call('undo', change=steps[-1].change)} brings it back."
        )
    raise NotebookError(
        f"No note has the id {typed!r}. Get ids from "
        f"{call('read_notes')} or {call('search_notes')}."
    )


def titles_containing(snapshot: Snapshot, part: str, limit: int) -> list[str]:
    """Those that start with `part` come first."""
    key = title_key(part)
    found = sorted(snapshot.title_keys(key), key=lambda other: not other.startswith(key))
    positions = [at for other in found[:limit] for at in snapshot.positions(labels.TITLED, other)]
    return [note.title for note in snapshot.at(positions[:limit])]


def about_a_new_title(snapshot: Snapshot, title: str) -> list[str]:
    if not (other := look_alike(snapshot, title)):
        return []
    return [
        f"This is a new note, apart from {quoted_title(other)}. To add to that one, give its title."
    ]


def look_alike(snapshot: Snapshot, title: str) -> str:
    """A title that this one may be a slip for: one typo away, or with more or fewer last words."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    key, others = title_key(title), snapshot.title_keys()
    near = [
        other
        for other in others
        if other == key or other.startswith(f"{key} ") or key.startswith(f"{other} ")
    ]
    if len(key.encode()) >= 4:  # Between C and D, a letter is no typo; nor between Week 1 and 2.
        for other, _, _ in process.extract(key, others, scorer=OSA.distance, score_cutoff=1):
            if re.sub(r"\d", "", other) != re.sub(r"\d", "", key):
                near.append(other)
    return _title_for(snapshot, near[0]) if near else ""


def _resembling(snapshot: Snapshot, title: str) -> list[str]:
    from rapidfuzz import fuzz, process

    keys = snapshot.title_keys()
    alike = process.extract(title_key(title), keys, scorer=fuzz.ratio, score_cutoff=60, limit=3)
    return [_title_for(snapshot, key) for key, _, _ in alike]


def _title_for(snapshot: Snapshot, key: str) -> str:
    return snapshot.at(snapshot.positions(labels.TITLED, key)[:1])[0].title
