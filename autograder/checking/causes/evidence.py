"""Keep an edit only if its message is true of the values that the student's code computed.

An edit can fix a function by accident. `np.ravel` also removes pandas labels, and `np.sqrt` also turns a list into an
array. So broadcasting is blamed only if it took place, and a missing square root only if the root changes a number.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import CodeEdit, function_name, literal_number
from autograder.checking.causes.observing import Observed, is_broadcast, is_column, is_square, numbers_in, shape_of


def supported(edits: Iterable[CodeEdit], tree: ast.AST, observed: Observed) -> Iterator[CodeEdit]:
    """The edits that fit what was observed. Some are given another kind, which describes them better."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    has_broadcast = any(is_broadcast(node, observed) for node in observed)
    for edit in edits:
        if edit.kind is CodeMistake.COLUMN and not has_broadcast:
            if is_column(observed.get(edit.old)):
                yield replace(edit, kind=CodeMistake.NOT_FLAT)
        elif edit.kind is CodeMistake.COUNT and edit.old in parents:
            parent = parents[edit.old]
            is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub)
            numbers = numbers_in(observed.get(parent if is_term else edit.old))
            is_factor = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult | ast.Div)
            if is_factor and literal_number(edit.old) in (1, 2):
                continue  # a factor of 1 or 2 is not a count
            if (numbers != np.round(numbers)).any():
                yield replace(edit, kind=CodeMistake.ONE)
            elif not (isinstance(parent, ast.Assign) and _defines_sample_size(parent)):
                yield edit
        elif edit.kind is CodeMistake.EXTRA_DIAGONAL and len(shape_of(observed.get(edit.new)) or ()) == 1:
            yield replace(edit, kind=CodeMistake.DIAGONAL_MATRIX)
        elif edit.old not in observed or _fits(edit, observed[edit.old]):
            yield edit


def _defines_sample_size(assignment: ast.Assign) -> bool:
    """`n = len(y)` is right, even if a later line uses n wrongly."""
    name = ast.unparse(assignment.targets[0]).lower()
    is_size = isinstance(assignment.value, ast.Call | ast.Subscript | ast.Attribute)
    return is_size and name in ("n", "m", "nobs", "n_obs", "n_samples", "n_rows", "rows")


def _fits(edit: CodeEdit, value: Any) -> bool:
    """Whether an expression with this value can have the edit's mistake."""
    dimensions = len(shape_of(value) or ())
    match edit.kind:
        case CodeMistake.NO_ROOT | CodeMistake.NO_SQUARE | CodeMistake.NO_ABS if isinstance(value, list):
            return not np.isin(numbers_in(value), (0, 1)).all()
        case CodeMistake.NO_INVERSE:
            is_inverse = isinstance(edit.old, ast.Call) and function_name(edit.old) in ("inv", "pinv")
            return is_square(value) and not is_inverse
        case CodeMistake.NO_DIAGONAL:
            return is_square(value)
        case CodeMistake.TRANSPOSE:
            return dimensions > 1
        case CodeMistake.NO_SUM | CodeMistake.NOT_CENTRED | CodeMistake.INTERCEPT:
            return dimensions > 0 or isinstance(value, list)
        case CodeMistake.SHARED:
            return isinstance(value, np.ndarray | list)
        case CodeMistake.NOT_CALLED:
            return callable(value)
    return True
