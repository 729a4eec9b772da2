"""Lecture 14: changing the reference level, linear hypotheses, multiple comparisons, and what to adjust for."""

import numpy as np
import scipy

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import coefficients, fit_of, regression, with_integers, with_last_negated
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from autograder.exercises.results import DISTRIBUTIONS, ESTIMATE_OF_SIGMA
from mlrlib import lm, load_penguins
from mlrlib.arrays import Array

recall_gap_between_two_levels = multiple_choice(
    Option(
        "7",
        "That is C against the baseline, A. The question compares C with B.",
    ),
    Option("4", is_right=True),
    Option(
        "10",
        "Both coefficients are differences from A, so their sum is not a difference between two levels. Subtract the "
        "fitted mean of B from that of C.",
    ),
    Option(
        "17",
        "That is the fitted mean of C itself. The intercept cancels from a difference between two levels.",
    ),
    hints=["Write down the fitted mean of each of the three levels.", "Each coefficient is a difference from A."],
    solution='recall_gap_between_two_levels = "b"',
    remark="The table has no row for this comparison, though it is as good a question as the two that it does show.",
    see="lecture 1, A factor with three levels",
)

recall_independent_of_s = multiple_choice(
    Option(
        "Two estimated slopes",
        "Their covariance is an entry of σ²(XᵀX)⁻¹, which is seldom zero.",
    ),
    Option(
        "Two residuals",
        "The residuals have covariance matrix σ²(I − H), which is not diagonal. It is the errors that are independent.",
    ),
    Option(r"$\hat\beta$ and $s^2$", is_right=True),
    Option(
        "A response and its residual",
        "The residual is the response minus its fitted value, and their covariance is σ²(1 − hᵢᵢ).",
    ),
    hints=[
        "The t distribution needs a numerator and a denominator that are independent.",
        "Cov(β̂, e) = 0, and s² is computed from e.",
    ],
    solution='recall_independent_of_s = "c"',
    remark="So anything that is computed from β̂ is independent of s². We shall need that for a new F statistic.",
    see="lecture 5, The estimates and the variance estimator are independent",
)

recall_what_bonferroni_needs = multiple_choice(
    Option("At most 0.05, however the tests depend on one another", is_right=True),
    Option(
        "At most 0.05 if the tests are independent, but otherwise it may be more",
        "Independence is needed for the formula 1 − (1 − α)ᵐ. The probability of at least one of several events is at "
        "most the sum of their probabilities, however they are related.",
    ),
    Option(
        "Exactly 0.05, however the tests depend on one another",
        "A sample with two Type I errors counts twice in the sum of the probabilities, so the sum is only an upper "
        "bound.",
    ),
    hints=["Add up the ten probabilities of a Type I error.", "When is P(A or B) larger than P(A) + P(B)?"],
    solution='recall_what_bonferroni_needs = "a"',
    remark="That is the Bonferroni correction. It is valid even for comparisons that are correlated.",
    see="lecture 7, Multiple testing",
)

derive_recoded_hat = derivation(
    "X T ((X T)'(X T))^-1 (X T)'",
    "H",
    fixed={"T": "p + 1 x p + 1"},
    fewest_steps=3,
    see="lecture 14, Changing the reference level",
    hints=[
        "Reverse the transposed products first. The matrix to invert is then Tᵀ(XᵀX)T.",
        "That is a product of three square matrices, so its inverse is the product of their inverses, in reverse "
        "order. X alone has no inverse: keep XᵀX together.",
    ],
    remark="The hat matrix depends on the column space, and not on which columns we chose to span that space.",
    solution='''
        derive_recoded_hat = r"""
        X T ((X T)'(X T))^-1 (X T)'
        = X T (T'X'X T)^-1 T'X'
        = X T T^-1 (X'X)^-1 (T')^-1 T'X'
        = X (X'X)^-1 X'
        = H
        """
    ''',
)


def _factor_fits(rng: np.random.Generator) -> list[Case]:
    sizes = ((3, 1), (3, 2), (4, 2), (6, 4))
    return [(rng.choice(np.arange(1, 60), k, replace=False) * rng.choice([-0.5, 0.5], k), new) for k, new in sizes]


def _relevelled(coef: Array, new: int) -> Array:
    differences = np.append(0, coef[1:]) - coef[new]
    return np.append(coef[0] + coef[new], np.delete(differences, new))


