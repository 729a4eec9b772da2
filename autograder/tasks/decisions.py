"""What an instructor decides about lateness, excuses, withdrawals and attempts."""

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
from autograder.tasks.people import everyone, find_in, find_student, lasting_id, looks_like_id
from autograder.tasks.record import open_record
from autograder.tasks.term import Term, open_sets, open_term, republish, republish_all


@dataclass(frozen=True)
class Decided:
    who: Person
    #: None for a decision that is not about one problem set, or that has yet to find its student.
    standing: Standing | None
    publication: Publication
    is_promised: bool = False


def set_late_policy(course: Course, name: str, policy: LatePolicy) -> Publication:
    with open_term(course, name) as term:
        ledger = term.ledger
        has_times = any(receipt.origin.time for _, receipt in ledger.all_of(Received))
        if policy.per_day and has_times and not deadline(ledger.class_facts()).class_due:
            raise CourseError(f"{name} has no due date to be late for. Set one with `mlr release {name} --due`.")
        ledger.decide(policy)
        return term.publish()


def extend(course: Course, name: str, who: str, until: str | None, days: float | None) -> Decided:
    """With neither `until` nor `days`, lateness is waived. 0 days ends an extension."""
    with open_term(course, name) as term:
        ledger = term.ledger
        extension = _extension(ledger, until, days)
        is_class_known = ledger.has_any(Received)
        if _is_promised(ledger, who, is_for_all_sets=False):
            ledger.add(Promised(who, Extended() if is_class_known else extension))
            if not (is_class_known and extension.is_active):
                return Decided(Person(who), None, term.publish(), is_promised=True)
            ledger.add(Enrolled(folder_name(who)), id_key(who))  # giving it again confirms the id
        try:
            student = find_student(ledger, who)
        except NoSuchStudent:
            if is_class_known or not extension.is_active or not looks_like_id(who):
                raise
            ledger.add(Promised(who, extension))
            return Decided(Person(who), None, term.publish(), is_promised=True)
        ledger.decide(extension, student.filed_under)
        return _decided(term, student)


def accommodate(course: Course, name: str | None, who: str, days: float) -> Decided:
    """So many more days for every problem set, past and to come. `name` is a set that knows the student's id."""
    if name:
        course.require_problem_set(name)
    is_class_known, is_promised = bool(open_sets(course)), False
    with open_record(course, name or ALL) as ledger:
        was_promised = _is_promised(ledger, who, is_for_all_sets=True)
        try:
            student = _find_anywhere(ledger, who)
        except NoSuchStudent:
            if not was_promised and (is_class_known or not days or not looks_like_id(who)):
                raise
            student = Person(folder_name(who), key=id_key(who), filed_under=id_key(who))
            is_promised = not is_class_known  # after that, giving it again confirms the id
        if is_promised or was_promised:
            ledger.add(Promised(who, Extended(days=days if is_promised else 0), is_for_all_sets=True), everywhere=True)
        if not is_promised:
            ledger.decide(Accommodated(days), lasting_id(ledger, student), everywhere=True)
        ledger.commit()
    return Decided(student, None, _publish_everywhere(course), is_promised)


def set_time(course: Course, name: str, who: str, when: str) -> Decided:
    """Say when the work that counts was handed in."""
    with open_term(course, name) as term:
        standing = _with_work(term.ledger, who)
        if standing.timing is None:
            raise CourseError(f"No attempt counts for {standing.person.label}. `mlr history` lists them.")
        time = read_time(when, standing.deadline.zone).isoformat()
        if standing.timing.origin.time != time:
            retime(term.ledger, standing, standing.timing, Origin(time=time))
        return _decided(term, standing.person)


def choose(course: Course, name: str, who: str, number: int | None) -> Decided:
    """With no `number`, the choice is undone."""
    with open_term(course, name) as term:
        ledger = term.ledger
        standing = _with_work(ledger, who)
        if number is None:
            for member in standing.team.members:
                if (latest(Chose, standing.team.facts_of(member)) or Chose("")).attempt:
                    ledger.add(Chose(""), member.filed_under)
        else:
            attempt = _numbered(standing, number)
            if attempt.is_retracted:
                raise CourseError(f"Attempt {number} was retracted. Bring it back with `mlr retract` and --undo.")
            choice = Chose(attempt.key, tuple(candidate.key for candidate in standing.attempts))
            if choice != choice_of(standing.team) or standing.holds:
                ledger.add(choice, attempt.filed_under)
        return _decided(term, standing.person)


