"""Tasks as todo.txt, Logseq and Org write them, turned into todos with the same schedule."""

import re
from collections.abc import Iterator
from datetime import date

from ...text.dates import read_date
from ...text.diff import Patch, patched
from ...text.markup import prose
from ...text.outline import OPEN, read_line
from ...text.strings import quoted
from .items import Content, Item, Skipped, with_tags, with_title
from .source_files import SourceFile

TODO_TXT_NAME = re.compile(r"(?i)(?:.*[-_. ])?(?:todo|done)\.txt")

_DAY = r"\d{4}-\d\d-\d\d"
_UNITS = {"d": "day", "b": "weekday", "w": "week", "m": "month", "y": "year"}

# x 2026-01-05 2026-01-02 call +house due:2026-01-09 rec:+1w
_TODO_TXT = re.compile(
    rf"(?:[-*•+] )?(?P<done>x (?P<was>\([A-Z]\) )?(?:(?P<finished>{_DAY}) )?)?"
    rf"(?P<priority>\([A-Z]\) )?(?:(?P<added>{_DAY}) )?(?P<words>.*)"
)
_LABEL = re.compile(r"(?<!\S)[+@]([^\W\d]\S*)")
_MARK = re.compile(rf"^\([A-Z]\) |^x {_DAY} |\bdue:{_DAY}")
# "(A) red" alone could be a quiz, and "2026-01-02 met @kim" a notebook.
_TWO_MARKS = re.compile(
    rf"(?m)^(?:\([A-Z]\) |x (?={_DAY}))(?:{_DAY}|.*(?:due:| [+@]\w))|^(?=.*due:\d).* (?:\+\w|rec:)"
)
_LAYOUT = re.compile(r"(?m)^(?:[ \t]+\S|[-*•+] |#+ |[-=]{3})")
_REC = re.compile(r"(?<!\S)rec:(?P<fixed>\+?)(?P<count>\d*)(?P<unit>[dbwmy])(?!\S)")

_BOXES = dict.fromkeys("TODO DOING NOW LATER STARTED WAITING WAIT IN-PROGRESS".split(), "[ ]")
_BOXES |= {"DONE": "[x]", "CANCELED": "[-]", "CANCELLED": "[-]"}
# Roam writes {{[[TODO]]}}.
_BLOCK = re.compile(r"([ \t]*)[-*+](?: (?:\{\{\[\[)?([^\s\]]*)(?:\]\]\}\})? *(.*)|$)")
_PLAN = re.compile(
    rf"\s*(?P<kind>SCHEDULED|DEADLINE): <(?P<day>{_DAY})(?: +[^\W\d]+\.?)?"
    r" *?(?P<time> \d\d?:[-:\d]+)?"
    r"(?: +(?P<from>[.+]?)\+(?P<count>\d+)(?P<unit>[dwmy])(?:/\d+[dwmy])?)?(?: +--?\d+[dwmy])? *>"
)
_ORG_TAGS = re.compile(r"(?<!\s)\s++((?::[\w@]+)+):$")
_ORG_SET_ASIDE = re.compile(r"^(?:[A-Z]+ +)?(?:\[#.\] +)?COMMENT(?!\S)|:ARCHIVE:(?:[\w@]+:)*$")
_ORG_INACTIVE = re.compile(rf"\[({_DAY}[^][]{{0,20}})\]")
_ORG_SPAN = re.compile(rf"<({_DAY})(?: [^\W\d]+)?>--<({_DAY})(?: [^\W\d]+)?>")
_REPEATER = re.compile(rf"<{_DAY} [^<>\n]{{0,20}}\+\d+[hdwmy]|🔁|[\[(]repeat::")


def is_todo_txt(file: SourceFile, text: str) -> bool:
    """Many a file named todo.txt is laid out as free text, and many a real one has another name."""
    lines = [line for line in text.split("\n", 1000)[:1000] if line.strip()]
    if TODO_TXT_NAME.fullmatch(file.name):
        return not _LAYOUT.search(text) or any(map(_MARK.search, lines))
    marked = [line for line in lines if _MARK.search(line) or _LABEL.search(line)]
    is_mostly_marked = len(marked) - sum(map(bool, map(_LAYOUT.match, lines))) >= len(lines) / 2
    return is_mostly_marked and any(_TWO_MARKS.search(line[:1000]) for line in marked)


