"""Evaluate an expression using only the listed operators and functions. No text is ever run as Python."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from math import pi
from typing import Any

import numpy as np

from mlrlib import other_names
from mlrlib.arrays import Mask
from mlrlib.errors import FormulaError, unknown_name
from mlrlib.formula import functions, numpy_functions, operators
from mlrlib.formula.expressions import Brackets, Call, Chain, Constant, Expression, Name, Prefix, printed
from mlrlib.formula.functions import Function
from mlrlib.formula.values import FALSE, TRUE, Memory, Misuse, Value, constant

#: Names that stand for a value, unless the table has a column of that name.
CONSTANTS = {"pi": constant(pi), "T": TRUE, "F": FALSE, "True": TRUE, "False": FALSE, **numpy_functions.CONSTANTS}
_FUNCTIONS = functions.FUNCTIONS | numpy_functions.FUNCTIONS
_SUMMARIES = functions.SUMMARIES | numpy_functions.SUMMARIES


@dataclass(eq=False)
class Evaluation:
    """One variable being evaluated on one table."""

    columns: Mapping[str, Value]
    #: What each part of the expression computed from the training data, such as a mean or a factor's levels.
    memories: dict[Any, Memory] = field(default_factory=dict)
    #: Whether a summary such as mean(x) leaves out missing values even without na.rm = TRUE.
    skips_missing: bool = False
    #: The rows where some step made NaN out of values that were not missing, as log(-1) does.
    undefined: Mask | np.bool_ = np.False_

    def value(self, expression: Expression) -> Value:
        try:
            with np.errstate(all="ignore"):  # a NaN or an infinity that reaches the model gets its own error
                return self._value(expression)
        except Misuse as cause:
            message = str(cause) if str(cause).endswith((".", "?")) else f"{cause}."
            raise FormulaError(f"Cannot evaluate {printed(expression)!r}: {message}") from None

    def _value(self, expression: Expression) -> Value:
        match expression:
            case Name(text):
                return self.columns[text] if text in self.columns else CONSTANTS[text]
            case Constant(value):
                return constant(value)
            case Brackets(inner):
                return self.value(inner)
            case Prefix(operator, operand):
                return operators.PREFIX[operator](self.value(operand))
            case Chain():
                return self._chain(expression)
            case Call():
                return self._call(expression)

    def _chain(self, chain: Chain) -> Value:
        left = self.value(chain.first)
        for i, (operator, operand) in enumerate(chain.rest):
            right = self.value(operand)
            if operator == "%in%":
                left = operators.is_among(left, right, memory=self.memories.setdefault((chain, i), {}))
            else:
                left = self._watched(operators.BINARY[operator](left, right), [left, right])
        return left

    def _call(self, call: Call) -> Value:
        function = _FUNCTIONS[call.function]
        memory = self.memories.setdefault(call, {})
        if "summary" in memory:
            return memory["summary"]
        given = [(name, self.value(argument)) for name, argument in call.arguments]
        positional, named = _matched(function, given)
        parameters = _parameters(function)
        if self.skips_missing and call.function in functions.SUMMARIES:
            named.setdefault("na_rm", TRUE)
        result = function(*positional, **named, **({"memory": memory} if "memory" in parameters else {}))
        if call.function in _SUMMARIES:
            memory["summary"] = result
        return self._watched(result, [value for _, value in given])

    def _watched(self, result: Value, inputs: list[Value]) -> Value:
        """Note the rows that became undefined in this step. A factor's NAs are intended: they are not in its levels."""
        if result.per_row and result.kind == "numbers" and result.missing.any():
            is_new = result.missing
            for value in inputs:
                is_new = is_new & ~(value.missing if value.per_row else value.missing.any())
            self.undefined = self.undefined | is_new
        return result


def require_known_function(name: str) -> None:
    if name in _FUNCTIONS:
        return
    if name in other_names.FUNCTIONS:
        raise FormulaError(f"There is no formula function {name!r}. {other_names.FUNCTIONS[name]}")
    if f"np.{name}" in _FUNCTIONS:
        raise FormulaError(f"There is no formula function {name!r}. NumPy's is available, as np.{name}.")
    column, _, method = name.rpartition(".")
    if column and method in ("shift", "diff"):
        raise FormulaError(f"A formula cannot call {name}(). {other_names.FUNCTIONS[method]}")
    if column not in ("", "np", "as", "is"):
        example = {"std": "sd"}.get(method, method)
        advice = (
            f"Write {example}({column}), or center(x) to centre." if example in _FUNCTIONS else "Add it as a column."
        )
        raise FormulaError(f"A formula cannot call a Python method, as in {name}(). {advice}")
    known = numpy_functions.FUNCTIONS if column == "np" else functions.FUNCTIONS
    raise FormulaError(f"{unknown_name('formula function', name, known)} Anything else can be added as a column.")


@cache
def _parameters(function: Function) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def _matched(function: Function, given: list[tuple[str | None, Value]]) -> tuple[list[Value], dict[str, Value]]:
    """Match arguments as R does: first those that are named, then the rest in order, to the places still free."""
    parameters = [each for name, each in _parameters(function).items() if name != "memory"]
    takes_more = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    by_r_name = {_r_name(each.name): each for each in parameters if each.kind is not each.VAR_POSITIONAL}
    named: dict[str, Value] = {}
    for name, value in given:
        if name is None:
            continue
        if name not in by_r_name:
            raise Misuse(unknown_name("argument", name, by_r_name) if by_r_name else "its arguments take no names")
        if by_r_name[name].name in named:
            raise Misuse(f"{name} is given twice")
        named[by_r_name[name].name] = value

    unnamed = [value for name, value in given if name is None]
    places = [each for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    for place in places:
        if place.name not in named and unnamed:
            named[place.name] = unnamed.pop(0)
        if place.name not in named and place.default is place.empty:
            raise Misuse(f"its argument {_r_name(place.name)} is missing")
    if not takes_more and unnamed:
        raise Misuse(f"it has too many arguments. It takes: {', '.join(by_r_name)}")
    return ([*(named.pop(place.name) for place in places), *unnamed] if takes_more else []), named


def _r_name(parameter: str) -> str:
    return {"na_rm": "na.rm", "include_lowest": "include.lowest", "dig_lab": "dig.lab"}.get(parameter, parameter)
