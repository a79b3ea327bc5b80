"""The one parser of a note: its lines, each with its place, box and days.

# Trip                          the title
2026-11-03 18:00  booked        an entry, which runs to the next
Ben:                            a heading, as `## Ben` and `**Ben**` are
- [ ] passport                  a todo. Its place: 2026-11-03 > Ben
  - [ ] photo, due 2026-11-20   its child, which names a day
"""

import functools
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .dates import DATE, DATE_ENDS, TIME, YEAR, as_a_moment, find_dates, read_date
from .markup import blanked, prose
from .note import Note
from .plans import Plan, due_plan, named_days, plans_in
from .strings import fold, shorten
from .titles import title_of
from .unread import Unread, with_no_year

OPEN, DONE, DROPPED = "open", "done", "dropped"
# A line stands under the nearest one above that has a lower rank. `##` has rank 2, and each
# space of indentation adds one to an item's.
ENTRY, LABEL, ITEM, TITLE = 0, 7, 8, 10**9
MOST_LEVELS = 20  # of a place. Lines that are nested deeper stand side by side there.
LONG = 4000  # characters; what was read of a longer note is remembered

_INDENT = r"[ \t\xa0>]*+"
_BOX = r"\[(?:[ \xa0/xX-]?|(?(bullet)[^\d\]]|(?!)))\]"  # After a bullet, `[!]` is one too.
_ITEM = re.compile(
    rf"({_INDENT})(?P<bullet>(?:[-*+•]|\d{{1,9}}[.)])(?:[ \t\xa0]+|(?=\[.?\]\s)))?"
    rf"(?:({_BOX})(?:[ \t\xa0]+|$))?(.*)"
)
# A bullet, heading marks or a table's bar may come first, and the date be [bracketed] or **bold**.
_ENTRY = re.compile(
    rf"({_INDENT})((?:[-*+•]|#{{1,6}})[ \t\xa0]+|\| *|)[\[*]{{0,2}}({DATE}){DATE_ENDS}({TIME})?"
    r"[\]*:,]*[ \t\xa0]*"
)
_HEADING = re.compile(r"(#{1,6}) +(.*)|\*\*([^*]+?):?\*\*:?|([^|]+)[:：]")
_LEFT_EMPTY = re.compile(r"[(\[]+[ ,]*[)\]]+|(?<=\()[ ,]+")  # brackets, once a day is cut out
_DIGIT = re.compile(r"\d")
_STRUCK_PART = re.compile(r"~~[^~]+~~")
_STRUCK = re.compile(r"~~[^~]+~~(?: +#\S+)*\W*")


