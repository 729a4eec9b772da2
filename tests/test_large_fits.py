"""The shortcuts that make methods quick on a large table give what refitting would give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from benchmarks.methods.tasks import untimed
from mlrlib import DataError, Fit, NotNestedError, anova, lm, ols, simulate, step

rng = np.random.default_rng(0)
TALL = pd.DataFrame({"x": 500 + rng.normal(size=9_000), "z": rng.normal(size=9_000)})
TALL = TALL.assign(g=rng.choice(list("abc"), 9_000), y=TALL.x + rng.normal(size=9_000))
FIT = lm("y ~ x + z + g", TALL)


def test_the_benchmark_times_every_public_method(monkeypatch):
    assert untimed() == []
    monkeypatch.setattr(Fit, "new_method", lambda self: None, raising=False)
    assert untimed() == [".new_method"]


def test_the_sequential_table_has_the_decreases_in_sse():
    sse = [lm(f"y ~ {side}", TALL).sse for side in ("1", "x", "x + z", "x + z + g")]
    assert_allclose(FIT.anova().sum_sq.iloc[:-1], -np.diff(sse), rtol=1e-8)


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [2, 1, 0]])
def test_variance_inflation_wherever_the_intercept_is(order):
    fit = ols(FIT.X.iloc[:, order], FIT.y)
    assert_allclose([*fit.vif, *fit.gvif.gvif], 1 / (1 - TALL.x.corr(TALL.z) ** 2), rtol=1e-9)


def test_a_column_with_the_same_name_and_other_values_is_not_nested():
    with pytest.raises(NotNestedError, match="not nested: 'z'"):
        anova(lm("y ~ z", TALL.assign(z=TALL.z.mask(TALL.index == 8_999, 9))), FIT)


@pytest.mark.parametrize("start", ["y ~ 1", "y ~ x0 - 1"])
def test_forward_selection_among_more_terms_than_rows_chooses_as_refitting_would(start):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(24, 26))).add_prefix("x").assign(g=list("abc") * 8, h=list("uv") * 12)
    terms = list(table)
    table["y"] = 90 * table.x3 - 9 * table.x7 + 40 * (table.h == "u") + 6 * (table.g == "b") + rng.normal(size=24)

    def criterion(fit):
        return 24 * np.log(fit.sse) + 8 * len(fit.coef)

    best = first = lm(start, table)
    while criterion(larger := min((best.update(f"~ . + {term}") for term in terms), key=criterion)) < criterion(best):
        best = larger
    assert len(best.coef) > 4
    assert step(first, f"~ . + {' + '.join(terms)}", direction="forward", k=8).formula == best.formula


def test_of_two_terms_that_tie_the_first_is_added():
    for first, second in (("x", "I(x/3)"), ("I(x/3)", "x")):
        assert step(lm("y ~ 1", TALL), f"~ {first} + {second}").formula == f"y ~ {first}"


def test_a_later_batch_of_the_bootstrap_refits_its_own_rows():
    rng = np.random.default_rng(0)
    rows = [rng.integers(FIT.n, size=FIT.n) for _ in range(130)][-1]
    assert_allclose(FIT.bootstrap(130).coef.iloc[-1], lm(FIT.formula, TALL.iloc[rows]).coef, rtol=1e-7)


def test_each_batch_of_a_simulation_refits_its_own_errors():
    drawn = []

    def errors(rng, shape):
        drawn.extend(block := rng.normal(size=shape))
        return block

    refits = simulate(FIT, sigma=1, repeats=40, errors=errors)
    assert refits.sse.is_unique
    for i in (0, 8, 39):
        refit = ols(FIT.X, FIT.fitted + drawn[i])
        assert_allclose([*refits.coef.iloc[i], refits.sse[i]], [*refit.coef, refit.sse], rtol=1e-7)


@pytest.mark.parametrize("run", [lambda: FIT.bootstrap(300), lambda: simulate(FIT, repeats=300)])
def test_only_a_slow_run_shows_its_progress(run, monkeypatch, capsys):
    run()
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("mlrlib.progress.QUIET_SECONDS", 0)
    run()
    shown = capsys.readouterr().err
    assert "s left" in shown and "300 of 300 repeats" in shown and shown.endswith("\n")


def test_a_gap_or_an_infinity_is_found_in_either_half_of_a_tall_matrix():
    X, y = np.tile(FIT.X.iloc[:, [0, 2]], (16, 1)), np.tile(FIT.y, 16)
    X[[5, -5], 1] = np.nan
    assert ols(X, y).n == len(y) - 2
    X[140_000, 1] = np.inf
    with pytest.raises(DataError, match="row 140000"):
        ols(X, y)


def test_editing_the_design_matrix_does_not_reach_the_fit():
    X = FIT.X
    X.iloc[0, 0] = X.loc[1, "x"] = 7
    X *= 2
    assert_allclose(FIT.X.iloc[:2, :2], np.column_stack([[1, 1], TALL.x[:2]]))
