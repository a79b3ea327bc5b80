"""Puts lost lines back into what their note has become. Where it cannot be sure, it says so."""

import itertools
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from ..text.outline import TITLE, Line, in_order, outline
from ..text.titles import title_of
from .identity import form, key, text
from .past import Past
from .places import Pairs, Placed, as_text, pair_up, put_in
from .versions import Versions, compare, differ_only_by_ticks, with_earlier_forms


class Restored(NamedTuple):
    text: str
    back: list[Line]  # the old lines that are there again
    handed_over: list[Line]  # those that are not, since their place cannot be told exactly
    gave_way: list[Line]  # present lines that went, as each was what one of those had been
    both_kept: list[tuple[Line, Line]]  # a line that is back, and what may be another wording of it
    other_title: str  # a lost title, if the note keeps one that the history does not know
    returned: list[Line]  # lines that had been removed here, and stay


class _Reworded(NamedTuple):
    """The lost lines that have a pair in the present text, by what is done with that."""

    gives_way: Pairs  # It is the line itself, before a tick or a rewording made here.
    stays_beside: Pairs  # The other side has reworded it too.
    other_title: str


def put_back(old_text: str, numbers: set[int], present_text: str, past: Past) -> Restored:
    """The present text with these lines of the old. Only what one of them once was gives way."""
    versions = compare(old_text, present_text, past)
    lost = {line for line in [*versions.went, *versions.taken_back] if line.number in numbers}
    restored = _with_lines(versions, lost - _with_no_exact_place(versions, lost), past)
    if not restored:  # Those would have taken some other line out of its place.
        restored = Restored(present_text, [], [], [], [], "", [])
    is_settled = {*restored.back, *versions.old.lines[: bool(restored.other_title)]}
    return restored._replace(handed_over=in_order(lost - is_settled))


def _with_no_exact_place(versions: Versions, lost: set[Line]) -> set[Line]:
    """The lost lines that could belong in more than one place."""
    old, new = versions.old, versions.new
    only_one_has_entries = bool(title_of(old.text)) != bool(title_of(new.text))
    if only_one_has_entries and (old.dated or new.dated):
        return set() if lost == {old.lines[0]} else lost
    unclear = _equal_places(versions)
    return {line for line in lost if not unclear.isdisjoint(line.place)}


def _equal_places(versions: Versions) -> set[Line]:
    """The old headings, entries and parents that are not the only ones of their name and place."""

    def name(line: Line) -> Hashable:
        return tuple(
            each.date if each.is_heading and each.date else key(each)
            for each in [*line.place, line]
        )

    parents = versions.old.children()
    if not parents:
        return set()
    in_the_old, in_the_new = (
        Counter(map(name, each.content)) for each in (versions.old, versions.new)
    )

    def has_an_equal(line: Line) -> bool:
        itself = 1 if line in versions.same else 0  # how often it is in the new text
        return in_the_old[name(line)] > 1 or in_the_new[name(line)] > itself

    return set(filter(has_an_equal, parents))


def _with_lines(versions: Versions, lost: set[Line], past: Past) -> Restored | None:
    """None if any line would then stand in a wrong place."""
    # A lost line is either missing, or there in other words.
    missing = [line for line in versions.went if line in lost]
    reworded = _sort_the_reworded(versions, lost, past)
    same = _pairs_that_hold(versions.same, missing, reworded.stays_beside)

    # What a lost line once was gives way to it: it goes, or gets the later wording.
    new_texts: dict[Line, str | None] = dict.fromkeys(
        _in_their_earlier_places(versions, missing, past)
    )
    for line, now in reworded.gives_way.items():
        new_texts[now] = now.indent + line.text.removeprefix(line.indent)
    wanted = [*missing, *reworded.stays_beside]
    merged = put_in(versions.old, wanted, versions.new, same, new_texts)
    if not _all_are_in_their_places(merged, versions, same):
        return None

    # The rest is only for the reply.
    staying = [line for line in versions.came if line not in new_texts]
    beside = reworded.stays_beside | _under_the_same_parents(missing, staying, same)
    return Restored(
        text=as_text(merged),
        back=in_order([*wanted, *reworded.gives_way]),
        handed_over=[],
        gave_way=list(new_texts),
        both_kept=list(beside.items()),
        other_title=reworded.other_title,
        returned=list(filter(past.removed, staying)),
    )


def _all_are_in_their_places(merged: list[Placed], versions: Versions, same: Pairs) -> bool:
    """Whether each line of the merged text reads as under the parent that it had on either side."""
    as_it_was = {now: line for line, now in same.items()}
    for line in outline(as_text(merged), versions.new.has_entries).content:
        origin = merged[line.number].origin
        parent = merged[line.parent.number].origin if line.parent else None
        had = [each.parent for each in (origin, as_it_was.get(origin)) if each]
        if parent not in [*had, *(same.get(each) for each in had if each in same)]:
            return False
    return True


def _sort_the_reworded(versions: Versions, lost: set[Line], past: Past) -> _Reworded:
    gives_way, stays_beside, other_title = {}, {}, ""
    for line, now in versions.taken_back.items():
        if line not in lost:
            continue
        if differ_only_by_ticks(line, now) or form(now) in past.earlier_forms(line):
            gives_way[line] = now
        elif line.rank == TITLE:  # A note cannot keep both.
            other_title = line.words
        else:
            stays_beside[line] = now
    return _Reworded(gives_way, stays_beside, other_title)


def _pairs_that_hold(same: Pairs, missing: list[Line], kept_apart: Pairs) -> Pairs:
    """A line that goes under a parent which is put back needs its inner parents put back too."""
    pairs = {line: now for line, now in same.items() if line not in kept_apart}
    for line in missing:
        for outer, inner in itertools.pairwise(line.place):
            if outer not in pairs:
                pairs.pop(inner, None)
    return pairs


def _in_their_earlier_places(versions: Versions, missing: list[Line], past: Past) -> list[Line]:
    """Lines that were moved here, where they stood before. One stays if it would strand another."""
    earlier = with_earlier_forms(missing, versions.came, past)
    moved = {now: None for line, now in earlier.items() if text(line) == text(now)}
    return [
        line
        for line in moved
        if all(each in moved for each in versions.new.under(line) if text(each))
    ]


def _under_the_same_parents(missing: list[Line], staying: list[Line], same: Pairs) -> Pairs:
    """Each missing line, with one of the other side's that could be another wording of it."""

    def parent_and_kind(line: Line) -> Hashable:
        return line.parent and same.get(line.parent, line.parent), line.is_heading, line.date

    return pair_up(missing, staying, [parent_and_kind])
