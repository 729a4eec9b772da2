"""Lecture 2: the gradient of SSE, full column rank, and one-at-a-time slopes."""

from collections.abc import Callable

import pandas as pd

from autograder.checking.exercise import SHARED_SCALE, Exercise, Mistake, Tolerance, choice
from autograder.exercises.cases import regressions_with_coefficients
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array


def _gradient(X: Array, y: Array, b: Array) -> Array:
    return -2 * X.T @ (y - X @ b)


sse_gradient = Exercise(
    cases=regressions_with_coefficients,
    reference=_gradient,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, y, b: -_gradient(X, y, b),
            "Every sign is reversed, so your vector points downhill. The gradient points uphill. "
            "Check the sign of the middle term of SSE.",
        ),
        Mistake(
            lambda X, y, b: _gradient(X, y, b) / 2,
            "This is half the gradient. The factor of 2 cancels once the gradient is set to zero, but not before.",
        ),
        Mistake(
            lambda X, y, b: -_gradient(X, y, b) / 2,
            "This is Xᵀ times the candidate's residuals. It is zero in the same place as the gradient, "
            "but elsewhere it lacks a constant factor and a sign.",
        ),
        Mistake(
            lambda X, y, b: -2 * X.T @ y + X.T @ X @ b,
            "The quadratic term has lost its 2. Each coefficient appears on both sides of bᵀAb, and both count.",
        ),
        Mistake(
            lambda X, y, b: -X.T @ y + 2 * X.T @ X @ b,
            "The linear term has lost its 2. Expanding SSE gives two cross terms, and they are equal.",
            see="lecture 2, Expanding the sum of squares",
        ),
    ],
    hints=[
        "Take the three terms of the expanded SSE one at a time. The first does not involve b.",
        "Use rule 1 with a = XᵀY, keeping the −2 in front, and rule 2 with the symmetric matrix A = XᵀX.",
        "In NumPy, XᵀY is `X.T @ y`. Your answer should have one entry for each column of X.",
    ],
    solution="""
        def sse_gradient(X, y, b):
            return -2 * X.T @ y + 2 * X.T @ X @ b
    """,
    remark="Entry j is −2 times the dot product of column j with the candidate's residuals. "
    "SSE can be lowered for as long as any of those dot products is not zero.",
    see="lecture 2, Two derivative rules",
)

column_that_breaks_rank = choice(
    "c",
    {
        "a": "Age squared is determined by age, but it is not a linear combination of the columns: "
        "no straight line in age matches a parabola at three or more different ages.",
        "b": "A product of two columns is not a weighted sum of them. The weights in a linear combination "
        "must be the same in every row.",
        "d": "This column is strongly correlated with distance, but it jumps at 500 m and is flat elsewhere. "
        "Only an exact linear relation lowers the rank.",
    },
    hints=[
        "Which new column is a weighted sum of the old ones, with the same weights in every row?",
        "The column of ones is one of the old columns.",
    ],
    solution="""
        # 50 - age is 50 times the column of ones, minus the age column.
        column_that_breaks_rank = "c"
    """,
    remark="With v = (−50, 1, 0, 0, 1), Xv = 0. The other three columns are functions of the old ones too, "
    "but not linear functions, so a linear model can use them.",
    see="lecture 2, When the inverse exists",
)

_COMPANIONS = ["Food", "Decor", "East"]


def _simple_slope(response: str, predictor: str) -> float:
    return float(lm(f"{response} ~ {predictor}", load_nyc()).coef[predictor])


def _for_each_companion(quantity: Callable[[str], float]) -> pd.Series:
    return pd.Series({name: quantity(name) for name in _COMPANIONS})


def _multiple_slopes() -> pd.Series:
    return lm("Price ~ Food + Decor + Service + East", load_nyc()).coef[_COMPANIONS]


def _slopes_on_service() -> pd.Series:
    return _for_each_companion(lambda name: _simple_slope(name, "Service"))


borrowed_by_service = Exercise(
    reference=lambda: _multiple_slopes() * _slopes_on_service(),
    # Loose enough for numbers that were read off to two decimal places.
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(
            lambda: _multiple_slopes() * _for_each_companion(lambda name: _simple_slope("Service", name)),
            "You regressed Service on each of the others, which is the wrong way round. You need the change in "
            "each of them per point of Service, so Service is the predictor.",
        ),
        Mistake(
            lambda: _multiple_slopes() * load_nyc()[_COMPANIONS].corrwith(load_nyc()["Service"]),
            "You multiplied by correlations. A correlation has no units; you need the slope of each predictor "
            "on Service, to turn dollars per point of that predictor into dollars per point of Service.",
        ),
        Mistake(
            lambda: _for_each_companion(lambda name: _simple_slope("Price", name)) * _slopes_on_service(),
            "You used each predictor's one-at-a-time slope for Price. The identity uses its slope in the "
            "multiple regression on all four predictors.",
        ),
        Mistake(
            _slopes_on_service,
            "These say how far each predictor moves per point of Service. Now turn each into dollars, "
            "using that predictor's slope in the multiple regression.",
        ),
    ],
    hints=[
        "Each amount is a product of two slopes. One of them comes from the fit of Price on all four predictors.",
        "The other is the slope of a simple regression with Food (or Decor, or East) as the response "
        "and Service as the predictor.",
    ],
    solution="""
        full = lm("Price ~ Food + Decor + Service + East", nyc)
        borrowed_by_service = [
            full.coef[name] * lm(f"{name} ~ Service", nyc).coef["Service"] for name in ["Food", "Decor", "East"]
        ]
    """,
    remark="The three add up to 2.82 dollars a point, the whole of the one-at-a-time slope. Restaurants with better "
    "service charge more, but the fit puts that down to the food and decor that come with it.",
    see="lecture 2, Why the slopes cannot be found one at a time",
)
