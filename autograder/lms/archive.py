"""List the files in a folder or a zip. No name from a zip is ever used as a path, so none can reach outside."""

import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.grading.submission import File
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.notebooks.own_table import has_table_ending

_MAX_NESTING = 3
#: Each file in a zip's list of contents starts with this.
_ENTRY_SIGNATURE = b"PK\x01\x02"


@contextmanager
def open_files(path: Path, *, may_be_table: bool = False) -> Iterator[list[File]]:
    """The files stay readable until the block ends. Zips among them are not opened."""
    if not path.exists():
        raise CourseError(f"There is no file or folder {path}. Check the path.")
    with ExitStack() as stack:
        try:
            if path.is_dir():
                files = in_folder(path)
            elif ".ipynb" in path.name.lower():
                files = [File(path.name, partial(read_file, path.resolve()))]
                read_cells(files[0].read())
            elif may_be_table and has_table_ending(path.name):
                files = [File(path.name, partial(read_file, path.resolve()))]
            else:
                files = _in_download(stack.enter_context(_open_zip(path)))
        except Unreadable as problem:
            raise CourseError(f"{path}: {problem}") from None
        yield files


def in_folder(folder: Path, prefix: str = "") -> list[File]:
    files = []
    for parent, _, names in os.walk(folder):
        paths = [Path(parent, name) for name in names]
        files += [File(prefix + path.relative_to(folder).as_posix(), partial(read_file, path)) for path in paths]
        if len(files) > limits.DOWNLOAD_FILES:
            raise CourseError(f"{folder} holds over {limits.DOWNLOAD_FILES:,} files. Check the path.")
    return sorted(files, key=lambda file: file.path)


def is_zip(file: File) -> bool:
    return file.name.lower().endswith(".zip") and not file.name.startswith("._")


def expanded(files: Sequence[File], depth: int = _MAX_NESTING) -> list[File]:
    """One student's files, with their zips opened. A zip that cannot be opened becomes an unreadable file."""
    return _Allowance(limits.INNER_ZIP_FILES, limits.INNER_ZIP_BYTES).expanded(files, depth)


@dataclass
class _Allowance:
    """How much more may be unpacked for one student."""

    files_left: int
    bytes_left: int

    def expanded(self, files: Sequence[File], depth: int) -> list[File]:
        result = []
        for file in files:
            if depth == 0 or not is_zip(file):
                result.append(file)
                continue
            try:
                result += self.expanded(self._entries(file), depth - 1) or [file]
            except Unreadable as problem:
                result.append(File(file.path, partial(_refuse, problem)))
        return result

    def _entries(self, file: File) -> list[File]:
        data = file.read(max(self.bytes_left, 0))
        self.bytes_left -= len(data)
        self.files_left -= data.count(_ENTRY_SIGNATURE)  # before the list is read, which is the slow part
        if self.bytes_left < 0:
            raise Unreadable(f"The zip is over {limits.INNER_ZIP_BYTES // limits.MB} MB. Hand in only the notebook.")
        if self.files_left < 0:
            raise Unreadable(f"The zip holds over {limits.INNER_ZIP_FILES:,} files. Hand in only the notebook.")
        return _entries(_open_zip(io.BytesIO(data)), f"{file.path}/")


def read_file(path: Path, limit: int = limits.NOTEBOOK_BYTES) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise Unreadable("The file is a link or a device. Hand in the notebook itself.")
    try:
        with path.open("rb") as file:
            return file.read(min(limit, path.stat().st_size) + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None


def _in_download(archive: zipfile.ZipFile) -> list[File]:
    files = _entries(archive, "")
    if len(files) > limits.DOWNLOAD_FILES:
        raise Unreadable(f"The download holds over {limits.DOWNLOAD_FILES:,} files. Grade it in parts.")
    if sum(entry.file_size for entry in archive.infolist()) > limits.DOWNLOAD_BYTES:
        raise Unreadable(f"The download unpacks to over {limits.DOWNLOAD_BYTES // limits.MB:,} MB. Grade it in parts.")
    return files


def _entries(archive: zipfile.ZipFile, prefix: str) -> list[File]:
    files = []
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/")
        if not path.endswith("/"):
            files.append(File(prefix + path, partial(_read_entry, archive, entry)))
    return files


def _open_zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        try:
            return zipfile.ZipFile(source, metadata_encoding="utf-8")  # macOS writes UTF-8 names without saying so
        except UnicodeDecodeError:
            return zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("The file is not a notebook, a folder or a whole zip. Download it again.") from None


def _refuse(problem: Unreadable, *_: int) -> bytes:
    raise problem


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int = limits.NOTEBOOK_BYTES) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others cannot be read a part at a time
        raise Unreadable("The zip uses an unusual kind of compression. Unpack it, and grade the folder.")
    try:
        with archive.open(entry) as file:
            return file.read(limit + 1)
    except Exception as error:  # zipfile and zlib raise half a dozen kinds for damage and passwords
        raise Unreadable(f"The file cannot be unpacked ({type(error).__name__}). Hand it in again.") from None
