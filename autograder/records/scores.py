"""What one question of the attempt that counts has earned, or why it waits for a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.records.facts import Commented, Disputed, Edition, ExtraCredit, Fact, Marked, every
from autograder.records.marks import (
    answer_history,
    fits_rubric,
    is_same_answer,
    latest_on_answer,
    mark_in,
    marks_and_disputes,
    points_for,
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
    #: Why a person had to look at this question. It stays here after a mark has settled it.
    doubt: Reason | None = None
    #: The marks that disagree, or the one that a change of rubric has left unclear.
    candidates: Sequence[CandidateMark] = ()
    #: The mark, and below it the extra credit, that an earlier version of the answer was given.
    outdated_mark: Marked | None = None
    outdated_extra_credit: float | None = None

    @property
    def comment_id(self) -> str:
        """The grade id that a comment on this question goes with."""
        if self.answer and self.answer.answer_id:
            return self.answer.answer_id
        return self.question.grade_id

    @property
    def has_changed_since_marking(self) -> bool:
        return bool(self.outdated_mark or self.outdated_extra_credit)

    @property
    def automatic(self) -> float | None:
        """The points that the checker gives. None if it cannot judge the answer, or has not yet done so."""
        if self.answer is None:
            return None
        if not self.question.points:
            return 0.0
        if self.answer.credit is None:
            return None
        return self.answer.credit * self.question.points

    @property
    def by_marker(self) -> float | None:
        """The points that a person gave, if they did."""
        return points_for(self.mark, self.question) if self.mark else None

    @property
    def score(self) -> float | None:
        """The marker's points or else the checker's, plus any extra credit. None while it waits for a person."""
        points = self.by_marker
        if points is None and self._can_use_automatic_score:
            points = self.automatic
        if points is None:
            return None
        return points + (self.extra_credit or 0)

    @property
    def _can_use_automatic_score(self) -> bool:
        if not self.question.points:
            return True
        if self.doubt:  # a marker must have seen this very doubt, and accepted the score
            return self.mark is not None and self.mark.settles in (self.doubt.cause, ANY_DOUBT)
        return not self.has_changed_since_marking


def whole_file_question(edition: Edition) -> EditionQuestion:
    return EditionQuestion(grade_id=WHOLE_FILE, points=edition.max_score, by_hand=True, title="The whole problem set")


def score_question(
    question: EditionQuestion, answer: SavedAnswer, seen: Seen, facts: Sequence[Fact], doubt: Reason | None
) -> QuestionScore:
    """Combine the checker's result for one answer with what markers have said about it.

    `seen` is the answer as it is now, and `facts` are the team's. `doubt` is why the automatic score needs a person.
    """
    history = answer_history(facts, question.grade_id)
    extra_credit, outdated_extra_credit = _extra_credit(question, seen, facts, history)
    scored = QuestionScore(question, answer, extra_credit=extra_credit)

    marking = marks_and_disputes(question.grade_id, facts, history)
    if question.points:  # a mark out of 0 cannot be rescaled, so it counts only while the question has no points
        marking = [fact for fact in marking if mark_in(fact).out_of]
    marks = every(Marked, marking)
    mark = latest_on_answer(marks, seen, history)

    disputes = _open_disputes(marking, seen, history)
    if disputes:
        candidates = _candidates(mark, disputes)
        who_gave_what = ", ".join(_who_gave_what(candidate.mark, question) for candidate in candidates)
        return replace(scored, doubt=Reason(Cause.MARKS_DIFFER, (who_gave_what,)), candidates=candidates)

    if mark is None:
        outdated_mark = marks[-1] if marks and _gave_points(marks[-1]) else None
        return replace(scored, doubt=doubt, outdated_mark=outdated_mark, outdated_extra_credit=outdated_extra_credit)
    if not fits_rubric(mark, question):
        return replace(scored, doubt=Reason(Cause.RUBRIC_UNCLEAR), candidates=[CandidateMark(mark)])
    if mark.or_out_of:
        numbers = (f"{mark.score or 0:g}", f"{mark.out_of:g}", f"{mark.or_out_of:g}")
        return replace(scored, doubt=Reason(Cause.POINTS_UNCLEAR, numbers))
    return replace(scored, mark=mark, doubt=doubt)


def comments_on(
    seen_by_id: Mapping[str, Seen], scores: Sequence[QuestionScore], facts: Sequence[Fact]
) -> tuple[dict[str, str], dict[str, str]]:
    """By grade id: the comments on the answers as they are now, and the last one on each answer that has changed."""
    current = {}
    outdated = {}
    all_comments = every(Commented, facts)
    changed_since_marking = {scored.comment_id for scored in scores if scored.has_changed_since_marking}
    for grade_id, seen in seen_by_id.items():
        comments = [comment for comment in all_comments if comment.answer == grade_id]
        if not comments:
            continue
        history = answer_history(facts, grade_id)
        on_this_answer = latest_on_answer(comments, seen, history)
        if on_this_answer and on_this_answer.text:
            current[grade_id] = on_this_answer.text
        elif on_this_answer is None or grade_id in changed_since_marking:
            earlier = [comment.text for comment in comments if not is_same_answer(comment.seen, seen, history)]
            if earlier and earlier[-1]:
                outdated[grade_id] = earlier[-1]
    return current, outdated


def _extra_credit(
    question: EditionQuestion, seen: Seen, facts: Sequence[Fact], history: Sequence[Seen]
) -> tuple[float | None, float | None]:
    """The extra credit on the answer as it is now, and that on an earlier version. At least one of them is None."""
    credits = [credit for credit in every(ExtraCredit, facts) if credit.question == question.grade_id]
    if not credits:
        return None, None
    current = latest_on_answer(credits, seen, history)
    if current:
        return current.points or None, None
    return None, credits[-1].points or None


def _open_disputes(marking: Sequence[Marked | Disputed], seen: Seen, history: Sequence[Seen]) -> list[Disputed]:
    """The disputes about the answer as it is now that no later mark has settled, earliest first."""
    disputes: list[Disputed] = []
    for fact in marking:
        if not is_same_answer(mark_in(fact).seen, seen, history):
            continue
        if isinstance(fact, Disputed):
            disputes.append(fact)
        else:
            disputes.clear()
    return disputes


def _candidates(first_mark: Marked | None, disputes: Sequence[Disputed]) -> list[CandidateMark]:
    """The marks that disagree. An assistant's later mark replaces their own earlier one."""
    candidates = [CandidateMark(first_mark, disputes[0].other_comment)] if first_mark else []
    candidates += [CandidateMark(dispute.mark, dispute.comment) for dispute in disputes]
    by_marker: dict[str | int, CandidateMark] = {}
    for position, candidate in enumerate(candidates):
        by_marker[candidate.mark.assistant or position] = candidate  # marks with no name are all kept
    return list(by_marker.values())


def _gave_points(mark: Marked) -> bool:
    """False for a mark that only accepted the automatic score, or that removed an earlier mark."""
    return mark.score is not None or bool(mark.description)


def _who_gave_what(mark: Marked, question: EditionQuestion) -> str:
    marker = mark.assistant or "you"
    points = points_for(mark, question) or 0
    return f"{marker} {points:g}"
