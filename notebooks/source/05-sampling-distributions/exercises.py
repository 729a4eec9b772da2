"""Lecture 5: using the normal and χ² distributions, and knowing which results hold without normal errors."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import SIZES, coefficients, predictors, with_last_negated, with_ones
from autograder.exercises.properties import (
    A_PROBABILITY,
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    DISTRIBUTIONS,
    ESTIMATE_OF_SIGMA,
    MOMENTS,
    NORMAL_ESTIMATES,
    RESIDUAL_FORM,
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
        if number == 1:
            j = p
        if number == 2:  # the question allows the intercept too
            j, sigma = 0, 10 * sigma
        if number == 4:
            X, sigma = with_last_negated(X), round(sigma / 10, 2)
        # Slopes of both signs, each near enough to 0 for the wrong sign to be a real risk.
        beta[j] = round((-1) ** number * rng.uniform(0.5, 1.5) * _sd_of_estimate(X, sigma, j), 3)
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
    *cases, (s, df) = [(round(rng.uniform(2, 9), 1), n - p - 1) for n, p in SIZES]
    return [*cases, (round(s / 100, 3), df)]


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

derive_normal_estimates = derivation(
    goal="beta_hat ~ N(beta, sigma^2 C)",
    known=MOMENTS,
    outline="""
        eps ~ ...
        beta_hat = ...
        beta_hat ~ N(beta, sigma^2 C)
    """,
    see="lecture 5, The distribution of the estimates",
    hints=[
        "Which vector do the assumptions say is normal? Give its distribution, and cite the assumption.",
        "A fixed vector plus a fixed matrix times a normal vector is normal. Write β̂ in that form.",
        "Substitute Y = Xβ + ε in β̂ = CXᵀY. Lecture 4 has already found the mean and the covariance.",
    ],
    remark="Only the shape is new. The mean and the covariance did not need normal errors.",
    solution='''
        derive_normal_estimates = r"""
        eps ~ N(0, sigma^2 I)    # A3 A4 A5
        beta_hat = C X'(X beta + eps)    # A1
        = beta + C X'eps
        beta_hat ~ N(beta, sigma^2 C)
        """
    ''',
)

derive_chi_squared = derivation(
    goal="SSE / sigma^2 ~ chi2(n - p - 1)",
    short=ESTIMATE_OF_SIGMA,
    known=[*RESIDUAL_FORM, NORMAL_ESTIMATES],
    outline="""
        (I - H)(I - H) = I - H
        tr(I - H) = ...
        SSE / sigma^2 = ...
        ~ chi2(n - p - 1)    # Which assumption does the lemma need?
    """,
    see="lecture 5, The distribution of the variance estimator",
    hints=[
        "The projection lemma is about εᵀPε / σ². What is P here?",
        "You have just written SSE in terms of ε. Divide that by σ².",
        "P is I − H, and its trace gives the degrees of freedom. The lemma needs normal errors, so cite A5.",
    ],
    remark="The degrees of freedom are the trace of I − H: the number of directions in which the residuals can vary.",
    solution='''
        derive_chi_squared = r"""
        (I - H)(I - H) = I - H
        tr(I - H) = n - p - 1
        SSE / sigma^2 = eps'(I - H) eps / sigma^2
        ~ chi2(n - p - 1)    # A3 A4 A5
        """
    ''',
)

derive_independence = derivation(
    goal="beta_hat and SSE are independent",
    short=ESTIMATE_OF_SIGMA,
    known=[*RESIDUAL_FORM, "Cov(beta_hat, e) = 0", NORMAL_ESTIMATES, "SSE / sigma^2 ~ chi2(n - p - 1)"],
    outline="""
        Cov(beta_hat, e) = 0
        ...
        beta_hat and SSE are independent
    """,
    see="lecture 5, The estimates and the variance estimator are independent",
    hints=[
        "Zero covariance gives independence only for vectors that are jointly normal. Is SSE normal?",
        "SSE is a function of a vector that is normal. Work with that vector first.",
        "β̂ and e are both linear in ε, so A5 makes them jointly normal. Say what follows, and then use SSE = eᵀe.",
    ],
    remark="Normality is needed once, to go from uncorrelated to independent. Then any function of e will do.",
    solution='''
        derive_independence = r"""
        Cov(beta_hat, e) = 0
        beta_hat and e are independent    # A5
        beta_hat and SSE are independent
        """
    ''',
)

derive_t = derivation(
    goal="(a'beta_hat - a'beta) / (s sqrt(a'C a)) ~ t(n - p - 1)",
    fixed={"a": "p + 1 x 1"},
    short=ESTIMATE_OF_SIGMA,
    known=DISTRIBUTIONS,
    outline="""
        let Z = (a'beta_hat - a'beta) / (sigma sqrt(a'C a))
        let V = ...
        ...
        (a'beta_hat - a'beta) / (s sqrt(a'C a)) ~ t(n - p - 1)
    """,
    see="lecture 5, The t distribution",
    hints=[
        "The definition of the t distribution needs three things. Give each its own line.",
        "Result 1 gives the distribution of Z, and result 2 gives a χ² variable to call V.",
        "Z is a function of β̂, and V of SSE, so result 3 applies. Then form Z / √(V / (n − p − 1)).",
    ],
    remark="Each of the first three results gave one part of the definition, and the unknown σ cancelled.",
    solution='''
        derive_t = r"""
        let Z = (a'beta_hat - a'beta) / (sigma sqrt(a'C a))
        let V = SSE / sigma^2
        Z ~ N(0, 1)
        V ~ chi2(n - p - 1)
        Z and V are independent
        (a'beta_hat - a'beta) / (s sqrt(a'C a))
        = Z / sqrt(V / (n - p - 1))
        ~ t(n - p - 1)
        """
    ''',
)
