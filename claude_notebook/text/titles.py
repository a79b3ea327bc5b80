"""Titles, and the [[links]] that lead to them."""

import re
import unicodedata
from collections.abc import Container

from .diff import Patch, patched
from .markup import prose
from .strings import check_text, fold, quoted, without_accents

MAX_TITLE = 200

_TITLE = re.compile(r"#[^\S\n]+(\S.*)")
# [[Title]], [[Title#a heading]] or [[Title|other words]]. The title may be C# or Flat #2.
_LINK = re.compile(
    r"\[\[((?:[^\[\]|#\n]|#(?=[\]| ])|(?<= )#){1,200})(?=[#|][^\[\]\n]{0,200}\]\]|\]\])"
)


def title_of(text: str) -> str:
    """A first line of `# Title` gives a note its title."""
    found = _TITLE.match(text, 0, 5 * MAX_TITLE)
    return found[1].strip() if found else ""


def body_of(text: str) -> str:
    """The text under the title."""
    return text.partition("\n")[2] if title_of(text) else text


def titled(title: str, body: str) -> str:
    """The text of a titled note. A body that starts with the title does not get it twice."""
    if title_of(body) and same_title(title_of(body), title):
        return body
    return f"# {title}\n{body}".rstrip()


def clean_title(title: str) -> str:
    check_text("title", title, MAX_TITLE)
    return " ".join(title.split()).removeprefix("# ")


def quoted_title(title: str) -> str:
    return quoted(title, MAX_TITLE)


def title_key(title: str) -> str:
    """What a title is found by: `Gran's café-list 🛒` and `grans cafe list` have one key."""
    if not title:
        return ""
    folded = without_accents(fold(title))
    key = folded if folded.isascii() else "".join(c for c in folded if not _is_emoji(c))
    key = re.sub("['’‘ʼ`]", "", key)
    key = re.sub(r"(?<=\w)[-_‐–](?=\w)", " ", key)
    return " ".join(key.rstrip(": ").split()) or folded


def same_title(one: str, other: str) -> bool:
    """An emoji may be left out, but `🏠 Jobs` is not `💼 Jobs`."""
    emoji = [{c for c in title if unicodedata.category(c) == "So"} for title in (one, other)]
    return title_key(one) == title_key(other) and (not all(emoji) or emoji[0] == emoji[1])


def _is_emoji(character: str) -> bool:
    return unicodedata.category(character) in ("So", "Sk") or character in "\ufe0f\u200d"


def links_in(text: str) -> set[str]:
    """The keys of the titles that the text links to."""
    return set(map(title_key, linked_titles(text)))


def can_be_linked(title: str) -> bool:
    """A title with `]` or `|` in it cannot."""
    return bool(title) and links_in(f"[[{title}]]") == {title_key(title)}


def linked_titles(text: str) -> set[str]:
    """As its links spell them."""
    return set(_LINK.findall(prose(text))) if "[[" in text else set()


def relink(text: str, spellings: Container[str], new_title: str) -> str:
    """The text with the links that are spelled so leading to another title."""
    links = (link for link in _LINK.finditer(prose(text)) if link[1] in spellings)
    return patched(text, [Patch(*link.span(1), new_title) for link in links])
