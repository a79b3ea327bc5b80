"""Cuts text into passages and words, the same way for notes and for queries."""

import functools
import re
import unicodedata

import tantivy

from ..notes import LETTER, Note, readable

PASSAGE = 600  # characters; within what the recommended model reads at once
SPAN = 1 << 29  # more than the length of any note

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by
        can could d did didn do does doesn doing don during each for from had has have having he
        her hers him his how i if in into is isn it its just ll m me might more most my of on or
        other our over re s shall she should so some such t than that the their them then there
        these they this those to too us ve very was we were what when where which while who whom
        whose why will with would you your""".split()
)
# What a stemmer cannot see: each word's irregular forms follow it.
_IRREGULAR = {
    form: family[0]
    for family in map(
        str.split,
        """begin began begun, break broke broken, bring brought, build built, buy bought,
        catch caught, child children, choose chose chosen, come came, draw drew drawn,
        drink drank, drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found,
        fly flew flown, foot feet, forget forgot forgotten, get got, give gave given,
        go goes went gone, grow grew grown, hear heard, hold held, keep kept, knife knives,
        know knew known, lend lent, lose lost, make made, man men, meet met, mouse mice, pay paid,
        person people, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent,
        sing sang sung, sleep slept, speak spoke spoken, spend spent, swim swam, take took taken,
        teach taught, tell told, think thought, tooth teeth, wear wore worn, win won, woman women,
        write wrote written""".split(","),
    )
    for form in family[1:]
}

# Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean with its attached particles
_UNSPACED = r"\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_SYMBOL = r"\u2600-\u27bf\U0001f300-\U0001faff"
_RUN = re.compile(f"([{_UNSPACED}]+|[{_SYMBOL}])")
_CHUNK = re.compile(rf"[{LETTER}]+(?:[-.@/:'&+][{LETTER}]+)*(?:(?<=[a-z])(?:\+\+|#))?")
_PART = re.compile(r"[^-_.@/:'&+#]+")
_ENDING = re.compile(r"'(?:s|t|d|m|re|ve|ll)$")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\u00ad\u200b-\u200d]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "’": "'"}
)
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UMLAUT_WORD = re.compile(r"\b\w*[äöüøå]\w*")
_BREAK = re.compile(r".*(?:\n|[.!?] |[。！？])|.*\s", re.DOTALL)
# The index runs this itself, on a thread of its own.
STEMMER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


def lower(text: str) -> str:
    """The text without regard to case or Unicode form."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def _unaccented(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", bare)


def words(text: str, query: bool = False) -> list[str]:
    """The words to find a text by. `C++` and `kim@x.example` count whole, and by their parts."""
    found = []
    for chunk in lower(readable(text)).split():
        if chunk.isalnum() and chunk.isascii():
            found.append(chunk)
        else:
            found += _cut(chunk, query)
    return found


def _cut(text: str, query: bool) -> list[str]:
    found = []
    if not text.isascii():
        spelled_out = " ".join(_UMLAUT_WORD.findall(text)).translate(_SPELLED_OUT)
        pieces = _RUN.split(_unaccented(f"{text} {spelled_out}"))
        for run in pieces[1::2]:  # Without spaces to go by, every pair of characters is a word.
            found += [run[at : at + 2] for at in range(len(run) - 1)]
            found += run if len(run) == 1 or not query else ""
        text = " ".join(pieces[::2])
    for chunk in _CHUNK.findall(text):
        if chunk.isalnum():
            found.append(chunk)
        else:
            parts = _PART.findall(chunk := _ENDING.sub("", chunk))
            found += parts if parts == [chunk] else [*parts, re.sub("[-']", "", chunk)]
    return found


def for_stemmer(found: list[str]) -> str:
    return " ".join(map(_IRREGULAR.get, found, found))


@functools.lru_cache(maxsize=4096)
def stem(word: str) -> str:
    return "".join(STEMMER.analyze(for_stemmer([word])))


def passage_end(text: str, start: int) -> int:
    """Where the passage from `start` ends: with a line or a sentence, or failing that a word."""
    if len(text) - start <= PASSAGE:
        return len(text)
    found = _BREAK.match(text, start + PASSAGE // 2, start + PASSAGE)
    return found.end() if found else start + PASSAGE


def passage_starts(text: str) -> list[int]:
    starts = [0]
    while (end := passage_end(text, starts[-1])) < len(text):
        starts.append(end)
    return starts


def passage(note: Note, start: int) -> str:
    """A passage as it is searched: each one carries the note's title."""
    text = note.text[start : passage_end(note.text, start)]
    return f"{note.title[:200]}\n{text}" if start else text


def reference(key: int, start: int) -> int:
    """One number for a passage: its note's key, and where in the note it starts."""
    return key * SPAN + start


def spread(numbers: list[int], limit: int) -> list[int]:
    """The first passages, but only a few from any one note."""
    taken: dict[int, int] = {}
    kept: list[int] = []
    for number in numbers:
        taken[number // SPAN] = count = taken.get(number // SPAN, 0) + 1
        if count <= 4 and len(kept) < limit:
            kept.append(number)
    return kept
