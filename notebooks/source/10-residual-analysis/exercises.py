"""Lecture 10: the Q–Q plot, leaving observations out, and what makes an observation influential."""

import numpy as np
import scipy

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, choice, derivation, multiple_choice
from autograder.exercises.cases import small_regressions, with_integers
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    INDEPENDENCE,
)
from mlrlib import ols
from mlrlib.arrays import Array

recall_held_out_rows = multiple_choice(
    Option(
        "The new observations' errors have a larger variance",
        "The errors of old and new observations have the same σ². The difference is that the fit used the old ones.",
    ),
    Option(
        "The estimated coefficients are biased towards zero",
        "Least squares is unbiased when the model is right. Its estimates still depend on the errors in the sample.",
    ),
    Option(
        "The new observations lie outside the range of the old ones",
        "That can make matters worse, but the difference remains even if the new observations have exactly the same "
        "predictors.",
    ),
    Option("The fit partly follows the errors of the old observations", is_right=True),
    hints=[
        "Which responses were used to compute β̂?",
        "Least squares minimises the sum of squared residuals, for those observations alone.",
    ],
    solution='recall_held_out_rows = "d"',
    remark="Every observation pulls the fit towards itself. To judge an observation fairly, we shall ask what the fit "
    "would be without it.",
    see="lecture 8, Why R squared never falls",
)

recall_variance_of_a_residual = multiple_choice(
    Option("The observation with 0.1", is_right=True),
    Option(
        "The observation with 0.6",
        "Its fitted value has the larger variance, because the fit follows its response closely. That leaves less "
        "variance in the residual.",
    ),
    Option(
        "Neither: they are equal",
        "A3 makes the variances of the errors equal. Residuals are not errors: their covariance matrix is σ²(I − H).",
    ),
    hints=[
        "hᵢᵢ is the weight that an observation's own response has in its fitted value.",
        "Read off the diagonal of Var(e) = σ²(I − H).",
    ],
    solution='recall_variance_of_a_residual = "a"',
    remark="The variances are 0.4σ² and 0.9σ². We must put residuals on a common scale before we compare them.",
    see="lecture 4, Residuals are not errors",
)


def _unsorted_samples(rng: np.random.Generator) -> list[Case]:
    samples = [rng.normal(size=n).round(2) for n in (5, 8, 13, 40)]
    samples[1][0] = samples[1][1]  # tied values still get a point each
    # Rolling a sorted sample makes sure that it is out of order.
    return [(np.roll(np.sort(sample), 2),) for sample in samples]


def _midpoints(n: int) -> Array:
    return (np.arange(n) + 0.5) / n


qq_coordinates = Exercise(
    cases=_unsorted_samples,
    reference=lambda values: (scipy.stats.norm.ppf(_midpoints(len(values))), np.sort(values)),
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda values: (scipy.stats.norm.ppf(_midpoints(len(values))), values),
            "The values are still in their original order. Pair the smallest value with the smallest quantile, and "
            "so on.",
        ),
        Mistake(
            lambda values: (np.sort(values), scipy.stats.norm.ppf(_midpoints(len(values)))),
            "The two arrays are swapped. The normal quantiles go on the horizontal axis, so they come first.",
        ),
        Mistake(
            lambda values: (_midpoints(len(values)), np.sort(values)),
            "Your first array holds probabilities. Turn each into the point with that much normal area to its left.",
        ),
        Mistake(
            lambda values: (scipy.stats.norm.ppf(np.arange(1, len(values) + 1) / len(values)), np.sort(values)),
            "You used k/n, so the last probability is 1 and its quantile is infinite. Use (k − 1/2)/n.",
        ),
        Mistake(
            lambda values: (scipy.stats.norm.ppf((np.arange(len(values)) - 0.5) / len(values)), np.sort(values)),
            "Your first probability is negative. The formula counts k from 1, and NumPy counts from 0.",
        ),
    ],
    hints=[
        "The horizontal coordinates depend only on how many values there are. The vertical ones need only sorting.",
        "`np.arange(1, n + 1)` gives k = 1, …, n, and `stats.norm.ppf` turns probabilities into normal quantiles.",
    ],
    solution="""
        def qq_coordinates(values):
            n = len(values)
            k = np.arange(1, n + 1)
            return stats.norm.ppf((k - 0.5) / n), np.sort(values)
    """,
    remark="Sorting loses the record of which observation each residual came from. So a Q–Q plot cannot tell you "
    "where the model goes wrong, and you need the other plots too.",
    see="lecture 10, Checking normality",
)