def todo_txt(file: SourceFile, text: str) -> Iterator[Content]:
    """Every line is a task."""
    todos, days, doubts = [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        if "h:1" in line.split():
            yield Skipped(f"{file.origin}, line {number}", "hidden by h:1")
        elif line.strip(" \t-=") and (task := _TODO_TXT.fullmatch(" ".join(line.split()))):
            todos.append(_with_own_tags(task[0] if read_line(line).box else _todo(task)))
            days += [read_date(day) for day in task.group("added", "finished") if day]
            doubts += _lost_repeat(todos[-1]) if re.search(r"\brec:\S", line) else []
    if todos:
        body, first = "\n".join(todos), min(filter(None, days), default="")
        text = with_title(file.stem, body)
        date = first or file.changed()
        yield Item(file.origin, file.location, date, text, not first, tuple(doubts))


def _with_own_tags(todo: str) -> str:
    """On the line itself, so that they count for no other todo."""
    return with_tags(todo, _LABEL.findall(todo)).replace("\n", " ")


def _todo(task: re.Match[str]) -> str:
    # After "=", the date of any other field is not read as the todo's day.
    words = re.sub(rf"(?<!\S)(?!(?i:due|t):)(\w+):(?={_DAY})", r"\1=", task["words"])
    start = re.search(rf"\bdue:{_DAY}", words) or re.search(rf"\bt:{_DAY}", words)
    if start and (rec := _REC.search(words)):  # A rule goes last, where no word can run into it.
        rest = [word for word in words.split() if word not in (start[0], rec[0])]
        words = " ".join([*rest, start[0], _every(rec, when_done=not rec["fixed"])])
    words = f"{task['was'] or task['priority'] or ''}{words}"
    past = {"added": task["added"], "✅": task["finished"]}  # These marks keep them off the agenda.
    if said := ", ".join(f"{mark} {_in_words(day)}" for mark, day in past.items() if day):
        words += f" ({said})"
    return f"- [x] {words}" if task["done"] else f"- [ ] {words}"


def _in_words(day: str) -> str:
    return f"{date.fromisoformat(day):%d %b %Y}".lstrip("0") if read_date(day) else day


def with_todos(
    text: str, boxes: dict[str, str] = _BOXES, headlines: set[int] | None = None
) -> tuple[str, list[str]]:
    """The text with `- TODO a` as `- [ ] a` and its days, and the repeats that it cannot keep.

    With `headlines`, only the lines of those numbers can be tasks.
    """
    if not any(word in text for word in (*boxes, "SCHEDULED: <", "DEADLINE: <", "🔁", "repeat::")):
        return text, []
    lines: list[str] = []
    task = None  # the number of the one that we are in
    repeating = []  # the numbers of the lines that should repeat
    for row, (line, visible) in enumerate(
        zip(text.split("\n"), prose(text).split("\n"), strict=True)
    ):
        if (
            visible.strip()
            and (headlines is None or row in headlines)
            and (block := _BLOCK.fullmatch(line))
        ):
            indent, state, words = block.groups()
            task = len(lines) if state in boxes and words else None
            line = line if task is None else f"{indent}- {boxes[state]} {words}"
        if _REPEATER.search(visible) and (
            "<" in visible or task is not None or read_line(line).box
        ):
            repeating.append(len(lines) if task is None else task)
        if task is not None and task < len(lines) and _PLAN.search(visible):
            for plan in _PLAN.finditer(line):
                lines[task] = _with_plan(lines[task], plan)
            if not (line := _PLAN.sub("", line)).strip():
                continue
        lines.append(line)
    doubts = [doubt for number in repeating for doubt in _lost_repeat(lines[number])]
    return "\n".join(lines), doubts


def _with_plan(todo: str, plan: re.Match[str]) -> str:
    """It is due on its deadline, or else on its scheduled day."""
    repeat = f" {_every(plan, when_done=plan['from'] == '.')}" if plan["unit"] else ""
    when = f"{plan['day']}{plan['time'] or ''}{repeat}"
    if not re.search(rf" due:{_DAY}", todo):
        return f"{todo.rstrip()} due:{when}"
    if plan["kind"] == "SCHEDULED":
        return f"{todo}, scheduled:{when}"
    return f"{todo.replace(' due:', ' scheduled:')}, due:{when}"


def org_with_todos(text: str) -> tuple[str, list[str]]:
    """Org's headlines become nested items, as in Logseq. A file may name its own states.

    What Org keeps off its agenda, with all under it, goes into a comment.
    """
    boxes = _BOXES | {"NEXT": "[ ]"}
    for named in re.findall(r"(?im)^#\+(?:SEQ_|TYP_)?TODO:(.*\w.*)", text):
        states = re.sub(r"\(\S*\)", "", named).split()
        first_done = states.index("|") if "|" in states else len(states) - 1
        for number, state in enumerate(states):
            boxes.setdefault(state, "[ ]" if number < first_done else "[x]")
    preface, *parts = re.split(r"(?m)^(?=\*+ )", _ORG_SPAN.sub(r"<\1 to \2>", text))
    lines = _org_body(preface, "  ")
    headlines, hidden_level = set(), 0  # that of the headline whose comment is open
    for part in parts:
        stars, _, rest = part.partition(" ")
        words, _, body = rest.partition("\n")
        indent = "  " * len(stars)
        if 0 < len(stars) <= hidden_level:
            lines, hidden_level = [*lines, "  " * (hidden_level - 1) + "-->"], 0
        if not hidden_level and _ORG_SET_ASIDE.search(words.strip()):
            lines, hidden_level = [*lines, f"{indent[2:]}<!--"], len(stars)
        if re.match(r".*\bDEADLINE: <", body) and words.strip().partition(" ")[0] not in boxes:
            words = f"TODO {words.strip()}"
        if words.strip().partition(" ")[0] in boxes:  # The mark keeps it from being due then.
            words = _ORG_INACTIVE.sub(r"➕ \1", words)
        headlines.add(len(lines))
        lines += [f"{indent[2:]}- {_org_tags(words.strip())}", *_org_body(body, indent)]
    if hidden_level:
        lines.append("  " * (hidden_level - 1) + "-->")
    return with_todos("\n".join(lines), boxes, headlines)


def _org_tags(line: str) -> str:
    """`:home:work:` at its end are tags."""
    return _ORG_TAGS.sub(lambda tags: re.sub(":@?", " #", tags[1]), line)


def _org_body(body: str, indent: str) -> list[str]:
    """Blocks become fenced code. Outside them, `[-]` means partly done, and so open."""
    body = re.sub(r"(?i)#\+(?:begin|end)_(?:src|example) ?", "```", body)
    boxes = re.finditer(r"(?m)^[ \t]*(?:[-+*]|\d+[.)]) \[(-)\]", prose(body))
    lines = patched(body, [Patch(*box.span(1), " ") for box in boxes]).removesuffix("\n")
    return [
        (indent + (_org_tags(line.rstrip()) if line.startswith("#+") else line)).rstrip()
        for line in (lines.split("\n") if body else [])
    ]


def _every(repeat: re.Match[str], when_done: bool) -> str:
    count, unit = int(repeat["count"][:9] or 1), _UNITS[repeat["unit"]]
    rule = f"every {unit}" if count == 1 else f"every {count} {unit}s"
    return f"{rule} when done" if when_done else rule


def _lost_repeat(text: str) -> list[str]:
    """A doubt, if a line that repeats at its source does not as the notebook reads it."""
    line = read_line(text)
    if line.state not in ("", OPEN) or (line.due and line.due.repeat):
        return []
    return [f"{quoted(line.words, 100)} will not repeat; give it a day and a rule: `every week`"]
