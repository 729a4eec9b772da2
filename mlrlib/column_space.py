"""The part of a column that a model cannot reproduce: (I − H)x, where H = QQᵀ (lecture 3)."""

import numpy as np

from mlrlib.arrays import Array
from mlrlib.design import Design


def part_outside(design: Design, Q: Array, column: Array) -> Array:
    """(I − H)x for the weighted column, in units that make its length less than 1 if it is only rounding error."""
    if not column.any():
        return column
    unit = column / np.abs(column).max()
    x = design.root_weights * unit
    # The tolerance is relative to the centred column, so that a large mean cannot hide a difference.
    # The second term allows for rounding error.
    tolerance = 1e-8 * np.linalg.norm(design.centred(unit)) + 1e-13 * np.linalg.norm(x)
    remainder = x - Q @ (Q.T @ x)
    if np.linalg.norm(remainder) < 1e-3 * np.linalg.norm(x):  # so much cancelled that rounding error may be left
        remainder -= Q @ (Q.T @ remainder)
    return np.asarray(remainder / tolerance)
