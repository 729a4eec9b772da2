"""The edits of a statement that only a value needs: another level, label, quantity, model or scale.

A function's arguments fix these things, but for a value the student chooses them.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits.building import CodeEdit, code, copy_with, function_name, literal_number
from autograder.checking.causes.of_values.quantities import LEVELS, mistaken_for

_OPTIONS = (
    (CodeMistake.INTERVAL_KIND, ("confidence", "prediction")),
    (CodeMistake.TAILS, ("two-sided", "greater", "less")),
    (CodeMistake.SANDWICH, ("HC0", "HC1", "HC2", "HC3")),
)
_LOGS = ("log", "log10", "log2", "log1p")
_OF_DISTRIBUTION = ("sf", "cdf", "ppf", "isf", "interval")
_TAKES_LEVEL = ("conf_int", "predict", "summary_frame", "t_critical", "ppf", "isf", "interval")
_LARGEST_INDEX = 7


@dataclass(frozen=True)
class Alternatives:
    """What else the notebook offers."""

    #: Each group holds the labels of one table's columns, or of one model's terms.
    labels: Sequence[Sequence[str]]
    #: For each variable that holds a model or a table, the others of its type.
    variables: Mapping[str, Sequence[str]]


def edits_of_choices(tree: ast.AST, alternatives: Alternatives) -> Iterator[CodeEdit]:
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                if not isinstance(getattr(parent, "ctx", None), ast.Store):  # another label would only undo the line
                    yield from _edits_of_text(node, node.value, alternatives)
            elif isinstance(node, ast.expr) and (number := literal_number(node)) is not None and abs(number) < 1e15:
                yield from _edits_of_number(node, number, parent)
            elif isinstance(node, ast.Call):
                yield from _edits_of_call(node)
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                yield from _edits_of_attribute(node, alternatives)
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and literal_number(node.left) == 10:
                yield CodeEdit(CodeMistake.BASE, node, code("np.exp(A)", A=node.right))
            if isinstance(parent, ast.Assign) and node is parent.value:
                yield CodeEdit(CodeMistake.NO_EXP, node, code("np.exp(A)", A=node))
                yield CodeEdit(CodeMistake.NO_LOG, node, code("np.log(A)", A=node))
    for statement in ast.iter_child_nodes(tree):
        yield from _edits_of_variables(statement, alternatives)


def _edits_of_text(node: ast.expr, text: str, alternatives: Alternatives) -> Iterator[CodeEdit]:
    for kind, options in _OPTIONS:
        if text in options:
            yield from (CodeEdit(kind, node, ast.Constant(other)) for other in options if other != text)
    for other, _ in mistaken_for(text):
        yield CodeEdit(CodeMistake.QUANTITY, node, ast.Constant(other), quoted=text)
    for other in _other_labels(text, alternatives):
        yield CodeEdit(CodeMistake.LABEL, node, ast.Constant(other), quoted=text)


def _edits_of_attribute(node: ast.Attribute, alternatives: Alternatives) -> Iterator[CodeEdit]:
    for other, _ in mistaken_for(node.attr):
        yield CodeEdit(CodeMistake.QUANTITY, node, copy_with(node, attr=other), quoted=node.attr)
    for other in _other_labels(node.attr, alternatives):
        yield CodeEdit(CodeMistake.LABEL, node, copy_with(node, attr=other), quoted=node.attr)


def _other_labels(label: str, alternatives: Alternatives) -> list[str]:
    others = (other for group in alternatives.labels if label in group for other in group if other != label)
    return list(dict.fromkeys(others))


def _edits_of_number(node: ast.expr, number: float, parent: ast.AST) -> Iterator[CodeEdit]:
    if number in LEVELS or number == 0.8:
        for level in LEVELS:
            yield CodeEdit(CodeMistake.LEVEL, node, ast.Constant(level), quoted=f"{number:g}")
    if isinstance(parent, ast.Subscript) and node is parent.slice:
        for index in range(_LARGEST_INDEX):
            yield CodeEdit(CodeMistake.POSITION, node, ast.Constant(index), quoted=f"{number:g}")
    elif number > 0 and number != 1 and not isinstance(parent, ast.UnaryOp | ast.Slice | ast.keyword):
        is_exponent = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and node is parent.right
        if not is_exponent:
            yield CodeEdit(CodeMistake.NO_LOG, node, code("np.log(A)", A=node))
            yield CodeEdit(CodeMistake.NO_SQUARE, node, code("A ** 2.0", A=node))
            yield CodeEdit(CodeMistake.NO_ROOT, node, code("A ** 0.5", A=node))
    is_factor = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult | ast.Div)
    if isinstance(number, int) and number > _LARGEST_INDEX and (is_factor or isinstance(parent, ast.Assign)):
        for fewer in range(1, 7):
            yield CodeEdit(CodeMistake.TYPED_COUNT, node, ast.Constant(number - fewer), quoted=f"{number:g}")
    if is_factor and number not in (1, 2, 0.5, 100):  # those have messages of their own
        yield CodeEdit(CodeMistake.EXTRA_FACTOR, node, ast.Constant(1), quoted=f"{number:g}")
    fraction = float(Fraction(number).limit_denominator(9))
    if fraction != number and abs(fraction - number) < 0.007:
        yield CodeEdit(CodeMistake.TYPED_FRACTION, node, ast.Constant(fraction), quoted=f"{number:g}")
    if isinstance(parent, ast.List | ast.Tuple) and number:
        yield CodeEdit(CodeMistake.SIGN, node, ast.Constant(-number))


def _edits_of_call(node: ast.Call) -> Iterator[CodeEdit]:
    name = function_name(node)
    if name in _LOGS and node.args:
        yield CodeEdit(CodeMistake.EXTRA_LOG, node, node.args[0])
        if name != "log":
            yield CodeEdit(CodeMistake.BASE, node, code("np.log(A)", A=node.args[0]))
    if name in _OF_DISTRIBUTION:
        for df in [*node.args[1:], *(keyword.value for keyword in node.keywords if "df" in str(keyword.arg))]:
            for change in (-1, 1, -2, 2, -3, -4, -5, -6):
                yield CodeEdit(CodeMistake.DEGREES_OF_FREEDOM, df, code(f"A + {change}", A=df))
    if name in ("sf", "cdf"):
        yield CodeEdit(CodeMistake.TAILS, node, code("2 * A", A=node))
        yield CodeEdit(CodeMistake.TAILS, node, code("A / 2", A=node))
    if name in _TAKES_LEVEL:
        for keyword in {"level", "alpha"} - {keyword.arg for keyword in node.keywords}:
            for level in (0.9, 0.99) if keyword == "level" else (0.1, 0.01):
                with_level = copy_with(node, keywords=[*node.keywords, ast.keyword(keyword, ast.Constant(level))])
                yield CodeEdit(CodeMistake.DEFAULT_LEVEL, node, with_level, quoted=name)


def _edits_of_variables(statement: ast.AST, alternatives: Alternatives) -> Iterator[CodeEdit]:
    """Use another model or table in one place, or everywhere in the statement."""
    uses = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    for node in uses:
        for other in alternatives.variables.get(node.id, ()):
            yield CodeEdit(CodeMistake.OTHER_MODEL, node, code(other), quoted=node.id)
    names = [node.id for node in uses]
    for name in sorted({name for name in names if names.count(name) > 1}):
        for other in alternatives.variables.get(name, ()):
            renamed = ast.parse(ast.unparse(statement)).body[0]
            for inner in ast.walk(renamed):
                if isinstance(inner, ast.Name) and inner.id == name and isinstance(inner.ctx, ast.Load):
                    inner.id = other
            yield CodeEdit(CodeMistake.OTHER_MODEL, statement, renamed, quoted=name)
