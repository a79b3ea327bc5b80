"""Names what a query asks for and no note has, so that a match in part is not taken for more."""

from collections import defaultdict

from ..text.strings import fold, quoted
from .forms import Kind
from .query import Query
from .words import RUN


def missing(query: Query, found: set[int]) -> list[str]:
    """Quoted as they were typed. `found` numbers the terms that the hits have some form of."""
    parts: dict[str, dict[str, bool]] = defaultdict(dict)
    for n, term in enumerate(query.terms):
        if term.telling and not (query.when and fold(term.typed) in query.when.said):
            parts[term.typed][term.word] = n in found or bool(term.words(Kind.FORGIVEN))
    named = (_name(typed, known) for typed, known in parts.items())
    return [name for name in named if name]


def _name(typed: str, known: dict[str, bool]) -> str:
    """`known` tells, for each part of a typed word, whether any note has it."""
    if not any(known.values()):
        return quoted(typed)
    if RUN.search(typed):  # Its pairs of characters are not words, so none is named.
        covered = set("".join(pair for pair in known if known[pair]))
        is_lacking = any(covered.isdisjoint(pair) for pair in known)
        return f"all of {quoted(typed)}" if is_lacking else ""
    return "" if known[max(known, key=len)] else quoted(typed)  # `Wi-Fi` is there as `wifi`.
