"""Problem set 7: linear hypotheses, unequal variances and leave-one-out error, and an analysis of the penguins."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy

from autograder import SHARED_SCALE, Case, Exercise, Mistake, Option, derivation, multiple_choice
from autograder.exercises.cases import (
    coefficients,
    fit_of,
    in_integers,
    regression,
    small_regressions,
    with_integers,
    with_last_negated,
)
from autograder.exercises.mistakes import wrong_divisors
from autograder.exercises.properties import (
    MADE_OF_SQUARES,
)
from mlrlib import Fit, lm, load_engel, load_penguins, ols, partial_f_test
from mlrlib.arrays import Array
from mlrlib.inference import t_critical

_FACTOR = "lecture 14, Testing a factor as a whole"
_HYPOTHESIS = "lecture 14, The general linear hypothesis"
_ADJUSTING = "lecture 14, What to adjust for"
_SANDWICH = "lecture 15, The sandwich estimator"
_WEIGHTS = "lecture 15, Weighted least squares"
_POLYNOMIALS = "lecture 16, Polynomials"
_LEAVE_ONE_OUT = "lecture 16, Leave-one-out cross-validation"
_COMBINATION = "lecture 6, Comparing two coefficients"

_CURVE = "poly(log(income), {})"
_SPECIES = ["Adelie", "Chinstrap", "Gentoo"]
_CANDIDATES = {
    "A": "flipper_length_mm",
    "B": "flipper_length_mm + species",
    "C": "flipper_length_mm + species + sex",
    "D": "flipper_length_mm + species * sex",
    "E": "flipper_length_mm + species * sex + island",
}
_MALE, _CHINSTRAP_MALE, _GENTOO_MALE = "sex[male]", "species[Chinstrap]:sex[male]", "species[Gentoo]:sex[male]"

_IN_SAMPLE = (
    "That is SSE / n, in which each observation is predicted by a fit that includes it. "
    "It never rises when a column is added, so it cannot choose a model."
)
_ROOT = "You took the square root. That is easier to read, but the question asks for the mean square."


def _hypotheses(rng: np.random.Generator) -> list[Case]:
    """(X, y, L, d), where L has independent rows."""
    cases: list[Case] = []
    for n, p, r in ((7, 2, 2), (12, 3, 1), (15, 4, 3), (9, 1, 2), (40, 5, 4)):
        L = np.zeros((r, p + 1))
        while np.linalg.matrix_rank(L) < r:
            L = rng.integers(-2, 3, (r, p + 1)).astype(float)
        X, y = regression(rng, n, p)
        if n == 40:  # the weights in a hypothesis need not be whole numbers
            X, y, L = with_last_negated(X), (y - np.median(y)).round(2), 0.3 * L
        d = coefficients(rng, r)
        if r == 1:  # half a standard error from the estimate, so F is below 1
            fit = fit_of(X, y)
            d = (L @ fit.coef.to_numpy() + 0.5 * np.sqrt(L[0] @ fit.cov.to_numpy() @ L[0])).round(2)
        cases.append((X, y, in_integers(L) if n == 15 else L, d))
    return cases


def _general_f(X: Array, y: Array, L: Array, d: Array) -> float:
    return fit_of(X, y).linear_hypothesis((L, d)).statistic


def _f_with_middle(middle: Callable[[Array, Array], Array]) -> Callable[..., float]:
    """F, with `middle(L, XᵀX)` in place of [L(XᵀX)⁻¹Lᵀ]⁻¹."""

    def statistic(X: Array, y: Array, L: Array, d: Array) -> float:
        fit = fit_of(X, y)
        discrepancy = L @ fit.coef.to_numpy() - d
        return float(discrepancy @ middle(L, X.T @ X) @ discrepancy / (len(L) * fit.sigma**2))

    return statistic


def _hc3(X: Array, y: Array) -> Array:
    return fit_of(X, y).robust("HC3").cov.to_numpy()


def _with_variances(variances: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    """The sandwich estimator, with `variances(e, h)` for the errors' variances."""

    def covariance(X: Array, y: Array) -> Array:
        fit = fit_of(X, y)
        rows = X @ fit.xtx_inverse.to_numpy()
        return (rows.T * variances(fit.residuals.to_numpy(), fit.leverage.to_numpy())) @ rows

    return covariance


