"""Tells whether some lines are a list, and how its next items begin."""

import itertools
import re
from collections.abc import Callable, Iterator

from ..text.outline import ITEM, Line

BOX = "[ ] "


def is_checklist(lines: list[Line]) -> bool:
    return _has_only(lines, lambda line: bool(line.box) and not line.date, allow_days=False)


def is_list(lines: list[Line]) -> bool:
    """Items that all begin with a date are the entries of a log."""
    has_only_items = _has_only(lines, lambda line: line.is_listed, allow_days=True)
    return has_only_items and any(line.is_listed and not line.date for line in lines)


def _has_only(lines: list[Line], is_item: Callable[[Line], bool], allow_days: bool) -> bool:
    """Apart from headings, from what stands under an item, and from code or rules among items."""
    has_filler = False
    for line in itertools.filterfalse(is_item, lines):
        is_nested = line.parent and not line.parent.is_heading
        is_heading = line.is_heading and (not line.date or (allow_days and not line.words))
        if is_nested or is_heading or not line.text.strip():
            continue
        if not line.is_code and line.text.strip(" -"):
            return False
        has_filler = True
    return not has_filler or any(map(is_item, lines))


def has_only_todos(lines: list[Line], if_empty: bool) -> bool:
    """Lines that are only headings count as empty."""
    return is_checklist(lines) and (if_empty or any(line.box for line in lines))


def next_bullets(lines: list[Line]) -> Iterator[str]:
    """Those of further items. A numbered list counts on."""
    outermost = [line for line in lines if line.is_listed and line.rank == ITEM]
    bullet = outermost[-1].bullet if outermost else "- "
    numbers = itertools.count(int(re.sub(r"\D", "", bullet) or 0) + 1)
    return (re.sub(r"\d+", str(number), bullet) for number in numbers)
