"""Copies of a notebook's variables, so that the code which the checker runs cannot change the student's own."""

import io
import pickle
import random
from collections.abc import Iterator, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.plain import MAX_ITEMS
from autograder.checking.replay.functions import global_names, notebook_of, own_functions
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
def variables_kept(answer: Any) -> Iterator[None]:
    """While a student's function is tried, it and its helpers have copies of the variables that they use."""
    notebook = notebook_of(answer)
    functions = own_functions(answer)
    with ExitStack() as undo:
        for name in {name for function in functions for name in global_names(function.__code__)}:
            if name in notebook:
                undo.callback(notebook.__setitem__, name, notebook[name])
                notebook[name] = _copy_if_data(notebook[name])
            else:
                undo.callback(notebook.pop, name, None)
        for function in functions:
            holders = [(function, "__defaults__"), (function, "__kwdefaults__")]
            for holder, attribute in [*holders, *((cell, "cell_contents") for cell in function.__closure__ or ())]:
                with suppress(ValueError):  # an enclosing function's variable has no value yet
                    value = getattr(holder, attribute)
                    undo.callback(setattr, holder, attribute, value)
                    setattr(holder, attribute, _copy_if_data(value))
        with random_state_kept():
            yield


def _copy_if_data(value: Any) -> Any:
    if type(value) not in _IMMUTABLE and not callable(value) and not isinstance(value, ModuleType):
        with suppress(CannotCopy):
            return private_copy(value)
    return value


def without_using_up(answer: Any, *namespaces: MutableMapping[str, Any]) -> Any:
    """The answer, or a list of its items if it is an iterator. The variables that hold it still give every item."""
    if not isinstance(answer, Iterator) or isinstance(answer, io.IOBase):
        return answer
    items = list(islice(answer, MAX_ITEMS))
    refilled = chain(items, answer)
    for namespace in namespaces:
        namespace.update({name: refilled for name, value in namespace.items() if value is answer})
    return items
