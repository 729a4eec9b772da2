"""t-tests, F-tests and intervals (lectures 6, 7 and 11).

Every p-value is computed as a tail area. Writing 1 − cdf would round the small ones to 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import scipy

from mlrlib.diagnostics import centred
from mlrlib.errors import NotNestedError, RegressionError, require_level
from mlrlib.results import FTest, TTest

if TYPE_CHECKING:
    from mlrlib.model import Fit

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


def t_test(fit: Fit, term: str, value: float, alternative: Alternative) -> TTest:
    j = fit.design.position(term)
    t = float(((fit.coef - value) / fit.std_error).iloc[j])
    df = fit.df_resid
    p_values = {"two-sided": two_sided_p(t, df), "greater": t_upper_tail(t, df), "less": t_upper_tail(-t, df)}
    if alternative not in p_values:
        raise RegressionError(f"alternative must be 'two-sided', 'greater' or 'less', not {alternative!r}.")
    return TTest(term, float(fit.coef.iloc[j]), value, alternative, t, df, float(p_values[alternative]))


def f_test(extra_sum_of_squares: float, r: int, full: Fit) -> FTest:
    """F = (extra sum of squares / r) / s², where s² comes from the full model."""
    statistic = extra_sum_of_squares / r / full.sigma**2 if full.sigma else np.inf
    return FTest(statistic, r, full.df_resid, float(f_upper_tail(statistic, r, full.df_resid)))


def partial_f_test(reduced: Fit, full: Fit) -> FTest:
    """Test the r coefficients that `full` adds: F = ((SSE_reduced − SSE_full) / r) / s²_full (lecture 7).

    The two fits must have the same response and rows, and the reduced model must be a special case of the full one.

    >>> nyc = load_nyc()
    >>> print(partial_f_test(lm("Price ~ Food", nyc), lm("Price ~ Food + Decor + East", nyc)))
    F = 51.72 on 2 and 164 df, p-value = ...e-18
    """
    _require_same_data(reduced, full)
    _require_nested(reduced, full)
    # By Pythagoras this is SSE_reduced − SSE_full, without subtracting two nearly equal numbers.
    extra = float(np.sum((reduced.solution.residuals - full.solution.residuals) ** 2))
    return f_test(extra, reduced.df_resid - full.df_resid, full)


def _require_same_data(reduced: Fit, full: Fit) -> None:
    a, b = reduced.design, full.design
    dropped_other_rows = len(a.kept) == len(b.kept) and not np.array_equal(a.kept, b.kept)
    if reduced.n != full.n or dropped_other_rows:
        raise NotNestedError(
            f"The models were fitted to different rows ({reduced.n} and {full.n} of them), perhaps because a "
            "predictor has missing values. Drop the incomplete rows first, and fit both models to what is left."
        )
    if not np.array_equal(a.y, b.y):
        raise NotNestedError(
            f"The models have different responses, or rows in a different order ({a.response!r} and {b.response!r}). "
            "Fit both to the same response in the same table."
        )


def _require_nested(reduced: Fit, full: Fit) -> None:
    if reduced.df_resid < full.df_resid and not _columns_outside(full, reduced):
        raise NotNestedError("The models are swapped. Give the smaller one first: partial_f_test(reduced, full).")
    if outside := _columns_outside(reduced, full):
        raise NotNestedError(
            f"The models are not nested: {outside[0]!r} is in the reduced model, but the full model cannot "
            "reproduce it. Add it to the full model, or compare the two by adjusted R²."
        )
    if reduced.df_resid == full.df_resid:
        raise NotNestedError("The two models are the same, so there is nothing to test. Drop a term from the first.")


def _columns_outside(inner: Fit, outer: Fit) -> list[str]:
    """The columns of `inner` that are not in the column space of `outer`: those with (I − H)x ≠ 0."""
    Q = outer.solution.factor.whiten(outer.design.X)
    outside = []
    for name, column in zip(inner.design.columns, inner.design.X.T, strict=True):
        x = column / np.abs(column).max()
        # Judged against its spread, so that a large mean cannot hide a difference, but never below rounding.
        allowed = 1e-8 * np.linalg.norm(centred(x)) + 1e-13 * np.linalg.norm(x)
        remainder = x - Q @ (Q.T @ x)
        if np.linalg.norm(remainder - Q @ (Q.T @ remainder)) > allowed:
            outside.append(name)
    return outside


def anova(fit: Fit) -> pd.DataFrame:
    design = fit.design
    # The first j columns of Q span the first j of X, so column j lowers SSE by (qⱼᵀY)².
    y = centred(design.y) if design.intercept == 0 else design.y
    gains = (fit.solution.factor.whiten(design.X).T @ y) ** 2
    if design.intercept not in (None, 0):
        raise RegressionError("The ANOVA table adds columns from left to right. Put the column of ones first in X.")
    rows = []
    for term, columns in design.terms.items():
        if design.intercept not in columns:
            gain, df = float(gains[list(columns)].sum()), len(columns)
            test = f_test(gain, df, fit)
            rows.append((term, df, gain, gain / df, test.statistic, test.p_value))
    rows.append(("Residuals", fit.df_resid, fit.sse, fit.sigma**2, np.nan, np.nan))
    table = pd.DataFrame(rows, columns=["term", "df", "sum_sq", "mean_sq", "f_value", "p_value"])
    return table.set_index("term").rename_axis(None)


def predict(fit: Fit, new: Any, interval: str | None, level: float) -> pd.Series | pd.DataFrame:
    if interval not in (None, "confidence", "prediction"):
        raise RegressionError(f"interval must be 'confidence', 'prediction' or None, not {interval!r}.")
    t_star = t_critical(level, fit.df_resid)
    X0, rows = (fit.design.X, fit.design.rows) if new is None else fit.design.encode(new)
    estimate = X0 @ fit.solution.coef
    if interval is None:
        return pd.Series(estimate, rows, name="fit")
    h0 = fit.solution.factor.quadratic_form(X0)
    margin = t_star * fit.sigma * np.sqrt(1 + h0 if interval == "prediction" else h0)
    return pd.DataFrame({"fit": estimate, "lwr": estimate - margin, "upr": estimate + margin}, rows)