def _weighted_regressions(rng: np.random.Generator) -> list[Case]:
    """(X, y, w), with weights that differ up to 25-fold. The third is all integers, as counts are."""
    cases = [(X, y, (5 ** rng.uniform(-1, 1, len(y))).round(2)) for X, y in small_regressions(rng)]
    X, y, w = cases[2]
    cases[2] = (in_integers(X), in_integers(y), in_integers(5 * w))
    return cases


def _weighted(X: Array, y: Array, w: Array) -> Array:
    return ols(X, y, weights=w).coef.to_numpy()


def _mean_square(X: Array, y: Array, power: float) -> float:
    """The mean square of eᵢ / (1 − hᵢᵢ) ** power."""
    fit = fit_of(X, y)
    return float(np.mean((fit.residuals / (1 - fit.leverage) ** power) ** 2))


def _engel_line(power: float) -> Fit:
    """With weights of income ** power."""
    engel = load_engel()
    return lm("foodexp ~ income", engel, weights=engel["income"] ** power)


def _log_log_f(L: list[list[int]], d: list[float]) -> float:
    return lm("log(foodexp) ~ log(income)", load_engel()).linear_hypothesis((np.array(L), np.array(d))).statistic


def _engel_curves(terms: str) -> list[Fit]:
    return [lm(f"log(foodexp) ~ {terms.format(degree)}", load_engel()) for degree in (1, 2, 3)]


def _curve_errors(terms: str) -> Array:
    return np.array([fit.loo_error for fit in _engel_curves(terms)])


def _mass(terms: str) -> Fit:
    return lm(f"body_mass_g ~ {terms}", load_penguins().dropna())


def _errors_by_model(table: pd.DataFrame, score: Callable[[Fit], float] = lambda fit: fit.loo_error) -> pd.Series:
    return pd.Series({name: score(lm(f"body_mass_g ~ {terms}", table)) for name, terms in _CANDIDATES.items()})


def _test_against(reduced: str, full: str = _CANDIDATES["D"]) -> tuple[float, float]:
    test = partial_f_test(_mass(reduced), _mass(full))
    return test.statistic, test.p_value


def _robust_test() -> tuple[float, float]:
    test = _mass(_CANDIDATES["D"]).robust().linear_hypothesis([f"{_CHINSTRAP_MALE} = 0", f"{_GENTOO_MALE} = 0"])
    return test.statistic, test.p_value


def _sex_differences(terms: str = _CANDIDATES["D"]) -> pd.Series:
    coef = _mass(terms).coef
    return pd.Series(coef[_MALE] + np.array([0, coef[_CHINSTRAP_MALE], coef[_GENTOO_MALE]]), index=_SPECIES)


def _chinstrap_interval(
    is_robust: bool = True, variance: Callable[[Array], float] = np.sum, multiplier: float | None = None
) -> Array:
    """`variance` takes the covariance matrix of the two coefficients that add up to the sex difference."""
    fit, terms = _mass(_CANDIDATES["D"]), [_MALE, _CHINSTRAP_MALE]
    covariance = (fit.robust() if is_robust else fit).cov.loc[terms, terms].to_numpy()
    margin = (multiplier or t_critical(0.95, fit.df_resid)) * np.sqrt(variance(covariance))
    return fit.coef[terms].sum() + np.array([-margin, margin])


