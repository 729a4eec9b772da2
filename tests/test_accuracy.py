"""The solver against exact rational arithmetic, and the invariances that least squares must have."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlrlib import CollinearityError, ols, partial_f_test

seeds = st.integers(0, 2**32 - 1)


def exact_fit(X, y):
    """Coefficients and standard errors, by Gauss–Jordan elimination on the normal equations in fractions."""
    X, y = (np.vectorize(Fraction, otypes=[object])(each) for each in (X, y))
    n, k = X.shape
    table = np.column_stack([X.T @ X, X.T @ y, np.eye(k, dtype=int).astype(object)])
    for j in range(k):
        table[j] /= table[j, j]
        for i in set(range(k)) - {j}:
            table[i] -= table[i, j] * table[j]
    e = y - X @ table[:, k]
    return table[:, k].astype(float), np.sqrt((e @ e / (n - k) * np.diag(table[:, k + 1 :])).astype(float))


def assert_exact(X, y, rtol):
    fit, (coef, std_error) = ols(X, y), exact_fit(X, y)
    assert_allclose(fit.coef, coef, rtol=rtol)
    assert_allclose(fit.std_error, std_error, rtol=rtol)


def random_problem(seed, n=20, p=3):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.ones(n), rng.normal(size=(n, p)) + rng.normal(size=(n, 1))])
    return rng, X, X @ rng.normal(size=p + 1) + rng.normal(size=n)


@given(seeds, st.integers(1, 9), st.sampled_from([1e-6, 1, 1e6]))
def test_polynomials_keep_thirteen_digits(seed, degree, noise):
    rng = np.random.default_rng(seed)
    X = np.vander(np.linspace(3, 9, 25), degree + 1, increasing=True)
    assert_exact(X, X.sum(axis=1) + noise * rng.normal(size=25), rtol=1e-13)


@given(seeds, st.integers(0, 9))
def test_a_large_mean_costs_no_digits(seed, power):
    _, X, y = random_problem(seed)
    X[:, 1] += 10.0**power
    assert_exact(X, y + 10.0**power, rtol=1e-13)


@pytest.mark.parametrize(("offset", "rtol"), [(0, 1e-10), (1e3, 1e-10), (1e8, 1e-13)])
def test_designs_too_large_to_refine_as_a_rule(offset, rtol):
    _, X, y = random_problem(1, n=7001, p=2)
    X[:, 1] += offset
    assert_exact(X, y, rtol)


@pytest.mark.parametrize("offset", [0, 30, 1e3, 1e6])
def test_a_tall_design_keeps_ten_digits(offset):
    _, X, y = random_problem(2)
    X[:, 1] += offset
    copies = 15_000  # repeating every row leaves β̂ alone, and shrinks the standard errors by a known factor
    fit, (coef, std_error) = ols(np.tile(X, (copies, 1)), np.tile(y, copies)), exact_fit(X, y)
    assert_allclose(fit.coef, coef, rtol=1e-10)
    assert_allclose(fit.std_error, std_error * np.sqrt(16 / fit.df_resid), rtol=1e-10)


@given(seeds)
def test_units_and_row_order_change_nothing(seed):
    rng, X, y = random_problem(seed)
    units, order = 10.0 ** rng.integers(-30, 30, 4), rng.permutation(len(y))
    fit, other = ols(X, y), ols((X * units)[order], 1e9 * y[order])
    assert_allclose(other.coef * units, 1e9 * fit.coef, rtol=1e-9)
    assert_allclose(other.p_value, fit.p_value, rtol=1e-9)
    assert_allclose(other.cooks_distance, fit.cooks_distance.iloc[order], rtol=1e-8)
    assert_allclose(other.vif, fit.vif, rtol=1e-9)


@given(seeds)
def test_identities(seed):
    _, X, y = random_problem(seed)
    fit, reduced = ols(X, y), ols(X[:, :-1], y)
    assert_allclose(partial_f_test(reduced, fit).statistic, fit.t_value.iloc[-1] ** 2, rtol=1e-9)
    assert_allclose(partial_f_test(ols(X[:, :1], y), fit).statistic, fit.f_test().statistic, rtol=1e-9)
    assert_allclose([fit.ssr + fit.sse, fit.anova().sum_sq.sum()], fit.sst, rtol=1e-12)
    assert_allclose(fit.vif.iloc[-1], 1 / (1 - ols(X[:, :-1], X[:, -1]).r_squared), rtol=1e-9)
    assert_allclose(fit.t_test("x1", fit.conf_int(0.9).lwr["x1"], "greater").p_value, 0.05, rtol=1e-9)
    without_first = ols(X[1:], y[1:])
    shift = X @ (fit.coef - without_first.coef)
    assert_allclose(fit.cooks_distance.iloc[0], shift @ shift / (4 * fit.sigma**2), rtol=1e-7)


@given(seeds, st.sampled_from([8, 500, 20_000]))
def test_a_dependent_column_is_always_found(seed, n):
    rng, X, y = random_problem(seed, n)
    with pytest.raises(CollinearityError, match="'x1', 'x3' and 'x4'"):
        ols(np.column_stack([X, X[:, [1, 3]] @ rng.uniform(0.1, 10, 2)]), y)


def test_diagnostics_build_no_n_by_n_matrix():
    _, X, y = random_problem(0, n=20_000)
    tracemalloc.start()
    fit = ols(X, y)
    results = [fit.cooks_distance, fit.predict(interval="prediction"), fit.anova(), str(fit.summary())]
    results.append(partial_f_test(ols(X[:, :2], y), fit))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
