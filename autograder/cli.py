"""The `mlr` command: arguments in, progress and a summary out. Each command imports only what it needs."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from autograder.console import progress_bar, say, say_list, short, show_changes, show_checked, show_progress, summarise
from autograder.course import Course, create_course, open_course
from autograder.errors import CourseError
from autograder.limits import Limits, course_limits
from autograder.sandbox.launcher import Launcher

app = typer.Typer(
    help="A course on multiple linear regression, and its autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
ProblemSet = Annotated[str, typer.Argument(metavar="psN", help="The problem set, such as ps1.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let students' code reach files and the network.")]
STUDY_FOLDER = Path("mlr-study")
_WHEN = 'Such as "2027-02-01 23:59 America/New_York".'


class System(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    GRADESCOPE = "gradescope"


@app.command()
def study(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where your own copy goes.")] = STUDY_FOLDER,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the worked problem sets.")] = False,
) -> None:
    """Lay out the lectures and problem sets, and open JupyterLab. Your edits are never overwritten."""
    from autograder.tasks.study import lay_out, open_study

    show_changes(folder, lay_out(folder, solutions=solutions))
    if launch:
        say("Opening JupyterLab. If no browser opens, use the link below. To stop, press Ctrl+C here twice.")
        raise typer.Exit(open_study(folder))


@app.command()
def check(
    path: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="A notebook, or your study folder.")] = STUDY_FOLDER,
) -> None:
    """Run your notebook from the top, as the grader would. Given your study folder, show your progress."""
    with Launcher(Limits(), confined=False) as launcher:  # the code is the user's own
        from autograder.tasks.check import check_course, check_notebook, next_step

        if path.is_dir():
            steps = check_course(path, launcher)
            show_progress(path, steps, next_step(steps))
            is_complete = all(step.is_complete for step in steps if step.is_problem_set)
        else:
            show_checked(checked := check_notebook(path, launcher))
            is_complete = checked.is_complete
    raise typer.Exit(0 if is_complete else 1)


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder.")] = Path("mlr-demo")) -> None:
    """Make a course and a generated sample class, grade it, and say what to open."""
    from autograder.tasks.demo import write_class

    course = create_course(folder)
    submissions = write_class(course)
    say(f"Made a course in {folder}, with generated submissions in {short(submissions)}.")
    _grade(course, "ps1", submissions, Launcher(Limits(), confined=False))  # the code is our own


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make a standard nbgrader course, with the problem sets ready to hand out."""
    course = create_course(folder)
    say(f"Made a course in {folder} with {', '.join(course.problem_sets())}.")
    say('Next, in that folder: mlr release ps1 --due "YYYY-MM-DD HH:MM Area/City"')


@app.command()
def release(
    name: ProblemSet,
    due: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    folder: CourseOption = Path(),
) -> None:
    """Check that your solutions earn full marks, rebuild the student version, and pack it to hand out."""
    course = open_course(folder)
    with Launcher(course_limits(course.records), confined=False) as launcher:  # the code is the instructor's own
        from autograder.tasks.release import release

        assignment = release(course, name, due, launcher)
    say(f"{name} is worth {assignment.max_score:g}. Your solutions earn all {assignment.auto_max:g} automatic points.")
    say(f"Hand out {short(course.handout(name))}." + (f" It is due {due}." if due else ""))
    if course.results(name).joinpath("grades.csv").exists():
        say(f"If you changed a test, regrade with `mlr grade {name}`. Your marks are kept.")


