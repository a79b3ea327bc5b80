"""The judge of syncing.py: where each line stands, what was promised, and what an undo did.

It shares no code with the notebook, so that a mistake there cannot excuse itself here.
"""

import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

DAY = re.compile(r"\d{4}-\d\d-\d\d")
STAMP = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?")
UNDATED = "undated"
WHOLE_NOTE = "line of a removed note"

UNREPORTED = "writes that a stale copy took with no notice"
MISSING = "lines still missing after following a notice"
MISPLACED = "lines in the wrong place after following a notice"
REMOVED = "lines removed by following a notice"
DOUBLED = "lines doubled by following a notice"
FAULTS = (UNREPORTED, MISSING, MISPLACED, REMOVED, DOUBLED)
SAID = "said in the reply: "
# The promise does not decide these, so they are counted apart.
OTHER_DATE = "undecided: a note gave way to one of the same title, with the same line"
BACK_TICKED = "undecided: a removed todo is back with another box or day"
TWO_PLACES = "undecided: a line was put back, and the same line that came elsewhere stays"
OTHER_HEADING = "undecided: both wordings of a heading stand, and a line is under the other only"
TWO_NOTES = "undecided: one note has the date of the lost one, and another its title"
NEW_WORDING = "undecided: following a notice wrote a line that neither side had"


@dataclass(frozen=True)
class Line:
    path: tuple  # its note, then the entry, headings and parent items that it stands under
    text: str  # without the date in front, which is in the path; so a day alone has none
    nth: int  # among equals
    note: str  # its title, or else its date
    raw: str = field(compare=False)
    stamp: str = field(compare=False)  # its note's date
    opening: str = field(compare=False)  # the first line of its entry, or of its untitled note
    parents: str = field(compare=False)  # as they are written

    @property
    def indent(self):
        return len(self.raw) - len(self.raw.lstrip())


def bare(text):
    """What stays the same when a todo is ticked, or a weekly repeat moves on."""
    text = text.replace("[x]", "[ ]")
    if "[ ]" in text and "every week" in text:
        return DAY.sub(lambda day: f"weekday {date.fromisoformat(day[0]).weekday()}", text)
    return text


def is_as_late(text, other):
    """Of two forms of one todo, whether `other` is the same, ticked since, or moved on."""
    return (DAY.findall(other), "[x]" in other) >= (DAY.findall(text), "[x]" in text)


def read(file):
    lines, equals = [], Counter()
    titles = Counter(re.findall(r"^(?:\d[-\d: ]+)?(# .*)", file, re.MULTILINE))
    note, stamp, opening, entry, headings, parents = UNDATED, "", "", [], [], []
    for raw in filter(str.strip, file.split("\n")):
        text, depth = raw.strip(), max(0, len(raw) - len(raw.lstrip()) - 2)
        dated, starts_a_note = STAMP.match(text), not raw.startswith((" ", "- "))
        if starts_a_note or (dated and note.startswith("# ")):
            day = dated[0] if dated else ""
            text = opening = text.removeprefix(day).strip()
            entry, headings, parents = [] if starts_a_note else [day], [], []
        elif dated:
            text = text.removeprefix(dated[0]).strip()
        if starts_a_note:
            stamp, note = day, text if text.startswith("# ") else day or UNDATED
            if titles[note] > 1:  # Two notes of one title are two places.
                note += f" of {stamp}"
        if starts_a_note and text.startswith("# "):
            path, opening = (), ""
        elif text.startswith("## ") or (text.endswith(":") and not text.startswith("- ")):
            outer = [each for each in headings if each.startswith("#") and text[0] != "#"]
            path, headings, parents = (note, *entry, *outer), [*outer, text], []
        else:
            parents = [parent for parent in parents if parent[0] < depth]
            path = (note, *entry, *headings, *(bare(parent) for _, parent in parents))
        equals[note, path, text] += 1
        above = " ".join(parent for _, parent in parents)
        lines.append(Line(path, text, equals[note, path, text], note, raw, stamp, opening, above))
        if text.startswith("- "):
            parents.append((depth, text))
    return lines


def new_paths(old, new):
    """What each old path is called now, given that a title, heading or parent may be reworded."""

    def names_under(lines):
        names = defaultdict(dict)  # The inner ones are sets that keep their order.
        for line in lines:
            whole = (*line.path, bare(line.text)) if line.path else (line.note,)
            for depth, name in enumerate(whole):
                names[whole[:depth]][name] = None
        return names

    was, now, paths = names_under(old), names_under(new), {(): ()}
    old_notes, new_notes = ({(e.stamp, e.note) for e in lines} for lines in (old, new))
    for stamp, note in sorted(old_notes):  # A note keeps its date when it is retitled.
        paths[note,] = (note,)
        for other in sorted(name for at, name in new_notes - old_notes if at == stamp):
            is_akin = note[0] == other[0] == "#" or was[note,].keys() & now[other,]
            if (stamp, note) not in new_notes and is_akin:
                paths[note,] = (other,)
    for path in sorted((path for path in was if len(path) > 1), key=len):
        above, name = paths[path[:-1]], path[-1]
        if name not in now[above] and not STAMP.match(name):
            for other in now[above]:
                is_new = other not in was[path[:-1]] and (*above, other) not in paths.values()
                if is_new and not STAMP.match(other) and was[path].keys() & now[*above, other]:
                    name = other
                    break
        paths[path] = (*above, name)
    return paths


