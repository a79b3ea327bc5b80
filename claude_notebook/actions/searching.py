"""Searching. Not yet connected to the snapshot."""

from ..storage.notebook import Notebook


def embed_later(notebook: Notebook) -> None:
    """If a model is set, have new notes embedded in the background."""
