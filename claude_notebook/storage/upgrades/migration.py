"""Brings a history to today's format, in one SQLite transaction.

Format 1 had other tables: see format_1.py. Formats 1 and 3 did not keep ticks, nor when a note was
changed. Each format read the file a little otherwise than today's does: see rereading.py.
A server of an older format that is still running fails at its next query, and asks to be upgraded.
"""

from collections.abc import Callable
from contextlib import suppress

from ...disk import disk
from ...disk.folder import Folder
from ...errors import NoHistory
from ...text import format
from ...text.note import END, Edit, Note
from ..database import FORMAT, LARGEST, SINCE_FORMAT_5, SINCE_FORMAT_6, Database
from ..history import History
from ..snapshot import Snapshot
from ..splices import Neighbours
from ..updater import Updater
from . import format_1
from .rereading import Timeline


def upgrade(db: Database, folder: Folder) -> None:
    was = db.format
    if was == 0:
        db.create_tables()
        return
    if was not in (1, 3, 5):
        raise NoHistory(
            f"Nothing was saved: {folder.history} is from a newer claude-notebook, so this one "
            "can only read notes. Upgrade it, and restart the app."
        )
    with suppress(OSError):
        disk.remove_folder(folder.index)
    with db.atomically(durable=True):
        if was == 1:
            _read_again(db, was, format_1.copy_tables(db))
            format_1.drop_old_tables(db)
        else:
            _add_tables(db, was)
            _read_again(db, was, edits_of=None)
    if was == 1:
        db.execute("VACUUM")  # It left removed text in free pages.
        db.empty_the_log()


def _add_tables(db: Database, was: int) -> None:
    if was == 3:
        db.create_tables(SINCE_FORMAT_5)
        db.execute("ALTER TABLE labels DROP COLUMN count")
    else:
        db.execute("DROP TABLE written_lines")
        db.execute("DROP TABLE removed_lines")
    db.create_tables(SINCE_FORMAT_6)
    db.execute("UPDATE snapshot SET identity = hex(randomblob(8))")  # as the index has gone
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _read_again(db: Database, was: int, edits_of: Callable[[int], list[Edit]] | None) -> None:
    """Store each change, and then each note, as today's reader would have made it."""
    history = History(db)
    notes = list(map(_as_it_was_read, Snapshot(db).between(0, END - 1)))
    timeline = Timeline(notes, db.column("SELECT id FROM notes UNION SELECT old_id FROM edits"))
    differences = timeline.differences()
    interrupted = db.value("SELECT pending FROM file")  # The snapshot does not have that change.
    for change in history.newest(LARGEST):
        if change.path or change.number == interrupted:
            continue
        old_edits = (
            edits_of(change.number) if edits_of else _stored_edits(history, change.number, timeline)
        )
        edits = timeline.go_back(old_edits, made_here=not change.is_outside)
        db.execute("DELETE FROM edits WHERE change = ?", (change.number,))
        history.record_edits(change.number, edits)
        history.ledger.record(change.number, edits, made_here=not change.is_outside)
        if not history.undone_by(change.number):
            history.record_when_changed(change.action, edits, change.at)
            if was < 5:
                history.record_ticks(change.number, change.action, edits, change.at)
    _update_the_snapshot(db, differences)


def _as_it_was_read(note: Note) -> Note:
    """Every earlier format took the first indentation off each further line of a note."""
    return note._replace(text=format.unindented_text_of(note.raw, note.date))


def _stored_edits(history: History, number: int, timeline: Timeline) -> list[Edit]:
    edits = []
    for stored in history.stored_edits(number):
        new = timeline.get(stored.new_id)
        if new or not stored.new_id:
            edits.append(
                Edit(_as_it_was_read(stored.old_note(new)) if stored.old_id else None, new)
            )
    return edits


def _update_the_snapshot(db: Database, differences: list[tuple[list[Note], list[Note]]]) -> None:
    snapshot, updater = Snapshot(db), Updater(db)
    updater.label_again()
    # From the bottom up, so that making room for some notes moves none that is still to do
    for was, now in reversed(differences):
        *old, below = snapshot.between(was[0].position, snapshot.below(was[-1].position).position)
        day = below.day if below.date or below.position == END else now[-1].day
        new = [*now, below._replace(day=day)]
        updater.replace([Neighbours(snapshot.above(was[0].position), [*old, below], new)])
    db.execute("UPDATE file SET signature = ''")
