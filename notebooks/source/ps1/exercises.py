"""Problem set 1: the design matrix, least squares and its geometry."""

import numpy as np
import pandas as pd

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, multiple_choice
from autograder.exercises.cases import (
    SIZES,
    design_only_fit,
    fit_of,
    predictors,
    regressions_with_coefficients,
    row_labels,
    small_designs,
    small_regressions,
    with_integers,
    with_ones,
)
from autograder.exercises.properties import (
    IDEMPOTENT,
    KEEPS_COLUMNS_OF_X,
    MADE_OF_SQUARES,
    ORTHOGONAL_TO_X,
    PARTS_ADD_UP,
)
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array

_DESIGN = "lecture 1, The design matrix"
_NORMAL_EQUATIONS = "lecture 2, The normal equations"
_HAT = "lecture 3, The hat matrix"
_ORTHOGONAL = "lecture 3, Residuals are orthogonal to the columns"
_MODEL = "Price ~ Decor + Service + East"

_NO_INTERCEPT = (
    "Your fit has no intercept, so it is forced through the origin and the slopes change to compensate. "
    "The intercept is the coefficient of the column of ones, so that column must take part."
)
_ONES_TWICE = (
    "You added a column of ones, but X has one already. Two equal columns make XᵀX singular: "
    "the data cannot say how to split the intercept between them."
)
_BROADCAST = (
    "You subtracted a column of shape (n, 1) and a flat vector of shape (n,). NumPy then pairs every response with "
    "every fitted value, and makes an n × n table. Each response should be paired only with its own fitted value."
)
_ELEMENTWISE_INVERSE = (
    "You took the reciprocal of each entry of XᵀX. The inverse is the matrix that multiplies XᵀX to give I, "
    "and each of its entries depends on all the predictors."
)
_ELEMENTWISE_PRODUCT = (
    "You multiplied entry by entry where the formula has a matrix product. A matrix product also adds up, "
    "so each entry of the result depends on all the observations and all the predictors."
)


def _tables(rng: np.random.Generator) -> list[Case]:
    """(data, columns), where the columns are out of the table's order and leave one out. That one may have a gap."""
    cases: list[Case] = []
    for number, ((n, p), columns) in enumerate(zip(SIZES, ("cb", "dac", "beac", "a", "fbdea"), strict=True)):
        names = list("abcdef"[: p + 1])
        data = pd.DataFrame(predictors(rng, n, p + 1), row_labels(rng, n, number), names)
        if number == 3:
            data = data.round().astype(int)
        if number == 4:
            data.loc[1, "c"] = np.nan
        cases.append((data, list(columns)))
    return cases


def _ones_joined_by_index(data: pd.DataFrame, columns: list[str]) -> Array:
    return pd.concat([pd.Series(np.ones(len(data))), data[columns]], axis=1).to_numpy()


def _columns_copied_by_index(data: pd.DataFrame, columns: list[str]) -> Array:
    return with_ones(data[columns].reindex(range(len(data))).to_numpy())


def _design(data: pd.DataFrame, columns: list[str]) -> Array:
    return lm(f"response ~ {' + '.join(columns)}", data.assign(response=np.arange(len(data)))).X.to_numpy()


def _coef(X: Array, y: Array) -> Array:
    return fit_of(X, y).coef.to_numpy()


def _hat(X: Array) -> Array:
    return design_only_fit(X).hat_matrix()


def _residuals(X: Array, y: Array) -> Array:
    return fit_of(X, y).residuals.to_numpy()


def _one_at_a_time(X: Array, y: Array) -> Array:
    """Each slope from its own simple regression, and the intercept that passes through the means."""
    slopes = np.array([_coef(X[:, [0, j]], y)[1] for j in range(1, X.shape[1])])
    return np.r_[y.mean() - X[:, 1:].mean(axis=0) @ slopes, slopes]


def _sst_ssr_sse(X: Array, y: Array) -> tuple[float, float, float]:
    fit = fit_of(X, y)
    return fit.sst, fit.ssr, fit.sse


def _nyc_coef(formula: str) -> Array:
    return lm(formula, load_nyc()).coef.to_numpy()


def _price_difference(row_difference: list[int], residual_difference: int = 3 - (-2)) -> float:
    return float(_nyc_coef(_MODEL) @ row_difference + residual_difference)


