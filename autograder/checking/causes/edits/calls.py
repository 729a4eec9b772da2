"""Edits of a call: another function, no function at all, or other arguments."""

import ast
from collections.abc import Iterator

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import (
    OUTER_PRODUCT,
    CodeEdit,
    code,
    copy_with,
    function_name,
    literal_number,
    with_two_swapped,
)

#: For each function, the others that the student may have meant.
_OTHER_FUNCTIONS: dict[str, list[tuple[str, CodeMistake]]] = {
    "cdf": [("sf", CodeMistake.TAIL), ("ppf", CodeMistake.DENSITY)],
    "sf": [("cdf", CodeMistake.TAIL), ("isf", CodeMistake.DENSITY)],
    "ppf": [("isf", CodeMistake.TAIL), ("cdf", CodeMistake.DENSITY), ("sf", CodeMistake.DENSITY)],
    "isf": [("ppf", CodeMistake.TAIL)],
    "pdf": [("sf", CodeMistake.DENSITY), ("cdf", CodeMistake.DENSITY), ("ppf", CodeMistake.DENSITY)],
    "mean": [("sum", CodeMistake.MEAN_FOR_SUM), ("max", CodeMistake.FUNCTION)],
    "sum": [("mean", CodeMistake.SUM_FOR_MEAN), ("max", CodeMistake.FUNCTION)],
    "var": [("std", CodeMistake.NO_ROOT)],
    "std": [("var", CodeMistake.EXTRA_ROOT)],
    "cov": [("corrcoef", CodeMistake.COVARIANCE)],
    "corrcoef": [("cov", CodeMistake.COVARIANCE)],
    "max": [("min", CodeMistake.FUNCTION)],
    "min": [("max", CodeMistake.FUNCTION)],
    "argmax": [("max", CodeMistake.FUNCTION)],
    "maximum": [("max", CodeMistake.FUNCTION)],
    "minimum": [("min", CodeMistake.FUNCTION)],
    "median": [("mean", CodeMistake.FUNCTION)],
    "log10": [("log", CodeMistake.BASE)],
    "log2": [("log", CodeMistake.BASE)],
    "log": [("exp", CodeMistake.FUNCTION), ("cbrt", CodeMistake.FUNCTION)],
    "log1p": [("log", CodeMistake.FUNCTION)],
    "sqrt": [("cbrt", CodeMistake.FUNCTION)],
    "cumsum": [("sum", CodeMistake.FUNCTION)],
    "empty": [("zeros", CodeMistake.FUNCTION)],
    "multiply": [("matmul", CodeMistake.FUNCTION)],
    "spearmanr": [("pearsonr", CodeMistake.FUNCTION)],
    "exp": [("log", CodeMistake.FUNCTION)],
    "trace": [("diag", CodeMistake.FUNCTION)],
    "zeros": [("ones", CodeMistake.FUNCTION)],
    "ones": [("eye", CodeMistake.FUNCTION)],
    "argsort": [("sort", CodeMistake.FUNCTION)],
    "hstack": [("column_stack", CodeMistake.NOT_COLUMNS)],
    "vstack": [("column_stack", CodeMistake.NOT_COLUMNS)],
    "stack": [("column_stack", CodeMistake.NOT_COLUMNS)],
    "concatenate": [("column_stack", CodeMistake.NOT_COLUMNS)],
}
#: The functions that are tried without: `f(A)` becomes `A`.
_REMOVABLE = {
    "inv": CodeMistake.EXTRA_INVERSE,
    "pinv": CodeMistake.EXTRA_INVERSE,
    "abs": CodeMistake.EXTRA_ABS,
    "absolute": CodeMistake.EXTRA_ABS,
    "fabs": CodeMistake.EXTRA_ABS,
    "round": CodeMistake.ROUNDED,
    "around": CodeMistake.ROUNDED,
    "diag": CodeMistake.EXTRA_DIAGONAL,
    "diagonal": CodeMistake.EXTRA_DIAGONAL,
    "int": CodeMistake.WHOLE_NUMBERS,
    "astype": CodeMistake.WHOLE_NUMBERS,
    "sqrt": CodeMistake.EXTRA_ROOT,
    "square": CodeMistake.EXTRA_SQUARE,
    "reshape": CodeMistake.COLUMN,
}
_TAKES_AXIS = {"sum", "mean", "var", "std", "max", "min", "norm", "stack", "concatenate", "delete", "insert", "append"}
#: An option that the student may have needed: the mistake, the keyword and its value.
_OPTIONS = {
    "qr": (CodeMistake.FULL_FACTORS, "mode", "'reduced'"),
    "svd": (CodeMistake.FULL_FACTORS, "full_matrices", "False"),
    "reshape": (CodeMistake.FILL_ORDER, "order", "'F'"),
}
#: What arguments in the wrong order mean, where there is more to say than that they are in the wrong order.
_SWAPPED_ARGUMENTS = {"append": CodeMistake.PLACE, "dot": CodeMistake.ORDER, "matmul": CodeMistake.ORDER}


