"""What a newcomer tries on their own table, often from habits of another library. Values are from R 4.2.2."""

import copy
import pickle
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from matplotlib.text import Text
from numpy.testing import assert_allclose

import mlrlib
from mlrlib import RegressionError, lm, ols, other_names, partial_f_test, plots, simulate, step

DATA = pd.DataFrame(
    {"y": [3.1, 4.9, 7.2, 8.8, 11.3, 12.7, 15.2, 16.9], "x": range(1, 9), "z": [2, 7, 1, 8, 2, 8, 1, 8]}
)
GROUPED = DATA.assign(g=list("aabbccab"))
NULL, LINE, FULL = (lm(formula, DATA) for formula in ("y ~ 1", "y ~ x", "y ~ ."))
FULL_COEF = [1.255035, 2.008936, -0.06113475]


def agree(ours, theirs):
    assert_allclose(np.ravel(ours), theirs, rtol=1e-6)


@pytest.mark.parametrize(
    "refit",
    [
        lambda: step(NULL, FULL.formula, direction="forward"),
        lambda: step(NULL, FULL, direction="forward"),
        lambda: step(NULL, FULL),
        lambda: step(FULL, lower=FULL, k=1000),
        lambda: step(FULL, lower=FULL.formula, k=1000),
        lambda: step(FULL, "y ~ ."),
        lambda: NULL.update(FULL.formula),
        lambda: NULL.update(step(FULL).formula),
        lambda: lm(FULL.formula, GROUPED),
    ],
)
def test_a_dot_keeps_its_meaning_when_the_formula_is_read_again(refit):
    agree(refit().coef, FULL_COEF)


@pytest.mark.parametrize(
    ("typed", "written_out"),
    [
        ("y~x+z", "y~x+z"),
        ("y ~ .", "y ~ x + z + `a b`"),
        ("log(y) ~ . - `a b` - 1", "log(y) ~ x + z + `a b` - `a b` - 1"),
        ("I(y / z) ~ .^2", "I(y/z) ~ (x + `a b`)^2"),
        ("y ~ I(x^2) + .", "y ~ I(x^2) + (x + z + `a b`)"),
    ],
)
def test_a_formula_that_is_written_out_gives_the_same_fit(typed, written_out):
    table = DATA.assign(**{"a b": [1, 5, np.nan, 2, 2, 9, 4, 7]})
    fit = lm(typed, table)
    assert fit.formula == written_out
    assert lm(fit.formula, table.assign(other=1)).coef.equals(fit.coef)


@pytest.mark.parametrize("weights", ["1/x", "x^-1", "mean(x) / x", "np.reciprocal(`x`)"])
def test_weights_are_computed_from_text(weights):
    fit = lm("y ~ x", DATA, weights=weights)
    agree(fit.coef, [1.075011, 1.986109])
    agree(fit.predict({"x": 9}, "prediction", weights=weights), [18.94998945, 18.00463277, 19.89534612])
    assert fit.predict(interval="prediction", weights=weights).equals(fit.predict(interval="prediction"))
    assert f"weights = {weights}" in str(fit.update(". ~ . + z").summary())


@pytest.mark.parametrize(
    "at_level",
    [
        LINE.conf_int,
        LINE.robust().conf_int,
        LINE.bootstrap(50).conf_int,
        LINE.box_cox,
        simulate(LINE, repeats=5).covers,
        lambda level: LINE.predict({"x": 9}, "prediction", level),
        lambda level: plots.coefficient_intervals(LINE, level=level),
        lambda level: plots.prediction_bands(LINE, DATA, "x", level=level),
    ],
)
def test_a_level_under_one_half_is_pointed_out(at_level):
    with pytest.warns(UserWarning, match="a 5% interval.*use level=0.95") as caught:
        result = at_level(0.05)
    assert caught[0].filename == __file__
    if "lwr" in getattr(result, "columns", ()):
        assert "5% interval" in str(result)


@pytest.mark.filterwarnings("error")
def test_a_usual_level_is_not():
    assert "interval" not in str(LINE.conf_int(0.5))


@pytest.mark.parametrize("kind", [pd.Index, pd.Series, np.array, set, iter, lambda names: dict.fromkeys(names).keys()])
def test_hypotheses_may_be_in_any_collection(kind):
    agree(FULL.linear_hypothesis(kind(["x", "z"])).statistic, 10001.14)


class OtherTable:
    """A stand-in for a table of polars or Arrow, which the project does not install."""

    columns = property(lambda self: list(self.table.columns))

    def __init__(self, table):
        self.table = table

    def __len__(self):
        return len(self.table)

    def to_pandas(self):
        return self.table


