"""Limit the time and memory of edited code. It runs hundreds of times, perhaps in the student's own kernel."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from autograder.checking.exercise import Case

#: The file name under which edited code is compiled.
EDITED = "<edited>"
_MOST_LINES_RUN = 20_000
_LEAST_SIZE_ALLOWED = 10_000
_SPARE_BYTES = 2**30


class Runaway(BaseException):
    """An edit has made a loop that does not end, or a value that keeps growing."""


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
