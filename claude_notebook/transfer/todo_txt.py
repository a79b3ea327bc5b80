"""A todo.txt file: a task on each line, as in `(A) 2026-01-02 call +house due:2026-01-09`."""

import re

from . import dates
from .files import File
from .items import Item, every, todo, with_tags, with_title

_DAY = r"\d{4}-\d\d-\d\d"
_TASK = re.compile(
    rf"(?P<done>x (?:\([A-Z]\) )?(?:(?P<finished>{_DAY}) )?)?"
    rf"(?P<priority>\([A-Z]\) )?(?:(?P<added>{_DAY}) )?(?P<words>.*)"
)
_TASK_START = re.compile(rf"\([A-Z]\) |x {_DAY} ")
_LABEL = re.compile(r"(?<!\S)[+@]([^\W\d]\S*)")
_FIELD = re.compile(rf"(?<!\S)(\w+):({_DAY})(?!\S)")
_REPEAT = re.compile(r" rec:\+?(\d*(?=[dwmy])|1?)([dwmyb])(?!\S)")
_DUE = re.compile(rf"(?<!\S)due:{_DAY}")
_LAYOUT = re.compile(r"\s|[-*•=#\[]|\+ |\d+[.)] |\d{4}-\d\d-\d\d[ T]\d\d?:\d\d")
_NAME = re.compile(r"(?:.*[-_. ])?(?:todo|done)\.txt", re.IGNORECASE)


def recognises(file: File, text: str) -> bool:
    """Many a file named todo.txt is free text, and many a real one has another name."""
    lines = [line for line in text.split("\n", 1000)[:1000] if line.strip()]
    started = sum(1 for line in lines if _TASK_START.match(line))
    labelled = sum(1 for line in lines if _LABEL.search(line) or _DUE.search(line))
    marked = max(started, labelled)
    laid_out = sum(1 for line in lines if _LAYOUT.match(line))
    if _NAME.fullmatch(file.name):
        return laid_out <= marked
    if marked - laid_out < len(lines) / 2:
        return False
    # "(A) red" alone could be a quiz, and "2026-01-02 met @kim" a notebook.
    start = "\n".join(lines)
    if started:
        return bool(labelled or re.search(_DAY, start))
    has_a_project = re.search(r"\s\+[^\W\d]", start)
    return bool(_DUE.search(start) and (has_a_project or _REPEAT.search(start)))


def read(file: File, text: str) -> Item:
    lines = []
    days = []
    for line in text.split("\n"):
        line = " ".join(line.split())
        task = _TASK.fullmatch(line)
        if not task or not line or _LAYOUT.match(line):
            lines.append(line)
            continue
        days += [task["added"] or "", task["finished"] or ""]
        lines.append(_todo(task))
    note = with_tags(with_title(file.stem, "\n".join(filter(None, lines))), _LABEL.findall(text))
    first = min(filter(_is_day, days), default="")
    return Item(file.origin, file.location, first or file.changed(), note, dated_by_file=not first)


def _todo(task: re.Match[str]) -> str:
    """A todo is due on any year-first date in it, so its other dates are put in words."""
    words = _FIELD.sub(_field, task["words"])
    repeat = _REPEAT.search(words)
    if repeat and _DUE.search(words):
        words = _REPEAT.sub("", words)
        words = _DUE.sub(rf"\g<0> {every(repeat[1] or '1', repeat[2])}", words, count=1)
    priority = re.search(r"\([A-Z]\) ", task.string[: task.start("words")])
    if priority:
        words = priority[0] + words
    history = [f"{name} {_in_words(task[name])}" for name in ("added", "finished") if task[name]]
    if history:
        words += f" ({', '.join(history)})"
    return todo(words, done=bool(task["done"]))


def _field(field: re.Match[str]) -> str:
    return field[0] if field[1].lower() == "due" else f"{field[1]}:{_in_words(field[2])}"


def _is_day(day: str) -> bool:
    spelled = dates.at_start(day)
    return bool(spelled and spelled.read())


def _in_words(day: str) -> str:
    if not _is_day(day):
        return day
    year, month, number = map(int, day.split("-"))
    return f"{number} {dates.MONTHS[month - 1]} {year}"
