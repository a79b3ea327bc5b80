"""What search knows of particular languages: their function words, and their word endings.

Nothing is set or stored. A text's language is told, each time, from the function words in it.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path

import snowballstemmer

from ..text.strings import fold, normalize
from .words import RUN, pairs, simplify

ENGLISH, ARABIC = "en", "ar"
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

_HIRAGANA = re.compile("[\u3041-\u3096]")
_KATAKANA = re.compile("[ァ-ヺー]+")
_HANGUL = re.compile("[\uac00-\ud7af]")
_SURELY_PARTICLES = ("은", "는", "을", "를")  # Korean's others also end many nouns.


def _read_lists(text: str) -> tuple[dict[str, list[str]], dict[str, str]]:
    codes, stemmers = defaultdict(list), {}
    for paragraph in text.split("\n\n")[1:]:  # The first is the file's heading.
        heading, words = paragraph.split("\n", 1)
        code, _, stemmers[code] = heading.partition(" ")
        for word in set(simplify(words).split()):
            codes[word].append(code)
    return dict(codes), stemmers


_LISTS = Path(__file__).with_name("function_words.list").read_text(encoding="utf-8")
FUNCTION_WORDS, _STEMMERS = _read_lists(_LISTS)  # each word with the languages that have it
_AS_SPELLED = frozenset(fold(_LISTS).split())
_UNSPACED = [word for word in FUNCTION_WORDS if len(word) > 1 and RUN.fullmatch(word)]
_LONG_UNSPACED = "|".join(sorted(_UNSPACED, key=len, reverse=True))


def telling_words(typed: dict[str, str], languages: set[str], known: Container[str]) -> set[str]:
    """Of simplified words, each with how it was typed. `known` has those of the notebook."""
    telling = set()
    for word, written in typed.items():
        is_a_function_word = is_function_word(word, languages) and not _is_set_apart(written)
        if not (RUN.match(word) or is_a_function_word):
            telling.add(word)
    for run in RUN.findall(simplify(" ".join(set(typed.values())))):
        telling |= _telling_pieces(run, known)
    # Particles are never in katakana: カニ is a crab, though か and に are two.
    for run in _KATAKANA.findall(normalize("NFKC", " ".join(set(typed.values())))):
        telling.update(pairs(simplify(run)))
    return telling & typed.keys()


def _telling_pieces(run: str, known: Container[str]) -> set[str]:
    """A function word of one character is often a part of another, so it never cuts a pair."""
    parts = re.sub(_LONG_UNSPACED, " ", run).split()
    telling = {pair for part in parts for pair in pairs(part) if not is_only_function(pair)}
    if parts and run.startswith(parts[0]) and _HIRAGANA.match(run):
        telling.update(pairs(parts[0])[:1])  # Nothing starts with particles: もも is a peach.
    is_a_known_word = len(run) > 1 and all(pair in known for pair in pairs(run))
    if run.endswith(_SURELY_PARTICLES) or not is_a_known_word:
        telling.update(word for part in parts for word in _words_between(part) if len(word) == 1)
    return telling


def _words_between(part: str) -> list[str]:
    """What lies between function words of one character. Korean has those only at a word's end."""
    if _HANGUL.match(part):
        return [part[:-1] if is_only_function(part[-1]) else part]
    return "".join(" " if is_only_function(each) else each for each in part).split()


def is_only_function(characters: str) -> bool:
    return all(character in FUNCTION_WORDS for character in characters)


def is_function_word(word: str, languages: set[str]) -> bool:
    return not languages.isdisjoint(FUNCTION_WORDS.get(word, ()))


def _is_set_apart(typed: str) -> bool:
    """Whether its capitals or accents show a word to be no function word: `US`, `té`."""
    if typed.isascii():
        return len(typed) > 1 and typed.isupper()
    return typed.isalpha() and simplify(typed).isascii() and fold(typed) not in _AS_SPELLED


@functools.cache
def signs_of(language: str) -> list[str]:
    """The function words that set a language apart from English."""
    own = (word for word, codes in FUNCTION_WORDS.items() if language in codes)
    return [word for word in own if len(word) > 1 and ENGLISH not in FUNCTION_WORDS[word]]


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
    if not _STEMMERS.get(language):
        return words
    stemmer = snowballstemmer.stemmer(_STEMMERS[language])  # Threads cannot share one.
    stemmer.maxCacheSize = 0
    return list(stemmer.stemWords(words))
