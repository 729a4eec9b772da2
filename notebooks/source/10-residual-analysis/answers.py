"""Answers to the exercises of lecture 10."""

from statistics import NormalDist

import numpy as np
from scipy import stats

from tests.by_hand import hat_diagonal, residuals


def quantiles(values):
    n = len(values)
    return [NormalDist().inv_cdf((2 * k - 1) / (2 * n)) for k in range(1, n + 1)]


def deleted_by_refitting(X, y):
    fits = [np.linalg.lstsq(np.delete(X, i, axis=0), np.delete(y, i))[0] for i in range(len(y))]
    return y - np.sum(X * fits, axis=1)


def rms(values):
    return np.linalg.norm(values) / np.sqrt(len(values))


RIGHT = {
    "qq_coordinates": [lambda values: (quantiles(values), sorted(values))],
    "leave_one_out_rmse": [
        lambda X, y: rms(deleted_by_refitting(X, y)),
        lambda X, y: rms(residuals(X, y) / (1 - hat_diagonal(X))),
    ],
}

WRONG = {
    "qq_coordinates": [
        (lambda v: (quantiles(v), v), "original order"),
        (lambda v: (sorted(v), quantiles(v)), "swapped"),
        (lambda v: ([(k + 0.5) / len(v) for k in range(len(v))], sorted(v)), "holds probabilities"),
        (lambda v: (stats.norm.ppf([(k + 1) / len(v) for k in range(len(v))]), sorted(v)), "infinite"),
        (lambda v: (stats.norm.ppf([(k - 0.5) / len(v) for k in range(len(v))]), sorted(v)), "counts from 0"),
    ],
    "leave_one_out_rmse": [
        (lambda X, y: rms(residuals(X, y)), "ordinary residuals"),
        (lambda X, y: rms(residuals(X, y) / np.sqrt(1 - hat_diagonal(X))), "square root"),
        (lambda X, y: rms(residuals(X, y) * (1 - hat_diagonal(X))), "multiplied"),
        (lambda X, y: np.mean(deleted_by_refitting(X, y) ** 2), "mean square"),
        (lambda X, y: np.mean(np.abs(deleted_by_refitting(X, y))), "mean absolute"),
        (lambda X, y: np.linalg.norm(deleted_by_refitting(X, y)) / np.sqrt(len(y) - len(X.T)), "plain mean"),
    ],
}
