"""What the `mlr` command prints."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.course import Course

if TYPE_CHECKING:
    from autograder.tasks.grade import GradingRun

_MOST_LISTED = 15


def say(text: str, *, err: bool = False) -> None:
    """Print one line. It may quote a student, so control characters, which a terminal would obey, are dropped."""
    typer.echo("".join(each if each.isprintable() else " " for each in text), err=err)


def say_list(heading: str, lines: Sequence[str], rest: Path | None = None) -> None:
    """A long list is cut short if the `rest` is in a file."""
    if lines:
        say(heading)
    for line in lines[: _MOST_LISTED if rest else None]:
        say(f"  {line[:400]}")
    if rest and len(lines) > _MOST_LISTED:
        say(f"  and {len(lines) - _MOST_LISTED} more, in {short(rest)}")


def short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    console, columns = Console(stderr=True), [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def summarise(course: Course, name: str, run: "GradingRun") -> None:
    standings, results = run.standings, course.results(name)
    counts, grades = Counter(each.status for each in standings), results / "grades.csv"
    statuses = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    say(f"{name}: {statuses}. {run.run_now} checked now, {run.unchanged} unchanged.")
    say_list("Needs a look:", [f"{each.label}: {concern}" for each in standings for concern in each.concerns], grades)
    say_list("Missing:", [each.label for each in standings if each.status == "missing"], grades)
    say_list("Late:", [f"{each.label}: {each.lateness.reason}" for each in standings if each.lateness.reason], grades)
    repaired = [f"{each.label}: {' '.join(each.result.repairs)}" for each in standings if each.result.repairs]
    say_list("Repaired:", repaired, grades)
    say_list("Not graded:", [f"{path}: {why}" for path, why in run.set_aside.items()], results / "not-graded.csv")
    say(f"Report:   {short(results / 'report.html')}")
    say(f"Grades:   {short(grades)}")
    say(f"Feedback: {short(course.feedback(name, '<student>'))}")
    option = "" if course.root == Path.cwd() else f' --course "{short(course.root)}"'
    if "needs_marking" in counts:
        say(f"Next, mark the written answers: mlr mark{option}")
    else:
        say(f"Next, send the grades back: mlr export {name} --to canvas --sheet FILE{option}")
