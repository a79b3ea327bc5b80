"""The days that one line names: single days, spans and repeats."""

import bisect
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from .dates import WEEKDAY, TypedDate, is_weekday_of, weekday_before
from .diff import Patch, patched
from .repeats import MASK, Repeat, find_rules, later_limits, occurrences, read_rule

# What may stand just before a date, by our own custom and that of Obsidian Tasks and todo.txt
_MARKS = re.compile(
    r"(?i)(?:(?P<due>\bdue|\bby|\bdeadline|[📅📆🗓])|(?P<scheduled>⏳|\bscheduled:)|(?P<start>🛫|\bt:|\bstart:)"
    r"|(?P<done>✅|\bcompletion:)|(?P<past>[➕❌]|\bcreated|\(added)|\b(?:from|starting))"
    rf"[\ufe0f: \[]*(?:on )?(?:{WEEKDAY},? )?\Z"
)
_CLAUSE_END = r"(?:[,;!?()\[\]|，；。]|\. | [-–—] )[\s,;()\[\]|]*"


class Plan(NamedTuple):
    first: str
    last: str  # of a span; otherwise the same day
    dates: tuple[TypedDate, ...]  # as they stand in the line
    mark: str  # one of the groups in _MARKS, or ""
    start: int  # where the line begins to name it: at its mark, its weekday or its date
    end: int  # of its last date
    repeat: Repeat | None = None

    @property
    def final_day(self) -> str:
        """After which it is on no agenda."""
        return self.last if not self.repeat or self.repeat.when_done else str(date.max)

    @property
    def spans_in_line(self) -> list[tuple[int, int]]:
        """The start and end of its days, and of its rule."""
        if not (repeat := self.repeat):
            return [(self.start, self.end)]
        return [(self.start, self.end), (repeat.start, repeat.end), *repeat.later_parts]

    def spans_from(self, since: date) -> Iterator[tuple[str, str]]:
        """The first and last day of each time that it takes place, if that is not over by then."""
        if not self.repeat or self.repeat.when_done:  # Then the next time is not known yet.
            if self.last >= str(since):
                yield self.first, self.last
            return
        first = date.fromisoformat(self.first)
        length = date.fromisoformat(self.last) - first
        for day in occurrences(first, self.repeat, max(since, first + length) - length):
            yield str(day), str(min(day, date.max - length) + length)


def named_days(line: str, dates: list[TypedDate]) -> list[Plan]:
    """Each day or span, with its mark. A date that is unclear gives none."""
    days: list[Plan] = []
    for typed in dates:
        if typed.ends_a_span:
            first = days.pop()
            days.append(first._replace(last=typed.day, dates=(*first.dates, typed), end=typed.end))
        elif typed.day:
            mark, start = _lead_in(line, typed)
            days.append(Plan(typed.day, typed.day, (typed,), mark, start, typed.end))
    return days


def _lead_in(line: str, typed: TypedDate) -> tuple[str, int]:
    """A date's mark, and where that or its weekday starts."""
    if marked := _MARKS.search(line, max(typed.start - 30, 0), typed.start):
        return marked.lastgroup or "", marked.start()
    weekday = weekday_before(line, typed)
    return "", weekday.start() if weekday and is_weekday_of(weekday[1], typed.day) else typed.start


def plans_in(line: str, days: list[Plan]) -> list[Plan]:
    """The days with their repeats, but not those on which something was made or done."""
    plans = [plan for plan in days if plan.mark not in ("done", "past")]
    return _with_repeats(line, plans) if plans and "every" in line.lower() else plans


def _with_repeats(line: str, plans: list[Plan]) -> list[Plan]:
    """A rule belongs to a date in its clause or, if it begins that, in the clause before."""
    spans = [(plan.dates[0].start, plan.end) for plan in plans]
    masked = patched(line, [Patch(start, end, MASK * (end - start)) for start, end in spans])
    clauses = [0, *(found.end() for found in re.finditer(_CLAUSE_END, masked)), len(line)]
    starts = [start for start, _ in spans]

    def between(start: int, end: int) -> range:
        return range(bisect.bisect_left(starts, start), bisect.bisect_left(starts, end))

    parts_of_rules: set[int] = set()  # An `until` date is no plan of its own.
    rules = list(find_rules(masked))
    for number, rule in enumerate(rules):
        earliest = rules[number - 1].end() if number else 0
        latest = rules[number + 1].start() if number + 1 < len(rules) else len(line)
        clause = bisect.bisect_right(clauses, rule.start()) - 1
        if clause and clauses[clause] == rule.start():
            clause -= 1
        before = between(max(clauses[clause], earliest), rule.start())
        clause_end = clauses[bisect.bisect_left(clauses, rule.end())]
        after = between(rule.end(), min(clause_end, latest))
        limits = later_limits(rule, clause_end, latest)
        own = {index for part in [rule, *limits] for index in between(*part.span())}
        near = [n for n in [*reversed(before), *after] if n not in own and n not in parts_of_rules]
        if not near:
            continue
        owner = next((index for index in near if plans[index].mark == "due"), near[0])
        its_days = {starts[n]: (plans[n].first, plans[n].last) for n in own}
        spans = [rule.span(), *(limit.span("limit") for limit in limits)]
        said = " ".join(line[start:end] for start, end in spans)
        repeat = read_rule(rule, limits, its_days)._replace(said=said)
        plans[owner] = _repeating(plans[owner], repeat)
        parts_of_rules.update(own)
    return [plan for index, plan in enumerate(plans) if index not in parts_of_rules]


def _repeating(plan: Plan, repeat: Repeat) -> Plan:
    """A span that its own repeat falls in, as in `1 May to 30 June every week`, is its extent."""
    first = date.fromisoformat(plan.first)
    second = next(occurrences(first, repeat, first + timedelta(1)), date.max)
    if repeat.skips(first) and second < date.max:  # Then it begins with its second time.
        last = second + (date.fromisoformat(plan.last) - first)
        return plan._replace(first=str(second), last=str(last), repeat=repeat)
    if str(second) <= plan.last:
        extent = repeat._replace(until=plan.last, said=f"{repeat.said} until {plan.last}")
        return plan._replace(last=plan.first, dates=plan.dates[:1], repeat=extent)
    return plan._replace(repeat=repeat)


def weekday_of(line: str, plan: Plan, typed: TypedDate) -> re.Match[str] | None:
    """The weekday that is written before one of a plan's dates, unless it ends the plan's rule.

    In `sit in the sun 2027-01-10`, that is only a word.
    """
    weekday = weekday_before(line, typed)
    if not weekday or (plan.repeat and weekday.end(1) == plan.repeat.end):
        return None
    return weekday if weekday[1].istitle() or weekday[1].lower().endswith("day") else None


def due_plan(plans: Sequence[Plan]) -> Plan | None:
    """The one that a todo is due on."""
    marked = [plan for plan in plans if plan.mark == "due"]
    others = [plan for plan in plans if plan.mark != "start" or plan.repeat]
    return next(iter(marked + others), None)
