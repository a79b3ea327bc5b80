"""Reads JSON that may hold comments, and changes one member without disturbing the rest."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_LAST_COMMA = r",(?=\s*[}\]])"
_BEFORE_NAME = re.compile(r"[\s,]*")
_BEFORE_VALUE = re.compile(r"[\s:]*")
_INDENT = "  "


class _Member(NamedTuple):
    """Where `"name": value` stands in the text."""

    start: int
    value_start: int
    end: int


def parse(text: str, comments: bool) -> Any:
    """With `comments`, a comma after the last member is allowed too, as in VS Code."""
    return json.loads(_plain(text) if comments else text, object_pairs_hook=_no_repeats)


def is_blank(text: str) -> bool:
    return not _plain(text).strip()


def put(text: str, section: str, name: str, value: object) -> str:
    """The text of an object, with `[section][name]` set to a value."""
    plain = _plain(text)
    top = plain.index("{")
    found = _members(plain, top).get(section)
    if found and plain[found.value_start] == "{":
        return _put(text, found.value_start, name, value, depth=2)
    return _put(text, top, section, {name: value}, depth=1)


def remove(text: str, section: str, name: str) -> str:
    """The text of an object without `[section][name]`, which must be there."""
    plain = _plain(text)
    brace = _members(plain, plain.index("{"))[section].value_start
    member = _members(plain, brace)[name]
    code = _blank(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    # One comma goes too: the member's own or, if it has none, that of the member before it.
    if code[member.end :].lstrip().startswith(","):
        comma = code.index(",", member.end) - member.end
        after = after[:comma] + after[comma + 1 :]
    elif code[: member.start].rstrip().endswith(","):
        comma = code.rindex(",", 0, member.start)
        before = before[:comma] + before[comma + 1 :]
    if after.startswith(("\r", "\n")):  # Leave no empty line.
        before = before.rstrip()
    return before + after


def _put(text: str, brace: int, name: str, value: object, depth: int) -> str:
    """Set a member of the object that opens at `brace`. A new one goes first."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    new_line = line_end + _INDENT * depth
    written = json.dumps(value, indent=_INDENT, ensure_ascii=False).replace("\n", new_line)
    members = _members(_plain(text), brace)
    if name in members:
        return text[: members[name].value_start] + written + text[members[name].end :]
    ending = "," if members else new_line.removesuffix(_INDENT)
    return f'{text[: brace + 1]}{new_line}"{name}": {written}{ending}{text[brace + 1 :]}'


def _members(plain: str, brace: int) -> dict[str, _Member]:
    """The members of the object that opens at `brace`, in valid JSON."""
    decoder = json.JSONDecoder()
    members = {}
    start = _skip(_BEFORE_NAME, plain, brace + 1)
    while plain[start] != "}":
        name, name_end = decoder.raw_decode(plain, start)
        value_start = _skip(_BEFORE_VALUE, plain, name_end)
        _, end = decoder.raw_decode(plain, value_start)
        members[name] = _Member(start, value_start, end)
        start = _skip(_BEFORE_NAME, plain, end)
    return members


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _plain(text: str) -> str:
    """Plain JSON, with every value at the place that it has in `text`."""
    return _blank(_LAST_COMMA, _blank(_COMMENT, text))


def _blank(pattern: str, text: str) -> str:
    """Put spaces over each match outside a string. Line ends stay, for the errors' line numbers."""

    def blanked(match: re.Match[str]) -> str:
        return match["string"] or re.sub(r"[^\n]", " ", match[0])

    return re.sub(f"(?P<string>{_STRING})|{pattern}", blanked, text, flags=re.DOTALL)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A block pasted twice parses, but the app would see only the second."""
    content: dict[str, Any] = {}
    for name, value in pairs:
        if name in content:
            raise ValueError(f'"{name}" appears twice in one object; merge the two')
        content[name] = value
    return content
