"""A second route to the key of each drill of lecture 15, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan

from tests.shown import as_number, numbers_after, numbers_in, orthonormal_columns, tables


def columns_of_table(text):
    ((headings, *rows),) = tables(text)
    values = np.array([[as_number(cell) for cell in row] for row in rows])
    return {heading.strip("$"): column for heading, column in zip(headings, values.T, strict=True)}


def error_variances(text, columns):
    if "is the mean of" in text:
        return 1 / columns["n_i"]
    stated = columns[re.search(r"The errors are independent.*?\$(.*?)\$", text)[1]]
    return stated**2 if "standard deviation" in text else stated


def weighted_mean_or_slope(shown):
    columns = columns_of_table(shown.text)
    y = columns["Y_i"]
    model = sm.GLS(y, columns.get("x_i", np.ones(len(y))), sigma=np.diag(error_variances(shown.text, columns)))
    weights = np.diag(model.cholsigmainv.T @ model.cholsigmainv)
    i, j = (int(row) - 1 for row in numbers_after("w_", shown.prompts[0]))
    return [weights[i] / weights[j], model.fit().params[0]]


def robust_standard_errors(shown):
    columns = columns_of_table(shown.text)
    (slope,) = numbers_after(r"the slope \$", shown.text)
    model = sm.OLS(slope * columns["x_i"] + columns["e_i"], sm.add_constant(columns["x_i"]))
    usual, hc0, hc3 = (model.fit(cov_type=kind) for kind in ("nonrobust", "HC0", "HC3"))
    estimate = "unchanged" if np.allclose(usual.params, hc3.params) else "corrected"
    t_value = "nearer" if abs(hc3.tvalues[1]) < abs(usual.tvalues[1]) else "further"
    return [hc0.bse[1], hc3.bse[1], shown.option(3, estimate, t_value)]


def breusch_pagan_test(shown):
    n = int(numbers_in(shown.text)[0])
    second = shown.text[shown.text.index("formula = e2") :]
    (df,), (r_squared,) = numbers_after(r"error: \S+ on", second), numbers_after("Multiple R-squared:", second)
    p = n - int(df) - 1
    # Residuals whose squares have this R² on p predictors. No entry of a unit vector is below −1.
    columns = orthonormal_columns(n, p + 1)
    squares = 1 + np.sqrt(r_squared) * columns[:, 0] + np.sqrt(1 - r_squared) * columns[:, p]
    statistic, p_value, _, _ = het_breuschpagan(np.sqrt(squares), sm.add_constant(columns[:, :p]))
    (level,) = numbers_after("at the", shown.prompts[1])
    return [statistic, shown.option(2, "depends on" if p_value < level / 100 else "consistent with")]
