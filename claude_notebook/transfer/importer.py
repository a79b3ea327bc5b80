"""Takes notes from elsewhere into the notebook: by date, none twice, as one change."""

import functools
import sqlite3
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..storage.imports import Imports, Record
from ..storage.notebooks import Notebook, Progress, retried
from ..storage.snapshot import Snapshot
from ..storage.transaction import Transaction
from ..text.merge import Merged, merge_keeping_both
from ..text.note import MAX_NOTE, Edit, Note, reword
from ..text.titles import body_of, same_title, title_key, title_of
from ..transfer import sources
from ..transfer.items import Item, Skipped
from .recognising import IMPORT, Match, Recogniser, numbered
from .union import union

PRESENT = "already in the notebook"
OUTDATED = "a newer version was imported before"


class Plan(NamedTuple):
    """What an import does with one item."""

    item: Item
    old: Note | None = None  # the note that it already is
    text: str = ""  # of its note afterwards
    skipped: str = ""  # why nothing changes
    clashed: bool = False  # Both sides changed the same words, so the note has both lines.
    new_title: str = ""  # if its own was taken

    @property
    def date(self) -> str:
        """A note that is updated keeps its own."""
        return self.old.date if self.old else self.item.date


class Imported(NamedTuple):
    change: int  # 0 if nothing changed, or in a dry run
    added: list[Plan]
    updated: list[Plan]
    skipped: list[Skipped]
    attachments: int  # left behind


def import_notes(notebook: Notebook, path: Path, dry_run: bool, progress: Progress) -> Imported:
    source = sources.read(path, notebook.path, progress)  # The slow part, so without the lock.
    change, plans = _take_in(notebook, source, dry_run)
    changed = [plan for plan in plans if not plan.skipped]
    skipped = [Skipped(each.item.origin, each.skipped) for each in plans if each.skipped]
    return Imported(
        change,
        added=[plan for plan in changed if not plan.old],
        updated=[plan for plan in changed if plan.old],
        skipped=source.skipped + skipped,
        attachments=source.attachments,
    )


@retried
def _take_in(notebook: Notebook, source: sources.Source, dry_run: bool) -> tuple[int, list[Plan]]:
    with notebook.reading() if dry_run else notebook.transaction() as tx:
        recogniser = Recogniser(tx, source.is_copy)
        titles = _FreeTitles(tx.snapshot)
        plans = []
        for item, match in zip(source.items, recogniser.matches(source.items), strict=True):
            plan = _updated(item, match, recogniser) if match else Plan(item, text=item.text)
            plans.append(titles.settle(plan))
        change = 0 if dry_run else _commit(tx, plans)
    return change, plans


def _updated(item: Item, match: Match, recogniser: Recogniser) -> Plan:
    note = match.note
    if not note:
        return Plan(item, skipped=f"deleted here, by change {match.removed_by}")
    last = match.last_import
    if last and 0 < item.edited < last.edited and item.text != last.text:
        return Plan(item, skipped=OUTDATED)
    if last:
        merged = merge_keeping_both(last.text, note.text, item.text)
    elif body_of(note.text) == body_of(item.text):
        merged = Merged(note.text, clashed=False)
    else:
        theirs = _with_title_of(note, item.text)
        merged = Merged(union(note.text, theirs, recogniser.meant_changes(note)), clashed=False)
    if merged.text == note.text or not merged.text:
        return Plan(item, note, note.text, skipped=PRESENT)
    if len(merged.text) > MAX_NOTE:
        return Plan(item, skipped=f"{sources.TOO_LONG}, with the edits made here")
    return Plan(item, note, merged.text, clashed=merged.clashed)


def _with_title_of(note: Note, text: str) -> str:
    """So that a title that was numbered or changed here is not taken for a line to add."""
    if not (note.title and title_of(text)):
        return text
    heading, _, _ = note.text.partition("\n")
    return f"{heading}\n{body_of(text)}".rstrip()


class _FreeTitles:
    """Numbers a title that another note has, as in `Ideas (2)`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._is_in_notebook = functools.cache(lambda title: bool(snapshot.by_title(title)))
        self._given: dict[str, set[str]] = defaultdict(set)  # by key
        self._kept: set[str] = set()  # the keys of the titles that needed no number
        self._last_number: dict[str, int] = defaultdict(lambda: 1)

    def settle(self, plan: Plan) -> Plan:
        wanted = title_of(plan.text)
        if not wanted or (plan.old and same_title(plan.old.title, wanted)):
            return plan
        title = wanted
        # A notebook's own two notes of one title stay as they are.
        is_own = plan.item.from_notebook and title_key(title) in self._kept
        while not is_own and self._is_taken(title):
            self._last_number[wanted] += 1
            title = numbered(wanted, self._last_number[wanted])
        self._given[title_key(title)].add(title)
        if title == wanted:
            self._kept.add(title_key(title))
            return plan
        text = f"# {title}\n{body_of(plan.text)}".rstrip()
        return plan._replace(text=text, new_title=title)

    def _is_taken(self, title: str) -> bool:
        given = self._given[title_key(title)]
        return any(same_title(title, other) for other in given) or self._is_in_notebook(title)


def _commit(tx: Transaction, plans: list[Plan]) -> int:
    changed = [plan for plan in plans if not plan.skipped]
    changed.sort(key=lambda plan: plan.item.place)
    place_for = functools.cache(tx.snapshot.place_for)
    edits = []
    for plan in changed:
        if plan.old:
            edits.append(reword(plan.old, plan.text))
        else:
            note = Note(plan.date, plan.text, position=place_for(plan.item.place))
            edits.append(Edit(None, note))
    change, saved = tx.commit(IMPORT, edits) if edits else (0, [])
    # After an import that was only repeated, undo may still mean the first.
    if not (change or any(last.action == IMPORT for last in tx.history.newest(1))):
        tx.history.note_that_nothing_changed(tx.author)

    imports = Imports(tx.db)
    # Without its records, the next import still knows these notes; it only merges less well.
    with suppress(sqlite3.Error):
        records = [
            _record(plan.item, edit.note, change)
            for plan, edit in zip(changed, saved, strict=True)
            if _needs_record(plan, imports)
        ]
        for plan in plans:
            if plan.skipped and plan.old and _needs_record(plan, imports):
                records.append(_record(plan.item, plan.old, change=0))
        imports.add(records)
    return change


def _needs_record(plan: Plan, imports: Imports) -> bool:
    if not plan.old:
        return True
    if last := imports.last(plan.item.key):
        return last.text != plan.item.text or last.edited < plan.item.edited
    # A note that a copy of the notebook shares with it did not come from that copy.
    return not plan.item.from_notebook


def _record(item: Item, note: Note, change: int) -> Record:
    has_title = note.title.startswith(title_of(item.text))  # It may have got a number.
    is_whole = has_title and body_of(item.text) == body_of(note.text)
    return Record(item.key, item.text, note.id, change, is_whole, item.edited)