@dataclass(slots=True, eq=False)
class Line:
    number: int
    text: str  # all of it
    indent: str = ""  # or quote marks
    bullet: str = ""  # with the space after it
    box: str = ""
    words: str = ""  # after all of those; of a heading, without its marks
    state: str = ""  # OPEN or DONE for a todo; DROPPED for any line that is crossed out
    stamp: str = ""  # all that comes before an entry's words
    date: str = ""  # of the entry that it begins, perhaps with a time
    plans: Sequence[Plan] = ()
    due: Plan | None = None  # if it is a todo
    done_on: str = ""  # the day after a `✅`
    words_start: int = 0  # in its text, if it has plans
    folded: str = ""  # the words of an item, as they are looked up
    unread: Sequence[Unread] = ()  # what looks like a day, but is not read as one
    is_code: bool = False  # or front matter, or a comment
    rank: int = ITEM
    parent: "Line | None" = None
    start: int = 0  # in the note's text
    end: int = 0  # the number of the line after all that stand under it

    @property
    def is_listed(self) -> bool:
        return bool(self.bullet or self.box)

    @property
    def is_heading(self) -> bool:
        """Or the first line of an entry that is no list item."""
        return self.rank < ITEM

    @property
    def is_row(self) -> bool:
        """Of a table."""
        return self.text.lstrip().startswith("|") and not self.is_code

    @property
    def is_todo(self) -> bool:
        return self.state in (OPEN, DONE)

    @property
    def is_item(self) -> bool:
        """Whether it can be named by its words: a todo, a list item or a line that names a day."""
        return bool(self.folded)

    @property
    def own_plans(self) -> list[Plan]:
        """The days that say when it is, and so move with it. Any others are just words in it."""
        if not self.box:
            return list(self.plans) if len(self.plans) == 1 else []
        return [p for p in self.plans if p is self.due or p.mark in ("scheduled", "start")]

    @property
    def around_its_days(self) -> list[str]:
        """Its words, in the pieces that are left when its own days and its repeat are cut out."""
        return self._cut_at_its_days(self.words, self.words_start)

    @property
    def bare_text(self) -> str:
        """All of it but its own days and its repeat."""
        return "".join(self._cut_at_its_days(self.text, 0))

    def _cut_at_its_days(self, part: str, offset: int) -> list[str]:
        pieces, copied = [], 0
        for start, end in sorted(span for plan in self.own_plans for span in plan.spans_in_line):
            pieces.append(part[copied : max(start - offset, 0)])
            copied = max(copied, end - offset)
        return [*pieces, part[copied:]]

    @property
    def bare_words(self) -> str:
        """`pay rent (due 2027-01-05 every month) #home` gives `pay rent #home`."""
        if not self.own_plans:
            return self.words
        joined = "".join(piece.rstrip(" ,🔁") for piece in self.around_its_days)
        return " ".join(_LEFT_EMPTY.sub("", joined).split()).strip(" ,:;-–—") or self.words

    @property
    def place(self) -> list["Line"]:
        """The entry, headings and items that it stands under, the outermost first."""
        above, line = [], self.parent
        while line:
            above.append(line)
            line = line.parent
        return above[::-1]

    @property
    def name(self) -> str:
        """What it is called as a place."""
        return self.date[:10] if self.date and not self.box else self.words

    @property
    def place_name(self) -> str:
        """Such as `Ben > passport`."""
        return " > ".join(shorten(line.name, 60) for line in self.place[-5:])

    def with_place(self, shown: str) -> str:
        return f"{shown}  (under {self.place_name})" if self.parent else shown


