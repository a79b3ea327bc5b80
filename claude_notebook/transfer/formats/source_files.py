"""The files of a folder or a zip archive, behind one face. An archive is read in place."""

import os
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ...disk.disk import read_plain
from ...errors import NotebookError, explain
from ...text.note import MAX_SIZE
from ...text.strings import normalize, readable
from . import times
from .items import Skipped, Unreadable

MAX_TEXT = MAX_SIZE  # bytes, in all the files of a source that are read
LIMIT = f"the limit of {MAX_TEXT >> 20} MiB"
MAX_DEPTH = 100  # folders, one within another


class SourceFile:
    def __init__(self, origin: str, location: str) -> None:
        if origin.count("/") > MAX_DEPTH:
            raise Unreadable(f"its folders are over {MAX_DEPTH} levels deep; move the notes up")
        # macOS may store "é" in a name as two characters.
        self.origin = normalize("NFC", readable(origin))  # its path within the source
        self.location = location  # its whole path
        *self.folders, _ = location.split("/")
        name = PurePosixPath(self.origin)
        self.name, self.stem, self.suffix = name.name, name.stem, name.suffix.lower()
        # Bear and Ulysses keep each note in TITLE.textbundle/text.md.
        self.is_in_bundle = self.folders[-1].endswith(".textbundle")
        if self.is_in_bundle:
            self.stem = normalize("NFC", readable(self.folders[-1].removesuffix(".textbundle")))

    def size(self) -> int:
        return os.stat(self.location).st_size

    def read(self) -> bytes:
        try:
            return read_plain(Path(self.location), MAX_TEXT, LIMIT)
        except NotebookError as error:
            raise Unreadable(str(error).rstrip(".")) from error

    def changed(self) -> str:
        """The date and time of its last change."""
        return times.local(min(max(os.stat(self.location).st_mtime, 0), 2**34))


class ZippedFile(SourceFile):
    def __init__(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        origin = member.filename.replace("\\", "/").strip("/")
        super().__init__(origin, f"{archive.filename}/{origin}")
        self._archive = archive
        self._member = member

    def size(self) -> int:
        return self._member.file_size

    def read(self) -> bytes:
        is_encrypted = self._member.flag_bits & 1
        # Only these two methods stop unpacking at the size that the archive states.
        is_usual = self._member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if is_encrypted or not is_usual:
            raise Unreadable("encrypted or packed in an unusual way; unpack the archive first")
        try:
            with self._archive.open(self._member) as file:
                return file.read(self.size() + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise Unreadable("damaged in the archive; download it again") from error

    def changed(self) -> str:
        return times.local(time.mktime((*self._member.date_time, 0, 0, -1)))


def open_archive(path: Path) -> zipfile.ZipFile:
    try:
        # macOS writes names in UTF-8 without saying so.
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise Unreadable("its file names are not UTF-8; unpack it and import the folder") from error
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise Unreadable("not a whole zip archive; download it again") from error


def in_archive(archive: zipfile.ZipFile) -> list[SourceFile]:
    members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
    return [ZippedFile(archive, member) for member in members]


def in_folder(folder: Path, above: str = "") -> Iterator[SourceFile | Skipped]:
    """Every file below a folder. Of the hidden folders, only Obsidian's settings are entered."""
    for path in folder.iterdir():
        file = SourceFile(above + path.name, path.as_posix())
        if (file.name.startswith(".") and file.name != ".obsidian") or not os.path.isdir(path):
            yield file
        elif path.is_symlink():
            yield Skipped(file.origin, "a link to a folder")
        else:
            try:
                yield from in_folder(path, f"{file.origin}/")
            except OSError as error:
                yield Skipped(file.origin, explain(error))
