"""Which pieces of a query tell, in scripts without spaces: Chinese, Japanese, Korean and others.

Such a run of text is looked up by its characters and its pairs of them. A function word of one
character is often also a part of another word, as 的 is of 目的, so it never cuts a pair.
"""

import functools
import re
from collections.abc import Container

from .languages import FUNCTION_WORDS
from .words import RUN, pairs

_HIRAGANA = re.compile("[\u3041-\u3096]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_SURELY_PARTICLES = ("은", "는", "을", "를")  # Korean's others also end many nouns.


def telling_pieces(run: str, known: Container[str]) -> set[str]:
    """Of a simplified run. `known` has those that are in the notebook."""
    parts = _long_function_words().sub(" ", run).split()
    telling = {pair for part in parts for pair in pairs(part) if not is_only_function(pair)}
    if parts and run.startswith(parts[0]) and _HIRAGANA.match(run):
        telling.update(pairs(parts[0])[:1])  # Nothing starts with particles: もも is a peach.
    is_a_known_word = len(run) > 1 and all(pair in known for pair in pairs(run))
    if run.endswith(_SURELY_PARTICLES) or not is_a_known_word:
        telling.update(word for part in parts for word in _words_between(part) if len(word) == 1)
    return telling


def is_only_function(characters: str) -> bool:
    return all(character in FUNCTION_WORDS for character in characters)


def _words_between(part: str) -> list[str]:
    """What lies between function words of one character. Korean has those only at a word's end."""
    if _HANGUL.match(part):
        return [part[:-1] if is_only_function(part[-1]) else part]
    return "".join(" " if is_only_function(each) else each for each in part).split()


@functools.cache
def _long_function_words() -> re.Pattern[str]:
    words = [word for word in FUNCTION_WORDS if len(word) > 1 and RUN.fullmatch(word)]
    return re.compile("|".join(sorted(words, key=len, reverse=True)))
