"""Work out a value again with right versions of the student's earlier answers, so that one error costs marks once.

This runs in the student's process. Only the statements that the value depends on are run again.
"""

import ast
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import AnswerRun, RightValue, StandIns, failure_from, silenced
from autograder.checking.plain import plain_copy

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
#: Calls that change the thing that they are called on.
_CHANGING = ("append", "extend", "insert", "update", "add", "sort", "pop", "fill")


def statements_of(cells: Iterable[str]) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for cell in cells:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            found += ast.parse("\n".join(line for line in cell.splitlines() if not line.startswith(("%", "!")))).body
    return found


def statements_behind(expression: str, statements: Sequence[ast.stmt]) -> tuple[list[ast.stmt], set[str]]:
    """The statements that the expression's value came from, and every name that they read."""
    needed = _read(ast.parse(expression))
    every, found = set(needed), list[ast.stmt]()
    for statement in reversed(statements):
        if not needed & (_made(statement) | _changed(statement)):
            continue
        found.append(statement)
        if isinstance(statement, (ast.Assign, *_DEFINITIONS)):
            needed -= _made(statement)
        reads = _read(statement)
        if isinstance(statement, ast.FunctionDef):
            reads -= _stored(statement) | {inner.arg for inner in ast.walk(statement) if isinstance(inner, ast.arg)}
        needed |= reads | _changed(statement)
        every |= reads
    return found[::-1], every


def with_stand_ins(
    expression: str, statements: Sequence[ast.stmt], namespace: dict[str, Any], stand_ins: StandIns
) -> AnswerRun | None:
    """The value as it would have been, or None if no stand-in has a part in it. The notebook's variables stay."""
    steps, names = statements_behind(expression, statements)
    used = sorted(names & set(stand_ins))
    if not used:
        return None
    values = {name for name in used if isinstance(stand_ins[name], RightValue)}
    scope = {**namespace, **{name: stand_ins[name] for name in used}}
    try:
        scope |= {name: _in_the_container_of(namespace.get(name), stand_ins[name]()) for name in values}
        with silenced():
            for step in steps:
                if not (_made(step) & set(stand_ins) or _changed(step) & values):
                    exec(compile(ast.Module([step], []), "<again>", "exec"), scope)
            return AnswerRun([plain_copy(eval(expression, scope))], stand_ins_used=used)
    except (Exception, SystemExit) as error:
        return AnswerRun(failure=failure_from(error, scope), stand_ins_used=used)


def _in_the_container_of(own: Any, right: Any) -> Any:
    """The student's later code was written for their own kind of answer, such as an array and not a Series."""
    right = plain_copy(right)
    has_same_labels = (
        isinstance(own, pd.Series | dict)
        and isinstance(right, pd.Series | dict)
        and set(own.keys()) == set(right.keys())
    )
    if has_same_labels:
        ordered = {label: right[label] for label in own.keys()}  # noqa: SIM118
        return ordered if isinstance(own, dict) else pd.Series(ordered)
    with suppress(TypeError, ValueError):
        numbers = np.asarray(list(right.values()) if isinstance(right, dict) else right, dtype=float)
        if isinstance(own, pd.Series):
            return pd.Series(numbers.ravel(), own.index)
        if isinstance(own, dict):
            return dict(zip(own, numbers, strict=True))
        if isinstance(own, np.ndarray):
            return numbers.reshape(own.shape) if numbers.size == own.size else numbers
        if isinstance(own, list | tuple):
            return numbers.tolist()
    return right


def _read(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load)}


def _stored(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}


def _made(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    loops = [inner.target for inner in ast.walk(statement) if isinstance(inner, ast.comprehension)]
    return _stored(statement).difference(*map(_stored, loops))


def _changed(statement: ast.stmt) -> set[str]:
    """The names whose contents it alters, as in `total += x`, `row[0] = x` or `found.append(x)`."""
    if isinstance(statement, _DEFINITIONS):
        return set()
    found: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.AugAssign):
            found |= _stored(node.target)
        elif isinstance(node, ast.Subscript | ast.Attribute) and (
            isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in _CHANGING
        ):
            found |= _read(node.value)
    return found - {"np"}
