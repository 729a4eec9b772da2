"""Lecture 16: the likelihood ratio, optimism, transforming back, comparing scales, and testing after a search."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import SIZES, fit_of, predictors, with_integers, with_ones
from autograder.exercises.properties import MADE_OF_SQUARES
from autograder.exercises.results import (
    INDEPENDENCE,
)
from mlrlib import lm, load_engel
from mlrlib.arrays import Array

recall_undoing_a_logarithm = multiple_choice(
    Option(
        "Their mean price",
        "The mean is higher. The exponential stretches positive errors more than it shrinks negative ones.",
    ),
    Option("Their median price", is_right=True),
    Option(
        "Their most likely price",
        "The distribution of the price is skewed to the right, so its mode lies below this value.",
    ),
    hints=[
        "Half of the errors are below 0.",
        "An increasing function keeps values in the same order, but it need not map their mean to the new mean.",
    ],
    solution='recall_undoing_a_logarithm = "b"',
    remark="An increasing function maps quantiles to quantiles, but in general it does not map the mean to the mean. "
    "This lecture shows how to estimate the mean without assuming that the errors are normal.",
    see="lecture 13, Transforming back to a price",
)

recall_miss_of_a_deleted_row = multiple_choice(
    Option(
        "2",
        "That is how far the fitted value moves when the observation is included. The residual is what is left of the "
        "prediction error.",
    ),
    Option("8", is_right=True),
    Option(
        "10",
        "The residual comes from a fit that includes the observation, and so has moved towards it.",
    ),
    Option(
        "12.5",
        "You divided by 1 − h. That goes from the residual to the prediction error, which is the larger of the two.",
    ),
    hints=[
        "Including an observation moves its fitted value towards it, by the fraction h of the prediction error.",
        "The residual is the four fifths of the prediction error that are left.",
    ],
    solution='recall_miss_of_a_deleted_row = "b"',
    remark="The deleted residual is e / (1 − h), so one fit tells us how well every observation would be predicted "
    "from the others.",
    see="lecture 10, Leaving one observation out",
)

recall_best_of_twenty_columns = multiple_choice(
    Option(
        "5%",
        "That is the probability for one column, chosen in advance. Here any one of twenty columns can be significant.",
    ),
    Option(
        "About 36%",
        "That is the probability that none of the twenty has a p-value below 0.05.",
    ),
    Option("About 64%", is_right=True),
    Option(
        "100%",
        "You expect one Type I error on average, but some searches have several and others have none.",
    ),
    hints=[
        "Find the probability that none of the twenty tests rejects.",
        "Each test fails to reject with probability 0.95.",
    ],
    solution='recall_best_of_twenty_columns = "c"',
    remark="It is 1 − 0.95²⁰. A p-value is valid for a column that was chosen before the responses were seen.",
    see="lecture 8, Inference after selection",
)


def _pairs_of_log_likelihoods(rng: np.random.Generator) -> list[Case]:
    """A log-likelihood is positive if the errors are small. In that case the models are close too, so F is below 1."""
    cases: list[Case] = []
    for n, p, r, sign in ((12, 3, 2, -1), (20, 5, 3, -1), (45, 4, 1, -1), (168, 6, 4, 1)):
        reduced = round(sign * n * float(rng.uniform(1, 3)), 1)
        gain = rng.uniform(2, 8) if sign < 0 else rng.uniform(0.6, 1.5)
        cases.append((reduced, round(reduced + float(gain), 1), n, p, r))
    return cases


f_from_log_likelihoods = Exercise(
    cases=_pairs_of_log_likelihoods,
    reference=lambda reduced, full, n, p, r: np.expm1(2 * (full - reduced) / n) * (n - p - 1) / r,
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda reduced, full, n, p, r: np.expm1((full - reduced) / n) * (n - p - 1) / r,
            "The likelihood ratio statistic is twice the difference between the log-likelihoods.",
        ),
        Mistake(
            lambda reduced, full, n, p, r: 2 * (full - reduced) / r,
            "LR / r is close to F only in a large sample. Undo the logarithm to get F exactly.",
        ),
        Mistake(
            lambda reduced, full, n, p, r: np.expm1(2 * (reduced - full) / n) * (n - p - 1) / r,
            "The two models are swapped. The full one has the higher log-likelihood, and F is never negative.",
        ),
        Mistake(
            lambda reduced, full, n, p, r: np.exp(2 * (full - reduced) / n) * (n - p - 1) / r,
            "exp(LR / n) is the ratio of the two SSEs. F uses their difference, so subtract 1 from that ratio.",
        ),
        Mistake(
            lambda reduced, full, n, p, r: np.expm1(2 * (full - reduced) / n) * (n - p) / r,
            "The full model has p slopes and an intercept, which leaves n − p − 1 degrees of freedom.",
        ),
    ],
    hints=["Find LR first, and from it the ratio of the two SSEs.", "Solve exp(LR / n) = 1 + rF / (n − p − 1) for F."],
    solution="""
        def f_from_log_likelihoods(reduced, full, n, p, r):
            sse_ratio = np.exp(2 * (full - reduced) / n)
            return (sse_ratio - 1) * (n - p - 1) / r
    """,
    remark="With n, p and r, two log-likelihoods or two values of AIC are all that the exact test needs. So for "
    "nested linear models you never need the χ² approximation.",
    see="lecture 16, The likelihood ratio",
)

derive_fit_follows_errors = derivation(
    "E[eps'Y_hat]",
    "sigma^2 (p + 1)",
    known=INDEPENDENCE,
    see="lecture 16, AIC and BIC",
    hints=[
        "Write Ŷ as HY, and put in the model for Y. One of the two terms has mean zero.",
        "εᵀHε is a number, so it equals its own trace. Move εᵀ to the end, and take the expectation inside.",
    ],
    remark="Each coefficient lets the fit follow the errors in one more direction, whether or not its column is of "
    "any use. The penalties in Mallows' Cp and AIC come from this.",
    solution='''
        derive_fit_follows_errors = r"""
        E[eps'Y_hat]
        = E[eps'H (X beta + eps)]    # A1
        = E[eps'H eps]    # A1
        = tr(H E[eps eps'])
        = sigma^2 tr(H)    # A3 A4
        = sigma^2 (p + 1)
        """
    ''',
)


def _positive_regressions(rng: np.random.Generator) -> list[Case]:
    """(X, y, x_new), where the cube root of y is linear in X, with skewed errors."""
    cases: list[Case] = []
    for n, p in SIZES:
        rows = with_ones(predictors(rng, n + 1, p))
        roots = np.abs(4 + rows[:n] @ rng.uniform(0.1, 0.4, p + 1)) + rng.exponential(1.5, n)
        y = (roots**3).round(1)
        if n == 40:  # a predictor may be negative, and the responses small
            rows[:, -1] -= rows[:, -1].max().round() + 1
            y = y / 10_000
        cases.append((rows[:n], y, rows[n]))
    return cases


def _root_and_residuals(X: Array, y: Array, x_new: Array) -> tuple[float, Array]:
    fit = fit_of(X, np.cbrt(y))
    return float(x_new @ fit.coef.to_numpy()), fit.residuals.to_numpy()


def _smeared(X: Array, y: Array, x_new: Array, sign: int = 1) -> float:
    root, e = _root_and_residuals(X, y, x_new)
    return float(np.mean((root + sign * e) ** 3))


def _with_factor_for_logs(X: Array, y: Array, x_new: Array) -> float:
    root, e = _root_and_residuals(X, y, x_new)
    return float(root**3 * np.mean(np.exp(e)))


def _cubed_apart(X: Array, y: Array, x_new: Array) -> float:
    root, e = _root_and_residuals(X, y, x_new)
    return float(root**3 + np.mean(e**3))


smeared_from_cube_root = Exercise(
    cases=with_integers(_positive_regressions),
    reference=lambda X, y, x_new: _smeared(X, y, x_new),
    tolerance=Tolerance(relative=1e-9),
    mistakes=[
        Mistake(
            lambda X, y, x_new: _root_and_residuals(X, y, x_new)[0] ** 3,
            "This is the cube of the fitted value, with no allowance for the errors. Add each residual, cube, and "
            "only then average. Averaging first loses the residuals, since their mean is 0.",
        ),
        Mistake(
            _with_factor_for_logs,
            "The factor mean(exp(e)) belongs to logarithms, for which an added error becomes a multiplier. "
            "A cube does not split in that way.",
        ),
        Mistake(
            _cubed_apart,
            "You cubed the fitted value and the residuals separately. The error is added on the scale of the fit, "
            "before the cube is taken.",
        ),
        Mistake(
            lambda X, y, x_new: _smeared(X, y, x_new, sign=-1),
            "Your residuals have the wrong sign, which matters when they are skewed. A residual is the response "
            "minus its fitted value.",
        ),
        Mistake(
            lambda X, y, x_new: float(x_new @ fit_of(X, y).coef.to_numpy()),
            "You fitted y itself. The model is linear for the cube root of y.",
        ),
    ],
    hints=[
        "Fit `np.cbrt(y)`, and keep both the prediction at x_new and the n residuals on that scale.",
        "The prediction plus each residual gives n cube roots that the new response might have. Cube each of them.",
    ],
    solution="""
        def smeared_from_cube_root(X, y, x_new):
            b = np.linalg.lstsq(X, np.cbrt(y))[0]
            e = np.cbrt(y) - X @ b
            return np.mean((x_new @ b + e) ** 3)
    """,
    remark="With m for the fitted cube root, this is m³ + 3m × mean(e²) + mean(e³). The correction depends on the "
    "predictors, so no single factor would do.",
    see="lecture 16, Predicting a mean",
)


def _aic_of_root(jacobians: float, slope_at_one: float = 0.5, power: float = -0.5) -> float:
    """AIC for √foodexp, plus a multiple of Σ log g′(Y), where g′(y) = slope_at_one × y^power."""
    engel = load_engel()
    log_slopes = np.log(slope_at_one * engel["foodexp"] ** power)
    return float(lm("sqrt(foodexp) ~ income", engel).aic + jacobians * log_slopes.sum())


aic_of_root_in_francs = Exercise(
    reference=lambda: _aic_of_root(-2),
    tolerance=Tolerance(absolute=0.06),
    mistakes=[
        Mistake(
            lambda: _aic_of_root(0),
            "This AIC is for the square roots. To be an AIC for the spending itself, it needs the Jacobian.",
        ),
        Mistake(
            lambda: _aic_of_root(2),
            "The sign is wrong. The sum of log g′ is added to the log-likelihood, and AIC has −2 times that.",
        ),
        Mistake(
            lambda: _aic_of_root(-1),
            "The sum of log g′ corrects the log-likelihood. AIC doubles the log-likelihood, and so the correction too.",
        ),
        Mistake(
            lambda: _aic_of_root(-2, slope_at_one=1),
            "The derivative of √y is 1 / (2√y), and you left out the 2. It counts once for every household.",
        ),
        Mistake(
            lambda: _aic_of_root(-2, slope_at_one=1, power=-1),
            "You used the correction for a logarithm, whose derivative is 1 / y. Use the derivative of √y.",
        ),
        Mistake(
            lambda: _aic_of_root(-2) - 2,
            "You counted one parameter too few, as statsmodels does. Our AIC counts σ² as well as the coefficients.",
        ),
    ],
    hints=[
        "Here g(y) = √y. Find g′(y), and add up its logarithm over the households.",
        "Start from the fit's own `aic`, and subtract twice that sum.",
    ],
    solution="""
        engel = load_engel()
        log_jacobian = np.sum(np.log(1 / (2 * np.sqrt(engel["foodexp"]))))
        aic_of_root_in_francs = lm("sqrt(foodexp) ~ income", engel).aic - 2 * log_jacobian
    """,
    remark="With income untransformed, the square root has a lower AIC than both the spending itself and its "
    "logarithm. The model with logs on both sides is still much better.",
    see="lecture 16, Comparing scales",
)

derive_deleted_variance = derivation(
    "Var(u'e / (1 - h))",
    "sigma^2 / (1 - h)",
    fixed={"u": "n x 1"},
    short=["h = u'H u", "h_ii = h", "e_i = u'e", "d_i = e_i / (1 - h)"],
    given=["u'u = 1"],
    known=(*INDEPENDENCE, "Var(e_i) = sigma^2 (1 - h)"),
    see="lecture 16, Leave-one-out cross-validation",
    hints=[
        "This is a fixed row vector times the residual vector, whose covariance matrix you know from lecture 4.",
        "After A3 and A4 you have σ²uᵀ(I − H)u / (1 − h)². Multiply out the numerator.",
    ],
    remark="A residual has variance σ²(1 − h), which is below σ². A deleted residual has σ² / (1 − h), which is above "
    "it, as a prediction error's must be.",
    solution='''
        derive_deleted_variance = r"""
        Var(u'e / (1 - h))
        = u'Var(e) u / (1 - h)^2
        = sigma^2 u'(I - H) u / (1 - h)^2    # A3 A4
        = sigma^2 (1 - h) / (1 - h)^2
        = sigma^2 / (1 - h)
        """
    ''',
)

fair_test_after_a_search = multiple_choice(
    Option(
        "Run `step` on all the observations, then refit its model to a random half, and report those tests.",
        "That half helped to choose the columns, since the search used every observation. Splitting afterwards does "
        "not undo that.",
    ),
    Option(
        "Run `step` on a random half, then refit its model to all the observations, and report those tests.",
        "The refit includes the observations that were used to choose the columns, with the same errors. The bias is "
        "smaller, but it is still there.",
    ),
    Option(
        "Try plots, powers and `step` on a random half for a week, then fit your final model to the other half, once.",
        is_right=True,
    ),
    Option(
        "Run `step` on a random half and test on the other, changing the penalty until the held-out tests agree "
        "with the search.",
        "Once a result on the second half sends you back to search again, that half has influenced the choice.",
    ),
    hints=[
        "For each plan, list the observations whose responses had any influence on which model is tested.",
        "None of those observations may be used in the test.",
    ],
    solution="""
        # Only in c is the model chosen without the observations that are used to test it.
        fair_test_after_a_search = "c"
    """,
    remark="The search may be as informal as you like, and need not even be a rule that you could write down. What "
    "matters is that it is finished before you look at the held-out observations.",
    see="lecture 16, A held-out test",
)