class Outline:
    def __init__(self, text: str, has_entries: bool) -> None:
        self.text, self.has_entries = text, has_entries
        self.lines: list[Line] = []  # by number
        self.content: list[Line] = []  # those that are not blank
        above: list[Line] = []  # the last line, and its place
        texts = text.split("\n")
        visible = texts if (without_code := prose(text)) == text else without_code.split("\n")
        is_long, start = len(text) > LONG, 0
        for number, typed in enumerate(texts):
            if is_long:
                line = Line(number, *_remembered_fields(typed, visible[number], has_entries))
            else:
                line = _read(number, typed, visible[number], has_entries)
            line.start, start = start, start + len(typed) + 1
            self.lines.append(line)
            if not typed.strip():
                continue
            if not number and title_of(text):
                line.rank = TITLE
            elif line.is_code and above and above[-1].is_code:
                line.rank = above[-1].rank  # Within code, indentation means nothing to us.
            elif line.rank == ENTRY and line.indent and _is_under_an_item(line, above):
                line.rank = _rank_by_indent(line)
            closes_all = line.date and line.rank < ITEM
            while above and (closes_all or above[-1].rank >= line.rank or len(above) > MOST_LEVELS):
                above.pop().end = self.content[-1].number + 1
            line.parent = above[-1] if above else None
            above.append(line)
            self.content.append(line)
        for line in above:
            line.end = self.content[-1].number + 1

    @property
    def body(self) -> list[Line]:
        """The content, without the title."""
        return self.content[1:] if self.lines[0].rank == TITLE else self.content

    @functools.cached_property
    def todos(self) -> list[Line]:
        return [line for line in self.marked if line.is_todo]

    @functools.cached_property
    def items(self) -> list[Line]:
        return [line for line in self.body if line.is_item]

    @functools.cached_property
    def dated(self) -> list[Line]:
        """The lines that begin an entry. A note that has any is a log."""
        return [line for line in self.content if line.date]

    @property
    def introduction(self) -> list[Line]:
        """The lines between the title and the first entry. They have the note's own date."""
        end = self.dated[0].number if self.dated else len(self.lines)
        return [line for line in self.lines[1:end] if line.words.strip("-")]

    def entries_between(self, first_day: str, last_day: str) -> list[tuple[str, str]]:
        """The day and the text of each that is in this period."""
        last = as_a_moment(last_day)
        numbers = [n for n, line in enumerate(self.dated) if first_day <= line.date <= last]
        found = []
        for number in numbers:
            entry, *following = self.dated[number : number + 2]
            end = following[0].start if following else len(self.text)
            found.append((entry.date[:10], self.text[entry.start : end].rstrip()))
        return found

    @functools.cached_property
    def days(self) -> set[str]:
        """On which it has an entry."""
        return {line.date[:10] for line in self.dated}

    @functools.cached_property
    def marked(self) -> list[Line]:
        """The items, and any other lines that name a day."""
        return [line for line in self.content if line.folded or line.plans or line.unread]

    def under(self, line: Line) -> list[Line]:
        return self.lines[line.number + 1 : line.end]

    def with_text_above(self, number: int, text: str) -> str:
        """The note's text with more lines, above this one and any blank lines before it."""
        last = next(line for line in reversed(self.lines[:number]) if line.text.strip())
        end = last.start + len(last.text)
        return f"{self.text[:end]}\n{text}{self.text[end:]}"

    def children(self) -> dict[Line, list[Line]]:
        """Of each line that has any."""
        children: dict[Line, list[Line]] = {}
        for line in self.content:
            if line.parent:
                children.setdefault(line.parent, []).append(line)
        return children


_remembered = functools.lru_cache(maxsize=6)(Outline)


def outline(text: str, has_entries: bool = False) -> Outline:
    """Only a titled note has entries, unless the caller knows that this text has some."""
    has_entries = has_entries or bool(title_of(text))
    return _remembered(text, has_entries) if len(text) > LONG else Outline(text, has_entries)


def are_newest_first(entries: list[Line]) -> bool:
    if not entries or entries[0].date <= entries[-1].date:
        return False
    return all(a.date[:10] >= b.date[:10] for a, b in itertools.pairwise(entries))


def in_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.number)


def as_a_body(text: str) -> list[Line]:
    """The lines of a text, as they would be read under a title."""
    return outline(f"# title\n{text}").body


def read_line(text: str) -> Line:
    """One line by itself, so with no place, and as no entry."""
    return _read(0, text, text, has_entries=False)


@functools.lru_cache(maxsize=16384)
def _remembered_fields(text: str, visible: str, has_entries: bool) -> tuple[Any, ...]:
    """The next version of a long note has nearly the same lines."""
    line = _read(0, text, visible, has_entries)
    return tuple(getattr(line, field) for field in Line.__match_args__[1:])


def _read(number: int, text: str, visible: str, has_entries: bool) -> Line:
    """`visible` is the line without any code or comment."""
    if not visible.strip():
        indent = text[: len(text) - len(text.lstrip())]
        return Line(number, text, indent, is_code=indent != text, rank=ITEM + len(indent))
    entry = _ENTRY.match(visible)
    date = read_date(entry[3], entry[4]) if entry else ""
    item = _ITEM.match(visible, entry.end() if entry and date else 0)
    if entry and date and not (has_entries or (item and item[3])):
        date, item = "", _ITEM.match(visible)
    assert item  # Every part is optional.
    indent, bullet, box, words = item.groups("")
    line = Line(number, text, indent, bullet, box, words.rstrip())
    if entry and date:
        _begin_entry(line, entry, date if has_entries else "")
    else:
        line.rank = _rank_by_indent(line)
        heading = None if line.is_listed else _HEADING.fullmatch(line.words)
        if heading and (heading[1] or not line.indent):
            line.rank = len(heading[1]) if heading[1] else LABEL
            line.words = heading[2] or heading[3] or heading[4] or ""
    if line.box == "[-]" or _STRUCK.fullmatch(line.words):
        line.state = DROPPED
    elif line.box and line.words:
        line.state = DONE if line.box in ("[x]", "[X]") else OPEN
    if _DIGIT.search(visible, len(line.stamp) if line.date else 0) or "every" in visible.lower():
        _read_days(line, visible)
    if line.is_todo or ((line.bullet or line.plans) and not (line.state or line.date)):
        line.folded = fold(line.words)
    return line


