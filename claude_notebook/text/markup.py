"""The Markdown that notes are read as: code, front matter, list items and tags."""

import functools
import re
from typing import NamedTuple

from .strings import LETTER, cached_if_long, fold

MAX_TAG = 200

# What comes before the words of a list item: indentation or quote marks, a bullet, a box.
INDENT = r"[ \t\xa0>]*+"
BULLET = r"(?:[-*+•]|\d{1,9}[.)])"
BOX = r"\[[ \xa0/xX-]?\]"
DONE_BOXES = ("[x]", "[X]")
_ITEM = re.compile(
    rf"({INDENT})({BULLET}(?:[ \t\xa0]+|(?={BOX}\s)))?(?:({BOX})(?:[ \t\xa0]+|$))?(.*)", re.DOTALL
)
_FENCE = re.compile(r"^[ \t>]*(?:[-*+] +)?(```+(?=[^`\n]*$)|~~~+)(.*)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"(?:# .*\n+)?---[ \t]*\n([\w -]+:.*\n(?:.*\n){0,200}?)---[ \t]*$", re.M)
_TAGS_FIELD = re.compile(r"^tags?:(.*(?:\n[ \t]*-.*)*)", re.MULTILINE | re.IGNORECASE)
_NAME = rf"[{LETTER}]+(?:[-/][{LETTER}]+)*"
_TAG = re.compile(rf"[#＃](?<![A-Za-z0-9_/#&=?].)({_NAME})")
# A # in an address, a link, `code` or a priority such as [#A] is no tag.
_NOT_TAGS = re.compile(r"://\S+|\]\([^\s)]{0,500}|\[\[[^\[\]\n]*\]\]|`[^`\n]*`|\[#[ABC]\]")
_COLOUR = re.compile(r"(?=.*\d)(?:[\da-f]{6}|[\da-f]{8})|([a-f])\1\1(?:\1{3})?|[a-f]\d\d")


class Item(NamedTuple):
    """A line in its parts. One that is not a list item has neither bullet nor box."""

    indent: str
    bullet: str  # with the space after it
    box: str
    words: str

    @property
    def is_listed(self) -> bool:
        return bool(self.bullet or self.box)

    @property
    def is_done(self) -> bool:
        return self.box in DONE_BOXES


def item(line: str) -> Item:
    found = _ITEM.match(line)
    assert found  # Every part is optional.
    return Item(*found.groups(""))


def prose(text: str) -> str:
    """The text with front matter and fenced code blanked out. All else keeps its offset."""
    spans = []
    if front := front_matter(text):
        spans.append(front.span(1))
    if ("`" in text and "```" in text) or ("~" in text and "~~~" in text):  # The first is quicker.
        spans += _fenced(text, spans[0][1] if spans else 0)
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], " " * (end - start - 1), "\n"]
        done = end
    return "".join(pieces) + text[done:]


def _fenced(text: str, start: int) -> list[tuple[int, int]]:
    """A fence that is never closed is not code, or it would hide every todo added after it."""
    spans, opening = [], None
    for fence in _FENCE.finditer(text, start):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            spans.append((opening.start(), fence.end()))
            opening = None
    return spans


def tags_in(text: str) -> set[str]:
    if not ("#" in text or "＃" in text or "---" in text):
        return set()
    if "\n" in text or "]" in text or "`" in text or "://" in text:
        return _tags_among_markup(text)
    return set(filter(None, map(_tag, _TAG.findall(text))))


@cached_if_long
def _tags_among_markup(text: str) -> set[str]:
    names = []
    if (text.find("#", 1) > 0 or "＃" in text or not text.startswith("# ")) and _TAG.search(text):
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
