"""What an instructor decides about an exam's scores once they are recorded.

Throughout, `name` is an exam, and `who` is a student's id or name as the instructor typed it.
"""

from dataclasses import replace

from autograder.common.errors import CourseError
from autograder.records.exam_standing import ExamStanding
from autograder.records.facts import Excused, MaximumSet, Published, Scored, latest
from autograder.records.people import Person, listed
from autograder.reports.history import exam_history
from autograder.reports.publish import Publication
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger
from autograder.tasks.exam_results import commit_and_stamp, exam_standings, open_exam, out_of, publish_exam
from autograder.tasks.people import everyone, find_among

_LARGEST_MAXIMUM = 100_000


def require_usable_maximum(maximum: float) -> None:
    if not 0 < maximum <= _LARGEST_MAXIMUM:
        raise CourseError(f"Scores cannot be out of {maximum:g}. Give a number above 0, up to {_LARGEST_MAXIMUM:,}.")


def add_score(ledger: Ledger, standing: ExamStanding, student_id: str, score: float | None, sheet: str = "") -> None:
    """Record a score in place of any that the student has. None takes theirs back."""
    other_ids = tuple(other_id for other_id in standing.scores if other_id != student_id)
    ledger.add(Scored(score, standing.out_of, sheet, replaces=other_ids), student_id)


def retract_score(course: Course, name: str, who: str, *, undo: bool) -> tuple[Person, Publication]:
    with open_exam(course, name) as ledger:
        standing = _standing(ledger, who)
        if undo:
            _restore_score(ledger, standing)
        elif standing.scores:
            add_score(ledger, standing, next(iter(standing.scores)), None)
        else:
            raise CourseError(f"{standing.person.label} has no score in {name}, so there is none to take back.")
        return standing.person, publish_exam(ledger)


def change_maximum(course: Course, name: str, maximum: float, *, allow_extra_credit: bool) -> Publication:
    """Every score keeps its points, so 45 of 50 becomes 45 of 60."""
    require_usable_maximum(maximum)
    with open_exam(course, name) as ledger:
        old_maximum = out_of(ledger)
        if maximum == old_maximum:
            return publish_exam(ledger)
        above_maximum = []
        for standing in exam_standings(ledger, everyone(ledger)).values():
            for student_id, scored in standing.scores.items():
                if scored.out_of == old_maximum:
                    ledger.add(replace(scored, out_of=maximum, replaces=()), student_id)
                if scored.score and scored.score > maximum:
                    above_maximum.append(standing.person)
        if above_maximum and not allow_extra_credit:
            raise CourseError(
                f"Some scores are above {maximum:g}, such as those of {listed(above_maximum)}. Nothing was changed. "
                "Correct them first, or add --extra-credit."
            )
        ledger.add(MaximumSet(maximum))
        return publish_exam(ledger)


def remove_exam(course: Course, name: str) -> int:
    """Take back every score and excuse, which frees the name. Returns how many students had a score."""
    with open_exam(course, name) as ledger:
        standings = exam_standings(ledger, everyone(ledger)).values()
        for standing in standings:
            for student_id in standing.scores:
                ledger.add(Scored(None, standing.out_of), student_id)
            if latest(Excused, standing.facts):
                ledger.add(Excused(is_excused=False), standing.person.filed_under)
            if standing.score is not None:
                ledger.add(Published(None, standing.out_of), standing.person.filed_under)
        ledger.add(MaximumSet(None))
        commit_and_stamp(ledger)
    return sum(bool(standing.scores) for standing in standings)


def exam_history_of(course: Course, name: str, who: str) -> tuple[list[str], Publication]:
    with open_exam(course, name) as ledger:
        student = find_among(ledger, who, everyone(ledger))
        publication = publish_exam(ledger)
        standing = exam_standings(ledger, {student.key: student})[student.key]
        return list(exam_history(ledger, standing)), publication


def _standing(ledger: Ledger, who: str) -> ExamStanding:
    student = find_among(ledger, who, everyone(ledger))
    return exam_standings(ledger, {student.key: student})[student.key]


def _restore_score(ledger: Ledger, standing: ExamStanding) -> None:
    """Record again the last score that the student had, with the maximum that it had then."""
    if standing.scores:
        return
    for entry in reversed(standing.entries):
        if isinstance(entry.fact, Scored) and entry.fact.score is not None:
            ledger.add(entry.fact, entry.student)
            return
    raise CourseError(f"{standing.person.label} has never had a score in {ledger.name}. Give one with `mlr scores`.")
