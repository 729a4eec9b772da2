"""A second route to the key of each drill of lecture 12, from what the student is shown. See tests/shown.py."""

import re
from itertools import count

import numpy as np
import statsmodels.api as sm
from scipy import optimize

from tests.shown import numbers_after, orthonormal_columns, tables


def sizes_from_a_published_summary(shown):
    slopes = [row[0].strip("`") for row in tables(shown.text)[0][2:]]
    (s,) = numbers_after("residual standard error of", shown.text)
    (df,) = numbers_after(r"residual standard error of \S+ on", shown.text)
    (r_squared,) = numbers_after(r"R\^2 =", shown.text)

    def fit(n, signal=1.0, noise=1.0, kept=slice(None)):
        columns = orthonormal_columns(n, len(slopes) + 1)
        return sm.OLS(signal * columns[:, 0] + noise * columns[:, -1], sm.add_constant(columns[:, :-1][:, kept])).fit()

    # Search for a data set whose summary is the published one.
    n = next(n for n in count(int(df)) if fit(n).df_resid == df)
    noise = s / np.sqrt(fit(n).scale)
    published = fit(n, optimize.brentq(lambda signal: fit(n, signal, noise).rsquared - r_squared, 0, 10 * noise), noise)
    dropped = tuple(re.findall(r"`(\w+)`", shown.prompts[3]))
    reduced = fit(n, kept=[not term.startswith(dropped) for term in slopes])
    return [n, published.ssr, published.centered_tss, round(reduced.df_resid)]
