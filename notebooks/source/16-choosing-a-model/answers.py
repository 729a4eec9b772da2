"""Answers to the exercises of lecture 16."""

import numpy as np
from scipy import optimize, stats

from mlrlib import load_engel
from tests.by_hand import beta, design, residuals


def f_by_sums_of_squares(reduced, full, n, p, r):
    sse_reduced, sse = (n * np.exp(-2 * height / n - 1) / (2 * np.pi) for height in (reduced, full))
    return (sse_reduced - sse) / r / (sse / (n - p - 1))


def f_by_search(reduced, full, n, p, r):
    return optimize.brentq(lambda f: n * np.log(1 + r * f / (n - p - 1)) - 2 * (full - reduced), 0, 1e6)


def root_at(X, y, x_new):
    return x_new @ beta(X, y ** (1 / 3))


def root_residuals(X, y):
    return residuals(X, y ** (1 / 3))


def smeared_by_moments(X, y, x_new):
    m, e = root_at(X, y, x_new), root_residuals(X, y)
    return m**3 + 3 * m * np.mean(e**2) + np.mean(e**3)


def smeared_by_inverse(X, y, x_new):
    b = np.linalg.inv(X.T @ X) @ X.T @ np.cbrt(y)
    return sum((x_new @ b + root - row @ b) ** 3 for row, root in zip(X, np.cbrt(y), strict=True)) / len(y)


def food():
    return load_engel()["foodexp"].to_numpy()


def distribution_of_roots():
    e = residuals(design(load_engel(), ["income"]), np.sqrt(food()))
    return stats.norm(np.sqrt(food()) - e, e.std())


def own_aic():
    return -2 * distribution_of_roots().logpdf(np.sqrt(food())).sum() + 6


def aic_by_narrow_intervals(width=1e-3):
    distribution = distribution_of_roots()
    probabilities = distribution.cdf(np.sqrt(food() + width / 2)) - distribution.cdf(np.sqrt(food() - width / 2))
    return -2 * np.log(probabilities / width).sum() + 6


RIGHT = {
    "f_from_log_likelihoods": [f_by_sums_of_squares, f_by_search],
    "smeared_from_cube_root": [smeared_by_moments, smeared_by_inverse],
    "aic_of_root_in_francs": [aic_by_narrow_intervals, lambda: round(own_aic() + np.log(4 * food()).sum(), 1)],
}

WRONG = {
    "f_from_log_likelihoods": [
        (lambda reduced, full, n, p, r: (np.exp((full - reduced) / n) - 1) * (n - p - 1) / r, "twice the difference"),
        (lambda reduced, full, n, p, r: -2 * (reduced - full) / r, "only in a large sample"),
        (lambda reduced, full, n, p, r: f_by_sums_of_squares(full, reduced, n, p, r), "swapped"),
        (lambda reduced, full, n, p, r: np.exp(full - reduced) ** (2 / n) * (n - p - 1) / r, "subtract 1 from"),
        (lambda reduced, full, n, p, r: f_by_sums_of_squares(reduced, full, n, p - 1, r), "and an intercept"),
    ],
    "smeared_from_cube_root": [
        (lambda X, y, x_new: root_at(X, y, x_new) ** 3, "no allowance"),
        (lambda X, y, x_new: np.mean(root_at(X, y, x_new) + root_residuals(X, y)) ** 3, "Averaging first"),
        (lambda X, y, x_new: root_at(X, y, x_new) ** 3 * np.exp(root_residuals(X, y)).mean(), "belongs to logarithms"),
        (lambda X, y, x_new: np.mean(root_at(X, y, x_new) ** 3 + root_residuals(X, y) ** 3), "separately"),
        (lambda X, y, x_new: np.mean((root_at(X, y, x_new) - root_residuals(X, y)) ** 3), "wrong sign"),
        (lambda X, y, x_new: np.mean(x_new @ beta(X, y) + residuals(X, y)), "y itself"),
    ],
    "aic_of_root_in_francs": [
        (own_aic, "needs the Jacobian"),
        (lambda: own_aic() + np.log(4 * food()).sum() - 2, "one parameter too few"),
        (lambda: own_aic() + 2 * np.log(0.5 / np.sqrt(food())).sum(), "sign is wrong"),
        (lambda: own_aic() - np.log(0.5 / np.sqrt(food())).sum(), "doubles"),
        (lambda: own_aic() + np.log(food()).sum(), "left out the 2"),
        (lambda: own_aic() + 2 * np.log(food()).sum(), "for a logarithm"),
    ],
}
