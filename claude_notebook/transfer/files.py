"""The files of a folder or a zip archive, behind one face. An archive is read in place."""

import os
import time
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ..errors import NotebookError, explain
from ..storage.disk import read_plain
from ..storage.transaction import MAX_SIZE
from ..text.strings import normalize, readable
from . import dates
from .items import Skipped, Unreadable

MAX_TEXT = MAX_SIZE  # bytes, in all the files of a source that are read
LIMIT = f"the limit of {MAX_TEXT >> 20} MiB"


class File(ABC):
    def __init__(self, origin: str, location: str) -> None:
        # macOS may store "é" in a name as two characters.
        self.origin = normalize("NFC", readable(origin))  # its path within the source
        self.location = location  # its whole path
        name = PurePosixPath(self.origin)
        self.name = name.name
        self.stem = name.stem
        self.suffix = name.suffix.lower()

    @property
    def folders(self) -> list[str]:
        return self.location.split("/")[:-1]

    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def read(self) -> bytes: ...

    @abstractmethod
    def changed(self) -> str:
        """The date and time of its last change."""


class DiskFile(File):
    def __init__(self, origin: str, path: Path) -> None:
        super().__init__(origin, path.as_posix())
        self.path = path

    def size(self) -> int:
        return self.path.stat().st_size

    def read(self) -> bytes:
        try:
            return read_plain(self.path, MAX_TEXT, LIMIT)
        except NotebookError as error:
            raise Unreadable(str(error).rstrip(".")) from error

    def changed(self) -> str:
        return dates.from_timestamp(min(max(self.path.stat().st_mtime, 0), 2**34))


class ZippedFile(File):
    def __init__(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        origin = member.filename.replace("\\", "/").strip("/")
        super().__init__(origin, f"{archive.filename}/{origin}")
        self._archive = archive
        self._member = member

    def size(self) -> int:
        return self._member.file_size

    def read(self) -> bytes:
        encrypted = self._member.flag_bits & 1
        # Only these two methods stop unpacking at the size that the archive states.
        if encrypted or self._member.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise Unreadable("encrypted or packed in an unusual way; unpack the archive first")
        try:
            with self._archive.open(self._member) as file:
                return file.read(self.size() + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise Unreadable("damaged in the archive; download it again") from error

    def changed(self) -> str:
        return dates.from_timestamp(time.mktime((*self._member.date_time, 0, 0, -1)))


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes names in UTF-8 without saying so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise Unreadable("its file names are not UTF-8; unpack it and import the folder") from error
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise Unreadable("not a whole zip archive; download it again") from error


def in_archive(archive: zipfile.ZipFile) -> list[File]:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    return [ZippedFile(archive, member) for member in members]


def in_folder(top: Path) -> Iterator[File | Skipped]:
    """Every file below `top`. Of the hidden folders, only Obsidian's settings are entered."""
    failures: list[OSError] = []
    for parent, folders, names in os.walk(top, onerror=failures.append):
        below = "".join(f"{part}/" for part in Path(parent).relative_to(top).parts)
        for name in list(folders):
            if name.startswith(".") and name != ".obsidian":
                folders.remove(name)
                yield DiskFile(below + name, Path(parent, name))
            elif os.path.islink(os.path.join(parent, name)):
                yield Skipped(below + name, "a link to a folder")
        for name in names:
            yield DiskFile(below + name, Path(parent, name))
    for error in failures:
        yield Skipped(str(error.filename), explain(error))
