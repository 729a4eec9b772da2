"""Edits of a binary operation, such as `A * B`: another operator, one operand fewer, or other brackets."""

import ast
import re
from collections.abc import Iterator
from itertools import combinations

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import OUTER_PRODUCT, CodeEdit, code, copy_with, literal_number

#: What to try in place of each operator. In a template, A is the left operand and B the right one.
_REPLACEMENTS: dict[type, list[tuple[CodeMistake, str]]] = {
    ast.Mult: [
        (CodeMistake.ELEMENTWISE, "A @ B"),
        (CodeMistake.TIMES_FOR_DIVIDE, "A / B"),
        (CodeMistake.OUTER, OUTER_PRODUCT),
    ],
    ast.MatMult: [
        (CodeMistake.ORDER, "B @ A"),
        (CodeMistake.NOT_ELEMENTWISE, "A * B"),
        (CodeMistake.OUTER, OUTER_PRODUCT),
    ],
    ast.Div: [
        (CodeMistake.UPSIDE_DOWN, "B / A"),
        (CodeMistake.TIMES_FOR_DIVIDE, "A * B"),
        (CodeMistake.RECIPROCAL, "A * np.linalg.inv(B)"),
        (CodeMistake.RECIPROCAL, "np.linalg.inv(B) @ A"),
    ],
    ast.FloorDiv: [(CodeMistake.WHOLE_NUMBERS, "A / B")],
    ast.Add: [(CodeMistake.SIGN, "A - B")],
    ast.Sub: [(CodeMistake.REVERSED, "B - A"), (CodeMistake.SIGN, "A + B")],
}
_ROWS_TO_COLUMNS = ((r"\blen\((\w+)\)", r"\1.shape[1]"), (r"\.shape\[0\]", ".shape[1]"))
_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.Pow: "**"}
_PRECEDENCE = {ast.Add: 1, ast.Sub: 1, ast.Mult: 2, ast.Div: 2, ast.MatMult: 2, ast.Pow: 3}
_MOST_OPERANDS = 7


def edits_of_operation(node: ast.BinOp, parent: ast.AST) -> Iterator[CodeEdit]:
    for kind, template in _REPLACEMENTS.get(type(node.op), []):
        yield CodeEdit(kind, node, code(template, A=node.left, B=node.right))
    yield from _edits_of_power(node)
    yield from _edits_of_operands(node)
    if not isinstance(parent, ast.BinOp):
        yield from _edits_throughout(node)
    for new in _with_other_brackets(node, parent):
        yield CodeEdit(CodeMistake.BRACKETS, node, new)


def edits_of_comparison(node: ast.Compare) -> Iterator[CodeEdit]:
    yield CodeEdit(CodeMistake.TRUTH, node, node.left)
    for operator in (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq):
        if len(node.ops) == 1 and not isinstance(node.ops[0], operator):
            yield CodeEdit(CodeMistake.COMPARISON, node, copy_with(node, ops=[operator()]))


def _edits_of_power(node: ast.BinOp) -> Iterator[CodeEdit]:
    number = literal_number(node.right)
    if isinstance(node.op, ast.Pow):
        if number == -1:
            yield CodeEdit(CodeMistake.RECIPROCAL, node, code("np.linalg.inv(A)", A=node.left))
        elif number == 2:
            yield CodeEdit(CodeMistake.EXTRA_SQUARE, node, node.left)
        elif number == 0.5:
            yield CodeEdit(CodeMistake.EXTRA_ROOT, node, node.left)
        if literal_number(node.left) in (2, 10):
            yield CodeEdit(CodeMistake.BASE, node, code("np.exp(A)", A=node.right))
    elif isinstance(node.op, ast.Mult) and number == 2:
        yield CodeEdit(CodeMistake.NO_SQUARE, node, code("A ** 2.0", A=node.left))


