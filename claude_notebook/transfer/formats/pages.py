"""A text file that is one titled note, as in a vault, a blog, a Logseq graph or an Org folder."""

import functools
import re
from collections.abc import Callable, Iterator

from ...text.outline import outline
from ...text.titles import title_of
from . import journals, tasks, times
from .items import IN_THE_TRASH, Item, Unreadable, with_tags, with_title
from .source_files import SourceFile

# Hugo's blocks are TOML, whose strings, dates and lists YAML reads alike.
FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[^\S\n]*\n(?P<fields>.*?)\n(?:\1|\.\.\.)[^\S\n]*(?=\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"""(?m)^["']?(\w[\w -]{0,40}?)["']?[^\S\n]*[:=](.*(?:\n(?:[ \t]|- ).*)*)""")
_PROPERTY = re.compile(r"(?:- |  )?([\w-]+):: *(.*)|#\+(\w+): *(.*)")  # of Logseq, or of Org
# The `Created: …` lines that Notion puts under a page's title, and Zim above it
_HEADER = re.compile(r"(?:# .*\n+)?((?:\w[\w -]{0,40}: .*\n?){1,30})")

_CREATED = (
    "date created createdat createdon createddate createdtime datecreated creation creationdate"
).split()
_PUBLISHED = "published publishedat publisheddate publishdate pubdate".split()
_DELETED = ("deleted", "trashed")
_WANTED = {"title", "tags", *_DELETED, *_CREATED, *_PUBLISHED}


def read(file: SourceFile, text: str) -> Iterator[Item]:
    fields, header = _fields(text), _header(text)
    if any(fields.get(name, "").lower() == "true" for name in _DELETED):
        raise Unreadable(IN_THE_TRASH)
    doubts: list[str] = []
    if file.suffix == ".org":
        text, doubts = tasks.org_with_todos(text)
    elif file.suffix != ".txt":
        text, doubts = tasks.with_todos(text)
    elif tasks.TODO_TXT_NAME.fullmatch(file.name) and not outline(text).todos:
        doubts = ["it is laid out as free text, so its lines did not become todos"]
    diary = journals.as_diary(text)
    text = with_title(fields.get("title") or _name(file, text), diary.text)
    text = with_tags(text, (fields.get("tags") or header.get("tags", "")).split(","))

    own = [*_dates_in(fields), *filter(None, [times.in_path(file.folders, file.stem)])]
    candidates = own if diary.first_day else [*own, *_dates_in(header)]
    date = next(filter(None, (each.read() for each in candidates)), "")
    if not date and diary.first_day <= file.changed():
        date = diary.first_day
    doubts += diary.doubts or [each.problem for each in own[:1] if not date]
    yield Item(file.origin, file.location, date or file.changed(), text, not date, tuple(doubts))


def _name(file: SourceFile, text: str) -> str:
    """Without Notion's id. Logseq writes the page "a/b: c" to the file "a___b%3A c"."""
    if file.is_in_bundle:
        return title_of(text) or file.stem
    if re.fullmatch(r"(?:\d\d-)?\d\d?", file.stem):  # 2020/08/29.txt
        date = times.in_path(file.folders, file.stem)
        return (date and date.read()) or file.stem
    name = re.sub(r"(?<=[^_])___(?=[^_])", "/", re.sub(r" [0-9a-f]{32}$", "", file.stem))
    return re.sub(r"%(2[0-9A-F]|3[A-F]|[57][B-E])", lambda code: chr(int(code[1], 16)), name)


def _dates_in(fields: dict[str, str]) -> Iterator[times.SourceDate]:
    for names in (_CREATED, _PUBLISHED):
        for value in (value for name, value in fields.items() if name in names and value):
            if seconds := re.fullmatch(r"(1\d{9})(?:\d{3})?", value):  # or milliseconds, since 1970
                value = times.local(int(seconds[1]))
            if date := times.anywhere(value) or times.in_name(value):
                yield date
            elif names is _CREATED:  # `published: true` is not meant to be one.
                yield times.SourceDate(value[:60], days=())


def _header(text: str) -> dict[str, str]:
    block = _HEADER.match(text[:4000].replace("\xa0", " "))
    lines = (line.partition(": ") for line in block[1].splitlines()) if block else ()
    return {_plain(name): value.strip() for name, _, value in lines}


def _fields(text: str) -> dict[str, str]:
    """Those of the front matter, or the properties that a page starts with.

    Each is parsed alone. Real blocks often have a line that is not valid YAML, and parsing the
    fields that nobody asked for would take most of an import's time.
    """
    fields: dict[str, str] = {}
    block = FRONT_MATTER.match(text)
    for name, value in _FIELD.findall(block["fields"] if block else ""):
        is_read_as_it_is = _plain(name) == "tags" and text.startswith("---")
        if _plain(name) in _WANTED and not is_read_as_it_is:
            fields.setdefault(_plain(name), _value(value[:2000].replace("\xa0", " ")))
    for line in text.split("\n", 50)[:50]:
        if found := _PROPERTY.fullmatch(line):
            fields[_plain(found[1] or found[3])] = (found[2] or found[4] or "").strip()
        elif not line.startswith(":"):  # Org may have a drawer above them.
            break
    # A template may have left a field unfilled.
    return {name: value for name, value in fields.items() if not re.search(r"\{\{|<%", value)}


def _plain(name: str) -> str:
    """One spelling for `date created`, `Date-Created` and `dateCreated`."""
    return re.sub("[-_ ]", "", name.lower())


def _value(source: str) -> str:
    """A list is joined by commas. `Kiln: a diary` and `[[2022-02-03]]` are meant as text."""
    if re.fullmatch(r" *(?:\w[^#\n]*)?", source):  # It has no YAML syntax.
        return source.strip()
    from ruamel.yaml.error import YAMLError

    try:
        value = _yaml_reader()(source) or ""
    except (YAMLError, RecursionError, ValueError, TypeError, AssertionError):
        value = source
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ", ".join(value)
    return (value if isinstance(value, str) else source).strip()


@functools.cache
def _yaml_reader() -> Callable[[str], object]:
    from ruamel.yaml import YAML

    return YAML(typ="base", pure=True).load  # Gives strings, and never builds objects.
