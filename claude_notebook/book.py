"""Every operation on a notebook, once, for all front ends."""

import functools
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from . import files, merging, notes, settings
from .compare import Edit
from .errors import NotebookError, check_at_least, check_length
from .history import Change
from .notes import Note
from .periods import Filter
from .rewording import replace_once
from .session import Piece, Saved, Session
from .store import Progress, Store
from .undo import Undone, undo_notes

if TYPE_CHECKING:
    from .search import Found, Search

MAX_QUERY = 1000
MAX_HITS = 100


class Page(NamedTuple):
    notes: list[Note]  # newest first
    total: int | None  # how many there are in all; None if there are more and none were counted


def current() -> "Notebook":
    """The notebook that the settings name at this moment."""
    given = settings.notebook_path()
    real = os.path.realpath(given)
    if real != given and os.path.islink(given) and not os.path.isdir(os.path.dirname(real)):
        raise NotebookError(
            f"{given} is a link to {real}, whose folder is not there. "
            "Connect its drive or cloud service, or mend the link."
        )
    return _opened(real, os.path.expanduser("~"), os.getpid())


@functools.lru_cache(maxsize=8)
def _opened(path: str, home: str, process: int) -> "Notebook":
    return Notebook(Path(path))


class Notebook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path)

    @functools.cached_property
    def searcher(self) -> "Search":
        from .search import Search  # Loaded when first needed, to keep launch and saves quick.

        return Search(self.store)

    def embed_later(self) -> None:
        """If a model is set, have new notes embedded in the background."""
        if (model := settings.get(settings.MODEL)) and (meaning := self.searcher.meaning(model)):
            meaning.nudge()

    def index_words(self, progress: Progress) -> None:
        if not self.searcher.index_words(progress):
            raise NotebookError(
                f"Cannot write the index in {self.store.index_folder}, so every launch must build "
                "it anew. Delete that folder, and check for free space."
            )

    # Reading

    def search(self, query: str, limit: int, only: Filter) -> "Found":
        notes.check_text("query", query, MAX_QUERY)
        check_at_least("limit", limit, 1)
        if not query.strip():
            raise NotebookError("The query is empty. Give words to look for, or use read_notes.")
        return self.searcher.find(query, min(limit, MAX_HITS), only, settings.get(settings.MODEL))

    def note(self, title: str = "", id: str = "") -> Note | None:
        """The named note or, with no name, the newest."""
        if title.strip() or id.strip():
            return self.store.read(lambda now: _named(now, title, id))
        return next(iter(self.recent(1).notes), None)

    def look_up(self, name: str) -> Note | None:
        """As `note`, for a name that may be a title or an id."""
        if code := notes.code_of(name):
            present, former = self.store.read(
                lambda now: (now.catalog.by_code(code), now.history.last_replaced(code))
            )
            if present or former:
                return self.note(id=name)
        return self.note(title=name)

    def recent(
        self, last: int, only: Filter | None = None, offset: int = 0, count: bool = False
    ) -> Page:
        check_at_least("last", last, 1)
        check_at_least("offset", offset, 0)
        only = only or Filter()

        def page(now: Session) -> Page:
            found = now.catalog.newest(only, last + 1, offset)
            if len(found) <= last and (found or not offset):
                return Page(found, offset + len(found))
            counted = count or any(only) or not found
            return Page(found[:last], now.catalog.count(only) if counted else None)

        return self.store.read(page)

    def labels(self, kind: str, limit: int, offset: int = 0) -> tuple[list[tuple[Note, str]], int]:
        """A page of the open todos ("todo") or the titles ("title"), and how many there are."""
        return self.store.read(
            lambda now: (now.catalog.labels(kind, limit, offset), now.catalog.total(kind))
        )

    def titles(self, part: str) -> list[str]:
        """The titles that contain `part`, those that start with it first."""
        return self.store.read(
            lambda now: now.catalog.titles(notes.name_key(part), 100), tell=False
        )

    def tags(self) -> list[tuple[str, int]]:
        return self.store.read(lambda now: now.catalog.tags())

    def changes(self, limit: int, offset: int = 0) -> tuple[list[tuple[Change, int]], int]:
        """A page of changes, each with the undo that reverted it, and how many there are."""

        def page(now: Session) -> tuple[list[tuple[Change, int]], int]:
            total = now.history.count()
            found = now.history.newest(min(limit, total), min(offset, total))
            return [(change, now.history.undone_by(change.number)) for change in found], total

        return self.store.read(page)

    def unreadable_lines(self, note: Note) -> list[int]:
        """The numbers, in the file, of this note's lines that are not UTF-8."""
        bad = notes.broken_lines(note.raw)
        first = self.store.read(lambda now: now.mirror.line_number(note.start)) if bad else 0
        return [first + n for n in bad]

    # Writing

    def add(self, text: str, title: str = "") -> Saved:
        text, title = notes.clean_text(text), notes.clean_title(title)

        def add(now: Session) -> Saved:
            if title and (note := _titled(now, title)):
                body = notes.titled(title, text).partition("\n")[2] or text
                return _reword(now, "add", note, f"{note.text}\n{body}")
            return _create(now, "add", notes.titled(title, text) if title else text)

        return self.store.write(add)

    def write(self, title: str, content: str) -> Saved:
        content, title = notes.clean_text(content), notes.clean_title(title)
        if not title:
            raise NotebookError("The title is empty. Give one, or save the text with add_note.")

        def write(now: Session) -> Saved:
            if note := _titled(now, title):
                return _reword(now, "write", note, notes.titled(note.title, content))
            return _create(now, "write", notes.titled(title, content))

        return self.store.write(write)

    def edit(self, old: str, new: str, title: str = "", id: str = "") -> Saved:
        notes.check_text("old text", old)
        notes.check_text("new text", new)
        if not old:
            raise NotebookError("old is empty. Give the text to replace; add_note adds to a note.")

        def edit(now: Session) -> Saved:
            note = _named(now, title, id)
            try:
                text = replace_once(note.text, notes.unix_lines(old), notes.unix_lines(new))
            except NotebookError as error:
                raise NotebookError(f"{error} It reads:\n{notes.excerpt(note, 4000)}") from None
            if not (text := text.strip()):
                raise NotebookError(
                    "That would leave the note empty. Use delete_note to remove it."
                )
            renamed = notes.title_of(text)
            is_new = renamed and notes.name_key(renamed) != notes.name_key(note.title)
            if is_new and now.catalog.by_title(notes.clean_title(renamed)):
                raise NotebookError(f'Another note is titled "{renamed}". Choose another title.')
            return _reword(now, "edit", note, text)

        return self.store.write(edit)

    def delete(self, title: str = "", id: str = "") -> Saved:
        def delete(now: Session) -> Saved:
            note = _named(now, title, id)
            return now.write("delete", [Piece(note.start, note.end)])

        return self.store.write(delete)

    def merge(self, items: list[merging.Item], progress: Progress) -> merging.Merged:
        return self.store.write(lambda now: merging.merge(now, items, progress))

    def undo(self, number: int = 0) -> Undone:
        check_at_least("change", number, 0)

        def undo(now: Session) -> Undone:
            change = now.history.get(number) if number else now.history.next_to_undo()
            if by := now.history.undone_by(change.number):
                raise NotebookError(
                    f"Change {number} is already undone. To have it back, call undo(change={by})."
                )
            if change.path:
                return Undone(change, files.revert(now, change), [])
            return undo_notes(now, change)

        return self.store.write(undo)


