"""Simulated inputs for exercises, and the fits that their answers share.

The samples are small and the predictors are correlated, so that a small mistake, such as n − p for n − p − 1, gives a
clearly different answer.

The first case is an ordinary one. The later ones differ in whatever the question leaves open, such as signs, order and
integers, and they do so on every seed. `python -m benchmarks.mutants` finds what they still have in common.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.exercise import Case
from mlrlib import Fit, ols
from mlrlib.arrays import Array

#: (n, p) for each case. No two share n − p − 1, and no n equals p + 1 or another case's n.
SIZES = ((6, 2), (12, 3), (15, 4), (9, 1), (40, 5))
#: A confidence level for each of those cases.
LEVELS = (0.95, 0.90, 0.99, 0.80, 0.975)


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


def with_last_negated(X: Array) -> Array:
    return np.column_stack([X[:, :-1], -X[:, -1]])


def in_integers(values: Array) -> Array:
    """With an integer dtype, as a column of prices or counts has."""
    return np.round(values).astype(int)


def with_integers(
    draw: Callable[[np.random.Generator], Sequence[Case]],
) -> Callable[[np.random.Generator], Sequence[Case]]:
    """The same cases, but the flat arrays of the third hold integers. A float that is stored in a copy is cut short."""

    def is_flat_array(value: Any) -> bool:
        return isinstance(value, np.ndarray) and value.ndim == 1

    def draw_with_integers(rng: np.random.Generator) -> list[Case]:
        cases = list(draw(rng))
        cases[2] = tuple(in_integers(value) if is_flat_array(value) else value for value in cases[2])
        return cases

    return draw_with_integers


def with_small_f(X_reduced: Array, X_full: Array, y: Array) -> Array:
    """The response, changed so that the partial F statistic is about 0.4. The extra columns then seem useless."""
    reduced, full = (X @ np.linalg.lstsq(X, y)[0] for X in (X_reduced, X_full))
    r, df = X_full.shape[1] - X_reduced.shape[1], len(y) - X_full.shape[1]
    f = (np.sum((full - reduced) ** 2) / r) / (np.sum((y - full) ** 2) / df)
    return np.round(reduced + np.sqrt(0.4 / f) * (full - reduced) + (y - full), 2)


def row_labels(rng: np.random.Generator, n: int, case_number: int) -> pd.Index:
    """A table's index, which in turn is the default one, that of a filtered table, that of a sorted one, and text."""
    match case_number % 4:
        case 1:
            return pd.Index(np.cumsum(rng.integers(1, 4, n)))
        case 2:
            return pd.Index(np.roll([0, *rng.permutation(range(1, n))], 1))
        case 3:
            return pd.Index([f"row {i}" for i in range(1, n + 1)])
    return pd.RangeIndex(n)


def coefficients(rng: np.random.Generator, count: int) -> Array:
    """Coefficients of either sign, none of them near 0."""
    return (rng.choice([-1, 1], count) * rng.uniform(0.5, 3, count)).round(1)


def regression(rng: np.random.Generator, n: int, p: int) -> tuple[Array, Array]:
    """X, with its column of ones first, and y."""
    X = with_ones(predictors(rng, n, p))
    return X, (X @ coefficients(rng, p + 1) + rng.normal(scale=3, size=n)).round(2)


def small_regressions(rng: np.random.Generator) -> list[Case]:
    """(X, y) at several sizes.

    The second has responses with a positive mean. The last has a negative predictor, and small responses of both signs.
    """
    *cases, (X, y) = [regression(rng, n, p) for n, p in SIZES]
    X_second, y_second = cases[1]
    cases[1] = (X_second, y_second if y_second.mean() > 0 else -y_second)
    return [*cases, (with_last_negated(X), ((y - np.median(y)) / (10 * y.std())).round(4))]


def small_designs(rng: np.random.Generator) -> list[Case]:
    """(X,) at several sizes."""
    return [(X,) for X, _ in small_regressions(rng)]


def regressions_with_coefficients(rng: np.random.Generator) -> list[Case]:
    """(X, y, b) at several sizes, where b has an entry for each column of X and is unrelated to y."""
    *cases, (X, y, b) = [(X, y, coefficients(rng, X.shape[1])) for X, y in small_regressions(rng)]
    return [*cases, (X, y, b / 1000)]  # small, as that y is


def regressions_with_levels(rng: np.random.Generator) -> list[Case]:
    """(X, y, confidence level) at several sizes."""
    return [(X, y, level) for (X, y), level in zip(small_regressions(rng), LEVELS, strict=True)]
