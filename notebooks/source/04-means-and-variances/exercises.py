"""Lecture 4: the standard error of a difference, another linear estimator, and duplicated rows."""

import numpy as np

from autograder import Case, Exercise, Mistake, Option, Tolerance, derivation, multiple_choice
from autograder.exercises.cases import with_integers
from autograder.exercises.results import (
    COVARIANCE,
    ESTIMATE_OF_SIGMA,
    GEOMETRY,
    MEAN,
    MODEL,
    MOMENTS,
    RESIDUALS,
)
from mlrlib import lm, load_nyc
from mlrlib.arrays import Array

recall_shift_along_a_column = multiple_choice(
    Option(
        "The residuals, but not the fitted values",
        "The change Xc lies in the column space, so the fit can follow it exactly. What is HXc?",
    ),
    Option(
        "Both the fitted values and the residuals",
        "Only the part of a change that is orthogonal to the column space affects the residuals. What is (I − H)Xc?",
    ),
    Option(
        "Neither the fitted values nor the residuals",
        "H stays the same, but Y does not. The fitted values and residuals add up to Y, so one of them must change.",
    ),
    Option("The fitted values, but not the residuals", is_right=True),
    hints=[
        "The fitted values are HY, and the residuals are (I − H)Y.",
        "Use HX = X.",
    ],
    solution='recall_shift_along_a_column = "d"',
    remark="I − H removes anything of the form Xc. It removes Xβ too, so the residuals can tell us about the errors "
    "alone.",
    see="lecture 3, Properties of the hat matrix",
)

recall_variance_of_a_weighted_sum = multiple_choice(
    Option(
        "2",
        "The weights act on the mean in that way. In a variance, they are squared.",
    ),
    Option(
        "8",
        "Subtracting a random quantity adds uncertainty. The weight −1 is squared, which gives +1.",
    ),
    Option("10", is_right=True),
    Option(
        "16",
        "You added the standard deviations, 3 and 1, and squared the total. It is variances that add.",
    ),
    hints=[
        "The variance of aᵀU is aᵀVa.",
        "Here V = I and a = (3, −1).",
    ],
    solution='recall_variance_of_a_weighted_sum = "c"',
    remark="With uncorrelated entries of equal variance, the squared weights add up. Every estimate in this lecture "
    "is a weighted sum.",
    see="lecture 0, Linear maps",
)


def _variance_of_combination(covariances: float) -> float:
    """The two slopes' variances, plus this many times their covariance."""
    cov = lm("Price ~ Food + Decor + East", load_nyc()).cov.loc[["Food", "Decor"], ["Food", "Decor"]].to_numpy()
    return float(np.trace(cov) + covariances * cov[0, 1])


def _combined_standard_errors(sign: int) -> float:
    se = lm("Price ~ Food + Decor + East", load_nyc()).std_error
    return float(se["Food"] + sign * se["Decor"])


_NOT_ADDITIVE = (
    "Standard errors do not add or subtract. Work with variances and the covariance, and take the square root last."
)

decor_food_gap_se = Exercise(
    reference=lambda: np.sqrt(_variance_of_combination(-2)),
    # Loose enough for an answer worked out by hand to two decimal places.
    tolerance=Tolerance(absolute=0.006),
    mistakes=[
        Mistake(
            lambda: np.sqrt(_variance_of_combination(0)),
            "You treated the two estimates as uncorrelated. They come from the same prices, "
            "and their covariance is part of the variance of their difference.",
            see="lecture 4, The covariance of the estimates",
        ),
        Mistake(
            lambda: np.sqrt(_variance_of_combination(2)),
            "This is the standard error of the sum of the slopes. For a difference, the covariance is subtracted.",
        ),
        Mistake(
            lambda: np.sqrt(_variance_of_combination(-1)),
            "You counted the covariance once. It appears on both sides of the diagonal, so it counts twice.",
        ),
        Mistake(
            lambda: _variance_of_combination(-2),
            "This is the variance of the difference. A standard error is its square root.",
        ),
        Mistake(lambda: _combined_standard_errors(1), _NOT_ADDITIVE),
        Mistake(lambda: _combined_standard_errors(-1), _NOT_ADDITIVE),
        Mistake(lambda: -_combined_standard_errors(-1), _NOT_ADDITIVE),
    ],
    hints=[
        "Write the difference as aᵀβ̂. Which four numbers go in a?",
        "The coefficients are in the order intercept, Food, Decor, East, so a = (0, −1, 1, 0).",
        "The variance of aᵀβ̂ is aᵀ Var(β̂) a. Use the estimated covariance matrix, and then take the square root.",
    ],
    solution="""
        fit = lm("Price ~ Food + Decor + East", nyc)
        a = np.array([0, -1, 1, 0])
        decor_food_gap_se = np.sqrt(a @ fit.cov @ a)
    """,
    remark="The difference of 0.37 has a standard error of 0.39, so these data cannot tell us which slope is the "
    "larger. The negative covariance makes the difference less precise: when one slope is too high, the other tends "
    "to be too low.",
    see="lecture 4, Standard errors",
)


