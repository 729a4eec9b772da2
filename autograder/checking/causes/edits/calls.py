"""Edits of a call: another function, no function at all, or other arguments."""

import ast
from collections.abc import Iterator

from autograder.checking.causes.edits.building import (
    OUTER_PRODUCT,
    CodeEdit,
    code,
    copy_with,
    function_name,
    with_two_swapped,
)
from autograder.checking.causes.slips import Slip

#: For each function, the others that the student may have meant.
_OTHER_FUNCTIONS: dict[str, list[tuple[str, Slip]]] = {
    "cdf": [("sf", Slip.TAIL), ("ppf", Slip.DENSITY)],
    "sf": [("cdf", Slip.TAIL), ("isf", Slip.DENSITY)],
    "ppf": [("isf", Slip.TAIL), ("cdf", Slip.DENSITY), ("sf", Slip.DENSITY)],
    "isf": [("ppf", Slip.TAIL)],
    "pdf": [("sf", Slip.DENSITY), ("cdf", Slip.DENSITY), ("ppf", Slip.DENSITY)],
    "mean": [("sum", Slip.MEAN_FOR_SUM)],
    "sum": [("mean", Slip.SUM_FOR_MEAN), ("max", Slip.FUNCTION)],
    "var": [("std", Slip.NO_ROOT)],
    "std": [("var", Slip.EXTRA_ROOT)],
    "cov": [("corrcoef", Slip.COVARIANCE)],
    "corrcoef": [("cov", Slip.COVARIANCE)],
    "max": [("min", Slip.FUNCTION)],
    "min": [("max", Slip.FUNCTION)],
    "argmax": [("max", Slip.FUNCTION)],
    "maximum": [("max", Slip.FUNCTION)],
    "minimum": [("min", Slip.FUNCTION)],
    "median": [("mean", Slip.FUNCTION)],
    "log10": [("log", Slip.FUNCTION)],
    "exp": [("log", Slip.FUNCTION)],
    "trace": [("diag", Slip.FUNCTION)],
    "zeros": [("ones", Slip.FUNCTION)],
    "ones": [("eye", Slip.FUNCTION)],
    "argsort": [("sort", Slip.FUNCTION)],
    "hstack": [("column_stack", Slip.NOT_COLUMNS)],
    "vstack": [("column_stack", Slip.NOT_COLUMNS)],
    "stack": [("column_stack", Slip.NOT_COLUMNS)],
    "concatenate": [("column_stack", Slip.NOT_COLUMNS)],
}
#: The functions that are tried without: `f(A)` becomes `A`.
_REMOVABLE = {
    "inv": Slip.EXTRA_INVERSE,
    "pinv": Slip.EXTRA_INVERSE,
    "abs": Slip.EXTRA_ABS,
    "absolute": Slip.EXTRA_ABS,
    "fabs": Slip.EXTRA_ABS,
    "round": Slip.ROUNDED,
    "around": Slip.ROUNDED,
    "diag": Slip.EXTRA_DIAGONAL,
    "diagonal": Slip.EXTRA_DIAGONAL,
    "int": Slip.WHOLE_NUMBERS,
    "astype": Slip.WHOLE_NUMBERS,
    "sqrt": Slip.EXTRA_ROOT,
    "square": Slip.EXTRA_SQUARE,
    "reshape": Slip.COLUMN,
}
_TAKES_AXIS = {"sum", "mean", "var", "std", "max", "min", "norm", "stack", "concatenate", "delete", "insert", "append"}
#: What arguments in the wrong order mean, where there is more to say than that they are in the wrong order.
_SWAPPED_ARGUMENTS = {"append": Slip.PLACE, "dot": Slip.ORDER, "matmul": Slip.ORDER}


def edits_of_call(node: ast.Call) -> Iterator[CodeEdit]:
    name = function_name(node)
    keywords = {keyword.arg for keyword in node.keywords}
    for other_name, slip in _OTHER_FUNCTIONS.get(name, []):
        yield CodeEdit(slip, node, _with_function(node, other_name), quoted=name)

    if operand := _operand(node):
        if name in _REMOVABLE:
            yield CodeEdit(_REMOVABLE[name], node, operand)
        if name in ("abs", "absolute"):
            yield CodeEdit(Slip.EXTRA_ABS, node, code("A ** 2.0", A=operand))
        if name == "var":
            yield CodeEdit(Slip.MEAN_FOR_SUM, node, code("np.var(A) * len(A)", A=operand))
        if name == "norm":
            yield CodeEdit(Slip.NO_SQUARE, node, code("A ** 2.0", A=node))
        if name == "len":
            yield CodeEdit(Slip.DIMENSION, node, code("A.shape[1]", A=operand))
    if name in ("dot", "inner") and len(node.args) == 2:
        yield CodeEdit(Slip.OUTER, node, code(OUTER_PRODUCT, A=node.args[0], B=node.args[1]))

    if name in ("var", "std"):
        for ddof in ("0", "1"):
            yield CodeEdit(Slip.DDOF, node, _with_keyword(node, "ddof", ddof), quoted=name)
    if name in _TAKES_AXIS:
        for axis in ("0", "1", "None"):
            yield CodeEdit(Slip.AXIS, node, _with_keyword(node, "axis", axis))
    if name in ("cov", "corrcoef"):
        if "rowvar" not in keywords:
            yield CodeEdit(Slip.AXIS, node, _with_keyword(node, "rowvar", "False"))
        yield CodeEdit(Slip.WHOLE_MATRIX, node, code("A[0, 1]", A=node), quoted=name)
    may_make_integers = name.endswith("_like") or name in ("array", "full", "arange") or "dtype" in keywords
    if may_make_integers:
        yield CodeEdit(Slip.WHOLE_NUMBERS, node, _with_keyword(node, "dtype", "float"))
    if name in ("lstsq", "qr", "pearsonr"):
        yield CodeEdit(Slip.WHOLE_RESULT, node, code("A[0]", A=node), quoted=name)

    if name not in ("range", "zip"):
        slip = _SWAPPED_ARGUMENTS.get(name, Slip.ARGUMENT_ORDER)
        for arguments in with_two_swapped(node.args):
            yield CodeEdit(slip, node, copy_with(node, args=arguments), quoted=name)
    if name == "range" and len(node.args) == 1:
        yield CodeEdit(Slip.INDEX, node, copy_with(node, args=[ast.Constant(1), *node.args]))


def _operand(call: ast.Call) -> ast.expr | None:
    """What the call works on: A, in both `np.sum(A)` and `A.sum()`."""
    if isinstance(call.func, ast.Attribute):
        name = call.func.attr
        owner = call.func.value
        is_numpy_round = name == "round" and ast.unparse(owner) in ("np", "numpy")
        is_method = not call.args or name in ("reshape", "astype", "round")
        if is_method and not is_numpy_round:
            return owner
    return call.args[0] if call.args else None


def _with_function(call: ast.Call, name: str) -> ast.Call:
    function = copy_with(call.func, attr=name) if isinstance(call.func, ast.Attribute) else code(f"np.{name}")
    keywords = call.keywords
    if name == "corrcoef":
        keywords = [keyword for keyword in keywords if keyword.arg != "ddof"]
    return copy_with(call, func=function, keywords=keywords)


def _with_keyword(call: ast.Call, name: str, value: str) -> ast.Call:
    others = [keyword for keyword in call.keywords if keyword.arg != name]
    return copy_with(call, keywords=[*others, ast.keyword(name, code(value))])
