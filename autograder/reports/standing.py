"""Where one student stands: the stored result, joined with whatever a person has since entered in the gradebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from autograder.grading.gradebook import Gradebook, Mark
from autograder.grading.result import Question, Result


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs_marking"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@dataclass(frozen=True)
class Standing:
    student: str
    result: Result
    marks: Mapping[str, Mark]
    comments: Mapping[str, str]
    earlier_marks: Mapping[str, str]
    #: Other students whose data were made from the same id.
    shares_id_with: Sequence[str] = ()

    @property
    def status(self) -> Status:
        if self.result.unreadable:
            return Status.UNREADABLE
        return Status.NEEDS_MARKING if self.unmarked else Status.GRADED

    @property
    def unmarked(self) -> list[Question]:
        return [question for question in self.result.questions if self.score_of(question) is None]

    def score_of(self, question: Question) -> float | None:
        """None while the question waits for a person."""
        mark = self.marks.get(question.grade_id)
        return None if mark is None or (mark.needs_marking and mark.manual_score is None) else mark.score

    @property
    def auto_score(self) -> float | None:
        if self.result.unreadable:
            return None
        return sum(question.score or 0 for question in self.result.questions if not question.by_hand)

    @property
    def score(self) -> float | None:
        """The final score. Work that is unfinished or unreadable has none."""
        if self.status is not Status.GRADED:
            return None
        return sum(self.score_of(question) or 0 for question in self.result.questions)

    @property
    def concerns(self) -> list[str]:
        """Why this submission needs a look, beyond the ordinary marking of written answers."""
        if self.result.unreadable:
            return [self.result.unreadable]
        reasons: dict[str, list[str]] = {}
        for question in self.unmarked:
            earlier = self.earlier_marks.get(question.answer_id)
            if reason := question.doubt or (earlier and f"Changed since it was marked. {earlier}"):
                reasons.setdefault(reason, []).append(question.grade_id)
        lines = [
            f"{', '.join(ids) if len(ids) < 4 else f'{len(ids)} questions'}: {why}" for why, ids in reasons.items()
        ]
        if self.shares_id_with:
            lines.append(f"Used the same id ({self.result.data_id}) as {', '.join(self.shares_id_with[:5])}.")
        return lines


def standing_of(student: str, result: Result, gradebook: Gradebook) -> Standing:
    return Standing(
        student, result, gradebook.marks(student), gradebook.comments(student), gradebook.earlier_marks(student)
    )
