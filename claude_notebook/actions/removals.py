"""Removes todos, list items and whole notes, as one change. Nothing is logged."""

from typing import NamedTuple

from ..edits.moving import outermost
from ..errors import NotebookError
from ..storage.notebooks import Notebook, retried
from ..text.note import Edit
from ..text.strings import plural, shorten
from .choice import ANY_ITEM, by_note, choose, wanted_in
from .names import name_of
from .outcomes import Outcome, save_with_removals, what_is_left
from .purge import how_to_erase
from .replies import PAGE, WIDTH, as_many_as_fit, left_as_they_were, listed
from .saves import without_lines
from .todos import shown_line


class Removed(NamedTuple):
    outcome: Outcome
    named: int  # how many items and notes
    shown: list[str]  # all that went
    left: list[str]  # why any item was not removed


@retried
def remove(notebook: Notebook, items: list[str], title: str, are_words: bool = False) -> Removed:
    with notebook.transaction() as tx:
        wanted, within = wanted_in(tx, items, title)
        lines, notes, left = choose(tx, wanted, within, ANY_ITEM, are_words)
        edits = [Edit(note, None) for note in notes]
        shown = [listed(note, shorten(note.text, WIDTH)) for note in notes]
        for note, own in by_note(lines).items():
            parsed, named = own[0].outline, outermost([found.line for found in own])
            edits.append(without_lines(note, named))
            shown.append(f"From {name_of(note)}{'' if edits[-1].new else ', which had no more'}:")
            gone = (line for item in named for line in [item, *parsed.under(item)])
            shown += [f"  {shown_line(line)}" for line in gone if line.text.strip()]
        if not edits:
            raise NotebookError("\n".join(["Nothing was changed.", *left]))
        outcome = save_with_removals(tx, "remove", edits, [how_to_erase()])
        return Removed(outcome, len(lines) + len(notes), shown, left)


def removal_reply(result: Removed) -> str:
    outcome, named, shown, left = result
    lines = [f"Removed {plural(named, 'item')} (change {outcome.change}):"]
    rests = [what_is_left(new) for _, new in outcome.edits if new and not new.title]
    lines += as_many_as_fit(shown + rests, PAGE // 2, "line")
    return "\n".join(lines + outcome.remarks + left_as_they_were(left))
