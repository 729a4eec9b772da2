"""Lecture 12: working from a printed table, and saying what the results mean."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, Tolerance, multiple_choice
from autograder.exercises.cases import regression, with_small_f
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from mlrlib import ols
from mlrlib.arrays import Array

recall_which_interval = multiple_choice(
    Option(
        "The interval for the mean, which allows for error in the estimates",
        "That interval locates the average of all such restaurants. Most single prices fall outside it, without "
        "being unusual.",
    ),
    Option(
        r"The fitted value $\pm\, 2s$, which allows for every source of error",
        "This is often close, but it treats the fitted plane as the true one. It leaves out the error in β̂.",
    ),
    Option(
        "Either of the two intervals, since they agree in a large sample",
        "They have the same centre, but as n grows one shrinks to a point and the other does not.",
    ),
    Option("The prediction interval, which adds one restaurant's own error", is_right=True),
    hints=[
        "Is the target an average, or a single response?",
        "List the reasons why one new price can differ from its fitted value.",
    ],
    solution='recall_which_interval = "d"',
    remark="The prediction error for one new price has two parts: the estimation error and the restaurant's own error. "
    "Our client will open one restaurant, so we must allow for both.",
    see="lecture 11, A prediction interval for one new response",
)

recall_degrees_of_freedom_for_f = multiple_choice(
    Option(
        "$F_{2, 46}$",
        "46 is the reduced model's residual degrees of freedom. The denominator of F is the full model's s², which "
        "estimates σ² whether or not H₀ is true.",
    ),
    Option(
        "$F_{3, 44}$",
        "The first number counts the coefficients that are tested, and not the predictors that stay.",
    ),
    Option("$F_{2, 44}$", is_right=True),
    Option(
        "$F_{5, 44}$",
        "That is the distribution for the model F-test, which tests all five slopes.",
    ),
    hints=[
        "The numerator of F is the reduction in SSE, divided by the number of coefficients that are tested.",
        "The denominator is the full model's s². Remember the intercept.",
    ],
    solution='recall_degrees_of_freedom_for_f = "c"',
    remark="The F distribution has r and n − p − 1 degrees of freedom, where r coefficients are tested and the full "
    "model has p predictors. We shall read both from printouts.",
    see="lecture 7, The partial F-test",
)

recall_passing_a_normality_test = multiple_choice(
    Option("It has found no clear departure from normality", is_right=True),
    Option(
        "It has shown that the errors are normal",
        "Failing to reject is not proof. In a small sample the test often fails to reject even when the distribution "
        "is far from normal.",
    ),
    Option(
        "It gives normality a probability of 0.30",
        "A p-value is worked out by supposing that the null hypothesis is true. It is not the chance that it is true.",
    ),
    Option(
        "It has found no fault with any of A1 to A5",
        "The test looks only at the distribution of all the residuals together. It does not use their order, the "
        "predictors or the fitted values.",
    ),
    hints=[
        "What is the test's null hypothesis?",
        "What does a large p-value show in any test, and what does it leave open?",
    ],
    solution='recall_passing_a_normality_test = "a"',
    remark="A test that finds nothing may have had little power. Look at the Q–Q plot as well.",
    see="lecture 10, The Shapiro-Wilk test",
)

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
            "the t distribution on the residual degrees of freedom.",
        ),
        Mistake(
            lambda: _wait_interval(1),
            "This is one standard error on each side. It still needs the multiplier that makes the level 99%.",
        ),
    ],
    hints=[
        "You need three numbers from the table: the estimate, its standard error and the residual degrees of freedom.",
        "The multiplier leaves 0.5% in each tail of the t distribution. `stats.t.ppf` gives its quantiles.",
    ],
    solution="""
        margin = stats.t.ppf(0.995, 162) * 0.05311
        published_wait_interval = [0.06796 - margin, 0.06796 + margin]
    """,
    remark="The interval contains 0, and it also contains slopes three times the estimate. Whether 0.2 dollars per "
    "unit is a lot depends on the units and standard deviation of Wait, which the table does not give.",
    see="lecture 12, Reading a published table",
)


def _pairs_of_printouts(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for n, p, dropped in ((12, 3, 2), (15, 4, 3), (9, 2, 1), (40, 5, 2)):
        X, y = regression(rng, n, p)
        if dropped == 3:  # F is below 1, so the reduced model has the smaller residual standard error
            y = with_small_f(X[:, :-dropped], X, y)
        if n == 40:
            y = y / 10
        reduced, full = ols(X[:, :-dropped], y), ols(X, y)
        cases.append((round(reduced.sigma, 4), reduced.df_resid, round(full.sigma, 4), full.df_resid))
    return cases


def _f_from_printouts(s_reduced: float, df_reduced: int, s_full: float, df_full: int) -> float:
    return (df_reduced * s_reduced**2 - df_full * s_full**2) / (df_reduced - df_full) / s_full**2


f_from_printouts = Exercise(
    cases=_pairs_of_printouts,
    reference=_f_from_printouts,
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r**0.5, df_r, s_f**0.5, df_f),
            "You used s where s² belongs. A printout gives the residual standard error, and sums of squares "
            "are built from its square.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r, df_r, s_f, df_f) * (df_r - df_f),
            "The rise in SSE must be divided by the number of predictors dropped. "
            "That is the difference between the two models' residual degrees of freedom.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: _f_from_printouts(s_r, df_r, s_f, df_f) * s_f**2 / s_r**2,
            "You divided by the reduced model's s². The full model's belongs in the denominator, because it "
            "estimates σ² whether or not H₀ is true.",
        ),
        Mistake(
            lambda s_r, df_r, s_f, df_f: (s_r**2 - s_f**2) / (df_r - df_f) / (s_f**2 / df_f),
            "You treated s² as if it were SSE. Each s² has already been divided by its own degrees of freedom, "
            "so undo that first.",
        ),
        Mistake(
            lambda s_reduced, df_reduced, s_full, df_full: (s_reduced / s_full) ** 2,
            "That is the ratio of the two variance estimates, which come from the same data and are not independent. "
            "The numerator of F is the rise in SSE for each column that is dropped.",
        ),
    ],
    hints=[
        "Turn each model's s and degrees of freedom back into its SSE.",
        "Each dropped predictor adds one residual degree of freedom, so the difference counts them.",
    ],
    solution="""
        def f_from_printouts(s_reduced, df_reduced, s_full, df_full):
            rise_in_sse = df_reduced * s_reduced**2 - df_full * s_full**2
            return rise_in_sse / (df_reduced - df_full) / s_full**2
    """,
    remark="With both values of s rounded to three digits, f_from_printouts(5.72, 164, 5.73, 162) is 0.71. "
    "The rounding changes s by less than 0.1%, and F by more than 10%.",
    see="lecture 12, Dropping two predictors at once",
)

sentence_for_the_client = multiple_choice(
    Option(
        '"Redecorate to gain five points, and you will be able to charge about 9.50 dollars more."',
        "That is a claim about changing one restaurant. The slope compares different restaurants as the survey "
        "found them, and those with finer rooms may differ in rent, wine list and much else.",
    ),
    Option(
        '"The test shows that service has nothing to do with price."',
        "Failing to reject does not show that a slope is zero, and this test holds food and decor fixed. On its "
        "own, service has a correlation of 0.64 with price.",
    ),
    Option(
        '"We are 99% confident that a restaurant like plan A will charge between 54 and 62 dollars."',
        "That is the confidence interval for the mean of all such restaurants. One restaurant has its own error "
        "too, and its interval runs from 43 to 73 dollars.",
    ),
    Option(
        '"At the same food and decor ratings, eastern restaurants charge about 2 dollars more on average, though '
        'the difference could be anything from about 20 cents to 4 dollars."',
        is_right=True,
    ),
    hints=[
        "Ask of each sentence: is it about a comparison or a change, and about a mean or one restaurant?",
        "A slope, or a test of one, holds the model's other predictors fixed. Which sentence says so?",
    ],
    solution="""
        # It compares means, names what is held fixed, and gives the uncertainty.
        sentence_for_the_client = "d"
    """,
    remark="It compares restaurants without making a causal claim, says what is held fixed, "
    "and gives the uncertainty in the difference.",
    see="lecture 12, Three new restaurants",
)
