"""What a student handed in, and which of their files to grade."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder import limits
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import Repaired, repair


@dataclass(frozen=True)
class File:
    #: Where it is in the download, with / between folders.
    path: str
    #: Returns at most one byte past a limit, by default a notebook's. Raises Unreadable if it cannot be read.
    read: Callable[..., bytes]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def looks_like_notebook(self) -> bool:
        """Browsers and mail programs add endings such as .txt and .json."""
        return ".ipynb" in self.name.lower() or self.name.lower().endswith(".json")

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """The outermost part of the path that fits. A system writes that part, and the student the rest."""
        return next(filter(None, (pattern.fullmatch(part[:500]) for part in self.path.split("/"))), None)


@dataclass(frozen=True)
class Origin:
    """What the download said about a submission. Whatever it did not say stays empty."""

    name: str = ""
    #: In ISO form. Without an offset, it is in the system's own time zone.
    time: str = ""
    is_marked_late: bool = False
    #: Rises with each attempt, where there is no time.
    attempt: int = 0
    #: How a file's name must start for the system to return it to this student.
    reply: str = ""
    #: A time that was given in a form that we do not know.
    unread_time: str = ""

    @property
    def order(self) -> tuple[str, int]:
        return self.time, self.attempt

    def is_before(self, other: "Origin") -> bool:
        return "" < self.time < other.time or 0 < self.attempt < other.attempt


@dataclass(frozen=True)
class Submission:
    #: Safe to use as a folder's name.
    student: str
    files: Sequence[File]
    origin: Origin = Origin()
    #: Whether the files are already in the course's own submitted/ folder.
    is_filed: bool = False


@dataclass(frozen=True)
class Choice:
    file: File
    data: bytes
    #: The repaired notebook, or why there is none.
    notebook: Repaired | Unreadable
    #: Why this may not be the file that the student meant.
    caveat: str = ""


def choose(submission: Submission, assignment: Assignment) -> Choice:
    """The student's notebook for this problem set. Among several that differ, the fullest, with a doubt noted."""
    candidates = [file for file in submission.files if file.looks_like_notebook] or list(submission.files)
    candidates.sort(key=lambda file: (file.name != f"{assignment.name}.ipynb", file.path))
    if len(candidates) > limits.NOTEBOOKS_PER_STUDENT:
        problem = f"There are over {limits.NOTEBOOKS_PER_STUDENT} files. Hand in only the notebook."
        return Choice(candidates[0], b"", Unreadable(problem))

    best, versions, damaged = _read(candidates[0], assignment), {}, []
    for file in candidates:
        choice = best if file is candidates[0] else _read(file, assignment)
        if isinstance(choice.notebook, Unreadable):
            damaged += [file.name] * (assignment.name in file.name.lower())
            continue
        if work := _work(choice.notebook):
            versions[hash(work)] = file.name
        if isinstance(best.notebook, Unreadable) or len(work) > len(_work(best.notebook)):
            best = choice
    if isinstance(best.notebook, Repaired) and (len(versions) > 1 or damaged):
        names = ", ".join(sorted({*versions.values(), *damaged, best.file.name}))
        graded = f"The fullest that could be read, {best.file.name}, was graded."
        return replace(best, caveat=f"Several versions were handed in ({names}). {graded}")
    return best


def _read(file: File, assignment: Assignment) -> Choice:
    data = b""
    try:
        data = file.read()
        return Choice(file, data, repair(data, assignment))
    except Unreadable as problem:
        return Choice(file, data if len(data) <= limits.NOTEBOOK_BYTES else b"", problem)


def _work(notebook: Repaired) -> tuple[str, ...]:
    written = (each for each in notebook.cells if each.role in (Role.ANSWER, Role.ADDED) and not each.is_untouched)
    return tuple(each.cell.source for each in written)
