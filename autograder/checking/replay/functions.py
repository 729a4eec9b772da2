"""The notebook's functions that an answer may call, and the names that they use."""

import dis
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any


def notebook_of(answer: Any) -> dict[str, Any]:
    """The global variables of a function, a method or a `partial`."""
    return notebook_of(answer.func) if isinstance(answer, partial) else getattr(answer, "__globals__", {})


def own_functions(answer: Any) -> list[FunctionType]:
    """The answer, and each function from the same notebook that it can reach."""
    notebook = notebook_of(answer)
    functions = []
    found = {id(answer): answer}
    pending = [answer]
    for thing in pending:  # the list grows as more are found
        if isinstance(thing, FunctionType) and thing.__globals__ is notebook:
            functions.append(thing)
            parts = values_used_by(thing)
        else:
            parts = _code_inside(thing, notebook)
        new = {id(part): part for part in parts if id(part) not in found}
        found |= new
        pending += new.values()
    return functions


def values_used_by(function: FunctionType) -> Iterator[Any]:
    """Its global variables, its default arguments, and the variables of any function that encloses it."""
    notebook = function.__globals__
    yield from (notebook[name] for name in sorted(global_names(function.__code__)) if name in notebook)
    yield from function.__defaults__ or ()
    yield from (function.__kwdefaults__ or {}).values()
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            yield cell.cell_contents


def _code_inside(thing: Any, notebook: dict[str, Any]) -> Iterator[Any]:
    if isinstance(thing, partial):
        yield thing.func
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif is_own(thing, notebook):
        yield from vars(thing).values() if isinstance(thing, type) else [type(thing)]
        yield getattr(thing, "__wrapped__", None)  # as in a function with `@cache`


def is_own(thing: Any, notebook: Mapping[str, Any]) -> bool:
    """Whether this function or class, or else the class of this object, was defined in the notebook."""
    return getattr(thing, "__module__", "") == notebook.get("__name__")


@lru_cache(maxsize=1000)
def global_names(code: CodeType) -> frozenset[str]:
    return frozenset(step.argval for step in instructions(code) if step.opname.endswith("_GLOBAL"))


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for inner in with_inner_codes(code):
        yield from dis.get_instructions(inner)


def with_inner_codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of each function, lambda and generator inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner_codes(constant)
