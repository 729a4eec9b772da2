"""Properties that an exercise can declare. The checker names one that a wrong answer lacks."""

from typing import Any

import numpy as np

from autograder.checking.exercise import Property
from mlrlib.arrays import Array


def _is_square(answer: Array) -> bool:
    return answer.ndim == 2 and len(answer) == answer.shape[1]


def _is_near(first: Any, second: Any) -> bool:
    return np.shape(first) == np.shape(second) and bool(np.allclose(first, second, atol=1e-7))


A_PROBABILITY = Property(
    lambda answer, X: ((answer >= 0) & (answer <= 1)).all(),
    "A probability cannot be below 0 or above 1, and yours is.",
)
A_PROPORTION = Property(
    lambda answer, X: ((answer >= 0) & (answer <= 1)).all(),
    "This quantity always lies between 0 and 1, and yours does not.",
)
A_CORRELATION = Property(
    lambda answer, X: (np.abs(answer) <= 1 + 1e-9).all(),
    "A correlation lies between −1 and 1, and yours does not.",
)
A_VARIANCE_INFLATION_FACTOR = Property(
    lambda answer, X: (answer >= 1 - 1e-9).all(),
    "A variance inflation factor is at least 1, and yours is not.",
)
MADE_OF_SQUARES = Property(
    lambda answer, X: (answer >= 0).all(),
    "Your answer is negative. This quantity is made of squares, so it cannot be.",
)
IDEMPOTENT = Property(
    lambda answer, X: _is_square(answer) and _is_near(answer @ answer, answer),
    "Your matrix is not idempotent: a projection, applied twice, changes nothing more.",
)
KEEPS_COLUMNS_OF_X = Property(
    lambda answer, X: _is_square(answer) and len(answer) == len(X) and _is_near(answer @ X, X),
    "Your matrix does not leave the columns of X unchanged, as the hat matrix does.",
)
ONES_ON_THE_DIAGONAL = Property(
    lambda answer, X: _is_square(answer) and _is_near(np.diag(answer), np.ones(len(answer))),
    "The diagonal is not all ones, though everything has correlation 1 with itself.",
)
ORTHOGONAL_TO_X = Property(
    lambda answer, X: answer.shape == X.shape[:1] and _is_near(answer @ X, np.zeros(X.shape[1])),
    "These residuals are not orthogonal to the columns of X, so they are not those of least squares.",
)
ADDS_UP_TO_THE_TRACE = Property(
    lambda answer, X: answer.shape == X.shape[:1] and _is_near(answer.sum(), X.shape[1]),
    "These leverages do not add up to p + 1, the trace of H.",
)
PARTS_ADD_UP = Property(
    lambda answer, X: answer.shape == (3,) and _is_near(answer[0], answer[1] + answer[2]),
    "Your last two sums do not add up to the first, though with an intercept they must.",
)
