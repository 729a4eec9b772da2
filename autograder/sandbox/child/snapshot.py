"""Keep a notebook's variables as they stand, so that a later cell cannot change an answer."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any


def snapshot(namespace: dict[str, Any], expressions: Iterable[str]) -> dict[str, Any]:
    """What the `expressions` depend on is copied, as `x *= 2` changes an array in place. The rest may be large."""
    kept = dict(namespace)
    pending = [name for code in expressions for name in _names(compile(code, "<check>", "eval"))]
    visited, copies = set(), dict[int, Any]()
    while pending:
        name = pending.pop()
        if name in visited or name not in namespace:
            continue
        visited.add(name)
        if isinstance(namespace[name], FunctionType):
            pending += _names(namespace[name].__code__)
        else:
            with suppress(Exception):  # a module or an open file cannot be copied
                kept[name] = copy.deepcopy(namespace[name], copies)
    return kept


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
