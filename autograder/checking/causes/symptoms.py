"""Faults that can be seen in one run of a function, even if it has several and no single edit fixes it."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import Scope, function_name
from autograder.checking.causes.observing import (
    Observed,
    columns_of_ones,
    is_broadcast,
    is_square,
    numbers_in,
    shape_of,
)

#: Library functions that are often taken for something else.
_OTHER_METHODS = {
    "f_oneway": CodeMistake.TEST_OF_MEANS,
    "ttest_1samp": CodeMistake.TEST_OF_MEANS,
    "ttest_ind": CodeMistake.TEST_OF_MEANS,
    "ttest_rel": CodeMistake.TEST_OF_MEANS,
    "sem": CodeMistake.ERROR_OF_A_MEAN,
    "linregress": CodeMistake.ONE_PREDICTOR,
    "polyfit": CodeMistake.ONE_PREDICTOR,
    "spearmanr": CodeMistake.RANKS,
    "kendalltau": CodeMistake.RANKS,
    "correlate": CodeMistake.CORRELATE,
    "probplot": CodeMistake.PLOTTING_POSITIONS,
    "studentized_range": CodeMistake.TUKEY,
    "minimize": CodeMistake.ITERATIVE,
}
#: The usual quantiles of the normal distribution, and twice the first.
_NORMAL_QUANTILES = (1.96, 1.645, 2.576, 2.58, 3.92)
_DRAWING = {
    "normal",
    "standard_normal",
    "randn",
    "rand",
    "randint",
    "integers",
    "choice",
    "permutation",
    "rvs",
}


def symptoms_in(tree: ast.AST, scope: Scope, observed: Observed) -> Iterator[tuple[CodeMistake, ast.AST, str]]:
    """Each fault, with its place and the piece of code to quote."""
    has_matrix = 2 in scope.parameters.values()
    has_level_or_df = not {"level", "df"}.isdisjoint(scope.parameters)
    may_draw = not {"seed", "rng", "random_state"}.isdisjoint(scope.parameters)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call | ast.Attribute) and node in observed:
            name = function_name(node) if isinstance(node, ast.Call) else node.attr
            kind = _OTHER_METHODS.get(name)
            if kind and (has_matrix or kind is not CodeMistake.ONE_PREDICTOR):
                yield kind, node, name
            elif name in _DRAWING and not may_draw:
                yield CodeMistake.RANDOM, node, name
        if isinstance(node, ast.Constant) and node.value in _NORMAL_QUANTILES and has_level_or_df and node in observed:
            yield CodeMistake.TYPED_QUANTILE, node, str(node.value)
        if isinstance(node, ast.Call):
            if kind := _of_call(node, observed):
                yield kind, node, function_name(node)
        elif isinstance(node, ast.BinOp | ast.Compare) and (kind := _of_operation(node, observed)):
            yield kind, node, ""
        if isinstance(node, ast.Call | ast.Subscript) and columns_of_ones(observed.get(node)) > 1:
            yield CodeMistake.SECOND_INTERCEPT, node, ""
        if isinstance(node, ast.Subscript) and _failed(node, observed) and _is_in_style_of_r(node, observed):
            yield CodeMistake.TABLE_AS_ARRAY, node, ""
        if isinstance(node, ast.For) and _is_empty_range(observed.get(node.iter)) and _is_outermost(node, tree):
            yield CodeMistake.EMPTY_LOOP, node.iter, ast.unparse(node.iter)
        if isinstance(node, ast.For | ast.While) and _takes_small_steps(node, observed):
            yield CodeMistake.ITERATIVE, node, ""


def _failed(node: ast.AST, observed: Observed) -> bool:
    """Whether the exception came from this node: its parts were computed, but it was not."""
    parts = [*node.args, node.func] if isinstance(node, ast.Call) else [getattr(node, "value", None)]
    return node not in observed and all(part in observed for part in parts)


def _of_call(node: ast.Call, observed: Observed) -> CodeMistake | None:
    name = function_name(node)
    arguments = [observed.get(argument) for argument in node.args]
    first = arguments[0] if arguments else observed.get(getattr(node.func, "value", node))
    if _failed(node, observed):
        if name in ("float", "int") and shape_of(first) in ((1,), (1, 1)):
            return CodeMistake.ONE_ENTRY
        if name in ("ones", "zeros") and len(arguments) == 2 and isinstance(arguments[1], int):
            return CodeMistake.SHAPE_IN_PIECES
        if name == "range" and shape_of(first):
            return CodeMistake.RANGE_OF_ARRAY
    elif name in ("corrcoef", "corr", "cov") and _is_symmetric(first):
        return CodeMistake.MATRIX_AS_DATA
    elif name == "concat" and isinstance(first, list) and any(keyword.arg == "axis" for keyword in node.keywords):
        indexes = [part.index for part in first if isinstance(part, pd.Series | pd.DataFrame)]
        if not all(index.equals(indexes[0]) for index in indexes):
            return CodeMistake.ALIGNMENT
    return None


def _of_operation(node: ast.BinOp | ast.Compare, observed: Observed) -> CodeMistake | None:
    if isinstance(node, ast.Compare):
        left, right = observed.get(node.left), observed.get(node.comparators[0])
        is_equality = isinstance(node.ops[0], ast.Eq | ast.NotEq)
        is_list_and_item = isinstance(left, list) and isinstance(right, str | int | float)
        return CodeMistake.LIST_COMPARED if is_equality and is_list_and_item else None
    left, right = observed.get(node.left), observed.get(node.right)
    if _have_other_labels(left, right) and np.isnan(numbers_in(observed.get(node))).any():
        return CodeMistake.ALIGNMENT
    is_deliberate = ast.unparse(node.right) in ast.unparse(node.left)  # as in x[:, None] - x
    if isinstance(node.op, ast.Add | ast.Sub) and is_broadcast(node, observed) and not is_deliberate:
        return CodeMistake.COLUMN
    return None


def _have_other_labels(left: Any, right: Any) -> bool:
    """pandas matches a Series with the columns of a table, and otherwise each axis with the same one."""
    if not all(isinstance(value, pd.Series | pd.DataFrame) for value in (left, right)):
        return False
    return any(set(own) != set(other) for own, other in zip(left.axes[::-1], right.axes[::-1], strict=False))


def _is_in_style_of_r(node: ast.Subscript, observed: Observed) -> bool:
    return isinstance(observed[node.value], pd.DataFrame) and isinstance(node.slice, ast.Tuple)


def _is_empty_range(value: Any) -> bool:
    return isinstance(value, range) and not value


def _is_symmetric(value: Any) -> bool:
    numbers = numbers_in(value)
    return is_square(numbers) and len(numbers) > 1 and np.allclose(numbers, numbers.T)


def _is_outermost(loop: ast.For, tree: ast.AST) -> bool:
    """An inner loop may rightly be empty the first time."""
    return isinstance(tree, ast.FunctionDef) and loop in tree.body


def _takes_small_steps(loop: ast.For | ast.While, observed: Observed) -> bool:
    """Whether the loop subtracts a small multiple of something from an array, as gradient descent does."""
    for statement in loop.body:
        match statement:
            case ast.AugAssign(ast.Name(), ast.Sub(), step):
                pass
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(old), ast.Sub(), step)) if name == old:
                pass
            case _:
                continue
        rate = step
        while isinstance(rate, ast.BinOp):
            rate = rate.left
        value = observed.get(rate)
        if type(value) is float and 0 < value <= 0.1 and shape_of(observed.get(step)):
            return True
    return False
