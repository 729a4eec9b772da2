"""Weights, robust covariances, hypotheses, selection and diagnostics, against R. See data/methods.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlrlib import anova, lm, load_nyc, ols, partial_f_test, simulate, step

R = json.loads((Path(__file__).parent / "data" / "methods.json").read_text())
NYC = load_nyc().drop(columns="Restaurant")
# Made up, to have a factor of three levels, weights and missing values.
NYC["zone"] = np.array(["mid", "down", "up"])[(NYC.index + 1) % 3]
NYC["w"] = ((NYC.index + 1) % 7 + 1) / NYC.Food
NYC["Decor"] = NYC.Decor.mask(NYC.index.isin([2, 19]))
COMPLETE, NEW, SHOWN = NYC.dropna(), NYC.iloc[[4, 99]], [0, 1, 9, 24]
HYPOTHESES = ["Food = 2 * Decor", "Food + Decor = 3"]
each_fit = pytest.mark.parametrize("r", R["fits"].values(), ids=R["fits"])


def fitted(r):
    return lm(r["formula"], NYC.head(r["rows"]), weights="w" if r["weighted"] else None)


def agree(ours, theirs, rtol=1e-8):
    assert_allclose(ours, theirs, rtol=rtol, atol=0)


def result(test):
    return [test.statistic, test.p_value]


@each_fit
def test_estimates_and_measures_of_fit(r):
    fit = fitted(r)
    for name in ("coef", "std_error", "sigma", "sse", "r_squared", "adj_r_squared", "log_likelihood", "aic", "bic"):
        agree(getattr(fit, name), r[name])
    agree(fit.f_test().statistic, r["f_statistic"])
    agree(fit.loo_error, r["loo_error"])


@each_fit
def test_each_rows_diagnostics(r):
    fit = fitted(r)
    for name, values in r["by_row"].items():
        agree(getattr(fit, name).iloc[SHOWN], values)
    agree(fit.dfbetas.iloc[SHOWN], r["dfbetas"])
    assert fit.dfbetas.columns.equals(fit.coef.index) and fit.dfbetas.index.equals(fit.y.index)


@each_fit
def test_f_tests(r):
    fit = fitted(r)
    agree(fit.anova().iloc[:-1], r["anova"])
    assert list(fit.drop1().index) == r["dropped"] and fit.drop1().columns.equals(fit.anova().columns)
    agree(fit.drop1().drop(columns="mean_sq"), r["drop1"])
    smaller = fitted(r | {"formula": r["formula"] + " - Decor"})
    agree(result(partial_f_test(smaller, fit)), r["partial_f"])
    agree(result(fit.linear_hypothesis(HYPOTHESES[0])), r["hypothesis"])
    agree(result(fit.linear_hypothesis(HYPOTHESES)), r["hypotheses"])


@each_fit
def test_predictions(r):
    fit = fitted(r)
    agree(fit.predict(NEW, "confidence"), r["confidence"])
    agree(fit.predict_std_error(NEW), r["se_fit"])
    agree(fit.predict(NEW, "prediction", weights="w"), r["prediction"])
    agree(fit.predict(interval="prediction").iloc[SHOWN], r["own_prediction"])


@each_fit
def test_tests_of_the_assumptions(r):
    fit = fitted(r)
    agree(fit.shapiro_wilk().p_value, r["shapiro_wilk"], rtol=1e-5)
    agree(result(fit.breusch_pagan()), r["breusch_pagan"])
    sides = [result(fit.durbin_watson(side)) for side in ("greater", "less", "two-sided")]
    agree(np.transpose(sides), r["durbin_watson"], rtol=1e-7)


@pytest.mark.parametrize("name", ["plain", "weighted", "interaction", "short", "offset"])
def test_variance_inflation(name):
    r = R["fits"][name]
    agree(fitted(r).vif, r["vif"])
    agree(fitted(r).gvif["gvif"], r["gvif"])
    agree(fitted(r).gvif.eval("se_factor ** (2 * df)"), r["gvif"])


@pytest.mark.parametrize("name", ["plain", "weighted", "interaction", "short"])
def test_box_cox(name):
    r = R["fits"][name]
    best = fitted(r).box_cox()
    assert_allclose([best.power, best.lwr, best.upr, best.profile[-1], best.profile[0]], r["box_cox"], atol=1e-4)
    agree(best.profile[1], r["log_likelihood"])


@each_fit
@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_a_robust_fit_uses_its_covariance_everywhere(r, kind):
    fit, theirs = fitted(r).robust(kind), r["robust"][kind]
    agree(fit.coef, r["coef"])
    agree(fit.cov.iloc[1], theirs["cov"])
    agree(fit.summary().coefficients.iloc[:, 1:], theirs["table"])
    agree(fit.t_test(fit.coef.index[1]).p_value, theirs["table"][1][2])
    agree(fit.conf_int(0.9), theirs["conf_int"])
    agree(result(fit.f_test()), theirs["f_test"])
    agree(result(fit.linear_hypothesis(HYPOTHESES)), theirs["hypotheses"])
    agree(fit.anova().f_value.iloc[:-1], theirs["sequential"])
    agree(fit.drop1().f_value, theirs["drop1"])
    agree(fit.predict_std_error().iloc[SHOWN], theirs["predict_std_error"])
    assert kind in str(fit.summary()) and f"{theirs['f_test'][0]:.4g}" in str(fit.summary())


@pytest.mark.parametrize("r", R["steps"], ids=lambda r: r["start"])
def test_step_chooses_as_r_does(r):
    start = lm(r["start"], COMPLETE, weights="w" if r["weighted"] else None)
    best = step(start, r["scope"], lower=r["lower"], direction=r["direction"], k=r["k"])
    assert list(best.anova().index[:-1]) == r["terms"]
    agree(best.aic, r["aic"])


def test_step_keeps_to_the_rows_it_started_with():
    table = NYC.assign(Service=NYC.Service.mask(NYC.index == 50))
    best = step(lm("Price ~ Food + Decor + Service + East", table).robust())
    same_rows = lm("Price ~ Food + Decor + East", table.dropna()).robust()
    assert best.n == 165 and "3 observations deleted" in str(best.summary())
    agree(best.std_error, same_rows.std_error)


def test_step_drops_columns_from_a_matrix():
    whole = lm("Price ~ Food + Decor + Service + East", COMPLETE)
    best = step(ols(whole.X, whole.y))
    assert list(best.coef.index) == ["(Intercept)", "Food", "Decor", "East"]
    agree(best.predict(whole.X), step(whole).fitted)


@pytest.mark.parametrize("change", R["updates"])
def test_update(change):
    fit, r = lm("Price ~ Food * zone + Decor", NYC, weights="w").update(change), R["updates"][change]
    assert fit.n == r["n"]
    assert [name.replace("[True]", "TRUE").replace("[", "").replace("]", "") for name in fit.coef.index] == r["names"]
    agree(fit.coef, r["coef"])


def test_anova_of_several_fits():
    fits = [lm(f"Price ~ {side}", COMPLETE, weights="w") for side in ("Food", "Food + zone", "Food * zone + Decor")]
    agree(anova(*fits).drop(columns="mean_sq").iloc[1:], R["anova"]["rising"])
    agree(anova(*fits[::-1]).drop(columns="mean_sq").iloc[1:], R["anova"]["falling"])
    agree(partial_f_test(fits[1], fits[2].robust()).statistic, R["anova"]["robust"])
    agree(anova(*fits[:2], fits[2].robust()).f_value[2], fits[2].robust().linear_hypothesis(sequential(fits)).statistic)


def sequential(fits):
    """That zone adds nothing to Food, as a hypothesis about the coefficients of the largest fit."""
    root = np.sqrt(COMPLETE.w.to_numpy())[:, None]
    return np.linalg.qr(root * fits[1].X).Q[:, 2:].T @ (root * fits[2].X.to_numpy()), 0


def test_an_offset_fixes_a_coefficient():
    full = lm("Price ~ Food + Decor", COMPLETE)
    for each in (full, full.robust()):
        fixed = partial_f_test(lm("Price ~ offset(2 * Food) + Decor", COMPLETE), each)
        agree(fixed.p_value, each.t_test("Food", 2).p_value)


@pytest.mark.parametrize(
    "hypothesis",
    [
        ["zone[mid] = 0", "Food:zone[up] - I(Decor^2) * 2 = 0.1"],
        ("`zone[mid]`", "(Food:zone[up] - 0.1) / 2 == I(Decor^2)", "-zone[mid] = 0"),
        "zone[mid] + 0.1 = 1e-1 = Food:zone[up] - 2*I(Decor^2) + 0 * (Intercept)",
        ([[0, 0, 1, 0, 0, 0, 0], [0, 0, 0, 0, -2, 0, 1]], [0, 0.1]),
        (pd.DataFrame({"Food:zone[up]": [0, 1], "zone[mid]": [1, 0], "I(Decor^2)": [0, -2]}), [0, 0.1]),
    ],
)
def test_a_hypothesis_means_the_same_however_it_is_written(hypothesis):
    fit = lm("Price ~ Food * zone + I(Decor^2)", COMPLETE)
    C = np.array([[0, 0, 1, 0, 0, 0, 0], [0, 0, 0, 0, -2, 0, 1]])
    gap = C @ fit.coef - [0, 0.1]
    test = fit.linear_hypothesis(hypothesis)
    agree([test.statistic, test.df_num], [gap @ np.linalg.solve(C @ fit.cov.to_numpy() @ C.T, gap) / 2, 2])


def test_the_bootstrap_refits_resampled_rows():
    fit = lm("Price ~ Food + Decor + zone", COMPLETE, weights="w")
    resamples, rng = fit.bootstrap(4000, seed=3), np.random.default_rng(3)
    for i in range(3):
        agree(resamples.coef.iloc[i], lm(fit.formula, COMPLETE.iloc[rng.integers(166, size=166)], weights="w").coef)
    agree(resamples.std_error, R["bootstrap"], rtol=0.04)  # R draws other rows
    agree(resamples.conf_int(0.9), np.quantile(resamples.coef, [0.05, 0.95], axis=0).T)


def test_weights_may_be_in_any_form_and_units():
    fit = lm("Price ~ Food + zone", NYC, weights="w")
    others = [lm(fit.formula, NYC, weights=each) for each in (NYC.w, list(NYC.w), NYC.w.to_numpy() * 1e-30)]
    for other in [*others, ols(fit.X, fit.y, weights=NYC.w)]:
        agree([*other.p_value, other.r_squared, other.aic], [*fit.p_value, fit.r_squared, fit.aic])
        agree(other.cooks_distance, fit.cooks_distance)
        agree(other.hat_matrix() @ other.y, fit.fitted)
        agree(other.breusch_pagan().p_value, fit.breusch_pagan().p_value)


def test_a_weight_of_0_leaves_the_row_out():
    fit = lm("Price ~ Food + Decor", NYC, weights=NYC.w.mask(NYC.index < 2, 0).mask(NYC.Decor.isna()))
    without = lm(fit.formula, NYC.iloc[2:], weights="w")
    agree([*fit.robust().p_value, fit.bic], [*without.robust().p_value, without.bic])
    assert "missingness)\n  (missing values: 2 in Decor)\n  (2 observations of weight 0" in str(fit.summary())


def test_a_simulation_refits_as_the_fit_was_fitted():
    fit = lm("Price ~ Food + Decor", COMPLETE, weights="w").robust("HC2")
    errors = np.random.default_rng(0).normal(size=(1, fit.n))
    refits = simulate(fit, repeats=1, errors=lambda rng, shape: errors)
    refit = ols(fit.X, fit.fitted + fit.sigma * errors[0] / np.sqrt(fit.weights), weights=fit.weights).robust("HC2")
    agree([*refits.coef.iloc[0], *refits.std_error.iloc[0], refits.sse[0]], [*refit.coef, *refit.std_error, refit.sse])


@pytest.mark.parametrize("shift", [0, 40, 1e5], ids=["one pass", "two passes", "reflections"])
def test_a_tall_weighted_robust_fit_agrees_with_the_textbook_formulas(shift):
    rng = np.random.default_rng(0)
    centred = np.column_stack([np.ones(140_001), rng.normal(size=(140_001, 7))])
    y, w = centred.sum(axis=1) + rng.normal(size=140_001) * centred[:, 1], rng.uniform(0.1, 3, 140_001)
    fit = ols(centred + shift * (np.arange(8) > 0), y, weights=w).robust()
    pulls = np.linalg.pinv(np.sqrt(w)[:, None] * centred) * np.sqrt(w)
    inflated = (y - centred @ (pulls @ y)) / (1 - np.sum(centred * pulls.T, axis=1))
    agree(fit.coef.iloc[1:], (pulls @ y)[1:], rtol=1e-10)
    agree(fit.std_error.iloc[1:], np.sqrt(pulls**2 @ inflated**2)[1:], rtol=1e-9)
