"""Compares single lines by their words, whatever their bullet, box, case or spacing."""

import functools
import re
from collections.abc import Iterable, Sequence

from .markup import item
from .note import Note
from .strings import UNSPACED, decode, fold

# A number such as -50, 1,500 or 2027-02-03; a word such as C++; or an emoji or a lone character
_WORD = (
    rf"(?<!\w)-?\d++(?:[-.,:/]\d++)*+(?![^\W{UNSPACED}])|[^\W{UNSPACED}]+(?:\+\+|#)?|[^\0-\x7f’]"
)


def key(line: str) -> str:
    return fold(item(line).words)


def keys(notes: Iterable[Note]) -> set[str]:
    """Of the notes' lines as the file has them: a first line has its date."""
    return {key(decode(line)) for note in notes for line in note.raw.splitlines()}


@functools.lru_cache(maxsize=1024)
def words(line: str) -> tuple[str, ...]:
    """A line that has none, such as `---`, is one itself."""
    return tuple(re.findall(_WORD, key(line)) or key(line).split())


def phrase(lines: Iterable[str]) -> str:
    """The lines' words in order, with a space on each side of each."""
    return f" {' '.join(word for line in lines for word in words(line))} "


def overlap(line: str, other: str) -> float:
    """The share of a line's words that another has too."""
    own = set(words(line))
    return len(own.intersection(words(other))) / max(len(own), 1)


def is_mostly_in(line: str, other: str) -> bool:
    return overlap(line, other) > 0.5


def extends(line: str, shorter: str) -> bool:
    """Whether a line has all the words of another, in their order."""
    return bool(words(shorter)) and has_in_order(line, words(shorter))


def has_in_order(line: str, wanted: Sequence[str], may_be_respelled: bool = False) -> bool:
    rest = iter(words(line))
    if may_be_respelled:
        return all(any(has == word or _respells(has, word) for has in rest) for word in wanted)
    return all(word in rest for word in wanted)


def _respells(new: str, word: str) -> bool:
    """Whether a long word has only gained a letter, or had two swapped: `plumbr` to `plumber`."""
    if not (5 <= len(word) <= 30 and word.isalpha() and 0 <= len(new) - len(word) <= 1):
        return False
    places = range(len(word))
    swapped = (word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :] for at in places)
    return new in swapped or any(new[:at] + new[at + 1 :] == word for at in places)


def with_box_of(line: str, other: str) -> str:
    own, box = item(line).box, item(other).box
    return line.replace(own, box, 1) if own and box else line
