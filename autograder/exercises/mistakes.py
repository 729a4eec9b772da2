"""Mistakes that recur in many exercises."""

from collections.abc import Callable
from typing import Any

import scipy

from autograder.checking.exercise import Mistake
from autograder.materials.route import section_on
from mlrlib.arrays import Array

_DIVISORS: list[tuple[Callable[[int, int], int], str]] = [
    (
        lambda n, p: n,
        "You divided SSE by n. Least squares makes the residuals smaller than the errors behind them, "
        "so that underestimates σ². Fitting p + 1 coefficients uses up p + 1 degrees of freedom.",
    ),
    (
        lambda n, p: n - 1,
        "You divided SSE by n − 1, as for a sample variance. That allows for fitting a mean, but each slope uses up "
        "a degree of freedom too.",
    ),
    (
        lambda n, p: n - 2,
        "You divided SSE by n − 2, which is right for one predictor only. Every column of X uses up "
        "a degree of freedom.",
    ),
    (
        lambda n, p: n - p,
        "You divided SSE by n − p, which counts the slopes but forgets the intercept. It is a fitted coefficient too.",
    ),
    (
        lambda n, p: n - p - 2,
        "You divided SSE by n − p − 2, which counts the intercept twice. X already has a column for it.",
    ),
]

MISCOUNTED_DF = (
    "Your residual degrees of freedom are off by one, in both σ̂² and the t law. Each column of X uses up one, "
    "and the intercept's column is already among them."
)
_WRONG_DF = "Your t law has the wrong degrees of freedom. It has those of σ̂²: the rows of X, less its columns."
_MULTIPLIERS: list[tuple[Callable[[float, int, int], float], str, float]] = [
    (
        lambda level, n, p: scipy.stats.norm.ppf((1 + level) / 2),
        "You used a normal quantile. That would be right if σ were known. Estimating it adds uncertainty, "
        "which the t law's heavier tails allow for.",
        0.5,
    ),
    (
        lambda level, n, p: 1.96,
        "You used 1.96, which is the normal law's multiplier for 95%. Here the level varies, and σ is estimated.",
        0,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf(level, n - p - 1),
        "You used the 1 − α quantile, which leaves α in each tail and so misses twice as often as it should. "
        "An interval has two ends, and they share α.",
        0.5,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf(1 - level / 2, n - p - 1),
        "You treated the level as α. A level of 0.95 is the chance of covering, and α is the 0.05 that is left.",
        0,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf((1 - level) / 2, n - p - 1),
        "Your ends are the wrong way round. The lower quantile is negative, so subtracting it moves upwards.",
        0.5,
    ),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - 1), _WRONG_DF, 0.5),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - p), _WRONG_DF, 0.5),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - p - 2), _WRONG_DF, 0.5),
    (lambda level, n, p: _miscounted_multiplier(level, n - p - 1, n - p), MISCOUNTED_DF, 0.5),
    (lambda level, n, p: _miscounted_multiplier(level, n - p - 1, n - p - 2), MISCOUNTED_DF, 0.5),
]


def _miscounted_multiplier(level: float, df: int, used: int) -> float:
    """The margin, in true standard errors, when `used` takes the place of `df` throughout."""
    return float(scipy.stats.t.ppf((1 + level) / 2, used) * (df / used) ** 0.5)


def wrong_divisors(answer: Callable[..., Any]) -> list[Mistake]:
    """The ways to get σ̂² wrong. `answer` takes the wrong σ̂² as a multiple of the right one, then X and the rest."""

    def mistake(divisor: Callable[[int, int], int], message: str) -> Mistake:
        def method(X: Array, *rest: Any) -> Any:
            n, p = len(X), X.shape[1] - 1
            return answer((n - p - 1) / divisor(n, p), X, *rest)

        return Mistake(method, message, see=section_on("variance_estimator"), credit=0.5)

    return [mistake(*each) for each in _DIVISORS]


def wrong_quantiles(answer: Callable[..., Any]) -> list[Mistake]:
    """The ways to get t* wrong. `answer` takes the wrong multiplier, then X, any other arguments, and the level."""

    def mistake(multiplier: Callable[[float, int, int], float], message: str, credit: float) -> Mistake:
        def method(X: Array, *rest: Any) -> Any:
            return answer(multiplier(rest[-1], len(X), X.shape[1] - 1), X, *rest)

        return Mistake(method, message, see=section_on("confidence_interval"), credit=credit)

    return [mistake(*each) for each in _MULTIPLIERS]
