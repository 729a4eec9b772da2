"""Draw one version of an exam from its plan."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.common.errors import CourseError
from autograder.exams.exam import Exam, ExamQuestion, Student, Version
from autograder.exams.plan import DrillQuestion, Plan
from autograder.questions.catalogue import find_drill
from autograder.questions.drill import DrillError
from autograder.questions.question import Question


@dataclass(frozen=True)
class Drawing:
    """All that the numbers of every version follow from."""

    exam: Exam
    plan: Plan
    secret: str
    #: Where the instructor's own drills are.
    course: Path | None

    def version(self, number: int, student: Student | None) -> Version:
        questions: list[ExamQuestion] = []
        for position, planned in enumerate(self.plan.questions, 1):
            if isinstance(planned, DrillQuestion):
                seed = seed_from(self.secret, self.exam.name, self.exam.edition, number, position)
                questions.append(self._drawn(planned, seed))
            else:
                questions.append(planned)
        return Version(number=number, questions=tuple(questions), student=student)

    def _drawn(self, planned: DrillQuestion, seed: int) -> Question:
        try:
            question = find_drill(planned.drill, self.course).draw(seed)
        except DrillError as error:
            raise CourseError(f"{error} Nothing was written.") from None
        scale = planned.points / question.points
        return replace(question, parts=tuple(replace(part, points=part.points * scale) for part in question.parts))


def seed_from(secret: str, *labels: object) -> int:
    """It has 128 bits, so nobody can find a paper's seed by trying them, though the drills are public."""
    return int.from_bytes(hmac.digest(secret.encode(), repr(("exam", *labels)).encode(), "sha256")[:16])


def require_same_shape(version: Version, first: Version) -> None:
    for position, (question, original) in enumerate(zip(version.questions, first.questions, strict=True), 1):
        if isinstance(question, Question) and _shape(question) != _shape(original):
            raise CourseError(
                f"Question {position} has other parts or points in version {version.number} than in version "
                f"{first.number}, so the versions would not be alike. Nothing was written. "
                f"To find the cause, run: mlr drill {question.name}"
            )


def _shape(question: ExamQuestion) -> Sequence[object]:
    return [(type(part), round(part.points, 6)) for part in question.parts] if isinstance(question, Question) else []
