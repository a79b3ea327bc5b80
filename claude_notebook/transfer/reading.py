"""Tells what format one file is in, and hands it to that reader."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..errors import NotebookError
from ..text.format import BOM, check_encoding
from ..text.strings import decode, unix_lines
from . import (
    dates,
    day_one,
    exported,
    foreign,
    jrnl,
    keep,
    memory,
    notebook_file,
    page,
    simplenote,
    todo_txt,
)
from .files import File
from .items import Found, Unreadable

MARKDOWN = (".md", ".markdown")
JSON = (".json", ".jsonl")

_APPS = {"Google Keep": keep, "Simplenote": simplenote, "Day One": day_one}
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")


def read(file: File, *, alone: bool, copy: bool) -> list[Found]:
    """What a file holds. Raises `Unreadable` rather than guess.

    Dated lines divide a file that is imported `alone`; in a folder, most files are one note each.
    A `copy` is named after the notebook, as a sync service names one, and is read as a notebook.
    """
    data = file.read().removeprefix(BOM)
    try:
        check_encoding("it", data)
    except NotebookError as error:
        raise Unreadable(str(error).rstrip(".")) from error
    text = unix_lines(decode(data))

    if exported.recognises(text):
        return list(exported.read(file, text))
    if copy and notebook_file.has_dated_text(data):
        return list(notebook_file.read(file, data))
    if why := foreign.by_start(text):
        raise Unreadable(why)
    if "\0" in text or (file.suffix == ".journal" and _NOT_UTF_8.search(text, 0, 16)):
        raise Unreadable(foreign.ENCRYPTED if file.suffix == ".journal" else "not text")
    text = text.strip()
    if text in ("", "-"):  # Logseq leaves a bullet on a blank page.
        raise Unreadable("empty")
    if text.startswith("{") and memory.recognises(data):
        return list(memory.read(file, data))
    if file.suffix in JSON or _is_json(text):
        _check_utf_8(data)
        return _json(file, text)
    return list(_text(file, data, text, alone))


def _text(file: File, data: bytes, text: str, alone: bool) -> Iterable[Found]:
    ours = notebook_file.has_our_stamps(text)
    if file.suffix not in MARKDOWN and not ours and todo_txt.recognises(file, text):
        _check_utf_8(data)
        return [todo_txt.read(file, text)]
    if not ours and _is_jrnl(file, text, alone):
        _check_utf_8(data)
        return jrnl.read(file, text)
    if alone and _is_notebook(file, data, ours):
        return notebook_file.read(file, data)  # As in our own file, any bytes may stand in a line.
    _check_utf_8(data)
    return [page.read(file, text)]


def _is_notebook(file: File, data: bytes, has_our_stamps: bool) -> bool:
    is_named_by_date = file.stem[:1].isdigit() and dates.in_path(file.folders, file.stem)
    if file.suffix in MARKDOWN or (is_named_by_date and not has_our_stamps):
        return notebook_file.is_mostly_timed(data)
    return notebook_file.has_dated_text(data)


def _is_jrnl(file: File, text: str, alone: bool) -> bool:
    if file.suffix in MARKDOWN:
        return alone and text.startswith("[") and jrnl.has_brackets(text)
    if file.suffix == ".journal":
        return True
    if jrnl.has_brackets(text):
        return alone or text.startswith("[")
    # jrnl keeps a journal in journal.txt, or in a file for each day, such as 2020/08/29.txt.
    named = file.stem.lower() == "journal" or dates.in_path(file.folders, file.stem)
    return bool(alone or named) and jrnl.is_version_1(text)


def _is_json(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _json(file: File, text: str) -> list[Found]:
    try:
        export: Any = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise Unreadable(foreign.UNKNOWN_JSON) from error
        raise Unreadable(f"not valid JSON in line {error.lineno}; export it again") from error
    except (ValueError, RecursionError) as error:
        raise Unreadable(foreign.UNKNOWN_JSON) from error
    for app, reader in _APPS.items():
        if isinstance(export, dict) and reader.recognises(export):
            try:
                return list(reader.read(file, export))
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
                why = f"like an export of {app}, but with a field that is not as it writes it"
                raise Unreadable(f"{why} ({error}); export it again") from error
    raise Unreadable(foreign.UNKNOWN_JSON)


def _check_utf_8(data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line} is not UTF-8; save the file again as UTF-8") from error
