"""Whether some words name a line or a title. Only whole words count, so nothing is guessed."""

import re

from .outline import Line
from .strings import UNSPACED, fold

# Without spaces, a word is a whole run of one script. Here are Han, hiragana, katakana, Hangul,
# and those of South-East Asia.
_RUN = r"[\u3400-\u9fff々]+|[ぁ-ゟ]+|[ァ-ヺー]+|[가-힣]+|[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]+"
_NUMBER = rf"(?<!\w)-?\d++(?:[-.,:/]\d++)*+(?![^\W{UNSPACED}])"  # such as -50, 1,500 or 2027-02-03
# Those, a word such as C++, or an emoji or another lone character
_WORD = rf"{_NUMBER}|{_RUN}|[^\W{UNSPACED}]+(?:\+\+|#)?|[^\0-\x7f’]"


def words_in(text: str) -> list[str]:
    """A text that has none, such as `---`, is one itself."""
    return re.findall(_WORD, fold(text)) or text.split()


def has_words(text: str, wanted: str) -> bool:
    """Whether a text has each of the wanted words, whole and in any order, and each lone sign."""
    has = f" {' '.join(words_in(text))} "
    parts = [part for part in wanted.split() if part.strip("-,.&")] or [wanted]
    return all(f" {' '.join(words_in(part))} " in has or part in text.split() for part in parts)


def is_whole(wanted: str, item: Line) -> bool:
    """Whether the words are all of an item, but for its tags, its days and what follows those."""
    wordings = [item.words, item.bare_words]
    if item.own_plans:
        before_its_day = item.around_its_days[0].rstrip(" 🔁")
        wordings += [before_its_day, before_its_day.removesuffix(" on")]
    untagged = [re.sub(r"(?<!\S)#\S+", " ", wording) for wording in wordings]
    return words_in(wanted) in map(words_in, wordings + untagged)
