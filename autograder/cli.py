"""The `mlr` command: arguments in, progress and a summary out. Each command imports only what it needs."""

import atexit
import gc
import os
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder import console
from autograder.common.errors import CourseError
from autograder.common.limits import Limits
from autograder.console import say, say_list, short
from autograder.records.facts import LatePolicy
from autograder.sandbox.launcher import CannotConfine, Launcher
from autograder.storage.course import Course, open_course
from autograder.tasks.record import course_limits, needs_upgrade

if TYPE_CHECKING:
    from autograder.tasks.release import Release

app = typer.Typer(
    help="A course on multiple linear regression, and its autograder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
ProblemSet = Annotated[str, typer.Argument(metavar="psN", help="The problem set, such as ps1.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let students' code reach files and the network.")]
Student = Annotated[str, typer.Argument(help="An id or a name.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take this decision back.")]
AllSets = Annotated[bool, typer.Option("--all-sets", help="For every problem set, past and to come.")]
SetAndStudent = Annotated[
    list[str],
    typer.Argument(metavar="psN STUDENT", help="The problem set, and an id or a name. --all-sets needs no set."),
]
Groups = Annotated[Path | None, typer.Option(metavar="FILE", help="Canvas's CSV of who is in which group.")]
NoGroups = Annotated[bool, typer.Option("--no-groups", help="It is not group work, though it looks so.")]
Weights = Annotated[list[str] | None, typer.Option(metavar="ps1=10,ps2=15", help="For totals. By default, the points.")]
DropLowest = Annotated[int, typer.Option(min=0, metavar="N", help="How many sets each student drops from the total.")]
MissingAsZero = Annotated[bool, typer.Option("--missing-as-zero", help="In totals, count what never came as 0.")]
_WHEN = 'Such as "2027-02-01 23:59 America/New_York".'


class Destination(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    GRADESCOPE = "gradescope"


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        say(f"mlr {version('mlr-course')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def study(
    given: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="By default, mlr-study.")] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    solutions: Annotated[bool, typer.Option("--solutions", help="Add the worked problem sets.")] = False,
) -> None:
    """Lay out the lectures and problem sets, and open JupyterLab. Your edits are never overwritten."""
    from autograder.tasks.study import lay_out, open_study, study_folder

    folder = study_folder(given)
    console.show_changes(folder, lay_out(folder, solutions=solutions))
    if launch:
        say("Opening JupyterLab. If no browser opens, use the link below. To stop, press Ctrl+C here twice.")
        raise typer.Exit(open_study(folder))


