"""Turn a formula's terms into the columns of X, by R's rules (lecture 1)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask
from mlrlib.design import INTERCEPT, Design, require_size, shared_index
from mlrlib.errors import CollinearityError, DataError, unknown_name
from mlrlib.formula import variables
from mlrlib.formula.parsing import Formula, Variable, parse
from mlrlib.formula.variables import Memory, Values


@dataclass(frozen=True)
class Piece:
    """One column's worth of a variable: its position-th column of numbers, or the indicator of that level."""

    variable: Variable
    position: int
    label: str


@dataclass(frozen=True, eq=False)
class Encoder:
    """All that is needed to build rows of X as the training rows were built."""

    memories: Mapping[Variable, Memory | None]
    levels: Mapping[Variable, pd.Index]
    #: Each column of X is a product of pieces. The intercept is the empty product.
    columns: tuple[tuple[Piece, ...], ...]

    def __call__(self, new: Any) -> tuple[Array, pd.Index]:
        table = _as_table(new)
        values = {variable: self._new_values(variable, table) for variable in self.memories}
        X = self.matrix(values, len(table))
        X[_incomplete(values, table.index)] = np.nan
        return X, table.index

    def matrix(self, values: Mapping[Variable, Values], n_rows: int) -> Array:
        X = np.empty((n_rows, len(self.columns)), order="F")
        for j, pieces in enumerate(self.columns):
            X[:, j] = reduce(np.multiply, (_numbers(values[p.variable], p.position) for p in pieces)) if pieces else 1
        return X

    def _new_values(self, variable: Variable, table: pd.DataFrame) -> Values:
        for _, column in variable.sources:
            if column not in table:
                raise DataError(unknown_name("column", column, table) + " New data need every predictor.")
        values = variables.apply(variable, self.memories[variable], table)
        if variable not in self.levels:
            if isinstance(values, pd.Categorical):
                raise DataError(f"{variable.label!r} was numbers in the fit, but not in the new data. Convert it.")
            return values
        levels = self.levels[variable]
        labels = np.asarray(values, dtype=object).ravel()
        codes = levels.astype(object).get_indexer(pd.Index(labels, dtype=object))
        for unseen in labels[(codes < 0) & pd.notna(labels)][:1]:
            raise DataError(
                f"{variable.label!r} has the level {_level_name(unseen)!r}, which the fit never saw. "
                f"Use one of: {', '.join(map(_level_name, levels[:20]))}."
            )
        return pd.Categorical.from_codes(codes, levels)


def from_formula(text: str, data: Any) -> Design:
    if not isinstance(text, str):
        raise DataError("The formula comes first, as text: lm('y ~ x', data). For matrices, use ols(X, y).")
    table = _as_table(data)
    formula = parse(text, tuple(table.columns))
    # As in R, variables are evaluated on every row, and incomplete rows are dropped afterwards.
    learnt = {variable: variables.learn(variable, table) for variable in [formula.response, *formula.predictors]}
    values = {variable: each for variable, (each, _) in learnt.items()}
    kept = ~_incomplete(values, table.index)
    n_rows, rows = int(kept.sum()), table.index
    if n_rows < len(table):
        values, rows = {variable: each[kept] for variable, each in values.items()}, rows[kept]
    if n_rows < 2:
        require_size(n_rows, len(formula.terms) + formula.has_intercept, len(table) - n_rows)
    y = _response(formula.response, values.pop(formula.response))

    values = {variable: _without_unused_levels(variable, each) for variable, each in values.items()}
    choices = dict(_choices(formula, values))
    require_size(n_rows, sum(prod(map(len, each)) for each in choices.values()), len(table) - n_rows)
    columns: list[tuple[Piece, ...]] = []
    terms = {}
    for label, each in choices.items():
        start = len(columns)
        columns += [pieces[::-1] for pieces in product(*each[::-1])]  # in R the first variable changes fastest
        terms[label] = range(start, len(columns))

    levels = {variable: each.categories for variable, each in values.items() if isinstance(each, pd.Categorical)}
    encoder = Encoder({variable: learnt[variable][1] for variable in values}, levels, tuple(columns))
    names = tuple(":".join(piece.label for piece in pieces) or INTERCEPT for pieces in columns)
    return Design(encoder.matrix(values, n_rows), y, names, terms, formula.response.label, rows, kept, encoder, text)


def _as_table(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.Series):
        data = data.to_frame().T
    if isinstance(data, Mapping):
        shared_index(list(data.values()), 0)
        data = [data] if all(np.ndim(value) == 0 for value in data.values()) else data
    elif not (isinstance(data, pd.DataFrame) or isinstance(data, list) and all(isinstance(r, Mapping) for r in data)):
        raise DataError("A formula needs named columns. Give the data as a DataFrame or a dict.")
    try:
        table = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
    except ValueError as error:
        raise DataError(f"The columns do not make a table: {error}. Give each one value per row.") from None
    return table if all(isinstance(name, str) for name in table.columns) else table.rename(columns=str)


def _incomplete(values: Mapping[Variable, Values], rows: pd.Index) -> Mask:
    incomplete = np.zeros(len(rows), dtype=bool)
    for variable, each in values.items():
        incomplete |= variables.missing(variable, each, rows)
    return incomplete


def _response(variable: Variable, values: Values) -> Array:
    if isinstance(values, pd.Categorical):
        if values.categories.inferred_type != "boolean":
            raise DataError(f"The response {variable.label!r} holds categories. Least squares needs numbers.")
        return np.asarray(values, dtype=float)
    if values.shape[1] != 1:
        raise DataError(f"The response {variable.label!r} has {values.shape[1]} columns. Fit one at a time.")
    return values[:, 0].copy()


def _without_unused_levels(variable: Variable, values: Values) -> Values:
    if not isinstance(values, pd.Categorical):
        return values
    values = values.remove_unused_categories()
    if len(values.categories) < 2:
        raise CollinearityError(f"{variable.label!r} has the same value in every row. Drop it from the formula.")
    return values


def _choices(formula: Formula, values: Mapping[Variable, Values]) -> Iterator[tuple[str, list[list[Piece]]]]:
    """For each term, the pieces that each of its variables contributes.

    A factor leaves out its baseline level when an earlier term already covers the rest of this term. For a main
    effect, that is the intercept, or else the first factor.
    """
    if formula.has_intercept:
        yield INTERCEPT, []
    spans_constant = formula.has_intercept
    for i, term in enumerate(formula.terms):
        choices = []
        for variable in term:
            each, rest = values[variable], set(term) - {variable}
            if isinstance(each, pd.Categorical):
                covered = any(rest <= set(earlier) for earlier in formula.terms[:i]) if rest else spans_constant
                spans_constant = spans_constant or not rest
                labels = [f"{variable.label}[{_level_name(level)}]" for level in each.categories]
            else:
                covered, width = False, each.shape[1]
                labels = [variable.label] if width == 1 else [f"{variable.label}{j + 1}" for j in range(width)]
            choices.append([Piece(variable, j, label) for j, label in enumerate(labels)][int(covered) :])
        yield ":".join(variable.label for variable in term), choices


def _numbers(values: Values, position: int) -> Array:
    return (values.codes == position).astype(float) if isinstance(values, pd.Categorical) else values[:, position]


def _level_name(level: Any) -> str:
    return str(int(level)) if isinstance(level, float) and level.is_integer() else str(level)