def retract(course: Course, name: str, who: str, number: int | None, *, undo: bool) -> tuple[Decided, Attempt]:
    """Take back an attempt that was not this student's. `number` may be left out if they have only one."""
    with open_term(course, name) as term:
        standing = _with_work(term.ledger, who)
        if number is None and len(standing.attempts) > 1:
            raise CourseError(
                f"{standing.person.label} has {len(standing.attempts)} attempts. Give the number of the one that you "
                "mean, as `mlr history` lists it."
            )
        attempt = _numbered(standing, 1 if number is None else number)
        if attempt.is_retracted == undo:
            term.ledger.add(Retracted(attempt.key, not undo), attempt.filed_under)
        return _decided(term, standing.person), attempt


def excuse(course: Course, name: str, who: str, *, undo: bool) -> Decided:
    with open_term(course, name) as term:
        student = find_student(term.ledger, who)
        term.ledger.decide(Excused(not undo), student.filed_under)
        return _decided(term, student)


def withdraw(course: Course, name: str, who: str, *, undo: bool) -> Decided:
    with open_term(course, name) as term:
        student = find_student(term.ledger, who)
        term.ledger.decide(Withdrawn(not undo), student.filed_under)
        return _decided(term, student)


def withdraw_everywhere(course: Course, name: str | None, who: str, *, undo: bool) -> Decided:
    """`name` is a set that knows the student's id."""
    if name:
        republish(course, name)  # which takes up any work that has been collected
    with open_record(course, name or ALL) as ledger:
        student = _find_anywhere(ledger, who)
        ledger.add(Withdrawn(not undo), lasting_id(ledger, student), everywhere=True)
        ledger.commit()
    return Decided(student, None, _publish_everywhere(course))


def tell_history(course: Course, name: str, who: str) -> tuple[list[str], Publication]:
    with open_term(course, name) as term:
        student = find_in(term.ledger, who, term.ledger.people())
        publication = term.publish()
        return list(history(term.ledger, student.filed_under)), replace(publication, notices=())


def _find_anywhere(ledger: Ledger, who: str) -> Person:
    return find_in(ledger, who, everyone(ledger))


def _is_promised(ledger: Ledger, who: str, *, is_for_all_sets: bool) -> bool:
    promises = open_promises(ledger.class_facts())
    return any((id_key(promise.who), promise.is_for_all_sets) == (id_key(who), is_for_all_sets) for promise in promises)


def _publish_everywhere(course: Course) -> Publication:
    """If no set has been graded, publishing any one of them stamps the gradebook with the new decision."""
    if not open_sets(course) and course.problem_sets():
        return republish(course, course.problem_sets()[0])
    return republish_all(course)


def _with_work(ledger: Ledger, who: str) -> Standing:
    standing = ledger.standing(find_student(ledger, who).filed_under)
    if not standing.attempts:
        raise CourseError(f"{standing.person.label} has no attempts at {ledger.name}. Grade their work first.")
    return standing


def _numbered(standing: Standing, number: int) -> Attempt:
    by_number = {attempt.number: attempt for attempt in standing.attempts}
    if number not in by_number:
        has = "only attempt 1" if len(by_number) == 1 else f"attempts 1 to {len(by_number)}"
        raise CourseError(f"{standing.person.label} has {has}. `mlr history` lists them.")
    return by_number[number]


def _extension(ledger: Ledger, until: str | None, days: float | None) -> Extended:
    due = deadline(ledger.class_facts()).class_due
    if until:
        return Extended(read_time(until, due.tzinfo if due else None).isoformat(" ", "minutes"))
    if days is None:
        return Extended(is_waiver=True)
    if not days:
        return Extended()
    if due is None:
        raise CourseError(f"{ledger.name} has no due date to count days from. Use --until, or neither option to waive.")
    return Extended((due + timedelta(days=days)).isoformat(" ", "minutes"), days)


def _decided(term: Term, student: Person) -> Decided:
    publication = term.publish()
    return Decided(student, term.ledger.standing(student.filed_under), publication)
