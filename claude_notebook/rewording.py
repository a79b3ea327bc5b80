"""Changes to one note's text: replacing a part of it, and merging two changes to it."""

import difflib
import itertools
import os
import re
import unicodedata

from .errors import NotebookError

_MARKER = re.compile(r"[ \t]*(?:(?:[-*+•]|\d+[.)])[ \t]+)?(?:\[[ xX]?\][ \t]+)?")
_TOKEN = re.compile(r"\w+|\W")
_MOST_PAIRS = 400  # of lines to compare with each other

Hunk = tuple[int, int, list[str]]  # these lines or tokens stand in place of old[start:end]


def replace_once(text: str, old: str, new: str) -> str:
    forms = (old, unicodedata.normalize("NFC", old), unicodedata.normalize("NFD", old))
    if not (old := next((form for form in forms if form in text), "")):
        raise NotebookError("old is not in that note. Copy it exactly.")
    at = text.find(old)
    whole = _whole_lines(text, old)
    if text.find(old, at + 1) >= 0:
        if len(whole) != 1:
            raise NotebookError(
                f"old occurs {max(text.count(old), 2)} times in the note, so nothing was changed. "
                "Include more of the text around the one you mean."
            )
        at = whole[0][1]
    if whole and not new:  # Leave no empty line or bare bullet behind.
        return text[: whole[0][0]] + text[whole[0][2] + 1 :]
    return text[:at] + new + text[at + len(old) :]


def _whole_lines(text: str, old: str) -> list[tuple[int, int, int]]:
    """Where `old` is a whole line or list item: the line's start, its own, and the line's end."""
    found = []
    for match in re.finditer(re.escape(old) + r"[ \t]{0,9}$", text, re.MULTILINE):
        start = text.rfind("\n", 0, match.start()) + 1
        if _MARKER.fullmatch(text, start, match.start()):
            found.append((start, match.start(), match.end()))
    return found


def merge(base: str, first: str, second: str) -> str | None:
    """`base` with the changes that made `first` and `second` of it, or None if they clash.

    Lines are matched first, so that a tick stays on its todo; words only within one line.
    """
    if second in (base, first):
        return first
    lines = base.split("\n")
    ours = _line_hunks(lines, first.split("\n"))
    theirs = {(start, end): new for start, end, new in _line_hunks(lines, second.split("\n"))}
    hunks = []
    for start, end, new in ours:
        other = theirs.get((start, end))
        if other == new:
            continue
        if other and end - start == len(new) == len(other) == 1:
            tokens = _TOKEN.findall(lines[start])
            both = [h for line in new + other for h in _hunks(tokens, _TOKEN.findall(line))]
            if (merged := _apply(tokens, both)) is None:
                return None
            theirs[start, end] = ["".join(merged)]
        else:
            hunks.append((start, end, new))
    merged = _apply(lines, hunks + [(*span, new) for span, new in theirs.items()])
    return None if merged is None else "\n".join(merged).strip()


def _apply(parts: list[str], hunks: list[Hunk]) -> list[str] | None:
    merged, at = [], 0
    for start, end, new in sorted(hunks, key=lambda hunk: hunk[:2]):
        if start < min(at, end):
            return None
        merged += parts[at:start] + new
        at = max(at, end)
    return merged + parts[at:]


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) * len(new) > 10**9:  # difflib could take minutes.
        return [(head, head + len(old), new)]
    # Spaces that two wordings happen to share must not cut one rewording into pieces.
    codes = difflib.SequenceMatcher(" ".__eq__, old, new).get_opcodes()
    return [(head + a, head + b, new[c:d]) for kind, a, b, c, d in codes if kind != "equal"]


def _line_hunks(old: list[str], new: list[str]) -> list[Hunk]:
    return [
        part for start, end, lines in _hunks(old, new) for part in _split(old, start, end, lines)
    ]


def _split(old: list[str], start: int, end: int, new: list[str]) -> list[Hunk]:
    """A hunk cut at each line that was only reworded."""
    if 1 < (end - start) * len(new) <= _MOST_PAIRS:
        pairs = itertools.product(range(start, end), range(len(new)))
        best, a, b = max((likeness(old[a], new[b]), a, b) for a, b in pairs)
        if best >= 0.6:
            above, below = _split(old, start, a, new[:b]), _split(old, a + 1, end, new[b + 1 :])
            return [*above, (a, a + 1, [new[b]]), *below]
    return [(start, end, new)] if end > start or new else []


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by how their beginnings read without any bullet or box."""
    one, other = (_MARKER.sub("", text[:200], count=1) for text in (one, other))
    return difflib.SequenceMatcher(None, one, other).ratio()