general_f = Exercise(
    cases=with_integers(_hypotheses),
    reference=_general_f,
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda X, y, L, d: _general_f(X, y, L, d) * len(L),
            "You did not divide by r. Even under H₀, each equation adds about σ² to the quadratic form in the "
            "numerator, so F takes the average over the equations.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, L, d: _general_f(X, y, L, d) * len(L) / L.shape[1],
            "You divided by the number of columns of L, which counts the coefficients. r counts the equations, "
            "and each of those is a row.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, L, d: _general_f(X, y, L, 0 * d),
            "You tested Lβ = 0. The evidence against the hypothesis is how far Lβ̂ is from d.",
        ),
        Mistake(
            _f_with_middle(lambda L, xtx: L @ np.linalg.solve(xtx, L.T)),
            "You multiplied by the covariance of Lβ̂, where its inverse belongs. A discrepancy should count for "
            "less when it is estimated imprecisely.",
        ),
        Mistake(
            _f_with_middle(lambda L, xtx: L @ xtx @ L.T),
            "The inverse of L(XᵀX)⁻¹Lᵀ is not L XᵀX Lᵀ. Form the r × r matrix first, and then invert all of it.",
        ),
        Mistake(
            _f_with_middle(lambda L, xtx: np.diag(1 / np.diag(L @ np.linalg.solve(xtx, L.T)))),
            "That is the average of the equations' squared t values. It is F only when the entries of Lβ̂ are "
            "uncorrelated, so use their whole covariance matrix.",
        ),
        Mistake(
            lambda X, y, L, d: _general_f(X, y, L, d) * fit_of(X, y).sigma ** 2,
            "You did not divide by s². Without it, the statistic would change with the units of the response.",
        ),
        *wrong_divisors(lambda ratio, X, y, L, d: _general_f(X, y, L, d) / ratio),
    ],
    hints=[
        "Start from the vector of discrepancies, Lβ̂ − d. What is its covariance matrix?",
        "Put the inverse of L(XᵀX)⁻¹Lᵀ between the transpose of that vector and the vector itself. Divide by s², and "
        "by the number of equations.",
    ],
    see=_HYPOTHESIS,
)

sandwich_covariance = Exercise(
    cases=with_integers(small_regressions),
    reference=_hc3,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, y: fit_of(X, y).cov.to_numpy(),
            "That is s²(XᵀX)⁻¹, which gives every error the same variance. The sandwich estimator lets each error "
            "have its own.",
        ),
        Mistake(
            _with_variances(lambda e, h: e**2),
            "That is HC0. An observation of high leverage pulls the fit towards itself, so its squared residual "
            "underestimates its variance. HC3 corrects for that.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: fit_of(X, y).robust("HC1").cov.to_numpy(),
            "That is HC1, which multiplies every squared residual by the same factor. In HC3 the factor depends on "
            "the observation's own leverage.",
            credit=0.5,
        ),
        Mistake(
            _with_variances(lambda e, h: e**2 / (1 - h)),
            "That is HC2. In HC3 the residual is divided by 1 − hᵢᵢ first, and then the result is squared.",
            credit=0.5,
        ),
        Mistake(
            _with_variances(lambda e, h: e / (1 - h) ** 2),
            "You did not square the residuals. The diagonal matrix in the middle estimates the errors' variances, "
            "which cannot be negative.",
        ),
        Mistake(
            lambda X, y: _hc3(X, y) @ X.T @ X,
            "Your formula has (XᵀX)⁻¹ on one side only. A fixed matrix comes out of a variance on both sides.",
        ),
        Mistake(
            lambda X, y: np.sqrt(np.diag(_hc3(X, y))),
            "Those are the standard errors. Return the whole matrix, since a combination of coefficients needs "
            "their covariances too.",
            credit=0.5,
        ),
    ],
    hints=[
        "Var(β̂) is (XᵀX)⁻¹ XᵀΩX (XᵀX)⁻¹, where Ω is diagonal. What does HC3 put on that diagonal?",
        "It puts the square of each observation's deleted residual, which you can get from eᵢ and hᵢᵢ.",
    ],
    see=_SANDWICH,
)

