"""Seeded notebooks and queries: made-up words with the frequencies of real ones."""

import itertools
import random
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


class Writer:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        made_up = ("".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))) for _ in range(60_000))
        self.vocabulary = COMMON + list(dict.fromkeys(made_up))
        self.vocabulary[500::97] = [word + "ü" for word in self.vocabulary[500::97]]
        self.zipf = list(itertools.accumulate(1 / n for n in range(2, len(self.vocabulary) + 2)))
        self.tags = self.vocabulary[100:400]

    def words(self, count):
        return self.rng.choices(self.vocabulary, cum_weights=self.zipf, k=count)

    def sentence(self, typical=12):
        count = max(2, round(self.rng.lognormvariate(0, 0.6) * typical))
        return " ".join(self.words(count)).capitalize()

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
        picked = self.rng.sample(own, min(len(own), 4)) + self.words(1)
        return f"What did I note about {' '.join(picked[:2])} and the {' '.join(picked[2:])}?"

    def typo(self):
        word = self.rng.choice([word for word in self.words(30) if len(word) > 5] or ["meeting"])
        at = self.rng.randrange(len(word))
        return word[:at] + "x" + word[at + 1 :]


def as_file(dated):
    return b"".join(compose(date, text, b"\n") for date, text in dated)