def _read_days(line: Line, visible: str) -> None:
    line.words_start = visible.rfind(line.words)
    visible = visible.replace("\xa0", " ").replace("\u202f", " ")
    if "~~" in visible and line.state != DROPPED:  # A day that is crossed out has been replaced.
        visible = blanked(visible, [struck.span() for struck in _STRUCK_PART.finditer(visible)])
    dates = find_dates(visible)
    days = named_days(visible, dates)
    line.plans = [plan for plan in plans_in(visible, days) if _is_a_plan(plan, line)]
    line.due = due_plan(line.plans) if line.box else None
    line.done_on = next((day.first for day in days if day.mark == "done"), "")
    rest = blanked(visible, [(typed.start, typed.end) for typed in dates])[line.words_start :]
    line.unread = [
        *(Unread(visible[each.start : each.end], each.could_be) for each in dates if not each.day),
        *with_no_year(rest, line.is_todo),
    ]


def _rank_by_indent(line: Line) -> int:
    return ITEM + len(line.indent.expandtabs(4))


def _is_under_an_item(line: Line, above: list[Line]) -> bool:
    """Only then does the indentation of a plain entry count."""
    return any(each.is_listed and each.rank < _rank_by_indent(line) for each in above)


def _begin_entry(line: Line, entry: re.Match[str], date: str) -> None:
    line.indent, marks = entry[1], entry[2]
    line.stamp, line.date = entry[0], date
    if not line.box:  # A dash after the date is no bullet.
        line.bullet = marks if marks.strip("#| \t\xa0") else ""
        line.words = entry.string[entry.end() :].rstrip()
    if marks.startswith("#"):
        line.rank = marks.count("#")
    elif marks or line.box:
        line.rank = _rank_by_indent(line)
    else:
        line.rank = ENTRY


def _is_a_plan(plan: Plan, line: Line) -> bool:
    """The date of an entry says when it was written, unless it begins a span or a repeat.

    In a diary, `every day` further on is only words; in a list of birthdays, `every year` is not.
    """
    if not line.date or plan.dates[0].start >= len(line.stamp) or plan.last != plan.first:
        return True
    if not plan.repeat:
        return False
    is_our_stamp = line.stamp.endswith("  ")
    is_right_after_it = plan.repeat.start == line.words_start
    return is_right_after_it or (plan.repeat.unit == "year" and not is_our_stamp)


# The entries of a note


def dated_lines(note: Note) -> list[Line]:
    return outline(note.text).dated if note.title else []


def is_log(note: Note) -> bool:
    return bool(dated_lines(note))


def written_in(note: Note, first_day: str, last_day: str) -> list[tuple[str, str]]:
    """The day and text of each part of a note that was written in a period."""
    if not is_log(note):
        return [(note.day, note.text)] * (first_day <= note.day <= last_day)
    log = outline(note.text)
    found = log.entries_between(first_day, last_day)
    if log.introduction and first_day <= note.day <= last_day:
        found.insert(0, (note.day, note.text[: log.dated[0].start].rstrip()))
    return found


def plans_of(text: str) -> list[Plan]:
    lines = outline(text).content if YEAR.search(text) else ()
    return [plan for line in lines for plan in line.plans]
