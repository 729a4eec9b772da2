"""Where one student stands: the stored result, joined with the gradebook's marks and the late policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.grading.result import Question, Result
from autograder.grading.submission import Origin
from autograder.records.deadlines import Lateness
from autograder.records.marks import Mark


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs_marking"
    UNREADABLE = "unreadable"
    MISSING = "missing"


@dataclass(frozen=True)
class Standing:
    student: str
    origin: Origin
    result: Result = Result()
    marks: Mapping[str, Mark] = field(default_factory=dict)
    comments: Mapping[str, str] = field(default_factory=dict)
    earlier_marks: Mapping[str, str] = field(default_factory=dict)
    lateness: Lateness = Lateness()
    #: Whether the problem set has changed since this was graded, or stock nbgrader has overwritten the scores.
    is_stale: bool = False
    #: Why the file that was graded may not be the right one.
    caveat: str = ""
    #: Other students whose data were made from the same id.
    shares_id_with: Sequence[str] = ()

    @property
    def label(self) -> str:
        return f"{self.origin.name} ({self.student})" if self.origin.name else self.student

    @property
    def status(self) -> Status:
        if self.result.unreadable:
            return Status.UNREADABLE
        if not self.result.questions:
            return Status.MISSING
        return Status.NEEDS_MARKING if self.unmarked or self.is_stale else Status.GRADED

    @property
    def unmarked(self) -> list[Question]:
        return [question for question in self.result.questions if self.score_of(question) is None]

    def score_of(self, question: Question) -> float | None:
        """None while the question waits for a person."""
        mark = self.marks.get(question.grade_id)
        return None if mark is None or (mark.needs_marking and mark.manual_score is None) else mark.score

    @property
    def auto_score(self) -> float | None:
        scores = [question.score or 0 for question in self.result.questions if not question.by_hand]
        return sum(scores) if self.result.questions else None

    @property
    def penalty(self) -> float:
        """Points lost for lateness. They never take a score below 0."""
        return min(self.lateness.share * sum(question.points for question in self.result.questions), self._earned)

    @property
    def score(self) -> float | None:
        """The final score. Work that is unfinished, unreadable or missing has none."""
        return self._earned - self.penalty if self.status is Status.GRADED else None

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
        lines = [f"{_some(ids)}: {reason}" for reason, ids in reasons.items()]
        if self.is_stale:
            lines.append("The problem set, or the gradebook's scores, changed after grading. Run `mlr grade` again.")
        if self.caveat and self.caveat not in reasons:
            lines.append(self.caveat)
        if self.origin.unread_time:
            lines.append(f"The time {self.origin.unread_time!r} could not be read, so lateness is unknown.")
        if self.shares_id_with:
            lines.append(f"Used the same id ({self.result.data_id}) as {', '.join(self.shares_id_with)}.")
        return lines

    @property
    def _earned(self) -> float:
        return sum(self.score_of(question) or 0 for question in self.result.questions)


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids) if len(ids) < 4 else f"{len(ids)} questions"
