"""The estimated covariance of β̂: s²(XᵀX)⁻¹, or White's sandwich estimator, which allows unequal error variances.

With X = QR, β̂ = R⁻¹QᵀY, so Cov(β̂) = R⁻¹MR⁻ᵀ, where M = Cov(QᵀY) = Σ σᵢ² qᵢqᵢᵀ. If every σᵢ² is σ², M is σ²I.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlrlib import other_names
from mlrlib.arrays import Array, cross_products, row_sums_of_squares, sum_over_row_blocks
from mlrlib.design import Design
from mlrlib.errors import RegressionError, unknown_name
from mlrlib.solver import Solution

#: A leverage this close to 1 is treated as 1.
LEVERAGE_TOLERANCE = 1e-12

#: A sandwich estimator replaces σᵢ² by eᵢ² times this function of the leverage, n and n − p − 1.
INFLATIONS: dict[str, Callable[[Array, int, int], Any]] = {
    "HC0": lambda h, n, df: 1.0,
    "HC1": lambda h, n, df: n / df,
    "HC2": lambda h, n, df: 1 / (1 - h),
    "HC3": lambda h, n, df: 1 / (1 - h) ** 2,
}


@dataclass(frozen=True, eq=False)
class Sandwich:
    kind: str
    #: L, where M = LLᵀ.
    root: Array


@dataclass(frozen=True, eq=False)
class Covariance:
    """M, with the degrees of freedom of the tests that use it."""

    sigma: float
    df: int
    sandwich: Sandwich | None

    def spread(self, directions: Array) -> Array:
        """AL, for rows A = CR⁻¹. Then Cov(Cβ̂) = (AL)(AL)ᵀ."""
        return self.sigma * directions if self.sandwich is None else directions @ self.sandwich.root

    def std_errors(self, directions: Array) -> Array:
        """se(cᵀβ̂) for each row cᵀR⁻¹."""
        # Each row is scaled before it is squared, so that extreme units cannot overflow.
        sizes = np.maximum(np.abs(directions).max(axis=1), np.finfo(float).tiny)
        return sizes * np.sqrt(row_sums_of_squares(self.spread(directions / sizes[:, None])))


def sandwich(design: Design, solution: Solution, kind: str) -> Sandwich:
    """M = Σ σ̂ᵢ² qᵢqᵢᵀ, summed a block of rows at a time."""
    if advice := other_names.COVARIANCES.get(str(kind).upper()):
        raise RegressionError(f"There is no kind of robust covariance {kind!r}. {advice}")
    if not isinstance(kind, str) or kind not in INFLATIONS:
        raise RegressionError(unknown_name("kind of robust covariance", kind, INFLATIONS))
    X, (n, k) = design.weighted_X, design.X.shape

    def part(rows: slice) -> Array:
        Q = solution.factor.whiten(X[rows])
        leverage = row_sums_of_squares(Q)
        if kind in ("HC2", "HC3") and leverage.max() > 1 - LEVERAGE_TOLERANCE:
            raise RegressionError(
                f"Row {design.rows[rows][leverage.argmax()]} has leverage 1, so its residual is 0 whatever its "
                f"variance, and {kind} is undefined. It may be the only observation in its level. If so, merge that "
                "level with another, or drop the row."
            )
        Q *= (solution.residuals[rows] * np.sqrt(INFLATIONS[kind](leverage, n, n - k)))[:, None]
        return cross_products(Q, Q)

    variances, axes = np.linalg.eigh(sum_over_row_blocks(part, n))
    return Sandwich(kind, axes * np.sqrt(np.maximum(variances, 0)))
