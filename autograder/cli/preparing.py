"""The commands that prepare a course and its materials: `init`, `new`, `release` and `slides`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import course_launcher, open_and_upgrade
from autograder.cli.options import CourseFolder, DueTime, IdColumn
from autograder.cli.output import course_option, progress_bar, say, say_list, short_path, show_publication
from autograder.common.errors import CourseError
from autograder.sandbox.launcher import CannotConfine
from autograder.storage.course import Course, open_course
from autograder.tasks.record import course_limits

if TYPE_CHECKING:
    from autograder.tasks.release import Release


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    old: Annotated[Path | None, typer.Option("--from", metavar="OLD", help="A course whose sources to copy.")] = None,
) -> None:
    """Make a standard nbgrader course, with the problem sets ready to hand out."""
    from autograder.tasks.create import continue_course, create_course

    if old:
        course, warnings = continue_course(folder, open_course(old))
        say_list("These need your attention:", warnings)
    else:
        course = create_course(folder)
    names = course.problem_sets()
    say(f"Made a course in {folder} with {', '.join(names)}.")
    if names:
        say(f"Next: mlr release {names[0]}{course_option(course)}")
        say('To set a due date, add one such as --due "2027-02-01 23:59 America/New_York".')


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the problem set, such as hw1.")],
    folder: CourseFolder = Path(),
) -> None:
    """Start a problem set of your own, with an example of each kind of question."""
    from autograder.tasks.new import new_problem_set

    course = open_and_upgrade(folder)
    notebook, exercises = new_problem_set(course, name)
    say(f"Questions and solutions:    {short_path(notebook)}")
    say(f"Right answers and mistakes: {short_path(exercises)}")
    say(f"Edit these two files. Then: mlr release {name}{course_option(course)}")


def release(
    name: Annotated[str, typer.Argument(metavar="psN", help="A problem set, or lectures, or one such as lecture7.")],
    due: DueTime = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="The class list, for personal data.")] = None,
    id_column: IdColumn = None,
    replaces_tables: Annotated[bool, typer.Option("--replace-tables", help="Give everyone new personal data.")] = False,
    folder: CourseFolder = Path(),
) -> None:
    """Check that your solutions earn full marks and a blank none, and pack the student version to hand out."""
    course = open_and_upgrade(folder)
    means_lectures = re.fullmatch(r"lecture(s|\d{1,3})", name) and name not in course.problem_sets()
    if means_lectures:
        from autograder.tasks.release import release_lectures

        if due or roster:
            raise CourseError("Lectures are not graded, so they take no --due or --roster. Leave those out.")
        say_list("Packed:", release_lectures(course, name))
        say(f"Hand out {short_path(course.handout(name))}.")
        return

    def release_problem_set(*, confined: bool) -> "Release":
        with course_launcher(course, course_limits(course), confined=confined) as launcher:
            from autograder.tasks.release import release  # while the launcher's server loads

            return release(
                course, name, due, launcher, roster=roster, id_column=id_column, replaces_tables=replaces_tables
            )

    try:
        released = release_problem_set(confined=True)
    except CannotConfine:  # the code is the instructor's own, and grading will run the controls again
        released = release_problem_set(confined=False)
    _show_release(course, name, released, due)


def slides(
    lecture: Annotated[str | None, typer.Argument(help="A number, or your own notebook. By default, all.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the decks go.")] = Path("slides"),
    edit: Annotated[bool, typer.Option("--edit", help="Put the deck's Markdown beside your own notebook.")] = False,
) -> None:
    """Make a lecture's deck of slides, with its proofs a step at a time, its figures and speaker's notes."""
    from autograder.tasks.slides import copy_outline, write_slides

    if edit:
        say(f"Edit {copy_outline(lecture)}, and then run this command again without --edit.")
        return
    with progress_bar("Running the lectures") as on_progress:
        written = write_slides(lecture, out, on_progress)
    for sentence in written.left_out:
        say(sentence)
    say_list("Open in a browser, and keep the folder lib beside it:", [str(path) for path in written.decks])


def _show_release(course: Course, name: str, released: "Release", due: str | None) -> None:
    edition = released.edition
    scoring = f"Your solutions earn all {edition.auto_max:g} automatic points."
    say(f"{name} is worth {edition.max_score:g}. {scoring if edition.auto_max else 'A person marks all of it.'}")
    if tables := released.tables:
        say(f"Students' own tables: {tables.new} drawn now, {tables.kept} unchanged.")
        for notice in tables.notices:
            say(notice)
    say_list("Packed:", released.packed)
    say_list("Not packed:", [f"{path}: {reason}" for path, reason in released.withheld.items()])
    due_sentence = f" It is due {due}." if due else ""
    say(f"Hand out {short_path(course.handout(name))}.{due_sentence}")
    show_publication(released.publication)
    if any(summary.is_stale for summary in released.publication.summaries):
        say(f"No grade is final until you run `mlr grade {name}{course_option(course)}`. Your marks are kept.")
