"""Lecture 6: a one-sided test, a test recovered from an interval, a contrast, and what a large p-value means."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import coefficients, small_regressions
from autograder.exercises.properties import (
    A_PROBABILITY,
)
from autograder.exercises.results import (
    ESTIMATE_OF_SIGMA,
    INDEPENDENCE,
    PIVOT,
)
from mlrlib import ols
from mlrlib.arrays import Array

recall_why_t = multiple_choice(
    Option(
        r"The estimate $\hat\beta_j$ is only roughly normal in a small sample",
        "Under A5 the estimate is exactly normal at any n, because it is a linear transformation of normal errors. "
        "Look at the denominator.",
    ),
    Option("The standard error uses $s$, which varies from sample to sample", is_right=True),
    Option(
        r"The estimate $\hat\beta_j$ is correlated with the other estimates",
        "Those correlations do not change the distribution of one estimate. The t distribution arises even with a "
        "single coefficient.",
    ),
    Option(
        "The errors may have heavier tails than a normal distribution has",
        "A5 says that the errors are normal, and the t distribution is derived from A5. Its heavy tails have "
        "another source.",
    ),
    hints=[
        "What distribution would the ratio have if we knew σ?",
        "Which part of the standard error is random?",
    ],
    solution='recall_why_t = "b"',
    remark="Sometimes s is too small, which makes the ratio too large. The t distribution allows for that, so its "
    "intervals are wider.",
    see="lecture 5, The t distribution",
)

recall_indicator_coefficient = multiple_choice(
    Option(
        "Over all restaurants, the two sides have the same mean price",
        "One side could still be more expensive overall, by having better ratings. The coefficient holds the other "
        "predictors fixed.",
    ),
    Option(
        "A point for food is worth the same on the two sides",
        "This model assumes that, whatever the coefficient. A difference between slopes needs an interaction.",
    ),
    Option(
        "In the east, the mean price does not depend on the ratings",
        "The ratings have their own coefficients, which apply on both sides. The indicator only raises or lowers "
        "the plane.",
    ),
    Option("At equal ratings, the two sides have the same mean price", is_right=True),
    hints=[
        "Write down the mean price once with East = 1 and once with East = 0.",
        "Subtract. What must be equal for the other terms to cancel?",
    ],
    solution='recall_indicator_coefficient = "d"',
    remark="The coefficient is the difference in height between two parallel planes. The first hypothesis that we "
    "shall test is that this difference is zero.",
    see="lecture 1, A factor with two levels",
)


def _published_estimates(rng: np.random.Generator) -> list[Case]:
    """Estimates on both sides of the tested value. The last is so far above it that 1 − cdf gives 0."""
    cases = []
    for t, df, scale in ((1.8, 6, 1), (-0.7, 11, -4), (0.6, 25, 1), (14.0, 300, 1)):
        value, std_error = round(scale * rng.uniform(1, 3), 1), round(abs(scale) * rng.uniform(0.3, 0.8), 2)
        cases.append((round(value + t * std_error, 2), std_error, value, df))
    return cases


def _p_above(estimate: float, std_error: float, value: float, df: int) -> float:
    return float(scipy.stats.t.sf((estimate - value) / std_error, df))


p_value_for_greater = Exercise(
    cases=_published_estimates,
    reference=_p_above,
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda estimate, std_error, value, df: 2 * scipy.stats.t.sf(abs(estimate - value) / std_error, df),
            "This is the two-sided p-value. Only large positive values of t support this alternative, "
            "so only the upper tail counts.",
        ),
        Mistake(
            lambda estimate, std_error, value, df: scipy.stats.t.sf(abs(estimate - value) / std_error, df),
            "You dropped the sign of t. An estimate below the tested value is no evidence that the coefficient "
            "is above it, so its p-value must be more than a half.",
        ),
        Mistake(
            lambda estimate, std_error, value, df: scipy.stats.t.cdf((estimate - value) / std_error, df),
            "This is the lower tail, which belongs to the alternative that the coefficient is less than the value.",
        ),
        Mistake(
            lambda estimate, std_error, value, df: _p_above(estimate, std_error, 0, df),
            "You tested against zero. The statistic measures the distance from the hypothesised value.",
            see="lecture 6, Testing any value",
        ),
        Mistake(
            lambda estimate, std_error, value, df: scipy.stats.norm.sf((estimate - value) / std_error),
            "You used the normal distribution. The standard error is itself an estimate, so the statistic has a "
            "t distribution.",
            see="lecture 6, Testing one coefficient",
        ),
        Mistake(
            lambda estimate, std_error, value, df: 1 - scipy.stats.t.cdf((estimate - value) / std_error, df),
            "One of the p-values is tiny, and you have rounded it to 0, perhaps by subtracting from 1. "
            "Compute the tail area directly, and keep its full precision.",
            see="lecture 6, Very small p-values",
        ),
    ],
    hints=[
        "How many standard errors is the estimate above the value? Keep the sign.",
        "You want P(T ≥ t). SciPy calls the upper tail `sf`.",
    ],
    solution="""
        def p_value_for_greater(estimate, std_error, value, df):
            return stats.t.sf((estimate - value) / std_error, df)
    """,
    remark="An estimate, its standard error and the degrees of freedom are enough to test any value. "
    "You can do it from a published table, without the data.",
    see="lecture 6, One-sided tests",
)


def _published_intervals(rng: np.random.Generator) -> list[Case]:
    cases = []
    for offset, level, df in ((2.1, 0.95, 8), (-0.6, 0.9, 5), (0.4, 0.99, 20), (-1.7, 0.8, 60)):
        margin = rng.uniform(1, 3)
        cases.append((round((offset - 1) * margin, 2), round((offset + 1) * margin, 2), level, df))
    return cases


def _p_given_multiplier(lower: float, upper: float, multiplier: float, df: int) -> float:
    """The two-sided p-value, if the interval reaches `multiplier` standard errors each way."""
    return float(2 * scipy.stats.t.sf(abs(upper + lower) / (upper - lower) * multiplier, df))


def _p_from_interval(lower: float, upper: float, level: float, df: int) -> float:
    return _p_given_multiplier(lower, upper, scipy.stats.t.ppf((1 + level) / 2, df), df)


p_value_from_interval = Exercise(
    cases=_published_intervals,
    reference=_p_from_interval,
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda lower, upper, level, df: _p_given_multiplier(lower, upper, scipy.stats.t.ppf(level, df), df),
            "Your t* leaves all of α in one tail. The interval leaves half of α in each.",
        ),
        Mistake(
            lambda lower, upper, level, df: _p_given_multiplier(
                lower, upper, scipy.stats.t.ppf((1 + level) / 2, df) / 2, df
            ),
            "Your standard error is twice what it should be. The whole width is two margins of error, one on each "
            "side of the estimate.",
        ),
        Mistake(
            lambda lower, upper, level, df: _p_given_multiplier(
                lower, upper, scipy.stats.norm.ppf((1 + level) / 2), df
            ),
            "Your multiplier comes from the normal distribution. The interval was built with a t quantile, which is "
            "larger.",
        ),
        Mistake(
            lambda lower, upper, level, df: _p_from_interval(lower, upper, level, df) / 2,
            "This is the area of one tail. A two-sided p-value counts both.",
            see="lecture 6, Testing one coefficient",
        ),
    ],
    hints=[
        "The estimate is at the middle of the interval.",
        "Half the width is t* times the standard error, and t* leaves (1 − level) / 2 in each tail.",
    ],
    solution="""
        def p_value_from_interval(lower, upper, level, df):
            estimate = (lower + upper) / 2
            std_error = (upper - lower) / 2 / stats.t.ppf((1 + level) / 2, df)
            return 2 * stats.t.sf(abs(estimate / std_error), df)
    """,
    remark="Try an interval with one end at exactly 0: the p-value is 1 − level. You can recover the test from an "
    "interval, but you cannot recover the interval from a p-value alone.",
    see="lecture 6, Confidence intervals",
)


def _fits_with_weights(rng: np.random.Generator) -> list[Case]:
    fits = [ols(X, y) for X, y in small_regressions(rng)]
    cases: list[Case] = []
    for number, fit in enumerate(fits):
        beta_hat, a = fit.coef.to_numpy(), coefficients(rng, len(fit.coef))
        is_positive = a @ beta_hat > 0  # the estimate is to be positive and negative in turn
        cases.append((beta_hat, fit.cov.to_numpy(), a if is_positive == (number % 2 == 0) else -a))
    return cases


def _contrast(beta_hat: Array, cov: Array, a: Array) -> tuple[float, float]:
    return float(a @ beta_hat), float(np.sqrt(a @ cov @ a))


contrast_with_error = Exercise(
    cases=_fits_with_weights,
    reference=_contrast,
    mistakes=[
        Mistake(
            lambda beta_hat, cov, a: (a @ beta_hat, a @ cov @ a),
            "Your second number is the variance. A standard error is in the units of the estimate, so take the "
            "square root.",
        ),
        Mistake(
            lambda beta_hat, cov, a: (a @ beta_hat, np.sqrt(a**2 @ np.diag(cov))),
            "You used only the diagonal, as if the estimates were uncorrelated. Their covariances matter too.",
        ),
        Mistake(
            lambda beta_hat, cov, a: (a @ beta_hat, a @ np.sqrt(np.diag(cov))),
            "You combined the standard errors with the same weights as the estimates. Standard errors do not add: "
            "find the variance of the combination first.",
        ),
    ],
    hints=[
        "The estimate is a dot product.",
        "Its variance is a quadratic form in a. The matrix that you are given already includes s².",
    ],
    solution="""
        def contrast_with_error(beta_hat, cov, a):
            return a @ beta_hat, np.sqrt(a @ cov @ a)
    """,
    remark="With a = (0, 2, −1, 0), the restaurant with better food and worse decor costs an estimated 1.16 "
    "dollars more, with a standard error of 0.64. The data do not show which of the two has the higher mean price.",
    see="lecture 6, Comparing two coefficients",
)

reading_a_large_p_value = multiple_choice(
    Option(
        "Both, since neither rejects a slope of zero.",
        "Failing to reject zero does not show that a slope is small. The first study also fails to reject a "
        "slope of 2.5 dollars a point.",
    ),
    Option(
        "Neither, since data can never be evidence that a slope is small.",
        "Data cannot show that a slope is exactly zero, but they can reject every value that is far from it. Look "
        "at which values lie outside each interval.",
    ),
    Option(
        "Only the first.",
        "The first interval contains zero, but it also contains 1 and 2, which are not negligible. A wide interval "
        "rules out very little.",
    ),
    Option("Only the second.", is_right=True),
    hints=[
        "The p-values are equal, so they cannot tell the studies apart. What can?",
        "An interval contains every value that the test does not reject. Are all of those values negligible?",
    ],
    solution="""
        # The second interval lies wholly between -0.5 and 0.5, so that study rejects every slope that would matter.
        reading_a_large_p_value = "d"
    """,
    remark="A large p-value says little by itself. The interval says how large the coefficient could be, "
    "given the data.",
    see="lecture 6, What a large p-value does not show",
)


derive_gap_variance = derivation(
    "Var(a'beta_hat - c'beta_hat)",
    "sigma^2 (a'C a + c'C c - 2 a'C c)",
    fixed={"a": "p + 1 x 1", "c": "p + 1 x 1"},
    known=INDEPENDENCE,
    allowed=1,
    see="lecture 6, Comparing two coefficients",
    hints=[
        "The difference is (a − c)ᵀβ̂: one fixed row times β̂.",
        "Use the rule for variances, substitute Var(β̂) with its assumptions, and multiply out.",
    ],
    remark=(
        "The last term subtracts twice the covariance of the two estimates. Adding their squared standard errors "
        "leaves it out."
    ),
    solution='''
        derive_gap_variance = r"""
        Var(a'beta_hat - c'beta_hat)
        = (a - c)' Var(beta_hat) (a - c)
        = sigma^2 (a - c)' C (a - c)    # A3 A4
        = sigma^2 (a'C a + c'C c - 2 a'C c)
        """
    ''',
)

derive_t_test = derivation(
    goal="(a'beta_hat - c) / (s sqrt(a'C a)) ~ t(n - p - 1)",
    fixed={"a": "p + 1 x 1"},
    short=ESTIMATE_OF_SIGMA,
    given=["c = a'beta  # H0"],
    known=PIVOT,
    outline="""
        (a'beta_hat - c) / (s sqrt(a'C a))
        = ...
        ~ t(n - p - 1)
    """,
    see="lecture 6, Testing one coefficient",
    hints=[
        "Lecture 5 gives the distribution of a ratio that differs from this one in only one place.",
        "The null hypothesis says that aᵀβ = c. Substitute for c, and end that line with `# H0`.",
    ],
    remark="The pivot has a t distribution whatever β is. The statistic that we compute has it only if H₀ is true.",
    solution='''
        derive_t_test = r"""
        (a'beta_hat - c) / (s sqrt(a'C a))
        = (a'beta_hat - a'beta) / (s sqrt(a'C a))    # H0
        ~ t(n - p - 1)
        """
    ''',
)
