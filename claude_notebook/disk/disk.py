"""Reading and writing files so that neither a crash nor another program can damage them."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, NamedTuple, TypeVar

from ..errors import Changed, NotebookError

if sys.platform == "darwin":
    import fcntl

T = TypeVar("T")

MISSING = "missing"  # the signature of a file that is not there


class Splice(NamedTuple):
    """The bytes `new` are to stand in place of `old`, which begins at `start`."""

    start: int
    old: bytes
    new: bytes


def make_private(folder: Path) -> None:
    """Create a folder and its missing parents, each closed to other users."""
    if not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def signature(path: Path) -> str:
    """A string that changes when the file does."""
    try:
        return _signature(os.stat(path))
    except FileNotFoundError:
        return MISSING


def size_of(path: Path) -> int:
    try:
        return os.stat(path).st_size
    except FileNotFoundError:
        return 0


def _signature(stat: os.stat_result) -> str:
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def is_only_in_icloud(path: Path) -> bool:
    """Before macOS 14, iCloud leaves a hidden placeholder where it has taken a file away."""
    return path.with_name(f".{path.name}.icloud").exists()


def is_settled(path: Path) -> bool:
    """Whether the clock has ticked since the last write, so that another must show."""
    try:
        written = os.stat(path).st_mtime_ns
    except FileNotFoundError:
        return True
    is_coarse = written % 10**7 == 0  # as the times of FAT, exFAT and HFS+ are
    tick = 2.0 if is_coarse else 0.02
    return abs(time.time() - written / 1e9) > tick


def _sign(path: Path, written: os.stat_result, size: int) -> str:
    """The signature of a file that we have just written, or "" if another writer got in.

    Its time goes back a microsecond, so even a same-sized edit in this clock tick will show.
    """

    def is_ours(stat: os.stat_result) -> bool:
        return stat.st_ino == written.st_ino and stat.st_size == size

    with suppress(OSError):
        now = os.stat(path)
        if is_ours(now) and now.st_mtime_ns == written.st_mtime_ns:
            os.utime(path, ns=(now.st_atime_ns, now.st_mtime_ns - 1000))
            now = os.stat(path)
            if is_ours(now) and now.st_mtime_ns < written.st_mtime_ns:
                return _signature(now)
    return ""


def _sync(fd: int) -> None:
    if sys.platform == "darwin":  # There, fsync stops at the drive's cache.
        with suppress(OSError):
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)
            return
    os.fsync(fd)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot.
        fd = os.open(folder, os.O_RDONLY)
        try:
            _sync(fd)
        finally:
            os.close(fd)


def retry_if_in_use(action: Callable[[], T]) -> T:
    """Windows refuses a file that an editor, sync client or virus scanner has open for a moment."""
    for pause in (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.0):
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def remove_folder(folder: Path) -> None:
    import shutil

    if folder.is_dir():
        retry_if_in_use(lambda: shutil.rmtree(folder))


def read_plain(path: Path, limit: int, what: str) -> bytes:
    with open_plain(path, limit, what) as file:
        return file.read()


def read_part(file: BinaryIO, start: int, size: int = -1) -> bytes:
    """With no size, up to the file's end."""
    file.seek(start)
    return file.read(size)


def open_plain(path: Path, limit: int, what: str) -> BinaryIO:
    """An ordinary file of at most `limit` bytes. `what` words the limit."""
    found = os.stat(path)
    if not S_ISREG(found.st_mode):
        raise NotebookError(f"{path} is a folder, a device or a pipe. Name an ordinary file.")
    if found.st_size > limit:
        raise NotebookError(f"{path} is larger than {what}.")
    return _open(path, "rb")


def _open(path: Path, mode: str) -> BinaryIO:
    """Unbuffered. A file that this creates is closed to other users."""
    return retry_if_in_use(lambda: FileIO(path, mode, opener=_private))


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def check_writable(path: Path) -> None:
    """Replacing a file needs no right to write to it, so a read-only one must be refused here."""
    with suppress(FileNotFoundError):
        if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise PermissionError(13, "read-only")


def append(path: Path, size: int, data: bytes, seen: str) -> str:
    """Add to the end of a file of `size` bytes, all or nothing. Returns its new signature."""
    if signature(path) != seen:
        raise Changed
    if not size:
        path.parent.mkdir(parents=True, exist_ok=True)
    with _open(path, "ab") as file:
        if os.fstat(file.fileno()).st_size != size:
            raise Changed
        done = 0
        try:
            while done < len(data):
                done += file.write(data[done:])
            written = os.fstat(file.fileno())
            _sync(file.fileno())
        except OSError:
            if os.fstat(file.fileno()).st_size == size + done:
                file.truncate(size)
            raise
    if not size:
        _sync_folder(path.parent)
    return _sign(path, written, size + len(data))


def create(path: Path, data: bytes) -> None:
    """Write a new file. If there is one of that name, it stays as it is and this fails."""
    with open(path, "xb", opener=_private) as file:
        try:
            file.write(data)
            file.flush()
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise


def truncate(path: Path, size: int) -> None:
    with _open(path, "r+b") as file:
        file.truncate(size)
        _sync(file.fileno())


def temporary(path: Path) -> Path:
    """Always the same name, so that the next writer finds what a killed one left."""
    return path.with_name(f".{path.name[:60]}.claude-notebook.tmp")


def replace(path: Path, chunks: Iterable[bytes], seen: str = "", private: bool = True) -> str:
    """Give a file new content in one step, keeping its metadata. Returns its new signature."""
    from .metadata import copy_metadata  # Loaded when first needed, to keep the terminal quick.

    check_writable(path)
    draft = temporary(path)

    def swap() -> None:
        if seen and signature(path) != seen:
            raise Changed
        os.replace(draft, path)

    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=_private if private or path.exists() else None) as file:
            copy_metadata(path, draft)
            file.writelines(chunks)
            file.flush()
            _sync(file.fileno())
        written = os.stat(draft)
        retry_if_in_use(swap)
    finally:
        with suppress(OSError):
            draft.unlink()
    new_signature = _sign(path, written, written.st_size)
    _sync_folder(path.parent)
    return new_signature


def splice(path: Path, splices: list[Splice], seen: str) -> str:
    """Replace parts of a file in one step. Returns its new signature."""
    if sys.platform == "win32":  # There, a file that is open for writing cannot be replaced.
        return replace(path, _spliced(path, splices), seen)
    with _open(path, "rb") as old:
        size = old.seek(0, os.SEEK_END)
        old.seek(max(size - 64, 0))
        ending = old.read(size - old.tell())
        new_signature = replace(path, _spliced(path, splices), seen)
        # A program that was appending just then wrote to the file that we replaced.
        old.seek(size - len(ending))
        if len(now := old.read()) > len(ending) and now.startswith(ending):
            with open(path, "ab") as new:
                new.write(now[len(ending) :])
            return ""
    return new_signature


def _spliced(path: Path, splices: list[Splice]) -> Iterator[bytes]:
    """The file's content with the splices made, a little at a time."""
    with _open(path, "rb") as file:
        for start, old, new in splices:
            yield from _chunks(file, start)
            if file.read(len(old)) != old:
                raise Changed
            yield new
        yield from _chunks(file, sys.maxsize)


def _chunks(file: BinaryIO, end: int) -> Iterator[bytes]:
    while chunk := file.read(max(0, min(end - file.tell(), 1 << 18))):
        yield chunk
