"""Which code does nothing but compute. Any other might draw, ask for input, write a file or change a setting."""

import ast
import copy
import re
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any

from autograder.checking.replay.effects import bound_names, free_names, local_names
from autograder.checking.replay.functions import (
    global_names,
    instructions,
    is_own,
    notebook_of,
    own_functions,
    values_used_by,
)

_LIBRARIES = {
    *("numpy", "scipy", "pandas", "mlrlib", "statsmodels", "patsy", "sklearn", "sympy", "pyarrow"),
    *("builtins", "math", "statistics", "fractions", "decimal", "random", "_random", "datetime", "re", "warnings"),
    *("collections", "itertools", "functools", "_functools", "operator", "_operator", "copy", "copyreg"),
    *("dataclasses", "typing"),
}
#: The functions and methods of those libraries that do more than compute.
_SIDE_EFFECTS = re.compile(
    r"(?!probplot|plotting_positions)\w*plot\w*|hist|graphics|scatter_matrix|explorer|show|io|open\w*|save\w*|write\w*|dump\w*|tofile|memmap"
    r"|to_(?!numpy|list|frame|dict|numeric|datetime|series|records)\w+|ExcelWriter|HDFStore"
    r"|options|(re)?set_(option|printoptions|config)|seterr\w*|setflags"
)
_BUILT_IN_SIDE_EFFECTS = {
    *("open", "input", "exec", "eval", "globals", "vars", "setattr", "delattr", "__import__", "breakpoint"),
    *("display", "get_ipython", "help", "exit", "quit"),
}
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def is_harmless(thing: Any) -> bool:
    """Whether this module, function or class, or else the class of this object, is from a library that computes."""
    if isinstance(thing, ModuleType):
        return _is_harmless_module(thing.__name__)
    name = getattr(thing, "__name__", None) if callable(thing) else None
    if not isinstance(name, str):
        return _is_harmless_module(type(thing).__module__)
    module = getattr(thing, "__module__", None) or type(thing).__module__
    is_forbidden = _SIDE_EFFECTS.fullmatch(name) or (module == "builtins" and name in _BUILT_IN_SIDE_EFFECTS)
    return _is_harmless_module(module) and not is_forbidden


def only_computes(answer: Any) -> bool:
    """Whether the function, with every helper that it can reach, is safe to run many times."""
    notebook = notebook_of(answer)
    for function in own_functions(answer):
        if not _BUILT_IN_SIDE_EFFECTS.isdisjoint(global_names(function.__code__).difference(notebook)):
            return False
        if not all(is_own(value, notebook) or is_harmless(value) for value in values_used_by(function)):
            return False
        for step in instructions(function.__code__):
            if step.opname == "IMPORT_NAME" and not _is_harmless_module(step.argval):
                return False
            if step.opname.endswith(("_ATTR", "_METHOD", "_FROM")) and _SIDE_EFFECTS.fullmatch(step.argval):
                return False
    return True


def harmless_part(statement: ast.stmt, is_harmful: Callable[[str], bool], defined: Collection[str]) -> ast.stmt:
    """The statement without the lines that do more than compute, such as `plt.plot(x, y)` inside a loop.

    `is_harmful` judges a variable of the notebook. `defined` are all the notebook's names. If nothing is taken out, the
    statement itself is returned.
    """
    harmful = {name for name in free_names(statement) if is_harmful(name)}
    return _pruned(statement, harmful | _BUILT_IN_SIDE_EFFECTS.difference(defined))  # type: ignore[no-any-return]


def _pruned(node: Any, harmful: set[str]) -> Any:
    """The names that a removed line would have made are added to `harmful`."""
    header = [
        child
        for field, value in ast.iter_fields(node)
        if field not in _BLOCKS
        for child in (value if isinstance(value, list) else [value])
        if isinstance(child, ast.AST)
    ]
    if _imports_harmful_module(node) or any(_does_harm(part, harmful) for part in header):
        harmful |= bound_names(node)
        return _in_place_of(node)
    if isinstance(node, ast.FunctionDef):
        harmful = harmful - local_names(node)
    blocks = {
        field: [_pruned(child, harmful) for child in getattr(node, field)] for field in _BLOCKS if hasattr(node, field)
    }
    if all(block == getattr(node, field) for field, block in blocks.items()):
        return node
    pruned = copy.copy(node)
    vars(pruned).update(blocks)
    return pruned


def _does_harm(part: ast.AST, harmful: Collection[str]) -> bool:
    attributes = (node.attr for node in ast.walk(part) if isinstance(node, ast.Attribute))
    return any(map(_SIDE_EFFECTS.fullmatch, attributes)) or not free_names(part).isdisjoint(harmful)


def _imports_harmful_module(node: ast.AST) -> bool:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return False
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    return not all(_is_harmless_module(prefix + alias.name) for alias in node.names)


def _is_harmless_module(name: str) -> bool:
    library, *parts = name.split(".")
    return library in _LIBRARIES and not any(map(_SIDE_EFFECTS.fullmatch, parts))


def _in_place_of(node: ast.AST) -> ast.stmt:
    """Code that leaves undefined whatever the removed code would have made, so that no older value is used."""
    lines = [f"{name} = None; del {name}" for name in sorted(bound_names(node)) if name.isidentifier()]
    if any(isinstance(inner, ast.Return) for inner in ast.walk(node)) and not isinstance(node, ast.FunctionDef):
        lines = ["raise NameError"]
    return ast.parse(f"if True: {'; '.join(lines) or 'pass'}").body[0]
