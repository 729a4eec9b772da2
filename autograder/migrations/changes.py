"""Say why an upgrade changes a grade that an earlier release published."""

import csv
import math
from collections.abc import Collection
from contextlib import suppress

from autograder.common.ids import id_key
from autograder.records.facts import Corrected, Published, latest
from autograder.records.reasons import Cause
from autograder.records.standing import Standing
from autograder.storage.course import Course
from autograder.storage.ledger import Ledger

#: Earlier releases gave a final grade where these now make it wait.
_NEW_HOLDS = (Cause.LATE_WITH_EXTENSION, Cause.WORKSHEET_NEEDED, Cause.NO_DUE_DATE, Cause.TIME_UNKNOWN)


def explain_changes(ledger: Ledger, repaired: Collection[tuple[str, str]] = ()) -> None:
    """The next publishing lists each change with its reason.

    `repaired` has the grade id and the student of each mark whose rubric items were put right. "" is every student.
    """
    for person in ledger.people().values():
        now = ledger.standing(person.key)
        before = latest(Published, now.team.facts_of(now.person))
        has_changed = not is_same_score(before.score if before else None, now.score) and not now.is_stale
        if has_changed and (reason := _reason(now, repaired)):
            ledger.add(Corrected(reason), person.filed_under, who="upgrade")


def published_scores(course: Course, name: str) -> dict[str, Published]:
    """The final grades in grades.csv, by id."""
    scores = {}
    path = course.results(name) / "grades.csv"
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for row in csv.DictReader(file):
                with suppress(KeyError, TypeError, ValueError):
                    scores[id_key(row["student"])] = Published(float(row["score"]), float(row["max_score"]))
    return scores


def is_same_score(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else math.isclose(one, other, abs_tol=1e-3)


def _reason(now: Standing, repaired: Collection[tuple[str, str]]) -> str:
    reasons = [str(hold) for hold in now.holds if hold.cause in _NEW_HOLDS]
    by_rubric = [scored for scored in now.questions if scored.mark and scored.mark.ticked is not None]
    students = ["", *(member.filed_under for member in now.team.members)]
    if any((scored.question.grade_id, student) in repaired for scored in by_rubric for student in students):
        reasons.append("The score now follows its rubric items, which keep their worth when others come or go.")
    if now.attempt and not now.attempt.is_plain and now.timing is not now.attempt:
        reasons.append("The same notebook had been handed in earlier, and that time now counts.")
    if now.timing and now.timing.origin.minutes_late is not None and now.penalty:
        reasons.append("Lateness now comes from Moodle's worksheet.")
    if not reasons and len(now.team.members) > 1 and not now.team.group:
        reasons.append("Partners now share their attempts, the choice among them, and the most generous extension.")
    return " ".join(reasons)
