"""What an instructor decides about lateness, excuses, withdrawals and attempts.

Throughout, `name` is a problem set or an exam, and `who` is a student's id or name as the instructor typed it.

An extension for an id that nobody has yet is stored as a promise, and `people.keep_promises` applies it later. Once
work has come in, an unknown id is refused as a likely mistake, unless it was promised an extension before.
"""

from dataclasses import dataclass, replace
from datetime import timedelta

from autograder.common.errors import CourseError
from autograder.common.ids import folder_name, id_key
from autograder.records.attempts import Attempt, choice_of
from autograder.records.deadlines import deadline
from autograder.records.facts import (
    Accommodated,
    Chose,
    Enrolled,
    Excused,
    Extended,
    LatePolicy,
    Promised,
    Received,
    Retracted,
    Withdrawn,
    latest,
)
from autograder.records.people import NoSuchStudent, Person, open_promises
from autograder.records.standing import Standing
from autograder.records.times import read_time
from autograder.records.values import Origin
from autograder.reports.history import history
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.submitted import retime
from autograder.tasks.exam_decisions import exam_history_of
from autograder.tasks.exam_results import exams_of, open_exam, publish_exam
from autograder.tasks.people import course_wide_id, everyone, find_among, find_student, looks_like_id
from autograder.tasks.problem_set import (
    OpenProblemSet,
    graded_sets_with_source,
    open_problem_set,
    republish,
    republish_all,
    require_problem_set,
)
from autograder.tasks.record import open_record

#: Storing this ends an extension, or a promise of one.
_NO_EXTENSION = Extended()


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Whom a decision was about, and what came of it."""

    person: Person
    publication: Publication
    #: None for a decision about every problem set, or about an id that nobody has yet.
    standing: Standing | None = None
    #: Whether nobody has the id yet, so that the decision applies once someone does.
    is_promised: bool = False


def set_late_policy(course: Course, name: str, policy: LatePolicy) -> Publication:
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        has_times = any(receipt.origin.time for _, receipt in ledger.all_of(Received))
        if policy.per_day and has_times and not deadline(ledger.class_facts()).class_due:
            raise CourseError(f"{name} has no due date to be late for. Set one with `mlr release {name} --due`.")
        ledger.add_if_changed(policy)
        return open_set.publish()


def extend(course: Course, name: str, who: str, until: str | None, days: float | None) -> Decision:
    """With neither `until` nor `days`, lateness is waived. 0 days ends an extension."""
    with open_problem_set(course, name) as open_set:
        ledger = open_set.ledger
        extension = _extension(ledger, until, days)
        is_class_known = ledger.has_any(Received)
        if _has_open_promise(ledger, who, is_for_all_sets=False):
            if not is_class_known or not extension.is_active:
                return _promise(open_set, who, extension)
            # Giving the id a second time confirms it, so the student joins the class.
            ledger.add(Promised(who, _NO_EXTENSION))
            ledger.add(Enrolled(folder_name(who)), id_key(who))
        try:
            student = find_student(ledger, who)
        except NoSuchStudent:
            can_be_promised = not is_class_known and extension.is_active and looks_like_id(who)
            if not can_be_promised:
                raise
            return _promise(open_set, who, extension)
        ledger.add_if_changed(extension, student.filed_under)
        return _publish(open_set, student)


def accommodate(course: Course, name: str | None, who: str, days: float) -> Decision:
    """Give extra days for every problem set, past and to come. `name` is a set that knows the student's id."""
    if name:
        require_problem_set(course, name)
    is_class_known = bool(graded_sets_with_source(course))
    is_promised = False
    with open_record(course, name or ALL) as ledger:
        was_promised = _has_open_promise(ledger, who, is_for_all_sets=True)
        try:
            student = find_among(ledger, who, everyone(ledger))
        except NoSuchStudent:
            can_be_promised = not is_class_known and days > 0 and looks_like_id(who)
            if not was_promised and not can_be_promised:
                raise
            student = Person(folder_name(who), key=id_key(who), filed_under=id_key(who))
            is_promised = not is_class_known  # once it is known, giving the id a second time confirms it

        if is_promised:
            ledger.add(Promised(who, Extended(days=days), is_for_all_sets=True), everywhere=True)
        else:
            if was_promised:
                ledger.add(Promised(who, Extended(days=0), is_for_all_sets=True), everywhere=True)
            ledger.add_if_changed(Accommodated(days), course_wide_id(ledger, student), everywhere=True)
        ledger.commit()
    return Decision(person=student, publication=_publish_everywhere(course), is_promised=is_promised)


