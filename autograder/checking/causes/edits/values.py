"""Edits that apply to any value, and edits of names, subscripts, lists and tuples."""

import ast
from collections.abc import Iterator, Mapping

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import (
    CodeEdit,
    Scope,
    code,
    copy_with,
    function_name,
    literal_number,
    with_two_swapped,
)

#: Tried on every value. In a template, A is that value.
_WRAPPERS = [
    (CodeMistake.NO_ROOT, "np.sqrt(A)"),
    (CodeMistake.NO_SQUARE, "A ** 2.0"),
    (CodeMistake.NO_ABS, "np.abs(A)"),
    (CodeMistake.NO_INVERSE, "np.linalg.inv(A)"),
    (CodeMistake.NO_DIAGONAL, "np.diagonal(A)"),
    (CodeMistake.TRANSPOSE, "A.T"),
]
#: Tried only on a call, and on a value that is not part of a larger formula.
_WRAPPERS_OF_WHOLE_VALUES = [
    (CodeMistake.NO_SUM, "np.sum(A)"),
    (CodeMistake.FACTOR_OF_2, "2 * A"),
    (CodeMistake.FACTOR_OF_2, "A / 2"),
    (CodeMistake.COMPLEMENT, "1 - A"),
    (CodeMistake.SIGN, "-A"),
    (CodeMistake.COLUMN, "np.ravel(A)"),
]


def is_value(node: ast.expr, parent: ast.AST, scope: Scope) -> bool:
    """Whether the node computes with data. A module, a string, a called function and an assignment's target do not."""
    if isinstance(node, ast.Slice | ast.Starred | ast.JoinedStr | ast.Lambda):
        return False
    is_assigned_to = isinstance(getattr(node, "ctx", None), ast.Store)
    # With `np.abs(X)[0] = 1` the line would have no effect, which could fix the function for another reason.
    is_written_into = isinstance(getattr(parent, "ctx", None), ast.Store) and getattr(parent, "value", None) is node
    is_called = getattr(parent, "func", None) is node
    if is_assigned_to or is_written_into or is_called:
        return False
    if isinstance(node, ast.Constant):
        return literal_number(node) is not None
    owner = node
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    return not isinstance(owner, ast.Name) or owner.id in (*scope.variables, *scope.global_numbers)


def is_index(node: ast.AST, parents: Mapping[ast.AST, ast.AST]) -> bool:
    """Whether the node is an index in square brackets, or an argument of a function such as `range`."""
    parent = parents[node]
    if isinstance(parent, ast.Tuple | ast.Slice):
        return is_index(parent, parents)
    is_in_range = isinstance(parent, ast.Call) and function_name(parent) in ("range", "arange", "delete")
    return is_in_range or getattr(parent, "slice", None) is node


def edits_of_any_value(node: ast.expr, parent: ast.AST, scope: Scope, in_index: bool) -> Iterator[CodeEdit]:
    number = literal_number(node)
    if _is_index_of_shape(node, parent):
        if number in (0, 1):
            yield CodeEdit(CodeMistake.DIMENSION, node, ast.Constant(0 if number else 1))
        return
    is_option = isinstance(parent, ast.keyword) and parent.arg in ("axis", "ddof")
    if is_option or isinstance(node, ast.List | ast.Tuple):
        return

    is_exponent = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and parent.right is node
    may_be_count = number is not None or isinstance(node, ast.Name | ast.Call | ast.Subscript)
    if in_index:
        yield from _off_by_one(CodeMistake.INDEX, node)
    elif may_be_count and not is_exponent and not isinstance(parent, ast.Attribute):
        yield from _off_by_one(CodeMistake.COUNT, node)

    if number is None:
        if not in_index:
            yield from _edits_of_computed_value(node, parent, scope)
    elif in_index and number in (0, 1) and not isinstance(parent, ast.Slice | ast.Call):
        for name in scope.unused:
            yield CodeEdit(CodeMistake.FIXED_INDEX, node, code(name), quoted=f"{number:g}")
    elif number not in (0, -1) and not is_exponent:
        for new in _numbers_from_arguments(scope, is_integer=isinstance(number, int)):
            yield CodeEdit(CodeMistake.FIXED_NUMBER, node, new, quoted=f"{number:g}")


def _is_index_of_shape(node: ast.expr, parent: ast.AST) -> bool:
    if not isinstance(parent, ast.Subscript) or node is parent.value:
        return False
    return ast.unparse(parent.value).endswith("shape")


