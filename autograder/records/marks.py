"""A mark counts while what the marker saw is unchanged. If that answer comes back, so does its mark."""

from collections.abc import Sequence
from typing import TypeVar

from autograder.common.files import digest
from autograder.records.facts import Commented, Disputed, Edition, ExtraCredit, Fact, Judged, Marked, Unmarked, every
from autograder.records.reasons import Cause
from autograder.records.values import EditionQuestion, Seen

Remark = TypeVar("Remark", Marked, Commented, ExtraCredit)
#: No answer is ever the same as this.
UNKNOWN = Seen("unknown")
_DOUBTS_ABOUT_A_MARK = (Cause.RUBRIC_UNCLEAR, Cause.POINTS_UNCLEAR)


def run_of(file: str, edition: Edition) -> str:
    return digest(f"{file} {edition.inputs_digest}")[:16]


def sightings(facts: Sequence[Fact], grade_id: str) -> list[Seen]:
    """How this answer looked each time that it was judged."""
    return [judged.seen[grade_id] for judged in every(Judged, facts) if grade_id in judged.seen]


def is_same_answer(marked: Seen, now: Seen, history: Sequence[Seen]) -> bool:
    """Running the same file again may redraw a figure or reword a verdict, and that is no reason to mark it again."""
    if marked == now:
        return True
    reruns = [seen for seen in history if seen.run == marked.run]
    outcome = marked.outcome or next((seen.outcome for seen in reruns if seen.outcome), "")
    contents = {marked.content, *(seen.content for seen in reruns if seen.outcome == outcome)}
    return now.outcome == outcome and now.content in contents


def still_standing(remarks: Sequence[Remark], now: Seen, history: Sequence[Seen]) -> Remark | None:
    """The latest that is about the answer as it is now."""
    return next((remark for remark in reversed(remarks) if is_same_answer(remark.seen, now, history)), None)


def marking_of(question: str, facts: Sequence[Fact], history: Sequence[Seen]) -> list[Marked | Disputed]:
    """The marks and disputes on any version of one answer, earliest first, without the marks that were taken back."""
    marking: list[Marked | Disputed] = []
    for fact in facts:
        if isinstance(fact, Marked | Disputed) and mark_in(fact).question == question:
            marking.append(fact)
        elif isinstance(fact, Unmarked) and fact.question == question:
            _take_back(marking, fact.seen, history)
    return marking


def _take_back(marking: list[Marked | Disputed], seen: Seen, history: Sequence[Seen]) -> None:
    """If the marks had settled a doubt about an earlier mark, that doubt comes back, with the earlier mark."""
    for place in reversed(range(len(marking))):
        fact = marking[place]
        if not is_same_answer(mark_in(fact).seen, seen, history):
            continue
        if isinstance(fact, Disputed):
            return
        del marking[place]
        if fact.settles in _DOUBTS_ABOUT_A_MARK:
            return


def mark_in(fact: Marked | Disputed) -> Marked:
    return fact.mark if isinstance(fact, Disputed) else fact


def fits_rubric(mark: Marked, question: EditionQuestion) -> bool:
    """False if the rubric has changed so much that the mark's items no longer say what it was."""
    if mark.ticked is None:
        return True
    starts_as_it_did = mark.is_from_full == question.starts_from_full or not question.points
    has_unclear_item = any(item in question.unclear_items for item in mark.ticked)
    return bool(question.rubric) and starts_as_it_did and not has_unclear_item


def points_for(mark: Marked, question: EditionQuestion) -> float | None:
    """What its items come to now, or else the same share of the points as it was given."""

    def scaled(points: float) -> float:
        return points if mark.out_of == question.points else points * question.points / mark.out_of

    if mark.score is None:
        return None
    if mark.ticked is None or not fits_rubric(mark, question):
        return scaled(mark.score)
    total = question.score_of(mark.ticked) + scaled(mark.adjustment)
    return min(max(total, 0.0), question.points)