weighted_coefficients = Exercise(
    cases=_weighted_regressions,
    reference=_weighted,
    tolerance=SHARED_SCALE,
    mistakes=[
        Mistake(
            lambda X, y, w: fit_of(X, y).coef.to_numpy(),
            "That is ordinary least squares. Your answer does not depend on the weights.",
        ),
        Mistake(
            lambda X, y, w: _weighted(X, y, w**2),
            "Your weights are squared. Least squares squares whatever you multiply a row by, so a row of weight w "
            "is multiplied by the square root of w.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, w: _weighted(X, y, np.sqrt(w)),
            "You weighted by the square roots of w. Those are for rescaling the rows. In XᵀΛX and XᵀΛY, Λ holds w "
            "itself.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y, w: _weighted(X, y, 1 / w),
            "You treated w as the variances. A weight is the reciprocal: an observation with a large weight is "
            "precise, and should count for more.",
        ),
        *(
            Mistake(method, "You weighted X but not y. Multiply both sides of each equation by the same number.")
            for method in (
                lambda X, y, w: _weighted(X, y / np.sqrt(w), w),
                lambda X, y, w: _weighted(X, y / w, w),
            )
        ),
        Mistake(
            lambda X, y, w: np.linalg.lstsq(np.c_[X[:, 0], X[:, 1:] * np.sqrt(w)[:, None]], y * np.sqrt(w))[0],
            "You left the column of ones as it was. The intercept is part of each observation's equation, so its "
            "column is rescaled with the rest.",
        ),
        Mistake(
            lambda X, y, w: np.linalg.solve(X.T @ X, X.T @ (w * y)),
            "You weighted y but not X. The weights belong on both sides of the normal equations.",
        ),
    ],
    hints=[
        "Rescale each row so that its error has variance σ², and then use ordinary least squares.",
        "`X * r[:, None]` multiplies row i of X by `r[i]`. Which r turns eᵢ² into wᵢeᵢ²?",
    ],
    see=_WEIGHTS,
)

leave_one_out_mse = Exercise(
    cases=with_integers(small_regressions),
    reference=lambda X, y: fit_of(X, y).loo_error,
    mistakes=[
        Mistake(lambda X, y: _mean_square(X, y, 0), _IN_SAMPLE),
        Mistake(lambda X, y: np.sqrt(fit_of(X, y).loo_error), _ROOT, credit=0.5),
        Mistake(
            lambda X, y: fit_of(X, y).loo_error * len(y),
            "That is the sum of the squared prediction errors, often called PRESS. The question asks for their mean.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: fit_of(X, y).loo_error * len(y) / fit_of(X, y).df_resid,
            "You divided by the residual degrees of freedom. Each prediction comes from a fit without that "
            "observation, so no such correction is needed.",
            credit=0.5,
        ),
        Mistake(
            lambda X, y: _mean_square(X, y, 0.5),
            "You divided each squared residual by 1 − hᵢᵢ only once. The prediction error is eᵢ / (1 − hᵢᵢ), "
            "and all of that is squared.",
        ),
        Mistake(
            lambda X, y: _mean_square(X, y, -1),
            "You multiplied by 1 − hᵢᵢ, which shrinks the residuals. The error in predicting an observation is "
            "larger when it is left out of the fit.",
        ),
        Mistake(
            lambda X, y: _mean_square(X, y, 0) / (1 - X.shape[1] / len(X)) ** 2,
            "You gave every observation the average leverage, as generalised cross-validation does. Use each "
            "one's own.",
        ),
    ],
    hints=[
        "You can write a loop that deletes one observation and refits. Or you can use one fit, with its leverages.",
        "Leaving observation i out turns its residual eᵢ into eᵢ / (1 − hᵢᵢ).",
    ],
    see=_LEAVE_ONE_OUT,
)

derive_misweighted_variance = derivation(
    "Var(beta_hat_w)",
    "(X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1",
    fixed={"Lambda": "diagonal n x n", "Omega": "diagonal n x n"},
    define=["beta_hat_w = (X'Lambda X)^-1 X'Lambda Y"],
    errors="Var(eps) = Omega",
    known=["E[Y] = X beta", "Var(Y) = Omega", "E[eps eps'] = Omega"],
    see=_WEIGHTS,
    hints=[
        "The estimator is a fixed matrix times Y. A line that begins with `let` gives that matrix a name.",
        "Use the variance of a linear map, and cite the assumption that relates Y to ε. Both Λ and XᵀΛX are symmetric.",
    ],
    remark="With Λ = I this is the sandwich formula for ordinary least squares. With Ω = σ²Λ⁻¹ the weights are right, "
    "and it simplifies to σ²(XᵀΛX)⁻¹.",
)

