"""Answers to the exercises of lecture 14."""

from math import comb

import numpy as np
from scipy import linalg, stats

from mlrlib import load_penguins


def level_means(coef):
    return np.array([coef[0], *(coef[0] + each for each in coef[1:])])


def refitted_to_the_means(coef, new):
    indicators = np.delete(np.eye(len(coef)), new, axis=1)
    return np.linalg.solve(np.column_stack([np.ones(len(coef)), indicators]), level_means(coef))


def others(values, new):
    return [value - values[new] for level, value in enumerate(values) if level != new]


def by_lagrange(X, y, L, d):
    system = np.block([[X.T @ X, L.T], [L, np.zeros((len(L), len(L)))]])
    return np.linalg.solve(system, np.concatenate([X.T @ y, d]))[: X.shape[1]]


def by_substitution(X, y, L, d):
    one_solution, free = np.linalg.pinv(L) @ d, linalg.null_space(L)
    return one_solution + free @ np.linalg.lstsq(X @ free, y - X @ one_solution)[0]


def least_squares(X, y):
    return np.linalg.lstsq(X, y)[0]


def g_not_inverted(X, y, L, d):
    C, b = np.linalg.inv(X.T @ X), least_squares(X, y)
    G = L @ C @ L.T
    return b - C @ L.T @ G @ (L @ b - d)


def species_sse(slopes):
    """The total SSE of a line for each species, with the given slopes. A slope of None is fitted."""
    total = 0
    for slope, (_, birds) in zip(slopes, measured().groupby("species"), strict=True):
        x, y = birds["bill_length_mm"], birds["bill_depth_mm"]
        total += (y - (x.cov(y) / x.var() if slope is None else slope) * x).var() * (len(birds) - 1)
    return total


def measured():
    return load_penguins().dropna(subset=["bill_length_mm", "bill_depth_mm"])


def f_for(slopes, r):
    full = species_sse([None] * 3)
    return (species_sse(slopes) - full) / r / (full / 336)


def common_slope():
    bills = measured()[["bill_length_mm", "bill_depth_mm"]]
    x, y = (bills - bills.groupby(measured()["species"]).transform("mean")).to_numpy().T
    return x @ y / (x @ x)


def margin(se, df, level, tests):
    return se * stats.t.ppf(1 - (1 - level) / tests / 2, df)


RIGHT = {
    "coefficients_from_new_baseline": [
        refitted_to_the_means,
        lambda coef, new: [coef[0] + coef[new], *others(level_means(coef), new)],
    ],
    "best_fit_that_obeys": [by_lagrange, by_substitution],
    "f_for_three_given_slopes": [lambda: f_for([0.15] * 3, 3), lambda: round(f_for([0.15] * 3, 3), 3)],
    "margin_for_all_pairs": [
        lambda se, k, df, level: margin(se, df, level, comb(k, 2)),
        lambda se, k, df, level: se * np.sqrt(stats.f.isf((1 - level) / comb(k, 2), 1, df)),
    ],
}

WRONG = {
    "coefficients_from_new_baseline": [
        (lambda coef, new: [coef[0], *others(level_means(coef), new)], "still the mean of the old"),
        (lambda coef, new: [coef[0] + coef[new], *others(coef, new)], "own coefficient is 0"),
        (lambda coef, new: [coef[0] + coef[new], *others(-level_means(coef), new)], "wrong sign"),
        (lambda coef, new: [coef[0] + coef[new], *(level_means(coef) - level_means(coef)[new])], "no indicator"),
        (lambda coef, new: [coef[0] + coef[new], -coef[new], *coef[1:new], *coef[new + 1 :]], "still measured"),
    ],
    "best_fit_that_obeys": [
        (lambda X, y, L, d: by_lagrange(X, y, L, np.zeros(len(L))), "Lb = 0"),
        (lambda X, y, L, d: 2 * least_squares(X, y) - by_lagrange(X, y, L, d), "doubles the discrepancy"),
        (lambda X, y, L, d: least_squares(X, y) - np.linalg.pinv(L) @ (L @ least_squares(X, y) - d), "nearest"),
        (g_not_inverted, "inverse of G"),
    ],
    "f_for_three_given_slopes": [
        (lambda: f_for([0] * 3, 3), "all three slopes are 0"),
        (lambda: f_for([0.15, 0.3, 0.3], 3), "slope of 0.30"),
        (lambda: f_for([0.15] * 3, 1), "divided by r"),
        (lambda: f_for([0.15, None, None], 1), "Adelie slope alone"),
        (lambda: f_for([common_slope()] * 3, 2), "at any value"),
    ],
    "margin_for_all_pairs": [
        (lambda se, k, df, level: margin(se, df, level, 1), "one comparison, chosen"),
        (lambda se, k, df, level: margin(se, df, level, k), "among the k levels"),
        (lambda se, k, df, level: margin(se, df, level, k - 1), "with the baseline"),
        (lambda se, k, df, level: margin(se, df, level, k * (k - 1)), "twice"),
        (lambda se, k, df, level: se * stats.t.ppf(1 - (1 - level) / comb(k, 2), df), "one tail"),
        (lambda se, k, df, level: se * stats.t.ppf((1 + level ** (1 / (k * (k - 1) / 2))) / 2, df), "Šidák"),
        (lambda se, k, df, level: (se**2 * (k - 1) * stats.f.isf(1 - level, k - 1, df)) ** 0.5, "Scheffé"),
    ],
}
