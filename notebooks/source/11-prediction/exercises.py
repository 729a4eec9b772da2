"""Lecture 11: predicting an average of new responses, the effect of more data, and detecting extrapolation."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import small_designs, with_integers
from autograder.exercises.results import (
    DISTRIBUTIONS,
    NEW_ROW,
    NEW_ROW_WITH_S,
    PREDICTION,
)
from mlrlib.arrays import Array

recall_what_leverage_depends_on = multiple_choice(
    Option(
        "It rises, as the observation now has a large effect on the fit",
        "The observation does become influential, because of its huge residual. But look at which data enter the "
        "hat matrix.",
    ),
    Option(
        "It falls, as the observation is now far from the fit",
        "Distance from the fit is measured by the residual. Leverage measures how unusual the predictors are.",
    ),
    Option("It stays the same, as the ratings have not changed", is_right=True),
    Option(
        "It rises, as the mistake has made $s$ larger",
        "s does grow, and the standard errors with it. But s does not appear in the hat matrix.",
    ),
    hints=[
        "Leverages are the diagonal entries of H.",
        "Write out H. Does Y appear in it?",
    ],
    solution='recall_what_leverage_depends_on = "c"',
    remark="Leverage does not depend on the response, so we can compute it for a restaurant whose price we have not "
    "yet seen.",
    see="lecture 10, Leverage and influence",
)

recall_interval_and_test = multiple_choice(
    Option(
        "A two-sided test at 5% rejects a slope of 0.5",
        "0.5 is near an end, but it is inside the interval. So it is less than t* standard errors from the estimate, "
        "and the test does not reject it.",
    ),
    Option("A two-sided test at 5% rejects a slope of 2.5", is_right=True),
    Option(
        "A two-sided test at 5% fails to reject a slope of 0",
        "A value outside the interval is more than t* standard errors from the estimate, and 0 is outside.",
    ),
    Option(
        "The 99% interval lies between 0.4 and 2.0",
        "To contain the true slope more often, an interval must be wider. It is the 90% interval that lies inside.",
    ),
    hints=[
        "The test rejects a value that is more than t* standard errors from the estimate.",
        "The interval is the set of values that the test does not reject.",
    ],
    solution='recall_interval_and_test = "b"',
    remark="One pivot gives both a test and an interval. This lecture builds two more intervals from pivots.",
    see="lecture 6, Confidence intervals",
)


def _summaries_of_fits(rng: np.random.Generator) -> list[Case]:
    """Unlike a leverage, h0 can be above 1, as it is in the last."""
    cases: list[Case] = [
        (round(rng.uniform(2, 7), 1), round(rng.uniform(0.1, 0.6), 2), df, m) for df, m in ((6, 4), (11, 1), (20, 9))
    ]
    return [*cases, (round(rng.uniform(0.1, 0.3), 2), round(rng.uniform(1.2, 2), 2), 45, 30)]


def _margin(s: float, df: int, variance_factor: float) -> float:
    return float(scipy.stats.t.ppf(0.975, df) * s * np.sqrt(variance_factor))


margin_for_average = Exercise(
    cases=_summaries_of_fits,
    reference=lambda s, h0, df, m: _margin(s, df, 1 / m + h0),
    mistakes=[
        Mistake(
            lambda s, h0, df, m: _margin(s, df, (1 + h0) / m),
            "You divided the estimation error by m as well. All m predictions come from one fit, so they share "
            "the same estimation error, and averaging them does not shrink it.",
        ),
        Mistake(
            lambda s, h0, df, m: _margin(s, df, 1 / m),
            "You left out the estimation error. The interval is centred on the fitted mean, which is not the true one.",
        ),
        Mistake(
            lambda s, h0, df, m: _margin(s, df, 1 + h0),
            "This is the margin for one new response. In an average, the m new errors partly cancel.",
        ),
        Mistake(
            lambda s, h0, df, m: _margin(s, df, h0),
            "This is the margin for the true mean. An average of m new responses also has an error of its own.",
        ),
        Mistake(
            lambda s, h0, df, m: _margin(s, df, 1 / m) + _margin(s, df, h0),
            "You added the two standard deviations. For independent errors it is the variances that add.",
        ),
        Mistake(
            lambda s, h0, df, m: scipy.stats.t.ppf(0.95, df) * s * np.sqrt(1 / m + h0),
            "Your t* leaves 5% in each tail, which makes a 90% interval.",
            see="lecture 6, Confidence intervals",
        ),
    ],
    hints=[
        "Split the prediction error into two parts, as in the derivation. Which part changes when one new error "
        "becomes an average of m?",
        "An average of m independent errors has variance σ²/m. The variance of the fitted mean is still σ²h₀.",
    ],
    solution="""
        def margin_for_average(s, h0, df, m):
            return stats.t.ppf(0.975, df) * s * np.sqrt(1 / m + h0)
    """,
    remark="With m = 1 this is the prediction interval, and as m grows it shrinks to the confidence interval. "
    "The mean response is the limit of the average of more and more new responses.",
    see="lecture 11, A prediction interval for one new response",
)

margins_with_more_data = multiple_choice(
    Option(
        "0.29 and 1.2",
        "Only the estimation error shrinks with more observations. The new restaurant's own error has standard "
        "deviation σ however large the sample is.",
    ),
    Option("0.29 and 11", is_right=True),
    Option(
        "0.03 and 11",
        "With a hundred times as many observations, h₀ is divided by about 100. But the margin of error depends on "
        "the square root of h₀.",
    ),
    Option(
        "2.9 and 11",
        "It is true that s stays near σ. But the margin for the mean is also proportional to √h₀, and h₀ falls as "
        "observations are added.",
    ),
    hints=[
        "If every row of X appeared 100 times, what would happen to XᵀX, and so to h₀?",
        "s estimates the same σ as before. Put the new h₀ into √h₀ and into √(1 + h₀).",
    ],
    solution="""
        # h0 is divided by 100. So sqrt(h0) is divided by 10, and sqrt(1 + h0) goes from 1.03 to 1.00.
        margins_with_more_data = "b"
    """,
    remark="To predict one price much better, you need a smaller σ. That needs better predictors, and not more "
    "observations.",
    see="lecture 11, Confidence bands and prediction bands",
)


def _designs_with_new_rows(rng: np.random.Generator) -> list[Case]:
    """One new row is near the centre. In the others, some predictors are low and the rest are high."""
    cases = []
    for (X,) in small_designs(rng):
        if len(X) in (9, 40):  # the largest leverage comes first in one, and last in the other
            X = X[np.argsort(_h(X, X) * (-1 if len(X) == 9 else 1))]
        low, high = X.min(axis=0), X.max(axis=0)
        position = np.resize([1, 0], X.shape[1]) + rng.uniform(-0.2, 0.2, X.shape[1])
        if len(X) == 40:  # this one is far outside the data
            position = 3 * position - 1
        x0 = X.mean(axis=0) + 0.1 * (X[0] - X[1]) if len(X) == 12 else low + position * (high - low)
        cases.append((X, x0.round(1)))
    return cases


def _h(X: Array, rows: Array) -> Array:
    return np.sum(rows * np.linalg.solve(X.T @ X, rows.T).T, axis=-1)


extrapolation_ratio = Exercise(
    cases=with_integers(_designs_with_new_rows),
    reference=lambda X, x0: float(_h(X, x0) / _h(X, X).max()),
    mistakes=[
        Mistake(
            lambda X, x0: _h(X, x0) / _h(X, X).mean(),
            "You compared h₀ with the average leverage. Many observations exceed that. "
            "The edge of the data is marked by the largest leverage.",
        ),
        Mistake(
            lambda X, x0: (1 + _h(X, x0)) / _h(X, X).max(),
            "You used 1 + h₀. The 1 comes from the new response's own error, and has nothing to do with where x₀ lies.",
        ),
        Mistake(
            lambda X, x0: _h(np.vstack([X, x0]), x0) / _h(X, X).max(),
            "You added the new row to X before finding h₀. The new point was not used in the fit, so XᵀX comes from "
            "the old observations alone.",
        ),
        Mistake(
            lambda X, x0: _h(X[:, 1:], x0[1:]) / _h(X[:, 1:], X[:, 1:]).max(),
            "You dropped the column of ones. Without it, the distance is measured from the origin and not from "
            "the centre of the data.",
            see="lecture 11, Where the fit is most precise",
        ),
    ],
    hints=[
        "Use the same matrix, (XᵀX)⁻¹, for the new point and for every old observation.",
        "The leverage of observation i is the formula for h₀, with row i of X in place of x₀.",
    ],
    solution="""
        def extrapolation_ratio(X, x0):
            inverse = np.linalg.inv(X.T @ X)
            return x0 @ inverse @ x0 / max(row @ inverse @ row for row in X)
    """,
    remark="The restaurant's ratio is 0.54, which does not indicate extrapolation. But only two of the 168 have a "
    "leverage above its h₀. One or two unusual observations can make the largest leverage very high, so look at the "
    "other leverages too.",
    see="lecture 11, Hidden extrapolation",
)


derive_prediction_variance = derivation(
    "Var(Y_0 - Y_hat_0)",
    "sigma^2 (1 + h_0)",
    **NEW_ROW,
    known=PREDICTION,
    see="lecture 11, A prediction interval for one new response",
    hints=[
        "Substitute the model for Y₀, and drop the constant. The new error is uncorrelated with Ŷ₀, by A4.",
        "The variances of uncorrelated terms add, even in a difference. One is σ², and the last section found the"
        " other.",
    ],
    remark=("More data shrink h₀, but not the 1. The new response keeps its own error, however well we know β."),
    solution='''
        derive_prediction_variance = r"""
        Var(Y_0 - Y_hat_0)
        = Var(mu_0 + eps_0 - Y_hat_0)    # A1
        = Var(eps_0) + Var(Y_hat_0)    # A4
        = sigma^2 + sigma^2 h_0    # A3 A4
        = sigma^2 (1 + h_0)
        """
    ''',
)

derive_prediction_t = derivation(
    goal="(Y_0 - Y_hat_0) / (s sqrt(1 + h_0)) ~ t(n - p - 1)",
    **NEW_ROW_WITH_S,
    known=[
        *dict.fromkeys([*PREDICTION, *DISTRIBUTIONS]),
        "Var(Y_0 - Y_hat_0) = sigma^2 (1 + h_0)",
        *("Cov(eps_0, e) = 0", "Cov(Y_0, e) = 0", "Cov(Y_hat_0, e) = 0"),
        "eps_0 and eps are independent",
    ],
    see="lecture 11, A prediction interval for one new response",
    hints=[
        "As in lecture 5, you need a standard normal Z, a χ² variable V, and their independence.",
        "The prediction error is linear in the old errors and the new one, which are normal by A5. You have its "
        "variance, so standardise it.",
        "Z is a function of β̂ and ε₀, and SSE is independent of both. Then form Z / √(V / (n − p − 1)).",
    ],
    remark="This needs the new error itself to be normal. No amount of data can make up for that.",
    solution='''
        derive_prediction_t = r"""
        Y_0 - Y_hat_0 ~ N(0, sigma^2 (1 + h_0))    # A5
        let Z = (Y_0 - Y_hat_0) / (sigma sqrt(1 + h_0))
        let V = SSE / sigma^2
        Z ~ N(0, 1)
        V ~ chi2(n - p - 1)
        Z and V are independent
        (Y_0 - Y_hat_0) / (s sqrt(1 + h_0))
        = Z / sqrt(V / (n - p - 1))
        ~ t(n - p - 1)
        """
    ''',
)
