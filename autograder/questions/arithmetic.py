"""Work out arithmetic that a person has typed. It is parsed, and never run as code.

The book does the same in docs/book/static/arithmetic.js. Both are tested on tests/data/typed_numbers.json.
"""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping

LONGEST_ANSWER = 200

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "ln": math.log,
    "log10": math.log10,
    "abs": abs,
}
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_SYMBOLS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "^": "**", "²": "**2", "³": "**3"})
_LABEL = re.compile(r"^[^\W\d][\w²]{0,11}\s*=(?!=)")
_DIGITS_WITH_SEPARATORS = re.compile(r"[0-9.,]*[0-9][0-9.,]*")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
_HOW_TO_TYPE = "Type a number such as 4.92, or arithmetic such as (55.2 - 53.6) / 2, with no units."


class NoValue(ValueError):
    """The text does not give a number. The message says why, to the person who typed it."""


def readings(typed: str) -> list[float]:
    """Every number that the text can mean. 1,250 may have a decimal comma, and 5% may be wanted as 5 or as 0.05."""
    if len(typed) > LONGEST_ANSWER:
        raise NoValue(f"This is longer than {LONGEST_ANSWER} characters. {_HOW_TO_TYPE}")
    text = _LABEL.sub("", typed.strip()).strip().removeprefix("=").lower()
    scales = (1, 0.01) if text.endswith("%") else (1,)
    text = text.removesuffix("%")
    values, problems = [], []
    for spelling in dict.fromkeys([_with_points(text, thousands=True), _with_points(text, thousands=False)]):
        try:
            value = evaluate(spelling)
        except NoValue as problem:
            problems.append(problem)
        else:
            values += [value * scale for scale in scales]
    if not values:
        raise problems[0]
    return values


def evaluate(formula: str, variables: Mapping[str, float] | None = None) -> float:
    try:
        value = _value_of(_parsed(formula), variables or {})
    except NoValue:
        raise
    except ZeroDivisionError:
        raise NoValue("This divides by zero.") from None
    except OverflowError:
        value = math.inf
    except ValueError:
        raise NoValue("This takes a root or a logarithm that does not exist.") from None
    if not math.isfinite(value):
        raise NoValue("This number is too large.")
    return value


def names_in(formula: str) -> list[str]:
    return sorted({node.id for node in ast.walk(_parsed(formula)) if isinstance(node, ast.Name)})


def _with_points(text: str, *, thousands: bool) -> str:
    """With decimal points for decimal commas. If `thousands`, a comma that can separate thousands is taken to."""

    def rewritten(found: re.Match[str]) -> str:
        is_grouped = thousands and _THOUSANDS.fullmatch(found[0])
        return found[0].replace(",", "" if is_grouped else ".")

    return _DIGITS_WITH_SEPARATORS.sub(rewritten, text)


def _parsed(formula: str) -> ast.expr:
    text = " ".join(formula.translate(_SYMBOLS).split())
    text = re.sub(r"√ ?([0-9.]+)", r"sqrt(\1)", text).replace("√", "sqrt")
    text = re.sub(r"(?<![\w.])0+(?=[0-9])", "", text)  # Python refuses a zero in front of a whole number
    # Python reads more than we mean to, such as comments, 0x1f and 1_000.
    if not re.fullmatch(r"[a-z0-9.+\-*/() ]+", text) or re.search(r"[0-9.][a-df-z]", text):
        raise NoValue(f"This cannot be read. {_HOW_TO_TYPE}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise NoValue(f"This cannot be read. {_HOW_TO_TYPE}") from None


def _value_of(node: ast.expr, variables: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int(value) | float(value)):
            return float(value)
        case ast.Name(id=name) if name in variables:
            return variables[name]
        case ast.UnaryOp(op=ast.USub()):
            return -_value_of(node.operand, variables)
        case ast.UnaryOp(op=ast.UAdd()):
            return _value_of(node.operand, variables)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value_of(left, variables), _value_of(right, variables))
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value_of(argument, variables))
    raise NoValue(f"This cannot be read. {_HOW_TO_TYPE}")
