"""What a marker enters for one answer, and the facts that record it."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.records.facts import Commented, Marked, Unmarked
from autograder.records.marks import fits_rubric, points_for
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing
from autograder.records.values import EditionQuestion, Seen
from autograder.storage.encoding import to_json
from autograder.storage.ledger import Ledger


@dataclass(frozen=True)
class MarkEntry:
    """What a marker enters for one answer: rubric items with an adjustment, or a free score, or neither."""

    #: The ids of the rubric items that were given. None if the mark does not use the rubric.
    ticked: Sequence[int] | None = None
    adjustment: float = 0.0
    score: float | None = None
    comment: str = ""

    @property
    def is_marked(self) -> bool:
        return self.ticked is not None or self.score is not None


@dataclass(frozen=True)
class Answer:
    """One team's answer to one question, in the attempt that counts."""

    standing: Standing
    scored: QuestionScore

    @property
    def question(self) -> EditionQuestion:
        return self.scored.question

    @property
    def is_doubt(self) -> bool:
        return bool(self.scored.doubt) or self.scored.has_changed_since_marking

    @property
    def seen(self) -> Seen:
        return self.standing.seen[self.question.grade_id]

    @property
    def entry(self) -> MarkEntry:
        comment = self.standing.comments.get(self.scored.comment_id, "")
        return entry_of(self.scored.mark, self.question, comment)

    @property
    def appearance(self) -> str:
        """A digest of what the marker is shown: the answer, and any marks on it that disagree."""
        return digest(to_json([self.seen.outcome, self.seen.content, self.scored.candidates]))[:12]

    @property
    def revision(self) -> str:
        """Text that changes when the answer, its mark or its comment does. The rubric's points do not affect it."""
        marking_digest = digest(to_json([self.scored.mark, self.entry.comment]))[:12]
        return f"{self.appearance}.{marking_digest}"


def answers_of(standing: Standing) -> dict[str, Answer]:
    """A student's answers that have been checked, by grade id."""
    return {scored.question.grade_id: Answer(standing, scored) for scored in standing.questions if scored.answer}


def handle_of(secret: str, problem_set: str, student: str) -> str:
    """An anonymous id for a student in one problem set. Answers are marked in the order of their handles."""
    return hmac.new(secret.encode(), f"handle/{problem_set}/{student}".encode(), "sha256").hexdigest()[:16]


def entry_of(mark: Marked | None, question: EditionQuestion, comment: str) -> MarkEntry:
    """A stored mark as the page shows it, scaled to the points that the question has now."""
    if mark is None or mark.score is None:
        return MarkEntry(comment=comment)
    if mark.ticked is None or not fits_rubric(mark, question):
        return MarkEntry(score=points_for(mark, question), comment=comment)
    adjustment = mark.adjustment * question.points / mark.out_of if mark.adjustment else 0.0
    ticked = tuple(sorted(item.id for item in question.rubric if item.id in mark.ticked))
    return MarkEntry(ticked=ticked, adjustment=adjustment, comment=comment)


def read_entry(data: Any, out_of: Any) -> MarkEntry:
    """Read an entry that came from the page or from a file of marks. A ValueError says what is wrong with it."""
    match data:
        case {"ticked": list() | None as ticked, "adjustment": adjustment, "score": score, "comment": str(comment)}:
            _check_numbers(0 if score is None else score, adjustment, out_of)
            if not all(type(item_id) is int for item_id in ticked or ()):
                raise ValueError("a rubric item is not known")
            if len(comment) > limits.COMMENT_TEXT:
                raise ValueError(f"a comment has over {limits.COMMENT_TEXT:,} characters")
            comment = comment.strip().encode(errors="replace").decode()
            if ticked is None:
                return MarkEntry(score=score, comment=comment)
            return MarkEntry(ticked=tuple(sorted(set(ticked))), adjustment=adjustment, comment=comment)
    raise ValueError("a mark is incomplete")


def as_mark(entry: MarkEntry, question: EditionQuestion, seen: Seen, out_of: float) -> Marked:
    """The fact that records an entry. `out_of` is what the question was worth when the entry was made."""
    if entry.ticked is None:
        return Marked(question=question.grade_id, seen=seen, score=entry.score, out_of=out_of)
    mark = Marked(
        question=question.grade_id,
        seen=seen,
        score=0,
        out_of=out_of,
        ticked=entry.ticked,
        adjustment=entry.adjustment,
        is_from_full=question.starts_from_full,
    )
    proportion = (points_for(mark, question) or 0) / question.points if question.points and out_of else 0
    return replace(mark, score=round(proportion * out_of, 10))


def record(ledger: Ledger, answer: Answer, entry: MarkEntry) -> None:
    """Add to the record whatever this entry changes: the mark, the comment, or both."""
    question = answer.question
    before = answer.entry
    doubt = answer.scored.doubt
    student = answer.standing.marks_filed_under
    has_unknown_item = not set(entry.ticked or ()) <= {item.id for item in question.rubric}
    is_rubric_gone = entry.ticked is not None and not question.rubric
    if has_unknown_item or is_rubric_gone:
        raise CourseError("The rubric has changed since this page showed it.")
    has_mark_changed = replace(entry, comment="") != replace(before, comment="")
    if has_mark_changed:
        if entry.is_marked:
            mark = as_mark(entry, question, answer.seen, question.points)
            ledger.add(replace(mark, settles=doubt.cause if doubt else None), student)
        else:
            ledger.add(Unmarked(question.grade_id, answer.seen), student)
    if entry.comment != before.comment:
        comment_id = answer.scored.comment_id
        ledger.add(Commented(comment_id, answer.standing.seen[comment_id], entry.comment), student)


def _check_numbers(score: Any, adjustment: Any, out_of: Any) -> None:
    if not all(_is_number(value) for value in (score, adjustment, out_of)):
        raise ValueError("a score is not a number")
    is_in_range = 0 <= score <= out_of and abs(adjustment) <= out_of
    if not is_in_range:
        raise ValueError(f"a score must be from 0 to {out_of:g}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9  # the comparison is false for NaN
