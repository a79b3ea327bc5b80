"""How often search_notes finds the right note, and how it answers when there is none.

    uv run --extra semantic benchmarks/quality.py FOLDER... [--also] [--model NAME]

A FOLDER holds one JSON file for each notebook: `notes` (`at`, `text`) and `questions` (`question`;
`answers`, the indexes of the right notes; and perhaps `also`, related words). Each question goes,
as it is, to a real server.
"""

import argparse
import json
import re
import time
from contextlib import contextmanager
from pathlib import Path

from harness import SERVER, scratch_home

from claude_notebook.install.probe import Probe


@contextmanager
def searching(notes, model):
    """A server that has these notes, as a function from a query to its reply."""
    with scratch_home(model) as home:
        in_order = sorted(notes, key=lambda note: note["at"])
        lines = (f"{note['at']}  {note['text'].strip()}".replace("\n", "\n  ") for note in in_order)
        home.file.write_bytes("".join(f"{line}\n" for line in lines).encode())
        with Probe(SERVER, home.variables) as server:
            server.start()

            def search(query, also=""):
                return server.call("search_notes", query=query, also=also)

            while re.search("model is still loading|meaning covers", search("x")):
                time.sleep(0.2)
            yield search


def places(data, search, with_also):
    """For each question, the place of the first right note, or None if not in the first ten."""
    for question in data["questions"]:
        right = [data["notes"][n] for n in question["answers"]]
        lines = {f"{note['at']}  {note['text'].strip().splitlines()[0]}" for note in right}
        reply = search(question["question"], question.get("also", "") if with_also else "")
        shown = re.findall(r"^\[\w+\] (.*)", reply, re.MULTILINE)
        yield next((place for place, line in enumerate(shown, 1) if line in lines), None)


def finding(notebooks, model, mixed, with_also):
    row("notebook", "questions", "hit@1", "hit@5", "hit@10", "MRR", heading=True)
    groups = [notebooks] if mixed else [{name: data} for name, data in notebooks.items()]
    everything = []
    for group in groups:
        with searching(
            [note for data in group.values() for note in data["notes"]], model
        ) as search:
            for name, data in group.items():
                found = list(places(data, search, with_also))
                row(name, len(found), *scores(found))
                everything += found
    row("all", len(everything), *scores(everything))


def scores(found):
    hits = [mean(bool(place) and place <= k for place in found) for k in (1, 5, 10)]
    return *hits, mean(1 / place if place else 0 for place in found)


def not_finding(notebooks, model):
    """Keeps one note in twenty, and asks for answers and words that only the others have."""
    row("notebook", "questions: nothing", "nothing, or in part", "words: nothing", heading=True)
    all_replies, all_for_words = [], []
    for name, data in notebooks.items():
        kept = data["notes"][::20]
        text = " ".join(note["text"] for note in kept).lower()
        questions = [q["question"] for q in data["questions"] if all(n % 20 for n in q["answers"])]
        words = sorted(set(re.findall(r"\b[^\W\d]{5,12}\b", " ".join(questions).lower())))
        with searching(kept, model) as search:
            replies = [search(question) for question in questions[::2]]
            for_words = [search(word) for word in words[::4] if word[:4] not in text]
        row(name, *honesty(replies, for_words))
        all_replies += replies
        all_for_words += for_words
    row("all", *honesty(all_replies, all_for_words))


def honesty(replies, for_words):
    return (
        mean(reply.startswith("Nothing") for reply in replies),
        mean(reply.startswith("Nothing") or "only in part" in reply for reply in replies),
        mean(reply.startswith("Nothing") for reply in for_words),
    )


def mean(values):
    values = list(values)
    return f"{sum(values) / len(values):.3f}"


def row(*cells, heading=False):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if heading:
        print("|---" * len(cells) + "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", default="")
    parser.add_argument("--also", action="store_true", help="send each question's related words")
    parser.add_argument("--mixed", action="store_true", help="make one notebook of each folder")
    parser.add_argument("--unanswerable", action="store_true", help="ask what no note answers")
    options = parser.parse_args()
    for folder in options.folders:
        files = sorted(folder.glob("*.json"))
        notebooks = {path.stem: json.loads(path.read_bytes()) for path in files}
        if options.unanswerable:
            not_finding(notebooks, options.model)
        else:
            finding(notebooks, options.model, options.mixed, options.also)
        print()
