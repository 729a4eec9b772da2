"""Lecture 8: the gain from one column, R² on new observations, and evaluating a model after a search."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, multiple_choice
from autograder.exercises.cases import SIZES, regression, with_integers, with_last_negated
from mlrlib import ols
from mlrlib.arrays import Array

recall_f_for_one_column = multiple_choice(
    Option(
        "By $3s^2$",
        "The increase divided by s² is the partial F statistic, and F is not the absolute value of t.",
    ),
    Option(
        "By $9s$",
        "SSE is in the squared units of the response, and s is not. The F statistic divides the increase by s².",
    ),
    Option(
        "By $s^2$",
        "That is about the average increase for a useless column. This column's t tells you the exact increase.",
    ),
    Option("By $9s^2$", is_right=True),
    hints=[
        "When one column is tested, F is the increase in SSE divided by s².",
        "How is that F related to t?",
    ],
    solution='recall_f_for_one_column = "d"',
    remark="F = t², so a t statistic tells you how much its column lowers SSE. It will also tell us when adjusted "
    "R² rises.",
    see="lecture 7, The F-test of one coefficient is the t-test",
)

recall_what_sst_depends_on = multiple_choice(
    Option("SSR rises by 40, and SST stays the same", is_right=True),
    Option(
        "SSR stays the same, and SST falls by 40",
        "SST measures the variation of the responses about their mean. No predictor appears in its formula.",
    ),
    Option(
        "SSR rises by 40, and SST rises by 40",
        "SSR does rise, but SST is SSR plus SSE, and SSE has fallen.",
    ),
    Option(
        "SSR falls by 40, and SST falls by 80",
        "In this course SSR is the regression sum of squares, the part that the fit accounts for. A closer fit "
        "makes it larger.",
    ),
    hints=[
        "Which of the three sums can you compute before choosing any predictors?",
        "With an intercept, SST = SSR + SSE.",
    ],
    solution='recall_what_sst_depends_on = "a"',
    remark="The response fixes the total, and a model only divides it into two parts. R² is SSR as a proportion of "
    "the total.",
    see="lecture 3, Decomposing the sum of squares",
)

_BEFORE, _AFTER, _N = 0.60, 0.63, 30


def _partial_f(unexplained: float = 1 - _AFTER, df: int = _N - 5) -> float:
    return (_AFTER - _BEFORE) / (unexplained / df)


t_from_two_summaries = Exercise(
    reference=lambda: np.sqrt(_partial_f()),
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(_partial_f, "This is the partial F statistic, which is t². One step remains."),
        Mistake(
            lambda: np.sqrt(_partial_f(df=_N - 4)),
            "You used 26 degrees of freedom. The t statistic belongs to the larger model, "
            "which has four slopes and an intercept.",
        ),
        Mistake(
            lambda: np.sqrt(_partial_f(unexplained=1 - _BEFORE)),
            "You divided by what the smaller model leaves unexplained. The variance estimate in a t statistic "
            "comes from the larger model.",
        ),
        Mistake(
            lambda: np.sqrt((_AFTER**2 - _BEFORE**2) / ((1 - _AFTER**2) / (_N - 5))),
            "You squared the two values. They are R² already.",
        ),
        Mistake(
            lambda: np.sqrt(_AFTER / 4 / ((1 - _AFTER) / (_N - 5))),
            "This comes from the model F, which tests all four slopes. One predictor is tested by the rise in R².",
        ),
    ],
    hints=[
        "Start from t² = (SSE − SSE₊) / s₊², and divide the numerator and the denominator by SST.",
        "SSE / SST is 1 − R² in each model. How many residual degrees of freedom does the larger model have?",
    ],
    solution="""
        t_from_two_summaries = np.sqrt((0.63 - 0.60) / ((1 - 0.63) / (30 - 4 - 1)))
    """,
    remark="|t| = 1.42 is above 1, so adjusted R² rose. It is well below the 2.06 that a 5% test on 25 degrees "
    "of freedom requires.",
    see="lecture 8, When adjusted R squared rises",
)


def _old_and_new_observations(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for number, (n, p) in enumerate(SIZES):
        X, y = regression(rng, n + p + 4, p)
        if number == 1:  # the relation is reversed in the new rows, so the answer is negative
            y[n:] = (2 * y[:n].mean() - _predictions(X[:n], y[:n], X[n:])).round(2)
        if number == 4:
            X, y = with_last_negated(X), (y - np.median(y)).round(2)
        cases.append((X[:n], y[:n], X[n:], y[n:]))
    return cases


def _predictions(X: Array, y: Array, X_new: Array) -> Array:
    return X_new @ ols(X, y).coef.to_numpy()


def _proportion_removed(y_new: Array, predictions: Array, baseline: float) -> float:
    return float(1 - np.sum((y_new - predictions) ** 2) / np.sum((y_new - baseline) ** 2))


def _on_new_observations(X: Array, y: Array, X_new: Array, y_new: Array) -> float:
    return _proportion_removed(y_new, _predictions(X, y, X_new), y.mean())


r_squared_on_new_rows = Exercise(
    cases=with_integers(_old_and_new_observations),
    reference=_on_new_observations,
    mistakes=[
        Mistake(
            lambda X, y, X_new, y_new: _proportion_removed(y_new, _predictions(X, y, X_new), y_new.mean()),
            "Your baseline is the mean of the new responses. Some software does this, but nobody could have made "
            "that prediction in advance. Use the mean of the old responses.",
        ),
        Mistake(
            lambda X, y, X_new, y_new: _proportion_removed(y_new, _predictions(X_new, y_new, X_new), y.mean()),
            "You refitted to the new observations, so the fit has used the responses that it should predict. Keep the "
            "coefficients from the old observations.",
        ),
        Mistake(
            lambda X, y, X_new, y_new: 1 - _on_new_observations(X, y, X_new, y_new),
            "This is the proportion of the sum of squares that remains. R² is the proportion that is removed.",
        ),
        Mistake(
            lambda X, y, X_new, y_new: np.corrcoef(y_new, _predictions(X, y, X_new))[0, 1] ** 2,
            "This is a squared correlation, which equals R² only on the observations that were fitted. On new ones it "
            "would not change if every prediction were too high by the same amount.",
        ),
    ],
    hints=[
        "Find the coefficients from X and y alone, and multiply X_new by them.",
        "Both sums use the new observations. One compares y_new with the predictions, and the other with y.mean().",
    ],
    solution="""
        def r_squared_on_new_rows(X, y, X_new, y_new):
            b = np.linalg.solve(X.T @ X, X.T @ y)
            return 1 - np.sum((y_new - X_new @ b) ** 2) / np.sum((y_new - y.mean()) ** 2)
    """,
    remark="This R² can fall when a column is added, and can be negative. The proof that R² never falls needed "
    "the coefficients to minimise the same sum of squares that R² is computed from.",
    see="lecture 8, Prediction error on new data",
)

honest_error_after_search = multiple_choice(
    Option(
        "Pick the five on all the observations, fit them, and report $s$ and adjusted $R^2$.",
        "Adjusted R² and s allow for five average columns of noise. These are the best five of 500, and by chance "
        "alone they lower SSE by far more than that.",
    ),
    Option(
        "Pick the five on all the observations, then cross-validate the model with those five.",
        "The held-out observations helped to pick the five, so those columns already fit them well, partly by chance. "
        "Estimating the coefficients again does not undo that.",
    ),
    Option(
        "In each fold, pick five and fit them without the held-out observations, then predict those.", is_right=True
    ),
    Option(
        "Cross-validate a thousand different sets of five, and report the lowest error.",
        "Each error alone would be a fair estimate, but the lowest of a thousand is low partly by chance. Choosing by "
        "the cross-validation error is one more search.",
    ),
    hints=[
        "Picking the predictors is part of fitting the model.",
        "For each plan, ask whether an observation's response helped to choose or fit the model that predicts it.",
    ],
    solution="""
        # Only here do the held-out observations play no part in either the choice or the fit.
        honest_error_after_search = "c"
    """,
    remark="The folds may pick different predictors, and that is correct. You are evaluating the whole "
    "procedure, including the search.",
    see="lecture 8, Inference after selection",
)
