"""Run a student's function once, unedited, and record the value of each expression in it."""

import ast
import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

#: The name under which the observed code calls `Observer.record`.
RECORD = "_mlr_record"
#: The first value that each expression had. An expression that was never computed is missing.
Observed = Mapping[ast.AST, Any]
_RECORDED = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.ListComp)


class Observer:
    def __init__(self) -> None:
        self.values: dict[ast.AST, Any] = {}
        self._nodes: list[ast.AST] = []

    def with_recording(self, node: Any) -> Any:
        """A copy of the tree, in which each expression passes its value through `record`."""
        if isinstance(node, list):
            return [self.with_recording(item) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.pattern):
            return node
        new = copy.copy(node)
        vars(new).update({field: self.with_recording(value) for field, value in ast.iter_fields(node)})
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (isinstance(new, (*_RECORDED, ast.List, ast.Constant)) and is_read):
            return new
        self._nodes.append(node)
        return ast.Call(ast.Name(RECORD, ast.Load()), [ast.Constant(len(self._nodes) - 1), new], [])

    def record(self, number: int, value: Any) -> Any:
        node = self._nodes[number]
        if node not in self.values:
            may_change = isinstance(value, np.ndarray | pd.Series | pd.DataFrame | list)
            self.values[node] = value.copy() if may_change else value
        return value


def shape_of(value: Any) -> tuple[int, ...] | None:
    """None if the value is not a number, an array or a table."""
    if isinstance(value, int | float):
        return ()
    return value.shape if isinstance(value, np.ndarray | np.generic | pd.Series | pd.DataFrame) else None


def numbers_in(value: Any) -> np.ndarray:
    """The value as an array of floats, which is empty if the value does not consist of numbers."""
    if shape_of(value) is None and not isinstance(value, list | tuple):
        return np.empty(0)
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def is_square(value: Any) -> bool:
    shape = shape_of(value) or ()
    return len(shape) == 2 and shape[0] == shape[1]


def is_column(value: Any) -> bool:
    shape = shape_of(value) or ()
    return len(shape) == 2 and shape[1] == 1


def is_broadcast(node: ast.AST, observed: Observed) -> bool:
    """Whether the node combined a column with a 1-D array, entry by entry."""
    if not isinstance(node, ast.BinOp) or isinstance(node.op, ast.MatMult):
        return False
    left, right = observed.get(node.left), observed.get(node.right)
    return any(
        isinstance(column, np.ndarray) and is_column(column) and len(column) > 1 and shape_of(flat) == (len(column),)
        for column, flat in ((left, right), (right, left))
    )


def columns_of_ones(value: Any) -> int:
    numbers = numbers_in(value)
    is_tall = numbers.ndim == 2 and len(numbers) >= numbers.shape[1]
    return int((numbers == 1).all(axis=0).sum()) if is_tall and not (numbers == 1).all() else 0
