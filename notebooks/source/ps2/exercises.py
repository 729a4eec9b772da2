"""Problem set 2: variances and sampling distributions."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy

from autograder import Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import (
    coefficients,
    fit_of,
    regression,
    small_designs,
    small_regressions,
    with_integers,
    with_last_negated,
)
from autograder.exercises.mistakes import wrong_divisors
from autograder.exercises.properties import (
    A_PROBABILITY,
    MADE_OF_SQUARES,
)
from autograder.exercises.results import (
    INDEPENDENCE,
)
from mlrlib import Fit, lm, load_housing
from mlrlib.arrays import Array

_VARIANCE = "lecture 4, The variance estimator"
_COVARIANCE = "lecture 4, The covariance of the estimates"
_STANDARD_ERRORS = "lecture 4, Standard errors"
_CHI_SQUARED = "lecture 5, The distribution of the variance estimator"
_EARLIER = ["sigma2_hat", "covariance_matrix", "standard_errors"]

_DIAGONAL_ONLY = (
    "You inverted the diagonal of XᵀX, not the whole matrix. The two agree only if the columns are orthogonal. "
    "Otherwise each coefficient is less precise, and only the full inverse measures by how much."
)
_OFF_BY_ONE = "Your index is off by one. The intercept is coefficient 0, so coefficient j sits at position j."


def _cov(X: Array, y: Array) -> Array:
    return fit_of(X, y).cov.to_numpy()


def _se(X: Array, y: Array) -> Array:
    return fit_of(X, y).std_error.to_numpy()


def _s(X: Array, y: Array) -> float:
    return fit_of(X, y).sigma


def _two_samples(rng: np.random.Generator) -> list[Case]:
    """(X_a, y_a, X_b, y_b, j), with a different number of observations in each sample."""
    sizes = ((6, 7, 2, 2), (12, 9, 3, 0), (15, 40, 4, 1))
    cases = [(*regression(rng, n_a, p), *regression(rng, n_b, p), j) for n_a, n_b, p, j in sizes]
    X_a, y_a, X_b, y_b, j = cases[1]
    y_a, y_b = ((y - np.median(y)).round(2) for y in (y_a, y_b))
    cases[1] = (with_last_negated(X_a), y_a, with_last_negated(X_b), y_b, j)
    return cases


def _combined(combine: Callable[[float, float], float], shift: int = 0) -> Callable[..., float]:
    """A way to make one number from the two samples' standard errors."""
    return lambda X_a, y_a, X_b, y_b, j: combine(_se(X_a, y_a)[j + shift], _se(X_b, y_b)[j + shift])


def _with_pooled_variance(X_a: Array, y_a: Array, X_b: Array, y_b: Array, j: int) -> float:
    a, b = fit_of(X_a, y_a), fit_of(X_b, y_b)
    pooled = (a.sse + b.sse) / (a.df_resid + b.df_resid)
    return float(np.sqrt(pooled * (a.xtx_inverse.iloc[j, j] + b.xtx_inverse.iloc[j, j])))


def _experiments(rng: np.random.Generator) -> list[Case]:
    """(X, beta, errors), with fewer data sets than observations, as many, and more."""
    return [
        (X, coefficients(rng, X.shape[1]), rng.normal(scale=2, size=(m, len(X))).round(2))
        for (X,), m in zip(small_designs(rng), (2, 12, 3, 10, 2), strict=True)
    ]


def _refits(X: Array, beta: Array, errors: Array) -> tuple[Array, Array]:
    fits = [fit_of(X, X @ beta + row) for row in errors]
    return np.array([fit.coef for fit in fits]), np.array([fit.sigma**2 for fit in fits])


def _pivots(X: Array, beta: Array, errors: Array, j: int, pooled: bool = False) -> Array:
    estimates, variances = _refits(X, beta, errors)
    c = fit_of(X, errors[0]).xtx_inverse.iloc[j, j]
    return (estimates[:, j] - beta[j]) / np.sqrt(c * (variances.mean() if pooled else variances))


def _divided_by_their_spread(ddof: int, X: Array, beta: Array, errors: Array, j: int) -> Array:
    estimates = _refits(X, beta, errors)[0][:, j]
    return np.asarray((estimates - beta[j]) / estimates.std(ddof=ddof))


def _refits_with_scaled_variances(X: Array, beta: Array, errors: Array, factor: float) -> tuple[Array, Array]:
    estimates, variances = _refits(X, beta, errors)
    return estimates, factor * variances


def _houses(predictors: str = "age + distance_to_transit + num_stores + lat") -> Fit:
    return lm(f"price_per_unit_area ~ {predictors}", load_housing())


