"""t-tests, F-tests and their tables (lectures 6 and 7).

Every p-value is computed as a tail area. Writing 1 − cdf would round the small ones to 0.

The tests work with the effects QᵀY = Rβ̂, where X = QR. A hypothesis fixes their mean along some directions. Its
extra sum of squares is their squared distance from that mean, along those directions.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

from mlrlib.arrays import Array, sum_over_row_blocks
from mlrlib.covariance import Covariance
from mlrlib.design import Design
from mlrlib.errors import RegressionError, require_level
from mlrlib.results import FTest, TTest
from mlrlib.solver import Solution

Alternative = Literal["two-sided", "greater", "less"]


def t_upper_tail(t: Any, df: int) -> Any:
    """P(T > t)."""
    return scipy.special.stdtr(df, -t)


def f_upper_tail(f: Any, df_num: int, df_den: int) -> Any:
    """P(F > f)."""
    return scipy.special.fdtrc(df_num, df_den, f)


def two_sided_p(t: Any, df: int) -> Any:
    return 2 * t_upper_tail(np.abs(t), df)


def t_critical(level: float, df: int) -> float:
    """The t* that leaves (1 − level) / 2 in each tail."""
    require_level(level)
    return float(-scipy.special.stdtrit(df, (1 - level) / 2))


def labelled_if_unusual(intervals: pd.DataFrame, level: float) -> pd.DataFrame:
    """A level under one half is probably α, so the table's heading says what it holds."""
    return intervals.rename_axis(columns=f"{100 * level:g}% interval") if level < 0.5 else intervals


def p_for(alternative: Alternative, *, greater: float, less: float) -> float:
    """The p-value for this alternative, from the two one-sided ones."""
    p_values = {"two-sided": 2 * min(greater, less), "greater": greater, "less": less}
    if alternative not in p_values:
        raise RegressionError(f"alternative must be 'two-sided', 'greater' or 'less', not {alternative!r}.")
    return float(p_values[alternative])


def t_test(term: str, estimate: float, std_error: float, df: int, value: float, alternative: Alternative) -> TTest:
    with np.errstate(divide="ignore", invalid="ignore"):  # an exact fit has standard errors of 0
        t = float(np.divide(estimate - value, std_error))
    p_value = p_for(alternative, greater=t_upper_tail(t, df), less=t_upper_tail(-t, df))
    return TTest(term, float(estimate), value, alternative, t, df, p_value)


@dataclass(frozen=True, eq=False)
class Departure:
    """How far the effects are from a hypothesis: r orthonormal directions, as rows, and the distance along each."""

    directions: Array
    distances: Array

    @property
    def sum_of_squares(self) -> float:
        return float(np.sum(self.distances**2))


def departure_from(C: Array, d: Array | float, solution: Solution) -> Departure:
    """For H₀: Cβ = d. The sum of squares is (Cβ̂ − d)ᵀ[C(XᵀX)⁻¹Cᵀ]⁻¹(Cβ̂ − d)."""
    basis, triangle = np.linalg.qr(solution.factor.whiten(C).T)
    return Departure(basis.T, scipy.linalg.solve_triangular(triangle, C @ solution.coef - d, trans="T"))


def departure_from_zero(positions: list[int], solution: Solution) -> Departure:
    """For H₀: these coefficients are all 0."""
    return departure_from(_unit_rows(positions, len(solution.coef)), 0.0, solution)


def f_test(extra_sum_of_squares: float, r: int, sigma: float, df: int) -> FTest:
    """F = (extra sum of squares / r) / s², where s² comes from the full model."""
    statistic = extra_sum_of_squares / r / sigma**2 if sigma else np.inf
    return FTest(statistic, r, df, float(f_upper_tail(statistic, r, df)))


def wald_test(departure: Departure, covariance: Covariance) -> FTest:
    """F = δᵀV⁻¹δ / r, for r distances δ with covariance V. Unless the fit is robust, V = s²I: the usual F."""
    r = len(departure.distances)
    if covariance.sandwich is None:
        return f_test(departure.sum_of_squares, r, covariance.sigma, covariance.df)
    axes, std_devs, _ = np.linalg.svd(covariance.spread(departure.directions), full_matrices=False)
    if std_devs[-1] <= 1e-7 * np.linalg.norm(covariance.sandwich.root):
        raise RegressionError(
            "The robust covariance gives part of this hypothesis no variance, because the observations that determine "
            "it have residuals of 0. Merge the levels that have one observation or one value of the response, or test "
            "without robust()."
        )
    return f_test(float(np.sum((departure.distances @ axes / std_devs) ** 2)), r, 1.0, covariance.df)


def projections(design: Design, solution: Solution, values: Array) -> Array:
    """Qᵀv, for a vector or matrix v of weighted rows."""
    X = design.weighted_X
    return sum_over_row_blocks(lambda rows: solution.factor.whiten(X[rows]).T @ values[rows], len(values))


def sequential_table(design: Design, solution: Solution, covariance: Covariance) -> pd.DataFrame:
    """The first j columns of Q span the first j of X, so column j lowers SSE by (qⱼᵀY)²."""
    if design.intercept not in (None, 0):
        raise RegressionError("The ANOVA table adds columns from left to right. Put the column of ones first in X.")
    effects = solution.effects
    departures = {
        term: Departure(_unit_rows(columns, len(effects)), effects[columns])
        for term, columns in design.slope_terms.items()
    }
    table = table_of_tests(departures, covariance)
    variance = covariance.sigma**2
    residuals = pd.DataFrame(
        {"df": covariance.df, "sum_sq": variance * covariance.df, "mean_sq": variance}, ["Residuals"]
    )
    return pd.concat([table, residuals])


def table_of_tests(departures: Mapping[str, Departure], covariance: Covariance) -> pd.DataFrame:
    rows = []
    for departure in departures.values():
        test, sum_sq = wald_test(departure, covariance), departure.sum_of_squares
        rows.append((test.df_num, sum_sq, sum_sq / test.df_num, test.statistic, test.p_value))
    table = pd.DataFrame(rows, list(departures), ["df", "sum_sq", "mean_sq", "f_value", "p_value"], dtype=float)
    return table.astype({"df": int})


def _unit_rows(positions: list[int], size: int) -> Array:
    rows = np.zeros((len(positions), size))
    rows[np.arange(len(positions)), positions] = 1
    return rows
