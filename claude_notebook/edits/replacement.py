"""Replaces one piece of a note's text, and refuses whatever would be a guess."""

import re
from collections.abc import Container, Iterable

from ..errors import NotebookError
from ..text.diff import Hunk, differences
from ..text.outline import Line, Outline, outline, read_line
from ..text.strings import LETTER, UNSPACED, line_at, line_start, normalize, quoted

_QUOTES = str.maketrans("’‘ʼ“”„\xa0\u202f", "'''\"\"\"  ")  # Each stands for the plain one.
_IN_A_WORD = rf"(?![{UNSPACED}])[{LETTER}]"
# Between two letters, within 1,500 or 3.5, or within don't
_INSIDE_A_WORD = (
    rf"(?<={_IN_A_WORD})(?={_IN_A_WORD})|(?<=\d[.,])(?=\d)|(?<=\d)(?=[.,]\d)"
    r"|(?<=n)(?='t\b)|(?<=[a-z]')(?=[a-z])"
)
_BLANK_REST = re.compile(r"[^\S\n]*$", re.MULTILINE)
_MOST_PLACES = 5000  # to look at, when the old text is something like one letter


def replace_once(text: str, old: str, new: str) -> str:
    """The text with `new` in place of `old`, which must be whole words and occur once."""
    if old.strip("\n") and not new.strip("\n"):  # A line goes with its end, given or not.
        old, new = old.strip("\n"), ""
    plain = text.translate(_QUOTES)
    forms = (old, normalize("NFC", old), normalize("NFD", old))
    spellings = [form.translate(_QUOTES) for form in forms]
    old = next((spelling for spelling in spellings if spelling in plain), old)
    start = _place(plain, old, new)
    end = start + len(old)
    if not new and (rest := _without_lines(text, start, end)) is not None:
        return rest
    return text[:start] + new + text[end:]


def _without_lines(text: str, start: int, end: int) -> str | None:
    """If a piece is all the words of its lines, they go: with bullet or date, and with children."""
    lines = outline(text).lines
    first, last = (text.count("\n", 0, offset) for offset in (start, end))
    left = text[line_start(text, start) : start].removeprefix(lines[first].stamp)
    if read_line(left).words or not _ends_its_line(text, end):
        return None
    items = [line for line in lines[first : last + 1] if not line.is_heading]
    below = max([last + 1, *(line.end for line in items)])
    rest = "\n".join(line.text for line in lines[:first] + lines[below:])
    return with_places_kept(text, rest)


def without_items(note: Outline, items: Iterable[Line]) -> str:
    """The text without these lines and all that stands under them."""
    numbers = {number for item in items for number in range(item.number, item.end)}
    rest = "\n".join(line.text for line in note.lines if line.number not in numbers)
    return with_places_kept(note.text, rest)


def with_places_kept(before: str, after: str, newer: Container[int] = ()) -> str:
    """`after` lacks some lines of `before`. Have those that stay keep their place and day.

    `newer` has the numbers of the lines whose heading or parent must stay too.
    """
    note = outline(before)
    # Among entries that read alike, a diff cannot tell which lines went. Mostly it need not.
    if not (note.dated or newer) or _placings(outline(after)) <= _placings(note):
        return after
    hunks = differences(before, after)
    rewordings = [hunk for hunk in hunks if hunk.new]
    removed = {number for start, end, new in hunks if not new for number in range(start, end)}
    reworded = {number for start, end, _ in rewordings for number in (start, *range(start, end))}

    # From the bottom up, so that what becomes of a line's children is known before its own turn.
    for line in reversed(note.content):
        under = [each.number for each in note.under(line) if each.text.strip()]
        staying = [number for number in under if number not in removed]
        if line.number not in removed:
            if _is_an_emptied_day(line, under, staying, reworded):
                removed.add(line.number)
        elif _must_leave_its_date(line, under, staying):
            removed.remove(line.number)
            rewordings.append(Hunk(line.number, line.number + 1, [line.stamp.rstrip()]))
        elif any(number in newer for number in staying):
            removed.remove(line.number)
    return _with_hunks(before, rewordings + [Hunk(number, number + 1, []) for number in removed])


