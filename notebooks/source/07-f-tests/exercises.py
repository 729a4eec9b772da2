"""Lecture 7: the level of many tests, a hypothesis as a reduced model, reading an F-test, and power."""

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    DISTRIBUTIONS,
    ESTIMATE_OF_SIGMA,
    EXTRA_SUM_OF_SQUARES,
    NESTED,
    PARTIAL_F_TEST,
    PARTS_OF_F,
    TWO_HATS,
)
from mlrlib import lm, load_nyc, partial_f_test

recall_p_values_under_the_null = multiple_choice(
    Option(
        "In 5% of small samples, and fewer large ones",
        "The estimate does approach zero, but its standard error shrinks at the same rate.",
    ),
    Option(
        "In 5% of small samples, and more large ones",
        "More observations make it easier to detect a coefficient that is not zero. This one is exactly zero.",
    ),
    Option("In 5% of samples, whatever their size", is_right=True),
    Option(
        "In 2.5% of samples, whatever their size",
        "That counts one tail. A two-sided p-value is small when t is far from zero on either side.",
    ),
    hints=[
        "The null hypothesis is true here, so any rejection is a Type I error.",
        "How is the critical value chosen?",
    ],
    solution='recall_p_values_under_the_null = "c"',
    remark="The significance level is the Type I error rate of one test. We are about to see what happens when there "
    "are many tests.",
    see="lecture 6, The significance level and the two types of error",
)

recall_projection_lemma = multiple_choice(
    Option(r"$\chi^2$ on 2 degrees of freedom", is_right=True),
    Option(
        r"$\chi^2$ on 48 degrees of freedom",
        "That is the distribution for I − P, whose trace is 50 − 2.",
    ),
    Option(
        r"$\chi^2$ on 50 degrees of freedom",
        "That is the distribution of εᵀε / σ², which uses the whole of ε. Pε is only its projection on a subspace.",
    ),
    Option(
        "Normal, with mean 0 and variance 2",
        "Pε is normal, but εᵀPε is its squared length, which cannot be negative.",
    ),
    hints=[
        "εᵀPε is the squared length of Pε.",
        "The trace is the dimension of the subspace that P projects on. Each dimension gives one squared standard "
        "normal variable.",
    ],
    solution='recall_projection_lemma = "a"',
    remark="This is the projection lemma. We shall use it twice, for the numerator and the denominator of F.",
    see="lecture 5, The distribution of the variance estimator",
)

recall_forcing_a_slope_to_zero = multiple_choice(
    Option(
        "It falls, if the true slope is zero",
        "SSE measures the fit to these data, and not closeness to the true coefficients. Even the true β cannot give "
        "a smaller SSE than β̂.",
    ),
    Option("It rises, whatever the true slope is", is_right=True),
    Option(
        "It stays the same, as the other coefficients compensate",
        "The others can compensate in part. To compensate fully, this column would have to be a linear "
        "combination of theirs, which A2 rules out.",
    ),
    hints=[
        "The new coefficients are one more candidate b for the original model.",
        "Under A2, how many candidates achieve the smallest SSE?",
    ],
    solution='recall_forcing_a_slope_to_zero = "b"',
    remark="Dropping a predictor raises SSE even when its true slope is zero. A test must ask whether the increase is "
    "more than chance would explain.",
    see="lecture 2, Why the solution is the minimum",
)


def _families(rng: np.random.Generator) -> list[Case]:
    return [(m, round(float(rng.uniform(0.04, 0.2)), 2)) for m in (2, 5, 20, 100)]


level_for_each_test = Exercise(
    cases=_families,
    reference=lambda m, overall: 1 - (1 - overall) ** (1 / m),
    mistakes=[
        Mistake(
            lambda m, overall: overall / m,
            "This is Bonferroni's level. It is valid, but for independent tests the probability of at least one Type I "
            "error is then a little below the target. Solve the equation for independent tests exactly.",
        ),
        Mistake(
            lambda m, overall: 1 - (1 - overall) ** m,
            "This is the probability of at least one Type I error when every test is run at the overall level. "
            "You need to go the other way, from the overall probability to the level of one test.",
        ),
        Mistake(
            lambda m, overall: (1 - overall) ** (1 / m),
            "This is the probability that one test does not reject. Its level is the probability that it rejects.",
        ),
        Mistake(
            lambda m, overall: overall ** (1 / m),
            "At this level, the target is the probability that all the tests reject. It should be the probability "
            "that at least one does.",
        ),
    ],
    hints=[
        "There is no Type I error only if none of the m tests rejects.",
        "Solve (1 − α)ᵐ = 1 − overall for α. An mth root is the power 1 / m.",
    ],
    solution="""
        def level_for_each_test(m, overall):
            return 1 - (1 - overall) ** (1 / m)
    """,
    remark="This is Šidák's correction. For 100 tests and an overall 5% it gives 0.000513, against Bonferroni's "
    "0.0005, so the simpler rule loses very little power when the tests are independent.",
    see="lecture 7, Multiple testing",
)

