"""Tells what an outside change to a note took back of the changes made here."""

from .lines import extends, key, phrase, words
from .markup import item
from .note import Note
from .recent import MOST_PAIRS, Recent, arrivals, is_one_note, stands_for


def lost_lines(old: Note, new: Note, recent: Recent, elsewhere: set[str]) -> set[str]:
    """The lines of `old` in which `new` takes back something that was written here.

    `elsewhere` has the keys of lines that have only moved out of the note.
    """
    if not recent.written:
        return set()
    one_note = is_one_note(old, new)
    came = phrase(arrivals(old, new)) if one_note else ""
    lost = set()
    for _, line, became in recent.departures(old, new):
        if not (written := recent.written.get(line)):
            continue
        is_elsewhere = phrase([line]) in came or key(line) in elsewhere  # wrapped, joined or moved
        if not became:  # It was removed.
            is_lost = bool(written.words or written.set_its_box) and not is_elsewhere
        elif written.set_its_box and item(became).is_done != item(line).is_done:
            is_lost = True  # Our tick was taken back.
        elif became in written.forms:  # It reads as before: no loss if we had only dropped words.
            is_lost = key(became) == key(line) or not extends(became, line)
        else:  # It was reworded.
            is_lost = not stands_for(became, line, written, one_note) and not is_elsewhere
        if is_lost:
            lost.add(line)
    return lost


def returned_lines(old: Note, new: Note, recent: Recent) -> list[str]:
    """The lines of `new` that bring back something that was removed here."""
    if not (recent.removed or any(written.dropped for written in recent.written.values())):
        return []
    departures = list(recent.departures(old, new))
    returned = []
    for _, line, became in departures:
        dropped = recent.of(line).dropped
        if dropped and dropped.issubset(words(became)):
            returned.append(became)
    was = {became: line for _, line, became in departures}
    came = list(filter(None, arrivals(old, new)))
    removed_keys = set(map(key, recent.removed))
    # A line that was removed or replaced may also come back with more words.
    removed = recent.removed | recent.replaced()
    if len(removed) * len(came) >= MOST_PAIRS:
        removed = set()
    for line in came:
        before = was.get(line, "")
        is_the_same = key(line) in removed_keys and key(line) != key(before)
        if is_the_same or any(
            extends(line, gone) and not extends(before, gone) for gone in removed
        ):
            returned.append(line)
    return returned


def is_cut_off(old: Note, new: Note) -> bool:
    """Whether a note has only lost its end, as when a file is read while it is being saved."""
    return old.date == new.date and old.text.startswith(new.text)
