"""The Markdown that notes are read as: code, comments, front matter and tags."""

import functools
import re

from .diff import Patch, patched
from .strings import LETTER, fold

MAX_TAG = 200

_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +)?(```+(?=[^`\n]*$)|~~~+)(.*)", re.MULTILINE)
# A comment that opens within a line, as in `100%% sure`, does not run on into an item or an entry.
_UP_TO_AN_ITEM = r"(?:(?!<!--|\n[ \t]*[-*+\d](?!->)).)*?"
_COMMENT = re.compile(
    rf"^[ \t]*+(?:<!--(?:(?!<!--).)*?-->|%%.*?%%)|<!--{_UP_TO_AN_ITEM}-->|%%{_UP_TO_AN_ITEM}%%",
    re.DOTALL | re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"(?:# .*\n+)?(---[ \t]*\n[\w -]+:.*\n(?:.*\n){0,200}?---)[ \t]*$", re.M)
_TAGS_FIELD = re.compile(r"^tags?:(.*(?:\n[ \t]*-(?!--).*)*)", re.MULTILINE | re.IGNORECASE)
_NAME = rf"[{LETTER}]+(?:[-/][{LETTER}]+)*"
_TAG = re.compile(rf"[#＃](?<![A-Za-z0-9_/#&=?].)({_NAME})")
# A # in an address, a link, `code` or a priority such as [#A] is no tag.
_NOT_TAGS = re.compile(r"://\S+|\]\([^\s)]{0,500}|\[\[[^\[\]\n]*\]\]|`[^`\n]*`|\[#[ABC]\]")
_COLOUR = re.compile(r"(?=.*\d)(?:[\da-f]{6}|[\da-f]{8})|([a-f])\1\1(?:\1{3})?|[a-f]\d\d")


def prose(text: str) -> str:
    """The text with front matter, fenced code and comments blanked out. All keeps its offset."""
    spans = []
    if front := front_matter(text):
        spans.append(front.span(1))
    if "```" in text or "~~~" in text:
        spans += _fenced(text, spans[0][1] if spans else 0)
    text = blanked(text, spans)
    if "<!--" in text or "%%" in text:
        return blanked(text, [comment.span() for comment in _COMMENT.finditer(text)])
    return text


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    if not spans:
        return text
    blanks = [Patch(start, end, re.sub(".", " ", text[start:end])) for start, end in spans]
    return patched(text, blanks)


def _fenced(text: str, start: int) -> list[tuple[int, int]]:
    """A fence that is never closed is not code, or it would hide every todo added after it."""
    spans, opening = [], None
    for fence in _FENCE.finditer(text, start):
        if not opening:
            opening = fence
        elif _closes(fence, opening[1]):
            spans.append((opening.start(), fence.end()))
            opening = None
    return spans


def fence_left_open(text: str, opening: str) -> str:
    """The marks of the fence that is open after this text, given those of one open before it."""
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if not opening:
            opening = fence[1]
        elif _closes(fence, opening):
            opening = ""
    return opening


def _closes(fence: re.Match[str], opening: str) -> bool:
    return fence[1].startswith(opening) and not fence[2].strip()


def tags_in(text: str) -> set[str]:
    names = []
    if ("#" in text.removeprefix("# ") or "＃" in text) and _TAG.search(text):
        names = _TAG.findall(_NOT_TAGS.sub(" ", prose(text)))
    if front := front_matter(text):
        for field in _TAGS_FIELD.findall(front[1]):
            names += re.findall(_NAME, field)
    return set(filter(None, map(_tag, names)))


@functools.lru_cache(maxsize=1024)
def _tag(name: str) -> str:
    """The tag that `#name` is, or "" for a number or a colour."""
    tag = fold(name) if len(name) <= MAX_TAG else ""
    return "" if tag.isdigit() or _COLOUR.fullmatch(tag) else tag


def front_matter(text: str) -> re.Match[str] | None:
    return _FRONT_MATTER.match(text) if "---" in text[:2000] else None
