"""Judge an attempt, and say as exactly as possible what is wrong with it."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import LIBRARIES, AnswerRun, Failure
from autograder.checking.compare import Misshapen, agrees, as_array, as_word, describe, is_same
from autograder.checking.derivations.judge import judge
from autograder.checking.derivations.setting import Derivation
from autograder.checking.exercise import Case, Exercise, Mistake, Tolerance
from autograder.checking.plain import Opaque
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict

NOT_ATTEMPTED = Verdict(Outcome.NOT_ATTEMPTED, "Write your answer, run its cell, and check again.")
#: True, but it names no cause. So `explain` still looks for one.
SAME_ANSWER = "Your function gives the same answer whatever its input. Compute the answer from its arguments."
_FLOORED = (
    "One of the right values is tiny, and yours stops at a lower limit. R prints `< 2.2e-16` for such a value, "
    "but that is only how it is displayed. Return the value itself."
)
_ROUNDED = 2e-3


def with_hidden(visible: Verdict, hidden: Verdict) -> Verdict:
    """The worse of two verdicts. Nothing about the hidden cases is repeated, apart from a known mistake's name."""
    if hidden.credit >= visible.credit:
        return visible
    if hidden.outcome in (Outcome.MISTAKE, Outcome.NOT_FROM_SCRATCH, Outcome.STOPPED):
        return replace(hidden, example="", note=visible.note)
    return Verdict(
        Outcome.WRONG,
        "On fresh data of the same kind as the visible examples, your function does not give the right answers. "
        "It must work from its arguments alone, for any number of rows and columns.",
        hidden.see,
        note=visible.note,
    )


def diagnose(trial: Trial, attempt: AnswerRun) -> Verdict:
    verdict = _verdict(trial, attempt)
    if not attempt.overwritten:
        return verdict
    return replace(verdict, note=overwriting_remark(trial.exercise.parameters, attempt.overwritten))


def overwriting_remark(parameters: Sequence[str], positions: Sequence[int]) -> str:
    """It costs no marks, because a question asks only for the value that is returned."""
    names = [name for position, name in enumerate(parameters) if position in positions]
    if not names:
        return ""
    copies = listed([f"{name} = {name}.copy()" for name in names])
    return (
        f"Take care: your function overwrites {listed(names)}. Each call changes the data that you pass to it, "
        f"so later results can be wrong. Start the function with {copies}, and run the notebook again from the top."
    )


def _verdict(trial: Trial, attempt: AnswerRun) -> Verdict:
    exercise = trial.exercise
    if attempt.stopped:
        return Verdict(Outcome.STOPPED, attempt.stopped)
    if is_blank(attempt):
        return NOT_ATTEMPTED
    if exercise.derivation and not attempt.failure:
        return _derivation_verdict(exercise, exercise.derivation, attempt.answers[0])
    if not all(isinstance(value, str | int) and str(value).strip() for value in trial.given):
        return Verdict(Outcome.MISSHAPEN, "This answer depends on your student id. Fill that in first.")
    if attempt.library and exercise.from_scratch:
        return not_from_scratch(attempt.library, exercise.see)
    if trial.cases is not None and not attempt.is_function and not attempt.failure:
        return not_a_function(trial.name, attempt.answers[0])
    if _matches(attempt, trial.expected, exercise.tolerance):
        return Verdict(Outcome.RIGHT, exercise.remark, credit=1.0)
    if mistake := _recognise(trial, attempt) or _general_mistake(trial, attempt):
        example = _failed_line(attempt.failure) if attempt.failure else ""
        return Verdict(Outcome.MISTAKE, mistake.message, mistake.see or exercise.see, example, mistake.credit)
    if (verdict := _wrong_only_for_integers(trial, attempt)) is not None:
        return verdict
    if attempt.failure:
        return _failed_on_a_case(trial, attempt, attempt.failure)
    return _first_difference(trial, attempt.answers)


def failed(failure: Failure, *, is_from_scratch: bool) -> Verdict:
    """The verdict on code that raised an exception."""
    if failure.kind == "NotImplementedError":
        return NOT_ATTEMPTED
    for module, library in LIBRARIES.items():
        if is_from_scratch and failure.kind == "ModuleNotFoundError" and f"'{module}'" in failure.message:
            return not_from_scratch(library, "")
    return Verdict(Outcome.ERROR, f"Your code raised `{failure.kind}`.", example=_failed_line(failure))


