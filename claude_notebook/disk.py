"""The lock, the durable append and the atomic replace."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, NamedTuple

from .errors import Busy, NotebookError

if sys.platform == "win32":
    import msvcrt

    def _lock(fd: int) -> None:
        try:
            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            raise BlockingIOError from error

    def _unlock(fd: int) -> None:
        msvcrt.locking(fd, msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_UN)


POLL = 0.002  # seconds between tries for a lock
BUSY = (
    "Another program has kept the notebook locked for too long, so nothing was changed. "
    "Try again; if it lasts, restart the apps that use the notebook."
)


class Changed(Exception):
    """Something else wrote to the file after we read it, so our write was not made."""


class Splice(NamedTuple):
    """Bytes to stand in place of `file[start:end]`."""

    start: int
    end: int
    data: bytes


def make_private(folder: Path) -> None:
    """Create a folder and its missing parents, each closed to other users."""
    if not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def locked(path: Path, patience: float) -> Iterator[None]:
    """Keep other threads and processes out. The system frees the lock of a killed process."""
    try:
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_private(path.parent)
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                _lock(fd)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise Busy(BUSY) from None
                time.sleep(POLL)
        try:
            yield
        finally:
            _unlock(fd)
    finally:
        os.close(fd)


def signature(path: Path) -> str:
    """A string that changes when the file does."""
    try:
        return _signature(os.stat(path))
    except FileNotFoundError:
        return "missing"


def _signature(stat: os.stat_result) -> str:
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def settled(path: Path) -> bool:
    """Whether the clock has ticked since the last write, so that another must show."""
    try:
        written = os.stat(path).st_mtime_ns
    except FileNotFoundError:
        return True
    tick = 0.02 if written % 10**7 else 2.0  # FAT, exFAT and HFS+ keep coarse times.
    return abs(time.time() - written / 1e9) > tick


def _sign(path: Path, written: os.stat_result, size: int) -> str:
    """The signature of a file that we have just written, or "" if another writer got in.

    Its time goes back a microsecond, so even a same-sized edit in this clock tick will show.
    """
    with suppress(OSError):
        now = os.stat(path)
        if (now.st_ino, now.st_size, now.st_mtime_ns) == (
            written.st_ino,
            size,
            written.st_mtime_ns,
        ):
            os.utime(path, ns=(now.st_atime_ns, now.st_mtime_ns - 1000))
            now = os.stat(path)
            if now.st_ino == written.st_ino and now.st_size == size:
                return _signature(now) if now.st_mtime_ns < written.st_mtime_ns else ""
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


def patiently(action: Callable[[], object]) -> None:
    """Windows refuses a file that an editor, sync client or virus scanner has open for a moment."""
    for pause in (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.0):
        with suppress(PermissionError):
            action()
            return
        time.sleep(pause)
    action()


def remove_folder(folder: Path) -> None:
    if not folder.exists():
        return
    if sys.platform == "win32":
        patiently(lambda: shutil.rmtree(folder))
    else:
        shutil.rmtree(folder)


def open_plain(path: Path, limit: int, what: str) -> BinaryIO:
    """Open an ordinary file of at most `limit` bytes for reading. `what` words the limit."""
    found = os.stat(path)
    if not S_ISREG(found.st_mode):
        raise NotebookError(f"{path} is a folder, a device or a pipe. Name an ordinary file.")
    if found.st_size > limit:
        raise NotebookError(f"{path} is larger than {what}.")
    return open(path, "rb")


def read_plain(path: Path, limit: int, what: str) -> bytes:
    with open_plain(path, limit, what) as file:
        return file.read()


class View:
    """Any part of a file as long as it was when opened, without holding it all in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)

    def read(self, start: int, end: int) -> bytes:
        length = max(min(end, self.size) - self._file.seek(start), 0)
        if len(data := self._file.read(length)) < length:
            raise Changed
        return data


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
    with open(path, "ab", buffering=0, opener=_private) as file:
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


def truncate(path: Path, size: int) -> None:
    with open(path, "r+b") as file:
        file.truncate(size)
        _sync(file.fileno())


def temporary(path: Path) -> Path:
    """Always the same name, so that the next writer finds what a killed one left."""
    return path.with_name(f".{path.name[:60]}.claude-notebook.tmp")


def replace(path: Path, chunks: Iterable[bytes], seen: str = "", private: bool = True) -> str:
    """Give a file new content in one step, keeping its permissions. Returns its new signature."""
    check_writable(path)
    draft = temporary(path)

    def swap() -> None:
        if seen and signature(path) != seen:
            raise Changed
        os.replace(draft, path)

    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=_private if private or path.exists() else None) as file:
            _copy_permissions(path, draft)
            file.writelines(chunks)
            file.flush()
            _sync(file.fileno())
        written = os.stat(draft)
        patiently(swap)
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
    with open(path, "rb", buffering=0) as old:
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


def _copy_permissions(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            stat = os.stat(source)
            os.chown(target, stat.st_uid, stat.st_gid)
    with suppress(OSError):  # A new file has none to copy, and some drives keep none.
        shutil.copystat(source, target)
        os.utime(target)


def _spliced(path: Path, splices: list[Splice]) -> Iterator[bytes]:
    """The file's content with the splices made, a little at a time."""
    with open(path, "rb") as file:
        for start, end, data in splices:
            yield from _chunks(file, start)
            yield data
            file.seek(end)
        yield from _chunks(file, sys.maxsize)


def _chunks(file: BinaryIO, end: int) -> Iterator[bytes]:
    while chunk := file.read(max(0, min(end - file.tell(), 1 << 18))):
        yield chunk
