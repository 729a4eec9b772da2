"""Least squares by QR (lecture 3). This module is responsible for the library's numerical accuracy.

With X = QR, the normal equations XᵀXβ̂ = XᵀY become Rβ̂ = QᵀY, and (XᵀX)⁻¹ = R⁻¹R⁻ᵀ. Solving with XᵀX itself
would square the condition number. If rounding error could still matter, the answer is refined in higher precision.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from mlrlib import accurate
from mlrlib.arrays import Array, Matrix, row_blocks, row_sums_of_squares
from mlrlib.errors import CollinearityError
from mlrlib.qr import triangularise

_EPSILON = float(np.finfo(float).eps)
# With columns of length 1, exactly collinear designs have a condition number above 1e13, and NIST's hardest has 5e9.
_COLLINEAR_CONDITION = 1e12
# Refining a design with this few entries takes about a millisecond, so it is always done.
_ALWAYS_REFINE_ENTRIES = 20_000
# A larger design is refined if its estimated relative error exceeds this.
_TOLERATED_ERROR = 1e-10
_MAX_REFINEMENTS = 6


@dataclass(frozen=True, eq=False)
class Factor:
    """R⁻¹, held as diag(1 / scale) · inverse · polish so that units and cancellation lose no accuracy."""

    scale: Array
    inverse: Array
    polish: Array | None = None

    def whiten(self, rows: Matrix) -> Array:
        """rows · R⁻¹. For the rows of X this is Q."""
        result = np.empty(rows.shape)
        for block in row_blocks(len(rows)):
            if self.polish is None:
                np.matmul(rows[block], self.r_inverse, out=result[block])
            else:
                result[block] = accurate.product(rows[block] / self.scale, self.inverse)[0] @ self.polish
        return result

    def quadratic_form(self, rows: Matrix) -> Array:
        """xᵀ(XᵀX)⁻¹x for each row x."""
        result = np.empty(len(rows))
        for block in row_blocks(len(rows)):
            result[block] = row_sums_of_squares(self.whiten(rows[block]))
        return result

    @cached_property
    def r_inverse(self) -> Array:
        return self._scaled_r_inverse / self.scale[:, None]

    @cached_property
    def scaled_r(self) -> Array:
        """R for the scaled columns. Its columns have the same lengths and angles as theirs."""
        return lapack.dtrtri(self._scaled_r_inverse)[0]

    @property
    def root_diagonal(self) -> Array:
        """The square roots of the diagonal of (XᵀX)⁻¹."""
        return np.sqrt(row_sums_of_squares(self._scaled_r_inverse)) / self.scale

    @property
    def _scaled_r_inverse(self) -> Array:
        return self.inverse if self.polish is None else self.inverse @ self.polish


@dataclass(frozen=True, eq=False)
class Solution:
    """In a weighted fit, the residuals and the factor are those of the weighted rows."""

    coef: Array
    residuals: Array
    factor: Factor

    @property
    def effects(self) -> Array:
        """QᵀY = Rβ̂."""
        return self.factor.scaled_r @ (self.coef * self.factor.scale)


def solve(X: Matrix, y: Array, names: Sequence[str]) -> Solution:
    """Minimise ‖y − Xβ‖². X has more rows than columns, and `names` names the columns in any error."""
    n, k = X.shape
    triangle = triangularise(X, y)
    R, qty, residual_norm = triangle[:k, :k], triangle[:k, k], float(abs(triangle[k, k]))
    lengths = np.asarray(np.hypot.reduce(R, axis=0, initial=0.0))
    condition = _condition_number(R, lengths, names)

    scale = np.ldexp(1.0, np.frexp(lengths)[1])  # powers of 2, so dividing by them is exact
    factor = Factor(scale, lapack.dtrtri(R / scale)[0])
    scaled_coef = factor.inverse @ qty

    is_small = n * k <= _ALWAYS_REFINE_ENTRIES
    if is_small or _EPSILON * condition > _TOLERATED_ERROR:
        factor = _polished(factor, X)
    if is_small or _rounding_may_show(scaled_coef, factor, residual_norm, condition, n):
        scaled_coef, residuals = _refined(X, y, scaled_coef, factor)
    else:
        residuals = y - X @ (scaled_coef / scale)
    return Solution(scaled_coef / scale, residuals, factor)


def _condition_number(R: Array, lengths: Array, names: Sequence[str]) -> float:
    """The condition number of X with columns of length 1, so that the rank does not depend on the units."""
    if not lengths.all():
        raise CollinearityError(
            f"{names[int(np.argmin(lengths))]!r} is 0 in every row, so it has no coefficient. "
            "Drop it, or if it is an interaction, merge the levels that never occur together."
        )
    unit = R / lengths
    singular = np.linalg.svd(unit, compute_uv=False)
    if singular[-1] * _COLLINEAR_CONDITION > singular[0]:
        return float(singular[0] / singular[-1])
    collinear = [repr(names[j]) for j in _first_dependency(unit)]
    raise CollinearityError(
        f"The columns {', '.join(collinear[:-1])} and {collinear[-1]} are collinear: each is a linear combination of "
        f"the rest, to 12 digits, so their coefficients cannot be estimated separately. "
        f"Drop one, such as {collinear[-1]}."
    )


def _first_dependency(unit: Array) -> list[int]:
    """The columns that take part in the first linear dependency, reading from the left."""
    independent, dependent = 1, len(unit)
    while dependent - independent > 1:
        middle = (independent + dependent) // 2
        if np.linalg.cond(unit[:middle, :middle]) < _COLLINEAR_CONDITION:
            independent = middle
        else:
            dependent = middle
    weights = np.abs(np.linalg.svd(unit[:dependent, :dependent])[2][-1])
    return [j for j in range(dependent - 1) if weights[j] > 1e-9 * weights.max()] + [dependent - 1]


def _rounding_may_show(scaled_coef: Array, factor: Factor, residual_norm: float, condition: float, n: int) -> bool:
    """Apply the first-order error bound for least squares to the residuals and to each coefficient."""
    cancellation = _EPSILON * np.abs(scaled_coef).sum()
    sensitivity = factor.root_diagonal * factor.scale
    coef_error = sensitivity * (cancellation + _EPSILON * condition * residual_norm)
    # A coefficient that is near 0 is compared with its standard error.
    coef_size = np.maximum(np.abs(scaled_coef), sensitivity * residual_norm / np.sqrt(n))
    return bool(cancellation > _TOLERATED_ERROR * residual_norm or (coef_error > _TOLERATED_ERROR * coef_size).any())


def _polished(factor: Factor, X: Matrix) -> Factor:
    """Correct R⁻¹ so that XR⁻¹ has orthonormal columns to full precision, which the standard errors need."""
    gram = np.zeros_like(factor.inverse)
    for rows in row_blocks(len(X)):
        nearly_q = accurate.product(X[rows] / factor.scale, factor.inverse)[0]
        gram += nearly_q.T @ nearly_q  # close to I, so squaring its condition number is harmless
    return Factor(factor.scale, factor.inverse, lapack.dtrtri(np.linalg.cholesky(gram).T)[0])


def _refined(X: Matrix, y: Array, scaled_coef: Array, factor: Factor) -> tuple[Array, Array]:
    """Repeat β̂ ← β̂ + (XᵀX)⁻¹Xᵀe, with e and Xᵀe in high precision, until β̂ stops changing."""
    coef_low = np.zeros_like(scaled_coef)
    for _ in range(_MAX_REFINEMENTS):
        residuals, gradient = _residuals_and_gradient(X, y, scaled_coef, coef_low, factor.scale)
        step = factor.inverse @ (factor.inverse.T @ gradient)
        scaled_coef, coef_low = accurate.two_sum(scaled_coef, coef_low + step)
        size = np.maximum(np.abs(scaled_coef), _EPSILON * np.abs(scaled_coef).max())
        if (np.abs(step) <= 1e-11 * size).all():  # what remains is a small fraction of this step
            break
    return scaled_coef, residuals - X @ (step / factor.scale)


def _residuals_and_gradient(X: Matrix, y: Array, coef: Array, coef_low: Array, scale: Array) -> tuple[Array, Array]:
    """e = y − Xβ and Xᵀe, for the scaled columns and β = coef + coef_low."""
    residuals = np.empty(len(y))
    total, total_low = np.zeros((2, X.shape[1], 1))
    for rows in row_blocks(len(X)):
        block = X[rows] / scale
        fitted, fitted_low = accurate.product(block, coef[:, None])
        e, e_low = accurate.two_sum(y[rows, None], -fitted)
        e, e_low = accurate.two_sum(e, e_low - fitted_low - block @ coef_low[:, None])
        residuals[rows] = e[:, 0]
        part, part_low = accurate.product(block.T, e)
        total, lost = accurate.two_sum(total, part)
        total_low += lost + part_low + block.T @ e_low
    return residuals, (total + total_low)[:, 0]