def _wrong_only_for_integers(trial: Trial, attempt: AnswerRun) -> Verdict | None:
    """Almost any edit that makes floats would seem to fix such a function, so its cause is named here."""
    exercise, failure = trial.exercise, attempt.failure
    pairs = zip(attempt.answers, trial.expected, strict=False)
    wrong = [i for i, pair in enumerate(pairs) if not is_same(*pair, exercise.tolerance)]
    if failure:
        wrong.append(len(attempt.answers))
    if trial.cases is None or len(wrong) != 1 or (failure and not re.search(r"\b[Ii]nt(\d|egers)", failure.message)):
        return None
    number = wrong[0]
    integers = [_integer_arrays(exercise.parameters, case) for case in trial.cases]
    if not integers[number] or sum(map(bool, integers)) > 1 or number == 0:
        return None
    message = (
        f"Your function goes wrong when there are integers in {listed(integers[number])}, as there are in a column of "
        "prices. An array that is made from integers by `copy` or `zeros_like` cannot hold fractions. "
        "Convert to floats first, with `.astype(float)`."
    )
    if failure:
        example = f"{_failed_line(failure)}\n\n{_input(trial, number)}"
    else:
        example = _example(trial, number, attempt.answers[number], trial.expected[number])
    return Verdict(Outcome.MISTAKE, message, example=example)


def _integer_arrays(names: Sequence[str], case: Case) -> list[str]:
    arguments = zip(names, case, strict=False)
    return [name for name, value in arguments if isinstance(value, np.ndarray) and value.dtype.kind == "i"]


def _failed_on_a_case(trial: Trial, attempt: AnswerRun, failure: Failure) -> Verdict:
    """If the function was right until it raised the exception, then the input is the clue, so it is shown."""
    verdict = failed(failure, is_from_scratch=trial.exercise.is_from_scratch)
    done = len(attempt.answers)
    if verdict.outcome is not Outcome.ERROR or not 0 < done < len(trial.expected):
        return verdict
    if not _matches(AnswerRun(attempt.answers), trial.expected[:done], trial.exercise.tolerance):
        return verdict
    return replace(verdict, example=f"{verdict.example}\n\n{_input(trial, done)}")


def _derivation_verdict(exercise: Exercise, derivation: Derivation, answer: Any) -> Verdict:
    answer = with_lines_joined(answer)
    if not isinstance(answer, str):
        return not_text(answer)
    verdict = judge(derivation, answer)
    if verdict.is_right:
        return replace(verdict, message=exercise.remark)
    return (
        verdict
        if verdict.outcome in (Outcome.NOT_ATTEMPTED, Outcome.UNREADABLE)
        else replace(verdict, see=exercise.see)
    )


def with_lines_joined(answer: Any) -> Any:
    """A derivation may be given as a list of its lines."""
    is_list_of_lines = isinstance(answer, list | tuple) and all(isinstance(line, str) for line in answer)
    return "\n".join(answer) if is_list_of_lines else answer


def not_a_function(name: str, answer: Any) -> Verdict:
    message = f"This exercise needs the function itself, but got {describe(answer)}."
    return Verdict(Outcome.MISSHAPEN, f"{message} Define `{name}` with `def`, and do not reuse its name.")


def not_text(answer: Any) -> Verdict:
    message = f'A derivation is text, but this is {describe(answer)}. Write it between `r"""` and `"""`.'
    return Verdict(Outcome.MISSHAPEN, message)


def answer_with_an_option(options: Sequence[str]) -> Verdict:
    quoted = ", ".join(f'`"{option}"`' for option in options)
    return Verdict(Outcome.MISSHAPEN, f"Answer with one of {quoted}.")


def not_from_scratch(library: str, see: str) -> Verdict:
    message = f"Your code hands the work to {library}. The exercise is to build it yourself, from NumPy and SciPy."
    return Verdict(Outcome.NOT_FROM_SCRATCH, message, see)


def is_blank(attempt: AnswerRun) -> bool:
    if attempt.failure:
        return attempt.failure.kind == "NotImplementedError"
    return all(answer is ... or (answer is None and not attempt.is_function) for answer in attempt.answers)


def _matches(attempt: AnswerRun, results: Sequence[Any], tolerance: Tolerance) -> bool:
    """Whether the attempt did just what `results` did: on every case, or up to the same exception."""
    done = len(attempt.answers)
    if attempt.failure:
        if done >= len(results) or not isinstance(results[done], Failure) or str(results[done]) != str(attempt.failure):
            return False
    elif done != len(results):
        return False
    return all(is_same(answer, result, tolerance) for answer, result in zip(attempt.answers, results, strict=False))


