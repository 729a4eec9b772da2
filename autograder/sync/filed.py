"""Write nbgrader's submitted/ folder from the record. `nbgrader collect` writes there too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.common.files import PARTIAL, digest, keep_copy, write_whole
from autograder.grading.submission import looks_like_notebook
from autograder.notebooks.bundle import unbundled, write_notebooks
from autograder.notebooks.own_table import has_table_ending, table_of
from autograder.records.attempts import Attempt
from autograder.records.standing import Standing
from autograder.records.values import Origin
from autograder.storage.ledger import Ledger

TIMESTAMP = "timestamp.txt"


def signature(folder: str | Path) -> str:
    """A text that changes when anything at the top of the folder does. It is quick to make, as no file is read."""
    try:
        with os.scandir(folder) as entries:
            found = [(entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
    except (FileNotFoundError, NotADirectoryError):
        return ""
    descriptions = [f"{name}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" for name, status in found]
    return "/".join(sorted(descriptions))


def is_only_time_edited(before: str, now: str) -> bool:
    """Whether, between two signatures of a folder, timestamp.txt is the only file that is new or has changed."""
    changed = set(now.split("/")) - set(before.split("/"))
    return bool(changed) and all(file.startswith(f"{TIMESTAMP}:") for file in changed)


def is_same_file(one: bytes, other: bytes) -> bool:
    """Whether two files are the same apart from their line ends, which git may rewrite."""
    return one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def filed_attempt(standing: Standing) -> Attempt | None:
    """The attempt for this person's folder: the one that counts if it is theirs, and otherwise their own latest."""
    own = [attempt for attempt in standing.own_attempts if not attempt.is_retracted]
    if standing.attempt in own:
        return standing.attempt
    readable = [attempt for attempt in own if not attempt.result.unreadable]
    candidates = readable or own
    return candidates[-1] if candidates else None


def filed_origin(standing: Standing) -> Origin:
    """The origin whose time is written in this person's folder."""
    attempt = filed_attempt(standing)
    if attempt is standing.attempt:
        attempt = standing.timing
    return attempt.origin if attempt else Origin()


def write_timestamp(folder: Path, origin: Origin, zone: tzinfo | None) -> None:
    """Write timestamp.txt, or remove it if the origin has no time. `zone` is for a time that has none."""
    text = origin.timestamp
    if origin.time and not text:
        time = datetime.fromisoformat(origin.time)
        if time.tzinfo is None:
            time = time.replace(tzinfo=zone)
        text = time.isoformat(" ")  # with no space before the offset, which nbgrader would misread
    if text:
        write_whole(folder / TIMESTAMP, text)
    else:
        (folder / TIMESTAMP).unlink(missing_ok=True)


def write_filed(ledger: Ledger, standing: Standing, attempt: Attempt, folder_name: str) -> None:
    """Put the attempt where nbgrader expects it, and this person's other attempts in `.mlr/earlier`.

    The time is removed first and written last, so that no interruption leaves it beside another attempt's file.
    """
    student = standing.person.student
    file = attempt.received.file
    path = ledger.course.submitted(ledger.name, folder_name)
    earlier = ledger.course.earlier(ledger.name, student)
    write_earlier(ledger, student, [other for other in standing.own_attempts if other.received.file != file])
    if attempt.received.problem or not ledger.has_file(file):
        return  # we have no copy, and the folder may have the only one
    notebooks = unbundled(ledger.file(file), path.name)
    if not _has_notebooks(path.parent, notebooks.values()):
        _move_notebooks_out(path.parent, earlier)
        if table := table_of(ledger.file(file)):  # for stock nbgrader, and for anyone who opens the notebook here
            _move_tables_out(path.parent, earlier)
            write_whole(path.with_name(table.name), table.content)
        write_notebooks(path, ledger.file(file))
    write_timestamp(path.parent, filed_origin(standing), standing.deadline.zone)
    earlier_file(earlier, file).unlink(missing_ok=True)


def write_earlier(ledger: Ledger, student: str, attempts: Iterable[Attempt]) -> None:
    """Put a copy of these attempts in the student's folder in `.mlr/earlier`."""
    folder = ledger.course.earlier(ledger.name, student)
    for attempt in attempts:
        file = attempt.received.file
        if not attempt.received.problem and ledger.has_file(file):
            for notebook in unbundled(ledger.file(file), "").values():
                write_whole(earlier_file(folder, digest(notebook)), notebook)


def remove_filed(ledger: Ledger, student: str) -> None:
    """Move a student's notebooks from submitted/ to `.mlr/earlier`, so that nbgrader does not grade them again."""
    folder = ledger.course.submitted(ledger.name, student).parent
    _move_notebooks_out(folder, ledger.course.earlier(ledger.name, student))
    remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    """Remove a student's folder for one problem set if it is empty, and then the student's own folder if that is."""
    for path in (folder, folder.parent):
        with suppress(OSError):
            path.rmdir()


def earlier_file(folder: Path, file: str) -> Path:
    return folder / f"{file[:12]}.ipynb"


def _has_notebooks(folder: Path, notebooks: Iterable[bytes]) -> bool:
    """Whether each of the notebooks is somewhere in the folder, under any name."""
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    contents = [path.read_bytes() for path in paths if path.name != PARTIAL]

    def is_present(notebook: bytes) -> bool:
        return any(is_same_file(content, notebook) for content in contents)

    return all(is_present(notebook) for notebook in notebooks)


def _move_notebooks_out(folder: Path, earlier: Path) -> None:
    """Move the folder's notebooks to `earlier`, and remove its timestamp."""
    (folder / TIMESTAMP).unlink(missing_ok=True)
    for path in list(folder.rglob("*")):
        if path.is_symlink() and looks_like_notebook(path.name):
            path.unlink()
        elif path.is_file() and looks_like_notebook(path.name):
            if table := table_of(path.read_bytes()):  # it must not be taken for the next notebook's
                _remove_copy(path.with_name(table.name), table.content)
            keep_copy(path, earlier)
            path.unlink()


def _remove_copy(path: Path, content: bytes) -> None:
    if path.is_file() and is_same_file(path.read_bytes(), content):
        path.unlink()


def _move_tables_out(folder: Path, earlier: Path) -> None:
    for path in list(folder.rglob("*")):
        if path.is_file() and not path.is_symlink() and has_table_ending(path.name):
            keep_copy(path, earlier, path.suffix)
            path.unlink()
