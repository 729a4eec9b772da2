"""Inputs that mislead other libraries. Each gives R's value, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from mlrlib import RegressionError, lm, ols, partial_f_test, simulate

DATA = pd.DataFrame({"y": [1, 3, 2, 5, 4, 8], "x": range(1, 7), "z": [2, 1, 4, 3, 7, 5], "g": list("aababb")})
GAP = [1, np.nan, 3, 4, 5, 6]
X = np.column_stack([np.ones(6), DATA.x])


def fit(formula, **columns):
    return lm(formula, DATA.assign(**columns))


def at(formula, **new):
    return fit(formula).predict(new).iloc[0]


@pytest.mark.parametrize(
    ("compute", "right"),
    [
        (lambda: fit("y ~ w", w=DATA.x * 1e15).coef.iloc[0], -0.266667),
        (lambda: fit("y ~ w", w=DATA.x * 1e-200).t_value.iloc[1], fit("y ~ x").t_value.iloc[1]),
        (lambda: lm("y ~ x", DATA.assign(x=GAP).set_axis([0, 0, 1, 1, 2, 2])).coef["x"], 1.283784),
        (lambda: fit("y ~ x", x=pd.array(GAP, dtype="Int64")).coef["x"], 1.283784),
        (lambda: fit("y ~ x", x=pd.Series([1, None, 3, 4, 5, 6], dtype=object)).coef["x"], 1.283784),
        (lambda: ols(np.ma.masked_equal(X, 2), DATA.y).coef.iloc[1], 1.283784),
        (lambda: fit("y ~ scale(x)", x=GAP).coef.iloc[1], 2.469407),
        (lambda: fit("I(x > 3) ~ z", x=GAP).n, 5),
        (lambda: fit("y ~ ifelse(x > 3, 1, 0)", x=GAP).n, 5),
        (lambda: at("y ~ scale(x)", x=7), 7.933333),
        (lambda: at("y ~ center(x)", x=7), 7.933333),
        (lambda: at("y ~ I((x - mean(x)) / sd(x))", x=7), 7.933333),
        (lambda: at("y ~ I(x - x.min())", x=7), 7.933333),
        (lambda: fit("y ~ x - 1").r_squared, 0.942008),
        (lambda: fit("y ~ g - 1").r_squared, 0.775910),
        (lambda: fit("y ~ x + I(x^2)").coef["I(x^2)"], 0.178571),
        (lambda: fit("y ~ x + I(x^2 + 1)").coef.iloc[2], 0.178571),
        (lambda: fit("y ~ I(w**4)", w=DATA.x * 10_000).coef.iloc[1], 4.404849e-19),
        (lambda: fit("y ~ w:v", w=DATA.x**2 * 10**9, v=DATA.x**2 * 10**7).coef.iloc[1], 4.404849e-19),
        (lambda: fit("y ~ `house age`", **{"house age": DATA.x}).coef["house age"], 1.171429),
        (lambda: fit("y ~ I(`a-b`) ", **{"a-b": DATA.x}).coef["I(a-b)"], 1.171429),
        (lambda: fit("y ~ center(house.age)", **{"house.age": DATA.x}).coef.iloc[1], 1.171429),
        (lambda: fit("y ~ scale(scale, scale=FALSE)", scale=DATA.x).coef.iloc[1], 1.171429),
        (lambda: fit("y ~ I(class)", **{"class": DATA.x}).coef["I(class)"], 1.171429),
        (lambda: fit("I(y > 3) ~ x").coef["x"], 0.257143),
        (lambda: fit("y ~ g", g=pd.Categorical(DATA.g, ["unused", "a", "b"])).coef["g[b]"], 5 / 3),
        (lambda: fit("y ~ x + g").anova().loc["g", "f_value"], 2.65263),
        (lambda: partial_f_test(fit("y ~ x"), fit("y ~ x + z")).statistic, 16.17726),
        (lambda: partial_f_test(fit("y ~ x"), fit("y ~ I(x + z) + I(x - z)")).statistic, 16.17726),
        (lambda: ols(X, DATA.y).predict([1, 7]).iloc[0], 7.933333),
        (lambda: ols(DATA[["x"]].assign(one=1), DATA.y).predict(pd.DataFrame({"one": [1], "x": 7})).iloc[0], 7.933333),
    ],
)
def test_right_value(compute, right):
    assert compute() == pytest.approx(right, rel=3e-6, abs=0)


def test_a_missing_predictor_gives_a_missing_prediction_in_its_place():
    predicted = fit("y ~ x").predict({"x": [1, np.nan, 3]})
    np.testing.assert_allclose(predicted, [0.904762, np.nan, 3.247619], rtol=1e-6)
    assert fit("y ~ g").predict({"g": ["a", None]}, "prediction").isna().sum(axis=1).tolist() == [0, 3]


def test_the_summary_says_what_a_reader_must_know():
    assert "1 observation deleted" in str(fit("y ~ x", x=GAP).summary())
    assert "uncentred" in str(fit("y ~ g - 1").summary())
    assert "exact to rounding" in str(fit("y ~ x", y=DATA.x * 0.1).summary())
    assert "<b>" not in fit("y ~ g", g=list("aa") + ["z<b>"] * 4).summary()._repr_html_()


def test_a_row_that_the_fit_must_pass_through_has_no_studentized_residual():
    assert fit("y ~ x + g", g=list("aaaaab")).studentized_residuals.isna().tolist() == [False] * 5 + [True]


def test_later_edits_do_not_reach_a_fit():
    design, table = X.copy(), DATA.astype({"x": float, "y": float})
    fits = [ols(design, table.y), lm("y ~ x", table)]
    design[:], table.loc[:, ["x", "y"]] = 0, 0
    for each in fits:
        residuals = each.residuals
        residuals[:] = 0
        assert each.cooks_distance.tolist() == pytest.approx(fit("y ~ x").cooks_distance.tolist())


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: fit("y ~ z + x + w", w=2 * DATA.x), "columns 'x' and 'w' are collinear"),
        (lambda: fit("y ~ x + z + w", w=0.1 * DATA.x + DATA.z + 3), r"'\(Intercept\)', 'x', 'z' and 'w'"),
        (lambda: fit("y ~ x + w", w=7), "'w' has the same value"),
        (lambda: fit("y ~ x + w", w=0), "'w' is 0 in every row"),
        (lambda: fit("y ~ g", g="a"), "'g' has the same value"),
        (lambda: fit("y ~ x", y=2), "'y' is 2 in every row"),
        (lambda: lm("y ~ x + z", DATA.head(3)), "Too few rows"),
        (lambda: fit("y ~ x", x=np.nan), "after dropping 6"),
        (lambda: lm("y ~ x", DATA.head(0)), "Too few rows"),
        (lambda: fit("y ~ x", x=[1, 2, np.inf, 4, 5, 6]), "'x' is infinite in row 2"),
        (lambda: fit("y ~ log(x - 1)"), r"'log\(x - 1\)' is infinite"),
        (lambda: fit("y ~ sqrt(x - 2)"), "undefined in row 0"),
        (lambda: fit("y ~ X"), "Did you mean 'x'"),
        (lambda: fit("y ~ . - zz"), "Did you mean 'z'"),
        (lambda: fit("y ~ log(zz)"), "Did you mean 'z'"),
        (lambda: fit("y ~ lgo(x)"), "Did you mean 'log'"),
        (lambda: fit("y ~ x + offset(z)"), "no formula function 'offset'"),
        (lambda: fit("y ~ x", x=["1", "2", "3", "4", "5", "n/a"]), "stored as text, such as 'n/a'"),
        (lambda: fit("y ~ x", x=pd.date_range("2020", periods=6)), "Convert it to real numbers"),
        (lambda: fit("g ~ x"), "holds categories"),
        (lambda: fit("y ~ x + y"), "both sides"),
        (lambda: fit("y + z ~ x"), "one response"),
        (lambda: fit("x + z"), "no response"),
        (lambda: fit("y ~ x +* (z"), "Cannot read"),
        (lambda: fit("y ~ x | g"), "Cannot read"),
        (lambda: fit("y ~ 0"), "no columns"),
        (lambda: fit("y ~ poly(x, 6)"), "degree"),
        (lambda: lm("y ~ x", DATA[["y", "x", "x"]]), "Two columns are called 'x'"),
        (lambda: lm("y ~ x", {"y": DATA.y, "x": DATA.x[::-1]}), "do not line up"),
        (lambda: at("y ~ I(x - x.mean())", x=7), r"center\(x\)"),
        (lambda: at("y ~ I(x / np.max(x))", x=7), r"center\(x\)"),
        (lambda: at("y ~ g", g="c"), "'g' has the level 'c'"),
        (lambda: at("y ~ factor(x > 3) + z", x=1), "no column 'z'"),
        (lambda: at("y ~ relevel(g, ref='b')", g="c"), "level 'c'"),
        (lambda: at("y ~ x", x="3"), "was numbers"),
        (lambda: at("y ~ x", x=np.inf), "infinite"),
        (lambda: fit("y ~ x").conf_int(95), "level=0.95"),
        (lambda: fit("y ~ x").predict(interval="both"), "'confidence', 'prediction'"),
        (lambda: fit("y ~ x").t_test("X"), "Did you mean 'x'"),
        (lambda: fit("y ~ 1").f_test(), "only an intercept"),
        (lambda: fit("y ~ x + z - 1").vif, "needs an intercept"),
        (lambda: partial_f_test(fit("y ~ x + z"), fit("y ~ x")), "swapped"),
        (lambda: partial_f_test(fit("y ~ x"), fit("y ~ x + z", z=DATA.z.mask(DATA.x == 2))), "different rows"),
        (lambda: partial_f_test(fit("y ~ z"), fit("y ~ x + g")), "not nested: 'z'"),
        (lambda: partial_f_test(fit("y ~ I(z + 1e10)"), fit("y ~ x + g")), "not nested"),
        (lambda: partial_f_test(fit("log(y) ~ x"), fit("y ~ x + z")), "different responses"),
        (lambda: partial_f_test(fit("y ~ x"), fit("y ~ scale(x)")), "the same"),
        (lambda: ols(DATA[["x"]], DATA.y[::-1]), "do not line up"),
        (lambda: ols(X, DATA.y[:5]), "6 rows but y has 5"),
        (lambda: ols(DATA.y, X), "order of the arguments"),
        (lambda: ols(DATA[["x", "g"]], DATA.y), "'g'"),
        (lambda: ols(X + 1j, DATA.y), "real numbers"),
        (lambda: ols(X, DATA.y).predict([[7]]), "including the 1"),
        (lambda: simulate(X), "true values"),
        (lambda: simulate(X, [1, 2, 3], 1), "2 finite numbers"),
        (lambda: simulate(X, [1, 2], 1, errors="gaussian"), "no error law"),
        (lambda: simulate(X, [1, 2], 1, repeats=10**12), "repeats"),
    ],
)
def test_clear_error(compute, message):
    with pytest.raises(RegressionError, match=message) as caught:
        compute()
    assert isinstance(caught.value, ValueError)
