"""A note as replies and errors show it."""

from .note import Note

EXCERPT = 2000  # characters of a note among others
PAGE = 18_000  # characters of a reply's body; headings and notices come on top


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
    cuts = [_shown(text, EXCERPT), *range(PAGE, len(text), PAGE)]
    cut = min(cuts, key=lambda cut: abs(cut - len(copy)))
    if not abs(cut - len(copy)) < min(cut // 8, abs(len(text) - len(copy))):
        return False
    from rapidfuzz import fuzz

    return fuzz.ratio(copy[:EXCERPT], text[: min(cut, EXCERPT)]) >= 80
