"""Unusual observations and collinear columns (lectures 9 and 10). The leave-one-out results need no refitting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlrlib.arrays import Array
from mlrlib.covariance import LEVERAGE_TOLERANCE
from mlrlib.design import Design
from mlrlib.errors import RegressionError
from mlrlib.solver import Factor, Solution


def is_exact(design: Design, sigma: float) -> bool:
    """Whether the residuals are only rounding error, so that nothing computed from them has meaning."""
    return bool(sigma <= 4 * np.finfo(float).eps * np.abs(design.root_weights * design.y).mean())


@dataclass(frozen=True, eq=False)
class Influence:
    """The influence of each observation on a fit. Under weights, eᵢ is the weighted residual √wᵢ (Yᵢ − Ŷᵢ)."""

    design: Design
    solution: Solution
    sigma: float
    df: int

    @cached_property
    def leverage(self) -> Array:
        return self.solution.factor.quadratic_form(self.design.weighted_X)

    @property
    def one_minus_leverage(self) -> Array:
        """NaN where the leverage is 1: the fit passes through such an observation, whatever its response."""
        difference = 1 - self.leverage
        return np.where(difference > LEVERAGE_TOLERANCE, difference, np.nan)

    @property
    def standardized(self) -> Array:
        if is_exact(self.design, self.sigma):
            return np.full(len(self.leverage), np.nan)
        return self.solution.residuals / (self.sigma * np.sqrt(self.one_minus_leverage))

    @property
    def studentized(self) -> Array:
        """Leaving out observation i lowers SSE by s²rᵢ², so s₍ᵢ₎² = s² (df − rᵢ²) / (df − 1)."""
        r, df = self.standardized, self.df
        if df == 1:
            return np.full(len(r), np.nan)
        remaining = df - r**2
        with np.errstate(divide="ignore"):  # infinite if the fit to the other observations is exact
            return r * np.sqrt((df - 1) / np.where(remaining < 1e-14 * df, 0, remaining))

    @property
    def cooks_distance(self) -> Array:
        return self.standardized**2 * self.leverage / self.one_minus_leverage / len(self.design.columns)

    @property
    def dffits(self) -> Array:
        return self.studentized * np.sqrt(self.leverage / self.one_minus_leverage)

    @property
    def dfbetas(self) -> Array:
        """β̂ − β̂₍ᵢ₎ = (XᵀX)⁻¹xᵢ eᵢ / (1 − hᵢᵢ), and eᵢ / s₍ᵢ₎ = tᵢ √(1 − hᵢᵢ)."""
        factor = self.solution.factor
        changes = factor.whiten(self.design.weighted_X) @ (factor.r_inverse.T / factor.root_diagonal)
        return changes * (self.studentized / np.sqrt(self.one_minus_leverage))[:, None]


def vif(design: Design, solution: Solution) -> pd.Series:
    """No further regression is needed: VIFⱼ = [(XᵀX)⁻¹]ⱼⱼ Σ(xᵢⱼ − x̄ⱼ)²."""
    factor = solution.factor
    values = np.sum((_centred_r(design, factor) * (factor.root_diagonal * factor.scale)) ** 2, axis=0)
    return pd.Series(values[design.slopes], [design.columns[j] for j in design.slopes], name="vif", dtype=float)


def gvif(design: Design, solution: Solution) -> pd.DataFrame:
    """Fox and Monette (1992): det(a term's block of (XᵀX)⁻¹) × det(the centred cross products of its columns)."""
    factor, rows = solution.factor, []
    centred, r_inverse = _centred_r(design, factor), factor.r_inverse * factor.scale[:, None]
    for columns in design.slope_terms.values():
        log_root = _log_volume(r_inverse[columns].T) + _log_volume(centred[:, columns])
        rows.append((np.exp(2 * log_root), len(columns), np.exp(log_root / len(columns))))
    return pd.DataFrame(rows, list(design.slope_terms), ["gvif", "df", "se_factor"])


def _centred_r(design: Design, factor: Factor) -> Array:
    """A small matrix with the same cross products as the centred, scaled columns of X.

    Centring a column removes its projection on the intercept. Since RᵀR = XᵀX, that can be done to the columns of R.
    """
    if design.intercept is None:
        raise RegressionError("VIF compares each predictor with its mean, so it needs an intercept. Refit with one.")
    R = factor.scaled_r
    ones = R[:, design.intercept] / np.linalg.norm(R[:, design.intercept])
    return np.asarray(R - np.outer(ones, ones @ R))


def _log_volume(columns: Array) -> float:
    """½ log det(AᵀA)."""
    return float(np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum())
