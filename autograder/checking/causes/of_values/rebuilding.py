"""Make a copy of an exercise's reference in which one name or one constant is different. The original is untouched."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from autograder.checking.replay.copies import CannotCopy, private_copy
from autograder.checking.replay.functions import global_names, values_used_by, with_inner_codes


@dataclass(frozen=True)
class Reference:
    function: FunctionType

    @cached_property
    def names(self) -> frozenset[str]:
        """The variables and attributes that it uses, with those that its helpers use."""
        return frozenset(name for code in self._codes for name in code.co_names)

    @cached_property
    def constants(self) -> list[str | float]:
        found = [constant for code in self._codes for constant in code.co_consts]
        found += [default for function in self._functions for default in function.__defaults__ or ()]
        return list(dict.fromkeys(constant for constant in found if type(constant) in (str, float)))

    def rebuilt(
        self,
        *,
        names: Mapping[str, str] | None = None,
        constants: Mapping[Any, Any] | None = None,
        variable: Callable[[Any], Any] = lambda value: value,
    ) -> Callable[..., Any]:
        """`variable` takes the value of each global variable, and returns the value to use instead."""
        builder = _Builder(self._functions, names or {}, constants or {})
        original = self.function.__globals__
        builder.namespace.update(original)
        for name in self.names & original.keys():
            builder.namespace[name] = builder.value(variable(original[name]))
        return builder.value(self.function)  # type: ignore[no-any-return]

    @cached_property
    def _functions(self) -> list[FunctionType]:
        """The reference and its helpers. One that is cached is left as it is, unless it fits a model."""
        namespace = self.function.__globals__
        functions = [self.function]
        for function in functions:  # the list grows as helpers are found
            for value in filter(callable, values_used_by(function)):
                helper = inspect.unwrap(value)
                is_own = isinstance(helper, FunctionType) and helper.__globals__ is namespace
                if is_own and helper not in functions and (helper is value or _fits_a_model(helper)):
                    functions.append(helper)
        return functions

    @cached_property
    def _codes(self) -> list[CodeType]:
        return [code for function in self._functions for code in with_inner_codes(function.__code__)]


class WithAttributes:
    """Behaves as a module or a distribution does, but has other values for some attributes."""

    def __init__(self, original: Any, **attributes: Any) -> None:
        vars(self).update(attributes, _original=original)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)


@dataclass
class _Builder:
    functions: list[FunctionType]
    names: Mapping[str, str]
    constants: Mapping[Any, Any]
    namespace: dict[str, Any] = field(default_factory=dict)

    def value(self, value: Any) -> Any:
        if callable(value):
            function = inspect.unwrap(value)
            return self._function(function) if any(function is own for own in self.functions) else value
        if type(value) in (str, float):
            return self.constants.get(value, value)
        if not isinstance(value, ModuleType | WithAttributes):
            with suppress(CannotCopy):
                return private_copy(value)  # the changed code must not alter a table that the reference uses
        return value

    def _function(self, function: FunctionType) -> FunctionType:
        defaults = tuple(map(self.value, function.__defaults__ or ()))
        closure = tuple(CellType(self.value(cell.cell_contents)) for cell in function.__closure__ or ())
        copy = FunctionType(self._code(function.__code__), self.namespace, function.__name__, defaults, closure)
        copy.__kwdefaults__ = function.__kwdefaults__
        return copy

    def _code(self, code: CodeType) -> CodeType:
        return code.replace(
            co_names=tuple(self.names.get(name, name) for name in code.co_names),
            co_consts=tuple(map(self._constant, code.co_consts)),
        )

    def _constant(self, constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return self._code(constant)
        return self.constants.get(constant, constant) if type(constant) in (str, float) else constant


def _fits_a_model(function: FunctionType) -> bool:
    return not global_names(function.__code__).isdisjoint(("lm", "ols"))
