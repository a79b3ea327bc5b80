"""Tells what format one file is in, and hands it to that reader or refuses it with the way in."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from ..errors import NotebookError
from ..text.format import BOM, broken_lines, check_encoding, parse
from ..text.note import Note
from ..text.strings import decode, readable, unix_lines
from . import exporter
from .formats import apps, journals, pages, tasks, times
from .formats.items import Content, Item, Unreadable
from .formats.source_files import SourceFile

MARKDOWN = (".md", ".markdown")
JSON = (".json", ".jsonl")
READ = (".txt", ".journal", ".org", *MARKDOWN, *JSON)  # in a folder; alone, any file is tried

_BY_OBSIDIAN = "turn it into Markdown with Obsidian's Importer plugin, and import that folder"
_AS_TEXT = "save it as plain text or Markdown, and import that"
_DAY_ONE = "export the journal from Day One as JSON, and import that"
_ENCRYPTED = "an encrypted jrnl file; run `jrnl --decrypt --file plain.txt`, and import that"
_UNKNOWN_JSON = f"JSON, but not from {', '.join(apps.APPS)} or the memory server; {_AS_TEXT}"
_WAYS_IN = {
    ".enex": f"an Evernote export; {_BY_OBSIDIAN}",
    ".html .htm .mht .mhtml": f"HTML; {_BY_OBSIDIAN}. From Google Keep, import the whole .zip",
    ".xml .opml": f"XML; {_AS_TEXT}",
    ".doentry": f"a Day One Classic entry; {_DAY_ONE}",
    ".csv .tsv": f"a table (CSV); {_BY_OBSIDIAN}",
    ".doc .docx .odt .pages .rtf": f"a word processor's file; {_AS_TEXT}",
    ".one .onepkg": f"a OneNote file; {_BY_OBSIDIAN}",
    ".jex": "a Joplin export; export as Markdown with front matter, and import that folder",
    ".ulysses .ulyz": "a Ulysses sheet; drag it to an external folder in Ulysses, and import that",
    ".eml .mbox .ics .vcf": f"mail, a calendar or contacts; {_AS_TEXT}",
    ".zip .bear2bk .textpack": "an archive; import it by itself",
    ".tgz .gz .tar .7z .rar": "an archive that is not a .zip; unpack it, and import the folder",
}
FOREIGN = {suffix: why for suffixes, why in _WAYS_IN.items() for suffix in suffixes.split()}
# For a file whose name does not give it away
_FOREIGN_STARTS = {
    r"(?is)<(?:\?xml|!doctype|en-export).*\ben-export\b|<en-export": FOREIGN[".enex"],
    r"(?is)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b": FOREIGN[".html"],
    r"<\?xml": FOREIGN[".xml"],
    r"gAAAAA[\w=-]{60}|JRNLv\d": _ENCRYPTED,
    r"Date:\t.* at \d\d?:\d\d": f"Day One's export as plain text; {_DAY_ONE}",
    r"(?s)---\n.*\bexcalidraw-plugin:": "an Excalidraw drawing",
}
_OUR_STAMP = re.compile(r"^\d{4}-\d\d-\d\d \d\d:\d\d  \S", re.MULTILINE)


def read(
    file: SourceFile, alone: bool, is_copy: bool, bundle_info: SourceFile | None = None
) -> Sequence[Content]:
    """What a file holds. Raises `Unreadable` rather than guess.

    Dated lines divide a file that is imported `alone`; in a folder, most files are one note each.
    """
    data = file.read().removeprefix(BOM)
    try:
        check_encoding("it", data)
    except NotebookError as error:
        raise Unreadable(str(error).rstrip(".")) from error
    text = unix_lines(decode(data))
    # As in our own file, any bytes may stand in a line of an export or of a notebook.
    if exported := list(exporter.read_back(file, text)):
        return exported
    if is_copy:
        return list(items_of(file, parse(data)))
    text = text.strip()
    if bear := apps.bear_info(bundle_info) if bundle_info else {}:
        text = apps.bear_text(text, bear)
    _check_kind(file, text)
    reader = _reader_of_text(file, text, alone)
    if reader is pages.read and alone and _is_notebook(file, data, text):
        return list(items_of(file, parse(data)))
    if readable(text) != text:
        line = broken_lines(data)[0] + 1
        raise Unreadable(f"line {line} is not UTF-8; save the file again as UTF-8")
    if bundle_info:
        return [apps.from_bear(file, page, bear) for page in pages.read(file, text)]
    return list(reader(file, text))


def _check_kind(file: SourceFile, text: str) -> None:
    for pattern, why in _FOREIGN_STARTS.items():
        if re.match(pattern, text[:1000]):
            raise Unreadable(why)
    if "\0" in text or (file.suffix == ".journal" and readable(text[:16]) != text[:16]):
        raise Unreadable(_ENCRYPTED if file.suffix == ".journal" else "not text")
    if text in ("", "-"):  # Logseq leaves a bullet on a blank page.
        raise Unreadable("empty")


def _reader_of_text(
    file: SourceFile, text: str, alone: bool
) -> Callable[[SourceFile, str], Iterable[Content]]:
    if apps.is_memory(text):
        return apps.memory
    if file.suffix in JSON or _is_json(text):
        return _json
    if file.suffix == ".org" or _OUR_STAMP.search(text):
        return pages.read
    if file.suffix in MARKDOWN:
        is_jrnl = alone and text.startswith("[") and journals.has_brackets(text)
        return journals.jrnl if is_jrnl else pages.read
    if tasks.is_todo_txt(file, text):
        return tasks.todo_txt
    return journals.jrnl if journals.is_jrnl(file, text, alone) else pages.read


def _is_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return text.startswith(("{", "[")) and json.loads(text) is not None
    return False


def _json(file: SourceFile, text: str) -> list[Content]:
    try:
        export = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and error.msg != "Extra data":
            raise Unreadable(f"not valid JSON in line {error.lineno}; export it again") from error
        raise Unreadable(_UNKNOWN_JSON) from error
    for app, reader in apps.APPS.items():
        try:
            if isinstance(export, dict) and (contents := list(reader(file, export))):
                return contents
        except apps.ODD_FIELD as error:
            why = f"like an export of {app}, but with a field that is not as it writes it"
            raise Unreadable(f"{why} ({error}); export it again") from error
    raise Unreadable(_UNKNOWN_JSON)


def _is_notebook(file: SourceFile, data: bytes, text: str) -> bool:
    """A page may have a dated line or two. A notebook that is named like one has mostly those."""
    is_named_by_date = file.stem[:1].isdigit() and times.in_path(file.folders, file.stem)
    if file.suffix in (*MARKDOWN, ".org") or (is_named_by_date and not _OUR_STAMP.search(text)):
        timed = [":" in note.date for note in parse(data)]
        return sum(timed) > len(timed) / 2
    return _has_dated_text(data)


def _has_dated_text(data: bytes) -> bool:
    """Dates that all stand alone on their lines are a diary's headings instead."""
    return any(note.date and note.text for note in parse(data))


def items_of(file: SourceFile, notes: Iterable[Note]) -> Iterator[Item]:
    """Those of a notebook."""
    after = ""
    for note in notes:
        after = note.date or after
        origin = f"{file.origin}, {note.date or 'undated'}"
        key = f"{file.location} {note.date or 'after ' + after}"
        yield Item(origin, key, note.date, note.text, after=after, from_notebook=True)
