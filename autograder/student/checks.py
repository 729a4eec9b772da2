"""The functions that a student calls in a notebook."""

import linecache
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import pandas as pd

from autograder.checking import stock
from autograder.checking.attempt import AnswerRun, StandIns, attempt
from autograder.checking.causes.explain import explain
from autograder.checking.causes.of_values.explain import explain_value
from autograder.checking.causes.of_values.statements import ValueReport, study_statements
from autograder.checking.causes.repairs import Report, try_edits
from autograder.checking.diagnose import diagnose, is_blank, with_hidden
from autograder.checking.display import Card, show, verdict_card
from autograder.checking.exercise import Case, Exercise
from autograder.checking.follow_through import EarlierAnswer, assess, right_functions, right_variables
from autograder.checking.forms import Form, fault_in_form, remark_on
from autograder.checking.plain import plain_copy
from autograder.checking.recomputing import defined_again, with_stand_ins
from autograder.checking.replay.copies import without_using_up
from autograder.checking.replay.functions import notebook_of
from autograder.checking.replay.history import read_history
from autograder.checking.replay.replayer import Replayer
from autograder.checking.shared import form_in
from autograder.checking.trial import Trial
from autograder.checking.verdict import Verdict
from autograder.exercises import UnknownExercise, find, find_if_any, make_data
from autograder.student.personal import table_for_check


def check(name: str, answer: Any, *given: Any, hidden: bool = False) -> Verdict | float | None:
    """Check your function or value for the exercise `name`, and show what, if anything, is wrong with it.

    `given` is what the answer depends on, such as your student id. With `hidden`, a function is also tried on the
    course's hidden cases. The result is true if the answer is right. Under stock nbgrader, it is the score.
    """
    if form := _form(name):
        return _check_form(name, form, answer)
    try:
        trial = _trial(name, _find(name), plain_copy(given))
    except UnknownExercise as problem:
        if stock.is_running() or not isinstance(name, str):
            raise  # nbgrader would give full marks to a cell that ran to its end
        footer = (
            "Check the name, and that every file from this notebook's handout is beside it. "
            "If it is your instructor's own exercise, it will be checked when your work is graded."
        )
        show(Card("○ Not checked here", name, str(problem), footer=footer))
        return None
    if trial.cases is None:
        verdict = _judge_value(trial, answer, sys._getframe(1))
    else:
        verdict = _judge_function(trial, answer, explained=True)
    if hidden and verdict.credit and trial.cases is not None:
        verdict = with_hidden(verdict, _judge_function(Trial(name, trial.exercise, stock.secret()), answer))
    if not stock.is_running():
        show(verdict_card(name, verdict))
        return verdict
    score = stock.score(name, verdict)
    if not hidden or score is not None:
        show(verdict_card(name, verdict))
    return score


def hint(name: str, number: int = 1) -> None:
    """Show a hint. Each goes further than the one before: hint(name), hint(name, 2), and so on."""
    if _form(name):
        show(Card("No hints here", name, "Your instructor has not handed out hints for this exercise."))
        return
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
    exercise = None if _form(name) else _find(name)
    if exercise and exercise.solution:
        show(Card("Solution", name, preformatted=textwrap.dedent(exercise.solution).strip(), footer=exercise.remark))
    else:
        show(Card("No solution here", name, f'This question belongs to a problem set. Try `hint("{name}")`.'))


def practice_data(name: str, student_id: str | int = "") -> pd.DataFrame:
    """A simulated table for a problem set. Some are made from your student id, so that they are yours alone."""
    return make_data(name, student_id)


def _course() -> Path | None:
    """The instructor's course, if nbgrader is running this notebook, or if it lies in the course's source/."""
    return stock.course() or stock.course_of_source()


def _trial(name: str, exercise: Exercise, given: Case) -> Trial:
    if exercise.data:
        return Trial(name, exercise, table=table_for_check(exercise.data))
    return Trial(name, exercise, given=given)


def _find(name: str) -> Exercise:
    return find(name, _course(), beside=Path())


def _form(name: str) -> Form | None:
    """The form of an exercise that stays with the instructor. It never takes the place of the exercise in grading."""
    if stock.is_grading() or _course():
        return None
    with suppress(ValueError):  # the file is damaged, which `_find` reports
        return form_in(Path(), name)
    return None


