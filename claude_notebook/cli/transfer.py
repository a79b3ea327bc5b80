"""The commands that bring notes in from other apps, and take them out again."""

import os
from collections import Counter
from pathlib import Path

from ..errors import NotebookError
from ..text.strings import plural, readable, shorten
from ..transfer import exporter, importer
from ..transfer.importer import PRESENT, Imported, Plan
from ..transfer.sources import ATTACHMENT, SECOND_COPY
from .output import dump, notebook, progress, say

_BOTH_KEPT = "the same words were changed here and there, so the note has both lines"


def import_notes(path: str, dry_run: bool, json: bool) -> None:
    with progress("Importing") as report:
        result = importer.import_notes(notebook(), _given(path), dry_run, report)
    if json:
        dump(_as_json(result, dry_run))
    else:
        say("\n".join([*_details(result, dry_run), *_summary(result, dry_run)]))


def export(folder: str, json: bool) -> None:
    with progress("Exporting") as report:
        result = exporter.export(notebook(), _given(folder), report)
    if json:
        return dump(result._asdict())
    lines = [f"Wrote {name}, as its name was taken" for name in result.renamed]
    if result.unchanged:
        lines.append(f"Left {plural(result.unchanged, 'file')} alone: already the same")
    counts = f"{plural(result.notes, 'note')} to {folder}, in {plural(result.written, 'new file')}"
    return say("\n".join([*lines, f"Exported {counts}."]))


def _given(path: str) -> Path:
    if not path:  # A script's unset variable must not stand for the current folder.
        raise NotebookError("The path is empty. Name a file or a folder.")
    return Path(os.path.expanduser(path))


def _details(result: Imported, dry_run: bool) -> list[str]:
    """A line for each thing that the user may want to look into."""
    lines = []
    if dry_run:
        lines += [f"Add     {_preview(plan)}" for plan in result.added]
        lines += [f"Update  {_preview(plan)}" for plan in result.updated]
    else:
        lines += [f"Updated {plan.item.origin}" for plan in result.updated]
    for origin, reason in result.skipped:
        if reason not in (PRESENT, SECOND_COPY, ATTACHMENT):
            lines.append(f"Skipped {origin}: {reason}")
    for plan in _renamed(result):
        lines.append(f'Titled {plan.item.origin} "{plan.new_title}", as its title was taken')
    return lines + [f"Check {origin}: {reason}" for origin, reason in _remarks(result)]


def _summary(result: Imported, dry_run: bool) -> list[str]:
    lines = []
    reasons = Counter(skipped.reason for skipped in result.skipped)
    for reason, noun in ((SECOND_COPY, "file"), (PRESENT, "note")):
        if reasons[reason]:
            lines.append(f"Skipped {plural(reasons[reason], noun)}: {reason}")
    if result.attachments:
        lines.append(
            f"Left {plural(result.attachments, 'attachment')} behind: notes hold only text"
        )
    if undated := _dated_by_file(result):
        lines.append(f"{plural(undated, 'note')} had no date, and got the time of the file")

    imported, updated = ("Would import", "update") if dry_run else ("Imported", "updated")
    total = f"{imported} {plural(len(result.added), 'note')}"
    if result.updated:
        total += f", and {updated} {len(result.updated):,}"
    if dry_run:
        return [*lines, f"{total}. Nothing was changed."]
    undo = f" `claude-notebook undo {result.change}` takes this back." if result.change else ""
    return [*lines, f"{total}.{undo}"]


def _preview(plan: Plan) -> str:
    first_line, _, _ = plan.text.partition("\n")
    return f"{plan.date or 'undated'}  {shorten(first_line, 80)}"


def _as_json(result: Imported, dry_run: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "change": result.change or None,
        "added": len(result.added),
        "updated": len(result.updated),
        "dated_by_file": _dated_by_file(result),
        "attachments": result.attachments,
        "skipped": [skipped._asdict() for skipped in result.skipped],
        "remarks": [{"origin": origin, "reason": why} for origin, why in _remarks(result)],
        "renamed": [
            {"origin": plan.item.origin, "title": readable(plan.new_title)}
            for plan in _renamed(result)
        ],
    }
    if dry_run:
        fields["notes"] = [
            {
                "origin": plan.item.origin,
                "date": plan.date or None,
                "text": readable(plan.text),
                "update": bool(plan.old),
            }
            for plan in result.added + result.updated
        ]
    return fields


def _renamed(result: Imported) -> list[Plan]:
    return [plan for plan in result.added + result.updated if plan.new_title]


def _remarks(result: Imported) -> list[tuple[str, str]]:
    """The origin of each note that needs a look, and why."""
    doubts = [(each.item.origin, each.item.doubt) for each in result.added if each.item.doubt]
    clashes = [(each.item.origin, _BOTH_KEPT) for each in result.updated if each.clashed]
    return doubts + clashes


def _dated_by_file(result: Imported) -> int:
    return sum(1 for plan in result.added if plan.item.dated_by_file)