def _unsorted_predictors(rng: np.random.Generator) -> list[Case]:
    small, medium, large = (np.sort(rng.choice(np.arange(1.0, 60), n, replace=False)) for n in (5, 9, 30))
    # Rolling a sorted array puts both extremes inside it, so using its first and last entries is wrong.
    return [(np.roll(small, 2),), (np.roll((medium - medium[3]) / 10, 1),), (np.roll(large, -1),)]


def _variance_ratio(x: Array) -> float:
    return float(2 * np.sum((x - x.mean()) ** 2) / np.ptp(x) ** 2)


endpoint_variance_ratio = Exercise(
    cases=with_integers(_unsorted_predictors),
    reference=_variance_ratio,
    mistakes=[
        Mistake(
            lambda x: _variance_ratio(x) / 2,
            "This is half the ratio. The two-point slope uses two responses, and each adds σ² to the variance of "
            "their difference.",
        ),
        Mistake(
            lambda x: 1 / _variance_ratio(x),
            "The ratio is upside down. The variance of the two-point slope goes in the numerator, and then the "
            "Gauss–Markov theorem says that the ratio is at least 1.",
        ),
        Mistake(
            lambda x: _variance_ratio(x) * np.ptp(x),
            "Dividing a random variable by a constant divides its variance by the square of that constant.",
        ),
        Mistake(
            lambda x: _variance_ratio(x) * np.ptp(x) ** 2 / (x[-1] - x[0]) ** 2,
            "You used the first and last entries of x, but x is not sorted. The two-point slope uses the smallest "
            "and largest entries.",
        ),
        Mistake(
            lambda x: 2 * np.sum(x**2) / np.ptp(x) ** 2,
            "The variance of the least squares slope uses the sum of squares of x about its mean, and not about 0.",
            see="lecture 4, What makes a slope precise",
        ),
    ],
    hints=[
        "The denominator of the two-point slope is a constant. What is the variance of a difference of two "
        "uncorrelated responses?",
        "The variance of the two-point slope is 2σ² divided by the squared range of x. The least squares slope has "
        "variance σ² / Sxx.",
    ],
    solution="""
        def endpoint_variance_ratio(x):
            # Both variances are in units of σ², which cancels.
            two_point = 2 / (x.max() - x.min()) ** 2
            least_squares = 1 / np.sum((x - x.mean()) ** 2)
            return two_point / least_squares
    """,
    remark="The ratio is never below 1, as the Gauss–Markov theorem says. It equals 1 only when every other x is "
    "midway between the two ends, and then the two-point slope is the least squares slope.",
    see="lecture 4, The Gauss-Markov theorem",
)

