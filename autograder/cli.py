"""The `mlr` command: arguments in, progress and a summary out. Each command imports only what it needs."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder import jupyter
from autograder.course import Course, create_course, open_course
from autograder.errors import CourseError
from autograder.grading.launcher import Launcher
from autograder.grading.limits import Limits

if TYPE_CHECKING:
    from autograder.workflow import GradingRun

app = typer.Typer(
    help="A course on multiple linear regression, and its autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
ProblemSet = Annotated[str, typer.Argument(metavar="psN", help="The problem set, such as ps1.")]
_MOST_LISTED = 15


@app.command()
def study(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where your own copy goes.")] = Path("mlr-study"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
) -> None:
    """Lay out the lectures and problem sets, and open JupyterLab."""
    from autograder.study import first_page, lay_out

    added = lay_out(folder)
    say(f"Added {len(added)} notebooks to {folder}." if added else f"{folder} is complete. Nothing was changed.")
    if launch:
        say("Opening JupyterLab. To stop it, press Ctrl+C here twice.")
        raise typer.Exit(jupyter.open_lab(folder, first_page()))


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder.")] = Path("mlr-demo")) -> None:
    """Make a course and a generated sample class, grade it, and say what to open."""
    from autograder.demo import write_class

    course = create_course(folder)
    submissions = write_class(course)
    say(f"Made a course in {folder}, with generated submissions in {_short(submissions)}.")
    _grade(course, "ps1", submissions, Launcher(Limits(), confined=False))  # the code is our own


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Make a standard nbgrader course, with the problem sets ready to hand out."""
    course = create_course(folder)
    say(f"Made a course in {folder} with {', '.join(course.problem_sets())}.")
    say(f"Hand out {_short(course.release('ps1'))}. Then, in that course: mlr grade ps1 SUBMISSIONS")


@app.command()
def grade(
    name: ProblemSet,
    submissions: Annotated[Path | None, typer.Argument(help="A zip or folder. By default, submitted/.")] = None,
    folder: CourseOption = Path(),
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at once. By default, one a core.")] = None,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds for one cell or check.")] = Limits.step_seconds,
    memory: Annotated[int, typer.Option(min=100, help="Megabytes for one submission.")] = Limits.memory_mb,
    unconfined: Annotated[bool, typer.Option("--unconfined", help="Run students' code with your own access.")] = False,
) -> None:
    """Grade submissions, record them in the gradebook, and write grades.csv and feedback."""
    course = open_course(folder)
    private = [course.root, *([submissions.resolve()] if submissions else [])]
    limits = Limits(timeout, max(Limits.total_seconds, 6 * timeout), memory)
    _grade(course, name, submissions, Launcher(limits, confined=not unconfined, private=private), jobs)


def _grade(course: Course, name: str, submissions: Path | None, launcher: Launcher, jobs: int | None = None) -> None:
    console = Console(stderr=True)
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with launcher, Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Grading", total=None)
        from autograder import workflow  # while the launcher's server loads

        run = workflow.grade(
            course, name, submissions, launcher, jobs, lambda done, total: bar.update(task, completed=done, total=total)
        )
    _summarise(course, name, run)
    if all(standing.result.unreadable for standing in run.standings):
        raise CourseError(f"No submission could be read. {run.standings[0].result.unreadable}")


def _summarise(course: Course, name: str, run: "GradingRun") -> None:
    counts = Counter(standing.status for standing in run.standings)
    statuses = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    say(f"{name}: {statuses}. {run.run_now} checked now, {run.unchanged} unchanged.")
    _list("Needs a look:", [f"{each.student}: {concern}" for each in run.standings for concern in each.concerns])
    _list(
        "Repaired:",
        [f"{each.student}: {' '.join(each.result.repairs)}" for each in run.standings if each.result.repairs],
    )
    _list("Not graded:", [f"{path}: {reason}" for path, reason in run.set_aside.items()])
    say(f"Grades:   {_short(course.results(name) / 'grades.csv')}")
    say(f"Feedback: {_short(course.feedback(name, '<student>'))}")
    if "needs_marking" in counts:
        say(f"Next: mark the written answers in Formgrader, then run `mlr grade {name}` to bring in the marks.")


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        say(heading)
    for line in lines[:_MOST_LISTED]:
        say(f"  {line[:300]}")
    if len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED} more")


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def say(text: str, *, err: bool = False) -> None:
    """Print one line. It may quote a student, so control characters, which a terminal would obey, are dropped."""
    typer.echo("".join(each if each.isprintable() else " " for each in text), err=err)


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
