"""Undoes a loss, by adding what was lost to what is there now."""

from collections import Counter, defaultdict

from ..storage.history import Change
from ..storage.outside import is_cut_off, lines_in_the_file
from ..storage.transaction import Transaction
from ..text.additions import is_checklist, is_list
from ..text.losses import Difference, Restored, difference, put_back
from ..text.note import Edit, Note, reword
from ..text.outline import Line, outline
from ..text.past import ALL_WRITTEN_HERE
from ..text.places import key
from ..text.strings import decode, digest, line_at, plural, quoted
from ..text.titles import body_of, same_title, title_of
from .replies import capped

MOST_REMARKS = 10


def restore(tx: Transaction, loss: Change) -> tuple[list[Edit], list[str]]:
    """The edits that bring the lost text back, and remarks on them."""
    restoration = _Restoration(tx, loss)
    # Reworded notes go first: one may get back its title, and so free that of a removed one.
    for old, after_loss in sorted(restoration.lost, key=lambda edit: not edit.new):
        if old:
            restoration.bring_back(old, after_loss)
    return list(restoration.edits.values()), capped(restoration.remarks, MOST_REMARKS, "remark")


class _Restoration:
    def __init__(self, tx: Transaction, loss: Change) -> None:
        self.lost = tx.history.edits(loss.number)
        self.edits: dict[str, Edit] = {}  # by the id of the note that each changes or brings back
        self.remarks: list[str] = []
        self._snapshot, self._history, self._loss = tx.snapshot, tx.history, loss.number
        self._notes_went = any(not new for _, new in self.lost)
        # The notes that have come since, by date and by any of their lines
        self._with_line: dict[str, dict[bytes, Note]] = defaultdict(dict)
        self._revision = loss.revision
        lost_ids = {note.id for edit in self.lost for note in edit if note}
        for note in tx.snapshot.arrivals(loss.revision).notes:
            if note.id not in lost_ids:
                self._with_line[note.date] |= dict.fromkeys(_keys(note.text), note)

    def bring_back(self, old: Note, after_loss: Note | None) -> None:
        last_id = self._history.latest_id((after_loss or old).id, self._loss)
        descendant = self._snapshot.by_id(last_id)
        if self._snapshot.by_id(old.id) or (descendant and not after_loss):
            return  # It has come back by itself, as when a sync service catches up.
        if present := self._version_of(old, after_loss, descendant):
            self._merge(old, after_loss, present)
            return
        self.edits[old.id] = Edit(None, old)
        if other := descendant or next(iter(self._with_line[old.date].values()), None):
            self._say_both_are_kept(old.text, other.text, "")

    def _version_of(self, old: Note, after_loss: Note | None, now: Note | None) -> Note | None:
        """The note that stands for a lost one. `now` is what the history says that it has become.

        Two notes may be of one minute, so they must also have a title or a line in common.
        """
        if now and after_loss:
            is_one = old.title or is_cut_off(old, after_loss)
            return now if is_one or self._wordings(old) & _keys(after_loss.text) else None
        namesakes = [n for n in self._with_title(old.title) if n.revision > self._revision]
        candidates = [note for note in namesakes if note.date == old.date]
        if having := self._with_line[old.date]:
            candidates += [having[line] for line in sorted(self._wordings(old)) if line in having]
        return next(iter(candidates + namesakes), None)

    def _with_title(self, title: str) -> list[Note]:
        """The notes that still have it once the edits so far are made."""
        return [
            n for n in self._snapshot.by_title(title) if same_title(self._so_far(n).title, title)
        ]

    def _wordings(self, old: Note) -> set[bytes]:
        """The keys of its lines, as they are and as they once were."""
        past, lines = (
            self._history.ledger.past(old, self._loss),
            outline(old.text).content,
        )
        return _keys(old.text).union(*map(past.earlier, lines))

    def _so_far(self, note: Note) -> Note:
        return self.edits.get(note.id, Edit(None, note)).note

    def _merge(self, old: Note, after_loss: Note | None, present: Note) -> None:
        so_far = self._so_far(present)
        text, past = old.text, self._history.ledger.past(old, self._loss)
        if old.date != present.date:  # They were begun apart, under one title.
            text, past = _under_its_date(old, present), ALL_WRITTEN_HERE
        split_off = self._split_off(old, present)
        lines = difference(text, after_loss.text if after_loss else "", past, split_off)
        numbers = {line.number for line in self._wanted(lines, old, after_loss)}
        if not same_title(old.title, so_far.title) and self._with_title(old.title):
            numbers.discard(0)
            self.remarks.append(f"Another note is titled {quoted(old.title)} by now.")
        restored = put_back(text, numbers, so_far.text, past)
        self._say_how_it_went(present, restored)
        is_all_wanted = len(numbers) == len(outline(text).content)
        is_as_it_was = (old.date, old.text) == (present.date, restored.text)
        if is_as_it_was or (is_all_wanted and is_cut_off(old, so_far) and not split_off):
            self.edits[present.id] = Edit(present, old)  # It gets its bytes and its id back too.
        elif restored.text != present.text:
            self.edits[present.id] = reword(present, restored.text)

    def _wanted(self, lines: Difference, old: Note, after_loss: Note | None) -> list[Line]:
        lost, older = lines.lost, lines.older
        was_cut_off = after_loss and is_cut_off(old, after_loss) and self._notes_went
        # With nothing lost, the history no longer tells what was written here.
        if was_cut_off or not (after_loss and lost):
            return lost + older
        going = set(lost)
        for line in older:  # What stood under a lost line comes back with it.
            if line.parent in going:
                going.add(line)
        if older := [line for line in older if line not in going]:
            self.remarks.append(
                f"The outside change also removed {_some(older)}, which had not been written "
                "here. That was left out."
            )
        return list(going)

    def _split_off(self, old: Note, present: Note) -> Counter[str]:
        """The lines that are now notes right below it, as an editor took their indentation."""
        own, found = lines_in_the_file(old), Counter[str]()
        note = self._snapshot.below(present.position)
        while note.revision > self._revision and line_at(decode(note.raw), 0).strip() in own:
            found += lines_in_the_file(note)
            note = self._snapshot.below(note.position)
        return found

    def _say_how_it_went(self, note: Note, restored: Restored) -> None:
        for line, other in restored.both_kept:
            self._say_both_are_kept(line.text, other.text, title_of(restored.text))
        if restored.other_title:
            self.remarks.append(
                f"Both sides had retitled a note. It keeps {quoted(note.title)}; the title given "
                f"here was {quoted(restored.other_title)}."
            )
        if restored.returned:
            self.remarks.append(
                f"The outside change also brought back {_some(restored.returned)}, which had been "
                "removed here. It was left in place."
            )

    def _say_both_are_kept(self, ours: str, theirs: str, title: str) -> None:
        where = f" in {quoted(title)}" if title else ""
        self.remarks.append(
            f"{quoted(ours)} is back beside {quoted(theirs)}{where}: both versions are kept. "
            "They may well be two things; if they are one, ask the user which is right."
        )


def _keys(text: str) -> set[bytes]:
    return {digest(key(line)) for line in outline(text).content}


def _under_its_date(old: Note, present: Note) -> str:
    """The note's text, with its date over the lines that had it only from the note."""
    lines = outline(old.text).introduction
    date = old.date[:10] if is_list(lines) else old.date
    if is_checklist(lines) or not date or date == present.day:
        return old.text
    return "\n".join([line_at(old.text, 0), date, body_of(old.text)])


def _some(lines: list[Line]) -> str:
    more = f" and {plural(len(lines) - 1, 'more line')}" if lines[1:] else ""
    return quoted(lines[0].text) + more
