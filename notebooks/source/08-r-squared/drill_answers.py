"""A second route to the key of each drill of lecture 8, from what the student is shown. See tests/shown.py."""

import re

import numpy as np
import statsmodels.api as sm
from scipy import optimize

from tests.shown import numbers_after, orthonormal_columns, tables


def fit_with_sums(n, p, ssr, sse):
    columns = orthonormal_columns(n, p + 1)
    y = np.sqrt(ssr) * columns[:, 0] + np.sqrt(sse) * columns[:, p]
    return sm.OLS(y, sm.add_constant(columns[:, :p])).fit()


def r_squared_and_adjusted(shown):
    n = int(numbers_after("has data on", shown.text)[0])
    p = re.search(r"The predictors are .*", shown.text)[0].count("`") // 2
    sums = {name: float(value) for name, value in re.findall(r"\{(SS.)\} = ([\d.]+)", shown.text)}
    ssr = sums.get("SSR") or sums["SST"] - sums["SSE"]
    sse = sums.get("SSE") or sums["SST"] - sums["SSR"]
    fit = fit_with_sums(n, p, ssr, sse)

    kept = int(numbers_after("the intercept and", shown.prompts[2])[0])
    (adjusted,) = numbers_after(r"\$ is", shown.prompts[2])
    smaller = optimize.brentq(lambda guess: fit_with_sums(n, kept, guess, 1 - guess).rsquared_adj - adjusted, 0, 1)
    return [fit.rsquared, fit.rsquared_adj, smaller]


def best_model_by_score(shown):
    """Rebuild each fit from its R², which is the one column that the key does not use."""
    n = int(numbers_after("has data on", shown.text)[0])
    fits = {
        f"^{re.escape(terms)}$": fit_with_sums(n, terms.count("+") + 1, float(r_squared), 1 - float(r_squared))
        for terms, r_squared, *_ in tables(shown.text)[0][1:]
    }
    criterion = re.search("[AB]IC", shown.prompts[1])[0].lower()
    return [
        shown.option(1, max(fits, key=lambda terms: fits[terms].rsquared_adj)),
        shown.option(2, min(fits, key=lambda terms: getattr(fits[terms], criterion))),
    ]
