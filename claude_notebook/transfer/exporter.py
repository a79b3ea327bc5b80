"""Writes the notebook out as a folder of Markdown files."""

import itertools
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ..errors import NotebookError, explain
from ..storage import disk
from ..storage.notebooks import Notebook, Progress, retried
from ..text.note import END, Note
from ..text.strings import encode, fold
from ..transfer import exported


class Exported(NamedTuple):
    notes: int
    written: int  # files
    unchanged: int  # files that were already there, just so
    renamed: list[str]  # files that got a number, since their name was taken


def export(notebook: Notebook, folder: Path, progress: Progress) -> Exported:
    notes = _all_notes(notebook)
    if not notes:
        raise NotebookError(f"There is nothing to export: {notebook.path} has no notes.")
    pages = list(exported.pages(notes))
    written = 0
    renamed = []
    try:
        names = {name: _Names(folder / name) for name in {page.folder for page in pages}}
        for done, page in enumerate(pages):
            progress(done, len(pages))
            data = encode(page.text)
            path = names[page.folder].place_for(page.stem, data)
            if not path.exists():
                disk.create(path, data)
                written += 1
                if path.stem != page.stem:
                    renamed.append(path.relative_to(folder).as_posix())
    except OSError as error:
        raise NotebookError(f"Cannot export to {folder}: {explain(error)}.") from error
    return Exported(len(notes), written, len(pages) - written, renamed)


@retried
def _all_notes(notebook: Notebook) -> list[Note]:
    with notebook.reading() as tx:
        return tx.snapshot.between(0, END - 1)


class _Names:
    """The names in one folder. Two that differ only in case would be one on Windows or macOS."""

    def __init__(self, folder: Path) -> None:
        disk.make_private(folder)
        self._folder = folder
        self._there = {fold(name): name for name in os.listdir(folder)}
        self._given: set[str] = set()
        self._numbers: dict[str, itertools.count[int]] = defaultdict(lambda: itertools.count(2))

    def place_for(self, stem: str, data: bytes) -> Path:
        """A free name, or that of a file which has just this content."""
        name = f"{stem}.md"
        while not self._is_free(name, data):
            name = f"{stem} ({next(self._numbers[fold(stem)])}).md"
        self._given.add(fold(name))
        return self._folder / self._there.get(fold(name), name)

    def _is_free(self, name: str, data: bytes) -> bool:
        if fold(name) in self._given:
            return False
        if fold(name) not in self._there:
            return True
        path = self._folder / self._there[fold(name)]
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
