"""Writes small sources, and reads them as `import` would."""

import json
import os
import time
import zipfile
from calendar import timegm
from pathlib import Path

import pytest

from claude_notebook.errors import NotebookError
from claude_notebook.transfer import sources

FILE_TIME = "2023-02-03 04:05"


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False, indent=1)
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    """Writes text, bytes or JSON under each name, and gives the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        os.utime(path, (time.mktime(time.strptime(FILE_TIME, "%Y-%m-%d %H:%M")),) * 2)
    return folder


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name, (2023, 2, 3, 4, 5, 0))
            archive.writestr(member, as_bytes(content), zipfile.ZIP_DEFLATED)
    return path


def read(path):
    return sources.read(path, Path.home() / "claude-notebook.txt", lambda done, total: None)


def notes(path):
    return [(item.date, item.text) for item in read(path).items]


def notes_of(folder, name, content):
    return notes(write(folder, {name: content}) / name)


def refusal(path):
    with pytest.raises(NotebookError) as refused:
        read(path)
    assert "\n" not in str(refused.value)
    return str(refused.value)


def local(utc):
    """A time in UTC, as this computer's clock shows it."""
    seconds = timegm(time.strptime(utc, "%Y-%m-%d %H:%M"))
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
