"""Cuts text into words, the same way for notes and for queries, in any language."""

import functools
import itertools
import re

from ..text.strings import UNSPACED, normalize
from .characters import simplify

KEPT_MARKS = ".@/:&+#$"  # the only ASCII punctuation that a word can hold
RUN = re.compile(f"[{UNSPACED}]+")  # text with no spaces between its words

_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UMLAUT = re.compile("[äöüøåÄÖÜØÅ]")
_SPACES = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_SEPARATORS = set('!"%()*,;<=>?[\\]^`{|}~')
_EDGES = "+-_.@/:'’&#"

# The first two patterns only spot, quickly, where the next two have work.
_JOINT = re.compile(r"[-_.@/:'&+#](?<=\S.)(?:\S|(?<=[+#]))")
_GAP_IN_DIGITS = re.compile(r"[0-9]\)? \(?[0-9]")
_PART = r"[^\x00-/:-`{-\x7f]++"
_JOINED = re.compile(rf"{_PART}(?:[-_.@/:'&+]{_PART})*(?:(?<=[a-z])(?:\+\+|#))?")
_DIGIT_GROUPS = re.compile(r"(?<![\w.:-])\d++(?:\)?[ -]\(?\d++)+")
_CONTRACTION = re.compile(r"'(?:(?<=n')(t)|s|d|m|re|ve|ll)\b")


def words_of(text: str) -> str:
    """Every word that a text can be found by, with spaces between."""
    if text.isascii():
        return _cut(text.lower())
    text = normalize("NFC", text)
    return _cut_any_script(simplify(f"{text}\n{spelled_out(text)}"))


def _cut_any_script(plain: str) -> str:
    if plain.isascii() or not (runs := RUN.findall(plain)):
        return _cut(plain)
    pieces = [piece for run in runs for piece in (*run, *pairs(run))]
    return " ".join([_cut(RUN.sub(" ", plain)), *pieces])


def pairs(run: str) -> list[str]:
    """Without spaces to go by, every two characters are taken for a word."""
    return [run[at : at + 2] for at in range(len(run) - 1)]


def made_of(written: str, characters: str) -> list[str]:
    """The parts of a run without spaces that have only these simplified characters."""
    composed = normalize("NFKC", written)  # Half-width kana take two characters for one.
    return "".join(each if simplify(each) in characters else " " for each in composed).split()


def spelled_out(text: str) -> str:
    """`mueller` for `Müller`, and so on for each word that has such a spelling."""
    if not _UMLAUT.search(text):
        return ""
    accented = itertools.filterfalse(str.isascii, text.split())
    return " ".join(filter(_UMLAUT.search, accented)).lower().translate(_SPELLED_OUT)


def split_words(plain: str) -> list[str]:
    """The words of a simplified text, in order, followed by those that are joined from parts."""
    return _cut_any_script(plain).split()


def written_words(text: str) -> list[str]:
    """The words as they are written, for a reply to name. A run without spaces is one word."""
    found = []
    for chunk in RUN.sub(r" \g<0> ", normalize("NFC", text)).split():
        pieces = itertools.groupby(chunk, key=_is_word_part)
        for is_word, characters in pieces:
            if is_word:
                found.append("".join(characters).lstrip(_EDGES).rstrip(_EDGES.strip("+#")))
    return [word for word in found if word]


@functools.lru_cache(maxsize=1024)
def _is_word_part(character: str) -> bool:
    plain = simplify(character)
    return plain != " " and plain not in _SEPARATORS


def _cut(plain: str) -> str:
    """`Wi-Fi`, `C++`, `kim@x.example` and `0555 010 4477` count whole, and by their parts."""
    whole = []
    if _JOINT.search(plain):
        plain = _CONTRACTION.sub(r"\1", plain)  # "won't" is not "won"
        for chunk in plain.split():
            if not chunk.isalnum():
                joined = filter(_JOINT.search, _JOINED.findall(chunk))
                whole += [re.sub("[-_']", "", word) for word in joined]
    if _GAP_IN_DIGITS.search(plain):
        numbers = (re.sub(r"\D", "", groups) for groups in _DIGIT_GROUPS.findall(plain))
        whole += [number for number in numbers if len(number) >= 6]
    if "$" in plain:
        whole.append("$")
    parts = without_punctuation(plain)
    return " ".join([parts, *whole]) if whole else parts


def without_punctuation(text: str) -> str:
    return text.encode().translate(_SPACES).decode()
