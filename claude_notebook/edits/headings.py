"""Finds the heading that a call names, as `Ben` or `Bath > To buy`, and makes it if need be."""

from ..errors import NotebookError
from ..text.outline import LABEL, Line, Outline, outline, read_line
from ..text.strings import fold, quoted
from ..text.titles import same_title, title_of


def path_of(typed: str, note: Outline) -> list[str]:
    """The names in it, outermost first, without any marks such as `##`."""
    parts = [typed] if _fitting(note, [typed]) else typed.split(">")
    lines = [read_line(" ".join(part.split())) for part in parts]
    return [line.words if line.is_heading else line.text for line in lines]


def with_heading(note: Outline, path: list[str], is_outer: bool = False) -> tuple[Outline, Line]:
    """The note and the one heading in it that has this path. One that `is_outer` has others."""
    if not (fitting := _fitting(note, path)):
        note, parent = with_heading(note, path[:-1], is_outer=True) if path[1:] else (note, None)
        note = outline(_with_a_new_heading(note, parent, path[-1], is_outer))
        fitting = _fitting(note, path)
    if len(fitting) == 1:
        return note, fitting[0]
    name = quoted(" > ".join(path))
    if not fitting:
        raise NotebookError(f"{name} would not be read as a heading there. Give another name.")
    places = ", ".join(quoted(" > ".join(_full_path(note, each)), 200) for each in fitting[-10:])
    raise NotebookError(f"{name} fits {len(fitting):,} headings. Give one with its place: {places}")


def _full_path(note: Outline, heading: Line) -> list[str]:
    return [title_of(note.text), *(line.date or line.words for line in [*heading.place, heading])]


def _fitting(note: Outline, path: list[str]) -> list[Line]:
    """A path may leave out outer headings. One that begins with the title leaves out none."""
    *outer, name = path

    def stands_there(heading: Line) -> bool:
        if outer and _is_called(note.lines[0], outer[0]) and len(outer) == len(heading.place) + 1:
            return all(map(_is_called, heading.place, outer[1:]))
        above = iter(heading.place)
        return all(any(_is_called(line, part) for line in above) for part in outer)

    found = [n for n in note.body if n.is_heading and _is_called(n, name) and stands_there(n)]
    return [heading for heading in found if fold(heading.words) == fold(name)] or found


def _is_called(heading: Line, name: str) -> bool:
    """An entry is called by its day, or by its day and time."""
    return name in (heading.date, heading.name) if heading.date else same_title(heading.words, name)


def _with_a_new_heading(note: Outline, parent: Line | None, name: str, is_outer: bool) -> str:
    """It is of its siblings' kind, or it would stand under the last. It is in no entry of a log."""
    siblings = [line for line in note.body if line.is_heading and line.parent is parent]
    undated = [line for line in siblings if not line.date and line.words]
    if undated and not (is_outer and undated[-1].rank == LABEL):
        before, _, after = undated[-1].text.rpartition(undated[-1].words)
        heading = before + name + after
    else:
        heading = f"{'#' * max(parent.rank + 1 if parent else 2, 2)} {name}"
    first_entry = next((line.number for line in siblings if line.date), len(note.lines))
    return note.with_text_above(parent.end if parent else first_entry, heading)
