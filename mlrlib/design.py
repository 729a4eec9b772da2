"""The numbers that a model is fitted to: X, Y and their labels (lecture 1)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask, row_blocks
from mlrlib.errors import CollinearityError, DataError, unknown_name

INTERCEPT = "(Intercept)"
#: The most entries that X may have: 8 GB of numbers.
MAX_ENTRIES = 10**9
MAX_COLUMNS = 5_000


@dataclass(frozen=True, eq=False)
class Design:
    """X and y for the rows that are complete, and how to turn new data into more rows of X."""

    X: Array
    y: Array
    columns: tuple[str, ...]
    #: Each term of the model, in order, with the positions of its columns. A factor has several.
    terms: Mapping[str, Sequence[int]]
    response: str
    rows: pd.Index
    #: For each row of the user's data, whether it was used.
    kept: Mask
    encode: Callable[[Any], tuple[Array, pd.Index]]
    formula: str | None = None

    @cached_property
    def constant_columns(self) -> list[int]:
        head = self.X[:64]
        candidates = np.flatnonzero((head == head[0]).all(axis=0))
        return [int(j) for j in candidates if self.X[0, j] != 0 and (self.X[:, j] == self.X[0, j]).all()]

    @property
    def intercept(self) -> int | None:
        """The position of the constant column, if X has one."""
        return self.constant_columns[0] if self.constant_columns else None

    @property
    def n_dropped(self) -> int:
        return len(self.kept) - len(self.y)

    def position(self, column: str) -> int:
        if column not in self.columns:
            raise DataError(unknown_name("coefficient", column, self.columns))
        return self.columns.index(column)


def require_size(n_rows: int, n_columns: int, n_dropped: int = 0) -> None:
    """Refuse a shape that cannot be fitted, before any memory is spent on it."""
    if n_columns == 0:
        raise DataError("The model has no columns. Give it an intercept or a predictor.")
    if n_rows <= n_columns:
        dropped = f", after dropping {n_dropped} with missing values" if n_dropped else ""
        raise DataError(
            f"Too few rows: there are {n_rows}{dropped}. Estimating {n_columns} coefficients and σ takes at least "
            f"{n_columns + 1}. Use fewer predictors or more data."
        )
    if n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_ENTRIES:
        raise DataError(
            f"X would be {n_rows:,} × {n_columns:,}, past the limit of {MAX_COLUMNS:,} columns or {MAX_ENTRIES:,} "
            "entries. Check for a text column with a different value in each row, or use fewer rows."
        )


def require_variation(design: Design) -> None:
    if len(design.constant_columns) > 1:
        first, second = (design.columns[j] for j in design.constant_columns[:2])
        raise CollinearityError(
            f"{second!r} has the same value in every row, so it repeats the intercept, {first!r}. Drop {second!r}."
        )
    if (design.y == design.y[0]).all() and (design.intercept is not None or design.y[0] == 0):
        raise DataError(
            f"The response {design.response!r} is {design.y[0]:g} in every row, so there is nothing to explain. "
            "Check that it is the column you meant."
        )
    if not 1e-140 < np.abs(design.y).max() < 1e140:
        raise DataError(f"The squares of {design.response!r} do not fit in a floating-point number. Change its units.")


def missing_rows(values: Array, names: Sequence[str], rows: pd.Index) -> Mask:
    """Which rows of a matrix hold a NaN. An infinity is an error, as in R."""
    missing = np.zeros(len(values), dtype=bool)
    for block in row_blocks(len(values), 16_384):
        if np.isfinite(values[block]).all():
            continue
        for i, j in np.argwhere(np.isinf(values[block]))[:1].tolist():
            raise DataError(
                f"{names[j]!r} is infinite in row {rows[block][i]}. A log of 0 or a division by 0 can cause that. "
                "Correct the value, or drop the row."
            )
        missing[block] = np.isnan(values[block]).any(axis=1)
    return missing


def from_arrays(X: Any, y: Any) -> Design:
    """Use X as given. A pandas input lends its labels; other columns are called x0, x1, …"""
    matrix, response = as_matrix(X, "X"), as_matrix(y, "y")
    if response.shape[1] != 1:
        raise DataError(f"y has {response.shape[1]} columns, but must have one. The order of the arguments is X, y.")
    if len(matrix) != len(response):
        raise DataError(f"X has {len(matrix)} rows but y has {len(response)}. Give one row of X for each value of y.")
    rows = shared_index([X, y], len(matrix))
    labels = _column_labels(X)
    columns = labels or tuple(f"x{j}" for j in range(matrix.shape[1]))
    (response_name,) = _column_labels(y) or ("y",)

    kept = ~(missing_rows(matrix, columns, rows) | missing_rows(response, [response_name], rows))
    require_size(int(kept.sum()), len(columns), int((~kept).sum()))
    # Both branches copy, so that a later change to the user's arrays cannot reach the fit.
    matrix, rows = (matrix.copy(order="K"), rows) if kept.all() else (matrix[kept], rows[kept])
    terms = {name: [j] for j, name in enumerate(columns)}
    encode = partial(_new_rows, columns=columns, by_name=labels is not None)
    return Design(matrix, response[kept, 0], columns, terms, response_name, rows, kept, encode)


def shared_index(inputs: Sequence[Any], n_rows: int) -> pd.Index:
    """The row labels of the pandas objects among `inputs`, which must all agree."""
    indexes = [each.index for each in inputs if isinstance(each, pd.Series | pd.DataFrame)]
    if any(not index.equals(indexes[0]) for index in indexes[1:]):
        raise DataError(
            "The row labels of the inputs do not line up, so it is unclear which rows belong together. "
            "Align them, as in y.loc[X.index], or use .to_numpy() to pair them by position."
        )
    return indexes[0] if indexes else pd.RangeIndex(n_rows)


def as_matrix(values: Any, name: str) -> Array:
    """Any table or vector of real numbers as a two-dimensional float array, with NaN for missing values."""
    if isinstance(values, pd.Series):
        values = values.to_frame(name if values.name is None else values.name)
    if isinstance(values, pd.DataFrame):
        values = values.infer_objects()
        for column, dtype in values.dtypes.items():
            if dtype.kind not in "biuf":
                raise DataError(
                    f"The column {column!r} of {name} holds {dtype} values, not real numbers. "
                    "Convert it, or use lm(), which encodes categories."
                )
        return values.to_numpy(dtype=float, na_value=np.nan)
    try:
        masked = np.ma.array(values, copy=False, order="K")
        if masked.dtype.kind not in "biufO":
            raise TypeError(f"it holds {masked.dtype} values")
        array = np.asarray(np.ma.filled(masked.astype(float, copy=False), np.nan))
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be a rectangular table of real numbers ({error}). Convert it first.") from None
    if array.ndim not in (1, 2):
        raise DataError(f"{name} has {array.ndim} dimensions. Give it one row for each observation.")
    return array if array.ndim == 2 else array[:, None]


def _column_labels(values: Any) -> tuple[str, ...] | None:
    if isinstance(values, pd.Series) and values.name is not None:
        return (str(values.name),)
    if not isinstance(values, pd.DataFrame):
        return None
    labels = pd.Index(map(str, values.columns))
    if labels.has_duplicates:
        raise DataError(f"Two columns are called {labels[labels.duplicated()][0]!r}. Rename or drop one.")
    return tuple(labels)


def _new_rows(new: Any, columns: tuple[str, ...], by_name: bool) -> tuple[Array, pd.Index]:
    if isinstance(new, pd.Series) and len(columns) > 1:
        new = new.to_frame().T
    if by_name and isinstance(new, pd.DataFrame):
        labels = _column_labels(new) or ()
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
    return matrix, rows
