"""Find a property that every right answer has, and that the student's answer lacks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from autograder.checking.causes.factors import is_design_matrix
from autograder.checking.causes.finding import Finding
from autograder.checking.compare import Misshapen, as_array
from autograder.checking.exercise import Property


def _is_finite(answer: Any, X: Any) -> bool:
    return bool(np.isfinite(answer).all())


def _is_symmetric(answer: Any, X: Any) -> bool:
    return answer.ndim == 2 and answer.shape == answer.T.shape and np.allclose(answer, answer.T, atol=1e-7)


#: Tried in every exercise. Any property is reported only if all the right answers have it.
_GENERAL_PROPERTIES = (
    Property(
        _is_finite,
        "Your answer has infinite or NaN entries. "
        "Look for a division by 0, or the square root or logarithm of a negative number.",
    ),
    Property(_is_symmetric, "Your matrix is not symmetric, but the right one always is."),
)


def broken_property(
    declared: Sequence[Property],
    *,
    answers: Sequence[Any],
    expected: Sequence[Any],
    cases: Sequence[Mapping[str, Any]],
    shown_case: int,
) -> Finding | None:
    """The first property that the answers lack. `shown_case` is the index of the case that the reply shows."""
    try:
        given = [as_array(answer, right) for answer, right in zip(answers, expected, strict=True)]
        wanted = [as_array(right, right) for right in expected]
    except (Misshapen, TypeError, ValueError):
        return None
    if any(answer.size != right.size for answer, right in zip(given, wanted, strict=True)):
        return None
    given = [answer.reshape(right.shape) for answer, right in zip(given, wanted, strict=True)]
    designs = [next(filter(is_design_matrix, case.values()), np.empty((0, 0))) for case in cases]
    with np.errstate(all="ignore"):
        for rule in (*_GENERAL_PROPERTIES, *declared):
            applies = all(map(rule.holds, wanted, designs))
            if applies and not all(map(rule.holds, given, designs)):
                if rule.holds(given[shown_case], designs[shown_case]):
                    return Finding(
                        f"{rule.message} This happens on another input, not the one shown.", cause=rule.message
                    )
                return Finding(rule.message)
    return None