def pair(old, new, also=None):
    """For each old line that is still there in some form: that line, and how it got there.

    A line is "displaced" if it stands elsewhere in its note, and "moved" if in another note.
    `also` gives a second right answer for each path.
    """
    paths = new_paths(old, new)

    def section(path):
        return [name for name in path if not name.startswith("- ")]

    def indents(lines, names):
        return [line.indent for line in lines if bare(line.text) in names]

    def only_indented(a, b):
        """It has other parents, because it or one of them is indented differently."""
        names = set(a.path) ^ set(b.path)
        was, now = indents(old, names), indents(new, names)
        is_shifted = a.indent != b.indent or (len(was) == len(now) and was != now)
        return section(b.path) == section(paths[a.path]) and is_shifted

    def keeps_its_date(a, b):
        """Text before the first entry has the note's date, so an entry of that date is as good."""
        note, *place = paths[a.path] or [""]
        entries = [(note, stamp, *place) for stamp in (a.stamp, a.stamp[:10])]
        return a.stamp != b.stamp and b.path in entries

    def lost_or_gained_title(a, b):
        """Only a titled note has entries, so the same rows then read as other places."""
        is_one_note = b.path[:1] == paths[a.path][:1] and a.note[0] != b.note[0]
        return is_one_note and a.raw == b.raw and undated(a.path) == undated(b.path)

    ways = [
        ("stayed", lambda a, b: not (a.path or b.path) and a.stamp == b.stamp),  # a title
        ("stayed", keeps_its_date),
        ("stayed", lambda a, b: b.path == paths[a.path]),
        ("stayed", lambda a, b: b.path in (a.path, also and also[a.path])),
        ("stayed", lost_or_gained_title),
        ("indented", only_indented),
        ("displaced", lambda a, b: b.path[:1] == paths[a.path][:1]),
        ("moved", could_move),
    ]
    pairs, free = {}, defaultdict(list)
    for line in new:
        free[bare(line.text)].append(line)
    for (how, fits), must_be_exact in itertools.product(ways, (True, False)):
        for a in (line for line in old if line not in pairs):
            for b in free[bare(a.text)]:
                if (a.text == b.text or not must_be_exact) and fits(a, b):
                    pairs[a] = (b, how)
                    free[bare(a.text)].remove(b)
                    break
    return pairs


class Promise(NamedTuple):
    kind: str  # of write
    text: str  # as it was written
    write: int  # which a copy of the file has either seen or not


@dataclass
class Loss:
    """One outside change, as a computer saw it."""

    was: list
    now: list
    lost: dict  # each line that is to be put back, with what was promised of it
    returned: list  # the lines that had been removed here
    doubts: list
    replaced: dict
    seen: set


