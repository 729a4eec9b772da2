"""What one statement does to a notebook's variables, as far as its text shows."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

#: The state of the global random number generators, which is treated as one more variable.
RANDOM_STATE = "<random state>"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
#: Methods that change the object that they are called on.
_CHANGING_METHODS = {
    *("append", "appendleft", "extend", "insert", "update", "add", "setdefault", "remove", "discard", "clear"),
    *("pop", "popitem", "popleft", "sort", "reverse", "fill", "resize", "put", "partition", "fit", "fit_transform"),
}
#: Functions that change their first argument.
_CHANGING_FUNCTIONS = {"fill_diagonal", "shuffle", "put", "putmask", "place", "copyto", "at", "next"}
#: Functions and methods whose result may share its memory with their argument or their object.
_VIEWS = {
    "asarray",
    "to_numpy",
    "reshape",
    "ravel",
    "view",
    "squeeze",
    "transpose",
    "values",
    "items",
    "zip",
    "enumerate",
}
_DRAWS = {"random", "rvs", "sample", "bootstrap", "simulate"}


@dataclass(frozen=True)
class Effects:
    reads: frozenset[str]
    #: The names that it certainly gives a new value.
    makes: frozenset[str]
    #: The names that it may give a new value, such as those in one branch of an `if`.
    may_make: frozenset[str]
    #: The names whose contents it alters, as in `total += x`, `row[0] = x` or `found.append(x)`.
    changes: frozenset[str]
    #: Groups of names that may share their contents afterwards, as after `row = X[0]`.
    aliases: Sequence[frozenset[str]]


@dataclass(frozen=True)
class CallEffects:
    """What happens when one of the notebook's functions is called, or one of its classes is used."""

    reads: frozenset[str]
    writes: frozenset[str]
    changes_arguments: bool


def effects_of(statement: ast.stmt) -> Effects:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        header = [statement.args, *statement.decorator_list, *filter(None, [statement.returns])]
        name = frozenset([statement.name])
        return Effects(frozenset(_reads_of_all(header)), name, name, frozenset(), ())
    nodes = list(_outside_definitions(statement))
    reads = free_names(statement)
    makes = _certainly_made(statement)
    changes = _changed(nodes) - makes
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    if "seed" in attributes:
        makes.add(RANDOM_STATE)
    elif attributes & _DRAWS:
        changes.add(RANDOM_STATE)
    return Effects(
        reads=frozenset(reads | changes),
        makes=frozenset(makes),
        may_make=frozenset(bound_names(statement) | makes),
        changes=frozenset(changes | (_changed(nodes) & reads)),
        aliases=list(_aliases(nodes)),
    )


def call_effects_of(statement: ast.stmt) -> CallEffects | None:
    """None unless the statement defines a function or a class."""
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    if not is_lambda and not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return None
    nodes = list(ast.walk(statement))
    changed = _changed(nodes)
    for group in reversed(list(_aliases(nodes))):
        if group & changed:
            changed |= group
    reads = free_names(statement)
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    draws = {RANDOM_STATE for node in nodes if isinstance(node, ast.Attribute) and node.attr in _DRAWS}
    return CallEffects(
        reads=frozenset(reads | declared | draws),
        writes=frozenset((changed & reads) | declared | draws),
        changes_arguments=bool(changed & parameters),
    )


def free_names(node: ast.AST) -> set[str]:
    """The names that the code reads before it has given them a value itself."""
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    if isinstance(node, FUNCTIONS):
        body = node.body if isinstance(node.body, list) else [node.body]
        return free_names(node.args) | (_reads_of_all(body) - local_names(node))
    if isinstance(node, _COMPREHENSIONS):
        targets = set().union(*(bound_names(loop.target) for loop in node.generators))
        return (_reads_of_all(ast.iter_child_nodes(node)) - targets) | free_names(node.generators[0].iter)
    if isinstance(node, ast.For):
        return free_names(node.iter) | (_reads_of_all([*node.body, *node.orelse]) - bound_names(node.target))
    if isinstance(node, ast.AugAssign):
        return _roots(node.target) | free_names(node.target) | free_names(node.value)
    if isinstance(node, ast.If):
        return free_names(node.test) | _reads_of_all(node.body) | _reads_of_all(node.orelse)
    return _reads_of_all(ast.iter_child_nodes(node))


def bound_names(node: ast.AST) -> set[str]:
    """The names that the code may assign, define, import or delete, in its own scope."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Lambda | ast.comprehension):
        return set()
    return set().union(*map(bound_names, ast.iter_child_nodes(node)))


def local_names(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> set[str]:
    body = function.body if isinstance(function.body, list) else [function.body]
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    declared = {name for node in body if isinstance(node, ast.Global) for name in node.names}
    return parameters.union(*map(bound_names, body)) - declared


def _reads_of_all(nodes: Iterable[ast.AST]) -> set[str]:
    reads: set[str] = set()
    made: set[str] = set()
    for node in nodes:
        reads |= free_names(node) - made
        if isinstance(node, ast.stmt):
            made |= _certainly_made(node)
    return reads


def _certainly_made(statement: ast.stmt) -> set[str]:
    """A `for` loop is taken to run at least once."""
    if isinstance(statement, ast.For | ast.With):
        targets = bound_names(statement.target) if isinstance(statement, ast.For) else set()
        return targets.union(*map(_certainly_made, statement.body))
    if isinstance(statement, ast.If | ast.While | ast.Try | ast.Match | ast.AugAssign):
        return set()
    return bound_names(statement)


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        for child in ast.iter_child_nodes(node):
            yield from _outside_definitions(child)


def _changed(nodes: Iterable[ast.AST]) -> set[str]:
    changed: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.AugAssign):
            changed |= _roots(node.target)
        elif isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            changed |= _roots(node)
        elif isinstance(node, ast.Call):
            name = _called(node)
            keywords = {keyword.arg: keyword.value for keyword in node.keywords}
            if isinstance(node.func, ast.Attribute) and (name in _CHANGING_METHODS or "inplace" in keywords):
                changed |= _roots(node.func)
            if name in _CHANGING_FUNCTIONS and node.args:
                changed |= _roots(node.args[0])
            if "out" in keywords:
                changed |= _roots(keywords["out"])
    return changed


def _aliases(nodes: Iterable[ast.AST]) -> Iterator[frozenset[str]]:
    for node in nodes:
        if isinstance(node, ast.Assign) and (shared := _roots(node.value)):
            yield frozenset(shared.union(*map(_roots, node.targets)))
        elif isinstance(node, ast.For) and (shared := _roots(node.iter)):
            yield frozenset(shared | _roots(node.target))


def _roots(node: ast.AST) -> set[str]:
    """The variables whose contents this expression may share: `X`, for `X[0].T` or `[X]`."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Starred):
        return _roots(node.value)
    if isinstance(node, ast.List | ast.Tuple | ast.Dict):
        return set().union(*map(_roots, ast.iter_child_nodes(node)))
    if isinstance(node, ast.Call) and _called(node) in _VIEWS:
        return set().union(*map(_roots, [node.func, *node.args[:1]]))
    return set()


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
