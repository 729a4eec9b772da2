"""Lecture 9: partial correlation, the parts of a standard error, and the sign of an omitted-variable bias."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import small_regressions, with_integers
from autograder.exercises.properties import (
    A_CORRELATION,
    A_VARIANCE_INFLATION_FACTOR,
)
from mlrlib import ols
from mlrlib.arrays import Array

recall_spread_left_over = multiple_choice(
    Option(
        "A quarter as long",
        "A quarter is the ratio of the sums of squares, and they are squared lengths.",
    ),
    Option("Half as long", is_right=True),
    Option(
        "Three quarters as long",
        "0.75 is the proportion of the sum of squares that the fit accounts for. The residuals make up the rest.",
    ),
    Option(
        "Just as long",
        "That would be so only if the other predictors accounted for nothing, with R² = 0.",
    ),
    hints=[
        "1 − R² = SSE / SST.",
        "SSE and SST are the squared lengths of the two vectors.",
    ],
    solution='recall_spread_left_over = "b"',
    remark="The residuals have only half the standard deviation of the predictor. We shall see that this doubles the "
    "standard deviation of its estimated slope.",
    see="lecture 8, The proportion of variation explained",
)

recall_precise_slope = multiple_choice(
    Option(
        "All of them between 18 and 22 years old",
        "When the ages cover a narrow range, small errors in the prices can change the slope a great deal.",
    ),
    Option(
        "Their ages spread evenly from 0 to 40",
        "That is a good way to check for a curve. But if the line is right, houses near the mean age say little "
        "about its slope.",
    ),
    Option("Half of them new, and half 40 years old", is_right=True),
    Option(
        "Any of these, since $n$ is the same",
        "The variance of a slope depends on the values of the predictor, as well as on the number of observations.",
    ),
    hints=[
        "The variance of the slope is σ² / Sxx.",
        "Which sample has the largest sum of squared distances from its mean age?",
    ],
    solution='recall_precise_slope = "c"',
    remark="The more a predictor varies, the more precise its slope is. With several predictors, only the variation "
    "that the others cannot explain is useful.",
    see="lecture 4, What makes a slope precise",
)


def _last_column_apart(rng: np.random.Generator) -> list[Case]:
    """(Z, x, y), where the partial correlation is positive and negative in turn."""
    cases: list[Case] = []
    for number, (X, y) in enumerate(small_regressions(rng)):
        is_positive = np.linalg.lstsq(X, y)[0][-1] > 0
        cases.append((X[:, :-1], X[:, -1], y if is_positive == (number % 2 == 0) else -y))
    return cases


def _residuals(Z: Array, column: Array) -> Array:
    return ols(Z, column).residuals.to_numpy()


def _correlation(x: Array, y: Array) -> float:
    return float(np.corrcoef(x, y)[0, 1])


partial_correlation = Exercise(
    cases=with_integers(_last_column_apart),
    reference=lambda Z, x, y: _correlation(_residuals(Z, x), _residuals(Z, y)),
    properties=[A_CORRELATION],
    mistakes=[
        Mistake(
            lambda Z, x, y: _correlation(x, y),
            "This is the ordinary correlation, which includes whatever x and y share through the columns of Z.",
        ),
        Mistake(
            lambda Z, x, y: _correlation(_residuals(Z, x), y),
            "You partialled Z out of x but not out of y. That is enough for the slope, but a correlation "
            "also divides by the standard deviation of y.",
        ),
        Mistake(
            lambda Z, x, y: _correlation(x, _residuals(Z, y)),
            "You partialled Z out of y but not out of x. Both axes of an added-variable plot are residuals.",
        ),
        Mistake(
            lambda Z, x, y: ols(np.column_stack([Z, x]), y).coef.iloc[-1],
            "This is the slope of the added-variable plot. A correlation divides by the lengths of both vectors.",
        ),
    ],
    hints=[
        "Regress x on Z, and y on Z, and keep the two vectors of residuals.",
        "Residuals have mean zero here, so their correlation is their dot product divided by both of their lengths.",
    ],
    solution="""
        def partial_correlation(Z, x, y):
            x_tilde = x - Z @ np.linalg.solve(Z.T @ Z, Z.T @ x)
            y_tilde = y - Z @ np.linalg.solve(Z.T @ Z, Z.T @ y)
            return x_tilde @ y_tilde / np.sqrt((x_tilde @ x_tilde) * (y_tilde @ y_tilde))
    """,
    remark="Its square is the proportion of SSE that x removes when it is added to Z, by lecture 8's formula for one "
    "more column. It has the sign of the slope, which the ordinary correlation need not have.",
    see="lecture 9, Added-variable plots",
)


def _inflation(variance: float = 2**2, divisor: int = 101 - 1) -> float:
    return 0.75**2 / (6**2 / (divisor * variance))


vif_from_a_printout = Exercise(
    reference=lambda: _inflation(),
    properties=[A_VARIANCE_INFLATION_FACTOR],
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(
            lambda: np.sqrt(_inflation()),
            "This is the factor by which the standard error is inflated. The VIF is a ratio of variances.",
        ),
        Mistake(
            lambda: _inflation(divisor=101),
            "You multiplied the predictor's variance by n. Its sum of squares about the mean is n − 1 times "
            "its sample variance.",
        ),
        Mistake(
            lambda: _inflation(variance=2),
            "You used the predictor's standard deviation where the formula has its variance.",
        ),
        Mistake(
            lambda: 1 - 1 / _inflation(),
            "This is the R² of the predictor on the others. Now turn it into an inflation factor.",
        ),
    ],
    hints=[
        "What would the standard error be if this predictor were uncorrelated with the others?",
        "That is s / √((n − 1) × the predictor's variance). Compare its square with the square of 0.75.",
    ],
    solution="""
        se_if_uncorrelated = 6 / (np.sqrt(101 - 1) * 2)
        vif_from_a_printout = (0.75 / se_if_uncorrelated) ** 2
    """,
    remark="A VIF of 6.25 means that the other predictors account for 84% of this one's variation, "
    "and that its interval is 2.5 times as wide as it would be if it were uncorrelated with them.",
    see="lecture 9, Variance inflation",
)

direction_of_omitted_bias = multiple_choice(
    Option(
        "It biases the slope downwards, so distance seems to lower the price more than it does.",
        "The bias is a product of two numbers. Noise falls with distance, and price falls with noise, so both are "
        "negative. What is the sign of their product?",
    ),
    Option("It biases the slope upwards, so distance seems to lower the price less than it does.", is_right=True),
    Option(
        "It leaves the slope unbiased, and only makes $s$ larger.",
        "That would be so if noise were unrelated to distance, given the other predictors. Here the two are "
        "correlated, so the slope for distance includes part of the coefficient of noise.",
    ),
    Option(
        "It biases the slope in small samples, but hardly at all with 414 sales.",
        "More sales shrink the variance, but the bias is a slope times a coefficient, and neither of those "
        "shrinks as the sample grows.",
    ),
    hints=[
        "Find the sign of the slope of noise on distance, and the sign of the coefficient of noise.",
        "A distant house loses by being far from the station. What does it gain?",
    ],
    solution="""
        # (slope of noise on distance) × (coefficient of noise) = negative × negative, so the bias is positive.
        direction_of_omitted_bias = "b"
    """,
    remark="The fitted slope mixes the cost of distance with the benefit of quiet. An omitted variable can hide "
    "a relation as easily as it can exaggerate one.",
    see="lecture 9, Omitted variables",
)


derive_short_mean = derivation(
    "E[(Z'Z)^-1 Z'Y]",
    "beta_Z + (Z'Z)^-1 Z'W beta_W",
    fixed={"Z": "n x p + 1", "W": "n x q", "beta_Z": "p + 1 x 1", "beta_W": "q x 1"},
    model="Y = Z beta_Z + W beta_W + eps",
    see="lecture 9, Omitted variables",
    hints=[
        "The estimator is a fixed matrix times Y, and Y follows the long model. That model is A1 here.",
        "Multiply out. In the first term, ZᵀZ cancels with its inverse, and in the second nothing cancels.",
    ],
    remark=(
        "The bias is the product of two factors: the coefficients from regressing the omitted columns on the kept "
        "ones, and the omitted slopes. It is 0 if either factor is 0."
    ),
    solution='''
        derive_short_mean = r"""
        E[(Z'Z)^-1 Z'Y]
        = (Z'Z)^-1 Z' E[Y]
        = (Z'Z)^-1 Z'(Z beta_Z + W beta_W)    # A1
        = beta_Z + (Z'Z)^-1 Z'W beta_W
        """
    ''',
)
