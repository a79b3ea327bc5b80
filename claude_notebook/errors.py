"""The errors that users and models see. Each message says what happened and what to do next."""

import errno
import sys

NO_ROOM = "the disk is full or a file-size limit is reached. Free some space and try again"
EVICTED = (
    "it is only in the cloud, not on this computer. Right-click it and choose Keep Downloaded "
    "(on Windows, Always keep on this device)"
)


class NotebookError(Exception):
    """Caught once, at the edge of each front end."""


class Busy(NotebookError):
    """Another thread or process held a lock for too long."""


class NoHistory(NotebookError):
    """The lock or the history cannot be written. Notes can still be read."""


class Changed(Exception):
    """Something else wrote to a file after we read it, so our write was not made."""


def explain(error: OSError) -> str:
    """The cause of a failed file operation, and its fix."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return NO_ROOM
    # How macOS and Windows say that they cannot fetch a file. Windows's 123 is for a bad name.
    if error.errno in (errno.EDEADLK, errno.EINVAL) and getattr(error, "winerror", 0) != 123:
        return EVICTED
    if error.errno == errno.EPERM and sys.platform == "darwin":
        return (
            "macOS does not permit it. Allow the app into that folder in System Settings > "
            "Privacy & Security > Files & Folders or, if the file is locked, unlock it in Finder"
        )
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return (
            "permission denied. It is read-only, protected or open in another program: "
            "check its permissions, or close that program, and try again"
        )
    return f"{error.strerror or error}. Check the path, and that its drive or cloud folder is there"


def check_at_least(name: str, value: int, least: int) -> None:
    if value < least:
        raise NotebookError(f"{name} must be {least} or more, not {value}.")