sigma2_hat = Exercise(
    cases=with_integers(small_regressions),
    reference=lambda X, y: _s(X, y) ** 2,
    properties=[MADE_OF_SQUARES],
    mistakes=[
        *wrong_divisors(lambda ratio, X, y: ratio * _s(X, y) ** 2),
        Mistake(_s, "That is σ̂, the residual standard error. The question asks for its square.", credit=0.5),
        Mistake(
            lambda X, y: np.var(y, ddof=1),
            "That is the variance of the response, which includes all that the predictors explain. "
            "σ² is the variance of the errors alone.",
        ),
    ],
    hints=["Start from the residual vector.", "Each column of X uses up one degree of freedom. `X.shape` counts them."],
    see=_VARIANCE,
)

covariance_matrix = Exercise(
    cases=with_integers(small_regressions),
    reference=_cov,
    builds_on=_EARLIER[:1],
    mistakes=[
        Mistake(
            lambda X, y: _cov(X, y) / _s(X, y) ** 2,
            "That is (XᵀX)⁻¹, which depends only on the design. Noisier responses must give noisier estimates, "
            "so the error variance has to come in.",
        ),
        Mistake(
            lambda X, y: _cov(X, y) / _s(X, y),
            "You multiplied by σ̂, not σ̂². Variances are in squared units, so doubling Y should multiply them by 4.",
        ),
        Mistake(
            lambda X, y: _s(X, y) ** 2 * X.T @ X,
            "You left out the inverse. More data make XᵀX larger, and ought to make the variances smaller.",
        ),
        Mistake(lambda X, y: _s(X, y) ** 2 * np.diag(1 / np.diag(X.T @ X)), _DIAGONAL_ONLY),
        *wrong_divisors(lambda ratio, X, y: ratio * _cov(X, y)),
        Mistake(
            lambda X, y: np.cov(X, rowvar=False),
            "That is the covariance matrix of the columns of X. The question asks how the estimates vary from "
            "one sample "
            "to another.",
        ),
    ],
    hints=["Var(β̂) has a formula with one unknown in it.", "Replace that unknown with your estimate from question 1."],
    see=_COVARIANCE,
)

standard_errors = Exercise(
    cases=with_integers(small_regressions),
    reference=_se,
    properties=[MADE_OF_SQUARES],
    builds_on=_EARLIER[:2],
    mistakes=[
        Mistake(
            lambda X, y: _se(X, y) ** 2,
            "Those are variances. A standard error is a standard deviation, in the same units as its coefficient.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: _se(X, y) / _s(X, y),
            "You left out σ̂, so your standard errors would be the same however noisy the response.",
        ),
        Mistake(
            lambda X, y: _se(X, y) * _s(X, y),
            "You have σ̂² where σ̂ belongs. The square root covers the whole variance, both of its factors.",
        ),
        Mistake(lambda X, y: _s(X, y) / np.sqrt(np.diag(X.T @ X)), _DIAGONAL_ONLY),
        Mistake(
            lambda X, y: _se(X, y) / np.sqrt(len(y)),
            "You divided by √n, as for a sample mean. The sample size is already inside XᵀX, so it now counts twice.",
        ),
        *wrong_divisors(lambda ratio, X, y: np.sqrt(ratio) * _se(X, y)),
        Mistake(
            lambda X, y: X.std(axis=0, ddof=1) / np.sqrt(len(y)),
            "Those are the standard errors of the means of the columns of X. A coefficient's comes from the covariance "
            "matrix of the estimates.",
        ),
    ],
    hints=["Where in a covariance matrix are the variances?", "`np.diag` of a matrix gives its diagonal."],
    see=_STANDARD_ERRORS,
)

difference_standard_error = Exercise(
    cases=with_integers(_two_samples),
    reference=_combined(np.hypot),
    properties=[MADE_OF_SQUARES],
    builds_on=_EARLIER,
    mistakes=[
        Mistake(
            _combined(lambda a, b: a + b),
            "You added the standard errors. Independent errors partly cancel, so it is their variances that add.",
        ),
        *(
            Mistake(
                _combined(method),
                "You subtracted one sample's uncertainty from the other's. When two estimates are independent, "
                "both add to the variance of their difference.",
            )
            for method in (
                lambda a, b: a - b,
                lambda a, b: abs(a - b),
                lambda a, b: np.sqrt(a**2 - b**2),
                lambda a, b: np.sqrt(abs(a**2 - b**2)),
            )
        ),
        Mistake(
            lambda X_a, y_a, X_b, y_b, j: _se(np.vstack([X_a, X_b]), np.r_[y_a, y_b])[j],
            "You fitted one model to both samples. That gives them a common coefficient, so there is no difference "
            "to measure.",
        ),
        Mistake(
            _with_pooled_variance,
            "You pooled the two samples' estimates of σ², which assumes that their errors have the same variance. "
            "Use each sample's own standard error.",
        ),
        Mistake(_combined(np.hypot, shift=-1), _OFF_BY_ONE, credit=0.5),
        Mistake(
            _combined(lambda a, b: a**2 + b**2),
            "That is the variance of the difference. Its standard error is the square root.",
            credit=0.5,
        ),
    ],
    hints=["Var(U − V) = Var(U) + Var(V) − 2 Cov(U, V).", "What is the covariance of two independent estimates?"],
    see=_COVARIANCE,
)