_SEPARATE, _SHARED = "Price ~ Food + Decor + East", "Price ~ I(Food + Decor) + East"


def _f_against(reduced: str) -> float:
    nyc = load_nyc()
    return partial_f_test(lm(reduced, nyc), lm(_SEPARATE, nyc)).statistic


def _f_over_reduced_variance() -> float:
    reduced, full = lm(_SHARED, load_nyc()), lm(_SEPARATE, load_nyc())
    return (reduced.sse - full.sse) / reduced.sigma**2


f_for_equal_slopes = Exercise(
    reference=lambda: _f_against(_SHARED),
    properties=[MADE_OF_SQUARES],
    tolerance=Tolerance(absolute=1e-4),
    mistakes=[
        Mistake(
            lambda: _f_against(_SHARED) / 2,
            "You divided by r = 2. The hypothesis mentions two slopes, but it makes only one restriction: "
            "count the columns of the two design matrices.",
        ),
        Mistake(
            lambda: _f_against("Price ~ East"),
            "This tests whether both slopes are zero. The hypothesis allows any value, if it is the same for both.",
        ),
        Mistake(
            lambda: _f_against("Price ~ Food + East"),
            "This tests whether the slope of Decor is zero. Under the hypothesis, both ratings stay in the model, "
            "with one common slope.",
        ),
        Mistake(
            lambda: _f_against("Price ~ I(Food - Decor) + East"),
            "Your reduced model makes the two slopes opposite. Put β₁ = β₂ in the model, and collect the terms.",
        ),
        Mistake(
            lambda: -_f_against(_SHARED),
            "The two SSEs are swapped. The reduced model has the larger one, and F is never negative.",
        ),
        Mistake(
            _f_over_reduced_variance,
            "You divided by the reduced model's s². Use the full model's, which estimates σ² whether or not "
            "the hypothesis is true.",
        ),
        Mistake(
            lambda: (lm(_SHARED, load_nyc()).sigma / lm(_SEPARATE, load_nyc()).sigma) ** 2,
            "This is the ratio of the two models' s². The numerator of F is the decrease in SSE per restriction.",
        ),
    ],
    hints=[
        "Call the common slope γ. What does γ × Food + γ × Decor simplify to?",
        "The reduced model has a single column for the total of the two ratings. In a formula, write "
        "`I(Food + Decor)`. Keep East in both models.",
    ],
    solution="""
        separate = lm("Price ~ Food + Decor + East", nyc)
        shared = lm("Price ~ I(Food + Decor) + East", nyc)
        f_for_equal_slopes = (shared.sse - separate.sse) / 1 / separate.sigma**2
    """,
    remark="F is below 1, so the data give no reason to think that a point of decor and a point of food go with "
    "different increases in price. That does not show that the slopes are equal. The square root of F is the absolute "
    "value of the t statistic that lecture 6 found for their difference.",
    see="lecture 7, The partial F-test",
)

what_the_model_f_says = multiple_choice(
    Option(
        "All three slopes differ from zero.",
        "The opposite of 'all are zero' is 'at least one is not'. One strong predictor among useless ones is "
        "enough to make F large.",
    ),
    Option("At least one of the three slopes differs from zero.", is_right=True),
    Option(
        "The intercept and at least one slope differ from zero.",
        "The intercept is in both of the models that are compared, so the test says nothing about it.",
    ),
    Option(
        "No curved model would fit better.",
        "The test compares the model only with a constant. A plane can fit much better than a constant even when the "
        "true relation is curved. To see curvature you need the residual plots of lecture 10.",
    ),
    hints=["Write down the reduced model.", "Rejecting the null hypothesis says only that the reduced model is wrong."],
    solution="""
        # The null hypothesis is that all three slopes are zero, and b is its opposite.
        what_the_model_f_says = "b"
    """,
    remark="A large model F is evidence that some slope is not zero. It does not say which slopes matter, "
    "or that the model has the right form, and it does not protect the separate t-tests from Type I errors.",
    see="lecture 7, The model F-test",
)

_LAMBDA_PER_RESTAURANT, _TARGET_POWER = 0.027, 0.8


def _smallest_sample(r: int = 1, level: float = 0.05, fixed_df: int | None = None) -> int:
    n = np.arange(10, 1000)
    df = fixed_df or n - 3 - r
    power = scipy.stats.ncf.sf(scipy.stats.f.isf(level, r, df), r, df, _LAMBDA_PER_RESTAURANT * n)
    return int(n[power >= _TARGET_POWER][0])


