"""Simulated flats for problem set 6: a different table, with different right answers, for each student id."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from autograder.ids import plain_id
from mlrlib.arrays import Array

N = 150
#: Each predictor's mean, its standard deviation, and the sign of its slope when it has one.
PREDICTORS = {
    "area": (70, 14, 1),
    "age": (35, 9, -1),
    "distance": (900, 220, -1),
    "light": (60, 11, 1),
    "noise": (55, 7, -1),
}
VIOLATIONS = ("curvature", "unequal variance", "correlated errors", "outlier")
_NOISE = 60


@dataclass(frozen=True, eq=False)
class Flats:
    table: pd.DataFrame
    useful: tuple[str, ...]
    violation: str

    @property
    def useless(self) -> tuple[str, ...]:
        return tuple(name for name in PREDICTORS if name not in self.useful)


@lru_cache(maxsize=64)
def flats_for(student_id: str | int) -> Flats:
    """The id fixes the true model. Data are then drawn from it until they tell their story beyond doubt."""
    seed = np.frombuffer(hashlib.sha256(plain_id(student_id).encode()).digest(), "<u4")
    rng = np.random.RandomState(seed)  # its stream is the same in every version of NumPy
    order = rng.permutation(len(PREDICTORS))
    useful, useless = np.split(order, [rng.randint(2, 4)])
    violation = VIOLATIONS[rng.randint(len(VIOLATIONS))]
    while True:
        x, rent = _draw(rng, useful, useless, violation)
        if _is_clear(x, rent, useful, useless, violation):
            table = pd.DataFrame(x, columns=list(PREDICTORS)).assign(rent=rent)
            return Flats(table, tuple(table.columns[np.sort(useful)]), violation)


def _draw(rng: np.random.RandomState, useful: np.ndarray, useless: np.ndarray, violation: str) -> tuple[Array, Array]:
    means, spreads, signs = np.array(list(PREDICTORS.values()), dtype=float).T
    z = rng.uniform(-np.sqrt(3), np.sqrt(3), (N, len(PREDICTORS)))
    # One useless predictor follows a useful one, so that on its own it seems to matter.
    z[:, useless[0]] = 0.7 * signs[useless[0]] * signs[useful[0]] * z[:, useful[0]] + 0.7 * z[:, useless[0]]
    signal = z[:, useful] @ (signs[useful] * rng.uniform(70, 130, len(useful)))
    position, errors = signal / signal.std(), rng.normal(size=N)
    if violation == "curvature":
        errors += rng.choice([-0.8, 0.8]) * (position**2 - 1)
    elif violation == "unequal variance":
        errors *= np.clip(1 + 0.55 * position, 0.15, 1.7)
    elif violation == "correlated errors":
        for i in range(1, N):
            errors[i] = 0.8 * errors[i - 1] + 0.6 * errors[i]
    else:
        errors[rng.randint(N)] = rng.choice([-1, 1]) * rng.uniform(7, 9)
    return (means + spreads * z).round(), (rng.uniform(1300, 1800) + signal + _NOISE * errors).round()


def _is_clear(x: Array, y: Array, useful: np.ndarray, useless: np.ndarray, violation: str) -> bool:
    """Whether each test that a student might run is far from its threshold, and on the right side of it."""
    t = np.abs(_regress(x, y)[0])
    if t[useful].min() < 5 or t[useless].max() > 1.2 or abs(_regress(x[:, useless[:1]], y)[0][0]) < 3:
        return False
    for columns in (x, x[:, useful]):
        e = _regress(columns, y)[1]
        fitted = y - e - y.mean()
        evidence = {
            "curvature": abs(_regress(np.column_stack([columns, fitted**2]), y)[0][-1]),
            "unequal variance": abs(_regress(fitted[:, None], e**2)[0][0]),
            "correlated errors": abs(_regress(e[:-1, None], e[1:])[0][0]),
        }
        if violation != "unequal variance" and abs(_regress(fitted[:, None], np.abs(e))[0][0]) > 1.5:
            return False  # an outlier can hide a trend in the squares
        largest = np.abs(e).max() / e.std()
        if violation == "outlier" and largest < 5.5 or violation != "outlier" and largest > 3.2:
            return False
        if any(value < 5 if name == violation else value > 1.5 for name, value in evidence.items()):
            return False
    return True


def _regress(x: Array, y: Array) -> tuple[Array, Array]:
    """The slopes' t statistics, and the residuals. Many draws are screened, so this skips the care of `ols`."""
    x, y = x - x.mean(axis=0), y - y.mean()
    inverse = np.linalg.inv(x.T @ x)
    slopes = inverse @ x.T @ y
    e = y - x @ slopes
    return slopes / np.sqrt(np.diag(inverse) * (e @ e) / (len(y) - len(slopes) - 1)), e