refit_many = Exercise(
    cases=with_integers(_experiments),
    reference=_refits,
    builds_on=_EARLIER[:1],
    mistakes=[
        Mistake(
            lambda X, beta, errors: (_refits(X, beta, errors)[0], np.sum(errors**2, axis=1) / (len(X) - len(beta))),
            "You computed SSE from the errors. An analyst never sees those: σ̂² comes from the residuals, "
            "which tend to be smaller. The divisor n − p − 1 corrects for that.",
            see=_VARIANCE,
        ),
        Mistake(
            lambda X, beta, errors: _refits(X, 0 * beta, errors),
            "You regressed the errors themselves. Each response is the true mean, Xβ, plus its errors.",
        ),
        Mistake(
            lambda X, beta, errors: (_refits(X, beta, errors)[0].T, _refits(X, beta, errors)[1]),
            "Your estimates are transposed. Give each data set a row, and each coefficient a column.",
            credit=0.5,
        ),
        Mistake(
            lambda X, beta, errors: (_refits(X, beta, errors)[0], np.sqrt(_refits(X, beta, errors)[1])),
            "Your second array holds σ̂, the residual standard error. The question asks for its square.",
            see=_VARIANCE,
            credit=0.5,
        ),
        *wrong_divisors(lambda ratio, X, beta, errors: _refits_with_scaled_variances(X, beta, errors, ratio)),
    ],
    hints=[
        "Loop over the rows of `errors`. Each row makes one response vector.",
        "For each response, keep the coefficients and the variance estimate. Turn the two lists into arrays.",
    ],
    see="lecture 5, The distribution of the estimates",
)

t_pivots = Exercise(
    cases=with_integers(lambda rng: [(*case, j) for case, j in zip(_experiments(rng), (1, 3, 2, 0, 4), strict=True)]),
    reference=lambda X, beta, errors, j: _pivots(X, beta, errors, j),
    builds_on=[*_EARLIER, "refit_many"],
    mistakes=[
        Mistake(
            lambda X, beta, errors, j: np.array([fit_of(X, X @ beta + row).t_value.iloc[j] for row in errors]),
            "You did not subtract the true βⱼ. That ratio has the t distribution only when βⱼ is 0.",
        ),
        Mistake(
            lambda X, beta, errors, j: _pivots(X, beta, errors, j, pooled=True),
            "You used one average σ̂² for every data set. Each has its own. It is because the denominator varies "
            "that the pivot has a t distribution and not a normal one.",
        ),
        *(
            Mistake(
                partial(_divided_by_their_spread, ddof),
                "You divided by the standard deviation of all the estimates. Each data set has a standard error of "
                "its own, from its own σ̂², and the pivot uses that.",
            )
            for ddof in (0, 1)
        ),
        Mistake(lambda X, beta, errors, j: _pivots(X, beta, errors, j - 1), _OFF_BY_ONE, credit=0.5),
    ],
    hints=[
        "`refit_many` gives you each data set's β̂ⱼ and σ̂².",
        "The diagonal entry of (XᵀX)⁻¹ is the same for all the data sets, but the standard error is not.",
    ],
    see="lecture 5, The t distribution",
)

stores_standard_error = Exercise(
    reference=lambda: _houses().std_error["num_stores"],
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda: _houses().std_error["distance_to_transit"],
            "That belongs to distance. Your index is off by one, because the intercept takes position 0.",
        ),
        Mistake(
            lambda: _houses().std_error["num_stores"] ** 2, "That is the variance of the slope. Take its square root."
        ),
        Mistake(
            lambda: _houses("age + distance_to_transit + num_stores").std_error["num_stores"],
            "That is from the model without `lat`. Adding a column changes both σ̂ and (XᵀX)⁻¹.",
        ),
        Mistake(
            lambda: _houses().sigma / np.sqrt(load_housing()["num_stores"].var() * _houses().df_total),
            "That is the formula for simple regression. It ignores the correlation of `num_stores` with the other"
            " predictors.",
        ),
    ],
    hints=["Build X with five columns, the ones first.", "Find the position of `num_stores`, counting from 0."],
    see=_STANDARD_ERRORS,
)

