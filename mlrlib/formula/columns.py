"""The user's table, and each of its columns as the R vector that it stands for."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.errors import DataError
from mlrlib.formula.factors import on_known_levels
from mlrlib.formula.values import Value, as_r_text, level_name, with_own_levels
from mlrlib.inputs import as_table_if_named

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_TIMES = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period")


def as_table(data: Any) -> pd.DataFrame:
    table = as_table_if_named(data)
    if isinstance(data, pd.Series):
        table = data.to_frame().T
    elif isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
        table = pd.DataFrame(data)
    elif isinstance(data, str | PathLike):
        raise DataError("The data must be a table, and not a name. To read a file, use pd.read_csv(name).")
    if not isinstance(table, pd.DataFrame):
        raise DataError(
            f"A formula needs named columns, and the data are of type {type(data).__name__}. "
            "Convert them to a pandas DataFrame, or a dict of columns."
        )
    return table if all(isinstance(name, str) for name in table.columns) else table.rename(columns=str)


def read_column(table: pd.DataFrame, name: str) -> Value:
    column = table[name]
    if isinstance(column, pd.DataFrame):
        raise DataError(f"Two columns are called {name!r}. Rename or drop one.")
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = tuple(column.cat.categories.tolist())
        return Value("factor", _as_data(column.cat.codes.to_numpy()), True, levels, bool(column.cat.ordered))
    held = pd.api.types.infer_dtype(column)
    if held == "complex":
        raise DataError(f"{name!r} holds complex values. Convert it to real numbers.")
    if held == "boolean" or held in _NUMBERS or column.isna().all():
        # Whole numbers become floats too, since their powers would overflow.
        data = column.to_numpy(dtype=float, na_value=np.nan) if column.hasnans else column.to_numpy(dtype=float)
        return Value("logical" if held == "boolean" else "numbers", data, True)
    if held in _TIMES:
        codes, dates = pd.factorize(column, sort=True)
        return Value("dates", _as_data(codes), True, tuple(dates))
    codes, texts = pd.factorize(column if held == "string" else column.map(as_r_text, na_action="ignore"))
    return Value("text", _as_data(codes), True, tuple(map(str, texts)))


def read_new_column(table: pd.DataFrame, name: str, training: Value) -> Value:
    """A column of new data, as the kind of thing that it was in the fit."""
    new = read_column(table, name)
    if new.missing.all():
        return replace(training, data=new.data)
    if training.kind == "logical" and new.kind == "numbers" and np.isin(new.data[~new.missing], [0, 1]).all():
        return replace(new, kind="logical")
    if training.kind in ("numbers", "logical"):
        if new.kind == training.kind:
            return new
        if new.kind == "factor" and all(isinstance(level, int | float) for level in new.levels):
            return replace(training, data=new.recoded(new.levels))
        raise _other_kind(name, training.description, with_own_levels(new))

    new = with_own_levels(new)
    was_text = any(isinstance(level, str) for level in training.levels)
    if was_text != any(isinstance(level, str) for level in new.levels):
        raise _other_kind(name, "text" if was_text else f"values such as {level_name(training.levels[0])}", new)
    if training.kind != "factor":
        return replace(training, data=new.data, levels=new.levels)
    return replace(training, data=on_known_levels(new, training.levels, repr(name)).data)


def _other_kind(name: str, was: str, new: Value) -> DataError:
    level = new.levels[new.used_positions[0]]
    if isinstance(level, str):
        return DataError(f'{name!r} was {was} in the fit, but the new data have the text "{level}". Convert it.')
    text = level_name(level)
    given = f"the number {text}" if type(level) in (int, float) else text
    advice = f'Give it in quotes: "{text}".' if was == "text" else "Convert it."
    return DataError(f"{name!r} was {was} in the fit, but the new data have {given}. {advice}")


def _as_data(codes: Any) -> Any:
    return np.where(codes < 0, np.nan, codes).astype(float)
