"""The block of fields that a Markdown file may start with."""

import functools
import re
from collections.abc import Container
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ruamel.yaml import YAML

# Hugo's blocks are TOML, whose strings, dates and lists YAML reads alike.
BLOCK = re.compile(
    r"(---|\+\+\+)[^\S\n]*\n(?P<fields>.*?)\n(?:\1|\.\.\.)[^\S\n]*(?=\n|\Z)", re.DOTALL
)
_FIELD = re.compile(
    r"""^["']?(?P<name>\w[\w -]{0,40}?)["']?[^\S\n]*[:=](?P<value>.*(?:\n(?:[ \t]|- ).*)*)""",
    re.MULTILINE,
)
_BARE = re.compile(r" *(?:\w[^#\n]*)?")  # has no YAML syntax, so it stands for itself


def plain_name(name: str) -> str:
    """One spelling for `date created`, `Date-Created` and `dateCreated`."""
    return re.sub("[-_ ]", "", name.lower())


def fields(text: str, wanted: Container[str]) -> dict[str, str]:
    """The wanted fields by their plain names, in the file's order. Lists are joined by commas.

    Each is parsed alone. Real blocks often have a line that is not valid YAML, and parsing the
    fields that nobody asked for would take most of an import's time.
    """
    block = BLOCK.match(text)
    found: dict[str, str] = {}
    for field in _FIELD.finditer(block["fields"] if block else ""):
        name = plain_name(field["name"])
        if name in wanted:
            found.setdefault(name, _value(field["value"][:2000].replace("\xa0", " ")))
    return found


def _value(source: str) -> str:
    if _BARE.fullmatch(source):
        return source.strip()

    from ruamel.yaml.error import YAMLError

    try:
        value = _parser().load(source)
    except (YAMLError, RecursionError, ValueError, TypeError, AssertionError):
        value = source
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        value = ", ".join(value)
    elif value is not None and not isinstance(value, str):
        value = source  # `title: Kiln: a diary` and `created: [[2022-02-03]]` are meant as text.
    return (value or "").strip()


@functools.cache
def _parser() -> "YAML":
    from ruamel.yaml import YAML

    return YAML(typ="base", pure=True)  # Gives strings, and never builds objects.
