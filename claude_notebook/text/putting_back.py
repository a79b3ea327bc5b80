"""Puts lost lines back into a note as it is now, without removing or doubling any."""

from .diff import line_hunks
from .lines import extends, has_in_order, is_mostly_in, key, overlap, with_box_of, words
from .merge import Merged, merge_line
from .note import Note
from .recent import Recent, Written, arrivals, is_one_note, lines_of, stands_for
from .titles import same_title


def is_version_of(old: Note, other: Note, recent: Recent) -> bool:
    """Whether the two are one note, and not two that were written in the same minute."""
    if _share_a_title(old, other):
        return True
    if old.date != other.date and lines_of(old)[0] != lines_of(other)[0]:
        return False
    if not arrivals(old, other):
        return True
    missing = 0
    for number, line, became in recent.departures(old, other):
        if not _reconciled(line, became, recent, one_note=True):
            missing += 1
        elif number == 0:
            return True
    lines = len(list(filter(None, lines_of(old))))
    return 2 * missing < lines if old.title or other.title else missing < lines


def put_back(wanted: set[str], old: Note, present: Note, recent: Recent) -> Merged:
    """The present text with the wanted lines of the old."""
    if _share_a_title(old, present):
        wanted = wanted - {lines_of(old)[0]}
    one_note = is_one_note(old, present)
    mended: dict[str, str] = {}  # present lines, with what each is to read
    missing: set[int] = set()  # the numbers of old lines that must be added
    clashed = False
    for number, line, became in recent.departures(old, present):
        if line not in wanted:
            continue
        both = _reconciled(line, became, recent, one_note)
        stands_for_another = became in mended and mended[became] != both
        if both and not stands_for_another:
            mended[became] = both
            continue
        missing.add(number)
        was_reworded = recent.of(line).forms
        if became and (was_reworded or is_mostly_in(line, became)):
            clashed = True
    return Merged(_assembled(old, present, mended, missing), clashed)


def _reconciled(line: str, became: str, recent: Recent, one_note: bool) -> str:
    """A line that does for both a lost one and what stands in its place; "" if none can."""
    if not became:
        return ""
    written = recent.written.get(line, Written(frozenset(words(line))))
    if became in written.forms:  # We made `call Bob` of `call Ann`, and `call Ann` is back.
        return line
    boxed = line if written.set_its_box else became
    is_like_it = key(became) == key(line) or is_mostly_in(line, became)
    if is_like_it and stands_for(became, line, written, one_note):
        return with_box_of(became, boxed)  # `call Bob today` has all of `call Bob`.
    # A shorter line is an older form, or was cut off in mid-save. Or else the longer is a new item.
    is_cut = line.startswith(became) and line not in recent.written
    is_older = extends(line, became) and (one_note or len(words(became)) > 1)
    if not written.is_new and (is_older or (is_cut and one_note)):
        return with_box_of(line, boxed)
    kept = [word for word in words(became) if word not in written.dropped]
    if written.forms and is_mostly_in(became, line) and has_in_order(line, kept):
        return with_box_of(line, boxed)  # It has nothing new, only words that we replaced.
    # Each side may have reworded another part of what it was before.
    base = max(written.forms, key=lambda form: overlap(form, became), default="")
    merged = merge_line(base, line, became) if is_mostly_in(base, became) else None
    needed = written.words.union(words(became)) - written.dropped
    return merged if merged and needed.issubset(words(merged)) else ""


def _assembled(old: Note, present: Note, mended: dict[str, str], missing: set[int]) -> str:
    """Each missing line goes where it was, above whatever has taken its place."""
    old_lines = old.text.split("\n")
    lines, copied = [], 0
    for start, end, new in line_hunks(old_lines, present.text.split("\n")):
        new = [_mended(line, mended) for line in new]
        restored = []
        if not missing.isdisjoint(range(start, end)):  # Blank lines come along with the others.
            numbers = (n for n in range(start, end) if n in missing or not old_lines[n].strip())
            restored = [old_lines[number] for number in numbers]
        above = 1 if start == 0 and present.title else 0  # The title stays first.
        lines += [*old_lines[copied:start], *new[:above], *restored, *new[above:]]
        copied = end
    return "\n".join(lines + old_lines[copied:])


def _mended(line: str, mended: dict[str, str]) -> str:
    """The line as it is to read, still indented. Of two like lines, only the first changes."""
    bare = line.strip()
    return line.replace(bare, mended.pop(bare, bare))


def _share_a_title(one: Note, other: Note) -> bool:
    return bool(one.title and other.title) and same_title(one.title, other.title)
