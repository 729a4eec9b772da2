"""Copies of a notebook's variables, so that the code which the checker runs cannot change the student's own."""

import dis
import io
import pickle
import random
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.plain import MAX_ITEMS
from autograder.checking.replay.harmless import is_harmless

#: An array or a table with more entries than this is not copied, but is shared in a way that cannot change it.
LARGE = 1_000_000
_IMMUTABLE = {int, float, complex, bool, str, bytes, type(None), type(...), np.float64, np.int64}
_PANDAS_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


class CannotCopy(Exception):
    """The value holds something that is not data, such as an open file, a figure or one of the notebook's functions."""


def private_copy(value: Any) -> Any:
    """A deep copy. It goes through `pickle`, which lets us look at every object inside the value."""
    ready: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, part: Any) -> int | None:
            if type(part) in _IMMUTABLE or (quick := _quick_copy(part)) is None:
                return None
            ready.append(quick)
            return len(ready) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, position: int) -> Any:
            return ready[position]

    stream = io.BytesIO()
    try:
        Writer(stream).dump(value)
        return Reader(io.BytesIO(stream.getvalue())).load()
    except Exception as error:
        raise CannotCopy from error


def _quick_copy(part: Any) -> Any | None:
    """None if the object must be copied piece by piece."""
    if not is_harmless(part):
        raise CannotCopy
    if isinstance(part, ModuleType | FunctionType | type):
        return part
    if isinstance(part, pd.DataFrame | pd.Series):
        return part.copy(deep=part.size <= LARGE or not _PANDAS_COPIES_ON_WRITE)
    if isinstance(part, np.ndarray) and part.dtype != object:
        if part.size <= LARGE:
            return part.copy(order="K")
        view = part.view()
        view.flags.writeable = False
        return view
    is_long_list = type(part) is list and len(part) > 1000
    return part.copy() if is_long_list and set(map(type, part)) <= _IMMUTABLE else None


@contextmanager
def random_state_kept() -> Iterator[None]:
    python_state = random.getstate()
    numpy_state = np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def variables_kept(function: Any) -> Iterator[None]:
    """While a student's function is tried, it has copies of the notebook's variables that it uses."""
    notebook = getattr(function, "__globals__", {})
    names = _names_used_by(function, notebook)
    originals = {name: notebook[name] for name in names if name in notebook}
    for name, value in originals.items():
        if not callable(value) and not isinstance(value, ModuleType):
            with suppress(CannotCopy):
                notebook[name] = private_copy(value)
    try:
        with random_state_kept():
            yield
    finally:
        for name in names - originals.keys():
            notebook.pop(name, None)
        notebook.update(originals)


def _names_used_by(function: Any, notebook: dict[str, Any]) -> set[str]:
    names: set[str] = set()
    functions = [function] if isinstance(function, FunctionType) else []
    for caller in functions:  # the list grows as helpers are found
        new = global_names(caller.__code__) - names
        names |= new
        values = [notebook.get(name) for name in new]
        functions += [value for value in values if isinstance(value, FunctionType) and value.__globals__ is notebook]
    return names


@lru_cache(maxsize=1000)
def global_names(code: CodeType) -> frozenset[str]:
    names = frozenset(step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL"))
    return names.union(*(global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def without_using_up(answer: Any, *namespaces: MutableMapping[str, Any]) -> Any:
    """The answer, or a list of its items if it is an iterator. The variables that hold it still give every item."""
    if not isinstance(answer, Iterator) or isinstance(answer, io.IOBase):
        return answer
    items = list(islice(answer, MAX_ITEMS))
    refilled = chain(items, answer)
    for namespace in namespaces:
        namespace.update({name: refilled for name, value in namespace.items() if value is answer})
    return items