def _placings(note: Outline) -> set[tuple[str, str, bool]]:
    """Each line, with its parent, and whether it is a date with nothing to it."""
    return {
        (n.text, n.parent.text if n.parent else "", not n.words and n.end == n.number + 1)
        for n in note.content
    }


def _is_an_emptied_day(
    line: Line, under: list[int], staying: list[int], reworded: set[int]
) -> bool:
    """A date that stands alone goes with the last line under it, unless another takes its place."""
    is_only_a_date = line.date and line.is_heading and not line.words
    gains_a_line = line.number in reworded or line.end in reworded
    return bool(is_only_a_date and under and not staying and not gains_a_line)


def _must_leave_its_date(line: Line, under: list[int], staying: list[int]) -> bool:
    """The rest of an entry needs its date. Removing just a bare date, though, is meant."""
    is_just_the_date = not line.words and staying == under
    return bool(line.date and line.is_heading and staying and not is_just_the_date)


def _with_hunks(text: str, hunks: list[Hunk]) -> str:
    lines = text.split("\n")
    for start, end, new in sorted(hunks, reverse=True):
        lines[start:end] = new
    return "\n".join(lines)


def _place(text: str, old: str, new: str) -> int:
    """Where the one occurrence that is meant starts. A whole line or list item wins."""
    starts = _occurrences(text, old)
    if not starts:
        raise NotebookError("old is not in that note. Copy it exactly.")
    words = [at for at in starts if _is_whole_words(text, at, at + len(old))]
    if not words:
        raise NotebookError(
            f"old is only part of {quoted(_widened(text, starts[0], starts[0] + len(old)))}, so "
            "nothing was changed. Give whole words."
        )
    items = [at for at in words if _is_whole_item(text, at, at + len(old))]
    places = items or words
    if len(places) > 1 or len(starts) > _MOST_PLACES:
        raise NotebookError(
            f"old occurs {max(text.count(old), 2)} times in the note, so nothing was changed. "
            "Include more of the text around the one you mean."
        )
    if not items and _takes_it_for_an_item(text, places[0], old, new):
        line = line_at(text, places[0] + len(old) - 1)
        raise NotebookError(
            f"old is only part of the item {quoted(line, 200)}, so nothing was changed. "
            "If that is the item you mean, give all of it."
        )
    return places[0]


def _occurrences(text: str, part: str) -> list[int]:
    starts: list[int] = []
    at = text.find(part)
    while at >= 0 and len(starts) <= _MOST_PLACES:
        starts.append(at)
        at = text.find(part, at + 1)
    return starts


def _is_whole_words(text: str, start: int, end: int) -> bool:
    inside = re.compile(_INSIDE_A_WORD)
    return not (inside.match(text, start) or inside.match(text, end))


def _ends_its_line(text: str, end: int) -> bool:
    return bool(_BLANK_REST.match(text, end))


def _is_whole_item(text: str, start: int, end: int) -> bool:
    """Whether only a bullet or a box comes before it on its line, and nothing after."""
    if text[end - 1] == "\n" or not _ends_its_line(text, end):
        return False
    return not read_line(text[line_start(text, start) : start]).words


def _takes_it_for_an_item(text: str, start: int, old: str, new: str) -> bool:
    """Whether the edit takes `milk` for the item `oat milk`, or `- milk` for `- milk tea`."""
    old, new = old.removesuffix("\n"), new.removesuffix("\n")
    if not read_line(line_at(text, start + len(old) - 1)).is_listed:
        return False
    before, after = read_line(old.rpartition("\n")[2]), read_line(new.rpartition("\n")[2])
    if not before.words[:1].isalnum():  # A lone box, a #tag or a (remark) is no item.
        return False
    goes_on = not _ends_its_line(text, start + len(old))
    return not new.strip() or (goes_on and (before.is_listed or after.is_listed))


def _widened(text: str, start: int, end: int) -> str:
    """A piece of the text, with the rest of the words that it begins and ends in."""
    before = re.split(r"\s", text[max(start - 25, 0) : start])[-1]
    after = re.split(r"\s", text[end : end + 25])[0]
    return before + text[start:end] + after
