"""Lecture 5: using the normal and χ² distributions, and knowing which results hold without normal errors."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import SIZES, coefficients, predictors, with_ones
from autograder.exercises.properties import (
    A_PROBABILITY,
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    MOMENTS,
)
from mlrlib.arrays import Array

recall_what_a_standard_error_measures = multiple_choice(
    Option("The standard deviation of the estimated slope over repeated samples", is_right=True),
    Option(
        "The standard deviation of the prices about the fitted plane",
        "That is the residual standard error, s. It is in dollars, whereas this number is in dollars per rating point.",
    ),
    Option(
        "The standard deviation of the true slope among the restaurants",
        "The model has one true slope, the same for every restaurant. It is the estimate that varies.",
    ),
    Option(
        "The distance of this estimate from the true slope",
        "If we knew the estimation error in this sample, we could correct the estimate. A standard error says only "
        "how large an estimation error typically is.",
    ),
    hints=[
        "In the model, which quantities are random and which are fixed?",
        "Imagine drawing new errors with the same X, and fitting again.",
    ],
    solution='recall_what_a_standard_error_measures = "a"',
    remark="A standard error estimates the standard deviation of a sampling distribution. This lecture finds the "
    "shape of that distribution.",
    see="lecture 4, Standard errors",
)

recall_eigenvalues_of_a_projection = multiple_choice(
    Option(
        "4 ones and 16 zeros",
        "Those belong to H, which keeps the column space. I − H keeps what is orthogonal to it.",
    ),
    Option(
        "17 ones and 3 zeros",
        "The column of ones is a direction in the column space too, so I − H removes it as well.",
    ),
    Option("16 ones and 4 zeros", is_right=True),
    Option(
        "20 values, each equal to 0.8",
        "The diagonal entries average 0.8. But projecting twice is the same as projecting once, so an eigenvalue "
        "must equal its own square.",
    ),
    hints=[
        "A projection either keeps an eigenvector or sends it to zero.",
        "The eigenvalues add up to the trace, n − p − 1.",
    ],
    solution='recall_eigenvalues_of_a_projection = "c"',
    remark="The residual vector can vary in 16 directions. In this lecture, each of them gives one degree of freedom "
    "of a χ² distribution.",
    see="lecture 3, Properties of the hat matrix",
)


def _planned_studies(rng: np.random.Generator) -> list[Case]:
    cases: list[Case] = []
    for number, (n, p) in enumerate(SIZES):
        X, j = with_ones(predictors(rng, n, p)), int(rng.integers(1, p + 1))
        beta, sigma = coefficients(rng, p + 1), round(rng.uniform(2, 5), 1)
        # Slopes of both signs, each near enough to 0 for the wrong sign to be a real risk.
        beta[j] = round((-1) ** number * rng.uniform(0.5, 1.5) * _sd_of_estimate(X, sigma, j), 2)
        cases.append((X, beta, sigma, j))
    return cases


def _sd_of_estimate(X: Array, sigma: float, j: int) -> float:
    return float(sigma * np.sqrt(np.linalg.inv(X.T @ X)[j, j]))


def _wrong_sign(X: Array, beta: Array, sigma: float, j: int) -> float:
    return float(scipy.stats.norm.sf(abs(beta[j]) / _sd_of_estimate(X, sigma, j)))


chance_of_wrong_sign = Exercise(
    cases=_planned_studies,
    reference=_wrong_sign,
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda X, beta, sigma, j: scipy.stats.norm.sf(beta[j] / _sd_of_estimate(X, sigma, j)),
            "This is the probability of a negative estimate. When the true coefficient is negative, "
            "the wrong sign is positive.",
        ),
        Mistake(
            lambda X, beta, sigma, j: 1 - _wrong_sign(X, beta, sigma, j),
            "This is the probability of the right sign. The distribution is centred on the true value, so your answer "
            "must be less than ½.",
        ),
        Mistake(
            lambda X, beta, sigma, j: 2 * _wrong_sign(X, beta, sigma, j),
            "You counted both tails. Only an estimation error in the direction of zero can change the sign.",
        ),
        Mistake(
            lambda X, beta, sigma, j: scipy.stats.norm.sf(abs(beta[j]) / _sd_of_estimate(X, sigma, j) ** 2),
            "You used the variance as the scale. SciPy's normal distribution takes the standard deviation.",
        ),
        Mistake(
            lambda X, beta, sigma, j: scipy.stats.t.sf(
                abs(beta[j]) / _sd_of_estimate(X, sigma, j), len(X) - X.shape[1]
            ),
            "You used the t distribution, which belongs to a ratio with σ̂ in the denominator. The estimate itself "
            "is normal.",
        ),
    ],
    hints=[
        "Write down the mean and standard deviation of estimate j. Sketch its normal density and mark 0.",
        "Zero lies |βⱼ| / (σ√Cⱼⱼ) standard deviations from the centre. You want the one tail beyond it.",
    ],
    solution="""
        def chance_of_wrong_sign(X, beta, sigma, j):
            sd = sigma * np.sqrt(np.linalg.inv(X.T @ X)[j, j])
            return stats.norm.sf(abs(beta[j]) / sd)
    """,
    remark="Try it on East: `chance_of_wrong_sign(X, beta.to_numpy(), sigma, 3)`. Our ten restaurants give the wrong "
    "sign about three times in ten. All 168, in `fit.X.to_numpy()`, do so about once in 75. Given a guess at β and σ, "
    "you can ask this before collecting any responses.",
    see="lecture 5, The distribution of the estimates",
)


def _estimates_of_sigma(rng: np.random.Generator) -> list[Case]:
    return [(round(rng.uniform(2, 9), 1), n - p - 1) for n, p in SIZES]


def _ratios(df: int, tail: float = 0.025) -> Array:
    return np.asarray(df / scipy.stats.chi2(df).ppf([1 - tail, tail]))


limits_for_sigma = Exercise(
    cases=_estimates_of_sigma,
    reference=lambda s, df: s * np.sqrt(_ratios(df)),
    properties=[MADE_OF_SQUARES],
    tolerance=Tolerance(relative=1e-4),
    mistakes=[
        Mistake(
            lambda s, df: s**2 * _ratios(df),
            "These are limits for the variance σ². One more step turns them into limits for σ.",
        ),
        Mistake(
            lambda s, df: s * np.sqrt(_ratios(df))[::-1],
            "The limits are in the wrong order. σ is in the denominator, so the upper quantile gives the lower limit.",
        ),
        Mistake(
            lambda s, df: s / np.sqrt(_ratios(df))[::-1],
            "This is the range in which σ̂ would fall if σ were equal to s. Solve the inequalities for σ instead.",
        ),
        Mistake(
            lambda s, df: s * np.sqrt(_ratios(df, tail=0.05)),
            "You left 5% in each tail, which makes a 90% interval. The two tails together should contain 5%.",
        ),
    ],
    hints=[
        "With probability 0.95, df × s² / σ² lies between the 2.5% and 97.5% quantiles of the χ² distribution.",
        "Solve each inequality for σ. Taking reciprocals reverses them. `stats.chi2(df).ppf` gives the quantiles.",
    ],
    solution="""
        def limits_for_sigma(s, df):
            low, high = stats.chi2(df).ppf([0.025, 0.975])
            return s * np.sqrt(df / high), s * np.sqrt(df / low)
    """,
    remark="For the restaurants, s = 5.72 on 164 degrees of freedom gives 5.16 to 6.41 dollars. "
    "This interval depends strongly on the errors being normal, however large n is.",
    see="lecture 5, The distribution of the variance estimator",
)

claim_that_survives_skew = multiple_choice(
    Option(
        r"`limits_for_sigma` gives an interval that contains $\sigma$ in 95% of such samples.",
        "The variance of σ̂² depends on the kurtosis of the errors. If that is not 3, the χ² distribution gives the "
        "wrong variance, however large n is.",
    ),
    Option("The `Food` slope is within 1.96 standard errors of the true slope in 95% of such samples.", is_right=True),
    Option(
        r"The mean price $\bar Y$ is independent of $\hat\sigma$.",
        "With skewed errors, the estimated mean and σ̂ stay correlated at every n: a few large positive errors "
        "raise both.",
    ),
    Option(
        "The estimated coefficient for being on a boat has a normal distribution.",
        "That estimate depends mainly on the errors of two restaurants. More observations of other restaurants do not "
        "change this, so its distribution stays skewed.",
    ),
    hints=[
        "The central limit theorem needs a sum of many terms, none of which dominates. Which observations have "
        "most of the weight in each estimate?",
        "Which claim needs only that σ̂ be close to σ, and nothing about how it varies?",
    ],
    solution="""
        # The slope averages many errors, and the ratio of σ̂ to σ is close to 1.
        claim_that_survives_skew = "b"
    """,
    remark="The numerator is nearly normal by the central limit theorem, and σ̂ is so close to σ that its "
    "distribution no longer matters. The boats have high leverage, but almost no weight in the Food slope.",
    see="lecture 5, When the errors are not normal",
)


derive_sse_of_errors = derivation(
    "e'e",
    "eps'(I - H) eps",
    known=MOMENTS,
    allowed=1,
    see="lecture 5, The distribution of the variance estimator",
    hints=[
        "Lecture 4 wrote e in terms of ε. That step needs an assumption.",
        "Transpose the product. Then use that I − H is symmetric and idempotent.",
    ],
    remark=(
        "SSE is the squared length of the part of ε that is orthogonal to the column space. This is the form that "
        "the lemma needs."
    ),
    solution='''
        derive_sse_of_errors = r"""
        e'e
        = ((I - H) eps)'((I - H) eps)    # A1
        = eps'(I - H)(I - H) eps
        = eps'(I - H) eps
        """
    ''',
)

derive_uncorrelated = derivation(
    "Cov(beta_hat, e)",
    "0",
    known=MOMENTS,
    see="lecture 5, The estimates and the variance estimator are independent",
    hints=[
        "Write β̂ and e as fixed matrices times the same random vector, and use Cov(AU, BU) = A Var(U) Bᵀ.",
        "After A3 and A4 you have σ²(XᵀX)⁻¹Xᵀ(I − H). What is Xᵀ(I − H)?",
    ],
    remark=("No normality was needed for this. It is needed for the next step, from uncorrelated to independent."),
    solution='''
        derive_uncorrelated = r"""
        Cov(beta_hat, e)
        = Cov(C X' Y, (I - H) Y)
        = C X' Var(Y) (I - H)'
        = sigma^2 C X'(I - H)    # A3 A4
        = 0
        """
    ''',
)
