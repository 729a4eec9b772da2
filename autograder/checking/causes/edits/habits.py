"""Edits that undo a habit from R, from MATLAB or from code that was written for another purpose."""

import ast
import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import CodeEdit, Scope, code, copy_with, function_name, literal_number
from autograder.checking.causes.edits.values import is_index
from autograder.checking.causes.observing import Observed, columns_of_ones, numbers_in, shape_of

#: What replaces a node, or None if it stays.
_Rewrite = Callable[[ast.AST], ast.expr | None]
_PRODUCT = "(lambda a, b: a @ b if np.ndim(a) and np.ndim(b) else a * b)(A, B)"
_LARGEST_PADDING = 0.01


def edits_of_habits(function: ast.AST, scope: Scope, observed: Observed) -> Iterator[CodeEdit]:
    yield from _with_powers(function, scope.text)
    yield from _everywhere(function, CodeMistake.ELEMENTWISE, _matrix_product)
    yield from _everywhere(function, CodeMistake.NEGATIVE_INDEX, _without_entry)
    yield from _everywhere(function, CodeMistake.SOLVE_FOR_INVERSE, _inverse)
    yield from _everywhere(function, CodeMistake.ROUNDED, _not_rounded)
    for ddof in (0, 1):
        yield from _everywhere(function, CodeMistake.DDOF, _with_ddof(ddof))
    yield from _repeated_counts(function, observed)
    for node in ast.walk(function):
        if isinstance(node, ast.BinOp):
            yield from _edits_of_operands(node, observed)
        elif isinstance(node, ast.AugAssign) and _is_padding(observed.get(node.value)):
            yield CodeEdit(CodeMistake.PADDED, node, ast.Pass(), quoted=ast.unparse(node.value))
        elif isinstance(node, ast.Call | ast.Subscript) and columns_of_ones(observed.get(node)) > 1:
            for part in ast.walk(node):
                if isinstance(part, ast.Name) and columns_of_ones(observed.get(part)) == 1:
                    yield CodeEdit(CodeMistake.SECOND_INTERCEPT, node, part)
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Call):
            yield from _other_results(node, node.value, observed)


def _with_powers(function: ast.AST, text: str) -> Iterator[CodeEdit]:
    """Replace `^` in the text, and not in the tree, because `**` binds more tightly."""
    carets = [node for node in ast.walk(function) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)]
    if carets:
        with suppress(SyntaxError):
            new = next(node for node in ast.walk(ast.parse(text.replace("^", "**"))) if type(node) is type(function))
            yield CodeEdit(CodeMistake.CARET, function, new, line=min(node.lineno for node in carets))