class Promises:
    """What one computer's confirmed writes entitle its user to."""

    def __init__(self, lines):
        self.lines = lines  # the file as its server last saw it
        self.seen = set(lines)
        self.written = {}  # for a line of the file, its Promise
        self.replaced = {}  # for a line taken out here: the line that took its place, or None
        self.removed_by = {}  # and the write that took it out

    def confirm(self, after, kind, rewords, write):
        """Whatever a call did to the file is a confirmed write. One that `rewords` keeps rows."""
        before, pairs = self.lines, pair(self.lines, after)
        kept = {new for new, _ in pairs.values()}
        earlier = {line: self.written.pop(line) for line in before if line in self.written}
        for row, line in enumerate(before):
            if line not in pairs or pairs[line][0].text != line.text:
                self.removed_by[line] = write
            if line not in pairs:
                is_reworded = rewords and len(before) == len(after) and after[row] not in kept
                self.replaced[line] = after[row] if is_reworded else None
                if not is_reworded:  # Its earlier wordings are removed with it.
                    self.replaced |= {
                        old: None for old, new in self.replaced.items() if new == line
                    }
            elif (new := pairs[line][0]).text != line.text:
                self.replaced[line] = new
                self.written[new] = Promise(
                    "untick" if "[x]" in line.text else "tick", new.text, write
                )
            elif line in earlier:
                self.written[new] = earlier[line]
        for line in after:
            self.replaced.pop(line, None)
            if line not in kept:
                self.written[line] = Promise(kind, line.text, write)
        self.lines = after
        self.seen.update(after)

    def in_force(self):
        """The writes that the file has whole, even if it is another computer's copy."""
        there = set(self.lines)
        writes = {promise.write for promise in self.written.values()} | {*self.removed_by.values()}
        lost = {promise.write for line, promise in self.written.items() if line not in there}
        return writes - lost - {write for line, write in self.removed_by.items() if line in there}

    def outside_change(self, now, has_seen):
        """`has_seen` has the writes that the new file knew of. What it does to those is meant."""
        was, pairs, paths = self.lines, pair(self.lines, now), new_paths(self.lines, now)
        loss = Loss(was, now, {}, [], [], dict(self.replaced), set(self.seen))
        notes, carried = {line.note for line in now} | {UNDATED}, {}
        for line in was:
            (note,), promise = paths[line.note,], self.written.get(line)
            new, how = pairs.get(line, (None, "gone"))
            if note not in notes and not is_dated_anew(line, was, now):
                loss.lost[line] = Promise(WHOLE_NOTE, line.text, 0)
            elif not promise:
                continue
            elif new and is_in_its_place(line, new, how) and holds(promise, line, new):
                del self.written[line]
                is_as_written = is_as_late(promise.text, new.text)
                carried[new] = (
                    promise if is_as_written else Promise("line", new.text, promise.write)
                )
                if new.note == note and line.stamp != new.stamp:
                    del carried[new]  # It was not written here after all.
                    if line.path and not line.opening:
                        loss.doubts.append((OTHER_DATE, line))
            elif promise.write in has_seen or (not new and is_logged(line, was, now)):
                del self.written[line]
            else:
                loss.lost[line] = promise
        # A lost line stays in `written`: if it comes back in its note, the promise holds again.
        stamps = {line: line.stamp for line in now}
        self.written = {e: p for e, p in self.written.items() if stamps.get(e, e.stamp) == e.stamp}
        self.written.update(carried)

        removed = {e: e.stamp for e in self.replaced if not wordings(e, self.replaced)[-1]}
        todos = {(line.path, bare(line.text), line.nth, line.stamp) for line in removed}
        kept = {new for new, _ in pairs.values()}
        for line in (line for line in now if line not in kept):
            if removed.get(line) == line.stamp and self.removed_by[line] not in has_seen:
                loss.returned.append(line)
            elif (
                line not in removed and (line.path, bare(line.text), line.nth, line.stamp) in todos
            ):
                loss.doubts.append((BACK_TICKED, line))
        for line in removed.keys() & now:
            del self.replaced[line]
        self.lines = now
        self.seen.update(now)
        return loss


def is_in_its_place(line, new, how):
    """A line that has lost its indentation may read as a note of its own, and is still there."""
    has_split_off = how == "moved" and line.indent and new.raw == line.raw.strip()
    return how in ("stayed", "indented") or has_split_off


def is_dated_anew(line, was, now):
    """Whether its note is still there with just its text, under a date that it did not have."""

    def texts(lines, stamp):
        return [each.text for each in lines if each.stamp == stamp]

    new_dates = {each.stamp for each in now} - {each.stamp for each in was}
    return any(texts(now, stamp) == texts(was, line.stamp) for stamp in new_dates)


def is_logged(line, was, now):
    """A todo that went is no loss if the log has it: any entry for a done one, else a new one."""
    words = re.sub(rf" {DAY.pattern} every week", "", line.text.partition("] ")[2])
    title = line.note.removeprefix("# ").split(" of ")[0]

    def entries(lines):
        ending = rf"(^|> ){re.escape(words)}( · \[\[{re.escape(title)}\]\])?$"
        return sum(
            each.note.startswith("# Done") and bool(re.search(ending, each.text)) for each in lines
        )

    return bool(words) and entries(now) > (0 if "[x]" in line.text else entries(was))


def could_move(line, other):
    """Whether they read the same. An entry's date is part of its line; a note's date is not."""
    whole, other_whole = (bare(each.raw.strip()) for each in (line, other))
    has_entry = any(each.indent and STAMP.match(each.raw.strip()) for each in (line, other))
    return whole == other_whole or (not has_entry and bare(line.text) == bare(other.text))


def holds(promise, line, new):
    kind, text, _ = promise
    if kind == "untick":
        return "[x]" not in new.text
    parent_moved_on = DAY.findall(new.parents) > DAY.findall(line.parents)  # and reopened it
    return is_as_late(text, new.text) or parent_moved_on


def undated(path):
    return [name for name in path[1:] if not STAMP.match(name)]


def wordings(line, replaced):
    """What a line was changed into here, step by step. Ends with None if it was removed."""
    later = []
    while line in replaced and replaced[line] not in later:
        later.append(line := replaced[line])
    return later


