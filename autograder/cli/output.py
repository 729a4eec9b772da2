"""Printing, progress bars, and the messages that several groups of commands share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from autograder.common.invocation import as_runnable, quoted
from autograder.storage.course import Course

if TYPE_CHECKING:
    from autograder.records.facts import Published
    from autograder.reports.publish import Publication
    from autograder.reports.summary import Summary

#: Takes the number of items that are done, and the total number.
OnProgress = Callable[[int, int], None]

_MOST_LISTED = 15
_LONGEST_LISTED_LINE = 600


def say(text: str, *, err: bool = False) -> None:
    """Print one line. It may quote a student, so control characters, which a terminal would obey, become spaces."""
    printable = "".join(character if character.isprintable() else " " for character in as_runnable(text))
    typer.echo(printable, err=err)


def say_list(heading: str, lines: Sequence[str], full_list: Path | None = None) -> None:
    """Print nothing if there are no lines. A long list is shortened if `full_list` names a file that has all of it."""
    if not lines:
        return
    say(heading)
    shown = lines[:_MOST_LISTED] if full_list else lines
    for line in shown:
        say(f"  {line[:_LONGEST_LISTED_LINE]}")
    if full_list and len(lines) > len(shown):
        say(f"  and {len(lines) - len(shown)} more, in {short_path(full_list)}")


def short_path(path: Path) -> Path:
    """Relative to the current folder, if it is inside that folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def course_option(course: Course) -> str:
    """What to add to a suggested command, so that it finds this course from the current folder."""
    if course.root == Path.cwd().resolve():
        return ""
    return f" --course {quoted(short_path(course.root))}"


@contextmanager
def progress_bar(label: str) -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def progress_counter(label: str) -> Iterator[OnProgress]:
    """For a notebook, which cannot draw the bar: one line of plain text, rewritten in place and erased at the end."""
    line = ""

    def show(done: int, total: int) -> None:
        nonlocal line
        line = f"{label}: {done} of {total}"
        typer.echo(f"\r{line}", nl=False, err=True)

    try:
        yield show
    finally:
        if line:
            typer.echo(f"\r{' ' * len(line)}\r", nl=False, err=True)


def notes_by_student(summaries: Sequence["Summary"], notes_of: Callable[["Summary"], Sequence[str]]) -> list[str]:
    """One line for each note that is not empty, starting with its student."""
    lines = []
    for summary in summaries:
        lines += [f"{summary.label}: {note}" for note in notes_of(summary) if note]
    return lines


def show_holds(heading: str, publication: "Publication") -> None:
    """List the first few reasons why a grade is not final, apart from answers that are still to be marked."""
    holds = notes_by_student(publication.summaries, lambda summary: summary.holds)
    say_list(heading, holds[:_MOST_LISTED])


def show_publication(publication: "Publication", *, with_sets: bool = False) -> None:
    """List the final grades that changed, and any notices. With `with_sets`, each change names its problem set."""
    lines = []
    for change in publication.changes:
        line = f"{change.label}: from {_grade_in_words(change.before)} to {_grade_in_words(change.now)}"
        if with_sets:
            line = f"{change.problem_set}, {line}"
        if change.now.score is None:
            line += f" ({change.status})"
        if change.reason:
            line += f". {change.reason}"
        lines.append(line)
    say_list("Final grades that changed:", lines)
    for notice in publication.notices:
        say(notice)


def _grade_in_words(grade: "Published") -> str:
    if grade.score is None:
        return "no final grade"
    return f"{round(grade.score, 4):g} of {grade.out_of:g}"
