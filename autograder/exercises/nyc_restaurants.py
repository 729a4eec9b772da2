"""Lecture 12: working from a printed table, and saying what the results mean."""

import numpy as np
import scipy

from autograder.checking.exercise import Case, Exercise, Mistake, Tolerance, choice
from autograder.exercises.cases import regression
from mlrlib import ols
from mlrlib.arrays import Array

# As published: the Wait column itself is not available.
_WAIT_ESTIMATE, _WAIT_STD_ERROR, _PUBLISHED_DF = 0.06796, 0.05311, 162


def _wait_interval(multiplier: float) -> Array:
    return _WAIT_ESTIMATE + multiplier * _WAIT_STD_ERROR * np.array([-1.0, 1.0])


published_wait_interval = Exercise(
    reference=lambda: _wait_interval(scipy.stats.t.ppf(0.995, _PUBLISHED_DF)),
    # Accepts three decimal places, and still tells z from t.
    tolerance=Tolerance(absolute=0.0005),
    mistakes=[
        Mistake(
            lambda: _wait_interval(scipy.stats.t.ppf(0.975, _PUBLISHED_DF)),
            "This is the 95% interval. The question asks for 99%, which is wider.",
        ),
        Mistake(
            lambda: _wait_interval(scipy.stats.t.ppf(0.99, _PUBLISHED_DF)),
            "You left 1% in each tail, which makes a 98% interval. The 1% is shared between the two tails.",
        ),
        Mistake(
            lambda: _wait_interval(scipy.stats.norm.ppf(0.995)),
            "You used a normal quantile. The standard error is itself estimated, so the multiplier comes from "
            "the t law on the residual degrees of freedom.",
        ),
        Mistake(
            lambda: _wait_interval(1),
            "This is one standard error on each side. It still needs the multiplier that makes the level 99%.",
        ),
    ],
    hints=[
        "You need three numbers from the table: the estimate, its standard error and the residual degrees of freedom.",
        "The multiplier leaves 0.5% in each tail of the t law. `stats.t.ppf` gives its quantiles.",
    ],
    solution="""
        margin = stats.t.ppf(0.995, 162) * 0.05311
        published_wait_interval = [0.06796 - margin, 0.06796 + margin]
    """,
    remark="The interval holds 0, and it also holds slopes three times the estimate. Whether 0.2 dollars per unit "
    "is a lot depends on the units and spread of Wait, which the table does not give.",
    see="lecture 12, Reading a published table",
)


def _pairs_of_printouts(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for n, p, dropped in ((12, 3, 2), (15, 4, 3), (9, 2, 1), (40, 5, 2)):
        X, y = regression(rng, n, p)
        reduced, full = ols(X[:, :-dropped], y), ols(X, y)
        cases.append((round(reduced.sigma, 4), reduced.df_resid, round(full.sigma, 4), full.df_resid))
    return cases


def _f_from_printouts(s_reduced: float, df_reduced: int, s_full: float, df_full: int) -> float:
    return (df_reduced * s_reduced**2 - df_full * s_full**2) / (df_reduced - df_full) / s_full**2


f_from_printouts = Exercise(
    cases=_pairs_of_printouts,
    reference=_f_from_printouts,
    mistakes=[
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r**0.5, df_r, s_f**0.5, df_f),
            "You used s where s² belongs. A printout gives the residual standard error, and sums of squares "
            "are built from its square.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r, df_r, s_f, df_f) * (df_r - df_f),
            "The rise in SSE must be divided by the number of predictors dropped. "
            "The two degrees of freedom tell you how many that is.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r, df_r, s_f, df_f) * s_f**2 / s_r**2,
            "You divided by the reduced model's s². The full model's belongs below the line, because it "
            "estimates σ² whether or not H₀ is true.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: (s_r**2 - s_f**2) / (df_r - df_f) / (s_f**2 / df_f),
            "You treated s² as if it were SSE. Each s² has already been divided by its own degrees of freedom, "
            "so undo that first.",
        ),
    ],
    hints=[
        "Turn each model's s and degrees of freedom back into its SSE.",
        "Each dropped predictor gives back one residual degree of freedom, so the difference counts them.",
    ],
    solution="""
        def f_from_printouts(s_reduced, df_reduced, s_full, df_full):
            rise_in_sse = df_reduced * s_reduced**2 - df_full * s_full**2
            return rise_in_sse / (df_reduced - df_full) / s_full**2
    """,
    remark="With both values of s cut to three digits, f_from_printouts(5.72, 164, 5.73, 162) is 0.71. "
    "The rounding moves s by less than 0.1%, and F by more than 10%.",
    see="lecture 12, Dropping two predictors at once",
)

sentence_for_the_client = choice(
    "d",
    {
        "a": "That is a claim about changing one restaurant. The slope compares different restaurants as the survey "
        "found them, and those with finer rooms may differ in rent, wine list and much else.",
        "b": "Failing to reject does not show that a slope is zero, and this test holds food and decor fixed. "
        "On its own, service has a correlation of 0.64 with price.",
        "c": "That is the confidence interval for the mean of all such restaurants. One restaurant has its own "
        "error too, and its interval runs from 43 to 73 dollars.",
    },
    hints=[
        "Ask of each sentence: is it about a comparison or a change, and about a mean or one restaurant?",
        "A slope, or a test of one, holds the model's other predictors fixed. Which sentence says so?",
    ],
    solution="""
        # It compares means, names what is held fixed, and gives the uncertainty.
        sentence_for_the_client = "d"
    """,
    remark="It compares restaurants without promising what a move would do, says what is held fixed, "
    "and admits how roughly the gap is known.",
    see="lecture 12, Three new restaurants",
)
