"""The notebook's words, for finding those that a query's word may have meant."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

MOST = 8  # spellings that one misspelt word may stand for


class Vocabulary:
    def __init__(self, words: Iterable[str] = ()) -> None:
        """Words are kept joined in strings, which take a tenth of the memory and scan quickly."""
        self._text = "\n"
        self._added: set[str] = set()
        self._groups: dict[tuple[str, int], str] = {}
        self._take(list(words))

    def add(self, words: set[str]) -> None:
        self._take([word for word in words - self._added if not word.isdigit()])
        self._added |= words

    def _take(self, words: list[str]) -> None:
        self._text += "\n".join([*words, ""])
        groups = defaultdict(list)
        for word in filter(str.isalpha, words):
            for group in _groups(word, len(word)):
                groups[group].append(word)
        for group, members in groups.items():
            self._groups[group] = " ".join([self._groups.get(group, ""), *members])

    def longer(self, word: str, known: bool, most: int) -> list[str]:
        """Words that start with this one or, if it is long enough to be a part, contain it."""
        size = len(word) + (word[0] > "\u036f") + (not known)  # Other scripts say more per letter.
        if size < 4:
            return []
        found = [*itertools.islice(self._containing("\n" + word if size < 5 else word), 200)]
        return sorted(set(found) - {word}, key=lambda other: (len(other), other))[:most]

    def _containing(self, part: str) -> Iterator[str]:
        text, end = self._text, 0
        while (at := text.find(part, end)) >= 0:
            end = text.index("\n", at + 1)
            yield text[text.rindex("\n", 0, at + 1) + 1 : end]

    def misspelt(self, word: str) -> list[str]:
        """The nearest words, within one slip of the finger or, for a long word, two."""
        if len(word) < 4 or not word.isalpha():
            return []
        for slips in (1, 2) if len(word) >= 9 else (1,):
            lengths = range(len(word) - slips, len(word) + slips + 1)
            groups = (self._groups.get(g, "") for length in lengths for g in _groups(word, length))
            near = process.extract(
                word, " ".join(groups).split(), scorer=OSA.distance, score_cutoff=slips, limit=None
            )
            found = [
                other
                for other in dict.fromkeys(other for other, _, _ in near)
                # In a short word, another letter makes another word: "boat" is not "coat".
                if len(word) > 4 or not word.isascii() or set(word) <= set(other)
            ]
            if found:
                return found[:MOST]
        return []


def _groups(word: str, length: int) -> tuple[tuple[str, int], ...]:
    """One slip leaves a word its first letter or its last."""
    return (word[0], length), (word[-1], -length)


def pieces(word: str) -> list[str]:
    """What is left of a word without a particle, an ending, or the other half of a compound."""
    if not word.isalpha() and word.isascii():
        return []
    least = 3 if word[0] > "\u036f" else max(4, len(word) // 3)
    cuts = [cut for cut in range(least, len(word)) if len(word) - cut != 3 or cut > 4 or least == 3]
    return [word[:cut] for cut in cuts] + [word[-cut:] for cut in cuts]