restaurants_for_power = Exercise(
    reference=lambda: _smallest_sample(r=1),
    mistakes=[
        Mistake(
            lambda: _smallest_sample(r=2),
            "This is the sample size for a test of two columns. Here East is tested alone, so r = 1.",
        ),
        Mistake(
            lambda: _smallest_sample() - 1,
            "With this many restaurants the power is still just under 0.8. You need the first n that reaches it.",
        ),
        Mistake(
            lambda: _smallest_sample(fixed_df=163),
            "You kept the degrees of freedom of the lecture's fit. They change with n: here they are n − 4.",
        ),
        Mistake(
            lambda: _smallest_sample(level=0.025),
            "You put 2.5% in the upper tail, as for a two-sided t-test. After squaring, both tails of t become "
            "the upper tail of F, so that tail holds the whole 5%.",
        ),
        Mistake(
            lambda: np.ceil(scipy.stats.norm.ppf([0.975, _TARGET_POWER]).sum() ** 2 / _LAMBDA_PER_RESTAURANT),
            "This is what the normal approximation gives, which treats σ as known. Use the noncentral F distribution.",
        ),
    ],
    hints=[
        "For each n, find the residual degrees of freedom, the critical value and λ. The model has four coefficients.",
        "The lecture's `power(noncentrality, r, df)` does the work for one n. Raise n until it reaches 0.8.",
    ],
    solution="""
        size = 10
        while stats.ncf.sf(stats.f.isf(0.05, 1, size - 4), 1, size - 4, 0.027 * size) < 0.8:
            size += 1
        restaurants_for_power = size
    """,
    remark="A test of one coefficient needs λ of about 8 for 80% power. Since λ grows with the square of the effect, "
    "a premium half as large would take about four times as many restaurants.",
    see="lecture 7, Power",
)


derive_difference_of_hats = derivation(
    "(H - H_red)(H - H_red)",
    "H - H_red",
    **NESTED,
    known=TWO_HATS,
    see="lecture 7, The partial F-test",
    hints=[
        "Multiply out, keeping the factors in order. Two of the four terms are squares of hat matrices.",
        "H H_red = H_red, and its transpose simplifies the other cross term.",
    ],
    remark=(
        "So the difference is itself a projection matrix. It projects on the part of the full model's column space "
        "that is orthogonal to the reduced model's."
    ),
    solution='''
        derive_difference_of_hats = r"""
        (H - H_red)(H - H_red)
        = H H - H H_red - H_red H + H_red H_red
        = H - H H_red - H_red H + H_red
        = H - H_red - H_red + H_red
        = H - H_red
        """
    ''',
)

derive_extra_uncorrelated = derivation(
    "Cov(D Y, e)",
    "0",
    **NESTED,
    known=TWO_HATS,
    see="lecture 7, The partial F-test",
    hints=[
        "e is (I − H)Y, so both are linear transformations of Y.",
        "After A3 and A4 you have σ²(H − H_red)(I − H). Multiply out, and simplify HH and H_red H.",
    ],
    remark=(
        "The numerator and the denominator of F are functions of projections of Y on orthogonal subspaces. With normal "
        "errors, that makes them independent."
    ),
    solution='''
        derive_extra_uncorrelated = r"""
        Cov(D Y, e)
        = D Var(Y) (I - H)'
        = sigma^2 D (I - H)    # A3 A4
        = sigma^2 (H - H H - H_red + H_red H)
        = 0
        """
    ''',
)

_PROPERTIES_OF_D = (*EXTRA_SUM_OF_SQUARES, "tr(D) = r", "SSE_red - SSE = ||D Y||^2")

derive_extra_chi_squared = derivation(
    goal="(SSE_red - SSE) / sigma^2 ~ chi2(r)",
    **PARTIAL_F_TEST,
    known=_PROPERTIES_OF_D,
    outline="""
        D Y = ...
        = D eps
        tr(D) = ...
        (SSE_red - SSE) / sigma^2 = ...
        ~ chi2(r)
    """,
    see="lecture 7, The distribution of the F statistic",
    hints=[
        "The projection lemma needs a quadratic form in ε, an idempotent matrix, and that matrix's trace.",
        "Under H₀, Y = X_red β_red + ε. Multiply by D, and use D X_red = 0.",
        "The extra sum of squares is ‖DY‖², which is (DY)ᵀ(DY). Substitute DY = Dε, and cite A5 for the lemma.",
    ],
    remark="This is the only part of the F-test that needs H₀. If H₀ is false, DY does not have mean 0.",
    solution='''
        derive_extra_chi_squared = r"""
        D Y = D (X_red beta_red + eps)    # A1 H0
        = D eps
        tr(D) = r
        (SSE_red - SSE) / sigma^2 = ||D Y||^2 / sigma^2
        = eps'D eps / sigma^2
        ~ chi2(r)    # A3 A4 A5
        """
    ''',
)

