"""The instructor's tasks, each from start to finish."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.batch import available_cores, grade_class
from autograder.grading.launcher import Launcher
from autograder.grading.loading import load_assignment
from autograder.grading.notebook import Unreadable, read_cells
from autograder.lms.archive import open_files
from autograder.lms.download import sort_files
from autograder.reports.publish import publish
from autograder.reports.standing import Standing


@dataclass(frozen=True)
class GradingRun:
    standings: Sequence[Standing]
    run_now: int
    unchanged: int
    #: The files that were not graded, with the reason.
    set_aside: dict[str, str]


def grade(
    course: Course,
    name: str,
    path: Path | None,
    launcher: Launcher,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GradingRun:
    """Grade the submissions at `path`, or those in nbgrader's submitted/ folder, and publish the results."""
    submitted = course.root / "submitted"
    source = submitted if path is None else path
    is_nbgrader = source.resolve() == submitted
    course.require_problem_set(name)
    with course.locked(), open_files(source) as files:
        if source.is_file() and len(files) == 1 and files[0].name == source.name:
            try:
                read_cells(files[0].read())
            except Unreadable as problem:
                raise CourseError(f"{source}: {problem}") from None
        download = sort_files(files, name, is_nbgrader=is_nbgrader)
        submissions = download.submissions
        if not submissions:
            raise CourseError(f"There are no {name} submissions in {source}. Give the zip or folder that holds them.")
        assignment = load_assignment(course, name)
        handled = []
        on_progress(0, len(submissions))
        jobs = jobs or available_cores()
        for each in grade_class(course, assignment, submissions, launcher, jobs=jobs, copy_in=not is_nbgrader):
            handled.append(each)
            on_progress(len(handled), len(submissions))
        standings = publish(course, assignment)
    counted = {each.file for each in handled}
    others = [file.path for each in submissions for file in each.files if file.path not in counted]
    set_aside = download.set_aside | dict.fromkeys(others, "Another of this student's files was graded.")
    run_now = sum(each.was_run for each in handled)
    return GradingRun(standings, run_now, len(handled) - run_now, set_aside)
