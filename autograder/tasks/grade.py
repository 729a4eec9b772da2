"""Grade a download, and publish the results."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Course
from autograder.errors import CourseError
from autograder.files import write_whole
from autograder.lms.archive import filed, open_files
from autograder.lms.download import merge, sort_download, sort_filed
from autograder.lms.roster import read_roster
from autograder.records.loading import load_assignment
from autograder.records.standing import Standing
from autograder.records.store import Store
from autograder.reports.publish import publish
from autograder.reports.tables import as_csv
from autograder.sandbox.launcher import Launcher
from autograder.tasks.batch import available_cores, grade_class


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
    *,
    roster: Path | None = None,
    id_column: str | None = None,
    jobs: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GradingRun:
    """Submissions already in nbgrader's submitted/ folder take part too, so that the class all meets the same tests."""
    course.require_problem_set(name)
    submitted, store = course.root / "submitted", Store(course, name)
    source = submitted if path is None or path.resolve() == submitted else path
    with course.locked(), ExitStack() as archives:
        download = new = sort_filed(filed(submitted, name))
        if source != submitted:
            new = sort_download(archives.enter_context(open_files(source)), name)
            download = merge(new, download, store.graded_origin)
        if not new.submissions:
            raise CourseError(f"There are no {name} submissions in {source}. Give the zip or folder that holds them.")
        submissions = download.submissions
        class_list = read_roster(roster, [each.student for each in submissions], id_column) if roster else None
        assignment = load_assignment(course, name)

        handled = []
        on_progress(0, len(submissions))
        for each in grade_class(course, assignment, submissions, launcher, jobs or available_cores()):
            handled.append(each)
            on_progress(len(handled), len(submissions))
        if class_list is not None:
            store.save_roster(class_list)
        standings = publish(course, assignment)

        counted = {(each.student, each.file) for each in handled}
        others = [file.path for each in submissions for file in each.files if (each.student, file.path) not in counted]
        set_aside = download.set_aside | dict.fromkeys(others, "Another of this student's files was used.")
        if source != submitted or set_aside:
            write_whole(course.results(name) / "not-graded.csv", as_csv([("file", "reason"), *set_aside.items()]))
    run_now = sum(each.was_run for each in handled)
    return GradingRun(standings, run_now, len(handled) - run_now, set_aside)
