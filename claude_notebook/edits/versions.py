"""Compares two versions of a note: which old line is which new one, and what was taken back.

identity.py says what a line's text, key and form are.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import date
from typing import NamedTuple

from ..text.diff import hunks, rows_kept
from ..text.outline import DONE, TITLE, Line, Outline, outline
from ..text.titles import title_of
from .days import has_moved_on, moved_by
from .identity import form, key, text
from .past import Past
from .places import Pairs, match, pair_up, unpaired


class Versions(NamedTuple):
    old: Outline
    new: Outline
    same: Pairs  # each old line, with the new one that stands for it
    taken_back: Pairs  # those among them that have another wording, or have lost a tick made here
    went: list[Line]  # the old lines that are in no pair
    came: list[Line]  # and the new ones


def compare(old_text: str, new_text: str, past: Past) -> Versions:
    """`past` is that of the old text."""
    # Only a titled note has entries. If one version has lost its title, they are still its places.
    has_entries = bool(title_of(old_text) or title_of(new_text))
    old, new = outline(old_text, has_entries), outline(new_text, has_entries)
    same = _pair_lines(old, new, past)

    # A repeat that was ticked there has reopened its children, and that takes nothing from them.
    if (moved_on := _with_children_moved_on(old, same, past)) != old_text:
        old = outline(moved_on, has_entries)
        same = _pair_lines(old, new, past)

    taken_back = {line: now for line, now in same.items() if _is_taken_back(line, now, past)}
    return Versions(old, new, same, taken_back, *unpaired(old.content, new.content, same))


def differ_only_by_ticks(line: Line, now: Line) -> bool:
    """A repeat on other days is another repeat."""
    if line.due and now.due and line.due.first != now.due.first:
        return key(line) == key(now) and (has_moved_on(line, now) or has_moved_on(now, line))
    return key(line) == key(now)


def _is_taken_back(line: Line, now: Line, past: Past) -> bool:
    if text(line) == text(now):
        return False
    if not differ_only_by_ticks(line, now) or form(now) in past.earlier_forms(line):
        return True
    is_unticked = (line.state == DONE and now.state != DONE) or has_moved_on(now, line)
    return is_unticked and past.wrote_exactly(line)


def _with_children_moved_on(old: Outline, same: Pairs, past: Past) -> str:
    texts = [line.text for line in old.lines]
    for line, now in same.items():
        if line.due and now.due and has_moved_on(line, now) and not _is_taken_back(line, now, past):
            days = date.fromisoformat(now.due.first) - date.fromisoformat(line.due.first)
            texts[line.number + 1 : line.end] = moved_by(old, line, days)[1:]
    return "\n".join(texts)


# Pairing


def _pair_lines(old: Outline, new: Outline, past: Past) -> Pairs:
    """First the lines that have one place, then those whose place only a new layout has changed."""
    same = _pair_by_place(old, new, past)
    if len(same) == len(old.content):
        return same
    laid_out = _laid_out_like(old, new, same)
    if laid_out == old.text:
        return same
    taken = set(same.values())
    for line, now in _pair_by_place(outline(laid_out, old.has_entries), new, past).items():
        if now not in taken and key(line) == key(now):
            same.setdefault(old.lines[line.number], now)
    return same


def _pair_by_place(old: Outline, new: Outline, past: Past) -> Pairs:
    children = old.children() | new.children()
    keys_under = {parent: tuple(map(key, lines)) for parent, lines in children.items()}
    clues: list[Callable[[Line], Hashable]] = [
        lambda line: (line.text, keys_under.get(line)),  # Equal parents differ by their children.
        text,
        key,
        lambda line: line.rank == TITLE or None,  # A note has one title, whatever it says.
    ]

    def in_one_place(olds: list[Line], news: list[Line]) -> Pairs:
        pairs = pair_up(olds, news, clues)
        earlier = with_earlier_forms(*unpaired(olds, news, pairs), past)
        pairs |= {line: now for line, now in earlier.items() if _kind(line) == _kind(now)}
        return pairs | _reworded_parents(olds, news, pairs, keys_under)

    return match(old, new, in_one_place)


def _kind(line: Line) -> tuple[bool, bool]:
    """A line cannot take the row of another kind, as that would move those around it."""
    return line.is_heading, bool(line.date)


def with_earlier_forms(went: list[Line], came: list[Line], past: Past) -> Pairs:
    """Each line that went, with one that came and is just what it was before a change made here."""
    waiting = defaultdict(list)
    for line in reversed(came):
        waiting[form(line)].append(line)
    pairs = {}
    for line in went if came else ():
        if known := sorted(filter(waiting.get, past.earlier_forms(line))):
            pairs[line] = waiting[known[0]].pop()
    return pairs


def _reworded_parents(
    olds: list[Line], news: list[Line], pairs: Pairs, keys_under: dict[Line, tuple[str, ...]]
) -> Pairs:
    """A heading or parent was only reworded if all that stood under it is under a new one.

    An entry of another date is another entry, however it reads.
    """
    went, came = unpaired(olds, news, pairs)
    on_both_sides = set(map(key, olds)) & set(map(key, news)) if went and came else set()

    def first_child(line: Line) -> Hashable:
        is_on_one_side = line in keys_under and key(line) not in on_both_sides
        return (line.date, line.rank, keys_under[line][0]) if is_on_one_side else None

    found = pair_up(went, came, [first_child]).items()
    return {line: now for line, now in found if set(keys_under[line]) <= set(keys_under[now])}


def _laid_out_like(old: Outline, new: Outline, same: Pairs) -> str:
    """The old text with the new headings, and the new indentation of each unchanged line."""
    texts = [same.get(line, line).text if line.is_heading else line.text for line in old.lines]
    was, now = list(map(key, old.lines)), list(map(key, new.lines))
    for old_number, new_number in rows_kept(len(was), hunks(was, now)):
        if was[old_number] == now[new_number]:
            line, indent = old.lines[old_number], new.lines[new_number].indent
            texts[old_number] = indent + line.text.removeprefix(line.indent)
    return "\n".join(texts)
