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
from autograder.storage.ledger import ALL, Ledger

#: Earlier releases gave a final grade where these now make it wait.
_NEW_HOLDS = (Cause.LATE_WITH_EXTENSION, Cause.WORKSHEET_NEEDED, Cause.NO_DUE_DATE, Cause.TIME_UNKNOWN)


def explain_changes(ledger: Ledger, repaired: Collection[tuple[str, str]] = ()) -> None:
    """Record a reason for each final grade that the upgrade has changed. It is shown when the change is reported.

    `repaired` has the grade id and the student of each mark whose rubric items were fixed. `ALL` is every student.
    """
    for person in ledger.people().values():
        standing = ledger.standing(person.key)
        published = latest(Published, standing.team.facts_of(standing.person))
        published_score = published.score if published else None
        if standing.is_stale or is_same_score(published_score, standing.score):
            continue
        reason = _reason_for_change(standing, repaired)
        if reason:
            ledger.add(Corrected(reason), person.filed_under, who="upgrade")


def published_scores(course: Course, name: str) -> dict[str, Published]:
    """The final grades in grades.csv, by id."""
    path = course.results(name) / "grades.csv"
    if not path.exists():
        return {}
    scores = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            with suppress(KeyError, TypeError, ValueError):  # the row has no final grade
                scores[id_key(row["student"])] = Published(float(row["score"]), float(row["max_score"]))
    return scores


def is_same_score(one: float | None, other: float | None, tolerance: float = 1e-3) -> bool:
    """The default tolerance allows for the rounding in grades.csv."""
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, abs_tol=tolerance)


def _reason_for_change(standing: Standing, repaired: Collection[tuple[str, str]]) -> str:
    """Each rule that is new since the earlier release, and that applies to this grade."""
    reasons = [str(hold) for hold in standing.holds if hold.cause in _NEW_HOLDS]
    if _has_repaired_mark(standing, repaired):
        reasons.append("The score now follows its rubric items, which keep their worth when others come or go.")

    counting = standing.attempt
    timing = standing.timing
    if counting and not counting.is_plain_file and timing is not counting:
        reasons.append("The same notebook had been handed in earlier, and that time now counts.")
    if timing and timing.origin.minutes_late is not None and standing.penalty:
        reasons.append("Lateness now comes from Moodle's worksheet.")

    is_paired = len(standing.team.members) > 1 and not standing.team.group
    if is_paired and not reasons:
        reasons.append("Partners now share their attempts, the choice among them, and the most generous extension.")
    return " ".join(reasons)


def _has_repaired_mark(standing: Standing, repaired: Collection[tuple[str, str]]) -> bool:
    students = [ALL, *(member.filed_under for member in standing.team.members)]
    for scored in standing.questions:
        is_marked_by_rubric = scored.mark and scored.mark.ticked is not None
        if is_marked_by_rubric and any((scored.question.grade_id, student) in repaired for student in students):
            return True
    return False
