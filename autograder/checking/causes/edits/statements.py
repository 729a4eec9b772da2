"""Edits of a statement: move it into or out of a loop, or change what it assigns or returns."""

import ast
import copy
from collections.abc import Iterator

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import CodeEdit, Scope, code, copy_with

_WITHOUT_INTERCEPT = ("A[1:]", "A[:, 1:]", "A[1:, 1:]")


def edits_of_statement(node: ast.stmt, parent: ast.AST, scope: Scope) -> Iterator[CodeEdit]:
    if isinstance(node, ast.Assign | ast.Return) and node.value and not isinstance(node.value, ast.Constant):
        for template in _WITHOUT_INTERCEPT:
            yield CodeEdit(CodeMistake.INTERCEPT, node.value, code(template, A=node.value))

    body = getattr(parent, "body", [])
    if not isinstance(body, list) or node not in body:
        return
    position = body.index(node)
    before = body[:position]
    after = body[position + 1 :]
    if isinstance(node, ast.For | ast.While):
        *earlier, last = node.body
        if isinstance(last, ast.Return) and earlier:
            return_moved_out = [*before, copy_with(node, body=earlier), last]
            yield CodeEdit(CodeMistake.EARLY_RETURN, parent, copy_with(parent, body=return_moved_out), line=last.lineno)
        if len(after) > 1:
            next_moved_in = [*before, copy_with(node, body=[*node.body, after[0]]), *after[1:]]
            yield CodeEdit(CodeMistake.AFTER_LOOP, parent, copy_with(parent, body=next_moved_in), line=after[0].lineno)
    elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        target = node.targets[0]
        if isinstance(parent, ast.For | ast.While):
            yield CodeEdit(CodeMistake.NOT_ACCUMULATED, node, ast.AugAssign(target, ast.Add(), node.value))
        if target.id in scope.parameters:
            yield CodeEdit(CodeMistake.OVERWRITTEN, node, ast.Pass(), quoted=target.id)
            renamed = copy_with(parent, body=[*before, *_with_new_name(target.id, node, after)])
            yield CodeEdit(CodeMistake.OVERWRITTEN, parent, renamed, quoted=target.id, line=node.lineno)


def _with_new_name(name: str, assignment: ast.Assign, after: list[ast.stmt]) -> list[ast.stmt]:
    """The assignment and the statements after it, with a new name for the variable that it assigns."""
    statements = copy.deepcopy([copy_with(assignment, value=ast.Constant(0)), *after])
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id == name:
                node.id = "_mlr_other"
    # The right-hand side still reads the old variable.
    return [copy_with(statements[0], value=assignment.value), *statements[1:]]