@app.command()
def check(
    given: Annotated[Path | None, typer.Argument(metavar="[NOTEBOOK]", help="By default, your study folder.")] = None,
    rubrics: Annotated[bool, typer.Option("--rubrics", help="Show how to mark your own written answers.")] = False,
    counter: Annotated[bool, typer.Option("--counter", hidden=True, help="For `progress()` in a notebook.")] = False,
) -> None:
    """Run your notebook from the top, as the grader would. Given your study folder, show your progress."""
    from autograder.tasks.study import study_folder

    path = study_folder(given)
    if not (given or path.exists()):
        raise CourseError("There is no study folder here. Name yours or a notebook, or make one with `mlr study`.")
    if path.is_dir() and rubrics:
        raise CourseError("Give --rubrics with the notebook of one problem set.")
    launcher = Launcher(Limits(), confined=False)  # the code is the user's own
    if path.is_dir():
        from autograder.tasks.progress import check_course
        from autograder.tasks.steps import next_step

        display = console.progress_counter if counter else console.progress_bar
        with display("Running your notebooks") as on_progress:
            steps = check_course(path, launcher, on_progress)
        console.show_progress(path, steps, next_step(steps))
        has_passed = all(step.passed == step.total for step in steps if step.is_problem_set)
    else:
        with launcher as started:
            from autograder.tasks.check import check_notebook  # while the launcher's server loads

            checked = check_notebook(path, started)
        if rubrics:
            console.show_rubrics(checked)
        else:
            console.show_checked(path, checked)
        has_passed = checked.is_complete
    raise typer.Exit(0 if has_passed else 1)


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new folder.")] = Path("mlr-demo")) -> None:
    """Make a course and a generated sample class, grade it, and say what to open."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for the sample class's code
    # The code is our own. The launcher starts first, so that its server loads while the course is made.
    with Launcher(Limits(), confined=False) as launcher:
        from autograder.tasks.create import create_course
        from autograder.tasks.demo import PROBLEM_SET, write_class
        from autograder.tasks.grade import grade

        course = create_course(folder)
        submissions = write_class(course)
        say(f"Made a course in {folder}, with generated submissions in {short(submissions)}.")
        with console.progress_bar("Grading") as on_progress:
            run = grade(course, PROBLEM_SET, submissions, launcher, on_progress=on_progress)
    console.summarise(course, PROBLEM_SET, run)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    old: Annotated[Path | None, typer.Option("--from", metavar="OLD", help="A course whose sources to copy.")] = None,
) -> None:
    """Make a standard nbgrader course, with the problem sets ready to hand out."""
    from autograder.tasks.create import continue_course, create_course

    course, notes = continue_course(folder, open_course(old)) if old else (create_course(folder), [])
    say_list("See to these:", notes)
    say(f"Made a course in {folder} with {', '.join(course.problem_sets())}.")
    if names := course.problem_sets():
        say(f"Next: mlr release {names[0]}{console.course_option(course)}")
        say('To set a due date, add one such as --due "2027-02-01 23:59 America/New_York".')


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the problem set, such as hw1.")],
    folder: CourseOption = Path(),
) -> None:
    """Start a problem set of your own, with an example of each kind of question."""
    from autograder.tasks.new import new_problem_set

    course = _open(folder)
    notebook, exercises = new_problem_set(course, name)
    say(f"Questions and solutions:    {short(notebook)}")
    say(f"Right answers and mistakes: {short(exercises)}")
    say(f"Edit these two files. Then: mlr release {name}{console.course_option(course)}")


@app.command()
def release(
    name: Annotated[str, typer.Argument(metavar="psN", help="A problem set, or lectures, or one such as lecture7.")],
    due: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    folder: CourseOption = Path(),
) -> None:
    """Check that your solutions earn full marks and a blank none, and pack the student version to hand out."""
    course = _open(folder)
    if re.fullmatch(r"lecture(s|\d{1,3})", name) and name not in course.problem_sets():
        from autograder.tasks.release import release_lectures

        say_list("Packed:", release_lectures(course, name))
        say(f"Hand out {short(course.handout(name))}.")
        return
    try:
        done = _release(course, name, due, confined=True)
    except CannotConfine:  # the code is the instructor's own, and grading will run the controls again
        done = _release(course, name, due, confined=False)
    console.show_release(course, name, done, due)


@app.command()
def grade(
    name: ProblemSet,
    submissions: Annotated[Path | None, typer.Argument(help="A zip or folder. By default, submitted/.")] = None,
    folder: CourseOption = Path(),
    roster: Annotated[Path | None, typer.Option(metavar="FILE", help="A class list, or Moodle's worksheet.")] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The roster's column of ids.")] = None,
    groups: Groups = None,
    no_groups: NoGroups = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions at once. By default, cores + 1.")] = None,
    timeout: Annotated[float | None, typer.Option(min=1, help="CPU seconds for a cell or check. At first, 30.")] = None,
    memory: Annotated[int | None, typer.Option(min=100, help="Megabytes for a submission. At first, 2048.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade submissions, record them in the gradebook, and write grades.csv, feedback and a class report."""
    _refuse_both(groups, no_groups)
    course = _open(folder)
    private = [course.root, *([submissions.resolve()] if submissions else [])]
    limits = course_limits(course).changed(timeout, memory)
    launcher = Launcher(limits, confined=not unconfined, private=private)
    people = {"roster": roster, "id_column": id_column, "groups": groups, "is_individual": no_groups}
    _grade(course, name, submissions, launcher, **people, jobs=jobs, remember_limits=bool(timeout or memory))


@app.command()
def mark(
    name: Annotated[str | None, typer.Argument(metavar="[psN]", help="By default, the latest that needs it.")] = None,
    formgrader: Annotated[bool, typer.Option("--formgrader", help="Open nbgrader's Formgrader instead.")] = False,
    folder: CourseOption = Path(),
) -> None:
    """Open the marking desk, to mark written answers and settle doubts, one question at a time."""
    from autograder.tasks.mark import open_desk, run_formgrader
    from autograder.tasks.serving import serve
    from autograder.tasks.term import republish

    course = _open(folder)
    if formgrader:
        say("Opening Formgrader. Marks reach the results as you go. To stop it, press Ctrl+C here twice.")
        raise typer.Exit(run_formgrader(course))
    desk = open_desk(course, name)
    say(f"Opening the desk for {desk.name}. Each mark is saved as you make it. To stop, press Ctrl+C here.")
    serve(desk, lambda address: say(f"If no browser opens, go to {address}"))
    console.show_marking(course, desk.name, republish(course, desk.name))


