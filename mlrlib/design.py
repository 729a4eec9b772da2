"""The numbers that a model is fitted to: X, Y and their labels (lecture 1)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask, Matrix, ScaledRows, for_row_blocks
from mlrlib.errors import CollinearityError, DataError, unknown_name
from mlrlib.gaps import Gaps
from mlrlib.inputs import as_matrix, as_pandas, as_table_if_named, column_labels, shared_index
from mlrlib.weights import Weights, read_weights

INTERCEPT = "(Intercept)"
#: The most entries that X may have: 8 GB of numbers.
MAX_ENTRIES = 10**9
MAX_COLUMNS = 5_000


@dataclass(frozen=True, eq=False)
class Source:
    """What `lm` was given, kept so that another formula can be fitted to the same data."""

    formula: str
    table: pd.DataFrame
    weights: Weights | None


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows of X to predict at."""

    X: Array
    rows: pd.Index
    offset: Array | None = None


@dataclass(frozen=True, eq=False)
class Design:
    """X and y for the rows that are used, and how to turn new data into more rows of X.

    A weighted fit is the ordinary fit to `weighted_X` and `weighted_y`, in which row i is multiplied by √wᵢ.
    """

    X: Array
    y: Array
    columns: tuple[str, ...]
    #: Each term of the model, in order, with the positions of its columns. A factor has several.
    terms: Mapping[str, Sequence[int]]
    response: str
    rows: pd.Index
    #: For each row of the user's data, whether it was used.
    kept: Mask
    #: The rows that were dropped for a missing value. Any others that were dropped have weight 0.
    gaps: Gaps
    encode: Callable[[Any], NewRows]
    weights: Array | None = None
    #: A part of the mean that is known, and has no coefficient.
    offset: Array | None = None
    source: Source | None = None

    @property
    def formula(self) -> str | None:
        return self.source.formula if self.source else None

    @cached_property
    def root_weights(self) -> Array | float:
        return 1.0 if self.weights is None else np.sqrt(self.weights)

    @property
    def weighted_X(self) -> Matrix:
        return self.X if self.weights is None else ScaledRows(self.X, np.asarray(self.root_weights))

    @property
    def y_less_offset(self) -> Array:
        return self.y if self.offset is None else self.y - self.offset

    @property
    def weighted_y(self) -> Array:
        return self.y_less_offset if self.weights is None else self.root_weights * self.y_less_offset

    def centred(self, values: Array) -> Array:
        """√wᵢ (vᵢ − v̄), where v̄ is the weighted mean. The second pass removes the rounding error of the first."""
        deviations = values - np.average(values, weights=self.weights)
        return self.root_weights * (deviations - np.average(deviations, weights=self.weights))

    def constant_columns(self, if_at_least: int = 1) -> list[int]:
        """The constant columns. If the first rows show that there are fewer than `if_at_least`, it returns none."""
        head = self.X[:64]
        candidates = np.flatnonzero((head == head[0]).all(axis=0) & (head[0] != 0)).tolist()
        if len(candidates) < if_at_least:
            return []
        return [j for j in candidates if (self.X[:, j] == self.X[0, j]).all()]

    @cached_property
    def intercept(self) -> int | None:
        """The position of the constant column, if X has one."""
        return next(iter(self.constant_columns()), None)

    @property
    def slopes(self) -> list[int]:
        """The positions of all columns but the intercept."""
        return [j for j in range(len(self.columns)) if j != self.intercept]

    @property
    def slope_terms(self) -> dict[str, list[int]]:
        return {term: list(columns) for term, columns in self.terms.items() if self.intercept not in columns}

    def position(self, column: str) -> int:
        if not isinstance(column, str) or "=" in column and column not in self.columns:
            raise DataError(
                'Give one coefficient\'s name, as in fit.t_test("x", value=1). '
                "To test several coefficients, or an equation, use fit.linear_hypothesis."
            )
        if column not in self.columns:
            raise DataError(unknown_name("coefficient", column, self.columns))
        return self.columns.index(column)


def require_size(n_rows: int, n_columns: int, n_dropped: int = 0, gaps: Gaps | None = None) -> None:
    """Refuse a shape that cannot be fitted, before any memory is spent on it."""
    if n_columns == 0:
        raise DataError("The model has no columns. Give it an intercept or a predictor.")
    if n_rows <= n_columns:
        dropped = f", after dropping {n_dropped} with a missing value or weight 0" if n_dropped else ""
        if gaps and gaps.by_column:
            dropped += f" ({gaps})"
        raise DataError(
            f"Too few rows: there are {n_rows}{dropped}. Estimating {n_columns} coefficients and σ needs at least "
            f"{n_columns + 1}. Use fewer predictors or more data."
        )
    require_size_limits(n_rows, n_columns)


