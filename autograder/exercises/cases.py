"""Simulated inputs for exercises, and the fits that their answers share.

The samples are small and the predictors are correlated, so that a small mistake, such as n − p for n − p − 1, gives a
clearly different answer.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from autograder.checking.exercise import Case
from mlrlib import Fit, ols
from mlrlib.arrays import Array

#: (n, p) for each case. No two share n − p − 1, and no n equals p + 1 or another case's n.
SIZES = ((6, 2), (12, 3), (15, 4), (9, 1), (40, 5))
#: A confidence level for each of those cases.
LEVELS = (0.95, 0.90, 0.99, 0.80, 0.95)


def fit_of(X: Array, y: Array) -> Fit:
    """`ols(X, y)`, cached, because an exercise's reference answer and its mistakes all start from the same few fits."""
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    return _remembered(X.shape, X.tobytes(), y.tobytes())


@lru_cache(maxsize=256)
def _remembered(shape: tuple[int, ...], X: bytes, y: bytes) -> Fit:
    return ols(np.frombuffer(X).reshape(shape), np.frombuffer(y))


def design_only_fit(X: Array) -> Fit:
    """A fit to an arbitrary response, for the results that depend on X alone."""
    return fit_of(X, np.arange(len(X), dtype=float))


def interval_ends(fit: Fit, new: Any, kind: str, level: float) -> Array:
    """The lower and upper ends of the confidence or prediction interval for one new observation."""
    return fit.predict(new, kind, level).to_numpy()[0, 1:]  # type: ignore[arg-type]


def predictors(rng: np.random.Generator, n: int, p: int) -> Array:
    """An n × p matrix of correlated predictors with non-zero means, rounded to be readable."""
    while True:
        shared = rng.normal(size=(n, 1))
        values = (rng.uniform(2, 8, p) + rng.uniform(1, 3, p) * (0.8 * shared + rng.normal(size=(n, p)))).round(1)
        if np.linalg.cond(with_ones(values)) < 300:  # so that every correct method is accurate
            return values


def with_ones(values: Array) -> Array:
    return np.column_stack([np.ones(len(values)), values])


def coefficients(rng: np.random.Generator, count: int) -> Array:
    """Coefficients of either sign, none of them near 0."""
    return (rng.choice([-1, 1], count) * rng.uniform(0.5, 3, count)).round(1)


def regression(rng: np.random.Generator, n: int, p: int) -> tuple[Array, Array]:
    """X, with its column of ones first, and y."""
    X = with_ones(predictors(rng, n, p))
    return X, (X @ coefficients(rng, p + 1) + rng.normal(scale=3, size=n)).round(2)


def small_regressions(rng: np.random.Generator) -> list[Case]:
    """(X, y) at several sizes."""
    return [regression(rng, n, p) for n, p in SIZES]


def small_designs(rng: np.random.Generator) -> list[Case]:
    """(X,) at several sizes."""
    return [(X,) for X, _ in small_regressions(rng)]


def regressions_with_coefficients(rng: np.random.Generator) -> list[Case]:
    """(X, y, b) at several sizes, where b has an entry for each column of X and is unrelated to y."""
    return [(X, y, coefficients(rng, X.shape[1])) for X, y in small_regressions(rng)]


def regressions_with_levels(rng: np.random.Generator) -> list[Case]:
    """(X, y, confidence level) at several sizes."""
    return [(X, y, level) for (X, y), level in zip(small_regressions(rng), LEVELS, strict=True)]