misweighting_harms = multiple_choice(
    Option(
        "The estimates are biased towards the observations that were given too much weight.",
        "The estimator is β plus a fixed matrix times ε, whatever the fixed weights are. So its mean is β.",
    ),
    Option(
        "The estimates are unbiased, and the weighted fit's usual standard errors are still valid.",
        "The usual standard errors come from s²(XᵀΛX)⁻¹. Your result simplifies to that form when the weights "
        "are right, and in general it does not.",
    ),
    Option(
        "The estimates are unbiased, and at least as precise as those without weights.",
        "Only the right weights are sure to do as well as equal ones. Weights that favour the observations with the "
        "largest variances do worse than none.",
    ),
    Option("The estimates are unbiased, but the weighted fit's usual standard errors may mislead.", is_right=True),
    hints=[
        "Put Y = Xβ + ε into the estimator, and take its mean. Did you need to know Ω?",
        "Compare the variance that you derived with σ²(XᵀΛX)⁻¹.",
    ],
    remark="So the two remedies go together: approximate weights for precision, and robust standard errors in case "
    "the weights are wrong.",
    see=_WEIGHTS,
)

engel_slope_under_weights = Exercise(
    reference=lambda: _engel_line(-1).coef["income"],
    mistakes=[
        Mistake(lambda: _engel_line(0).coef["income"], "That is the slope without weights."),
        Mistake(
            lambda: _engel_line(1).coef["income"],
            "You used income as the weight, so the noisiest households count most. A weight is the reciprocal of a "
            "variance.",
        ),
        Mistake(
            lambda: _engel_line(-2).coef["income"],
            "Those weights suit a standard deviation that is proportional to income. Here it is the variance that is. "
            "If you rescale the rows, as `np.polyfit` does with its `w`, use the square roots of the weights.",
        ),
        Mistake(
            lambda: _engel_line(-1).coef.to_numpy(), "That is both coefficients. Give the slope alone.", credit=0.5
        ),
    ],
    hints=["Error i has variance σ² / wᵢ. What wᵢ makes that proportional to income?", "X needs its column of ones."],
    see=_WEIGHTS,
)

engel_error_under_weights = Exercise(
    reference=lambda: _engel_line(-1).robust().std_error["income"],
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda: _engel_line(-1).std_error["income"],
            "That is the weighted fit's usual standard error, which assumes that the weights are right.",
        ),
        Mistake(
            lambda: _engel_line(0).robust().std_error["income"],
            "That is the HC3 standard error of the unweighted slope. Rescale the rows first.",
        ),
        Mistake(
            lambda: _engel_line(-2).robust().std_error["income"],
            "That belongs to weights of 1 / income². Each row is multiplied by the square root of its weight, and "
            "the variance here is proportional to income itself.",
            see=_WEIGHTS,
        ),
        Mistake(
            lambda: _engel_line(-1).robust().std_error["income"] ** 2,
            "That is the slope's variance. Its standard error is the square root.",
            credit=0.5,
        ),
    ],
    hints=[
        "Multiply each row of X, its 1 included, and each response by the square root of the weight.",
        "Give those to `sandwich_covariance`. The slope's variance is on the diagonal.",
    ],
    remark="It is about twice the weighted fit's usual standard error, which suggests that the variance grows faster "
    "than these weights assume. Yet it is under half the unweighted slope's HC3 standard error, so they were still "
    "worth using.",
    see=_SANDWICH,
)

engel_two_thirds_f = Exercise(
    reference=lambda: _log_log_f([[1, 0], [0, 1]], [np.log(2 / 3), 1]),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda: _log_log_f([[0, 1]], [1]),
            "That tests only that the proportion spent on food is the same at every income. The claim also says what "
            "the proportion is, which needs a second equation.",
        ),
        Mistake(
            lambda: _log_log_f([[1, 0], [0, 1]], [2 / 3, 1]),
            "Your intercept is 2/3, but the model is on the log scale. The log of a product is a sum of two logs.",
        ),
        Mistake(
            lambda: _log_log_f([[1, 0], [0, 1]], [0, 2 / 3]),
            "An intercept of 0 and a slope of 2/3 would state the claim in francs. With logs on both sides, that "
            "slope says that spending grows as income to the power 2/3.",
            see="lecture 16, Transforming the response",
        ),
        Mistake(
            lambda: _log_log_f([[1, 0]], [np.log(2 / 3)]),
            "That tests the intercept alone. The claim is about every income, so it fixes the slope too.",
        ),
    ],
    hints=[
        "Write log(2/3 × income) as an intercept plus a slope times log(income).",
        "That fixes both coefficients, so L has two rows.",
    ],
    remark="The claim is firmly rejected. The slope is below 1, so the proportion spent on food falls as income rises. "
    "That is Engel's law.",
    see=_HYPOTHESIS,
)