every_row_twice = multiple_choice(
    Option(
        "The estimates and the reported standard errors both stay the same.",
        "The estimates do stay the same, as XᵀX and XᵀY both double. But the formula cannot tell that the rows "
        "are copies. What does doubling XᵀX do to its inverse?",
    ),
    Option(
        "The estimates stay the same, and the reported standard errors are about halved.",
        "It is the reported variances that are about halved. A standard error is the square root of a variance.",
    ),
    Option(
        "The estimates stay the same. The reported standard errors fall by about 30%, and the estimates really "
        "are that much more precise.",
        "The estimates are the same numbers as before, in every sample, so their variance cannot be smaller. Does "
        "the doubled table satisfy A4?",
    ),
    Option(
        "The estimates stay the same. The reported standard errors fall by about 30%, but the estimates are no "
        "more precise.",
        is_right=True,
    ),
    hints=[
        "Work out what happens to XᵀX, to XᵀY, to SSE and to n − p − 1.",
        "Each observation has exactly the same error as its copy. Which assumption is about pairs of errors?",
    ],
    solution="""
        # XᵀX doubles and s hardly changes, so the standard errors are divided by about √2.
        # But each error is perfectly correlated with its copy, so A4 fails and the formula does not apply.
        every_row_twice = "d"
    """,
    remark="The formula treats every row as a new, uncorrelated observation. Repeated measurements of one "
    "restaurant, or sales in one building, are milder cases of the same problem.",
    see="lecture 4, When an assumption fails",
)


derive_mean = derivation(
    "E[beta_hat]",
    "beta",
    known=(*MODEL, *GEOMETRY),
    outline="""
        E[beta_hat]
        = E[(X'X)^-1 X' Y]
        = ...
        = beta
    """,
    see="lecture 4, The mean of the estimates",
    hints=[
        "Substitute the formula for β̂. Everything in it except Y is fixed, and can be taken outside E.",
        "A1 says what E[Y] is. Then XᵀX stands next to its inverse.",
    ],
    remark=(
        "Least squares is unbiased, and only A1 and A2 were needed. It stays unbiased if the errors are correlated "
        "or have unequal variances."
    ),
    solution='''
        derive_mean = r"""
        E[beta_hat]
        = E[(X'X)^-1 X' Y]
        = (X'X)^-1 X' E[Y]
        = (X'X)^-1 X' X beta    # A1
        = beta
        """
    ''',
)

derive_covariance = derivation(
    "Var[beta_hat]",
    "sigma^2 (X'X)^-1",
    known=MEAN,
    outline="""
        Var[beta_hat]
        = ...
        = sigma^2 (X'X)^-1
    """,
    see="lecture 4, The covariance of the estimates",
    hints=[
        "β̂ is a fixed matrix times Y. The rule for variances puts that matrix on the left, and its transpose on "
        "the right.",
        "Var(Y) is σ²I, by two of the assumptions. Bring σ² to the front, and look for XᵀX beside its inverse.",
    ],
    remark=(
        "Every standard error in the course comes from this matrix. Notice which line would change if A3 or A4 failed."
    ),
    solution='''
        derive_covariance = r"""
        Var[beta_hat]
        = Var[(X'X)^-1 X' Y]
        = (X'X)^-1 X' Var[Y] X (X'X)^-1
        = sigma^2 (X'X)^-1 X'X (X'X)^-1    # A3 A4
        = sigma^2 (X'X)^-1
        """
    ''',
)

derive_residuals = derivation(
    "e",
    "(I - H) eps",
    known=COVARIANCE,
    outline="""
        e
        = ...
        = (I - H) eps
    """,
    see="lecture 4, Residuals are not errors",
    hints=[
        "Start from e = (I − H)Y, and substitute the model for Y.",
        "Multiply out. What is (I − H)X?",
    ],
    remark=("β has cancelled, so the residuals depend on the errors alone. That is why they can tell us about σ."),
    solution='''
        derive_residuals = r"""
        e
        = (I - H) Y
        = (I - H)(X beta + eps)    # A1
        = (I - H) X beta + (I - H) eps
        = (I - H) eps
        """
    ''',
)

