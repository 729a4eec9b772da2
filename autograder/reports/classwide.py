"""What the class as a whole got wrong, for the instructor's report."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from autograder.records.facts import Edition
from autograder.records.standing import Status
from autograder.records.values import EditionQuestion
from autograder.reports.pages import number
from autograder.reports.summary import Summary

#: A written question needs reteaching if the class's mean is under this share, or is the lowest of all.
_WEAK = 0.7


@dataclass(frozen=True)
class Difficulty:
    question: EditionQuestion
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


def overview(edition: Edition, summaries: Sequence[Summary]) -> dict[str, Any]:
    """The values for report.html. Until all marking is done, the distribution is of the automatic scores."""
    read = [summary for summary in summaries if summary.scores and summary.status != Status.EXCUSED]
    is_final = all(summary.status == Status.GRADED for summary in read)
    scores = [(summary.score if is_final else summary.auto_score) or 0 for summary in read]
    top = edition.max_score if is_final else edition.auto_max
    misconceptions = _misconceptions(read)
    difficulties = _difficulties(edition, read)
    return {
        "summaries": summaries,
        "titles": {question.grade_id: question.title for question in edition.questions},
        "max_score": edition.max_score,
        "statuses": Counter(summary.status for summary in summaries),
        "class_size": len(read),
        "is_final": is_final,
        "top": top,
        "median": median(scores) if scores else None,
        "bins": _bins(scores, top),
        "difficulties": difficulties,
        "hard_written": _hard_written(difficulties, read),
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


def _difficulties(edition: Edition, summaries: Sequence[Summary]) -> list[Difficulty]:
    found, blanks = [], Counter(grade_id for summary in summaries for grade_id in summary.blanks)
    for question in edition.questions:
        name = question.grade_id
        scores = [score for summary in summaries if (score := summary.scores.get(name)) is not None]
        # Until every answer is marked, a written question's only scores may be the zeros of blanks.
        if question.points and scores and (len(scores) > blanks[name] or len(scores) == len(summaries)):
            share = sum(scores) / len(scores) / question.points
            found.append(Difficulty(question, share, len(scores), blanks[name]))
    return sorted(found, key=lambda difficulty: difficulty.share)


def _hard_written(
    difficulties: Sequence[Difficulty], summaries: Sequence[Summary]
) -> list[tuple[Difficulty, list[tuple[str, int]]]]:
    """Each with its three most missed rubric items, and how many students missed them."""
    found = []
    for difficulty in difficulties:
        question = difficulty.question
        is_hardest = difficulty.share == difficulties[0].share < 1
        if question.by_hand and (is_hardest or difficulty.share < _WEAK):
            missed = Counter(item for summary in summaries for item in summary.missed_items.get(question.grade_id, ()))
            texts = {item.id: item.text for item in question.rubric}
            found.append((difficulty, [(texts[item], count) for item, count in missed.most_common(3)]))
    return found


def _misconceptions(summaries: Sequence[Summary]) -> list[Misconception]:
    found: dict[str, Misconception] = {}
    for summary in summaries:
        for grade_id, message, see in summary.mistakes:
            entry = found.setdefault(message, Misconception(message, see, set(), set()))
            entry.students.add(summary.student)
            entry.questions.add(grade_id)
    return sorted(found.values(), key=lambda entry: -len(entry.students))


def _sections(misconceptions: Sequence[Misconception]) -> list[tuple[str, int]]:
    students: dict[str, set[str]] = defaultdict(set)
    for misconception in misconceptions:
        if misconception.see:
            students[misconception.see] |= misconception.students
    return sorted(((see, len(who)) for see, who in students.items()), key=lambda pair: -pair[1])