@app.command()
def share(
    name: ProblemSet,
    assistants: Annotated[list[str], typer.Argument(help="A name for each assistant.")],
    question: Annotated[list[str] | None, typer.Option(metavar="N", help="Only this one. May be repeated.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Include answers that are in a packet already.")] = False,
    folder: CourseOption = Path(),
) -> None:
    """Write a packet for each assistant: one page with their share of the marking, which works offline."""
    from autograder.tasks.sharing import share

    course = _open(folder)
    packets, publication = share(course, name, assistants, question or [], again=again)
    console.show_publication(publication)
    lines = [f"{short(packet.path)}: {packet.answers} answers" for packet in packets]
    say_list("Send each assistant their packet:", lines)
    say("They hold students' work and the model answers.")
    say(f"When the files of marks come back: mlr merge {name} FILES{console.course_option(course)}")


@app.command()
def merge(
    name: ProblemSet,
    files: Annotated[list[Path], typer.Argument(help="The files of marks that the packets saved.")],
    folder: CourseOption = Path(),
) -> None:
    """Take in assistants' marks. One that disagrees with another, or whose answer has changed, goes to you."""
    from autograder.tasks.sharing import take_in

    counts, publication = take_in(course := _open(folder), name, files)
    for path, own in counts.items():
        say(f"{path.name}: {', '.join(f'{count} {what}' for what, count in own.items()) or 'no marks'}.")
    console.show_marking(course, name, publication)


@app.command()
def pair(
    name: ProblemSet,
    students: Annotated[list[str] | None, typer.Argument(help="Ids or names. The first notebook counts.")] = None,
    named: Annotated[bool, typer.Option("--named", help="Accept the partners that notebooks name.")] = False,
    undo: Undo = False,
    folder: CourseOption = Path(),
) -> None:
    """Let one notebook count for two students or more."""
    from autograder.tasks import pairing

    course = _open(folder)
    if named and (students or undo):
        raise CourseError("Give --named alone, or else the students.")
    decide = pairing.unpair if undo else pairing.pair
    done = pairing.pair_as_named(course, name) if named else decide(course, name, students or [])
    for line in done.lines:
        say(line)
    console.show_publication(done.publication)


@app.command()
def link(
    ids: Annotated[list[str] | None, typer.Argument(help="Two ids. Write one of Moodle's as ps1:17.")] = None,
    by_name: Annotated[bool, typer.Option("--by-name", help="Link Moodle's participants who have one name.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Say that they are two people.")] = False,
    folder: CourseOption = Path(),
) -> None:
    """Say that two ids are one person's, where no roster or grade sheet shows it."""
    from autograder.tasks import linking

    if by_name and not (ids or undo):
        done = linking.link_by_name(_open(folder))
    elif ids and len(ids) == 2 and not by_name:
        done = linking.link(_open(folder), ids[0], ids[1], undo=undo)
    else:
        raise CourseError("Give two ids, or else --by-name alone.")
    for line in done.lines:
        say(line)
    console.show_publication(done.publication, with_sets=True)


@app.command()
def totals(
    weights: Weights = None,
    drop_lowest: DropLowest = 0,
    missing_as_zero: MissingAsZero = False,
    behind_below: Annotated[float, typer.Option(min=0, max=100, help="Name those under this percentage.")] = 60,
    folder: CourseOption = Path(),
) -> None:
    """Write results/totals.csv, with each student's scores and total, and name those who are falling behind."""
    from autograder.records.totals import Rules
    from autograder.tasks.totals import read_weights, write_totals

    rules = Rules(read_weights(weights or []), drop_lowest, missing_as_zero, behind_below)
    console.show_totals(write_totals(_open(folder), rules))


@app.command()
def late(
    name: ProblemSet,
    per_day: Annotated[float, typer.Option(min=0, max=100, help="Per cent of the points lost a day, or part of one.")],
    at_most: Annotated[float, typer.Option(min=0, max=100, help="The largest penalty, in per cent.")] = 100,
    grace: Annotated[float, typer.Option(min=0, help="Minutes after the due time that are not late.")] = 0,
    folder: CourseOption = Path(),
) -> None:
    """Set the late policy. Without one, lateness is noted and costs nothing."""
    from autograder.tasks.decisions import set_late_policy

    publication = set_late_policy(_open(folder), name, LatePolicy(per_day, at_most, grace))
    say(f"Late work on {name} loses {per_day:g}% of the points a day, up to {at_most:g}%.")
    console.show_lateness(publication)
    console.show_publication(publication)