derive_residual_variance = derivation(
    "Var(e)",
    "sigma^2 (I - H)",
    known=RESIDUALS,
    outline="""
        Var(e)
        = ...
        = sigma^2 (I - H)
    """,
    see="lecture 4, Residuals are not errors",
    hints=[
        "e is a fixed matrix times ε, so the rule for variances applies.",
        "After A3 and A4 you have σ²(I − H)(I − H)ᵀ. I − H is symmetric and idempotent.",
    ],
    remark=("The errors have variance σ²I, and the variance of the residuals is smaller by σ²H."),
    solution='''
        derive_residual_variance = r"""
        Var(e)
        = Var((I - H) eps)    # A1
        = (I - H) Var(eps) (I - H)'
        = sigma^2 (I - H)(I - H)'    # A3 A4
        = sigma^2 (I - H)
        """
    ''',
)

derive_expected_sse = derivation(
    "E[e'e]",
    "sigma^2 (n - p - 1)",
    short=ESTIMATE_OF_SIGMA,
    known=MOMENTS,
    outline="""
        E[e'e]
        = ...
        = sigma^2 (n - p - 1)
    """,
    see="lecture 4, The variance estimator",
    hints=[
        "A number is its own trace, and tr(eᵀe) = tr(eeᵀ).",
        "E and the trace can change places. Since e has mean 0, by A1, E[eeᵀ] is Var(e). Then use the trace of H.",
    ],
    remark=("That is where n − p − 1 comes from: it is the trace of I − H."),
    solution='''
        derive_expected_sse = r"""
        E[e'e]
        = E[tr(e e')]
        = tr(E[e e'])
        = tr(Var(e))    # A1
        = sigma^2 tr(I - H)    # A3 A4
        = sigma^2 (n - p - 1)
        """
    ''',
)

derive_cross_term = derivation(
    "Var((W + D) Y)",
    "Var(beta_hat) + sigma^2 D D'",
    fixed={"D": "p + 1 x n"},
    given=["D X = 0"],
    known=MOMENTS,
    outline="""
        Var((W + D) Y)
        = ...
        = Var(beta_hat) + sigma^2 D D'
    """,
    see="lecture 4, The Gauss-Markov theorem",
    hints=[
        "Use the rule for variances, then A3 and A4, and multiply out. There are four terms.",
        "DWᵀ is DX(XᵀX)⁻¹, and WDᵀ is its transpose. What is left begins with σ²WWᵀ.",
    ],
    remark=(
        "The cross terms are zero because the other estimator is unbiased. So its difference from least squares can "
        "only add variance."
    ),
    solution='''
        derive_cross_term = r"""
        Var((W + D) Y)
        = (W + D) Var(Y) (W + D)'
        = sigma^2 (W + D)(W + D)'    # A3 A4
        = sigma^2 (W W' + W D' + D W' + D D')
        = sigma^2 (W W' + D D')
        = sigma^2 (X'X)^-1 + sigma^2 D D'
        = Var(beta_hat) + sigma^2 D D'    # A3 A4
        """
    ''',
)

derive_gauss_markov = derivation(
    goal="Var(a'beta_tilde) >= Var(a'beta_hat)",
    fixed={"D": "p + 1 x n", "a": "p + 1 x 1"},
    short=["B = W + D", "beta_tilde = B Y"],
    given=["D X = 0"],
    known=[
        *MOMENTS,
        "Var(a'beta_tilde) = a'Var(beta_tilde) a",
        "Var(beta_tilde) = Var(beta_hat) + sigma^2 D D'",
    ],
    allowed=3,
    outline="""
        Var(a'beta_tilde)
        = a'Var(beta_tilde) a
        = ...
        >= Var(a'beta_hat)
    """,
    see="lecture 4, The Gauss-Markov theorem",
    hints=[
        "You have just found Var(β̃). Substitute it, and multiply out.",
        "One of the two terms is the variance of aᵀβ̂. Why can the other not be negative?",
        "aᵀDDᵀa is the dot product of the vector Dᵀa with itself, so it is a sum of squares.",
    ],
    remark="The two variances are equal only if Dᵀa = 0. If that holds for every a, the estimator is least squares.",
    solution='''
        derive_gauss_markov = r"""
        Var(a'beta_tilde)
        = a'Var(beta_tilde) a
        = a'Var(beta_hat) a + sigma^2 a'D D'a
        = Var(a'beta_hat) + sigma^2 ||D'a||^2
        >= Var(a'beta_hat)
        """
    ''',
)
