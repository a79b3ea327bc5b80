"""The word index on disk: a tantivy folder, sealed after each commit so that damage shows."""

import itertools
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur
from tantivy import Query as Clause

from .. import disk
from ..catalog import Arrivals
from ..notes import Note
from ..periods import Filter
from .query import Period, Query, rarity
from .text import STEMMER, for_stemmer, passage, passage_starts, reference, words

FORMAT = 1  # Raise it when the schema or the cutting of words changes.
# Each passage repeats its note's tags. A note with too many passes for any tag until it is read.
MOST_TAGS, ANY_TAG = 200, "*"


def _schema() -> tantivy.Schema:
    fields = tantivy.SchemaBuilder()
    fields.add_text_field("stems", tokenizer_name="stemmer", index_option="freq")
    for name in ("words", "tags"):
        fields.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    fields.add_integer_field("key", indexed=True)
    for name in ("passage", "day", "day_of_year"):
        fields.add_integer_field(name, fast=True)
    return fields.build()


SCHEMA = _schema()


class Seal(NamedTuple):
    identity: str = ""  # of the catalog that was indexed
    clock: int = 0
    files: tuple[tuple[str, int, int], ...] = ()


def analyse(note: Note) -> Iterable[tuple[int, list[str]]]:
    """Each passage of a note, with its words."""
    for start in passage_starts(note.text):
        yield reference(note.key, start), words(passage(note, start))


