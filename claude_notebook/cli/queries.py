"""The commands that search, and that index."""

from .. import settings
from ..actions.notes import encoding_remarks
from ..actions.replies import scope
from ..search import searches
from ..search.searches import listed_hit
from ..text.dates import Filter
from ..text.strings import plural
from .output import as_json, dump, notebook, progress, say, show, warn


def search(query: str, also: str, limit: int, only: Filter, json: bool) -> None:
    hits, remarks = searches.search(notebook(), query, also, limit, only)
    if json:
        dump([as_json(hit.note) | {"passage": hit.best.text} for hit in hits])
    elif hits:
        show("\n".join(listed_hit(hit) for hit in hits))
    else:
        show(f"Nothing matches{scope(only)}.")
    warn(*remarks, *encoding_remarks(notebook(), [hit.note for hit in hits]))


def index() -> None:
    with progress("Indexing words") as report:
        count = searches.index_words(notebook(), report)
    if model := settings.get(settings.MODEL):
        with progress("Indexing meaning") as report:
            searches.index_meaning(notebook(), report)
    say(f"Indexed {plural(count, 'note')} by {'words and meaning' if model else 'words'}.")
    warn()
