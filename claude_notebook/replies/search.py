"""The reply to a search. Not yet connected to the snapshot."""

from ..storage.notebook import Notebook
from ..text.dates import Filter


def search(notebook: Notebook, query: str, limit: int, only: Filter) -> str:
    raise NotImplementedError
