"""How often search_notes finds the right note.

    uv run --extra semantic benchmarks/quality.py FOLDER [--model Xenova/all-MiniLM-L6-v2]

FOLDER holds one JSON file for each notebook: `notes` (`at`, `text`) and `questions` (`question`,
and `answers`, the indexes of the right notes). Each question goes, as it is, to a real server.
"""

import argparse
import json
import re
import time
from pathlib import Path

from harness import SERVER, scratch_home

from claude_notebook import notes
from claude_notebook.install.probe import Probe


def ranks(data, model):
    """For each question, the place of the first right note, or None if not in the first ten."""
    with scratch_home(model) as home:
        raws = [notes.compose(note["at"], note["text"], b"\n") for note in data["notes"]]
        home.file.write_bytes(b"".join(raws))
        with Probe(SERVER, home.variables) as server:
            server.start()
            while re.search(
                "words only: the|meaning covers", server.call("search_notes", query="x")
            ):
                time.sleep(0.2)
            for question in data["questions"]:
                right = [data["notes"][n] for n in question["answers"]]
                reply = server.call("search_notes", query=question["question"])
                shown = re.findall(r"^\[\w+\] (.*)", reply, re.MULTILINE)
                lines = {f"{note['at']}  {note['text'].strip().splitlines()[0]}" for note in right}
                yield next((place for place, line in enumerate(shown, 1) if line in lines), None)


def report(name, places):
    hits = [sum(bool(place) and place <= k for place in places) / len(places) for k in (1, 5, 10)]
    mrr = sum(1 / place for place in places if place) / len(places)
    print(f"| {name} | {len(places)} | " + " | ".join(f"{x:.3f}" for x in [*hits, mrr]) + " |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="")
    options = parser.parse_args()
    print("| notebook | questions | hit@1 | hit@5 | hit@10 | MRR |\n|---|---|---|---|---|---|")
    everything = []
    for path in sorted(options.folder.glob("*.json")):
        places = list(ranks(json.loads(path.read_bytes()), options.model))
        report(path.stem, places)
        everything += places
    report("all", everything)
