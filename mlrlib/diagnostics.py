"""Checks on a fit: unusual rows, collinearity and normality (lectures 9 and 10)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mlrlib.arrays import Array
from mlrlib.errors import RegressionError
from mlrlib.results import ShapiroWilk

if TYPE_CHECKING:
    from mlrlib.model import Fit


def centred(values: Array) -> Array:
    """values − their mean. The second pass removes the rounding error of the first mean."""
    deviations = values - values.mean()
    return deviations - deviations.mean()


def is_exact(fit: Fit) -> bool:
    """Whether the residuals are mere rounding error, so that nothing computed from them has meaning."""
    return bool(fit.sigma <= 4 * np.finfo(float).eps * np.abs(fit.design.y).mean())


def standardized_residuals(fit: Fit) -> Array:
    if is_exact(fit):
        return np.full(fit.n, np.nan)
    return fit.solution.residuals / (fit.sigma * np.sqrt(_one_minus_leverage(fit)))


def studentized_residuals(fit: Fit) -> Array:
    """No refit is needed: leaving out row i lowers SSE by s²rᵢ², so s₍ᵢ₎² = s² (df − rᵢ²) / (df − 1)."""
    r, df = standardized_residuals(fit), fit.df_resid
    if df == 1:
        return np.full(fit.n, np.nan)
    remaining = df - r**2
    with np.errstate(divide="ignore"):  # infinite if the other rows fit exactly
        return r * np.sqrt((df - 1) / np.where(remaining < 1e-14 * df, 0, remaining))


def cooks_distance(fit: Fit) -> Array:
    odds = fit.leverage.to_numpy() / _one_minus_leverage(fit)
    return standardized_residuals(fit) ** 2 * odds / len(fit.design.columns)


def _one_minus_leverage(fit: Fit) -> Array:
    """NaN where the leverage is 1: the fit passes through such a row whatever its response."""
    gap = 1 - fit.leverage.to_numpy()
    return np.where(gap > 1e-12, gap, np.nan)


def vif(fit: Fit) -> pd.Series:
    """No further regression is needed: VIFⱼ = [(XᵀX)⁻¹]ⱼⱼ Σ(xᵢⱼ − x̄ⱼ)²."""
    design = fit.design
    if design.intercept is None:
        raise RegressionError("VIF compares each predictor with its mean, so it needs an intercept. Refit with one.")
    root_diagonal = fit.solution.factor.root_diagonal
    slopes = [j for j in range(len(design.columns)) if j != design.intercept]
    values = [np.sum((root_diagonal[j] * centred(design.X[:, j])) ** 2) for j in slopes]
    return pd.Series(values, [design.columns[j] for j in slopes], name="vif", dtype=float)


def shapiro_wilk(fit: Fit) -> ShapiroWilk:
    from scipy import stats  # slow to import, and nothing else in a fit needs it

    if not 3 <= fit.n <= 5000:
        raise RegressionError(f"Shapiro–Wilk needs 3 to 5,000 rows, and there are {fit.n:,}. Use a Q–Q plot.")
    if is_exact(fit):
        raise RegressionError("The fit is exact, so there are no residuals to test. Check how the response was made.")
    statistic, p_value = stats.shapiro(fit.solution.residuals / fit.sigma)
    return ShapiroWilk(float(statistic), float(p_value))