def require_size_limits(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_ENTRIES:
        raise DataError(
            f"X would be {n_rows:,} × {n_columns:,}, past the limit of {MAX_COLUMNS:,} columns or {MAX_ENTRIES:,} "
            "entries. Check for a text column with a different value in each row, or use fewer rows."
        )


def require_variation(design: Design) -> None:
    constant = design.constant_columns(if_at_least=2)
    if len(constant) > 1:
        first, second = (design.columns[j] for j in constant[:2])
        raise CollinearityError(
            f"{second!r} has the same value in every row, so it repeats the intercept, {first!r}. Drop {second!r}."
        )
    y = design.y_less_offset
    if (y == y[0]).all() and (design.intercept is not None or y[0] == 0):
        less_offset = "" if design.offset is None else ", minus the offset,"
        raise DataError(
            f"The response {design.response!r}{less_offset} is {y[0]:g} in every row, so there is nothing to explain. "
            "Check that it is the column you meant."
        )
    y = design.weighted_y
    if not 1e-140 < max(y.max(), -y.min()) < 1e140:
        weighted = "" if design.weights is None else "weighted "
        raise DataError(
            f"The {weighted}squares of {design.response!r} do not fit in a floating-point number. Change the units."
        )


def missing_rows(values: Array, names: Sequence[str], rows: pd.Index) -> Mask:
    """Which rows of a matrix hold a NaN. An infinity is an error, as in R."""
    if np.isfinite(values).all():
        return np.zeros(len(values), dtype=bool)
    if np.isinf(values).any():
        i, j = np.argwhere(np.isinf(values))[0].tolist()
        raise DataError(
            f"{names[j]!r} is infinite in row {rows[i]}. A log of 0 or a division by 0 can cause that. "
            "If the value is a mistake, correct it. If a 0 is real, keep its row, and use sqrt() or no transformation."
        )
    return np.asarray(np.isnan(values).any(axis=1))


def from_arrays(X: Any, y: Any, weights: Any = None) -> Design:
    """Use X as given. A table keeps its labels. The columns of an array are called x0, x1, …"""
    if isinstance(X, str):
        raise DataError("ols takes a design matrix and a response. For a formula, use lm('y ~ x', data).")
    X, y = as_table_if_named(X), as_pandas(y)
    matrix, response = as_matrix(X, "X"), as_matrix(y, "y")
    if response.shape[1] != 1:
        raise DataError(f"y has {response.shape[1]} columns, but must have one. The order of the arguments is X, y.")
    if len(matrix) != len(response):
        raise DataError(f"X has {len(matrix)} rows but y has {len(response)}. Give one row of X for each value of y.")
    given = read_weights(weights, X, len(matrix))
    rows = shared_index([X, y, weights], len(matrix))
    labels = column_labels(X)
    columns = labels or tuple(f"x{j}" for j in range(matrix.shape[1]))
    (response_name,) = column_labels(y) or ("y",)

    require_size(*matrix.shape)
    # The fit has its own copy, so that a later change to the user's arrays cannot affect it.
    own, missing = np.empty_like(matrix), missing_rows(response, [response_name], rows)

    def copy_and_check(block: slice) -> None:  # each block is checked while it is still in the cache
        own[block] = matrix[block]
        missing[block] |= missing_rows(own[block], columns, rows[block])

    for_row_blocks(copy_and_check, len(matrix))
    kept = ~missing if given is None else given.rows_that_count(~missing, rows)
    n_rows = int(np.count_nonzero(kept))
    dropped = np.flatnonzero(missing)
    gaps = _gaps(np.column_stack([response[dropped], matrix[dropped]]), [response_name, *columns])
    require_size(n_rows, len(columns), len(kept) - n_rows, gaps)
    y_used, weights_used = response[:, 0].copy(), None if given is None else given.values
    if n_rows < len(kept):
        own = np.empty(0)  # free the first copy before the next is made
        own, y_used, rows = matrix[kept], y_used[kept], rows[kept]
        weights_used = None if given is None else given.values[kept]
    return Design(
        X=own,
        y=y_used,
        columns=columns,
        terms={name: [j] for j, name in enumerate(columns)},
        response=response_name,
        rows=rows,
        kept=kept,
        gaps=gaps,
        encode=partial(_new_rows, columns=columns, by_name=labels is not None),
        weights=weights_used,
    )


def _gaps(dropped_rows: Array, names: Sequence[str]) -> Gaps:
    counts = np.isnan(dropped_rows).sum(axis=0).tolist()
    return Gaps(len(dropped_rows), {name: count for name, count in zip(names, counts, strict=True) if count})


def with_columns(design: Design, positions: Sequence[int]) -> Design:
    """A design from `ols`, with only these columns. New data are still given with all of them."""
    require_size(len(design.y), len(positions))
    columns = tuple(design.columns[j] for j in positions)
    encode = partial(_chosen_columns, design.encode, positions)
    terms = {name: [j] for j, name in enumerate(columns)}
    return replace(design, X=design.X[:, positions], columns=columns, terms=terms, encode=encode)


def _chosen_columns(encode: Callable[[Any], NewRows], positions: Sequence[int], new: Any) -> NewRows:
    rows = encode(new)
    return replace(rows, X=rows.X[:, positions])


def _new_rows(new: Any, columns: tuple[str, ...], by_name: bool) -> NewRows:
    new = as_table_if_named(new)
    if isinstance(new, pd.Series) and len(columns) > 1:
        new = new.to_frame().T
    if by_name and isinstance(new, pd.DataFrame):
        labels = column_labels(new) or ()
        for column in columns:
            if column not in labels:
                raise DataError(unknown_name("column", column, labels) + " New data need every column of X.")
        new = new.iloc[:, [labels.index(column) for column in columns]]
    matrix = as_matrix(new, "the new data")
    if np.ndim(new) == 1 and len(columns) > 1:
        matrix = matrix.T
    if matrix.shape[1] != len(columns):
        raise DataError(
            f"The new data have {matrix.shape[1]} columns but X has {len(columns)}. "
            "Give every column of X, including the 1 for the intercept."
        )
    rows = shared_index([new], len(matrix))
    missing_rows(matrix, columns, rows)
    return NewRows(matrix, rows)
