"""What the `mlr` command prints."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from autograder.checking.display import verdict_card
from autograder.course import Course

if TYPE_CHECKING:
    from autograder.tasks.check import Checked, Step
    from autograder.tasks.grade import GradingRun
    from autograder.tasks.study import Changes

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


def show_changes(folder: Path, changes: "Changes") -> None:
    say(f"Your copy of the course is in {folder.resolve()}.")
    for verb, names in (
        ("Added", changes.added),
        ("Refreshed", changes.refreshed),
        ("Kept your edits to", changes.kept),
    ):
        if names:
            say(f"{verb} {', '.join(names) if len(names) <= 6 else f'{len(names)} notebooks'}.")
    say_list("These have a newer version. To get it, rename your copy and run this again:", changes.outdated)
    if not (changes.added or changes.refreshed):
        say("Nothing was changed.")


def show_checked(checked: "Checked") -> None:
    automatic = [question for question in checked.result.questions if not question.by_hand]
    for question in checked.result.questions:
        if question.verdict is None:
            say(f"… For a person to mark: {question.grade_id}")
            continue
        heading, *details = verdict_card(question.grade_id, question.verdict).text().splitlines()
        say(heading)
        is_self_evident = question.verdict or question.verdict.outcome == "not attempted"
        for line in filter(None, [*([] if is_self_evident else details), question.doubt]):
            say(f"    {line}")
    say_list("Warning: this notebook depends on the order in which you ran its cells.", checked.warnings)
    say_list("The grader would make these repairs:", checked.result.repairs)
    score, top = sum(each.score or 0 for each in automatic), sum(each.points for each in automatic)
    say(f"{checked.passed} of {len(automatic)} passed. Score: {score:g} of {top:g} automatic points.")


def show_progress(folder: Path, steps: Sequence["Step"], following: "Step | None") -> None:
    for step in steps:
        symbol = "✓" if step.is_complete else "◐" if step.is_started else "○"
        state = f"{step.passed} of {step.total}" if step.is_started else "not started"
        say(f"{symbol} {step.name:<42} {step.problem if step.problem and not step.is_started else state}")
        if step.problem and step.is_started:
            say(f"    Warning: {step.problem}")
    say(f"{sum(step.passed for step in steps)} of {sum(step.total for step in steps)} exercises and questions passed.")
    if following is None:
        say("You have finished every problem set. To compare your written answers, run `mlr study --solutions`.")
    else:
        say(f"Next: {'finish' if following.is_started else 'open'} {folder / following.name}")