class Segments:
    """With no folder, the index lives in memory."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.seal = Seal()
        self._index: tantivy.Index | None = None

    def intact(self) -> bool:
        """Whether the files are as sealed. They are mapped, so a truncated one would be fatal."""
        try:
            return self.seal.files == self._stamps(name for name, _, _ in self.seal.files)
        except OSError:
            return False

    def _stamps(self, names: Iterable[str]) -> tuple[tuple[str, int, int], ...]:
        stats = ((name, os.stat(f"{self.folder}/{name}")) for name in names)
        return tuple((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)

    def load(self, identity: str) -> None:
        """Take up what is on disk, or start afresh if that is of no use. Needs the lock."""
        if self.folder:
            self._index = None
            try:
                version, found, clock, files = json.loads((self.folder / "seal").read_bytes())
                self.seal = Seal(
                    found if version == FORMAT else "", clock, tuple(map(tuple, files))
                )
            except (OSError, ValueError, TypeError):
                self.seal = Seal()
        if self.seal.identity != identity or not self.intact():
            self.discard()
            self.seal = Seal(identity)

    def discard(self) -> None:
        self._index, self.seal = None, Seal()
        if self.folder:
            disk.remove_folder(self.folder)

    def rest(self) -> None:
        """Windows cannot delete a mapped file, so there we let go of them between searches."""
        if sys.platform == "win32" and self.folder:
            self._index = None

    def _open(self) -> tantivy.Index:
        if not self._index:
            if self.folder:
                disk.make_private(self.folder)
            self._index = tantivy.Index(SCHEMA, str(self.folder) if self.folder else None)
            self._index.register_tokenizer("stemmer", STEMMER)
            self._index.config_reader("manual")
        return self._index

    def commit(
        self, batches: Iterable[Arrivals], learn: Callable[[set[str]], None] | None, bulk: bool
    ) -> None:
        index, clock = self._open(), self.seal.clock
        writer = index.writer(heap_size=15_000_000 * (1 + bulk), num_threads=1)
        try:
            for notes, gone, clock in batches:  # noqa: B007
                for key in gone:
                    writer.delete_documents_by_term("key", key)
                seen: set[str] = set()
                for note in notes:
                    for document in _documents(note, seen):
                        writer.add_document(document)
                # One more document carries the spellings, which the stems have lost.
                spellings = " ".join(itertools.filterfalse(str.isdigit, seen))
                writer.add_document(tantivy.Document(words=spellings))
                if learn:
                    learn(seen)
            writer.commit()
        finally:
            writer.wait_merging_threads()
        index.reload()
        self.seal = Seal(self.seal.identity, clock)
        if self.folder:
            names = (name for name in os.listdir(self.folder) if name[0] != "." and name != "seal")
            self.seal = self.seal._replace(files=self._stamps(names))
            (self.folder / "seal").write_text(json.dumps([FORMAT, *self.seal]))

    def words(self) -> Iterable[str]:
        return (word for word, _ in self._open().searcher().terms_with_prefix("words", ""))

    def total(self) -> int:
        return self._open().searcher().num_docs

    def frequency(self, term: str, gone: set[int]) -> int:
        """How many passages have a stem. Removed ones are left out where that could make it 0."""
        searcher = self._open().searcher()
        if not 0 < (count := searcher.doc_freq("stems", term)) <= 20:
            return count
        return len(searcher.search(_narrowed(_has(term), [], gone), count, count=False).hits)

    def find(self, query: Query, only: Filter, gone: set[int], limit: int) -> list[list[int]]:
        """Lists of promising passages: the best, the newest with every word, the best by date."""
        searcher = self._open().searcher()
        total = searcher.num_docs
        each_term = [
            [
                # The boost swaps tantivy's own weight for the one that ranking will use.
                Clause.boost_query(_has(form), worth * term.rarity**0.5 / rarity(count, total))
                for form, worth in term.stems.items()
                if (count := searcher.doc_freq("stems", form))
            ]
            for term in query.terms
        ]
        any_word = _any([clause for clauses in each_term for clause in clauses])
        every_word = Clause.boolean_query([(Occur.Must, _any(c)) for c in each_term if c])
        filters = [_during(Period(*only.days))] if only.since or only.until else []
        if only.tag:
            filters.append(_any([_has(tag, "tags") for tag in (only.tag, ANY_TAG)]))

        def top(clause: Clause, count: int, *more: Clause, order: str | None = None) -> list[int]:
            narrowed = _narrowed(clause, [*filters, *more], gone)
            hits = searcher.search(narrowed, count, count=False, order_by_field=order).hits
            numbers = searcher.fast_field_values("passage", [address for _, address in hits])
            return [int(number) for number in numbers if number]

        found = [top(any_word, limit), top(every_word, limit // 4, order="day")]
        for period in query.periods:
            wanted = Clause.all_query() if query.only_a_date else any_word
            found.append(top(wanted, limit // 2, _during(period)))
        return found


def _documents(note: Note, seen: set[str]) -> Iterator[tantivy.Document]:
    """One for each passage. Adds their words to `seen`."""
    tags, title = (note.tags, words(note.title[:200])) if "#" in note.text else (set(), [])
    tagged = " ".join(tags) if len(tags) <= MOST_TAGS else ANY_TAG
    for number, found in analyse(note):
        seen.update(found)
        document = tantivy.Document()
        document.add_text("stems", for_stemmer(found + title * 2))
        if tagged:
            document.add_text("tags", tagged)
        document.add_integer("key", note.key)
        document.add_integer("passage", number)
        document.add_integer("day", note.day)
        document.add_integer("day_of_year", note.day % 10000)
        yield document


def _has(term: str, field: str = "stems") -> Clause:
    return Clause.term_query(SCHEMA, field, term, "freq")


def _any(clauses: list[Clause]) -> Clause:
    return Clause.boolean_query([(Occur.Should, clause) for clause in clauses])


def _during(period: Period) -> Clause:
    field = "day_of_year" if period.yearly else "day"
    return Clause.range_query(SCHEMA, field, FieldType.Integer, *period)


def _narrowed(clause: Clause, filters: list[Clause], gone: set[int]) -> Clause:
    parts = [(Occur.Must, Clause.const_score_query(each, 0)) for each in filters]
    if gone:
        parts.append((Occur.MustNot, Clause.term_set_query(SCHEMA, "key", [*gone])))
    return Clause.boolean_query([(Occur.Must, clause), *parts]) if parts else clause
