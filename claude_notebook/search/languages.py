"""What search knows of particular languages: their function words, and their word endings.

Nothing is set or stored. A text's language is told, each time, from the function words in it.
"""

import functools
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import snowballstemmer

from ..text.strings import fold
from .characters import simplify

ENGLISH = "en"
_STEMMERS = {
    "ar": "arabic",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "tr": "turkish",
}

_SCRIPTS = {"ARABIC": "ar", "CYRILLIC": "ru", "DEVANAGARI": "hi", "GREEK": "el"}
# What a stemmer cannot see: each word's irregular forms follow it.
_FAMILIES = """begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, child children, choose chose chosen, come came, draw drew drawn, drink drank,
drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
foot feet, forget forgot forgotten, get got, give gave given, go goes went gone, grow grew grown,
hear heard, hold held, keep kept, knife knives, know knew known, lend lent, lose lost, make made,
man men, meet met, mouse mice, pay paid, person people, ride rode ridden, run ran, say said,
see saw seen, sell sold, send sent, sing sang sung, sleep slept, speak spoke spoken, spend spent,
swim swam, take took taken, teach taught, tell told, think thought, tooth teeth, wear wore worn,
win won, woman women, write wrote written"""
IRREGULAR = {form: family.split() for family in _FAMILIES.split(",") for form in family.split()}


_FILE = Path(__file__).with_name("function_words.list")
_LISTS = _FILE.read_text(encoding="utf-8").split("\n\n")[1:]  # The first paragraph is its heading.
_AS_SPELLED = frozenset(fold(" ".join(_LISTS)).split())


def _read_function_words() -> dict[str, tuple[str, ...]]:
    languages = defaultdict(list)
    for paragraph in _LISTS:
        language, *words = simplify(paragraph).split()
        for word in set(words):
            languages[word].append(language)
    return {word: tuple(codes) for word, codes in languages.items()}


FUNCTION_WORDS = _read_function_words()  # each with the languages that have it


def is_function_word(word: str, languages: set[str]) -> bool:
    return not languages.isdisjoint(FUNCTION_WORDS.get(word, ()))


def is_set_apart(typed: str) -> bool:
    """Whether its capitals or accents show a word to be no function word: `US`, `té`."""
    if typed.isascii():
        return len(typed) > 1 and typed.isupper()
    return typed.isalpha() and simplify(typed).isascii() and fold(typed) not in _AS_SPELLED


@functools.cache
def signs_of(language: str) -> list[str]:
    """The function words that set a language apart from English."""
    return [
        word
        for word, codes in FUNCTION_WORDS.items()
        if language in codes and ENGLISH not in codes and len(word) > 1
    ]


def languages_of(words: Iterable[str]) -> set[str]:
    """The languages with the most function words among these. English wins any tie."""
    counts = Counter(
        code for word in FUNCTION_WORDS.keys() & words for code in FUNCTION_WORDS[word]
    )
    most = max(counts.values(), default=0)
    likeliest = {code for code, count in counts.items() if count == most}
    return {ENGLISH} if ENGLISH in likeliest else likeliest


def by_script(words: Iterable[str]) -> set[str]:
    """The likeliest language for each script that few languages share."""
    scripts = {unicodedata.name(word[0], "").partition(" ")[0] for word in words}
    return {language for script, language in _SCRIPTS.items() if script in scripts}


def stems(words: list[str], language: str) -> list[str]:
    """The words without their endings, or as they are if the language has no stemmer."""
    if language == ENGLISH:
        words = [IRREGULAR[word][0] if word in IRREGULAR else word for word in words]
    if language not in _STEMMERS:
        return words
    stemmer = snowballstemmer.stemmer(_STEMMERS[language])  # Threads cannot share one.
    stemmer.maxCacheSize = 0
    return list(stemmer.stemWords(words))
