"""Names what a query asks for and no note has, so that a match in part is not taken for more."""

from collections import defaultdict
from collections.abc import Iterable

from ..text.strings import quoted
from .forms import Kind
from .query import Query
from .unspaced import is_only_function
from .words import RUN, made_of


def missing(query: Query, found: set[int]) -> list[str]:
    """Quoted as they were typed. `found` numbers the terms that the hits have some form of."""
    known: dict[str, dict[str, bool]] = defaultdict(dict)  # by typed word, for each of its terms
    for n, term in enumerate(query.terms):
        if term.telling or term.names_the_time:
            is_there = term.names_the_time or n in found or bool(term.words(Kind.FORGIVEN))
            known[term.typed][term.word] = is_there
    return [name for typed in known for name in _names(typed, known[typed])]


def _names(typed: str, known: dict[str, bool]) -> list[str]:
    if not RUN.search(typed):
        return [] if known[max(known, key=len)] else [quoted(typed)]  # `Wi-Fi` is there as `wifi`.
    # Pairs of characters are not words, so what no known pair covers is named whole.
    covered = set("".join(pair for pair in known if known[pair]))
    lacking = "".join(pair for pair in known if covered.isdisjoint(pair))
    particles = "".join(filter(is_only_function, typed))
    names = (name.strip(particles) for name in made_of(typed, lacking))
    return [quoted(name) for name in names if name]


def names_lacking(query: Query, found: Iterable[int]) -> list[str]:
    """The names in a query that some notes have, but not a match that has `found` these terms."""
    has = {query.terms[n].typed for n in found}
    names = []
    for term in query.terms:
        is_a_name = term.typed[0].isupper() and term.typed != query.terms[0].typed
        is_elsewhere = term.words(Kind.SAME) and term.typed not in has
        if is_a_name and is_elsewhere and term.telling and not term.names_the_time:
            names.append(quoted(term.typed))
    return list(dict.fromkeys(names))
