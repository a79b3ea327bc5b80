"""Lock files. The system frees the lock of a process that is killed."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import Busy
from .disk import make_private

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


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[None]:
    """Keep other threads and processes out. Raises Busy after `timeout` seconds of waiting."""
    try:
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except FileNotFoundError:
        make_private(path.parent)
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _wait_for(fd, time.monotonic() + timeout)
        try:
            yield
        finally:
            _unlock(fd)
    finally:
        os.close(fd)


def _wait_for(fd: int, deadline: float) -> None:
    while True:
        try:
            return _lock(fd)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise Busy(
                    "Another program has kept the notebook locked for too long, so nothing was "
                    "changed. Try again; if it lasts, restart the apps that use the notebook."
                ) from None
            time.sleep(POLL)


def is_locked(path: Path) -> bool:
    try:
        with locked(path, 0):
            return False
    except Busy:
        return True
