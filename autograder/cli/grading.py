"""The commands that run a class's notebooks: `demo`, `grade` and `recover`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import course_launcher, open_and_upgrade, trusted_launcher
from autograder.cli.options import (
    CourseFolder,
    Groups,
    IdColumn,
    NoGroups,
    ProblemSet,
    Unconfined,
    refuse_both_group_options,
)
from autograder.cli.output import (
    course_option,
    notes_by_student,
    progress_bar,
    say,
    say_list,
    short_path,
    show_publication,
)
from autograder.common.errors import CourseError
from autograder.storage.course import Course, open_course
from autograder.tasks.record import course_limits

if TYPE_CHECKING:
    from autograder.reports.summary import Summary
    from autograder.tasks.grade import GradingRun
    from autograder.tasks.recovery import Recovery


def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder.")] = Path("mlr-demo")) -> None:
    """Make a course and a generated sample class, grade it, and say what to open."""
    _leave_cores_for_notebooks()
    # The launcher starts first, so that its server loads while the course is made.
    with trusted_launcher() as launcher:
        from autograder.tasks.create import create_course
        from autograder.tasks.demo import PROBLEM_SET, write_class
        from autograder.tasks.grade import grade

        course = create_course(folder)
        submissions = write_class(course)
        say(f"Made a course in {folder}, with generated submissions in {short_path(submissions)}.")
        with progress_bar("Grading") as on_progress:
            run = grade(course, PROBLEM_SET, submissions, launcher, on_progress=on_progress)
    _show_run(course, PROBLEM_SET, run)


def grade(
    name: ProblemSet,
    submissions: Annotated[Path | None, typer.Argument(help="A zip or folder. By default, submitted/.")] = None,
    folder: CourseFolder = Path(),
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="A class list, or Moodle's worksheet.")] = None,
    id_column: IdColumn = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at once. By default, cores + 1.")] = None,
    timeout: Annotated[float | None, typer.Option(min=1, help="CPU seconds for a cell or check. At first, 30.")] = None,
    memory: Annotated[int | None, typer.Option(min=100, help="Megabytes for a submission. At first, 2048.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, record them in the gradebook, and write grades.csv, feedback and a class report."""
    refuse_both_group_options(groups, no_groups)
    course = open_and_upgrade(folder)
    limits = course_limits(course).changed(timeout, memory)
    _leave_cores_for_notebooks()
    with (
        course_launcher(course, limits, confined=not unconfined, download=submissions) as launcher,
        progress_bar("Grading") as on_progress,
    ):
        from autograder.tasks.grade import grade  # while the launcher's server loads

        run = grade(
            course,
            name,
            submissions,
            launcher,
            roster=roster,
            id_column=id_column,
            groups=groups,
            is_individual=no_groups,
            jobs=jobs,
            remember_limits=bool(timeout or memory),
            on_progress=on_progress,
        )
    _show_run(course, name, run)
    _fail_if_nothing_was_readable(run.publication.summaries)


def recover(unconfined: Unconfined = False, folder: CourseFolder = Path()) -> None:
    """Repair a record that is missing, older than the results, or in two conflicting copies."""
    from autograder.reports.publish import Publication
    from autograder.tasks.exam_results import publish_exams
    from autograder.tasks.grade import grade
    from autograder.tasks.problem_set import graded_sets_with_source
    from autograder.tasks.recovery import recover

    course = open_course(folder)
    recovery = recover(course)
    if recovery is None:
        say("The record is the right one, so there is nothing to recover.")
        return
    _show_recovery(recovery)
    show_publication(Publication(changes=publish_exams(course)), with_sets=True)
    with course_launcher(course, course_limits(course), confined=not unconfined) as launcher:
        for name in sorted(graded_sets_with_source(course)):
            with progress_bar(f"Grading {name}") as on_progress:
                run = grade(course, name, None, launcher, on_progress=on_progress)
            _show_statuses(name, run)
            show_publication(run.publication)


def _leave_cores_for_notebooks() -> None:
    """Keep this process's linear algebra to one thread. It works only before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _fail_if_nothing_was_readable(summaries: Sequence["Summary"]) -> None:
    unreadable = [summary for summary in summaries if summary.status == "unreadable"]
    has_any_score = any(summary.scores or summary.score is not None for summary in summaries)
    if unreadable and not has_any_score:
        raise CourseError(f"No submission could be read. {unreadable[0].concerns[0]}")


def _show_run(course: Course, name: str, run: "GradingRun") -> None:
    summaries = run.publication.summaries
    results = course.results(name)
    grades = results / "grades.csv"
    not_graded = [f"{path}: {reason}" for path, reason in run.set_aside.items()]

    _show_statuses(name, run)
    say_list("Needs a look:", notes_by_student(summaries, lambda summary: summary.concerns), grades)
    say_list("May be borrowed:", notes_by_student(summaries, lambda summary: summary.likeness), grades)
    say_list("Missing:", [summary.label for summary in summaries if summary.status == "missing"], grades)
    say_list("Late:", notes_by_student(summaries, lambda summary: [summary.lateness]), grades)
    say_list("Repaired:", notes_by_student(summaries, lambda summary: [" ".join(summary.repairs)]), grades)
    say_list("Not graded:", not_graded, results / "not-graded.csv")
    show_publication(run.publication)
    say(f"Report:   {short_path(results / 'report.html')}")
    say(f"Grades:   {short_path(grades)}")
    say(f"Feedback: {short_path(course.feedback(name, '<student>'))}")

    option = course_option(course)
    if any(summary.is_waiting for summary in summaries):
        say(f"Next, mark the written answers: mlr mark{option}")
    elif any(summary.holds for summary in summaries):
        say('Next, settle what is listed under "Needs a look". An export leaves those students out until then.')
    elif any(summary.score is not None for summary in summaries):
        say(f"Next, send the grades back: mlr export {name} --to {run.export_to} --sheet FILE{option}")


def _show_statuses(name: str, run: "GradingRun") -> None:
    counts = Counter(summary.status for summary in run.publication.summaries)
    statuses = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    say(f"{name}: {statuses}. {run.run_now} checked now, {run.unchanged} unchanged.")


def _show_recovery(recovery: "Recovery") -> None:
    backup = short_path(recovery.backup_folder)
    say(f"The record has gained {recovery.facts_gained} entries. What was replaced is kept in {backup}.")
    say_list("The two copies disagreed:", recovery.conflicts)
    say_list("Could not be recovered:", recovery.lost)
    if not recovery.lost:
        say("Nothing that had reached the gradebook was lost.")
