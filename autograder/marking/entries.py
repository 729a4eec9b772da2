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
    """An answer is marked by the rubric's items, with any adjustment, or else by a free score, or not at all."""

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
        return entry_of(self.scored.mark, self.question, self.standing.comments.get(self.scored.comment_id, ""))

    @property
    def appearance(self) -> str:
        """Changes when the answer does, or a dispute about it does."""
        return digest(to_json([self.seen.outcome, self.seen.content, self.scored.candidates]))[:12]

    @property
    def revision(self) -> str:
        """Changes with the answer or its marking, but not with the rubric's points."""
        return f"{self.appearance}.{digest(to_json([self.scored.mark, self.entry.comment]))[:12]}"


def answers_of(standing: Standing) -> dict[str, Answer]:
    return {scored.question.grade_id: Answer(standing, scored) for scored in standing.questions if scored.answer}


def handle_of(secret: str, problem_set: str, student: str) -> str:
    """Stands for a student, and tells nobody who they are. Its order is the order of marking."""
    return hmac.new(secret.encode(), f"handle/{problem_set}/{student}".encode(), "sha256").hexdigest()[:16]


def entry_of(mark: Marked | None, question: EditionQuestion, comment: str) -> MarkEntry:
    if mark is None or mark.score is None:
        return MarkEntry(comment=comment)
    if mark.ticked is None or not fits_rubric(mark, question):
        return MarkEntry(score=points_for(mark, question), comment=comment)
    adjustment = mark.adjustment * question.points / mark.out_of if mark.adjustment else 0.0
    ticked = tuple(sorted(item.id for item in question.rubric if item.id in mark.ticked))
    return MarkEntry(ticked, adjustment, None, comment)


def read_entry(data: Any, out_of: Any) -> MarkEntry:
    """From a page or a file of marks. It raises a ValueError that says what is wrong."""
    match data:
        case {"ticked": list() | None as ticked, "adjustment": extra, "score": score, "comment": str(comment)}:
            if not all(map(_is_number, (out_of, extra, 0 if score is None else score))):
                raise ValueError("a score is not a number")
            if not (0 <= (score or 0) <= out_of and abs(extra) <= out_of):
                raise ValueError(f"a score must be from 0 to {out_of:g}")
            if not all(type(item) is int for item in ticked or ()):
                raise ValueError("a rubric item is not known")
            if len(comment) > limits.COMMENT_TEXT:
                raise ValueError(f"a comment has over {limits.COMMENT_TEXT:,} characters")
            comment = comment.strip().encode(errors="replace").decode()
            if ticked is None:
                return MarkEntry(score=score, comment=comment)
            return MarkEntry(tuple(sorted(set(ticked))), extra, None, comment)
    raise ValueError("a mark is incomplete")


def as_mark(entry: MarkEntry, question: EditionQuestion, seen: Seen, out_of: float) -> Marked:
    if entry.ticked is None:
        return Marked(question.grade_id, seen, entry.score, out_of)
    mark = Marked(
        question=question.grade_id,
        seen=seen,
        score=0,
        out_of=out_of,
        ticked=entry.ticked,
        adjustment=entry.adjustment,
        is_from_full=question.starts_from_full,
    )
    share = (points_for(mark, question) or 0) / question.points if question.points and out_of else 0
    return replace(mark, score=round(share * out_of, 10))


def record(ledger: Ledger, answer: Answer, entry: MarkEntry) -> None:
    question, before, doubt = answer.question, answer.entry, answer.scored.doubt
    student = answer.standing.marks_filed_under
    has_unknown_item = not set(entry.ticked or ()) <= {item.id for item in question.rubric}
    if has_unknown_item or (entry.ticked == () and not question.rubric):
        raise CourseError("The rubric has changed since this page showed it.")
    if replace(entry, comment="") != replace(before, comment=""):
        if entry.is_marked:
            mark = as_mark(entry, question, answer.seen, question.points)
            ledger.add(replace(mark, settles=doubt.cause if doubt else None), student)
        else:
            ledger.add(Unmarked(question.grade_id, answer.seen), student)
    if entry.comment != before.comment:
        comment_id = answer.scored.comment_id
        ledger.add(Commented(comment_id, answer.standing.seen[comment_id], entry.comment), student)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e9  # which NaN is not