engel_errors_by_degree = Exercise(
    reference=lambda: _curve_errors(_CURVE),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(lambda: np.array([fit.sse / fit.n for fit in _engel_curves(_CURVE)]), _IN_SAMPLE, see=_LEAVE_ONE_OUT),
        Mistake(lambda: np.sqrt(_curve_errors(_CURVE)), _ROOT, see=_LEAVE_ONE_OUT, credit=0.5),
        Mistake(
            lambda: _curve_errors("I(log(income)^{})"),
            "Each of your models has its highest power alone. A polynomial keeps all the lower powers too.",
        ),
        Mistake(
            lambda: _curve_errors("poly(income, {})"),
            "Those are polynomials in income itself. Take its log first, and then the powers.",
        ),
    ],
    hints=[
        "The design of degree 2 has three columns: ones, the log of income, and the square of that log.",
        "`np.vander(x, degree + 1, increasing=True)` builds it.",
    ],
    remark="The quadratic's error is about 1% lower than the line's, which is weak evidence for it. The cubic has the "
    "smallest SSE of the three, and predicts worst.",
    see=_POLYNOMIALS,
)

penguin_mass_errors = Exercise(
    reference=lambda: _errors_by_model(load_penguins().dropna()),
    properties=[MADE_OF_SQUARES],
    mistakes=[
        Mistake(
            lambda: _errors_by_model(load_penguins()),
            "Your models were evaluated on different birds. `lm` drops a bird only for a missing value in that "
            "formula's own variables, so A and B kept the birds whose sex is unknown. Choose the birds once, before "
            "any fit.",
        ),
        Mistake(
            lambda: _errors_by_model(load_penguins().fillna({"sex": "female"})),
            "You counted the birds of unknown sex as female. An indicator for male is 0 where the sex is missing, so "
            "drop those birds before you build it.",
            see="lecture 1, Indicator variables",
        ),
        Mistake(lambda: _errors_by_model(load_penguins().dropna(), lambda fit: fit.sse / fit.n), _IN_SAMPLE),
        Mistake(lambda: np.sqrt(_errors_by_model(load_penguins().dropna())), _ROOT, credit=0.5),
    ],
    hints=[
        "Fit A and E to the raw table, and compare their `n`. Which birds can all five models use?",
        "`dropna` keeps those. Each fit then has a `loo_error`, or an `X` and a `y` for your own function.",
    ],
    remark="The square root of each is a typical prediction error, in grams. Adding the island lowers SSE, and yet "
    "makes the predictions a little worse.",
    see=_LEAVE_ONE_OUT,
)

penguin_equal_gaps_test = Exercise(
    reference=lambda: _test_against(_CANDIDATES["C"]),
    mistakes=[
        Mistake(
            lambda: _test_against(_CANDIDATES["B"]),
            "That tests whether all three sex differences are 0. If they are merely equal, sex stays in the model.",
        ),
        Mistake(
            lambda: _test_against("flipper_length_mm + sex"),
            "That tests whether species matters at all. The species may differ in mass and still have the same sex "
            "difference.",
        ),
        Mistake(
            lambda: _test_against("species + sex", "species * sex"),
            "You left out flipper length. The differences are between birds with flippers of the same length, so it "
            "belongs in both models.",
        ),
        Mistake(_robust_test, "That is the test with the HC3 covariance. Give the ordinary one.", credit=0.5),
    ],
    hints=[
        "Which coefficients of D are 0 if the three sex differences are equal?",
        "Without them, D becomes another of the five models. Compare those two.",
    ],
    remark="That is strong evidence that the sex differences are not all equal. It does not say which of them differ.",
    see=_FACTOR,
)

