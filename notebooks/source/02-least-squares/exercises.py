"""Lecture 2: the gradient of SSE, full column rank, and simple and multiple regression slopes."""

from collections.abc import Callable

import pandas as pd

from autograder import SHARED_SCALE, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import regressions_with_coefficients, with_integers
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array

recall_what_we_can_compute = multiple_choice(
    Option(
        r"The errors of the model, $Y - X\beta$",
        "The errors are measured from the true mean, Xβ. No table of data tells us β.",
    ),
    Option(
        r"The mean of the response, $X\beta$",
        "Each response is its mean plus an error. We see the sum, and never the two parts.",
    ),
    Option(
        r"The distance of $b$ from the true coefficients, $\lVert b - \beta \rVert$",
        "You know b, but to measure its distance from β you would need to know β already.",
    ),
    Option("The residuals from the suggested coefficients, $Y - Xb$", is_right=True),
    hints=[
        "Sort X, Y, b and β into known and unknown.",
        "A formula can be worked out only if every symbol in it is known.",
    ],
    solution='recall_what_we_can_compute = "d"',
    remark="We cannot compare b with the true coefficients, but we can compare Xb with the data. Least squares "
    "starts there.",
    see="lecture 1, Errors and residuals",
)

recall_squared_length = multiple_choice(
    Option(
        r"$A^\top v^\top A v$",
        "The transpose of a product reverses its order. As written, a 3 × 5 matrix cannot multiply a 1 × 3 row.",
    ),
    Option(r"$v^\top A^\top A v$", is_right=True),
    Option(
        r"$v^\top A^2 v$",
        "A² means A times A, which exists only for a square matrix. A sum of squares needs a transpose.",
    ),
    Option(
        r"$A v v^\top A^\top$",
        "This is a column times a row, a 5 × 5 matrix. A single number comes from a row times a column.",
    ),
    hints=[
        "The sum of the squares of a vector u is uᵀu.",
        "Put u = Av. What is the transpose of a product?",
    ],
    solution='recall_squared_length = "b"',
    remark="(Av)ᵀ(Av) = vᵀAᵀAv. Being a sum of squares, it is never negative, and we shall use that to prove a "
    "minimum.",
    see="lecture 0, A matrix times a matrix",
)


def _gradient(X: Array, y: Array, b: Array) -> Array:
    return -2 * X.T @ (y - X @ b)


