"""Find a property that every right answer has, and that the student's answer lacks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from autograder.checking.causes.factors import is_design
from autograder.checking.causes.finding import Finding
from autograder.checking.compare import Misshapen, as_array
from autograder.checking.exercise import Property

#: These need no declaring. Like the declared ones, they are named only if the right answers have them.
_IN_ANY_EXERCISE = (
    Property(
        lambda answer, X: np.isfinite(answer).all(),
        "Your answer has infinite or NaN entries. Look for a division by 0, or the root or log of a negative number.",
    ),
    Property(
        lambda answer, X: (
            answer.ndim == 2 and answer.shape == answer.T.shape and np.allclose(answer, answer.T, atol=1e-7)
        ),
        "Your matrix is not symmetric, and this one always is.",
    ),
)


def broken_property(
    declared: Sequence[Property],
    answers: Sequence[Any],
    expected: Sequence[Any],
    cases: Sequence[Mapping[str, Any]],
    shown: int,
) -> Finding | None:
    """`shown` is the case that the reply gives as its example."""
    try:
        given = [as_array(answer, right) for answer, right in zip(answers, expected, strict=True)]
        wanted = [as_array(right, right) for right in expected]
    except (Misshapen, TypeError, ValueError):
        return None
    if any(a.size != b.size for a, b in zip(given, wanted, strict=True)):
        return None
    given = [a.reshape(b.shape) for a, b in zip(given, wanted, strict=True)]
    designs = [next(filter(is_design, case.values()), np.empty((0, 0))) for case in cases]
    with np.errstate(all="ignore"):
        for rule in (*_IN_ANY_EXERCISE, *declared):
            applies = all(map(rule.holds, wanted, designs))
            if applies and not all(map(rule.holds, given, designs)):
                if rule.holds(given[shown], designs[shown]):
                    return Finding(f"{rule.message} That was on another input than the one shown.", rule.message)
                return Finding(rule.message)
    return None
