"""Check the form of an answer, when only the instructor can check whether it is right.

A form goes out with the handout as plain data. It holds an answer's type and shape, and nothing of its value.
"""

import inspect
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import attempt
from autograder.checking.compare import Misshapen, agrees, is_same
from autograder.checking.derivations.lines import has_a_step, read_lines
from autograder.checking.derivations.tree import name as name_node
from autograder.checking.diagnose import (
    NOT_ATTEMPTED,
    answer_with_an_option,
    failed,
    is_blank,
    not_a_function,
    not_from_scratch,
    not_text,
    overwriting_remark,
    with_lines_joined,
)
from autograder.checking.exercise import Tolerance
from autograder.checking.plain import from_plain, to_plain
from autograder.checking.trial import Trial
from autograder.checking.verdict import Outcome, Verdict

Form = Mapping[str, Any]


def form_of(visible: Trial, hidden: Trial) -> Form:
    exercise = visible.exercise
    parameters = exercise.parameters
    if exercise.derivation:
        return {"kind": "derivation", "names": sorted(exercise.derivation.setting.vocabulary)}
    if visible.cases is None:
        # What depends on the student's id may have another shape for each of them.
        shape = None if parameters else _shape_of(visible.expected[0])
        return {"kind": "value", "shape": shape, "options": list(exercise.options)}
    form = {"kind": "function", "parameters": parameters, "from_scratch": exercise.from_scratch}
    assert hidden.cases is not None
    if to_plain(visible.cases[0]) in map(to_plain, hidden.cases):
        return form  # that case counts for marks, so it stays with the instructor
    return form | {"case": to_plain(visible.cases[0]), "shape": _shape_of(visible.expected[0])}


def fault_in_form(name: str, form: Form, answer: Any) -> Verdict | None:
    """None if the answer could be right."""
    if form["kind"] == "function":
        return _fault_in_function(name, form, answer)
    given = attempt(answer, None, {})
    if is_blank(given):
        return NOT_ATTEMPTED
    if form["kind"] == "derivation":
        return _fault_in_derivation(form["names"], given.answers[0])
    if form["options"] and form["shape"] in (None, ["word"]):
        is_an_option = any(is_same(given.answers[0], option, Tolerance()) for option in form["options"])
        return None if is_an_option else answer_with_an_option(form["options"])
    if isinstance(given.answers[0], float) and np.isnan(given.answers[0]):
        return Verdict(
            Outcome.MISSHAPEN, "Your answer is NaN, which means that it is not a number. Check your working."
        )
    return _fault_in_shape(form["shape"], given.answers[0])


def remark_on(form: Form, answer: Any) -> str:
    """What to add about an answer that has the right form."""
    if "case" not in form:
        return ""
    return overwriting_remark(form["parameters"], attempt(answer, [from_plain(form["case"])], {}).overwritten)


def _fault_in_function(name: str, form: Form, answer: Any) -> Verdict | None:
    if not callable(answer):
        given = attempt(answer, None, {})
        return NOT_ATTEMPTED if is_blank(given) else not_a_function(name, given.answers[0])
    try:
        inspect.signature(answer).bind(*form["parameters"])
    except TypeError:
        return Verdict(
            Outcome.MISSHAPEN, f"Your function must take these arguments: `{', '.join(form['parameters'])}`."
        )
    if "case" not in form:
        return None
    tried = attempt(answer, [from_plain(form["case"])], {})
    if tried.library and form["from_scratch"]:
        return not_from_scratch(tried.library, "")
    if tried.failure:
        return failed(tried.failure, is_from_scratch=form["from_scratch"])
    if tried.answers[0] is None:
        return Verdict(Outcome.MISSHAPEN, "Your function returns nothing. End it with `return`.")
    return NOT_ATTEMPTED if is_blank(tried) else _fault_in_shape(form["shape"], tried.answers[0])


def _fault_in_derivation(names: list[str], answer: Any) -> Verdict | None:
    answer = with_lines_joined(answer)
    if not isinstance(answer, str):
        return not_text(answer)
    # The handout has only the names. It does not say what LHS and RHS stand for, or which equations are true.
    vocabulary = {name: name_node(name) for name in names}
    lines = list(read_lines(answer, vocabulary, (name_node("n"), name_node("p")), is_true=lambda equation: True))
    for line in lines:
        if line.problem:
            message = f"Line {line.number} cannot be read, at character {line.problem.place + 1}. {line.problem}"
            return Verdict(Outcome.UNREADABLE, message, example=line.text[:300])
    return None if has_a_step(lines) and not any(line.is_blank for line in lines) else NOT_ATTEMPTED


def _fault_in_shape(shape: Any, answer: Any) -> Verdict | None:
    try:
        if shape is not None:
            agrees(answer, _with_shape(shape), Tolerance())
    except Misshapen as problem:
        return Verdict(Outcome.MISSHAPEN, str(problem))
    return None


def _shape_of(right: Any) -> Any:
    """None stands for any shape. Labels are left out, as they may be part of the answer."""
    if isinstance(right, str):
        return ["word"]
    if isinstance(right, Set):
        return ["words"]
    if isinstance(right, bool | np.bool_):
        return ["truth"]
    if isinstance(right, dict | tuple):
        parts = [_shape_of(part) for part in (right.values() if isinstance(right, dict) else right)]
        # A dict's parts may come in any order, and without labels they cannot be matched.
        is_ambiguous = isinstance(right, dict) and any(part != parts[0] for part in parts)
        return None if is_ambiguous or None in parts else ["parts", parts]
    return ["table" if isinstance(right, pd.DataFrame) else "numbers", list(np.shape(right))]


def _with_shape(shape: Any) -> Any:
    """Some answer that has this shape."""
    match shape:
        case ["word"]:
            return ""
        case ["words"]:
            return set()
        case ["truth"]:
            return False
        case ["parts", parts]:
            return tuple(map(_with_shape, parts))
        case ["table", lengths]:
            return pd.DataFrame(np.zeros(lengths))
    return np.zeros(shape[1])