def edits_of_call(node: ast.Call) -> Iterator[CodeEdit]:
    name = function_name(node)
    keywords = {keyword.arg for keyword in node.keywords}
    for other_name, kind in _OTHER_FUNCTIONS.get(name, []):
        yield CodeEdit(kind, node, _with_function(node, other_name), quoted=name)

    if operand := _operand(node):
        if name in _REMOVABLE:
            yield CodeEdit(_REMOVABLE[name], node, operand)
        if name in ("abs", "absolute"):
            yield CodeEdit(CodeMistake.EXTRA_ABS, node, code("A ** 2.0", A=operand))
        if name == "var":
            yield CodeEdit(CodeMistake.MEAN_FOR_SUM, node, code("np.var(A) * len(A)", A=operand))
        if name == "norm":
            yield CodeEdit(CodeMistake.NO_SQUARE, node, code("A ** 2.0", A=node))
        if name == "len":
            yield CodeEdit(CodeMistake.DIMENSION, node, code("A.shape[1]", A=operand))
            yield CodeEdit(CodeMistake.LENGTH, node, code("np.linalg.norm(A)", A=operand))
        if name == "copy":
            yield CodeEdit(CodeMistake.WHOLE_NUMBERS, node, code("A.astype(float)", A=node))
        if name == "outer":
            yield CodeEdit(CodeMistake.NO_DIAGONAL, node, code("np.diag(np.diag(A))", A=node))
        if name == "clip":
            yield CodeEdit(CodeMistake.CLIPPED, node, operand, quoted=name)
    if name in ("max", "min", "maximum", "minimum") and len(node.args) == 2:
        for kept in node.args:
            if literal_number(kept) is None and any(literal_number(limit) is not None for limit in node.args):
                yield CodeEdit(CodeMistake.CLIPPED, node, kept, quoted=name)
    if name in _OPTIONS:
        kind, keyword, value = _OPTIONS[name]
        yield CodeEdit(kind, node, _with_keyword(node, keyword, value), quoted=name)
    if name in ("dot", "inner") and len(node.args) == 2:
        yield CodeEdit(CodeMistake.OUTER, node, code(OUTER_PRODUCT, A=node.args[0], B=node.args[1]))

    if name in ("var", "std"):
        for ddof in ("0", "1"):
            yield CodeEdit(CodeMistake.DDOF, node, _with_keyword(node, "ddof", ddof), quoted=name)
    if name in _TAKES_AXIS:
        for axis in ("0", "1", "None"):
            yield CodeEdit(CodeMistake.AXIS, node, _with_keyword(node, "axis", axis))
    if name in ("cov", "corrcoef"):
        if "rowvar" not in keywords:
            yield CodeEdit(CodeMistake.AXIS, node, _with_keyword(node, "rowvar", "False"))
        yield CodeEdit(CodeMistake.WHOLE_MATRIX, node, code("A[0, 1]", A=node), quoted=name)
    may_make_integers = name.endswith("_like") or name in ("array", "full", "arange") or "dtype" in keywords
    if may_make_integers:
        yield CodeEdit(CodeMistake.WHOLE_NUMBERS, node, _with_keyword(node, "dtype", "float"))
    if name in ("lstsq", "qr", "pearsonr"):
        yield CodeEdit(CodeMistake.WHOLE_RESULT, node, code("A[0]", A=node), quoted=name)

    if name not in ("range", "zip"):
        kind = _SWAPPED_ARGUMENTS.get(name, CodeMistake.ARGUMENT_ORDER)
        for arguments in with_two_swapped(node.args):
            yield CodeEdit(kind, node, copy_with(node, args=arguments), quoted=name)
    if name == "range" and len(node.args) == 1:
        yield CodeEdit(CodeMistake.INDEX, node, copy_with(node, args=[ast.Constant(1), *node.args]))
    if name in ("range", "arange") and len(node.args) == 2:
        start, stop = node.args
        counted_from_0 = [code("A - 1", A=start), code("A - 1", A=stop)]
        yield CodeEdit(CodeMistake.INDEX, node, copy_with(node, args=counted_from_0))
        yield CodeEdit(CodeMistake.PART_OF_RANGE, node, copy_with(node, args=[stop]))
        yield CodeEdit(CodeMistake.DIRECTION, node, copy_with(node, args=[start, stop, ast.Constant(-1)]))


def _operand(call: ast.Call) -> ast.expr | None:
    """What the call works on: A, in both `np.sum(A)` and `A.sum()`."""
    if isinstance(call.func, ast.Attribute):
        name = call.func.attr
        owner = call.func.value
        is_method = not call.args or name in ("reshape", "astype", "round", "clip")
        if is_method and ast.unparse(owner) not in ("np", "numpy"):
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
