"""Formats that we do not read, each with the way to bring its notes in."""

import re

_BY_OBSIDIAN = "turn it into Markdown with Obsidian's Importer plugin, and import that folder"
_AS_TEXT = "save it as plain text or Markdown, and import that"
_DAY_ONE = "export the journal from Day One as JSON, and import that"

_EVERNOTE = f"an Evernote export; {_BY_OBSIDIAN}"
_HTML = f"HTML; {_BY_OBSIDIAN}. From Google Keep, import the .json files or the whole .zip"
_XML = f"XML; {_AS_TEXT}"
ENCRYPTED = "an encrypted jrnl file; run `jrnl --decrypt plain.txt`, and import that"
UNKNOWN_JSON = (
    "JSON, but not from Google Keep, Simplenote, Day One or the memory server; "
    "export the notes as text or Markdown, and import that"
)

_SUFFIXES = {
    ".enex": _EVERNOTE,
    ".html .htm .mht .mhtml": _HTML,
    ".xml .opml": _XML,
    ".doentry": f"a Day One Classic entry; {_DAY_ONE}",
    ".csv .tsv": f"a table (CSV); {_BY_OBSIDIAN}",
    ".doc .docx .odt .pages .rtf": f"a word processor's file; {_AS_TEXT}",
    ".one .onepkg": f"a OneNote file; {_BY_OBSIDIAN}",
    ".jex": "a Joplin export; export as Markdown with front matter, and import that folder",
    ".eml .mbox .ics .vcf": f"mail, a calendar or contacts; {_AS_TEXT}",
    ".zip": "an archive; import it by itself",
    ".tgz .gz .tar .7z .rar": "an archive that is not a .zip; unpack it, and import the folder",
}
_BY_SUFFIX = {suffix: why for suffixes, why in _SUFFIXES.items() for suffix in suffixes.split()}

_STARTS = {
    r"(?is)<(?:\?xml|!doctype|en-export).*\ben-export\b|<en-export": _EVERNOTE,
    r"(?is)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b": _HTML,
    r"<\?xml": _XML,
    r"gAAAAA[\w=-]{60}|JRNLv\d": ENCRYPTED,
    r"Date:\t.* at \d\d?:\d\d": f"Day One's export as plain text; {_DAY_ONE}",
    r"(?s)---\n.*\bexcalidraw-plugin:": "an Excalidraw drawing",
}


def by_suffix(suffix: str) -> str:
    return _BY_SUFFIX.get(suffix, "")


def by_start(text: str) -> str:
    """For a file whose name does not give it away."""
    start = text[:1000].lstrip()
    return next((why for pattern, why in _STARTS.items() if re.match(pattern, start)), "")