design_matrix = Exercise(
    cases=_tables,
    reference=_design,
    mistakes=[
        Mistake(
            lambda data, columns: _design(data, columns)[:, 1:],
            "Your matrix has no column of ones, so the model has no intercept and is forced through the origin.",
        ),
        Mistake(
            lambda data, columns: np.roll(_design(data, columns), -1, axis=1),
            "Your column of ones is last. The fit would be the same, but β₀ would come last too, "
            "and every formula in the course expects it first.",
            credit=0.5,
        ),
        Mistake(
            lambda data, columns: with_ones(data.to_numpy()),
            "You used every column of the table. A table also holds the response and labels, which are not predictors.",
        ),
        Mistake(
            lambda data, columns: _design(data, sorted(columns)),
            "Your predictors are in the table's order, not the order asked for, so the slopes would be mislabelled.",
            credit=0.5,
        ),
        Mistake(
            lambda data, columns: _design(data, columns).T,
            "Your matrix is transposed. X has one row for each observation and one column for each coefficient.",
        ),
        *(
            Mistake(
                method,
                "Your function works only if the table's index is 0, 1, 2, …, which is not so after filtering or "
                "sorting. pandas matches rows by their index, and your column of ones has an index of its own, so "
                "rows are moved or filled with NaN. Put the columns together as NumPy arrays.",
                credit=0.5,
            )
            for method in (_ones_joined_by_index, _columns_copied_by_index)
        ),
    ],
    hints=[
        "Row i of X is 1, followed by observation i's predictors. What multiplies β₀ in every row?",
        "`data[columns]` picks the predictors in the order given. `np.column_stack` sets arrays side by side.",
    ],
    see=_DESIGN,
)

sse = Exercise(
    cases=with_integers(regressions_with_coefficients),
    reference=lambda X, y, b: fit_of(X, y).sse + float(np.sum((X @ (_coef(X, y) - b)) ** 2)),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda X, y, b: np.mean((y - X @ b) ** 2),
            "You averaged the squared residuals. The same b minimises both, but SSE is their sum, "
            "and later formulas divide it by something other than n.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, b: np.linalg.norm(y - X @ b),
            "That is the length of the vector of residuals. SSE is its squared length.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, b: np.sum(y - X @ b) ** 2,
            "You added the residuals and then squared, so positive and negative ones cancel. Square each one first.",
        ),
        Mistake(
            lambda X, y, b: np.abs(y - X @ b).sum(),
            "You added the absolute values of the residuals. That criterion gives a different fit. "
            "Least squares adds their squares.",
        ),
        Mistake(
            lambda X, y, b: fit_of(X, y).sse,
            "That is the smallest SSE possible, at β̂. The function should return the SSE of the b that it is given.",
        ),
        Mistake(lambda X, y, b: np.sum((y[:, None] - X @ b) ** 2), _BROADCAST),
    ],
    hints=[
        "The candidate's predictions are Xb, one for each observation. How far is each from its response?",
        "Form the vector of residuals, square its entries, and add them up.",
    ],
    see="lecture 2, The sum of squared errors",
)

ols_coefficients = Exercise(
    cases=with_integers(small_regressions),
    reference=_coef,
    mistakes=[
        Mistake(lambda X, y: _coef(X[:, 1:], y), _NO_INTERCEPT, see=_DESIGN),
        *(
            Mistake(method, _ONES_TWICE, see="lecture 2, When the inverse exists")
            for method in (
                lambda X, y: np.linalg.solve(with_ones(X).T @ with_ones(X), with_ones(X).T @ y),
                lambda X, y: np.linalg.pinv(with_ones(X)) @ y,
            )
        ),
        *(
            Mistake(
                method,
                "You fitted one simple regression for each column. That gives the multiple regression's slopes only "
                "if the predictors are uncorrelated. Otherwise each slope also reflects the other predictors.",
                see="lecture 1, Why simple and multiple slopes differ",
            )
            for method in (_one_at_a_time, lambda X, y: X.T @ y / np.sum(X**2, axis=0))
        ),
        Mistake(lambda X, y: (1 / (X.T @ X)) @ X.T @ y, _ELEMENTWISE_INVERSE),
        Mistake(lambda X, y: X.T * X, _ELEMENTWISE_PRODUCT),
        Mistake(lambda X, y: np.linalg.inv(X.T @ X) * (X.T @ y), _ELEMENTWISE_PRODUCT),
        Mistake(
            lambda X, y: X.T @ X @ X.T @ y,
            "You multiplied by XᵀX. In the normal equations it multiplies β̂, so it has to be undone.",
        ),
    ],
    hints=[
        "β̂ solves the normal equations, (XᵀX)β̂ = XᵀY: a square system with p + 1 unknowns.",
        "In NumPy the matrix product is `@`, and `np.linalg.solve(A, c)` solves Ab = c.",
    ],
    see=_NORMAL_EQUATIONS,
)

