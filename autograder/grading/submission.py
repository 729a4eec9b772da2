"""What a student handed in, and which of their files to grade."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder import limits
from autograder.notebooks.assignment import Assignment, Role
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import Repaired, repair
from autograder.records.reasons import Cause, Reason
from autograder.records.values import Origin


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
        return looks_like_notebook(self.name)


def looks_like_notebook(name: str) -> bool:
    """Browsers and mail programs add endings such as .txt and .json."""
    return ".ipynb" in name.lower() or name.lower().endswith(".json")


@dataclass(frozen=True)
class Submission:
    """The files of one attempt."""

    #: Safe to use as a folder's name.
    student: str
    files: Sequence[File]
    origin: Origin = Origin()


@dataclass(frozen=True)
class Choice:
    file: File
    data: bytes
    #: The repaired notebook, or why there is none.
    notebook: Repaired | Unreadable
    #: Why this may not be the file that the student meant.
    caveat: Reason | None = None


def choose(files: Sequence[File], assignment: Assignment) -> Choice:
    """The student's notebook for this problem set. Among several that differ, the fullest, with a doubt noted."""
    candidates = [file for file in files if file.looks_like_notebook] or list(files)
    candidates.sort(key=lambda file: (file.name != f"{assignment.name}.ipynb", file.path))
    if len(candidates) > limits.NOTEBOOKS_PER_STUDENT:
        problem = f"There are over {limits.NOTEBOOKS_PER_STUDENT} files. Hand in only the notebook."
        return Choice(candidates[0], b"", Unreadable(problem))

    best, versions, damaged = _read(candidates[0], assignment), {}, []
    for file in candidates:
        choice = best if file is candidates[0] else _read(file, assignment)
        if isinstance(choice.notebook, Unreadable):
            if assignment.name.lower() in file.name.lower():
                damaged.append(file.name)
            continue
        if work := _work(choice.notebook):
            versions[hash(work)] = file.name
        if isinstance(best.notebook, Unreadable) or len(work) > len(_work(best.notebook)):
            best = choice
    if isinstance(best.notebook, Repaired) and (len(versions) > 1 or damaged):
        names = ", ".join(sorted({*versions.values(), *damaged, best.file.name}))
        return replace(best, caveat=Reason(Cause.SEVERAL_VERSIONS, (names, best.file.name)))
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
