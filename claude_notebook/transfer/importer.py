"""Takes notes from elsewhere into the notebook (by date, none twice, as one change) and says so."""

import functools
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..actions import files
from ..actions.replies import PAGE, as_many_as_fit
from ..advice import call
from ..disk import disk
from ..edits.identity import telling_lines
from ..edits.merge import merge_keeping_both
from ..edits.restoring import Restored
from ..errors import NotebookError
from ..storage.comparison import other_notes
from ..storage.imports import Imports, Record
from ..storage.notebooks import Notebook, Progress, retried
from ..storage.snapshot import Snapshot
from ..storage.transaction import TOO_LARGE, Transaction
from ..text.format import check_encoding
from ..text.note import END, MAX_NOTE, MAX_SIZE, Edit, Note, reword
from ..text.strings import line_at, plural, quoted, readable, shorten
from ..text.titles import body_of, same_title, title_key, title_of
from . import beside, readers, sources
from .counterparts import IMPORT, Counterpart, Counterparts, numbered
from .formats.items import Item, Skipped
from .formats.source_files import SourceFile
from .new_lines import NewLines
from .sources import ATTACHMENT, SECOND_COPY, TOO_LONG

PRESENT = "already in the notebook"
_CLASHED = "the same words were changed here and there, so the note has both lines"
_AT_THE_END = "the place of some new lines could not be told, so they are at the note's end"


class Decision(NamedTuple):
    """What an import does with one item."""

    item: Item
    text: str = ""  # of its note afterwards
    old: Note | None = None  # the note that it already is
    skipped: str = ""  # why nothing changes
    doubts: tuple[str, ...] = ()  # why the note needs a look
    new_title: str = ""  # if its own was taken

    @property
    def date(self) -> str:
        """A note that is updated keeps its own."""
        return self.old.date if self.old else self.item.date


class Imported(NamedTuple):
    change: int  # 0 if nothing changed, or in a dry run
    added: list[Decision]
    updated: list[Decision]
    skipped: list[Skipped]
    attachments: int  # left behind
    shares_a_note: bool  # with the notebook

    @property
    def dated_by_file(self) -> int:
        return sum(each.item.dated_by_file for each in self.added)

    @property
    def renamed(self) -> list[tuple[str, str]]:
        changed = self.added + self.updated
        return [(each.item.origin, readable(each.new_title)) for each in changed if each.new_title]

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """The origin of each note that needs a look, and why."""
        changed = self.added + self.updated
        return [(each.item.origin, why) for each in changed for why in each.doubts]


def import_notes(
    notebook: Notebook,
    path: Path,
    dry_run: bool,
    progress: Progress,
    may_read: Callable[[Path], bool] = lambda _: True,
) -> Imported:
    source = sources.read(path, notebook.path, progress, may_read)  # Slow, so without the lock
    return _take_in(notebook, source, dry_run)


