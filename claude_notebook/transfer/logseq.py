"""What Logseq writes in Markdown in its own way: tasks, page properties and file names."""

import re

from .items import every, prose_lines, todo

_TASK = re.compile(
    r"(?m)^(?P<indent>[ \t]*)[-*+] (?:\{\{\[\[)?"  # Roam writes {{[[TODO]]}}.
    r"(?P<state>TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS|DONE)(?:\]\]\}\})?"
    r" +(?P<words>\S.*)"
)
_PLAN = re.compile(
    r"\s*(?P<kind>SCHEDULED|DEADLINE): <(?P<day>\d{4}-\d\d-\d\d)(?: [^\W\d]+\.?)?"
    r"(?P<time> \d\d?:\d\d)?(?: [.+]?\+(?P<count>\d+)(?P<unit>[dwmy]))?>\s*"
)
_BULLET = re.compile(r"\s*[-*+](?: |$)")
_PROPERTY = re.compile(r"(?:- |  )?([\w-]+):: *(.*)")
_ESCAPE = re.compile(r"%(2[0-9A-F]|3[A-F]|5[B-E]|7[B-E])")


def page_name(stem: str) -> str:
    """Logseq writes the page "a/b: c" to the file "a___b%3A c"."""
    name = re.sub(r"(?<=[^_])___(?=[^_])", "/", stem)
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), name)


def properties(text: str) -> dict[str, str]:
    """The `key:: value` lines that a page starts with."""
    fields = {}
    for line in text.split("\n", 50)[:50]:
        found = _PROPERTY.fullmatch(line)
        if not found:
            break
        fields[found[1]] = found[2].strip()
    return fields


def with_todos(text: str) -> str:
    """The text with `- TODO a` as `- [ ] a`, due on its deadline or else its scheduled day."""
    if not _TASK.search(text):
        return text
    lines = text.split("\n")
    plans: dict[int, int] = {}  # for a task's line, the line with its day
    task_line = None
    for number, line in prose_lines(text):
        if task := _TASK.fullmatch(line):
            lines[number] = task["indent"] + todo(task["words"], done=task["state"] == "DONE")
            task_line = number
        elif _BULLET.match(line):
            task_line = None
        elif task_line is not None and _PLAN.fullmatch(line):
            is_deadline = "DEADLINE" in line
            plans[task_line] = number if is_deadline else plans.get(task_line, number)
    for task_line, plan_line in plans.items():
        lines[task_line] = lines[task_line].rstrip() + _PLAN.sub(_due, lines[plan_line])
    moved = set(plans.values())
    return "\n".join(line for number, line in enumerate(lines) if number not in moved)


def _due(plan: re.Match[str]) -> str:
    repeat = f" {every(plan['count'], plan['unit'])}" if plan["unit"] else ""
    return f" due:{plan['day']}{plan['time'] or ''}{repeat}"
