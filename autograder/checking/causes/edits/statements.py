"""Edits of a statement: move it into or out of a loop, or change what it assigns or returns."""

import ast
import copy
from collections.abc import Iterator

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import CodeEdit, Scope, code, copy_with, function_name

_WITHOUT_INTERCEPT = ("A[1:]", "A[:, 1:]", "A[1:, 1:]")


def edits_of_statement(node: ast.stmt, parent: ast.AST, scope: Scope) -> Iterator[CodeEdit]:
    if isinstance(node, ast.Assign | ast.Return) and node.value and not isinstance(node.value, ast.Constant):
        for template in _WITHOUT_INTERCEPT:
            yield CodeEdit(CodeMistake.INTERCEPT, node.value, code(template, A=node.value))
    if isinstance(node, ast.Return) and node.value:
        for name in scope.variables:
            if name not in scope.parameters:
                yield CodeEdit(CodeMistake.TOO_FAR, node.value, code(name), quoted=name)
    yield from _edits_of_result(node, scope)

    body = getattr(parent, "body", [])
    if not isinstance(body, list) or node not in body:
        return
    position = body.index(node)
    before = body[:position]
    after = body[position + 1 :]
    if isinstance(node, ast.For | ast.While):
        yield from _edits_of_loop(node, parent, before, after)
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
            largest = code("max(A, B)", A=code(target.id), B=node.value)
            yield CodeEdit(CodeMistake.NOT_LARGEST, node.value, largest)
        if target.id not in scope.parameters and _reads(node.value, target.id):
            yield CodeEdit(CodeMistake.EXTRA_STEP, node, ast.Pass(), quoted=target.id)
        if target.id in scope.parameters:
            yield CodeEdit(CodeMistake.OVERWRITTEN, node, ast.Pass(), quoted=target.id)
            renamed = copy_with(parent, body=[*before, *_with_new_name(target.id, node, after)])
            yield CodeEdit(CodeMistake.OVERWRITTEN, parent, renamed, quoted=target.id, line=node.lineno)
    elif isinstance(node, ast.Assign | ast.AugAssign):
        changed = node.targets[0] if isinstance(node, ast.Assign) else node.target
        yield CodeEdit(CodeMistake.EXTRA_STEP, node, ast.Pass(), quoted=ast.unparse(changed))


def _edits_of_result(node: ast.stmt, scope: Scope) -> Iterator[CodeEdit]:
    """Keep the result of a call that returns a new value, or do not keep that of a call that works in place."""
    if not isinstance(node, ast.Expr | ast.Assign) or not isinstance(node.value, ast.Call):
        return
    call = node.value
    name = function_name(call)
    if isinstance(node, ast.Assign):
        if name in ("append", "extend", "insert", "sort", "fill_diagonal"):
            yield CodeEdit(CodeMistake.IN_PLACE, node, ast.Expr(call), quoted=name)
        return
    for operand in (getattr(call.func, "value", None), *call.args[:1]):
        if isinstance(operand, ast.Name) and operand.id in scope.variables:
            assignment = ast.Assign([ast.Name(operand.id, ast.Store())], call)
            yield CodeEdit(CodeMistake.DISCARDED, node, assignment, quoted=name)


def _edits_of_loop(
    loop: ast.For | ast.While, parent: ast.AST, before: list[ast.stmt], after: list[ast.stmt]
) -> Iterator[CodeEdit]:
    """Reverse the loop, or move the line that starts a variable out of it or into it."""
    if isinstance(loop, ast.For):
        yield CodeEdit(CodeMistake.DIRECTION, loop.iter, code("list(A)[::-1]", A=loop.iter))
    for statement in loop.body:
        if isinstance(statement, ast.Assign) and len(loop.body) > 1:
            rest = copy_with(loop, body=[other for other in loop.body if other is not statement])
            moved_out = copy_with(parent, body=[*before, statement, rest, *after])
            yield CodeEdit(CodeMistake.RESET, parent, moved_out, line=statement.lineno)
    for statement in before:
        if isinstance(statement, ast.Assign) and _reads(loop, name := ast.unparse(statement.targets[0])):
            repeated = copy_with(loop, body=[statement, *loop.body])
            yield CodeEdit(CodeMistake.NOT_RESET, loop, repeated, quoted=name)


def _reads(node: ast.AST, name: str) -> bool:
    return any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def _with_new_name(name: str, assignment: ast.Assign, after: list[ast.stmt]) -> list[ast.stmt]:
    """The assignment and the statements after it, with a new name for the variable that it assigns."""
    statements = copy.deepcopy([copy_with(assignment, value=ast.Constant(0)), *after])
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id == name:
                node.id = "_mlr_other"
    # The right-hand side still reads the old variable.
    return [copy_with(statements[0], value=assignment.value), *statements[1:]]
