"""Transform the outcomes of an example's random names, so that they have the stated means and variances."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checking.derivations.evaluation import Evaluator, Example, NoExample
from autograder.checking.derivations.facts import Equation, Form, OperatorRule
from autograder.checking.derivations.values import OUTCOMES, Value, difference, fingerprints


def with_moments(example: Example, moments: Sequence[Equation], broken: Collection[Equation], without: str) -> Example:
    """The example with these means, variances and zero covariances.

    The variances that are `broken` are changed so that the assumption `without`, which is A3 or A4, fails.
    """
    values = dict(example.values)
    stated: dict[OperatorRule, list[Any]] = defaultdict(list)
    evaluate = Evaluator(example)
    for name in _in_order_of_making(moments):
        by_form = {equation.form: equation for equation in moments if equation.subject == name}
        mean = values[name].mean(axis=0, keepdims=True)
        centred = (values[name] - mean)[:, :, 0]
        length = centred.shape[1]

        if Form.UNCORRELATED in by_form:
            other = Evaluator(replace(example, values=values))(by_form[Form.UNCORRELATED].left.parts[1]).array
            stated[OperatorRule.VARIANCE].append(fingerprints(other))
            other_centred = (other - other.mean(axis=0))[:, :, 0]
            centred = centred - other_centred @ np.linalg.lstsq(other_centred, centred)[0]
        if equation := by_form.get(Form.VARIANCE) or by_form.get(Form.SECOND_MOMENT):
            variance = _as_matrix(evaluate(equation.right), length, length)
            if equation in broken:
                variance = _violating(without, variance)
            centred = np.sqrt(OUTCOMES) * np.linalg.qr(centred).Q @ _square_root(variance)
        if Form.MEAN in by_form:
            mean = _as_matrix(evaluate(by_form[Form.MEAN].right), length, 1)
        elif Form.SECOND_MOMENT in by_form:
            mean = 0 * mean

        array = mean + centred[:, :, None]
        values[name] = array
        for form in by_form:
            rule = OperatorRule.MEAN if form in (Form.MEAN, Form.SECOND_MOMENT) else OperatorRule.VARIANCE
            entries = array @ array.swapaxes(1, 2) if form is Form.SECOND_MOMENT else array
            stated[rule].append(fingerprints(entries))
    flattened = {rule: np.concatenate(arrays, axis=None) for rule, arrays in stated.items()}
    return replace(example, values=values, stated=flattened)


def _in_order_of_making(moments: Sequence[Equation]) -> list[str]:
    """The random names. One that must be uncorrelated with another comes after it."""
    names = {equation.subject for equation in moments}
    uncorrelated = {equation.subject for equation in moments if equation.form is Form.UNCORRELATED}
    return sorted(names - uncorrelated) + sorted(uncorrelated)


def _as_matrix(value: Value, rows: int, columns: int) -> Any:
    """A fixed value as a matrix of this shape. Subtracting zeros gives I and 0 their size."""
    array = difference(value, Value(np.zeros((1, rows, columns))))
    if array is None or value.is_random:
        raise NoExample
    return array[0]


def _violating(assumption: str, variance: Any) -> Any:
    """Without A3 the variances differ, and without A4 neighbouring errors are correlated."""
    rows = np.arange(len(variance))
    if assumption == "A3":
        return variance * np.diag(np.linspace(0.6, 1.7, len(rows)))
    if assumption == "A4":
        return variance[0, 0] * 0.5 ** np.abs(rows - rows[:, None])
    return variance


def _square_root(variance: Any) -> Any:
    """R such that RᵀR is the variance. If random values have made the variance indefinite, R is complex."""
    eigenvalues, eigenvectors = np.linalg.eigh(variance)
    eigenvalues = np.where(np.abs(eigenvalues) < 1e-10, 0, eigenvalues)
    return (eigenvectors * np.emath.sqrt(eigenvalues)).T
