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
        "You divided SSE by n. Least squares makes the residuals smaller than the errors, on average, "
        "so SSE / n underestimates σ². Fitting p + 1 coefficients uses up p + 1 degrees of freedom.",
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
    "Your residual degrees of freedom are off by one, in both σ̂² and the t distribution. Each column of X uses up "
    "one degree of freedom, and the intercept's column is already one of the columns of X."
)
_WRONG_DF = (
    "Your t distribution has the wrong degrees of freedom. It should have the same as σ̂²: n − p − 1, which is the "
    "number of rows of X minus the number of columns."
)
_MULTIPLIERS: list[tuple[Callable[[float, int, int], float], str, float]] = [
    (
        lambda level, n, p: scipy.stats.norm.ppf((1 + level) / 2),
        "You used a normal quantile. That would be right if σ were known. Estimating it adds uncertainty, "
        "and the heavier tails of the t distribution allow for that.",
        0.5,
    ),
    (
        lambda level, n, p: 1.96,
        "You used 1.96, which is the critical value of the normal distribution for a 95% interval. Here the level "
        "varies, and σ is estimated.",
        0,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf(level, n - p - 1),
        "You used the 1 − α quantile, which leaves α in each tail. Your interval then fails to contain the true value "
        "twice as often as it should. A two-sided interval leaves α/2 in each tail.",
        0.5,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf(1 - level / 2, n - p - 1),
        "You treated the level as α. The level is 1 − α: a level of 0.95 is the probability that the interval "
        "contains the true value, and α is then 0.05.",
        0,
    ),
    (
        lambda level, n, p: scipy.stats.t.ppf((1 - level) / 2, n - p - 1),
        "The two ends of your interval are the wrong way round. The lower quantile is negative, so subtracting it "
        "gives the upper end.",
        0.5,
    ),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - 1), _WRONG_DF, 0.5),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - p), _WRONG_DF, 0.5),
    (lambda level, n, p: scipy.stats.t.ppf((1 + level) / 2, n - p - 2), _WRONG_DF, 0.5),
    (lambda level, n, p: _miscounted_multiplier(level, n - p - 1, n - p), MISCOUNTED_DF, 0.5),
    (lambda level, n, p: _miscounted_multiplier(level, n - p - 1, n - p - 2), MISCOUNTED_DF, 0.5),
]


def _miscounted_multiplier(level: float, df: int, used: int) -> float:
    """The margin of error, in correct standard errors, when `used` replaces `df` in both σ̂² and t*."""
    return float(scipy.stats.t.ppf((1 + level) / 2, used) * (df / used) ** 0.5)


def wrong_divisors(answer: Callable[..., Any]) -> list[Mistake]:
    """The ways to get σ̂² wrong. `answer` takes the wrong σ̂² as a multiple of the right one, then X and the rest."""

    def mistake(divisor: Callable[[int, int], int], message: str) -> Mistake:
        def method(X: Array, *rest: Any) -> Any:
            n, p = len(X), X.shape[1] - 1
            return answer((n - p - 1) / divisor(n, p), X, *rest)

        return Mistake(method, message, see=section_on("variance_estimator"), credit=0.5)

    return [mistake(*details) for details in _DIVISORS]


def wrong_quantiles(answer: Callable[..., Any]) -> list[Mistake]:
    """The ways to get t* wrong. `answer` takes the wrong multiplier, then X, any other arguments, and the level."""

    def mistake(multiplier: Callable[[float, int, int], float], message: str, credit: float) -> Mistake:
        def method(X: Array, *rest: Any) -> Any:
            return answer(multiplier(rest[-1], len(X), X.shape[1] - 1), X, *rest)

        return Mistake(method, message, see=section_on("confidence_interval"), credit=credit)

    return [mistake(*details) for details in _MULTIPLIERS]
