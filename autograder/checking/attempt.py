"""Try a student's function on some inputs, and record what happened. This runs in the student's process."""

import copy
import io
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.exercise import Case
from autograder.checking.plain import plain_copy, to_plain
from autograder.checking.replay.copies import variables_kept
from autograder.checking.replay.functions import global_names, notebook_of

LIBRARIES = {"mlrlib": "mlrlib", "statsmodels": "statsmodels", "sklearn": "scikit-learn"}
#: Right versions of earlier answers, by the name of the student's variable.
StandIns = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class RightValue:
    """A stand-in for a value, and not for a function. Calling it gives the value."""

    fetch: Callable[[], Any]

    def __call__(self) -> Any:
        return self.fetch()


@dataclass(frozen=True)
class Failure:
    """An exception, with the last line of the student's own code that led to it."""

    kind: str
    message: str
    line_number: int = 0
    line: str = ""
    #: The shapes of the arrays on that line, in words.
    shapes: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}" if self.message else self.kind


@dataclass(frozen=True)
class AnswerRun:
    #: One for each case, up to the first that failed.
    answers: Sequence[Any] = ()
    failure: Failure | None = None
    #: Why the grader had to stop the code, if it did.
    stopped: str = ""
    is_function: bool = False
    printed: bool = False
    #: The regression library that the function called, if any.
    library: str = ""
    #: Arrays and tables that the function reads from the notebook.
    global_data: Sequence[str] = ()
    stand_ins_used: Sequence[str] = ()
    #: The positions of the arguments that the function changed in place.
    overwritten: Sequence[int] = ()


def attempt(answer: Any, cases: Sequence[Case] | None, stand_ins: StandIns) -> AnswerRun:
    """Call `answer` on each case, or if there are no cases, take it as the value."""
    return attempt_unshared(answer, None if cases is None else list(map(plain_copy, cases)), stand_ins)


def attempt_unshared(answer: Any, cases: Sequence[Case] | None, stand_ins: StandIns) -> AnswerRun:
    """The same, on cases that nobody else will use. The function may change its arguments."""
    if cases is None or not callable(answer):
        return AnswerRun([plain_copy(answer)])
    namespace = notebook_of(answer)
    answers, failure, watch = [], None, _Watch()
    overwritten: set[int] = set()
    with silenced() as output, variables_kept(answer):
        for arguments in cases:
            before = list(map(_contents, arguments))
            try:
                with watch.watching(namespace, stand_ins):
                    result = answer(*arguments)
                overwritten.update(i for i, argument in enumerate(arguments) if _contents(argument) != before[i])
                answers.append(plain_copy(result))
            except (Exception, SystemExit) as error:
                failure = failure_from(error, namespace)
                if isinstance(error, ImportError):
                    watch.notice(error.name or "")
                break
    return AnswerRun(
        answers,
        failure,
        is_function=True,
        printed=output.was_used,
        library=watch.library,
        global_data=_global_data(answer, namespace),
        stand_ins_used=sorted(watch.stand_ins_used),
        overwritten=sorted(overwritten),
    )


def _contents(argument: Any) -> Any:
    """Something that differs once the argument has been changed in place. As text or bytes, NaN equals NaN."""
    if isinstance(argument, int | float | str):
        return None
    if isinstance(argument, np.ndarray):
        return argument.shape, argument.tobytes()
    if isinstance(argument, pd.DataFrame | pd.Series):
        return repr([argument.to_numpy().tolist(), *(axis.tolist() for axis in argument.axes)])
    return repr(to_plain(argument))


def failure_from(error: BaseException, namespace: dict[str, Any]) -> Failure:
    if isinstance(error, SyntaxError):
        kind = "IndentationError" if isinstance(error, IndentationError) else "SyntaxError"  # never a private subclass
        return Failure(kind, str(error.msg), error.lineno or 0, (error.text or "").strip()[:200])
    own = [(frame, number) for frame, number in traceback.walk_tb(error.__traceback__) if frame.f_globals is namespace]
    if not own:
        return Failure(type(error).__name__, str(error)[:500])
    frame, number = own[-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    return Failure(type(error).__name__, str(error)[:500], number, line[:200], _shapes(line, frame))


def _shapes(line: str, frame: FrameType) -> str:
    values = {name: frame.f_locals.get(name) for name in re.findall(r"(?<![\w.])[^\W\d]\w*", line)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray | pd.Series | pd.DataFrame)}
    return ", ".join(f"`{name}` has shape {array.shape}" for name, array in list(arrays.items())[:4])


class _Discard(io.TextIOBase):
    was_used = False

    def write(self, text: str) -> int:
        self.was_used = True
        return len(text)


@contextmanager
def silenced() -> Iterator[_Discard]:
    """Stock nbgrader gives 0 to a cell that writes to stderr, even a harmless warning."""
    with redirect_stdout(_Discard()) as output, redirect_stderr(_Discard()), warnings.catch_warnings(action="ignore"):
        yield output


@dataclass
class _Watch:
    """Notices calls into regression libraries, however they were imported, and calls to stand-ins."""

    library: str = ""
    stand_ins_used: set[str] = field(default_factory=set)

    def notice(self, module: str) -> None:
        if not module.startswith(("mlrlib.data", "mlrlib.plots")):
            self.library = LIBRARIES.get(module.partition(".")[0], self.library)

    @contextmanager
    def watching(self, namespace: dict[str, Any], stand_ins: StandIns) -> Iterator[None]:
        originals = {name: namespace[name] for name in stand_ins if name in namespace}
        namespace.update({name: self._unwatched(name, function) for name, function in stand_ins.items()})
        previous = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(previous)
            for name in stand_ins:
                namespace.pop(name, None)
            namespace.update(originals)

    def _on_event(self, frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and (module := str(frame.f_globals.get("__name__"))).startswith(tuple(LIBRARIES)):
            self.notice(module)

    def _unwatched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def stand_in(*args: Any, **kwargs: Any) -> Any:
            self.stand_ins_used.add(name)
            sys.setprofile(None)
            try:
                return copy.deepcopy(function(*args, **kwargs))  # the reference may have cached it
            finally:
                sys.setprofile(self._on_event)

        return stand_in


def _global_data(function: Any, namespace: dict[str, Any]) -> list[str]:
    names = global_names(function.__code__) if hasattr(function, "__code__") else frozenset()
    return sorted(name for name in names if isinstance(namespace.get(name), np.ndarray | pd.Series | pd.DataFrame))