@pytest.mark.parametrize(
    "convert", [OtherTable, lambda table: table.to_records(index=False), lambda table: table.to_dict("list")]
)
def test_another_kind_of_table_keeps_its_names(convert):
    X = DATA.assign(one=1)[["one", "x", "z"]]
    from_formula, from_matrix = lm("y ~ .", convert(DATA)), ols(convert(X), DATA.y)
    for fit in (from_formula, from_matrix):
        agree([fit.coef.iloc[0], *fit.coef[["x", "z"]]], FULL_COEF)
        agree(fit.predict(convert(X[["z", "x", "one"]])), FULL.fitted)
    agree(ols(convert(X[["one", "x"]]), DATA.y, weights="x").coef, lm("y ~ x", convert(DATA), weights="x").coef)
    assert simulate(convert(X), {"z": 3, "x": 2, "one": 1}, 1, repeats=2).beta.tolist() == [1, 2, 3]


def test_the_summary_names_the_columns_that_lost_rows():
    table = GROUPED.assign(g=["a", None, "b", None, "a", "a", "b", "b"], x=DATA.x.mask(DATA.x == 2))
    text = str(lm("y ~ log(x) + I(x * z) + g", table).summary())
    assert "(2 observations deleted due to missingness)\n  (missing values: 2 in g, 1 in x)" in text
    assert "keep_default_na=False" in text
    assert "(missing values: 2 in g, 1 in x)" in str(step(lm("y ~ x + g", table), k=20).summary())
    assert "(missing values: 1 in cut(x, c(1, 4, 8)))" in str(lm("y ~ cut(x, c(1, 4, 8))", DATA).summary())
    text = str(ols(table[["x", "z"]], table.y).summary())
    assert "(missing values: 1 in x)" in text and "read_csv" not in text


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: step(NULL, "y ~ .", direction="forward"), r"adds none.*lm\('y ~ \.', data\)"),
        (lambda: step(LINE, "~ . - z"), "adds none"),
        (lambda: step(NULL, direction="forward"), "needs a scope"),
        (lambda: step(NULL, ols(FULL.X, FULL.y)), r"fits from lm\(\)"),
        (lambda: lm("y ~ x", DATA, weights="1/x").predict({"x": 9}, "prediction"), "as in weights='1/x'"),
        (lambda: ols(LINE.X, DATA.y, weights=DATA.z).predict([1, 9], "prediction"), "needs its weight"),
        (lambda: ols(LINE.X, DATA.y, weights="1/x"), "Give the weights themselves"),
        (lambda: lm("y ~ x", DATA, weights="1 / data['x']"), "neither a column's name nor arithmetic"),
        (lambda: lm("y ~ x", DATA, weights="1 / (x - 1)"), "row 0 is infinite"),
        (lambda: lm("y ~ x", DATA, weights="factor(x)"), "gives categories"),
        (lambda: lm("y ~ x", DATA.assign(income=1), weights="inv_income"), "Choose from"),
        (lambda: LINE.robust("HAC"), "does not offer.*statsmodels"),
        (lambda: LINE.robust("cluster"), "does not offer.*statsmodels"),
        (lambda: LINE.robust("HC5"), "only HC0 to HC3"),
        (lambda: LINE.robust("hc3"), "Did you mean 'HC3'"),
        *(
            (lambda formula=formula: lm(formula, GROUPED), "does not offer.*statsmodels")
            for formula in ["y ~ bs(x, df=4)", "y ~ ns(x, 3)", "y ~ lag(x)", "y ~ x.shift(1)", "logit(y) ~ x"]
            + ["y ~ x + (1 | g)", "y ~ (1 + x | z)", "cbind(y, z) ~ x"]
        ),
        *(
            (lambda term=term: lm(f"y ~ {term}", GROUPED), "does not offer a choice of contrasts.*relevel")
            for term in ["C(g, contr.sum)", "C(g, Treatment('b'))", "x:C(g, Sum)", "C(g, contr.treatment(3, base=2))"]
        ),
        (lambda: lm("y ~ sinh(x)", DATA), "as np.sinh"),
        (lambda: lm("y ~ logistic(x)", DATA), "Choose from"),
        (lambda: lm("y ~ Q('x')", DATA), "backticks"),
        (lambda: lm("y ~ splines::bs(x)", DATA), "package's name"),
        (lambda: ols("y ~ x", DATA), "use lm"),
        (lambda: FULL.t_test("x = 1"), "linear_hypothesis"),
        (lambda: FULL.t_test(FULL.coef.index), "linear_hypothesis"),
        (lambda: FULL.linear_hypothesis({"x": 2}), "A hypothesis is text"),
        (lambda: FULL.linear_hypothesis(pd.DataFrame({"x": [1], "z": -1})), r"write \(C, 0\)"),
        (lambda: partial_f_test(LINE, smf.ols("y ~ x + z", DATA).fit()), "fits from mlrlib"),
        (lambda: lm("y ~ x", "houses.csv"), "pd.read_csv"),
        (lambda: lm("y ~ x", DATA.to_numpy()), "Convert them to a pandas DataFrame"),
        (lambda: ols(type("LazyFrame", (), {"columns": ["x"]})(), DATA.y), "Convert it to a pandas DataFrame"),
        (lambda: lm("y ~ x + z", DATA.assign(z=np.nan)), "missing values: 8 in z"),
        (lambda: partial_f_test(LINE, lm("y ~ .", DATA.assign(z=DATA.z.mask(DATA.x == 1)))), "1 in z"),
    ],
)
def test_clear_error(compute, message):
    with pytest.raises(RegressionError, match=message):
        compute()