chance_of_underestimate = Exercise(
    reference=lambda: scipy.stats.chi2.cdf(0.75**2 * 16, 16),
    properties=[A_PROBABILITY],
    mistakes=[
        Mistake(
            lambda: scipy.stats.chi2.cdf(0.75 * 16, 16),
            "The χ² distribution applies to s², so the 0.75 must be squared too.",
        ),
        Mistake(
            lambda: scipy.stats.chi2.cdf(0.75**2, 16),
            "s²/σ² has mean 1, and a χ² variable has a mean equal to its degrees of freedom. Scale s²/σ² so that "
            "the means agree.",
        ),
        Mistake(
            lambda: scipy.stats.chi2.sf(0.75**2 * 16, 16),
            "That is the probability that s is above 0.75σ. Use the other tail.",
        ),
        *(
            Mistake(
                lambda df=df: scipy.stats.chi2.cdf(0.75**2 * df, df),
                "Your degrees of freedom are wrong. Three slopes and an intercept each use up one of the 20.",
                credit=0.5,
            )
            for df in (17, 19, 20)
        ),
    ],
    hints=["Turn s < 0.75σ into a statement about (n − p − 1)s²/σ².", "`stats.chi2.cdf(x, df)` is the lower tail."],
    see=_CHI_SQUARED,
)

without_normality = multiple_choice(
    Option(
        "Your colleague has made a mistake, since the Gauss–Markov theorem says that this is impossible.",
        "The theorem compares least squares with one class of unbiased estimators. It says nothing about the others.",
    ),
    Option(
        "The least squares slope must be biased when the tails are heavy.",
        "Unbiasedness needs only full rank and errors with mean 0. The proof does not use their distribution.",
    ),
    Option(
        r"$\sigma^2 (X^\top X)^{-1}$ must no longer be the variance of $\hat\beta$.",
        "That formula comes from Var(ε) = σ²I, which A3 and A4 give whatever the distribution of the errors.",
    ),
    Option("The new estimator cannot be a linear function of the responses.", is_right=True),
    remark="Least squares is the best linear unbiased estimator. With heavy tails, a method that gives less weight "
    "to extreme responses can have a smaller variance.",
    hints=["Lecture 4 never used A5, so all of its results still hold.", "What does each letter of BLUE stand for?"],
    see="lecture 4, The Gauss-Markov theorem",
)

pasted_twice = multiple_choice(
    Option(
        r"Each estimate's standard deviation is divided by $\sqrt 2$, and $s^2$ has 16 degrees of freedom.",
        is_right=True,
    ),
    Option(
        r"Each estimate's standard deviation is divided by $\sqrt 2$, and $s^2$ has 12 degrees of freedom.",
        "Doubling the pilot's 6 degrees of freedom subtracts the coefficients twice. One model is fitted to all 20 "
        "observations, and it still has only four coefficients.",
    ),
    Option(
        "Each estimate's standard deviation is divided by 2, and $s^2$ has 16 degrees of freedom.",
        "XᵀX doubles, and so it is the variances that are halved. A standard deviation is their square root.",
    ),
    Option(
        "Each estimate's standard deviation is just as it was, and $s^2$ has 6 degrees of freedom.",
        "The predictors repeat, but the errors do not. Each new response brings new information about both β and σ.",
    ),
    remark="Repeated rows of X violate no assumption. A repeated error would violate A4.",
    hints=["What happens to XᵀX, and so to σ²(XᵀX)⁻¹?", "Count the rows and the columns of the new design."],
    see=_COVARIANCE,
)


derive_fitted_variance = derivation(
    "Var(Y_hat)",
    "sigma^2 H",
    known=INDEPENDENCE,
    see="lecture 4, Residuals are not errors",
    hints=[
        "Ŷ is a fixed matrix times Y, or times β̂. Either will do.",
        "Use the rule for variances, and then cite the assumptions that give the variance in the middle.",
    ],
    remark=("With Var(e) = σ²(I − H), this splits the variance of Y between the fit and the residuals."),
)

derive_ridge_mean = derivation(
    "E[(X'X + lambda I)^-1 X'Y]",
    "beta - lambda (X'X + lambda I)^-1 beta",
    fixed={"lambda": "1 x 1"},
    known=INDEPENDENCE,
    see="lecture 4, The mean of the estimates",
    hints=[
        "Begin as for least squares. This time XᵀX is not quite the matrix that is inverted.",
        "Write XᵀX as (XᵀX + λI) − λI, and multiply out.",
    ],
    remark=(
        "Ridge regression is biased towards 0. So the Gauss–Markov theorem does not apply to it, and it can have a "
        "smaller variance than least squares."
    ),
)