def set_time(course: Course, name: str, who: str, when: str) -> Decision:
    """Say when the work that counts was handed in."""
    with open_problem_set(course, name) as open_set:
        standing = _standing_with_attempts(open_set.ledger, who)
        if standing.timing is None:
            raise CourseError(f"No attempt counts for {standing.person.label}. `mlr history` lists them.")
        time = read_time(when, standing.deadline.zone).isoformat()
        if standing.timing.origin.time != time:
            retime(open_set.ledger, standing, standing.timing, Origin(time=time))
        return _publish(open_set, standing.person)


def choose(course: Course, name: str, who: str, number: int | None) -> Decision:
    """Say which attempt counts. With no `number`, an earlier choice is undone."""
    with open_problem_set(course, name) as open_set:
        standing = _standing_with_attempts(open_set.ledger, who)
        if number is None:
            _undo_choices(open_set.ledger, standing)
        else:
            _choose_attempt(open_set.ledger, standing, number)
        return _publish(open_set, standing.person)


def retract(course: Course, name: str, who: str, number: int | None, *, undo: bool) -> tuple[Decision, Attempt]:
    """Take back an attempt that was not this student's. `number` may be left out if they have only one."""
    with open_problem_set(course, name) as open_set:
        standing = _standing_with_attempts(open_set.ledger, who)
        if number is None and len(standing.attempts) > 1:
            raise CourseError(
                f"{standing.person.label} has {len(standing.attempts)} attempts. Give the number of the one that you "
                "mean, as `mlr history` lists it."
            )
        attempt = _attempt_with_number(standing, 1 if number is None else number)
        should_be_retracted = not undo
        if attempt.is_retracted != should_be_retracted:
            open_set.ledger.add(Retracted(attempt.key, is_retracted=should_be_retracted), attempt.filed_under)
        return _publish(open_set, standing.person), attempt


def excuse(course: Course, name: str, who: str, *, undo: bool) -> Decision:
    if name in exams_of(course):
        return _decide_in_exam(course, name, who, Excused(is_excused=not undo))
    with open_problem_set(course, name) as open_set:
        student = find_student(open_set.ledger, who)
        open_set.ledger.add_if_changed(Excused(is_excused=not undo), student.filed_under)
        return _publish(open_set, student)


def withdraw(course: Course, name: str, who: str, *, undo: bool) -> Decision:
    if name in exams_of(course):
        return _decide_in_exam(course, name, who, Withdrawn(is_withdrawn=not undo))
    with open_problem_set(course, name) as open_set:
        student = find_student(open_set.ledger, who)
        open_set.ledger.add_if_changed(Withdrawn(is_withdrawn=not undo), student.filed_under)
        return _publish(open_set, student)


def withdraw_everywhere(course: Course, name: str | None, who: str, *, undo: bool) -> Decision:
    """Withdraw a student from every problem set. `name` is a set that knows the student's id."""
    if name and name not in exams_of(course):
        republish(course, name)  # this records any work that nbgrader has collected, and so its ids
    with open_record(course, name or ALL) as ledger:
        student = find_among(ledger, who, everyone(ledger))
        ledger.add(Withdrawn(is_withdrawn=not undo), course_wide_id(ledger, student), everywhere=True)
        ledger.commit()
    return Decision(person=student, publication=_publish_everywhere(course))


