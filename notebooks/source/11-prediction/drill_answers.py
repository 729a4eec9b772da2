"""A second route to the key of each drill of lecture 11, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm

from tests.shown import as_number, matrices, numbers_after, orthonormal_columns, tables


def interval_for_mean_or_new_response(shown):
    n = int(numbers_after("has data on", shown.text)[0])
    p = len(numbers_after("` =", shown.text))
    (s,) = numbers_after(r"\$s =", shown.text)
    (prediction,) = numbers_after("Y_0 =", shown.text)
    (h0,) = numbers_after("x_0 =", shown.text) or [(numbers_after("fitted mean is", shown.text)[0] / s) ** 2]
    (level,) = numbers_after("for a", shown.prompts[0])

    # A flat fit with this s, and a point that is far enough along its first predictor to have this h0.
    columns = orthonormal_columns(n, p + 1)
    fit = sm.OLS(prediction + s * np.sqrt(n - p - 1) * columns[:, p], sm.add_constant(columns[:, :p])).fit()
    point = [1, np.sqrt(h0 - 1 / n), *np.zeros(p - 1)]
    row = fit.get_prediction([point]).summary_frame(alpha=1 - level / 100).iloc[0]
    for_mean, for_new = row["mean_ci_upper"] - prediction, row["obs_ci_upper"] - prediction

    target = "mean" if re.search("for the mean|average|expected value", shown.prompts[3]) else "obs"
    end = "lower" if "lower" in shown.prompts[3] else "upper"
    return [for_mean / row["mean_se"], for_mean, for_new, row[f"{target}_ci_{end}"]]


def hidden_extrapolation(shown):
    (inverse,) = matrices(shown.text)
    values = [as_number(row[-1]) for row in tables(shown.text)[0][1:]]
    x0 = [1, *np.subtract(values, numbers_after("` minus", shown.text))]
    # Add the point to data that have this matrix. Its leverage there is h0 / (1 + h0).
    X = np.vstack([orthonormal_columns(10, 3) @ np.linalg.cholesky(np.linalg.inv(inverse)).T, x0])
    leverage = sm.OLS(np.arange(11.0), X).fit().get_influence().hat_matrix_diag[-1]
    h0 = leverage / (1 - leverage)
    (largest,) = numbers_after("leverage in the data is", shown.text)
    return [h0, shown.option(2, "is outside" if h0 > largest else "no sign")]
