"""The commands that add grades up and send them to an LMS: `totals` and `export`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import open_and_upgrade
from autograder.cli.options import CourseFolder, Groups, NoGroups, Unconfined, refuse_both_group_options
from autograder.cli.output import say, say_list, short_path, show_publication
from autograder.common.errors import CourseError

if TYPE_CHECKING:
    from autograder.tasks.export import Export
    from autograder.tasks.totals import TermTotals

Weights = Annotated[list[str] | None, typer.Option(metavar="ps1=10,ps2=15", help="For totals. By default, the points.")]
DropLowest = Annotated[int, typer.Option(min=0, metavar="N", help="How many sets each student drops from the total.")]
MissingAsZero = Annotated[bool, typer.Option("--missing-as-zero", help="In totals, count missing work as 0.")]


class Destination(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    GRADESCOPE = "gradescope"


def totals(
    weights: Weights = None,
    drop_lowest: DropLowest = 0,
    missing_as_zero: MissingAsZero = False,
    behind_below: Annotated[float, typer.Option(min=0, max=100, help="Name those under this percentage.")] = 60,
    folder: CourseFolder = Path(),
) -> None:
    """Write results/totals.csv, with each student's scores and total, and name those who are falling behind."""
    from autograder.records.totals import Rules
    from autograder.tasks.totals import read_weights, write_totals

    rules = Rules(
        weights=read_weights(weights or []),
        drop=drop_lowest,
        is_missing_zero=missing_as_zero,
        behind_below=behind_below,
    )
    _show_totals(write_totals(open_and_upgrade(folder), rules))


def export(
    name: Annotated[str, typer.Argument(metavar="psN", help="A problem set, an exam, or totals.")],
    to: Annotated[Destination, typer.Option(case_sensitive=False, help="Where the results go.")],
    sheet: Annotated[Path | None, typer.Option(metavar="FILE", help="The grade sheet that you downloaded.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="PATH", help="By default, in results/.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet's column to fill.")] = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace higher grades that were entered there.")] = False,
    weights: Weights = None,
    drop_lowest: DropLowest = 0,
    missing_as_zero: MissingAsZero = False,
    unconfined: Unconfined = False,
    folder: CourseFolder = Path(),
) -> None:
    """Write a sheet of grades for Canvas or Moodle and pack the feedback, or build a Gradescope autograder."""
    from autograder.tasks.exam_results import exams_of

    refuse_both_group_options(groups, no_groups)
    course = open_and_upgrade(folder)
    is_totals = name == "totals" and name not in course.problem_sets()
    has_totals_option = weights or drop_lowest or missing_as_zero
    if has_totals_option and not is_totals:
        raise CourseError("--weights, --drop-lowest and --missing-as-zero are for `mlr export totals`.")
    if is_totals and (to is Destination.GRADESCOPE or groups or no_groups):
        raise CourseError("Totals go to Canvas or Moodle. Give --groups or --no-groups with each set, to `mlr grade`.")
    is_exam = name in exams_of(course)
    if is_exam and (to is Destination.GRADESCOPE or groups or no_groups):
        raise CourseError(f"{name} is an exam, so it has no groups, and its scores go to Canvas or Moodle.")

    if to is Destination.GRADESCOPE:
        from autograder.tasks import gradescope

        path = gradescope.build(course, name, out, confined=not unconfined)
        say(f"Upload {short_path(path)} as the autograder. It holds the solutions, so keep it from students.")
        return
    if sheet is None:
        raise CourseError(f"Download the assignment's grade sheet from {to.title()}, and give it with --sheet.")

    if is_totals:
        from autograder.records.totals import Rules
        from autograder.tasks.export_totals import export_totals
        from autograder.tasks.totals import read_weights

        rules = Rules(weights=read_weights(weights or []), drop=drop_lowest, is_missing_zero=missing_as_zero)
        exported = export_totals(course, rules, system=to, template=sheet, out=out, column=column)
    elif is_exam:
        from autograder.tasks.export_exam import export_exam

        exported = export_exam(course, name, system=to, template=sheet, out=out, column=column, replace_higher=replace)
    else:
        from autograder.tasks.export import export_problem_set

        exported = export_problem_set(
            course,
            name,
            system=to,
            template=sheet,
            out=out,
            column=column,
            groups=groups,
            is_individual=no_groups,
            replace_higher=replace,
        )
    _show_export(name, exported)


def _show_totals(term_totals: "TermTotals") -> None:
    unfinished = []
    missed = []
    behind = []
    for student in term_totals.students:
        label = student.person.label
        if student.total is None:
            unfinished.append(f"{label}: {' '.join(student.notes)}")
        if student.missed:
            missed.append(f"{label}: {', '.join(student.missed)}")
        if student.warning:
            behind.append(f"{label}: {student.warning}")

    show_publication(term_totals.publication, with_sets=True)
    class_size = len(term_totals.students)
    say(f"{class_size - len(unfinished)} of {class_size} students have a total over {', '.join(term_totals.sets)}.")
    say_list("No total yet:", unfinished, term_totals.path)
    say_list("Missed work:", missed, term_totals.path)
    say_list("Falling behind:", behind, term_totals.path)
    say(f"Totals: {short_path(term_totals.path)}")


def _show_export(name: str, exported: "Export") -> None:
    is_totals = exported.feedback is None
    show_publication(exported.publication, with_sets=is_totals)
    if exported.sheet:
        grades = "grade" if exported.filled.count == 1 else "grades"
        say(f"Filled in {exported.filled.count} {grades} under {exported.column!r}, out of {exported.out_of}.")
        say_list("Left out of the sheet, so their grades stay as they are:", exported.filled.left_out)
        say(f"Grades:   {short_path(exported.sheet)}")
    else:
        say("No grades were filled in, as the download is anonymous and the sheet is not.")
        say(
            f"Once Canvas shows names, download the work again and run `mlr grade {name}` on it. Your marks carry over."
        )
    say_list("Feedback that you must give yourself:", exported.unsent)
    if exported.feedback:
        say(f"Feedback: {short_path(exported.feedback)}")