hat_matrix = Exercise(
    cases=small_designs,
    reference=_hat,
    properties=[IDEMPOTENT, KEEPS_COLUMNS_OF_X],
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X: np.eye(len(X)) - _hat(X),
            "That is I − H, which turns Y into the residuals. H turns Y into the fitted values.",
            credit=0.5,
        ),
        Mistake(
            lambda X: np.linalg.pinv(X),
            "Your matrix turns Y into β̂. One more step is needed to get from the coefficients to the fitted values.",
        ),
        Mistake(
            lambda X: X @ X.T,
            "XXᵀ is a projection only if the columns of X are orthonormal. "
            "Something must correct for their lengths and the angles between them.",
        ),
        Mistake(
            lambda X: np.eye(X.shape[1]),
            "Your factors are in an order in which they cancel to I. H maps n responses to n fitted values, "
            "so it is n × n.",
        ),
        Mistake(lambda X: X @ (1 / (X.T @ X)) @ X.T, _ELEMENTWISE_INVERSE),
        Mistake(lambda X: _hat(X[:, 1:]), _NO_INTERCEPT, see=_DESIGN),
    ],
    hints=[
        "Write Ŷ = Xβ̂, and put in the formula for β̂. H is everything that multiplies Y.",
        "Check the shapes as you go: n × (p + 1), then (p + 1) × (p + 1), then (p + 1) × n.",
    ],
    see=_HAT,
)

residuals = Exercise(
    cases=with_integers(small_regressions),
    reference=_residuals,
    properties=[ORTHOGONAL_TO_X],
    tolerance=SHARED_SCALE,
    builds_on=["ols_coefficients", "hat_matrix"],
    mistakes=[
        Mistake(
            lambda X, y: -_residuals(X, y),
            "Your residuals have the wrong sign. A residual is observed minus fitted, "
            "so it is positive for a point above the plane.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: y - _residuals(X, y),
            "Those are the fitted values, the part of Y in the column space. The residuals are Y minus these.",
        ),
        Mistake(lambda X, y: y - (y - _residuals(X, y))[:, None], _BROADCAST),
        Mistake(lambda X, y: y[:, None] - (y - _residuals(X, y)), _BROADCAST),
        Mistake(lambda X, y: _residuals(X[:, 1:], y), _NO_INTERCEPT, see=_DESIGN),
    ],
    hints=["Y splits into Ŷ and e.", "You have already written two functions that each lead to Ŷ."],
    see=_ORTHOGONAL,
)

sums_of_squares = Exercise(
    cases=with_integers(small_regressions),
    reference=_sst_ssr_sse,
    properties=[PARTS_ADD_UP],
    builds_on=["sse", "ols_coefficients", "hat_matrix", "residuals"],
    mistakes=[
        Mistake(
            lambda X, y: (y @ y, y @ y - fit_of(X, y).sse, fit_of(X, y).sse),
            "You measured from 0, not from the mean. The question is how much of the variation about Ȳ the "
            "predictors explain, and the intercept alone already accounts for Ȳ.",
        ),
        Mistake(
            lambda X, y: (fit_of(X, y).sst, fit_of(X, y).sse, fit_of(X, y).ssr),
            "SSR and SSE are swapped. Here R is for regression and E for error, though in some books R is residual.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: tuple(part / len(y) for part in _sst_ssr_sse(X, y)),
            "You averaged the squares. These three are sums: squared lengths of the sides of a right triangle.",
            credit=0.5,
        ),
    ],
    hints=[
        "They are the squared lengths of Y − Ȳ1, Ŷ − Ȳ1 and Y − Ŷ.",
        "Find Ŷ first. If the last two do not add up to the first, one of them is wrong.",
    ],
    see="lecture 3, Decomposing the sum of squares",
)