def judge_undo(loss, before, after, reply):
    """Yields each fault of following a notice, as its kind and its line."""
    unclear = set()
    for old, new in ((loss.was, before), (before, after)):
        paths, notes = new_paths(old, new), {line.note for line in new}
        for note in {line.note for line in old} & notes:
            unclear |= {note, *paths[note,]} if paths[note,] != (note,) else set()
    for kind, line in undo_faults(loss, before, after):
        if kind in FAULTS and is_said(kind, line, reply):
            yield f"{SAID}{kind}", line
        else:
            yield TWO_NOTES if kind in FAULTS and line.note in unclear else kind, line


def is_said(kind, line, reply):
    """Whether the reply names the line as left out, given way, or kept beside another.

    That it says where a line went excuses no wrong place.
    """
    remarks = {
        MISSING: r"^Left out.*(?:\n  .*)*|^Another note is titled.*|^Both sides had retitled.*",
        REMOVED: r"^.* gave way.*",
        DOUBLED: r"^.* both versions are kept.*|^.* It was left in place.*",
    }
    said = re.findall(remarks[kind], reply, re.MULTILINE) if kind in remarks else []
    return any(line.text.removeprefix("# ") in remark for remark in said)


def undo_faults(loss, before, after):
    outside, undone = pair(loss.was, before), pair(before, after)
    back = pair(loss.was, after, also=new_paths(loss.was, before))
    origins = {new: old for old, (new, how) in back.items() if how == "stayed"}
    unchanged = {new for old, (new, _) in undone.items() if new.text == old.text}
    added = [line for line in after if line not in unchanged]
    paths, earlier_texts = new_paths(loss.was, after), {line.text for line in loss.replaced}

    # Is each lost line back?
    for line, promise in loss.lost.items():
        new, how = back.get(line, (None, "gone"))
        if not line.path and paths[line.note,][0].split(" of ")[0] not in {
            line.text,
            *earlier_texts,
        }:
            continue  # Both sides have retitled the note, and it can have only one title.
        if how in ("displaced", "moved") and new in added:
            continue  # It is counted below, as in the wrong place.
        is_elsewhere = how == "moved" and promise[0] == WHOLE_NOTE and line.indent == new.indent
        if how in ("gone", "displaced") or is_elsewhere or not holds(promise, line, new):
            yield MISSING, line

    for line, (new, how) in back.items():
        if how == "stayed" and undated(new.path) != undated(paths[line.path]):
            yield OTHER_HEADING, line

    # Is each line that was there still in its place, unless it was an earlier wording?
    places = {(*line.path, bare(line.text)) for line in before} | {line.path for line in before}
    for line in before:
        new, how = undone.get(line, (None, "gone"))
        if not new or new.text != line.text:
            is_earlier = line in loss.seen or line.text in earlier_texts
            has_heir = any(each.path[1:] == line.path[1:] for each in added)
            is_retitled = not line.path and line.stamp in {e.stamp for e in added if not e.path}
            if not (line in loss.replaced or (is_earlier and has_heir) or is_retitled):
                yield REMOVED, line
        elif how != "stayed":
            # It may return to where it stood: as its heading comes back, or from an earlier place.
            is_taken = how == "displaced" and new.path in places and line not in loss.seen
            if new not in origins or is_taken:
                yield MISPLACED, line
        elif (
            line in loss.now
            and line not in loss.was
            and any(
                new in added and new.stamp == line.stamp for new in wordings(line, loss.replaced)
            )
        ):
            yield DOUBLED, line

    # Is each added line one that had gone from just there?
    for line in added:
        if line not in origins:
            in_its_place = [e for e in after if (e.note, e.path) == (line.note, line.path)]
            twins = [e for e in in_its_place if bare(e.text) == bare(line.text)]
            if any(twin in origins for twin in twins):
                is_one_entry = len({twin.opening for twin in twins}) < len(twins)
                yield DOUBLED if is_one_entry else TWO_PLACES, line
            else:
                is_known = any(old.text == line.text for old in loss.was + before)
                yield MISPLACED if is_known else NEW_WORDING, line
            continue
        twin, how = outside.get(origins[line], (None, "gone"))
        if twin not in undone or undone[twin][0] == line:
            continue
        # A copy under another title is a double. Under another heading, or in a note with no
        # title, it may be a line of its own that only reads the same.
        is_elsewhere = twin.path[1:] != line.path[1:] or twin.note[0] != line.note[0]
        if how in ("moved", "displaced") or (how == "stayed" and is_elsewhere):
            if loss.lost.get(origins[line], [""])[0] != WHOLE_NOTE:
                yield TWO_PLACES, line
        elif twin not in loss.replaced and (twin in loss.seen or is_as_late(line.text, twin.text)):
            yield DOUBLED, line
