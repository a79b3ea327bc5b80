"""One search, step by step."""

import threading
from typing import NamedTuple

from ..storage.notebooks import Notebook
from ..text.dates import Filter
from .candidates import candidates, more_candidates
from .hits import Hit, choose
from .index import Index
from .lookup import Lookup
from .matching import Matcher
from .meaning import Meaning
from .missing import missing, names_lacking
from .passages import SERIAL
from .query import Query, understand
from .ranking import rank


class Found(NamedTuple):
    hits: list[Hit]
    remarks: list[str]  # lines that say what was not found, or could not be searched


class Finder:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self.index = Index(notebook)
        self._meaning: Meaning | None = None
        self._switching = threading.Lock()

    def meaning(self, model: str) -> Meaning | None:
        """The search by meaning for this model, in place of that for any other."""
        with self._switching:
            if self._meaning and self._meaning.name != model:
                self._meaning.stop()
                self._meaning = None
            if model and not self._meaning:
                self._meaning = Meaning(self._notebook, self.index, model)
            return self._meaning

    def stop(self) -> None:
        """End any work in the background."""
        self.meaning("")

    def find(self, text: str, limit: int, only: Filter, model: str, began: float) -> Found:
        """`began` is when the call did, by `time.monotonic`."""
        meaning = self.meaning(model)
        if meaning:
            meaning.wait_briefly()
        return self.index.use(
            lambda lookup: self._find(text, limit, only, meaning, lookup), began=began
        )

    def _find(
        self, text: str, limit: int, only: Filter, meaning: Meaning | None, lookup: Lookup
    ) -> Found:
        query = understand(text, lookup)
        scope = lookup.scope(only)
        passages = candidates(query, scope, lookup, limit)
        by_model = None
        remarks: list[str] = []
        if meaning:
            by_model, remarks = meaning.compare(query, scope, passages, lookup, limit)
        if by_model:
            passages += by_model.nearest

        matcher = Matcher(query)
        distinct = {passage.serial: passage for passage in passages}
        matches = list(map(matcher.match, distinct.values()))
        ranked = rank(query, matches, by_model)
        kept = [match.passage for match in ranked]
        if len({passage.position for passage in kept}) < limit:
            postings = set(more_candidates(query, kept, scope, lookup, limit))
            if unseen := [each for each in postings if each & SERIAL not in distinct]:
                matches += map(matcher.match, lookup.passages(unseen))
                ranked = rank(query, matches, by_model)
        hits = choose(query, ranked, limit, scope, lookup, self._notebook)

        if lookup.share < 1:
            remarks.append(
                f"Only about {min(lookup.share, 0.99):.0%} of the notes are indexed so far. "
                "Search again to go on."
            )
        elif hits:
            remarks += _what_is_lacking(query, hits)
        return Found(hits, remarks)


def _what_is_lacking(query: Query, hits: list[Hit]) -> list[str]:
    found = {n for hit in hits for n in hit.match.found}
    if not (found or query.when):
        return []  # All were found by meaning, and say so.
    if words := missing(query, found):
        return [f"(These match only in part: no note has {', '.join(words[:5])}.)"]
    if names := names_lacking(query, hits[0].match.found):
        return [f"(These match only in part: the first lacks {', '.join(names[:5])}.)"]
    return []
