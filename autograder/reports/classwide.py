"""What the class as a whole got wrong, for the instructor's report."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from autograder.checking.verdict import Outcome
from autograder.notebooks.assignment import Assignment
from autograder.records.standing import Standing, Status
from autograder.reports.pages import number


@dataclass(frozen=True)
class Difficulty:
    grade_id: str
    #: The mean share of the points, among the answers that have a score.
    share: float
    scored: int
    blank: int


@dataclass(frozen=True)
class Misconception:
    message: str
    see: str
    students: set[str]
    questions: set[str]


def overview(assignment: Assignment, standings: Sequence[Standing]) -> dict[str, Any]:
    """The values for report.html. Until all marking is done, the distribution is of the automatic scores."""
    read = [each for each in standings if each.result.questions]
    is_final = all(each.status is Status.GRADED for each in read)
    scores = [(each.score if is_final else each.auto_score) or 0 for each in read]
    top = assignment.max_score if is_final else assignment.auto_max
    misconceptions = _misconceptions(read)
    return {
        "standings": standings,
        "statuses": Counter(each.status for each in standings),
        "class_size": len(read),
        "is_final": is_final,
        "top": top,
        "median": median(scores) if scores else None,
        "bins": _bins(scores, top),
        "difficulties": _difficulties(read),
        "misconceptions": misconceptions,
        "sections": _sections(misconceptions),
    }


def _bins(scores: Sequence[float], top: float) -> list[tuple[str, int]]:
    """Up to a dozen ranges of whole points. Full marks have a bar of their own."""
    width = max(1, math.ceil(top / 12))
    starts = range(0, math.ceil(top), width)
    counts = Counter(max(0, int(score // width)) * width for score in scores if score < top)
    bins = [(f"{start}–<{number(min(start + width, top))}", counts[start]) for start in starts]
    return [*bins, (number(top), sum(score >= top for score in scores))]


def _difficulties(standings: Sequence[Standing]) -> list[Difficulty]:
    shares, blanks = defaultdict(list), Counter[str]()
    for each in standings:
        for question in each.result.questions:
            # Until every answer is marked, a written question's only scores may be the zeros of blanks.
            score = each.score_of(question)
            shares[question.grade_id].append(None if score is None or not question.points else score / question.points)
            blanks[question.grade_id] += (
                question.verdict is not None and question.verdict.outcome is Outcome.NOT_ATTEMPTED
            )
    known = {grade_id: [share for share in values if share is not None] for grade_id, values in shares.items()}
    found = [
        Difficulty(grade_id, sum(values) / len(values), len(values), blanks[grade_id])
        for grade_id, values in known.items()
        if values and (len(values) > blanks[grade_id] or len(values) == len(standings))
    ]
    return sorted(found, key=lambda each: each.share)


def _misconceptions(standings: Sequence[Standing]) -> list[Misconception]:
    found: dict[str, Misconception] = {}
    for each in standings:
        for question in each.result.questions:
            if (verdict := question.verdict) is not None and verdict.outcome is Outcome.MISTAKE:
                entry = found.setdefault(verdict.message, Misconception(verdict.message, verdict.see, set(), set()))
                entry.students.add(each.student)
                entry.questions.add(question.grade_id)
    return sorted(found.values(), key=lambda entry: -len(entry.students))


def _sections(misconceptions: Sequence[Misconception]) -> list[tuple[str, int]]:
    students: dict[str, set[str]] = defaultdict(set)
    for each in misconceptions:
        if each.see:
            students[each.see] |= each.students
    return sorted(((see, len(who)) for see, who in students.items()), key=lambda pair: -pair[1])