sse_gradient = Exercise(
    cases=with_integers(regressions_with_coefficients),
    reference=_gradient,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, y, b: -_gradient(X, y, b),
            "Every sign is reversed, so your vector points where SSE decreases. The gradient points where it "
            "increases. Check the sign of the middle term of SSE.",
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
            "The quadratic term needs a factor of 2. Each coefficient appears on both sides of bᵀAb, and both count.",
        ),
        Mistake(
            lambda X, y, b: -X.T @ y + 2 * X.T @ X @ b,
            "The linear term needs a factor of 2. Expanding SSE gives two cross terms, and they are equal.",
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

column_that_breaks_rank = multiple_choice(
    Option(
        "`age ** 2`",
        "Age squared is determined by age, but it is not a linear combination of the columns: no straight line in "
        "age matches a parabola at three or more different ages.",
    ),
    Option(
        "`age * num_stores`",
        "A product of two columns is not a weighted sum of them. The weights in a linear combination must be the "
        "same in every row.",
    ),
    Option("`50 - age`, the years left until the house turns fifty", is_right=True),
    Option(
        "An indicator that is 1 when `distance_to_transit` is under 500 metres",
        "This column is strongly correlated with distance, but it jumps at 500 m and is flat elsewhere. Only an "
        "exact linear relation lowers the rank.",
    ),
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

_OTHER_PREDICTORS = ["Food", "Decor", "East"]


def _simple_slope(response: str, predictor: str) -> float:
    return float(lm(f"{response} ~ {predictor}", load_nyc()).coef[predictor])


def _for_each_other_predictor(quantity: Callable[[str], float]) -> pd.Series:
    return pd.Series({name: quantity(name) for name in _OTHER_PREDICTORS})


def _multiple_slopes() -> pd.Series:
    return lm("Price ~ Food + Decor + Service + East", load_nyc()).coef[_OTHER_PREDICTORS]


def _slopes_on_service() -> pd.Series:
    return _for_each_other_predictor(lambda name: _simple_slope(name, "Service"))


borrowed_by_service = Exercise(
    reference=lambda: _multiple_slopes() * _slopes_on_service(),
    # Loose enough for numbers that were read off to two decimal places.
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(
            lambda: _multiple_slopes() * _for_each_other_predictor(lambda name: _simple_slope("Service", name)),
            "You regressed Service on each of the others, which is the wrong way round. You need the change in "
            "each of them per point of Service, so Service is the predictor.",
        ),
        Mistake(
            lambda: _multiple_slopes() * load_nyc()[_OTHER_PREDICTORS].corrwith(load_nyc()["Service"]),
            "You multiplied by correlations. A correlation has no units; you need the slope of each predictor "
            "on Service, to turn dollars per point of that predictor into dollars per point of Service.",
        ),
        Mistake(
            lambda: _for_each_other_predictor(lambda name: _simple_slope("Price", name)) * _slopes_on_service(),
            "You used each predictor's simple regression slope for Price. The identity uses its slope in the "
            "multiple regression on all four predictors.",
        ),
        Mistake(
            _slopes_on_service,
            "These say how much each predictor changes per point of Service. Now turn each into dollars, "
            "using that predictor's slope in the multiple regression.",
        ),
        Mistake(
            _multiple_slopes,
            "These are the slopes of the multiple regression. Each must be multiplied by how much its predictor "
            "changes with `Service`.",
        ),
        Mistake(
            lambda: _multiple_slopes() * _slopes_on_service() * load_nyc()["Service"].var(),
            "You multiplied by covariances. A covariance becomes a slope when it is divided by the variance of "
            "`Service`.",
        ),
    ],
    hints=[
        "Each contribution is a product of two slopes. One of them comes from the fit of Price on all four predictors.",
        "The other is the slope of a simple regression with Food (or Decor, or East) as the response "
        "and Service as the predictor.",
    ],
    solution="""
        full = lm("Price ~ Food + Decor + Service + East", nyc)
        borrowed_by_service = [
            full.coef[name] * lm(f"{name} ~ Service", nyc).coef["Service"] for name in ["Food", "Decor", "East"]
        ]
    """,
    remark="The three add up to 2.82 dollars a point, the whole of the simple slope. Restaurants with better "
    "service charge more, but the fit attributes that to their better food and decor.",
    see="lecture 2, Why the slopes cannot be found one at a time",
)


derive_sse_expansion = derivation(
    "(Y - X b)'(Y - X b)",
    "Y'Y - 2 b'X'Y + b'X'X b",
    flawed="""
        (Y - X b)'(Y - X b)
        = (Y' - X'b')(Y - X b)
        = Y'Y - Y'X b - X'b'Y + X'b'X b
        = Y'Y - 2 b'X'Y + b'X'X b
    """,
    see="lecture 2, Expanding the sum of squares",
    hints=[
        "Write the shape under each factor. X is n × (p + 1), and b is (p + 1) × 1.",
        "The transpose of Xb is bᵀXᵀ. Fix that, and carry the change into the next line.",
    ],
    remark=(
        "The two middle terms are one number and its transpose, so they are equal. What is left is a quadratic in b."
    ),
    solution='''
        derive_sse_expansion = r"""
        (Y - X b)'(Y - X b)
        = (Y' - b'X')(Y - X b)
        = Y'Y - Y'X b - b'X'Y + b'X'X b
        = Y'Y - 2 b'X'Y + b'X'X b
        """
    ''',
)

derive_gradient = derivation(
    "grad SSE(b)",
    "-2 X'Y + 2 X'X b",
    fewest_steps=3,
    outline="""
        grad SSE(b)
        = grad(Y'Y - 2 b'X'Y + b'X'X b)
        = ...
        = -2 X'Y + 2 X'X b
    """,
    see="lecture 2, The normal equations",
    hints=[
        "Take the gradient of each of the three terms. The first has no b in it.",
        "Rule 1 has a = XᵀY, and rule 2 has A = XᵀX, which is symmetric. Use one of them in the missing line.",
    ],
    remark=("The gradient is −2Xᵀ(Y − Xb): minus twice the dot product of each column with the candidate's residuals."),
    solution='''
        derive_gradient = r"""
        grad SSE(b)
        = grad(Y'Y - 2 b'X'Y + b'X'X b)
        = -2 X'Y + grad(b'X'X b)
        = -2 X'Y + 2 X'X b
        """
    ''',
)

derive_estimates = derivation(
    "-2 X'Y + 2 X'X beta_hat = 0",
    "beta_hat = (X'X)^-1 X'Y",
    random={"beta_hat": "p + 1 x 1"},
    outline="""
        -2 X'Y + 2 X'X beta_hat = 0
        ...
        ...
        beta_hat = (X'X)^-1 X'Y
    """,
    see="lecture 2, The normal equations",
    hints=[
        "First get the term with β̂ alone on the left, and divide by 2.",
        "You cannot divide by a matrix. Multiply both sides by (XᵀX)⁻¹, on the left, and then cancel.",
    ],
    remark=("You have derived the formula that the whole course rests on. It needed only that XᵀX has an inverse."),
    solution='''
        derive_estimates = r"""
        -2 X'Y + 2 X'X beta_hat = 0
        X'X beta_hat = X'Y
        (X'X)^-1 X'X beta_hat = (X'X)^-1 X'Y
        beta_hat = (X'X)^-1 X'Y
        """
    ''',
)

derive_minimum = derivation(
    "SSE(beta_hat + d)",
    "e'e + ||X d||^2",
    fixed={"d": "p + 1 x 1"},
    known=["X'e = 0"],
    allowed=1,
    outline="""
        SSE(beta_hat + d)
        = (Y - X beta_hat - X d)'(Y - X beta_hat - X d)
        = ...
        = ...
        = e'e + ||X d||^2
    """,
    see="lecture 2, Why the solution is the minimum",
    hints=[
        "Multiply out (e − Xd)ᵀ(e − Xd). There are four terms.",
        "Two of the four have Xᵀe or its transpose in them, and the normal equations say that it is 0.",
    ],
    remark=("The extra term is a squared length, so no candidate has a smaller SSE than β̂."),
    solution='''
        derive_minimum = r"""
        SSE(beta_hat + d)
        = (Y - X beta_hat - X d)'(Y - X beta_hat - X d)
        = (e - X d)'(e - X d)
        = e'e - 2 d'X'e + (X d)'(X d)
        = e'e + ||X d||^2
        """
    ''',
)
