"""A note as replies and errors show it."""

from .lines import overlap
from .note import Note

EXCERPT = 2000  # characters of a note among others
PAGE = 18_000  # characters of a reply's body; headings and notices come on top
QUOTED_PAGE = PAGE // 3  # of a note whose lines are each shown after "> "
LONE_EXCERPT = PAGE - 1000  # of a note among others, if there is room


def heading(note: Note) -> str:
    return f"[{note.id}] {note.date or 'undated'}  "


def listed(note: Note, text: str) -> str:
    """Further lines are indented, so that none can pose as another note or as words of ours."""
    return heading(note) + indented(text)


def indented(text: str) -> str:
    return text.replace("\n", "\n  ")


def excerpt(note: Note, most: int = EXCERPT) -> str:
    """A listed note cut to about `most` characters, with the call that gives the rest."""
    shown = _shown(note.text, most)
    if shown == len(note.text):
        return listed(note, note.text)
    left = len(note.text) - shown
    rest = f'({left:,} more characters: read_note(id="{note.id}", offset={shown}))'
    return f"{listed(note, note.text[:shown])}\n  {rest}"


def _shown(text: str, most: int) -> int:
    """How many of a text's characters fit, since its indents take room too."""
    return min(max(most // 3, most - 2 * text.count("\n", 0, most)), len(text))


def is_a_cut_copy(copy: str, text: str) -> bool:
    """Whether `copy` is what a reply shows of a longer text, give or take a few corrections."""
    if "more characters: read_note(" in copy and "more characters: read_note(" not in text:
        return True
    cuts = [_shown(text, EXCERPT), _shown(text, LONE_EXCERPT)]
    cuts += range(QUOTED_PAGE, len(text), QUOTED_PAGE)
    has = _plain(copy)
    if _plain(text[-60:]) not in has and any(_ends_at(cut, has, text) for cut in cuts):
        return True
    # A text that repeats itself, or was corrected just there, can only be told by its length.
    cut = min(cuts, key=lambda cut: abs(cut - len(copy)))
    is_as_long = abs(cut - len(copy)) < min(cut // 20, 300, abs(len(text) - len(copy)))
    return is_as_long and overlap(text[:EXCERPT], copy[:EXCERPT]) > 0.8


def _ends_at(cut: int, copy: str, text: str) -> bool:
    """Whether the copy has what comes shortly before this point, and not what follows it."""
    before, after = text[max(cut - 260, 0) : cut - 200], text[cut : cut + 60]
    return len(text) > cut > 260 and _plain(before) in copy and _plain(after) not in copy


def _plain(text: str) -> str:
    """Without the indentation or quote marks that a reply adds."""
    return "".join(text.replace(">", "").split())
