"""Changes to one note's text: replacing a part of it, and taking an earlier change out again."""

import difflib
import os
import re
import unicodedata

from .errors import NotebookError

_MARKER = re.compile(r"[ \t]*(?:(?:[-*+•]|\d+[.)])[ \t]+)?(?:\[[ xX]\][ \t]+)?")
_TOKEN = re.compile(r"\w+|\W")
_MOST_TOKENS = 3000  # difflib's time grows with the square of its input

Hunk = tuple[int, int, list[str]]  # these tokens stand in place of tokens[start:end]


def replace_once(text: str, old: str, new: str) -> str | None:
    """`text` with `old` replaced, or None if it is not there."""
    forms = (old, unicodedata.normalize("NFC", old), unicodedata.normalize("NFD", old))
    old = next((form for form in forms if form in text), "")
    if not old:
        return None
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


def revert(before: str, after: str, present: str) -> str | None:
    """`present` without the change from `before` to `after`, or None if later ones overlap it."""
    if present in (before, after):
        return before
    tokens = _TOKEN.findall(after)
    hunks = sorted(_hunks(tokens, _TOKEN.findall(before)) + _hunks(tokens, _TOKEN.findall(present)))
    merged, at = [], 0
    for start, end, new in hunks:
        if start < at:
            return None
        merged += tokens[at:start] + new
        at = end
    return "".join(merged + tokens[at:]).strip()


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    head = len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[head:][::-1], new[head:][::-1]]))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if max(len(old), len(new)) > _MOST_TOKENS:
        return [(head, head + len(old), new)]
    # Spaces that two wordings happen to share must not cut one rewording into pieces.
    codes = difflib.SequenceMatcher(lambda token: token == " ", old, new, False).get_opcodes()
    return [(head + a, head + b, new[c:d]) for kind, a, b, c, d in codes if kind != "equal"]
