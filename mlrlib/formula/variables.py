"""Evaluate a formula's variables on a table: first the training data, then any new data in the same way."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlrlib import other_names
from mlrlib.errors import DataError, FormulaError, unknown_name
from mlrlib.formula.columns import read_column, read_new_column
from mlrlib.formula.evaluation import CONSTANTS, Evaluation, require_known_function
from mlrlib.formula.expressions import NA, Call, Chain, Constant, Expression, Name, names_in, printed, walk
from mlrlib.formula.values import Memory, Value


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a variable was computed in the fit."""

    expression: Expression
    #: The kind and levels of each column that it reads, without the data.
    columns: Mapping[str, Value]
    memories: dict[Any, Memory]

    def apply(self, table: pd.DataFrame) -> Value:
        for name in self.columns:
            if name not in table:
                raise DataError(unknown_name("column", name, table) + " New data need every predictor.")
        columns = {name: read_new_column(table, name, training) for name, training in self.columns.items()}
        evaluation = Evaluation(columns, copy.deepcopy(self.memories))
        try:
            value = evaluation.value(self.expression)
        except FormulaError as error:  # the formula worked in the fit, so the fault is in the new data
            raise DataError(str(error)) from None
        _require_defined(self.expression, value, evaluation, table.index)
        return value


def learn(variable: Expression, table: pd.DataFrame) -> tuple[Value, Recipe]:
    require_known_names(variable, table)
    columns = {name: read_column(table, name) for name in names_in(variable) if name in table}
    if _is_random_effect(variable, columns):
        raise FormulaError(f"Cannot use ({printed(variable)}). {other_names.RANDOM_EFFECTS}")
    evaluation = Evaluation(columns)
    value = evaluation.value(variable)
    if value.missing.all():
        # In R, one missing value in x makes x - mean(x) NA in every row, so the user must mean na.rm = TRUE.
        evaluation = Evaluation(columns, skips_missing=True)
        value = evaluation.value(variable)
    if not value.per_row:
        raise FormulaError(f"{printed(variable)!r} must give one value for each row. Write it in terms of the columns.")
    _require_defined(variable, value, evaluation, table.index)
    without_data = {name: replace(column, data=np.empty(0)) for name, column in columns.items()}
    return value, Recipe(variable, without_data, evaluation.memories)


def require_usable(variable: Expression, value: Value) -> None:
    """Refuse dates, and numbers that are stored as text. Both would give a model that the user did not intend."""
    label = printed(variable)
    if value.kind == "dates":
        raise DataError(f"{label!r} holds dates or times. Convert it to real numbers, such as days since a date.")
    if value.kind != "text" or not isinstance(variable, Name):
        return
    # A single "n/a" makes a column text, and R would give each distinct number a coefficient.
    distinct = pd.Series(value.levels)
    is_number = pd.to_numeric(distinct.str.replace(",", "."), errors="coerce").notna()
    if is_number.mean() > 0.5:
        others = distinct[~is_number]
        example = (
            f"such as {distinct[is_number].iloc[0]!r}, and also {others.iloc[0]!r}"
            if len(others)
            else f"such as {distinct.iloc[0]!r}"
        )
        raise DataError(
            f"{label!r} holds numbers stored as text, {example}. If they are categories, write "
            f"factor({printed(variable, backticks=True)}). Otherwise use pd.to_numeric(..., errors='coerce')."
        )


def require_known_names(variable: Expression, table: pd.DataFrame) -> None:
    for part in walk(variable):
        if isinstance(part, Call):
            require_known_function(part.function)
            if part.function == "C" and len(part.arguments) > 1:
                raise FormulaError(f"Cannot use {printed(part)!r}. {other_names.CONTRASTS}")
        elif isinstance(part, Name) and part.text not in table and (part.text not in CONSTANTS or part is variable):
            raise FormulaError(unknown_name("column", part.text, table))


def _is_random_effect(variable: Expression, columns: Mapping[str, Value]) -> bool:
    """(1 | g) and (x | g), from R's lme4. Here | means "or", which needs values that are true or false."""
    match variable:
        case Chain(Constant(1.0), (("|", _),)):
            return True
        case Chain(_, (("|", Name(group)),)) if group in columns:
            return columns[group].kind in ("text", "factor") or bool((columns[group].data > 1).any())
    return False


def _require_defined(variable: Expression, value: Value, evaluation: Evaluation, rows: pd.Index) -> None:
    """An undefined step does no harm in a branch that is not taken, or where the formula itself asks for NA."""
    if not evaluation.undefined.any() or NA in walk(variable):
        return
    undefined = rows[value.missing & evaluation.undefined]
    if len(undefined):
        raise DataError(
            f"{printed(variable)!r} is undefined in row {undefined[0]}. The log or square root of a negative number "
            "can cause that. Correct the value, drop the row, or choose another transformation."
        )