coefficients_from_new_baseline = Exercise(
    cases=with_integers(_factor_fits),
    reference=_relevelled,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda coef, new: np.append(coef[0], _relevelled(coef, new)[1:]),
            "The differences are right, but the intercept is still the mean of the old baseline. It must become the "
            "mean of the new one.",
        ),
        Mistake(
            lambda coef, new: np.append(coef[0] + coef[new], np.delete(coef - coef[new], new)),
            "You used the intercept as the old baseline's coefficient. The other coefficients are differences from "
            "that level, so its own coefficient is 0.",
        ),
        Mistake(
            lambda coef, new: np.append(coef[0] + coef[new], -_relevelled(coef, new)[1:]),
            "The differences have the wrong sign. Each is a level's mean minus the baseline's.",
        ),
        Mistake(
            lambda coef, new: np.append(coef[0] + coef[new], np.append(0, coef[1:]) - coef[new]),
            "You kept an entry of 0 for the new baseline. It has no indicator, so it has no coefficient.",
        ),
        Mistake(
            lambda coef, new: np.append([coef[0] + coef[new], -coef[new]], np.delete(coef, [0, new])),
            "The other levels are still measured from the old baseline. Every difference changes when the "
            "baseline does.",
        ),
    ],
    hints=[
        "The fitted means do not change. Start by finding all k of them.",
        "The new intercept is one of those means. Subtract it from the others: `np.delete` removes an entry.",
    ],
    solution="""
        def coefficients_from_new_baseline(coef, new):
            means = coef[0] + np.append(0, coef[1:])
            return np.append(means[new], np.delete(means, new) - means[new])
    """,
    remark="You needed no data, since the two tables say the same thing. To find the new standard errors you would "
    "need the covariances too, and a printed table leaves those out.",
    see="lecture 14, Changing the reference level",
)

derive_cost_of_restriction = derivation(
    "(beta_tilde - beta_hat)'X'X (beta_tilde - beta_hat)",
    "g'G^-1 g",
    fixed={"L": "q x p + 1", "d": "q x 1"},
    define=["G = L (X'X)^-1 L'", "beta_tilde = beta_hat - (X'X)^-1 L'G^-1 g"],
    short=["g = L beta_hat - d"],
    known=["G' = G"],
    see="lecture 14, The general linear hypothesis",
    hints=[
        "Substitute for beta_tilde. The two minus signs cancel, and C and G are symmetric.",
        "In the middle you have C XᵀX C, which is C. Then look for the definition of G.",
    ],
    remark="The quadratic form in the numerator of F is exactly the increase in SSE when the fit is made to satisfy "
    "the hypothesis.",
    solution='''
        derive_cost_of_restriction = r"""
        (beta_tilde - beta_hat)'X'X (beta_tilde - beta_hat)
        = (C L'G^-1 g)'X'X (C L'G^-1 g)
        = g'G^-1 L C X'X C L'G^-1 g
        = g'G^-1 L C L'G^-1 g
        = g'G^-1 G G^-1 g
        = g'G^-1 g
        """
    ''',
)


def _restricted_regressions(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for n, p, r in ((6, 2, 1), (12, 3, 2), (15, 4, 3), (40, 5, 2)):
        L = np.zeros((r, p + 1))
        while np.linalg.matrix_rank(L) < r:
            L[:, 1:] = rng.integers(-2, 3, (r, p))
        L[0, 0] = n > 12  # some hypotheses involve the intercept
        X, y = regression(rng, n, p)
        if n == 40:  # the weights in a hypothesis need not be whole numbers
            X, y, L = with_last_negated(X), (y - np.median(y)).round(2), 0.3 * L
        cases.append((X, y, L, np.abs(coefficients(rng, r)) * np.resize([1, -1], r)))
    return cases


def _moved(X: Array, y: Array, L: Array, d: Array, *, sign: int = -1, plain: bool = False) -> Array:
    """β̂ after the adjustment that makes it satisfy Lb = d. With `plain`, the adjustment has I in place of C."""
    fit = fit_of(X, y)
    beta_hat, C = fit.coef.to_numpy(), np.eye(X.shape[1]) if plain else np.asarray(fit.xtx_inverse)
    return beta_hat + sign * C @ L.T @ np.linalg.solve(L @ C @ L.T, L @ beta_hat - d)


def _without_inverting_g(X: Array, y: Array, L: Array, d: Array) -> Array:
    fit = fit_of(X, y)
    beta_hat, C = fit.coef.to_numpy(), np.asarray(fit.xtx_inverse)
    return beta_hat - C @ L.T @ (L @ C @ L.T) @ (L @ beta_hat - d)


best_fit_that_obeys = Exercise(
    cases=with_integers(_restricted_regressions),
    reference=lambda X, y, L, d: _moved(X, y, L, d),
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, y, L, d: _moved(X, y, L, 0 * d),
            "Your coefficients satisfy Lb = 0. The discrepancy is measured from d.",
        ),
        Mistake(
            lambda X, y, L, d: _moved(X, y, L, d, sign=1),
            "Your adjustment has the wrong sign, so it doubles the discrepancy. With g = Lβ̂ − d, it is subtracted.",
        ),
        Mistake(
            lambda X, y, L, d: _moved(X, y, L, d, plain=True),
            "These satisfy the hypothesis, and are the nearest such coefficients to β̂, but they do not have the "
            "smallest SSE. The formula needs C, which says in which directions SSE increases least.",
        ),
        Mistake(_without_inverting_g, "You multiplied g by G. The formula needs the inverse of G."),
    ],
    hints=[
        "Find C and β̂, then the vector g and the matrix G.",
        "`np.linalg.solve(G, g)` is G⁻¹g. To test your answer b, see whether `L @ b` equals d.",
    ],
    solution="""
        def best_fit_that_obeys(X, y, L, d):
            C = np.linalg.inv(X.T @ X)
            beta_hat = C @ X.T @ y
            return beta_hat - C @ L.T @ np.linalg.solve(L @ C @ L.T, L @ beta_hat - d)
    """,
    remark="Coefficients that are not in the hypothesis change too, to compensate as well as they can for those that "
    "are restricted. Even when L leaves out the intercept, the intercept changes.",
    see="lecture 14, The general linear hypothesis",
)

