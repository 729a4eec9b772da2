"""Turn the arrays, lists and pandas objects that users give into numbers and labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array
from mlrlib.errors import DataError

# From pandas 3 on, a table that shares its data is copied when either side is written to.
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def own_copy(table: pd.DataFrame) -> pd.DataFrame:
    """A change to either table will not reach the other."""
    return table.copy(deep=not _COPIES_ON_WRITE)


def as_pandas(values: Any) -> Any:
    """Another kind of table, such as polars', Arrow's or a record array, as a DataFrame. Anything else is unchanged."""
    if isinstance(values, np.ndarray) and values.dtype.names:
        return pd.DataFrame(values.ravel())
    if isinstance(values, pd.DataFrame) or not hasattr(type(values), "columns"):
        return values
    kind = f"{type(values).__module__.partition('.')[0]} {type(values).__name__}"
    if not hasattr(values, "to_pandas"):
        raise DataError(f"mlrlib cannot read a {kind}. Convert it to a pandas DataFrame first.")
    try:
        return values.to_pandas()
    except ImportError as error:
        raise DataError(
            f"Converting the {kind} to pandas needs a package that is not installed ({error}). "
            "Install it, or read the data with pandas."
        ) from None


def as_table_if_named(columns: Any) -> Any:
    """As `as_pandas`, and also for a dict of columns. A dict of single values is one row."""
    if not isinstance(columns, Mapping):
        return as_pandas(columns)
    shared_index(list(columns.values()), 0)
    is_one_row = all(np.ndim(value) == 0 for value in columns.values())
    try:
        return pd.DataFrame([columns] if is_one_row else columns)
    except ValueError as error:
        raise DataError(f"The columns do not make a table: {error}. Give each one value per row.") from None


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
    values = as_pandas(values)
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


def column_labels(values: Any) -> tuple[str, ...] | None:
    if not isinstance(values, pd.DataFrame):
        name = getattr(values, "name", None)  # a Series, of pandas or polars
        return None if name is None or name == "" else (str(name),)
    labels = pd.Index(map(str, values.columns))
    if labels.has_duplicates:
        raise DataError(f"Two columns are called {labels[labels.duplicated()][0]!r}. Rename or drop one.")
    return tuple(labels)
