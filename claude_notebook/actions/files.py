"""Reading and writing text files in the folders that the user has granted."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import hosts, settings
from ..disk import disk
from ..errors import NotebookError, explain
from ..storage.history import Change, FileEdit
from ..storage.notebooks import Notebook, retried
from ..storage.transaction import Transaction
from ..text.note import MAX_NOTE
from ..text.strings import check_text
from .replies import rest_of, window
from .saves import SPLIT_IT

MAX_FILE = 5 * 2**20
_LIMIT = "the file tools' limit of 5 MiB"
# Hosts' configs, in any project or profile, and their backups: they hold keys and run commands.
_CONFIG = re.compile(
    r"/(claude_desktop_config\.json|\.claude\.json|\.mcp\.json|\.claude/settings[^/]*\.json"
    r"|(\.cursor|\.vscode|code/user)/mcp\.json|\.codex/config\.toml|\.gemini/settings\.json"
    r"|claude/claude extensions)[^/]*(/|$)"
)
_NOT_A_FILE_ON_WINDOWS = re.compile(
    r"(?i)(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?|.*:.*|.*[. ]"
)


def read(given: str) -> str:
    """A file's text, or a folder's names."""
    with _explained(given):
        path = granted(given)
        if path.is_dir():
            return "\n".join(sorted(map(_listed, os.scandir(path)))) or "(empty folder)"
        return _text(path, disk.read_plain(path, MAX_FILE, _LIMIT)) or "(empty file)"


def _listed(entry: os.DirEntry[str]) -> str:
    name = f"{entry.name}/" if entry.is_dir() else entry.name
    return name if name.isprintable() else repr(name)


@retried
def write(notebook: Notebook, given: str, content: str) -> Change:
    with notebook.transaction() as tx, _explained(given):
        check_text("content", content, MAX_NOTE, SPLIT_IT)
        path = granted(given)
        old = _present(path)
        if old is not None:
            _text(path, old)  # Only text is replaced.
        return tx.history.get(_put(tx, path, FileEdit(old, content.encode()), undoes=0))


def revert(tx: Transaction, change: Change) -> int:
    """Put a file back as it was before `write_file`, unless it has changed since."""
    path = Path(change.path)
    edit = tx.history.file_edit(change.number)
    with _explained(change.path):
        if granted(change.path) != path or _present(path) not in edit:
            raise NotebookError(
                f"{path} has changed or moved since change {change.number}, so it was left alone. "
                "Undo any later write to it first."
            )
        return _put(tx, path, FileEdit(_present(path), edit.old), undoes=change.number)


def _put(tx: Transaction, path: Path, edit: FileEdit, undoes: int) -> int:
    number = tx.history.record_file(tx.author, str(path), edit, undoes)
    try:
        if edit.new is None:
            disk.retry_if_in_use(lambda: path.unlink(missing_ok=True))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            disk.replace(path, [edit.new], private=False)
    except OSError:
        tx.history.forget(number, number)
        raise
    return number


def _present(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return disk.read_plain(path, MAX_FILE, _LIMIT)
    return None


def _text(path: Path, data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    raise NotebookError(f"{path} is binary, or text that is not UTF-8. Only UTF-8 text is handled.")


@contextmanager
def _explained(given: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise NotebookError(f"There is no {given}. read_file on its folder lists it.") from None
    except OSError as error:
        raise NotebookError(f"Cannot use {given}: {explain(error)}.") from error


def granted(given: str) -> Path:
    """Where a path really leads, if that may be used. A relative one starts at the first folder."""
    check_text("path", given, 4000)
    if not (folders := settings.granted_folders()):
        how = settings.advice(
            terminal="with `claude-notebook install --allow`", extension=f"in {settings.FORM}"
        )
        raise NotebookError(f"No folder is granted. The user can grant one {how}.")
    if "\0" in given:
        raise NotebookError("A path cannot hold a null character.")
    path = folders[0] / os.path.expanduser(given)
    if not _is_windows_trick(path, folders):
        path = Path(os.path.realpath(path))
        # `realpath` gives up at a loop of links, and leaves the rest of the path unresolved.
        if any(map(path.is_relative_to, folders)) and os.path.realpath(path) == str(path):
            if _is_protected(path):
                raise NotebookError(
                    f"{given} belongs to the notebook or to an app's config, which the file tools "
                    "never touch. For notes, use the note tools."
                )
            return path
    raise NotebookError(
        f"{given!r} leads outside the granted folders: {', '.join(map(str, folders))}."
    )


def may_use(path: Path) -> bool:
    with suppress(NotebookError, OSError):
        return bool(granted(str(path)))
    return False


def _is_windows_trick(path: Path, folders: list[Path]) -> bool:
    """A device, a hidden stream of another file, or a share that even a look would log in to."""
    shares = {folder.drive.lower() for folder in folders}
    return sys.platform == "win32" and (
        any(_NOT_A_FILE_ON_WINDOWS.fullmatch(part) for part in path.parts[1:] if part != "..")
        or (path.drive.startswith("\\\\") and path.drive.lower() not in shares)
    )


def _is_protected(path: Path) -> bool:
    notebook = Path(os.path.realpath(settings.notebook_path()))
    configs = [hosts.find(name).config for name in hosts.NAMES]
    for other in (notebook, disk.temporary(notebook), settings.private_folder(), *configs):
        if f"{_folded(path)}/".startswith(f"{_folded(Path(os.path.realpath(other)))}/"):
            return True
        with suppress(OSError):
            if path.samefile(other):  # a hard link
                return True
    return bool(_CONFIG.search(_folded(path)))


def _folded(path: Path) -> str:
    """The disks of macOS and Windows take these spellings for one name."""
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def file_reply(text: str, path: str, offset: int) -> str:
    part = window(text, offset)
    return "\n".join([part, *rest_of(text, offset + len(part), "read_file", path=path)])
