"""Lecture 15: the variance of β̂ without A3, the sandwich estimator, weights, and what neither can fix."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import with_integers
from autograder.exercises.properties import MADE_OF_SQUARES
from autograder.exercises.results import (
    GEOMETRY,
)
from mlrlib import Fit, lm, load_nyc, ols
from mlrlib.arrays import Array

recall_what_unbiasedness_needs = multiple_choice(
    Option("A1 and A2", is_right=True),
    Option(
        "A1 to A3",
        "A3 is about the variance of the errors. The mean of β̂ = β + Wε depends only on their mean.",
    ),
    Option(
        "A1 to A4",
        "A3 and A4 give the variance of β̂. Its mean was found before either was used.",
    ),
    Option(
        "A1 to A5",
        "Normality gives the t and F distributions. No mean or variance in lecture 4 needed it.",
    ),
    hints=["Write β̂ as β + Wε, and take its mean.", "What must be true of ε for the second term to have mean 0?"],
    solution='recall_what_unbiasedness_needs = "a"',
    remark="So unequal variances will not bias the estimates. The problem must be somewhere else.",
    see="lecture 4, The mean of the estimates",
)

recall_miss_of_the_other_rows = multiple_choice(
    Option(
        "0.5",
        "An observation pulls the fit towards itself, so the prediction error without it must be larger than the "
        "residual, and not smaller.",
    ),
    Option(
        "2",
        "That is the residual, from the fit that includes the observation. With a leverage of 0.75, the observation "
        "pulls that fit a long way towards itself.",
    ),
    Option("8", is_right=True),
    Option(
        "32",
        "You divided by (1 − h)². That is the factor for the square of the prediction error.",
    ),
    hints=[
        "Including an observation moves its fitted value towards it, by the fraction h of the prediction error.",
        "The residual is the quarter of the prediction error that is left.",
    ],
    solution='recall_miss_of_the_other_rows = "c"',
    remark="The deleted residual is e / (1 − h). This lecture uses it in a standard error.",
    see="lecture 10, Leaving one observation out",
)

recall_best_among_what = multiple_choice(
    Option(
        "All that are unbiased",
        "An estimator that is not linear in Y can do better, as when the errors have heavy tails.",
    ),
    Option("All that are unbiased and linear in $Y$", is_right=True),
    Option(
        "All that are linear in $Y$",
        "The rule 'always answer 2' has no variance at all. The theorem excludes it because it is biased.",
    ),
    hints=["Least squares is called BLUE.", "Two of those four letters say which estimators are compared."],
    solution='recall_best_among_what = "b"',
    remark="The proof used A3. Without it there is usually a better linear unbiased estimator, and we shall find it.",
    see="lecture 4, The Gauss-Markov theorem",
)

derive_sandwich_form = derivation(
    "Var(beta_hat)",
    "(X'X)^-1 X' Omega X (X'X)^-1",
    fixed={"Omega": "diagonal n x n"},
    errors="Var(eps) = Omega",
    known=(*GEOMETRY, "beta_hat = beta + W eps", "E[Y] = X beta", "Var(Y) = Omega", "E[eps eps'] = Omega"),
    see="lecture 15, The effect of unequal variances",
    hints=[
        "β̂ is a fixed matrix times Y. Use the rule for the variance of a linear map.",
        "Var(Y) = Var(ε) = Ω. Then write out W and its transpose, and notice that nothing cancels.",
    ],
    remark="Under A3, Ω is σ²I, so σ² moves to the front and XᵀX cancels one inverse. Any other Ω stays in the middle.",
    solution='''
        derive_sandwich_form = r"""
        Var(beta_hat)
        = Var(W Y)
        = W Var(Y) W'
        = W Var(eps) W'    # A1
        = W Omega W'
        = (X'X)^-1 X' Omega X (X'X)^-1
        """
    ''',
)

derive_rescaled_errors = derivation(
    "Var(S Y)",
    "sigma^2 I",
    fixed={"S": "diagonal n x n"},
    short=["Lambda = S S", "Omega = sigma^2 Lambda^-1"],
    errors="Var(eps) = sigma^2 (S S)^-1",
    known=["Var(Y) = Omega"],
    see="lecture 15, Weighted least squares",
    hints=[
        "Take S outside the variance, once on each side. A diagonal matrix is its own transpose.",
        "Var(Y) = Var(ε) = σ²(SS)⁻¹, and the inverse of SS is S⁻¹S⁻¹.",
    ],
    remark="The rescaled responses are uncorrelated and have equal variances, so all of lecture 4 applies to them.",
    solution='''
        derive_rescaled_errors = r"""
        Var(S Y)
        = S Var(Y) S'
        = S Var(eps) S    # A1
        = sigma^2 S (S S)^-1 S
        = sigma^2 I
        """
    ''',
)


def _uneven_designs(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for n, scale in ((4, 5), (7, 1), (12, 1), (30, 0.1)):
        x = rng.permutation(np.cumsum(rng.uniform(0.5, 2, n)) + 2).round(1)
        sds = (0.4 * x + rng.uniform(0.2, 1, n)).round(1)
        if n == 7:  # a predictor may have ties, and values of both signs
            x = (np.append(x[1:], x[1]) - x.mean()).round(1)
        cases.append((x, (scale * sds).round(2)))
    return cases


def _slope_weights(x: Array) -> Array:
    return np.asarray((x - x.mean()) / np.sum((x - x.mean()) ** 2))


real_sd_of_slope = Exercise(
    cases=with_integers(_uneven_designs),
    reference=lambda x, sds: float(np.linalg.norm(_slope_weights(x) * sds)),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda x, sds: np.sqrt(np.mean(sds**2)) * np.linalg.norm(_slope_weights(x)),
            "This puts the plain average of the variances into the usual formula. Observations far from the mean of x "
            "affect the slope more, so their variances must count for more.",
        ),
        Mistake(
            lambda x, sds: 1 / np.linalg.norm((x - np.average(x, weights=1 / sds**2)) / sds),
            "This is the standard deviation of the weighted least squares slope. The question is about the slope of "
            "the ordinary fit, which gives every observation the same weight.",
        ),
        Mistake(
            lambda x, sds: np.sum((_slope_weights(x) * sds) ** 2),
            "This is the variance of the slope. The question asks for its standard deviation.",
        ),
        Mistake(
            lambda x, sds: np.sqrt(_slope_weights(x) ** 2 @ sds),
            "You used the standard deviations where the formula has variances. It is variances that add.",
        ),
        Mistake(
            lambda x, sds: np.linalg.norm(x * sds) / (x @ x),
            "You did not centre x, so this is for a line through the origin. With an intercept, an observation's "
            "effect on the slope depends on its distance from the mean of x.",
        ),
    ],
    hints=[
        "The slope is Σ (xᵢ − x̄) Yᵢ / Sxx. What multiplies each Yᵢ?",
        "Square each of those constants, multiply by that observation's variance, and add. Then take the square root.",
    ],
    solution="""
        def real_sd_of_slope(x, sds):
            centred = x - x.mean()
            a = centred / np.sum(centred**2)
            return np.sqrt(np.sum(a**2 * sds**2))
    """,
    remark="An observation at the mean of x has aᵢ = 0. However large its variance is, it does not affect the slope. "
    "Yet that variance does affect s, and so the usual standard error.",
    see="lecture 15, The effect of unequal variances",
)


def _two_groups(rng: np.random.Generator) -> list[Case]:
    sizes = ((3, 5), (12, 4), (6, 15), (30, 8))
    *cases, last = [(rng.normal(20, 6, m).round(2), rng.normal(24, 2, n).round(2)) for m, n in sizes]
    # The last responses are small, and have both signs.
    return [*cases, tuple(((group - np.median(group)) / 10).round(3) for group in last)]


def _two_group_fit(first: Array, second: Array) -> Fit:
    in_second = np.repeat([0.0, 1.0], [len(first), len(second)])
    return ols(np.column_stack([np.ones(len(in_second)), in_second]), np.concatenate([first, second]))


def _se_of_difference(first: Array, second: Array, kind: str = "HC2") -> float:
    return float(_two_group_fit(first, second).robust(kind).std_error.iloc[1])


hc2_for_two_groups = Exercise(
    cases=with_integers(_two_groups),
    reference=lambda first, second: _se_of_difference(first, second),
    mistakes=[
        Mistake(
            lambda first, second: _se_of_difference(first, second, "HC0"),
            "This is HC0, which takes each squared residual as it is. HC2 divides it by 1 − h. If you used np.var, "
            "remember that it divides by the size of the group unless you tell it otherwise.",
        ),
        Mistake(
            lambda first, second: _se_of_difference(first, second, "HC3"),
            "This is HC3. HC2 divides each squared residual by 1 − h once, and not by its square.",
        ),
        Mistake(
            lambda first, second: _two_group_fit(first, second).std_error.iloc[1],
            "This is the usual standard error, which pools the two groups into one s². Give each its own variance.",
        ),
        Mistake(
            lambda first, second: _se_of_difference(first, second) ** 2,
            "This is the estimated variance. A standard error is its square root.",
        ),
        Mistake(
            lambda first, second: sum(group.std(ddof=1) / np.sqrt(len(group)) for group in (first, second)),
            "You added the two means' standard errors. Add their variances, and then take the square root.",
        ),
    ],
    hints=[
        "In a group of m observations, each response is multiplied by ±1/m, and each residual is a response minus "
        "the group's mean.",
        "That group adds Σ eᵢ² / (1 − 1/m) / m² to the variance. Simplify, and look for a sample variance.",
    ],
    solution="""
        def hc2_for_two_groups(first, second):
            return np.sqrt(first.var(ddof=1) / len(first) + second.var(ddof=1) / len(second))
    """,
    remark="This is the standard error of Welch's two-sample t-test, which you may know from a first course. "
    "HC2 extends it to any regression. (Welch also lowers the degrees of freedom, which HC2 does not.)",
    see="lecture 15, The sandwich estimator",
)


def _slope_of_averages(power: float) -> float:
    """Each average is weighted by its count raised to `power`."""
    averages = load_nyc().groupby("Decor")["Price"].agg(["mean", "size"]).reset_index()
    averages.columns = ["Decor", "Price", "count"]
    return float(lm("Price ~ Decor", averages, weights=averages["count"] ** power).coef["Decor"])


decor_slope_from_averages = Exercise(
    reference=lambda: _slope_of_averages(1.0),
    tolerance=Tolerance(absolute=1e-4),
    mistakes=[
        Mistake(
            lambda: _slope_of_averages(0.0),
            "This fit has no weights, so it trusts the price of one restaurant as much as the average of twenty.",
        ),
        Mistake(
            lambda: _slope_of_averages(-1.0),
            "Your weights are proportional to the variances, so the noisiest averages count most. Use the reciprocals.",
        ),
        Mistake(
            lambda: _slope_of_averages(0.5),
            "You weighted by one over the standard deviation. That is what multiplies each row. The weight is its "
            "square, one over the variance.",
        ),
        Mistake(
            lambda: _slope_of_averages(2.0),
            "Your weights are the squares of the right ones. An average of m prices has variance σ² / m. If you "
            "rescaled the rows yourself, multiply them by the square root of the weight.",
        ),
    ],
    hints=[
        "What is the variance of an average of m uncorrelated prices, each of variance σ²?",
        "Compare that with σ² / w. Then pass the right column to `lm` as `weights=`.",
    ],
    solution="""
        averages = nyc.groupby("Decor", as_index=False).agg(Price=("Price", "mean"), count=("Price", "size"))
        decor_slope_from_averages = lm("Price ~ Decor", averages, weights=averages["count"]).coef["Decor"]
    """,
    remark="Now fit Price ~ Decor to all 168 restaurants: the slope is exactly the same. With the right weights, the "
    "averages keep all the information that least squares uses to estimate the line.",
    see="lecture 15, Weighted least squares",
)

what_hc3_has_mended = multiple_choice(
    Option(
        "The slope is estimated more precisely than before.",
        "HC3 leaves the estimates as they were, so they are no more precise. For that you would need weights.",
    ),
    Option(
        "A 95% prediction interval covers about 95% of new responses, at any value of the predictor.",
        "A prediction interval depends mostly on the variance of the new error, and the sandwich estimator has no "
        "model of that. The interval is still too wide where the variance is small, and too narrow where it is large.",
    ),
    Option("The slope's 95% interval covers about 95% of the time, if the errors are independent.", is_right=True),
    Option(
        "The slope's 95% interval covers about 95% of the time, even if neighbouring errors are correlated.",
        "The sandwich estimator puts a diagonal matrix in place of Ω. That allows each error its own variance, and "
        "assumes that every covariance is zero.",
    ),
    hints=[
        "Which numbers in the summary change when you call `robust()`, and which stay the same?",
        "HC3 estimates Var(β̂), and does so under A1, A2 and A4.",
    ],
    solution="""
        # Only the estimated covariance of the coefficients has changed.
        what_hc3_has_mended = "c"
    """,
    remark="'Robust' does not mean safe from every problem. These standard errors are robust only to a failure of A3, "
    "and only in a large enough sample.",
    see="lecture 15, Where the remedies fail",
)