def _edits_of_operands(node: ast.BinOp) -> Iterator[CodeEdit]:
    """Drop either operand, or replace a 1 by the identity matrix."""
    for side, operand, other in (("left", node.left, node.right), ("right", node.right, node.left)):
        number = literal_number(operand)
        if isinstance(node.op, ast.Add | ast.Sub) and number == 1:
            identity = code("np.eye(len(A))", A=other)
            yield CodeEdit(CodeMistake.NOT_IDENTITY, node, copy_with(node, **{side: identity}))
        if isinstance(node.op, ast.Mult | ast.Div) and number in (2, 0.5):
            yield CodeEdit(CodeMistake.FACTOR_OF_2, node, other)
        elif isinstance(node.op, ast.Mult | ast.Div) and number == 100:
            yield CodeEdit(CodeMistake.PERCENTAGE, node, other)
            yield CodeEdit(CodeMistake.LOG_AS_PERCENTAGE, other, code("np.expm1(A)", A=other))
        elif isinstance(node.op, ast.Sub) and side == "left" and number == 1:
            yield CodeEdit(CodeMistake.COMPLEMENT, node, other)
        elif number is None:
            yield CodeEdit(CodeMistake.EXTRA_PART, node, other, quoted=ast.unparse(operand))


def _edits_throughout(node: ast.BinOp) -> Iterator[CodeEdit]:
    """Fix the same mistake everywhere in one formula, such as `*` for every `@`."""
    text = ast.unparse(node)

    def edit(kind: CodeMistake, new_text: str) -> CodeEdit:
        return CodeEdit(kind, node, ast.parse(new_text, mode="eval").body)

    for rows, columns in _ROWS_TO_COLUMNS:
        with_columns, count = re.subn(rows, columns, text)
        if count > 1:
            yield edit(CodeMistake.DIMENSION, with_columns)
    operators = [type(part.op) for part in ast.walk(node) if isinstance(part, ast.BinOp)]
    if operators.count(ast.Mult) > 1:
        yield edit(CodeMistake.ELEMENTWISE, text.replace(" * ", " @ "))


def _with_other_brackets(node: ast.BinOp, parent: ast.AST) -> Iterator[ast.expr]:
    """The expression with one pair of brackets added or removed, in every possible way."""
    if type(node.op) not in _SYMBOLS or _has_no_brackets(node, parent):
        return
    operands, operators = _flattened(node)
    if len(operands) > _MOST_OPERANDS:
        return
    for first, last in combinations(range(len(operands)), 2):
        encloses_everything = last - first == len(operators)
        if not encloses_everything:
            yield _joined(operands, operators, brackets=(first, last))
    for i, operand in enumerate(operands):
        if isinstance(operand, ast.BinOp) and type(operand.op) in _SYMBOLS:
            inner_operands, inner_operators = _flattened(operand)
            yield _joined(
                [*operands[:i], *inner_operands, *operands[i + 1 :]],
                [*operators[:i], *inner_operators, *operators[i:]],
            )
        is_left_of_two = i == 0 and len(operands) == 2
        if is_left_of_two and isinstance(operand, ast.Call) and len(operand.args) == 1:
            # From sum(e) ** 2 to sum(e ** 2).
            yield copy_with(operand, args=[copy_with(node, left=operand.args[0])])


def _joined(operands: list[ast.expr], operators: list[str], brackets: tuple[int, int] | None = None) -> ast.expr:
    """The operands with the operators between them. `brackets` gives the first and last operands to enclose."""
    parts = {f"A{i}": operand for i, operand in enumerate(operands)}
    words = list(parts)
    if brackets:
        first, last = brackets
        words[first] = f"({words[first]}"
        words[last] = f"{words[last]})"
    rest = "".join(f" {operator} {word}" for operator, word in zip(operators, words[1:], strict=True))
    return code(words[0] + rest, **parts)


def _has_no_brackets(node: ast.BinOp, parent: ast.AST) -> bool:
    """Whether the node is an operand of `parent` that needs no brackets, as `b * c` is in `a + b * c`."""
    if not isinstance(parent, ast.BinOp):
        return False
    own = _PRECEDENCE.get(type(node.op))
    outer = _PRECEDENCE.get(type(parent.op))
    if own is None or outer is None:
        return False
    done_first = parent.right if isinstance(parent.op, ast.Pow) else parent.left
    return own > outer or (own == outer and node is done_first)


def _flattened(node: ast.BinOp) -> tuple[list[ast.expr], list[str]]:
    """The operands and the operators, from left to right. A part in brackets is one operand."""

    def side(operand: ast.expr) -> tuple[list[ast.expr], list[str]]:
        if isinstance(operand, ast.BinOp) and _has_no_brackets(operand, node):
            return _flattened(operand)
        return [operand], []

    left_operands, left_operators = side(node.left)
    right_operands, right_operators = side(node.right)
    return left_operands + right_operands, [*left_operators, _SYMBOLS[type(node.op)], *right_operators]
