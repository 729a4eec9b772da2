"""What an edit is, and the tools for building one from Python's syntax tree."""

import ast
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import TypeVar

from autograder.checking.causes.code_mistakes import CodeMistake

#: The name of NumPy in edited code. The student may have imported it under any name, or not at all.
NUMPY = "_mlr_np"
OUTER_PRODUCT = "np.einsum('i,j', A, B)"
_MOST_ITEMS_TO_SWAP = 4
_AnyNode = TypeVar("_AnyNode", bound=ast.AST)


@dataclass(frozen=True)
class CodeEdit:
    """Replace the node `old` by `new`. If the function is then right, the student's mistake was `mistake`."""

    kind: CodeMistake
    old: ast.AST
    new: ast.AST
    #: The piece of the student's code that the message quotes.
    quoted: str = ""
    #: The line that the message points to, if that is not the first line of `old`.
    line: int = 0

    @property
    def only_adds(self) -> bool:
        """Whether it keeps the student's expression, and puts something round it."""
        return literal_number(self.old) is None and self.old in ast.walk(self.new)


@dataclass(frozen=True)
class Scope:
    """The names that one function uses."""

    #: The number of dimensions of each parameter in the first case, or None if that is not known.
    parameters: Mapping[str, int | None]
    #: The parameters and the local variables.
    variables: Sequence[str]
    #: The variables that are never read.
    unused: Sequence[str]
    #: The notebook's variables that the function reads, and that hold numbers.
    global_numbers: Sequence[str]
    #: The function's source.
    text: str = ""


def code(template: str, **parts: ast.expr) -> ast.expr:
    """Parse an expression such as "A @ B", and put the given nodes in place of A and B. They are not copied."""

    def filled_in(node: object) -> object:
        if isinstance(node, ast.Name) and node.id in parts:
            return parts[node.id]
        if isinstance(node, list):
            return [filled_in(item) for item in node]
        if isinstance(node, ast.AST):
            return type(node)(**{field: filled_in(value) for field, value in ast.iter_fields(node)})
        return node

    result = filled_in(_parsed(template))
    assert isinstance(result, ast.expr)
    return result


@cache
def _parsed(template: str) -> ast.expr:
    return ast.parse(template.replace("np.", f"{NUMPY}."), mode="eval").body


def copy_with(node: _AnyNode, **fields: object) -> _AnyNode:
    """A shallow copy of a node, with some fields changed."""
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def literal_number(node: ast.AST) -> float | None:
    """The value of a number that is typed in, such as 2 or -1. For any other node, None."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = literal_number(node.operand)
        return -value if value else None
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and not isinstance(node.value, bool):
        return node.value
    return None


def function_name(call: ast.Call) -> str:
    """The last part of the name that is called: "inv" for `np.linalg.inv(A)`."""
    return call.func.attr if isinstance(call.func, ast.Attribute) else getattr(call.func, "id", "")


def with_two_swapped(items: Sequence[ast.expr]) -> Iterator[list[ast.expr]]:
    """Every list that results from swapping two of the items. A long list gives none."""
    if len(items) > _MOST_ITEMS_TO_SWAP:
        return
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped
