"""The numerical value of an expression.

A value is an array of shape (outcomes, rows, columns). A random value has a few equally likely outcomes, so that E and
Var are exact sums. A fixed value has one outcome.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

OUTCOMES = 24
#: Values stay near 1, so this is far above rounding error and far below any real difference.
TOLERANCE = 1e-8
_FINGERPRINT_WEIGHTS = np.random.default_rng(0).normal(size=OUTCOMES)


class Value(NamedTuple):
    array: Any
    #: 0 and the multiples of I have no size of their own. They are stored as 1 × 1, and take the size that is needed.
    form: Literal["matrix", "identity", "zero"] = "matrix"

    @property
    def shape(self) -> tuple[int, int]:
        return self.array.shape[1:]

    @property
    def is_number(self) -> bool:
        return self.form != "identity" and self.shape == (1, 1)

    @property
    def is_random(self) -> bool:
        return bool(np.abs(self.array - self.array[0]).max() > TOLERANCE)


def fingerprints(array: Any) -> Any:
    """One number for each entry of a random matrix, by which that entry can be recognised in another matrix."""
    return (_FINGERPRINT_WEIGHTS @ array.reshape(OUTCOMES, -1)).reshape(array.shape[1:])


def difference(a: Value, b: Value) -> Any | None:
    """a − b, or None if their shapes do not allow it."""
    if a.form != "matrix" and b.form == "matrix":
        opposite = difference(b, a)
        return None if opposite is None else -opposite
    if a.form == "matrix" and b.form == "identity":
        rows, columns = a.shape
        return a.array - b.array * np.eye(rows) if rows == columns > 1 else None
    return a.array - b.array if b.form == "zero" or a.shape == b.shape else None


def are_equal(a: Value, b: Value) -> bool:
    differences = difference(a, b)
    return differences is not None and bool(np.abs(differences).max() < TOLERANCE * max(1, np.abs(a.array).max()))


def is_symmetric(array: Any) -> bool:
    """Whether every outcome is a symmetric matrix. A single number does not count."""
    return array.shape[1] == array.shape[2] > 1 and bool(np.allclose(array, array.swapaxes(1, 2)))


def is_diagonal(array: Any) -> bool:
    rows, columns = array.shape[1:]
    return rows == columns and bool(np.allclose(array, array * np.eye(rows)))
