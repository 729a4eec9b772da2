"""Lecture 4: the standard error of a difference, a rival estimator, and duplicated rows."""

import numpy as np

from autograder.checking.exercise import Case, Exercise, Mistake, Tolerance, choice
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array


def _gap_variance(covariances: float) -> float:
    """The two slopes' variances, plus this many times their covariance."""
    cov = lm("Price ~ Food + Decor + East", load_nyc()).cov.loc[["Food", "Decor"], ["Food", "Decor"]].to_numpy()
    return float(np.trace(cov) + covariances * cov[0, 1])


def _combined_standard_errors(sign: int) -> float:
    se = lm("Price ~ Food + Decor + East", load_nyc()).std_error
    return float(se["Food"] + sign * se["Decor"])


_NOT_ADDITIVE = (
    "Standard errors do not add or subtract. Work with variances and the covariance, and take the root last."
)

decor_food_gap_se = Exercise(
    reference=lambda: np.sqrt(_gap_variance(-2)),
    # Loose enough for an answer worked out by hand to two decimal places.
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(
            lambda: np.sqrt(_gap_variance(0)),
            "You treated the two estimates as uncorrelated. They come from the same prices, "
            "and their covariance is part of the variance of their difference.",
            see="lecture 4, The covariance of the estimates",
        ),
        Mistake(
            lambda: np.sqrt(_gap_variance(2)),
            "This is the standard error of the sum of the slopes. For a difference, the covariance is subtracted.",
        ),
        Mistake(
            lambda: np.sqrt(_gap_variance(-1)),
            "You counted the covariance once. It appears on both sides of the diagonal, so it counts twice.",
        ),
        Mistake(lambda: _gap_variance(-2), "This is the variance of the gap. A standard error is its square root."),
        Mistake(lambda: _combined_standard_errors(1), _NOT_ADDITIVE),
        Mistake(lambda: _combined_standard_errors(-1), _NOT_ADDITIVE),
        Mistake(lambda: -_combined_standard_errors(-1), _NOT_ADDITIVE),
    ],
    hints=[
        "Write the gap as aᵀβ̂. Which four numbers go in a?",
        "The coefficients are in the order intercept, Food, Decor, East, so a = (0, −1, 1, 0).",
        "The variance of aᵀβ̂ is aᵀ Var(β̂) a. Use the estimated covariance matrix, and then take the square root.",
    ],
    solution="""
        fit = lm("Price ~ Food + Decor + East", nyc)
        a = np.array([0, -1, 1, 0])
        decor_food_gap_se = np.sqrt(a @ fit.cov @ a)
    """,
    remark="The gap of 0.37 has a standard error of 0.39, so these data cannot tell us which slope is the larger. "
    "The negative covariance makes the gap less certain: when one slope is too high, the other tends to be too low.",
    see="lecture 4, Standard errors",
)


def _unsorted_predictors(rng: np.random.Generator) -> list[Case]:
    # Rolling a sorted array puts both extremes inside it, so using its first and last entries is always wrong.
    return [(np.roll(np.sort(rng.choice(np.arange(1.0, 60), n, replace=False)), 2),) for n in (5, 9, 30)]


def _variance_ratio(x: Array) -> float:
    return float(2 * np.sum((x - x.mean()) ** 2) / np.ptp(x) ** 2)


endpoint_variance_ratio = Exercise(
    cases=_unsorted_predictors,
    reference=_variance_ratio,
    mistakes=[
        Mistake(
            lambda x: _variance_ratio(x) / 2,
            "This is half the ratio. The rival uses two responses, and each brings a variance of σ² to the difference.",
        ),
        Mistake(
            lambda x: 1 / _variance_ratio(x),
            "The ratio is upside down. With the rival's variance on top, Gauss–Markov says that it is at least 1.",
        ),
        Mistake(
            lambda x: _variance_ratio(x) * np.ptp(x),
            "Dividing a random variable by a constant divides its variance by the square of that constant.",
        ),
        Mistake(
            lambda x: _variance_ratio(x) * np.ptp(x) ** 2 / (x[-1] - x[0]) ** 2,
            "You used the first and last entries of x, but x is not sorted. The rival uses its smallest and largest.",
        ),
        Mistake(
            lambda x: 2 * np.sum(x**2) / np.ptp(x) ** 2,
            "The variance of the least squares slope uses the sum of squares of x about its mean, and not about 0.",
            see="lecture 4, What makes a slope precise",
        ),
    ],
    hints=[
        "The rival's denominator is a constant. What is the variance of a difference of two uncorrelated responses?",
        "The rival's variance is 2σ² over the squared range of x. The least squares slope has variance σ² / Sxx.",
    ],
    solution="""
        def endpoint_variance_ratio(x):
            # Both variances are in units of σ², which cancels.
            rival = 2 / (x.max() - x.min()) ** 2
            least_squares = 1 / np.sum((x - x.mean()) ** 2)
            return rival / least_squares
    """,
    remark="The ratio is never below 1, as Gauss–Markov promises. It equals 1 only when every other x is midway "
    "between the two ends, and then the rival is the least squares slope.",
    see="lecture 4, The Gauss–Markov theorem",
)

every_row_twice = choice(
    "d",
    {
        "a": "The estimates do stay the same, as XᵀX and XᵀY both double. But the formula cannot tell that the rows "
        "are copies. What does doubling XᵀX do to its inverse?",
        "b": "It is the reported variances that are about halved. A standard error is the square root of a variance.",
        "c": "The estimates are the very same numbers as before, in every survey, so they cannot scatter less. "
        "Does the doubled table satisfy A4?",
    },
    hints=[
        "Work out what happens to XᵀX, to XᵀY, to SSE and to n − p − 1.",
        "Each row has exactly the same error as its copy. Which assumption is about pairs of errors?",
    ],
    solution="""
        # XᵀX doubles and s hardly changes, so the standard errors are divided by about √2.
        # But each error is perfectly correlated with its copy, so A4 fails and the formula does not apply.
        every_row_twice = "d"
    """,
    remark="The formula counts every row as fresh evidence. Repeated measurements of one restaurant, or sales in one "
    "building, are milder cases of the same trouble.",
    see="lecture 4, When an assumption fails",
)
