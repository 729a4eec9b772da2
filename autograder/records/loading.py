"""Load a problem set from a course folder."""

from dataclasses import replace
from functools import partial

from autograder.course import Course
from autograder.errors import CourseError
from autograder.exercises import find, private_files
from autograder.notebooks.assignment import Assignment, points_of, read_assignment
from autograder.notebooks.cells import Unreadable, read_cells
from autograder.records.gradebook import open_gradebook


def load_assignment(course: Course, name: str) -> Assignment:
    """The problem set as its source now stands. If a test or its points have changed, it is released again first."""
    course.require_problem_set(name)
    if not (is_in_gradebook(course, name) and course.release(name).exists()):
        course.rebuild(name)
    earlier = [cell for path in course.earlier_handouts(name).glob("*.ipynb") for cell in read_cells(path.read_bytes())]
    return replace(with_handout(course, name, course.release(name).read_bytes()), earlier_cells=earlier)


def with_handout(course: Course, name: str, handout: bytes) -> Assignment:
    private = [path.read_bytes() for path in private_files(course.root)]
    lookup = partial(find, course=course.root)
    return read_assignment(
        name, course.source(name).read_bytes(), handout, lookup, support_files(course, name), private
    )


def support_files(course: Course, name: str) -> dict[str, bytes]:
    """Data and other files that lie beside the source notebook, by relative path."""
    folder = course.source(name).parent
    paths = [
        path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".ipynb"
    ]
    wanted = [path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts)]
    return {path.as_posix(): (folder / path).read_bytes() for path in wanted}


def is_in_gradebook(course: Course, name: str) -> bool:
    """Whether the gradebook has the source's tests and points. Raises an error if it could not be given them."""
    if not course.gradebook.exists():
        return False
    try:
        roles = ("grade", "solution", "locked", "task")
        cells = {
            cell.grade_id: cell
            for cell in read_cells(course.source(name).read_bytes())
            if any(map(cell.nbgrader.get, roles))
        }
    except Unreadable as problem:
        raise CourseError(f"Cannot read {course.source(name)}: {problem}") from None
    with open_gradebook(course, name) as gradebook:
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
