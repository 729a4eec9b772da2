"""What every command on an exam's scores begins and ends with: read where each student stands, and publish."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from autograder.common.errors import CourseError
from autograder.records.exam_standing import EXAM_KINDS, ExamStanding, exam_maximum, exam_standing
from autograder.records.facts import Enrolled, Entry, MaximumSet, Published, latest
from autograder.records.people import Person
from autograder.records.totals import SetResult
from autograder.reports.publish import Change, Publication, is_same_grade
from autograder.storage.course import Course
from autograder.storage.ledger import ALL, FORMAT, Ledger, reading
from autograder.sync.gradebook import open_gradebook
from autograder.sync.stamps import write_stamps
from autograder.tasks.people import everyone
from autograder.tasks.record import format_of, open_record, require_right_record


def exam_names(ledger: Ledger) -> list[str]:
    """The exams that have been given scores, apart from any that were removed."""
    return sorted(name for name in ledger.sets_with(MaximumSet) if exam_maximum(ledger.of_set(name).class_facts()))


def exams_of(course: Course) -> list[str]:
    """The same as `exam_names`, where the record is not open. It changes nothing."""
    require_right_record(course)
    if format_of(course) != FORMAT:
        return []
    with reading(course, ALL) as ledger:
        return exam_names(ledger)


@contextmanager
def open_exam(course: Course, name: str) -> Iterator[Ledger]:
    with open_record(course, name) as ledger:
        exams = exam_names(ledger)
        if name not in exams:
            advice = f"Choose from: {', '.join(exams)}." if exams else "Give a sheet of them to `mlr scores`."
            raise CourseError(f"There are no scores called {name!r}. {advice}")
        yield ledger


def out_of(ledger: Ledger) -> float:
    """What the exam is out of."""
    maximum = exam_maximum(ledger.class_facts())
    assert maximum
    return maximum


def exam_standings(ledger: Ledger, people: Mapping[str, Person]) -> dict[str, ExamStanding]:
    """A standing for each of `people`, by key."""
    entries_by_key: dict[str, list[Entry]] = {}
    for entry in ledger.entries_of_kind(*EXAM_KINDS):
        entries_by_key.setdefault(ledger.key(entry.student), []).append(entry)
    maximum = out_of(ledger)
    return {key: exam_standing(person, entries_by_key.get(key, []), maximum) for key, person in people.items()}


def has_scores(ledger: Ledger) -> bool:
    return any(standing.scores for standing in exam_standings(ledger, everyone(ledger)).values())


def exam_results(ledger: Ledger, people: Mapping[str, Person]) -> dict[str, SetResult]:
    """What the exam contributes to the total of each of `people`, by key."""
    return {
        key: SetResult(
            status=standing.status,
            score=standing.score,
            has_work=bool(standing.scores),
            is_listed=latest(Enrolled, standing.facts) is not None,
            hold=standing.hold,
        )
        for key, standing in exam_standings(ledger, people).items()
    }


def publish_exam(ledger: Ledger) -> Publication:
    """Commit, and copy the new facts to the gradebook. A student's first final grade is not listed as a change."""
    changes = []
    for standing in exam_standings(ledger, everyone(ledger)).values():
        now = Published(standing.score, standing.out_of)
        before = latest(Published, standing.facts) or Published(None, standing.out_of)
        if is_same_grade(before, now):
            continue
        ledger.add(now, standing.person.filed_under)
        if before.score is not None:
            label = standing.person.label
            changes.append(Change(ledger.name, label, before, now, standing.status_in_words, reason=standing.hold))
    commit_and_stamp(ledger)
    return Publication(changes=sorted(changes, key=lambda change: change.label))


def publish_exams(course: Course) -> list[Change]:
    with open_record(course) as ledger:
        return [change for name in exam_names(ledger) for change in publish_exam(ledger.of_set(name)).changes]


def commit_and_stamp(ledger: Ledger) -> None:
    with open_gradebook(ledger.course, ALL) as gradebook, gradebook.transaction():
        ledger.commit()
        write_stamps(gradebook.db, ledger)
