"""nbgrader's submitted/ folder, as a view of the record. Stock `collect` writes there too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.common.files import PARTIAL, digest, keep_copy, write_whole
from autograder.grading.submission import looks_like_notebook
from autograder.notebooks.bundle import unbundled, write_notebooks
from autograder.records.attempts import Attempt
from autograder.records.standing import Standing
from autograder.records.values import Origin
from autograder.storage.ledger import Ledger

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


def is_only_time_edited(before: str, now: str) -> bool:
    """Whether two signatures differ in timestamp.txt, and in nothing else."""
    changed = set(now.split("/")) - set(before.split("/"))
    return bool(changed) and all(file.startswith(f"{TIMESTAMP}:") for file in changed)


def is_same_file(one: bytes, other: bytes) -> bool:
    """Git may rewrite a file's line ends."""
    return one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def filed_attempt(standing: Standing) -> Attempt | None:
    """The one for this person's folder: the attempt that counts if it is theirs, and otherwise their own latest."""
    own = [attempt for attempt in standing.own_attempts if not attempt.is_retracted]
    if standing.attempt in own:
        return standing.attempt
    readable = [attempt for attempt in own if not attempt.result.unreadable]
    return next(reversed(readable or own), None)


def filed_origin(standing: Standing) -> Origin:
    """Gives the time for this person's folder."""
    attempt = filed_attempt(standing)
    attempt = standing.timing if attempt is standing.attempt else attempt
    return attempt.origin if attempt else Origin()


def write_timestamp(folder: Path, origin: Origin, zone: tzinfo | None) -> None:
    text = origin.timestamp
    if origin.time and not text:
        time = datetime.fromisoformat(origin.time)
        # The offset is joined on, as nbgrader misreads one that stands apart.
        text = (time if time.tzinfo else time.replace(tzinfo=zone)).isoformat(" ")
    if text:
        write_whole(folder / TIMESTAMP, text)
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)


def write_filed(ledger: Ledger, standing: Standing, attempt: Attempt, folder_name: str) -> None:
    """The attempt goes where nbgrader expects it, and this person's others in `.mlr/earlier`.

    The time is removed first and written last, so that no interruption leaves it beside another attempt's file.
    """
    student, file = standing.person.student, attempt.received.file
    path = ledger.course.submitted(ledger.name, folder_name)
    earlier = ledger.course.earlier(ledger.name, student)
    write_earlier(ledger, student, [other for other in standing.own_attempts if other.received.file != file])
    if attempt.received.problem or not ledger.has_file(file):
        return  # we have no copy, and the folder may have the only one
    notebooks = unbundled(ledger.file(file), path.name)
    present = [found for found in path.parent.rglob("*") if found.is_file() and not found.is_symlink()]
    present_contents = [found.read_bytes() for found in present if found.name != PARTIAL]
    if not all(any(is_same_file(there, notebook) for there in present_contents) for notebook in notebooks.values()):
        _clear(path.parent, earlier)
        write_notebooks(path, ledger.file(file))
    write_timestamp(path.parent, filed_origin(standing), standing.deadline.zone)
    earlier_file(earlier, file).unlink(missing_ok=True)


def write_earlier(ledger: Ledger, student: str, attempts: Iterable[Attempt]) -> None:
    folder = ledger.course.earlier(ledger.name, student)
    for attempt in attempts:
        file = attempt.received.file
        if not attempt.received.problem and ledger.has_file(file):
            for notebook in unbundled(ledger.file(file), "").values():
                write_whole(earlier_file(folder, digest(notebook)), notebook)


def remove_filed(ledger: Ledger, student: str) -> None:
    """So that stock nbgrader does not grade them again. Their files are kept in `.mlr/earlier`."""
    folder = ledger.course.submitted(ledger.name, student).parent
    _clear(folder, ledger.course.earlier(ledger.name, student))
    remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    """A student's folder for one problem set, and then the student's own."""
    for path in (folder, folder.parent):
        with suppress(OSError):
            path.rmdir()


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
