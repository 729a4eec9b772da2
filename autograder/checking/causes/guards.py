"""Keep edited code harmless. It runs hundreds of times, and in a notebook it runs in the student's own kernel."""

import ast
import math
import numbers
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.checking.exercise import Case
from autograder.checking.replay.copies import global_names

#: The file name under which edited code is compiled.
EDITED = "<edited>"
_MOST_LINES_RUN = 20_000
_LEAST_SIZE_ALLOWED = 10_000
_SPARE_BYTES = 2**30
_HARMLESS_LIBRARIES = {"numpy", "scipy", "pandas", "math", "statistics", "itertools", "functools", "operator"}
#: The names of functions and methods that read input, draw or write files.
_SIDE_EFFECTS = re.compile(
    r"open|input|exec|eval|display|plot|hist|boxplot|save\w*|tofile|to_(?!numpy|list|frame|dict)\w+"
)


class Runaway(BaseException):
    """An edit has made a loop that does not end, or a value that keeps growing."""


def only_computes(function: FunctionType, tree: ast.AST) -> bool:
    """Whether the function is safe to run many times: it cannot draw, ask, write a file or change the notebook."""
    libraries = []
    for node in ast.walk(tree):
        if _SIDE_EFFECTS.fullmatch(getattr(node, "attr", None) or getattr(node, "id", "")):
            return False
        if isinstance(node, ast.Import):
            libraries += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            libraries.append(node.module or "")
    notebook = function.__globals__
    for value in (notebook[name] for name in global_names(function.__code__) if name in notebook):
        if isinstance(value, ModuleType):
            libraries.append(value.__name__)
        elif callable(value):
            is_from_notebook = getattr(value, "__globals__", None) is notebook
            if not is_from_notebook:
                libraries.append(getattr(value, "__module__", None) or type(value).__module__)
        elif not isinstance(value, numbers.Real | str):
            return False
    return all(name.partition(".")[0] in _HARMLESS_LIBRARIES for name in libraries)


def run_guarded(function: Callable[..., Any], case: Case) -> Any:
    """Call the function, and stop it if it runs too many lines or a variable grows far beyond n × n entries."""
    longest = max((length for argument in case for length in getattr(argument, "shape", ())), default=0)
    size_limit = max(_LEAST_SIZE_ALLOWED, 4 * longest**2)
    lines_left = _MOST_LINES_RUN

    def watch(frame: FrameType, *_: Any) -> Any:
        nonlocal lines_left
        if frame.f_code.co_filename != EDITED:
            return None
        lines_left -= 1
        largest_size = max(map(_size, frame.f_locals.values()), default=0)
        if lines_left < 0 or largest_size > size_limit:
            raise Runaway
        return watch

    previous = sys.gettrace()
    sys.settrace(watch)
    try:
        return function(*case)
    finally:
        sys.settrace(previous)


def _size(value: Any, depth: int = 0) -> float:
    """Roughly how many numbers the value holds."""
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, list | tuple) and value:
        # If a list contains itself, NumPy uses up all the memory when it tries to make an array of it.
        return len(value) * _size(value[-1], depth + 1) if depth < 5 else math.inf
    return value.bit_length() // 64 + 1 if isinstance(value, int) else 1


@contextmanager
def memory_capped() -> Iterator[None]:
    """Limit the memory, since `run_guarded` cannot see growth within one line. Only Linux enforces the limit."""
    with ExitStack() as undo:
        if sys.platform == "linux":
            import resource

            with suppress(OSError, ValueError):  # the grader's sandbox forbids this, and has a cap of its own
                in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
                soft, hard = resource.getrlimit(resource.RLIMIT_AS)
                if soft == resource.RLIM_INFINITY:
                    resource.setrlimit(resource.RLIMIT_AS, (in_use + _SPARE_BYTES, hard))
                    undo.callback(resource.setrlimit, resource.RLIMIT_AS, (soft, hard))
        yield
