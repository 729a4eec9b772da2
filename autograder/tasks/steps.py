"""How far a learner is with each notebook, and which one comes next."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """One notebook on the route through the course."""

    name: str
    total: int
    passed: int = 0
    is_started: bool = False
    problem: str = ""
    unwritten: Sequence[str] = ()
    has_rubrics: bool = False

    @property
    def is_problem_set(self) -> bool:
        return self.name.startswith("assignments/")

    @property
    def is_complete(self) -> bool:
        return self.passed == self.total and not self.unwritten


def next_step(steps: Sequence[Step]) -> Step | None:
    """A lecture's exercises are optional, so one is suggested only until its problem set has been started."""
    for i, step in enumerate(steps):
        problem_set = next(each for each in steps[i:] if each.is_problem_set)
        if not step.is_complete and (step.is_problem_set or not problem_set.is_started):
            return step
    return None