def _recognise(trial: Trial, attempt: AnswerRun) -> Mistake | None:
    """The first exact match or, failing that, one that differs only as 1 − cdf differs from a tail area."""
    exact = trial.exercise.tolerance
    for tolerance in (exact, replace(exact, absolute=exact.absolute + 1e-15)):
        for mistake, results in trial.mistaken:
            if _matches(attempt, results, tolerance):
                is_floored = _has_zero(results) and not _has_zero(attempt.answers)
                if tolerance is not exact and is_floored and _matches(attempt, trial.expected, tolerance):
                    return replace(mistake, message=_FLOORED)
                return mistake
    return None


def _has_zero(values: Sequence[Any]) -> bool:
    try:
        return not all(as_array(value).all() for value in values)
    except (TypeError, ValueError):
        return False


def _general_mistake(trial: Trial, attempt: AnswerRun) -> Mistake | None:
    """The mistakes that can be made in any function."""
    answers = attempt.answers
    if not attempt.is_function or any(isinstance(answer, Opaque) for answer in answers):
        return None
    if answers and all(answer is None for answer in answers):
        cause = "prints its answer but does not return it" if attempt.printed else "returns nothing"
        message = f"Your function {cause}. End it with `return`, so that other code can use the result."
    elif attempt.global_data:
        message = (
            f"Your function reads {listed(attempt.global_data)} from the notebook. "
            "Use only its arguments, so that it works on any data."
        )
    elif len(answers) > 1 and _all_alike(answers) and not _all_alike(trial.expected):
        message = SAME_ANSWER
    else:
        return None
    return Mistake(lambda: None, message)


def _all_alike(values: Sequence[Any]) -> bool:
    """Infinities, NaNs and empty results come of arithmetic, and are no sign that the arguments were ignored."""
    shown = {_shown(value) for value in values}
    return len(shown) == 1 and not re.search(r"\b(inf|nan)\b|\[\]", shown.pop(), re.IGNORECASE)


def _first_difference(trial: Trial, answers: Sequence[Any]) -> Verdict:
    exercise = trial.exercise
    pairs = zip(answers, trial.expected, strict=True)
    i = next(i for i, pair in enumerate(pairs) if not is_same(*pair, exercise.tolerance))
    answer, expected = answers[i], trial.expected[i]
    # The right value of a question about the real data is its solution, so it is never shown.
    example = "" if trial.cases is None else _example(trial, i, answer, expected)
    near = replace(exercise.tolerance, relative=_ROUNDED, of_largest=_ROUNDED / 100)
    if exercise.decimals:
        near = replace(near, decimals=exercise.decimals - 1)
    try:
        is_near = agrees(answer, expected, near)
    except Misshapen as problem:
        return Verdict(Outcome.MISSHAPEN, str(problem), exercise.see, example)
    if exercise.options and isinstance(expected, str) and as_word(answer) not in map(as_word, exercise.options):
        return answer_with_an_option(exercise.options)
    if is_near and exercise.decimals is not None:
        places = "place" if exercise.decimals == 1 else "places"
        message = (
            f"This is close, but it must be right to {exercise.decimals} decimal {places}. "
            "Round only at the end. If you did, look for a small term that is missing or wrong."
        )
    elif is_near:
        message = (
            "This is close, but not close enough. If you rounded or retyped a number, keep its full precision. "
            "If not, look for a small term that is missing or wrong."
        )
    else:
        message = "Here is an input on which it goes wrong." if example else "This is not the right answer."
    return Verdict(Outcome.WRONG, message, exercise.see, example)


def _example(trial: Trial, number: int, answer: Any, expected: Any) -> str:
    return "\n".join([_input(trial, number), labelled("yours:", answer), labelled("right:", expected)])


def _input(trial: Trial, number: int) -> str:
    arguments = zip(trial.exercise.parameters, (trial.cases or ())[number], strict=False)
    return "\n".join(labelled(f"{name} =", value) for name, value in arguments)


def labelled(label: str, value: Any) -> str:
    text = _shown(value)
    return f"{label} {textwrap.indent(text, ' ' * (len(label) + 1))[len(label) + 1 :]}"


def _shown(value: Any) -> str:
    if isinstance(value, pd.DataFrame | pd.Series):
        return str(value.to_string(max_rows=14))[:2000]
    with np.printoptions(precision=6, threshold=100, linewidth=100, legacy="1.25"):
        return (str(value) if isinstance(value, np.ndarray) else repr(value))[:2000]


def _failed_line(failure: Failure) -> str:
    return f"line {failure.line_number}:  {failure.line}\n{failure}" if failure.line else str(failure)


def listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
