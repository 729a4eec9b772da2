"""Load a problem set from a course folder."""

from autograder.course import Course
from autograder.errors import CourseError
from autograder.exercises import find
from autograder.grading.assignment import Assignment, points_of, read_assignment
from autograder.grading.gradebook import open_gradebook
from autograder.grading.notebook import Unreadable, read_cells


def load_assignment(course: Course, name: str) -> Assignment:
    """The problem set as its source now stands. If a test or its points have changed, it is released again first."""
    course.require_problem_set(name)
    source, release = course.source(name).read_bytes(), course.release(name)
    if not (course.gradebook.exists() and release.exists() and _is_released(course, name, source)):
        course.rebuild(name)
    others = [path for path in release.parent.rglob("*") if path.is_file() and path.suffix != ".ipynb"]
    files = {path.relative_to(release.parent).as_posix(): path.read_bytes() for path in others}
    return read_assignment(name, source, release.read_bytes(), find, files)


def _is_released(course: Course, name: str, source: bytes) -> bool:
    try:
        roles = ("grade", "solution", "locked", "task")
        cells = {cell.grade_id: cell for cell in read_cells(source) if any(map(cell.nbgrader.get, roles))}
    except Unreadable as problem:
        raise CourseError(f"Cannot read {course.source(name)}: {problem}") from None
    with open_gradebook(course.gradebook, name) as gradebook:
        recorded, has_submissions = gradebook.cells(), bool(gradebook.students())
    if has_submissions and (different := sorted(cells.keys() ^ recorded.keys())):
        raise CourseError(
            f"The cell {different[0]!r} was added to or removed from {name} after grading began, which nbgrader's "
            "gradebook cannot follow. Undo that. You can still edit any cell, or set its points to 0."
        )
    return cells.keys() == recorded.keys() and all(
        points_of(cells[grade_id]) == points
        and (cells[grade_id].nbgrader.get("solution") or cells[grade_id].source == text)
        for grade_id, (text, points) in recorded.items()
    )