restaurant_coefficients = Exercise(
    reference=lambda: _nyc_coef(_MODEL),
    mistakes=[
        Mistake(lambda: _nyc_coef(f"{_MODEL} - 1"), _NO_INTERCEPT, see=_DESIGN),
        Mistake(
            lambda: np.roll(_nyc_coef(_MODEL), -1),
            "The numbers are right, but the intercept is last. It belongs first, with the column of ones.",
            credit=0.5,
        ),
        Mistake(
            lambda: _nyc_coef("Price ~ Food + Decor + East"),
            "That is the model with `Food`. This question has `Service` in its place, which changes every coefficient.",
        ),
    ],
    hints=["Build X from the three columns, and take y from `Price`.", "Your first and third functions do the rest."],
    see=_NORMAL_EQUATIONS,
)

renovation_gap = Exercise(
    reference=lambda: _price_difference([0, 4, -1, 1]),
    mistakes=[
        Mistake(
            lambda: _price_difference([1, 4, -1, 1]),
            "You included the intercept. Both restaurants have it, so it cancels from their difference.",
        ),
        Mistake(
            lambda: _price_difference([0, 4, -1, 0]),
            "You left out the location. The indicator differs by 1, so its coefficient is part of the difference.",
            see="lecture 1, Indicator variables",
        ),
        Mistake(
            lambda: _price_difference([0, 4, 1, 1]),
            "The first restaurant's service is rated lower, so that term should be subtracted.",
        ),
        Mistake(
            lambda: -_price_difference([0, 4, -1, 1]),
            "The absolute value is right, but the sign is reversed. "
            "The question asks for the first price minus the second.",
            credit=0.5,
        ),
        Mistake(
            lambda: _price_difference([0, 4, -1, 1], 0),
            "That is the difference between the fitted prices. Neither restaurant lies on the plane, "
            "and its residual says how far off it is.",
            credit=0.5,
        ),
        *(
            Mistake(
                lambda difference=difference: _price_difference([0, 4, -1, 1], difference),
                "You used a residual with the wrong sign. The first restaurant charges more than its fitted price "
                "and the second charges less, so both residuals increase the difference.",
                credit=0.5,
            )
            for difference in (1, -1, -5)
        ),
        Mistake(
            lambda: _price_difference([0, 4, -1, 1], 3),
            "You used only the first restaurant's residual. The second one's price has a residual too.",
        ),
    ],
    hints=[
        "A price is its fitted value, xᵀβ̂, plus its residual. Two fitted values differ by (x₁ − x₂)ᵀβ̂.",
        "Write down x₁ − x₂. It has four entries, and the first is the difference between two ones.",
    ],
    see=_DESIGN,
)

change_of_units = multiple_choice(
    Option(
        "Its slope is divided by 1,000, and the fitted values stay the same.",
        "The slope is the change in price for one unit of distance. A kilometre is a larger step than a metre, so "
        "the price changes more across it.",
    ),
    Option(
        "Its slope is multiplied by 1,000, and the fitted values change.",
        "The fitted values are the projection of Y on the column space, and rescaling a column leaves that space "
        "just as it was.",
    ),
    Option("Its slope is multiplied by 1,000, and the fitted values stay the same.", is_right=True),
    Option(
        "Its slope stays the same, and the other coefficients change to compensate.",
        "If that slope stayed the same, its column would contribute a thousandth of what it did, and the fit "
        "could no longer be the best one.",
    ),
    remark="Units change the coordinates of Ŷ in the column space, and not Ŷ itself.",
    hints=["Does rescaling a column change the set of vectors Xb?", "If Ŷ stays the same, how must the slope change?"],
    see=_HAT,
)

zero_sum_residuals = multiple_choice(
    Option(
        "The errors are assumed to have mean 0.",
        "The errors have mean 0 in the model, but n of them almost never add up to exactly 0. The residuals' sum "
        "is exact, and would be so even if the model were false.",
    ),
    Option("The design matrix has a column of ones.", is_right=True),
    Option(
        "The linear model suits these data.",
        "The residuals add up to 0 for any response at all, even one that follows a curve. So the sum is no "
        "evidence that the model fits.",
    ),
    Option(
        "With 168 restaurants, the residuals average out.",
        "The sum is exactly 0 with five observations, and also with five million. Nothing is averaging out.",
    ),
    remark="1ᵀe = 0 is the first of the normal equations, so it holds whether or not the model fits well.",
    hints=["Write the sum of the residuals as a dot product.", "Which vectors is e always orthogonal to?"],
    see=_ORTHOGONAL,
)
