"""What the class as a whole got wrong, for the instructor's report."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from autograder.records.facts import Edition
from autograder.records.standing import Status
from autograder.records.values import EditionQuestion
from autograder.reports.pages import number
from autograder.reports.summary import Summary

#: A written question needs reteaching if the class's mean is under this proportion of its points, or is the lowest.
_RETEACH_BELOW = 0.7
_MAX_HISTOGRAM_RANGES = 12
_RUBRIC_ITEMS_SHOWN = 3

#: A label, and the number of students whom it applies to.
Count = tuple[str, int]


@dataclass(frozen=True)
class QuestionStatistics:
    question: EditionQuestion
    #: The mean score as a proportion of the points, among the answers that have a score.
    mean_proportion: float
    scored_count: int
    blank_count: int


@dataclass(frozen=True)
class Misconception:
    """One recognised mistake, with the ids of the students who made it and of the questions where they did."""

    message: str
    #: The lecture section to reread.
    see: str
    students: set[str] = field(default_factory=set)
    questions: set[str] = field(default_factory=set)


def overview(edition: Edition, summaries: Sequence[Summary]) -> dict[str, Any]:
    """The values for report.html. Until all marking is done, the histogram is of the automatic scores."""
    checked = [summary for summary in summaries if summary.scores and summary.status != Status.EXCUSED]
    is_final = all(summary.status == Status.GRADED for summary in checked)
    if is_final:
        scores = [summary.score or 0 for summary in checked]
        out_of = edition.max_score
    else:
        scores = [summary.auto_score or 0 for summary in checked]
        out_of = edition.auto_max
    misconceptions = _misconceptions(checked)
    hardest_first = _questions_hardest_first(edition, checked)
    return {
        "summaries": summaries,
        "titles": {question.grade_id: question.title for question in edition.questions},
        "max_score": edition.max_score,
        "statuses": Counter(summary.status for summary in summaries),
        "class_size": len(checked),
        "is_final": is_final,
        "out_of": out_of,
        "median": median(scores) if scores else None,
        "histogram": _histogram(scores, out_of),
        "hardest_first": hardest_first,
        "written_to_reteach": _written_questions_to_reteach(hardest_first, checked),
        "misconceptions": misconceptions,
        "sections_to_reteach": _sections_to_reteach(misconceptions),
    }


def _histogram(scores: Sequence[float], out_of: float) -> list[Count]:
    """Each bar is a range of whole points. Full marks have a bar of their own."""
    width = max(1, math.ceil(out_of / _MAX_HISTOGRAM_RANGES))
    counts_by_start = Counter(max(0, int(score // width)) * width for score in scores if score < out_of)
    bars = []
    for start in range(0, math.ceil(out_of), width):
        end = min(start + width, out_of)
        bars.append((f"{start}–<{number(end)}", counts_by_start[start]))
    bars.append((number(out_of), sum(score >= out_of for score in scores)))
    return bars


def _questions_hardest_first(edition: Edition, summaries: Sequence[Summary]) -> list[QuestionStatistics]:
    blank_counts = Counter(grade_id for summary in summaries for grade_id in summary.blanks)
    found = []
    for question in edition.questions:
        scores_or_none = [summary.scores.get(question.grade_id) for summary in summaries]
        scores = [score for score in scores_or_none if score is not None]
        if not question.points or not scores:
            continue
        blank_count = blank_counts[question.grade_id]
        # Before marking begins, a written question's only scores are the zeros of blank answers.
        is_marking_to_come = len(scores) <= blank_count and len(scores) < len(summaries)
        if is_marking_to_come:
            continue
        found.append(
            QuestionStatistics(
                question=question,
                mean_proportion=sum(scores) / len(scores) / question.points,
                scored_count=len(scores),
                blank_count=blank_count,
            )
        )
    return sorted(found, key=lambda statistics: statistics.mean_proportion)


def _written_questions_to_reteach(
    hardest_first: Sequence[QuestionStatistics], summaries: Sequence[Summary]
) -> list[tuple[QuestionStatistics, list[Count]]]:
    """Each comes with the rubric items on which the most students lost marks."""
    found = []
    for statistics in hardest_first:
        mean = statistics.mean_proportion
        is_hardest = mean == hardest_first[0].mean_proportion and mean < 1
        if statistics.question.by_hand and (is_hardest or mean < _RETEACH_BELOW):
            found.append((statistics, _most_missed_items(statistics.question, summaries)))
    return found


def _most_missed_items(question: EditionQuestion, summaries: Sequence[Summary]) -> list[Count]:
    counts: Counter[int] = Counter()
    for summary in summaries:
        counts.update(summary.missed_items.get(question.grade_id, ()))
    texts = {item.id: item.text for item in question.rubric}
    return [(texts[item_id], count) for item_id, count in counts.most_common(_RUBRIC_ITEMS_SHOWN)]


def _misconceptions(summaries: Sequence[Summary]) -> list[Misconception]:
    """The most common comes first."""
    by_message: dict[str, Misconception] = {}
    for summary in summaries:
        for grade_id, message, see in summary.mistakes:
            misconception = by_message.setdefault(message, Misconception(message, see))
            misconception.students.add(summary.student)
            misconception.questions.add(grade_id)
    return sorted(by_message.values(), key=lambda misconception: len(misconception.students), reverse=True)


def _sections_to_reteach(misconceptions: Sequence[Misconception]) -> list[Count]:
    """Each lecture section, with the number of students who were told to reread it. The largest comes first."""
    students_by_section: dict[str, set[str]] = defaultdict(set)
    for misconception in misconceptions:
        if misconception.see:
            students_by_section[misconception.see] |= misconception.students
    counts = Counter({section: len(students) for section, students in students_by_section.items()})
    return counts.most_common()
