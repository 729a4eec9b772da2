"""List the files in a folder or a zip. Nothing is ever unpacked to disk, so no name in a zip can reach outside."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.errors import CourseError
from autograder.grading import limits
from autograder.grading.notebook import Unreadable, read_cells
from autograder.grading.submission import File


@contextmanager
def open_files(path: Path) -> Iterator[list[File]]:
    """The files stay readable until the block ends."""
    if path.is_dir():
        yield _in_folder(path)
    elif not path.exists():
        raise CourseError(f"There is no file or folder {path}. Check the path.")
    elif ".ipynb" in path.name.lower():
        notebook = File(path.name, partial(_read_file, path.resolve()))
        try:
            read_cells(notebook.read())
        except Unreadable as problem:
            raise CourseError(f"{path}: {problem}") from None
        yield [notebook]
    else:
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError):
            raise CourseError(f"{path} is not a notebook, a folder or a whole zip. Download it again.") from None
        with archive:
            yield _in_zip(archive, path.name)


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
        files += [File(path.relative_to(folder).as_posix(), partial(_read_file, path)) for path in paths]
        _require_few(len(files), str(folder))
    return sorted(files, key=lambda file: file.path)


def _in_zip(archive: zipfile.ZipFile, name: str) -> list[File]:
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    _require_few(len(entries), name)
    if sum(entry.file_size for entry in entries) > limits.DOWNLOAD_BYTES:
        raise CourseError(f"{name} unpacks to over {limits.DOWNLOAD_BYTES // limits.MB:,} MB. Grade it in parts.")
    return [File(entry.filename.replace("\\", "/"), partial(_read_entry, archive, entry)) for entry in entries]


def _require_few(count: int, name: str) -> None:
    if count > limits.DOWNLOAD_FILES:
        raise CourseError(f"{name} holds over {limits.DOWNLOAD_FILES:,} files. Check the path, or grade it in parts.")


def _read_file(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise Unreadable("The file is a link or a device. Hand in the notebook itself.")
    try:
        with path.open("rb") as file:
            return file.read(limits.NOTEBOOK_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from None


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others cannot be read a part at a time
        raise Unreadable("The zip uses an unusual kind of compression. Unpack it, and grade the folder.")
    try:
        with archive.open(entry) as file:
            return file.read(limits.NOTEBOOK_BYTES + 1)
    except Exception as error:  # zipfile and zlib raise half a dozen kinds for damage and passwords
        raise Unreadable(f"The file cannot be unpacked ({type(error).__name__}). Hand it in again.") from None
