"""Carries a file's permissions, tags and attributes over to the draft that will replace it."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4
_DACL_SECURITY_INFORMATION = 4


def copy_metadata(source: Path, target: Path) -> None:
    """As far as the drive allows: some keep none, and a new file has none to copy."""
    if sys.platform == "win32":
        _copy_access_list(source, target)
    else:
        with suppress(OSError):
            stat = os.stat(source)
            os.chown(target, stat.st_uid, stat.st_gid)
    if sys.platform == "darwin":  # Finder's tags are attributes that Python cannot reach there.
        flags = _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(target), None, flags)
    with suppress(OSError):
        shutil.copystat(source, target)
        os.utime(target)


if sys.platform == "win32":

    def _copy_access_list(source: Path, target: Path) -> None:
        security = ctypes.WinDLL("advapi32")
        descriptor, needed = ctypes.create_string_buffer(1 << 17), ctypes.c_ulong()
        if security.GetFileSecurityW(
            str(source),
            _DACL_SECURITY_INFORMATION,
            descriptor,
            len(descriptor),
            ctypes.byref(needed),
        ):
            security.SetFileSecurityW(str(target), _DACL_SECURITY_INFORMATION, descriptor)
