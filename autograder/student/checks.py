"""The functions that a student calls in a notebook."""

import sys
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import pandas as pd

from autograder.checking import stock
from autograder.checking.attempt import Attempt, StandIns, attempt
from autograder.checking.carrying import behind, statements_of, with_stand_ins
from autograder.checking.causes.explain import explain
from autograder.checking.causes.repairs import Report, try_edits
from autograder.checking.diagnose import assess, diagnose, with_hidden
from autograder.checking.display import Card, show, verdict_card
from autograder.checking.exercise import Exercise
from autograder.checking.plain import plain_copy
from autograder.checking.trial import Trial
from autograder.checking.verdict import Verdict
from autograder.exercises import UnknownExercise, find, make_data


def check(name: str, answer: Any, *given: Any, hidden: bool = False) -> Verdict | float | None:
    """Check your function or value for the exercise `name`, and show what, if anything, is wrong with it.

    `given` is what the answer depends on, such as your student id. With `hidden`, a function is also tried on the
    course's hidden cases. The result is true if the answer is right. Under stock nbgrader, it is the score.
    """
    try:
        trial = Trial(name, _find(name), given=plain_copy(given))
    except UnknownExercise as problem:
        if stock.is_running() or not isinstance(name, str):
            raise
        footer = "If it is your instructor's own exercise, it will be checked when your work is graded."
        show(Card("○ Not checked here", name, str(problem), footer=footer))
        return None
    if trial.cases is None and not given:
        verdict = _judge_value(trial, answer, sys._getframe(1).f_globals)
    else:
        verdict = _judge(trial, answer, explained=True)
    if hidden and verdict.credit and trial.cases is not None:
        verdict = with_hidden(verdict, _judge(Trial(name, trial.exercise, stock.secret()), answer))
    if not stock.is_running():
        show(verdict_card(name, verdict))
        return verdict
    score = stock.score(name, verdict)
    if not hidden or score is not None:
        show(verdict_card(name, verdict))
    return score


def hint(name: str, number: int = 1) -> None:
    """Show a hint. Each goes further than the one before: hint(name), hint(name, 2), and so on."""
    exercise = _find(name)
    count = len(exercise.hints)
    if not 1 <= number <= count:
        show(Card("No such hint", name, f"This exercise has {count} hint{'s' * (count != 1)}."))
        return
    if number < count:
        footer = f'For the next one, run `hint("{name}", {number + 1})`.'
    elif exercise.solution:
        footer = f'For a worked answer, run `solution("{name}")`.'
    else:
        footer = f"See {exercise.see}." if exercise.see else ""
    show(Card(f"Hint {number} of {count}", name, exercise.hints[number - 1], footer=footer, see=exercise.see))


def solution(name: str) -> None:
    """Show the worked solution of a lecture's exercise. A problem set's solutions are never shown."""
    exercise = _find(name)
    if exercise.solution:
        show(Card("Solution", name, preformatted=textwrap.dedent(exercise.solution).strip(), footer=exercise.remark))
    else:
        show(Card("No solution here", name, f'This question belongs to a problem set. Try `hint("{name}")`.'))


def practice_data(name: str, student_id: str | int = "") -> pd.DataFrame:
    """A simulated table for a problem set. Some are made from your student id, so that they are yours alone."""
    return make_data(name, student_id)


def _find(name: str) -> Exercise:
    return find(name, stock.course(), beside=Path())


def _judge(trial: Trial, answer: Any, explained: bool = False) -> Verdict:
    notebook, spared = getattr(answer, "__globals__", {}), trial.exercise.builds_on
    stand_ins = _stand_ins(spared, notebook)
    attempts: list[Attempt] = []

    def run(helpers: StandIns) -> Attempt:
        attempts.append(attempt(answer, trial.cases, helpers))
        return attempts[-1]

    verdict = assess(trial, run, stand_ins)
    if not explained:
        return verdict
    return explain(
        trial, attempts[0], verdict, lambda cases, chosen: try_edits(answer, cases, stand_ins, spared, chosen)
    )


def _judge_value(trial: Trial, answer: Any, notebook: dict[str, Any]) -> Verdict:
    """A value that is wrong only because one of the notebook's functions is wrong counts as right, with a note."""
    own = attempt(answer, None, {})
    verdict, again = diagnose(trial, own), None
    if not verdict.is_right and notebook.get(trial.name) is answer:
        statements = statements_of(notebook.get("_ih", ()))  # IPython's list of the cells that have been run
        called = [name for name in behind(trial.name, statements)[1] if isinstance(notebook.get(name), FunctionType)]
        stand_ins = _stand_ins(filter(_is_function_exercise, called), notebook)
        if again := with_stand_ins(trial.name, statements, notebook, stand_ins):
            verdict = assess(trial, lambda helpers: again if helpers else own, stand_ins)
    return explain(trial, again or own, verdict, lambda *_: Report())


def _is_function_exercise(name: str) -> bool:
    try:
        return _find(name).cases is not None
    except UnknownExercise:
        return False


def _stand_ins(names: Iterable[str], notebook: Mapping[str, Any]) -> StandIns:
    """Right versions of those of the notebook's functions that fail their own checks."""
    trials = [Trial(name, _find(name)) for name in names]
    return {each.name: each.exercise.reference for each in trials if not _judge(each, notebook.get(each.name)).is_right}
