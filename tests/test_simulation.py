"""Simulated refits against refitting one at a time, and against the theory."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mlrlib import lm, load_nyc, ols, partial_f_test, simulate
from mlrlib.simulation import ERROR_LAWS

FIT = lm("Price ~ Food + Decor + East", load_nyc().iloc[::8])


def test_each_row_is_the_fit_to_its_own_response():
    errors, spread = np.random.default_rng(0).normal(size=(5, FIT.n)), np.linspace(1, 3, FIT.n)
    beta = {"East": 0, "Decor": 2, "Food": 1, "(Intercept)": -20}
    refits = simulate(FIT.X, beta, spread, repeats=5, errors=lambda rng, shape: errors)
    for i, row in enumerate(errors):
        y = FIT.X @ [-20, 1, 2, 0] + spread * row
        fit = ols(FIT.X, y)
        for name in ("coef", "std_error", "t_value", "p_value"):
            assert_allclose(getattr(refits, name).iloc[i], getattr(fit, name), rtol=1e-9)
        assert_allclose(refits.f_statistic()[i], fit.f_test().statistic)
        assert_allclose(
            refits.f_statistic(["Decor", "East"])[i], partial_f_test(ols(FIT.X.iloc[:, :2], y), fit).statistic
        )


def test_the_seed_decides_the_result():
    assert simulate(FIT, seed=3).coef.equals(simulate(FIT, seed=3).coef)
    assert not np.isin(simulate(FIT, seed=3).sse, simulate(FIT, seed=4).sse).any()
    assert simulate(FIT).sse.is_unique


def test_normal_errors_give_the_t_and_chi_squared_laws():
    refits = simulate(FIT, repeats=20_000)
    assert stats.kstest(refits.t_pivot["Food"], stats.t(FIT.df_resid).cdf).pvalue > 0.001
    assert stats.kstest(refits.sse / FIT.sigma**2, stats.chi2(FIT.df_resid).cdf).pvalue > 0.001


@pytest.mark.parametrize("law", ERROR_LAWS)
def test_every_law_has_mean_0_and_variance_1(law):
    refits = simulate(FIT, repeats=50_000, errors=law)
    assert (abs(refits.coef.mean() - FIT.coef) < 0.02 * FIT.std_error).all()
    assert refits.sigma2.mean() == pytest.approx(FIT.sigma**2, rel=0.05)
