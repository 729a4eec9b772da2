"""What one problem set contributes to each student's total: a score, or the reason that there is none."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from autograder.common.errors import CourseError
from autograder.records.directory import set_of
from autograder.records.facts import Enrolled, latest
from autograder.records.people import Person
from autograder.records.standing import Standing, Status
from autograder.records.totals import SetResult
from autograder.records.values import Origin
from autograder.reports.summary import unanswered_partners
from autograder.storage.ledger import Ledger
from autograder.sync.groups import canvas_uploads, unconfirmed_group
from autograder.tasks.people import find_among
from autograder.tasks.record import graded_sets


def set_results(ledger: Ledger, people: Mapping[str, Person]) -> dict[str, SetResult]:
    """A result for each of `people`, who are everyone in the course, by key."""
    # In this set, a course-wide id may equal the participant id of someone else, and then it means that other person.
    standings = {key: ledger.standing(key) for key in people if ledger.key(key) == key}
    with_work = [standing for standing in standings.values() if standing.attempt and not standing.is_withdrawn]
    if any(_is_anonymous(standing) for standing in with_work):
        raise CourseError(f"{ledger.name} has anonymous work. Grade a download with names before asking for totals.")

    doubts = _doubts_about_missing_work(ledger, people, with_work)
    now = _time_reached(with_work, class_size=len(people))
    results = dict.fromkeys(people, SetResult())
    for key, standing in standings.items():
        results[key] = _result(ledger, standing, doubts.get(key, ""), now)
    return results


def _is_anonymous(standing: Standing) -> bool:
    return all(attempt.origin.is_anonymous for attempt in standing.attempts)


def _doubts_about_missing_work(
    ledger: Ledger, people: Mapping[str, Person], with_work: Sequence[Standing]
) -> dict[str, str]:
    """By key, why a student who has no work of their own may have a part in someone else's."""
    doubts = {}
    group = unconfirmed_group(ledger, _names_of_uploaders(ledger))
    if group:
        advice = f"Run `mlr grade {ledger.name}` with --groups FILE, or with --no-groups."
        doubts = dict.fromkeys(people, f"{group!r} seems to be a group, and may be theirs. {advice}")
    for standing in with_work:
        for text in unanswered_partners(standing):
            try:
                partner = find_among(ledger, text, people)
            except CourseError:
                continue
            doubts[partner.key] = (
                f"{standing.person.label} names them as a partner. Accept that with `mlr pair`, or decline it with "
                f"`mlr pair {ledger.name} {standing.person.student} --undo`."
            )
    return doubts


def _names_of_uploaders(ledger: Ledger) -> dict[str, str]:
    """The own name of each student who uploaded to Canvas, by key. The name on their file may be a group's.

    It comes from a sheet or, if no sheet has it, from their file for another set, where that has a different name.
    """
    names_on_files = canvas_uploads(ledger)
    if not names_on_files:
        return {}
    from_other_sets = {}
    for problem_set in graded_sets(ledger):
        for key, name in canvas_uploads(ledger.of_set(problem_set)).items():
            if key in names_on_files and name != names_on_files[key]:
                from_other_sets[key] = name
    from_roster = {ledger.key(student): enrolment.name for student, enrolment in ledger.all_of(Enrolled)}
    return {
        key: ledger.directory.name(key) or from_roster.get(key) or from_other_sets.get(key, "")
        for key in names_on_files
    }


def _time_reached(with_work: Sequence[Standing], *, class_size: int) -> datetime:
    """The time against which to decide whether work is due. It is the clock's, unless the work shows a later one.

    The class's due date counts as passed once any work is marked late, or half of the class has handed in.
    """
    has_half_handed_in = 2 * len(with_work) >= class_size
    times = [datetime.now(UTC)]
    for standing in with_work:
        origin = standing.timing.origin if standing.timing else Origin()
        handed_in = standing.deadline.handed_in(origin)
        if handed_in:
            times.append(handed_in)
        class_due = standing.deadline.class_due
        if class_due and (origin.is_marked_late or has_half_handed_in):
            times.append(class_due)
    return max(times)


def _result(ledger: Ledger, standing: Standing, doubt: str, now: datetime) -> SetResult:
    due = standing.deadline.due
    ids = ledger.directory.ids(standing.person.key)
    has_id_in_this_set = any(set_of(student_id) == ledger.name for student_id in ids)
    is_enrolled = latest(Enrolled, standing.team.facts_of(standing.person)) is not None
    is_unknown_to_this_set = standing.status is Status.OUT and not standing.is_withdrawn
    is_held = standing.holds and standing.status is Status.NEEDS_MARKING
    return SetResult(
        status=Status.MISSING if is_unknown_to_this_set else standing.status,
        score=standing.score,
        has_work=standing.attempt is not None,
        is_listed=is_enrolled or has_id_in_this_set,
        is_not_due=due is not None and now < due,
        doubt=doubt,
        hold=str(standing.holds[0]) if is_held else "",
    )