def history_of(course: Course, name: str, who: str) -> tuple[list[str], Publication]:
    if name in exams_of(course):
        return exam_history_of(course, name, who)
    with open_problem_set(course, name) as open_set:
        student = find_among(open_set.ledger, who, open_set.ledger.people())
        publication = open_set.publish()
        lines = list(history(open_set.ledger, student.filed_under))
        return lines, replace(publication, notices=())


def _decide_in_exam(course: Course, name: str, who: str, fact: Excused | Withdrawn) -> Decision:
    with open_exam(course, name) as ledger:
        student = find_among(ledger, who, everyone(ledger))
        ledger.add_if_changed(fact, student.filed_under)
        return Decision(person=student, publication=publish_exam(ledger))


def _extension(ledger: Ledger, until: str | None, days: float | None) -> Extended:
    due = deadline(ledger.class_facts()).class_due
    if until:
        new_due = read_time(until, due.tzinfo if due else None)
        return Extended(until=new_due.isoformat(" ", "minutes"))
    if days is None:
        return Extended(is_waiver=True)
    if days == 0:
        return _NO_EXTENSION
    if due is None:
        raise CourseError(f"{ledger.name} has no due date to count days from. Use --until, or neither option to waive.")
    new_due = due + timedelta(days=days)
    return Extended(until=new_due.isoformat(" ", "minutes"), days=days)


def _has_open_promise(ledger: Ledger, who: str, *, is_for_all_sets: bool) -> bool:
    return any(
        id_key(promise.who) == id_key(who) and promise.is_for_all_sets == is_for_all_sets
        for promise in open_promises(ledger.class_facts())
    )


def _promise(open_set: OpenProblemSet, who: str, extension: Extended) -> Decision:
    open_set.ledger.add(Promised(who, extension))
    return Decision(person=Person(who), publication=open_set.publish(), is_promised=True)


def _choose_attempt(ledger: Ledger, standing: Standing, number: int) -> None:
    attempt = _attempt_with_number(standing, number)
    if attempt.is_retracted:
        raise CourseError(f"Attempt {number} was retracted. Bring it back with `mlr retract` and --undo.")
    choice = Chose(attempt.key, candidates=tuple(candidate.key for candidate in standing.attempts))
    if choice != choice_of(standing.team) or standing.holds:
        ledger.add(choice, attempt.filed_under)


def _undo_choices(ledger: Ledger, standing: Standing) -> None:
    for member in standing.team.members:
        choice = latest(Chose, standing.team.facts_of(member))
        if choice and choice.attempt:
            ledger.add(Chose(attempt=""), member.filed_under)


def _standing_with_attempts(ledger: Ledger, who: str) -> Standing:
    standing = ledger.standing(find_student(ledger, who).filed_under)
    if not standing.attempts:
        raise CourseError(f"{standing.person.label} has no attempts at {ledger.name}. Grade their work first.")
    return standing


def _attempt_with_number(standing: Standing, number: int) -> Attempt:
    by_number = {attempt.number: attempt for attempt in standing.attempts}
    if number not in by_number:
        existing = "only attempt 1" if len(by_number) == 1 else f"attempts 1 to {len(by_number)}"
        raise CourseError(f"{standing.person.label} has {existing}. `mlr history` lists them.")
    return by_number[number]


def _publish(open_set: OpenProblemSet, student: Person) -> Decision:
    publication = open_set.publish()
    return Decision(person=student, publication=publication, standing=open_set.ledger.standing(student.filed_under))


def _publish_everywhere(course: Course) -> Publication:
    """If nothing has been graded, publishing any one problem set copies the new decision to the gradebook."""
    if not graded_sets_with_source(course) and not exams_of(course) and course.problem_sets():
        return republish(course, course.problem_sets()[0])
    return republish_all(course)