@pytest.mark.parametrize(
    "name",
    [
        "params",
        "bse",
        "tvalues",
        "pvalues",
        "nobs",
        "resid",
        "fittedvalues",
        "rsquared",
        "rsquared_adj",
        "ess",
        "centered_tss",
        "scale",
        "fvalue",
        "f_pvalue",
        "llf",
        "normalized_cov_params",
        "HC1_se",
        "cov_HC3",
    ],
)
def test_the_name_that_is_offered_gives_the_value_that_statsmodels_has(name):
    with pytest.raises(AttributeError) as caught:
        getattr(FULL, name)
    ours = re.search(r"Use (.*)\.$", str(caught.value))[1]
    agree(eval(f"FULL{ours}"), np.ravel(getattr(smf.ols("y ~ x + z", DATA).fit(), name)))


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: FULL.coef_, r"Use \.coef\."),
        (lambda: FULL.hatvalues, r"Use \.leverage\."),
        (lambda: FULL.fit(), "already fitted"),
        (lambda: FULL.fit_regularized, "does not offer.*statsmodels"),
        (lambda: FULL.studentised_residuals, "Did you mean 'studentized_residuals'"),
        (lambda: FULL.f_test().fvalue, r"Use \.statistic\."),
        (lambda: FULL.f_test().pvalue, r"Use \.p_value\."),
        (lambda: FULL.summary().tables, r"Use \.coefficients\."),
        (lambda: LINE.bootstrap(20).bse, r"Use \.std_error\."),
        (lambda: mlrlib.glm, "does not offer.*statsmodels"),
        (lambda: mlrlib.confint, r"Use fit\.conf_int"),
        (lambda: FULL.conf_int(alpha=0.05), "level=0.95"),
        (lambda: FULL.f_test("x = 0"), "linear_hypothesis"),
        (lambda: FULL.anova(typ=2), "drop1"),
        (lambda: lm("y ~ x", DATA, family="binomial"), "does not offer.*statsmodels"),
        (lambda: ols(FULL.X, FULL.y, sample_weight=DATA.z), "Use weights="),
        (lambda: ols("y ~ x", data=DATA), "use lm"),
    ],
)
def test_another_librarys_name_gets_advice(compute, message):
    with pytest.raises((AttributeError, TypeError), match=message):
        compute()


def test_every_name_that_is_offered_exists():
    for name in other_names._OUR_ATTRIBUTES:
        with pytest.raises(AttributeError, match=r"Use \."):
            getattr(FULL, name)


def test_a_fit_can_still_be_copied_and_pickled():
    for other in (copy.deepcopy(FULL), pickle.loads(pickle.dumps(FULL))):
        agree(other.coef, FULL_COEF)


@pytest.mark.parametrize("convert", [pd.DataFrame, OtherTable])
def test_a_column_with_one_of_our_names_does_not_get_our_units(convert):
    table = convert(GROUPED.set_axis(["income", "age", "Price", "date"], axis=1).replace({"a": "Food"}))
    fit = lm("income ~ age + Price", table)
    drawn = [
        plots.scatter(table, "age", "income"),
        plots.box(table, "income", by="date"),
        plots.pairs(table),
        plots.added_variable(fit, "age"),
        plots.prediction_bands(fit, table, "age"),
        plots.coefficient_intervals(fit),
        fit.plot()[0, 0],
    ]
    texts = " ".join(text.get_text() for part in drawn for text in part.figure.findobj(Text))
    plt.close("all")
    assert "Residual (income)" in texts and not re.search("francs|years|US|out of 30|Date of sale", texts)


def test_a_scatter_plot_leaves_out_rows_with_a_missing_category():
    ax = plots.scatter(GROUPED.replace({"g": {"c": None}}), "g", "y")
    plt.close("all")
    assert ax.collections[0].get_offsets()[:, 1].tolist() == [3.1, 4.9, 7.2, 8.8, 15.2, 16.9]


@pytest.mark.parametrize(
    "draw", [lambda: plots.pairs(GROUPED, ["y", "g"]), lambda: plots.box(GROUPED, "g", by="z")], ids=["pairs", "box"]
)
def test_a_plot_of_numbers_names_the_column_that_has_none(draw):
    with pytest.raises(RegressionError, match="needs numbers in 'g'"):
        draw()
