"""The small edits to try on a student's function. Each would fix one kind of mistake.

No edit may let an array grow without limit. So a square is written `** 2.0`, since a float cannot be used as a length,
and an outer product is written with `einsum`, which accepts only one-dimensional arrays.
"""

import ast
from collections.abc import Iterator

from autograder.checking.causes.edits.building import CodeEdit, Scope
from autograder.checking.causes.edits.calls import edits_of_call
from autograder.checking.causes.edits.operations import edits_of_comparison, edits_of_operation
from autograder.checking.causes.edits.statements import edits_of_statement
from autograder.checking.causes.edits.values import (
    edits_of_any_value,
    edits_of_name,
    edits_of_sequence,
    edits_of_subscript,
    is_index,
    is_value,
)


def edits_to_try(function: ast.AST, scope: Scope) -> Iterator[CodeEdit]:
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    for node, parent in parents.items():
        if isinstance(node, ast.stmt):
            yield from edits_of_statement(node, parent, scope)
        elif isinstance(node, ast.expr) and is_value(node, parent, scope):
            yield from edits_of_any_value(node, parent, scope, in_index=is_index(node, parents))
            if isinstance(node, ast.BinOp):
                yield from edits_of_operation(node, parent)
            elif isinstance(node, ast.Compare):
                yield from edits_of_comparison(node)
            elif isinstance(node, ast.Call):
                yield from edits_of_call(node)
            elif isinstance(node, ast.Subscript):
                yield from edits_of_subscript(node)
            elif isinstance(node, ast.Name):
                yield from edits_of_name(node, parent, scope)
            elif isinstance(node, ast.List | ast.Tuple):
                yield from edits_of_sequence(node)
