"""nbgrader's submitted/ folder, as a view of the record. Stock `collect` writes there too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autograder.files import PARTIAL, digest, keep_copy, write_whole
from autograder.grading.submission import Origin, looks_like_notebook
from autograder.records.attempts import Attempt
from autograder.records.ledger import Ledger
from autograder.records.standing import Standing

TIMESTAMP = "timestamp.txt"


def signature(folder: str | Path) -> str:
    """Changes when anything at the top of the folder does. It is quick, as it reads no file."""
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return "/".join(
        sorted(f"{name}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" for name, status in found)
    )


def is_recopied(before: str, now: str) -> bool:
    """Whether two signatures differ in more than the time's file."""
    return any(not each.startswith(f"{TIMESTAMP}:") for each in set(now.split("/")) - set(before.split("/")))


def write_timestamp(folder: Path, standing: Standing) -> None:
    origin = standing.timing.origin if standing.timing else Origin()
    text = origin.timestamp
    if origin.time and not text:
        time = datetime.fromisoformat(origin.time)
        # The offset is joined on, as nbgrader misreads one that stands apart.
        text = (time if time.tzinfo else time.replace(tzinfo=standing.deadline.zone)).isoformat(" ")
    if text:
        write_whole(folder / TIMESTAMP, text)
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)


def write_filed(ledger: Ledger, standing: Standing, folder_name: str) -> None:
    """The attempt that counts goes where nbgrader expects it, and the others in `.mlr/earlier`.

    The time is removed first and written last, so that no interruption leaves it beside another attempt's file.
    """
    assert standing.attempt
    course, student, file = ledger.course, standing.person.student, standing.attempt.received.file
    path, earlier = course.submitted(ledger.name, folder_name), course.earlier(ledger.name, student)
    write_earlier(ledger, student, [each for each in standing.attempts if each.received.file != file])
    if standing.attempt.received.problem or not ledger.has_file(file):
        return  # we have no copy, and the folder may have the only one
    present = [each for each in path.parent.rglob("*") if each.is_file() and not each.is_symlink()]
    if not any(digest(each.read_bytes()) == file for each in present if each.name != PARTIAL):
        _clear(path.parent, earlier)
        write_whole(path, ledger.file(file))
    write_timestamp(path.parent, standing)
    earlier_file(earlier, file).unlink(missing_ok=True)


def write_earlier(ledger: Ledger, student: str, attempts: Iterable[Attempt]) -> None:
    folder = ledger.course.earlier(ledger.name, student)
    for each in attempts:
        if not each.received.problem and ledger.has_file(each.received.file):
            write_whole(earlier_file(folder, each.received.file), ledger.file(each.received.file))


def remove_filed(ledger: Ledger, student: str) -> None:
    """So that stock nbgrader does not grade them again. Their files are kept in `.mlr/earlier`."""
    folder = ledger.course.submitted(ledger.name, student).parent
    _clear(folder, ledger.course.earlier(ledger.name, student))
    remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    """A student's folder for one problem set, and then the student's own."""
    for each in (folder, folder.parent):
        with suppress(OSError):
            each.rmdir()


def earlier_file(folder: Path, file: str) -> Path:
    return folder / f"{file[:12]}.ipynb"


def _clear(folder: Path, earlier: Path) -> None:
    (folder / TIMESTAMP).unlink(missing_ok=True)
    for path in list(folder.rglob("*")):
        if path.is_symlink() and looks_like_notebook(path.name):
            path.unlink()
        elif path.is_file() and looks_like_notebook(path.name):
            keep_copy(path, earlier)
            path.unlink()
