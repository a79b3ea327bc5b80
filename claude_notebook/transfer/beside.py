"""The files beside the notebook that are named as copies of it."""

import os
from contextlib import suppress
from pathlib import Path


def is_named_as_a_copy(name: str, notebook: Path) -> bool:
    """Sync services add words of their own, in any language, before the ending."""
    has_its_ending = name.lower().endswith(notebook.suffix.lower())
    return name != notebook.name and name.startswith(notebook.stem) and has_its_ending


def candidates(notebook: Path) -> list[Path]:
    """A link may lead anywhere, so it is none."""
    with suppress(OSError):
        names = [name for name in os.listdir(notebook.parent) if is_named_as_a_copy(name, notebook)]
        paths = [notebook.with_name(name) for name in sorted(names)]
        return [path for path in paths if path.is_file() and not path.is_symlink()]
    return []