penguin_mass_gaps = Exercise(
    reference=lambda: _sex_differences(),
    mistakes=[
        Mistake(
            lambda: pd.Series(_mass(_CANDIDATES["D"]).coef[[_MALE, _CHINSTRAP_MALE, _GENTOO_MALE]].array, _SPECIES),
            "Those are the coefficients as printed. An interaction's coefficient is that species' sex difference "
            "minus the reference species' sex difference.",
        ),
        Mistake(
            lambda: _sex_differences("species * sex"),
            "Those compare all males with all females of a species. Model D compares birds with flippers of the "
            "same length.",
            see=_ADJUSTING,
        ),
        Mistake(
            lambda: -_sex_differences(),
            "That is female minus male. The question asks for male minus female.",
            credit=0.5,
        ),
    ],
    hints=[
        "Write out the fitted mass of a male Chinstrap and of a female one, and subtract.",
        "Or predict both at any one flipper length, for each species.",
    ],
    see="lecture 1, Interactions",
)

chinstrap_mass_gap_interval = Exercise(
    reference=lambda: _chinstrap_interval(),
    mistakes=[
        Mistake(
            lambda: _chinstrap_interval(is_robust=False),
            "That uses s²(XᵀX)⁻¹. The question asks for the HC3 covariance.",
            credit=0.5,
        ),
        Mistake(
            lambda: _chinstrap_interval(variance=np.trace),
            "You added the two coefficients' variances, and left out their covariance. It is large and negative, "
            "since the interaction is measured from the Adelies' sex difference.",
            see=_COMBINATION,
        ),
        Mistake(
            lambda: _mass(_CANDIDATES["D"]).robust().conf_int().loc[_CHINSTRAP_MALE].to_numpy(),
            "That is the interval for the interaction's coefficient, which is the Chinstraps' sex difference minus "
            "the Adelies'.",
            see="lecture 1, Interactions",
        ),
        *(
            Mistake(
                method,
                "You used the normal distribution's critical value. The question asks for that of the t distribution.",
                see="lecture 6, Confidence intervals",
                credit=0.5,
            )
            for method in (
                lambda: _chinstrap_interval(multiplier=scipy.stats.norm.ppf(0.975)),
                lambda: _chinstrap_interval(multiplier=1.96),
            )
        ),
        Mistake(
            lambda: _mass(_CANDIDATES["D"]).robust().conf_int().loc[_MALE].to_numpy(),
            "That is the interval for the Adelies, who are the reference species. The Chinstraps' difference has "
            "an interaction term too.",
        ),
    ],
    hints=[
        "The estimated difference is aᵀβ̂, for a vector a with two ones in it. Its variance is aᵀ Var(β̂) a.",
        "Or make Chinstrap the reference level, so that the difference is a single coefficient.",
    ],
    remark="The ordinary interval is much the same. The variance of these residuals is nearly constant, so the "
    "sandwich estimator has little to correct.",
    see=_SANDWICH,
)

penguin_whole_gap_model = multiple_choice(
    Option(
        "Model D, because flipper length is a confounder, and must be held fixed.",
        "A confounder would be a cause of sex as well as of mass. But flipper length is affected by sex, so holding "
        "it fixed removes the part of the effect that acts through flipper length.",
    ),
    Option("`body_mass_g ~ species * sex`, because sex acts partly through flipper length.", is_right=True),
    Option(
        "Whichever of A to E has the smallest leave-one-out error, because it predicts best.",
        "Leave-one-out error says which model predicts one bird's mass best. It cannot say which comparison "
        "answers the question.",
    ),
    Option(
        "`body_mass_g ~ sex`, because any other term would hide a part of the difference.",
        "That model gives one difference for all the species together, and you have evidence that the species "
        "differ. The question is about Chinstraps.",
    ),
    hints=[
        "Draw arrows between sex, flipper length and mass. Is flipper length a confounder, a mediator or a collider?",
        "Does the team want to compare a male with a female whose flippers are as long as his?",
    ],
    remark="Flipper length is a mediator here. The direct effect and the total effect are both worth knowing, provided "
    "that a report says which it gives.",
    see=_ADJUSTING,
)
