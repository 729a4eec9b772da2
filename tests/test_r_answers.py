"""mlrlib against R 4.2.2's results for seven models of the course's data."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

from mlrlib import lm, load_housing, load_nyc, ols, partial_f_test

ANSWERS = json.loads((Path(__file__).parent / "data" / "r_answers.json").read_text(encoding="utf-8"))
TABLES = {"housing.csv": load_housing(), "nyc.csv": load_nyc()}
each_model = pytest.mark.parametrize("r", ANSWERS, ids=[answer["name"] for answer in ANSWERS])


def fitted(r, key="formula"):
    return lm(r[key], TABLES[r["data"]])


def assert_agrees(ours, theirs, rtol=1e-8):
    assert_allclose(ours, theirs, rtol=rtol, atol=0)


@each_model
@pytest.mark.parametrize("through_arrays", [False, True])
def test_estimates_and_tests(r, through_arrays):
    fit = fitted(r)
    if through_arrays:
        fit = ols(fit.X, fit.y)
    assert list(fit.coef.index) == r["terms"]
    for name in ("coef", "std_error", "t_value", "p_value", "sigma", "df_resid", "r_squared", "adj_r_squared"):
        assert_agrees(getattr(fit, name), r[name])
    assert_agrees(fit.f_test().statistic, r["f_statistic"])
    assert_agrees(fit.f_test().p_value, r["f_p_value"])


@each_model
def test_partial_f(r):
    test = partial_f_test(fitted(r, "reduced"), fitted(r))
    assert_agrees([test.statistic, test.p_value], [r["partial_f"], r["partial_f_p_value"]])


@each_model
def test_intervals(r):
    fit = fitted(r)
    tables = {
        "conf_int_90": fit.conf_int(0.90),
        "confidence_99": fit.predict(r["new"], interval="confidence", level=0.99),
        "prediction_99": fit.predict(r["new"], interval="prediction", level=0.99),
    }
    for name, table in tables.items():
        assert list(table) == list(r[name])
        assert_agrees(table.T, list(r[name].values()))


@each_model
def test_diagnostics(r):
    fit = fitted(r)
    assert_agrees(fit.leverage, r["leverage"])
    assert_agrees(fit.studentized_residuals, r["studentized"])
    assert_agrees(fit.cooks_distance, r["cooks_distance"])
    test = fit.shapiro_wilk()
    assert_agrees([test.statistic, test.p_value], [r["shapiro_w"], r["shapiro_p_value"]], rtol=1e-6)


@each_model
def test_summary_prints_what_r_prints(r):
    assert "\n".join(line.rstrip() for line in r["printed"].strip().splitlines()) in str(fitted(r).summary())
