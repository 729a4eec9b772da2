"""Predictions, their standard errors and their intervals (lecture 11)."""

from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, row_blocks
from mlrlib.covariance import Covariance
from mlrlib.design import Design, NewRows
from mlrlib.errors import DataError, RegressionError
from mlrlib.formula import weights_for
from mlrlib.inference import labelled_if_unusual, t_critical
from mlrlib.inputs import as_pandas
from mlrlib.solver import Solution
from mlrlib.weights import read_weights


def predict(
    design: Design, solution: Solution, covariance: Covariance, new: Any, interval: Any, level: float, weights: Any
) -> pd.Series | pd.DataFrame:
    if interval not in (None, "confidence", "prediction"):
        raise RegressionError(f"interval must be 'confidence', 'prediction' or None, not {interval!r}.")
    t_star = t_critical(level, covariance.df)
    new = as_pandas(new)
    at = rows_to_predict(design, new)
    estimate = at.X @ solution.coef + (0 if at.offset is None else at.offset)
    if interval is None:
        return pd.Series(estimate, at.rows, name="fit")
    std_error = std_errors(at, solution, covariance)
    if interval == "prediction":
        std_error = np.hypot(std_error, covariance.sigma / np.sqrt(_new_weights(design, new, at, weights)))
    intervals = {"fit": estimate, "lwr": estimate - t_star * std_error, "upr": estimate + t_star * std_error}
    return labelled_if_unusual(pd.DataFrame(intervals, at.rows), level)


def rows_to_predict(design: Design, new: Any) -> NewRows:
    return NewRows(design.X, design.rows, design.offset) if new is None else design.encode(new)


def std_errors(at: NewRows, solution: Solution, covariance: Covariance) -> Array:
    """√(x₀ᵀ Cov(β̂) x₀) for each row x₀."""
    result = np.empty(len(at.X))
    for block in row_blocks(len(at.X)):
        result[block] = covariance.std_errors(solution.factor.whiten(at.X[block]))
    return result


def _new_weights(design: Design, new: Any, at: NewRows, weights: Any) -> Array | float:
    """A new response has variance σ² / w₀, so its interval needs its weight."""
    if weights is not None and not isinstance(weights, str) and np.ndim(weights) == 0:
        weights = np.full(len(at.rows), weights)
    if design.source is not None and isinstance(weights, str):
        table = design.source.table
        given = weights_for(table[design.kept] if new is None else new, weights, training=table)
    else:
        given = read_weights(weights, new, len(at.rows))
    if given is not None:
        is_positive = np.isfinite(given.values) & (given.values > 0)
        if not (is_positive | np.isnan(at.X).any(axis=1)).all():
            raise DataError("A weight is missing, infinite, negative or 0. Give each new row a positive weight.")
        return np.where(is_positive, given.values, np.nan)
    if design.weights is None:
        return 1.0
    if new is None:
        return design.weights
    text = design.source and design.source.weights and design.source.weights.text
    example = f", as in weights={text!r}" if text else ""
    raise DataError(
        "The fit is weighted, so a new response has variance σ² / w, and its prediction interval needs its weight w. "
        f"Give predict the weights of the new rows, computed as the fit's were{example}."
    )
