"""The small changes that `benchmarks.mutants` makes to a function's code."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_OPERATORS: dict[type[ast.AST], list[type[ast.operator]]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
}
_COMPARISONS: dict[type[ast.AST], list[type[ast.cmpop]]] = {
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
}
#: Each function may be confused with any other in its group.
_CONFUSED = (
    ("min", "max"),
    ("argmin", "argmax"),
    ("sum", "mean"),
    ("mean", "median"),
    ("var", "std"),
    ("sf", "cdf"),
    ("ppf", "isf"),
    ("exp", "expm1"),
    ("log", "log1p", "log10"),
    ("sqrt", "cbrt"),
    ("ones", "zeros"),
    ("sort", "unique"),
    ("cov", "corrcoef"),
)
#: Calls that change only a container or a type. The checker accepts any container, so they are not dropped.
_CONVERSIONS = {"array", "asarray", "float", "list", "tuple", "Series", "DataFrame", "tolist", "to_numpy", "atleast_2d"}
_MODULES = {"np", "pd", "stats", "scipy", "math", "linalg", "optimize"}
#: Calls whose first two arguments can be swapped with no effect.
_SYMMETRIC = {"hypot", "corrcoef", "pearsonr", "min", "max"}
_USUAL_VALUES = {"level": 0.95, "overall": 0.05, "j": 1, "m": 1, "r": 1, "p": 1, "k": 3, "new": 1, "sigma": 1}
_USUALLY_ZERO = {"null", "d", "value", "start"}


@dataclass(frozen=True)
class Mutant:
    #: Such as "n - 1 → n + 1".
    change: str
    source: str


def mutants_of(source: str, parameters: Collection[str]) -> Iterator[Mutant]:
    """Each differs from the source in one place, which is inside a function."""
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for parent, node in _nodes_in_functions(tree):
        is_small = isinstance(node, ast.Constant | ast.Name | ast.Slice)
        for replacement in _replacements(node, parameters):
            before = _first_line(parent if is_small else node)
            _replace(parent, node, replacement)
            after = _first_line(parent if is_small else replacement)
            changed = ast.unparse(tree)
            _replace(parent, replacement, node)
            if changed not in seen:
                seen.add(changed)
                yield Mutant(f"{before} → {after}", changed)


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _nodes_in_functions(parent: ast.AST, is_inside: bool = False) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node with its parent."""
    is_inside = is_inside or isinstance(parent, ast.FunctionDef | ast.Lambda)
    for node in list(ast.iter_child_nodes(parent)):
        if is_inside:
            yield parent, node
        yield from _nodes_in_functions(node, is_inside)


def _replace(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list):
            setattr(parent, field, [new if item is old else item for item in value])


def _replacements(node: ast.AST, parameters: Collection[str]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, other(), right) for other in _OPERATORS.get(type(operator), []))
            yield from (left, right)
            if isinstance(operator, ast.Sub | ast.Div | ast.Pow):
                yield ast.BinOp(right, operator, left)
        case ast.AugAssign(target, operator, value):
            yield from (ast.AugAssign(target, other(), value) for other in _OPERATORS.get(type(operator), []))
            yield ast.Assign([target], value, lineno=node.lineno)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Compare(left, [comparison], right):
            yield from (ast.Compare(left, [other()], right) for other in _COMPARISONS.get(type(comparison), []))
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number)):
            yield from (_number(number + 1), _number(number - 1))
        case ast.Constant(float(number)):
            yield from (_number(number * 2 or 1.0), _number(number / 2))
        case ast.Slice(lower, upper, step):
            yield ast.Slice(None if lower else _number(1), upper, step)
            yield ast.Slice(lower, None if upper else _number(-1), step)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name):
            yield from (ast.Attribute(value, other) for other in _confused_with(name))
        case ast.Name(name, ast.Load()):
            yield from _other_names(name, parameters)
        case ast.Call():
            yield from _other_calls(node)


def _number(value: float) -> ast.expr:
    return ast.parse(repr(value), mode="eval").body


def _confused_with(name: str) -> list[str]:
    return [other for group in _CONFUSED if name in group for other in group if other != name]


def _other_names(name: str, parameters: Collection[str]) -> Iterator[ast.expr]:
    yield from map(ast.Name, _confused_with(name))
    if name in parameters:
        yield from (ast.Name(other) for other in parameters if other != name)
        if name in _USUAL_VALUES:
            yield _number(_USUAL_VALUES[name])
        if name in _USUALLY_ZERO:
            yield ast.BinOp(_number(0), ast.Mult(), ast.Name(name))


def _other_calls(call: ast.Call) -> Iterator[ast.expr]:
    """The call dropped, with two arguments swapped, or without one of its keywords."""
    function, arguments, keywords = call.func, call.args, call.keywords
    path = ast.unparse(function).split(".")
    if path[-1] in _CONVERSIONS:
        return
    if isinstance(function, ast.Attribute) and path[0] not in _MODULES:
        yield function.value
    elif arguments:
        yield arguments[0]
    for i in range(path[-1] in _SYMMETRIC, len(arguments) - 1):
        yield ast.Call(function, [*arguments[:i], arguments[i + 1], arguments[i], *arguments[i + 2 :]], keywords)
    for keyword in keywords:
        if keyword.arg not in ("rcond", "strict"):
            yield ast.Call(function, arguments, [other for other in keywords if other is not keyword])