def _create(now: Session, action: str, text: str) -> Saved:
    check_length("note with its title", text, notes.MAX_NOTE)
    date, size = time.strftime("%Y-%m-%d %H:%M"), now.mirror.size
    remark = _title_remark(now, notes.title_of(text))
    piece = Piece(size, size, (notes.compose(date, text, now.line_end()),))
    return now.write(action, [piece], named=_unused_id(now, date, text))._replace(remark=remark)


def _title_remark(now: Session, title: str) -> str:
    """Keeps a second shopping list from being started unawares."""
    if not (title and (others := now.catalog.titles_like(title))):
        return ""
    return (
        f'This is a new note, apart from "{others[0][:200]}". To add to that one, give its title.'
    )


def _unused_id(now: Session, date: str, text: str) -> list[Note]:
    """A note that reads like a removed one must not take its id, which an undo may need."""
    first = notes.first_code(date, text)
    if removed := now.history.highest_removed(first):
        return [Note(date, text, b"", code=max(removed, now.catalog.highest_twin(first)) + 1)]
    return []


def _reword(now: Session, action: str, note: Note, text: str) -> Saved:
    if text == note.text:
        return Saved(0, [Edit(note, note)])
    if len(text) > len(note.text):  # One typed past the limit by hand can still be shortened.
        check_length("note, so changed,", text, notes.MAX_NOTE, "Start another note.")
    raw = notes.rewrite(note, text, now.line_end())
    return now.write(
        action, [Piece(note.start, note.end, (raw,))], named=_unused_id(now, note.date, text)
    )


def _titled(now: Session, title: str) -> Note | None:
    found = now.catalog.by_title(title)
    if len(found) > 1:
        listed = "\n".join(notes.excerpt(note, 100) for note in found[:10])
        raise NotebookError(
            f'{len(found)} notes are titled "{title}". Name one by its id alone, and give it '
            f"another title with edit_note:\n{listed}"
        )
    return found[0] if found else None


def _named(now: Session, title: str, id: str) -> Note:
    """The one note that a title or an id names, or an error that helps to name it."""
    title = notes.clean_title(title)
    if id.strip():
        note = _identified(now, id)
        if title and notes.name_key(title) != notes.name_key(note.title):
            raise NotebookError(
                f'The note [{note.id}] is not titled "{title}". Give only one of them.'
            )
        return note
    if not title:
        raise NotebookError("Name the note by its title or its id. search_notes finds both.")
    if found := _titled(now, title):
        return found
    near = now.catalog.titles(notes.name_key(title), 3)
    if not near:
        from rapidfuzz import fuzz, process

        alike = process.extract(
            title, now.catalog.titles(), scorer=fuzz.ratio, processor=str.lower, score_cutoff=60
        )
        near = [other for other, _, _ in alike[:3]]
    hint = "Near titles: " + ", ".join(f'"{other[:200]}"' for other in near) + "."
    raise NotebookError(
        f'No note is titled "{title}". '
        + (hint if near else 'Try search_notes, or browse_notes(show="titles").')
    )


def _identified(now: Session, id: str) -> Note:
    notes.check_text("id", id, 100)
    code = notes.code_of(id)
    if code and (note := now.catalog.by_code(code)):
        return note
    if steps := now.history.steps(code, now.history.last_replaced(code) - 1):
        last = steps[-1]
        if present := now.catalog.by_code(last.code):
            raise NotebookError(
                f"The note has changed since you read it, and has a new id. It now reads:\n"
                f"{notes.excerpt(present, 4000)}"
            )
        raise NotebookError(f"That note was removed. undo(change={last.change}) brings it back.")
    raise NotebookError(f"No note has the id {id!r}. Get ids from read_notes or search_notes.")
