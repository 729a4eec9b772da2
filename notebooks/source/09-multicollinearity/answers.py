"""Answers to the exercises of lecture 9."""

import numpy as np
from scipy import stats

from tests.by_hand import residuals


def from_the_inverse(Z, x, y):
    columns = np.column_stack([Z, x, y])
    C = np.linalg.inv(columns.T @ columns)
    return -C[-1, -2] / np.sqrt(C[-1, -1] * C[-2, -2])


RIGHT = {
    "partial_correlation": [lambda Z, x, y: stats.pearsonr(residuals(Z, x), residuals(Z, y))[0], from_the_inverse],
    "vif_from_a_printout": [lambda: 6.25, lambda: (0.75 * 2 / 6) ** 2 * 100],
}

WRONG = {
    "partial_correlation": [
        (lambda Z, x, y: stats.pearsonr(x, y)[0], "ordinary correlation"),
        (lambda Z, x, y: stats.pearsonr(residuals(Z, x), y)[0], "not out of y"),
        (lambda Z, x, y: stats.pearsonr(x, residuals(Z, y))[0], "not out of x"),
        (lambda Z, x, y: np.polyfit(residuals(Z, x), residuals(Z, y), 1)[0], "This is the slope"),
    ],
    "vif_from_a_printout": [
        (lambda: 0.75 / 0.3, "ratio of variances"),
        (lambda: 0.75**2 * 101 * 4 / 36, "by n."),
        (lambda: 0.75**2 * 100 * 2 / 36, "standard deviation"),
        (lambda: 0.84, "on the others"),
    ],
}