_SLOPE = 0.15


def _f_for_slopes(rows: list[int], d: list[float]) -> float:
    """F for the hypothesis that these coefficients of the model with separate lines take these values."""
    separate = lm("bill_depth_mm ~ bill_length_mm * species", load_penguins())
    return separate.linear_hypothesis((np.eye(6)[rows], d)).statistic


f_for_three_given_slopes = Exercise(
    reference=lambda: _f_for_slopes([1, 4, 5], [_SLOPE, 0, 0]),
    properties=[MADE_OF_SQUARES],
    tolerance=Tolerance(absolute=1e-3),
    mistakes=[
        Mistake(
            lambda: _f_for_slopes([1, 4, 5], [_SLOPE] * 3),
            "You set all three coefficients to 0.15. Two of them are differences from the Adelie slope, so your "
            "hypothesis gives the other species a slope of 0.30.",
        ),
        Mistake(
            lambda: 3 * _f_for_slopes([1, 4, 5], [_SLOPE, 0, 0]),
            "You have not divided by r. The hypothesis makes three restrictions.",
        ),
        Mistake(
            lambda: _f_for_slopes([1], [_SLOPE]),
            "This tests the Adelie slope alone. With an interaction, the coefficient of length is the baseline's.",
        ),
        Mistake(
            lambda: _f_for_slopes([4, 5], [0, 0]),
            "This tests whether the slopes are equal, at any value. One more restriction is needed to name the value.",
        ),
        Mistake(
            lambda: _f_for_slopes([1, 4, 5], [0, 0, 0]),
            "This tests whether all three slopes are 0. The value in the hypothesis belongs on its right-hand side.",
        ),
    ],
    hints=[
        "Write each species' slope in terms of the six coefficients, and set each equal to 0.15.",
        "L is 3 × 6. The Chinstrap row has a 1 for length and a 1 for that species' interaction column.",
    ],
    solution="""
        lines = lm("bill_depth_mm ~ bill_length_mm * species", load_penguins())
        three_slopes = np.array([[0, 1, 0, 0, 0, 0], [0, 1, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1]])
        f_for_three_given_slopes = lines.linear_hypothesis((three_slopes, [0.15, 0.15, 0.15])).statistic
    """,
    remark="The 5% critical value on 3 and 336 degrees of freedom is 2.63, so we reject. You could also have said that "
    "the Adelie slope is 0.15 and both differences are 0. Equations with the same solutions give the same F.",
    see="lecture 14, Interactions",
)


def _families_of_pairs(rng: np.random.Generator) -> list[Case]:
    sizes = ((4, 20, 0.95), (5, 12, 0.9), (3, 60, 0.99), (12, 399, 0.95))
    errors = (rng.uniform(1.1, 1.4, 4) * [1, 3, 0.1, 2]).round(2).tolist()
    return [(se, k, df, level) for se, (k, df, level) in zip(errors, sizes, strict=True)]


def _margin(se: float, df: int, tail: float) -> float:
    return float(se * scipy.stats.t.isf(tail, df))


