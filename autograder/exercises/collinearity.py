"""Lecture 9: partial correlation, the parts of a standard error, and the sign of an omitted-variable bias."""

import numpy as np

from autograder.checking.exercise import Case, Exercise, Mistake, Tolerance, choice
from autograder.exercises.cases import small_regressions
from mlrlib import ols
from mlrlib.arrays import Array


def _last_column_apart(rng: np.random.Generator) -> list[Case]:
    return [(X[:, :-1], X[:, -1], y) for X, y in small_regressions(rng)]


def _left_over(Z: Array, column: Array) -> Array:
    return ols(Z, column).residuals.to_numpy()


def _correlation(x: Array, y: Array) -> float:
    return float(np.corrcoef(x, y)[0, 1])


partial_correlation = Exercise(
    cases=_last_column_apart,
    reference=lambda Z, x, y: _correlation(_left_over(Z, x), _left_over(Z, y)),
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

direction_of_omitted_bias = choice(
    "b",
    {
        "a": "The bias is a product of two numbers. Noise falls with distance, and price falls with noise, "
        "so both are negative. What is the sign of their product?",
        "c": "That would be so if noise were unrelated to distance, given the other predictors. "
        "Here the two move together, so distance takes on part of the coefficient of noise.",
        "d": "More sales shrink the variance, but the bias is a slope times a coefficient, "
        "and neither of those shrinks as the sample grows.",
    },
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
