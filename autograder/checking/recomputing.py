"""Work out a value again with right versions of the student's earlier answers, so that one error costs marks once.

This runs in the student's process. Only the statements that the earlier answers affect are run again.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import AnswerRun, RightValue, StandIns, failure_from
from autograder.checking.plain import plain_copy
from autograder.checking.replay.history import History
from autograder.checking.replay.replayer import CannotReplay, Replayer, without_traces


def with_stand_ins(
    expression: str, history: History, namespace: Mapping[str, Any], stand_ins: StandIns
) -> AnswerRun | None:
    """The value as it would have been. None if no stand-in has a part in it, or if it cannot be worked out safely."""
    used = sorted(Replayer(expression, history, namespace, stand_ins).names & stand_ins.keys())
    if not used:
        return None
    scope: dict[str, Any] = {}
    try:
        right = {name: _as_variable(stand_ins[name], namespace.get(name)) for name in used}
        replayer = Replayer(expression, history, namespace, right)
        with without_traces():
            return AnswerRun([plain_copy(replayer.run(replayer.steps(), scope))], stand_ins_used=used)
    except CannotReplay:
        return None
    except (Exception, SystemExit) as error:
        return AnswerRun(failure=failure_from(error, scope), stand_ins_used=used)


def defined_again(name: str, history: History, namespace: Mapping[str, Any]) -> Any:
    """One of the notebook's functions, in a form that draws nothing and writes no file. None if there is none."""
    replayer = Replayer(name, history, namespace)
    with suppress(CannotReplay, SyntaxError), without_traces():
        return replayer.run(replayer.steps(), {})
    return None


def _as_variable(stand_in: Any, own: Any) -> Any:
    return _in_the_container_of(own, stand_in()) if isinstance(stand_in, RightValue) else stand_in


def _in_the_container_of(own: Any, right: Any) -> Any:
    """The student's later code was written for their own kind of answer, such as an array and not a Series."""
    right = plain_copy(right)
    has_same_labels = (
        isinstance(own, pd.Series | dict)
        and isinstance(right, pd.Series | dict)
        and set(own.keys()) == set(right.keys())
    )
    if has_same_labels:
        ordered = {label: right[label] for label in own.keys()}  # noqa: SIM118
        return ordered if isinstance(own, dict) else pd.Series(ordered)
    with suppress(TypeError, ValueError):
        numbers = np.asarray(list(right.values()) if isinstance(right, dict) else right, dtype=float)
        if isinstance(own, pd.Series):
            return pd.Series(numbers.ravel(), own.index)
        if isinstance(own, dict):
            return dict(zip(own, numbers, strict=True))
        if isinstance(own, np.ndarray):
            return numbers.reshape(own.shape) if numbers.size == own.size else numbers
        if isinstance(own, list | tuple):
            return numbers.tolist()
    return right
