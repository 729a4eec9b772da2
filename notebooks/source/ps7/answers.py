"""The functions by other routes than the solutions take, and the values by hand or with statsmodels."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from numpy.linalg import inv, pinv
from scipy import linalg, stats

from mlrlib import load_engel, load_penguins
from tests.by_hand import DIVISORS, beta, df, each, hat_diagonal, ones_first, residuals, s2, sse

ENGEL, RAW = load_engel(), load_penguins()
BIRDS = RAW[RAW.sex.notna()]
INCOME, FOOD = ENGEL.income.to_numpy(), ENGEL.foodexp.to_numpy()
LOG_INCOME, LOG_FOOD = np.log(INCOME), np.log(FOOD)
MODELS = [
    f"flipper_length_mm{rest}"
    for rest in ("", " + species", " + species + sex", " + species * sex", " + species * sex + island")
]
MALE, CHINSTRAP, GENTOO = "sex[T.male]", "species[T.Chinstrap]:sex[T.male]", "species[T.Gentoo]:sex[T.male]"
SPECIES = ["Adelie", "Chinstrap", "Gentoo"]


def wald(X, y, L, d, divisor=df):
    discrepancy = L @ beta(X, y) - d
    return discrepancy @ inv(s2(X, y, divisor) * L @ inv(X.T @ X) @ L.T) @ discrepancy / len(d)


def by_restricted_fit(X, y, L, d):
    free, rest = X @ linalg.null_space(L), y - X @ pinv(L) @ d
    restricted = sse(free, rest) if free.size else rest @ rest
    return (restricted - sse(X, y)) / len(d) / s2(X, y)


def with_middle(middle, X, y, L, d):
    discrepancy = L @ beta(X, y) - d
    return discrepancy @ middle @ discrepancy / len(d) / s2(X, y)


def mean_squared_t(X, y, L, d):
    return np.mean([wald(X, y, L[[i]], d[[i]]) for i in range(len(d))])


def meat(X, y, filling=lambda e, h: (e / (1 - h)) ** 2):
    return X.T @ np.diag(filling(residuals(X, y), hat_diagonal(X))) @ X


def sandwich(X, y, **filling):
    return inv(X.T @ X) @ meat(X, y, **filling) @ inv(X.T @ X)


def without_each_row(X, y):
    return np.array([beta(np.delete(X, i, 0), np.delete(y, i)) for i in range(len(y))])


def by_jackknife(X, y):
    shifts = without_each_row(X, y) - beta(X, y)
    return shifts.T @ shifts


def weighted(X, y, w):
    return inv(X.T @ np.diag(w) @ X) @ X.T @ np.diag(w) @ y


def by_refitting(X, y):
    return np.mean((y - np.sum(X * without_each_row(X, y), axis=1)) ** 2)


def deleted_residuals(X, y):
    return residuals(X, y) / (1 - hat_diagonal(X))


def engel_wls(w):
    return smf.wls("foodexp ~ income", ENGEL, weights=w).fit()


def log_log_f(L, d):
    return by_restricted_fit(ones_first(LOG_INCOME), LOG_FOOD, np.array(L), np.array(d))


def by_degree(score, x=LOG_INCOME):
    return [score(np.vander(x, degree + 1), LOG_FOOD) for degree in (1, 2, 3)]


def mass(terms=MODELS[3], table=BIRDS, **options):
    return smf.ols(f"body_mass_g ~ {terms}", table).fit(**options)


def scores(table, score=by_refitting):
    models = [mass(terms, table).model for terms in MODELS]
    return [score(model.exog, model.endog) for model in models]


def no_interaction(**options):
    fit = mass(**options)
    test = fit.f_test(np.eye(len(fit.params))[fit.params.index.isin([CHINSTRAP, GENTOO])])
    return float(test.fvalue), float(test.pvalue)


def predicted_differences():
    males = pd.DataFrame({"species": SPECIES, "sex": "male", "flipper_length_mm": 200}, index=SPECIES)
    return mass().predict(males) - mass().predict(males.assign(sex="female"))


def raw_differences():
    means = BIRDS.pivot_table("body_mass_g", "species", "sex")
    return means.male - means.female


def chinstraps_first(**options):
    return mass("flipper_length_mm + C(species, Treatment('Chinstrap')) * sex", **options)


def about_the_difference(margin):
    return predicted_differences()["Chinstrap"] + np.array([-margin, margin])


RIGHT = {
    "general_f": [wald, by_restricted_fit],
    "sandwich_covariance": [sandwich, by_jackknife],
    "weighted_coefficients": [weighted, lambda X, y, w: pinv(np.diag(w**0.5) @ X) @ (w**0.5 * y)],
    "leave_one_out_mse": [by_refitting, lambda X, y: np.mean(deleted_residuals(X, y) ** 2)],
    "engel_slope_under_weights": [
        lambda: engel_wls(1 / INCOME).params["income"],
        lambda: np.polyfit(INCOME, FOOD, 1, w=INCOME**-0.5)[0],
    ],
    "engel_error_under_weights": [
        lambda: engel_wls(1 / INCOME).HC3_se["income"],
        lambda: by_jackknife(np.c_[INCOME**-0.5, INCOME**0.5], FOOD / INCOME**0.5)[1, 1] ** 0.5,
    ],
    "engel_two_thirds_f": [
        lambda: log_log_f(np.eye(2), [np.log(2 / 3), 1]),
        lambda: wald(ones_first(np.log10(INCOME)), np.log10(1.5 * FOOD / INCOME), np.eye(2), np.zeros(2)),
    ],
    "engel_errors_by_degree": [
        lambda: by_degree(by_refitting),
        lambda: by_degree(lambda X, y: np.mean(deleted_residuals(X, y) ** 2), LOG_INCOME - LOG_INCOME.mean()),
        lambda: by_degree(lambda X, y: np.mean((residuals(X, y) / (1 - np.diag(X @ inv(X.T @ X) @ X.T))) ** 2)),
    ],
    "penguin_mass_errors": [lambda: scores(BIRDS), lambda: dict(zip("EDCBA", scores(BIRDS)[::-1], strict=True))],
    "penguin_equal_gaps_test": [no_interaction, lambda: mass().compare_f_test(mass(MODELS[2]))[:2]],
    "penguin_mass_gaps": [predicted_differences, lambda: list(predicted_differences())],
    "chinstrap_mass_gap_interval": [lambda: chinstraps_first(cov_type="HC3", use_t=True).conf_int().loc[MALE]],
}

WRONG = {
    "general_f": [
        (lambda X, y, L, d: wald(X, y, L, d) * len(d), "did not divide by r"),
        (lambda X, y, L, d: wald(X, y, L, d) * len(d) / X.shape[1], "columns of L"),
        (lambda X, y, L, d: wald(X, y, L, np.zeros(len(d))), "Lβ = 0"),
        (lambda X, y, L, d: with_middle(L @ inv(X.T @ X) @ L.T, X, y, L, d), "its inverse belongs"),
        (lambda X, y, L, d: with_middle(L @ X.T @ X @ L.T, X, y, L, d), "invert all of it"),
        (mean_squared_t, "squared t values"),
        (lambda X, y, L, d: wald(X, y, L, d) * s2(X, y), "did not divide by s²"),
        *each(DIVISORS, lambda divisor, *case: wald(*case, divisor=divisor)),
    ],
    "sandwich_covariance": [
        (lambda X, y: s2(X, y) * inv(X.T @ X), "same variance"),
        (lambda X, y: sandwich(X, y, filling=lambda e, h: e**2), "That is HC0"),
        (lambda X, y: sandwich(X, y, filling=lambda e, h: e**2) * len(y) / df(X), "That is HC1"),
        (lambda X, y: sandwich(X, y, filling=lambda e, h: e**2 / (1 - h)), "That is HC2"),
        (lambda X, y: sandwich(X, y, filling=lambda e, h: e / (1 - h) ** 2), "did not square"),
        (lambda X, y: inv(X.T @ X) @ meat(X, y), "one side only"),
        (lambda X, y: np.diag(sandwich(X, y)) ** 0.5, "standard errors"),
    ],
    "weighted_coefficients": [
        (lambda X, y, w: beta(X, y), "ordinary least squares"),
        (lambda X, y, w: beta(X * w[:, None], y * w), "are squared"),
        (lambda X, y, w: weighted(X, y, w**0.5), "square roots of w"),
        (lambda X, y, w: beta(X / w[:, None] ** 0.5, y / w**0.5), "as the variances"),
        (lambda X, y, w: beta(X * w[:, None] ** 0.5, y), "but not y"),
        (lambda X, y, w: inv(X.T @ np.diag(w) @ X) @ X.T @ y, "but not y"),
        (lambda X, y, w: beta(ones_first(X[:, 1:] * w[:, None] ** 0.5), y * w**0.5), "column of ones"),
        (lambda X, y, w: np.linalg.lstsq(X, w * y)[0], "y but not X"),
    ],
    "leave_one_out_mse": [
        (lambda X, y: sse(X, y) / len(y), "a fit that includes it"),
        (lambda X, y: by_refitting(X, y) ** 0.5, "square root"),
        (lambda X, y: np.sum(deleted_residuals(X, y) ** 2), "PRESS"),
        (lambda X, y: np.sum(deleted_residuals(X, y) ** 2) / df(X), "degrees of freedom"),
        (lambda X, y: np.mean(residuals(X, y) ** 2 / (1 - hat_diagonal(X))), "only once"),
        (lambda X, y: np.mean((residuals(X, y) * (1 - hat_diagonal(X))) ** 2), "You multiplied"),
        (lambda X, y: len(y) * np.linalg.lstsq(X, y)[1][0] / (len(y) - X.shape[1]) ** 2, "average leverage"),
    ],
    "engel_slope_under_weights": [
        (lambda: np.polyfit(INCOME, FOOD, 1)[0], "without weights"),
        (lambda: engel_wls(INCOME).params["income"], "reciprocal"),
        (lambda: engel_wls(1 / INCOME**2).params["income"], "standard deviation"),
        (lambda: engel_wls(1 / INCOME).params, "slope alone"),
    ],
    "engel_error_under_weights": [
        (lambda: engel_wls(1 / INCOME).bse["income"], "assumes that the weights are right"),
        (lambda: sandwich(ones_first(INCOME), FOOD)[1, 1] ** 0.5, "unweighted slope"),
        (lambda: sandwich(ones_first(INCOME) / INCOME[:, None], FOOD / INCOME)[1, 1] ** 0.5, "1 / income²"),
        (lambda: engel_wls(1 / INCOME).HC3_se["income"] ** 2, "slope's variance"),
    ],
    "engel_two_thirds_f": [
        (lambda: log_log_f([[1, 0]], [np.log(2 / 3)]), "intercept alone"),
        (lambda: log_log_f([[0, 1]], [1]), "second equation"),
        (lambda: log_log_f(np.eye(2), [2 / 3, 1]), "log scale"),
        (lambda: log_log_f(np.eye(2), [0, 2 / 3]), "in francs"),
    ],
    "engel_errors_by_degree": [
        (lambda: by_degree(lambda X, y: sse(X, y) / len(y)), "a fit that includes it"),
        (lambda: np.sqrt(by_degree(by_refitting)), "square root"),
        (lambda: [by_refitting(ones_first(LOG_INCOME**k), LOG_FOOD) for k in (1, 2, 3)], "lower powers"),
        (lambda: by_degree(by_refitting, INCOME / 1000), "income itself"),
    ],
    "penguin_mass_errors": [
        (lambda: scores(RAW), "different birds"),
        (lambda: scores(RAW.assign(sex=RAW.sex == "male")), "as female"),
        (lambda: scores(BIRDS, lambda X, y: sse(X, y) / len(y)), "a fit that includes it"),
        (lambda: np.sqrt(scores(BIRDS)), "square root"),
    ],
    "penguin_equal_gaps_test": [
        (lambda: mass().compare_f_test(mass(MODELS[1]))[:2], "all three sex differences are 0"),
        (lambda: mass().compare_f_test(mass("flipper_length_mm + sex"))[:2], "species matters at all"),
        (lambda: no_interaction(terms="species * sex"), "left out flipper length"),
        (lambda: no_interaction(cov_type="HC3"), "HC3"),
    ],
    "penguin_mass_gaps": [
        (lambda: mass().params[[MALE, CHINSTRAP, GENTOO]], "as printed"),
        (raw_differences, "all males with all females"),
        (lambda: -predicted_differences(), "That is female minus male"),
    ],
    "chinstrap_mass_gap_interval": [
        (lambda: mass(cov_type="HC3", use_t=True).conf_int().loc[MALE], "reference species"),
        (lambda: chinstraps_first().conf_int().loc[MALE], "asks for the HC3"),
        (
            lambda: about_the_difference(stats.t.ppf(0.975, 326) * np.hypot(*mass().HC3_se[[MALE, CHINSTRAP]])),
            "left out their covariance",
        ),
        (lambda: mass(cov_type="HC3", use_t=True).conf_int().loc[CHINSTRAP], "interaction's coefficient"),
        (lambda: chinstraps_first(cov_type="HC3").conf_int().loc[MALE], "normal distribution"),
        (lambda: about_the_difference(1.96 * chinstraps_first().HC3_se[MALE]), "normal distribution"),
    ],
}

#: Sound proofs of `derive_misweighted_variance`, by different routes and in different notations.
PROOFS = [
    """Var(beta_hat_w)
    = (X'Lambda X)^-1 X'Lambda Var(Y) Lambda X (X'Lambda X)^-1
    = (X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1  # A1""",
    """Var(beta_hat_w)
    = Var((X'Lambda X)^-1 X'Lambda (X beta + eps))  # A1
    = Var(beta + (X'Lambda X)^-1 X'Lambda eps)
    = (X'Lambda X)^-1 X'Lambda Var(eps) ((X'Lambda X)^-1 X'Lambda)'
    = (X'Lambda X)^-1 X'Lambda Omega Lambda' X (X'Lambda' X)^-1
    = (X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1""",
    """let B = inv(X.T @ Lambda @ X)
    Var(beta_hat_w) = Var(B @ X.T @ Lambda @ y)
    = B @ Var(X.T @ Lambda @ y) @ B.T
    = B @ X.T @ Lambda @ Var(y) @ Lambda @ X @ B
    = B @ X.T @ Lambda @ Omega @ Lambda @ X @ B  # A1""",
    """Var(β̂_w) = Var((XᵀΛX)⁻¹XᵀΛY)
    = (XᵀΛX)⁻¹XᵀΛ Var(Xβ + ε) ΛX(XᵀΛX)⁻¹  # A1
    = (XᵀΛX)⁻¹XᵀΛ Var(ε) ΛX(XᵀΛX)⁻¹
    = (XᵀΛX)⁻¹XᵀΛΩΛX(XᵀΛX)⁻¹""",
    r"""\mathrm{Var}(\hat\beta_w) &= \mathrm{Var}\left((X^\top \Lambda X)^{-1} X^\top \Lambda Y\right) \\
    &= (X^\top \Lambda X)^{-1} X^\top \Lambda \mathrm{Var}(Y) \Lambda X (X^\top \Lambda X)^{-1} \\
    &= (X^\top \Lambda X)^{-1} X^\top \Lambda \Omega \Lambda X (X^\top \Lambda X)^{-1} \quad \text{by A1}""",
    """let A = (X'Lambda X)^-1 X'Lambda
    A X = I
    beta_hat_w = A (X beta + eps) = beta + A eps  # A1
    E[beta_hat_w] = beta + A E[eps] = beta  # A1
    Var(beta_hat_w) = E[(beta_hat_w - E[beta_hat_w])(beta_hat_w - E[beta_hat_w])']
    = E[A eps eps' A']  # A1
    = A E[eps eps'] A'
    = A Omega A'  # A1""",
    """let Z = Lambda^(1/2) X
    Var(beta_hat_w) = Var((Z'Z)^-1 Z' Lambda^(1/2) Y)
    = (Z'Z)^-1 Z' Var(Lambda^(1/2) Y) Z (Z'Z)^-1
    = (Z'Z)^-1 Z' Lambda^(1/2) Omega Lambda^(1/2) Z (Z'Z)^-1  # A1
    = (X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1""",
    """(X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1
    = (X'Lambda X)^-1 X'Lambda Var(Y) Lambda X (X'Lambda X)^-1  # A1
    = Var((X'Lambda X)^-1 X'Lambda Y)
    = Var(beta_hat_w)""",
]

#: Faulty proofs of it, each with the proportion of the marks that it earns.
FAULTY_PROOFS = [
    (PROOFS[0].replace("# A1", ""), 0.5),
    (PROOFS[0].replace("A1", "A1 A3"), 0.5),
    (PROOFS[0].replace("X'Lambda Omega Lambda X", "X'Omega X"), 0),
    (PROOFS[0].replace("X'Lambda Omega Lambda X", "X'Lambda (sigma^2 Lambda^-1) Lambda X"), 0),
    ("Var(beta_hat_w) = (X'Lambda X)^-1 X'Lambda Var(Y) = (X'Lambda X)^-1 X'Lambda Omega  # A1", 0),
    ("Var(beta_hat_w) = (X'Lambda X)^-1 X'Lambda Omega Lambda X (X'Lambda X)^-1  # A1", 0),
]
