"""What one question of the attempt that counts has earned, or why it waits for a person."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from autograder.records.facts import Commented, Disputed, Edition, ExtraCredit, Fact, Marked, every
from autograder.records.marks import (
    fits_rubric,
    is_same_answer,
    mark_in,
    marking_of,
    points_for,
    sightings,
    still_standing,
)
from autograder.records.reasons import Cause, Reason
from autograder.records.values import EditionQuestion, SavedAnswer, Seen

#: Stands for all the questions together, in a file that cannot be read. No real grade id has a space.
WHOLE_FILE = " whole file"
#: In `Marked.settles`, for a mark that accepted a doubt whose cause was not stored.
ANY_DOUBT = "any"


@dataclass(frozen=True)
class CandidateMark:
    """One of the marks that a doubt is about, with the comment that goes with it."""

    mark: Marked
    comment: str = ""


@dataclass(frozen=True)
class QuestionScore:
    question: EditionQuestion
    #: None if the attempt has not been judged on this question.
    answer: SavedAnswer | None = None
    #: The mark that counts.
    mark: Marked | None = None
    extra_credit: float | None = None
    doubt: Reason | None = None
    #: The marks that disagree, or the one that a change of rubric has left unclear.
    candidates: Sequence[CandidateMark] = ()
    #: What was given for an answer that has since changed.
    outdated_mark: Marked | None = None
    outdated_extra_credit: float | None = None

    @property
    def comment_id(self) -> str:
        """The grade id that a comment on this question goes with."""
        return (self.answer.answer_id if self.answer else "") or self.question.grade_id

    @property
    def has_changed_since_marking(self) -> bool:
        return bool(self.outdated_mark or self.outdated_extra_credit)

    @property
    def automatic(self) -> float | None:
        if self.answer is None:
            return None
        if not self.question.points:
            return 0.0
        return None if self.answer.credit is None else self.answer.credit * self.question.points

    @property
    def by_marker(self) -> float | None:
        return points_for(self.mark, self.question) if self.mark else None

    @property
    def score(self) -> float | None:
        """None while the question waits for a person."""
        base = self.by_marker
        if base is None and not (self.question.points and self._is_unsettled):
            base = self.automatic
        return None if base is None else base + (self.extra_credit or 0)

    @property
    def _is_unsettled(self) -> bool:
        if self.doubt:
            return self.mark is None or self.mark.settles not in (self.doubt.cause, ANY_DOUBT)
        return self.has_changed_since_marking


def whole_file_question(edition: Edition) -> EditionQuestion:
    return EditionQuestion(WHOLE_FILE, edition.max_score, by_hand=True, title="The whole problem set")


def score_question(
    question: EditionQuestion, answer: SavedAnswer, seen: Seen, facts: Sequence[Fact], doubt: Reason | None
) -> QuestionScore:
    """`facts` are the team's. `doubt` is why the automatic score alone would not do, if it would not."""
    grade_id = question.grade_id
    history = sightings(facts, grade_id)
    credits = [credit for credit in every(ExtraCredit, facts) if credit.question == grade_id]
    credit = still_standing(credits, seen, history)
    scored = QuestionScore(question, answer, extra_credit=(credit.points or None) if credit else None)

    # A mark out of 0 has no share of the points, so it means something only while there are none.
    marking = [fact for fact in marking_of(grade_id, facts, history) if mark_in(fact).out_of or not question.points]
    marks = every(Marked, marking)
    mark = still_standing(marks, seen, history)
    on_this_answer = [fact for fact in marking if is_same_answer(mark_in(fact).seen, seen, history)]
    if disputes := every(Disputed, takewhile(lambda fact: isinstance(fact, Disputed), reversed(on_this_answer))):
        candidates = _candidates(mark, disputes[::-1])
        scores = ", ".join(_who_gave_what(candidate.mark, question) for candidate in candidates)
        return replace(scored, doubt=Reason(Cause.MARKS_DIFFER, (scores,)), candidates=candidates)
    if mark and not fits_rubric(mark, question):
        return replace(scored, doubt=Reason(Cause.RUBRIC_UNCLEAR), candidates=[CandidateMark(mark)])
    if mark and mark.or_out_of:
        figures = tuple(f"{figure:g}" for figure in (mark.score or 0, mark.out_of, mark.or_out_of))
        return replace(scored, doubt=Reason(Cause.POINTS_UNCLEAR, figures))
    if mark:
        return replace(scored, mark=mark, doubt=doubt)

    had_score = bool(marks) and (marks[-1].score is not None or bool(marks[-1].description))
    return replace(
        scored,
        doubt=doubt,
        outdated_mark=marks[-1] if had_score else None,
        outdated_extra_credit=(credits[-1].points or None) if credits and credit is None else None,
    )


def comments_on(
    answers: Collection[tuple[str, Seen]], scores: Sequence[QuestionScore], facts: Sequence[Fact]
) -> tuple[dict[str, str], dict[str, str]]:
    """By grade id: the comments on the answers as they stand, and the last one on each answer that has changed."""
    current, outdated = {}, {}
    all_comments = every(Commented, facts)
    changed = {scored.comment_id for scored in scores if scored.has_changed_since_marking}
    for grade_id, seen in answers:
        comments = [comment for comment in all_comments if comment.answer == grade_id]
        if not comments:
            continue
        history = sightings(facts, grade_id)
        standing = still_standing(comments, seen, history)
        if standing and standing.text:
            current[grade_id] = standing.text
        elif standing is None or grade_id in changed:
            earlier = [comment.text for comment in comments if not is_same_answer(comment.seen, seen, history)]
            if earlier and earlier[-1]:
                outdated[grade_id] = earlier[-1]
    return current, outdated


def _candidates(standing: Marked | None, disputes: Sequence[Disputed]) -> list[CandidateMark]:
    """An assistant's later word replaces their own earlier one."""
    candidates = [CandidateMark(standing, disputes[0].other_comment)] if standing else []
    candidates += [CandidateMark(dispute.mark, dispute.comment) for dispute in disputes]
    by_marker = {candidate.mark.assistant or place: candidate for place, candidate in enumerate(candidates)}
    return list(by_marker.values())


def _who_gave_what(mark: Marked, question: EditionQuestion) -> str:
    return f"{mark.assistant or 'you'} {points_for(mark, question) or 0:g}"
