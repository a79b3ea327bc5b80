"""What makes a line the same line, and a note the same note, in two versions of the notebook.

Take the second of these lines:

    Ben:
      - [x] passport

its text     `- [x] passport`          Indentation never counts.
its key      `- [ ] passport`          The text, less what a tick changes.
its address  `Ben:` `- [ ] passport`   The keys of its place, and its own key.
its form     `Ben:` `- [x] passport`   The keys of its place, and its own text.

A tick changes a line's text and form, but not its key or address. Moving it under `Ann:` changes
its address and form, but not its text or key. Rewording it changes all four.
"""

from ..text.outline import Line, outline
from ..text.strings import digest, fold
from ..text.titles import title_of
from .days import ON_A_LATE_DAY


def text(line: Line) -> str:
    return line.text.strip()


def key(line: Line) -> str:
    """A tick changes a todo's box or, if it repeats, its days."""
    unticked = line.text
    if line.due and line.due.repeat:
        rule = line.due.repeat.said
        for words in ON_A_LATE_DAY.values():
            rule = rule.replace(words, "")
        unticked = f"{line.bare_text} {rule}"
    return (unticked.replace(line.box, "[ ]", 1) if line.box else unticked).strip()


def address(line: Line) -> bytes:
    """As a digest, which the history can keep without keeping the words."""
    return digest("\n".join(map(key, [*line.place, line])))


def form(line: Line) -> bytes:
    """As a digest too."""
    return digest("\n".join([*map(key, line.place), text(line)]))


def marks_of(note_text: str) -> list[str]:
    """What a note is recognised by, the surest first: its title, and its telling lines.

    Two notes of one date are versions of one note if they share a mark.
    """
    title = title_of(note_text)
    return [*([f"# {fold(title)}"] if title else []), *telling_lines(note_text)]


def telling_lines(note_text: str) -> list[str]:
    """Their keys. Two notes from one template share their headings, rules and front matter."""
    lines = [line for line in outline(note_text).body if line.words.strip("-") and not line.is_code]
    return list(dict.fromkeys(key(line) for line in lines if line.date or not line.is_heading))


def share_a_mark(one: str, other: str) -> bool:
    return not set(marks_of(one)).isdisjoint(marks_of(other))
