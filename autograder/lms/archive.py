"""List the files in a folder or a zip. No name from a zip is ever used as a path, so none can reach outside."""

import os
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from autograder import limits
from autograder.errors import CourseError
from autograder.grading.submission import File
from autograder.notebooks.cells import Unreadable, read_cells

_MAX_NESTING = 3
_READING = threading.Lock()


@dataclass
class _Unpacker:
    """Opens zips, and the zips inside them, within one allowance of files and bytes."""

    folder: Path
    files_left: int
    bytes_left: int
    count: int = 0

    def entries(self, path: Path, prefix: str) -> list[File]:
        with _open_zip(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        size = sum(entry.file_size for entry in entries)
        if len(entries) > self.files_left:
            raise Unreadable(f"The download holds over {limits.DOWNLOAD_FILES:,} files. Grade it in parts.")
        if size > self.bytes_left:
            raise Unreadable(
                f"The download unpacks to over {limits.DOWNLOAD_BYTES // limits.MB:,} MB. Grade it in parts."
            )
        self.files_left, self.bytes_left = self.files_left - len(entries), self.bytes_left - size
        return [File(prefix + each.filename.replace("\\", "/"), partial(_read_entry, path, each)) for each in entries]

    def expanded(self, files: list[File], depth: int = 1) -> list[File]:
        """A zip that cannot be opened stays a file, so that it costs only the student who sent it."""
        result = []
        for file in files:
            if not file.name.lower().endswith(".zip") or file.name.startswith("._") or depth > _MAX_NESTING:
                result.append(file)
                continue
            self.count += 1
            copy = self.folder / f"{self.count}.zip"
            try:
                if len(data := file.read(limits.INNER_ZIP_BYTES)) > limits.INNER_ZIP_BYTES:
                    raise Unreadable(f"The zip is over {limits.INNER_ZIP_BYTES // limits.MB} MB. Unpack it first.")
                copy.write_bytes(data)
                result += self.expanded(self.entries(copy, f"{file.path}/"), depth + 1) or [file]
            except Unreadable as problem:
                result.append(File(file.path, partial(_refuse, problem)))
        return result


@contextmanager
def open_files(path: Path) -> Iterator[list[File]]:
    """The files stay readable until the block ends."""
    if not path.exists():
        raise CourseError(f"There is no file or folder {path}. Check the path.")
    with tempfile.TemporaryDirectory(prefix="mlr-") as folder:
        unpacker = _Unpacker(Path(folder), limits.DOWNLOAD_FILES, limits.DOWNLOAD_BYTES)
        try:
            if path.is_dir():
                files = _in_folder(path)
            elif ".ipynb" in path.name.lower():
                files = [File(path.name, partial(read_file, path.resolve()))]
                read_cells(files[0].read())
            else:
                files = unpacker.entries(path, "")
        except Unreadable as problem:
            raise CourseError(f"{path}: {problem}") from None
        try:
            yield unpacker.expanded(files)
        finally:
            _recently_opened.cache_clear()  # closes them


def filed(submitted: Path, name: str) -> list[File]:
    """The files for one problem set in nbgrader's submitted/ folder."""
    folders = sorted(student / name for student in submitted.glob("*") if (student / name).is_dir())
    return [
        replace(file, path=f"{each.parent.name}/{name}/{file.path}") for each in folders for file in _in_folder(each)
    ]


def _in_folder(folder: Path) -> list[File]:
    files = []
    for parent, _, names in os.walk(folder):
        paths = [Path(parent, name) for name in names]
        files += [File(path.relative_to(folder).as_posix(), partial(read_file, path)) for path in paths]
        if len(files) > limits.DOWNLOAD_FILES:
            raise CourseError(f"{folder} holds over {limits.DOWNLOAD_FILES:,} files. Check the path.")
    return sorted(files, key=lambda file: file.path)


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        try:
            return zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS writes UTF-8 names without saying so
        except UnicodeDecodeError:
            return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("The file is not a notebook, a folder or a whole zip. Download it again.") from None


def _refuse(problem: Unreadable, *_: int) -> bytes:
    raise problem


def read_file(path: Path, limit: int = limits.NOTEBOOK_BYTES) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise Unreadable("The file is a link or a device. Hand in the notebook itself.")
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None


def _read_entry(path: Path, entry: zipfile.ZipInfo, limit: int = limits.NOTEBOOK_BYTES) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others cannot be read a part at a time
        raise Unreadable("The zip uses an unusual kind of compression. Unpack it, and grade the folder.")
    try:
        with _READING, _recently_opened(path).open(entry) as file:
            return file.read(limit + 1)
    except Exception as error:  # zipfile and zlib raise half a dozen kinds for damage and passwords
        raise Unreadable(f"The file cannot be unpacked ({type(error).__name__}). Hand it in again.") from None


@lru_cache(maxsize=8)  # a class may have more zips than a process may have open files
def _recently_opened(path: Path) -> zipfile.ZipFile:
    return _open_zip(path)
