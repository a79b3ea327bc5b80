"""Seeded notebooks and queries: made-up words with the frequencies of real ones, or real text."""

import itertools
import random
import re
from collections import Counter
from datetime import datetime, timedelta

from claude_notebook.text.format import compose

COMMON = """the to and a of for in with on at is was my that it about from call meeting buy need
work home new time week check send project book ask pay doctor plan idea dinner trip""".split()
SYLLABLES = [
    start + vowel + end
    for start in "b br c ch d f g gr h k l m n p pl r s sh st t tr v w".split()
    for vowel in "aeiou"
    for end in ["", "", "n", "r", "l", "s"]
]


CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyzü", "абцдефгхийклмнопярстувшжызё")
SCRIPTS = ("latin", "cyrillic", "chinese")


class Writer:
    def __init__(self, seed, script="latin", sentences=()):
        self.rng = rng = random.Random(seed)
        self.script, self.sentences = script, sentences
        made_up = ("".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))) for _ in range(60_000))
        self.vocabulary = COMMON + list(dict.fromkeys(made_up))
        self.vocabulary[500::97] = [word + "ü" for word in self.vocabulary[500::97]]
        if script == "cyrillic":
            self.vocabulary = [word.translate(CYRILLIC) for word in self.vocabulary]
        elif script == "chinese":
            self.vocabulary = _chinese_words(rng, len(self.vocabulary))
        if sentences:
            counts = Counter(re.findall(r"[^\W\d]+", " ".join(sentences).lower()))
            self.vocabulary = [word for word, _ in counts.most_common()]
        self.zipf = list(itertools.accumulate(1 / n for n in range(2, len(self.vocabulary) + 2)))
        self.tags = self.vocabulary[100:400]

    def words(self, count):
        return self.rng.choices(self.vocabulary, cum_weights=self.zipf, k=count)

    def rare_word(self):
        return self.rng.choice(self.vocabulary[min(2000, len(self.vocabulary) // 2) :])

    def sentence(self, typical=12):
        if self.sentences and typical >= 12:  # Titles and todos are shorter.
            return self.rng.choice(self.sentences)
        count = max(2, round(self.rng.lognormvariate(0, 0.6) * typical))
        return ("" if self.script == "chinese" else " ").join(self.words(count)).capitalize()

    def tag(self):
        return self.rng.choices(self.tags, cum_weights=self.zipf[: len(self.tags)])[0]

    def text(self, number):
        roll = self.rng.random()
        text = self.sentence()
        if roll < 0.03:
            items = (f"- [{self.rng.choice(' x')}] {self.sentence(4)}" for _ in range(4))
            text = "\n".join([f"# {self.sentence(2)} {number}", *items])
        elif roll < 0.04:
            text = "\n".join(self.sentence(20) + "." for _ in range(self.rng.randint(3, 20)))
        elif roll < 0.07:
            text = f"- [ ] {text}"
        elif roll < 0.12:
            text += f", ref {self.rng.randint(100, 99999)}."
        return text + f" #{self.tag()}" * (self.rng.random() < 0.25)

    def notes(self, count):
        """Each as its date and text, spread over ten years."""
        step = timedelta(days=3650) / count
        for number in range(count):
            yield f"{datetime(2016, 1, 1) + number * step:%Y-%m-%d %H:%M}", self.text(number)

    def question(self, text):
        """A whole question about a note, with a word that the note may not have."""
        own = [word for word in text.split() if word.isalpha()] or ["plan"]
        if self.script == "chinese":
            own = re.findall(r"[^\W\d]{2}", text) or self.words(1)
        picked = self.rng.sample(own, min(len(own), 4)) + self.words(1)
        if self.script == "chinese":
            return f"我记的{''.join(picked[:2])}和{''.join(picked[2:])}是什么？"
        if self.script == "cyrillic":
            return f"Что я писал о {' '.join(picked[:2])} и о {' '.join(picked[2:])}?"
        return f"What did I note about {' '.join(picked[:2])} and the {' '.join(picked[2:])}?"

    def typo(self):
        words = self.words(30)
        word = self.rng.choice([word for word in words if len(word) > 5] or words)
        at = self.rng.randrange(len(word))
        slip = {"latin": "x", "cyrillic": "ж", "chinese": "龍"}[self.script]
        return word[:at] + slip + word[at + 1 :]


def _chinese_words(rng, count):
    """Of two or three characters, from 4,000 that have the frequencies of real ones."""
    characters = [chr(0x4E00 + n) for n in range(4000)]
    weights = list(itertools.accumulate(1 / n for n in range(20, 4020)))
    return [
        "".join(rng.choices(characters, cum_weights=weights, k=rng.choice([2, 2, 2, 3])))
        for _ in range(count)
    ]


def as_file(dated):
    return b"".join(compose(date, text, b"\n") for date, text in dated)