def _rescaled(X: Array, y: Array, power: float) -> Array:
    """Each residual, divided by a power of 1 − hᵢᵢ."""
    fit = ols(X, y)
    return (fit.residuals / (1 - fit.leverage) ** power).to_numpy()


def _root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


leave_one_out_rmse = Exercise(
    cases=with_integers(small_regressions),
    reference=lambda X, y: _root_mean_square(_rescaled(X, y, 1)),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda X, y: _root_mean_square(_rescaled(X, y, 0)),
            "These are the ordinary residuals, from a fit that used every observation. You need the deleted ones.",
        ),
        Mistake(
            lambda X, y: _root_mean_square(_rescaled(X, y, 0.5)),
            "You divided by the square root of 1 − hᵢᵢ. That makes the variances equal, but a deleted residual is "
            "larger still.",
        ),
        Mistake(
            lambda X, y: _root_mean_square(_rescaled(X, y, -1)),
            "You multiplied by 1 − hᵢᵢ. A fit that does not use an observation predicts it less well, so the deleted "
            "residual must be the larger one.",
        ),
        Mistake(
            lambda X, y: np.mean(np.abs(_rescaled(X, y, 1))),
            "This is the mean absolute error, which you also get from a square root for each observation. "
            "Average the squared errors first, and take one square root at the end.",
        ),
        Mistake(
            lambda X, y: _root_mean_square(_rescaled(X, y, 1)) ** 2,
            "This is the mean square. One more step brings it back to the units of the response.",
        ),
        Mistake(
            lambda X, y: np.sqrt(np.sum(_rescaled(X, y, 1) ** 2) / (len(y) - X.shape[1])),
            "You divided by n − p − 1. That corrects for using the same observations to fit and to evaluate. These "
            "predictions need no such correction, so a plain mean is right.",
        ),
    ],
    hints=[
        "The second identity gives every deleted residual from the ordinary residuals and the leverages.",
        "Once you have H, the residuals are `y - H @ y` and the leverages are `np.diag(H)`.",
    ],
    solution="""
        def leave_one_out_rmse(X, y):
            H = X @ np.linalg.solve(X.T @ X, X.T)
            deleted = (y - H @ y) / (1 - np.diag(H))
            return np.sqrt(np.mean(deleted**2))
    """,
    remark="This is leave-one-out cross-validation, computed from one fit. Unlike SSE, it can get worse when you "
    "add a predictor, so it can help you to choose between models.",
    see="lecture 10, Leaving one observation out",
)

row_that_moves_the_fit_most = choice(
    "c",
    {
        "a": "This is the largest outlier, but many other observations have similar predictors, so the fit changes "
        "little without it. Its leverage factor is only 0.01/0.99.",
        "b": "This observation has the highest leverage, but it follows the pattern of the others. Without it the fit "
        "would be nearly the same.",
        "d": "The sign does not matter, since the residual is squared. This observation has the second largest "
        "residual but only the third highest leverage, and influence depends on the product.",
    },
    hints=[
        "Cook's distance measures how far the fitted values move. All four observations have the same p + 1.",
        "Compare r² × h/(1 − h) for the four observations.",
    ],
    solution="""
        # r**2 * h / (1 - h) is 0.16, 0.06, 1.00 and 0.47.
        row_that_moves_the_fit_most = "c"
    """,
    remark="The most influential observation has neither the largest residual nor the highest leverage. Cook's "
    "distance is a product, so looking at either factor alone is not enough.",
    see="lecture 10, Cook's distance",
)


derive_residuals_and_fitted = derivation(
    "Cov(e, Y_hat)",
    "0",
    known=INDEPENDENCE,
    see="lecture 10, Residuals against fitted values",
    hints=[
        "Write both as fixed matrices times Y.",
        "After A3 and A4 you have σ²(I − H)H.",
    ],
    remark="So for a correct model the plot of e against Ŷ has no trend. A clear pattern is evidence against it.",
    solution='''
        derive_residuals_and_fitted = r"""
        Cov(e, Y_hat)
        = Cov((I - H) Y, H Y)
        = (I - H) Var(Y) H'
        = sigma^2 (H - H H)    # A3 A4
        = 0
        """
    ''',
)
