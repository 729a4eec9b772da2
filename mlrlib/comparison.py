"""Compare nested fits by the decrease in SSE from one to the next (lecture 7)."""

from itertools import pairwise

import numpy as np
import pandas as pd
import scipy

from mlrlib import inference
from mlrlib.arrays import Array
from mlrlib.column_space import part_outside
from mlrlib.errors import NotNestedError, RegressionError
from mlrlib.model import Fit
from mlrlib.other_names import explains_other_arguments
from mlrlib.results import FTest


def partial_f_test(reduced: Fit, full: Fit) -> FTest:
    """Test the r coefficients that `full` adds: F = ((SSE_reduced − SSE_full) / r) / s²_full (lecture 7).

    The two fits must have the same response, observations and weights, and the reduced model must be a special case
    of the full one. If `full` is robust, so is the test.

    >>> nyc = load_nyc()
    >>> print(partial_f_test(lm("Price ~ Food", nyc), lm("Price ~ Food + Decor + East", nyc)))
    F = 51.72 on 2 and 164 df, p-value = ...e-18
    """
    if not (isinstance(reduced, Fit) and isinstance(full, Fit)):
        raise RegressionError("partial_f_test compares two fits from mlrlib's lm or ols. Fit both models first.")
    _require_same_data(reduced, full)
    if reduced.df_resid < full.df_resid and not _parts_outside(full, reduced):
        raise NotNestedError("The models are swapped. Give the smaller one first: partial_f_test(reduced, full).")
    _require_nested(reduced, full)
    return _test(reduced, full, largest=full)


@explains_other_arguments
def anova(*fits: Fit) -> pd.DataFrame:
    """Test each fit against the one before it, with s² from the largest, as R's anova does.

    >>> table = anova(fit.update(". ~ Food"), fit.update(". ~ . - East"), fit)
    >>> table["f_value"].round(2).tolist()
    [nan, 98.51, 4.92]
    """
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise RegressionError("Give the fits one by one, as in anova(small, large). For a list, write anova(*fits).")
    if len(fits) == 1:
        return fits[0].anova()
    for fit in fits[1:]:
        _require_same_data(fits[0], fit)
    largest = min(fits, key=lambda fit: fit.df_resid)
    rows = [(fits[0].df_resid, fits[0].sse, *np.full(5, np.nan))]
    for before, after in pairwise(fits):
        reduced, full = sorted((before, after), key=lambda fit: -fit.df_resid)
        _require_nested(reduced, full)
        if full is not largest:
            _require_inside(full, largest)
        test, df = _test(reduced, full, largest), before.df_resid - after.df_resid
        decrease = np.copysign(_extra_sum_of_squares(reduced, full), df)
        rows.append((after.df_resid, after.sse, df, decrease, decrease / df, test.statistic, test.p_value))
    columns = ["df_resid", "sse", "df", "sum_sq", "mean_sq", "f_value", "p_value"]
    return pd.DataFrame(rows, range(1, len(fits) + 1), columns)


def _extra_sum_of_squares(reduced: Fit, full: Fit) -> float:
    """By Pythagoras this is SSE_reduced − SSE_full, without subtracting two nearly equal numbers."""
    return float(np.sum((reduced.solution.residuals - full.solution.residuals) ** 2))


def _test(reduced: Fit, full: Fit, largest: Fit) -> FTest:
    r = reduced.df_resid - full.df_resid
    if largest.sandwich is None:
        if reduced.sandwich or full.sandwich:
            raise RegressionError("The test takes its covariance from the largest model. Call robust() on that one.")
        return inference.f_test(_extra_sum_of_squares(reduced, full), r, largest.sigma, largest.df_resid)

    def as_effects(values: Array) -> Array:
        return inference.projections(largest.design, largest.solution, values)

    inner, outer = as_effects(_orthonormal(reduced)), as_effects(_orthonormal(full))
    added = scipy.linalg.svd(outer - inner @ (inner.T @ outer))[0][:, :r].T
    distances = added @ as_effects(reduced.solution.residuals - full.solution.residuals)
    return inference.wald_test(inference.Departure(added, distances), largest.covariance)


def _orthonormal(fit: Fit) -> Array:
    return fit.solution.factor.whiten(fit.design.weighted_X)


def _require_same_data(first: Fit, second: Fit) -> None:
    a, b = first.design, second.design
    dropped_other_rows = len(a.kept) == len(b.kept) and not np.array_equal(a.kept, b.kept)
    if first.n != second.n or dropped_other_rows:
        gaps = max(a.gaps, b.gaps, key=lambda gaps: gaps.n_rows)
        cause = f" One has {gaps}." if gaps.n_rows else ""
        raise NotNestedError(
            f"The models were fitted to different rows ({first.n} and {second.n} of them).{cause} "
            "Drop the incomplete rows first, and fit both models to what is left."
        )
    if not np.array_equal(a.y, b.y):
        raise NotNestedError(
            f"The models have different responses ({a.response!r} and {b.response!r}), or different rows, or rows in "
            "another order. Fit both to the same response in the same table."
        )
    if not np.allclose(a.root_weights, b.root_weights, rtol=1e-12, atol=0):
        raise NotNestedError("The models have different weights, so their SSEs cannot be compared. Give both the same.")


def _require_nested(reduced: Fit, full: Fit) -> None:
    _require_inside(reduced, full)
    if reduced.df_resid == full.df_resid:
        raise NotNestedError("The two models are the same, so there is nothing to test. Drop a term from the first.")


def _require_inside(reduced: Fit, full: Fit) -> None:
    if outside := _parts_outside(reduced, full):
        raise NotNestedError(
            f"The models are not nested: {outside[0]} is in the reduced model, but the full model cannot "
            "reproduce it. Add it to the full model, or compare the two by adjusted R² or AIC."
        )


def _parts_outside(inner: Fit, outer: Fit) -> list[str]:
    """The parts of `inner` that are not in the column space of `outer`: those with (I − H)x ≠ 0."""
    design = inner.design
    outer_columns = dict(zip(outer.design.columns, outer.design.X.T, strict=True))
    # Usually every column is in both fits, and nothing needs to be projected.
    parts = {
        repr(name): column
        for name, column in zip(design.columns, design.X.T, strict=True)
        if not (name in outer_columns and np.array_equal(column, outer_columns[name]))
    }
    inner_offset, outer_offset = (0.0 if each is None else each for each in (design.offset, outer.design.offset))
    if not np.allclose(inner_offset, outer_offset, rtol=1e-12, atol=0):
        parts["another offset"] = inner_offset - outer_offset
    if not parts:
        return []
    Q = _orthonormal(outer)
    return [name for name, column in parts.items() if np.linalg.norm(part_outside(design, Q, column)) > 1]
