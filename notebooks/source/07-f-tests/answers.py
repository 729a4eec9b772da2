"""Answers to the exercises of lecture 7."""

from itertools import count

import numpy as np
from scipy import optimize, stats

from mlrlib import load_nyc
from tests.by_hand import design


def sse_on(*columns):
    nyc = load_nyc()
    X = np.column_stack([np.ones(len(nyc)), *(nyc.eval(column) for column in columns)])
    return np.linalg.lstsq(X, nyc["Price"])[1][0]


def separate():
    return sse_on("Food", "Decor", "East")


def shared():
    return sse_on("Food + Decor", "East")


def squared_t_of_difference():
    nyc = load_nyc()
    X = design(nyc, ["Food", "Decor", "East"])
    inverse, a = np.linalg.inv(X.T @ X), np.array([0, 1, -1, 0])
    return (a @ inverse @ X.T @ nyc["Price"].to_numpy()) ** 2 / (separate() / 164 * a @ inverse @ a)


def first_n(power):
    return next(n for n in count(250) if power(n) >= 0.8)


def power_by_t(n, level=0.05):
    critical, shift = stats.t.isf(level / 2, n - 4), np.sqrt(0.027 * n)
    return stats.nct.sf(critical, n - 4, shift) + stats.nct.sf(critical, n - 4, -shift)


def power_of_two_columns(n):
    return 1 - stats.ncf.cdf(stats.f.ppf(0.95, 2, n - 5), 2, n - 5, 0.027 * n)


RIGHT = {
    "level_for_each_test": [
        lambda m, overall: -np.expm1(np.log1p(-overall) / m),
        lambda m, overall: optimize.brentq(lambda level: stats.binom.sf(0, m, level) - overall, 0, 1),
    ],
    "f_for_equal_slopes": [lambda: round((shared() / separate() - 1) * 164, 4), squared_t_of_difference],
    "restaurants_for_power": [lambda: first_n(power_by_t)],
}

WRONG = {
    "level_for_each_test": [
        (lambda m, overall: overall / m, "Bonferroni"),
        (lambda m, overall: stats.binom.sf(0, m, overall), "the other way"),
        (lambda m, overall: np.exp(np.log(1 - overall) / m), "does not reject"),
        (lambda m, overall: np.exp(np.log(overall) / m), "all the tests reject"),
    ],
    "f_for_equal_slopes": [
        (lambda: (shared() / 165) / (separate() / 164), "ratio of the two"),
        (lambda: (shared() - separate()) / 2 / (separate() / 164), "one restriction"),
        (lambda: (sse_on("East") - separate()) / 2 / (separate() / 164), "both slopes are zero"),
        (lambda: (sse_on("Food", "East") - separate()) / (separate() / 164), "slope of Decor is zero"),
        (lambda: (sse_on("Food - Decor", "East") - separate()) / (separate() / 164), "slopes opposite"),
        (lambda: (separate() - shared()) / (separate() / 164), "swapped"),
        (lambda: (shared() - separate()) / (shared() / 165), "reduced model's s²"),
    ],
    "restaurants_for_power": [
        (lambda: np.ceil((1.96 + 0.8416) ** 2 / 0.027), "normal approximation"),
        (lambda: first_n(power_of_two_columns), "two columns"),
        (lambda: first_n(power_by_t) - 1, "just under"),
        (lambda: first_n(lambda n: stats.ncf.sf(stats.f.isf(0.05, 1, 163), 1, 163, 0.027 * n)), "change with n"),
        (lambda: first_n(lambda n: power_by_t(n, 0.025)), "both tails of t"),
    ],
}
