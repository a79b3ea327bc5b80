"""The commands that bring notes in from other apps, and take them out again."""

import os
from pathlib import Path

from ..errors import NotebookError
from ..transfer import exporter, importer
from .output import dump, notebook, progress, say


def import_notes(path: str, dry_run: bool, json: bool) -> None:
    with progress("Importing") as report:
        result = importer.import_notes(notebook(), _given(path), dry_run, report)
    if json:
        dump(importer.import_fields(result, dry_run))
    else:
        say(importer.import_reply(result, dry_run))


def export(folder: str, json: bool) -> None:
    with progress("Exporting") as report:
        result = exporter.export(notebook(), _given(folder), report)
    if json:
        dump(result._asdict())
    else:
        say(exporter.export_reply(result, folder))


def _given(path: str) -> Path:
    if not path:  # A script's unset variable must not stand for the current folder.
        raise NotebookError("The path is empty. Name a file or a folder.")
    return Path(os.path.expanduser(path))