def _everywhere(function: ast.AST, kind: CodeMistake, rewrite: _Rewrite) -> Iterator[CodeEdit]:
    """One edit that rewrites every place with the habit. It points to the first."""
    places = [node for node in ast.walk(function) if isinstance(node, ast.expr) and rewrite(node)]
    if not places:
        return

    def rewritten(node: object) -> object:
        if isinstance(node, list):
            return [rewritten(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        new = copy.copy(node)
        vars(new).update({field: rewritten(value) for field, value in ast.iter_fields(node)})
        return rewrite(new) if node in places else new

    first = min(places, key=lambda node: node.lineno)
    new = rewritten(function)
    assert isinstance(new, ast.AST)
    quoted = function_name(first) if isinstance(first, ast.Call) else ast.unparse(first)
    yield CodeEdit(kind, function, new, quoted=quoted, line=first.lineno)


def _matrix_product(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.BinOp(left, ast.Mult(), right) if literal_number(left) is None and literal_number(right) is None:
            return code(_PRODUCT, A=left, B=right)
    return None


def _without_entry(node: ast.AST) -> ast.expr | None:
    """In R, `x[-j]` is x without entry j, and `x[-1]` is x without its first entry."""
    if not isinstance(node, ast.Subscript) or not isinstance(node.ctx, ast.Load):
        return None
    for axis, index in enumerate(node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]):
        if isinstance(index, ast.UnaryOp) and isinstance(index.op, ast.USub):
            position = ast.Constant(0) if literal_number(index) == -1 else index.operand
            return code(f"np.delete(A, B, axis={axis})", A=node.value, B=position)
    return None


def _inverse(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Call) and function_name(node) in ("solve", "invert") and len(node.args) == 1:
        return code("np.linalg.inv(A)", A=node.args[0])
    return None


def _not_rounded(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Call) and function_name(node) in ("round", "around") and len(node.args) == 2:
        return node.args[0]
    return None


def _with_ddof(ddof: int) -> _Rewrite:
    def rewrite(node: ast.AST) -> ast.expr | None:
        if not isinstance(node, ast.Call) or function_name(node) not in ("var", "std"):
            return None
        if any(keyword.arg == "ddof" for keyword in node.keywords):
            return None
        return copy_with(node, keywords=[*node.keywords, ast.keyword("ddof", ast.Constant(ddof))])

    return rewrite


def _repeated_counts(function: ast.AST, observed: Observed) -> Iterator[CodeEdit]:
    """A count such as `n - k - 1` is often typed several times, and is then wrong each time."""
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    places = defaultdict(list)
    for node in parents:
        if isinstance(node, ast.BinOp) and type(observed.get(node)) is int:
            places[ast.unparse(node)].append(node)
    for text, nodes in places.items():
        if len(nodes) > 1:
            kind = CodeMistake.INDEX if is_index(nodes[0], parents) else CodeMistake.COUNT
            for template in ("A + 1", "A - 1"):
                yield from _everywhere(function, kind, _replacing(text, template))


def _replacing(text: str, template: str) -> _Rewrite:
    return lambda node: code(template, A=node) if isinstance(node, ast.BinOp) and ast.unparse(node) == text else None


def _edits_of_operands(node: ast.BinOp, observed: Observed) -> Iterator[CodeEdit]:
    for side, operand, other in (("left", node.left, node.right), ("right", node.right, node.left)):
        value = observed.get(operand)
        other_shape = shape_of(observed.get(other)) or ()
        if isinstance(node.op, ast.Add) and _is_padding(value) and _is_constant(operand, value):
            yield CodeEdit(CodeMistake.PADDED, node, other, quoted=ast.unparse(operand))
        if isinstance(node.op, ast.Add) and isinstance(operand, ast.List) and other_shape:
            yield CodeEdit(CodeMistake.LIST_ADDED, node, code("np.append(A, B)", A=node.left, B=node.right))
        if isinstance(node.op, ast.Mult | ast.Div) and len(other_shape) == 2 and shape_of(value) == other_shape[:1]:
            as_column = code("np.reshape(A, (-1, 1))", A=operand)
            yield CodeEdit(CodeMistake.ALONG_ROWS, node, copy_with(node, **{side: as_column}))
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count) if isinstance(observed.get(row), list | np.ndarray):
            yield CodeEdit(CodeMistake.SHARED_ROWS, node, code("[A for _ in range(B)]", A=row, B=count))


def _is_padding(value: object) -> bool:
    """A small number, or a positive multiple of the identity matrix."""
    numbers = numbers_in(value)
    if not numbers.size or not numbers.flat[0] > 0:
        return False
    if numbers.size == 1:
        return bool(numbers.flat[0] <= _LARGEST_PADDING)
    return np.array_equal(numbers, numbers.flat[0] * np.eye(len(numbers)))


def _is_constant(node: ast.expr, value: object) -> bool:
    """A computed number, such as 1 / n, may be small without being padding."""
    return bool(shape_of(value)) or (isinstance(node, ast.Constant | ast.Name) and type(value) is float)


def _other_results(node: ast.Subscript, call: ast.Call, observed: Observed) -> Iterator[CodeEdit]:
    results = observed.get(call)
    if isinstance(results, tuple):
        for position in range(min(len(results), 4)):
            new = copy_with(node, slice=ast.Constant(position))
            yield CodeEdit(CodeMistake.OTHER_RESULT, node, new, quoted=function_name(call))