@app.command()
def extend(
    arguments: SetAndStudent,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help=_WHEN)] = None,
    days: Annotated[float | None, typer.Option(min=0, max=366, help="Days to add. 0 ends an extension.")] = None,
    all_sets: AllSets = False,
    folder: CourseOption = Path(),
) -> None:
    """Give one student more time or, with neither --until nor --days, waive their lateness."""
    from autograder.tasks.decisions import accommodate, extend

    name, student = _set_and_student(arguments, all_sets=all_sets)
    if until and days is not None:
        raise CourseError("Give --until or --days, not both.")
    if name and not all_sets:
        console.show_extension(name, extend(_open(folder), name, student, until, days))
    elif days is None:
        raise CourseError("--all-sets needs --days, since each set has its own due date.")
    else:
        console.show_accommodation(days, accommodate(_open(folder), name, student, days))


@app.command()
def time(
    name: ProblemSet,
    student: Student,
    when: Annotated[str, typer.Argument(help='Such as "2027-02-02 09:30", in the due date\'s zone.')],
    folder: CourseOption = Path(),
) -> None:
    """Say when a student's work was handed in, where the download does not, or is wrong."""
    from autograder.tasks.decisions import set_time

    decided = set_time(_open(folder), name, student, when)
    console.show_decision(f"The work of {decided.who.label} was handed in at {when}.", decided)


@app.command()
def history(name: ProblemSet, student: Student, folder: CourseOption = Path()) -> None:
    """Show one student's attempts, marks and decisions, and how they give the grade."""
    from autograder.tasks.decisions import tell_history

    lines, publication = tell_history(_open(folder), name, student)
    for line in lines:
        say(line)
    console.show_publication(publication)


@app.command()
def choose(
    name: ProblemSet,
    student: Student,
    attempt: Annotated[int | None, typer.Argument(help="Its number in `mlr history`.")] = None,
    undo: Undo = False,
    folder: CourseOption = Path(),
) -> None:
    """Say which of a student's attempts counts. Otherwise the latest that can be read does."""
    from autograder.tasks.decisions import choose

    if undo == (attempt is not None):
        raise CourseError("Give the attempt's number, as `mlr history` lists it, or else --undo.")
    decided = choose(_open(folder), name, student, attempt)
    which = "The latest attempt that can be read" if undo else f"Attempt {attempt}"
    console.show_decision(f"{which} counts for {decided.who.label}.", decided)


@app.command()
def retract(
    name: ProblemSet,
    student: Student,
    attempt: Annotated[int | None, typer.Argument(help="Its number in `mlr history`, if they have several.")] = None,
    undo: Undo = False,
    folder: CourseOption = Path(),
) -> None:
    """Take back an attempt that was graded under the wrong student's id."""
    from autograder.tasks.decisions import retract

    decided, retracted = retract(_open(folder), name, student, attempt, undo=undo)
    state = "is again" if undo else "is no longer"
    console.show_decision(f"{retracted.received.path} {state} an attempt of {decided.who.label}.", decided)


@app.command()
def excuse(name: ProblemSet, student: Student, undo: Undo = False, folder: CourseOption = Path()) -> None:
    """Excuse a student from a problem set. They stay in the results, with no score."""
    from autograder.tasks.decisions import excuse

    decided = excuse(_open(folder), name, student, undo=undo)
    console.show_decision(f"{decided.who.label} is {'no longer ' if undo else ''}excused from {name}.", decided)


@app.command()
def withdraw(
    arguments: SetAndStudent, all_sets: AllSets = False, undo: Undo = False, folder: CourseOption = Path()
) -> None:
    """Take a student out of the results. Their work and marks stay in the record."""
    from autograder.tasks.decisions import withdraw, withdraw_everywhere

    name, student = _set_and_student(arguments, all_sets=all_sets)
    if name and not all_sets:
        decided, where = withdraw(_open(folder), name, student, undo=undo), name
    else:
        decided, where = withdraw_everywhere(_open(folder), name, student, undo=undo), "every problem set"
    console.show_decision(f"{decided.who.label} is {'back in' if undo else 'out of'} the results of {where}.", decided)


