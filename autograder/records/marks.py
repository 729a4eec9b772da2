"""Which marks still count, and what they are worth now.

A mark counts while the answer that the marker saw is unchanged. If that answer comes back, so does its mark.
Several functions take the `history` of an answer, which is the list that `sightings` returns.
"""

from collections.abc import Sequence
from typing import TypeVar

from autograder.common.files import digest
from autograder.records.attempts import Attempt
from autograder.records.facts import Commented, Disputed, Edition, ExtraCredit, Fact, Judged, Marked, Unmarked, every
from autograder.records.reasons import Cause
from autograder.records.values import EditionQuestion, Seen

AnswerFact = TypeVar("AnswerFact", Marked, Commented, ExtraCredit)
#: For a mark that was made on an unknown version of an answer. No real answer is ever the same as this.
UNKNOWN = Seen("unknown")
_DOUBTS_ABOUT_A_MARK = (Cause.RUBRIC_UNCLEAR, Cause.POINTS_UNCLEAR)


def run_of(file: str, edition: Edition) -> str:
    """The value of `Seen.run` for this file, when it is run on this edition's data."""
    return digest(f"{file} {edition.inputs_digest}")[:16]


def answer_history(facts: Sequence[Fact], grade_id: str) -> list[Seen]:
    """How this answer looked each time that it was judged."""
    return [judged.seen[grade_id] for judged in every(Judged, facts) if grade_id in judged.seen]


def is_same_answer(marked: Seen, now: Seen, history: Sequence[Seen]) -> bool:
    """Whether the answer that was marked is the answer as it is now.

    Running the same file again may redraw a figure or reword a verdict, and that is no reason to mark it again.
    """
    if marked == now:
        return True
    reruns = [seen for seen in history if seen.run == marked.run]

    outcome = marked.outcome
    if not outcome:  # the marker saw a run that was not ours, so our first run of that file stands for it
        outcome = next((seen.outcome for seen in reruns if seen.outcome), "")

    rerun_contents = [seen.content for seen in reruns if seen.outcome == outcome]
    return now.outcome == outcome and (now.content == marked.content or now.content in rerun_contents)


def latest_on_answer(facts: Sequence[AnswerFact], now: Seen, history: Sequence[Seen]) -> AnswerFact | None:
    """The latest of these marks, comments or extra credits that is about the answer as it is now."""
    for fact in reversed(facts):
        if is_same_answer(fact.seen, now, history):
            return fact
    return None


def marks_and_disputes(question: str, facts: Sequence[Fact], history: Sequence[Seen]) -> list[Marked | Disputed]:
    """The marks and disputes on any version of one answer, earliest first, without the marks that were taken back."""
    marking: list[Marked | Disputed] = []
    for fact in facts:
        if isinstance(fact, Marked | Disputed) and mark_in(fact).question == question:
            marking.append(fact)
        elif isinstance(fact, Unmarked) and fact.question == question:
            _take_back(marking, fact.seen, history)
    return marking


def _take_back(marking: list[Marked | Disputed], seen: Seen, history: Sequence[Seen]) -> None:
    """Remove the marks on one version of an answer, from the latest backwards.

    If a mark had settled a dispute or a doubt about an earlier mark, the removal stops there, and that doubt returns.
    """
    for position in reversed(range(len(marking))):
        fact = marking[position]
        if not is_same_answer(mark_in(fact).seen, seen, history):
            continue
        if isinstance(fact, Disputed):
            return
        del marking[position]
        if fact.settles in _DOUBTS_ABOUT_A_MARK:
            return


def mark_in(fact: Marked | Disputed) -> Marked:
    return fact.mark if isinstance(fact, Disputed) else fact


def without_marks_on_others_work(facts: Sequence[Fact], attempts: Sequence[Attempt], counting: Attempt) -> list[Fact]:
    """The facts, without the marks, comments and extra credit that were given to someone else's file.

    That is a file that was retracted, or that was set aside for a partner's. Its marks would otherwise look like marks
    on an earlier version of this work. A mark stays if this work has the very same answer, since it may have been
    made before the two files were told apart.
    """
    own_files = {attempt.received.file for attempt in attempts if attempt.is_eligible or attempt is counting}
    others_files = {attempt.received.file for attempt in attempts if attempt.is_retracted or attempt.is_set_aside}
    others_files -= own_files
    if not others_files:
        return list(facts)

    others_runs = set()
    own_contents = set()
    for judged in every(Judged, facts):
        for seen in judged.seen.values():
            if judged.file in others_files:
                others_runs.add(seen.run)
            else:
                own_contents.add(seen.content)

    def is_on_others_work(fact: Fact) -> bool:
        if not isinstance(fact, Marked | Commented | ExtraCredit):
            return False
        return fact.seen.run in others_runs and fact.seen.content not in own_contents

    return [fact for fact in facts if not is_on_others_work(fact)]


def fits_rubric(mark: Marked, question: EditionQuestion) -> bool:
    """False if the rubric has changed so much that the mark's items no longer say what the marker meant."""
    if mark.ticked is None:
        return True
    has_same_starting_score = mark.is_from_full == question.starts_from_full or not question.points
    has_unclear_item = any(item in question.unclear_items for item in mark.ticked)
    return bool(question.rubric) and has_same_starting_score and not has_unclear_item


def points_for(mark: Marked, question: EditionQuestion) -> float | None:
    """What a mark is worth now: the total of its rubric items, or else the same fraction of the question's points."""

    def rescaled(points: float) -> float:
        if mark.out_of == question.points:
            return points
        return points * question.points / mark.out_of

    if mark.score is None:
        return None
    if mark.ticked is None or not fits_rubric(mark, question):
        return rescaled(mark.score)
    total = question.score_of(mark.ticked) + rescaled(mark.adjustment)
    return min(max(total, 0.0), question.points)
