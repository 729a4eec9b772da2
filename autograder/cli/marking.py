"""The commands for marking by hand: `mark`, `share` and `merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import open_and_upgrade
from autograder.cli.options import CourseFolder, ProblemSet
from autograder.cli.output import course_option, say, say_list, short_path, show_holds, show_publication
from autograder.storage.course import Course

if TYPE_CHECKING:
    from autograder.reports.publish import Publication


def mark(
    name: Annotated[str | None, typer.Argument(metavar="[psN]", help="By default, the latest that needs it.")] = None,
    formgrader: Annotated[bool, typer.Option("--formgrader", help="Open nbgrader's Formgrader instead.")] = False,
    folder: CourseFolder = Path(),
) -> None:
    """Open the marking desk, to mark written answers and settle doubts, one question at a time."""
    from autograder.tasks.mark import open_desk, run_formgrader
    from autograder.tasks.problem_set import republish, require_problem_set
    from autograder.tasks.serving import serve

    course = open_and_upgrade(folder)
    if name:
        require_problem_set(course, name)
    if formgrader:
        say("Opening Formgrader. Marks reach the results as you go. To stop it, press Ctrl+C here twice.")
        raise typer.Exit(run_formgrader(course))
    desk = open_desk(course, name)
    say(f"Opening the desk for {desk.name}. Each mark is saved as you make it. To stop, press Ctrl+C here.")
    serve(desk, on_ready=lambda address: say(f"If no browser opens, go to {address}"))
    publication = republish(course, desk.name)
    _show_what_is_left(course, desk.name, publication)


def share(
    name: ProblemSet,
    assistants: Annotated[list[str], typer.Argument(help="A name for each assistant.")],
    question: Annotated[list[str] | None, typer.Option(metavar="N", help="Only this one. May be repeated.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Include answers that are in a packet already.")] = False,
    folder: CourseFolder = Path(),
) -> None:
    """Write a packet for each assistant: one page with their share of the marking, which works offline."""
    from autograder.tasks.sharing import write_packets

    course = open_and_upgrade(folder)
    packets, publication = write_packets(course, name, assistants, questions=question or [], again=again)
    show_publication(publication)
    lines = [f"{short_path(packet.path)}: {packet.answer_count} answers" for packet in packets]
    say_list("Send each assistant their packet:", lines)
    say("They hold students' work and the model answers.")
    say(f"When the files of marks come back: mlr merge {name} FILES{course_option(course)}")


def merge(
    name: ProblemSet,
    files: Annotated[list[Path], typer.Argument(help="The files of marks that the packets saved.")],
    folder: CourseFolder = Path(),
) -> None:
    """Take in assistants' marks. One that disagrees with another, or whose answer has changed, goes to you."""
    from autograder.tasks.sharing import merge_marks

    course = open_and_upgrade(folder)
    counts_by_file, publication = merge_marks(course, name, files)
    for path, counts in counts_by_file.items():
        outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        say(f"{path.name}: {outcomes or 'no marks'}.")
    _show_what_is_left(course, name, publication)


def _show_what_is_left(course: Course, name: str, publication: "Publication") -> None:
    show_publication(publication)
    waiting = {summary.holder for summary in publication.summaries if summary.is_waiting}
    if waiting:
        say(f"{len(waiting)} still to be marked, with: mlr mark {name}{course_option(course)}")
    else:
        say(f"Everything in {name} is marked.")
        show_holds("Not final yet:", publication)