def import_for_a_chat(notebook: Notebook, given: str) -> str:
    """From a copy beside the notebook, or from a granted folder, and from nowhere else."""
    if not given.strip():
        raise NotebookError("The path is empty. Name a file or a folder.")
    for copy in beside.candidates(notebook.path):
        if given in (copy.name, str(copy)) and preview_of_a_copy(notebook, copy):
            result = import_notes(notebook, copy, False, lambda *_: None)
            break
    else:
        result = import_notes(notebook, files.granted(given), False, lambda *_: None, files.may_use)
    *lines, total = import_reply(result, dry_run=False).split("\n")
    return "\n".join([total, *as_many_as_fit([f"  {line}" for line in lines], PAGE // 4, "line")])


@retried
def preview_of_a_copy(notebook: Notebook, path: Path) -> Imported | None:
    """A dry run on just the notes in which it differs; None if it shares none with the notebook."""
    with notebook.reading() as tx, disk.open_plain(path, MAX_SIZE, TOO_LARGE) as file:
        check_encoding(str(path), file.read(8))
        only_there, only_here = other_notes(tx.snapshot, file)
        logs = [log for log in tx.snapshot.done_logs() if log.id not in only_here]
        in_both = tx.snapshot.above(END)  # a note that says more than a title does
        while in_both and (in_both.id in only_here or not (in_both.date or body_of(in_both.text))):
            in_both = tx.snapshot.above(in_both.position)
    notes = dict.fromkeys([*filter(None, [in_both]), *logs])
    items = readers.items_of(SourceFile(path.name, path.as_posix()), [*notes, *only_there])
    result = _take_in(notebook, sources.Source(list(items), [], 0, True), dry_run=True)
    return result if result.shares_a_note else None


@retried
def _take_in(notebook: Notebook, source: sources.Source, dry_run: bool) -> Imported:
    with notebook.reading() if dry_run else notebook.transaction() as tx:
        decisions, is_shared = _decisions(tx, source)
        change = 0 if dry_run else _commit(tx, decisions)
    added = [each for each in decisions if not (each.skipped or each.old)]
    updated = [each for each in decisions if each.old and not each.skipped]
    skipped = [Skipped(each.item.origin, each.skipped) for each in decisions if each.skipped]
    return Imported(change, added, updated, source.skipped + skipped, source.attachments, is_shared)


def _decisions(tx: Transaction, source: sources.Source) -> tuple[list[Decision], bool]:
    """What to do; and whether the source shares a note with the notebook."""
    counterparts, titles = Counterparts(tx), _FreeTitles(tx.snapshot)
    found, is_backup = counterparts.find(source.items, source.is_named_as_a_copy)
    new_lines, decisions = NewLines(tx, source.items, is_backup), []
    so_far: dict[str, str] = {}  # texts by id, as two items may go to a note that was merged
    for item, known in zip(source.items, found, strict=True):
        if not known:
            decision = _for_a_new_note(item, counterparts.other_of_its_minute(item))
        elif not known.note:
            decision = _for_a_deleted_note(item, known.removed_by, new_lines)
        else:
            note = known.note._replace(text=so_far.get(known.note.id, known.note.text))
            decision = _decide(item, note, known.last_import, new_lines)
            decision = decision._replace(old=decision.old and known.note)
            so_far[note.id] = decision.text or note.text
        decisions.append(titles.settle(decision))
    return _one_update_for_each_note(decisions), any(map(_is_shared, source.items, found))


def _one_update_for_each_note(decisions: list[Decision]) -> list[Decision]:
    """Of two updates to one note, the later has the lines of both. It gets the doubts too."""
    kept: dict[Note | int, Decision] = {}  # an update by its note, any other by its number
    for number, each in enumerate(decisions):
        key = each.old if each.old and not each.skipped else number
        if earlier := kept.get(key):
            each = each._replace(doubts=tuple(dict.fromkeys(earlier.doubts + each.doubts)))
        kept[key] = each
    return list(kept.values())


def _is_shared(item: Item, known: Counterpart | None) -> bool:
    """Any two notebooks may have a `# Shopping`, so it takes a date or a line too."""
    if not (known and known.note):
        return bool(known and item.date)
    if item.date and item.date == known.note.date:
        return True
    return not set(telling_lines(item.text)).isdisjoint(telling_lines(known.note.text))


def _for_a_new_note(item: Item, of_its_minute: Note | None) -> Decision:
    alike = [_now_beside(item.text, of_its_minute.text)] if of_its_minute else []
    return Decision(item, item.text, doubts=(*alike, *item.doubts))


def _for_a_deleted_note(item: Item, removed_by: int, new_lines: NewLines) -> Decision:
    """It stays deleted, but for the lines that a copy of the notebook has gained since."""
    if item.from_notebook and title_of(item.text):
        restored = new_lines.put_into(Note(item.date, line_at(item.text, 0)), item)
        if body_of(text := "\n".join([restored.text, *_still_lacking(restored, item.text)])):
            doubt = f"it was deleted here, by change {removed_by}, so it has only its new lines"
            return Decision(item, text, doubts=(doubt,))
    return Decision(item, skipped=f"deleted here, by change {removed_by}")


def _decide(item: Item, note: Note, last: Record | None, new_lines: NewLines) -> Decision:
    if last and 0 < item.edited < last.edited and item.text != last.text:
        return Decision(item, skipped="a newer version was imported before")
    text, doubts = note.text, item.doubts
    if last:
        text, clashed = merge_keeping_both(last.text, note.text, item.text)
        doubts = (_CLASHED, *doubts) if clashed else doubts
    elif body_of(note.text) != body_of(item.text):
        restored = new_lines.put_into(note, item)
        pairs = [_now_beside(one.text, other.text) for one, other in restored.both_kept[:5]]
        joined = f"its earlier text is not known, so {quoted(note.name)} has the lines of both"
        text, doubts = restored.text, (joined, *pairs, *doubts)
        if unplaced := _still_lacking(restored, item.text):
            text, doubts = "\n".join([text, *unplaced]), (_AT_THE_END, *doubts)
    if text in (note.text, ""):
        return Decision(item, note.text, note, skipped=PRESENT)
    if len(text) > MAX_NOTE:
        return Decision(item, skipped=f"{TOO_LONG}, with the edits made here")
    return Decision(item, text, note, doubts=doubts)


def _still_lacking(restored: Restored, source: str) -> list[str]:
    """Of the lines that found no place, those that no earlier import has put at the note's end."""

    def count(text: str) -> Counter[str]:
        return Counter(map(str.strip, text.split("\n")))

    lacking, lines = count(source) - count(restored.text), []
    for text in (line.text.strip() for line in restored.handed_over):
        if lacking[text]:
            lacking[text] -= 1
            lines.append(text)
    return lines


def _now_beside(imported: str, own: str) -> str:
    return f"{quoted(imported)} is now beside {quoted(own)}; if one replaces the other, remove that"


class _FreeTitles:
    """Numbers a title that another note has, as in `Ideas (2)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._is_in_notebook = functools.cache(lambda title: bool(snapshot.by_title(title)))
        self._given: dict[str, set[str]] = defaultdict(set)  # by key
        self._last_number: dict[str, int] = defaultdict(lambda: 1)

    def settle(self, decision: Decision) -> Decision:
        title = wanted = title_of(decision.text)
        if not wanted or (decision.old and same_title(decision.old.title, wanted)):
            return decision
        # A notebook's own two notes of one title stay as they are.
        is_own = decision.item.from_notebook and not self._is_in_notebook(title)
        while not is_own and self._is_taken(title):
            self._last_number[wanted] += 1
            title = numbered(wanted, self._last_number[wanted])
        self._given[title_key(title)].add(title)
        if title == wanted:
            return decision
        text = f"# {title}\n{body_of(decision.text)}".rstrip()
        return decision._replace(text=text, new_title=title)

    def _is_taken(self, title: str) -> bool:
        given = self._given[title_key(title)]
        return any(same_title(title, other) for other in given) or self._is_in_notebook(title)


def _commit(tx: Transaction, decisions: list[Decision]) -> int:
    changed = [each for each in decisions if not each.skipped]
    changed.sort(key=lambda each: each.item.date or each.item.after)
    place_for = functools.cache(tx.snapshot.place_for)
    edits = []
    for each in changed:
        if each.old:
            edits.append(reword(each.old, each.text))
        else:
            position = place_for(each.date or each.item.after)
            edits.append(Edit(None, Note(each.date, each.text, position=position)))
    change, saved = tx.commit(IMPORT, edits) if edits else (0, [])
    # After an import that was only repeated, undo may still mean the first.
    if not (change or any(last.action == IMPORT for last in tx.history.newest(1))):
        tx.history.note_that_nothing_changed(tx.author)

    imports = Imports(tx.db)
    # Without its records, the next import still knows these notes; it only merges less well.
    with suppress(sqlite3.Error):
        records = [
            _record(each.item, edit.note, change)
            for each, edit in zip(changed, saved, strict=True)
            if _needs_record(each, imports)
        ]
        for each in decisions:
            if each.skipped and each.old and _needs_record(each, imports):
                records.append(_record(each.item, each.old, change=0))
        imports.add(records)
    return change


def _needs_record(decision: Decision, imports: Imports) -> bool:
    item = decision.item
    if decision.old and (last := imports.last(item.key)):
        return last.text != item.text or last.edited < item.edited
    # A note that a copy of the notebook shares with it did not come from that copy.
    return not (decision.old and item.from_notebook)


def _record(item: Item, note: Note, change: int) -> Record:
    has_title = note.title.startswith(title_of(item.text))  # It may have got a number.
    is_whole = has_title and body_of(item.text) == body_of(note.text)
    return Record(item.key, item.text, note.id, change, is_whole, item.edited)


def import_reply(result: Imported, dry_run: bool) -> str:
    """A line for each thing that the user may want to look into, and then the counts."""
    if dry_run:
        lines = [
            f"{'Update' if each.old else 'Add':8}{each.date or 'undated'}  "
            + shorten(line_at(each.text, 0), 80)
            for each in result.added + result.updated
        ]
    else:
        lines = [f"Updated {each.item.origin}" for each in result.updated]
    for origin, reason in result.skipped:
        if reason not in (PRESENT, SECOND_COPY, ATTACHMENT):
            lines.append(f"Skipped {origin}: {reason}")
    lines += [f'Titled {origin} "{new}", as its title was taken' for origin, new in result.renamed]
    lines += [f"Check {origin}: {why}" for origin, why in result.remarks]

    reasons = Counter(reason for _, reason in result.skipped)
    counts = [
        (reasons[SECOND_COPY], "file", f"Skipped {{}}: {SECOND_COPY}"),
        (reasons[PRESENT], "note", f"Skipped {{}}: {PRESENT}"),
        (result.attachments, "attachment", "Left {} behind: notes hold only text"),
        (result.dated_by_file, "note", "{} had no date, and got the time of the file"),
    ]
    lines += [sentence.format(plural(count, noun)) for count, noun, sentence in counts if count]
    imported, updated = ("Would import", "update") if dry_run else ("Imported", "updated")
    total = f"{imported} {plural(len(result.added), 'note')}"
    total += f", and {updated} {len(result.updated):,}." if result.updated else "."
    if result.change:
        total += f" {call('undo', change=result.change)} takes this back."
    return "\n".join([*lines, f"{total} Nothing was changed." if dry_run else total])


def import_fields(result: Imported, dry_run: bool) -> dict[str, object]:
    """The same, for scripts."""
    fields: dict[str, object] = {
        "change": result.change or None,
        "added": len(result.added),
        "updated": len(result.updated),
        "dated_by_file": result.dated_by_file,
        "attachments": result.attachments,
        "skipped": [skipped._asdict() for skipped in result.skipped],
        "remarks": [{"origin": origin, "reason": why} for origin, why in result.remarks],
        "renamed": [{"origin": origin, "title": title} for origin, title in result.renamed],
    }
    if dry_run:
        fields["notes"] = [
            {
                "origin": each.item.origin,
                "date": each.date or None,
                "text": readable(each.text),
                "update": bool(each.old),
            }
            for each in result.added + result.updated
        ]
    return fields
