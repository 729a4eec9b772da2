"""Turn a formula's terms into the columns of X, by R's rules (lecture 1)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array, Mask
from mlrlib.design import INTERCEPT, Design, NewRows, Source, missing_rows, require_size
from mlrlib.errors import CollinearityError, DataError, FormulaError
from mlrlib.formula.columns import as_table
from mlrlib.formula.expressions import Expression, printed
from mlrlib.formula.factors import as_factor, on_known_levels
from mlrlib.formula.polynomials import MAX_DEGREE, orthonormal_polynomials
from mlrlib.formula.terms import Formula, Term, parse, term_label
from mlrlib.formula.values import Value, level_name, with_own_levels
from mlrlib.formula.variables import Recipe, learn, require_usable
from mlrlib.formula.weighting import weights_for
from mlrlib.gaps import Gaps
from mlrlib.inputs import as_pandas, own_copy


@dataclass(frozen=True, eq=False)
class Piece:
    """One column from a variable: its column of numbers at `position`, or the indicator of the level at `position`."""

    variable: Expression
    position: int
    label: str
    #: For a polynomial contrast, its value at each level.
    contrast: Array | None = None

    def numbers(self, value: Value) -> Array:
        if self.contrast is not None:
            return value.recoded(self.contrast)
        if value.kind == "matrix":
            return value.data[:, self.position]
        return value.data if value.kind == "numbers" else (value.data == self.position).astype(float)


@dataclass(frozen=True, eq=False)
class Encoder:
    """All that is needed to build rows of X as the training rows were built."""

    recipes: Mapping[Expression, Recipe]
    levels: Mapping[Expression, tuple[Any, ...]]
    #: Each column of X is a product of pieces. The intercept is the empty product.
    columns: tuple[tuple[Piece, ...], ...]
    offsets: tuple[Expression, ...]

    def __call__(self, new: Any) -> NewRows:
        table = as_table(new)
        values = {variable: self.value(variable, table) for variable in self.recipes}
        require_finite(values, table.index)
        X = self.matrix(values, len(table))
        X[_incomplete(values, len(table))] = np.nan
        return NewRows(X, table.index, self.offset(values))

    def matrix(self, values: Mapping[Expression, Value], n_rows: int) -> Array:
        X = np.empty((n_rows, len(self.columns)), order="F")
        for j, pieces in enumerate(self.columns):
            X[:, j] = column_values(pieces, values) if pieces else 1
        return X

    def offset(self, values: Mapping[Expression, Value]) -> Array | None:
        return np.sum([values[each].data for each in self.offsets], axis=0) if self.offsets else None

    def value(self, variable: Expression, table: pd.DataFrame) -> Value:
        value = self.recipes[variable].apply(table)
        label = repr(printed(variable))
        if variable in self.levels:
            return on_known_levels(with_own_levels(value), self.levels[variable], label)
        if value.kind == "text":
            raise DataError(
                f"{label} was numbers in the fit, but is text on the new data. Give numbers in each branch."
            )
        return value


def from_formula(text: str, data: Any, weights: Any = None) -> Design:
    if not isinstance(text, str):
        raise DataError("The formula comes first, as text: lm('y ~ x', data). For matrices, use ols(X, y).")
    data = as_pandas(data)
    table = as_table(data)
    # A copy is kept for refitting, so that a later change to the user's table cannot affect the fit.
    return from_source(Source(text, own_copy(table), weights_for(data, weights)))


def formula_of(source: Source) -> Formula:
    return parse(source.formula, tuple(source.table.columns))


def from_source(source: Source, among: Mask | None = None) -> Design:
    """The design for all the complete rows, or for those that are `among` the given ones."""
    table, formula = source.table, formula_of(source)
    # As in R, variables are evaluated on every row, and incomplete rows are dropped afterwards.
    used = [formula.response, *formula.predictors, *formula.offsets]
    learnt = {variable: learn(variable, table) for variable in [*used, *formula.subtracted]}
    complete = ~_incomplete({variable: value for variable, (value, _) in learnt.items()}, len(table))
    if among is not None:
        complete &= among
    kept = complete if source.weights is None else source.weights.rows_that_count(complete, table.index)
    n_rows, gaps = int(kept.sum()), _gaps(learnt, table, ~complete)
    if n_rows < 2:
        require_size(n_rows, len(formula.terms) + formula.has_intercept, len(table) - n_rows, gaps)

    values = {variable: learnt[variable][0] for variable in used}
    for variable, value in values.items():
        require_usable(variable, value)
    for variable in formula.predictors:
        values[variable] = as_predictor(variable, values[variable], complete)
    rows = table.index
    if n_rows < len(table):
        values, rows = {variable: replace(each, data=each.data[kept]) for variable, each in values.items()}, rows[kept]
    require_finite(values, rows)
    y = _response(formula.response, values.pop(formula.response))

    choices = _choices(formula, values)
    require_size(n_rows, sum(prod(map(len, each)) for each in choices), len(table) - n_rows, gaps)
    labels = [term_label(term) for term in formula.terms]
    columns: list[tuple[Piece, ...]] = []
    terms = {}
    for label, each in zip([INTERCEPT, *labels] if formula.has_intercept else labels, choices, strict=True):
        start = len(columns)
        columns += columns_of(each)
        terms[label] = range(start, len(columns))
    names = tuple(":".join(piece.label for piece in pieces) or INTERCEPT for pieces in columns)
    _require_distinct(names)
    _require_distinct(labels)

    levels = {variable: each.levels for variable, each in values.items() if each.kind == "factor"}
    encoder = Encoder({variable: learnt[variable][1] for variable in values}, levels, tuple(columns), formula.offsets)
    return Design(
        X=encoder.matrix(values, n_rows),
        y=y,
        columns=names,
        terms=terms,
        response=printed(formula.response),
        rows=rows,
        kept=kept,
        gaps=gaps,
        encode=encoder,
        weights=None if source.weights is None else source.weights.values[kept],
        offset=encoder.offset(values),
        source=source,
    )


def _incomplete(values: Mapping[Expression, Value], n_rows: int) -> Mask:
    incomplete = np.zeros(n_rows, dtype=bool)
    for value in values.values():
        incomplete |= value.missing
    return incomplete


def _gaps(learnt: Mapping[Expression, tuple[Value, Recipe]], table: pd.DataFrame, dropped: Mask) -> Gaps:
    """Blame the table's columns where they are missing, and otherwise the variable, as when `cut` leaves a row out."""
    if not dropped.any():
        return Gaps()
    missing: dict[str, Mask] = {}
    in_categories = False
    for variable, (value, recipe) in learnt.items():
        unexplained = value.missing
        for name, column in recipe.columns.items():
            at = value.missing & table[name].isna().to_numpy()
            missing[name] = missing.get(name, False) | at
            unexplained = unexplained & ~at
            in_categories |= column.kind in ("text", "factor") and bool(at.any())
        missing.setdefault(printed(variable), unexplained)
    return Gaps(int(dropped.sum()), {name: int(at.sum()) for name, at in missing.items() if at.any()}, in_categories)