def _off_by_one(kind: CodeMistake, node: ast.expr) -> Iterator[CodeEdit]:
    yield CodeEdit(kind, node, code("A + 1", A=node))
    yield CodeEdit(kind, node, code("A - 1", A=node))


def _edits_of_computed_value(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[CodeEdit]:
    for kind, template in _WRAPPERS:
        yield CodeEdit(kind, node, code(template, A=node))
    is_whole = isinstance(parent, ast.stmt | ast.Lambda | ast.Call | ast.Tuple | ast.List | ast.Dict)
    if is_whole or isinstance(node, ast.Call):
        for kind, template in _WRAPPERS_OF_WHOLE_VALUES:
            yield CodeEdit(kind, node, code(template, A=node))
    if is_whole or isinstance(node, ast.Name | ast.Subscript):
        for name in scope.unused:
            for template in ("A - B", "A + B", "A * B", "A / B"):
                yield CodeEdit(CodeMistake.UNUSED, node, code(template, A=node, B=code(name)), quoted=name)
    if isinstance(node, ast.Attribute) and node.attr == "size":
        for template in ("len(A)", "A.shape[1]"):
            yield CodeEdit(CodeMistake.SIZE, node, code(template, A=node.value))
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield CodeEdit(CodeMistake.TRANSPOSE, node, node.value, quoted=ast.unparse(node))
    elif isinstance(node, ast.Attribute):
        yield CodeEdit(CodeMistake.NOT_CALLED, node, code("A()", A=node), quoted=ast.unparse(node))
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        yield CodeEdit(CodeMistake.SIGN, node, node.operand)


def _numbers_from_arguments(scope: Scope, is_integer: bool = False) -> Iterator[ast.expr]:
    """Expressions in the arguments, such as `len(y)`, that a fixed number may have been standing for."""
    templates_by_dimensions: dict[int | None, list[str]] = {
        0: ["A"] if is_integer else ["A", "1 - A", "(1 + A) / 2", "(1 - A) / 2"],
        1: ["len(A)"],
        2: ["len(A)", "A.shape[1]", "A.shape[1] - 1", "len(A) - A.shape[1]"],
    }
    for name, dimensions in scope.parameters.items():
        for template in templates_by_dimensions.get(dimensions, []):
            yield code(template, A=code(name))


def edits_of_name(node: ast.Name, parent: ast.AST, scope: Scope) -> Iterator[CodeEdit]:
    name = node.id
    is_global = name in scope.global_numbers
    if is_global:
        for new in _numbers_from_arguments(scope):
            yield CodeEdit(CodeMistake.GLOBAL, node, new, quoted=name)
    for other_name in scope.variables:
        if other_name != name:
            yield CodeEdit(
                CodeMistake.GLOBAL if is_global else CodeMistake.WRONG_NAME, node, code(other_name), quoted=name
            )
    if not isinstance(parent, ast.Attribute):
        yield CodeEdit(CodeMistake.NOT_CENTRED, node, code("A - np.mean(A, axis=0)", A=node), quoted=name)
    if scope.parameters.get(name) == 1:
        yield CodeEdit(CodeMistake.UNSORTED, node, code("np.sort(A)", A=node), quoted=name)
    if isinstance(parent, ast.Assign) or (isinstance(parent, ast.Call) and function_name(parent) == "append"):
        yield CodeEdit(CodeMistake.SHARED, node, code("np.array(A)", A=node), quoted=name)


def edits_of_subscript(node: ast.Subscript) -> Iterator[CodeEdit]:
    index = ast.unparse(node.slice).strip("()")
    if index in ("1:", ":, 1:", "1:, 1:"):
        yield CodeEdit(CodeMistake.INTERCEPT, node, node.value)
    elif "None" in index or "newaxis" in index:
        yield CodeEdit(CodeMistake.COLUMN, node, node.value)
    if isinstance(node.slice, ast.Tuple):
        reversed_indices = copy_with(node.slice, elts=node.slice.elts[::-1])
        yield CodeEdit(CodeMistake.AXIS, node, copy_with(node, slice=reversed_indices))
    elif not ast.unparse(node.value).endswith("shape"):
        yield CodeEdit(CodeMistake.AXIS, node, code("A[:, B]", A=node.value, B=node.slice))


def edits_of_sequence(node: ast.List | ast.Tuple) -> Iterator[CodeEdit]:
    for items in with_two_swapped(node.elts):
        yield CodeEdit(CodeMistake.PLACE, node, copy_with(node, elts=items))
