"""Changed inputs that show the cause of a wrong answer: a misread argument, or a special case in which it is right."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.checking.causes.factors import is_design_matrix
from mlrlib.arrays import Array


def misreadings(name: str, value: Any) -> Iterator[tuple[Callable[[Any], Any], str]]:
    """The ways in which a student may misread an argument: the change to its value, and the reply."""
    if is_design_matrix(value):
        yield (
            lambda X: X[:, 1:],
            f"This is the answer for `{name}` without its column of ones: a fit with no intercept.",
        )
    elif isinstance(value, int | np.integer):
        yield lambda k: k + 1, f"This is the right answer for `{name} + 1`. Use `{name}` as it is given."
        yield lambda k: k - 1, f"This is the right answer for `{name} - 1`. Use `{name}` as it is given."
    elif isinstance(value, float) and 0 < value < 1:
        yield lambda level: 1 - level, f"This is the right answer for `1 - {name}`. Check what `{name}` means."


def _centred(X: Array) -> Array:
    return np.column_stack([X[:, 0], X[:, 1:] - X[:, 1:].mean(axis=0)])


def _uncorrelated(X: Array) -> Array:
    """Each predictor keeps its mean, but loses the part that the earlier ones explain."""
    Q, R = np.linalg.qr(X)
    return np.column_stack([X[:, 0], (Q * np.diag(R))[:, 1:] + X[:, 1:].mean(axis=0)])


#: A change of the design matrix, and the reply for a function that is right after it.
SPECIAL_DESIGNS: list[tuple[Callable[[Array], Array], str]] = [
    (
        _centred,
        "Your function is right if every predictor has mean 0, but not here. "
        "Check that it allows for the intercept, or measures the predictors from their means.",
    ),
    (
        _uncorrelated,
        "Your function is right if the predictors are uncorrelated, but not here. "
        "It treats them one at a time, as simple regression does, and must allow for their correlations.",
    ),
]
