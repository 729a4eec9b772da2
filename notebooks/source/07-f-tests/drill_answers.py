"""A second route to the key of each drill of lecture 7, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

from tests.shown import numbers_after, numbers_in, orthonormal_columns, tables


def fit_with_sums(n, sums, sse):
    """A fit on orthonormal columns, which have these sums of squares."""
    columns = orthonormal_columns(n, len(sums) + 1)
    return sm.OLS(columns @ np.sqrt([*sums, sse]), sm.add_constant(columns[:, :-1])).fit()


def number_of_predictors(text):
    return len(re.findall(r"`\w+`", re.search(r"The predictors are (.*?)\. The data", text)[1]))


def family_wise_error_rate(shown):
    m = int(numbers_after("in each of", shown.text)[0])
    (level,), (overall,) = numbers_after("run at the", shown.prompts[0]), numbers_after("at most", shown.prompts[1])
    *smallest, _ = numbers_in(shown.prompts[3])
    rejected, _, _, each = multipletests(smallest + [1] * (m - len(smallest)), overall, "bonferroni")
    critical = np.sqrt(stats.f.isf(each, 1, 30))
    return [stats.binom.sf(0, m, level / 100), each, stats.t.sf(critical, 30), int(rejected.sum())]


def partial_f_from_printouts(shown):
    s_reduced, s_full = numbers_after("Residual standard error:", shown.text)
    df_reduced, df_full = (int(df) for df in numbers_after(r"Residual standard error: \S+ on", shown.text))
    # A data set with these two sums of squares, whose reduced model has only an intercept.
    r, n = df_reduced - df_full, df_reduced + 1
    columns = orthonormal_columns(n, r + 1)
    sse_reduced, sse = s_reduced**2 * df_reduced, s_full**2 * df_full
    y = np.sqrt(sse_reduced - sse) * columns[:, 0] + np.sqrt(sse) * columns[:, r]
    f, p_value, _ = sm.OLS(y, sm.add_constant(columns[:, :r])).fit().compare_f_test(sm.OLS(y, np.ones(n)).fit())
    (level,) = numbers_after("at the", shown.prompts[1])
    return [f, shown.option(2, "at least one" if p_value < level / 100 else "consistent with")]


def restrictions(hypothesis):
    """L and d, with a row for each equals sign."""
    rows, values = [], []
    for statement in hypothesis.split("and"):
        sides = statement.split("=")
        for left, right in zip(sides, sides[1:], strict=False):
            row = np.eye(6)[int(numbers_after("beta_", left)[0])]
            if "beta" in right:
                row = row - np.eye(6)[int(numbers_after("beta_", right)[0])]
            rows.append(row)
            values.append(0 if "beta" in right else numbers_in(right)[0])
    return np.array(rows), np.array(values)


def sse_of_option(option, data):
    formulas = [re.sub(r"(?<=\d)(?=[x(])", "*", maths) for maths in re.findall(r"\$(.*?)\$", option)]
    y, *columns = (data.eval(formula.replace(r"\times", "*")) for formula in formulas)
    return sm.OLS(y, np.column_stack([np.ones(len(data)), *columns])).fit().ssr


def reduced_model_for_a_hypothesis(shown):
    n = int(numbers_after("has data on", shown.text)[0])
    L, d = restrictions(re.search(r"H_0 :(.*)\.\$\$", shown.text)[1])
    r = int(np.linalg.matrix_rank(L))
    # On any data, the right regression has the SSE that the Wald test of these restrictions implies.
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 6)), columns=["Y", *(f"x_{j}" for j in range(1, 6))])
    full = sm.OLS(data["Y"], sm.add_constant(data.drop(columns="Y"))).fit()
    implied = full.ssr + r * full.scale * full.f_test((L, d)).fvalue
    (letter,) = (key for key, option in shown.options[1].items() if abs(sse_of_option(option, data) - implied) < 1e-7)
    sse, sse_reduced = numbers_in(shown.prompts[2])
    fit = fit_with_sums(n, [sse_reduced - sse, 0, 0, 0, 0], sse)
    return [r, letter, fit.f_test(np.eye(6)[1 : r + 1]).fvalue]


def about_the_hypotheses(shown, p):
    prompt = shown.prompts[0]
    if "reduced model" in prompt:
        return shown.option(1, "beta_0", "^[^x]*$")
    if "true coefficients" in prompt:
        (letter,) = (key for key, option in shown.options[0].items() if not any(numbers_in(option)[1:]))
        return letter
    if "null hypothesis" in prompt:
        return shown.option(1, rf": \\beta_1 = \\dots = \\beta_{p} = 0", "at least one")
    return shown.option(1, "At least one", "true", "apart from the intercept")


def model_f_from_r_squared(shown):
    n, p = int(numbers_after("has data on", shown.text)[0]), number_of_predictors(shown.text)
    (r_squared,) = numbers_after(r"R\^2 =", shown.text)
    fit = fit_with_sums(n, [r_squared / p] * p, 1 - r_squared)
    (level,) = numbers_after("at the", shown.prompts[2])
    return [
        about_the_hypotheses(shown, p),
        fit.fvalue,
        shown.option(3, "as a group" if fit.f_pvalue < level / 100 else "too little evidence"),
    ]


def anova_table_with_gaps(shown):
    p = number_of_predictors(shown.text)
    ((_, regression, residuals, total),) = tables(shown.text)
    cells = {
        "ess": regression[2],
        "ssr": residuals[2],
        "centered_tss": total[2],
        "mse_model": regression[3],
        "mse_resid": residuals[3],
    }
    given = {name: float(cell) for name, cell in cells.items() if cell[0].isdigit()}

    def has_printed_df(n):
        fit = fit_with_sums(n, [1] * p, 1)
        return f"{fit.df_resid:.0f}" == residuals[1] or f"{fit.df_resid + fit.df_model:.0f}" == total[1]

    n = next(filter(has_printed_df, range(p + 2, 100)))

    def fit_for(logs):
        return fit_with_sums(n, [np.exp(logs[0]) / p] * p, np.exp(logs[1]))

    def gaps(logs):
        return [np.log(getattr(fit_for(logs), name) / value) for name, value in given.items()]

    fit = fit_for(optimize.least_squares(gaps, np.log([max(given.values())] * 2)).x)
    (asked,) = (name for name, cell in cells.items() if "B" in cell)
    return [fit.df_model, n, getattr(fit, asked), fit.fvalue, np.sqrt(fit.scale), fit.rsquared]


def partial_f_from_sequential_tables(shown):
    tested = set(re.findall(r"`\w+`", re.search("test whether (.*) can", shown.text)[1]))
    (rows,) = (rows[1:] for rows in tables(shown.text)[:2] if {row[0] for row in rows[-1 - len(tested) : -1]} == tested)
    *sums, sse = (float(row[2]) for row in rows)
    full = fit_with_sums(1 + sum(int(row[1]) for row in rows), sums, sse)
    reduced = sm.OLS(full.model.endog, full.model.exog[:, : -len(tested)]).fit()
    f, p_value, _ = full.compare_f_test(reduced)
    (level,) = numbers_after("at the", shown.prompts[2])
    return [reduced.ssr - full.ssr, f, shown.option(3, "at least one" if p_value < level / 100 else "consistent with")]
