"""An error costs marks once. This one rule serves both the notebook's `check` and the grader.

If an answer uses an earlier answer that is wrong, it is worked out again with a right one standing in.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autograder.checking.attempt import AnswerRun, RightValue, StandIns
from autograder.checking.diagnose import diagnose, listed
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict


@dataclass(frozen=True)
class EarlierAnswer:
    #: The student's variable that holds it.
    variable: str
    trial: Trial
    outcome: Outcome


def assess(trial: Trial, run: Callable[[StandIns], AnswerRun], earlier: Sequence[EarlierAnswer]) -> Verdict:
    """`run` works out the student's answer with the stand-ins that it is given."""
    functions = right_functions(trial, earlier)
    attempt = run(functions)
    verdict = diagnose(trial, attempt)
    if attempt.stand_ins_used:
        unaided = verdict if verdict.is_right else diagnose(trial, run({}))
        verdict = unaided if unaided.credit > verdict.credit else _with_note(verdict, attempt.stand_ins_used)

    values = _right_values(trial, earlier)
    if verdict.is_right or not values:
        return verdict
    attempt = run({**functions, **values})
    carried = diagnose(trial, attempt)
    if carried.credit <= verdict.credit:
        return verdict  # what else this run said could give a right value away
    only_rounded = right_variables(earlier)
    return _with_note(
        replace(carried, example=""), [name for name in attempt.stand_ins_used if name not in only_rounded]
    )


def right_functions(trial: Trial, earlier: Sequence[EarlierAnswer]) -> StandIns:
    """A function may call those that its exercise builds on. A value may call any."""
    return {
        answer.variable: answer.trial.exercise.reference
        for answer in earlier
        if answer.trial.exercise.cases and answer.outcome is not Outcome.RIGHT
        if trial.exercise.cases is None or answer.trial.name in trial.exercise.builds_on
    }


def right_variables(earlier: Sequence[EarlierAnswer]) -> list[str]:
    return [answer.variable for answer in earlier if answer.outcome is Outcome.RIGHT]


def _right_values(trial: Trial, earlier: Sequence[EarlierAnswer]) -> StandIns:
    """For each earlier value that is wrong, or that was rounded as its question asked."""
    if not trial.exercise.is_value:
        return {}
    values = {}
    for answer in earlier:
        exercise = answer.trial.exercise
        is_wrong = answer.outcome in (Outcome.WRONG, Outcome.MISTAKE, Outcome.MISSHAPEN)
        is_rounded = answer.outcome is Outcome.RIGHT and exercise.decimals is not None
        if exercise.is_value and (is_wrong or is_rounded):
            values[answer.variable] = RightValue(lambda known=answer.trial: known.expected[0])  # type: ignore[misc]
    return values


def _with_note(verdict: Verdict, stand_ins: Sequence[str]) -> Verdict:
    if not stand_ins:
        return verdict
    note = f"A right {listed(stand_ins)} stood in for yours, which does not pass its own check yet."
    return replace(verdict, note=f"{note} {verdict.note}".strip())
