"""Exercises of lecture 1: reading coefficients, coding a factor, and telling the assumptions apart."""

import numpy as np
import pandas as pd

from autograder.checking.exercise import Case, Exercise, Mistake, choice
from autograder.exercises.cases import with_ones
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array

# In the order of the design matrix: ones, Food, Decor, Service.
_FIRST_ROW = np.array([1, 23, 16, 21])
_SECOND_ROW = np.array([1, 19, 21, 18])
_ROW_GAP = _FIRST_ROW - _SECOND_ROW


def _coefficients() -> Array:
    return lm("Price ~ Food + Decor + Service", load_nyc()).coef.to_numpy()


def _simple_slopes() -> Array:
    nyc = load_nyc()
    return np.array([lm(f"Price ~ {rating}", nyc).coef[rating] for rating in ("Food", "Decor", "Service")])


fitted_price_gap = Exercise(
    reference=lambda: _ROW_GAP @ _coefficients(),
    mistakes=[
        Mistake(
            lambda: -_ROW_GAP @ _coefficients(),
            "The size is right, but the sign is reversed. Subtract the second restaurant's price from the first's.",
        ),
        Mistake(
            lambda: _ROW_GAP @ _coefficients() + _coefficients()[0],
            "You kept the intercept. Both restaurants have it, so it cancels from their difference.",
        ),
        Mistake(
            lambda: _ROW_GAP[1:] @ _simple_slopes(),
            "You used the slopes of three simple regressions. Each already carries part of the other two ratings, "
            "so adding them counts the same dollars more than once.",
            see="lecture 1, One predictor at a time",
        ),
        Mistake(
            lambda: _ROW_GAP[1:] @ _coefficients()[:-1],
            "Your ratings and coefficients are out of step by one place. The first coefficient is the intercept, "
            "and it goes with the 1 at the start of a row.",
        ),
        Mistake(
            lambda: _FIRST_ROW @ _coefficients(),
            "This is the fitted price of the first restaurant alone. The question asks for a difference.",
        ),
    ],
    hints=[
        "Write down the row that each restaurant would have in the design matrix. What comes before the ratings?",
        "A fitted price is a row times `beta_hat`. Find both, or subtract the rows first and multiply once.",
    ],
    see="lecture 1, The design matrix",
    remark="The first restaurant wins on two ratings of three, yet its fitted price is 2.61 dollars lower. "
    "Five points of decor outweigh four of food and three of service.",
    solution="""
        beta_hat = lm("Price ~ Food + Decor + Service", nyc).coef.to_numpy()
        first = np.array([1, 23, 16, 21])
        second = np.array([1, 19, 21, 18])
        fitted_price_gap = (first - second) @ beta_hat
    """,
)

#: No list is in alphabetical order, so that sorting the levels is seen as a mistake.
_FACTORS = (
    ["near", "middle", "far"],
    ["west", "east"],
    ["spring", "summer", "autumn", "winter"],
    ["Mon", "Tue", "Wed", "Thu", "Fri"],
)


def _factors(rng: np.random.Generator) -> list[Case]:
    """(labels, levels), with every level present and the baseline never in the first row."""
    return [
        (pd.Series([levels[-1], *rng.permutation([*levels, *rng.choice(levels, 2 * extra + 1)])]), list(levels))
        for extra, levels in enumerate(_FACTORS)
    ]


def _indicators(labels: pd.Series, levels: list[str]) -> Array:
    return np.column_stack([labels == level for level in levels]).astype(float)


indicator_columns = Exercise(
    cases=_factors,
    reference=lambda labels, levels: _indicators(labels, levels[1:]),
    mistakes=[
        Mistake(
            _indicators,
            "You made a column for every level. They add up to the column of ones, which is the dummy trap. "
            "The baseline gets no column.",
            see="lecture 1, The dummy trap",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels[:-1]),
            "You left out the last level. That is a sound coding, but the baseline here is the first level.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, sorted(levels)[1:]),
            "Your levels are in alphabetical order, which changes the baseline. Keep the order given in `levels`.",
        ),
        Mistake(
            lambda labels, levels: with_ones(_indicators(labels, levels[1:])),
            "You included the column of ones. It belongs to the whole model, so return only the factor's columns.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels) @ np.arange(len(levels)),
            "You numbered the levels 0, 1, 2, … in one column. That forces equal steps between their means. "
            "Each level but the baseline needs a column of its own.",
        ),
        Mistake(
            lambda labels, levels: _indicators(labels, levels[1:]).T,
            "Your matrix is transposed. It needs a row for each observation and a column for each indicator.",
        ),
    ],
    hints=[
        'Comparing a Series with one value, as in `labels == "far"`, gives True or False for every row.',
        "Make that comparison for each level in `levels[1:]`, and set the results side by side with `np.column_stack`.",
    ],
    see="lecture 1, Indicator variables",
    remark="A row of zeros marks the baseline. It needs no column, because the intercept already describes it.",
    solution="""
        def indicator_columns(labels, levels):
            return np.column_stack([labels == level for level in levels[1:]]).astype(float)
    """,
)

assumption_broken_by_averaging = choice(
    "A3",
    {
        "A1": "An average of errors with mean 0 still has mean 0, so the mean of each row is as linear as before.",
        "A2": "A2 concerns only X, and the buildings' design matrix has independent columns and plenty of rows.",
        "A4": "No sale belongs to two buildings, so averages of independent errors are still independent.",
        "A5": "An average of independent normal errors is itself normal, however few of them there are.",
    },
    hints=[
        "The error of a building's row is the average of the errors of its sales.",
        "What are the mean and the variance of the average of m independent errors? Does either depend on m?",
    ],
    see="lecture 1, The assumptions",
    remark="The average of m errors has variance σ²/m. A building with 2 sales has 25 times the error variance of "
    "one with 50, so the rows do not share one variance.",
    solution='assumption_broken_by_averaging = "A3"',
)