derive_extra_independent = derivation(
    goal="SSE_red - SSE and SSE are independent",
    **PARTIAL_F_TEST,
    known=[*_PROPERTIES_OF_D, "(SSE_red - SSE) / sigma^2 ~ chi2(r)"],
    see="lecture 7, The distribution of the F statistic",
    hints=[
        "Follow lecture 5's proof that β̂ and SSE are independent.",
        "Each sum of squares is the squared length of a normal vector. Which two vectors are they?",
        "You have shown that Cov(DY, e) = 0. With A5, what follows about DY and e?",
    ],
    remark="This holds whether or not H₀ is true. SSE_red itself is not independent of SSE, since it contains SSE.",
    solution='''
        derive_extra_independent = r"""
        Cov(D Y, e) = 0
        D Y and e are independent    # A5
        SSE_red - SSE = ||D Y||^2
        SSE_red - SSE and SSE are independent
        """
    ''',
)

derive_f = derivation(
    goal="((SSE_red - SSE) / r) / (SSE / (n - p - 1)) ~ F(r, n - p - 1)",
    **PARTIAL_F_TEST,
    known=PARTS_OF_F,
    see="lecture 7, The distribution of the F statistic",
    hints=[
        "The definition of the F distribution needs three things. Give each its own line.",
        "Divide each sum of squares by σ², and name the results with `let`. One of their distributions needs `# H0`.",
        "Say that U and V are independent. Then form (U / r) / (V / (n − p − 1)), in which σ² cancels.",
    ],
    remark="As in the t statistic, the unknown σ cancels. Only the numerator's distribution needed H₀.",
    solution='''
        derive_f = r"""
        let U = (SSE_red - SSE) / sigma^2
        let V = SSE / sigma^2
        U ~ chi2(r)    # H0
        V ~ chi2(n - p - 1)
        U and V are independent
        ((SSE_red - SSE) / r) / (SSE / (n - p - 1))
        = (U / r) / (V / (n - p - 1))
        ~ F(r, n - p - 1)
        """
    ''',
)

derive_f_is_t_squared = derivation(
    "(SSE_red - SSE) / s^2",
    "(u'beta_hat / (s sqrt(u'C u)))^2",
    fixed={"u": "p + 1 x 1"},
    define=["v = X C u", "D = v v' / (v'v)", "SSE_red = SSE + Y'D Y"],
    short=ESTIMATE_OF_SIGMA,
    known=["D D = D"],
    see="lecture 7, The F-test of one coefficient is the t-test",
    hints=[
        "The extra sum of squares is YᵀDY, and here D = vvᵀ / (vᵀv).",
        "Find vᵀY and vᵀv first, each in a chain of its own, from v = XCu.",
        "vᵀY is uᵀβ̂, and vᵀv is uᵀCu. Substitute both in (vᵀY)² / (vᵀv).",
    ],
    remark="No assumption about the errors was needed. The two statistics agree for any data.",
    solution='''
        derive_f_is_t_squared = r"""
        v'Y = u'C X'Y = u'beta_hat
        v'v = u'C X'X C u = u'C u
        (SSE_red - SSE) / s^2
        = Y'D Y / s^2
        = (v'Y)^2 / (s^2 v'v)
        = (u'beta_hat)^2 / (s^2 u'C u)
        = (u'beta_hat / (s sqrt(u'C u)))^2
        """
    ''',
)

derive_square_of_t = derivation(
    goal="((a'beta_hat - a'beta) / (s sqrt(a'C a)))^2 ~ F(1, n - p - 1)",
    fixed={"a": "p + 1 x 1"},
    short=ESTIMATE_OF_SIGMA,
    known=DISTRIBUTIONS,
    see="lecture 7, The F-test of one coefficient is the t-test",
    hints=[
        "Begin with the Z and V from which lecture 5 built the t statistic.",
        "The definition of F needs two independent χ² variables. What is the distribution of Z²?",
        "Z² is χ² on 1 degree of freedom, and is independent of V. Write t² as (Z² / 1) / (V / (n − p − 1)).",
    ],
    remark="So the critical value of F on 1 and n − p − 1 degrees of freedom is the square of the two-sided one of t.",
    solution='''
        derive_square_of_t = r"""
        let Z = (a'beta_hat - a'beta) / (sigma sqrt(a'C a))
        let V = SSE / sigma^2
        Z ~ N(0, 1)
        Z^2 ~ chi2(1)
        V ~ chi2(n - p - 1)
        Z^2 and V are independent
        ((a'beta_hat - a'beta) / (s sqrt(a'C a)))^2
        = (Z^2 / 1) / (V / (n - p - 1))
        ~ F(1, n - p - 1)
        """
    ''',
)
