"""Lecture 9: partial correlation, the parts of a standard error, and the sign of an omitted-variable bias."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import small_regressions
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
        "0.75 is the share of the sum of squares that the fit accounts for. The residuals hold the rest.",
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
    remark="Only half of this predictor's spread is its own. We shall see that this doubles the standard deviation of "
    "its estimated slope.",
    see="lecture 8, The proportion of variation explained",
)

recall_precise_slope = multiple_choice(
    Option(
        "All of them between 18 and 22 years old",
        "Similar houses give a short base on which to balance a line, so small errors tilt it a long way.",
    ),
    Option(
        "Their ages spread evenly from 0 to 40",
        "That is a good way to check for a curve. But if the line is right, houses near the mean age say little "
        "about its slope.",
    ),
    Option("Half of them new, and half 40 years old", is_right=True),
    Option(
        "Any of these, since $n$ is the same",
        "The variance of a slope depends on where the rows are, as well as on how many there are.",
    ),
    hints=[
        "The variance of the slope is σ² / Sxx.",
        "Which sample has the largest sum of squared distances from its mean age?",
    ],
    solution='recall_precise_slope = "c"',
    remark="A slope is learnt from the spread of its predictor. With several predictors, only the spread that the "
    "others cannot account for counts.",
    see="lecture 4, What makes a slope precise",
)


def _last_column_apart(rng: np.random.Generator) -> list[Case]:
    return [(X[:, :-1], X[:, -1], y) for X, y in small_regressions(rng)]


def _left_over(Z: Array, column: Array) -> Array:
    return ols(Z, column).residuals.to_numpy()


def _correlation(x: Array, y: Array) -> float:
    return float(np.corrcoef(x, y)[0, 1])


partial_correlation = Exercise(
    cases=_last_column_apart,
    reference=lambda Z, x, y: _correlation(_left_over(Z, x), _left_over(Z, y)),
    properties=[A_CORRELATION],
    mistakes=[
        Mistake(
            lambda Z, x, y: _correlation(x, y),
            "This is the ordinary correlation, which includes whatever x and y share through the columns of Z.",
        ),
        Mistake(
            lambda Z, x, y: _correlation(_left_over(Z, x), y),
            "You partialled Z out of x but not out of y. That is enough for the slope, but a correlation "
            "also divides by the spread of y.",
        ),
        Mistake(
            lambda Z, x, y: _correlation(x, _left_over(Z, y)),
            "You partialled Z out of y but not out of x. Both axes of an added-variable plot are residuals.",
        ),
        Mistake(
            lambda Z, x, y: ols(np.column_stack([Z, x]), y).coef.iloc[-1],
            "This is the slope of the added-variable plot. A correlation divides by the lengths of both vectors.",
        ),
    ],
    hints=[
        "Regress x on Z, and y on Z, and keep the two vectors of residuals.",
        "Residuals have mean zero here, so their correlation is their dot product over the product of their lengths.",
    ],
    solution="""
        def partial_correlation(Z, x, y):
            x_left = x - Z @ np.linalg.solve(Z.T @ Z, Z.T @ x)
            y_left = y - Z @ np.linalg.solve(Z.T @ Z, Z.T @ y)
            return x_left @ y_left / np.sqrt((x_left @ x_left) * (y_left @ y_left))
    """,
    remark="Its square is the share of SSE that x removes when it joins Z, by lecture 8's formula for one more column. "
    "It has the sign of the slope, which the ordinary correlation need not have.",
    see="lecture 9, Added-variable plots",
)


def _inflation(spread_squared: float = 2**2, divisor: int = 101 - 1) -> float:
    return 0.75**2 / (6**2 / (divisor * spread_squared))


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
            lambda: _inflation(spread_squared=2),
            "You used the predictor's standard deviation where the formula has its variance.",
        ),
        Mistake(
            lambda: 1 - 1 / _inflation(),
            "This is the R² of the predictor on the others. Now turn it into an inflation factor.",
        ),
    ],
    hints=[
        "What would the standard error be if this predictor were uncorrelated with the others?",
        "That is s over the root of (n − 1) times the predictor's variance. Compare it with 0.75, as variances.",
    ],
    solution="""
        se_if_uncorrelated = 6 / (np.sqrt(101 - 1) * 2)
        vif_from_a_printout = (0.75 / se_if_uncorrelated) ** 2
    """,
    remark="A VIF of 6.25 means that the other predictors account for 84% of this one's variation, "
    "and that its interval is 2.5 times as wide as it might have been.",
    see="lecture 9, Variance inflation",
)

direction_of_omitted_bias = multiple_choice(
    Option(
        "It pushes the slope down, so distance looks more costly than it is.",
        "The bias is a product of two numbers. Noise falls with distance, and price falls with noise, so both are "
        "negative. What is the sign of their product?",
    ),
    Option("It pushes the slope up, so distance looks less costly than it is.", is_right=True),
    Option(
        "It leaves the slope unbiased, and only makes $s$ larger.",
        "That would be so if noise were unrelated to distance, given the other predictors. Here the two move "
        "together, so distance takes on part of the coefficient of noise.",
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
    outline="""
        E[(Z'Z)^-1 Z'Y]
        ...
    """,
    see="lecture 9, Omitted variables",
    hints=[
        "The estimator is a fixed matrix times Y, and Y follows the long model. That model is A1 here.",
        "Multiply out. In the first term, ZᵀZ meets its inverse, and in the second nothing cancels.",
    ],
    remark=(
        "The bias is the omitted slopes times the regression of the omitted columns on the kept ones. It is 0 if "
        "either is."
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
