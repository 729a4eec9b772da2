"""Lay out the course in a learner's folder."""

from pathlib import Path

from autograder import materials
from autograder.errors import CourseError
from autograder.files import write_whole


def lay_out(folder: Path) -> list[Path]:
    """Add the notebooks that are missing, and return them. A file that is there already is never touched."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for the course.")
    added = []
    for source in [*materials.lectures(), *materials.problem_sets()]:
        path = folder / source.parent.name / source.name
        if not path.exists():
            is_lecture = source.parent.name == "lectures"
            write_whole(path, source.read_bytes() if is_lecture else materials.student_version(source))
            added.append(path)
    return added


def first_page() -> str:
    return f"/lab/tree/lectures/{materials.lectures()[0].name}"
