"""Run an instructor's own assertions, which are the part of a test cell that is not a `check`."""

import builtins

from autograder.checking.attempt import Failure
from autograder.checking.verdict import Outcome, Verdict
from autograder.notebooks.assignment import Assignment, Part
from autograder.notebooks.matching import defined_names
from autograder.sandbox import remote
from autograder.sandbox.session import Session


def run_assertions(session: Session, assignment: Assignment, test: Part, code: str) -> tuple[Verdict, Failure | None]:
    """The verdict for the student, and any exception in full. Raises Stopped if the code does not finish."""
    asked_for = {name for part in assignment.parts for name in defined_names(part.source)}
    failure, last_value = remote.run_assertions(session, assignment.tools, code, asked_for)
    if failure:
        return _verdict_on(failure, test), failure
    credit = _credit(last_value, test.points or 0)
    if credit < 1:
        return Verdict(Outcome.WRONG, "Your answer did not pass all of the instructor's test.", credit=credit), None
    return Verdict(Outcome.RIGHT, credit=1.0), None


def _verdict_on(failure: Failure, test: Part) -> Verdict:
    if failure.kind == "NotImplementedError":
        return Verdict(Outcome.NOT_ATTEMPTED)
    # The student is told only the exception's standard name, as its message could hold a hidden test.
    kind = failure.kind if hasattr(builtins, failure.kind) else "an exception"
    visible_lines = [line.strip() for line in test.visible_assertions.split("\n")]
    line = failure.line if failure.line in visible_lines else ""
    return Verdict(Outcome.WRONG, f"The instructor's test stopped with {kind}.", example=line)


def _credit(last_value: object, points: float) -> float:
    """By nbgrader's convention, a number on a test's last line is its score."""
    if isinstance(last_value, bool):
        return float(last_value)
    if not isinstance(last_value, int | float) or not points:
        return 1.0
    return min(last_value, points) / points if last_value > 0 else 0.0