@app.command()
def grade(
    name: ProblemSet,
    submissions: Annotated[Path | None, typer.Argument(help="A zip or folder. By default, submitted/.")] = None,
    folder: CourseOption = Path(),
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="A class list, to show who is missing.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of ids.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at once. By default, one a core.")] = None,
    timeout: Annotated[float | None, typer.Option(min=1, help="Seconds for a cell or check. At first, 30.")] = None,
    memory: Annotated[int | None, typer.Option(min=100, help="Megabytes for a submission. At first, 2048.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, record them in the gradebook, and write grades.csv, feedback and a class report."""
    course = open_course(folder)
    private = [course.root, *([submissions.resolve()] if submissions else [])]
    limits = course_limits(course.records, timeout, memory)
    launcher = Launcher(limits, confined=not unconfined, private=private)
    _grade(course, name, submissions, launcher, roster=roster, id_column=id_column, jobs=jobs)


@app.command()
def mark(folder: CourseOption = Path()) -> None:
    """Open Formgrader, to mark the written answers."""
    from autograder.tasks.marks import mark

    course = open_course(folder)
    say("Opening Formgrader. Marks reach the results as you go. To stop it, press Ctrl+C here twice.")
    raise typer.Exit(mark(course))


@app.command()
def late(
    name: ProblemSet,
    per_day: Annotated[float, typer.Option(min=0, max=100, help="Per cent of the points lost a day, or part of one.")],
    at_most: Annotated[float, typer.Option(min=0, max=100, help="The largest penalty, in per cent.")] = 100,
    grace: Annotated[float, typer.Option(min=0, help="Minutes after the due time that are not late.")] = 0,
    folder: CourseOption = Path(),
) -> None:
    """Set the late policy. Without one, lateness is noted and costs nothing."""
    from autograder.tasks.marks import set_late_policy

    standings = set_late_policy(open_course(folder), name, per_day, at_most, grace)
    say(f"Late work on {name} loses {per_day:g}% of the points a day, up to {at_most:g}%.")
    say_list("Late:", [f"{each.label}: {each.lateness.reason}" for each in standings if each.lateness.reason])


@app.command()
def extend(
    name: ProblemSet,
    student: Annotated[str, typer.Argument(help="An id or a name.")],
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    days: Annotated[float | None, typer.Option(min=0, max=366, help="Days to add. 0 ends an extension.")] = None,
    folder: CourseOption = Path(),
) -> None:
    """Give one student more time or, with neither option, waive their lateness."""
    from autograder.tasks.marks import extend

    if until and days is not None:
        raise CourseError("Give --until or --days, not both.")
    student, due = extend(open_course(folder), name, student, until, days)
    say(f"The due date of {name} for {student} is now {due}.")


@app.command()
def export(
    name: ProblemSet,
    to: Annotated[System, typer.Option(case_sensitive=False, help="Where the results go.")],
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="The grade sheet that you downloaded.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="By default, in results/psN/.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet's column to fill.")] = None,
    unconfined: Unconfined = False,
    folder: CourseOption = Path(),
) -> None:
    """Fill in a Canvas or Moodle sheet and pack the feedback, or build a Gradescope autograder."""
    from autograder.tasks import export, gradescope

    course = open_course(folder)
    if to is System.GRADESCOPE:
        path = gradescope.build(course, name, out, confined=not unconfined)
        say(f"Upload {short(path)} as the autograder. It holds the solutions, so keep it from students.")
        return
    if sheet is None:
        raise CourseError(f"Download the assignment's grade sheet from {to.title()}, and give it with --sheet.")
    done = export.export(course, name, to, sheet, out, column)
    say(f"Filled in {done.filled.count} grades under {done.column!r}, out of {done.out_of}.")
    say_list("Left as they were:", done.filled.left)
    say(f"Grades:   {short(done.sheet)}")
    say(f"Feedback: {short(done.feedback)}")


def _grade(course: Course, name: str, submissions: Path | None, launcher: Launcher, **options: Any) -> None:
    with launcher as started, progress_bar("Grading") as on_progress:
        from autograder.tasks.grade import grade  # while the launcher's server loads

        run = grade(course, name, submissions, started, on_progress=on_progress, **options)
    summarise(course, name, run)
    if not any(standing.result.questions for standing in run.standings):
        raise CourseError(f"No submission could be read. {run.standings[0].result.unreadable}")


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app()
    except CourseError as error:
        say(f"Error: {error}", err=True)
        sys.exit(1)
    except OSError as error:
        say(
            f"Error: cannot use {error.filename or 'a file'}: {error.strerror or error}. Put that right and try again.",
            err=True,
        )
        sys.exit(1)
