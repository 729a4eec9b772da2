"""An analyst's answers, from the student's table alone and with statsmodels."""

from functools import cache

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan

from autograder import practice_data

NAMES = ("area", "age", "distance", "light", "noise")
NEW = pd.Series({"const": 1, "area": 80, "age": 30, "distance": 750, "light": 65, "noise": 50})


@cache
def fit(student, columns=NAMES):
    flats = practice_data("flats", student)
    return sm.OLS(flats.rent, flats.assign(const=1.0)[["const", *columns]]).fit()


def useless(student):
    return [name for name in NAMES if fit(student).pvalues[name] > 0.05]


def kept(student):
    return tuple(name for name in NAMES if name not in useless(student))


def reduced(student):
    return fit(student, kept(student))


def planned(student):
    """The Wald form, which needs no second fit."""
    test = fit(student).f_test("area = 0, distance = 0")
    return float(test.fvalue), float(test.pvalue)


def evidence(X, y):
    """A p-value against each assumption, by standard tests that the generator does not use in this form."""
    model = sm.OLS(y, X).fit()
    e, fitted = model.resid, model.fittedvalues - y.mean()
    r = model.get_influence().resid_studentized_internal
    largest = abs(r).max() * np.sqrt((model.df_resid - 1) / (model.df_resid - abs(r).max() ** 2))
    return {
        "curvature": sm.OLS(y, np.c_[X, fitted**2]).fit().pvalues[-1],
        "unequal variance": het_breuschpagan(e, np.c_[np.ones(len(e)), fitted])[1],
        "correlated errors": stats.pearsonr(e[1:], e[:-1]).pvalue,
        "outlier": min(1, 2 * len(e) * stats.t.sf(largest, model.df_resid - 1)),
    }


def violation(student):
    p_values = evidence(reduced(student).model.exog, reduced(student).model.endog)
    return min(p_values, key=p_values.get)


def ends(student, kind="obs", alpha=0.1):
    frame = reduced(student).get_prediction(NEW[["const", *kept(student)]].to_numpy()).summary_frame(alpha)
    return frame[[f"{kind}_ci_lower", f"{kind}_ci_upper"]]


def cooks(student):
    return reduced(student).get_influence().cooks_distance[0]


RIGHT = {
    "my_model_f": [lambda s: fit(s).fvalue],
    "my_planned_test": [planned, lambda s: fit(s).compare_f_test(fit(s, ("age", "light", "noise")))[:2]],
    "my_planned_conclusion": [lambda s: "b" if planned(s)[0] > stats.f.isf(0.05, 2, 144) else "c"],
    "my_useless_predictors": [useless],
    "my_joint_test": [lambda s: fit(s).compare_f_test(reduced(s))[:2]],
    "my_coefficients": [
        lambda s: reduced(s).params,
        lambda s: reduced(s).params.rename({"const": "(Intercept)"})[::-1],
    ],
    "my_adjusted_r_squared": [lambda s: [fit(s).rsquared_adj, reduced(s).rsquared_adj]],
    "my_slope_interval": [lambda s: reduced(s).conf_int(0.01).iloc[1]],
    "my_violation": [violation],
    "my_largest_cooks_distance": [lambda s: cooks(s).max()],
    "my_rent_range": [ends],
}

WRONG = {
    "my_model_f": [
        (lambda s: fit(s).ess / fit(s).ssr, "degrees of freedom first"),
        (lambda s: fit(s).ess / 6 / fit(s).scale, "intercept"),
        (lambda s: reduced(s).fvalue, "smaller model"),
    ],
    "my_planned_test": [
        (lambda s: fit(s).compare_f_test(fit(s, ("area", "distance")))[:2], "other three predictors"),
        (
            lambda s: (fit(s, ("area", "distance")).fvalue, fit(s, ("area", "distance")).f_pvalue),
            "no predictors at all",
        ),
        (lambda s: (fit(s).fvalue, fit(s).f_pvalue), "all five"),
    ],
    "my_planned_conclusion": [
        (lambda s: "a", "both matter"),
        (lambda s: "b", "above 0.05"),
        (lambda s: "c", "below 0.05"),
        (lambda s: "d", "Small slopes"),
    ],
    "my_useless_predictors": [
        (kept, "do matter"),
        (lambda s: [name for name in NAMES if fit(s, (name,)).pvalues[name] > 0.05], "on its own"),
    ],
    "my_joint_test": [
        (lambda s: fit(s).compare_f_test(fit(s, tuple(useless(s))))[:2], "dropped the predictors that matter"),
        (lambda s: (reduced(s).fvalue, reduced(s).f_pvalue), "own F"),
    ],
    "my_coefficients": [(lambda s: fit(s).params.drop(useless(s)), "refit"), (lambda s: fit(s).params, "full model")],
    "my_adjusted_r_squared": [(lambda s: (fit(s).rsquared, reduced(s).rsquared), "unadjusted")],
    "my_slope_interval": [
        (lambda s: reduced(s).conf_int().iloc[1], "95%"),
        (lambda s: fit(s).conf_int(0.01).loc[kept(s)[0]], "full model"),
    ],
    "my_violation": [
        (lambda s: "curvature", "stays near 0"),
        (lambda s: "unequal variance", "width"),
        (lambda s: "correlated errors", "at random"),
        (lambda s: "outlier", "next largest"),
    ],
    "my_largest_cooks_distance": [
        (lambda s: reduced(s).get_influence().hat_matrix_diag.max(), "largest leverage"),
        (lambda s: cooks(s).argmax(), "row's number"),
    ],
    "my_rent_range": [
        (lambda s: ends(s, "mean"), "mean rent"),
        (lambda s: ends(s, alpha=0.05), "95%"),
        (lambda s: [ends(s).to_numpy().mean(), *ends(s).iloc[0]], "two ends"),
    ],
}
