"""The commands that record a decision about lateness, attempts, excuses or withdrawals, and `history` to show them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.opening import open_and_upgrade
from autograder.cli.options import CourseFolder, DueTime, ProblemSet, Undo
from autograder.cli.output import notes_by_student, say, say_list, show_holds, show_publication
from autograder.common.errors import CourseError
from autograder.records.facts import LatePolicy

if TYPE_CHECKING:
    from autograder.tasks.decisions import Decision

Student = Annotated[str, typer.Argument(help="An id or a name.")]
SetOrExam = Annotated[str, typer.Argument(metavar="psN", help="The problem set, such as ps1, or an exam.")]
AllSets = Annotated[bool, typer.Option("--all-sets", help="For every problem set, past and to come.")]
SetAndStudent = Annotated[
    list[str],
    typer.Argument(metavar="psN STUDENT", help="The problem set, and an id or a name. --all-sets needs no set."),
]


def late(
    name: ProblemSet,
    per_day: Annotated[float, typer.Option(min=0, max=100, help="Per cent of the points lost a day, or part of one.")],
    at_most: Annotated[float, typer.Option(min=0, max=100, help="The largest penalty, in per cent.")] = 100,
    grace: Annotated[float, typer.Option(min=0, help="Minutes after the due time that are not late.")] = 0,
    folder: CourseFolder = Path(),
) -> None:
    """Set the late policy. Without one, lateness is noted and costs nothing."""
    from autograder.tasks.decisions import set_late_policy

    policy = LatePolicy(per_day=per_day, at_most=at_most, grace_minutes=grace)
    publication = set_late_policy(open_and_upgrade(folder), name, policy)
    say(f"Late work on {name} loses {per_day:g}% of the points a day, up to {at_most:g}%.")
    say_list("Late:", notes_by_student(publication.summaries, lambda summary: [summary.lateness]))
    show_holds("Needs a look:", publication)
    show_publication(publication)


def extend(
    arguments: SetAndStudent,
    until: DueTime = None,
    days: Annotated[float | None, typer.Option(min=0, max=366, help="Days to add. 0 ends an extension.")] = None,
    all_sets: AllSets = False,
    folder: CourseFolder = Path(),
) -> None:
    """Give one student more time or, with neither --until nor --days, waive their lateness."""
    from autograder.tasks.decisions import accommodate, extend

    name, student = _set_and_student(arguments, all_sets=all_sets)
    if until and days is not None:
        raise CourseError("Give --until or --days, not both.")
    if name and not all_sets:
        decision = extend(open_and_upgrade(folder), name, student, until=until, days=days)
        _show_decision(_extension_sentence(name, decision), decision)
    elif days is None:
        raise CourseError("--all-sets needs --days, since each set has its own due date.")
    else:
        decision = accommodate(open_and_upgrade(folder), name, student, days)
        _show_decision(_accommodation_sentence(days, decision), decision)


def time(
    name: ProblemSet,
    student: Student,
    when: Annotated[str, typer.Argument(help='Such as "2027-02-02 09:30", in the due date\'s zone.')],
    folder: CourseFolder = Path(),
) -> None:
    """Say when a student's work was handed in, where the download does not, or is wrong."""
    from autograder.tasks.decisions import set_time

    decision = set_time(open_and_upgrade(folder), name, student, when)
    _show_decision(f"The work of {decision.person.label} was handed in at {when}.", decision)


def history(name: SetOrExam, student: Student, folder: CourseFolder = Path()) -> None:
    """Show one student's attempts, marks and decisions, and how they give the grade."""
    from autograder.tasks.decisions import history_of

    lines, publication = history_of(open_and_upgrade(folder), name, student)
    for line in lines:
        say(line)
    show_publication(publication)


def choose(
    name: ProblemSet,
    student: Student,
    attempt: Annotated[int | None, typer.Argument(help="Its number in `mlr history`.")] = None,
    undo: Undo = False,
    folder: CourseFolder = Path(),
) -> None:
    """Say which of a student's attempts counts. Otherwise the latest that can be read does."""
    from autograder.tasks.decisions import choose

    has_both = undo and attempt is not None
    has_neither = not undo and attempt is None
    if has_both or has_neither:
        raise CourseError("Give the attempt's number, as `mlr history` lists it, or else --undo.")
    decision = choose(open_and_upgrade(folder), name, student, attempt)
    which = "The latest attempt that can be read" if undo else f"Attempt {attempt}"
    _show_decision(f"{which} counts for {decision.person.label}.", decision)


