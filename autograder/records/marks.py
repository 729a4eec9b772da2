"""What becomes of a person's mark when a submission is graded again."""

from dataclasses import dataclass

from autograder.grading.result import Question


@dataclass(frozen=True)
class Mark:
    """One question's row in the gradebook."""

    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_marking: bool

    @property
    def score(self) -> float | None:
        base = self.auto_score if self.manual_score is None else self.manual_score
        return None if base is None else base + (self.extra_credit or 0)

    @property
    def is_by_hand(self) -> bool:
        return self.manual_score is not None or bool(self.extra_credit)


@dataclass(frozen=True)
class Basis:
    """The question as we last recorded it, which is what any mark was given for."""

    file_digest: str
    answer_digest: str
    points: float
    score: float | None
    doubt: str


def carried_over(old: Mark, basis: Basis | None, question: Question, *, has_changed: bool) -> Mark:
    """A mark stays on an unchanged answer, as the same share of its points. A changed one is to be marked again."""
    is_open = question.score is None or bool(question.doubt)
    if has_changed or (basis and not basis.points and question.points):
        return Mark(question.score, None, None, is_open or old.is_by_hand)
    if old.manual_score is not None:
        scale = question.points / basis.points if basis and basis.points else 1
        return Mark(question.score, old.manual_score * scale, old.extra_credit, False)
    if basis and question.score is not None and (basis.score, basis.doubt) == (question.score, question.doubt):
        is_open = old.needs_marking  # a person may have settled a doubt, or have yet to
    return Mark(question.score, None, old.extra_credit, is_open)
