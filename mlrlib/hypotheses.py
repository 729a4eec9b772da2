"""Read a linear hypothesis, such as "Food = 2 * Service", as Cβ = d."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mlrlib.arrays import Array
from mlrlib.errors import FormulaError, RegressionError, unknown_name
from mlrlib.formula.expressions import Brackets, Chain, Constant, Expression, Name, Prefix, printed, quoted
from mlrlib.formula.syntax import Reader
from mlrlib.inputs import as_matrix, as_pandas, column_labels

_EXAMPLE = 'Write it like "x = 2 * z", or give a list of equations, or (C, d).'
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_TOLERANCE = 1e-10


def restrictions(hypothesis: Any, columns: Sequence[str]) -> tuple[Array, Array]:
    """C and d, without any row that follows from those before it."""
    texts = [hypothesis] if isinstance(hypothesis, str) else as_pandas(hypothesis)
    # Going through a dict or a table would give its labels, and lose its numbers.
    if isinstance(texts, Iterable) and not isinstance(texts, tuple | Mapping | pd.DataFrame):
        texts = list(texts)
    if isinstance(texts, list | tuple) and not texts:
        raise RegressionError(f"There is no hypothesis to test. {_EXAMPLE}")
    if isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts):
        labelled = [(repr(str(text)), row) for text in texts for row in _equations(text, columns)]
    elif isinstance(texts, tuple) and len(texts) == 2:
        labelled = [(f"in row {i} of C", row) for i, row in enumerate(_from_matrices(*texts, columns))]
    else:
        raise RegressionError(f"A hypothesis is text, or a tuple. For a matrix alone, write (C, 0). {_EXAMPLE}")
    rows = _independent(labelled)
    return rows[:, :-1], -rows[:, -1]


def _from_matrices(C: Any, d: Any, columns: Sequence[str]) -> Array:
    """Each row is [c, −d], so that the restriction is row · [β, 1] = 0."""
    C = as_pandas(C)
    if isinstance(C, pd.Series):
        C = C.to_frame().T
    matrix = as_matrix(C, "C").T if np.ndim(C) == 1 else as_matrix(C, "C")
    if isinstance(C, pd.DataFrame) and not isinstance(C.columns, pd.RangeIndex):
        labels = column_labels(C) or ()
        for label in labels:
            if label not in columns:
                raise RegressionError(unknown_name("coefficient", label, columns))
        matrix = pd.DataFrame(matrix, columns=labels).reindex(columns=columns, fill_value=0.0).to_numpy()
    values = as_matrix(np.atleast_1d(d), "d").ravel()
    if not len(matrix) or matrix.shape[1] != len(columns) or len(values) not in (1, len(matrix)):
        raise RegressionError(
            f"C is {matrix.shape[0]} × {matrix.shape[1]} and d has {len(values)} values. C needs a column for each of "
            f"the {len(columns)} coefficients, and d a value for each row of C."
        )
    return np.column_stack([matrix, -np.broadcast_to(values, len(matrix))])


def _equations(text: str, columns: Sequence[str]) -> list[Array]:
    """One row for each equals sign. With none, the expression is set to 0."""
    reader = Reader(_with_backticks(text, columns))
    try:
        sides = [reader.whole_expression()]
        while reader.next.text == "=":
            reader.take()
            sides.append(reader.whole_expression())
        reader.expect("")
    except FormulaError:
        raise FormulaError(
            f"Cannot read the hypothesis {text!r}. {_EXAMPLE} The coefficients are: {', '.join(columns[:12])}."
        ) from None
    with np.errstate(all="ignore"):  # an infinity gets its own error
        forms = [_linear_form(side, columns) for side in sides]
        return [left - right for left, right in pairwise(forms)] or forms


def _with_backticks(text: str, columns: Sequence[str]) -> str:
    """Quote each coefficient's name, so that one such as I(x^2) or g[b] is not read as arithmetic."""
    names = sorted((name for name in columns if name and not re.fullmatch(_NUMBER, name)), key=len, reverse=True)
    any_name = "|".join(map(re.escape, names)) or "(?!)"
    pattern = rf"`[^`]*`|(?<![\w.])(?P<name>{any_name})(?![\w.])|(?P<equals>==)"

    def rewritten(match: re.Match[str]) -> str:
        if match["equals"]:
            return "="
        return quoted(match["name"], "`") if match["name"] else match[0]

    return re.sub(pattern, rewritten, text)


def _linear_form(expression: Expression, columns: Sequence[str]) -> Array:
    """The multiplier of each coefficient, followed by the constant term."""
    form = np.zeros(len(columns) + 1)
    match expression:
        case Constant(float(number)):
            form[-1] = number
        case Name(name) if name in columns:
            form[columns.index(name)] = 1
        case Brackets(inner) | Prefix("+", inner):
            form = _linear_form(inner, columns)
        case Prefix("-", inner):
            form = -_linear_form(inner, columns)
        case Chain(first, rest) if rest[0][0] != ":":
            form = _linear_form(first, columns)
            for operator, operand in rest:
                form = _combined(form, operator, _linear_form(operand, columns), expression)
        case _:
            raise RegressionError(unknown_name("coefficient", printed(expression), columns))
    return form


def _combined(left: Array, operator: str, right: Array, whole: Expression) -> Array:
    if operator in ("+", "-"):
        return left + right if operator == "+" else left - right
    if operator == "*" and not left[:-1].any():
        return left[-1] * right
    if operator in ("*", "/") and not right[:-1].any():
        return left * right[-1] if operator == "*" else left / right[-1]
    raise RegressionError(
        f"{printed(whole)!r} is not linear in the coefficients. A hypothesis may add them, multiply them by numbers, "
        "and set the results equal. For a one-sided test of one coefficient, use t_test."
    )


def _independent(labelled: list[tuple[str, Array]]) -> Array:
    """Gaussian elimination. An entry counts as 0 if it is tiny compared with the numbers that cancelled to give it."""
    kept: list[Array] = []
    reduced: list[tuple[int, Array]] = []
    for label, row in labelled:
        if not np.isfinite(row).all():
            raise RegressionError(f"The hypothesis {label} has a missing or infinite number. Correct it.")
        if not row[:-1].any():
            raise RegressionError(f"The hypothesis {label} names no coefficient, or they all cancel. {_EXAMPLE}")
        rest = row
        for pivot, earlier in reduced:
            removed = earlier * (rest[pivot] / earlier[pivot])
            rest = np.where(np.abs(rest - removed) > _TOLERANCE * np.abs(removed), rest - removed, 0)
        if rest[:-1].any():
            kept.append(row)
            reduced.append((int(np.abs(rest[:-1]).argmax()), rest))
        elif rest[-1]:
            raise RegressionError(f"The hypothesis {label} contradicts what comes before it. Correct one, or drop it.")
    return np.array(kept)
