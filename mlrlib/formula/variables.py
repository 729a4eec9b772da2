"""Evaluate a formula's variables on a table: first the training data, then any new data in the same way."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from formulaic.utils.stateful_transforms import stateful_eval

from mlrlib.arrays import Array, Mask
from mlrlib.design import missing_rows
from mlrlib.errors import DataError, FormulaError
from mlrlib.formula.functions import FUNCTIONS, factor
from mlrlib.formula.parsing import Variable

#: A variable's value in every row: categories, or a matrix of numbers (poly has several columns).
Values: TypeAlias = pd.Categorical | Array


@dataclass(frozen=True, eq=False)
class Memory:
    """What an expression saw and learnt when the model was fitted."""

    inputs: Mapping[str, pd.Series]
    state: dict[str, Any]


def learn(variable: Variable, table: pd.DataFrame) -> tuple[Values, Memory | None]:
    inputs = _inputs(variable, table)
    if variable.code is None:
        (column,) = inputs.values()
        _refuse_numbers_as_text(variable, column)
        return _as_values(variable, column), None
    memory = Memory({alias: column.copy() for alias, column in inputs.items()}, {})
    return _evaluate(variable, inputs, memory.state, table.index), memory


def apply(variable: Variable, memory: Memory | None, table: pd.DataFrame) -> Values:
    """The variable's values on new data.

    An expression is evaluated on the old and new rows together. If that changes the old rows, as it does for
    x - x.mean(), the expression does not mean what it meant in the fit.
    """
    inputs = _inputs(variable, table)
    if memory is None:
        return _as_values(variable, *inputs.values())
    n_old = len(next(iter(memory.inputs.values())))
    together = {alias: _stacked(old, inputs[alias]) for alias, old in memory.inputs.items()}
    old_rows = pd.RangeIndex(n_old)
    before = _evaluate(variable, memory.inputs, copy.deepcopy(memory.state), old_rows)
    after = _evaluate(variable, together, copy.deepcopy(memory.state), old_rows.append(table.index))
    if not _agree(before, after[:n_old]):
        raise FormulaError(
            f"{variable.label!r} depends on the other rows, so it would mean something else on new data. "
            "Use center(x), scale(x), mean(x) or sd(x), which remember the training data."
        )
    return after[n_old:]


def missing(variable: Variable, values: Values, rows: pd.Index) -> Mask:
    if isinstance(values, pd.Categorical):
        return values.codes < 0
    return missing_rows(values, [variable.label] * values.shape[1], rows)


def _inputs(variable: Variable, table: pd.DataFrame) -> dict[str, pd.Series]:
    return {alias: _column(table, name) for alias, name in variable.sources}


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    column = table[name]
    if isinstance(column, pd.DataFrame):
        raise DataError(f"Two columns are called {name!r}. Rename or drop one.")
    if column.dtype == object:
        kind = pd.api.types.infer_dtype(column)
        if kind in ("integer", "floating", "mixed-integer-float", "decimal", "empty") or column.isna().all():
            column = column.astype("Float64")
    if column.dtype.kind in "iuf" and column.dtype != np.float64:  # powers of integers would overflow
        column = pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
    return column


def _stacked(old: pd.Series, new: pd.Series) -> pd.Series:
    return pd.concat([old, new], ignore_index=True)


def _evaluate(variable: Variable, inputs: Mapping[str, pd.Series], state: dict[str, Any], rows: pd.Index) -> Values:
    by_position = {alias: column.reset_index(drop=True) for alias, column in inputs.items()}
    try:
        with np.errstate(all="ignore"):  # a NaN or an infinity gets its own error below
            result = stateful_eval(str(variable.code), FUNCTIONS | by_position, None, state, None)
    except Exception as error:
        raise FormulaError(f"Cannot evaluate {variable.label!r}: {error}. Check its columns and arguments.") from error
    if np.ndim(result) == 0 or len(result) != len(rows) or not inputs:
        raise FormulaError(f"{variable.label!r} must give one value for each row. Write it in terms of the columns.")
    values = _as_values(variable, result)

    input_missing = np.any([column.isna().to_numpy() for column in inputs.values()], axis=0)
    for row in rows[missing(variable, values, rows) & ~input_missing][:1]:
        raise DataError(
            f"{variable.label!r} is undefined in row {row}, as the log or root of a negative number is. "
            "Correct the value, drop the row, or choose another transformation."
        )
    # NumPy says that NaN > 3 is false, where R says that it is missing.
    if not any(word in str(variable.code) for word in ("is_na", "isna", "notna", "fillna")):
        values = values.copy()
        values[input_missing] = np.nan
    return values


def _as_values(variable: Variable, result: Any) -> Values:
    if np.ndim(result) == 2:
        return np.asarray(result, dtype=float)
    column = result if isinstance(result, pd.Series) else pd.Series(result)
    if column.dtype.kind in "iuf":
        return np.asarray(column, dtype=float)[:, None]
    if column.dtype.kind in "mMc":
        raise DataError(
            f"{variable.label!r} holds {column.dtype} values. Convert it to real numbers, such as days since a date."
        )
    return factor(column).array


def _refuse_numbers_as_text(variable: Variable, column: pd.Series) -> None:
    """One stray "n/a" makes a column text, and a coefficient for each distinct number is never what was meant."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return
    distinct = pd.Series(column.dropna().unique()).astype(str)
    is_number = pd.to_numeric(distinct.str.replace(",", "."), errors="coerce").notna()
    if is_number.mean() > 0.5:
        example = distinct[~is_number].iloc[0] if not is_number.all() else distinct.iloc[0]
        raise DataError(
            f"{variable.label!r} holds numbers stored as text, such as {example!r}. Convert it with pd.to_numeric, "
            f"or write factor({variable.label}) if they are categories."
        )


def _agree(before: Values, after: Values) -> bool:
    if isinstance(before, pd.Categorical) or isinstance(after, pd.Categorical):
        return bool(pd.Series(np.asarray(before, dtype=object)).equals(pd.Series(np.asarray(after, dtype=object))))
    return bool(np.allclose(before, after, rtol=1e-12, atol=0, equal_nan=True))
