"""Takes imported notes into the notebook: by date, without doubles, as one change."""

import bisect
import itertools
from collections import Counter
from datetime import date
from typing import NamedTuple

from . import notes
from .periods import Filter
from .session import Piece, Session
from .store import Progress


class Item(NamedTuple):
    origin: str  # a file, or a line of one
    date: str
    text: str


class Merged(NamedTuple):
    change: int  # 0 if nothing was added
    added: int
    present: list[Item]  # those that the notebook already had
    renamed: list[tuple[Item, str]]  # those whose title was taken, with the one they got


def merge(now: Session, items: list[Item], progress: Progress) -> Merged:
    now.catalog.list_all()
    seen: Counter[int] = Counter()
    titles: dict[str, str] = {}  # the text under each title that this import has given out
    new, present, renamed = [], [], []
    place = ""  # An undated note stays with the dated one above it.
    for done, item in enumerate(items):
        if done % 100 == 0:
            progress(done, len(items))
        place = item.date or place
        code = notes.first_code(item.date, item.text)
        seen[code] += 1
        text = _under_free_title(now, item, titles)
        if text is None or seen[code] <= now.catalog.twins(code) or _was_reworded(now, code):
            present.append(item)
            continue
        if text != item.text:
            renamed.append((item, notes.title_of(text)))
        new.append((place, item.date, text))
    if not new:
        return Merged(0, 0, present, [])

    new.sort(key=lambda entry: entry[0])
    first = date.fromisoformat(new[0][0][:10]) if new[0][0] else None
    later = now.catalog.newest(Filter(since=first), 2**62, 0)[::-1]
    highest = list(itertools.accumulate((note.date for note in later), max))
    starts = [note.start for note in later] + [now.mirror.size]
    eol, pieces = now.line_end(), []
    for place, when, text in new:
        at = starts[bisect.bisect(highest, place)]
        pieces.append(Piece(at, at, (notes.compose(when, text, eol),)))
    return Merged(now.write("import", pieces).change, len(new), present, renamed)


def _under_free_title(now: Session, item: Item, given: dict[str, str]) -> str | None:
    """The item's text, its title numbered if another note has it. None if that note is this one."""
    if not (title := notes.title_of(item.text)):
        return item.text
    rest = item.text[len(item.text.partition("\n")[0]) :]
    for number in itertools.count(1):
        name = title if number == 1 else f"{title[: notes.MAX_TITLE - 10]} ({number})"
        texts = [note.text for note in now.catalog.by_title(name)]
        texts += filter(None, [given.get(notes.name_key(name))])
        if not texts:
            break
        if any(text.partition("\n")[2] == rest[1:] for text in texts):
            return None
    given[notes.name_key(name)] = text = item.text if number == 1 else f"# {name}{rest}"
    return text


def _was_reworded(now: Session, code: int) -> bool:
    steps = now.history.steps(code, 0)
    return bool(steps and steps[-1].code and now.catalog.by_code(steps[-1].code))