def retract(
    name: SetOrExam,
    student: Student,
    attempt: Annotated[int | None, typer.Argument(help="Its number in `mlr history`, if they have several.")] = None,
    undo: Undo = False,
    folder: CourseFolder = Path(),
) -> None:
    """Take back an attempt that was graded under the wrong student's id, or a student's score in an exam."""
    from autograder.tasks.decisions import retract
    from autograder.tasks.exam_decisions import retract_score
    from autograder.tasks.exam_results import exams_of

    course = open_and_upgrade(folder)
    if name in exams_of(course):
        if attempt is not None:
            raise CourseError(f"{name} is an exam, so it has no attempts. Leave out the number.")
        person, publication = retract_score(course, name, student, undo=undo)
        say(f"The score of {person.label} in {name} is {'restored' if undo else 'taken back'}.")
        show_publication(publication)
        return
    decision, retracted = retract(course, name, student, attempt, undo=undo)
    state = "is again" if undo else "is no longer"
    _show_decision(f"{retracted.received.path} {state} an attempt of {decision.person.label}.", decision)


def excuse(name: SetOrExam, student: Student, undo: Undo = False, folder: CourseFolder = Path()) -> None:
    """Excuse a student from a problem set or an exam. They stay in the results, with no score."""
    from autograder.tasks.decisions import excuse

    decision = excuse(open_and_upgrade(folder), name, student, undo=undo)
    state = "no longer excused" if undo else "excused"
    _show_decision(f"{decision.person.label} is {state} from {name}.", decision)


def withdraw(
    arguments: SetAndStudent, all_sets: AllSets = False, undo: Undo = False, folder: CourseFolder = Path()
) -> None:
    """Take a student out of the results. Their work and marks stay in the record."""
    from autograder.tasks.decisions import withdraw, withdraw_everywhere

    name, student = _set_and_student(arguments, all_sets=all_sets)
    course = open_and_upgrade(folder)
    if name and not all_sets:
        decision = withdraw(course, name, student, undo=undo)
        which_sets = name
    else:
        decision = withdraw_everywhere(course, name, student, undo=undo)
        which_sets = "every problem set"
    state = "back in" if undo else "out of"
    _show_decision(f"{decision.person.label} is {state} the results of {which_sets}.", decision)


def _set_and_student(arguments: list[str], *, all_sets: bool) -> tuple[str | None, str]:
    if len(arguments) == 2:
        return arguments[0], arguments[1]
    if len(arguments) == 1 and all_sets:
        return None, arguments[0]
    raise CourseError(
        'Give the problem set and the student, as in ps1 "Sample One". With --all-sets, the student is enough.'
    )


def _extension_sentence(name: str, decision: "Decision") -> str:
    who = decision.person.label
    if decision.standing is None:
        return f"Nobody has the id {who} yet. Any extension for it will apply once someone does."
    if len(decision.standing.team.members) > 1:
        who += ", and for their team,"

    deadline = decision.standing.deadline
    if deadline.is_waived:
        return f"Lateness is waived for {who} on {name}, so there is no penalty."
    due = deadline.due.isoformat(" ", "minutes") if deadline.due else "as for the class"
    sentence = f"The due date of {name} for {who} is now {due}."
    if deadline.due and deadline.due == deadline.class_due:
        sentence += " That is the class's own, and nobody is due earlier."
    return sentence


def _accommodation_sentence(days: float, decision: "Decision") -> str:
    unit = "day" if days == 1 else "days"
    sentence = f"{decision.person.label} has {days:g} extra {unit} for every problem set."
    if decision.is_promised:
        sentence += " Nobody has that id yet, so this applies once someone does."
    return sentence


def _show_decision(sentence: str, decision: "Decision") -> None:
    say(sentence)
    publication = decision.publication
    concerns: list[str] = []
    for summary in publication.summaries:
        if summary.student == decision.person.student and summary.scores:
            concerns += summary.concerns
    say_list("Needs a look:", concerns)

    standing = decision.standing
    if standing and standing.score is not None and not publication.changes:
        say(f"Their final grade is {round(standing.score, 4):g} of {standing.edition.max_score:g}.")
    is_about_all_sets = not publication.summaries
    show_publication(publication, with_sets=is_about_all_sets)
