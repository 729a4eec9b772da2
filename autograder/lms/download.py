"""Sort the files of a download by student."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from autograder.errors import CourseError
from autograder.grading.submission import File, Submission

_LITTER = (".ipynb_checkpoints", "__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".git")


@dataclass(frozen=True)
class Download:
    submissions: Sequence[Submission]
    #: Files that belong to no submission, with the reason.
    set_aside: dict[str, str]

    def on_top_of(self, earlier: "Download", path: Path) -> "Download":
        """These submissions, and the earlier ones of everybody else."""
        if not self.submissions:
            raise CourseError(f"There are no submissions in {path}. Give the zip or folder that holds them.")
        known = {each.student.casefold(): each for each in earlier.submissions}
        fresh = [replace(each, student=known.pop(each.student.casefold(), each).student) for each in self.submissions]
        return Download([*fresh, *known.values()], self.set_aside)


def sort_files(files: Sequence[File], name: str, *, is_filed: bool = False) -> Download:
    """A file is `<student>.ipynb` or lies under `<student>/`."""
    set_aside = {file.path: "A checkpoint or system file." for file in files if _is_litter(file)}
    paths = {file: _folders_and_name(file) for file in files if file.path not in set_aside}
    if not is_filed:
        paths = _without_wrapper(paths, name)

    by_student: dict[str, list[File]] = defaultdict(list)
    for file, parts in paths.items():
        student = parts[0] if len(parts) > 1 else re.sub(r"(\.ipynb.*|\.\w+)$", "", parts[0], flags=re.IGNORECASE)
        if len(parts) > 1 or file.looks_like_notebook or file.name.lower().endswith((".pdf", ".py", ".html", ".docx")):
            by_student[unicodedata.normalize("NFC", student)].append(file)
        else:
            set_aside[file.path] = "Not a notebook, and not in a student's folder."

    submissions: dict[str, tuple[str, Submission]] = {}
    for student, own in sorted(by_student.items()):
        safe = safe_id(student)
        if (other := submissions.setdefault(safe.casefold(), (student, Submission(safe, own, is_filed)))[0]) != student:
            raise CourseError(f"{other!r} and {student!r} would share one folder. Rename one of them.")
    return Download([submission for _, submission in submissions.values()], set_aside)


def safe_id(text: str) -> str:
    """A name that is safe as a folder on every system, in nbgrader's patterns, and in Formgrader's pages."""
    kept = (each if unicodedata.category(each)[0] in "LMN" or each in " ._@-" else "_" for each in text)
    name = "".join(kept).strip(" .").encode()[:120].decode(errors="ignore") or "_"
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name) else name


def _folders_and_name(file: File) -> tuple[str, ...]:
    return tuple(part for part in file.path.split("/") if part.strip(".")) or ("_",)


def _is_litter(file: File) -> bool:
    return file.name.startswith("._") or any(part.lower() in _LITTER for part in PurePosixPath(file.path).parts)


def _without_wrapper(paths: dict[File, tuple[str, ...]], name: str) -> dict[File, tuple[str, ...]]:
    """Zipping a folder puts everything under that folder's name, which is then no student."""
    notebooks = [parts for file, parts in paths.items() if file.looks_like_notebook]
    if len({parts[0] for parts in paths.values()}) != 1 or any(len(parts) < 2 for parts in paths.values()):
        return paths
    is_one_students = len({parts[1] for parts in notebooks}) < 2 or any(
        parts[1].lower() in (name, f"{name}.ipynb") for parts in notebooks
    )
    if is_one_students and not any(len(parts) > 2 and parts[1] != name for parts in notebooks):
        return paths
    return _without_wrapper({file: parts[1:] for file, parts in paths.items()}, name)
