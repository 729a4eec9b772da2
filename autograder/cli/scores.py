"""The command that records marks from an exam or a quiz: `scores`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import open_and_upgrade
from autograder.cli.options import CourseFolder
from autograder.cli.output import course_option, say, say_list, show_publication
from autograder.common.errors import CourseError

if TYPE_CHECKING:
    from autograder.tasks.scores import ScoresTaken

_MOST_LISTED = 15


def scores(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the exam, such as midterm.")],
    sheet: Annotated[Path | None, typer.Argument(help="A CSV file with a column of ids and one of scores.")] = None,
    out_of: Annotated[float | None, typer.Option(metavar="N", help="The maximum. With no sheet, change it.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet's column of ids.")] = None,
    score_column: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet's column of scores.")] = None,
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="A class list, to add new students.")] = None,
    extra_credit: Annotated[bool, typer.Option("--extra-credit", help="Accept scores above the maximum.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Let an earlier sheet undo later changes.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take back all of this exam's scores.")] = False,
    folder: CourseFolder = Path(),
) -> None:
    """Record the marks of an exam or a quiz, so that they count in the totals and can be exported."""
    from autograder.tasks.exam_decisions import change_maximum, remove_exam
    from autograder.tasks.scores import take_in_scores

    has_option_for_sheet = id_column or score_column or roster or replace
    if remove and (sheet or out_of is not None or has_option_for_sheet):
        raise CourseError("--remove takes back the whole exam, so give it alone. For one student, use `mlr retract`.")
    course = open_and_upgrade(folder)
    if remove:
        count = remove_exam(course, name)
        say(f"{name} no longer counts. Scores taken back: {count}. To bring them back, give the sheets again.")
    elif sheet:
        taken = take_in_scores(
            course,
            name,
            sheet,
            out_of=out_of,
            id_heading=id_column,
            score_heading=score_column,
            roster=roster,
            allow_extra_credit=extra_credit,
            replace_later=replace,
        )
        _show_scores(name, taken)
        say(f"Next, add up the grades: mlr totals{course_option(course)}")
    elif out_of is not None and not has_option_for_sheet:
        publication = change_maximum(course, name, out_of, allow_extra_credit=extra_credit)
        say(f"{name} is out of {out_of:g}. Every score keeps its points.")
        show_publication(publication)
    else:
        raise CourseError("Give the sheet of scores too, as in `mlr scores midterm marks.csv --out-of 50`.")


def _show_scores(name: str, taken: "ScoresTaken") -> None:
    say(
        f"{name}: {taken.recorded} recorded, {taken.unchanged} unchanged, {taken.empty} empty. "
        f"The scores are from the column {taken.column!r}, out of {taken.out_of:g}."
    )
    without_score = list(taken.without_score[:_MOST_LISTED])
    if len(taken.without_score) > _MOST_LISTED:
        without_score.append(f"and {len(taken.without_score) - _MOST_LISTED} more")
    say_list("No score yet:", without_score)
    say_list("These scores do not count until you undo the excuse or the withdrawal:", taken.not_counted)
    say_list("You gave this sheet before, so these later changes stay. To undo them, add --replace:", taken.kept)
    show_publication(taken.publication)