margin_for_all_pairs = Exercise(
    cases=_families_of_pairs,
    reference=lambda se, k, df, level: _margin(se, df, (1 - level) / (k * (k - 1))),
    mistakes=[
        Mistake(
            lambda se, k, df, level: _margin(se, df, (1 - level) / 2),
            "This is the margin for one comparison, chosen beforehand. Divide α = 1 − level among all the pairs.",
        ),
        Mistake(
            lambda se, k, df, level: _margin(se, df, (1 - level) / (2 * k)),
            "You divided α = 1 − level among the k levels. There is an interval for each pair of levels.",
        ),
        Mistake(
            lambda se, k, df, level: _margin(se, df, (1 - level) / (2 * (k - 1))),
            "You counted only the k − 1 comparisons with the baseline. Count every pair.",
        ),
        Mistake(
            lambda se, k, df, level: _margin(se, df, (1 - level) / (2 * k * (k - 1))),
            "You counted each pair twice. A against B and B against A are one comparison.",
        ),
        Mistake(
            lambda se, k, df, level: _margin(se, df, 2 * (1 - level) / (k * (k - 1))),
            "You put all of a pair's error probability in one tail. The true value can lie on either side of an "
            "interval, so put half in each tail.",
        ),
        Mistake(
            lambda se, k, df, level: _margin(se, df, (1 - level ** (2 / (k * (k - 1)))) / 2),
            "This is Šidák's margin, which multiplies the intervals' confidence levels. Bonferroni's method adds their "
            "error probabilities.",
        ),
        Mistake(
            lambda se, k, df, level: se * np.sqrt((k - 1) * scipy.stats.f.ppf(level, k - 1, df)),
            "This is Scheffé's margin, which covers every contrast. Bonferroni's method covers only the pairs, "
            "and uses "
            "a t quantile.",
        ),
    ],
    hints=[
        "How many pairs are there? Divide the error probability α = 1 − level equally among them.",
        "Put half of a pair's part in each tail of the t distribution. `stats.t.isf(tail, df)` is the critical value.",
    ],
    solution="""
        def margin_for_all_pairs(se, k, df, level):
            pairs = k * (k - 1) / 2
            return se * stats.t.isf((1 - level) / (2 * pairs), df)
    """,
    remark="The margin grows slowly. Covering all 66 pairs of months takes intervals only about 1.7 times as wide as "
    "covering one, because the tail probabilities of the t distribution decrease so quickly.",
    see="lecture 14, Pairwise comparisons",
)

what_to_adjust_a_refit_for = multiple_choice(
    Option("The earlier revenue only.", is_right=True),
    Option(
        "The earlier revenue and the new decor rating.",
        "The later rating is a mediator. A renovation works at least partly by improving the decor, and holding the "
        "rating fixed takes that part of the effect away.",
    ),
    Option(
        "The earlier revenue and the award.",
        "The award is a collider, since both renovation and revenue help to win it. Among the winners, a restaurant "
        "that was not renovated is likely to have had high revenue, which makes renovation look worse than it is.",
    ),
    Option(
        "Nothing.",
        "Earlier revenue is a confounder: it makes a renovation more likely, and it predicts later revenue. If you "
        "leave it out, success that was there already is attributed to the renovation.",
    ),
    hints=[
        "Draw the arrows. Which of the three could the renovation itself have changed?",
        "Adjust for common causes, and not for things that are affected by the renovation or by the response.",
    ],
    solution="""
        # Earlier revenue is a confounder, the later rating is a mediator, and the award is a collider.
        what_to_adjust_a_refit_for = "a"
    """,
    remark="The model with all three would fit best, and would answer the question badly. Even (a) gives the effect "
    "only if there is no other confounder, such as an ambitious new owner.",
    see="lecture 14, What to adjust for",
)

derive_general_f = derivation(
    goal="g'G^-1 g / (r s^2) ~ F(r, n - p - 1)",
    fixed={"L": "q x p + 1"},
    short=["r = q", "g = L beta_hat - d", "G = L C L'", "B = X C L'", *ESTIMATE_OF_SIGMA],
    given=["d = L beta  # H0"],
    known=DISTRIBUTIONS,
    see="lecture 14, The general linear hypothesis",
    hints=[
        "You need a χ² variable for the numerator, another for the denominator, and their independence.",
        "Under H₀, g = Bᵀε with B = XCLᵀ, and BᵀB = G. So gᵀG⁻¹g is εᵀPε. What is P?",
        "P = B(BᵀB)⁻¹Bᵀ. Show that PP = P and find its trace, and the projection lemma applies. The numerator is a "
        "function of β̂, so it is independent of SSE.",
    ],
    remark="The t-test and the partial F-test are both special cases. H₀ was used once, to give g the mean 0.",
    solution='''
        derive_general_f = r"""
        g = L (beta_hat - beta)    # H0
        = B'eps
        let P = B (B'B)^-1 B'
        P P = P
        tr(P) = tr((B'B)^-1 B'B) = r
        let U = g'G^-1 g / sigma^2
        U = eps'P eps / sigma^2
        ~ chi2(r)    # A3 A4 A5
        let V = SSE / sigma^2
        V ~ chi2(n - p - 1)
        U and V are independent
        g'G^-1 g / (r s^2) = (U / r) / (V / (n - p - 1))
        ~ F(r, n - p - 1)
        """
    ''',
)
