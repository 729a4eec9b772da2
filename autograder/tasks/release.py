"""Check a problem set, rebuild its student version, and pack it to hand out."""

from dataclasses import replace

from autograder import materials
from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole, zipped
from autograder.grading.judge import Judge
from autograder.notebooks.assignment import Assignment
from autograder.notebooks.cells import Unreadable
from autograder.notebooks.repair import repair
from autograder.records.deadlines import load_deadline, read_time, save_deadline
from autograder.records.loading import is_in_gradebook, with_handout
from autograder.sandbox.launcher import Launcher
from autograder.tasks.marks import republish


def release(course: Course, name: str, due: str | None, launcher: Launcher) -> Assignment:
    """Nothing changes unless the instructor's own solutions earn full marks."""
    course.require_problem_set(name)
    if due is not None:
        read_time(due)
    with course.locked():
        is_in_gradebook(course, name)  # refuses a change that the gradebook could not follow
        try:
            handout = materials.student_version(course.source(name))
        except Exception as error:  # nbgrader and nbformat raise many kinds, for a stray marker or bad metadata
            cause = str(error).strip().partition("\n")[0]
            raise CourseError(f"Cannot make the student version of {name}: {cause}") from None
        assignment = with_handout(course, name, handout.encode())
        _require_full_marks(course, assignment, launcher)
        course.rebuild(name)
        notebook = course.release(name)
        write_whole(course.handout(name), zipped({notebook.name: notebook.read_bytes(), **assignment.files}))
        if due is not None:
            save_deadline(course, name, replace(load_deadline(course, name), due=due))
        republish(course, name)
    return assignment


def _require_full_marks(course: Course, assignment: Assignment, launcher: Launcher) -> None:
    if not assignment.questions:
        raise CourseError(f"{assignment.name} has no graded cell. Mark some with nbgrader's Create Assignment panel.")
    try:
        solutions = repair(course.source(assignment.name).read_bytes(), assignment)
    except Unreadable as problem:
        raise CourseError(f"Cannot grade the solutions of {assignment.name}: {problem}") from None
    for question in Judge(assignment, course.secret(), launcher).grade(solutions).questions:
        if not question.by_hand and (verdict := question.verdict) is not None and not verdict:
            raise CourseError(
                f"Your own solution does not pass {question.grade_id!r} ({verdict.outcome}), so nothing was released. "
                f"{verdict.message} {verdict.example if verdict.outcome == 'error' else ''}".strip()
            )