def _check_form(name: str, form: Form, answer: Any) -> Verdict | None:
    fault = fault_in_form(name, form, answer)
    if fault is None:
        message = "Your answer has the right form. Whether it is correct, you will learn from your feedback."
        show(Card("○ Ready to hand in", name, message, footer=remark_on(form, answer)))
    elif stock.is_running():
        stock.score(name, fault)
    else:
        show(verdict_card(name, fault))
    return fault


def _judge_function(trial: Trial, answer: Any, explained: bool = False) -> Verdict:
    builds_on = trial.exercise.builds_on
    earlier = _earlier_answers(builds_on, notebook_of(answer), ())
    attempts: list[AnswerRun] = []

    def run(stand_ins: StandIns) -> AnswerRun:
        attempts.append(attempt(answer, trial.cases, stand_ins))
        return attempts[-1]

    def try_its_edits(cases: Sequence[Case], chosen: Sequence[int] | None) -> Report:
        return try_edits(answer, cases, right_functions(trial, earlier), builds_on, chosen)

    verdict = assess(trial, run, earlier)
    return explain(trial, attempts[0], verdict, try_its_edits) if explained else verdict


def _judge_value(trial: Trial, answer: Any, caller: FrameType) -> Verdict:
    notebook = caller.f_globals
    variables = [name for name, value in notebook.items() if value is answer]
    own = attempt(without_using_up(answer, notebook), None, {})
    verdict = diagnose(trial, own)
    if verdict.is_right or not trial.exercise.is_value:
        return verdict
    # A value may be blank only because an earlier answer made its cell fail. Every blank is the same object, so it
    # can be traced only by its name.
    if is_blank(own) and trial.name not in variables:
        return verdict
    # `_ih` is IPython's list of the cells that have been run. Its last cell has run only as far as this check.
    last_line = caller.f_lineno if caller.f_code.co_name == "<module>" and _is_in_cell(caller) else None
    history = read_history(notebook.get("_ih", ()), notebook, last_line=last_line)
    variable = trial.name if trial.name in variables else history.last_written(variables)
    if variable is None:
        return explain_value(trial, own, verdict, ValueReport)

    names = Replayer(variable, history, notebook).names - {variable, trial.name}
    used = {
        name: notebook[name]
        for name in sorted(names & notebook.keys())
        if _can_stand_in(name, notebook[name], trial.given)
    }
    for name, value in used.items():
        is_function = isinstance(value, FunctionType)
        used[name] = (
            (defined_again(name, history, notebook) or value) if is_function else without_using_up(value, notebook)
        )
    earlier = _earlier_answers(used, used, trial.given)
    attempts: list[AnswerRun] = []

    def run(stand_ins: StandIns) -> AnswerRun:
        attempts.append(with_stand_ins(variable, history, notebook, stand_ins) or own)
        return attempts[-1]

    def study() -> ValueReport:
        stand_ins = right_functions(trial, earlier)
        return study_statements(
            variable, history, notebook, stand_ins, right_variables(earlier), attempts[0].answers[0]
        )

    verdict = assess(trial, run, earlier)
    return explain_value(trial, attempts[0], verdict, study)


def _is_in_cell(frame: FrameType) -> bool:
    """Whether the code is a cell's own, and not that of a magic or of `eval`."""
    return bool(linecache.getline(frame.f_code.co_filename, frame.f_lineno))


def _can_stand_in(name: str, variable: Any, given: Case) -> bool:
    """Whether this variable holds the answer to an exercise, for which a right answer can be had here."""
    try:
        exercise = find_if_any(name, _course(), beside=Path())
    except UnknownExercise:  # a fault in a file for another problem set
        return False
    if exercise is None:
        return False
    if exercise.cases:
        return isinstance(variable, FunctionType)
    return exercise.is_value and (bool(exercise.data) or len(exercise.parameters) in (0, len(given)))


def _earlier_answers(names: Iterable[str], notebook: Mapping[str, Any], given: Case) -> list[EarlierAnswer]:
    """Judge these of the notebook's variables, without showing anything."""
    earlier = []
    for name in names:
        exercise = _find(name)
        if exercise.cases:
            trial = Trial(name, exercise)
            verdict = _judge_function(trial, notebook.get(name))
        else:
            trial = _trial(name, exercise, given if exercise.parameters else ())
            verdict = diagnose(trial, attempt(notebook.get(name), None, {}))
        earlier.append(EarlierAnswer(name, trial, verdict.outcome))
    return earlier