@app.command()
def export(
    name: Annotated[str, typer.Argument(metavar="psN", help="A problem set, or totals.")],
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
    folder: CourseOption = Path(),
) -> None:
    """Write a sheet of grades for Canvas or Moodle and pack the feedback, or build a Gradescope autograder."""
    from autograder.records.totals import Rules
    from autograder.tasks.export import export
    from autograder.tasks.totals import export_totals, read_weights

    _refuse_both(groups, no_groups)
    course = _open(folder)
    is_totals = name == "totals" and name not in course.problem_sets()
    if (weights or drop_lowest or missing_as_zero) and not is_totals:
        raise CourseError("--weights, --drop-lowest and --missing-as-zero are for `mlr export totals`.")
    if is_totals and (to is Destination.GRADESCOPE or groups or no_groups):
        raise CourseError("Totals go to Canvas or Moodle. Give --groups or --no-groups with each set, to `mlr grade`.")
    if to is Destination.GRADESCOPE:
        from autograder.tasks import gradescope

        path = gradescope.build(course, name, out, confined=not unconfined)
        say(f"Upload {short(path)} as the autograder. It holds the solutions, so keep it from students.")
    elif sheet is None:
        raise CourseError(f"Download the assignment's grade sheet from {to.title()}, and give it with --sheet.")
    elif is_totals:
        rules = Rules(read_weights(weights or []), drop_lowest, missing_as_zero)
        console.show_export(name, export_totals(course, rules, to, sheet, out, column))
    else:
        done = export(course, name, to, sheet, out, column, groups, is_individual=no_groups, replace_higher=replace)
        console.show_export(name, done)


@app.command()
def recover(unconfined: Unconfined = False, folder: CourseOption = Path()) -> None:
    """Go on from a record that is missing, older than the results, or in two conflicting copies."""
    from autograder.tasks.grade import grade
    from autograder.tasks.recovery import recover
    from autograder.tasks.term import open_sets

    course = open_course(folder)
    recovery = recover(course)
    console.show_recovery(recovery)
    if recovery is None:
        return
    with Launcher(course_limits(course), confined=not unconfined, private=[course.root]) as launcher:
        for name in sorted(open_sets(course)):
            with console.progress_bar(f"Grading {name}") as on_progress:
                run = grade(course, name, None, launcher, on_progress=on_progress)
            console.show_statuses(name, run)
            console.show_publication(run.publication)


@app.command()
def slides(
    lecture: Annotated[str | None, typer.Argument(help="A number, or your own notebook. By default, all.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the decks go.")] = Path("slides"),
) -> None:
    """Make a deck from a lecture: its question, results, proofs a step at a time, figures and recap."""
    from autograder.tasks.slides import write_slides

    say_list("Open in a browser, and keep the folder lib beside it:", list(map(str, write_slides(lecture, out))))


def _open(folder: Path) -> Course:
    """A course from an earlier release is upgraded first, so that whatever that changes is listed by itself."""
    course = open_course(folder)
    if needs_upgrade(course):
        from autograder.tasks.term import republish_all

        publication = republish_all(course)
        say("The course has been upgraded to this release's format.")
        console.show_publication(publication, with_sets=True)
    return course


def _release(course: Course, name: str, due: str | None, *, confined: bool) -> "Release":
    with Launcher(course_limits(course), confined=confined, private=[course.root]) as launcher:
        from autograder.tasks.release import release  # while the launcher's server loads

        return release(course, name, due, launcher)


def _set_and_student(arguments: list[str], *, all_sets: bool) -> tuple[str | None, str]:
    if len(arguments) == 2:
        return arguments[0], arguments[1]
    if len(arguments) == 1 and all_sets:
        return None, arguments[0]
    raise CourseError(
        'Give the problem set and the student, as in ps1 "Sample One". With --all-sets, the student will do.'
    )


def _refuse_both(groups: Path | None, no_groups: bool) -> None:
    if groups and no_groups:
        raise CourseError("Give --groups or --no-groups, not both.")


def _grade(course: Course, name: str, submissions: Path | None, launcher: Launcher, **options: Any) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for students' code
    with launcher as started, console.progress_bar("Grading") as on_progress:
        from autograder.tasks.grade import grade  # while the launcher's server loads

        run = grade(course, name, submissions, started, on_progress=on_progress, **options)
    console.summarise(course, name, run)
    summaries = run.publication.summaries
    unreadable = [summary for summary in summaries if summary.status == "unreadable"]
    if unreadable and not any(summary.scores or summary.score is not None for summary in summaries):
        raise CourseError(f"No submission could be read. {unreadable[0].concerns[0]}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):  # a pipe on Windows has an encoding without ✓ or β
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(50_000)  # most of what a command makes is libraries, which are never garbage
    atexit.register(gc.freeze)
    try:
        app()
    except CourseError as error:
        first, *rest = error.lines
        for line in (f"Error: {first}", *rest):
            say(line, err=True)
        sys.exit(1)
    except OSError as error:
        # Windows denies access to a file that another program has open.
        step = "Close it if a program such as Excel has it open, or check its permissions,"
        step = step if isinstance(error, PermissionError) else "Put that right"
        say(
            f"Error: cannot use {error.filename or 'a file'}: {error.strerror or error}. {step} and try again.",
            err=True,
        )
        sys.exit(1)
