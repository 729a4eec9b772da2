"""A student's personal table as one line of JSON. The student's code and the reference both read it from that text."""

import json
from typing import Any

import numpy as np
import pandas as pd

from autograder.common.files import digest
from autograder.common.ids import table_code


def table_as_text(table: pd.DataFrame) -> str:
    """Row numbers are dropped, and any other index becomes a column. Raises ValueError if it cannot be written."""
    has_row_numbers = table.index.name is None and pd.api.types.is_integer_dtype(table.index)
    table = table.reset_index(drop=has_row_numbers)
    names = table.columns.tolist()
    if not table.columns.is_unique or not all(isinstance(name, str | int) for name in names):
        raise ValueError("each column needs a name of its own")
    return json.dumps([{"name": name, **_column_as_data(table[name])} for name in names], separators=(",", ":"))


def table_from_text(text: str) -> pd.DataFrame:
    return pd.DataFrame({column["name"]: _column_from_data(column) for column in json.loads(text)})


def announced_table(name: str, text: str) -> pd.DataFrame:
    """The table, after a line that says which it is. The grader reads that line in a notebook's saved output."""
    table = table_from_text(text)
    print(f"Loaded {name}, table {table_code(digest(text))}: {len(table)} rows.")
    return table


def _column_as_data(column: pd.Series) -> dict[str, Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = _column_as_data(column.cat.categories.to_series())
        return {"categories": categories, "ordered": bool(column.cat.ordered), "codes": column.cat.codes.tolist()}
    # Text has no dtype here, because pandas 2 and pandas 3 keep it in different ways.
    dtype = str(column.dtype) if column.dtype.kind in "biufmM" else None
    return {"dtype": dtype, "values": [_plain_value(value) for value in column.tolist()]}


def _column_from_data(data: dict[str, Any]) -> pd.Series:
    if "codes" in data:
        categories = pd.Index(_column_from_data(data["categories"]))
        return pd.Series(pd.Categorical.from_codes(data["codes"], categories, data["ordered"]))
    return pd.Series([np.nan if value is None else value for value in data["values"]], dtype=data["dtype"])


def _plain_value(value: Any) -> Any:
    if not pd.api.types.is_scalar(value) or isinstance(value, complex):
        raise ValueError(f"a cell holds a {type(value).__name__}, and not a number, a word or a date")
    if pd.isna(value):
        return None
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, bool | int | float | str) else str(value)
