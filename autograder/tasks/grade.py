"""Grade a download, and publish the results."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.exercises import find
from autograder.grading.judge import Judge
from autograder.lms.archive import open_files
from autograder.lms.download import Names, sort_download
from autograder.lms.sheet import read_sheet
from autograder.notebooks.assignment import Assignment
from autograder.records.facts import LimitsSet, NotGraded, Received
from autograder.records.standing import latest_controls
from autograder.records.values import System
from autograder.reports.publish import Publication
from autograder.sandbox.launcher import Launcher
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.sync.groups import dissolve_groups, take_in_canvas_groups
from autograder.sync.personal import identify_participants, require_tables
from autograder.sync.source import load_assignment
from autograder.tasks.controls import needs_controls, run_controls
from autograder.tasks.intake import Intake, not_counted, receive_download, take_in_roster
from autograder.tasks.judging import available_cores, checker_digest, judge_all, outstanding
from autograder.tasks.problem_set import open_problem_set


@dataclass(frozen=True)
class GradingRun:
    publication: Publication
    #: Numbers of students.
    run_now: int
    unchanged: int
    #: The files that were not graded, with the reason.
    set_aside: dict[str, str]
    #: The system that the grades most likely go back to.
    export_to: str


def grade(
    course: Course,
    name: str,
    path: Path | None,
    launcher: Launcher,
    *,
    roster: Path | None = None,
    id_column: str | None = None,
    groups: Path | None = None,
    is_individual: bool = False,
    jobs: int | None = None,
    remember_limits: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GradingRun:
    """Work that was received before takes part too, so that the class all meets the same tests."""
    submitted = course.root / "submitted"
    download = None if path is None or path.resolve() == submitted else path
    with open_problem_set(course, name, reread=True) as open_set:
        ledger = open_set.ledger
        assignment = load_assignment(ledger)
        judge = Judge(assignment, partial(find, course=course.root), course.secret(), launcher)
        require_tables(ledger, judge.table_names)
        intake = _receive(ledger, download, assignment) if download else Intake()
        if not ledger.has_any(Received):
            raise _no_submissions(name, submitted)
        notices = take_in_roster(ledger, read_sheet(roster), id_column) if roster else []
        identify_participants(ledger)
        if groups:
            notices += take_in_canvas_groups(ledger, read_sheet(groups), may_move=True)
        if is_individual:
            dissolve_groups(ledger)
        if remember_limits and (intake.readable or not download):
            limits = launcher.limits
            ledger.add_if_changed(
                LimitsSet(limits.step_seconds, limits.total_seconds, limits.memory_mb), everywhere=True
            )
        checker = checker_digest(ledger, launcher)
        _require_same_timeout(ledger, launcher)
        waiting = outstanding(ledger, checker)
        if needs_controls(ledger, judge, checker):  # first, so that no result is ever stored without them
            run_controls(ledger, judge, checker)
        elif waiting:
            launcher.require_working()
        ledger.commit()

        on_progress(0, len(waiting))
        with closing(judge_all(ledger, judge, waiting, checker, jobs or available_cores() + 1)) as judged:
            for done, _ in enumerate(judged, 1):
                on_progress(done, len(waiting))
        set_aside = intake.set_aside | not_counted(ledger, intake.receipts)
        if download:
            ledger.add_if_changed(NotGraded(set_aside))
        publication = open_set.publish()
        notices += _failed_controls(ledger)
        is_moodle = any(receipt.origin.system is System.MOODLE for _, receipt in ledger.all_of(Received))
    run_now = len({job.student for job in waiting})
    handed_in = {
        summary.holder for summary in publication.summaries if summary.scores or summary.status == "unreadable"
    }
    return GradingRun(
        publication=replace(publication, notices=[*intake.notices, *notices, *publication.notices]),
        run_now=run_now,
        unchanged=max(len(handed_in) - run_now, 0),
        set_aside=set_aside | open_set.skipped_folders,
        export_to="moodle" if is_moodle else "canvas",
    )


def _failed_controls(ledger: Ledger) -> list[str]:
    controls = latest_controls(ledger.class_facts(), ledger.edition)
    if not controls or not controls.failures:
        return []
    return [
        f"Nobody has a score for {', '.join(controls.failures)}, because your solution fails the test or the blank "
        f"handout passes it. `mlr release {ledger.name}` shows why. Correct the notebook in source/, and grade again."
    ]


def _require_same_timeout(ledger: Ledger, launcher: Launcher) -> None:
    timeout = ledger.edition.cell_timeout
    if timeout and timeout != launcher.limits.step_seconds:
        raise CourseError(
            f"nbgrader_config.py sets Execute.timeout, and so allows a cell {timeout:g} seconds, but mlr allows "
            f"{launcher.limits.step_seconds:g}. Nothing was changed. Add --timeout {timeout:g}, which is remembered."
        )


def _receive(ledger: Ledger, path: Path, assignment: Assignment) -> Intake:
    notebooks = list(assignment.notebooks) if len(assignment.notebooks) > 1 else []
    if assignment.takes_own_table:
        notebooks = [ledger.edition.notebook]
    names = Names(ledger.name, notebooks, path.resolve().name.removesuffix(".zip"), assignment.takes_own_table)
    with open_files(path, may_be_table=assignment.takes_own_table) as files:
        download = sort_download(files, names)
        if not download.submissions:
            raise _no_submissions(ledger.name, path)
        return receive_download(ledger, download, path, assignment)


def _no_submissions(name: str, path: Path) -> CourseError:
    return CourseError(f"There are no {name} submissions in {path}. Give the zip or folder that holds them.")