def require_finite(values: Mapping[Expression, Value], rows: pd.Index) -> None:
    for variable, value in values.items():
        if np.isinf(value.data).any():
            matrix = value.data.reshape(len(rows), -1)
            missing_rows(matrix, [printed(variable)] * matrix.shape[1], rows)


def _require_distinct(labels: Any) -> None:
    repeated = [label for label, count in Counter(labels).items() if count > 1]
    if repeated:
        raise FormulaError(f"Two parts of the model would both be called {repeated[0]!r}. Rename that column.")


def _response(variable: Expression, value: Value) -> Array:
    if value.kind == "matrix":
        if value.data.shape[1] != 1:
            raise DataError(f"The response {printed(variable)!r} has {value.data.shape[1]} columns. Fit one at a time.")
        return value.data[:, 0].copy()
    if value.kind not in ("numbers", "logical"):
        raise DataError(f"The response {printed(variable)!r} holds categories. Least squares needs numbers.")
    return value.data.copy()


def as_predictor(variable: Expression, value: Value, complete: Mask) -> Value:
    """Text, and true or false, become factors. A factor keeps only the levels that the complete rows use."""
    if value.kind in ("numbers", "matrix"):
        return value
    value = as_factor(value, memory={})
    in_use = replace(value, data=value.data[complete]).used_positions
    if len(in_use) < 2:
        raise CollinearityError(f"{printed(variable)!r} has the same value in every row. Drop it from the formula.")
    return value.with_levels([value.levels[i] for i in in_use])


def _choices(formula: Formula, values: Mapping[Expression, Value]) -> list[list[list[Piece]]]:
    """For the intercept and each term, the pieces that each of its variables contributes."""
    choices: list[list[list[Piece]]] = [[]] if formula.has_intercept else []
    spans_constant = formula.has_intercept
    earlier: list[set[Expression]] = []
    for term in formula.terms:
        choices.append(pieces_of(term, values, earlier, spans_constant))
        spans_constant = spans_constant or any(values[variable].kind == "factor" for variable in term)
        earlier.append(set(term))
    return choices


def pieces_of(
    term: Term, values: Mapping[Expression, Value], earlier: Sequence[set[Expression]], spans_constant: bool
) -> list[list[Piece]]:
    """The pieces that each of the term's variables contributes.

    A factor loses one column when an earlier term already contains the rest of this term. For a main effect, that term
    is the intercept. With no intercept, the first factor keeps all its columns.
    """
    choices = []
    for variable in term:
        value, rest = values[variable], set(term) - {variable}
        if value.kind == "factor":
            is_covered = spans_constant and (not rest or any(rest <= each for each in earlier))
            spans_constant = True
            choices.append(_contrasts(variable, value) if is_covered else _indicators(variable, value))
        else:
            width = value.data.shape[1] if value.kind == "matrix" else 1
            suffixes = range(1, width + 1) if width > 1 else [""]
            choices.append([Piece(variable, j, f"{printed(variable)}{end}") for j, end in enumerate(suffixes)])
    return choices


def columns_of(choices: list[list[Piece]]) -> list[tuple[Piece, ...]]:
    """Every way to take one piece from each variable. As in R, the first variable changes fastest."""
    return [pieces[::-1] for pieces in product(*choices[::-1])]


def column_values(pieces: Sequence[Piece], values: Mapping[Expression, Value]) -> Array:
    return reduce(np.multiply, (piece.numbers(values[piece.variable]) for piece in pieces))


def _indicators(variable: Expression, value: Value) -> list[Piece]:
    label = printed(variable)
    return [Piece(variable, j, f"{label}[{level_name(level)}]") for j, level in enumerate(value.levels)]


def _contrasts(variable: Expression, value: Value) -> list[Piece]:
    if not value.has_polynomial_contrasts:
        return _indicators(variable, value)[1:]
    label, degree = printed(variable), len(value.levels) - 1
    if degree > MAX_DEGREE:
        raise DataError(f"{label!r} has too many levels for polynomial contrasts. Leave out ordered.")
    contrasts = orthonormal_polynomials(np.arange(degree + 1.0), degree, {}).T
    suffixes = [".L", ".Q", ".C", *(f"^{power}" for power in range(4, degree + 1))]
    return [Piece(variable, j, label + suffixes[j], contrast) for j, contrast in enumerate(contrasts)]
