"""Recognise the calls of `check`, `personal_data` and `own_table` in a cell, without running it."""

import ast
import re
from dataclasses import dataclass

# A pattern, and not a parse, because a student's cell may not be valid Python.
_CALL = re.compile(r"""\bcheck\(\s*["'](\w+)["']""")
_TABLE_CALL = re.compile(r"""(?m)^[^#\n]*\bpersonal_data\(\s*(?:name\s*=\s*)?["'](\w+)["']""")
_OWN_TABLE = re.compile(r"(?m)^from autograder import (\([\w\s,]*|[\w ,]*)\bown_table\b|\bautograder\.own_table\(")


@dataclass(frozen=True)
class Check:
    """check(name, answer, *given), with the arguments as source code."""

    name: str
    answer: str
    given: tuple[str, ...]


def checked_names(code: str) -> list[str]:
    """The exercises that this code checks, in order."""
    return list(dict.fromkeys(_CALL.findall(code)))


def loaded_tables(code: str) -> set[str]:
    """The names of the personal data that this code loads."""
    return set(_TABLE_CALL.findall(code)) if "personal_data" in code else set()


def reads_own_table(code: str) -> bool:
    return "own_table" in code and bool(_OWN_TABLE.search(code))


def as_check(statement: ast.stmt) -> Check | None:
    """None if the statement does not call `check`. Raises ValueError if it does more than call it."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), answer, *given])):
            return Check(name, ast.unparse(answer), tuple(map(ast.unparse, given)))
    called = [ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call)]
    if "check" in called or "autograder.check" in called:
        raise ValueError('put check("name", answer) on a line of its own, unindented')
    return None
