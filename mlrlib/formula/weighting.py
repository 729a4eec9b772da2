"""Weights that are written as text, such as "1 / income", and computed from the columns as a formula's parts are."""

from typing import Any

import pandas as pd

from mlrlib.errors import DataError, FormulaError
from mlrlib.formula.columns import as_table
from mlrlib.formula.expressions import Name, names_in
from mlrlib.formula.syntax import Reader
from mlrlib.formula.variables import learn
from mlrlib.weights import Weights, read_weights


def weights_for(data: Any, weights: Any, training: pd.DataFrame | None = None) -> Weights | None:
    """The weights of the rows of `data`. For new data, a summary such as mean(x) comes from the `training` data."""
    table = as_table(data)
    if not isinstance(weights, str):
        return read_weights(weights, data, len(table))
    if weights in table:
        return read_weights(weights, table, len(table))
    try:
        reader = Reader(weights)
        expression = reader.whole_expression()
        reader.expect("")
    except FormulaError:
        raise DataError(
            f"weights={weights!r} is neither a column's name nor arithmetic on the columns, such as '1 / x^2'. "
            "Put `backticks` round a name that has spaces or symbols, or give the weights themselves."
        ) from None
    if isinstance(expression, Name):
        return read_weights(expression.text, table, len(table))
    if training is not None and all(name in training for name in names_in(expression) if name in table):
        value = learn(expression, training)[1].apply(table)
    else:
        value = learn(expression, table)[0]
    if value.kind not in ("numbers", "logical"):
        raise DataError(f"weights={weights!r} gives {value.description}. Give one number for each row.")
    return Weights(value.data.copy(), weights)
