"""Inputs that mislead other libraries. Each gives R's value, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

from mlrlib import RegressionError, anova, lm, ols, partial_f_test, simulate, step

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
        (lambda: at("y ~ I(x - min(x))", x=7), 7.933333),
        (lambda: at("y ~ I(x / np.max(x))", x=7), 7.933333),
        (lambda: at("y ~ cut(x, 2)", x=4), 17 / 3),
        (lambda: at("y ~ as.numeric(factor(g))", g="b"), 14 / 3),
        (lambda: fit("y ~ g", g=pd.Categorical([4, 4, 6, 4, 6, 6])).predict({"g": 6.0}).iloc[0], 14 / 3),
        (lambda: fit("y ~ relevel(factor(g), ref=6)", g=[4, 4, 6, 4, 6, 6]).coef.iloc[1], -5 / 3),
        (lambda: fit("y ~ relevel(g, ref=2)").coef.iloc[1], -5 / 3),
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
    assert fits[1].update(". ~ . + z").coef.tolist() == pytest.approx(fit("y ~ x + z").coef.tolist())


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
        (lambda: fit("y ~ x - offset(z)"), "can only be added"),
        (lambda: fit("y ~ bs(x)"), "formula function 'bs'"),
        (lambda: fit("y ~ np.sort(x)"), "formula function 'np.sort'"),
        (lambda: fit("y ~ np.minimum(x, z, y)"), "takes 2 arguments, not 3"),
        (lambda: fit("y ~ log(x, bas=2)"), "Did you mean 'base'"),
        (lambda: fit("y ~ x^0.5"), r"I\(x\^0.5\)"),
        (lambda: fit("y ~ 2 * x"), r"I\(2 \* x\)"),
        (lambda: fit("y ~ I(x % 2)"), "remainder is %%"),
        (lambda: fit("y ~ I(x<-1)"), "assigns"),
        (lambda: fit("y ~ I(1 < x < 4)"), "Join two comparisons"),
        (lambda: fit("y ~ I(g == c('a', 'b'))"), "use %in%"),
        (lambda: fit("y ~ factor(g, levels=c('a', 'B'))"), "no row has the level 'B'"),
        (lambda: fit("y ~ relevel(factor(x > 3), 'x')"), "no level 'x'"),
        (lambda: fit("y ~ relevel(factor(g), ref=1)", g=[0, 0, 1, 0, 1, 1]), 'write ref = "1"'),
        (lambda: fit("y ~ relevel(g, ref=4)", g=list("446466")), 'the text "4", not the number 4'),
        (lambda: fit("y ~ factor(g)", g=list("446466")).predict({"g": 4}), 'the number 4. Give it in quotes: "4"'),
        (lambda: fit("y ~ factor(g)", g=[4, 4, 6, 4, 6, 6]).predict({"g": "4"}), 'was numbers.*the text "4"'),
        (lambda: fit("y ~ x:z + `x:z`", **{"x:z": DATA.z}), "both be called 'x:z'"),
        (lambda: fit("y ~ " + "(" * 500 + "x" + ")" * 500), "limit of 100 levels"),
        (lambda: fit("y ~ " + " + x" * 60_000), "limit of 200,000 characters"),
        (lambda: fit("y ~ " + " * ".join(f"I(x^{i})" for i in range(40))), "limit of 5,000 terms"),
        (lambda: at("y ~ cut(x, 2)", x=7), "intervals run only from"),
        (lambda: fit("y ~ x", x=["1", "2", "3", "4", "5", "n/a"]), "stored as text, such as '1', and also 'n/a'"),
        (lambda: fit("y ~ x", x=pd.date_range("2020", periods=6)), "Convert it to real numbers"),
        (lambda: fit("g ~ x"), "holds categories"),
        (lambda: fit("y ~ x + y"), "both sides"),
        (lambda: fit("x + z"), "no response"),
        (lambda: fit("y ~ x +* (z"), "Cannot read"),
        (lambda: fit("y ~ x & g"), "needs numbers, and was given text"),
        (lambda: fit("y ~ 0"), "no columns"),
        (lambda: fit("y ~ poly(x, 6)"), "degree"),
        (lambda: lm("y ~ x", DATA[["y", "x", "x"]]), "Two columns are called 'x'"),
        (lambda: lm("y ~ x", {"y": DATA.y, "x": DATA.x[::-1]}), "do not line up"),
        (lambda: at("y ~ I(x - x.mean())", x=7), r"center\(x\)"),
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
        (lambda: lm("y ~ x", DATA, weights=[1, 1, -1, 1, 1, 1]), "row 2 is negative"),
        (lambda: lm("y ~ x", DATA, weights=GAP), "row 1 is missing"),
        (lambda: ols(X, DATA.y, weights=[1, 1, 1, 1, 1, np.inf]), "row 5 is infinite"),
        (lambda: ols(X, DATA.y, weights=[1, 2]), "2 weights for 6 rows"),
        (lambda: ols(X, DATA.y, weights="x"), "no named columns"),
        (lambda: lm("y ~ x", DATA, weights="Z"), "Did you mean 'z'"),
        (lambda: lm("y ~ x", DATA, weights="g"), "not real numbers"),
        (lambda: lm("y ~ x", DATA, weights=DATA.z[::-1]), "do not line up"),
        (lambda: lm("y ~ x", DATA, weights=np.zeros(6)), "Every weight is 0"),
        (lambda: fit("y ~ x").predict({"x": 1}, "prediction", weights=0), "positive weight"),
        (lambda: fit("y ~ x").robust("HC4"), "kind of robust covariance 'HC4'"),
        (lambda: fit("y ~ x + g", g=list("aaaaab")).robust(), "Row 5 has leverage 1"),
        (lambda: fit("y ~ g", g=list("aaaabc")).robust("HC0").f_test(), "no variance"),
        (lambda: fit("y ~ x + z").linear_hypothesis("X = 0"), "Did you mean 'x'"),
        (lambda: fit("y ~ x + g").linear_hypothesis("g = 0"), r"no coefficient 'g'.*g\[b\]"),
        (lambda: fit("y ~ x + z").linear_hypothesis("1 = 2"), "names no coefficient"),
        (lambda: fit("y ~ x + z").linear_hypothesis("x = x + 1"), "all cancel"),
        (lambda: fit("y ~ x + z").linear_hypothesis(["x = z", "z = 1", "x = 2"]), "'x = 2' contradicts"),
        (lambda: fit("y ~ x + z").linear_hypothesis(([[0, 1, 0], [0, 2, 0]], [1, 1])), "row 1 of C contradicts"),
        (lambda: fit("y ~ x + z").linear_hypothesis(([[1, 0]], 0)), "each of the 3 coefficients"),
        (lambda: fit("y ~ x + z").linear_hypothesis("x * z = 1"), "not linear"),
        (lambda: fit("y ~ x + z").linear_hypothesis("x > 1"), "use t_test"),
        (lambda: fit("y ~ x + z").linear_hypothesis("x / 0 = 1"), "infinite"),
        (lambda: fit("y ~ x + z").linear_hypothesis(""), "Cannot read the hypothesis"),
        (lambda: fit("y ~ x + z").linear_hypothesis([]), "no hypothesis"),
        (lambda: fit("y ~ x + z").update(". ~ . - zz"), "Did you mean 'z'"),
        (lambda: ols(X, DATA.y).update(". ~ 1"), "no formula"),
        (lambda: anova(fit("y ~ x"), fit("y ~ x + z", z=DATA.z.mask(DATA.x == 2))), "different rows"),
        (lambda: anova(lm("y ~ 1", DATA.head(5)), lm("y ~ x", DATA.tail(5))), "different rows"),
        (lambda: anova(fit("y ~ x"), lm("y ~ x + z", DATA, weights="z")), "different weights"),
        (lambda: anova(fit("y ~ offset(z)"), fit("y ~ x")), "another offset"),
        (lambda: anova(fit("y ~ x").robust(), fit("y ~ x + z")), "largest model"),
        (lambda: anova([fit("y ~ x"), fit("y ~ x + z")]), "one by one"),
        (lambda: step(fit("y ~ x", z=DATA.z.mask(DATA.x == 2)), "~ . + z"), "'z' is missing in some"),
        (
            lambda: step(fit("y ~ x", y=DATA.x**2 + DATA.z / 9), "~ . + poly(x, 2)"),
            r"adds 'poly\(x, 2\)', which is collinear",
        ),
        (lambda: step(fit("y ~ x"), ["x", "z"]), "scope and lower as fits"),
        (lambda: fit("y ~ x").conf_int("95%"), "level=0.95"),
        (lambda: step(fit("y ~ x"), "~ z"), "which scope lacks"),
        (lambda: fit("y - 1 ~ x").box_cox(), "is 0 in row 0"),
        (lambda: fit("y ~ x - 1").breusch_pagan(), "needs an intercept"),
        (lambda: fit("y ~ g", g=list("aaaaab")).bootstrap(), "rare levels"),
        (lambda: ols(DATA[["x"]], DATA.y[::-1]), "do not line up"),
        (lambda: ols(X, DATA.y[:5]), "6 rows but y has 5"),
        (lambda: ols(DATA.y, X), "order of the arguments"),
        (lambda: ols(DATA[["x", "g"]], DATA.y), "'g'"),
        (lambda: ols(X + 1j, DATA.y), "real numbers"),
        (lambda: ols(X, DATA.y).predict([[7]]), "including the 1"),
        (lambda: simulate(X), "true values"),
        (lambda: simulate(X, [1, 2, 3], 1), "2 finite numbers"),
        (lambda: simulate(X, [1, 2], 1, errors="gaussian"), "no error distribution"),
        (lambda: simulate(X, [1, 2], 1, repeats=10**12), "repeats"),
    ],
)
def test_clear_error(compute, message):
    with pytest.raises(RegressionError, match=message) as caught:
        compute()
    assert isinstance(caught.value, ValueError)
