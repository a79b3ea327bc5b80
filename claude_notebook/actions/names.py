"""Finds the one note that a title or an id names, or raises an error that helps to name it."""

import re
from collections import Counter

from ..advice import call
from ..errors import NotebookError
from ..storage import labels
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.matching import has_words, words_in
from ..text.note import Note, clean_id
from ..text.strings import check_text, fold, quoted
from ..text.titles import clean_title, quoted_title, same_title, title_key
from .replies import excerpt

MOST_NEAR = 3  # titles, in a reply
MOST_WITH_A_WORD = 20  # titles that are read, to say which have the words asked for


def named(tx: Transaction, title: str, id: str) -> Note:
    """An old id leads to what its note has become, and some words to the one title with them."""
    title = clean_title(title)
    if id.strip():
        note = _with_id(tx, id)
        if title and not (same_title(title, note.title) or _has_words(note.title, title)):
            raise NotebookError(
                f"The note [{note.id}] is not titled {quoted_title(title)}. Give only one of them."
            )
        return note
    if not title:
        raise NotebookError(
            f"Name the note by its title or its id. {call('search_notes')} finds both."
        )
    if titled := with_title(tx.snapshot, title):
        return titled
    having = called(tx.snapshot, title)
    if len(having) != 1:
        raise _no_such_title(tx.snapshot, title)
    return having[0]


def named_exactly(tx: Transaction, title: str, id: str) -> Note:
    """For what removes or changes all of a note: its whole title, or the id that it has now."""
    note = named(tx, title, id)
    if id.strip() and note.id != clean_id(id):
        raise NotebookError(
            "The note has changed since you read it, and has a new id. It now reads:\n"
            + excerpt(note, 4000)
        )
    if not id.strip() and not same_title(clean_title(title), note.title):
        raise _no_such_title(tx.snapshot, clean_title(title))
    return note


def check_title_is_exact(note: Note, title: str) -> None:
    """Before all its text goes, since `Bà` may be someone other than `Ba`."""
    if fold(clean_title(title)) != fold(note.title):
        raise NotebookError(
            f"Nothing was changed: the note is titled {quoted_title(note.title)}. If you mean that "
            "one, give its title exactly. Another note needs a title with other words."
        )


def name_of(note: Note) -> str:
    """In a reply: what a further call can name it by."""
    return quoted(note.title) if note.title else f"[{note.id}] of {note.date[:10] or 'no date'}"


def with_title(snapshot: Snapshot, title: str) -> Note | None:
    found = snapshot.by_title(title)
    if len(found) > 1:
        listed = "\n".join(excerpt(note, 100) for note in found[:10])
        raise NotebookError(
            f"{len(found)} notes are titled {quoted_title(title)}. Name one by its id alone, and "
            f"give it another title with {call('edit_note')}:\n{listed}"
        )
    return found[0] if found else None


def called(snapshot: Snapshot, title: str) -> list[Note]:
    """The notes with this title or, if there are none, some whose titles have all its words."""
    if found := snapshot.by_title(title):
        return found
    longest = max(words_in(title_key(title)), key=len)
    keys = [key for key in snapshot.title_keys(longest) if _has_words(key, title)]
    notes = _with_keys(snapshot, keys[:MOST_WITH_A_WORD])
    # `🏠 Jobs` has the key of `💼 Jobs`, but is no part of it.
    return [note for note in notes if title_key(note.title) != title_key(title)]


def _has_words(title: str, words: str) -> bool:
    return has_words(title_key(title), title_key(words))


def _with_id(tx: Transaction, typed: str) -> Note:
    check_text("id", typed, 100)
    found = tx.history.follow(clean_id(typed))
    if isinstance(found, Note):
        return found
    if found:
        raise NotebookError(
            f"That note was removed. {call('undo', change=found)} brings it back, and reverts "
            f"that change, which {tx.history.get(found).summary}."
        )
    raise NotebookError(
        f"No note has the id {typed!r}. Get ids from "
        f"{call('read_notes')} or {call('search_notes')}."
    )


# Suggesting titles. A likeness is enough for that, since Claude decides.


def _no_such_title(snapshot: Snapshot, title: str) -> NotebookError:
    hint = f"Try {call('search_notes')}, or {call('browse_notes', show='titles')}."
    if near := _near_titles(snapshot, title) or titles_containing(snapshot, title, MOST_NEAR):
        hint = f"Near titles: {', '.join(map(quoted_title, near))}."
    elif mentions := snapshot.mentioning(title, 3):
        listed = "\n".join(excerpt(note, 150) for note in mentions)
        hint = f"These mention it; name one by its id:\n{listed}"
    return NotebookError(f"No note is titled {quoted_title(title)}. {hint}")


def about_a_new_title(snapshot: Snapshot, title: str) -> list[str]:
    """For the reply that makes a note, so that one list is not split in two without a word."""
    if not (near := _near_titles(snapshot, title)):
        return []
    merge = call("move_items", items=["*"], title=title, to=near[0])
    others = ", ".join(map(quoted_title, near))
    return [f"This is a new note, apart from {others}. Only if they are one thing: {merge}"]


def _near_titles(snapshot: Snapshot, title: str) -> list[str]:
    """Those that are one slip away, and then those that share most words with it."""
    from rapidfuzz.distance import OSA

    key, shared = title_key(title), Counter[str]()
    # A number, or a word such as `to`, says too little.
    words = {word for word in words_in(key) if len(word.encode()) > 2 and word.isalpha()}
    for other in snapshot.title_keys():
        # Between C and D, a letter is no slip; nor between Week 1 and Week 2.
        if len(key.encode()) > 3 and OSA.distance(key, other, score_cutoff=1) == 1:
            shared[other] += len(key) * (re.sub(r"\d", "", other) != re.sub(r"\d", "", key))
        if any(word in other for word in words):
            shared[other] += sum(map(len, words.intersection(words_in(other))))
    keys = sorted(+shared, key=lambda other: (-shared[other], len(other)))
    return [note.title for note in _with_keys(snapshot, keys[:MOST_NEAR])]


def titles_containing(snapshot: Snapshot, part: str, limit: int) -> list[str]:
    """Those that start with `part` come first."""
    key = title_key(part)
    found = sorted(snapshot.title_keys(key), key=lambda other: not other.startswith(key))
    return [note.title for note in _with_keys(snapshot, found[:limit])[:limit]]


def _with_keys(snapshot: Snapshot, keys: list[str]) -> list[Note]:
    return snapshot.at(at for key in keys for at in snapshot.positions(labels.TITLED, key))
