"""The instructor's tasks, each from start to finish."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.grading.batch import available_cores, grade_class
from autograder.grading.launcher import Launcher
from autograder.grading.loading import load_assignment
from autograder.lms.archive import filed, open_files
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
    """Grade the submissions at `path`, and publish the results.

    Those already in nbgrader's submitted/ folder take part too, so that the whole class always meets the same tests.
    """
    course.require_problem_set(name)
    submitted = course.root / "submitted"
    with course.locked(), ExitStack() as open_archives:
        download = sort_files(filed(submitted, name), name, is_filed=True)
        if path is not None and path.resolve() != submitted:
            download = sort_files(open_archives.enter_context(open_files(path)), name).on_top_of(download, path)
        submissions = download.submissions
        if not submissions:
            raise CourseError(
                f"There are no {name} submissions in {submitted}. Give the zip or folder that holds them."
            )
        assignment = load_assignment(course, name)
        handled = []
        on_progress(0, len(submissions))
        for each in grade_class(course, assignment, submissions, launcher, jobs or available_cores()):
            handled.append(each)
            on_progress(len(handled), len(submissions))
        standings = publish(course, assignment)
    counted = {(each.student, each.file) for each in handled}
    others = [file.path for each in submissions for file in each.files if (each.student, file.path) not in counted]
    set_aside = download.set_aside | dict.fromkeys(others, "Another of this student's files was graded.")
    run_now = sum(each.was_run for each in handled)
    return GradingRun(standings, run_now, len(handled) - run_now, set_aside)
